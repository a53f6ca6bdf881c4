//! Describes LLVM IR as if each instruction took two bytes, and reads the result back with gimli.

use std::fmt::Write;

use gimli::{AttributeValue, BigEndian, EndianSlice};
use tombolo_dwarf::{Describer, SlotPlace};
use tombolo_ir::{Module, Verifier};
use tombolo_mc::debug::Directive;
use tombolo_mc::{Object, ObjectStreamer, Streamer};
use tombolo_superh_isa::Variant;
use tombolo_target::TargetDescription;

const PROGRAM: &str = include_str!("program.ll");

fn describe(text: &str) -> Option<Object> {
    let target: Variant = "sh2eb-elf".parse().unwrap();
    let module: Module = tombolo_llvm::read(text, &target.data_layout()).ok()?;
    Verifier::new(4).module(&module).ok()?;
    let (mut describer, mut out) = (Describer::new(module.debug()), ObjectStreamer::new(&target));
    for function in module.functions() {
        let place_of = |slot: tombolo_ir::Slot| {
            let (place, align) =
                (SlotPlace::at(-16 * (slot.index() as i64 + 1)), function.slot(slot).align);
            Some(if align.bytes() > 4 { place.rounded_up(align) } else { place })
        };
        describer.begin_function(function.debug_entry(), function.bindings(), place_of, &mut out);
        for &inst in function.blocks().flat_map(|block| function.insts(block)) {
            describer.locate(function.position(inst).location(), &mut out);
            out.zeros(2);
        }
        describer.end_function(&mut out);
    }
    let symbols = module.symbols();
    let mut address_of = |symbol, out: &mut dyn Streamer| Some(out.symbol(symbols[symbol].name()));
    describer.finish(&target.data_layout(), symbols, &mut address_of, &mut out);
    Some(out.finish().unwrap())
}

/// A section's bytes, as they would be with every section and symbol at address 0.
fn linked(object: &Object, name: &str) -> Vec<u8> {
    let Some(section) = object.section(name) else { return Vec::new() };
    let mut bytes = section.data().to_vec();
    for relocation in section.relocations() {
        let place = match relocation.target {
            tombolo_mc::RelocationTarget::Symbol(symbol) => {
                match object.symbols()[object.position(symbol).unwrap()].definition {
                    tombolo_mc::Definition::At(_, offset) => offset as i64,
                    _ => 0,
                }
            }
            tombolo_mc::RelocationTarget::Section(_) => 0,
        };
        let value = (place + relocation.addend) as u32;
        bytes[relocation.offset as usize..][..4].copy_from_slice(&value.to_be_bytes());
    }
    bytes
}

