//! The toy's branches, and the forms that they and its calls take as distances grow.

use tombolo_machopt::{Arg, BranchInfo, Form, Relaxation, Site, Tuning};
use tombolo_mc::Width;
use tombolo_mir::pseudo::JUMP;
use tombolo_mir::{Constant, Function, Inst, Operand};
use tombolo_target::{Flags, Opcode, Reg, Row};

use super::Toy;
use super::opcode::*;
use super::pseudo::{CALL, JUMP_TABLE, LOAD_CONSTANT, TAIL_CALL};
use super::reg::{R0, R1, R2, R3, units};

impl BranchInfo for Toy {
    fn invert(&self, branch: &Inst) -> Inst {
        Inst::new(opposite(branch.opcode()), branch.operands())
    }

    fn nop(&self) -> Opcode {
        NOP
    }

    fn has_slot(&self, branch: &Inst) -> bool {
        branch.opcode() == JUMP
    }
}

impl Tuning for Toy {
    fn number(&self, function: &Function, inst: &Inst) -> Option<i64> {
        match (inst.opcode(), inst.operands()) {
            (MOV_IMM, &[_, Operand::Imm(number)]) => Some(number.into()),
            (LOAD_CONSTANT, &[_, Operand::Constant(id)]) => match *function.constant(id) {
                Constant::Number(number) => Some(number),
                _ => None,
            },
            _ => None,
        }
    }

    fn latency(&self, row: &Row) -> u32 {
        if row.has(Flags::LOADS) { 2 } else { 1 }
    }
}

impl Relaxation for Toy {
    fn instruction_alignment(&self) -> u32 {
        2
    }

    fn form(&self, site: &Site<'_>, rank: u32, out: &mut Form) -> bool {
        let output = || site.inst.operands()[0].as_physical().expect("a physical output");
        match (site.inst.opcode(), rank) {
            (JUMP, 0) => delayed(site, GOTO, Arg::Destination, out.entry()),
            (JUMP, 1) => far_jump(site, out),
            (branch @ (IF_SET | IF_CLEAR), 0) => _ = out.inst(branch, &[Arg::Destination]),
            // A jump that must save a register is too long to be skipped by a branch.
            (branch @ (IF_SET | IF_CLEAR), 2) if dead_register(site).is_none() => {
                let (far, after) = (out.mark(), out.mark());
                out.inst(branch, &[far.into()]).inst(GOTO, &[after.into()]).inst(NOP, &[]);
                far_jump(site, out.place(far));
                out.place(after);
            }
            (branch @ (IF_SET | IF_CLEAR), 1 | 2) => {
                let after = out.mark();
                out.inst(opposite(branch), &[after.into()]);
                if rank == 1 {
                    delayed(site, GOTO, Arg::Destination, out.entry());
                } else {
                    far_jump(site, out);
                }
                out.place(after);
            }
            (CALL, 0) => delayed(site, CALL_NEAR, Arg::Destination, out),
            (CALL, 1) => through_r3(site, CALL_REG, out),
            (TAIL_CALL, 0) => delayed(site, GOTO, Arg::Destination, out),
            (TAIL_CALL, 1) => through_r3(site, GOTO_REG, out),
            (LOAD_CONSTANT, 0) => _ = out.inst(LOAD_LITERAL, &[output().into(), LITERAL_WORD]),
            (JUMP_TABLE, 0) => jump_table(output(), out),
            _ => return false,
        }
        true
    }
}

const LITERAL_WORD: Arg = Arg::Literal(Width::Bits32);

fn opposite(branch: Opcode) -> Opcode {
    if branch == IF_SET { IF_CLEAR } else { IF_SET }
}

fn delayed(site: &Site<'_>, opcode: Opcode, operand: Arg, out: &mut Form) {
    out.inst(opcode, &[operand]);
    match site.slot {
        Some(_) => out.slot(),
        None => out.inst(NOP, &[]),
    };
}

fn through_r3(site: &Site<'_>, opcode: Opcode, out: &mut Form) {
    let load = [R3.into(), LITERAL_WORD];
    if site.slot_reads.intersects(units(&[R3])) {
        out.slot().inst(LOAD_LITERAL, &load).inst(opcode, &[R3.into()]).inst(NOP, &[]);
    } else {
        delayed(site, opcode, R3.into(), out.inst(LOAD_LITERAL, &load));
    }
}

fn dead_register(site: &Site<'_>) -> Option<Reg> {
    [R3, R2, R1, R0].into_iter().find(|&reg| site.dead.contains(units(&[reg])))
}

/// Goes through a dead register, or else through one that the delay slot restores.
fn far_jump(site: &Site<'_>, out: &mut Form) {
    let dead = dead_register(site);
    let (reg, address) = (dead.unwrap_or(R3).into(), out.mark());
    out.slot();
    if dead.is_none() {
        out.inst(PUSH, &[reg]);
    }
    out.inst(LOAD_LITERAL, &[reg, address.into()]).inst(GOTO_REG, &[reg]);
    match dead {
        Some(_) => out.inst(NOP, &[]),
        None => out.inst(POP, &[reg]),
    };
    out.align(4).place(address).addresses(Width::Bits32);
}

fn jump_table(index: Reg, out: &mut Form) {
    let (index, base, table) = (index.into(), R3.into(), out.mark());
    out.inst(ADD, &[index; 3]).inst(ADD, &[index; 3]);
    out.inst(ADDRESS, &[base, table.into()]).inst(ADD, &[base, base, index]);
    out.inst(LOAD, &[base, base, Arg::Imm(0)]).inst(GOTO_REG, &[base]).inst(NOP, &[]);
    out.align(4).place(table).addresses(Width::Bits32);
}
