//! Tells which accesses may touch the same bytes.
//!
//! An address is a *base* plus offsets, and stays inside its base's object. Different objects do not
//! overlap, nor do different constant offsets from one value. An object whose address never
//! *escapes* is reached from no other base. The slots of a shared group count as one object.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use tombolo_ir::analysis::{Loop, Loops};
use tombolo_ir::{
    Align, Def, Effects, Function, Inst, Op, Slot, SlotKind, Symbol, SymbolKind, Value,
};

use super::fields::byte_count;
use super::graph::Substitution;
use super::program::{Program, applied};

/// Offsets are kept below this, so that no sum of them wraps around the address space.
const FURTHEST: i64 = 1 << 28;

/// What an instruction or an edge does with an address.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Usage {
    Read,
    Write,
    Call,
    /// It is compared, or another address is made from it.
    Harmless,
    Escape,
}

/// Shows `visit` each use of an address whose base is a constant. Gives each value's base.
pub(super) fn each_usage(function: &Function, mut visit: impl FnMut(Def, Usage)) -> Substitution {
    let mut bases = Substitution::new(function);
    for block in function.blocks() {
        for &inst in function.insts(block) {
            let (op, args) = (function.op(inst), function.args(inst));
            if op == Op::Offset
                && function.ty(args[0]).is_pointer()
                && function.ty(function.result(inst)).is_pointer()
            {
                bases.set(function.result(inst), bases.get(args[0]));
            }
            for (index, &arg) in args.iter().enumerate() {
                let def @ (Def::Slot(..) | Def::Symbol(..)) = function.def(bases.get(arg)) else {
                    continue;
                };
                let usage = match (op, index) {
                    (Op::Offset, 0) if function.ty(function.result(inst)).is_pointer() => {
                        Usage::Harmless
                    }
                    (Op::ICmp(_), _) => Usage::Harmless,
                    (Op::Call(_), 0) => Usage::Call,
                    _ if op.effects().contains(Effects::VOLATILE) => Usage::Escape,
                    (Op::Load(_), 0) | (Op::MemCopy(_) | Op::MemMove(_), 1) => Usage::Read,
                    (Op::Store(_) | Op::MemCopy(_) | Op::MemMove(_) | Op::MemSet(_), 0) => {
                        Usage::Write
                    }
                    _ => Usage::Escape,
                };
                visit(def, usage);
            }
        }
        for &arg in function.edges(block).iter().flat_map(|edge| edge.args()) {
            if let def @ (Def::Slot(..) | Def::Symbol(..)) = function.def(bases.get(arg)) {
                visit(def, Usage::Escape);
            }
        }
    }
    bases
}

/// What an address is a constant distance from.
#[derive(Clone, Copy, PartialEq)]
enum Root {
    Slot(Slot),
    Symbol(Symbol),
    Value(Value),
}

#[derive(Clone, Copy, PartialEq)]
enum Object {
    /// The first slot of a group, or a slot of its own.
    Frame {
        area: Slot,
        escapes: bool,
    },
    Global {
        symbol: Symbol,
        escapes: bool,
    },
    /// Some variable that is never written.
    Constant,
    /// What a parameter points to, which is not in this frame.
    Outside,
    Unknown,
}

/// Some bytes of memory.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Place {
    root: Root,
    object: Object,
    offset: i32,
    /// `None` is any number of bytes from the offset on.
    size: Option<u32>,
}

impl Place {
    /// Whether only this function's own plain accesses reach it.
    pub(super) fn is_private(&self) -> bool {
        matches!(self.object, Object::Frame { escapes: false, .. })
    }

    pub(super) fn is_constant(&self) -> bool {
        self.object == Object::Constant
    }

    /// The slot, or the first of the group, that it is in.
    pub(super) fn area(&self) -> Option<Slot> {
        if let Object::Frame { area, .. } = self.object { Some(area) } else { None }
    }

    fn end(&self) -> i64 {
        self.size.map_or(i64::MAX, |size| i64::from(self.offset) + i64::from(size))
    }

