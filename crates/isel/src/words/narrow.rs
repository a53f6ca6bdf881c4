//! Finds the narrow block parameters that only ever hold what an extending load gave.
//!
//! Known bits flow forward as words are emitted, which tells nothing about a value that comes round
//! a loop. This looks ahead: it supposes that every such parameter is extended, and withdraws that
//! from those that something else can reach. Linear.

use rustc_hash::{FxHashMap, FxHashSet};
use tombolo_ir::{Def, Function, Op, Value};

/// The results of loads that some instruction takes for signed.
pub(super) fn signed_loads(function: &Function) -> FxHashSet<Value> {
    let insts = function.blocks().flat_map(|block| function.insts(block));
    let signed = insts.filter(|&&inst| match function.op(inst) {
        Op::ICmp(condition) => condition.is_signed(),
        op => matches!(op, Op::SExt | Op::AShr),
    });
    let is_loaded = |&value: &Value| {
        function.producer(value).is_some_and(|inst| matches!(function.op(inst), Op::Load(_)))
    };
    signed.flat_map(|&inst| function.args(inst)).copied().filter(is_loaded).collect()
}

/// The `i8` and `i16` parameters whose words will be extended on every way in: with zeros if only
/// the loads of `signed_loads` extend the sign, and with the sign if all do.
pub(super) fn extended_params(
    function: &Function,
    signed_loads: Option<&FxHashSet<Value>>,
) -> FxHashSet<Value> {
    let is_narrow = |value: Value| matches!(function.ty(value).bits(), 8 | 16);
    let params = function.blocks().skip(1).flat_map(|block| function.params(block));
    let mut extended: FxHashSet<Value> =
        params.copied().filter(|&param| is_narrow(param)).collect();
    if extended.is_empty() {
        return extended;
    }
    let mut receivers = FxHashMap::<Value, Vec<Value>>::default();
    let mut doubted = Vec::new();
    for edge in function.blocks().flat_map(|block| function.edges(block)) {
        let pairs = function.params(edge.target).iter().zip(edge.args());
        for (&param, &arg) in pairs.filter(|&(&param, _)| is_narrow(param)) {
            match function.def(arg) {
                Def::Number(number) if number >= 0 || signed_loads.is_none() => {}
                Def::Undefined => {}
                Def::Param(_) if extended.contains(&arg) => {
                    receivers.entry(arg).or_default().push(param)
                }
                Def::Result(load)
                    if let Op::Load(access) = function.op(load)
                        && 8 * access.align().bytes() >= function.ty(arg).bits()
                        && signed_loads.is_none_or(|loads| !loads.contains(&arg)) => {}
                _ => doubted.push(param),
            }
        }
    }
    while let Some(param) = doubted.pop() {
        if extended.remove(&param) {
            doubted.extend(receivers.remove(&param).unwrap_or_default());
        }
    }
    extended
}
