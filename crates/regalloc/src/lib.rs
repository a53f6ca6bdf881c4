//! Tombolo's register allocator and its checker.
//!
//! Values that copies would join are first coalesced into one *group*. Each group starts as one
//! *piece*, and pieces take registers in order of priority, evicting lighter ones. A piece that
//! finds none is split: into its loops if it has any, else into the regions around its uses where a
//! register is still free. What no piece covers lives in the group's stack slot, or is
//! rematerialised. Last, the moves between all these places are put into the code.
//!
//! An unoptimised function first goes to a simpler allocator, which looks at one block at a time.

mod assign;
mod check;
mod coalesce;
mod liveness;
mod matrix;
mod moves;
mod piece;
mod points;
mod quick;
mod regions;
mod resolve;
mod rewrite;
mod split;

pub use check::{CheckError, check};

use tombolo_mir::{Function, Machine, Properties};

/// Gives every virtual register of a verified function a physical one, and removes block parameters.
///
/// The blocks keep their ids. Those added on edges come after them.
pub fn allocate(machine: &Machine, function: &mut Function) -> Result<(), Error> {
    if function.is(Properties::UNOPTIMIZED) && quick::allocate(machine, function).is_some() {
        return Ok(());
    }
    let points = points::Points::new(function);
    let mut matrix = matrix::Matrix::new(machine, function, &points);
    let mut values = liveness::analyze(machine, function, &points, &mut matrix)?;
    let mut pieces = coalesce::coalesce(function, &points, &mut values);
    assign::assign(function, &points, &values, &mut pieces, &mut matrix)?;
    let plan = resolve::resolve(machine, function, &points, &values, &pieces);
    rewrite::rewrite(machine, function, &points, &values, &matrix, plan);
    Ok(())
}

/// Why registers could not be allocated.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// One instruction needs more registers at once than the class has.
    #[error("an instruction needs more `{0}` registers than there are")]
    OutOfRegisters(&'static str),
    /// A terminator has an output in a fixed register, and no move can follow it.
    #[error("a terminator has an output in a fixed register")]
    FixedOutputOfTerminator,
}
