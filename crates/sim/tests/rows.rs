//! Holds each row of the instruction table against the simulator's semantics.
//!
//! The code generator trusts the rows. So an instruction must change nothing that its row does not
//! write, and depend on nothing that it does not read; and each declared effect must be real.

use std::collections::BTreeSet;

use fastrand::Rng;
use tombolo_sim::{FaultKind, Machine};
use tombolo_superh_isa::opcode::{self, *};
use tombolo_superh_isa::{Cpu, FpscrMode, Variant, class, reg, timing};
use tombolo_target::{Flags, Opcode, Reg, RegSet, Row, TargetDescription};

const TRIALS: usize = 60;
const CODE: u32 = 0x8000;
/// An address register holds a value near this or its half, so that a sum of two is near it too.
const DATA: u32 = 0x2_0000;
const WATCHED: [(u32, usize); 3] = [(CODE + 8, 1032), (DATA / 2 - 8, 1400), (DATA - 8, 600)];
/// Bit 29 of SR, and bit 21 of FPSCR.
const BANK_BIT_IN_BYTE: u8 = 0x20;
const FPSCR_EXCEPTIONS: u32 = 0x3_f07c;

/// SR and FPSCR come first, since setting them switches banks.
fn registers() -> impl Iterator<Item = Reg> {
    let others = (0..=reg::XF15.index() as u8).map(Reg::new);
    [reg::SR, reg::FPSCR].into_iter().chain(others.filter(|&it| it != reg::SR && it != reg::FPSCR))
}

#[derive(Clone, PartialEq)]
struct State {
    /// By unit. SR's is without T, Q, M and S.
    registers: Vec<u32>,
    memory: Vec<u8>,
    /// Where the run went on.
    next: u32,
}

struct Bench {
    machine: Machine,
    variant: Variant,
    opcode: Opcode,
    row: &'static Row,
    random: Rng,
}

impl Bench {
    fn uses_addresses(&self) -> bool {
        self.row.has(Flags::LOADS | Flags::STORES | Flags::CONTROL_FLOW)
    }

    /// A mode in which the row is what its words mean.
    fn fpscr_mode(&self) -> u32 {
        let wide = self.row.operands().iter().any(|operand| {
            matches!(operand.class(), Some(class::DOUBLE | class::EXTENDED)) && self.opcode != FSCA
        });
        u32::from(wide) << if self.row.mnemonic() == "fmov" { 20 } else { 19 }
    }

    fn random_value(&mut self, register: Reg) -> u32 {
        let is_address = register.index() < 16 || matches!(register, reg::GBR | reg::PR | reg::SPC);
        match register {
            reg::T | reg::Q | reg::M | reg::S => self.random.u32(0..2),
            reg::SR => self.random.u32(0..16) << 4,
            reg::FPSCR => self.fpscr_mode() | self.random.u32(0..2),
            _ if is_address && self.uses_addresses() => DATA / 2 + 8 * self.random.u32(0..32),
            // Nothing here may switch banks, which would change every register.
            _ if matches!(self.opcode, LDC_SR | LDS_FPSCR) || register == reg::SSR => {
                self.random.u32(..) & 0x3f3
            }
            // Few values, so that two registers are often equal.
            _ if self.random.u8(0..3) == 0 => {
                [0, 1, 0x8000_0000, u32::MAX][self.random.usize(0..4)]
            }
            _ => self.random.u32(..),
        }
    }

    fn random_memory(&mut self) -> Vec<u8> {
        let mut memory = vec![0; WATCHED.iter().map(|&(_, size)| size).sum()];
        match self.random.u8(0..4) {
            0 => {}
            // What `cas.l` expects, and what `rte` can jump to.
            1 => memory = (DATA / 2).to_be_bytes().repeat(memory.len() / 4),
            _ => self.random.fill(&mut memory),
        }
        if matches!(self.opcode, LDC_SR_INC | LDS_FPSCR_INC) {
            memory.iter_mut().for_each(|byte| *byte &= !BANK_BIT_IN_BYTE);
        }
        memory
    }

    fn random_state(&mut self) -> State {
        let registers = (0..=reg::XF15.index() as u8).map(|id| self.random_value(Reg::new(id)));
        State { registers: registers.collect(), memory: self.random_memory(), next: 0 }
    }

    /// Runs `word`, and a `nop` for its slot.
    fn run(&mut self, word: u16, before: &State) -> State {
        let machine = &mut self.machine;
        let code = [word, 0x0009, 0xfffd, 0].map(u16::to_be_bytes);
        machine.memory_mut().write(CODE, code.as_flattened()).unwrap();
        let mut rest = &before.memory[..];
        for (address, size) in WATCHED {
            machine.memory_mut().write(address, rest.split_off(..size).unwrap()).unwrap();
        }
        registers().for_each(|it| machine.set_register(it, before.registers[it.index()]));

        machine.start_at(CODE);
        machine.set_step_limit(1);
        let fault = machine.run().unwrap_err();
        let next = match fault.kind() {
            FaultKind::StepLimit | FaultKind::Trap => fault.address(),
            FaultKind::WildJump(target) => target,
            FaultKind::Sleep => CODE + 4,
            _ => panic!("{}: {fault}", self.row.name()),
        };

        let mut after = State { next, ..before.clone() };
        registers().for_each(|it| after.registers[it.index()] = machine.register(it));
        after.registers[reg::SR.index()] &= !0x303;
        after.registers[reg::FPSCR.index()] &= !FPSCR_EXCEPTIONS;
        let mut rest = &mut after.memory[..];
        for (address, size) in WATCHED {
            machine.memory().read(address, rest.split_off_mut(..size).unwrap()).unwrap();
        }
        after
    }

