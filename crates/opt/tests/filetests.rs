//! Each pass alone, from text to text. `; pass:` names it, and the `; run:` lines must hold both
//! before and after it.

use tombolo_ir::analysis::normalize;
use tombolo_ir::{Function, Type};
use tombolo_opt::{self as opt, Flow};
use tombolo_testkit::{filetest, toy};

fn run_pass(name: &str, function: &mut Function) {
    normalize(function);
    match name {
        "fold_constant_branches" => _ = opt::fold_constant_branches(function),
        "hoist_invariants" => opt::hoist_invariants(function, &Flow::new(function)),
        "lower_switches" => opt::lower_switches(function, Type::I32),
        "optimize" => opt::optimize(function, 32),
        "reduce_strength" => {
            opt::reduce_strength(function, &Flow::new(function));
            opt::remove_dead_code(function);
        }
        "remove_dead_code" => opt::remove_dead_code(function),
        "selects_to_branches" => opt::selects_to_branches(function),
        "separate_addresses" => opt::separate_addresses(function, &Flow::new(function)),
        "shorten_lifetimes" => opt::shorten_lifetimes(function),
        "share_bases" => opt::share_bases(function, 60),
        "sink" => _ = opt::sink(function, &Flow::new(function)),
        "split_conditions" => opt::split_conditions(function),
        _ => panic!("no such pass: {name}"),
    }
    normalize(function);
}

#[test]
fn passes() {
    filetest::run("tests/passes", |case| {
        let (mut module, pass) = (case.module()?, case.setting("pass").ok_or("no `; pass:`")?);
        let layout = toy::machine().data_layout();
        case.interpret(&module, layout)?;
        module.functions_mut().0.iter_mut().for_each(|function| run_pass(pass, function));
        case.interpret(&module, layout)?;
        Ok(module.functions().iter().map(|it| it.display(module.symbols()).to_string()).collect())
    });
}
