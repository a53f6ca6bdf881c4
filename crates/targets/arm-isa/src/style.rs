//! How operands are written. The printer and the parser each have an arm for every style.

use tombolo_target::OperandRow;

macro_rules! styles {
    ($($(#[$doc:meta])* $style:ident,)*) => {
        #[derive(Clone, Copy, PartialEq)]
        pub(crate) enum Style { $($(#[$doc])* $style),* }

        const ALL: &[Style] = &[$(Style::$style),*];
    };
}

styles! {
    /// A register, but not the PC.
    Register,
    AnyRegister,
    /// `s0, s0`
    Twice,
    /// `r0, r1`
    Parts,
    /// `{d0, d1}`, or `{d0[1], d1[1]}` if a [`Style::Lane`] follows.
    Tuple,
    /// `{d0[], d1[]}`
    AllLanes,
    Lane,
    /// `{r4, r5, lr}`
    List,
    /// The end of a mnemonic.
    Condition,
    Sign,
    Size,
    /// A number, which listings show in hexadecimal.
    Number,
    Decimal,
    Hexadecimal,
    Rotated,
    Float,
    /// A 64-bit number whose bytes are the value's bits.
    ByteMask,
    /// `, #4`, or nothing for 0.
    Offset,
    /// `, #4`
    Step,
    /// `-`, or nothing.
    Direction,
    /// `, lsl #2`, or nothing.
    Shift,
    ShiftKind,
    /// `:128`, or nothing.
    Alignment,
    Branch,
    Label,
    Symbol,
    /// A condition by itself.
    Tested,
    Barrier,
    FullBarrier,
    Endianness,
    StatusRegister,
    /// `CPSR_fc`
    StatusFields,
    /// `aif`
    InterruptMasks,
    FloatControl,
    /// `p15`
    Coprocessor,
    /// `c7`
    CoprocessorRegister,
    /// `{12}`
    CoprocessorOption,
    // The rest are numbers whose field depends on another operand.
    /// The width of a bit field, which must end within the word.
    Width,
    /// The same, held as the field's last bit.
    Span,
    /// A count that shares its field with the size.
    LeftCount,
    RightCount,
    /// An alignment that is either none or the size of the structure.
    WholeAlignment,
}

impl Style {
    #[inline]
    pub(crate) fn of(operand: &OperandRow) -> Self {
        ALL[usize::from(operand.style())]
    }

    /// The words that stand for numbers. Of several for one number, the first is printed.
    pub(crate) fn words(self) -> &'static [(&'static str, i64)] {
        #[rustfmt::skip]
        const CONDITIONS: &[(&str, i64)] = &[
            ("eq", 0), ("ne", 1), ("hs", 2), ("lo", 3), ("mi", 4), ("pl", 5), ("vs", 6), ("vc", 7),
            ("hi", 8), ("ls", 9), ("ge", 10), ("lt", 11), ("gt", 12), ("le", 13), ("al", 14),
            ("cs", 2), ("cc", 3),
        ];
        #[rustfmt::skip]
        const BARRIERS: &[(&str, i64)] = &[
            ("sy", 15), ("st", 14), ("ish", 11), ("ishst", 10), ("nsh", 7), ("nshst", 6),
            ("osh", 3), ("oshst", 2), ("sh", 11), ("shst", 10), ("un", 7), ("unst", 6),
        ];
        #[rustfmt::skip]
        const FLOAT_CONTROLS: &[(&str, i64)] = &[
            ("fpsid", 0), ("fpscr", 1), ("mvfr1", 6), ("mvfr0", 7), ("fpexc", 8), ("fpinst", 9),
            ("fpinst2", 10),
        ];
        match self {
            Self::Condition | Self::Tested => CONDITIONS,
            Self::Sign => &[("s", 0), ("u", 1)],
            Self::ShiftKind => &[("lsl", 0), ("lsr", 1), ("asr", 2), ("ror", 3), ("asl", 0)],
            Self::Barrier => BARRIERS,
            Self::FullBarrier => &BARRIERS[..1],
            Self::Endianness => &[("le", 0), ("be", 1)],
            Self::StatusRegister => &[("apsr", 0), ("spsr", 1), ("cpsr", 0)],
            Self::StatusFields => {
                &[("APSR_nzcvq", 8), ("APSR_g", 4), ("APSR_nzcvqg", 12), ("apsr", 8)]
            }
            Self::FloatControl => FLOAT_CONTROLS,
            _ => &[],
        }
    }

    pub(crate) fn word_for(self, value: i64) -> Option<&'static str> {
        self.words().iter().find(|word| word.1 == value).map(|word| word.0)
    }

    #[inline]
    pub(crate) fn value_of(self, text: &[u8]) -> Option<i64> {
        self.words()
            .iter()
            .find(|word| word.0.as_bytes().eq_ignore_ascii_case(text))
            .map(|word| word.1)
    }

    /// The letters that stand for bits, in the order in which they are printed.
    pub(crate) fn letters(self) -> &'static [(u8, i64)] {
        match self {
            Self::StatusFields => &[(b'f', 8), (b's', 4), (b'x', 2), (b'c', 1)],
            _ => &[(b'a', 4), (b'i', 2), (b'f', 1)],
        }
    }
}
