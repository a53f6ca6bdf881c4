//! Frame lowering: gives stack slots their offsets, saves what the caller expects back, and turns
//! the shared pseudo-instructions for copies, slots and returns into a target's own.
//!
//! ```text
//! higher addresses   stack arguments
//!                    register arguments that must lie beside them
//!                    saved registers
//!                    slots, the most used per byte lowest
//! stack pointer ->   outgoing arguments
//! ```
//!
//! A target implements [`FrameLowering`]. No register is set aside for far offsets: the [`Emitter`]
//! tells which ones are free at each point.

mod emitter;
mod rewrite;
mod saves;
mod shrink_wrap;
mod slots;
mod tail_calls;
mod target;

pub use emitter::Emitter;
pub use target::{Access, Direction, Frame, FrameError, FrameLowering};
use tombolo_mir::{Function, Machine};

/// Lowers the frame of a function whose registers are allocated. Takes linear time.
///
/// Of the shared pseudo-instructions, only `BARRIER`, `ASSEMBLY`, `JUMP` and `UNREACHABLE` are left.
pub fn lower(
    machine: &Machine,
    target: &dyn FrameLowering,
    function: &mut Function,
) -> Result<Frame, FrameError> {
    target.prepare(machine, function);
    let slots = slots::lay_out(function)?;
    let returning = saves::returning_blocks(machine, function);
    let tail_calls = tail_calls::choose(machine, target, function, &returning, slots.size)?;
    let saved = saves::needed(machine, target, function, &returning, &tail_calls);
    let frame = Frame::new(machine, target, function, saved, &slots)?;
    tail_calls::convert(function, tail_calls);
    let extent = shrink_wrap::frame_extent(machine, target, function, &frame, &returning);
    rewrite::run(machine, target, function, &frame, &slots, &extent)?;
    Ok(frame)
}
