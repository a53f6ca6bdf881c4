//! Puts atoms together again, with calls in the place of the outlined ones.

use std::borrow::Cow;

use tombolo_mir::{ConstantId, Inst, Machine};
use tombolo_target::{Flags, Reg, RegSet};

use super::super::Unit;
use super::atoms::{Atom, Kind};
use super::repeats::Subroutine;
use crate::code::{Builder, Goal, SiteData};
use crate::effects::ALL_UNITS;
use crate::{Outlining, SlotSource};

/// `labels` has the value that is the address of each subroutine.
pub(super) fn apply(
    machine: &Machine,
    units: &mut [Unit<'_>],
    atoms: &[Atom],
    subroutines: &[Subroutine],
    labels: &[u32],
    outlining: Outlining,
) {
    let numbered = || subroutines.iter().enumerate();
    let mut uses: Vec<(u32, usize)> = numbered()
        .flat_map(|(index, it)| it.starts.iter().map(move |&start| (start, index)))
        .collect();
    let mut hosted: Vec<(u32, usize)> = numbered().map(|(index, it)| (it.host, index)).collect();
    uses.sort_unstable();
    hosted.sort_unstable();
    let (mut uses, mut hosted) = (uses.into_iter().peekable(), hosted.into_iter().peekable());

    let (mut rebuilt, mut end) = (Vec::new(), 0);
    for own in atoms.chunk_by(|a, b| a.unit == b.unit) {
        let mut index = end;
        end += own.len() as u32;
        if uses.peek().into_iter().chain(hosted.peek()).all(|next| next.0 >= end) {
            continue;
        }
        let mut writer = Writer::new(machine, units, own[0].unit as usize, atoms, outlining);
        while index < end {
            let atom = &atoms[index as usize];
            writer.enter(atom);
            if let Some((_, which)) = uses.next_if(|next| next.0 == index) {
                index += subroutines[which].length;
                writer.call(labels[which], atom, &atoms[index as usize - 1]);
            } else {
                writer.copy(atom, None);
                index += 1;
            }
            if atoms[index as usize - 1].is_barrier {
                writer.flush();
                writer.out.barrier();
            }
            while let Some((_, which)) = hosted.next_if(|next| next.0 < index) {
                writer.subroutine(&subroutines[which], labels[which]);
            }
        }
        rebuilt.push((own[0].unit as usize, writer.finish()));
    }
    for (index, unit) in rebuilt {
        units[index] = unit;
    }
}

struct Writer<'a> {
    machine: &'a Machine,
    units: &'a [Unit<'a>],
    unit: &'a Unit<'a>,
    atoms: &'a [Atom],
    outlining: Outlining,
    out: Builder<'a>,
    /// By constant: its value.
    constants: Vec<u32>,
    /// The sites that call subroutines, and the values that they call.
    calls: Vec<(usize, u32)>,
    subroutines: Vec<(u32, u32)>,
    /// By old item that a branch enters: the new one.
    items: Vec<u32>,
    /// The last instruction, held back in case a delay slot follows.
    held: Option<&'a Inst>,
}

