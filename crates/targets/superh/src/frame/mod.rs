//! SuperH's frames, copies and slot accesses. Nothing here writes T, MACH or MACL unless it is asked to.

mod access;
mod float;
mod prologue;

use tombolo_frame::{Access, Emitter, Frame, FrameError, FrameLowering};
use tombolo_mir::{Effect, Function, Inst, Machine, Operand};
use tombolo_superh_isa::opcode::*;
use tombolo_superh_isa::reg::{DR0, DR14, FR0, FR15, GBR, MACH, MACL, PR, R0, R8, R15, VBR, units};
use tombolo_superh_isa::{FpuMode, Variant};
use tombolo_target::{ImmediateRange, Opcode, Reg, RegSet};

use self::access::with_scratch;
use crate::precision;
use crate::pseudo::{CALL, INTERRUPT_RETURN, TAIL_CALL, TAIL_JUMP};

/// The attributes of interrupt handlers, by GCC's names.
pub(crate) mod attribute {
    /// It is entered by `trapa`, and preserves only what any function does.
    pub(crate) const TRAPA_HANDLER: &str = "trapa_handler";
    pub(crate) const NOSAVE_LOW_REGS: &str = "nosave_low_regs";
    /// It returns with `trapa` of this number.
    pub(crate) const TRAP_EXIT: &str = "trap_exit";
    /// It runs on the stack that the variable with this name points at.
    pub(crate) const SP_SWITCH: &str = "sp_switch";
    pub(crate) const ALL: [&str; 4] = [TRAPA_HANDLER, NOSAVE_LOW_REGS, TRAP_EXIT, SP_SWITCH];
}

/// The registers that are reached through a general one: how to read each, and how to write it.
const SPECIAL: [(Reg, Opcode, Opcode); 5] = [
    (PR, STS_PR, LDS_PR),
    (MACH, STS_MACH, LDS_MACH),
    (MACL, STS_MACL, LDS_MACL),
    (GBR, STC_GBR, LDC_GBR),
    (VBR, STC_VBR, LDC_VBR),
];

/// SuperH's [`FrameLowering`].
#[derive(Clone, Copy, Debug)]
pub struct Frames {
    variant: Variant,
}

impl Frames {
    /// The frames of a variant.
    pub fn new(variant: Variant) -> Self {
        Self { variant }
    }
}

impl FrameLowering for Frames {
    fn return_address(&self) -> RegSet {
        units(PR)
    }

    fn prepare(&self, machine: &Machine, function: &mut Function) {
        if self.variant.fpu_mode() != FpuMode::Soft {
            precision::place_switches(machine, self.variant.fpu_mode(), function);
        }
    }

    fn saves(&self, function: &Function, written: RegSet) -> RegSet {
        prologue::saves(&self.variant, function, written)
    }

    fn prologue(&self, frame: &Frame, out: &mut Emitter<'_>) -> Result<(), FrameError> {
        prologue::prologue(&self.variant, frame, out)
    }

    fn epilogue(&self, frame: &Frame, out: &mut Emitter<'_>) -> Result<(), FrameError> {
        prologue::epilogue(frame, out)
    }

    fn return_instruction(&self) -> Inst {
        Inst::new(RTS, &[])
    }

    fn interrupt_return(&self, function: &Function) -> Result<Inst, FrameError> {
        let mut inst = Inst::new(INTERRUPT_RETURN, &[]);
        if let Some(text) = function.attribute(attribute::TRAP_EXIT) {
            let refusal = |_| FrameError::Unsupported(format!("`trap_exit({text})`"));
            inst.push(Operand::Imm(text.parse::<u8>().map_err(refusal)?.into()));
        }
        Ok(inst)
    }

    fn expand(&self, inst: &Inst, out: &mut Emitter<'_>) -> Result<bool, FrameError> {
        Ok(float::expand(&self.variant, inst, out))
    }

