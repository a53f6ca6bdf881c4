//! The numbers that stand for conditions, shifts and lists, and which constants have an encoding.

use tombolo_mc::Operand;
use tombolo_target::{Opcode, Reg};

use crate::{coding, opcode, reg};

/// For an operand `{u:direction}`: the index is added to the base.
pub const ADD: i32 = 1;
/// For an operand `{u:direction}`: the index is subtracted from the base.
pub const SUBTRACT: i32 = 0;
/// For an operand `{u:sign}`: the lanes are signed.
pub const SIGNED: i32 = 0;
/// For an operand `{u:sign}`: the lanes are unsigned.
pub const UNSIGNED: i32 = 1;

/// When an instruction runs. Its number is the operand's value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Condition {
    /// Equal.
    Eq,
    /// Not equal, or unordered.
    Ne,
    /// Unsigned higher or same: the carry is set.
    Hs,
    /// Unsigned lower: the carry is clear.
    Lo,
    /// Negative.
    Mi,
    /// Not negative.
    Pl,
    /// Overflow, or unordered.
    Vs,
    /// No overflow.
    Vc,
    /// Unsigned higher.
    Hi,
    /// Unsigned lower or same.
    Ls,
    /// Signed greater or equal.
    Ge,
    /// Signed less.
    Lt,
    /// Signed greater.
    Gt,
    /// Signed less or equal.
    Le,
    /// Always.
    Always,
}

impl Condition {
    /// The condition whose number is `value`.
    pub fn from_value(value: i64) -> Option<Self> {
        use Condition::*;
        let all = [Eq, Ne, Hs, Lo, Mi, Pl, Vs, Vc, Hi, Ls, Ge, Lt, Gt, Le, Always];
        all.get(usize::try_from(value).ok()?).copied()
    }

    /// The condition that holds when this one does not. `Always` has none.
    pub fn inverse(self) -> Option<Self> {
        Self::from_value(self as i64 ^ 1)
    }

    /// The condition that means the same once the operands of an integer comparison are swapped.
    pub fn swapped(self) -> Option<Self> {
        use Condition::*;
        Some(match self {
            Eq | Ne | Always => self,
            Hs => Ls,
            Ls => Hs,
            Lo => Hi,
            Hi => Lo,
            Ge => Le,
            Le => Ge,
            Lt => Gt,
            Gt => Lt,
            Mi | Pl | Vs | Vc => return None,
        })
    }
}

impl From<Condition> for Operand {
    fn from(condition: Condition) -> Self {
        Self::Imm(condition as i64)
    }
}

/// A kind of shift. Its number is the value of an operand `{k:kind}`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shift {
    /// To the left, by up to 31.
    Lsl,
    /// To the right with zeros, by up to 32.
    Lsr,
    /// To the right with the sign, by up to 32.
    Asr,
    /// A rotation to the right, by up to 31.
    Ror,
}

impl Shift {
    /// The value of an operand `{s:shift}` that shifts nothing.
    pub const NONE: i64 = 0;

    /// The value that rotates by one bit through the carry, which the row does not list as read.
    pub const RRX: i64 = Self::Ror as i64;

    /// The value of an operand `{s:shift}` that shifts by `count`.
    pub const fn by(self, count: u32) -> i64 {
        if count == 0 { Self::NONE } else { (count as i64) << 2 | self as i64 }
    }
}

/// The value of an operand that lists `registers`, which are all general, all S or all D.
pub fn list(registers: impl IntoIterator<Item = Reg>) -> i64 {
    registers.into_iter().fold(0, |list, reg| list | 1 << reg::ROWS[reg.index()].encoding())
}

/// Whether `value` is 8 bits rotated by an even count, as the immediate of `add` must be.
pub fn is_rotated(value: u32) -> bool {
    coding::rotate(value).is_some()
}

/// The operand with which `vmov` loads `value`, if it can: that number's bits as an `f32`.
pub fn float(value: f64) -> Option<i64> {
    let bits = i64::from((value as f32).to_bits() as i32);
    (f64::from(value as f32) == value && coding::FLOAT.encode(bits).is_some()).then_some(bits)
}

/// The opcode and the immediate that give the same result as `opcode` with `value`: `sub` for
/// `add`, `bic` for `and`, `mvn` for `mov`, and so on. The carry and the overflow may differ.
pub fn opposite(opcode: Opcode, value: u32) -> Option<(Opcode, u32)> {
    use opcode::*;
    const NEGATED: [[Opcode; 2]; 3] =
        [[ADD_IMM, SUB_IMM], [ADDS_IMM, SUBS_IMM], [CMP_IMM, CMN_IMM]];
    const INVERTED: [[Opcode; 2]; 6] = [
        [MOV_IMM, MVN_IMM],
        [MOVS_IMM, MVNS_IMM],
        [AND_IMM, BIC_IMM],
        [ANDS_IMM, BICS_IMM],
        [ADC_IMM, SBC_IMM],
        [ADCS_IMM, SBCS_IMM],
    ];
    let other = |pairs: &[[Opcode; 2]]| {
        pairs.iter().find_map(|pair| Some(pair[1 - pair.iter().position(|&it| it == opcode)?]))
    };
    other(&NEGATED).zip(Some(value.wrapping_neg())).or(other(&INVERTED).zip(Some(!value)))
}
