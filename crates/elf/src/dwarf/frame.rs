//! The frame tables, which tell how to unwind from each instruction.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use gimli::write::{
    CallFrameInstruction, CommonInformationEntry, DebugFrame, EhFrame, Expression,
    FrameDescriptionEntry, FrameTable,
};
use gimli::{DwEhPe, EndianSlice, LittleEndian, Reader, Register};
use tombolo_mc::debug::{Directive, FrameRule};
use tombolo_mc::{Object, Section, SectionFlags, SectionId, SectionKind};
use tombolo_target::Reg;

use super::{Table, address_in, address_of, encoding, instruction_unit, invalid};
use crate::piece::Piece;
use crate::{Relocations, WriteError};

/// The directives from one `.cfi_startproc` to its `.cfi_endproc`.
struct Frame<'a> {
    section: SectionId,
    start: u64,
    end: u64,
    bare: bool,
    rules: Vec<(u64, &'a FrameRule)>,
}

/// Who reads a table.
#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Unwinding,
    Debugging,
}

pub(super) fn add_tables(
    object: &Object,
    target: &dyn Relocations,
    pieces: &mut Vec<Piece<'_>>,
) -> Result<(), WriteError> {
    let frames = frames(object)?;
    if frames.is_empty() {
        return Ok(());
    }
    let choice = object.debug_directives().iter().rev().find_map(|placed| match placed.directive {
        Directive::FrameSections { unwind, debug } => Some((unwind, debug)),
        _ => None,
    });
    let (unwind, debug) = choice.unwrap_or((true, false));
    let alignment = target.data_layout().pointer_size().into();
    if unwind {
        let header = Section::new(".eh_frame", SectionKind::Bytes, SectionFlags::ALLOCATE);
        let mut out = EhFrame(Table::open(header, alignment, target, pieces)?);
        table(&frames, target, Purpose::Unwinding)?.write_eh_frame(&mut out).map_err(invalid)?;
        out.0.close(pieces)?;
    }
    if debug {
        let header = Section::named(".debug_frame");
        let mut out = DebugFrame(Table::open(header, alignment, target, pieces)?);
        table(&frames, target, Purpose::Debugging)?.write_debug_frame(&mut out).map_err(invalid)?;
        out.0.close(pieces)?;
    }
    Ok(())
}

/// Groups the directives. Each section may have one frame open at a time.
fn frames(object: &Object) -> Result<Vec<Frame<'_>>, WriteError> {
    let unbalanced = || invalid("the starts and ends of frames do not pair up");
    let (mut frames, mut open) = (Vec::new(), BTreeMap::new());
    for placed in object.debug_directives() {
        let (section, offset) = (placed.section, placed.offset);
        match &placed.directive {
            &Directive::StartFrame { bare } => {
                if open.insert(section, frames.len()).is_some() {
                    return Err(unbalanced());
                }
                frames.push(Frame { section, start: offset, end: offset, bare, rules: Vec::new() });
            }
            Directive::Frame(rule) => {
                frames[*open.get(&section).ok_or_else(unbalanced)?].rules.push((offset, rule));
            }
            Directive::EndFrame => {
                frames[open.remove(&section).ok_or_else(unbalanced)?].end = offset
            }
            _ => {}
        }
    }
    if open.is_empty() { Ok(frames) } else { Err(unbalanced()) }
}

