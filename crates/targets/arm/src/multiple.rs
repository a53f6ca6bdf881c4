//! Loads and stores of several words: `ldrd`, `strd`, `ldm` and `stm`.

use std::ops::Range;

use tombolo_arm_isa::opcode::{self, *};
use tombolo_arm_isa::operand::{Condition, list};
use tombolo_arm_isa::reg::{self, SP};
use tombolo_mir::{Inst, Marks, Operand};
use tombolo_target::{Flags, Opcode, Reg};

use crate::inst::{condition_of, immediate, physical};

/// The loads and the stores of a list that starts at the base, starts after it, ends at it, and
/// ends before it.
const OF_LIST: [[Opcode; 2]; 4] = [[LDM, STM], [LDMIB, STMIB], [LDMDA, STMDA], [LDMDB, STMDB]];

/// Where each of those starts, for a list of `size` bytes.
fn starts(size: i32) -> [i32; 4] {
    [0, 4, 4 - size, -size]
}

/// A transfer of aligned words, whose registers ascend with their addresses.
#[derive(Clone, Copy)]
pub(crate) struct Words {
    is_store: bool,
    pub(crate) base: Reg,
    offset: i32,
    /// A bit for each register.
    registers: u32,
}

impl Words {
    pub(crate) fn of(inst: &Inst) -> Option<Self> {
        let (base, offset, registers) = match inst.opcode() {
            LDR | STR | LDRD | STRD => {
                let offset = inst.operands()[3].as_imm()?;
                (physical(inst, 2), offset, list(reg::parts(physical(inst, 1))) as u32)
            }
            opcode => {
                let mode = OF_LIST.iter().position(|it| it.contains(&opcode))?;
                let registers = immediate(inst, 2) as u32;
                (physical(inst, 1), starts(4 * registers.count_ones() as i32)[mode], registers)
            }
        };
        // Only a single word may lie anywhere.
        let is_aligned = inst.marks().contains(Marks::ALIGNED) || base == SP && offset % 4 == 0;
        let is_plain =
            condition_of(inst) == Some(Condition::Always) && registers & 1 << SP.index() == 0;
        let is_store = opcode::row(inst.opcode()).has(Flags::STORES);
        (is_aligned && is_plain).then_some(Self { is_store, base, offset, registers })
    }

    pub(crate) fn bytes(self) -> Range<i32> {
        self.offset..self.offset + 4 * self.registers.count_ones() as i32
    }

    /// One instruction for these words and for `upper`, which follow them.
    pub(crate) fn join(self, upper: Self) -> Option<Inst> {
        let Self { is_store, base, offset, registers } = self;
        if is_store != upper.is_store || registers.ilog2() >= upper.registers.trailing_zeros() {
            return None;
        }
        let registers = registers | upper.registers;
        let (first, pair) =
            (registers.trailing_zeros() as usize, if is_store { STRD } else { LDRD });
        let is_pair = first % 2 == 0 && registers == 3 << first;
        if is_pair && opcode::row(pair).operands()[3].accepts(offset.into()) {
            return Some(inst!(pair, reg::pair(first / 2), base, offset));
        }
        let mode = starts(upper.bytes().end - offset).iter().position(|&it| it == offset)?;
        let mut inst = inst!(OF_LIST[mode][usize::from(is_store)], base, registers);
        for reg in (0..16).filter(|number| registers >> number & 1 == 1).map(reg::r) {
            inst.push(if is_store { Operand::input(reg) } else { Operand::output(reg) });
        }
        Some(inst)
    }
}
