//! Compares AArch64's hints, barriers and memory orders with clang's, since one thread under an
//! emulator runs the same without them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Result, ensure};

use crate::harness::Level;
use crate::process::Run;
use crate::tools;

/// Their first operand says what they do.
const WITH_OPTION: [&str; 5] = ["dmb", "dsb", "isb", "hint", "prfm"];
/// How the mnemonics of the others start.
const PLAIN: &str =
    "nop yield wfe wfi sev ldar stlr ldx ldax stx stlx cas swp ldadd ldclr ldset ldeor";

/// With these, clang's atomics are in line and it pads nothing with `nop`.
pub(super) fn clang_flags(level: Level) -> String {
    // At -O0, its exclusive loops are ordered more strongly than was asked.
    let exact = if level == Level::O0 { "-O1 -fno-inline" } else { "" };
    format!("-mno-outline-atomics -ffunction-sections -falign-loops=4 {exact}")
}

pub(super) fn compare(ours: &Path, clangs: &Path) -> Result<()> {
    let (ours, theirs) = (by_function(ours)?, by_function(clangs)?);
    ensure!(!theirs.is_empty(), "clang's object has no hint, barrier or ordered access");
    for function in ours.keys().chain(theirs.keys()) {
        let (found, wanted) = (ours.get(function), theirs.get(function));
        ensure!(found == wanted, "{function} has {found:?}, and clang's has {wanted:?}");
    }
    Ok(())
}

fn by_function(object: &Path) -> Result<BTreeMap<String, BTreeSet<String>>> {
    let mut objdump = tools::command("llvm-objdump-19");
    let listing =
        objdump.args(["-d", "--no-show-raw-insn", "--no-leading-addr"]).arg(object).text()?;
    let (mut found, mut function) = (BTreeMap::<_, BTreeSet<_>>::new(), "");
    for line in listing.lines() {
        let mut words = line.split([' ', '\t', ',']).filter(|word| !word.is_empty());
        let instruction = match words.next().unwrap_or_default() {
            label if label.starts_with('<') => {
                function = label.trim_end_matches(':');
                continue;
            }
            name if WITH_OPTION.contains(&name) => format!("{name} {}", words.next().unwrap_or("")),
            name if PLAIN.split(' ').any(|start| name.starts_with(start)) => name.into(),
            _ => continue,
        };
        found.entry(function.into()).or_default().insert(instruction);
    }
    Ok(found)
}
