//! The kinds of operand that the table's syntax names after a colon.

use tombolo_target::{ClassId, Coding, FixupKind, ImmediateRange, OperandRow, Role};

use crate::style::Style;
use crate::{class, coding, fixup, operand, reg};

/// What a line says of one operand, besides its kind.
#[derive(Clone, Copy)]
pub(crate) struct Slot {
    /// The bits that have its letter in lower case, and in upper case.
    pub(crate) low: u32,
    pub(crate) high: u32,
    pub(crate) role: Option<Role>,
    /// Whether the row is the wide one of two: for Q rather than D, or for D rather than S.
    pub(crate) is_wide: bool,
}

impl Slot {
    pub(crate) const fn operand(self, letter: u8, kind: &[u8]) -> OperandRow {
        use Style::*;
        let (width, wide) = ((self.low | self.high).count_ones(), self.is_wide);
        let unsigned = ImmediateRange::unsigned(width);
        match kind {
            b"" if letter == b'c' => self
                .coded(ImmediateRange::new(0, 14), &coding::CONDITION, Condition)
                .as_condition(reg::NZCV, operand::Condition::Always as u8),
            b"" => self.register(class::GENERAL, Register),
            b"any" => self.register(class::GENERAL, AnyRegister),
            b"stride" => self.register(class::GENERAL, Register).with_coding(&coding::STRIDE),
            b"pair" => self.register(class::PAIR, Parts),
            b"s" => self.single(class::SINGLE, Register),
            b"ss" => self.single(class::SINGLE_2, Parts),
            b"d" => self.register(class::DOUBLE, Register),
            b"d8" => self.register(class::DOUBLE_LOW_8, Register),
            b"d16" => self.register(class::DOUBLE_LOW_16, Register),
            b"q" => self.register(class::QUAD, Register).with_coding(&coding::QUAD),
            b"f" => self.operand(letter, if wide { b"d" } else { b"s" }),
            b"v" => self.operand(letter, if wide { b"q" } else { b"d" }),
            b"f_twice" => self.operand(letter, b"f").with_style(Twice as u8),
            b"v_both" if wide => self.operand(letter, b"q").with_coding(&coding::BOTH_QUAD),
            b"v_both" => self.operand(letter, b"d").with_coding(&coding::BOTH_DOUBLE),
            b"q_list" => self.register(class::QUAD, Tuple),
            b"run1" => self.register(class::DOUBLE, Tuple),
            b"run2" => self.register(class::RUN_2, Tuple),
            b"run3" => self.register(class::RUN_3, Tuple),
            b"run4" => self.register(class::RUN_4, Tuple),
            b"spaced2" => self.register(class::SPACED_2, Tuple),
            b"spaced3" => self.register(class::SPACED_3, Tuple),
            b"spaced4" => self.register(class::SPACED_4, Tuple),
            [tuple @ .., b'_', b'a', b'l', b'l'] => {
                self.operand(letter, tuple).with_style(AllLanes as u8)
            }

            b"list" => self.general_list(&coding::NOT_ZERO),
            b"stack" => self.general_list(&coding::STACK_LIST),
            b"with_pc" => self.general_list(&coding::LIST_WITH_PC),
            b"singles" => self.coded(WORD, &coding::SINGLES, List).as_list(reg::s(0), self.role()),
            b"doubles" => self.coded(WORD, &coding::DOUBLES, List).as_list(reg::d(0), self.role()),

            b"u" => self.number(unsigned, Number),
            b"count" => self.number(unsigned, Decimal),
            b"lane" => self.number(unsigned, Lane),
            b"hint" => self.number(ImmediateRange::new(0, 239), Number),
            b"word" => self.number(WORD, Hexadecimal),
            b"low" => self.number(unsigned, Number).with_relocation(fixup::LOW_HALF),
            b"high" => self.number(unsigned, Number).with_relocation(fixup::HIGH_HALF),
            b"rotated" => self.coded(WORD, &coding::ROTATED, Rotated),
            b"from1" => self.coded(ImmediateRange::new(1, 1 << width), &coding::FROM_1, Number),
            b"1-31" => self.coded(ImmediateRange::new(1, 31), &coding::NOT_ZERO, Decimal),
            b"1-32" => self.coded(UP_TO_32, &coding::COUNT_TO_32, Decimal),
            b"width" => self.coded(UP_TO_32, &coding::FROM_1, Width),
            b"span" => self.coded(UP_TO_32, &coding::FROM_1, Span),
            b"point16" => self.coded(ImmediateRange::new(0, 16), &coding::FRACTION_16, Decimal),
            b"point32" => self.coded(UP_TO_32, &coding::FRACTION_32, Decimal),
            b"fraction" => self.coded(UP_TO_32, &coding::FRACTION_32, Number),
            b"float" => self.coded(WORD, &coding::FLOAT, Float),
            b"i8" => self.number(unsigned, Hexadecimal),
            b"i16" => self.coded(ImmediateRange::unsigned(16), &coding::LANE_16, Hexadecimal),
            b"i32" => self.coded(WORD, &coding::LANE_32, Hexadecimal),
            b"i32_ones" => self.coded(WORD, &coding::LANE_32_WITH_ONES, Hexadecimal),
            b"byte_mask" => self.number(unsigned, ByteMask),
            b"8" => self.coded(WORD, &coding::JUST_8, Number),
            b"16" => self.coded(WORD, &coding::JUST_16, Number),
            b"32" => self.coded(WORD, &coding::JUST_32, Number),
            b"left" => self.number(ImmediateRange::new(0, 63), LeftCount),
            b"left1" => self.number(ImmediateRange::new(1, 31), LeftCount),
            b"right" => self.number(ImmediateRange::new(1, 64), RightCount),

            b"shift" => self.coded(SHIFTS, &coding::SHIFT, Shift),
            b"lsl_asr" => self.coded(SHIFTS, &coding::SHIFT_LEFT_OR_SIGNED, Shift),
            b"lsl" => self.coded(SHIFTS, &coding::SHIFT_LEFT, Shift),
            b"ror" => self.coded(SHIFTS, &coding::ROTATION, Shift),
            b"kind" => self.number(unsigned, ShiftKind),

            b"offset" if width == 13 => self.offset(fixup::LITERAL_12, &coding::OFFSET_12),
            b"offset" => self.offset(fixup::LITERAL_8, &coding::OFFSET_8),
            b"words" => self.offset(fixup::LITERAL_FLOAT, &coding::OFFSET_WORDS),
            b"step" => self.operand(letter, b"offset").with_style(Step as u8),
            b"word_step" => self.operand(letter, b"words").with_style(Step as u8),
            b"direction" => self.number(unsigned, Direction),
            b"at16" => self.alignment(&coding::ALIGNED_16),
            b"at32" => self.alignment(&coding::ALIGNED_32),
            b"both32" => self.alignment(&coding::ALIGNED_32_TWICE),
            b"at64" | b"up_to64" => self.alignment(&coding::ALIGNED_64),
            b"up_to128" => self.alignment(&coding::ALIGNED_128),
            b"all32" => self.alignment(&coding::ALIGNED_ALL_32),
            b"up_to256" => self.alignment(&coding::ALIGNED_256),
            b"whole" => self.number(ImmediateRange::new(0, 64), WholeAlignment),

            b"branch" => self.near(fixup::BRANCH, Branch),
            b"call" => self.near(fixup::CALL, Branch),
            b"call_if" => self.near(fixup::CALL_IF, Branch),
            b"thumb" => self.near(fixup::CALL_THUMB, Branch),
            b"literal" if width == 13 => {
                self.near(fixup::LITERAL_12, Label).with_coding(&coding::OFFSET_12)
            }
            b"literal" => self.near(fixup::LITERAL_8, Label).with_coding(&coding::OFFSET_8),
            b"pool" => self.near(fixup::LITERAL_FLOAT, Label).with_coding(&coding::OFFSET_WORDS),
            b"address" => self.near(fixup::ADDRESS, Label).with_coding(&coding::ADDRESS),

            b"sign" => self.number(unsigned, Sign),
            b"8-16" => self.size(&coding::SIZE_8_TO_16),
            b"8-32" => self.size(&coding::SIZE_8_TO_32),
            b"8-64" => self.size(&coding::SIZE_8_TO_64),
            b"16-32" => self.size(&coding::SIZE_16_TO_32),
            b"16-64" => self.size(&coding::SIZE_16_TO_64),
            b"32-8" => self.size(&coding::SIZE_32_TO_8),
            b"one_hot" => self.size(&coding::SIZE_ONE_HOT),
            b"top_bit" if self.high == 0 => self.size(&coding::TOP_BIT_TO_32),
            b"top_bit" => self.size(&coding::TOP_BIT_TO_64),
            b"twice_top_bit" => self.size(&coding::TWICE_TOP_BIT),

            b"barrier" => self.number(unsigned, Barrier),
            b"sy" => self.number(unsigned, FullBarrier),
            b"endian" => self.number(unsigned, Endianness),
            b"status" => self.number(unsigned, StatusRegister),
            b"fields" => self.coded(unsigned, &coding::STATUS_FIELDS, StatusFields),
            b"masks" => self.coded(unsigned, &coding::NOT_ZERO, InterruptMasks),
            b"readable" => self.coded(unsigned, &coding::READABLE, FloatControl),
            b"writable" => self.coded(unsigned, &coding::WRITABLE, FloatControl),
            b"cp" => self.coded(unsigned, &coding::COPROCESSOR, Coprocessor),
            b"cr" => self.number(unsigned, CoprocessorRegister),
            b"option" => self.number(unsigned, CoprocessorOption),

            b"tested" => self.number(ImmediateRange::new(0, 14), Tested),
            b"bytes" => self.number(ImmediateRange::signed(30).scaled(4), Decimal),
            b"frame" => self.number(ImmediateRange::signed(30).scaled(4), Offset),
            b"routine" => self.number(ImmediateRange::new(0, 2), Decimal),
            b"symbol" => self.number(unsigned, Symbol),
            b"needed" => self.number(unsigned, Symbol).with_relocation(fixup::DEPENDENCY),
            _ => panic!("unknown kind of operand"),
        }
    }