    /// One instance of the row. Adds the declared effects that it has shown to `shown`.
    fn trial(&mut self, shown: &mut BTreeSet<String>) {
        let word = (self.row.bits() | self.random.u32(..) & self.row.operand_bits()) as u16;
        let inst = self.variant.decode_word_in(word, FpscrMode::of(self.fpscr_mode())).unwrap();
        assert_eq!(inst.opcode(), self.opcode);
        let text = format!("{} ({})", self.row.name(), inst.display(&self.variant, CODE.into()));
        let (reads, writes) = (inst.reads(&self.variant), inst.writes(&self.variant));
        let before = self.random_state();
        let after = self.run(word, &before);

        let changed = differences(&before, &after);
        assert_eq!(changed - writes, RegSet::EMPTY, "{text} writes more than it declares");
        shown.extend(changed.iter().map(|unit| format!("writes {unit}")));
        if after.memory != before.memory {
            assert!(self.row.has(Flags::STORES), "{text} stores");
            shown.insert("stores".into());
        }
        assert!(after.next == CODE + 4 || self.row.has(Flags::CONTROL_FLOW), "{text} jumps");

        // Whatever else the machine holds, the results must be the same.
        let mut other = self.random_state();
        reads.iter().for_each(|unit| other.registers[unit] = before.registers[unit]);
        other.memory.clone_from(&before.memory);
        let result = self.run(word, &other);
        let alike = |result: &State| {
            !differences(result, &after).intersects(writes) && result.next == after.next
        };
        assert!(alike(&result) && result.memory == after.memory, "{text} reads more registers");
        other.memory = self.random_memory();
        if !alike(&self.run(word, &other)) {
            assert!(self.row.has(Flags::LOADS), "{text} loads");
            shown.insert("loads".into());
        }

        if self.row.has(Flags::COMMUTES) {
            let [first, second] = [0, 1].map(|index| inst.operands()[index].as_reg().unwrap());
            let mut swapped = before.clone();
            for (a, b) in reg::units(first).iter().zip(reg::units(second)) {
                swapped.registers.swap(a, b);
            }
            assert!(alike(&self.run(word, &swapped)), "{text} does not commute");
        }
    }
}

fn differences(left: &State, right: &State) -> RegSet {
    let differing =
        registers().filter(|it| left.registers[it.index()] != right.registers[it.index()]);
    differing.fold(RegSet::EMPTY, |units, it| units | RegSet::unit(it.index()))
}

#[test]
fn every_row_declares_what_its_instruction_does() {
    for cpu in [Cpu::J2, Cpu::Sh4a] {
        let variant = Variant::default().with_cpu(cpu);
        let mut machine = Machine::new(variant);
        // What `trapa` does is up to its handler.
        for opcode in opcode::all().filter(|&opcode| cpu.has(opcode) && opcode != TRAPA) {
            let (row, random) = (opcode::row(opcode), Rng::with_seed(opcode.index() as u64));
            let mut bench = Bench { machine, variant, opcode, row, random };
            let mut shown = BTreeSet::new();
            (0..TRIALS).for_each(|_| bench.trial(&mut shown));
            machine = bench.machine;

            // A write that never happens would let the code generator drop a live value.
            if !row.has(Flags::SIDE_EFFECTS) {
                for unit in row.implicit_writes() {
                    let name = variant.registers()[unit].name();
                    assert!(
                        shown.contains(&format!("writes {unit}")),
                        "{} keeps {name}",
                        row.name()
                    );
                }
                assert_eq!(shown.contains("stores"), row.has(Flags::STORES), "{}", row.name());
                let loads = matches!(row.timing(), timing::LOAD | timing::POP);
                assert!(!loads || shown.contains("loads"), "{} loads nothing", row.name());
            }
        }
    }
}

#[test]
fn every_row_that_is_illegal_in_a_slot_says_so() {
    let variant = Variant::default().with_cpu(Cpu::Sh4a);
    let mut machine = Machine::new(variant);
    for opcode in opcode::all().filter(|&opcode| variant.cpu().has(opcode)) {
        let row = opcode::row(opcode);
        let code = [0xa000, row.bits() as u16, 0xfffd].map(u16::to_be_bytes);
        machine.memory_mut().write(CODE, code.as_flattened()).unwrap();
        machine.start_at(CODE);
        let illegal = matches!(machine.run().unwrap_err().kind(), FaultKind::IllegalSlot(_));
        assert_eq!(illegal, row.has(Flags::NOT_IN_SLOT), "{}", row.name());
    }
}