fn table(
    frames: &[Frame<'_>],
    target: &dyn Relocations,
    purpose: Purpose,
) -> Result<FrameTable, WriteError> {
    let number = |reg: Reg| {
        let number = target.registers()[reg.index()].dwarf_number();
        number.map(Register).ok_or_else(|| invalid("the target lacks DWARF register numbers"))
    };
    let word = target.data_layout().pointer_size() as i8;
    let (unit, return_address) = (instruction_unit(target), number(target.return_address())?);
    let mut table = FrameTable::default();
    for frame in frames {
        let mut return_column = return_address;
        for (_, rule) in &frame.rules {
            if let FrameRule::ReturnColumn(column) = rule {
                return_column = Register(*column);
            }
        }
        let mut common =
            CommonInformationEntry::new(encoding(target, 1), unit, -word, return_column);
        if !frame.bare {
            common.add_instruction(CallFrameInstruction::Cfa(number(target.stack_pointer())?, 0));
        }
        let length = u32::try_from(frame.end - frame.start).map_err(invalid)?;
        let mut entry = FrameDescriptionEntry::new(address_in(frame.section, frame.start), length);
        if purpose == Purpose::Unwinding {
            augment(frame, &mut common, &mut entry);
        }
        for &(offset, rule) in &frame.rules {
            translate(rule, |instruction| {
                entry.add_instruction((offset - frame.start) as u32, instruction);
            })?;
        }
        let common = table.add_cie(common);
        table.add_fde(common, entry);
    }
    Ok(table)
}

/// Adds what only `.eh_frame` can say.
fn augment(
    frame: &Frame<'_>,
    common: &mut CommonInformationEntry,
    entry: &mut FrameDescriptionEntry,
) {
    common.fde_address_encoding = gimli::DW_EH_PE_pcrel | gimli::DW_EH_PE_sdata4;
    for (_, rule) in &frame.rules {
        match **rule {
            FrameRule::SignalFrame => common.signal_trampoline = true,
            FrameRule::Personality(encoding, routine) => {
                common.personality = Some((DwEhPe(encoding), address_of(routine)));
            }
            FrameRule::LanguageData(encoding, data) => {
                common.lsda_encoding = Some(DwEhPe(encoding));
                entry.lsda = Some(address_of(data));
            }
            _ => {}
        }
    }
}

/// Passes the instructions that state `rule` to `add`.
fn translate(
    rule: &FrameRule,
    mut add: impl FnMut(CallFrameInstruction),
) -> Result<(), WriteError> {
    use CallFrameInstruction as Instruction;
    add(match *rule {
        FrameRule::Cfa(register, offset) => Instruction::Cfa(Register(register), offset),
        FrameRule::CfaRegister(register) => Instruction::CfaRegister(Register(register)),
        FrameRule::CfaOffset(offset) => Instruction::CfaOffset(offset),
        FrameRule::SavedAt(register, offset) => Instruction::Offset(Register(register), offset),
        FrameRule::ValueIs(register, offset) => Instruction::ValOffset(Register(register), offset),
        FrameRule::SavedIn(saved, holder) => {
            Instruction::Register(Register(saved), Register(holder))
        }
        FrameRule::Restore(register) => Instruction::Restore(Register(register)),
        FrameRule::Undefined(register) => Instruction::Undefined(Register(register)),
        FrameRule::SameValue(register) => Instruction::SameValue(Register(register)),
        FrameRule::NegateSigning => Instruction::NegateRaState,
        FrameRule::RememberState => Instruction::RememberState,
        FrameRule::RestoreState => Instruction::RestoreState,
        FrameRule::Escape(ref bytes) => {
            let mut bytes = EndianSlice::new(bytes, LittleEndian);
            while !bytes.is_empty() {
                add(read_escape(&mut bytes).ok_or_else(|| {
                    invalid(
                        "`.cfi_escape` may hold only expression rules and `DW_CFA_GNU_args_size`",
                    )
                })?);
            }
            return Ok(());
        }
        // The rest belong to the frame as a whole.
        _ => return Ok(()),
    });
    Ok(())
}

/// gimli takes no raw bytes, so this reads back the instructions that have no directive.
fn read_escape(bytes: &mut EndianSlice<'_, LittleEndian>) -> Option<CallFrameInstruction> {
    let expression = |bytes: &mut EndianSlice<'_, LittleEndian>| {
        let length = bytes.read_uleb128_u32().ok()?;
        Some(Expression::raw(bytes.split(length as usize).ok()?.slice().to_vec()))
    };
    Some(match gimli::DwCfa(bytes.read_u8().ok()?) {
        gimli::DW_CFA_def_cfa_expression => CallFrameInstruction::CfaExpression(expression(bytes)?),
        gimli::DW_CFA_expression => CallFrameInstruction::Expression(
            Register(bytes.read_uleb128_u16().ok()?),
            expression(bytes)?,
        ),
        gimli::DW_CFA_val_expression => CallFrameInstruction::ValExpression(
            Register(bytes.read_uleb128_u16().ok()?),
            expression(bytes)?,
        ),
        gimli::DW_CFA_GNU_args_size => {
            CallFrameInstruction::ArgsSize(bytes.read_uleb128_u32().ok()?)
        }
        _ => return None,
    })
}
