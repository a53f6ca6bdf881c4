//! What the passes on one function ask of a target.

use std::ops::Range;

use tombolo_mir::{Function, Inst, Machine};
use tombolo_target::{Opcode, Reg, RegSet, Row};

use crate::{Bundling, Window};

/// A target's branches.
pub trait BranchInfo: Sync {
    /// The conditional branch that is taken exactly when `branch` is not.
    fn invert(&self, branch: &Inst) -> Inst;

    /// The instruction for a delay slot that nothing else can fill. It has no operands.
    fn nop(&self) -> Opcode;

    /// Whether the [forms](crate::Relaxation) of a `JUMP` or of a conditional branch can take an
    /// instruction into a delay slot. A row with the flag `DELAYED` always does.
    fn has_slot(&self, _branch: &Inst) -> bool {
        false
    }

    /// The usual cycles of a taken branch, where one that is not taken costs 1.
    fn taken_cost(&self) -> f32 {
        2.0
    }

    /// Whether [`predicated`](Self::predicated) and [`chained`](Self::chained) are worth asking.
    fn has_conditions(&self) -> bool {
        false
    }

    /// The cycles that an instruction takes when its condition is false.
    fn idle_cost(&self) -> f32 {
        1.0
    }

    /// An instruction that does what `inst` does if `branch` would be taken, and otherwise nothing.
    /// It reads all that it writes. For a return, it has side effects and is no terminator.
    fn predicated(&self, _branch: &Inst, _inst: &Inst) -> Option<Inst> {
        None
    }

    /// An instruction that has `second` taken if `first` would be, and otherwise does what
    /// `comparison` does. It writes only the flags.
    fn chained(&self, _first: &Inst, _comparison: &Inst, _second: &Inst) -> Option<Inst> {
        None
    }

    /// How small functions share repeated instructions, if they can.
    fn outlining(&self) -> Option<Outlining> {
        None
    }
}

/// The instructions that turn a repeated sequence into a subroutine.
#[derive(Clone, Copy, Debug)]
pub struct Outlining {
    pub(crate) call: Opcode,
    pub(crate) tail_call: Opcode,
    pub(crate) ret: Opcode,
    pub(crate) nop: Opcode,
    pub(crate) return_address: RegSet,
}

impl Outlining {
    /// `call` and `tail_call` are pseudo-instructions whose [forms](crate::Relaxation) must get
    /// anywhere with no dead register and no operands. `ret` and `nop` have no
    /// operands, and `return_address` is all that `call` writes.
    pub fn new(
        call: Opcode,
        tail_call: Opcode,
        ret: Opcode,
        nop: Opcode,
        return_address: RegSet,
    ) -> Self {
        Self { call, tail_call, ret, nop, return_address }
    }
}

/// What makes a target's code better. Code is right with none of it.
pub trait Tuning: Sync {
    /// The number that `inst` puts into its first register operand, if that is all that it does.
    fn number(&self, _function: &Function, _inst: &Inst) -> Option<i64> {
        None
    }

    /// An instruction no worse than `inst` that does the same without reading `reg`, which is known
    /// to hold `value`.
    fn fold_number(&self, _inst: &Inst, _reg: Reg, _value: i64) -> Option<Inst> {
        None
    }

    /// The copy or the plain instruction that a pseudo-instruction is, now that it has registers.
    fn settled(&self, _inst: &Inst) -> Option<Inst> {
        None
    }

    /// Improves the window's last instruction together with those before it.
    fn peephole(&self, _window: &mut Window<'_>) {}

    /// Whether [`joinable_bytes`](Self::joinable_bytes) is worth asking.
    fn joins_accesses(&self) -> bool {
        false
    }

    /// The base of a load or a store that may be [joined](Self::join), and the offsets of its bytes.
    fn joinable_bytes(&self, _inst: &Inst) -> Option<(Reg, Range<i32>)> {
        None
    }

    /// One instruction for two accesses with one base, where `upper` starts at the end of `lower`.
    fn join(&self, _lower: &Inst, _upper: &Inst) -> Option<Inst> {
        None
    }

    /// The cycles from the start of an instruction until another can touch its result at no cost.
    fn latency(&self, _row: &Row) -> u32 {
        1
    }

    /// How instructions run together, if they do. They are then scheduled for that, not for latency.
    fn bundling(&self) -> Option<&dyn Bundling> {
        None
    }

    /// Rewrites a function whose blocks are in their final order, just before it is scheduled.
    fn after_layout(&self, _machine: &Machine, _function: &mut Function) {}
}
