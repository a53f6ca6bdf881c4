//! Cuts a section into *atoms*: single instructions, numbered so that equal ones have equal keys.
//!
//! A call or a return comes after the instruction from its delay slot, in the order in which they
//! take effect, so calls that differ only in their slots still match.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use tombolo_mir::{Inst, Operand};
use tombolo_target::{Flags, Opcode};

use super::super::shape::Forms;
use super::super::{Unit, Values};
use crate::code::{Content, Goal};
use crate::{Code, Outlining, delay_slots};

/// What an atom may be in a sequence.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// In none.
    Fixed,
    /// Anywhere.
    Straight,
    /// Anywhere but last, since it fills the delay slot of the next.
    Slot,
    /// Last.
    Call,
    /// Last.
    Return,
}

#[derive(Clone, Copy)]
pub(super) struct Atom {
    pub(super) kind: Kind,
    pub(super) key: u32,
    pub(super) unit: u32,
    pub(super) item: u32,
    /// Its instruction, which an empty item lacks.
    pub(super) inst: Option<u32>,
    pub(super) site: Option<u32>,
    /// About where it lies in the section.
    pub(super) address: u32,
    /// About how many bytes a copy of it takes, with its share of a literal, without a slot.
    pub(super) cost: u8,
    /// Whether a branch leads to it, so that it can only be first.
    pub(super) is_entered: bool,
    pub(super) is_barrier: bool,
    pub(super) allows_call: bool,
    pub(super) fits_slot: bool,
    pub(super) is_delayed: bool,
}

pub(super) fn split(
    forms: &Forms<'_>,
    values: &Values,
    units: &[Unit<'_>],
    outlining: Outlining,
) -> Vec<Atom> {
    let count = units.iter().map(|unit| unit.code.insts.len()).sum();
    let mut splitter = Splitter {
        forms,
        outlining,
        atoms: Vec::with_capacity(count),
        keys: FxHashMap::default(),
        address: 0,
    };
    let mut starts = vec![None; values.exprs.len()];
    for (unit, index) in units.iter().zip(0..) {
        starts[unit.value as usize] =
            Some(splitter.address).filter(|_| values.is_local[unit.value as usize]);
        splitter.unit(unit, index);
    }

    // A far call loads a literal.
    let mut atoms = splitter.atoms;
    for atom in atoms.iter_mut().filter(|atom| matches!(atom.kind, Kind::Call | Kind::Return)) {
        let unit = &units[atom.unit as usize];
        if let Some(Goal::Constant(id)) = atom.site.map(|site| unit.code.sites[site as usize].goal)
        {
            let start = starts[unit.constants[id.index()] as usize];
            if start.is_none_or(|start| i64::from(start.abs_diff(atom.address)) > forms.jump_reach)
            {
                atom.cost = 2 * atom.cost + literal_share(forms);
            }
        }
    }
    atoms
}

/// A literal's bytes for each load of it, given that pools merge some.
fn literal_share(forms: &Forms<'_>) -> u8 {
    (forms.machine.data_layout().pointer_size() / 2) as u8
}

struct Splitter<'a> {
    forms: &'a Forms<'a>,
    outlining: Outlining,
    atoms: Vec<Atom>,
    keys: FxHashMap<(Opcode, bool, SmallVec<[Operand; 3]>), u32>,
    address: u32,
}

