//! Pools of the literals that instructions such as `ldr r0, =value` ask for.

use alloc::vec::Vec;

use super::program::{ItemKind, Program};
use super::source::Location;
use crate::names::Map;
use crate::{Expr, Symbol, Width};

/// The literals of one subsection that have no place yet.
#[derive(Default)]
pub(super) struct Pool {
    entries: Vec<(Symbol, Expr, Width, Location)>,
    labels: Map<(Expr, Width), Symbol>,
}

impl Program<'_> {
    pub(super) fn literal(&mut self, value: Expr, width: Width, location: Location) -> Symbol {
        let Pool { entries, labels } = &mut self.subsections[self.current].pool;
        *labels.entry((value, width)).or_insert_with(|| {
            let label = self.symbols.anonymous("the literal");
            entries.push((label, value, width, location));
            label
        })
    }

    /// Puts the current subsection's literals here.
    pub(super) fn place_literals(&mut self) {
        let pool = core::mem::take(&mut self.subsections[self.current].pool);
        for (label, value, width, location) in pool.entries {
            let size = width.bytes() as u64;
            self.pad(size, size, Some(super::program::Pattern::ZERO), location);
            self.place(label, location).expect("the label is new");
            let index = self.store(&[value.into()]);
            self.push(ItemKind::Value(index, width), location);
        }
    }

    /// Ends each subsection with the literals that it still has.
    pub(super) fn place_all_literals(&mut self) {
        self.ends_in_literals = !self.subsections[0].pool.entries.is_empty();
        for subsection in 0..self.subsections.len() {
            self.current = subsection;
            self.place_literals();
        }
    }
}
