//! `cargo xtask api`: holds each crate to the listing of its public items.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use public_api::PublicItem;
use public_api::tokens::Token;

use crate::process::Run;
use crate::workspace;

/// Crates that offer no API.
const PRIVATE: [&str; 4] = ["xtask", "tombolo-driver", "tombolo-riscv", "tombolo-testkit"];

/// Words that mark an item as no promise: traits that rustc implements by itself, apart from `Send`
/// and `Sync`, and what other crates' macros add for those crates' own use.
const UNPROMISED: &str = "Freeze Unpin UnsafeUnpin UnwindSafe RefUnwindSafe StructuralPartialEq \
    bitflags cranelift_entity";

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Add new items to the listings, which promises them for good
    #[arg(long)]
    add: bool,
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    let (mut lost, mut unlisted) = (0, 0);
    let descriptions = workspace::files_in(&describe_crates()?, "json")?;
    for listing in workspace::files_in(&workspace::data("api"), "txt")? {
        let is_kept = descriptions.iter().any(|it| it.file_stem() == listing.file_stem());
        ensure!(is_kept, "the crate of {} is gone", listing.display());
    }
    for description in descriptions {
        let name = description.file_stem().unwrap_or_default();
        let listing = workspace::data("api").join(name).with_extension("txt");
        let text = if listing.exists() { fs::read_to_string(&listing)? } else { String::new() };
        let promised = BTreeSet::from_iter(text.lines().map(String::from));
        let offered = items(&description)?;
        let gone = promised.difference(&offered).inspect(|item| println!("- {item}")).count();
        if arguments.add && gone == 0 {
            fs::write(&listing, String::from_iter(offered.iter().map(|it| format!("{it}\n"))))?;
        } else {
            unlisted += offered.difference(&promised).inspect(|item| println!("+ {item}")).count();
        }
        lost += gone;
    }
    ensure!(lost == 0, "{lost} promised items are gone or have changed");
    ensure!(unlisted == 0, "{unlisted} items are new: make them private, or list them with --add");
    Ok(())
}

/// Has rustdoc describe every other library, and gives the folder of the descriptions.
fn describe_crates() -> Result<PathBuf> {
    // Unstable options make build scripts run again, so this build has a folder of its own.
    let folder = workspace::scratch("api")?;
    workspace::empty(&folder.join("doc"))?;
    workspace::cargo()
        .args(["doc", "--quiet", "--workspace", "--lib", "--no-deps"])
        .args(PRIVATE.map(|name| format!("--exclude={name}")))
        .env("CARGO_TARGET_DIR", &folder)
        .env("RUSTC_BOOTSTRAP", "1")
        .env("RUSTDOCFLAGS", "-Zunstable-options --output-format=json")
        .show()?;
    Ok(folder.join("doc"))
}

fn items(description: &Path) -> Result<BTreeSet<String>> {
    let api = public_api::Builder::from_rustdoc_json(description).omit_blanket_impls(true).build();
    let api = api.context("the crate public-api must be of a version that reads this rustdoc")?;
    // The line for a trait's implementation says all that those for its methods would.
    let implementations: HashSet<_> =
        api.items().filter(|item| implements_trait(item)).map(PublicItem::id).collect();
    let is_listed = |item: &&PublicItem| {
        let is_inside = item.parent_id().is_some_and(|parent| implementations.contains(&parent));
        let has = |word| item.tokens().any(|token| token.text() == word);
        let only_holds_methods = item.to_string().starts_with("impl") && !implements_trait(item);
        !(only_holds_methods || is_inside && has("fn") || UNPROMISED.split(' ').any(has))
    };
    Ok(api.items().filter(is_listed).map(line).collect())
}

fn implements_trait(item: &PublicItem) -> bool {
    let mut words = item.tokens().map(Token::text);
    words.next() == Some("impl") && words.any(|word| word == "for")
}

/// The item with its own path from the crate's root. Other paths are cut to their last name, since they lead
/// through private modules, which may change.
fn line(item: &PublicItem) -> String {
    let tokens = Vec::from_iter(item.tokens());
    let is_module = |index: usize| matches!(tokens[index..], [Token::Identifier(_), separator, ..] if separator.text() == "::");
    let start = (0..tokens.len()).find(|&index| is_module(index)).unwrap_or(0);
    let modules = (start..).step_by(2).take_while(|&index| is_module(index)).count();
    let own = if tokens[0].text() == "impl" { 0..0 } else { start + 2..start + 2 * modules };
    let is_kept = |&index: &usize| {
        own.contains(&index) || !(is_module(index) || index > 0 && is_module(index - 1))
    };
    (0..tokens.len()).filter(is_kept).map(|index| tokens[index].text()).collect()
}
