//! Short copies and fills, sixteen bytes at a time.

use tombolo_ir::{Access, FunctionAttributes, Op, Type, Value};

use super::{Preparer, Values};
use crate::types::class_of;

const PIECE: i32 = 16;

impl Preparer<'_, '_> {
    /// Makes a block operation in line if it is short. The last piece may overlap the one before.
    pub(super) fn block_operation(
        &mut self,
        op: Op,
        access: Access,
        args: &[Value],
    ) -> Option<Values> {
        let ty = Type::vector(Type::I8, PIECE as u32)
            .filter(|&ty| class_of(self.variant, ty).is_some())?;
        let is_small = self.editor.function().attributes().contains(FunctionAttributes::SMALL);
        let limit = PIECE * if is_small { 3 } else { 8 };
        let size = i32::try_from(self.editor.as_number(args[2])?).ok();
        let size = size.filter(|size| (PIECE..=limit).contains(size) && access.is_plain())?;
        let offsets = (0..size).step_by(PIECE as usize).map(|offset| offset.min(size - PIECE));
        // Everything is read before anything is overwritten.
        let pieces: Vec<Value> = match op {
            Op::MemSet(_) => {
                let pattern = match self.editor.as_number(args[1]) {
                    Some(_) => {
                        self.editor.function_mut().vector_constant(ty, &[args[1]; PIECE as usize])
                    }
                    None => self.editor.emit_exactly(Op::Splat, &args[1..2], &[ty]).at(0),
                };
                offsets.clone().map(|_| pattern).collect()
            }
            _ => offsets
                .clone()
                .map(|offset| self.editor.load(ty, args[1], offset, access))
                .collect(),
        };
        offsets
            .zip(pieces)
            .for_each(|(offset, piece)| self.editor.store(piece, args[0], offset, access));
        Some(Values::new())
    }
}
