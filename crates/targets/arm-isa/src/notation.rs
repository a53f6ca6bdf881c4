//! The notation of the instruction table, read at compile time.
//!
//! A mistake in a row, such as a field without an operand, fails the build. Each line is first
//! turned into [`Draft`]s, whose texts and operands are then packed end to end.

use tombolo_target::{Features, Flags, ImmediateRange, OperandRow, RegSet, Role, Row, TimingClass};

use crate::kind::Slot;
use crate::reg;

/// Declares an opcode and a row for each name of each line: see [`crate::opcode`] for the columns.
macro_rules! instructions {
    (
        from $first:expr;
        $($($name:ident)+ $syntax:literal $bits:literal $effects:literal $timing:ident $feature:ident;)*
    ) => {
        use tombolo_target::{Opcode, OperandRow, Row};

        use crate::notation::{self, Draft, Line};

        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Id { $($($name,)+)* End }

        pub(super) const END: usize = $first + Id::End as usize;

        $($(
            #[doc = concat!("`", $syntax, "`")]
            pub const $name: Opcode = Opcode::new(($first + Id::$name as usize) as u16);
        )+)*

        const DRAFTS: &[Draft; Id::End as usize] = &notation::drafts(&[$(Line {
            names: &[$(stringify!($name)),+],
            syntax: $syntax,
            bits: $bits,
            effects: $effects,
            timing: crate::timing::$timing,
            features: crate::feature::$feature,
        }),*]);
        const SIZES: (usize, usize) = notation::sizes(DRAFTS);
        const PACKED: &([u8; SIZES.0], [OperandRow; SIZES.1]) = &notation::pack(DRAFTS);
        pub(super) const ROWS: [Row; DRAFTS.len()] = notation::rows(DRAFTS, &PACKED.0, &PACKED.1);
    };
}
pub(crate) use instructions;

/// The most operands that a row has.
pub(crate) const MAX_OPERANDS: usize = 7;

const NO_OPERAND: OperandRow = OperandRow::immediate(ImmediateRange::unsigned(0));

/// One line of the table, as it is written.
pub(crate) struct Line {
    pub(crate) names: &'static [&'static str],
    pub(crate) syntax: &'static str,
    pub(crate) bits: &'static str,
    pub(crate) effects: &'static str,
    pub(crate) timing: TimingClass,
    pub(crate) features: Features,
}

/// One column of a line, for one of its names.
#[derive(Clone, Copy)]
struct Text {
    bytes: [u8; 72],
    length: usize,
}

impl Text {
    /// `column`, with each `<a|b>` replaced by its choice of this number.
    const fn of(column: &str, variant: usize) -> Self {
        let (mut text, mut rest) = (Self { bytes: [0; _], length: 0 }, column.as_bytes());
        let mut choice = variant;
        while let [byte, tail @ ..] = rest {
            match *byte {
                b'<' => choice = 0,
                b'|' => choice += 1,
                b'>' => {
                    assert!(choice >= variant, "each name needs a choice");
                    choice = variant;
                }
                byte if choice == variant => {
                    text.bytes[text.length] = byte;
                    text.length += 1;
                }
                _ => {}
            }
            rest = tail;
        }
        text
    }

    const fn bytes(&self) -> &[u8] {
        self.bytes.split_at(self.length).0
    }
}

/// What the column of effects says.
#[derive(Clone, Copy)]
struct Effects {
    /// The letters of the operands that are written and of those that are read, a bit for each.
    letters: [u32; 2],
    /// The other registers that are written, and that are read.
    units: [RegSet; 2],
    flags: Flags,
    writes_early: bool,
}

impl Effects {
    const fn of(mut rest: &[u8]) -> Self {
        let mut effects = Self {
            letters: [0; 2],
            units: [RegSet::EMPTY; 2],
            flags: Flags::NONE,
            writes_early: false,
        };
        let mut side = 0;
        while let [first, tail @ ..] = rest {
            if matches!(first, b' ' | b';' | b'=') {
                (side, rest) = (if *first == b'=' { 1 } else { side }, tail);
                continue;
            }
            let mut length = 1;
            while length < rest.len() && !matches!(rest[length], b' ' | b';') {
                length += 1;
            }
            let (word, after) = rest.split_at(length);
            effects.add(word, side);
            rest = after;
        }
        effects
    }

    const fn add(&mut self, word: &[u8], side: usize) {
        let flag = match word {
            [letter @ b'a'..=b'z'] => return self.letters[side] |= 1 << (*letter - b'a'),
            [b'A'..=b'Z', ..] => {
                let reg = match word {
                    b"NZCV" => reg::NZCV,
                    b"Q" => reg::Q,
                    b"GE" => reg::GE,
                    b"FP_NZCV" => reg::FP_NZCV,
                    b"FPSCR" => reg::FPSCR,
                    b"SP" => reg::SP,
                    b"LR" => reg::LR,
                    _ => panic!("unknown register"),
                };
                return self.units[side] = self.units[side].union(reg::units(reg));
            }
            b"early" => return self.writes_early = true,
            b"memory" => [Flags::STORES, Flags::LOADS][side],
            b"pc" => Flags::PC_RELATIVE,
            b"branch" => Flags::BRANCH,
            b"call" => Flags::CALL,
            b"returns" => Flags::RETURN,
            b"conditional" => Flags::CONDITIONAL,
            b"effects" => Flags::SIDE_EFFECTS,
            b"commutes" => Flags::COMMUTES,
            b"alias" => Flags::ALIAS,
            _ => panic!("unknown flag"),
        };
        self.flags = self.flags.union(flag);
    }

