//! Reuses what registers and slots already hold.
//!
//! ```text
//! COPY r1, r4                     COPY r1, r4
//! STORE_SLOT r1, slot0     =>     STORE_SLOT r4, slot0
//! LOAD_SLOT r2, slot0             COPY r2, r4
//! ```
//!
//! One forward walk carries a short list of facts through each block, and on into those whose
//! predecessors all come earlier. An instruction whose result is already in place goes, a load of
//! a value that a register holds becomes a copy, and an input is read from the register that has
//! held its value longest. That leaves copies dead, for [`prune`](crate::prune) to remove.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use tombolo_mir::{
    ConstantId, Constraint, Effect, Function, Inst, Machine, Marks, Operand, Properties, Slot,
    SlotKind, Summary, pseudo,
};
use tombolo_target::{Flags, Opcode, Reg, RegSet};

use crate::Tuning;

/// The most slots whose contents are remembered.
const MAX_SLOT_FACTS: usize = 8;

/// Names a value. Places with equal names hold equal bits.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Value(u64);

/// Two bits for the kind and the rest for its parts, so that comparing takes no branch.
impl Value {
    fn number(number: i32) -> Self {
        Self(u64::from(number.cast_unsigned()) << 2)
    }

    fn opaque(count: u32) -> Self {
        Self(u64::from(count) << 2 | 1)
    }

    /// What an instruction with no register inputs makes of a constant.
    fn made(opcode: Opcode, constant: ConstantId) -> Self {
        Self((opcode.index() as u64) << 34 | (constant.index() as u64) << 2 | 2)
    }

    fn slot_address(slot: Slot, offset: i32) -> Option<Self> {
        let slot = (slot.index() as u64).checked_mul(1 << 34)?;
        Some(Self(slot | Self::number(offset).0 | 3))
    }

    fn as_number(self) -> Option<i32> {
        (self.0 & 3 == 0).then_some((self.0 >> 2) as i32)
    }
}

/// An instruction that only sets flags, with the values that it looked at.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Comparison {
    opcode: Opcode,
    inputs: [Option<Value>; 3],
}

#[derive(Clone, Default)]
struct Facts {
    /// The oldest first.
    registers: SmallVec<[(Reg, Value); 12]>,
    /// The units of those registers.
    units: RegSet,
    /// A slot, an offset, the register that was moved there or from there, and the value.
    slots: SmallVec<[(Slot, i32, Reg, Value); MAX_SLOT_FACTS]>,
    /// The last comparison and the flags that still hold its result.
    comparison: Option<(Comparison, RegSet)>,
}

impl Facts {
    fn value(&self, reg: Reg) -> Option<Value> {
        self.registers.iter().find(|fact| fact.0 == reg).map(|fact| fact.1)
    }

    fn holders(&self, value: Value) -> impl Iterator<Item = Reg> {
        self.registers.iter().filter(move |fact| fact.1 == value).map(|fact| fact.0)
    }

    fn copy_from(&mut self, other: &Self) {
        self.registers.clear();
        self.registers.extend_from_slice(&other.registers);
        self.slots.clear();
        self.slots.extend_from_slice(&other.slots);
        (self.units, self.comparison) = (other.units, other.comparison);
    }

    /// Keeps what holds in both.
    fn intersect(&mut self, other: &Self) {
        self.registers.retain(|fact| other.registers.contains(fact));
        self.slots.retain(|fact| other.slots.contains(fact));
        self.comparison = self.comparison.filter(|&fact| other.comparison == Some(fact));
    }
}

