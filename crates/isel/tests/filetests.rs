//! Legalisation and selection alone, on the toy target.

use tombolo_ir::{Symbols, Verifier};
use tombolo_isel::{Context, Legal, legalize, select};
use tombolo_mir::{Stage, verify};
use tombolo_testkit::filetest::{self, Case, Outcome};
use tombolo_testkit::toy::{self, Toy};

#[test]
fn legalisation() {
    filetest::run("tests/legalize", |case| {
        each_function(case, |_, legal, symbols| Ok(legal.function().display(symbols).to_string()))
    });
}

#[test]
fn selection() {
    let machine = toy::machine();
    filetest::run("tests/select", |case| {
        each_function(case, |context, legal, symbols| {
            let function = select(context, legal)?;
            let text = function.display(&machine, Some(symbols)).to_string();
            verify(&machine, &function, Stage::Ssa).map_err(|error| format!("{error}\n{text}"))?;
            Ok(text)
        })
    });
}

/// Legalises each function of a case, and joins what `show` makes of them.
fn each_function(
    case: &Case<'_>,
    show: impl Fn(Context<'_>, &Legal, &Symbols) -> Outcome,
) -> Outcome {
    let (machine, mut module) = (toy::machine(), case.module()?);
    let functions = module.take_functions();
    let mut context = Context::new(&machine, &Toy, &Toy, module.symbols());
    if case.directives("optimize").any(|it| it == "no") {
        context = context.unoptimized();
    }
    let texts = functions.into_iter().map(|function| {
        let legal = legalize(context, function)?;
        Verifier::new(4).legalized().function(legal.function(), module.symbols())?;
        show(context, &legal, module.symbols())
    });
    texts.collect()
}
