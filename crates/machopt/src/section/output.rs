//! Sends settled functions to a streamer.

use smallvec::SmallVec;
use tombolo_mc::{self as mc, Expr, Streamer, Symbol, SymbolKind, Width};
use tombolo_mir::{Constant, Inst, Operand};

use super::plan::{Island, Plan, Shelter, SiteState};
use super::shape::Forms;
use crate::Arg;
use crate::code::{Content, Goal};
use crate::form::Step;

pub(super) fn write(
    forms: &mut Forms<'_>,
    plans: &[Plan<'_>],
    values: &[Expr],
    resolve: &mut dyn FnMut(&Constant, &mut dyn Streamer) -> Expr,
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
    let mut writer =
        Writer { forms, values, out, literals, items: Vec::new(), entries: Vec::new() };
    for plan in plans {
        writer.function(plan, resolve);
    }
}

struct Writer<'a, 'm> {
    forms: &'a mut Forms<'m>,
    values: &'a [Expr],
    out: &'a mut dyn Streamer,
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
    slot: Option<&'a Inst>,
    island: Option<&'a Island>,
}

impl Writer<'_, '_> {
    fn function(
        &mut self,
        plan: &Plan<'_>,
        resolve: &mut dyn FnMut(&Constant, &mut dyn Streamer) -> Expr,
    ) {
        let (code, symbol) = (plan.code, plan.unit.symbol);
        self.create_labels(plan);
        if plan.unit.alignment > self.forms.alignment {
            self.out.align(plan.unit.alignment.into());
        }
        self.out.set_kind(symbol, SymbolKind::Function);
        self.out.place(symbol);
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
                let label = resolve(&Constant::Address(label, 0), self.out).symbol();
                self.out.place(label.expect("a label resolves to a symbol"));
            }
            if let Some(label) = self.items[index as usize] {
                self.out.place(label);
            }
            match &plan.items[index as usize].content {
                Content::Plain { insts, .. } => {
                    for inst in &code.insts[insts.start as usize..insts.end as usize] {
                        self.plain(plan, inst);
                    }
                }
                &Content::Site(site) => self.site(plan, site as usize, inner),
            }
        }
        let end = self.out.label();
        self.out.place(end);
        self.out.set_size(symbol, Expr::difference(end, symbol));
        islands.for_each(|island| self.island(plan, island));
    }

    fn create_labels(&mut self, plan: &Plan<'_>) {
        self.items.clear();
        self.items.resize(plan.items.len(), None);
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

    fn plain(&mut self, plan: &Plan<'_>, inst: &Inst) {
        let explicit = self.forms.machine.row(inst.opcode()).operands().len();
        let mut encoded = mc::Inst::new(inst.opcode());
        for operand in &inst.operands()[..explicit] {
            match (*operand, operand.as_physical()) {
                (_, Some(reg)) => encoded.push(reg),
                (Operand::Imm(number), _) => encoded.push(i64::from(number)),
                (Operand::Constant(id), _) => {
                    encoded.push(self.values[plan.unit.constants[id.index()] as usize])
                }
                _ => panic!("{operand:?} is left in an instruction that is emitted"),
            }
        }
        self.out.instruction(&encoded);
    }

    fn site(&mut self, plan: &Plan<'_>, index: usize, island: Option<&Island>) {
        let (code, site) = (plan.code, &plan.sites[index]);
        let mut links = Links {
            destinations: SmallVec::new(),
            literal: None,
            island,
            entry: self.entries[index],
            slot: site.data.slot.map(|_| &code.insts[site.data.inst as usize + 1]),
        };
        let items = destinations(plan, site).iter().map(|&item| self.items[item as usize]);
        let labels = items.chain(site.via.map(|via| self.entries[via as usize]));
        links.destinations.extend(labels.map(|label| Expr::from(label.expect("a created label"))));
        if let Goal::Constant(id) = site.data.goal {
            links.literal = site.shape.literal.map(|_| self.literals[site.literal as usize]);
            links.destinations.push(self.values[plan.unit.constants[id.index()] as usize]);
        }
        self.forms.write(code, &site.data, site.rank);
        self.form(plan, &links);
    }

    /// Emits the form that was last written.
    fn form(&mut self, plan: &Plan<'_>, links: &Links<'_>) {
        let marks: SmallVec<[Symbol; 4]> =
            (0..self.forms.form.mark_count).map(|_| self.out.label()).collect();
        let (mut first_arg, mut data_size) = (0, 0);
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
                            Arg::Destination => inst.push(links.destinations[0]),
                            Arg::Literal(_) => {
                                inst.push(links.literal.expect("a constant to load"))
                            }
                            Arg::Mark(mark) => inst.push(marks[usize::from(mark.0)]),
                        }
                    }
                    self.out.instruction(&inst);
                    first_arg = end;
                }
                Step::Slot => links.slot.into_iter().for_each(|slot| self.plain(plan, slot)),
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
            let value = self.values[literal.value as usize];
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
fn destinations<'a>(plan: &'a Plan<'_>, site: &'a SiteState) -> &'a [u32] {
    match &site.data.goal {
        Goal::Item { to, .. } if site.via.is_none() => std::slice::from_ref(to),
        &Goal::Table(table) => &plan.code.tables[table as usize],
        _ => &[],
    }
}