    const fn role(self) -> Role {
        self.role.expect("a register operand must be read or written")
    }

    const fn place(self, operand: OperandRow, style: Style) -> OperandRow {
        operand.with_split_field(self.low, self.high).with_style(style as u8)
    }

    const fn register(self, class: ClassId, style: Style) -> OperandRow {
        self.place(OperandRow::register(class, self.role()), style)
    }

    /// The manual's lone capital is the lowest bit of an S register's number.
    const fn single(self, class: ClassId, style: Style) -> OperandRow {
        Self { low: self.high, high: self.low, ..self }.register(class, style)
    }

    const fn number(self, range: ImmediateRange, style: Style) -> OperandRow {
        self.place(OperandRow::immediate(range), style)
    }

    const fn coded(
        self,
        range: ImmediateRange,
        coding: &'static Coding,
        style: Style,
    ) -> OperandRow {
        self.number(range, style).with_coding(coding)
    }

    const fn general_list(self, coding: &'static Coding) -> OperandRow {
        self.coded(ImmediateRange::unsigned(16), coding, Style::List).as_list(reg::R0, self.role())
    }

    /// An offset with the reach of the same instruction's literal.
    const fn offset(self, literal: FixupKind, coding: &'static Coding) -> OperandRow {
        self.coded(fixup::row(literal).reach(), coding, Style::Offset)
    }

    const fn alignment(self, coding: &'static Coding) -> OperandRow {
        self.coded(WORD, coding, Style::Alignment)
    }

    const fn size(self, coding: &'static Coding) -> OperandRow {
        self.coded(ImmediateRange::new(8, 64), coding, Style::Size)
    }

    const fn near(self, kind: FixupKind, style: Style) -> OperandRow {
        self.place(OperandRow::pc_relative(kind), style)
    }
}

/// 32 bits, signed or not.
const WORD: ImmediateRange = ImmediateRange::new(i32::MIN as i64, u32::MAX as i64);
const UP_TO_32: ImmediateRange = ImmediateRange::new(1, 32);
const SHIFTS: ImmediateRange = ImmediateRange::unsigned(8);
