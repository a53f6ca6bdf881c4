//! The ways from one block to another.

use cranelift_entity::packed_option::PackedOption;
use smallvec::SmallVec;

use crate::{Block, Value};

/// A way out of a block. Several edges may lead to one block, each with its own arguments.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edge {
    /// The block that it leads to.
    pub target: Block,
    /// How often it is taken, relative to the block's other edges. All are 0 when nobody knows.
    pub weight: u32,
    case: PackedOption<Value>,
    args: SmallVec<[Value; 4]>,
}

impl Edge {
    /// An edge that gives `args` to the parameters of `target`.
    pub fn new(target: Block, args: &[Value]) -> Self {
        Self { target, weight: 0, case: None.into(), args: SmallVec::from_slice(args) }
    }

    /// The same edge with a weight.
    pub fn with_weight(self, weight: u32) -> Self {
        Self { weight, ..self }
    }

    /// The same edge, chosen by this constant or by none.
    pub fn with_case(self, case: impl Into<Option<Value>>) -> Self {
        Self { case: case.into().into(), ..self }
    }

    /// The constant that makes a switch or an indirect jump choose this edge.
    pub fn case(&self) -> Option<Value> {
        self.case.expand()
    }

    /// The arguments.
    #[inline]
    pub fn args(&self) -> &[Value] {
        &self.args
    }

    /// The arguments, to replace some.
    #[inline]
    pub fn args_mut(&mut self) -> &mut [Value] {
        &mut self.args
    }

    /// Adds an argument at the end.
    pub fn push_arg(&mut self, arg: Value) {
        self.args.push(arg);
    }

    /// Replaces all arguments.
    pub fn set_args(&mut self, args: &[Value]) {
        self.args = SmallVec::from_slice(args);
    }
}
