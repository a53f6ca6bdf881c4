//! Applies the calling convention to calls, returns and the function's own parameters.
//!
//! Afterwards a call has only the arguments and results that travel in registers, a word or less
//! in each. The rest are ordinary loads and stores of the incoming and outgoing slots. A narrow
//! value that has a register to itself keeps its type and its `Passing`, to be extended later.

mod callee;
mod caller;
mod pieces;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use tombolo_ir::{AsmId, Function, Op, Param, Sig, Signature, Slot};
use tombolo_target::{Reg, RegSet};

use super::Values;
use crate::Placement;
use crate::assembly::Plan;

/// What lowering has decided that the IR cannot say: above all, the registers of the function's own
/// parameters and results, and of those of its calls.
#[derive(Default)]
pub(crate) struct Interfaces {
    pub(crate) own: Interface,
    calls: Vec<Interface>,
    pub(crate) assemblies: FxHashMap<AsmId, Vec<Plan>>,
    /// The slot of the stack protector's word.
    pub(crate) guard: Option<Slot>,
}

impl Interfaces {
    pub(crate) fn of_call(&self, sig: Sig) -> &Interface {
        &self.calls[sig.index()]
    }
}

/// One register for each argument and each result.
#[derive(Clone, Default)]
pub(crate) struct Interface {
    pub(crate) args: SmallVec<[Reg; 8]>,
    pub(crate) results: SmallVec<[Reg; 8]>,
    /// What a call destroys; for the function itself, what more it must preserve.
    pub(crate) units: RegSet,
}

/// Values on their way to or from registers.
#[derive(Default)]
struct Cargo {
    registers: SmallVec<[Reg; 8]>,
    params: SmallVec<[Param; 6]>,
    values: Values,
}

/// What lowering knows of the function's own frame and interface.
pub(super) struct Frame {
    pub(super) has_alloca: bool,
    incoming: Option<Slot>,
    outgoing: Option<Slot>,
    /// The signature, with a first parameter for the results if they go through memory.
    signature: Signature,
    results_in_memory: bool,
    placement: Placement,
    /// The values of the parameters of `signature`.
    params: Values,
    /// Where the first unnamed argument is, in the incoming slot.
    first_unnamed: i32,
    /// The area for the registers that may hold unnamed arguments, if they have their own.
    save_area: Option<Slot>,
}

impl Frame {
    pub(super) fn new(function: &Function) -> Self {
        let mut insts = function.blocks().flat_map(|block| function.insts(block));
        Self {
            has_alloca: insts.any(|&inst| matches!(function.op(inst), Op::Alloca(_))),
            incoming: None,
            outgoing: None,
            signature: Signature::default(),
            results_in_memory: false,
            placement: Placement::default(),
            params: Values::new(),
            first_unnamed: 0,
            save_area: None,
        }
    }

    /// The size of the stack arguments that an `alloca` must leave room for, if there is one.
    pub(super) fn outgoing(&self, function: &Function) -> Option<u32> {
        self.has_alloca.then(|| self.outgoing.map_or(0, |slot| function.slot(slot).size))
    }
}
