//! Sends settled functions to a streamer.

use smallvec::SmallVec;
use tombolo_mc::debug::Directive;
use tombolo_mc::{self as mc, Expr, Streamer, Symbol, SymbolKind, Width};
use tombolo_mir::{Constant, Inst, Operand};
use tombolo_target::{Flags, Opcode};

use super::Surroundings;
use super::plan::{Island, Plan, Shelter, SiteState};
use super::pool::Contents;
use super::shape::Forms;
use crate::Arg;
use crate::code::{Content, Goal};
use crate::form::Step;
use crate::notes::Note;

pub(super) fn write(
    forms: &mut Forms<'_>,
    plans: &[Plan<'_>],
    values: &[Expr],
    surroundings: &mut dyn Surroundings,
    out: &mut dyn Streamer,
) {
    // Padding was worked out for a start that is aligned for everything.
    let alignments = plans.iter().flat_map(|plan| {
        let literals = plan.literals.iter().map(|literal| literal.width.bytes() as u32);
        let tables = plan.sites.iter().map(|site| site.shape.alignment());
        literals.chain(tables).chain([plan.unit.alignment])
    });
    out.align(alignments.fold(forms.alignment, u32::max).into());
    let literal_count = plans.iter().map(|plan| plan.literals.len()).sum();
    let literals = std::iter::repeat_with(|| out.label()).take(literal_count).collect();
    let (items, entries, note) = (Vec::new(), Vec::new(), Note::default());
    let mut writer = Writer { forms, values, surroundings, out, literals, items, entries, note };
    plans.iter().for_each(|plan| writer.function(plan));
}

struct Writer<'a, 'm> {
    forms: &'a mut Forms<'m>,
    values: &'a [Expr],
    surroundings: &'a mut dyn Surroundings,
    out: &'a mut dyn Streamer,
    /// What debuggers were last told.
    note: Note,
    /// By literal of the section: its label.
    literals: Vec<Symbol>,
    /// By item of the current function: its label, if anything leads to it.
    items: Vec<Option<Symbol>>,
    /// By site of the current function: the label of its entry, if anything hops through it.
    entries: Vec<Option<Symbol>>,
}

/// What the steps of a form refer to.
#[derive(Default)]
struct Links<'a> {
    destinations: SmallVec<[Expr; 1]>,
    literal: Option<Symbol>,
    entry: Option<Symbol>,
    inst: Option<&'a Inst>,
    slot: Option<&'a Inst>,
    island: Option<&'a Island>,
}

impl Writer<'_, '_> {
    fn function(&mut self, plan: &Plan<'_>) {
        let (code, symbol) = (plan.code, plan.unit.symbol);
        self.create_labels(plan);
        if plan.unit.alignment > self.forms.alignment {
            self.out.align(plan.unit.alignment.into());
        }
        self.out.set_kind(symbol, SymbolKind::Function);
        self.out.place(symbol);
        self.note = Note::default();
        self.surroundings.start(code.symbol(), self.out);
        if code.notes.describes_frame {
            self.out.debug(Directive::StartFrame { bare: false });
        }
        let mut islands = plan.islands.iter().peekable();
        let mut labels = code.labels.iter().peekable();
        for (position, &index) in plan.order.iter().enumerate() {
            let mut inner = None;
            while let Some(island) = islands.next_if(|island| island.position == position) {
                match island.shelter {
                    Shelter::Table(_) => inner = Some(island),
                    _ => self.island(plan, island),
                }
            }
            while let Some(&(_, label)) = labels.next_if(|&&(item, _)| item == index) {
                let label = self.surroundings.resolve(&Constant::Address(label, 0), self.out);
                self.out.place(label.symbol().expect("a label resolves to a symbol"));
            }
            if let Some(label) = self.items[index as usize] {
                self.out.place(label);
            }
            match &plan.item(index as usize).content {
                Content::Plain { insts, .. } => {
                    let mut insts = code.insts[insts.start as usize..insts.end as usize].iter();
                    while let Some(inst) = insts.next() {
                        let slot = self.has(inst.opcode(), Flags::DELAYED).then(|| insts.next());
                        let slot = slot.flatten();
                        self.describe(plan, inst, slot);
                        self.plain(plan, inst);
                        if let Some(slot) = slot {
                            self.slot(plan, inst, slot, self.has(inst.opcode(), Flags::CALL));
                        }
                    }
                }
                &Content::Site(site) => self.site(plan, site as usize, inner),
            }
        }
        if code.notes.describes_frame {
            self.out.debug(Directive::EndFrame);
        }
        let end = self.out.label();
        self.out.place(end);
        self.surroundings.end(self.out);
        self.out.set_size(symbol, Expr::difference(end, symbol));
        islands.for_each(|island| self.island(plan, island));
    }

