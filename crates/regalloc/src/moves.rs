//! Puts moves that are to happen at once into an order in which they can happen one by one.
//!
//! A move waits until nothing more reads its destination. A cycle is broken through a free register
//! or a spare slot. Linear in the number of moves.

use tombolo_mir::{Function, Inst, Machine, Marks, Operand, Slot, VReg, pseudo};
use tombolo_target::{ClassId, Reg, RegSet};

use crate::liveness::Values;
use crate::matrix::{Matrix, each};
use crate::points::Point;
use crate::resolve::spill_slot;

/// Where a value is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Place {
    Reg(Reg),
    Slot(Slot),
    /// Nowhere: it is rematerialised.
    Recipe,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Move {
    pub(crate) vreg: VReg,
    pub(crate) from: Place,
    pub(crate) to: Place,
}

/// What is known of a register unit or a slot while the moves of one site are ordered.
#[derive(Clone, Copy, Default)]
struct Resource {
    readers: u32,
    writer: Option<u32>,
}

pub(crate) struct Sequencer<'a> {
    machine: &'a Machine,
    values: &'a Values,
    matrix: &'a Matrix,
    /// The units, then the slots. All are back to their default between sites.
    resources: Vec<Resource>,
    spare_slots: Vec<(ClassId, Slot)>,
    moves: Vec<Option<Move>>,
    ready: Vec<u32>,
    /// The points on both sides of the site. A scratch register is free at both.
    sides: [Point; 2],
    /// The units that the site's moves read or write.
    involved: RegSet,
}

impl<'a> Sequencer<'a> {
    pub(crate) fn new(machine: &'a Machine, values: &'a Values, matrix: &'a Matrix) -> Self {
        let (resources, spare_slots, moves, ready) = Default::default();
        Self {
            machine,
            values,
            matrix,
            resources,
            spare_slots,
            moves,
            ready,
            sides: [0; 2],
            involved: RegSet::EMPTY,
        }
    }

    /// Appends to `output` the instructions for `moves`, which are made between the two `sides`.
    pub(crate) fn emit(
        &mut self,
        function: &mut Function,
        moves: impl Iterator<Item = Move>,
        sides: [Point; 2],
        output: &mut Vec<Inst>,
    ) {
        self.moves.clear();
        self.moves.extend(moves.map(Some));
        self.sides = sides;
        let places = self.moves.iter().flatten().flat_map(|pending| [pending.from, pending.to]);
        self.involved = places.fold(RegSet::EMPTY, |all, place| all | self.units(place));
        if let [Some(only)] = self.moves[..] {
            return self.make(function, only, output);
        }
        self.resources.resize(
            self.resources.len().max(RegSet::CAPACITY + function.slots().len()),
            Resource::default(),
        );
        for index in 0..self.moves.len() {
            let pending = self.moves[index].expect("none is made yet");
            // Two reasons to put one value in one place are one move.
            if self
                .resources_of(pending.to)
                .any(|resource| self.resources[resource].writer.is_some())
            {
                self.moves[index] = None;
                continue;
            }
            self.resources_of(pending.to)
                .for_each(|resource| self.resources[resource].writer = Some(index as u32));
            self.resources_of(pending.from)
                .for_each(|resource| self.resources[resource].readers += 1);
        }
        self.ready.extend((0..self.moves.len() as u32).rev());
        for stuck in 0..self.moves.len() {
            self.make_ready_moves(function, output);
            if self.moves[stuck].is_some() {
                self.break_cycle(function, stuck, output);
            }
        }
        self.make_ready_moves(function, output);
    }

    fn units(&self, place: Place) -> RegSet {
        if let Place::Reg(reg) = place { self.machine.units(reg) } else { RegSet::EMPTY }
    }

    fn resources_of(&self, place: Place) -> impl Iterator<Item = usize> + use<> {
        let slot = if let Place::Slot(slot) = place {
            Some(RegSet::CAPACITY + slot.index())
        } else {
            None
        };
        self.units(place).iter().chain(slot)
    }

    fn is_read(&self, place: Place) -> bool {
        self.resources_of(place)
            .any(|resource| self.resources.get(resource).is_some_and(|found| found.readers > 0))
    }

    fn make_ready_moves(&mut self, function: &mut Function, output: &mut Vec<Inst>) {
        while let Some(index) = self.ready.pop() {
            let Some(pending) =
                self.moves[index as usize].filter(|pending| !self.is_read(pending.to))
            else {
                continue;
            };
            self.moves[index as usize] = None;
            self.make(function, pending, output);
            self.resources_of(pending.to)
                .for_each(|resource| self.resources[resource].writer = None);
            self.release(pending.from);
        }
    }

    /// Notes that one move fewer reads `place`, and wakes the one that waits to write it.
    fn release(&mut self, place: Place) {
        for resource in self.resources_of(place) {
            self.resources[resource].readers -= 1;
            self.ready.extend(self.resources[resource].writer);
        }
    }

