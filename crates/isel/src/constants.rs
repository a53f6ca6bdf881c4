//! Decides where constants are made.
//!
//! One that a loop uses is made before the outermost loop. Elsewhere, a use shares the register of
//! one that dominates it, unless a call comes between them. Either is only an offer: a constant can
//! be rematerialised, so the allocator keeps it in a register just where it has one to spare.

use rustc_hash::FxHashMap;
use tombolo_ir::{Block, Def};
use tombolo_mir::{self as mir, Constant, Marks, Operand, Properties, VReg, pseudo};

use crate::Selector;

#[derive(Default)]
pub(crate) struct Constants {
    /// The definition of each constant that was made last, and so stands first.
    latest: FxHashMap<Key, Definition>,
    /// The definitions that go at the end of blocks that are yet to be selected.
    hoisted: FxHashMap<Block, Vec<mir::Inst>>,
    /// How many calls have been selected.
    pub(crate) calls: u32,
    /// Whether some register has been defined again further up. Only its first definition stays.
    have_moved: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key {
    Value(Def),
    /// A routine that only the target knows of.
    Routine(&'static str),
}

#[derive(Clone, Copy)]
struct Definition {
    vreg: VReg,
    block: Block,
    is_hoisted: bool,
    calls: u32,
}

impl Constants {
    pub(crate) fn take_hoisted(&mut self, block: Block) -> Vec<mir::Inst> {
        if self.hoisted.is_empty() {
            Vec::new()
        } else {
            self.hoisted.remove(&block).unwrap_or_default()
        }
    }
}

impl Selector<'_> {
    /// A register that holds a constant, and that other instructions may use too.
    pub fn constant(&mut self, constant: Def) -> VReg {
        if self.output.is(Properties::UNOPTIMIZED) || constant == Def::Undefined {
            return self.own_constant(constant);
        }
        self.share(Key::Value(constant))
    }

    /// Like [`Self::constant`], for the address of the support routine with this C name.
    pub fn routine(&mut self, name: &'static str) -> VReg {
        self.share(Key::Routine(name))
    }

    fn share(&mut self, constant: Key) -> VReg {
        let hoisted_to = self.hoisting_place();
        let (block, calls) = (hoisted_to.unwrap_or(self.block), self.constants.calls);
        let dominators = self.flow.dominators();
        let vreg = match self.constants.latest.get(&constant).copied() {
            Some(known)
                if known.is_hoisted
                    && known.block < self.block
                    && dominators.dominates(known.block, self.block) =>
            {
                return known.vreg;
            }
            Some(known) if known.calls == calls && dominators.dominates(block, known.block) => {
                self.constants.have_moved = true;
                known.vreg
            }
            _ => self.temporary(),
        };
        let definition = Definition { vreg, block, is_hoisted: hoisted_to.is_some(), calls };
        self.constants.latest.insert(constant, definition);
        let inst = self.materialize(vreg, constant);
        match hoisted_to {
            Some(block) => self.constants.hoisted.entry(block).or_default().push(inst),
            None => self.emit(inst),
        }
        vreg
    }

    /// A register that holds a constant for the next instruction alone.
    pub fn own_constant(&mut self, constant: Def) -> VReg {
        let vreg = self.temporary();
        let inst = self.materialize(vreg, Key::Value(constant));
        self.emit(inst);
        vreg
    }

    /// The block before the loops around the block at hand, if it runs less often.
    pub(crate) fn hoisting_place(&self) -> Option<Block> {
        /// Deeper than this, the outer loops' trips hardly matter.
        const MOST_LEVELS: usize = 8;
        let loops = self.flow.loops();
        let innermost = loops
            .innermost(self.block)
            .filter(|_| !self.output.is(Properties::SMALL | Properties::UNOPTIMIZED));
        let outermost =
            std::iter::successors(innermost, |&id| loops.parent(id)).take(MOST_LEVELS).last()?;
        let before = self.flow.before_loop(outermost);
        (self.flow.frequency(before) < self.flow.frequency(self.block)).then_some(before)
    }

    /// The machine IR's form of a constant that is a number or the address of a symbol or routine.
    pub fn link_time_constant(&self, constant: Def) -> Option<Constant> {
        match constant {
            Def::Number(number) => Some(Constant::Number(number)),
            Def::Symbol(symbol, offset) => Some(Constant::Address(symbol, offset)),
            Def::Routine(id) => Some(Constant::Routine(self.ir.routine(id).into())),
            _ => None,
        }
    }

    fn materialize(&mut self, vreg: VReg, constant: Key) -> mir::Inst {
        let (output, target) = (Operand::output(vreg), self.context.target);
        let inst = match constant {
            Key::Routine(name) => {
                target.constant(&mut self.output, vreg, Constant::Routine(name.into()))
            }
            Key::Value(Def::Undefined) => mir::Inst::new(pseudo::UNDEFINED, &[output]),
            Key::Value(Def::Slot(slot, offset)) => mir::Inst::new(
                pseudo::SLOT_ADDRESS,
                &[output, Operand::Slot(slot), Operand::Imm(offset)],
            ),
            Key::Value(def) => {
                let constant = self.link_time_constant(def).expect("a legal constant is a word");
                target.constant(&mut self.output, vreg, constant)
            }
        };
        inst.marked(Marks::REMATERIALIZABLE)
    }

    /// Drops the definitions that an earlier one of the same register has replaced.
    pub(crate) fn drop_moved_constants(&mut self) {
        if !self.constants.have_moved {
            return;
        }
        let mut is_defined = vec![false; self.output.vreg_count()];
        for block in self.output.blocks() {
            self.output[block].insts.retain(|inst| {
                let constant = inst
                    .registers()
                    .next()
                    .filter(|_| inst.marks().contains(Marks::REMATERIALIZABLE));
                let vreg = constant.and_then(|output| output.reg.as_virtual());
                vreg.is_none_or(|vreg| !std::mem::replace(&mut is_defined[vreg.index()], true))
            });
        }
    }
}
