//! The forms of addresses in position-independent code, and of thread-local ones.
//!
//! The linker rewrites the last three into quicker models, and knows them by their exact instructions.

use tombolo_machopt::{Arg, Form};
use tombolo_mc::Modifier;
use tombolo_mc::Width::Bits32;
use tombolo_mir::Inst;
use tombolo_superh_isa::opcode::*;
use tombolo_superh_isa::reg::{R0, R1, R4, R12};

use crate::pseudo::*;

/// Writes the only form of `inst`, if it is one of these.
pub(super) fn form(inst: &Inst, out: &mut Form) -> bool {
    let (r0, r1, r4, got) = (Arg::Reg(R0), Arg::Reg(R1), Arg::Reg(R4), Arg::Reg(R12));
    let to = inst.operands().first().and_then(|output| output.as_physical()).map_or(r0, Arg::Reg);
    let literal = |modifier| [Arg::Modified(Bits32, modifier), to];
    match inst.opcode() {
        ADDRESS_BY_GOT => out.inst(LOAD_L_PC, &literal(Modifier::GotOffset)).inst(ADD, &[got, to]),
        ADDRESS_FROM_GOT if to == r0 => {
            out.inst(LOAD_L_PC, &literal(Modifier::Got)).inst(LOAD_L_INDEX, &[got, to])
        }
        ADDRESS_FROM_GOT => out
            .inst(LOAD_L_PC, &literal(Modifier::Got))
            .inst(ADD, &[got, to])
            .inst(LOAD_L, &[to, to]),
        THREAD_OFFSET => out.inst(LOAD_L_PC, &literal(Modifier::TlsLocalExec)),
        MODULE_OFFSET => out.inst(LOAD_L_PC, &literal(Modifier::TlsModuleOffset)),
        INITIAL_EXEC => {
            let (entry, end) = (out.mark(), out.mark());
            out.inst(LOAD_L_PC, &[entry.into(), r0])
                .inst(STC_GBR, &[to])
                .inst(LOAD_L_INDEX, &[got, r0]);
            out.inst(BRA, &[end.into()]).inst(ADD, &[r0, to]).align(4);
            out.place(entry).modified(Bits32, Modifier::TlsInitialExec).place(end)
        }
        opcode @ (GENERAL_DYNAMIC | LOCAL_DYNAMIC) => {
            let (entry, routine, end) = (out.mark(), out.mark(), out.mark());
            let is_general = opcode == GENERAL_DYNAMIC;
            let modifier =
                if is_general { Modifier::TlsGeneralDynamic } else { Modifier::TlsLocalDynamic };
            out.inst(LOAD_L_PC, &[entry.into(), r4]).inst(MOVA, &[routine.into()]);
            out.inst(LOAD_L_PC, &[routine.into(), r1]).inst(ADD, &[r0, r1]);
            out.inst(JSR, &[r1])
                .inst(ADD, &[got, r4])
                .inst(BRA, &[end.into()])
                .inst(NOP, &[])
                .align(4);
            out.place(entry).modified(Bits32, modifier);
            out.place(routine).routine(Bits32, Modifier::Plt, "__tls_get_addr").place(end)
        }
        _ => return false,
    };
    true
}
