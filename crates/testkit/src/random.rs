//! Random functions in SSA form for the toy, with all that makes registers hard to allocate.
//!
//! The graph comes first, and may be anything whose blocks are reachable. Blocks are then filled
//! down the dominator tree, each using whatever the blocks above it define.

use fastrand::Rng;
use tombolo_ir::analysis::Dominators;
use tombolo_mir::pseudo::{
    BARRIER, COPY, ENTRY, JUMP, RETURN, SLOT_ADDRESS, UNDEFINED, UNREACHABLE,
};
use tombolo_mir::{
    Align, Block, Constant, Constraint, Edge, Effect, Function, Inst, Marks, Operand, Properties,
    Slot, SlotData, Symbol, VReg,
};
use tombolo_target::{ClassId, Opcode, Reg};

use crate::toy::opcode::*;
use crate::toy::pseudo::{CALL, JUMP_TABLE, LOAD_CONSTANT};
use crate::toy::reg::{self, LOW, P0, P2, PAIR, R0, R1, R2, RUN, SP, WORD};

/// A valid function that can be allocated. The same seed gives the same function.
///
/// Seeds differ in size and in how many values they keep alive, so a fault that a large function
/// shows usually has a small one too.
pub fn random_function(seed: u64) -> Function {
    generate(seed, &[])
}

/// Like [`random_function`], with values in [runs](RUN) too.
pub fn random_function_with_runs(seed: u64) -> Function {
    generate(seed, &[RUN, RUN])
}

fn generate(seed: u64, runs: &'static [ClassId]) -> Function {
    let mut rng = Rng::with_seed(seed);
    let properties = [Properties::UNOPTIMIZED, Properties::SMALL, Properties::FRAME_POINTER];
    let properties = properties.into_iter().filter(|_| rng.u32(..5) == 0).collect();
    let mut function = Function::new(Symbol::new(0), properties);
    let variable = function.add_slot(SlotData::new(16, Align::of(4)));
    let mut generator = Generator {
        block_length: 2 << rng.u32(..4),
        memory: 2 << rng.u32(..5),
        has_pairs: rng.bool(),
        runs,
        rng,
        function,
        variable,
        block: Block::new(0),
        available: Vec::new(),
    };
    generator.graph();
    generator.fill_blocks();
    generator.function
}

struct Generator {
    rng: Rng,
    function: Function,
    variable: Slot,
    /// The most instructions to choose for a block.
    block_length: u32,
    /// How many of the latest values inputs are drawn from, which sets the register pressure.
    memory: usize,
    has_pairs: bool,
    /// What is added to the classes that are drawn from.
    runs: &'static [ClassId],
    block: Block,
    available: Vec<VReg>,
}

impl Generator {
    fn graph(&mut self) {
        let most = 2 << self.rng.u32(..4);
        let count = self.rng.usize(1..=most);
        let mut successors = vec![Vec::new(); count];
        for next in 1..count {
            successors[self.rng.usize(next.saturating_sub(3)..next)].push(next);
            for _ in 0..self.rng.u32(..3) {
                successors[self.rng.usize(..count)].push(self.rng.usize(1..count));
            }
        }
        for (index, targets) in successors.into_iter().enumerate() {
            let frequency = if index == 0 { 1.0 } else { self.pick(&[0.0, 0.25, 1.0, 8.0, 64.0]) };
            let block = self.function.add_block(frequency);
            let share = 1.0 / targets.len() as f32;
            let edges = targets.into_iter().map(|target| Edge::new(Block::new(target), share));
            self.function[block].set_edges(edges);
            let most = if index == 0 { 0 } else { self.pick(&[0, 2, 4, 10]) };
            for _ in 0..self.rng.u32(..=most) {
                let class = self.class();
                let param = self.function.add_vreg(class);
                self.function[block].params.push(param);
            }
        }
    }

    fn fill_blocks(&mut self) {
        let dominators = Dominators::new(&self.function.cfg());
        let mut available_after = vec![Vec::new(); self.function.blocks().len()];
        for &block in dominators.preorder() {
            self.block = block;
            match dominators.parent(block) {
                Some(parent) => self.available.clone_from(&available_after[parent.index()]),
                None => {
                    let outputs = self.passed(Effect::Def, &reg::ARGUMENTS);
                    self.emit(ENTRY, &outputs);
                }
            }
            self.available.extend(&self.function[block].params);
            for _ in 0..self.rng.u32(..=self.block_length) {
                self.instruction();
            }
            for index in 0..self.function[block].edges().len() {
                self.pass_arguments(index);
            }
            self.terminator();
            available_after[block.index()].clone_from(&self.available);
        }
    }