    const fn role(&self, letter: u8) -> Option<Role> {
        match (self.letters[0] >> (letter - b'a') & 1, self.letters[1] >> (letter - b'a') & 1) {
            (0, 0) => None,
            (0, _) => Some(Role::Read),
            (_, 0) => Some(Role::Write),
            _ => Some(Role::Both),
        }
    }
}

/// For each character, the bits of `pattern` that have it. The bits marked `*` count as the ones
/// and zeros of `variant`.
const fn positions(mut pattern: &[u8], mut variant: usize) -> [u32; 128] {
    let (mut masks, mut bit) = ([0; 128], 0);
    while let [rest @ .., character] = pattern {
        pattern = rest;
        let character = match *character {
            b' ' => continue,
            b'*' => {
                let digit = b'0' + (variant & 1) as u8;
                variant >>= 1;
                digit
            }
            character => character,
        };
        masks[character as usize] |= 1 << bit;
        bit += 1;
    }
    masks
}

/// A row that holds its own text and operands.
#[derive(Clone, Copy)]
pub(crate) struct Draft {
    /// All but the syntax and the operands.
    row: Row,
    syntax: Text,
    operands: [OperandRow; MAX_OPERANDS],
    count: usize,
}

impl Draft {
    const fn of(line: &Line, variant: usize) -> Self {
        let masks = positions(Text::of(line.bits, variant).bytes(), variant);
        let mut effects = Effects::of(Text::of(line.effects, variant).bytes());
        let row = Row::new(line.names[variant], "", &[])
            .with_encoding(masks[b'1' as usize], if line.bits.is_empty() { 0 } else { 4 })
            .with_implicit(effects.units[1], effects.units[0])
            .with_flags(effects.flags)
            .with_timing(line.timing)
            .with_features(line.features);
        let syntax = Text::of(line.syntax, variant);
        let mut draft = Self { row, syntax, operands: [NO_OPERAND; _], count: 0 };
        let (mut rest, mut covered) = (syntax.bytes(), masks[b'0' as usize] | row.bits());
        while let [_, tail @ ..] = rest {
            if let [b'{', letter, after @ ..] = rest {
                let (low, high) = (masks[*letter as usize], masks[*letter as usize - 32]);
                let slot =
                    Slot { low, high, role: effects.role(*letter), is_wide: variant & 1 == 1 };
                let mut operand = slot.operand(*letter, kind(after));
                if effects.writes_early && operand.role().writes() {
                    (operand, effects.writes_early) = (operand.with_early_write(), false);
                }
                draft.operands[draft.count] = operand;
                (draft.count, covered) = (draft.count + 1, covered | low | high);
            }
            rest = tail;
        }
        assert!(
            covered.count_ones() == 8 * row.size(),
            "each bit must be fixed or belong to an operand"
        );
        draft
    }
}

/// The kind of an operand, from the syntax after its letter.
const fn kind(text: &[u8]) -> &[u8] {
    let [b':', text @ ..] = text else { return b"" };
    let mut length = 0;
    while text[length] != b'}' {
        length += 1;
    }
    text.split_at(length).0
}

pub(crate) const fn drafts<const COUNT: usize>(mut lines: &[Line]) -> [Draft; COUNT] {
    let (mut drafts, mut count) = ([Draft::of(&lines[0], 0); COUNT], 0);
    while let [line, rest @ ..] = lines {
        let mut variant = 0;
        while variant < line.names.len() {
            drafts[count] = Draft::of(line, variant);
            (count, variant) = (count + 1, variant + 1);
        }
        lines = rest;
    }
    drafts
}

/// The bytes of all syntax, and the number of all operands.
pub(crate) const fn sizes(mut drafts: &[Draft]) -> (usize, usize) {
    let mut sizes = (0, 0);
    while let [draft, rest @ ..] = drafts {
        (sizes, drafts) = ((sizes.0 + draft.syntax.length, sizes.1 + draft.count), rest);
    }
    sizes
}

/// Fills the start of `room` with `items`, and gives the rest.
pub(crate) const fn append<'a, T: Copy>(room: &'a mut [T], items: &[T]) -> &'a mut [T] {
    let (start, rest) = room.split_at_mut(items.len());
    start.copy_from_slice(items);
    rest
}

pub(crate) const fn pack<const BYTES: usize, const OPERANDS: usize>(
    mut drafts: &[Draft],
) -> ([u8; BYTES], [OperandRow; OPERANDS]) {
    let mut packed = ([0; BYTES], [NO_OPERAND; OPERANDS]);
    let (mut text, mut operands) = (packed.0.as_mut_slice(), packed.1.as_mut_slice());
    while let [draft, rest @ ..] = drafts {
        text = append(text, draft.syntax.bytes());
        operands = append(operands, draft.operands.split_at(draft.count).0);
        drafts = rest;
    }
    packed
}

pub(crate) const fn rows<const COUNT: usize>(
    drafts: &[Draft; COUNT],
    text: &'static [u8],
    mut operands: &'static [OperandRow],
) -> [Row; COUNT] {
    let Ok(mut text) = str::from_utf8(text) else { unreachable!() };
    let (mut rows, mut index) = ([drafts[0].row; COUNT], 0);
    while index < COUNT {
        let Draft { row, syntax, count, .. } = drafts[index];
        let (own_text, own_operands);
        (own_text, text) = text.split_at(syntax.length);
        (own_operands, operands) = operands.split_at(count);
        rows[index] = Row::new(row.name(), own_text, own_operands)
            .with_encoding(row.bits(), row.size() as u8)
            .with_implicit(row.implicit_reads(), row.implicit_writes())
            .with_flags(row.flags())
            .with_timing(row.timing())
            .with_features(row.features());
        index += 1;
    }
    rows
}
