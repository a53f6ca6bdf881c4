//! The register classes.

use tombolo_target::{ClassId, Reg};

use crate::reg::{self, *};

macro_rules! general {
    ($($extra:ident)?) => {[
        X8, X9, X10, X11, X12, X13, X14, X15, X7, X6, X5, X4, X3, X2, X1, X0, X16, X17, X18,
        X19, X20, X21, X22, X23, X24, X25, X26, X27, X28, X29, X30, $($extra)?
    ]};
}

tombolo_target::classes! {
    // For values. No row asks for these, and each is within a class that rows ask for.
    /// The general registers but X30, and X16, which a code generator keeps for its own use.
    WORD "word" 8 [
        X8, X9, X10, X11, X12, X13, X14, X15, X7, X6, X5, X4, X3, X2, X1, X0, X17, X18,
        X19, X20, X21, X22, X23, X24, X25, X26, X27, X28, X29,
    ];
    /// The low halves of the vector registers, for 64 bits.
    DOUBLE "double" 8 vectors::<32>(32, 0);
    /// The same, for 32 bits or fewer.
    SINGLE "single" 8 vectors::<32>(32, 0);
    /// V0 to V31, for 128 bits.
    QUAD "quad" 16 vectors::<32>(32, 32);
    /// V0 to V15, for 128 bits.
    QUAD_LOW "quad_low" 16 vectors::<16>(16, 16);
    /// The low halves of V0 to V15.
    DOUBLE_LOW "double_low" 8 vectors::<16>(16, 0);
    /// Two consecutive vector registers that do not wrap around to V0.
    QUADS_2 "quads2" 32 runs::<31>(2);
    /// Three of them.
    QUADS_3 "quads3" 48 runs::<30>(3);
    /// Four of them.
    QUADS_4 "quads4" 64 runs::<29>(4);
    /// The zero register, which can be stored like a word.
    ZERO "zero" 8 [ZR];

    // For operands. No value has one of these, so nothing is spilled from them.
    /// X0 to X30.
    GENERAL "general" 0 general!();
    /// The operands in which number 31 is the zero register.
    GENERAL_OR_ZERO "general_or_zero" 0 general!(ZR);
    /// The operands in which number 31 is the stack pointer.
    GENERAL_OR_SP "general_or_sp" 0 general!(SP);
    /// An even general register and the next, for `casp`.
    PAIR "pair" 0 pairs();
    /// V0 to V31, and their low halves.
    VECTOR "vector" 0 vectors::<64>(32, 32);
    /// The same up to V15, from which an instruction can take a lane of 16 bits.
    VECTOR_LOW "vector_low" 0 vectors::<32>(16, 16);
    /// Two consecutive vector registers.
    RUN_2 "run2" 0 runs::<32>(2);
    /// Three consecutive vector registers.
    RUN_3 "run3" 0 runs::<32>(3);
    /// Four consecutive vector registers.
    RUN_4 "run4" 0 runs::<32>(4);
    /// The condition flags.
    FLAGS "flags" 0 [NZCV];
}

/// `whole` registers and then low halves, with numbers below `limit`. The argument registers come
/// first, and those that a function must save come last.
const fn vectors<const COUNT: usize>(limit: usize, whole: usize) -> [Reg; COUNT] {
    let (mut members, mut index) = ([V0; COUNT], 0);
    while index < COUNT {
        let number = match index % limit {
            number @ ..8 => number,
            later if later < limit - 8 => later + 8,
            saved => saved + 16 - limit,
        };
        members[index] = if index < whole { reg::vector(number) } else { reg::low(number) };
        index += 1;
    }
    members
}

/// The first `COUNT` runs of `length`, from V16 round to the ones that a function must save.
const fn runs<const COUNT: usize>(length: usize) -> [Reg; COUNT] {
    let (mut members, mut index) = ([V0; COUNT], 0);
    while index < COUNT {
        members[index] = reg::run((16 + index) % COUNT, length);
        index += 1;
    }
    members
}

const fn pairs() -> [Reg; 16] {
    let (mut members, mut index) = ([X0; 16], 0);
    while index < 16 {
        members[index] = reg::pair(2 * index);
        index += 1;
    }
    members
}

/// The member of `class` that has `encoding`.
#[inline]
pub(crate) fn member(class: ClassId, encoding: usize) -> Option<Reg> {
    Some(match (class, encoding) {
        (_, 32..) | (GENERAL, 31) | (PAIR | VECTOR_LOW, 16..) => return None,
        (GENERAL_OR_ZERO, 31) => ZR,
        (GENERAL_OR_SP, 31) => SP,
        (GENERAL | GENERAL_OR_ZERO | GENERAL_OR_SP, _) => reg::general(encoding),
        (PAIR, _) => reg::pair(2 * encoding),
        _ => reg::run(encoding, length(class)),
    })
}

/// How many vector registers a member of `class` is made of.
#[inline]
pub fn length(class: ClassId) -> usize {
    match class {
        RUN_2 => 2,
        RUN_3 => 3,
        RUN_4 => 4,
        _ => 1,
    }
}
