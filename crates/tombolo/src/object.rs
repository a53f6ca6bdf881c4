//! Puts a module's compiled functions, its data and its other symbols into a streamer.

use rustc_hash::{FxHashMap, FxHashSet};
use tombolo_ir::{Initializer, Linkage, Module, SymbolKind};
use tombolo_machopt::{Code, Definition};
use tombolo_mc::{self as mc, Section, SectionFlags, SectionKind, Streamer, Width};
use tombolo_mir::Constant;

use crate::symbols::{SymbolMap, own_section};
use crate::{Compiler, Error, InitializerSections, data};

pub(crate) fn emit(
    compiler: &Compiler,
    module: &Module,
    code: &[Code],
    out: &mut dyn Streamer,
) -> Result<(), Error> {
    if let Some(name) = module.source_name() {
        out.source_file(name.as_bytes());
    }
    let mut symbols =
        SymbolMap::new(module.symbols(), compiler.target.data_layout().symbol_prefix());
    emit_functions(compiler, module, code, &mut symbols, out)?;
    data::emit(compiler, module, &mut symbols, out);
    emit_initializers(compiler, module, &mut symbols, out);
    emit_aliases(module, code, &mut symbols, out);
    Ok(())
}

fn emit_functions(
    compiler: &Compiler,
    module: &Module,
    code: &[Code],
    symbols: &mut SymbolMap<'_>,
    out: &mut dyn Streamer,
) -> Result<(), Error> {
    let mut sections: Vec<(String, Vec<Definition<'_>>)> = Vec::new();
    let mut positions = FxHashMap::default();
    for code in code {
        let data = &module.symbols()[code.symbol()];
        let name = match &data.section {
            Some(name) => name.clone(),
            None if compiler.function_sections => own_section(".text", data.name()),
            None => ".text".into(),
        };
        let position = *positions.entry(name).or_insert_with_key(|name| {
            sections.push((name.clone(), Vec::new()));
            sections.len() - 1
        });
        let definition = Definition::new(code, symbols.get(code.symbol(), out))
            .with_alignment(data.align.bytes());
        sections[position].1.push(if data.linkage == Linkage::Weak {
            definition.replaceable()
        } else {
            definition
        });
    }
    let backend = compiler.target.backend();
    let mut resolve = |constant: &Constant, out: &mut dyn Streamer| match *constant {
        Constant::Number(number) => mc::Expr::constant(number),
        Constant::Address(symbol, offset) => symbols.address(symbol, offset.into(), out),
        Constant::Routine(ref name) => symbols.routine(name, out).into(),
        _ => unreachable!("{constant:?} is not made by selection"),
    };
    for (name, functions) in sections {
        out.switch_section(&Section::new(name, SectionKind::Bytes, SectionFlags::CODE));
        tombolo_machopt::emit(
            backend.machine(),
            backend.relaxation(),
            &functions,
            &mut resolve,
            out,
        )
        .map_err(Error::unsupported)?;
    }
    Ok(())
}

fn emit_initializers(
    compiler: &Compiler,
    module: &Module,
    symbols: &mut SymbolMap<'_>,
    out: &mut dyn Streamer,
) {
    let size = compiler.target.data_layout().pointer_size();
    let uses_ctors = compiler.target.backend().initializer_sections() == InitializerSections::Ctors;
    let mut initializers = module.initializers().to_vec();
    if uses_ctors {
        // These lists run from their end.
        initializers.reverse();
    }
    for initializer in initializers {
        let (names, function, priority) = match initializer {
            Initializer::Constructor(function, priority) => {
                ([".init_array", ".ctors"], function, priority)
            }
            Initializer::Destructor(function, priority) => {
                ([".fini_array", ".dtors"], function, priority)
            }
            _ => unreachable!("{initializer:?} is newer than this crate"),
        };
        let name = match (names[usize::from(uses_ctors)], priority) {
            (name, u16::MAX) => name.to_string(),
            (name, _) => {
                format!("{name}.{:05}", if uses_ctors { u16::MAX - priority } else { priority })
            }
        };
        let section = if uses_ctors {
            Section::new(name, SectionKind::Bytes, SectionFlags::DATA)
        } else {
            Section::named(name)
        };
        out.switch_section(&section);
        out.align(size.into());
        let address = symbols.address(function, 0, out);
        out.value(address, Width::of(size).expect("a pointer has a width"));
    }
}

fn emit_aliases(
    module: &Module,
    code: &[Code],
    symbols: &mut SymbolMap<'_>,
    out: &mut dyn Streamer,
) {
    let placed: FxHashSet<_> = code.iter().flat_map(Code::labels).collect();
    for (symbol, data) in module.symbols().iter() {
        let (target, offset) = match data.kind() {
            SymbolKind::Alias(target, offset) => (target, offset),
            // Nothing jumps to it, so any address in its function will do.
            SymbolKind::Label(function) if !placed.contains(&symbol) => (function, 0),
            _ => continue,
        };
        let (alias, value) = (symbols.get(symbol, out), symbols.address(target, offset, out));
        out.alias(alias, value);
    }
}
