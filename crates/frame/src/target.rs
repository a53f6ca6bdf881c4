//! What a target supplies to frame lowering, and what it is told.

use tombolo_mir::{Function, Inst, Machine, Marks, Properties, Slot, SlotKind};
use tombolo_target::{ImmediateRange, Reg, RegSet};

use crate::Emitter;
use crate::slots::Slots;

/// The instructions that build, use and leave a frame.
///
/// Besides its result, the code that a method emits may change only [free](Emitter::free)
/// registers. Flags are often live.
pub trait FrameLowering: Sync {
    /// The units that hold the return address. They are saved if they are written.
    fn return_address(&self) -> RegSet;

    /// Changes the function before its frame is laid out, now that its registers are known.
    fn prepare(&self, _machine: &Machine, _function: &mut Function) {}

    /// The units to save, given those that the function is seen to write and must preserve.
    fn saves(&self, _function: &Function, written: RegSet) -> RegSet {
        written
    }

    /// The bytes that the prologue needs for `saved`. By default, a word for each unit.
    fn save_area_size(&self, machine: &Machine, saved: RegSet) -> u32 {
        saved.len() as u32 * machine.data_layout().pointer_size()
    }

    /// How far above the stack pointer the prologue leaves the frame pointer.
    fn frame_pointer_offset(&self, _frame: &Frame) -> u32 {
        0
    }

    /// Builds the frame, sets up the [dedicated](Function::dedicated) registers, and checks the
    /// [stack limit](Function::stack_limit).
    fn prologue(&self, frame: &Frame, out: &mut Emitter<'_>) -> Result<(), FrameError>;

    /// Undoes the prologue. A return or a tail call follows.
    fn epilogue(&self, frame: &Frame, out: &mut Emitter<'_>) -> Result<(), FrameError>;

    /// The instruction that returns. The inputs of the `RETURN` that it replaces are added to it.
    fn return_instruction(&self) -> Inst;

    /// Undoes the prologue, and gives the instruction that returns, which may do the last of that.
    fn leave(&self, frame: &Frame, out: &mut Emitter<'_>) -> Result<Inst, FrameError> {
        self.epilogue(frame, out).map(|()| self.return_instruction())
    }

    /// The instruction that returns from an interrupt handler.
    fn interrupt_return(&self, _function: &Function) -> Result<Inst, FrameError> {
        Err(FrameError::Unsupported("an interrupt handler".into()))
    }

    /// Replaces one of the target's pseudo-instructions, if it was only waiting for its registers.
    /// Returns whether it did.
    fn expand(&self, _inst: &Inst, _out: &mut Emitter<'_>) -> Result<bool, FrameError> {
        Ok(false)
    }

    /// The instructions that stand for `call` as a tail call, if it can be one. The last has the
    /// flag `RETURN` and reads the arguments; the epilogue goes just before it.
    fn tail_call(&self, _call: &Inst) -> Option<Vec<Inst>> {
        None
    }

    /// Copies one register to another.
    fn copy(&self, to: Reg, from: Reg, out: &mut Emitter<'_>) -> Result<(), FrameError>;

    /// Sets `to` to `base + offset`, for any offset.
    fn address(
        &self,
        to: Reg,
        base: Reg,
        offset: i64,
        out: &mut Emitter<'_>,
    ) -> Result<(), FrameError>;

    /// The offsets from a base at which one instruction loads or stores `reg`.
    fn reach(&self, reg: Reg) -> ImmediateRange;

    /// Loads or stores a whole register, at any offset.
    fn access(&self, access: Access, out: &mut Emitter<'_>) -> Result<(), FrameError>;
}

/// Why a frame cannot be lowered.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum FrameError {
    /// The frame would fill more than half of a 32-bit address space.
    #[error("the stack frame needs {0} bytes, and the limit is {max}", max = i32::MAX)]
    TooLarge(u64),
    /// The target has no instructions for something.
    #[error("{0} is not supported")]
    Unsupported(String),
}

/// The shape of a function's frame.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Frame {
    /// The bytes to leave directly below the stack arguments.
    pub argument_area_size: u32,
    /// The units to save below those.
    pub saved: RegSet,
    /// The bytes that they take.
    pub save_area_size: u32,
    /// The bytes to leave below those, padded so that the stack stays aligned.
    pub local_size: u32,
    /// Whether the prologue sets up the frame pointer.
    pub has_frame_pointer: bool,
    /// Whether the body moves the stack pointer, so that the epilogue must recover it.
    pub is_dynamic: bool,
    /// By slot, in a function that is described: see [`Self::slot_offset`].
    slot_offsets: Vec<Option<i32>>,
}

impl Frame {
    pub(crate) fn new(
        machine: &Machine,
        target: &dyn FrameLowering,
        function: &Function,
        saved: RegSet,
        slots: &Slots,
    ) -> Result<Self, FrameError> {
        let layout = machine.data_layout();
        let argument_area_size =
            u64::from(slots.argument_area_size).next_multiple_of(layout.pointer_size().into());
        let save_area_size = target.save_area_size(machine, saved);
        let above = argument_area_size + u64::from(save_area_size);
        let size =
            (above + u64::from(slots.size)).next_multiple_of(layout.stack_alignment().into());
        checked_size(size)?;
        if size > 0 && function.is(Properties::NAKED) {
            return Err(FrameError::Unsupported("a naked function that needs a frame".into()));
        }
        let described = function.slots().filter(|_| function.is(Properties::DESCRIBED));
        let slot_offsets = described.map(|(slot, data)| match data.kind {
            SlotKind::Incoming => Some(0),
            _ => slots.place(slot).map(|offset| offset as i32 - size as i32),
        });
        Ok(Self {
            argument_area_size: argument_area_size as u32,
            saved,
            save_area_size,
            local_size: (size - above) as u32,
            has_frame_pointer: function.has_frame_pointer(),
            is_dynamic: function.is(Properties::DYNAMIC_STACK),
            slot_offsets: slot_offsets.collect(),
        })
    }

    /// How far above the stack pointer at the call a slot starts, if the function is
    /// [described](Properties::DESCRIBED) and the slot has a place.
    pub fn slot_offset(&self, slot: Slot) -> Option<i32> {
        *self.slot_offsets.get(slot.index())?
    }

    /// How far the prologue moves the stack pointer.
    pub fn size(&self) -> u32 {
        self.argument_area_size + self.save_area_size + self.local_size
    }
}

/// `size`, if a frame can be that large.
pub(crate) fn checked_size(size: u64) -> Result<u32, FrameError> {
    i32::try_from(size).map(i32::cast_unsigned).map_err(|_| FrameError::TooLarge(size))
}

/// Which way a register moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// From memory.
    Load,
    /// To memory.
    Store,
}

/// A load or a store of a whole register in the frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Access {
    /// Which of the two it is.
    pub direction: Direction,
    /// The register that is loaded or stored.
    pub reg: Reg,
    /// A register that points into the frame.
    pub base: Reg,
    /// The distance from there.
    pub offset: i64,
    /// The marks for the instruction that touches the slot.
    pub marks: Marks,
}
