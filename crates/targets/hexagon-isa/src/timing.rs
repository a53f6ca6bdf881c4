//! The timing classes. What each costs is up to the processor.

use tombolo_target::TimingClass;

/// Simple arithmetic on words, which fits any slot. The manual calls it ALU32.
pub const ALU: TimingClass = TimingClass::new(0);
/// Shifts, bit operations, and arithmetic on pairs or lanes.
pub const XTYPE: TimingClass = TimingClass::new(1);
/// What passes through the multiplier.
pub const MULTIPLY: TimingClass = TimingClass::new(2);
/// Floating-point arithmetic, comparison or conversion.
pub const FLOAT: TimingClass = TimingClass::new(3);
/// A load.
pub const LOAD: TimingClass = TimingClass::new(4);
/// A store.
pub const STORE: TimingClass = TimingClass::new(5);
/// A read and a write of the same memory.
pub const MODIFY: TimingClass = TimingClass::new(6);
/// A jump, a call, a return or the end of a loop.
pub const BRANCH: TimingClass = TimingClass::new(7);
/// Logic on predicates, the start of a loop, or a move of a control register.
pub const CONTROL: TimingClass = TimingClass::new(8);
/// Control of the processor or its caches.
pub const SYSTEM: TimingClass = TimingClass::new(9);
