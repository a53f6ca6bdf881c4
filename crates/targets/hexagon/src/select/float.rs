//! Floats, which live in general registers and in pairs. Division and roots are calls.

use tombolo_hexagon_isa::opcode::*;
use tombolo_ir::{FloatCondition, Op, Type, Value};
use tombolo_mir::{Operand, VReg};
use tombolo_target::Opcode;

use super::Rules;

/// The instructions for `op` on singles and on doubles. A conversion goes by its float, and one
/// between floats by its input.
fn instructions(op: Op) -> Option<[Opcode; 2]> {
    Some(match op {
        Op::FAdd => [SFADD, DFADD],
        Op::FSub => [SFSUB, DFSUB],
        Op::FMin => [SFMIN, DFMIN],
        Op::FMax => [SFMAX, DFMAX],
        Op::SToF => [CONVERT_W2SF, CONVERT_W2DF],
        Op::UToF => [CONVERT_UW2SF, CONVERT_UW2DF],
        Op::FToS => [CONVERT_SF2W_CHOP, CONVERT_DF2W_CHOP],
        Op::FToU => [CONVERT_SF2UW_CHOP, CONVERT_DF2UW_CHOP],
        Op::FConvert => [CONVERT_SF2DF, CONVERT_DF2SF],
        _ => return None,
    })
}

pub(super) fn supports(op: Op, ty: Type) -> bool {
    match op {
        Op::FCmp(condition) => !matches!(condition, FloatCondition::One | FloatCondition::Ueq),
        Op::FMul => true,
        Op::Fma => ty == Type::F32,
        _ => instructions(op).is_some(),
    }
}

impl Rules<'_, '_> {
    /// Gives `None` if `op` is no operation on floats.
    pub(super) fn float(&mut self, op: Op, args: &[Value], result: Value) -> Option<()> {
        let float = if matches!(op, Op::SToF | Op::UToF) { result } else { *args.first()? };
        let (is_double, output) = (self.size_of(float) == 8, self.cx.reg(result));
        match op {
            Op::FMul if is_double => self.multiply_doubles(args[0], args[1], output),
            Op::FMul => self.apply(SFMPY, output, args),
            Op::Fma => {
                let factors = [self.input(args[0]), self.input(args[1])];
                let old = self.cx.own_reg(args[2]);
                self.accumulate(ADD_SFMPY, output, old, &factors);
            }
            _ => self.apply(instructions(op)?[usize::from(is_double)], output, args),
        }
        Some(())
    }

    /// Scales subnormal factors, and then sums the products of their halves.
    fn multiply_doubles(&mut self, left: Value, right: Value, output: VReg) {
        let [left, right] = [[left, right], [right, left]].map(|values| {
            let scaled = self.new_pair();
            self.apply(DFMPYFIX, scaled, &values);
            Operand::input(scaled)
        });
        let [low, crossed, middle] = [(); 3].map(|()| self.new_pair());
        self.compute(DFMPYLL, low, &[left, right]);
        self.accumulate(ADD_DFMPYLH, crossed, low, &[left, right]);
        self.accumulate(ADD_DFMPYLH, middle, crossed, &[right, left]);
        self.accumulate(ADD_DFMPYHH, output, middle, &[left, right]);
    }

    /// An instruction and its inputs, and what it gives when the condition holds.
    pub(super) fn compare_floats(
        &mut self,
        condition: FloatCondition,
        left: Value,
        right: Value,
    ) -> (Opcode, [Operand; 2], bool) {
        use FloatCondition::*;
        let opcodes = match condition {
            Oeq | Une => [SFCMP_EQ, DFCMP_EQ],
            Ogt | Ule | Olt | Uge => [SFCMP_GT, DFCMP_GT],
            Oge | Ult | Ole | Ugt => [SFCMP_GE, DFCMP_GE],
            Uno | Ord => [SFCMP_UO, DFCMP_UO],
            One | Ueq => unreachable!("{condition:?} takes two comparisons"),
        };
        let values =
            if matches!(condition, Olt | Uge | Ole | Ugt) { [right, left] } else { [left, right] };
        let sense = matches!(condition, Oeq | Ogt | Olt | Oge | Ole | Uno);
        (opcodes[usize::from(self.size_of(left) == 8)], values.map(|it| self.input(it)), sense)
    }
}