    fn instruction(&mut self) {
        if !self.runs.is_empty() && self.rng.u32(..3) == 0 {
            return self.on_run();
        }
        let [a, b] = [self.input(WORD), self.input(WORD)];
        let result = self.output(WORD);
        let early = Operand::register(register(result), Effect::EarlyDef);
        let remat = Marks::REMATERIALIZABLE;
        match self.rng.u32(..if self.has_pairs { 27 } else { 22 }) {
            0 | 1 => self.emit(ADD, &[result, a, b]),
            2 => self.emit(SUB, &[result, a, b]),
            3 => self.emit(MUL, &[early, a, b]),
            4 | 5 => self.emit(AND, &[result, a, b.tied(0)]),
            6 => self.emit(ADD_IMM, &[result, Operand::Imm(1), a.tied(0)]),
            7 => {
                let count = self.input(LOW);
                self.emit(SHL, &[result, count, a.tied(0)]);
            }
            8 => {
                let next = self.output(WORD);
                self.emit(LOAD_NEXT, &[result, next, a.tied(1)]);
            }
            9 => self.emit(LOAD_INDEX, &[result, a, b.fixed(R0)]),
            10 if self.rng.bool() => self.emit(DIVIDE, &[a, result.fixed(R0), b.fixed(R0)]),
            10 => self.emit(DIVIDE, &[a, result.fixed(R1), b.fixed(R0)]),
            11 => self.emit(STORE, &[a, b, Operand::Imm(0)]),
            12 => self.emit(ADD, &[result, Operand::input(SP), a]),
            13 => self.emit(MOV, &[result, a].map(|it| it.constrained(Constraint::Prefers(R0)))),
            14 => {
                self.emit(BELOW, &[a, b]);
                let [c, d] = [self.input(WORD), self.input(WORD)];
                self.emit(SUB_BORROW, &[result, c, d.tied(0)]);
            }
            15 => {
                let number = Constant::Number(self.rng.i64(1000..1003));
                let constant = Operand::Constant(self.function.add_constant(number));
                self.push(Inst::new(LOAD_CONSTANT, &[result, constant]).marked(remat));
            }
            16 => {
                let operands = [result, Operand::Slot(self.variable), Operand::Imm(4)];
                self.push(Inst::new(SLOT_ADDRESS, &operands).marked(remat));
            }
            17 => {
                let (to, from) = (self.pick(&[WORD, LOW]), self.pick(&[WORD, LOW]));
                let operands = [self.output(to), self.input(from)];
                self.emit(COPY, &operands);
            }
            18 => {
                let class = self.class();
                self.fresh(class);
            }
            19 => {
                let second = self.output(WORD);
                self.emit(BARRIER, &[result, second, a.tied(0), b.tied(1)]);
            }
            20 | 21 => self.call(a),
            choice => {
                let [pair, p, q] = [self.output(PAIR), self.input(PAIR), self.input(PAIR)];
                let early_pair = Operand::register(register(pair), Effect::EarlyDef);
                match choice {
                    22 => self.emit(MUL_WIDE, &[pair, a, b]),
                    23 => self.emit(MUL_WIDE, &[early_pair, a, b]),
                    24 => self.emit(ADD_PAIR, &[pair, p, q.tied(0)]),
                    25 => self.emit(HIGH_HALF, &[result, p]),
                    _ => self.emit(COPY, &[pair, p]),
                }
            }
        }
    }

    /// Makes a run, takes one apart, changes one or copies one.
    fn on_run(&mut self) {
        let part = |operand: Operand, offset| operand.constrained(Constraint::Part(offset));
        match self.rng.u32(..4) {
            0 => {
                let [a, b, c] = [0, 1, 2].map(|offset| part(self.input(WORD), offset));
                let run = self.output(RUN);
                self.emit(BARRIER, &[run, a, b, c]);
            }
            1 => {
                let run = self.input(RUN);
                let [a, b, c] = [0, 1, 2].map(|offset| part(self.output(WORD), offset));
                self.emit(BARRIER, &[run, a, b, c]);
            }
            2 => {
                // The two may be in different runs, which leaves no register for another input.
                let operands = [self.output(RUN), self.input(RUN).tied(0)];
                self.emit(BARRIER, &operands);
            }
            _ => {
                let operands = [self.output(RUN), self.input(RUN)];
                self.emit(COPY, &operands);
            }
        }
    }

    fn call(&mut self, pointer: Operand) {
        let routine = Operand::Constant(self.function.add_constant(Constant::Routine("g".into())));
        let (opcode, callee) = self.pick(&[(CALL, routine), (CALL_REG, pointer)]);
        let clobbered = self.pick(&[reg::CLOBBERED, reg::units(&[R0, R2, reg::R3])]);
        let mut operands = vec![callee, Operand::Clobbers(self.function.add_clobbers(clobbered))];
        operands.extend(self.passed(Effect::Use, &reg::ARGUMENTS));
        operands.extend(self.passed(Effect::Def, &reg::RESULTS));
        self.emit(opcode, &operands);
    }

