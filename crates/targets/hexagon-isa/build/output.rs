//! Writes the rows as Rust, in the terms of the crate's `table` module.

use std::collections::{BTreeSet, HashMap};

use crate::notation::{Form, Row};
use crate::syntax::{Atom, Number, Register};

/// The decoder looks a word up by its highest bits.
const BUCKET_SHIFT: u32 = 21;
const HIGH: u32 = u32::MAX << BUCKET_SHIFT;

pub(crate) fn opcodes(rows: &[Row]) -> String {
    let constant = |(index, Row { name, syntax, .. }): (usize, &Row)| {
        format!("/// `{}`\npub const {name}: Opcode = Opcode::new({index});\n", syntax.template())
    };
    rows.iter().enumerate().map(constant).collect()
}

pub(crate) fn tables(rows: &[Row]) -> String {
    let mut constants = Constants::default();
    let by_form: HashMap<_, _> = rows.iter().map(|row| &row.form).zip(0..).collect();
    let mut shorter = vec![Vec::new(); rows.len()];
    for (index, row) in rows.iter().enumerate().filter(|it| it.1.kind != "Spelling") {
        if let Some(&(first, _)) = row.parts.first() {
            shorter[first].push(index);
        }
    }
    let shared = Vec::from_iter(rows.iter().map(|row| shared_row(row, &mut constants)));
    let details = rows
        .iter()
        .zip(&shorter)
        .map(|(row, shorter)| details(row, shorter, &by_form, &mut constants));
    [
        array("ROWS", "Row", shared),
        array("DETAILS", "Details", details.collect()),
        array("PATTERNS", "Pattern", patterns(rows)),
        decoder_index(rows),
        constants.text,
    ]
    .concat()
}

/// Names the values that many rows share, so that each is compiled once.
#[derive(Default)]
struct Constants {
    numbers: HashMap<String, usize>,
    text: String,
}

impl Constants {
    fn name(&mut self, kind: &str, value: String) -> String {
        let next = self.numbers.len();
        let number = *self.numbers.entry(value).or_insert_with_key(|value| {
            self.text += &format!("const SHARED_{next}: {kind} = {value};\n");
            next
        });
        format!("SHARED_{number}")
    }
}

fn array(name: &str, kind: &str, items: Vec<String>) -> String {
    format!("pub(crate) static {name}: [{kind}; {}] = [\n{}\n];\n", items.len(), items.join(",\n"))
}

fn list(items: impl IntoIterator<Item = impl ToString>) -> String {
    format!("&[{}]", Vec::from_iter(items.into_iter().map(|item| item.to_string())).join(", "))
}

fn union(kind: &str, members: &BTreeSet<&str>) -> String {
    let member = |name: &&str| format!(".union({kind}::{})", name.to_uppercase());
    format!("{kind}::NONE{}", String::from_iter(members.iter().map(member)))
}

fn shared_row(row: &Row, constants: &mut Constants) -> String {
    let operands = row.syntax.atoms.iter().enumerate().filter_map(|(position, atom)| {
        let field = row.field(atom.letter()?);
        let operand = match *atom {
            Atom::Register(register) => register_operand(row, position, register),
            Atom::Number(number) => number_operand(row, number),
            _ => return None,
        };
        Some(constants.name("OperandRow", format!("{operand}.with_field({field:#x})")))
    });
    let operands = list(operands);
    let operands = constants.name("&[OperandRow]", operands);
    let size = match &*row.kind {
        "Mark" => 0,
        kind if kind.starts_with("Half") => 2,
        _ => 4,
    } + 4 * u8::from(row.form.is_extended);
    let (name, template, bits) = (&row.name, row.syntax.template(), row.field('1'));
    let flags = constants.name("Flags", union("Flags", &row.flags));
    let [reads, writes] = [&row.reads, &row.writes].map(|it| {
        constants.name(
            "RegSet",
            format!("units_of({})", list(it.iter().map(|name| format!("reg::{name}")))),
        )
    });
    format!(
        "Row::new({name:?}, {template:?}, {operands}).with_encoding({bits:#x}, {size})\
         .with_implicit({reads}, {writes}).with_flags({flags}).with_timing(timing::{})",
        row.timing
    )
}

fn register_operand(row: &Row, position: usize, register: Register) -> String {
    let class = match (register.file, register.is_pair, row.field(register.letter).count_ones()) {
        ('R', false, 4) => "SHORT",
        ('R', true, 3) => "SHORT_PAIR",
        ('R' | 'N', false, _) => "GENERAL",
        ('R', true, _) => "PAIR",
        ('C', false, _) => "CONTROL",
        ('C', true, _) => "CONTROL_PAIR",
        ('M', ..) => "MODIFIER",
        _ => "PREDICATE",
    };
    let role = match row.access(position, register) {
        (true, true) => "Both",
        (true, false) => "Read",
        (false, _) => "Write",
    };
    format!("OperandRow::register(class::{class}, Role::{role})")
}

fn number_operand(row: &Row, number: Number) -> String {
    let Number { kind, width, shift, is_extended, .. } = number;
    if kind == 'r' {
        let suffix = if is_extended { "_EXT" } else { "" };
        return format!("OperandRow::pc_relative(fixup::BRANCH_{width}{suffix})");
    }
    let (lowest, highest, count) = (i64::from(i32::MIN), i64::from(u32::MAX), 1i64 << width);
    let (min, max) = match (kind, is_extended) {
        // The processor takes 32 bits, whatever sign they were meant with.
        (_, true) if row.kind != "Spelling" => (lowest, highest),
        ('n', true) => (lowest, -1),
        (_, true) => (0, highest),
        ('s', _) => (-count / 2, count / 2 - 1),
        ('u', _) => (0, count - 1),
        ('m', _) => (1 - count, -1),
        ('p', _) => (1, count - 1),
        _ => (-count, -1),
    };
    let scale = if is_extended { 1 } else { 1 << shift };
    let style = if kind == 's' { ".with_style(SIGNED)" } else { "" };
    format!("OperandRow::immediate(ImmediateRange::new({min}, {max}).scaled({scale})){style}")
}

