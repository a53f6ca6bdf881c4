//! How often each value is used.

use tombolo_ir::{Function, Value};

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
        let mut counts = vec![Counts::default(); function.value_count()];
        for block in function.blocks() {
            for &inst in function.insts(block) {
                let args = function.args(inst);
                args.iter().for_each(|arg| counts[arg.index()].all += 1);
                if function.op(inst).is_access() {
                    counts[args[0].index()].as_address += 1;
                }
            }
            let args = function.edges(block).iter().flat_map(|edge| edge.args());
            args.for_each(|arg| counts[arg.index()].all += 1);
        }
        Self(counts)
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