    /// Whether a write to one may change the other.
    #[inline]
    pub(super) fn may_overlap(&self, other: &Self) -> bool {
        use Object::*;
        if self.root == other.root {
            return i64::from(self.offset) < other.end() && i64::from(other.offset) < self.end();
        }
        match (self.object, other.object) {
            (Constant, _) | (_, Constant) | (Frame { .. }, Outside) | (Outside, Frame { .. }) => {
                false
            }
            (Outside | Unknown, Outside | Unknown) => true,
            (Frame { escapes, .. } | Global { escapes, .. }, Outside | Unknown)
            | (Outside | Unknown, Frame { escapes, .. } | Global { escapes, .. }) => escapes,
            (a, b) => a == b,
        }
    }

    /// How many bytes into this place `inner` starts, if all of it is surely inside.
    #[inline]
    pub(super) fn position_of(&self, inner: &Self) -> Option<u32> {
        let is_inside = self.root == inner.root && self.size.is_some() && inner.end() <= self.end();
        u32::try_from(inner.offset - self.offset).ok().filter(|_| is_inside)
    }
}

/// What an instruction does to memory.
#[derive(Clone, Copy, Default)]
pub(super) struct Touch {
    pub(super) reads: Option<Place>,
    pub(super) writes: Option<Place>,
    /// What it does to anything that is not private.
    pub(super) elsewhere: Effects,
}

pub(super) struct Aliases<'a> {
    program: &'a Program<'a>,
    bases: Substitution,
    /// For each slot, the first of its group.
    areas: Vec<Slot>,
    /// By area.
    escapes: Vec<bool>,
    is_read: Vec<bool>,
    /// Another pass may have sent a variable's address through a parameter since the survey.
    escaping_symbols: FxHashSet<Symbol>,
}

impl<'a> Aliases<'a> {
    pub(super) fn new(function: &Function, program: &'a Program<'a>) -> Self {
        let mut groups = FxHashMap::default();
        let areas: Vec<Slot> = (function.slots())
            .map(|(slot, data)| match data.kind {
                SlotKind::Shared(group @ 1..) => *groups.entry(group).or_insert(slot),
                _ => slot,
            })
            .collect();
        let (mut escapes, mut is_read) = (vec![false; areas.len()], vec![false; areas.len()]);
        let mut escaping_symbols = FxHashSet::default();
        let bases = each_usage(function, |base, usage| match (base, usage) {
            (Def::Slot(slot, _), Usage::Escape | Usage::Call) => {
                escapes[areas[slot.index()].index()] = true
            }
            (Def::Slot(slot, _), Usage::Read) => is_read[areas[slot.index()].index()] = true,
            (Def::Symbol(symbol, _), Usage::Escape) => _ = escaping_symbols.insert(symbol),
            _ => {}
        });
        Self { program, bases, areas, escapes, is_read, escaping_symbols }
    }

    /// Whether a callee might reach some slot.
    pub(super) fn frame_escapes(&self) -> bool {
        self.escapes.contains(&true)
    }

    /// Whether nothing ever reads a place.
    pub(super) fn is_never_read(&self, place: &Place) -> bool {
        place.is_private() && place.area().is_some_and(|area| !self.is_read[area.index()])
    }

    pub(super) fn place(&self, function: &Function, address: Value, size: Option<u32>) -> Place {
        let is_near = |offset: i64| (-FURTHEST..FURTHEST).contains(&offset);
        let (root, offset) = match function.def(address) {
            Def::Slot(slot, offset) if is_near(offset.into()) => (Root::Slot(slot), offset),
            Def::Symbol(symbol, offset) if is_near(offset.into()) => (Root::Symbol(symbol), offset),
            _ => match applied(function, Op::Offset, address).filter(|it| is_near(it.1)) {
                Some((root, offset)) => (Root::Value(root), offset as i32),
                None => (Root::Value(address), 0),
            },
        };
        let object = match function.def(self.bases.get(address)) {
            Def::Slot(slot, _) => {
                let area = self.areas[slot.index()];
                Object::Frame { area, escapes: self.escapes[area.index()] }
            }
            Def::Symbol(symbol, _) => self.object_of(symbol),
            Def::Param(block) if block == function.entry() => Object::Outside,
            _ => Object::Unknown,
        };
        Place { root, object, offset, size }
    }

