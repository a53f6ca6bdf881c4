//! Checks a function's shape, its edges, and that every value is defined before its use.
//!
//! One walk down the dominator tree notes each definition as it passes, so a use is good if its
//! value has been seen, in a block that dominates. Unreachable blocks need only the former.

use smallvec::SmallVec;

use super::error::{count, require};
use super::globals::{check_name, fits_pointer, kind, shared_kind};
use super::types::Rules;
use super::{Fault, MAX_SIZE, VerifyError};
use crate::analysis::{Cfg, Dominators};
use crate::{
    Block, Def, Edge, Function, FunctionAttributes, Inst, Op, SlotKind, SymbolKind, Symbols, Value,
};

/// Marks a value that the walk has not yet passed.
const UNSEEN: u32 = u32::MAX;
/// Marks a constant that has been checked.
const EVERYWHERE: u32 = 0;

pub(super) fn check(rules: Rules<'_>, symbols: &Symbols) -> Result<(), VerifyError> {
    let function = rules.function;
    let mut walk = Walk {
        rules,
        function,
        symbols,
        dominators: None,
        homes: vec![UNSEEN; function.value_count()],
        placed: vec![false; function.inst_count()],
        labels: Vec::new(),
    };
    walk.check_head().map_err(|fault| walk.blame(None, fault))?;
    function.blocks().try_for_each(|block| walk.check_shape(block))?;
    if function.blocks().len() == 1 {
        return walk.reachable_block(function.entry());
    }
    let dominators = Dominators::new(&Cfg::of(function));
    walk.dominators = Some(&dominators);
    dominators.preorder().iter().try_for_each(|&block| walk.reachable_block(block))?;
    if dominators.preorder().len() < function.blocks().len() {
        walk.dominators = None;
        walk.unreachable_blocks(function.blocks().filter(|&it| !dominators.is_reachable(it)))?;
    }
    match duplicate(&mut walk.labels) {
        Some(_) => Err(walk.blame(None, Fault::Rule("a label is the case of just one edge"))),
        None => Ok(()),
    }
}

struct Walk<'a> {
    rules: Rules<'a>,
    function: &'a Function,
    symbols: &'a Symbols,
    /// Absent where dominance does not matter.
    dominators: Option<&'a Dominators>,
    /// For each value, the index of the block that defines it.
    homes: Vec<u32>,
    /// For each instruction, whether the walk has passed it.
    placed: Vec<bool>,
    /// The labels that are cases of indirect jumps.
    labels: Vec<crate::Symbol>,
}

