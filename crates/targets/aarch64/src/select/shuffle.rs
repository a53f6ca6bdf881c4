//! Shuffles: one permuting instruction where there is one, and otherwise a look-up in a table.

use smallvec::SmallVec;
use tombolo_aarch64_isa::family::*;
use tombolo_aarch64_isa::opcode::*;
use tombolo_aarch64_isa::{Family, class};
use tombolo_ir::{Def, Type, Value};
use tombolo_mir::{Operand, VReg};

use super::Rules;
use super::emit::at;
use crate::types::{bytes_of, shape_of};

/// For each lane of the result, the lane that it takes, if that matters.
type Mask = SmallVec<[Option<u32>; 16]>;

/// Gives the lane that a lane of the result takes, among twice as many as the result has.
type Pattern = fn(u32, u32) -> u32;

const PERMUTATIONS: [(Family, Pattern); 6] = [
    (ZIP1, |lane, count| lane / 2 + lane % 2 * count),
    (ZIP2, |lane, count| (lane + count) / 2 + lane % 2 * count),
    (UZP1, |lane, _| 2 * lane),
    (UZP2, |lane, _| 2 * lane + 1),
    (TRN1, |lane, count| (lane & !1) + lane % 2 * count),
    (TRN2, |lane, count| (lane | 1) + lane % 2 * count),
];

fn follows(mask: &Mask, pattern: impl Fn(u32) -> u32) -> bool {
    mask.iter().zip(0..).all(|(taken, lane)| taken.is_none_or(|taken| taken == pattern(lane)))
}

impl Rules<'_, '_> {
    pub(super) fn shuffle(&mut self, args: &[Value], to: Type, output: VReg) {
        let ir = self.cx.ir();
        let (from, mut sources) = (ir.ty(args[0]), [args[0], args[1]]);
        let count = from.lanes();
        let lanes = if let Def::Vector(id) = ir.def(args[2]) { ir.vector(id) } else { &[] };
        let taken = |lane: usize| {
            let index = ir.as_number(*lanes.get(lane)?)? as u32;
            (ir.def(*sources.get((index / count) as usize)?) != Def::Undefined).then_some(index)
        };
        let mut mask: Mask = (0..to.lanes() as usize).map(taken).collect();
        let mut used = mask.iter().flatten().map(|index| index / count);
        let first = used.next().unwrap_or(0);
        if used.all(|source| source == first) || sources[0] == sources[1] {
            sources = [sources[first as usize]; 2];
            mask.iter_mut().flatten().for_each(|index| *index %= count);
        }
        if self.permute(&mask, sources, from, to, output).is_none() {
            self.look_up(&mask, sources, from, to, output);
        }
    }

    fn permute(
        &mut self,
        mask: &Mask,
        sources: [Value; 2],
        from: Type,
        to: Type,
        output: VReg,
    ) -> Option<()> {
        let (count, shape, is_unary) = (from.lanes(), shape_of(to)?, sources[0] == sources[1]);
        let span = if is_unary { count } else { 2 * count };
        let fits = |pattern: &dyn Fn(u32) -> u32| follows(mask, |lane| pattern(lane) % span);
        let first = mask.iter().flatten().next().copied().unwrap_or(0);
        if fits(&|lane| lane) {
            if to.bits() > from.bits() {
                self.apply(ZIP1_2D, output, &sources, &[])
            } else {
                self.copy(sources[0], output)
            }
        } else if fits(&|_| first) {
            self.apply(at(DUP_LANE, shape), output, &sources[..1], &[first.into()]);
        } else if to.bits() < from.bits() && fits(&|lane| lane + count / 2) {
            self.apply(DUP_LANE_D, output, &sources[..1], &[1]);
        } else if to.bits() != from.bits() {
            return None;
        } else if let Some((family, _)) =
            PERMUTATIONS.iter().find(|it| fits(&|lane| it.1(lane, count)))
        {
            self.apply(family.at(shape)?, output, &sources, &[]);
        } else if let Some(start) = (1..count).find(|start| fits(&|lane| lane + start)) {
            self.apply(
                at(EXT, bytes_of(to)),
                output,
                &sources,
                &[(start * from.lane().bits() / 8).into()],
            );
        } else {
            let reverses = |bits: u32| {
                bits > from.lane().bits() && fits(&|lane| lane ^ (bits / from.lane().bits() - 1))
            };
            let (family, _) =
                [(REV16, 16), (REV32, 32), (REV64, 64)].into_iter().find(|it| reverses(it.1))?;
            self.apply(family.at(shape)?, output, &sources[..1], &[]);
        }
        Some(())
    }

    fn look_up(&mut self, mask: &Mask, sources: [Value; 2], from: Type, to: Type, output: VReg) {
        let (class, size) = (self.class(output), from.lane().bits() / 8);
        let [first, second] = sources.map(|source| self.input(source));
        // An index beyond its table gives zero in `tbl`, and changes nothing in `tbx`.
        let mut indices = |start: u32| {
            let bytes = mask
                .iter()
                .flat_map(|lane| (0..size).map(move |byte| lane.unwrap_or(0) * size + byte));
            let bits = bytes
                .zip(0..)
                .map(|(index, place)| u128::from(index.wrapping_sub(start) as u8) << (8 * place));
            Operand::input(self.cx.bits(bits.sum(), class))
        };
        let low = indices(0);
        if from.bits() > 64 && sources[0] != sources[1] {
            let high = indices(16);
            let partial = self.make(at(TBL1, bytes_of(to)), class, &[first, low]);
            return self.put(at(TBX1, bytes_of(to)), output, &[partial, second, high]);
        }
        let table = if from.bits() > 64 {
            first
        } else {
            self.make(ZIP1_2D, class::QUAD, &[first, second])
        };
        self.put(at(TBL1, bytes_of(to)), output, &[table, low]);
    }
}