/// Gives the summary of each block as it is left.
pub(crate) fn reuse(
    machine: &Machine,
    tuning: &dyn Tuning,
    function: &mut Function,
) -> Vec<Summary> {
    let count = function.blocks().len();
    let mut starts_loop = vec![false; count];
    for block in function.blocks() {
        for edge in function[block].edges() {
            starts_loop[edge.target.index()] |= edge.target <= block;
        }
    }
    let mut walk = Walk {
        machine,
        tuning,
        reserved: machine.reserved(function),
        areas: tracked_areas(function),
        facts: Box::default(),
        opaque_count: 0,
        effects: Default::default(),
    };
    let mut summaries = vec![Summary::default(); count];
    // Lists of facts are used again, so that few are ever allocated.
    let (mut arriving, mut spare): (Vec<Option<Box<Facts>>>, _) = (vec![None; count], Vec::new());
    for block in function.blocks() {
        match arriving[block.index()].take() {
            Some(facts) => spare.push(std::mem::replace(&mut walk.facts, facts)),
            None => walk.facts.copy_from(&Facts::default()),
        }
        let mut insts = std::mem::take(&mut function[block].insts);
        insts.retain_mut(|inst| {
            let is_needed = walk.step(function, inst);
            if is_needed {
                summaries[block.index()].append(walk.effects);
            }
            is_needed
        });
        function[block].insts = insts;
        for edge in function[block].edges().iter().filter(|edge| !starts_loop[edge.target.index()])
        {
            match &mut arriving[edge.target.index()] {
                Some(facts) => facts.intersect(&walk.facts),
                none => none.insert(spare.pop().unwrap_or_default()).copy_from(&walk.facts),
            }
        }
    }
    summaries
}

/// Says which slots may share bytes.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Area {
    /// Something other than a `STORE_SLOT` may change it.
    Untracked,
    Own,
    Group(u32),
}

fn tracked_areas(function: &Function) -> Vec<Area> {
    let mut areas: Vec<_> = (function.slots())
        .map(|(_, data)| match data.kind {
            _ if function.is(Properties::CALLS_RETURNS_TWICE) => Area::Untracked,
            SlotKind::Local | SlotKind::Incoming | SlotKind::Shared(0) => Area::Own,
            SlotKind::Shared(group) => Area::Group(group),
            _ => Area::Untracked,
        })
        .collect();
    if areas.is_empty() {
        return areas;
    }
    let mut escaped_groups = FxHashSet::default();
    for inst in function.blocks().flat_map(|block| &function[block].insts) {
        if let (pseudo::SLOT_ADDRESS, &[_, Operand::Slot(slot), ..]) =
            (inst.opcode(), inst.operands())
            && let Area::Group(group) = std::mem::replace(&mut areas[slot.index()], Area::Untracked)
        {
            escaped_groups.insert(group);
        }
    }
    for area in &mut areas {
        if matches!(area, Area::Group(group) if escaped_groups.contains(group)) {
            *area = Area::Untracked;
        }
    }
    areas
}

struct Walk<'a> {
    machine: &'a Machine,
    tuning: &'a dyn Tuning,
    reserved: RegSet,
    /// By slot.
    areas: Vec<Area>,
    facts: Box<Facts>,
    opaque_count: u32,
    /// What the instruction at hand reads and writes, as it now is.
    effects: (RegSet, RegSet),
}

