//! The operands that are written as names.

use tombolo_mc::Operand;

/// The names of a field's values.
pub(crate) struct Names {
    /// By value, with an empty one for a value that has none.
    names: &'static [&'static str],
    synonyms: &'static [(&'static str, i64)],
    /// Whether a number may stand for a name.
    pub(crate) takes_numbers: bool,
}

impl Names {
    const fn only(names: &'static [&'static str]) -> Self {
        Self { names, synonyms: &[], takes_numbers: false }
    }

    const fn or_numbers(names: &'static [&'static str]) -> Self {
        Self { takes_numbers: true, ..Self::only(names) }
    }

    pub(crate) fn name(&self, value: i64) -> Option<&'static str> {
        self.names.get(usize::try_from(value).ok()?).copied().filter(|name| !name.is_empty())
    }

    /// The value that is called `word`, which is in lower case and not empty.
    pub(crate) fn value(&self, word: &[u8]) -> Option<i64> {
        let mut all = self.names.iter().copied().zip(0..).chain(self.synonyms.iter().copied());
        all.find(|(name, _)| name.as_bytes() == word).map(|(_, value)| value)
    }
}

/// Declares an enum whose variants are a field's values in order, and the list of their names.
macro_rules! named {
    ($(#[$doc:meta])* $kind:ident { $($variant:ident $name:literal $meaning:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $kind { $(#[doc = $meaning] $variant,)* }

        impl $kind {
            const NAMES: &[&str] = &[$($name),*];

            /// The one that an operand with `value` holds.
            pub fn from_value(value: i64) -> Option<Self> {
                [$(Self::$variant),*].get(usize::try_from(value).ok()?).copied()
            }

            /// The number that stands for it in an operand.
            pub const fn value(self) -> i32 {
                self as i32
            }
        }

        impl From<$kind> for Operand {
            fn from(named: $kind) -> Self {
                Self::Imm(named as i64)
            }
        }
    };
}

named! {
    /// A test of the flags.
    Condition {
        Eq "eq" "Equal.",
        Ne "ne" "Not equal, or unordered.",
        Hs "hs" "Unsigned higher or the same: the carry is set.",
        Lo "lo" "Unsigned lower: the carry is clear.",
        Mi "mi" "Negative; of floats, less.",
        Pl "pl" "Not negative.",
        Vs "vs" "Overflow; of floats, unordered.",
        Vc "vc" "No overflow; of floats, ordered.",
        Hi "hi" "Unsigned higher.",
        Ls "ls" "Unsigned lower or the same; of floats, less or equal.",
        Ge "ge" "Signed greater or equal.",
        Lt "lt" "Signed less, or unordered.",
        Gt "gt" "Signed greater.",
        Le "le" "Signed less or equal, or unordered.",
        Always "al" "Always.",
        Nv "nv" "Always, in spite of its name.",
    }
}

impl Condition {
    /// The condition that holds exactly when this one does not. The two that always hold have none.
    pub fn inverse(self) -> Option<Self> {
        Self::from_value(self as i64 ^ 1).filter(|_| !matches!(self, Self::Always | Self::Nv))
    }
}

named! {
    /// A shift of an instruction's last register.
    Shift {
        Lsl "lsl" "To the left.",
        Lsr "lsr" "To the right, with zeros.",
        Asr "asr" "To the right, with the sign.",
        Ror "ror" "A rotation to the right, which only logic has.",
    }
}

named! {
    /// An extension of an instruction's last register.
    Extend {
        Uxtb "uxtb" "Of 8 bits, with zeros.",
        Uxth "uxth" "Of 16 bits, with zeros.",
        Uxtw "uxtw" "Of 32 bits, with zeros.",
        Uxtx "uxtx" "None. A 64-bit operation has a row of its own for it.",
        Sxtb "sxtb" "Of 8 bits, with the sign.",
        Sxth "sxth" "Of 16 bits, with the sign.",
        Sxtw "sxtw" "Of 32 bits, with the sign.",
        Sxtx "sxtx" "None. A 64-bit operation has a row of its own for it.",
    }
}

pub(crate) static CONDITIONS: Names =
    Names { synonyms: &[("cs", 2), ("cc", 3)], ..Names::only(Condition::NAMES) };
pub(crate) static SHIFTS: Names = Names::only(Shift::NAMES);
pub(crate) static EXTENDS: Names = Names::only(Extend::NAMES);

pub(crate) static CONTROLS: Names = Names::only(&[
    "c0", "c1", "c2", "c3", "c4", "c5", "c6", "c7", "c8", "c9", "c10", "c11", "c12", "c13", "c14",
    "c15",
]);

pub(crate) static BARRIERS: Names = Names::or_numbers(&[
    "", "oshld", "oshst", "osh", "", "nshld", "nshst", "nsh", "", "ishld", "ishst", "ish", "",
    "ld", "st", "sy",
]);

pub(crate) static ISB_OPTIONS: Names = Names { synonyms: &[("sy", 15)], ..Names::or_numbers(&[]) };

/// For loads, instructions and stores: each level of cache, to keep or to stream.
#[rustfmt::skip]
pub(crate) static PREFETCHES: Names = Names::or_numbers(&[
    "pldl1keep", "pldl1strm", "pldl2keep", "pldl2strm", "pldl3keep", "pldl3strm", "pldslckeep", "pldslcstrm",
    "plil1keep", "plil1strm", "plil2keep", "plil2strm", "plil3keep", "plil3strm", "plislckeep", "plislcstrm",
    "pstl1keep", "pstl1strm", "pstl2keep", "pstl2strm", "pstl3keep", "pstl3strm", "pstslckeep", "pstslcstrm",
]);
