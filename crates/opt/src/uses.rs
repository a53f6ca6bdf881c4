//! How often each value is used.

use tombolo_ir::{Function, Inst, Value};

/// The number of uses of each value, by instructions and by edges, when they were counted.
///
/// A value that was made after the count has none.
#[derive(Clone, Debug)]
pub struct Uses(Vec<Counts>);

#[derive(Clone, Copy, Debug, Default)]
struct Counts {
    all: u32,
    as_address: u32,
}

impl Uses {
    /// Counts the uses in `function`.
    pub fn new(function: &Function) -> Self {
        let mut uses = Self::none(function);
        for block in function.blocks() {
            for &inst in function.insts(block) {
                uses.count_args(function, inst, |_| {});
            }
            let args = function.edges(block).iter().flat_map(|edge| edge.args());
            args.for_each(|&arg| _ = uses.count(arg));
        }
        uses
    }

    pub(crate) fn none(function: &Function) -> Self {
        Self(vec![Counts::default(); function.value_count()])
    }

    /// Returns whether that is the value's first use.
    #[inline]
    pub(crate) fn count(&mut self, value: Value) -> bool {
        self.0[value.index()].all += 1;
        self.0[value.index()].all == 1
    }

    /// Shows `on_first` each operand that had no use before.
    #[inline]
    pub(crate) fn count_args(
        &mut self,
        function: &Function,
        inst: Inst,
        mut on_first: impl FnMut(Value),
    ) {
        let args = function.args(inst);
        for &arg in args {
            if self.count(arg) {
                on_first(arg);
            }
        }
        if function.op(inst).is_access() {
            self.0[args[0].index()].as_address += 1;
        }
    }

    /// The number of uses.
    #[inline]
    pub fn of(&self, value: Value) -> u32 {
        self.0.get(value.index()).map_or(0, |counts| counts.all)
    }

    /// Whether every use is as the address of a load or a store.
    #[inline]
    pub fn is_only_address(&self, value: Value) -> bool {
        self.0.get(value.index()).is_none_or(|counts| counts.as_address == counts.all)
    }
}
