//! What the passes on one function ask of a target.

use tombolo_mir::{Function, Inst};
use tombolo_target::{Opcode, Reg, RegSet, Row};

use crate::Window;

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

    /// Improves the window's last instruction together with those before it.
    fn peephole(&self, _window: &mut Window<'_>) {}

    /// The cycles from the start of an instruction until another can touch its result at no cost.
    fn latency(&self, _row: &Row) -> u32 {
        1
    }
}