fn listing(object: &Object) -> gimli::Result<String> {
    let mut text = String::new();
    for placed in object.debug_directives() {
        _ = match &placed.directive {
            Directive::File(file) => {
                writeln!(text, "file {} {}", file.number, file.path.escape_ascii())
            }
            Directive::Line(line) => {
                let end = if line.prologue_end { " prologue_end" } else { "" };
                writeln!(
                    text,
                    "{} at {}:{}:{}{end}",
                    placed.offset, line.file, line.line, line.column
                )
            }
            other => panic!("{other:?}"),
        };
    }
    let sections = gimli::DwarfSections::load(|id| gimli::Result::Ok(linked(object, id.name())))?;
    let mut dwarf = sections.borrow(|bytes| EndianSlice::new(bytes, BigEndian));
    // The line table is made with the ELF file, so here is one that is empty.
    const NO_LINES: [u8; 18] = [0, 0, 0, 14, 0, 2, 0, 0, 0, 7, 1, 1, 0, 1, 1, 0, 0, 0];
    dwarf.debug_line = gimli::DebugLine::new(&NO_LINES, BigEndian);
    let unit = dwarf.unit(dwarf.units().next()?.unwrap())?;
    let unit = unit.unit_ref(&dwarf);
    let mut entries = unit.entries();
    while let Some(entry) = entries.next_dfs()? {
        let indent = 2 * entry.depth() as usize;
        _ = write!(text, "{:indent$}{}", "", entry.tag());
        for attribute in entry.attrs().iter().filter(|it| it.name() != gimli::DW_AT_producer) {
            let value = match attribute.value() {
                AttributeValue::UnitRef(offset) => {
                    let other = unit.entry(offset)?;
                    match other.attr_value(gimli::DW_AT_name) {
                        Some(name) => format!("<{}>", unit.attr_string(name)?.to_string()?),
                        None => format!("<{}>", other.tag()),
                    }
                }
                AttributeValue::RangeListsRef(_) => {
                    let (mut ranges, mut all) = (unit.die_ranges(entry)?, Vec::new());
                    while let Some(range) = ranges.next()? {
                        all.push(range.begin..range.end);
                    }
                    format!("{all:?}")
                }
                AttributeValue::Exprloc(gimli::Expression(bytes))
                | AttributeValue::Block(bytes) => {
                    format!("{:02x?}", bytes.slice())
                }
                value if let Ok(string) = unit.attr_string(value) => string.to_string()?.into(),
                value => format!("{value:?}"),
            };
            _ = write!(text, " {}={value}", attribute.name());
        }
        text.push('\n');
    }
    Ok(text.replace("DW_TAG_", "").replace("DW_AT_", "").replace("=Flag(true)", ""))
}

#[test]
fn the_program_is_described() {
    let found = listing(&describe(PROGRAM).unwrap()).unwrap();
    assert!(found == include_str!("program.txt"), "\n{found}");
}

/// A linker follows a string that it moves only if the reference is to that string's own start.
#[test]
fn no_string_is_reached_from_another() {
    let object = describe(&PROGRAM.replace("\"outer\"", "\"a long name\"")).unwrap();
    let relocations = object.section(".debug_info").unwrap().relocations();
    let strings = object.section(".debug_str").unwrap().data();
    assert!(strings.iter().filter(|&&byte| byte == 0).count() > 2);
    for relocation in relocations {
        let is_to_symbol = matches!(relocation.target, tombolo_mc::RelocationTarget::Symbol(_));
        assert!(!is_to_symbol || relocation.addend == 0, "{relocation:?}");
    }
}

#[test]
fn a_module_with_no_units_gets_nothing() {
    let object = describe(&PROGRAM.replace("!llvm.dbg.cu", "!other")).unwrap();
    assert!(object.debug_directives().is_empty() && object.section(".debug_info").is_none());
}

/// Each reference to a node in turn leads to one of another kind, which also makes cycles.
#[test]
fn damaged_metadata_is_refused_or_described() {
    let (mut described, mut refused) = (0, 0);
    for (at, _) in PROGRAM.match_indices(" !") {
        let rest = PROGRAM[at + 2..].trim_start_matches(|it: char| it.is_ascii_digit());
        for other in [0, 1, 10, 20, 23, 31, 43, 54, 56, 99] {
            if rest.len() < PROGRAM.len() - at - 2 {
                let object = describe(&format!("{} !{other}{rest}", &PROGRAM[..at]));
                *if object.is_some() { &mut described } else { &mut refused } += 1;
            }
        }
    }
    assert!(described > 100 && refused > 100, "{described}, {refused}");
}

#[test]
fn deep_scopes_need_no_deep_stack() {
    let mut text = PROGRAM.replace("scope: !22, file: !1, line: 6", "scope: !20099");
    for number in 100..20100 {
        let outer = if number == 100 { 22 } else { number - 1 };
        _ = writeln!(
            text,
            "!{number} = !DILexicalBlock(scope: !{outer}, retainedNodes: !{{!DILocalVariable(scope: !{number})}})"
        );
    }
    assert!(describe(&text).unwrap().section(".debug_info").unwrap().size() > 2000);
}
