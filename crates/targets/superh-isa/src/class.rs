//! The register classes.

use crate::reg::*;

tombolo_target::classes! {
    /// R0 to R15. Those that calls and short forms have no claim on come first, and those that a
    /// function must save come last.
    GENERAL "general" 4 [R1, R2, R3, R7, R6, R5, R4, R0, R8, R9, R10, R11, R12, R13, R14, R15];
    /// The T bit alone.
    FLAG "flag" 0 [T];
    /// The single-precision registers.
    FLOAT "float" 4 [
        FR1, FR2, FR3, FR11, FR10, FR9, FR8, FR7, FR6, FR5, FR4, FR0, FR12, FR13, FR14, FR15,
    ];
    /// The double-precision registers, each a pair of single ones.
    DOUBLE "double" 8 [DR2, DR10, DR8, DR6, DR4, DR0, DR12, DR14];
    /// The pairs of the FPU's other bank.
    EXTENDED "extended" 8 [XD0, XD2, XD4, XD6, XD8, XD10, XD12, XD14];
    /// The vectors of four single-precision registers.
    VECTOR "vector" 16 [FV0, FV4, FV8, FV12];
    /// The other bank of R0 to R7.
    BANKED "banked" 4 [R0_BANK, R1_BANK, R2_BANK, R3_BANK, R4_BANK, R5_BANK, R6_BANK, R7_BANK];
}
