//! Branches, and the forms of whatever depends on a distance or on a constant.

use tombolo_machopt::{Arg, BranchInfo, Form, Relaxation, Site};
use tombolo_mc::Width;
use tombolo_mir::pseudo::JUMP;
use tombolo_mir::{Constant, Inst};
use tombolo_target::Opcode;

use crate::Rv32;
use crate::opcode::*;
use crate::pseudo::*;
use crate::reg::SCRATCH;

/// The site's constant or destination, which the linker fills in.
const LINKED: Arg = Arg::Constant(None);

impl BranchInfo for Rv32 {
    fn invert(&self, branch: &Inst) -> Inst {
        Inst::new(opposite(branch.opcode()), branch.operands())
    }

    fn nop(&self) -> Opcode {
        NOP
    }
}

fn opposite(branch: Opcode) -> Opcode {
    match branch {
        BEQ => BNE,
        BNE => BEQ,
        BLT => BGE,
        BGE => BLT,
        BLTU => BGEU,
        BGEU => BLTU,
        _ => unreachable!("{branch:?} is no conditional branch"),
    }
}

impl Relaxation for Rv32 {
    fn instruction_alignment(&self) -> u32 {
        4
    }

    fn form(&self, site: &Site<'_>, rank: u32, out: &mut Form) -> bool {
        let (opcode, scratch) = (site.inst.opcode(), SCRATCH.into());
        let reg = |index: usize| {
            Arg::Reg(site.inst.operands()[index].as_physical().expect("registers are allocated"))
        };
        match (opcode, rank) {
            (JUMP | TAIL_CALL, 0 | 1) => leave([J, JR_LO], rank, out),
            (CALL, 0 | 1) => leave([JAL, JALR_LO], rank, out),
            (BEQ | BNE | BLT | BGE | BLTU | BGEU, 0) => {
                out.inst(opcode, &[reg(0), reg(1), Arg::Destination])
            }
            (BEQ | BNE | BLT | BGE | BLTU | BGEU, 1 | 2) => {
                let after = out.mark();
                out.inst(opposite(opcode), &[reg(0), reg(1), after.into()]);
                leave([J, JR_LO], rank - 1, out).place(after)
            }
            (CONSTANT, 0) => constant(reg(0), site.constant, out),
            // The table follows these four instructions.
            (JUMP_TABLE, 0) => out
                .inst(HERE, &[scratch])
                .inst(ADD, &[scratch, scratch, reg(1)])
                .inst(LW, &[scratch, Arg::Imm(16), scratch])
                .inst(JR, &[scratch])
                .addresses(Width::Bits32),
            _ => return false,
        };
        true
    }
}

/// A jump or a call that reaches a megabyte at rank 0, and anywhere at rank 1.
fn leave([near, far]: [Opcode; 2], rank: u32, out: &mut Form) -> &mut Form {
    match rank {
        0 => out.inst(near, &[Arg::Destination]),
        _ => out.inst(LUI_HI, &[SCRATCH.into(), LINKED]).inst(far, &[LINKED, SCRATCH.into()]),
    }
}

fn constant<'f>(to: Arg, constant: Option<&Constant>, out: &'f mut Form) -> &'f mut Form {
    let Some(&Constant::Number(number)) = constant else {
        return out.inst(LUI_HI, &[to, LINKED]).inst(ADDI_LO, &[to, to, LINKED]);
    };
    let (upper, lower) = upper_and_lower(number);
    out.inst(LUI, &[to, Arg::Imm(upper)]);
    if lower == 0 { out } else { out.inst(ADDI, &[to, to, Arg::Imm(lower)]) }
}
