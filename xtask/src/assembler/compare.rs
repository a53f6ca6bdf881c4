//! Compares our files with those of binutils, as other people's tools read them.
//!
//! The line and frame tables can say the same in different bytes, so those are compared decoded.

use std::fs;
use std::path::Path;

use anyhow::{Result, bail, ensure};

use crate::harness::Target;
use crate::process::Run;
use crate::tools;

const DECODED_SECTIONS: [&str; 3] = [".debug_line", ".debug_frame", ".eh_frame"];

pub(super) fn texts(what: &str, ours: &str, theirs: &str) -> Result<()> {
    let lines = |text| str::lines(text).chain(["(the end)"]);
    match lines(ours).zip(lines(theirs)).find(|(ours, theirs)| ours != theirs) {
        Some((ours, theirs)) => bail!("{what} differs\nours:   {ours}\ntheirs: {theirs}"),
        None => Ok(()),
    }
}

/// One way to look at a file.
type View = fn(&Target, &Path) -> Result<String>;

fn by_views(views: &[(&str, View)], target: &Target, ours: &Path, theirs: &Path) -> Result<()> {
    views.iter().try_for_each(|(what, view)| {
        texts(&format!("{}: {what}", ours.display()), &view(target, ours)?, &view(target, theirs)?)
    })
}

pub(super) fn objects(target: &Target, ours: &Path, theirs: &Path) -> Result<()> {
    let views: [(&str, View); _] = [
        ("a section's header", headers),
        ("a section's bytes or relocations", contents),
        ("the symbol table", symbols),
        ("the line table", lines),
        ("the frame table", frames),
    ];
    by_views(&views, target, ours, theirs)
}

pub(super) fn programs(target: &Target, ours: &Path, theirs: &Path) -> Result<()> {
    ensure!(image(target, ours)? == image(target, theirs)?, "{} has other bytes", ours.display());
    ensure!(
        !rows(target, ours)?.is_empty() && !frames(target, ours)?.is_empty(),
        "no debug tables"
    );
    let views: [(&str, View); _] =
        [("the line table", lines), ("a row's column or flags", rows), ("the frame table", frames)];
    by_views(&views, target, ours, theirs)
}

/// All that is loaded, but for the build id, which is a hash of the debug tables too.
fn image(target: &Target, program: &Path) -> Result<Vec<u8>> {
    let path = program.with_added_extension("bin");
    target
        .gnu("objcopy")
        .args(["-Obinary", "-R.note.gnu.build-id", "-R.stack"])
        .args([program, &path])
        .text()?;
    Ok(fs::read(path)?)
}

fn is_decoded(line: &str) -> bool {
    DECODED_SECTIONS.iter().any(|name| line.contains(name))
}

/// What objdump prints after the file's name and format.
fn objdump(target: &Target, flags: &str, file: &Path) -> Result<String> {
    let text = target.gnu("objdump").arg(flags).arg(file).text()?;
    Ok(text.splitn(3, '\n').last().unwrap_or_default().into())
}

fn joined<'a>(lines: impl IntoIterator<Item = &'a str>) -> String {
    Vec::from_iter(lines).join("\n")
}

/// Each section's name, size, alignment and flags, without its index and its place in the file.
fn headers(target: &Target, object: &Path) -> Result<String> {
    let text = objdump(target, "-hw", object)?;
    let header = |line: &str| {
        let (before, attributes) = line.split_once("2**")?;
        let words: Vec<_> = before.split_whitespace().collect();
        Some(format!("{:?} 2**{attributes}\n", words.get(1..words.len().checked_sub(3)?)?))
    };
    Ok(text.lines().filter(|line| !is_decoded(line)).filter_map(header).collect())
}

fn contents(target: &Target, object: &Path) -> Result<String> {
    let (text, mut is_wanted) = (objdump(target, "-sr", object)?, true);
    Ok(joined(text.lines().filter(|line| {
        if line.starts_with("Contents of") || line.starts_with("RELOCATION") {
            is_wanted = !is_decoded(line);
        }
        is_wanted && !line.is_empty()
    })))
}

/// The symbols in order of their text, without those of sections and temporary labels.
fn symbols(target: &Target, object: &Path) -> Result<String> {
    let text = objdump(target, "-t", object)?;
    let mut symbols: Vec<_> =
        text.lines().filter(|line| !line.contains(" d  ") && !line.contains(" .L")).collect();
    symbols.sort_unstable();
    Ok(joined(symbols))
}

/// Each row's file, line, address and view.
fn lines(target: &Target, file: &Path) -> Result<String> {
    let text = target.gnu("readelf").args(["-W", "-wL"]).arg(file).text()?;
    let is_row = |line: &&str| line.split_whitespace().nth(2).is_some_and(|it| it.starts_with('0'));
    Ok(joined(text.lines().filter(is_row)))
}

/// Each row with its column and flags, which readelf does not show.
fn rows(_: &Target, program: &Path) -> Result<String> {
    let text = tools::command("llvm-dwarfdump-19").arg("--debug-line").arg(program).text()?;
    Ok(joined(text.lines().filter(|line| line.starts_with("0x"))))
}

/// Each frame's range of addresses, and the rules at each address.
fn frames(target: &Target, file: &Path) -> Result<String> {
    let (text, mut in_frame) = (target.gnu("readelf").arg("-wF").arg(file).text()?, false);
    Ok(joined(text.lines().filter_map(|line| {
        let range = line.split_once(" pc=").map(|parts| parts.1);
        in_frame = range.is_some() || in_frame && !line.is_empty();
        range.or(in_frame.then_some(line))
    })))
}
