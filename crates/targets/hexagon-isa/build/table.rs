//! Reads the whole table, and finds the rows that other rows stand for.

use std::collections::{HashMap, HashSet};

use crate::family;
use crate::notation::Row;
use crate::syntax::{Atom, Number, Register, Syntax};

pub(crate) fn read(table: &str) -> Vec<Row> {
    let mut rows: Vec<_> = family::expand(table).iter().flat_map(Row::of).collect();
    let mut seen = HashSet::new();
    let repeated: Vec<_> =
        rows.iter().map(|row| &row.name).filter(|it| !seen.insert(*it)).collect();
    assert!(repeated.is_empty(), "these names are taken twice: {repeated:?}");

    let mut by_shape = HashMap::<_, Vec<_>>::new();
    for (index, row) in rows.iter().enumerate() {
        if matches!(&*row.kind, "Word" | "Usual") {
            by_shape.entry(row.syntax.shape()).or_default().push(index);
        }
    }
    for index in 0..rows.len() {
        let mut row = rows[index].clone();
        for part in std::mem::take(&mut row.meaning) {
            let mut candidates = by_shape.get(&part.shape()).into_iter().flatten();
            let found = candidates.find(|&&other| row.can_mean(&part, &rows[other]));
            let &other = found.unwrap_or_else(|| panic!("{} stands for no row", row.name));
            row.adopt(&part, other, &rows[other]);
        }
        rows[index] = row;
    }
    rows
}

impl Row {
    fn can_mean(&self, part: &Syntax, other: &Row) -> bool {
        let extended = self.syntax.atoms.iter().find(|atom| atom.is_extended());
        part.atoms.iter().zip(&other.syntax.atoms).all(|(ours, theirs)| match theirs.letter() {
            None => ours == theirs,
            Some(_) => {
                theirs.is_extended() == extended.is_some_and(|it| it.letter() == ours.letter())
            }
        })
    }

    /// Takes over the effects of `other`, the row with this `index` that `part` is written in.
    fn adopt(&mut self, part: &Syntax, index: usize, other: &Row) {
        let mut arguments = Vec::new();
        let written_before = self.writes.clone();
        for (position, (ours, theirs)) in part.atoms.iter().zip(&other.syntax.atoms).enumerate() {
            if let (Atom::FixedRegister(name), &Atom::Register(register)) = (ours, theirs) {
                let (is_read, is_written) = other.access(position, register);
                self.reads
                    .extend((is_read && !written_before.contains(name)).then(|| name.clone()));
                self.writes.extend(is_written.then(|| name.clone()));
            }
            if theirs.letter().is_some() {
                let is_repeated = part.atoms[..position].contains(ours);
                arguments.push(self.argument(ours, is_repeated));
            }
        }
        self.parts.push((index, arguments));
        let is_kept = |flag: &&str| match *flag {
            "BRANCH" => !self.flags.contains("RETURN"),
            flag => flag != "COMMUTES",
        };
        self.flags.extend(other.flags.iter().copied().filter(is_kept).collect::<Vec<_>>());
        self.notes.extend(&other.notes);
        self.reads.extend(other.reads.iter().cloned());
        self.writes.extend(other.writes.iter().cloned());
        self.timing = other.timing.clone();
        if self.slots == 0 {
            self.slots = other.slots;
        }
    }

    /// The crate's `Arg` for an atom of the meaning.
    fn argument(&self, atom: &Atom, is_repeated: bool) -> String {
        let operand = || {
            let operands = self.syntax.operands().enumerate();
            let mut same = operands.filter(|it| it.1.letter() == atom.letter()).map(|it| it.0);
            let found = if is_repeated { same.last() } else { same.next() };
            found.unwrap_or_else(|| panic!("{} has no operand {atom:?}", self.name))
        };
        match *atom {
            Atom::FixedRegister(ref name) => format!("Arg::Reg(reg::{name})"),
            Atom::FixedNumber(value) => format!("Arg::Number({value})"),
            Atom::Register(Register { half: Some(half), .. }) => {
                format!("Arg::Half({}, {half})", operand())
            }
            Atom::Number(Number { is_negated: true, .. }) => format!("Arg::Negated({})", operand()),
            Atom::Number(Number { addend, .. }) if addend != 0 => {
                format!("Arg::Plus({}, {addend})", operand())
            }
            _ => format!("Arg::Operand({})", operand()),
        }
    }
}
