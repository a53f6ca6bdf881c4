//! The short and long forms of SuperH's branches, calls, literal loads and jump tables.
//!
//! | | Near | Further | Anywhere |
//! |---|---|---|---|
//! | Conditional | `bt` | `bf` around a jump | |
//! | Jump | `bra` | `mov.w`, `braf` | `mov.l`, `braf` |
//! | Call | `bsr` | | `mov.l`, and `jsr` or, at any address, `bsrf` |
//! | Jump table | bytes | words | longs |
//!
//! SH-1 has no `braf`, and uses `jmp`.

mod atomic;
mod linkage;

pub(crate) use atomic::UPDATES;
use tombolo_machopt::{Arg, Form, Relaxation, Site, SlotSource};
use tombolo_mc::{Modifier, Width};
use tombolo_mir::{Constant, pseudo::JUMP};
use tombolo_superh_isa::opcode::*;
use tombolo_superh_isa::reg::{R0, R15, units};
use tombolo_superh_isa::{AtomicModel, Cpu, Variant};
use tombolo_target::{Opcode, Reg, RegSet};

use crate::frame::general;
use crate::pseudo::*;

/// A word that no SuperH defines.
const UNDEFINED_INSTRUCTION: i64 = 0xfffd;

/// SuperH's [`Relaxation`].
#[derive(Clone, Copy, Debug)]
pub struct Forms {
    cpu: Cpu,
    atomic_model: AtomicModel,
}

impl Relaxation for Forms {
    fn instruction_alignment(&self) -> u32 {
        2
    }

    fn form(&self, site: &Site<'_>, rank: u32, out: &mut Form) -> bool {
        let reg = || site.inst.operands()[0].as_physical().expect("a physical register");
        match (site.inst.opcode(), rank) {
            (BT | BF, 0) => short_branch(site, out),
            (BT | BF, _) => return self.long_branch(site, rank - 1, out),
            (JUMP, _) => return self.jump(site, site.slot.is_some(), rank, out),
            (LOAD_CONSTANT, 0) => load_constant(site, reg(), out),
            (CALL, 0) => delayed(BSR, Arg::Destination, site.slot.is_some(), out),
            (CALL, 1) | (CALL_PLT, 0) => long_call(site, [JSR, BSRF], out),
            (TAIL_CALL, 0) => delayed(BRA, Arg::Destination, site.slot.is_some(), out),
            (TAIL_CALL, 1) => long_call(site, [JMP, BRAF], out),
            (TAIL_JUMP, 0) => delayed(JMP, reg().into(), site.slot.is_some(), out),
            (JUMP_TABLE, 0..4) => self.jump_table(site, reg(), rank, out),
            (TRAP, 0) => _ = out.trap().data(Width::Bits16, UNDEFINED_INSTRUCTION),
            (TRAP_UNLESS, 0) => {
                let skip = out.mark();
                out.inst(BT, &[skip.into()])
                    .trap()
                    .data(Width::Bits16, UNDEFINED_INSTRUCTION)
                    .place(skip);
            }
            (INTERRUPT_RETURN, 0) => {
                match site.inst.operands().first().and_then(|it| it.as_imm()) {
                    Some(number) => _ = out.inst(TRAPA, &[Arg::Imm(number)]),
                    None => _ = out.inst(RTE, &[]).inst(NOP, &[]),
                }
            }
            (POINT_AT_SINGLE, 0) => _ = out.inst(MOVA, &[Arg::Literal(Width::Bits32)]),
            (POINT_AT_DOUBLE, 0) => _ = out.inst(MOVA, &[Arg::Literal(Width::Bits64)]),
            (ATOMIC_UPDATE | ATOMIC_EXCHANGE, 0) => atomic::form(self.atomic_model, site.inst, out),
            (_, 0) => return linkage::form(site.inst, out),
            _ => return false,
        }
        true
    }
}

impl Forms {
    /// The forms of a variant.
    pub fn new(variant: Variant) -> Self {
        Self { cpu: variant.cpu(), atomic_model: variant.atomic_model() }
    }

    /// The opposite branch around the jump of this rank.
    fn long_branch(&self, site: &Site<'_>, rank: u32, out: &mut Form) -> bool {
        let (opposite, delayed) = if site.inst.opcode() == BT { (BF, BF_S) } else { (BT, BT_S) };
        let skip = out.mark();
        let serves_both = site.slot == Some(SlotSource::Next)
            || site.slot == Some(SlotSource::Before) && site.is_small;
        if serves_both && rank == 0 {
            // One instruction is both the slot of the jump and the target of the branch.
            out.inst(opposite, &[skip.into()]).entry().inst(BRA, &[Arg::Destination]);
            out.place(skip).slot();
            return true;
        }
        let jump_takes_slot = site.slot == Some(SlotSource::Destination);
        if site.slot.is_some() && !jump_takes_slot {
            out.inst(delayed, &[skip.into()]).slot();
        } else {
            out.inst(opposite, &[skip.into()]);
        }
        let exists = self.jump(site, jump_takes_slot, rank, out);
        out.place(skip);
        exists
    }