impl Walk<'_> {
    /// Improves an instruction and learns from it. Returns whether it is still needed.
    fn step(&mut self, function: &Function, inst: &mut Inst) -> bool {
        if self.machine.is_pseudo(inst.opcode())
            && let Some(mut plain) = self.tuning.settled(inst)
        {
            plain.set_location(inst.location());
            *inst = plain;
        }
        self.effects = self.machine.reads_and_writes(function, inst);
        if self.effects.0.intersects(self.facts.units) && self.improve_inputs(inst) {
            self.effects = self.machine.reads_and_writes(function, inst);
        }
        let (reads, writes) = self.effects;
        let reg = |index: usize| inst.operands()[index].as_physical().expect("a physical register");
        let row = self.machine.row(inst.opcode());
        let is_pure =
            !row.has(Flags::LOADS | Flags::STORES | Flags::SIDE_EFFECTS | Flags::CONTROL_FLOW);
        let value = match (inst.opcode(), inst.operands()) {
            _ if (reads | writes).intersects(self.reserved)
                && inst.opcode() != pseudo::STORE_SLOT =>
            {
                None
            }
            (pseudo::COPY, _) if self.are_alike(reg(0), reg(1)) => Some(self.name(reg(1))),
            (pseudo::SLOT_ADDRESS, &[_, Operand::Slot(slot), Operand::Imm(offset)]) => {
                Value::slot_address(slot, offset)
            }
            (pseudo::LOAD_SLOT, &[_, Operand::Slot(slot), Operand::Imm(offset)]) => {
                self.load(reg(0), slot, offset, inst.marks())
            }
            (pseudo::STORE_SLOT, &[_, Operand::Slot(slot), Operand::Imm(offset)]) => {
                return self.store(reg(0), slot, offset, inst.marks());
            }
            (_, operands) if is_pure && reads.is_empty() && row.implicit_writes().is_empty() => {
                let number = self.tuning.number(function, inst).and_then(|n| n.try_into().ok());
                match (number, operands) {
                    (Some(number), _) => Some(Value::number(number)),
                    (None, &[Operand::Reg(_), Operand::Constant(what)]) => {
                        Some(Value::made(inst.opcode(), what))
                    }
                    _ => None,
                }
            }
            _ if is_pure && writes == row.implicit_writes() && !writes.intersects(reads) => {
                return self.compare(inst, row.implicit_reads(), writes);
            }
            _ => None,
        };
        match value {
            Some(value) => self.define(inst, value, writes),
            None => {
                self.forget(writes);
                true
            }
        }
    }

    /// Takes note that `inst` puts `value` into its first register.
    fn define(&mut self, inst: &mut Inst, value: Value, writes: RegSet) -> bool {
        let output = inst.registers().find_map(|operand| operand.reg.as_physical());
        let output = output.expect("an output");
        if self.facts.value(output) == Some(value) {
            return false;
        }
        if self.machine.is_pseudo(inst.opcode())
            && inst.opcode() != pseudo::COPY
            && let Some(holder) = self.facts.holders(value).find(|&reg| self.are_alike(reg, output))
        {
            *inst = Inst::new(pseudo::COPY, &[Operand::output(output), Operand::input(holder)]);
            self.effects = (self.machine.units(holder), self.machine.units(output));
        }
        self.forget(writes);
        self.learn(output, value);
        true
    }

    /// Returns whether it changed anything.
    fn improve_inputs(&self, inst: &mut Inst) -> bool {
        let mut has_changed = false;
        let explicit = self.machine.row(inst.opcode()).operands();
        let is_move = matches!(inst.opcode(), pseudo::COPY | pseudo::STORE_SLOT);
        for index in 0..inst.operands().len() {
            let Some(operand) = inst.operands()[index].as_reg() else { continue };
            let Some(reg) = operand.reg.as_physical().filter(|_| operand.effect == Effect::Use)
            else {
                continue;
            };
            let Some(value) = self.facts.value(reg) else { continue };
            if let Some(number) = value.as_number()
                && let Some(folded) = self.tuning.fold_number(inst, reg, number.into())
            {
                *inst = folded;
                return true;
            }
            let is_free = match operand.constraint {
                Constraint::Any => true,
                Constraint::Prefers(preferred) => preferred != reg,
                _ => false,
            };
            let oldest = self.facts.holders(value).next().filter(|&oldest| oldest != reg);
            let Some(oldest) = oldest.filter(|_| is_free) else { continue };
            let fits = match explicit.get(index).and_then(|row| row.class()) {
                Some(class) => {
                    let units = self.machine.units(oldest);
                    // An instruction that changes a register while it runs may read it too late.
                    let changes = inst.registers().any(|other| {
                        let is_input_too = other.effect == Effect::EarlyDef
                            || matches!(other.constraint, Constraint::Tied(_));
                        let other = other.reg.as_physical().map(|other| self.machine.units(other));
                        is_input_too && other.is_some_and(|other| other.intersects(units))
                    });
                    self.machine.class(class).contains(oldest) && !changes
                }
                None => is_move && self.are_alike(reg, oldest),
            };
            if fits {
                inst.operands_mut()[index] = Operand::input(oldest);
                has_changed = true;
            }
        }
        has_changed
    }

    fn load(&mut self, reg: Reg, slot: Slot, offset: i32, marks: Marks) -> Option<Value> {
        if self.areas[slot.index()] == Area::Untracked || marks.contains(Marks::ORDERED) {
            return None;
        }
        self.content(reg, slot, offset).or_else(|| {
            let value = self.opaque();
            self.remember(reg, slot, offset, value);
            Some(value)
        })
    }

    fn store(&mut self, reg: Reg, slot: Slot, offset: i32, marks: Marks) -> bool {
        let area = self.areas[slot.index()];
        if area == Area::Untracked {
            return true;
        }
        let is_plain =
            !marks.contains(Marks::ORDERED) && !self.machine.units(reg).intersects(self.reserved);
        let value = is_plain.then(|| self.name(reg));
        if value.is_some() && self.content(reg, slot, offset) == value {
            return false;
        }
        let size = |reg| self.machine.class_of(reg).map_or(u32::MAX, |class| class.spill_size());
        self.facts.slots.retain(|&mut (other, start, holder, _)| {
            if other == slot {
                offset.abs_diff(start) >= size(if offset < start { reg } else { holder })
            } else {
                area == Area::Own || self.areas[other.index()] != area
            }
        });
        if let Some(value) = value {
            self.remember(reg, slot, offset, value);
        }
        true
    }

    /// What `reg` would get from a slot, if that is known.
    fn content(&self, reg: Reg, slot: Slot, offset: i32) -> Option<Value> {
        let fact = self.facts.slots.iter().find(|fact| (fact.0, fact.1) == (slot, offset))?;
        self.are_alike(fact.2, reg).then_some(fact.3)
    }

    fn remember(&mut self, reg: Reg, slot: Slot, offset: i32, value: Value) {
        if self.facts.slots.len() == MAX_SLOT_FACTS {
            let is_lost = |fact: &(_, _, _, Value)| self.facts.holders(fact.3).next().is_none();
            let victim = self.facts.slots.iter().position(is_lost).unwrap_or(0);
            self.facts.slots.remove(victim);
        }
        self.facts.slots.push((slot, offset, reg, value));
    }

    /// Handles an instruction whose results are all implicit.
    fn compare(&mut self, inst: &Inst, implicit_reads: RegSet, flags: RegSet) -> bool {
        let mut comparison = Comparison { opcode: inst.opcode(), inputs: [None; 3] };
        let (mut listed, mut is_understood) = (RegSet::EMPTY, inst.operands().len() <= 3);
        for (input, &operand) in comparison.inputs.iter_mut().zip(inst.operands()) {
            match (operand, operand.as_physical()) {
                (Operand::Imm(number), _) => *input = Some(Value::number(number)),
                (Operand::Reg(operand), Some(reg)) if operand.effect == Effect::Use => {
                    listed |= self.machine.units(reg);
                    *input = Some(self.name(reg));
                }
                _ => is_understood = false,
            }
        }
        is_understood &= listed.contains(implicit_reads) && !flags.is_empty();
        if is_understood && self.facts.comparison == Some((comparison, flags)) {
            return false;
        }
        self.forget(flags);
        if is_understood {
            self.facts.comparison = Some((comparison, flags));
        }
        true
    }

    /// Whether a value is the same in one register as in the other, and a copy is cheap.
    fn are_alike(&self, a: Reg, b: Reg) -> bool {
        self.machine.class_of(a).is_some_and(|class| class.contains(b) && class.spill_size() > 0)
    }

    /// The name of what `reg` holds, a new one if it has none.
    fn name(&mut self, reg: Reg) -> Value {
        self.facts.value(reg).unwrap_or_else(|| {
            let value = self.opaque();
            self.learn(reg, value);
            value
        })
    }

    fn opaque(&mut self) -> Value {
        self.opaque_count += 1;
        Value::opaque(self.opaque_count)
    }

    fn learn(&mut self, reg: Reg, value: Value) {
        self.facts.registers.push((reg, value));
        self.facts.units |= self.machine.units(reg);
    }

    #[inline]
    fn forget(&mut self, units: RegSet) {
        if units.intersects(self.facts.units) {
            self.facts.registers.retain(|fact| !self.machine.units(fact.0).intersects(units));
            self.facts.units = self.facts.units - units;
        }
        if self.facts.comparison.as_ref().is_some_and(|(_, flags)| flags.intersects(units)) {
            self.facts.comparison = None;
        }
    }
}
