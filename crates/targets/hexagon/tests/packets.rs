//! Scheduled packets compute what their instructions would, one after another.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use tombolo_hexagon::{Branches, Packetizer, Peepholes, pseudo};
use tombolo_hexagon_isa::opcode::{self, *};
use tombolo_hexagon_isa::{Variant, class, form, reg};
use tombolo_mc::{Inst, ObjectStreamer, Operand, Streamer};
use tombolo_mir as mir;
use tombolo_target::{Flags, Reg};

/// Stands for a computation, by a hash of the operation and its inputs.
type Term = u64;

#[derive(Clone, Debug, Default, PartialEq)]
struct State {
    registers: BTreeMap<Reg, Term>,
    memory: Term,
}

fn term(parts: impl Hash) -> Term {
    let mut hasher = DefaultHasher::new();
    parts.hash(&mut hasher);
    hasher.finish()
}

impl State {
    /// Runs a packet. Whatever is read as `.new` is written earlier in it, or is a predicate.
    fn run(&mut self, packet: &[Inst]) {
        let old = self.clone();
        let mut insts = Vec::from_iter(packet.iter().flat_map(form::parts));
        insts.sort_by_key(|inst| !opcode::row(inst.opcode()).name().starts_with("CMP"));
        for inst in insts {
            let row = opcode::row(inst.opcode());
            let operands = row.operands().iter().zip(inst.operands());
            let texts = row.syntax().split('}').skip(1);
            let is_conditional = row.syntax().starts_with("if");
            let inputs = operands.clone().zip(texts).filter(|((field, _), _)| {
                if is_conditional { !field.role().writes() } else { field.role().reads() }
            });
            let inputs = Vec::from_iter(inputs.map(|((_, &operand), after)| match operand {
                Operand::Reg(reg) => {
                    let state = if after.starts_with(".new") { &*self } else { &old };
                    state.registers.get(&reg).copied().unwrap_or_else(|| term(reg))
                }
                number => term(number),
            }));
            if is_conditional && (inputs[0] & 1 == 1) == form::is_inverted(inst.opcode()) {
                continue;
            }
            let operation = row.name().replace("_NV", "").replace("_NEW", "");
            let result = term((operation, inputs, row.has(Flags::LOADS).then_some(old.memory)));
            for (_, output) in operands.filter(|(field, _)| field.role().writes()) {
                self.registers.insert(output.as_reg().expect("a register"), result);
            }
            if row.has(Flags::STORES) {
                self.memory = term((self.memory, result));
            }
        }
    }
}

fn random_inst(random: &mut fastrand::Rng) -> Inst {
    let opcodes = [
        SUB,
        ADD_IMM,
        ADD_IMM_EXT,
        MPYI,
        ASL_IMM,
        ADD_MPYI,
        CMP_GT,
        MUX,
        SUB_IF,
        SUB_IF_NOT,
        LOAD_W,
        STORE_W,
        STORE_W_IF,
    ];
    let opcode = opcodes[random.usize(..opcodes.len())];
    opcode::row(opcode).operands().iter().fold(Inst::new(opcode), |inst, field| {
        match field.class() {
            Some(class::PREDICATE) => inst.with(if random.bool() { reg::P0 } else { reg::P1 }),
            Some(_) => inst.with(Reg::at(random.usize(4..12))),
            // The model has no addresses, so it must not see two accesses change places.
            None if opcode::row(opcode).has(Flags::LOADS | Flags::STORES) => inst.with(0),
            None => inst.with(4 * random.i64(0..8)),
        }
    })
}

/// `insts` in the order that the shared scheduler gives them.
fn scheduled(insts: &[Inst]) -> Vec<Inst> {
    let mut function = mir::Function::new(mir::Symbol::new(0), mir::Properties::empty());
    let block = function.add_block(1.0);
    for inst in insts {
        let operands = Vec::from_iter(inst.operands().iter().map(|operand| match *operand {
            Operand::Imm(number) => mir::Operand::Imm(number as i32),
            _ => operand.as_reg().expect("a register").into(),
        }));
        let row = opcode::row(inst.opcode());
        function[block].insts.push(mir::Inst::from_row(inst.opcode(), row, &operands));
    }
    function[block].insts.push(mir::Inst::new(RETURN, &[]));
    let machine = mir::Machine::new(&Variant::default(), pseudo::ROWS);
    tombolo_machopt::arrange(&machine, &Branches::default(), &Peepholes::default(), &mut function);
    let encoded = |inst: &mir::Inst| {
        let explicit = &inst.operands()[..opcode::row(inst.opcode()).operands().len()];
        explicit.iter().fold(Inst::new(inst.opcode()), |inst, operand| match operand.as_imm() {
            Some(number) => inst.with(i64::from(number)),
            None => inst.with(operand.as_physical().expect("a register")),
        })
    };
    function[block].insts[..insts.len()].iter().map(encoded).collect()
}

#[test]
fn random_runs_keep_their_meaning() {
    let (v67, mut random) = (Variant::default(), fastrand::Rng::with_seed(1));
    let (mut instructions, mut packets, mut new_operands) = (0, 0, 0);
    for run in 0..150 {
        let insts = Vec::from_iter((0..random.usize(1..200)).map(|_| random_inst(&mut random)));
        let (mut expected, mut object) = (State::default(), ObjectStreamer::new(&v67));
        let mut packetizer = Packetizer::new(&mut object);
        insts.chunks(1).for_each(|inst| expected.run(inst));
        scheduled(&insts).iter().for_each(|inst| packetizer.instruction(inst));
        drop(packetizer);

        let (mut found, object) = (State::default(), object.finish().expect("valid packets"));
        let mut code = object.sections()[0].data();
        while !code.is_empty() {
            let packet = v67.decode_packet(code).expect("a valid packet");
            let rows = packet.iter().map(|inst| opcode::row(inst.opcode()));
            code = &code[rows.clone().map(|row| row.size() as usize).sum()..];
            new_operands += rows.filter(|row| row.syntax().contains(".new")).count();
            found.run(&packet);
            packets += 1;
        }
        assert_eq!(found, expected, "run {run}");
        instructions += insts.len();
    }
    assert!(3 * packets < 2 * instructions && new_operands > 100, "{packets} of {instructions}");
}
