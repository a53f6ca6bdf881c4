//! The timing classes. What each costs is up to the processor.

use tombolo_target::TimingClass;

macro_rules! timing_classes {
    ($($(#[$doc:meta])* $class:ident,)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Id { $($class),* }

        $($(#[$doc])* pub const $class: TimingClass = TimingClass::new(Id::$class as u8);)*
    };
}

timing_classes! {
    /// Arithmetic, logic, shifts, compares and moves between registers.
    ALU,
    /// A load.
    LOAD,
    /// A load that also increments its address.
    POP,
    /// A store.
    STORE,
    /// A read and a write of the same memory, or a test of memory.
    MODIFY,
    /// A 16-bit multiplication.
    MUL_16,
    /// A 32-bit multiplication with a 32-bit result.
    MUL_32,
    /// A 32-bit multiplication with a 64-bit result.
    MUL_64,
    /// A multiplication of two operands in memory, with accumulation.
    MAC,
    /// A move to or from MACH or MACL, which waits for the multiplier.
    MAC_MOVE,
    /// A conditional branch.
    BRANCH,
    /// A jump, call or return that is always taken.
    JUMP,
    /// Control of the processor or its caches.
    SYSTEM,
    /// A move within the FPU or to or from it, or a change of sign.
    FP_MOVE,
    /// Single-precision arithmetic, comparison or conversion.
    FP_SINGLE,
    /// Double-precision arithmetic, comparison or conversion.
    FP_DOUBLE,
    /// A floating-point division or square root.
    FP_DIVIDE,
    /// An operation on vectors, or an approximation.
    FP_VECTOR,
}