    fn create_labels(&mut self, plan: &Plan<'_>) {
        self.items.clear();
        self.items.resize(plan.addresses.len(), None);
        self.entries.clear();
        for &(item, value) in &plan.unit.subroutines {
            self.items[item as usize] = self.values[value as usize].symbol();
        }
        for site in &plan.sites {
            self.entries.push((site.users > 0).then(|| self.out.label()));
            for &item in destinations(plan, site) {
                self.items[item as usize].get_or_insert_with(|| self.out.label());
            }
        }
    }

    fn has(&self, opcode: Opcode, flag: Flags) -> bool {
        self.forms.machine.row(opcode).has(flag)
    }

    /// Emits the slot of `inst`. An unwinder asks about the slot of a call when it has run.
    fn slot(&mut self, plan: &Plan<'_>, inst: &Inst, slot: &Inst, follows_call: bool) {
        if follows_call {
            self.describe_frame(plan, inst);
        }
        self.plain(plan, slot);
        self.describe_frame(plan, inst);
    }

    /// Tells debuggers what changes at `inst`, whose `slot` has not run yet.
    #[inline]
    fn describe(&mut self, plan: &Plan<'_>, inst: &Inst, slot: Option<&Inst>) {
        let notes = &plan.code.notes;
        let Some(note) = notes.of(inst) else { return };
        self.describe_frame(plan, slot.filter(|slot| notes.of(slot).is_some()).unwrap_or(inst));
        if note.location != 0 && note.location != self.note.location {
            self.surroundings.location(note.location, self.out);
            self.note.location = note.location;
        }
    }

    #[inline]
    fn describe_frame(&mut self, plan: &Plan<'_>, inst: &Inst) {
        let notes = &plan.code.notes;
        if let Some(note) = notes.of(inst).filter(|note| note.state != self.note.state) {
            let [new, old] = [note, self.note].map(|note| &notes.states[note.state as usize]);
            new.describe_change(old, self.forms.machine, self.out);
            self.note.state = note.state;
        }
    }

    #[inline]
    fn label_trap(&mut self, inst: &Inst) {
        if let Some(code) = inst.trap_code() {
            let label = self.out.label();
            self.out.place(label);
            self.surroundings.trap(label, code);
        }
    }

    fn plain(&mut self, plan: &Plan<'_>, inst: &Inst) {
        self.label_trap(inst);
        let explicit = self.forms.machine.row(inst.opcode()).operands();
        let mut encoded = mc::Inst::new(inst.opcode());
        for (operand, wanted) in inst.operands().iter().zip(explicit) {
            match (*operand, operand.as_physical()) {
                (_, Some(reg)) => encoded.push(reg),
                (Operand::Imm(number @ ..0), _) if !wanted.accepts(number.into()) => {
                    encoded.push(i64::from(number.cast_unsigned()))
                }
                (Operand::Imm(number), _) => encoded.push(i64::from(number)),
                (Operand::Constant(id), _) => {
                    let value = self.values[plan.unit.constants[id.index()] as usize];
                    match value.as_constant() {
                        Some(number) => encoded.push(number),
                        None => encoded.push(value),
                    }
                }
                _ => panic!("{operand:?} is left in an instruction that is emitted"),
            }
        }
        self.out.instruction(&encoded);
    }

    fn site(&mut self, plan: &Plan<'_>, index: usize, island: Option<&Island>) {
        let (code, site) = (plan.code, &plan.sites[index]);
        let data = site.data();
        let mut links = Links {
            destinations: SmallVec::new(),
            literal: None,
            island,
            inst: code.insts.get(data.inst as usize),
            entry: self.entries[index],
            slot: data.slot.map(|_| &code.insts[data.inst as usize + 1]),
        };
        let items = destinations(plan, site).iter().map(|&item| self.items[item as usize]);
        let labels = items.chain(site.via.map(|via| self.entries[via as usize]));
        links.destinations.extend(labels.map(|label| Expr::from(label.expect("a created label"))));
        if let Goal::Constant(id) = site.goal {
            links.literal = site.shape.literal.map(|_| self.literals[site.literal as usize]);
            links.destinations.push(self.values[plan.unit.constants[id.index()] as usize]);
        }
        links.inst.into_iter().for_each(|inst| self.describe(plan, inst, links.slot));
        self.forms.write(code, &data, site.rank);
        self.form(plan, &links);
    }

