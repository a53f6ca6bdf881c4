//! How often each value is used.

use tombolo_ir::{Function, Value};

/// The number of uses of each value, by instructions and by edges, when it was counted.
#[derive(Clone, Debug)]
pub struct Uses(Vec<u32>);

impl Uses {
    /// Counts the uses in `function`.
    pub fn new(function: &Function) -> Self {
        let mut counts = vec![0; function.value_count()];
        for block in function.blocks() {
            let operands = function.insts(block).iter().map(|&inst| function.args(inst));
            let arguments = function.edges(block).iter().map(|edge| edge.args());
            for values in operands.chain(arguments) {
                values.iter().for_each(|value| counts[value.index()] += 1);
            }
        }
        Self(counts)
    }

    /// The number of uses. It is 0 for a value that was made after the count.
    #[inline]
    pub fn of(&self, value: Value) -> u32 {
        self.0.get(value.index()).copied().unwrap_or(0)
    }
}
