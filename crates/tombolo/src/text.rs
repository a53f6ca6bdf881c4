//! Puts compiled functions into their sections, and tells debuggers and trap handlers about them.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use tombolo_dwarf::{Describer, SlotPlace};
use tombolo_ir::debug::LocationId;
use tombolo_ir::{Linkage, Module, Symbol};
use tombolo_isel::Addressing;
use tombolo_machopt::{Definition, Surroundings};
use tombolo_mc::debug::Directive;
use tombolo_mc::{self as mc, Expr, Section, SectionFlags, SectionKind, Streamer, Width};
use tombolo_mir::Constant;
use tombolo_target::ByteOrder;

use crate::object::section_of;
use crate::pipeline::{Compiled, Variables};
use crate::symbols::SymbolMap;
use crate::{Compiler, Error, UnwindTables, assembly};

/// The section that lists the traps with a code: for each its address and its code, as wide as pointers.
pub(crate) const TRAP_SECTION: &str = ".tombolo.traps";

/// Gives what is left to do for debuggers once the data is emitted too.
pub(crate) fn emit<'a>(
    compiler: &'a Compiler,
    module: &'a Module,
    functions: &'a [Compiled],
    symbols: &mut SymbolMap<'a>,
    out: &mut dyn Streamer,
) -> Result<Describer<'a>, Error> {
    let own_tables = compiler.target.backend().unwind_tables().filter(|_| compiler.unwind_tables);
    let debug = !module.debug().is_empty();
    if own_tables.is_some() || debug && !compiler.unwind_tables {
        out.debug(Directive::FrameSections { unwind: false, debug });
    }
    functions
        .iter()
        .flat_map(|function| &function.named)
        .for_each(|&symbol| symbols.name(symbol, out));
    let sections = by_section(compiler, module, functions, symbols, out);
    let mut text = Text {
        compiler,
        symbols,
        functions: functions.iter().map(|function| (function.code.symbol(), function)).collect(),
        section: Section::named(".text"),
        describer: Describer::new(module.debug()),
        own_tables,
        traps: Vec::new(),
        wide: BTreeMap::new(),
    };
    let backend = compiler.target.backend();
    for (section, definitions) in sections {
        out.switch_section(&section);
        text.section = section;
        let (machine, relaxation, mut result) = (backend.machine(), backend.relaxation(), Ok(()));
        backend.bundle(compiler.level, out, &mut |out| {
            result = tombolo_machopt::emit(machine, relaxation, &definitions, &mut text, out);
        });
        result.map_err(Error::unsupported)?;
    }
    for (bits, label) in text.wide {
        out.switch_section(&Section::named(".rodata.cst16").with_mergeable_constants(16));
        out.align(16);
        out.place(label);
        out.bytes(&match compiler.target.data_layout().byte_order() {
            ByteOrder::Big => bits.to_be_bytes(),
            ByteOrder::Little => bits.to_le_bytes(),
        });
    }
    if !text.traps.is_empty() {
        let width =
            Width::of(compiler.target.data_layout().pointer_size()).expect("a pointer has a width");
        out.switch_section(&Section::new(TRAP_SECTION, SectionKind::Bytes, SectionFlags::NONE));
        for (label, code) in text.traps {
            out.value(label.into(), width);
            out.value(Expr::constant(code.into()), width);
        }
    }
    Ok(text.describer)
}

fn by_section<'a>(
    compiler: &Compiler,
    module: &Module,
    functions: &'a [Compiled],
    symbols: &mut SymbolMap<'_>,
    out: &mut dyn Streamer,
) -> Vec<(Section, Vec<Definition<'a>>)> {
    let mut sections: Vec<(Section, Vec<Definition<'a>>)> = Vec::new();
    let mut positions = FxHashMap::default();
    for Compiled { code, .. } in functions {
        let data = &module.symbols()[code.symbol()];
        let section = section_of(compiler, data);
        let position = *positions.entry(section.name().to_owned()).or_insert_with(|| {
            sections.push((section, Vec::new()));
            sections.len() - 1
        });
        let definition = Definition::new(code, symbols.get(code.symbol(), out))
            .with_alignment(data.align.bytes());
        let is_replaceable = data.linkage == Linkage::Weak
            || compiler.addressing == Addressing::Pic && !data.binds_locally();
        sections[position].1.push(if is_replaceable {
            definition.replaceable()
        } else {
            definition
        });
    }
    sections
}

struct Text<'a, 's> {
    compiler: &'a Compiler,
    symbols: &'s mut SymbolMap<'a>,
    functions: FxHashMap<Symbol, &'a Compiled>,
    /// The section that is being emitted.
    section: Section,
    describer: Describer<'a>,
    own_tables: Option<&'a dyn UnwindTables>,
    traps: Vec<(mc::Symbol, u16)>,
    /// The vectors and wide floats that the code loads.
    wide: BTreeMap<u128, mc::Symbol>,
}

impl Surroundings for Text<'_, '_> {
    fn resolve(&mut self, constant: &Constant, out: &mut dyn Streamer) -> Expr {
        match *constant {
            Constant::Address(symbol, offset) => self.symbols.address(symbol, offset.into(), out),
            Constant::Routine(ref name) => self.symbols.routine(name, out).into(),
            Constant::Bits(bits) => (*self.wide.entry(bits).or_insert_with(|| out.label())).into(),
            _ => unreachable!("{constant:?} is no address"),
        }
    }

    fn assemble(&mut self, text: &str, out: &mut dyn Streamer) {
        assembly::emit(self.compiler, text, &self.section, out).expect("it has been read before");
    }

    fn start(&mut self, function: Symbol, out: &mut dyn Streamer) {
        let Compiled { frame, variables, .. } = self.functions[&function];
        let Variables { debug_entry, bindings, alignments } = variables;
        self.own_tables.into_iter().for_each(|tables| tables.start(frame, out));
        let place_of = |slot| {
            let place = SlotPlace::at(frame.slot_offset(slot)?.into());
            Some(
                alignments
                    .iter()
                    .find(|it| it.0 == slot)
                    .map_or(place, |it| place.rounded_up(it.1)),
            )
        };
        self.describer.begin_function(*debug_entry, bindings, place_of, out);
    }

    fn location(&mut self, location: u32, out: &mut dyn Streamer) {
        self.describer.locate(Some(LocationId::new(location as usize - 1)), out);
    }

    fn trap(&mut self, label: mc::Symbol, code: u16) {
        self.traps.push((label, code));
    }

    fn end(&mut self, out: &mut dyn Streamer) {
        self.own_tables.into_iter().for_each(|tables| tables.end(out));
        self.describer.end_function(out);
    }
}
