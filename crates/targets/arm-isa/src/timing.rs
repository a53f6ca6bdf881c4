//! The timing classes. What each costs is up to the processor.

use tombolo_target::TimingClass;

/// Arithmetic, logic, shifts, compares and moves.
pub const ALU: TimingClass = TimingClass::new(0);
/// Arithmetic with a shifted or extended operand, with saturation, or on parts of a word.
pub const SHIFT: TimingClass = TimingClass::new(1);
/// A multiplication with a 32-bit product.
pub const MULTIPLY: TimingClass = TimingClass::new(2);
/// A multiplication with a 64-bit product.
pub const WIDE: TimingClass = TimingClass::new(3);
/// An integer division.
pub const DIVIDE: TimingClass = TimingClass::new(4);
/// A load of a general register or a pair.
pub const LOAD: TimingClass = TimingClass::new(5);
/// A store of a general register or a pair.
pub const STORE: TimingClass = TimingClass::new(6);
/// A load of a list of registers.
pub const LOAD_MANY: TimingClass = TimingClass::new(7);
/// A store of a list of registers.
pub const STORE_MANY: TimingClass = TimingClass::new(8);
/// A branch, a call or a return.
pub const BRANCH: TimingClass = TimingClass::new(9);
/// Control of the processor, its caches or a coprocessor.
pub const SYSTEM: TimingClass = TimingClass::new(10);
/// A move between the general registers and the others.
pub const TRANSFER: TimingClass = TimingClass::new(11);
/// A floating-point move or change of sign.
pub const FP_MOVE: TimingClass = TimingClass::new(12);
/// A floating-point addition, comparison or conversion.
pub const FP_ADD: TimingClass = TimingClass::new(13);
/// A floating-point multiplication, with or without accumulation.
pub const FP_MULTIPLY: TimingClass = TimingClass::new(14);
/// A floating-point division or square root.
pub const FP_DIVIDE: TimingClass = TimingClass::new(15);
/// A load of floating-point or vector registers.
pub const FP_LOAD: TimingClass = TimingClass::new(16);
/// A store of floating-point or vector registers.
pub const FP_STORE: TimingClass = TimingClass::new(17);
/// Integer arithmetic, logic or a permutation on vectors.
pub const VECTOR: TimingClass = TimingClass::new(18);
/// An integer multiplication of vectors.
pub const VECTOR_MULTIPLY: TimingClass = TimingClass::new(19);
/// Floating-point arithmetic on vectors.
pub const VECTOR_FLOAT: TimingClass = TimingClass::new(20);