impl<'a> Writer<'a> {
    fn new(
        machine: &'a Machine,
        units: &'a [Unit<'a>],
        index: usize,
        atoms: &'a [Atom],
        outlining: Outlining,
    ) -> Self {
        let (unit, code) = (&units[index], &*units[index].code);
        let mut out = Builder::new(
            machine,
            code.symbol(),
            code.is_small,
            code.constants.clone(),
            code.insts.len(),
        );
        (out.code.tables, out.code.labels) = (code.tables.clone(), code.labels.clone());
        (out.code.notes, out.code.assemblies) = (code.notes.clone(), code.assemblies.clone());
        out.code.is_position_independent = code.is_position_independent;
        Self {
            machine,
            units,
            unit,
            atoms,
            outlining,
            out,
            constants: unit.constants.clone(),
            calls: Vec::new(),
            subroutines: Vec::new(),
            items: vec![0; code.items.len()],
            held: None,
        }
    }

    fn enter(&mut self, atom: &Atom) {
        if atom.is_entered {
            self.flush();
            self.items[atom.item as usize] = self.out.cut();
        }
        self.out.frequency = self.unit.code.items[atom.item as usize].frequency;
    }

    fn flush(&mut self) {
        if let Some(inst) = self.held.take() {
            self.out.plain(Some(inst.clone()), None);
        }
    }

    /// Copies an atom. In a subroutine, `dead` is what is dead at all of its occurrences.
    fn copy(&mut self, atom: &Atom, dead: Option<RegSet>) {
        let unit = &self.units[atom.unit as usize];
        let code = &*unit.code;
        let Some(index) = atom.inst.map(|index| index as usize) else {
            self.flush();
            return self.out.plain(None, None);
        };
        let inst = &code.insts[index];
        let mut site = atom.site.map(|site| code.sites[site as usize]);
        if let (Some(site), Some(dead)) = (&mut site, dead) {
            site.dead = dead;
            if let Goal::Constant(id) = &mut site.goal {
                self.out.code.constants.push(code.constants[id.index()].clone());
                self.constants.push(unit.constants[id.index()]);
                *id = ConstantId::new(self.constants.len() - 1);
            }
        }
        if let Kind::Call | Kind::Return = atom.kind {
            let mut inst = inst.clone();
            if atom.kind == Kind::Call && dead.is_some() {
                inst.set_opcode(self.outlining.tail_call);
            }
            return self.transfer(inst, site);
        }
        self.flush();
        let next = || code.insts[index + 1].clone();
        match site {
            Some(site) => self.out.site(site, inst.clone(), site.slot.map(|_| next())),
            None if atom.fits_slot => self.held = Some(inst),
            None => self.out.plain(Some(inst.clone()), self.is_delayed(inst).then(next)),
        }
    }

    fn is_delayed(&self, inst: &Inst) -> bool {
        self.machine.row(inst.opcode()).has(Flags::DELAYED)
    }

    /// The units that a plain instruction reads or writes.
    fn touches(&self, inst: &Inst) -> RegSet {
        let row = self.machine.row(inst.opcode());
        (inst.operands().iter().filter_map(|operand| operand.as_physical()))
            .fold(row.implicit_reads() | row.implicit_writes(), |units, reg| {
                units | self.machine.units(reg)
            })
    }

    /// Adds a call, a jump or a return, with the held instruction in its slot if it may be there.
    fn transfer(&mut self, inst: Inst, site: Option<SiteData>) {
        let row = self.machine.row(inst.opcode());
        let explicit =
            inst.operands().iter().take(row.operands().len()).filter_map(|it| it.as_physical());
        let early = explicit.fold(row.implicit_reads() | row.implicit_writes(), |units, reg| {
            units | self.machine.units(reg)
        });
        if !self.is_delayed(&inst)
            || self.held.is_some_and(|held| self.touches(held).intersects(early))
        {
            self.flush();
        }
        let slot = self.held.take().cloned();
        if let Some(mut site) = site {
            site.slot = slot.as_ref().map(|_| SlotSource::Before);
            site.slot_reads = slot.as_ref().map_or(RegSet::EMPTY, |slot| self.touches(slot));
            self.out.site(site, inst, slot);
        } else {
            let nop = || self.is_delayed(&inst).then(|| Inst::new(self.outlining.nop, &[]));
            let slot = slot.or_else(nop);
            self.out.plain(Some(inst), slot);
        }
    }

    /// Adds the call or the jump that stands for the atoms from `first` to `last`.
    fn call(&mut self, label: u32, first: &Atom, last: &Atom) {
        // A callee at the end of the sequence returns here, to the frame as it is by then.
        let (opcode, like) = match last.kind {
            Kind::Return => (self.outlining.tail_call, first),
            _ => (self.outlining.call, last),
        };
        let mut inst = Inst::new(opcode, &[]);
        inst.set_location(like.inst.map_or(0, |at| self.unit.code.insts[at as usize].location()));
        self.calls.push((self.out.code.sites.len(), label));
        self.transfer(inst, Some(SiteData::new(Goal::Nothing, RegSet::EMPTY)));
    }

    fn subroutine(&mut self, subroutine: &Subroutine, label: u32) {
        self.subroutines.push((self.out.cut(), label));
        let start = self.out.code.insts.len();
        let atom = |start: u32, offset: u32| &self.atoms[(start + offset) as usize];
        let (first, units) = (subroutine.starts[0], self.units);
        let atoms: Vec<_> = (0..subroutine.length)
            .map(|offset| {
                let sites = subroutine.starts.iter().filter_map(|&start| {
                    let atom = atom(start, offset);
                    atom.site.map(|site| units[atom.unit as usize].code.sites[site as usize].dead)
                });
                (*atom(first, offset), sites.fold(ALL_UNITS, RegSet::intersection))
            })
            .collect();
        atoms.iter().for_each(|(atom, dead)| self.copy(atom, Some(*dead)));
        if atoms.last().is_some_and(|(atom, _)| atom.kind == Kind::Straight) {
            self.transfer(Inst::new(self.outlining.ret, &[]), None);
        }
        self.out.barrier();
        let mut registers = self.machine.registers().iter();
        let link = registers.position(|row| row.units() == self.outlining.return_address);
        let note = self.out.code.notes.add_unknown(link.map(Reg::at));
        self.out.code.insts[start..].iter_mut().for_each(|inst| inst.set_location(note));
    }

    fn finish<'b>(mut self) -> Unit<'b> {
        // The addresses of subroutines are numbered after all real constants.
        for (site, label) in self.calls {
            self.out.code.sites[site].goal = Goal::Constant(ConstantId::new(self.constants.len()));
            self.constants.push(label);
        }
        Unit {
            code: Cow::Owned(self.out.finish(|item| self.items[item as usize])),
            symbol: self.unit.symbol,
            value: self.unit.value,
            alignment: self.unit.alignment,
            constants: self.constants,
            subroutines: self.subroutines,
        }
    }
}