fn details(
    row: &Row,
    shorter: &[usize],
    by_form: &HashMap<&Form, usize>,
    constants: &mut Constants,
) -> String {
    let position = |test: fn(&Atom) -> bool| row.syntax.operands().position(test);
    let extended = position(Atom::is_extended);
    let new_value = position(|atom| matches!(atom, Atom::Register(Register { file: 'N', .. })));
    // The result is what the text starts with, once a predicate is left out.
    let shape = row.syntax.shape();
    let body =
        if row.is_predicated() { shape.split_once(')').map_or("", |it| it.1) } else { &shape };
    let result = position(|atom| matches!(atom, Atom::Register(Register { file: 'R', .. })))
        .filter(|_| body.starts_with('R'));
    let parts =
        list(row.parts.iter().map(|(index, arguments)| format!("({index}, {})", list(arguments))));
    // In the order of the crate's `Aspect`.
    let aspects: [fn(&mut Form) -> &mut bool; 6] = [
        |form| &mut form.has_new_value,
        |form| &mut form.is_conditional,
        |form| &mut form.is_inverted,
        |form| &mut form.has_new_predicate,
        |form| &mut form.is_likely,
        |form| &mut form.is_extended,
    ];
    let present = aspects.map(|aspect| *aspect(&mut row.form.clone()));
    let toggled = aspects.map(|aspect| {
        let mut form = row.form.clone();
        *aspect(&mut form) ^= true;
        by_form.get(&form).copied().unwrap_or(u16::MAX.into())
    });
    format!(
        "Details {{ kind: Kind::{}, mask: {:#x}, slots: {}, notes: {}, is_predicated: {}, \
         extended: {extended:?}, new_value: {new_value:?}, result: {result:?}, parts: {parts}, \
         shorter: {}, aspects: {}, toggled: {toggled:?} }}",
        row.kind,
        row.mask(),
        row.slots,
        constants.name("Notes", union("Notes", &row.notes)),
        row.is_predicated(),
        list(shorter),
        present.iter().rfold(0, |bits, &bit| bits << 1 | u8::from(bit)),
    )
}

/// What the parser may read, by shape. Of one shape, rows without an extender come first.
fn patterns(rows: &[Row]) -> Vec<String> {
    let rows = rows.iter().enumerate();
    let mut written =
        Vec::from_iter(rows.filter(|it| matches!(&*it.1.kind, "Word" | "Usual" | "Spelling")));
    written.sort_by_cached_key(|(_, row)| (row.syntax.shape(), row.form.is_extended));
    let pattern = |(index, row): (usize, &Row)| {
        let fixed = row.syntax.atoms.iter().enumerate().filter_map(|(position, atom)| match atom {
            Atom::FixedRegister(name) => Some(format!("({position}, Arg::Reg(reg::{name}))")),
            Atom::FixedNumber(value) => Some(format!("({position}, Arg::Number({value}))")),
            _ => None,
        });
        format!(
            "Pattern {{ shape: {:?}, row: {index}, fixed: {} }}",
            row.syntax.shape(),
            list(fixed)
        )
    };
    written.into_iter().map(pattern).collect()
}

/// The rows that a word may be, for each value of its highest bits, and then the halves of each
/// group. `STARTS` tells where each of these lists starts in `CANDIDATES`.
fn decoder_index(rows: &[Row]) -> String {
    let encodings = Vec::from_iter(rows.iter().map(|row| (row.field('1'), row.mask())));
    let groups = ["A", "L1", "L2", "S1", "S2"].map(|group| format!("Half(Group::{group})"));
    let words = 1 << (32 - BUCKET_SHIFT);
    let mut buckets = vec![Vec::<usize>::new(); words + groups.len()];
    for (index, (row, &(bits, mask))) in rows.iter().zip(&encodings).enumerate() {
        let range = match groups.iter().position(|group| *group == row.kind) {
            Some(group) => words + group..=words + group,
            None if mask == 0 => continue,
            None => (bits >> BUCKET_SHIFT) as usize..=((bits | !mask) >> BUCKET_SHIFT) as usize,
        };
        // A half has no bits as high as these.
        let agrees = |bucket: &usize| ((*bucket as u32) << BUCKET_SHIFT ^ bits) & mask & HIGH == 0;
        for bucket in range.filter(agrees) {
            for &other in &buckets[bucket] {
                let (other_bits, other_mask) = encodings[other];
                let is_distinct = (bits ^ other_bits) & mask & other_mask != 0
                    || row.form.is_extended != rows[other].form.is_extended;
                assert!(is_distinct, "{} and {} share their bits", row.name, rows[other].name);
            }
            buckets[bucket].push(index);
        }
    }
    let ends = buckets.iter().scan(0, |end, bucket| {
        *end += bucket.len();
        Some(*end)
    });
    format!(
        "const BUCKET_SHIFT: u32 = {BUCKET_SHIFT};\n\
         static STARTS: &[u16] = {};\nstatic CANDIDATES: &[u16] = {};\n",
        list([0].into_iter().chain(ends)),
        list(buckets.iter().flatten()),
    )
}