    fn jump(&self, site: &Site<'_>, mut has_slot: bool, rank: u32, out: &mut Form) -> bool {
        let has_braf = self.cpu.has(BRAF);
        let (load, width) = match rank {
            0 => {
                delayed(BRA, Arg::Destination, has_slot, out.entry());
                return true;
            }
            1 if has_braf => (LOAD_W_PC, Width::Bits16),
            1 | 2 => (LOAD_L_PC, Width::Bits32),
            _ => return false,
        };
        let free = first_among(site.dead - site.slot_reads);
        out.entry();
        if free.is_none() {
            if std::mem::take(&mut has_slot) {
                out.slot();
            }
            out.inst(STORE_L_DEC, &[R0.into(), R15.into()]);
        }
        let (scratch, literal, from) = (free.unwrap_or(R0).into(), out.mark(), out.mark());
        let transfer = if has_braf { BRAF } else { JMP };
        out.inst(load, &[literal.into(), scratch]);
        if free.is_some() {
            delayed(transfer, scratch, has_slot, out);
        } else {
            out.inst(transfer, &[scratch]).inst(LOAD_L_INC, &[R15.into(), scratch]);
        }
        out.place(from);
        if width == Width::Bits32 {
            out.align(4);
        }
        out.place(literal);
        if has_braf {
            out.distances(from, width);
        } else {
            out.addresses(width);
        }
        true
    }

    /// The ranks have entries of signed bytes, unsigned bytes, words and longs.
    fn jump_table(&self, site: &Site<'_>, index: Reg, rank: u32, out: &mut Form) {
        let (index, table, after) = (Arg::Reg(index), out.mark(), out.mark());
        let is_unsigned = rank == 1;
        out.inst(MOVA, &[table.into()]);
        let (load, width) = match rank {
            0 | 1 => (LOAD_B_INDEX, Width::Bits8),
            2 => {
                out.inst(ADD, &[index, index]);
                (LOAD_W_INDEX, Width::Bits16)
            }
            _ => {
                out.inst(SHLL2, &[index]);
                (LOAD_L_INDEX, Width::Bits32)
            }
        };
        out.inst(load, &[index, index]);
        if is_unsigned {
            out.inst(EXTU_B, &[index, index]);
        }
        let (transfer, from) = if self.cpu.has(BRAF) { (BRAF, after) } else { (JMP, table) };
        if transfer == JMP {
            out.inst(ADD, &[R0.into(), index]);
        }
        delayed(transfer, index, site.slot.is_some(), out);
        out.place(after).align(4).place(table);
        if is_unsigned {
            out.forward_distances(from, width);
        } else {
            out.distances(from, width);
        }
    }
}

/// The lowest general register among `set`.
fn first_among(set: RegSet) -> Option<Reg> {
    general().find(|&reg| set.contains(units(reg)))
}

/// A delayed instruction, with the site's slot or with a `nop`.
fn delayed(opcode: Opcode, operand: Arg, has_slot: bool, out: &mut Form) {
    out.inst(opcode, &[operand]);
    if has_slot {
        out.slot();
    } else {
        out.inst(NOP, &[]);
    }
}

fn short_branch(site: &Site<'_>, out: &mut Form) {
    let plain = site.inst.opcode();
    let delayed = if plain == BT { BT_S } else { BF_S };
    match site.slot {
        None | Some(SlotSource::Next) => out.entry().inst(plain, &[Arg::Destination]).slot(),
        // No larger, and other branches can hop through it.
        Some(SlotSource::Before) if site.is_small => {
            out.slot().entry().inst(plain, &[Arg::Destination])
        }
        Some(_) => out.entry().inst(delayed, &[Arg::Destination]).slot(),
    };
}

fn load_constant(site: &Site<'_>, to: Reg, out: &mut Form) {
    match site.constant {
        Some(&Constant::Number(number)) if i16::try_from(number as i32).is_ok() => {
            out.inst(LOAD_W_PC, &[Arg::Literal(Width::Bits16), to.into()])
        }
        _ => out.inst(LOAD_L_PC, &[Arg::Literal(Width::Bits32), to.into()]),
    };
}

/// A call or a jump through a literal: an address, or in position-independent code a distance.
fn long_call(site: &Site<'_>, [absolute, relative]: [Opcode; 2], out: &mut Form) {
    let after = site.is_position_independent.then(|| out.mark());
    let modifier =
        if site.inst.opcode() == CALL_PLT { Modifier::Plt } else { Modifier::PcRelative };
    let (transfer, literal) = match after {
        Some(after) => (relative, Arg::Distance(Width::Bits32, modifier, after)),
        None => (absolute, Arg::Literal(Width::Bits32)),
    };
    let through =
        |scratch: Reg, out: &mut Form| _ = out.inst(LOAD_L_PC, &[literal, scratch.into()]);
    if let Some(scratch) = first_among(site.dead - site.slot_reads) {
        through(scratch, out);
        delayed(transfer, scratch.into(), site.slot.is_some(), out);
    } else if let Some(scratch) = first_among(site.dead) {
        through(scratch, out.slot());
        delayed(transfer, scratch.into(), false, out);
    } else {
        through(R0, out.slot().inst(STORE_L_DEC, &[R0.into(), R15.into()]));
        out.inst(transfer, &[R0.into()]).inst(LOAD_L_INC, &[R15.into(), R0.into()]);
    }
    after.into_iter().for_each(|after| _ = out.place(after));
}
