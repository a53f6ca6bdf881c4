//! Each pass alone, from text to text. `; pass:` names it, and the `; run:` lines must hold both
//! before and after it.

use tombolo_ir::analysis::normalize;
use tombolo_ir::{Function, Type};
use tombolo_opt::{self as opt, Flow, MidEnd};
use tombolo_testkit::{filetest, toy};

fn run_pass(name: &str, function: &mut Function) {
    normalize(function);
    let uses = opt::Uses::new(function);
    match name {
        "fold_constant_branches" => _ = opt::fold_constant_branches(function),
        "hoist_invariants" => opt::hoist_invariants(function, &Flow::new(function)),
        "lower_switches" => opt::lower_switches(function, Type::I32),
        "reduce_strength" => {
            opt::reduce_strength(function, &Flow::new(function), &uses);
            opt::remove_dead_code(function);
        }
        "remove_dead_code" => _ = opt::remove_dead_code(function),
        "selects_to_branches" => opt::selects_to_branches(function),
        "separate_addresses" => opt::separate_addresses(function, &Flow::new(function), &uses),
        "shorten_lifetimes" => opt::shorten_lifetimes(function, &uses),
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

/// Here `; pass:` lists the passes of the mid-end that run, or is `all`.
#[test]
fn mid_end() {
    filetest::run("tests/mid_end", |case| {
        let (mut module, passes) = (case.module()?, case.setting("pass").ok_or("no `; pass:`")?);
        let named: Vec<_> = passes.split_whitespace().collect();
        let passes: Vec<_> =
            MidEnd::passes().filter(|pass| named == ["all"] || named.contains(pass)).collect();
        assert!(passes.len() >= named.len(), "no such pass among {named:?}");
        let layout = toy::machine().data_layout();
        case.interpret(&module, layout)?;
        MidEnd::new(layout).self_checks(true).only(&passes).module(&mut module)?;
        case.interpret(&module, layout)?;
        Ok(module.to_string().lines().skip(1).map(|line| line.to_owned() + "\n").collect())
    });
}
