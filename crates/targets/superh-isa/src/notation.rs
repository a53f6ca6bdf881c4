//! The notation of the instruction table, read at compile time.
//!
//! A mistake in a row, such as a field without an operand, fails the build.

use tombolo_target::{ClassId, Flags, ImmediateRange, OperandRow, RegSet, Role, Row};

use crate::{class, fixup, reg};

/// Declares an opcode and a row for each line: see [`crate::opcode`] for the columns.
macro_rules! instructions {
    ($(
        $name:ident $syntax:literal $bits:literal
        [$($($write:ident),* <- $($read:ident),*)? $(; $($flag:ident),+)?]
        $timing:ident $feature:ident;
    )*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Id { $($name),* }

        $(
            #[doc = concat!("`", $syntax, "`, encoded as `", $bits, "`.")]
            pub const $name: Opcode = Opcode::new(Id::$name as u16);
        )*

        pub(crate) static ROWS: &[Row] = &[$({
            const LINE: Line = Line {
                syntax: $syntax,
                bits: $bits.as_bytes(),
                writes: &[$($(stringify!($write)),*)?],
                reads: &[$($(stringify!($read)),*)?],
                flags: &[$($(stringify!($flag)),+)?],
            };
            const OPERANDS: [OperandRow; LINE.operand_count()] = LINE.operands();
            LINE.row(stringify!($name), &OPERANDS)
                .with_timing(timing::$timing)
                .with_features(feature::$feature)
        }),*];
    };
}
pub(crate) use instructions;

/// One line of the table, as it is written.
pub(crate) struct Line {
    pub(crate) syntax: &'static str,
    pub(crate) bits: &'static [u8],
    pub(crate) writes: &'static [&'static str],
    pub(crate) reads: &'static [&'static str],
    pub(crate) flags: &'static [&'static str],
}

impl Line {
    pub(crate) const fn row(&self, name: &'static str, operands: &'static [OperandRow]) -> Row {
        let row = Row::new(name, self.syntax, operands)
            .with_encoding(self.positions(b'1'), 2)
            .with_implicit(named_units(self.reads), named_units(self.writes))
            .with_flags(self.flags());
        let covered = self.positions(b'0') | row.bits() | row.operand_bits();
        assert!(covered == 0xffff, "each of 16 bits must be fixed or belong to an operand");
        row
    }

    pub(crate) const fn operand_count(&self) -> usize {
        let (mut rest, mut count) = (self.syntax.as_bytes(), 0);
        while let [character, tail @ ..] = rest {
            count += (*character == b'{') as usize;
            rest = tail;
        }
        count
    }

    pub(crate) const fn operands<const COUNT: usize>(&self) -> [OperandRow; COUNT] {
        let mut operands = [OperandRow::register(class::GENERAL, Role::Read); COUNT];
        let (mut rest, mut count) = (self.syntax.as_bytes(), 0);
        while let [_, tail @ ..] = rest {
            if let [b'{', letter, kind @ ..] = rest {
                operands[count] = self.operand(*letter, kind);
                count += 1;
            }
            rest = tail;
        }
        operands
    }

    /// The operand called `letter`. `rest` is the syntax after that letter.
    const fn operand(&self, letter: u8, rest: &[u8]) -> OperandRow {
        let field = self.positions(letter);
        let width = field.count_ones();
        let mut length = 0;
        while rest[length] != b'}' {
            length += 1;
        }
        let operand = match rest.split_at(length).0 {
            b"" => self.register(letter, class::GENERAL),
            b":fr" => self.register(letter, class::FLOAT),
            b":dr" => self.register(letter, class::DOUBLE),
            b":xd" => self.register(letter, class::EXTENDED),
            b":fv" => self.register(letter, class::VECTOR),
            b":bank" => self.register(letter, class::BANKED),
            b":s" => OperandRow::immediate(ImmediateRange::signed(width)),
            b":u" => OperandRow::immediate(ImmediateRange::unsigned(width)),
            b":x2" => OperandRow::immediate(ImmediateRange::unsigned(width).scaled(2)),
            b":x4" => OperandRow::immediate(ImmediateRange::unsigned(width).scaled(4)),
            b":pc" if width == 8 => OperandRow::pc_relative(fixup::BRANCH_8),
            b":pc" => OperandRow::pc_relative(fixup::BRANCH_12),
            b":pool2" => OperandRow::pc_relative(fixup::LITERAL_WORD),
            b":pool4" => OperandRow::pc_relative(fixup::LITERAL_LONG),
            _ => panic!("unknown kind of operand"),
        };
        operand.with_field(field)
    }

    const fn register(&self, letter: u8, class: ClassId) -> OperandRow {
        let role = match (lists(self.reads, &[letter]), lists(self.writes, &[letter])) {
            (true, true) => Role::Both,
            (true, false) => Role::Read,
            (false, true) => Role::Write,
            (false, false) => panic!("a register operand must be read or written"),
        };
        OperandRow::register(class, role)
    }

    /// The bits of the pattern that are written as `wanted`.
    const fn positions(&self, wanted: u8) -> u32 {
        let (mut rest, mut mask) = (self.bits, 0);
        while let [character, tail @ ..] = rest {
            if *character != b' ' {
                mask = mask << 1 | (*character == wanted) as u32;
            }
            rest = tail;
        }
        mask
    }

    const fn flags(&self) -> Flags {
        let (mut rest, mut flags) = (self.flags, Flags::NONE);
        while let [word, tail @ ..] = rest {
            flags = flags.union(match word.as_bytes() {
                b"branch" => Flags::BRANCH.union(Flags::NOT_IN_SLOT),
                b"call" => Flags::CALL.union(Flags::NOT_IN_SLOT),
                b"returns" => Flags::RETURN.union(Flags::NOT_IN_SLOT),
                b"conditional" => Flags::CONDITIONAL,
                b"delayed" => Flags::DELAYED,
                b"not_in_slot" => Flags::NOT_IN_SLOT,
                b"effects" => Flags::SIDE_EFFECTS,
                b"commutes" => Flags::COMMUTES,
                b"alias" => Flags::ALIAS,
                _ => panic!("unknown flag"),
            });
            rest = tail;
        }
        if lists(self.reads, b"memory") {
            flags = flags.union(Flags::LOADS);
        }
        if lists(self.writes, b"memory") {
            flags = flags.union(Flags::STORES);
        }
        if lists(self.reads, b"pc") {
            flags = flags.union(Flags::PC_RELATIVE).union(Flags::NOT_IN_SLOT);
        }
        flags
    }
}

/// Whether the lower-case word `wanted` is among `words`.
const fn lists(mut words: &[&str], wanted: &[u8]) -> bool {
    while let [word, tail @ ..] = words {
        let word = word.as_bytes();
        if word[0] == wanted[0] && word.eq_ignore_ascii_case(wanted) {
            return true;
        }
        words = tail;
    }
    false
}

/// The units of the fixed registers among `words`, which are the ones in capitals.
const fn named_units(mut words: &[&str]) -> RegSet {
    let mut units = RegSet::EMPTY;
    while let [word, tail @ ..] = words {
        if word.as_bytes()[0].is_ascii_uppercase() {
            let reg = reg::by_name(word.as_bytes()).expect("unknown register");
            units = units.union(reg::units(reg));
        }
        words = tail;
    }
    units
}