    fn tail_call(&self, call: &Inst) -> Option<Vec<Inst>> {
        let (&callee, rest) = call.operands().split_first()?;
        let is_input =
            |operand: &Operand| operand.as_reg().is_some_and(|it| it.effect == Effect::Use);
        let inputs = rest.iter().copied().filter(is_input);
        // The epilogue restores R8 and up, and a long jump needs one of the others.
        let is_unused = |&reg: &Reg| inputs.clone().all(|input| input.as_physical() != Some(reg));
        let scratch = general().take(R8.index()).find(is_unused)?;
        if inputs
            .clone()
            .any(|input| input.as_physical().is_some_and(|reg| (R8..=R15).contains(&reg)))
        {
            return None;
        }
        let mut insts = Vec::with_capacity(2);
        let mut jump = match (call.opcode(), callee.as_physical()) {
            (CALL, _) => Inst::new(TAIL_CALL, &[callee]),
            (JSR, Some(reg)) if reg < R8 => Inst::new(TAIL_JUMP, &[reg.into()]),
            (JSR, Some(reg)) => {
                insts.push(Inst::from_row(MOV, row(MOV), &[reg.into(), scratch.into()]));
                Inst::new(TAIL_JUMP, &[scratch.into()])
            }
            _ => return None,
        };
        inputs.chain([PR.into()]).for_each(|input| jump.push(input));
        insts.push(jump);
        Some(insts)
    }

    fn copy(&self, to: Reg, from: Reg, out: &mut Emitter<'_>) -> Result<(), FrameError> {
        let special = |reg, out: &Emitter<'_>| {
            SPECIAL
                .into_iter()
                .find(|it| it.0 == reg)
                .ok_or_else(|| unsupported("copying", reg, out))
        };
        match (is_general(to), is_general(from)) {
            _ if is_single(to) || is_double(to) => {
                for (to, from) in float::singles(to).zip(float::singles(from)) {
                    out.emit(FMOV, &[from.into(), to.into()]);
                }
            }
            (true, true) => out.emit(MOV, &[from.into(), to.into()]),
            (true, false) => out.emit(special(from, out)?.1, &[to.into()]),
            (false, true) => out.emit(special(to, out)?.2, &[from.into()]),
            (false, false) => {
                let (read, write) = (special(from, out)?.1, special(to, out)?.2);
                with_scratch(R0, out, |scratch, _, out| {
                    out.emit(read, &[scratch.into()]);
                    out.emit(write, &[scratch.into()]);
                });
            }
        }
        Ok(())
    }

    fn address(
        &self,
        to: Reg,
        base: Reg,
        offset: i64,
        out: &mut Emitter<'_>,
    ) -> Result<(), FrameError> {
        access::address(to, base, offset, out);
        Ok(())
    }

    fn reach(&self, reg: Reg) -> ImmediateRange {
        if is_general(reg) { access::REACH } else { ImmediateRange::new(0, 0) }
    }

    fn access(&self, access: Access, out: &mut Emitter<'_>) -> Result<(), FrameError> {
        match access.reg {
            reg if is_general(reg) => access::word(access, out),
            reg if is_single(reg) || is_double(reg) => float::access(&self.variant, access, out),
            reg => return Err(unsupported("a stack slot for", reg, out)),
        }
        Ok(())
    }
}

/// R0 to R15.
pub(crate) fn general() -> impl DoubleEndedIterator<Item = Reg> {
    (0..=R15.index() as u8).map(Reg::new)
}

/// Whether `reg` is one of R0 to R15.
pub(crate) fn is_general(reg: Reg) -> bool {
    reg <= R15
}

/// Whether `reg` is one of FR0 to FR15.
pub(crate) fn is_single(reg: Reg) -> bool {
    (FR0..=FR15).contains(&reg)
}

/// Whether `reg` is one of DR0 to DR14.
pub(crate) fn is_double(reg: Reg) -> bool {
    (DR0..=DR14).contains(&reg)
}

/// The upper and the lower half of a pair.
pub(crate) fn halves(double: Reg) -> [Reg; 2] {
    [0, 1].map(|half| Reg::at(FR0.index() + 2 * (double.index() - DR0.index()) + half))
}

fn unsupported(what: &str, reg: Reg, out: &Emitter<'_>) -> FrameError {
    FrameError::Unsupported(format!("{what} {}", out.machine().registers()[reg.index()].name()))
}
