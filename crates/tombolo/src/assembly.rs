//! Takes inline and file-level assembly through the target's assembler.

use tombolo_ir::{Symbol, Symbols};
use tombolo_isel as isel;
use tombolo_mc::asm::{Assembler, Snippet};
use tombolo_mc::{Section, Streamer};
use tombolo_mir::{self as mir, AssemblyOperand, Constant};

use crate::symbols::{external_name, written_name};
use crate::{Compiler, Error};

/// Fills in and measures a function's assembly. Gives the symbols that it names through operands.
pub(crate) fn prepare(
    compiler: &Compiler,
    context: isel::Context<'_>,
    function: &mut mir::Function,
    symbols: &Symbols,
) -> Result<Vec<Symbol>, Error> {
    if function.assemblies().is_empty() {
        return Ok(Vec::new());
    }
    let (own, prefix) =
        (&symbols[function.symbol()], compiler.target.data_layout().symbol_prefix());
    let name = |constant: &Constant| match *constant {
        Constant::Address(symbol, 0) => written_name(symbols, symbol, prefix),
        Constant::Address(symbol, offset) => {
            format!("{}{offset:+}", written_name(symbols, symbol, prefix))
        }
        Constant::Routine(ref name) => external_name(name, prefix),
        _ => unreachable!("{constant:?} is no address"),
    };
    isel::spell(context, function, &name)
        .map_err(|error| Error::in_symbol(own, &error, error.position().offset()))?;
    let section = crate::object::section_of(compiler, own);
    for assembly in function.assemblies_mut() {
        let measured = read(compiler, &assembly.text, &section).and_then(|snippet| {
            if snippet.ends_in_literals() {
                return Err("a literal has no pool: add `.ltorg` and a branch around it".into());
            }
            let size = u32::try_from(snippet.size()).ok().filter(|&size| size <= i32::MAX as u32);
            let alignment = u16::try_from(snippet.alignment()).ok();
            size.zip(alignment)
                .ok_or_else(|| "it is too large, or aligned to 64 KiB or more".into())
        });
        let refusal = |cause| {
            Error::in_symbol(
                own,
                format!("in inline assembly: {cause}"),
                assembly.position.offset(),
            )
        };
        let (size, alignment) = measured.map_err(refusal)?;
        (assembly.size, assembly.alignment) = (size, alignment.into());
    }
    let operands = function.assemblies().iter().flat_map(|assembly| &assembly.operands);
    let named = operands.filter_map(|operand| match *operand {
        AssemblyOperand::Constant(Constant::Address(symbol, _)) => Some(symbol),
        _ => None,
    });
    Ok(named.collect())
}

/// Emits assembly that starts in `section`, the streamer's current one.
pub(crate) fn emit(
    compiler: &Compiler,
    text: &str,
    section: &Section,
    out: &mut dyn Streamer,
) -> Result<(), String> {
    read(compiler, text, section).map(|mut snippet| snippet.emit(out))
}

fn read<'a>(
    compiler: &'a Compiler,
    text: &'a str,
    section: &Section,
) -> Result<Snippet<'a>, String> {
    let syntax = compiler.target.backend().syntax().ok_or("the target has no assembler")?;
    let assembler = Assembler::new(syntax).with_loader(|name| compiler.load(name));
    assembler.snippet(text.as_bytes(), section).map_err(|error| {
        let errors = error
            .diagnostics()
            .iter()
            .filter(|it| it.severity() == tombolo_mc::asm::Severity::Error);
        let described =
            errors.map(|it| format!("{}, in `{}`", it.message(), it.line_text().trim()));
        Vec::from_iter(described).join("; ")
    })
}
