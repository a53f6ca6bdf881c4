//! Builds instructions from their rows, and tells the kinds of register apart.

use tombolo_arm_isa::opcode::{self, *};
use tombolo_arm_isa::operand::{Condition, Shift};
use tombolo_arm_isa::reg::{self, NZCV, PC};
use tombolo_mir::{Inst, Operand, VReg};
use tombolo_target::{Meaning, Opcode, OperandRow, Reg, Role};

/// Calls [`build`] with operands of any type.
macro_rules! inst {
    ($opcode:expr $(, $operand:expr)*) => {
        $crate::inst::build($opcode, &[$($crate::inst::ToOperand::operand($operand)),*])
    };
}

pub(crate) trait ToOperand {
    fn operand(self) -> Operand;
}

macro_rules! operands {
    ($($ty:ty => $make:expr;)*) => {$(
        impl ToOperand for $ty {
            #[inline]
            fn operand(self) -> Operand {
                $make(self)
            }
        }
    )*};
}

operands! {
    Operand => std::convert::identity;
    VReg => Operand::input;
    Reg => Operand::input;
    i32 => Operand::Imm;
    u32 => |bits| Operand::Imm(bits as i32);
    i64 => |value| Operand::Imm(value as i32);
    Shift => |shift| Operand::Imm(shift as i32);
    Condition => |condition| Operand::Imm(condition as i32);
}

/// Whether an operand is the instruction's condition.
pub(crate) fn is_condition(operand: &OperandRow) -> bool {
    matches!(operand.meaning(), Meaning::Condition { .. })
}

/// An instruction that always runs. `operands` are its row's but the condition, and then the old
/// values of those that it both reads and writes, unless the registers are the same.
pub(crate) fn build(opcode: Opcode, operands: &[Operand]) -> Inst {
    let (explicit, mut given) = (opcode::row(opcode).operands(), operands.iter().copied());
    let mut inst = Inst::new(opcode, &[]);
    for wanted in explicit {
        let operand =
            if is_condition(wanted) { Some(Condition::Always.operand()) } else { given.next() };
        let operand = operand.expect("an operand for each of the row's");
        let written = operand.as_reg().filter(|_| wanted.role().writes());
        inst.push(written.map_or(operand, |it| Operand::output(it.reg)));
    }
    for (index, wanted) in explicit.iter().enumerate() {
        if let Some(own) = inst.operands()[index].as_reg().filter(|_| wanted.role() == Role::Both) {
            inst.push(given.next().unwrap_or(Operand::input(own.reg)).tied(index));
        }
    }
    inst
}

/// The same instruction, which runs only if `condition` holds.
pub(crate) fn when(condition: Condition, mut inst: Inst) -> Inst {
    inst.operands_mut()[0] = condition.operand();
    inst.push(NZCV.into());
    inst
}

pub(crate) fn inverse(condition: Condition) -> Condition {
    condition.inverse().expect("a condition that may fail")
}

/// The condition that is an instruction's first operand.
pub(crate) fn condition_of(inst: &Inst) -> Option<Condition> {
    Condition::from_value(inst.operands().first()?.as_imm()?.into())
}

/// The physical register that is an operand.
pub(crate) fn physical(inst: &Inst, index: usize) -> Reg {
    inst.operands()[index].as_physical().expect("a physical register")
}

/// The number that is an operand.
pub(crate) fn immediate(inst: &Inst, index: usize) -> i32 {
    inst.operands()[index].as_imm().expect("a number")
}

/// The kinds of last operand that arithmetic, logic and comparisons take.
#[derive(Clone, Copy)]
pub(crate) enum Last {
    Immediate,
    Shifted,
    ShiftedByRegister,
}

/// The table repeats the rows from `AND` to `MVNS` for each kind of last operand.
const ROWS_OF_A_KIND: usize = AND_IMM.index() - AND.index();

/// The opcode that does what `opcode` does with a register, with another kind of last operand.
pub(crate) const fn with_last(opcode: Opcode, last: Last) -> Opcode {
    Opcode::new((opcode.index() + ROWS_OF_A_KIND * (1 + last as usize)) as u16)
}

/// The opcode that also sets the flags, if arithmetic, logic or a shift has one.
pub(crate) fn setting_flags(opcode: Opcode) -> Option<Opcode> {
    let is_compare = (TST.index()..=CMN.index()).contains(&(opcode.index() % ROWS_OF_A_KIND));
    let has_one =
        opcode.index() <= RORS.index() && (!is_compare || opcode.index() >= LSL_IMM.index());
    has_one.then(|| Opcode::new(opcode.index() as u16 | 1))
}

/// `value` as a sum of rotated immediates, the lowest first.
pub(crate) fn chunks(mut value: u32) -> impl Iterator<Item = u32> + Clone {
    std::iter::from_fn(move || {
        let chunk = value & 0xff_u32.checked_shl(value.trailing_zeros() & !1)?;
        value ^= chunk;
        Some(chunk)
    })
}

/// The kinds of register that hold values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Bank {
    General,
    Single,
    Double,
    Quad,
    Pair,
}

impl Bank {
    pub(crate) fn of(reg: Reg) -> Self {
        match reg {
            _ if reg <= PC => Self::General,
            _ if reg <= reg::s(31) => Self::Single,
            _ if reg <= reg::d(31) => Self::Double,
            _ if reg <= reg::q(15) => Self::Quad,
            _ => Self::Pair,
        }
    }
}

/// The lower or the upper half of a Q register or a pair.
pub(crate) fn half(reg: Reg, index: usize) -> Reg {
    reg::parts(reg).nth(index).expect("a register with two halves")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn related_opcodes_are_where_they_are_looked_for() {
        let name = |opcode| opcode::row(opcode).name();
        for opcode in opcode::all().take(ROWS_OF_A_KIND) {
            let suffixes = [
                (Last::Immediate, "IMM"),
                (Last::Shifted, "SHIFT"),
                (Last::ShiftedByRegister, "SHIFT_BY"),
            ];
            for (last, suffix) in suffixes {
                assert_eq!(name(with_last(opcode, last)), format!("{}_{suffix}", name(opcode)));
            }
        }
        for (plain, setting) in opcode::all().filter_map(|it| Some((it, setting_flags(it)?))) {
            assert_eq!(name(setting)[..4], format!("{}S", &name(plain)[..3]));
        }
    }
}
