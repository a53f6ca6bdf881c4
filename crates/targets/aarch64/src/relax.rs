//! The forms of branches and jump tables, and the sequences that must stay in one piece.

use smallvec::SmallVec;
use tombolo_aarch64_isa::opcode::{self, *};
use tombolo_aarch64_isa::reg::{X0, X1, X16};
use tombolo_aarch64_isa::{Condition, modifier};
use tombolo_machopt::{Arg, BranchInfo, Form, Relaxation, Site};
use tombolo_mc::Width;
use tombolo_mir::pseudo::JUMP;
use tombolo_mir::{Inst, Operand};
use tombolo_target::Flags;

use crate::Branches;
use crate::pseudo::*;

/// AArch64's [`Relaxation`].
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Forms;

impl Relaxation for Forms {
    fn instruction_alignment(&self) -> u32 {
        4
    }

    fn form(&self, site: &Site<'_>, rank: u32, out: &mut Form) -> bool {
        let inst = site.inst;
        let part = |modifier| Arg::Constant(Some(modifier));
        let mut from_table = |page, offset| {
            let to = arg(inst, 0);
            out.inst(ADRP, &[to, part(page)]).inst(LDR_X, &[to, to, part(offset)]);
        };
        match (inst.opcode(), rank) {
            (ADDRESS_FROM_GOT, 0) => from_table(modifier::GOT, modifier::GOT_LO12),
            (THREAD_OFFSET, 0) => from_table(modifier::GOTTPREL, modifier::GOTTPREL_LO12),
            (ADDRESS, 0) => {
                let to = arg(inst, 0);
                out.inst(ADRP, &[to, Arg::Constant(None)]);
                out.inst(ADD_IMM_X, &[to, to, part(modifier::LO12)]);
            }
            (DESCRIPTOR_CALL, 0) => {
                let (descriptor, routine) = (X0.into(), X1.into());
                out.inst(ADRP, &[descriptor, part(modifier::TLSDESC)]);
                out.inst(LDR_X, &[routine, descriptor, part(modifier::TLSDESC_LO12)]);
                out.inst(ADD_IMM_X, &[descriptor, descriptor, part(modifier::TLSDESC_LO12)]);
                out.inst(TLSDESC_CALL, &[Arg::Constant(None)]).inst(BLR, &[routine]);
            }
            (JUMP, 0) => _ = out.entry().inst(B, &[Arg::Destination]),
            (TAIL_CALL, 0) => _ = out.inst(B, &[Arg::Constant(None)]),
            (CALL, 0) => _ = out.inst(BL, &[Arg::Constant(None)]),
            (TAIL_JUMP, 0) => _ = out.inst(BR, &[arg(inst, 0)]),
            (JUMP_TABLE, 0..3) => jump_table(inst, rank, out),
            (TRAP, 0) => _ = out.trap().inst(BRK, &[Arg::Imm(1)]),
            (TRAP_UNLESS, 0) => {
                let skip = out.mark();
                out.inst(B_COND, &[arg(inst, 0), skip.into()]);
                out.trap().inst(BRK, &[Arg::Imm(1)]).place(skip);
            }
            (ATOMIC_UPDATE | ATOMIC_EXCHANGE, 0) => exclusive_loop(inst, out),
            (op, 0) if is_conditional(op) => conditional(inst, Arg::Destination, out),
            (op, 1) if is_conditional(op) => {
                let skip = out.mark();
                conditional(&Branches.invert(inst), skip.into(), out);
                out.inst(B, &[Arg::Destination]).place(skip);
            }
            _ => return false,
        }
        true
    }
}

fn is_conditional(op: tombolo_target::Opcode) -> bool {
    op.index() < opcode::all().len() && opcode::row(op).has(Flags::CONDITIONAL)
}

/// An operand that is a register or a number.
fn arg(inst: &Inst, index: usize) -> Arg {
    match inst.operands()[index] {
        Operand::Imm(number) => Arg::Imm(number),
        operand => operand.as_physical().expect("a physical register").into(),
    }
}

fn conditional(branch: &Inst, to: Arg, out: &mut Form) {
    let tested = 0..opcode::row(branch.opcode()).operands().len() - 1;
    let args: SmallVec<[Arg; 3]> = tested.map(|index| arg(branch, index)).chain([to]).collect();
    out.inst(branch.opcode(), &args);
}

/// The ranks have entries of unsigned bytes, halves and words, each a distance from the table.
fn jump_table(inst: &Inst, rank: u32, out: &mut Form) {
    let (entry, index, base, table) = (arg(inst, 0), arg(inst, 2), X16.into(), out.mark());
    let (load, width) = [
        (LDRB_INDEX_W, Width::Bits8),
        (LDRSH_INDEX_X, Width::Bits16),
        (LDRSW_INDEX_X, Width::Bits32),
    ][rank as usize];
    out.inst(ADR, &[base, table.into()])
        .inst(load, &[entry, base, index, Arg::Imm((rank > 0).into())]);
    out.inst(ADD_X, &[base, base, entry]).inst(BR, &[base]).place(table);
    if rank == 0 {
        out.forward_distances(table, width)
    } else {
        out.distances(table, width)
    };
}

fn exclusive_loop(inst: &Inst, out: &mut Form) {
    let [old, mut new, address, operand] = [0, 1, 2, 3].map(|index| arg(inst, index));
    let [load, store] = [4, 5].map(|index| carried(inst.operands()[index]));
    let (again, done, status) = (out.mark(), out.mark(), X16.into());
    out.place(again).inst(load, &[old, address]);
    match (inst.opcode(), &inst.operands()[6..]) {
        (ATOMIC_EXCHANGE, &[Operand::Imm(extension)]) => {
            match extension {
                ..0 => out.inst(CMP_X, &[old, operand]),
                _ => out.inst(CMP_EXTENDED_X, &[old, operand, Arg::Imm(extension), Arg::Imm(0)]),
            };
            out.inst(B_COND, &[Arg::Imm(Condition::Ne.value()), done.into()]);
        }
        (_, &[first, ref rest @ ..]) => {
            out.inst(carried(first), &[new, old, operand]);
            rest.iter().for_each(|&step| _ = out.inst(carried(step), &[new, new]));
        }
        (_, []) => new = operand,
    }
    out.inst(store, &[status, new, address]).inst(CBNZ_W, &[status, again.into()]).place(done);
}