impl Splitter<'_> {
    fn unit(&mut self, unit: &Unit<'_>, index: u32) {
        let code = &*unit.code;
        for ((item, is_entered), position) in code.items.iter().zip(entered_items(code)).zip(0..) {
            let first = self.atoms.len();
            let blank = Atom {
                kind: Kind::Fixed,
                key: 0,
                unit: index,
                item: position,
                inst: None,
                site: None,
                address: self.address,
                cost: 0,
                is_entered: false,
                is_barrier: false,
                allows_call: false,
                fits_slot: false,
                is_delayed: false,
            };
            match &item.content {
                &Content::Site(site) => {
                    let data = &code.sites[site as usize];
                    self.bundle(
                        unit,
                        Atom { site: Some(site), ..blank },
                        data.inst,
                        data.slot.is_some(),
                    );
                }
                Content::Plain { insts, .. } if insts.is_empty() => self.atoms.push(blank),
                Content::Plain { insts, .. } => {
                    let mut insts = insts.clone();
                    while let Some(inst) = insts.next() {
                        let row = self.forms.machine.row(code.insts[inst as usize].opcode());
                        self.bundle(
                            unit,
                            blank,
                            inst,
                            row.has(Flags::DELAYED) && insts.next().is_some(),
                        );
                    }
                }
            }
            self.atoms[first].is_entered = is_entered;
            self.atoms.last_mut().expect("an atom for each item").is_barrier = item.is_barrier;
        }
    }

    /// Adds an instruction with its slot.
    fn bundle(&mut self, unit: &Unit<'_>, blank: Atom, index: u32, has_slot: bool) {
        let (code, machine) = (&*unit.code, self.forms.machine);
        let inst = &code.insts[index as usize];
        let row = machine.row(inst.opcode());
        let goal = blank.site.map(|site| code.sites[site as usize].goal);
        let names_constant = inst.operands().iter().any(|it| matches!(it, Operand::Constant(_)));
        let kind = match () {
            () if code.outlining.is_none() || names_constant && goal.is_none() => Kind::Fixed,
            // It may define a label, or count on the stack and the return address.
            () if row.has(Flags::SIDE_EFFECTS) && machine.is_pseudo(inst.opcode()) => Kind::Fixed,
            () if inst.trap_code().is_some() => Kind::Fixed,
            () if row.has(Flags::RETURN) => Kind::Return,
            () if inst.opcode() == self.outlining.call => Kind::Call,
            () if row.has(Flags::CONTROL_FLOW) => Kind::Fixed,
            () => Kind::Straight,
        };
        let slot = has_slot.then(|| &code.insts[index as usize + 1]);
        if kind != Kind::Fixed && slot.is_some_and(|slot| slot.opcode() != self.outlining.nop) {
            self.push(unit, Atom { kind: Kind::Slot, site: None, ..blank }, index + 1);
        } else if has_slot || row.has(Flags::DELAYED) {
            self.address += self.forms.alignment;
        }
        self.push(unit, Atom { kind, ..blank }, index);
    }

    fn push(&mut self, unit: &Unit<'_>, mut atom: Atom, index: u32) {
        let (machine, inst) = (self.forms.machine, &unit.code.insts[index as usize]);
        let row = machine.row(inst.opcode());
        atom.inst = Some(index);
        atom.address = self.address;
        atom.cost = row.size().max(self.forms.alignment) as u8;
        if row.has(Flags::PC_RELATIVE) && atom.kind == Kind::Straight {
            atom.cost += literal_share(self.forms) - 1;
        }
        if atom.kind != Kind::Fixed {
            atom.key = self.key(unit, inst, atom.kind == Kind::Slot);
            atom.allows_call = unit.code.allows_call[index as usize];
            atom.fits_slot = delay_slots::fits_slot(machine, inst);
            atom.is_delayed = row.has(Flags::DELAYED);
        }
        self.address += u32::from(atom.cost);
        self.atoms.push(atom);
    }

    fn key(&mut self, unit: &Unit<'_>, inst: &Inst, is_slot: bool) -> u32 {
        let row = self.forms.machine.row(inst.opcode());
        // The arguments and results of a call or a return are no part of its encoding.
        let lists_all =
            self.forms.machine.is_pseudo(inst.opcode()) && !row.has(Flags::CONTROL_FLOW);
        let operands =
            inst.operands().iter().enumerate().filter_map(|(index, &operand)| match operand {
                Operand::Constant(id) => {
                    Some(Operand::Imm(unit.constants[id.index()].cast_signed()))
                }
                _ if index >= row.operands().len() && !lists_all => None,
                _ => Some(operand.as_physical().map_or(operand, Operand::input)),
            });
        let next = self.keys.len() as u32;
        *self.keys.entry((inst.opcode(), is_slot, operands.collect())).or_insert(next)
    }
}

/// By item: whether anything but the item before leads to it.
fn entered_items(code: &Code) -> Vec<bool> {
    let mut is_entered = vec![false; code.items.len()];
    let goals = code.sites.iter().filter_map(|site| match site.goal {
        Goal::Item { to, meant } => Some([to, meant]),
        _ => None,
    });
    let named = code.labels.iter().map(|&(item, _)| item);
    for item in goals.flatten().chain(code.tables.iter().flatten().copied()).chain(named).chain([0])
    {
        is_entered[item as usize] = true;
    }
    is_entered
}
