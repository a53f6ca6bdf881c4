//! From a row that stands for others to those, and back.

use tombolo_mc::{EncodeError, Inst, Operand};
use tombolo_target::{ImmediateRange, Opcode, OperandKind, OperandRow};

use crate::table::{Arg, Details, Kind};
use crate::{class, fixup, opcode, reg};

/// The numbers that an operand which is no register can hold.
#[inline]
pub(crate) fn range(operand: &OperandRow) -> ImmediateRange {
    match operand.kind() {
        OperandKind::Immediate(range) => range,
        OperandKind::PcRelative(kind) => fixup::row(kind).reach(),
        _ => ImmediateRange::new(0, -1),
    }
}

/// Whether the operands of `inst` are what its row lists. An expression passes for any number.
pub(crate) fn check_operands(inst: &Inst) -> Result<(), EncodeError> {
    let row = opcode::row(inst.opcode());
    let wrong = EncodeError::WrongOperands { syntax: row.syntax() };
    if row.operands().len() != inst.operands().len() {
        return Err(wrong);
    }
    let operands = row.operands().iter().zip(inst.operands());
    for (position, (wanted, operand)) in operands.clone().enumerate() {
        match (wanted.class(), *operand) {
            (Some(class), Operand::Reg(reg)) if class::contains(class, reg) => {
                let mut earlier = operands.clone().take(position);
                if earlier.any(|it| it.0.field() & wanted.field() != 0 && it.1 != operand) {
                    return Err(EncodeError::Rule("the result must be the register that is read"));
                }
            }
            (None, Operand::Imm(value)) if !range(wanted).accepts(value) => {
                return Err(EncodeError::OutOfRange { value, range: range(wanted) });
            }
            (None, Operand::Imm(_) | Operand::Expr(_)) => {}
            _ => return Err(wrong),
        }
    }
    Ok(())
}

/// The `index`-th instruction that `inst` stands for.
pub(crate) fn part(inst: &Inst, index: usize) -> Option<Inst> {
    let &(row, arguments) = Details::of(inst.opcode()).parts.get(index)?;
    let operand = |position: u8| inst.operands().get(usize::from(position)).copied();
    arguments.iter().try_fold(Inst::new(Opcode::new(row)), |part, argument| {
        Some(match *argument {
            Arg::Operand(position) => part.with(operand(position)?),
            Arg::Plus(position, addend) => {
                part.with(operand(position)?.as_imm()?.wrapping_add(addend.into()))
            }
            Arg::Negated(position) => part.with(operand(position)?.as_imm()?.wrapping_neg()),
            Arg::Half(position, half) => {
                part.with(reg::halves(operand(position)?.as_reg()?)?[usize::from(half)])
            }
            Arg::Reg(reg) => part.with(reg),
            Arg::Number(value) => part.with(i64::from(value)),
        })
    })
}

/// Each instruction of a `wanted` kind that stands for exactly `parts`.
pub(crate) fn contractions(
    parts: &[&Inst],
    wanted: impl Fn(Kind) -> bool,
) -> impl Iterator<Item = Inst> {
    let shorter = Details::of(parts[0].opcode()).shorter.iter().map(|&row| Opcode::new(row));
    shorter.filter(move |&it| wanted(Details::of(it).kind)).filter_map(|it| contract(it, parts))
}

fn contract(opcode: Opcode, parts: &[&Inst]) -> Option<Inst> {
    let (details, row) = (Details::of(opcode), opcode::row(opcode));
    let is_of = |(part, inst): (&(u16, &[Arg]), &&Inst)| {
        Opcode::new(part.0) == inst.opcode() && part.1.len() == inst.operands().len()
    };
    if !details.parts.iter().zip(parts).all(is_of) {
        return None;
    }
    let mut inst = Inst::new(opcode);
    let arguments = details.parts.iter().flat_map(|part| part.1);
    // A row and its parts name its operands in the same order.
    for (argument, &operand) in arguments.zip(parts.iter().flat_map(|part| part.operands())) {
        match *argument {
            Arg::Operand(position) => {
                let position = usize::from(position);
                // A value that is not known yet may not fit a field that is narrower.
                let takes_any = row.operands()[position].fixup().is_some()
                    || details.extends(position)
                    || details.kind == Kind::Usual;
                if matches!(operand, Operand::Expr(_)) && !takes_any {
                    return None;
                }
                inst.push(operand);
            }
            _ if is_fixed_as(*argument, operand) => {}
            _ => return None,
        }
    }
    check_operands(&inst).is_ok().then_some(inst)
}

/// Whether `argument` spells out `operand`.
pub(crate) fn is_fixed_as(argument: Arg, operand: Operand) -> bool {
    match argument {
        Arg::Reg(reg) => operand == Operand::Reg(reg),
        Arg::Number(value) => operand == Operand::Imm(value.into()),
        _ => false,
    }
}

/// The one row that is preferred for what `inst` does: no half, no spelling, and no raw frame
/// instruction with the usual registers.
pub(crate) fn canonical(inst: Inst) -> Inst {
    match Details::of(inst.opcode()).kind {
        // What does not fit its own row stays as it is, for the encoder to report.
        Kind::Half(_) | Kind::Spelling if check_operands(&inst).is_ok() => {
            part(&inst, 0).unwrap_or(inst)
        }
        Kind::Word => {
            let usual = contractions(&[&inst], |kind| kind == Kind::Usual).next();
            usual.unwrap_or(inst)
        }
        _ => inst,
    }
}
