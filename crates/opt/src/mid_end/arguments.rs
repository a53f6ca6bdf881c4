//! Puts into a function the constant that all its callers pass. Linear.

use tombolo_ir::{Def, Function, Op, Passing};

use super::cost::Arguments;
use super::graph::Substitution;
use super::program::{Program, all_insts};
use super::summary::agree;

/// For each symbol whose calls are all known, the constants that they agree on.
pub(super) fn common_arguments(
    functions: &[Function],
    program: &Program<'_>,
) -> Vec<Option<Arguments>> {
    let mut definitions = vec![None; program.symbols.iter().len()];
    for function in functions.iter().filter(|it| program.survey.is_confined(it.symbol())) {
        definitions[function.symbol().index()] = Some(function.signature());
    }
    let mut common: Vec<Option<Arguments>> = vec![None; definitions.len()];
    for (function, inst) in
        functions.iter().flat_map(|it| all_insts(it).map(move |inst| (it, inst)))
    {
        let (Op::Call(sig), [callee, args @ ..]) = (function.op(inst), function.args(inst)) else {
            continue;
        };
        let Def::Symbol(symbol, 0) = function.def(*callee) else { continue };
        let Some(signature) = definitions[symbol.index()] else { continue };
        let passed =
            args.iter().zip(signature.params()).map(|(&arg, param)| match param.passing() {
                Passing::ByValue(_) | Passing::ResultPlace(_) => None,
                _ => Some(function.def(arg))
                    .filter(|def| matches!(def, Def::Number(_) | Def::Symbol(..))),
            });
        let known = common[symbol.index()].get_or_insert_with(|| passed.clone().collect());
        known
            .iter_mut()
            .zip(passed)
            .for_each(|(known, passed)| *known = known.filter(|&it| Some(it) == passed));
        if !agree(function.sig(sig), signature) {
            known.clear();
        }
    }
    common
}

pub(super) fn propagate_arguments(function: &mut Function, program: &Program<'_>) -> bool {
    let common = program.arguments.get(function.symbol().index()).and_then(Option::as_ref);
    let Some(common) = common.filter(|it| it.iter().any(Option::is_some)) else { return false };
    let mut values = Substitution::new(function);
    for (index, def) in common.iter().enumerate() {
        let param = function.params(function.entry())[index];
        values.set(param, def.map_or(param, |def| function.constant(function.ty(param), def)));
    }
    values.apply(function);
    true
}
