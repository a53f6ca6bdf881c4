//! Puts a module's compiled functions, its data and its other symbols into a streamer.

use rustc_hash::FxHashSet;
use tombolo_ir::{Initializer, Module, SymbolData, SymbolKind};
use tombolo_mc::{Modifier, RelocationKind, Section, SectionFlags, SectionKind, Streamer, Width};

use crate::pipeline::Compiled;
use crate::symbols::{SymbolMap, own_section};
use crate::{Compiler, Error, InitializerSections, assembly, data, text};

pub(crate) fn emit(
    compiler: &Compiler,
    module: &Module,
    functions: &[Compiled],
    out: &mut dyn Streamer,
) -> Result<(), Error> {
    compiler.target.backend().start_object(out);
    if let Some(name) = module.source_name() {
        out.source_file(name.as_bytes());
    }
    if !module.assembly().is_empty() {
        // As one text, so that macros and conditions carry over from piece to piece.
        assembly::emit(
            compiler,
            &(module.assembly().join("\n") + "\n"),
            &Section::named(".text"),
            out,
        )
        .map_err(|cause| Error::unsupported(format!("in file-level assembly: {cause}")))?;
    }
    let layout = compiler.target.data_layout();
    let mut symbols = SymbolMap::new(module.symbols(), layout.symbol_prefix());
    let describer = text::emit(compiler, module, functions, &mut symbols, out)?;
    data::emit(compiler, module, &mut symbols, out);
    emit_initializers(compiler, module, &mut symbols, out);
    emit_aliases_if(module, functions, &mut symbols, out, |_| true);
    let mut address_of = |symbol, out: &mut dyn Streamer| {
        let is_plain = module.symbols()[symbol].thread_local.is_none();
        (is_plain || can_locate_thread_locals(compiler)).then(|| symbols.get(symbol, out))
    };
    describer.finish(&layout, module.symbols(), &mut address_of, out);
    if compiler.target.backend().has_stack_note() {
        out.switch_section(&Section::named(".note.GNU-stack"));
    }
    Ok(())
}

/// Whether there is a relocation that tells a debugger where a thread-local variable is.
fn can_locate_thread_locals(compiler: &Compiler) -> bool {
    let width = Width::of(compiler.target.data_layout().pointer_size());
    let kind = width.map(|width| RelocationKind::Modified(Modifier::TlsModuleOffset, width));
    kind.and_then(|kind| compiler.target.backend().relocations().relocation(kind, 0, "")).is_some()
}

/// Emits some of a module's functions alone. All else of the module is left to be found by name.
pub(crate) fn emit_code(
    compiler: &Compiler,
    module: &Module,
    functions: &[Compiled],
    out: &mut dyn Streamer,
) -> Result<(), Error> {
    let mut symbols =
        SymbolMap::new(module.symbols(), compiler.target.data_layout().symbol_prefix())
            .naming_all();
    text::emit(compiler, module, functions, &mut symbols, out)?;
    let own: FxHashSet<_> = functions.iter().map(|function| function.code.symbol()).collect();
    emit_aliases_if(
        module,
        functions,
        &mut symbols,
        out,
        |kind| matches!(kind, SymbolKind::Label(function) if own.contains(&function)),
    );
    Ok(())
}

/// The section of a function.
pub(crate) fn section_of(compiler: &Compiler, function: &SymbolData) -> Section {
    let name = match &function.section {
        Some(name) => name.clone(),
        None if compiler.function_sections => own_section(".text", function.name()),
        None => ".text".into(),
    };
    Section::new(name, SectionKind::Bytes, SectionFlags::CODE)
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

fn emit_aliases_if(
    module: &Module,
    functions: &[Compiled],
    symbols: &mut SymbolMap<'_>,
    out: &mut dyn Streamer,
    is_wanted: impl Fn(SymbolKind) -> bool,
) {
    let placed: FxHashSet<_> =
        functions.iter().flat_map(|function| function.code.labels()).collect();
    for (symbol, data) in module.symbols().iter().filter(|(_, data)| is_wanted(data.kind())) {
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
