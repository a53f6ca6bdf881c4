//! The passes between register allocation and machine code.
//!
//! | Step | When | Does | Asks |
//! |---|---|---|---|
//! | [`tidy`] | before frame lowering | removes empty blocks and needless instructions | [`Tuning`] |
//! | [`arrange`] | after it | joins accesses, merges and copies tails, predicates, lays out blocks, schedules | [`BranchInfo`], [`Tuning`] |
//! | [`Code::new`] | next | fills delay slots | [`BranchInfo`] |
//! | [`emit`] | once for each section | orders functions, shares repeated code, places literal pools, relaxes branches and calls | [`Relaxation`] |
//!
//! The first three work on one function, so functions may go through them in parallel. Nothing
//! takes more than *n* log *n* time.

mod bundles;
mod code;
mod delay_slots;
mod duplicate;
mod effects;
mod flatten;
mod flow;
mod form;
mod hoist;
mod layout;
mod neighbours;
mod notes;
mod predicate;
mod prune;
mod schedule;
mod section;
mod tail_merge;
mod target;
mod values;

pub use bundles::Bundling;
pub use code::Code;
pub use form::{Arg, Form, Mark, Relaxation, Site, SlotSource};
pub use prune::Window;
pub use section::{Definition, EmitError, Surroundings, emit};
pub use target::{BranchInfo, Outlining, Tuning};
use tombolo_mir::{Function, Machine, Properties};

/// Cleans up after the register allocator, while slots and copies are still symbolic.
pub fn tidy(machine: &Machine, tuning: &dyn Tuning, function: &mut Function) {
    flow::simplify(machine, function);
    if !function.is(Properties::UNOPTIMIZED) {
        let summaries = values::reuse(machine, tuning, function);
        if prune::run(machine, tuning, function, &summaries) {
            flow::simplify(machine, function);
        }
    }
}

/// Puts the blocks and instructions of a function whose frame is lowered into their final order.
///
/// Afterwards the second edge of each conditional branch leads to the next block.
pub fn arrange(
    machine: &Machine,
    branches: &dyn BranchInfo,
    tuning: &dyn Tuning,
    function: &mut Function,
) {
    if function.is(Properties::UNOPTIMIZED) {
        let order: Vec<_> = function.blocks().collect();
        return layout::apply(machine, branches, function, &order);
    }
    flow::simplify(machine, function);
    if tuning.joins_accesses() {
        neighbours::join(machine, tuning, function);
    }
    tail_merge::run(machine, function);
    hoist::run(machine, function);
    if branches.has_conditions() {
        predicate::run(machine, branches, function);
    }
    let mut order = layout::order(machine, branches, function);
    let wants_speed = !function.is(Properties::SMALL);
    if wants_speed {
        duplicate::tails(machine, function, &mut order);
    }
    layout::apply(machine, branches, function, &order);
    tuning.after_layout(machine, function);
    match tuning.bundling() {
        Some(bundling) => bundles::run(machine, bundling, function),
        None if wants_speed => schedule::run(machine, tuning, function),
        None => {}
    }
}
