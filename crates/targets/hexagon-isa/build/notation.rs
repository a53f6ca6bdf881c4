//! Makes a row of one line of the table.

use std::collections::BTreeSet;

use crate::family::Line;
use crate::syntax::{Atom, Register, Syntax};

/// The bits of a word that tell where its packet ends.
pub(crate) const PARSE_BITS: u32 = 0xc000;

/// The notes that stand for `tombolo_target::Flags`.
const FLAGS: [(&str, &str); 9] = [
    ("loads", "LOADS"),
    ("stores", "STORES"),
    ("effects", "SIDE_EFFECTS"),
    ("branch", "BRANCH"),
    ("conditional", "CONDITIONAL"),
    ("call", "CALL"),
    ("returns", "RETURN"),
    ("commutes", "COMMUTES"),
    ("here", "PC_RELATIVE"),
];

/// The notes that stand for the crate's `Notes`, which explains them.
const NOTES: [&str; 8] = [
    "solo",
    "only_arithmetic",
    "alu_in_slot_1",
    "no_other_store",
    "first",
    "second",
    "late",
    "status",
];

/// What tells apart the forms of one instruction.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Form {
    pub(crate) base: String,
    pub(crate) has_new_value: bool,
    pub(crate) is_conditional: bool,
    pub(crate) is_inverted: bool,
    pub(crate) has_new_predicate: bool,
    pub(crate) is_likely: bool,
    pub(crate) is_extended: bool,
}

#[derive(Clone)]
pub(crate) struct Row {
    pub(crate) name: String,
    pub(crate) form: Form,
    pub(crate) syntax: Syntax,
    /// The crate's `Kind`, as Rust.
    pub(crate) kind: String,
    /// The bits from the highest down.
    pattern: String,
    pub(crate) timing: String,
    pub(crate) slots: u8,
    pub(crate) flags: BTreeSet<&'static str>,
    pub(crate) notes: BTreeSet<&'static str>,
    /// The registers that are not operands, by the names of their constants.
    pub(crate) reads: BTreeSet<String>,
    pub(crate) writes: BTreeSet<String>,
    /// The instructions that it stands for.
    pub(crate) meaning: Vec<Syntax>,
    /// The row of each of those, and its arguments as Rust.
    pub(crate) parts: Vec<(usize, Vec<String>)>,
}

impl Row {
    /// The row of `line`, and its extended form if it has one.
    pub(crate) fn of(line: &Line) -> impl Iterator<Item = Self> + use<> {
        let syntax = Syntax::new(&line.syntax);
        let mut pattern = line.bits.replace(' ', "");
        if pattern.len() == 30 {
            pattern.insert_str(16, "11");
        }
        let mut row = Self {
            name: String::new(),
            form: Form::of(&syntax),
            syntax,
            kind: "Word".into(),
            pattern,
            timing: String::new(),
            slots: 0,
            flags: BTreeSet::new(),
            notes: BTreeSet::new(),
            reads: BTreeSet::new(),
            writes: BTreeSet::new(),
            meaning: Vec::new(),
            parts: Vec::new(),
        };
        line.notes.split_whitespace().for_each(|note| row.take_note(note));
        if !matches!(&*row.kind, "Word" | "Mark") {
            let meaning = if line.meaning.is_empty() { &line.syntax } else { &line.meaning };
            row.meaning = meaning.split(';').map(Syntax::new).collect();
        }
        row.name = row.form.name();
        row.infer();
        row.check_fields();
        let extended = row.extended();
        [row].into_iter().chain(extended)
    }

    fn take_note(&mut self, note: &str) {
        let registers = |list: &str| list.to_uppercase().replace(':', "_");
        match note.split_once('=').unwrap_or((note, "")) {
            ("reads", list) => self.reads.extend(list.split(',').map(registers)),
            ("writes", list) => self.writes.extend(list.split(',').map(registers)),
            ("half", group) => self.kind = format!("Half(Group::{group})"),
            ("compound" | "usual" | "spelling" | "mark", _) => {
                self.kind = note[..1].to_uppercase() + &note[1..];
            }
            _ if note.starts_with(char::is_numeric) => {
                self.slots = note.bytes().map(|digit| 1 << (digit - b'0')).sum();
            }
            // Only a section names a class, and it does so before its slots.
            _ if note.starts_with(char::is_uppercase) => match &*self.kind {
                "Word" | "Mark" if self.timing.is_empty() => self.timing = note.into(),
                _ => self.form.base = note.into(),
            },
            _ => match FLAGS.iter().find(|flag| flag.0 == note) {
                Some(flag) => self.flags.extend([flag.1]),
                None => {
                    let known = NOTES.iter().find(|known| **known == note);
                    self.notes.insert(known.unwrap_or_else(|| panic!("unknown note `{note}`")));
                }
            },
        }
    }

