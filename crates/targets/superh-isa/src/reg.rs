//! The registers.
//!
//! R0 to R15 have the ids and the units 0 to 15. Every register that is not made of others has the
//! unit with the number of its id.

use tombolo_target::{Reg, RegSet, RegisterRow};

tombolo_target::registers! {
    |name, id, n| single(name, id, n).with_dwarf_number(n as u16) => {
        R0 "r0", R1 "r1", R2 "r2", R3 "r3",
        R4 "r4", R5 "r5", R6 "r6", R7 "r7",
        R8 "r8", R9 "r9", R10 "r10", R11 "r11",
        R12 "r12", R13 "r13", R14 "r14", R15 "r15",
    }
    |name, id, n| single(name, id, n).with_dwarf_number(25 + n as u16) => {
        FR0 "fr0", FR1 "fr1", FR2 "fr2", FR3 "fr3",
        FR4 "fr4", FR5 "fr5", FR6 "fr6", FR7 "fr7",
        FR8 "fr8", FR9 "fr9", FR10 "fr10", FR11 "fr11",
        FR12 "fr12", FR13 "fr13", FR14 "fr14", FR15 "fr15",
    }
    |name, id, n| single(name, id, n).with_dwarf_number([22, 17, 20, 21, 18, 19, 23, 24][n]) => {
        T "t", PR "pr", MACH "mach", MACL "macl", GBR "gbr", VBR "vbr", FPUL "fpul", FPSCR "fpscr",
    }
    // Q and M are the state of a division, and S makes `mac` saturate. Like T, they are bits of SR.
    |name, id, n| single(name, id, n) => {
        Q "q", M "m", S "s", SSR "ssr", SPC "spc", SGR "sgr", DBR "dbr",
    }
    |name, own, _| RegisterRow::new(name, status_units(own), 0) => { SR "sr" }
    |name, id, n| single(name, id, n) => {
        R0_BANK "r0_bank", R1_BANK "r1_bank", R2_BANK "r2_bank", R3_BANK "r3_bank",
        R4_BANK "r4_bank", R5_BANK "r5_bank", R6_BANK "r6_bank", R7_BANK "r7_bank",
    }
    |name, id, n| single(name, id, n) => {
        XF0 "xf0", XF1 "xf1", XF2 "xf2", XF3 "xf3",
        XF4 "xf4", XF5 "xf5", XF6 "xf6", XF7 "xf7",
        XF8 "xf8", XF9 "xf9", XF10 "xf10", XF11 "xf11",
        XF12 "xf12", XF13 "xf13", XF14 "xf14", XF15 "xf15",
    }
    |name, _, n| group(name, FR0, 2, n) => {
        DR0 "dr0", DR2 "dr2", DR4 "dr4", DR6 "dr6",
        DR8 "dr8", DR10 "dr10", DR12 "dr12", DR14 "dr14",
    }
    |name, _, n| group(name, XF0, 2, n) => {
        XD0 "xd0", XD2 "xd2", XD4 "xd4", XD6 "xd6",
        XD8 "xd8", XD10 "xd10", XD12 "xd12", XD14 "xd14",
    }
    |name, _, n| group(name, FR0, 4, n) => { FV0 "fv0", FV4 "fv4", FV8 "fv8", FV12 "fv12" }
    |name, _, n| group(name, XF0, 16, n) => { XMTRX "xmtrx" }
}

/// The units that `reg` occupies.
#[inline]
pub const fn units(reg: Reg) -> RegSet {
    ROWS[reg.index()].units()
}

/// The register that assembly calls `name`, in any letter case.
pub const fn by_name(name: &[u8]) -> Option<Reg> {
    let mut index = 0;
    while index < ROWS.len() {
        if ROWS[index].name().as_bytes().eq_ignore_ascii_case(name) {
            return Some(Reg::new(index as u8));
        }
        index += 1;
    }
    None
}

/// A register with a unit of its own.
const fn single(name: &'static str, id: usize, encoding: usize) -> RegisterRow {
    RegisterRow::new(name, RegSet::unit(id), encoding as u8)
}

/// The `position`-th group of `size` registers, counting from `first`.
const fn group(name: &'static str, first: Reg, size: usize, position: usize) -> RegisterRow {
    RegisterRow::new(name, RegSet::range(first.index() + size * position, size), position as u8)
}

/// SR is the bits that have names, and a unit for the rest.
const fn status_units(rest: usize) -> RegSet {
    RegSet::unit(T.index()).union(RegSet::range(Q.index(), 3)).union(RegSet::unit(rest))
}
