//! Bundles: reading one, and widening it during layout.

use alloc::vec::Vec;

use tombolo_target::{FixupKind, Resolution};

use super::Operands;
use super::cursor::Cursor;
use super::parser::Parser;
use super::program::{Fragment, ItemKind, Program, Tail};
use super::source::Location;
use super::syntax::Result;
use crate::codec::bundle_of;
use crate::{Expr, Inst, Operand};

impl Parser<'_> {
    /// Reads the bundle at `location`, and gives it with its size.
    pub(super) fn parse_bundle(
        &mut self,
        cursor: &mut Cursor<'_>,
        location: Location,
    ) -> Result<(Vec<Inst>, u64)> {
        cursor.position = location.offset as usize;
        let (target, mut insts) = (self.program.target, Vec::new());
        target.parse_bundle(&mut Operands::new(cursor, &mut self.program, location), &mut insts)?;
        if insts.is_empty() {
            return Err(location.error("a bundle needs an instruction"));
        }
        let bundle = bundle_of(target, self.program.features, &insts);
        Ok((insts, bundle.map_err(|error| location.error(error))?.size()))
    }

    pub(super) fn bundle(&mut self, cursor: &mut Cursor<'_>, location: Location) -> Result<()> {
        self.flush_line();
        let (insts, size) = self.parse_bundle(cursor, location)?;
        let program = &mut self.program;
        program.used_features = program.used_features.union(program.features);
        let index = program.bundles.len() as u32;
        if insts.iter().any(|inst| program.symbolic_target(inst).is_some()) {
            program.push_tail(Tail::Bundle(index), size, location);
        } else {
            program.push(ItemKind::Bundle(index, size as u32), location);
        }
        program.bundles.push(insts);
        Ok(())
    }
}

impl Program<'_> {
    /// The PC-relative operand of `inst`, if it waits for an address.
    fn symbolic_target(&self, inst: &Inst) -> Option<(FixupKind, Expr)> {
        let rows = self.rows[inst.opcode().index()].operands();
        rows.iter().zip(inst.operands()).find_map(|(row, operand)| match *operand {
            Operand::Expr(value) => Some((row.fixup()?, value)),
            _ => None,
        })
    }

    /// Lets the target widen one instruction of the bundle that ends a fragment.
    pub(super) fn widen_bundle(&mut self, fragment: usize, bundle: usize) -> bool {
        let Fragment { section, address, fixed_size, .. } = self.fragments[fragment];
        let mut insts = core::mem::take(&mut self.bundles[bundle]);
        let is_wider = (0..insts.len()).any(|position| {
            let Some((kind, value)) = self.symbolic_target(&insts[position]) else { return false };
            let fixup = &self.target.fixups()[kind.index()];
            let is_replaceable = fixup.resolution() != Resolution::InSection
                && value.symbol.is_some_and(|symbol| self.symbols.is_exported(symbol));
            let distance = (self.offset_in(section, value).filter(|_| !is_replaceable))
                .map(|target| fixup.displacement(address.wrapping_add(fixed_size), target));
            self.target.widen(&mut insts, position, distance)
        });
        // A bundle that no longer encodes is reported on emission.
        if is_wider && let Ok(encoded) = bundle_of(self.target, self.used_features, &insts) {
            self.fragments[fragment].tail_size = encoded.size();
        }
        self.bundles[bundle] = insts;
        is_wider
    }
}
