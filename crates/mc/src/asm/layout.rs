//! Gives every fragment its address and every tail its size.
//!
//! Each round lays the fragments end to end, then sizes the tails by the addresses found. Branches
//! and LEB128 numbers only grow, so they settle. A `.space` or `.org` that depends on its own
//! effect may not, and meets the limit on rounds. Each round is linear in the number of fragments.

use alloc::format;

use tombolo_target::Opcode;

use super::leb128;
use super::program::{ItemKind, Program, Tail};
use crate::{Expr, Operand};

const MAX_ROUNDS: u32 = 200;

impl Program<'_> {
    pub(super) fn lay_out(&mut self) {
        let mut unsettled = None;
        for _ in 0..MAX_ROUNDS {
            self.assign_addresses();
            // A branch cannot shrink again, so it grows only when all else is in place.
            unsettled = self
                .update_all(Self::resize_data)
                .or_else(|| self.update_all(Self::lengthen_branch));
            if unsettled.is_none() {
                return;
            }
        }
        self.assign_addresses();
        let mut items = self.subsections.iter().flat_map(|subsection| &subsection.items);
        let item = items
            .find(|item| matches!(item.kind, ItemKind::Tail(id) if Some(id.index()) == unsettled));
        let location = item.expect("a tail has an item").location;
        self.report(
            location.error(format!(
                "the size of this still changes after {MAX_ROUNDS} rounds of layout"
            )),
        );
    }

    /// Applies `update` to each fragment, and gives the last one that it changed.
    fn update_all(&mut self, update: impl Fn(&mut Self, usize) -> bool) -> Option<usize> {
        (0..self.fragments.len())
            .fold(None, |last, index| update(self, index).then_some(index).or(last))
    }

    fn assign_addresses(&mut self) {
        for section in &mut self.sections {
            let mut address = 0u64;
            for id in
                section.subsections.values().flat_map(|&index| &self.subsections[index].fragments)
            {
                let fragment = &mut self.fragments[id.index()];
                fragment.address = address;
                address = address.saturating_add(fragment.fixed_size);
                match fragment.tail {
                    Tail::Align { alignment, limit, .. } => {
                        let padding = address.wrapping_neg() & (alignment - 1);
                        fragment.tail_size = if padding <= limit { padding } else { 0 };
                    }
                    Tail::Origin { offset, .. } => {
                        fragment.tail_size = offset.saturating_sub(address)
                    }
                    _ => {}
                }
                address = address.saturating_add(fragment.tail_size);
            }
            section.size = address;
        }
        self.symbols.set_addresses(
            self.fragments.iter().map(|fragment| (fragment.section, fragment.address)),
        );
    }

    /// Resizes a tail of data. A value that is still unknown is reported on emission.
    fn resize_data(&mut self, index: usize) -> bool {
        let (section, size) = (self.fragments[index].section, self.fragments[index].tail_size);
        let new_size = match self.fragments[index].tail {
            Tail::Fill { count, pattern } => {
                let count = self.final_constant(count).and_then(|count| u64::try_from(count).ok());
                count.unwrap_or(0).saturating_mul(pattern.size.into())
            }
            Tail::Leb128 { value, signed } => {
                size.max(leb128::size(self.final_constant(value).unwrap_or(0), signed))
            }
            Tail::Origin { target, offset: old, pattern } => {
                let offset = self.offset_in(section, target).unwrap_or(0);
                self.fragments[index].tail = Tail::Origin { target, offset, pattern };
                return offset != old;
            }
            _ => size,
        };
        self.fragments[index].tail_size = new_size;
        new_size != size
    }

    fn lengthen_branch(&mut self, index: usize) -> bool {
        let fragment = &self.fragments[index];
        if let Tail::Bundle(bundle) = fragment.tail {
            return self.widen_bundle(index, bundle as usize);
        }
        let Tail::Branch { opcode, operands, long: false } = fragment.tail else { return false };
        let (section, address) =
            (fragment.section, fragment.address.wrapping_add(fragment.fixed_size));
        if !self.is_out_of_reach(opcode, operands, section, address) {
            return false;
        }
        let Some(sequence) = self.target.long_branch(&self.load(opcode, operands)) else {
            return false;
        };
        let fragment = &mut self.fragments[index];
        fragment.tail = Tail::Branch { opcode, operands, long: true };
        fragment.tail_size =
            sequence.iter().map(|inst| u64::from(inst.row(self.target).size())).sum();
        true
    }

    fn is_out_of_reach(
        &mut self,
        opcode: Opcode,
        first: u32,
        section: usize,
        address: u64,
    ) -> bool {
        (self.rows[opcode.index()].operands().iter().zip(first as usize..)).any(|(row, index)| {
            let (Some(kind), Operand::Expr(target)) = (row.fixup(), self.operands[index]) else {
                return false;
            };
            let fixup = &self.target.fixups()[kind.index()];
            let reach = fixup.reach().min()..=fixup.reach().max();
            self.offset_in(section, target)
                .is_some_and(|target| !reach.contains(&fixup.displacement(address, target)))
        })
    }

    pub(super) fn final_constant(&mut self, value: Expr) -> Option<i64> {
        self.symbols.evaluate(value).ok()?.as_constant()
    }

    /// Where `value` points in `section`. A plain number counts from the section's start.
    pub(super) fn offset_in(&mut self, section: usize, value: Expr) -> Option<u64> {
        let value = self.symbols.evaluate(value).ok()?;
        match self.symbols.address(value) {
            Some((home, offset)) => (home == section).then_some(offset),
            None => value.as_constant().map(|offset| offset as u64),
        }
    }
}
