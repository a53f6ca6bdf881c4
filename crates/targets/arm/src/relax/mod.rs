//! The forms of ARM's branches, jump tables and loads from pools.
//!
//! A branch reaches 32 MiB, and beyond that the linker adds a veneer to a call. So only jump tables
//! have more than one form.

mod atomic;

pub(crate) use atomic::UPDATES;
use tombolo_arm_isa::modifier::GOT_RELATIVE;
use tombolo_arm_isa::opcode::*;
use tombolo_arm_isa::operand::{self, Condition, Shift};
use tombolo_arm_isa::reg::PC;
use tombolo_machopt::{Arg, Form, Relaxation, Site};
use tombolo_mc::{Modifier, Width};
use tombolo_mir::{Constant, pseudo::JUMP};
use tombolo_target::Opcode;

use crate::inst::{Bank, condition_of, immediate, inverse, physical};
use crate::pseudo::*;

const ALWAYS: Arg = test(Condition::Always);

const fn test(condition: Condition) -> Arg {
    Arg::Imm(condition as i32)
}

/// ARM's [`Relaxation`].
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Forms;

impl Relaxation for Forms {
    fn instruction_alignment(&self) -> u32 {
        4
    }

    fn form(&self, site: &Site<'_>, rank: u32, out: &mut Form) -> bool {
        let first = || Arg::Reg(physical(site.inst, 0));
        let condition = || condition_of(site.inst).expect("a condition");
        match site.inst.opcode() {
            JUMP_DISTANCE => return jump_by_distance(site, rank + u32::from(!site.is_small), out),
            _ if rank > 0 => return false,
            JUMP => out.inst(B, &[Arg::Destination]),
            B_IF => out.inst(B_IF, &[test(condition()), Arg::Destination]),
            TAIL_CALL if site.constant.is_some() => out.inst(B, &[Arg::Constant(None)]),
            TAIL_CALL => out.inst(BX, &[ALWAYS, first()]),
            RETURN_IF => out.inst(RETURN, &[test(condition())]),
            POP_RETURN_IF => {
                out.inst(POP_RETURN, &[test(condition()), Arg::Imm(immediate(site.inst, 1))])
            }
            JUMP_TABLE => {
                let (index, scale) = (physical(site.inst, 1), Arg::Imm(Shift::Lsl.by(2) as i32));
                out.inst(JUMP_LOAD, &[ALWAYS, PC.into(), index.into(), scale]);
                out.inst(NOP, &[]).addresses(Width::Bits32)
            }
            LOAD_CONSTANT => {
                let (opcode, width) = match Bank::of(physical(site.inst, 0)) {
                    Bank::General => (LDR_LITERAL, Width::Bits32),
                    Bank::Single => (VLDR_LITERAL_S, Width::Bits32),
                    _ => (VLDR_LITERAL_D, Width::Bits64),
                };
                out.inst(opcode, &[ALWAYS, first(), Arg::Literal(width)])
            }
            THREAD_OFFSET => {
                let offset = Arg::Modified(Width::Bits32, Modifier::TlsLocalExec);
                out.inst(LDR_LITERAL, &[ALWAYS, first(), offset])
            }
            ADDRESS_BY_PC => relative(site, Modifier::PcRelative, ADD_PC, out),
            ADDRESS_FROM_GOT => relative(site, GOT_RELATIVE, LDR_PC, out),
            INITIAL_EXEC => relative(site, Modifier::TlsInitialExec, LDR_PC, out),
            GENERAL_DYNAMIC => relative(site, Modifier::TlsGeneralDynamic, ADD_PC, out),
            STOP => out.trap().inst(TRAP, &[]),
            STOP_IF => {
                let skip = out.mark();
                out.inst(B_IF, &[test(inverse(condition())), skip.into()]);
                out.trap().inst(TRAP, &[]).place(skip)
            }
            _ => return atomic::form(site.inst, out),
        };
        true
    }
}

/// Loads a distance, and has `opcode` add the PC to it.
///
/// The PC then reads as 4 bytes past the end of the form. Selection has taken those off an address,
/// but a routine's name has no offset.
fn relative<'f>(
    site: &Site<'_>,
    modifier: Modifier,
    opcode: Opcode,
    out: &'f mut Form,
) -> &'f mut Form {
    let (to, end) = (Arg::Reg(physical(site.inst, 0)), out.mark());
    out.inst(LDR_LITERAL, &[ALWAYS, to, Arg::Distance(Width::Bits32, modifier, end)]);
    out.inst(opcode, &[ALWAYS, to, to]);
    if !matches!(site.constant, Some(Constant::Address(..))) {
        out.inst(NOP, &[]);
    }
    out.place(end)
}

/// The ranks have entries of halves and of words.
fn jump_by_distance(site: &Site<'_>, rank: u32, out: &mut Form) -> bool {
    let [base, entry, index] = [0, 1, 3].map(|at| Arg::Reg(physical(site.inst, at)));
    let (table, add) = (out.mark(), Arg::Imm(operand::ADD));
    let left = |count| Arg::Imm(Shift::Lsl.by(count) as i32);
    out.inst(ADR, &[ALWAYS, base, table.into()]);
    let width = match rank {
        0 => {
            out.inst(ADD, &[ALWAYS, entry, index, index]);
            out.inst(LDRSH_INDEX, &[ALWAYS, entry, base, add, entry]);
            Width::Bits16
        }
        1 => {
            out.inst(LDR_INDEX, &[ALWAYS, entry, base, add, index, left(2)]);
            Width::Bits32
        }
        _ => return false,
    };
    out.inst(JUMP_ADD, &[ALWAYS, base, entry, left(0)]).place(table).distances(table, width);
    true
}
