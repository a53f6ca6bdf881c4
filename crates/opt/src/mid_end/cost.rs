//! Estimates the size of code in machine instructions, and what is left once constants are known.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use tombolo_ir::{Block, Def, Function, Inst, Op, Value};

use super::fold::{constant, evaluate, taken_edge};
use super::program::Program;

/// What a call costs beyond its arguments.
pub(super) const CALL: u32 = 3;

pub(super) fn of_inst(program: &Program<'_>, function: &Function, inst: Inst) -> u32 {
    let args = function.args(inst);
    let words = |value| program.bytes(function.ty(value)).div_ceil(program.layout.pointer_size());
    match function.op(inst) {
        Op::IsConstant | Op::Jump | Op::Return | Op::Unreachable => 0,
        Op::Trunc | Op::ZExt | Op::SExt | Op::Bitcast | Op::PtrToInt | Op::IntToPtr => 0,
        Op::Offset if function.def(args[1]).is_constant() => 0,
        Op::Call(_) | Op::MemCopy(_) | Op::MemMove(_) | Op::MemSet(_) => CALL + args.len() as u32,
        Op::Switch | Op::JumpTable => function.edges(function.block_of(inst)).len() as u32 + 1,
        Op::SDiv | Op::UDiv | Op::SRem | Op::URem | Op::Select | Op::Asm(..) => CALL,
        Op::Load(_) => words(function.result(inst)),
        Op::Store(_) => words(args[1]),
        _ => args.last().map_or(1, |&last| words(last)),
    }
}

pub(super) fn of_block(program: &Program<'_>, function: &Function, block: Block) -> u32 {
    function.insts(block).iter().map(|&inst| of_inst(program, function, inst)).sum()
}

pub(super) fn of_function(program: &Program<'_>, function: &Function) -> u32 {
    function.blocks().map(|block| of_block(program, function, block)).sum()
}

/// The constants, where they are known, that a block's parameters get.
pub(super) type Arguments = SmallVec<[Option<Def>; 4]>;

/// Runs code on the constants that are known, without changing it.
pub(super) struct Rehearsal<'a> {
    program: &'a Program<'a>,
    function: &'a Function,
    known: FxHashMap<Value, Def>,
    /// The blocks that an edge has led to since they last ran.
    pending: FxHashMap<Block, Arguments>,
}

impl<'a> Rehearsal<'a> {
    pub(super) fn new(program: &'a Program<'a>, function: &'a Function) -> Self {
        Self { program, function, known: FxHashMap::default(), pending: FxHashMap::default() }
    }

    pub(super) fn known(&self, value: Value) -> Option<Def> {
        constant(self.function, value).or_else(|| self.known.get(&value).copied())
    }

    fn learn(&mut self, value: Value, def: Option<Def>) {
        match def {
            Some(def) => self.known.insert(value, def),
            None => self.known.remove(&value),
        };
    }

    pub(super) fn is_pending(&self, block: Block) -> bool {
        self.pending.contains_key(&block)
    }

    /// Notes one way into a block.
    pub(super) fn arrive(&mut self, block: Block, args: Arguments) {
        let keep_common = |earlier: &mut Arguments| {
            earlier.iter_mut().zip(&args).for_each(|(a, b)| *a = a.filter(|_| a == b));
        };
        self.pending.entry(block).and_modify(keep_common).or_insert_with(|| args.clone());
    }

    /// Supposes nothing of a block's parameters, since a loop will change them.
    pub(super) fn forget_args(&mut self, block: Block) {
        self.pending.entry(block).and_modify(|args| args.fill(None));
    }

    /// Works out a block's values. Gives the cost of what is not folded, but for the terminator.
    pub(super) fn run_body(&mut self, block: Block, args: &[Option<Def>]) -> u32 {
        let (program, function) = (self.program, self.function);
        function.params(block).iter().zip(args).for_each(|(&param, &def)| self.learn(param, def));
        let mut cost = 0;
        for &inst in function.insts(block).iter().filter(|&&it| !function.op(it).is_terminator()) {
            let def = evaluate(program, function, inst, |it| self.known(it));
            function.results(inst).for_each(|result| self.learn(result, def));
            // A slot that is newly known will probably become a value.
            let is_promoted =
                |&address: &Value| matches!(self.known.get(&address), Some(Def::Slot(..)));
            let is_free = def.is_some()
                || function.op(inst).is_access() && is_promoted(&function.args(inst)[0]);
            cost += if is_free { 0 } else { of_inst(program, function, inst) };
        }
        cost
    }

    /// Runs a block if an edge has led to it, and follows its edges. Gives the cost of what is left.
    pub(super) fn run(&mut self, block: Block) -> u32 {
        let (function, Some(args)) = (self.function, self.pending.remove(&block)) else { return 0 };
        let cost = self.run_body(block, &args);
        let taken = taken_edge(function, block, |it| self.known(it));
        for edge in
            taken.map_or(function.edges(block), |index| &function.edges(block)[index..=index])
        {
            self.arrive(edge.target, edge.args().iter().map(|&arg| self.known(arg)).collect());
        }
        cost + if taken.is_some() {
            0
        } else {
            of_inst(self.program, function, function.terminator(block))
        }
    }
}
