//! An ELF object as lines of text, in which two assemblers that mean the same do not differ.

use std::fmt::Write;
use std::fs;
use std::path::Path;

use anyhow::Result;
use object::{
    File, Object, ObjectSection, ObjectSymbol, RelocationTarget, SectionKind, Symbol, SymbolKind,
};

use crate::process::Run;
use crate::tools;

/// The tables that are compared by what they mean, and those that we do not write.
fn is_compared(name: &str) -> bool {
    let by_meaning = [".eh_frame", ".debug_frame", ".debug_line", ".debug_line_str"];
    !by_meaning.contains(&name) && !name.ends_with(".attributes") && name != ".llvm_addrsig"
}

pub(super) fn describe(path: &Path) -> Result<String> {
    let bytes = fs::read(path)?;
    let file = File::parse(&*bytes)?;
    let mut text = format!("{:?}\n", file.flags());
    let mut sections = Vec::from_iter(file.sections().filter(|section| {
        let is_table = matches!(section.kind(), SectionKind::Metadata);
        section.size() != 0 && !is_table && section.name().is_ok_and(is_compared)
    }));
    sections.sort_by_key(|section| section.name().unwrap_or_default());
    for section in sections {
        let (name, flags) = (section.name()?, section.flags());
        writeln!(
            text,
            "{name}: {flags:?}, {} bytes aligned to {}",
            section.size(),
            section.align()
        )?;
        let width = if section.kind() == SectionKind::Text { 4 } else { 16 };
        for (index, chunk) in section.data()?.chunks(width).enumerate() {
            writeln!(text, "{name}+{:#x}: {chunk:02x?}", width * index)?;
        }
        let mut relocations = Vec::from_iter(section.relocations());
        relocations.sort_by_key(|relocation| relocation.0);
        for (offset, relocation) in relocations {
            let RelocationTarget::Symbol(index) = relocation.target() else { continue };
            let target = place(&file, &file.symbol_by_index(index)?, relocation.addend())?;
            writeln!(text, "{name}+{offset:#x}: {:?} {target}", relocation.flags())?;
        }
    }
    Ok(text + &symbols(&file)? + &tables(path)?)
}

/// A local symbol goes by its place, since labels are named at will.
fn place(file: &File<'_>, symbol: &Symbol<'_, '_>, addend: i64) -> Result<String> {
    Ok(match symbol.section_index().filter(|_| symbol.is_local()) {
        Some(index) => {
            let offset = symbol.address().wrapping_add_signed(addend);
            format!("{}+{offset:#x}", file.section_by_index(index)?.name()?)
        }
        None => format!("{}{addend:+}", symbol.name()?),
    })
}

fn symbols(file: &File<'_>) -> Result<String> {
    let mut lines = Vec::new();
    for symbol in file.symbols().filter(|symbol| symbol.kind() != SymbolKind::Section) {
        let section =
            symbol.section_index().map(|index| file.section_by_index(index)).transpose()?;
        let is_in_code = section.as_ref().is_some_and(|it| it.kind() == SectionKind::Text);
        let name = match symbol.name()? {
            name if name.starts_with(".L") || name.starts_with('$') && !is_in_code => continue,
            name if name.starts_with('$') => name.split('.').next().unwrap_or(name),
            name => name,
        };
        let home = section.map(|section| section.name()).transpose()?.unwrap_or_default();
        let (address, size, flags) = (symbol.address(), symbol.size(), symbol.flags());
        lines.push(format!("{name}: {home}+{address:#x}, {size} bytes, {flags:?}\n"));
    }
    lines.sort_unstable();
    Ok(lines.concat())
}

/// The rules at each address of each frame, the rows of the line table, and the build attributes.
fn tables(path: &Path) -> Result<String> {
    let flags = ["--eh-frame", "--debug-line"];
    let dwarf = tools::command("llvm-dwarfdump-19").args(flags).arg(path).text()?;
    let is_row = |line: &&str| line.starts_with("0x") || line.starts_with("  0x");
    let attributes = tools::command("llvm-readobj-19").arg("--arch-specific").arg(path).text()?;
    let attributes = attributes.split("Attribute {").skip(1).filter_map(|it| it.split('}').next());
    let mut attributes =
        Vec::from_iter(attributes.map(|it| Vec::from_iter(it.split_whitespace()).join(" ")));
    attributes.sort_unstable();
    let lines = dwarf.lines().filter(is_row).chain(attributes.iter().map(String::as_str));
    Ok(lines.flat_map(|line| [line, "\n"]).collect())
}