    fn object_of(&self, symbol: Symbol) -> Object {
        match self.program.symbols[symbol].kind() {
            _ if self.program.constant(symbol).is_some() => Object::Constant,
            SymbolKind::Data | SymbolKind::Undefined => {
                let is_hidden = self.program.survey.is_confined(symbol);
                Object::Global {
                    symbol,
                    escapes: !is_hidden || self.escaping_symbols.contains(&symbol),
                }
            }
            _ => Object::Outside,
        }
    }

    pub(super) fn touch(&self, function: &Function, inst: Inst) -> Touch {
        let (op, args) = (function.op(inst), function.args(inst));
        let typed = |value| {
            Some(self.place(function, args[0], Some(self.program.bytes(function.ty(value)))))
        };
        let counted = |address| Some(self.place(function, address, byte_count(function, args[2])));
        let (reads, writes) = match op {
            Op::Load(access) if access.is_plain() => (typed(function.result(inst)), None),
            Op::Store(access) if access.is_plain() => (None, typed(args[1])),
            Op::MemSet(access) if access.is_plain() => (None, counted(args[0])),
            Op::MemCopy(access) | Op::MemMove(access) if access.is_plain() => {
                (counted(args[1]), counted(args[0]))
            }
            Op::Jump | Op::Branch | Op::Switch => (None, None),
            _ => {
                return Touch {
                    elsewhere: self.program.effects(function, inst),
                    ..Touch::default()
                };
            }
        };
        Touch { reads, writes, elsewhere: Effects::empty() }
    }

    /// Whether a place can be read anywhere in the function, by an access with this alignment.
    pub(super) fn is_always_there(&self, function: &Function, place: &Place, align: Align) -> bool {
        let (size, own_align) = match place.root {
            Root::Slot(slot) => (function.slot(slot).size.into(), function.slot(slot).align),
            Root::Symbol(symbol) => {
                let size = self.program.contents(symbol).map_or(0, |it| it.size());
                (size, self.program.symbols[symbol].align)
            }
            Root::Value(_) => return false,
        };
        place.offset >= 0
            && place.end() as u64 <= size
            && own_align.at(place.offset.into()) >= align
    }

    /// What each loop, with those inside it, may write.
    pub(super) fn loop_writes(&self, function: &Function, loops: &Loops) -> Vec<Writes> {
        let mut writes = vec![Writes::default(); loops.len()];
        for block in function.blocks() {
            let Some(id) = loops.innermost(block) else { continue };
            for &inst in function.insts(block) {
                let touch = self.touch(function, inst);
                writes[id.index()].elsewhere |= touch.elsewhere;
                touch.writes.into_iter().for_each(|place| writes[id.index()].add(place));
            }
        }
        for id in loops.iter().rev() {
            let Some(parent) = loops.parent(id).map(Loop::index) else { continue };
            let inner = writes[id.index()].clone();
            writes[parent].elsewhere |= inner.elsewhere;
            writes[parent].is_too_much |= inner.is_too_much;
            inner.places.into_iter().for_each(|place| writes[parent].add(place));
        }
        writes
    }
}

/// The writes of some code.
#[derive(Clone, Default)]
pub(super) struct Writes {
    places: SmallVec<[Place; 4]>,
    is_too_much: bool,
    pub(super) elsewhere: Effects,
}

impl Writes {
    const MOST_PLACES: usize = 48;

    fn add(&mut self, place: Place) {
        self.is_too_much |= self.places.len() == Self::MOST_PLACES;
        if !self.is_too_much && !self.places.contains(&place) {
            self.places.push(place);
        }
    }

    pub(super) fn may_change(&self, place: &Place) -> bool {
        !place.is_constant()
            && (self.is_too_much
                || self.elsewhere.contains(Effects::WRITES) && !place.is_private()
                || self.places.iter().any(|written| written.may_overlap(place)))
    }
}
