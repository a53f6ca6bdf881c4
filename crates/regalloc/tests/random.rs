//! The allocator against its checker, on random functions for the toy target.

use std::panic::catch_unwind;

use tombolo_mir::{Function, Machine};
use tombolo_regalloc::{allocate, check};
use tombolo_testkit::{random_function, random_function_with_runs, seeds, toy};

#[test]
fn random_functions_are_allocated_rightly() {
    allocate_all(random_function);
}

#[test]
fn runs_that_overlap_are_allocated_rightly() {
    allocate_all(random_function_with_runs);
}

fn allocate_all(generate: fn(u64) -> Function) {
    let machine = toy::machine();
    let failures = seeds(1000).filter_map(|seed| {
        let function = generate(seed);
        let outcome = catch_unwind(|| allocate_and_check(&machine, &function));
        let failure = outcome.unwrap_or_else(|_| Err("it panicked".into())).err()?;
        Some(format!("seed {seed}: {failure}\nfrom {}", function.display(&machine, None)))
    });
    let failures: Vec<String> = failures.collect();
    if let Some(shortest) = failures.iter().min_by_key(|failure| failure.len()) {
        panic!("{} seeds fail. The shortest is {shortest}", failures.len());
    }
}

fn allocate_and_check(machine: &Machine, before: &Function) -> Result<(), String> {
    let mut after = before.clone();
    allocate(machine, &mut after).map_err(|error| error.to_string())?;
    check(machine, before, &after).map_err(|it| format!("{it}\n{}", after.display(machine, None)))
}
