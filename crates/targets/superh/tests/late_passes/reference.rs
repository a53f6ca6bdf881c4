//! Runs machine IR as it stands before the late passes.

use std::collections::BTreeMap;

use tombolo_mir::{Block, Constant, Function, Inst, Machine, Operand};

/// Stands for the address of a function, plus its index.
const FUNCTIONS: u32 = 0x0200_0000;

pub(crate) struct Reference<'a> {
    pub(crate) machine: &'a Machine,
    pub(crate) functions: &'a [Function],
    pub(crate) memory: BTreeMap<u32, u32>,
}

/// The registers of one call.
#[derive(Default)]
struct Activation {
    registers: [u32; 16],
    t: bool,
    macl: u32,
    /// The address of its first slot.
    frame: u32,
}

impl Reference<'_> {
    pub(crate) fn call(&mut self, index: usize, arguments: [u32; 2], depth: u32) -> u32 {
        let function = &self.functions[index];
        let mut state = Activation { frame: 0x8000_0000 + (depth << 20), ..Activation::default() };
        [state.registers[4], state.registers[5]] = arguments;
        let mut block = Block::new(0);
        loop {
            let (terminator, body) = function[block].insts.split_last().unwrap();
            body.iter().for_each(|inst| self.step(function, inst, &mut state, depth));
            let edge = match (self.machine.row(terminator.opcode()).name(), terminator.operands()) {
                ("RETURN", _) => return state.registers[0],
                ("BT", _) => usize::from(!state.t),
                ("BF", _) => usize::from(state.t),
                (_, &[index, Operand::Table(table), ..]) => {
                    let index = state.registers[index.as_physical().unwrap().index()];
                    function.table(table)[index as usize] as usize
                }
                _ => 0,
            };
            block = function[block].edges()[edge].target;
        }
    }

    fn step(&mut self, function: &Function, inst: &Inst, state: &mut Activation, depth: u32) {
        let value = |index: usize| match inst.operands().get(index) {
            Some(&Operand::Imm(number)) => number.cast_unsigned(),
            Some(&Operand::Slot(slot)) => state.frame + 0x1_0000 * slot.index() as u32,
            Some(&Operand::Constant(id)) => match *function.constant(id) {
                Constant::Number(number) => number as u32,
                Constant::Address(symbol, _) => {
                    let index = self.functions.iter().position(|it| it.symbol() == symbol);
                    FUNCTIONS + index.unwrap() as u32
                }
                _ => unreachable!("programs name no routines"),
            },
            other => {
                other.and_then(|it| it.as_physical()).map_or(0, |it| state.registers[it.index()])
            }
        };
        let [a, b, c] = [0, 1, 2].map(value);
        let load = |address| self.memory.get(&address).copied().unwrap_or(0);
        let (output, result) = match self.machine.row(inst.opcode()).name() {
            "ENTRY" => return,
            "COPY" | "LOAD_CONSTANT" => (0, b),
            "MOV_IMM" => (1, a),
            "MOVT" => (0, state.t.into()),
            "STS_MACL" => (0, state.macl),
            "ADD" | "ADD_IMM" => (1, b.wrapping_add(a)),
            "SUB" => (1, b.wrapping_sub(a)),
            "AND" => (1, b & a),
            "OR" => (1, b | a),
            "XOR" => (1, b ^ a),
            "SLOT_ADDRESS" => (0, b + c),
            "LOAD_SLOT" => (0, load(b + c)),
            "LOAD_L" => (1, load(a)),
            "STORE_SLOT" => return self.memory.extend([(b + c, a)]),
            "STORE_L" => return self.memory.extend([(b, a)]),
            "MUL_L" => return state.macl = a.wrapping_mul(b),
            "MULU_W" => return state.macl = (a & 0xffff) * (b & 0xffff),
            "CMP_EQ" => return state.t = a == b,
            "CMP_GT" => return state.t = b.cast_signed() > a.cast_signed(),
            "CMP_PL" => return state.t = a.cast_signed() > 0,
            "TST" => return state.t = a & b == 0,
            "CALL" | "JSR" => {
                let arguments = [state.registers[4], state.registers[5]];
                (4, self.call((a - FUNCTIONS) as usize, arguments, depth + 1))
            }
            other => unreachable!("programs have no {other}"),
        };
        state.registers[inst.operands()[output].as_physical().unwrap().index()] = result;
    }
}
