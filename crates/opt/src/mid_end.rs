//! The mid-end: optimisation for IR that no other optimiser has seen.

use tombolo_ir::Function;
use tombolo_ir::analysis::normalize;

use crate::promote::promote_slots;
use crate::{fold_constant_branches, remove_dead_code};

/// Optimises a verified function for a target whose pointers have `pointer_bits`.
///
/// Constants are folded and equal expressions shared later, as types are made legal.
pub fn optimize(function: &mut Function, pointer_bits: u32) {
    normalize(function);
    promote_slots(function, pointer_bits);
    fold_constant_branches(function);
    remove_dead_code(function);
}
