//! Tombolo's IR-to-IR passes.
//!
//! Every pass expects a verified function in [normal form](tombolo_ir::analysis::normalize), where
//! a value's definition comes before its uses in block order, and leaves one.

mod addresses;
mod bases;
mod branches;
mod dead;
mod editor;
mod facts;
mod flow;
mod frequency;
mod hoist;
mod induction;
mod mid_end;
mod schedule;
mod simplify;
mod sink;
mod switch;
mod uses;

pub use addresses::separate_addresses;
pub use bases::share_bases;
pub use branches::{
    fold_constant_branches, selects_to_arithmetic, selects_to_branches, split_conditions,
};
pub use dead::remove_dead_code;
pub use editor::{Editor, Rewrite};
pub use facts::Facts;
pub use flow::Flow;
pub use hoist::hoist_invariants;
pub use induction::reduce_strength;
pub use mid_end::{BrokenPass, MidEnd, Observer};
pub use schedule::shorten_lifetimes;
pub use sink::sink;
pub use switch::lower_switches;
pub use uses::Uses;
