//! Writes the rows, their names and their indexes as Rust.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::SHAPES;
use crate::row::Row;

/// The decoder looks a word's candidates up by its bits from this one up.
const KEY_SHIFT: u32 = 21;

/// The names and the texts of the files that the crate includes.
pub(crate) fn files(mut rows: Vec<Row>) -> [(&'static str, String); 3] {
    // A family's rows are neighbours in order of shape, so a family is a start and a set of shapes.
    rows.sort_by_cached_key(|row| (row.family.clone(), shape_bit(row)));
    let tables = [table(&rows), decoder_index(&rows), parser_index(&rows)].concat();
    [("table.rs", tables), ("opcode.rs", opcodes(&rows)), ("family.rs", families(&rows))]
}

fn shape_bit(row: &Row) -> u16 {
    SHAPES.iter().position(|&shape| Some(shape) == row.shape).map_or(0, |index| 1 << index)
}

/// Expressions that are each written once, however many rows use them.
#[derive(Default)]
struct Pool {
    numbers: BTreeMap<String, usize>,
    expressions: Vec<String>,
}

impl Pool {
    fn number(&mut self, expression: &str) -> usize {
        *self.numbers.entry(expression.into()).or_insert_with(|| {
            self.expressions.push(expression.into());
            self.expressions.len() - 1
        })
    }

    fn constants(&self, prefix: &str, kind: &str) -> String {
        let constant = |(number, value)| format!("const {prefix}{number}: {kind} = {value};\n");
        self.expressions.iter().enumerate().map(constant).collect()
    }
}

fn table(rows: &[Row]) -> String {
    let [mut spellings, mut operands, mut lists, mut traits] = [(); 4].map(|()| Pool::default());
    let mut text = format!("pub(crate) static ROWS: [Row; {}] = [\n", rows.len());
    for row in rows {
        let mut list = String::new();
        for operand in &row.operands {
            let style = spellings.number(&format!("Spelling::{}", operand.spelling));
            list +=
                &format!("O{}, ", operands.number(&format!("{}.with_style({style})", operand.row)));
        }
        let (list, traits) = (lists.number(&format!("&[{list}]")), traits.number(&row.traits));
        let (name, syntax, bits) = (row.name(), &row.syntax, row.bits);
        text += &format!("row({name:?}, {syntax:?}, L{list}, {bits:#x}, T{traits}),\n");
    }
    let spellings = spellings.expressions.join(",\n");
    text += &format!("];\npub(crate) static SPELLINGS: &[Spelling] = &[{spellings}];\n");
    text + &operands.constants("O", "OperandRow")
        + &lists.constants("L", "&[OperandRow]")
        + &traits.constants("T", "&Traits").replace("= Traits", "= &Traits")
}

fn decoder_index(rows: &[Row]) -> String {
    let mut order = Vec::from_iter((0..rows.len()).filter(|&index| rows[index].is_listed));
    order.sort_by_key(|&index| (Reverse(rows[index].fixed.count_ones()), rows[index].position));
    let mut buckets = vec![Vec::new(); 1 << (32 - KEY_SHIFT)];
    for index in order {
        let (bits, free) = (rows[index].bits >> KEY_SHIFT, !rows[index].fixed >> KEY_SHIFT);
        for operands in (0..=free).filter(|operands| operands & !free == 0) {
            buckets[(bits | operands) as usize].push(index);
        }
    }
    let mut starts = vec![0];
    buckets.iter().for_each(|bucket| starts.push(starts[starts.len() - 1] + bucket.len()));
    let (candidates, fixed) = (buckets.concat(), Vec::from_iter(rows.iter().map(|row| row.fixed)));
    format!(
        "pub(crate) const KEY_SHIFT: u32 = {KEY_SHIFT};
        pub(crate) static STARTS: &[u16] = &{starts:?};
        pub(crate) static CANDIDATES: &[u16] = &{candidates:?};
        pub(crate) static FIXED_BITS: &[u32] = &{fixed:?};\n"
    )
}

fn parser_index(rows: &[Row]) -> String {
    let mut order = Vec::from_iter(0..rows.len());
    order.sort_by_key(|&index| rows[index].position);
    let mut users = BTreeMap::<&str, Vec<usize>>::new();
    for index in order {
        rows[index].mnemonics.iter().for_each(|name| users.entry(name).or_default().push(index));
    }
    let entries = users.iter().map(|(name, rows)| format!("({name:?}, &{rows:?}),\n"));
    format!("pub(crate) static MNEMONICS: &[(&str, &[u16])] = &[{}];\n", String::from_iter(entries))
}

fn opcodes(rows: &[Row]) -> String {
    let constant = |(index, row): (usize, &Row)| {
        let (name, syntax) = (row.name(), &row.syntax);
        format!("/// `{syntax}`\npub const {name}: Opcode = Opcode::new({index});\n")
    };
    rows.iter().enumerate().map(constant).collect()
}

fn families(rows: &[Row]) -> String {
    let (mut text, mut all, mut first) = (String::new(), String::new(), 0);
    for members in rows.chunk_by(|one, other| one.family == other.family && one.shape.is_some()) {
        let (name, shapes) = (&members[0].family, members.iter().map(shape_bit).sum::<u16>());
        if shapes != 0 {
            let names = Vec::from_iter(members.iter().filter_map(|row| row.shape)).join(", ");
            text += &format!("/// `{}`, in the shapes {names}.\n", members[0].syntax);
            text +=
                &format!("pub const {name}: Family = Family::new({name:?}, {first}, {shapes});\n");
            all.extend([name, ", "]);
        }
        first += members.len();
    }
    text + &format!("static ALL: &[Family] = &[{all}];\n")
}