    /// Emits the form that was last written.
    fn form(&mut self, plan: &Plan<'_>, links: &Links<'_>) {
        let marks: SmallVec<[Symbol; 4]> =
            (0..self.forms.form.mark_count).map(|_| self.out.label()).collect();
        let (mut first_arg, mut data_size, mut follows_call) = (0, 0, false);
        for index in 0..self.forms.form.steps.len() {
            let mut data = |out: &mut dyn Streamer, value, width: Width| {
                out.value(value, width);
                data_size += width.bytes() as u64;
            };
            match self.forms.form.steps[index] {
                Step::Inst(opcode, end) => {
                    let mut inst = mc::Inst::new(opcode);
                    for &arg in &self.forms.form.args[first_arg..end] {
                        match arg {
                            Arg::Reg(reg) => inst.push(reg),
                            Arg::Imm(number) => inst.push(i64::from(number)),
                            Arg::Constant(Some(modifier)) => {
                                inst.push(links.destinations[0].with_modifier(modifier))
                            }
                            Arg::Destination | Arg::Constant(None) => {
                                inst.push(links.destinations[0])
                            }
                            Arg::Literal(_) | Arg::Modified(..) | Arg::Distance(..) => {
                                inst.push(links.literal.expect("a constant to load"))
                            }
                            Arg::Mark(mark) => inst.push(marks[usize::from(mark.0)]),
                        }
                    }
                    self.out.instruction(&inst);
                    (first_arg, follows_call) = (end, self.has(opcode, Flags::CALL));
                }
                Step::Slot => {
                    if let Some((inst, slot)) = links.inst.zip(links.slot) {
                        self.slot(plan, inst, slot, follows_call);
                    }
                }
                Step::Place(mark) => self.out.place(marks[usize::from(mark.0)]),
                Step::Entry => links.entry.into_iter().for_each(|label| self.out.place(label)),
                Step::Align(bytes) => {
                    links.island.into_iter().for_each(|island| self.island(plan, island));
                    self.out.align(bytes.into());
                }
                Step::Distances { from, width, .. } => {
                    for label in links.destinations.iter().filter_map(Expr::symbol) {
                        data(self.out, Expr::difference(label, marks[usize::from(from.0)]), width);
                    }
                }
                Step::Addresses(width) => {
                    links.destinations.iter().for_each(|&address| data(self.out, address, width));
                }
                Step::Data(width, value) => data(self.out, Expr::constant(value), width),
                Step::Modified(width, modifier, name) => {
                    let named = name.map(|name| Constant::Routine(name.into()));
                    let value = named.map(|named| self.surroundings.resolve(&named, self.out));
                    let value = value.unwrap_or_else(|| links.destinations[0]);
                    data(self.out, value.with_modifier(modifier), width);
                }
                Step::Trap => links.inst.into_iter().for_each(|inst| self.label_trap(inst)),
                Step::Assembly(size) => {
                    let assembly = links.inst.and_then(|inst| plan.code.assembly(inst));
                    self.surroundings.assemble(&assembly.expect("assembly").text, self.out);
                    data_size += u64::from(size);
                }
            }
        }
        let padding = data_size.next_multiple_of(self.forms.alignment.into()) - data_size;
        if padding > 0 {
            self.out.zeros(padding);
        }
    }

    fn island(&mut self, plan: &Plan<'_>, island: &Island) {
        let after = (island.shelter == Shelter::Jump).then(|| self.out.label());
        if let Some(after) = after {
            self.forms.write_jump();
            self.form(plan, &Links { destinations: [after.into()].into(), ..Links::default() });
        }
        if island.gap > 0 {
            self.out.zeros(island.gap as u64);
        }
        let mut aligned = self.forms.alignment as usize;
        for literal in &plan.literals[island.literals.clone()] {
            let bytes = literal.width.bytes();
            if bytes > aligned {
                self.out.align(bytes as u64);
            }
            aligned = bytes;
            let Contents { value, modifier, origin } = literal.contents;
            let value = self.values[value as usize];
            // The linker measures a distance from the literal itself.
            let value = (modifier.map_or(value, |modifier| value.with_modifier(modifier)))
                .plus(origin.map_or(0, |origin| i64::from(literal.address) - i64::from(origin)));
            let unused = 64 - 8 * bytes;
            let number =
                value.as_constant().map(|number| Expr::constant(number << unused >> unused));
            self.out.place(self.literals[literal.number as usize]);
            self.out.value(number.unwrap_or(value), literal.width);
        }
        if aligned < self.forms.alignment as usize {
            self.out.align(self.forms.alignment.into());
        }
        after.into_iter().for_each(|after| self.out.place(after));
    }
}

/// The items that a site leads straight to.
fn destinations<'a>(plan: &'a Plan<'_>, site: &'a SiteState<'_>) -> &'a [u32] {
    match &site.goal {
        Goal::Item { to, .. } if site.via.is_none() => std::slice::from_ref(to),
        &Goal::Table(table) => &plan.code.tables[table as usize],
        _ => &[],
    }
}
