//! Moves into, out of and between runs of vector registers, which may overlap.

use smallvec::SmallVec;
use tombolo_aarch64_isa::opcode::{EOR_16B, MOV_16B};
use tombolo_aarch64_isa::reg;
use tombolo_frame::Emitter;
use tombolo_target::Reg;

/// Makes `moves`, each a destination and a source, as if all at once.
pub(super) fn move_all(moves: impl Iterator<Item = (Reg, Reg)>, out: &mut Emitter<'_>) {
    let whole = |half| reg::vector(reg::number(half));
    let mut moves: SmallVec<[_; 4]> = moves.map(|(to, from)| (whole(to), whole(from))).collect();
    loop {
        moves.retain(|(to, from)| to != from);
        if let Some(free) = moves.iter().position(|it| moves.iter().all(|other| other.1 != it.0)) {
            let (to, from) = moves.remove(free);
            out.emit(MOV_16B, &[to.into(), from.into()]);
            continue;
        }
        // Only cycles are left, and no vector register is kept back to break one.
        let Some((a, b)) = moves.pop() else { return };
        for to in [a, b, a] {
            out.emit(EOR_16B, &[to.into(), a.into(), b.into()]);
        }
        moves.iter_mut().filter(|it| it.1 == a).for_each(|it| it.1 = b);
    }
}