    /// Operands that are fixed in the first few of `words`, or else in pairs.
    fn passed(&mut self, effect: Effect, words: &[Reg]) -> Vec<Operand> {
        let in_pairs = self.has_pairs && self.rng.u32(..3) == 0;
        let (class, regs) = if in_pairs { (PAIR, &[P0, P2][..]) } else { (WORD, words) };
        let operands = regs[..self.rng.usize(..=regs.len())].iter().map(|&reg| match effect {
            Effect::Use => self.input(class).fixed(reg),
            _ => self.output(class).fixed(reg),
        });
        operands.collect()
    }

    fn pass_arguments(&mut self, edge: usize) {
        let target = self.function[self.block].edges()[edge].target;
        let params = self.function[target].params.clone();
        let args = params.iter().map(|&param| {
            let class = self.function.class(param);
            // On a back edge, passing the parameters to one another makes cycles of copies.
            let sibling = self.pick(&params);
            let is_usable =
                self.available.contains(&sibling) && self.function.class(sibling) == class;
            if is_usable && self.rng.u32(..4) != 0 { sibling } else { self.value(class) }
        });
        let args: Vec<_> = args.collect();
        self.function[self.block].edges_mut()[edge].set_args(args);
    }

    fn terminator(&mut self) {
        let [a, b] = [self.input(WORD), self.input(WORD)];
        match self.function[self.block].edges().len() as u32 {
            0 if self.rng.u32(..8) == 0 => self.emit(UNREACHABLE, &[]),
            0 => {
                let results = self.passed(Effect::Use, &reg::RESULTS);
                self.emit(RETURN, &results);
            }
            1 if self.rng.u32(..8) != 0 => self.emit(JUMP, &[]),
            2 if self.rng.u32(..8) != 0 => {
                self.emit(EQUAL, &[a, b]);
                self.emit(IF_SET, &[Operand::Taken]);
            }
            _ if self.rng.bool() => self.emit(GOTO_REG, &[a]),
            count => {
                let table = Operand::Table(self.function.add_table((0..count).collect()));
                let operands = [self.output(WORD), table, a.tied(0)];
                // What a terminator writes is not for later blocks to read.
                self.function[self.block].insts.push(Inst::new(JUMP_TABLE, &operands));
            }
        }
    }

    fn class(&mut self) -> ClassId {
        let wide = if self.has_pairs { PAIR } else { WORD };
        self.pick(&[&[WORD, WORD, WORD, WORD, LOW, wide], self.runs].concat())
    }

    fn value(&mut self, class: ClassId) -> VReg {
        let of_class = self.available.iter().filter(|&&vreg| self.function.class(vreg) == class);
        let recent: Vec<VReg> = of_class.rev().take(self.memory).copied().collect();
        if recent.is_empty() { self.fresh(class) } else { self.pick(&recent) }
    }

    /// Defines a value without writing the flag.
    fn fresh(&mut self, class: ClassId) -> VReg {
        let vreg = self.function.add_vreg(class);
        let output = Operand::output(vreg);
        if self.rng.u32(..12) == 0 {
            self.emit(UNDEFINED, &[output]);
        } else if class == PAIR {
            let word = self.input(WORD);
            self.emit(MUL_WIDE, &[output, word, word]);
        } else if class == RUN {
            self.emit(BARRIER, &[output]);
        } else {
            let number = Operand::Imm(self.rng.i32(..) % 4);
            let marks = self.pick(&[Marks::REMATERIALIZABLE, Marks::empty()]);
            self.push(Inst::new(MOV_IMM, &[output, number]).marked(marks));
        }
        vreg
    }

    fn input(&mut self, class: ClassId) -> Operand {
        Operand::input(self.value(class))
    }

    fn output(&mut self, class: ClassId) -> Operand {
        Operand::output(self.function.add_vreg(class))
    }

    fn emit(&mut self, opcode: Opcode, operands: &[Operand]) {
        self.push(Inst::new(opcode, operands));
    }

    fn push(&mut self, inst: Inst) {
        let outputs = inst.registers().filter(|operand| operand.effect != Effect::Use);
        self.available.extend(outputs.filter_map(|operand| operand.reg.as_virtual()));
        self.function[self.block].insts.push(inst);
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }
}

fn register(operand: Operand) -> tombolo_mir::Register {
    operand.as_reg().expect("a register operand").reg
}
