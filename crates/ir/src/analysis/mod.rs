//! Facts about control flow: dominators, post-dominators, loops and the normal form.
//!
//! The analyses work on a plain graph, [`Cfg`], so they serve any IR whose blocks are numbered
//! from an entry 0. They take near-linear time on every graph, irreducible ones included.

mod cfg;
mod dominators;
mod graphviz;
mod loops;
mod normal_form;
mod post_dominators;

pub use cfg::Cfg;
pub use dominators::Dominators;
pub use loops::Loops;
pub use normal_form::normalize;
pub use post_dominators::PostDominators;

pub use crate::ids::Loop;

/// Stands for no index in the flat tables of the analyses.
const NONE: u32 = u32::MAX;
