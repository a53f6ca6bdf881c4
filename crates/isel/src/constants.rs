//! Decides where constants are made.
//!
//! One that a loop uses is made before the outermost loop. Elsewhere, a use shares the register of
//! one that dominates it, unless a call comes between them. Either is only an offer: a constant can
//! be rematerialised, so the allocator keeps it in a register just where it has one to spare.

use rustc_hash::FxHashMap;
use tombolo_ir::{Block, Def, Type, Value};
use tombolo_mir::{self as mir, Constant, Marks, Operand, Properties, VReg, pseudo};
use tombolo_opt::Flow;
use tombolo_target::ClassId;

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
    Value(Def, ClassId),
    Bits(u128, ClassId),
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
    /// A register that holds a constant word, and that other instructions may use too.
    pub fn constant(&mut self, constant: Def) -> VReg {
        self.shared_constant(constant, self.word_class)
    }

    fn shared_constant(&mut self, constant: Def, class: ClassId) -> VReg {
        if self.flow.is_none() || constant == Def::Undefined || self.displaced(constant).is_some() {
            return self.fresh_constant(constant, class);
        }
        self.share(Key::Value(constant, class), class)
    }

    /// A register that holds a constant of any legal type.
    pub(crate) fn constant_value(&mut self, value: Value, may_share: bool) -> VReg {
        let (def, class) = (self.ir.def(value), self.class_of(value));
        match self.wide_bits(value) {
            None if may_share => self.shared_constant(def, class),
            None => self.fresh_constant(def, class),
            Some(bits) => self.bits(bits, class),
        }
    }

    /// A register of `class` that holds these [bits](Constant::Bits), perhaps for others too.
    pub fn bits(&mut self, bits: u128, class: ClassId) -> VReg {
        self.share(Key::Bits(bits, class), class)
    }

    /// The bits of a constant vector, with lane 0 lowest, or of a constant float of more than 64.
    pub fn wide_bits(&self, value: Value) -> Option<u128> {
        let ty = self.ir.ty(value);
        if !ty.is_vector() && ty.bits() <= 64 {
            return None;
        }
        let unit = self.context.target.vector_unit().filter(|_| ty.lane() == Type::I1);
        let own = ty.lane().bits_with(self.context.word().bits());
        let width = unit.map_or(own, |unit| unit.mask_lane_bits(ty));
        let lane = |index: u32| match self.ir.def(value) {
            Def::Number(number) => Some(i128::from(number).cast_unsigned()),
            Def::Vector(id) => {
                Some(self.ir.as_number(self.ir.vector(id)[index as usize]).unwrap_or(0) as u128)
            }
            Def::Wide(id) => {
                Some(self.ir.wide(id).iter().rfold(0, |high, &low| high << 64 | u128::from(low)))
            }
            _ => None,
        };
        let place = |index| Some(lane(index)? << (128 - width) >> (128 - width) << (index * width));
        (0..ty.lanes()).map(place).sum()
    }

    /// The base and the offset of an address that the linker cannot give in one piece.
    fn displaced(&self, constant: Def) -> Option<(Def, i32)> {
        match constant {
            Def::Symbol(symbol, offset)
                if offset != 0 && (!self.is_direct(symbol) || self.may_be_missing(symbol)) =>
            {
                Some((Def::Symbol(symbol, 0), offset))
            }
            _ => None,
        }
    }

    /// Like [`Self::constant`], for the address of the support routine with this C name.
    pub fn routine(&mut self, name: &'static str) -> VReg {
        self.share(Key::Routine(name), self.word_class)
    }

    fn share(&mut self, constant: Key, class: ClassId) -> VReg {
        let Some(dominators) = self.flow.map(Flow::dominators) else {
            let vreg = self.output.add_vreg(class);
            let inst = self.materialize(vreg, constant);
            self.emit(inst);
            return vreg;
        };
        let hoisted_to = self.hoisting_place();
        let (block, calls) = (hoisted_to.unwrap_or(self.block), self.constants.calls);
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
            _ => self.output.add_vreg(class),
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

    /// A register that holds a constant word for the next instruction alone.
    pub fn own_constant(&mut self, constant: Def) -> VReg {
        self.fresh_constant(constant, self.word_class)
    }

    fn fresh_constant(&mut self, constant: Def, class: ClassId) -> VReg {
        let vreg = self.output.add_vreg(class);
        if let Some((base, offset)) = self.displaced(constant) {
            let base = self.constant(base);
            self.context.target.displace(self, vreg, base, offset);
        } else {
            let inst = self.materialize(vreg, Key::Value(constant, class));
            self.emit(inst);
        }
        vreg
    }

    /// The block before the loops around the block at hand, if it runs less often.
    pub(crate) fn hoisting_place(&self) -> Option<Block> {
        /// Deeper than this, the outer loops' trips hardly matter.
        const MOST_LEVELS: usize = 8;
        let flow = self.flow.filter(|_| !self.output.is(Properties::SMALL))?;
        let loops = flow.loops();
        let around = std::iter::successors(loops.innermost(self.block), |&id| loops.parent(id));
        let before = flow.before_loop(around.take(MOST_LEVELS).last()?);
        (flow.frequency(before) < flow.frequency(self.block)).then_some(before)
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
            Key::Routine(name) => target.constant(self, vreg, Constant::Routine(name.into())),
            Key::Bits(bits, _) => target.constant(self, vreg, Constant::Bits(bits)),
            Key::Value(Def::Undefined, _) => mir::Inst::new(pseudo::UNDEFINED, &[output]),
            Key::Value(Def::Slot(slot, offset), _) => mir::Inst::new(
                pseudo::SLOT_ADDRESS,
                &[output, Operand::Slot(slot), Operand::Imm(offset)],
            ),
            Key::Value(def, _) => {
                let constant = self.link_time_constant(def).expect("a legal constant is a word");
                target.constant(self, vreg, constant)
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
