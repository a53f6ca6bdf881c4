//! Finds the stack slots that are only accessed at known offsets, and those accesses.

use tombolo_ir::{Def, Function, Inst, Op, Slot, Type, Value};

use super::program::{Program, calls_setjmp};

/// One access to some bytes of a slot.
#[derive(Clone, Copy)]
pub(super) struct SlotAccess {
    pub(super) slot: Slot,
    pub(super) start: u32,
    pub(super) end: u32,
    /// What a load or a store moves. A copy or a fill has no type.
    pub(super) ty: Option<Type>,
    pub(super) inst: Inst,
}

/// The accesses of the slots whose address serves nothing else, in the order of the instructions.
pub(super) fn plain_accesses(function: &Function, program: &Program<'_>) -> Vec<SlotAccess> {
    // After `longjmp`, a variable has its latest value, which no edge leads from.
    if function.slots().len() == 0 || calls_setjmp(function) {
        return Vec::new();
    }
    let mut must_stay = vec![false; function.slots().len()];
    let mut accesses = Vec::new();
    for block in function.blocks() {
        for &inst in function.insts(block) {
            let args = function.args(inst);
            for (index, &arg) in args.iter().enumerate() {
                let Def::Slot(slot, offset) = function.def(arg) else { continue };
                let typed = |value: Value| {
                    Some((program.bytes(function.ty(value)), Some(function.ty(value))))
                };
                let extent = match (function.op(inst), index) {
                    (Op::Load(access), 0) if access.is_plain() => typed(function.result(inst)),
                    (Op::Store(access), 0) if access.is_plain() => typed(args[1]),
                    (Op::MemCopy(access) | Op::MemMove(access) | Op::MemSet(access), 0 | 1) => {
                        byte_count(function, args[2]).filter(|_| access.is_plain()).zip(Some(None))
                    }
                    _ => None,
                };
                let access = extent.and_then(|(size, ty)| {
                    let start = u32::try_from(offset).ok()?;
                    let end =
                        start.checked_add(size).filter(|&it| it <= function.slot(slot).size)?;
                    Some(SlotAccess { slot, start, end, ty, inst })
                });
                must_stay[slot.index()] |= access.is_none();
                accesses.extend(access);
            }
        }
        for &arg in function.edges(block).iter().flat_map(|edge| edge.args()) {
            if let Def::Slot(slot, _) = function.def(arg) {
                must_stay[slot.index()] = true;
            }
        }
    }
    accesses.retain(|access| !must_stay[access.slot.index()]);
    accesses
}

/// The size of a copy or a fill, if it is a constant of a sensible size.
pub(super) fn byte_count(function: &Function, value: Value) -> Option<u32> {
    function.as_number(value).filter(|count| (0..1 << 30).contains(count)).map(|count| count as u32)
}
