//! Answers each `is_constant` that is still open with no, once nothing more will be inlined.

use tombolo_ir::{Function, Op, Type};

use super::graph::Substitution;
use super::program::{Program, all_insts};

pub(super) fn close_queries(function: &mut Function, _: &Program<'_>) -> bool {
    let open: Vec<_> =
        all_insts(function).filter(|&it| function.op(it) == Op::IsConstant).collect();
    if open.is_empty() {
        return false;
    }
    let (mut values, no) = (Substitution::new(function), function.number(Type::I1, 0));
    open.into_iter().for_each(|inst| values.set(function.result(inst), no));
    values.apply(function);
    true
}