    /// Adds what the syntax shows.
    fn infer(&mut self) {
        let shape = self.syntax.shape();
        if shape.contains("sat") {
            self.notes.insert("status");
        }
        if shape.contains('T') {
            self.flags.insert("PC_RELATIVE");
        }
        if self.form.is_conditional {
            if ["BRANCH", "CALL", "RETURN"].iter().any(|flag| self.flags.contains(flag)) {
                self.flags.insert("CONDITIONAL");
            }
            self.reads.extend(self.writes.clone());
        }
        if self.form.has_new_value {
            self.slots = 1;
            self.notes.insert("no_other_store");
        }
    }

    fn check_fields(&self) {
        let Self { name, pattern, syntax, .. } = self;
        assert!([0, 13, 32].contains(&pattern.len()), "{name} has {} bits", pattern.len());
        let mut covered = self.field('0') | self.field('1');
        for operand in syntax.operands().filter(|_| !pattern.is_empty()) {
            let field = operand.letter().map_or(0, |letter| self.field(letter));
            let is_right = match operand {
                Atom::Number(number) => field.count_ones() == number.width,
                _ => field != 0,
            };
            assert!(is_right, "the bits of {name} do not fit {operand:?}");
            covered |= field;
        }
        assert!(covered.count_ones() as usize == pattern.len(), "{name} has a stray field");
    }

    fn extended(&self) -> Option<Self> {
        let mut row = self.clone();
        let number = row.syntax.atoms.iter_mut().find_map(|atom| match atom {
            Atom::Number(number) if number.is_extendable => Some(number),
            _ => None,
        })?;
        (number.is_extended, row.form.is_extended) = (true, true);
        row.name += "_EXT";
        // An extender before a duplex serves its half in slot 1.
        if row.kind.starts_with("Half") {
            row.slots = 0b10;
        }
        Some(row)
    }

    /// The bits that are marked with `letter`.
    pub(crate) fn field(&self, letter: char) -> u32 {
        self.pattern.chars().fold(0, |mask, mark| mask << 1 | u32::from(mark == letter))
    }

    /// The bits that a decoder must compare.
    pub(crate) fn mask(&self) -> u32 {
        (self.field('0') | self.field('1')) & !PARSE_BITS
    }

    /// Whether a predicate register decides if the whole instruction runs.
    pub(crate) fn is_predicated(&self) -> bool {
        let shape = self.syntax.shape();
        shape.starts_with("if(P") || shape.starts_with("if(!P")
    }

    /// Whether the `position`-th atom, which is `register`, is read, and whether it is written.
    pub(crate) fn access(&self, position: usize, register: Register) -> (bool, bool) {
        let is_repeated = self.syntax.atoms[..position].contains(&Atom::Register(register));
        match register.letter {
            'x' | 'y' => (true, !is_repeated),
            // What is not always written keeps its old value.
            'd' | 'e' => (self.is_predicated(), true),
            _ => (true, false),
        }
    }
}

impl Form {
    fn of(syntax: &Syntax) -> Self {
        let shape = syntax.shape();
        let is_new = |atom: &Atom| matches!(atom, Atom::Register(Register { file: 'N', .. }));
        Self {
            base: base_name(&shape, syntax),
            has_new_value: syntax.atoms.iter().any(is_new),
            is_conditional: shape.contains("if("),
            is_inverted: shape.contains("if(!"),
            has_new_predicate: shape.contains("P.new"),
            is_likely: shape.contains(":t"),
            is_extended: syntax.atoms.iter().any(Atom::is_extended),
        }
    }

    fn name(&self) -> String {
        let suffixes = [
            (self.has_new_value, "_NV"),
            (self.is_conditional, "_IF"),
            (self.is_inverted, "_NOT"),
            (self.has_new_predicate, "_NEW"),
            (self.is_likely, "_LIKELY"),
        ];
        suffixes.iter().filter(|it| it.0).fold(self.base.clone(), |name, it| name + it.1)
    }
}

/// The words of the syntax, then `IMM` if it has a number, and `64` if it has a pair.
fn base_name(shape: &str, syntax: &Syntax) -> String {
    const SIGNS: [(&str, &str); 13] = [
        ("+=", "add"),
        ("-=", "sub"),
        ("&=", "and"),
        ("|=", "or"),
        ("^=", "xor"),
        ("!", "not"),
        ("~", "not"),
        ("*", "conj"),
        ("<<16", "high"),
        ("<<1", "x2"),
        (">>1", "halved"),
        (":nt", ""),
        (":t", ""),
    ];
    let body = shape.strip_prefix("if(").and_then(|it| it.split_once(')')).map_or(shape, |it| it.1);
    let body =
        SIGNS.iter().fold(body.to_owned(), |text, it| text.replace(it.0, &format!(" {} ", it.1)));
    let words = body.split(|it: char| !it.is_lowercase() && !it.is_numeric() && it != '_');
    let has_number = syntax.atoms.iter().any(|it| matches!(it, Atom::Number(it) if it.kind != 'r'));
    let has_pair = shape.contains('D') && !shape.contains("convert");
    let words = words.chain(has_number.then_some("imm")).chain(has_pair.then_some("64"));
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_").to_uppercase()
}