impl Walk<'_> {
    #[cold]
    fn blame(&self, inst: Option<Inst>, fault: Fault) -> VerifyError {
        let error = VerifyError::in_symbol(self.symbols, self.function.symbol(), fault);
        inst.into_iter().fold(error, |error, inst| error.at(self.function, inst))
    }

    fn check_head(&self) -> Result<(), Fault> {
        let (function, signature) = (self.function, self.function.signature());
        kind(self.symbols, function.symbol())?;
        require(function.blocks().len() > 0, "a function has an entry block")?;
        self.rules.signature(signature)?;
        self.rules.matching("parameter", function.params(function.entry()), signature.params())?;
        let is_all_named = signature.named_params().is_none_or(|n| n == signature.params().len());
        require(is_all_named, "a function's own signature lists only its named parameters")?;
        if let Some(limit) = function.stack_limit() {
            shared_kind(self.symbols, limit.symbol)?;
        }
        if function.attributes().contains(FunctionAttributes::INTERRUPT) {
            require(signature.results().is_empty(), "an interrupt handler has no results")?;
        }

        let mut frame_size = 0;
        for (_, slot) in function.slots() {
            frame_size += u64::from(slot.size) + u64::from(slot.align.bytes()) - 1;
            let is_local = matches!(slot.kind, SlotKind::Local | SlotKind::Shared(_));
            require(is_local || self.rules.legalized, "only the back end makes argument slots")?;
        }
        if frame_size > MAX_SIZE { Err(Fault::TooLarge("the frame")) } else { Ok(()) }
    }

    /// Checks as much as the dominator tree relies on.
    fn check_shape(&self, block: Block) -> Result<(), VerifyError> {
        let function = self.function;
        let last = function.insts(block).last().copied();
        let check = || {
            if !last.is_some_and(|last| function.op(last).is_terminator()) {
                return Err(Fault::NoTerminator(block));
            }
            for edge in function.edges(block) {
                require(edge.target != function.entry(), "no edge may lead to the entry block")?;
                if edge.target.index() >= function.blocks().len() {
                    return Err(Fault::Unknown("block"));
                }
            }
            Ok(())
        };
        check().map_err(|fault| self.blame(last, fault))
    }

    fn reachable_block(&mut self, block: Block) -> Result<(), VerifyError> {
        self.define_params(block)?;
        for &inst in self.function.insts(block) {
            let checked = self.check(block, inst).and_then(|()| self.define_results(block, inst));
            checked.map_err(|fault| self.blame(Some(inst), fault))?;
        }
        Ok(())
    }

    fn unreachable_blocks(
        &mut self,
        blocks: impl Iterator<Item = Block>,
    ) -> Result<(), VerifyError> {
        let mut insts = Vec::new();
        for block in blocks {
            self.define_params(block)?;
            for &inst in self.function.insts(block) {
                self.define_results(block, inst).map_err(|fault| self.blame(Some(inst), fault))?;
                insts.push((block, inst));
            }
        }
        insts.into_iter().try_for_each(|(block, inst)| {
            self.check(block, inst).map_err(|fault| self.blame(Some(inst), fault))
        })
    }

    fn define_params(&mut self, block: Block) -> Result<(), VerifyError> {
        for &param in self.function.params(block) {
            let home = std::mem::replace(&mut self.homes[param.index()], block.as_u32());
            if home != UNSEEN || self.function.def(param) != Def::Param(block) {
                return Err(self.blame(None, Fault::Redefined("parameter of a block")));
            }
        }
        Ok(())
    }

    #[inline]
    fn define_results(&mut self, block: Block, inst: Inst) -> Result<(), Fault> {
        let again = std::mem::replace(&mut self.placed[inst.index()], true);
        if again || self.function.block_of(inst) != block {
            return Err(Fault::Redefined("instruction"));
        }
        for result in self.function.results(inst) {
            if self.function.producer(result) != Some(inst) {
                return Err(Fault::Redefined("result"));
            }
            self.homes[result.index()] = block.as_u32();
        }
        Ok(())
    }

    #[inline]
    fn check(&mut self, block: Block, inst: Inst) -> Result<(), Fault> {
        let (op, args) = (self.function.op(inst), self.function.args(inst));
        for &arg in args {
            self.check_use(block, arg)?;
        }
        if self.function.has_vectors() {
            self.rules.maybe_lanewise(op, args, self.function.results(inst))?;
        } else {
            self.rules.instruction(op, args, self.function.results(inst))?;
        }
        if let Op::ThreadLocal(symbol) = op {
            let data = self.symbols.get(symbol).ok_or(Fault::Unknown("symbol"))?;
            require(data.thread_local.is_some(), "the symbol is not thread-local")?;
        }
        if op.is_terminator() {
            require(inst == self.function.terminator(block), "a terminator ends its block")?;
            self.check_edges(block, op, args)?;
        }
        Ok(())
    }

    #[inline(always)]
    fn check_use(&mut self, block: Block, value: Value) -> Result<(), Fault> {
        match self.homes.get(value.index()).copied() {
            Some(home) if home == block.as_u32() || home == EVERYWHERE => Ok(()),
            Some(UNSEEN) => self.check_unseen(value),
            Some(home) => {
                let home = Block::from_u32(home);
                let dominates = self.dominators.is_none_or(|tree| tree.dominates(home, block));
                if dominates { Ok(()) } else { Err(Fault::NotDominated(value)) }
            }
            None => Err(Fault::Unknown("value")),
        }
    }

    #[inline(never)]
    fn check_unseen(&mut self, value: Value) -> Result<(), Fault> {
        let (function, ty) = (self.function, self.rules.ty(value));
        let def = function.def(value);
        match def {
            Def::Result(_) | Def::Param(_) => return Err(self.why_unavailable(value)),
            Def::Number(bits) => require(
                !ty.is_pointer() || fits_pointer(bits, self.rules.word.bits()),
                "a constant address must fit a pointer",
            )?,
            Def::Wide(_) | Def::Undefined => {}
            Def::Vector(id) => self.rules.constant_lanes(ty, function.try_vector(id))?,
            Def::Symbol(symbol, _) => _ = shared_kind(self.symbols, symbol)?,
            Def::Slot(slot, _) if slot.index() < function.slots().len() => {}
            Def::Slot(..) => return Err(Fault::Unknown("slot")),
            Def::Routine(id) => {
                check_name(function.try_routine(id).ok_or(Fault::Unknown("routine"))?)?
            }
        }
        if matches!(def, Def::Symbol(..) | Def::Slot(..) | Def::Routine(_))
            && ty != self.rules.pointer
        {
            return Err(Fault::Unsuitable { found: ty, expected: "an address to be a pointer" });
        }
        self.homes[value.index()] = EVERYWHERE;
        Ok(())
    }

    #[cold]
    fn why_unavailable(&self, value: Value) -> Fault {
        let function = self.function;
        let is_defined = function.blocks().any(|block| {
            function.params(block).contains(&value)
                || function.producer(value).is_some_and(|it| function.insts(block).contains(&it))
        });
        if is_defined { Fault::NotDominated(value) } else { Fault::Undefined(value) }
    }

    #[inline(never)]
    fn check_edges(&mut self, block: Block, op: Op, args: &[Value]) -> Result<(), Fault> {
        let edges = self.function.edges(block);
        let (expected, first_case) = match op {
            Op::Jump => (1, usize::MAX),
            Op::Branch => (2, usize::MAX),
            Op::Switch => (edges.len().max(1), 1),
            Op::JumpTable => (edges.len().max(1), usize::MAX),
            Op::IndirectJump => (edges.len().max(1), 0),
            _ => (0, usize::MAX),
        };
        count("edges", edges.len(), expected)?;
        for (index, edge) in edges.iter().enumerate() {
            let params = self.function.params(edge.target);
            count("an edge's arguments", edge.args().len(), params.len())?;
            for (index, (&arg, &param)) in edge.args().iter().zip(params).enumerate() {
                self.check_use(block, arg)?;
                self.rules.same("an edge's argument", index, arg, self.rules.ty(param))?;
            }
            match (edge.case(), index >= first_case) {
                (Some(case), true) => {
                    self.check_use(block, case)?;
                    self.rules.same("case", index - first_case, case, self.rules.ty(args[0]))?;
                    self.check_case(op, self.function.def(case))?;
                }
                (case, needed) => require(
                    case.is_none() && !needed,
                    "the edges with a case are an indirect jump's, and a switch's but for its first",
                )?,
            }
        }
        if op == Op::Switch {
            let mut cases: SmallVec<[_; 16]> = edges.iter().filter_map(Edge::case).collect();
            duplicate(&mut cases).map_or(Ok(()), |case| Err(Fault::DuplicateCase(case)))?;
        }
        Ok(())
    }

    fn check_case(&mut self, op: Op, case: Def) -> Result<(), Fault> {
        let own_label = SymbolKind::Label(self.function.symbol());
        match (op, case) {
            (Op::Switch, Def::Number(_) | Def::Wide(_)) => Ok(()),
            (Op::Switch, _) => Err(Fault::Rule("a case is a number")),
            (_, Def::Symbol(label, 0)) if self.symbols[label].kind() == own_label => {
                self.labels.push(label);
                Ok(())
            }
            _ => Err(Fault::Rule("a case is the address of a label in this function")),
        }
    }
}

fn duplicate<T: Ord + Copy>(items: &mut [T]) -> Option<T> {
    items.sort_unstable();
    items.windows(2).find(|pair| pair[0] == pair[1]).map(|pair| pair[0])
}