    /// Sets the source of a move aside, so that others may overwrite it.
    fn break_cycle(&mut self, function: &mut Function, index: usize, output: &mut Vec<Inst>) {
        let pending = self.moves[index].expect("a move that waits");
        if pending.from == Place::Recipe {
            return;
        }
        let class = function.class(pending.vreg);
        let aside = self
            .scratch(class)
            .map_or_else(|| Place::Slot(self.spare_slot(function, class, None)), Place::Reg);
        self.make(function, Move { to: aside, ..pending }, output);
        self.resources.resize(RegSet::CAPACITY + function.slots().len(), Resource::default());
        self.resources_of(aside).for_each(|resource| self.resources[resource].readers += 1);
        self.moves[index] = Some(Move { from: aside, ..pending });
        self.release(pending.from);
    }

    /// A register that holds nothing, and that the prologue need not save for this alone.
    fn scratch(&self, id: ClassId) -> Option<Reg> {
        let class = self.matrix.class(id);
        let free = self.sides.iter().fold(class.all & !class.unsaved, |free, &point| {
            self.matrix.free(id, point..point + 1, free)
        });
        let mut members = each(free).map(|member| class.members[member]);
        members
            .find(|&(reg, units)| {
                !units.intersects(self.involved) && !self.is_read(Place::Reg(reg))
            })
            .map(|(reg, _)| reg)
    }

    fn spare_slot(
        &mut self,
        function: &mut Function,
        class: ClassId,
        besides: Option<Slot>,
    ) -> Slot {
        let is_idle = |&&(own, slot): &&(ClassId, Slot)| {
            own == class && Some(slot) != besides && !self.is_read(Place::Slot(slot))
        };
        self.spare_slots.iter().find(is_idle).map(|&(_, slot)| slot).unwrap_or_else(|| {
            let slot =
                function.add_slot(spill_slot(self.machine, self.machine.class(class).spill_size()));
            self.spare_slots.push((class, slot));
            slot
        })
    }

    fn make(&mut self, function: &mut Function, pending: Move, output: &mut Vec<Inst>) {
        let Move { vreg, from, to } = pending;
        let recipe = || self.values.recipe(vreg).expect("a value with no place has a recipe");
        let inst = match (from, to) {
            (Place::Reg(from), Place::Reg(to)) => copy(to, from),
            (Place::Reg(from), Place::Slot(slot)) => store(from, slot),
            (Place::Slot(slot), Place::Reg(to)) => load(to, slot),
            (Place::Recipe, Place::Reg(to)) => {
                let mut inst = recipe().clone();
                for operand in inst.operands_mut() {
                    if let Operand::Reg(output) = operand {
                        output.reg = to.into();
                    }
                }
                inst.marked(Marks::INSERTED)
            }
            (Place::Recipe, _) if recipe().opcode() == pseudo::UNDEFINED => return,
            (_, Place::Slot(slot)) => {
                return self.make_through_register(function, pending, slot, output);
            }
            (_, Place::Recipe) => {
                unreachable!("only a constant has no place, and nothing moves to one")
            }
        };
        output.push(inst);
    }

    /// Fills a slot from another or from a recipe. With no register free, one is borrowed.
    fn make_through_register(
        &mut self,
        function: &mut Function,
        pending: Move,
        slot: Slot,
        output: &mut Vec<Inst>,
    ) {
        let class = function.class(pending.vreg);
        let (reg, parked) = match self.scratch(class) {
            Some(reg) => (Place::Reg(reg), None),
            None => {
                let parked = self.spare_slot(function, class, Some(slot));
                (Place::Reg(self.matrix.class(class).members[0].0), Some(Place::Slot(parked)))
            }
        };
        let around = parked.map(|parked| [(reg, parked), (parked, reg)]);
        let steps = [
            around.map(|both| both[0]),
            Some((pending.from, reg)),
            Some((reg, pending.to)),
            around.map(|both| both[1]),
        ];
        for (from, to) in steps.into_iter().flatten() {
            self.make(function, Move { from, to, ..pending }, output);
        }
    }
}

pub(crate) fn copy(to: Reg, from: Reg) -> Inst {
    Inst::new(pseudo::COPY, &[Operand::output(to), Operand::input(from)]).marked(Marks::INSERTED)
}

pub(crate) fn load(to: Reg, slot: Slot) -> Inst {
    let operands = [Operand::output(to), Operand::Slot(slot), Operand::Imm(0)];
    Inst::new(pseudo::LOAD_SLOT, &operands).marked(Marks::INSERTED)
}

pub(crate) fn store(from: Reg, slot: Slot) -> Inst {
    let operands = [Operand::input(from), Operand::Slot(slot), Operand::Imm(0)];
    Inst::new(pseudo::STORE_SLOT, &operands).marked(Marks::INSERTED)
}
