//! The timing classes. What each costs is up to the processor.

use tombolo_target::TimingClass;

/// Arithmetic, logic, shifts, compares and moves in general registers.
pub const ALU: TimingClass = TimingClass::new(0);
/// The same on a shifted or extended register, or the merging of bit fields.
pub const SHIFTED: TimingClass = TimingClass::new(1);
/// A multiplication, with or without a sum.
pub const MULTIPLY: TimingClass = TimingClass::new(2);
/// The high half of a 128-bit product.
pub const MULTIPLY_HIGH: TimingClass = TimingClass::new(3);
/// An integer division.
pub const DIVIDE: TimingClass = TimingClass::new(4);
/// A step of a checksum.
pub const CRC: TimingClass = TimingClass::new(5);
/// The signing or checking of a pointer.
pub const AUTHENTICATE: TimingClass = TimingClass::new(6);
/// A load or a prefetch.
pub const LOAD: TimingClass = TimingClass::new(7);
/// A store.
pub const STORE: TimingClass = TimingClass::new(8);
/// An atomic read and write of the same memory.
pub const ATOMIC: TimingClass = TimingClass::new(9);
/// A branch, call or return.
pub const BRANCH: TimingClass = TimingClass::new(10);
/// Control of the processor or its caches.
pub const SYSTEM: TimingClass = TimingClass::new(11);
/// A move or a choice between floating-point registers, or a change of sign.
pub const FP_MOVE: TimingClass = TimingClass::new(12);
/// A scalar floating-point sum, comparison or rounding.
pub const FP: TimingClass = TimingClass::new(13);
/// A floating-point multiplication, with or without a sum.
pub const FP_MULTIPLY: TimingClass = TimingClass::new(14);
/// A floating-point division or square root.
pub const FP_DIVIDE: TimingClass = TimingClass::new(15);
/// A conversion within the vector registers, or an estimate.
pub const FP_CONVERT: TimingClass = TimingClass::new(16);
/// A move or a conversion between a general and a vector register.
pub const FP_TRANSFER: TimingClass = TimingClass::new(17);
/// Integer arithmetic, logic, shifts and permutations of vectors.
pub const VECTOR: TimingClass = TimingClass::new(18);
/// An integer multiplication of vectors.
pub const VECTOR_MULTIPLY: TimingClass = TimingClass::new(19);
/// A floating-point sum, comparison or rounding of vectors.
pub const VECTOR_FP: TimingClass = TimingClass::new(20);
/// An operation across the lanes of a vector.
pub const VECTOR_REDUCE: TimingClass = TimingClass::new(21);
/// A look-up in a table of registers.
pub const VECTOR_TABLE: TimingClass = TimingClass::new(22);
/// A load of structures or lanes.
pub const VECTOR_LOAD: TimingClass = TimingClass::new(23);
/// A store of structures or lanes.
pub const VECTOR_STORE: TimingClass = TimingClass::new(24);
/// A step of a cipher or a hash.
pub const CRYPTO: TimingClass = TimingClass::new(25);
