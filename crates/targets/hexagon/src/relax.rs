//! The forms of branches, and of the pseudo-instructions that last until emission.

use tombolo_hexagon_isa::opcode::*;
use tombolo_hexagon_isa::{form, reg};
use tombolo_machopt::{Arg, Form, Relaxation, Site};
use tombolo_mc::Width;
use tombolo_mir as mir;
use tombolo_target::Opcode;

use crate::pseudo::*;

/// Hexagon's [`Relaxation`].
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Forms;

/// An address that is neither aligned nor mapped, which LLVM also loads from to stop a program.
const BAD_ADDRESS: u32 = 0xbadc_0fee;

impl Relaxation for Forms {
    fn instruction_alignment(&self) -> u32 {
        4
    }

    fn form(&self, site: &Site<'_>, rank: u32, out: &mut Form) -> bool {
        let opcode = site.inst.opcode();
        let reg = |index: usize| {
            Arg::Reg(site.inst.operands()[index].as_physical().expect("a physical register"))
        };
        let anywhere = Arg::Constant(None);
        match (opcode, rank) {
            (JUMP_IF | JUMP_IF_NOT, 0 | 1) => {
                out.inst(if rank == 0 { NEAR } else { IN_REACH }, &[Arg::Destination]);
                out.inst(opcode, &[reg(0), anywhere])
            }
            (JUMP_IF | JUMP_IF_NOT, 2) => out
                .inst(form::extended(opcode).expect("a jump can be extended"), &[reg(0), anywhere]),
            (mir::pseudo::JUMP, 0) => out.inst(JUMP, &[Arg::Destination]),
            (mir::pseudo::JUMP, 1) => out.inst(JUMP_EXT, &[anywhere]),
            (TAIL_CALL, 0) => out.inst(JUMP, &[anywhere]),
            (TAIL_JUMP, 0) => out.inst(JUMPR, &[reg(0)]),
            (START_LOOP, 0) => match site.inst.operands()[0].as_imm() {
                Some(trips) => out.inst(LOOP0_IMM, &[Arg::Imm(0), Arg::Imm(trips)]),
                None => out.inst(LOOP0, &[Arg::Imm(0), reg(0)]),
            },
            (LOOP_TOP, 0) => out.inst(LOOP_TOP, &[]),
            (END_LOOP, 0) => out.inst(LOOP_PADDING, &[]).inst(ENDLOOP0, &[]),
            (LEAVE_IF, 0) => {
                let index = site.inst.operands()[1].as_imm().expect("the opcode of a return");
                out.inst(Opcode::new(index as u16), &[reg(0)])
            }
            (TRAP, 0) => out
                .trap()
                .inst(LOAD_D_ABS, &[reg::R1_0.into(), Arg::Imm(BAD_ADDRESS.cast_signed())]),
            (JUMP_TABLE, 0) => jump_table(reg(0), reg(2), site.is_position_independent, out),
            (COMPARE_EXCHANGE, 0) => compare_exchange([0, 1, 2, 3, 4].map(reg), out),
            _ => return false,
        };
        true
    }
}

fn jump_table(scratch: Arg, index: Arg, is_relative: bool, out: &mut Form) -> &mut Form {
    let table = out.mark();
    if is_relative {
        out.inst(ADD_PC_EXT, &[scratch, table.into()])
            .inst(LOAD_W_INDEX, &[index, scratch, index, Arg::Imm(2)])
            .inst(ADD, &[scratch, scratch, index])
            .inst(JUMPR, &[scratch])
            .place(table)
            .distances(table, Width::Bits32)
    } else {
        out.inst(LOAD_W_ABS_INDEX, &[scratch, index, Arg::Imm(2), table.into()])
            .inst(JUMPR, &[scratch])
            .place(table)
            .addresses(Width::Bits32)
    }
}

fn compare_exchange(
    [old, predicate, address, expected, new]: [Arg; 5],
    out: &mut Form,
) -> &mut Form {
    let (again, done) = (out.mark(), out.mark());
    out.place(again)
        .inst(LOAD_W_LOCKED, &[old, address])
        .inst(CMP_EQ, &[predicate, old, expected])
        .inst(JUMP_IF_NOT, &[predicate, done.into()])
        .inst(STORE_W_LOCKED, &[address, predicate, new])
        .inst(JUMP_IF_NOT, &[predicate, again.into()])
        .place(done)
}
