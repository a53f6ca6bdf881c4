//! Hardware loops, in two steps.
//!
//! First, on the IR, a loop whose trips are known on entry gets a counter that runs down to 0. That
//! is right code as it stands. Once the blocks are laid out, the hardware takes over each counter
//! whose loop still has the shape for it.

mod hardware;
mod trips;

pub(crate) use hardware::use_hardware;
pub(crate) use trips::count_trips;

/// The intrinsic that becomes [`COUNT_TRIP`](crate::pseudo::COUNT_TRIP).
pub(crate) const COUNT: &str = "COUNT_TRIP";
