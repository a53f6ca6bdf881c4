//! A finished function as a flat list of items, all that is left to decide being distances.
//!
//! An *item* is a piece of code that no pool may split and no branch enters: a few plain
//! instructions, or one *site*, whose form depends on where things end up.

use std::ops::Range;

use tombolo_mir::{
    Block, Constant, ConstantId, Function, Inst, Liveness, Machine, Operand, Properties, Symbol,
    pseudo,
};
use tombolo_target::{Flags, RegSet};

use crate::delay_slots::{self, Filling};
use crate::effects::ALL_UNITS;
use crate::{BranchInfo, SlotSource};

/// The size at which a run of plain instructions is cut, to leave places for pools.
const MAX_RUN_BYTES: u32 = 24;

/// A function that is ready to be [emitted](crate::emit).
#[derive(Clone, Debug)]
pub struct Code {
    symbol: Symbol,
    pub(crate) is_small: bool,
    pub(crate) insts: Vec<Inst>,
    pub(crate) items: Vec<Item>,
    pub(crate) sites: Vec<SiteData>,
    /// By [`ConstantId`].
    pub(crate) constants: Vec<Constant>,
    /// The items that the entries of each jump table lead to.
    pub(crate) tables: Vec<Vec<u32>>,
    /// The items that have names, sorted.
    pub(crate) labels: Vec<(u32, Symbol)>,
}

#[derive(Clone, Debug)]
pub(crate) struct Item {
    pub(crate) content: Content,
    pub(crate) frequency: f32,
    /// Whether control never passes from it to what follows.
    pub(crate) is_barrier: bool,
}

#[derive(Clone, Debug)]
pub(crate) enum Content {
    Plain { insts: Range<u32>, size: u32 },
    Site(u32),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct SiteData {
    pub(crate) item: u32,
    /// The index of its instruction. That of its slot is the next.
    pub(crate) inst: u32,
    pub(crate) slot: Option<SlotSource>,
    pub(crate) goal: Goal,
    /// How often a conditional branch is taken. 1 for other sites.
    pub(crate) probability: f32,
    pub(crate) dead: RegSet,
    pub(crate) slot_reads: RegSet,
    /// Whether the slot may change what a conditional branch tests.
    pub(crate) slot_changes_condition: bool,
}

/// What a site refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Goal {
    Nothing,
    /// It leads to the item `to`. With its slot, it has the effect of a branch to `meant`.
    Item {
        to: u32,
        meant: u32,
    },
    Table(u32),
    Constant(ConstantId),
}

impl Code {
    /// Fills the delay slots of a function that has been [arranged](crate::arrange).
    pub fn new(machine: &Machine, branches: &dyn BranchInfo, mut function: Function) -> Self {
        let liveness = Liveness::new(machine, &function);
        let fillings = delay_slots::fill(machine, branches, &mut function, &liveness);
        let count: usize = function.blocks().map(|block| function[block].insts.len() + 1).sum();
        let code = Self {
            symbol: function.symbol(),
            is_small: function.is(Properties::SMALL),
            insts: Vec::with_capacity(count),
            items: Vec::with_capacity(count / 2),
            sites: Vec::with_capacity(count / 3),
            constants: function.constants().map(|(_, constant)| constant.clone()).collect(),
            tables: Vec::new(),
            labels: Vec::new(),
        };
        let starts = Vec::with_capacity(fillings.len());
        let mut flattener = Flattener {
            machine,
            branches,
            liveness,
            function,
            code,
            starts,
            frequency: 0.0,
            is_open: false,
        };
        for (index, filling) in fillings.into_iter().enumerate() {
            flattener.block(Block::new(index), filling);
        }
        flattener.finish()
    }

    /// The symbol of the function.
    pub fn symbol(&self) -> Symbol {
        self.symbol
    }

    /// The labels of indirect jumps' edges that emitting it defines. Those of jumps that turned out
    /// to be unreachable are not among them.
    pub fn labels(&self) -> impl Iterator<Item = Symbol> {
        self.labels.iter().map(|&(_, label)| label)
    }
}

/// Builds a [`Code`]. Until it finishes, goals, tables and labels hold the numbers of blocks.
struct Flattener<'a> {
    machine: &'a Machine,
    branches: &'a dyn BranchInfo,
    liveness: Liveness,
    function: Function,
    code: Code,
    /// By block: its first item.
    starts: Vec<u32>,
    frequency: f32,
    /// Whether the last item is plain and may grow.
    is_open: bool,
}

impl Flattener<'_> {
    fn block(&mut self, block: Block, filling: Filling) {
        let falls_through = delay_slots::falls_through(&self.function, block);
        let data = &mut self.function[block];
        (self.frequency, self.is_open) = (data.frequency, false);
        self.starts.push(self.code.items.len() as u32);
        let mut insts = std::mem::take(&mut data.insts);
        let terminator = insts.pop().expect("a block ends with a terminator");
        let mut insts = insts.into_iter();
        if filling.copies > 0 {
            // The copied instruction is an item by itself, even if nothing is left of it.
            self.plain(insts.next().filter(|_| !filling.skips_first), None);
            self.is_open = false;
        }
        while let Some(inst) = insts.next() {
            let is_delayed = self.machine.row(inst.opcode()).has(Flags::DELAYED);
            let slot = is_delayed.then(|| insts.next()).flatten();
            if inst.opcode() == pseudo::BARRIER {
                continue;
            } else if self.machine.is_pseudo(inst.opcode()) {
                let (reads, writes) = self.machine.reads_and_writes(&self.function, &inst);
                let slot = slot.filter(|slot| slot.opcode() != self.branches.nop());
                let goal = constant_goal(&inst);
                self.site(
                    inst,
                    slot.map(|slot| (slot, SlotSource::Before)),
                    goal,
                    writes - reads,
                    1.0,
                );
            } else {
                self.plain(Some(inst), slot);
            }
        }
        if !falls_through {
            self.terminator(block, terminator, filling.slot);
        }
    }

    fn terminator(&mut self, block: Block, inst: Inst, slot: Option<(Inst, SlotSource)>) {
        let row = self.machine.row(inst.opcode());
        let edges = self.function[block].edges();
        let number = |block: Block| block.index() as u32;
        let named = edges.iter().filter_map(|edge| Some((number(edge.target), edge.label?)));
        self.code.labels.extend(named);
        if inst.opcode() == pseudo::UNREACHABLE {
            self.plain(None, None);
        } else if inst.opcode() == pseudo::JUMP || row.has(Flags::CONDITIONAL) {
            let (target, probability) = (edges[0].target, edges[0].probability);
            let goal = Goal::Item { to: number(target), meant: number(target) };
            self.site(inst, slot, goal, ALL_UNITS - self.liveness.live_in(target), probability);
        } else if self.machine.is_pseudo(inst.opcode()) {
            let mut goal = constant_goal(&inst);
            for operand in inst.operands() {
                if let &Operand::Table(table) = operand {
                    let entries = self.function.table(table).iter();
                    goal = Goal::Table(self.code.tables.len() as u32);
                    let blocks = entries.map(|&edge| number(edges[edge as usize].target));
                    self.code.tables.push(blocks.collect());
                }
            }
            let kept = self.machine.reserved(&self.function) | self.machine.callee_saved();
            let live =
                edges.iter().fold(kept, |live, edge| live | self.liveness.live_in(edge.target));
            let reads = self.machine.reads_and_writes(&self.function, &inst).0;
            self.site(inst, slot, goal, ALL_UNITS - live - reads, 1.0);
        } else {
            let nop = || row.has(Flags::DELAYED).then(|| Inst::new(self.branches.nop(), &[]));
            let slot = slot.map(|(slot, _)| slot).or_else(nop);
            self.plain(Some(inst), slot);
        }
        let item = self.code.items.last_mut().expect("the terminator's item");
        item.is_barrier = !row.has(Flags::CONDITIONAL);
    }

    /// Adds up to two instructions that must stay together.
    #[inline]
    fn plain(&mut self, inst: Option<Inst>, slot: Option<Inst>) {
        let code = &mut self.code;
        if !self.is_open {
            let start = code.insts.len() as u32;
            let content = Content::Plain { insts: start..start, size: 0 };
            code.items.push(Item { content, frequency: self.frequency, is_barrier: false });
        }
        let Some(Item { content: Content::Plain { insts, size }, .. }) = code.items.last_mut()
        else {
            unreachable!("an open item is plain");
        };
        for inst in [inst, slot].into_iter().flatten() {
            *size += self.machine.row(inst.opcode()).size();
            insts.end += 1;
            code.insts.push(inst);
        }
        self.is_open = *size < MAX_RUN_BYTES;
    }

    fn site(
        &mut self,
        inst: Inst,
        slot: Option<(Inst, SlotSource)>,
        goal: Goal,
        dead: RegSet,
        probability: f32,
    ) {
        let effects = |inst| self.machine.reads_and_writes(&self.function, inst);
        let (slot_reads, slot_writes) =
            slot.as_ref().map(|(slot, _)| effects(slot)).unwrap_or_default();
        let slot_changes_condition =
            !slot_writes.is_empty() && slot_writes.intersects(effects(&inst).0);
        let code = &mut self.code;
        let content = Content::Site(code.sites.len() as u32);
        code.sites.push(SiteData {
            item: code.items.len() as u32,
            inst: code.insts.len() as u32,
            slot: slot.as_ref().map(|&(_, source)| source),
            goal,
            probability,
            // What a slot from the destination writes is needed there.
            dead: if matches!(goal, Goal::Item { .. }) { dead - slot_writes } else { dead },
            slot_reads,
            slot_changes_condition,
        });
        code.items.push(Item { content, frequency: self.frequency, is_barrier: false });
        code.insts.push(inst);
        code.insts.extend(slot.map(|(slot, _)| slot));
        self.is_open = false;
    }

    fn finish(self) -> Code {
        let Self { mut code, starts, .. } = self;
        for site in &mut code.sites {
            if let Goal::Item { to, meant } = &mut site.goal {
                *meant = starts[*meant as usize];
                *to = *meant + u32::from(site.slot == Some(SlotSource::Destination));
            }
        }
        let named = code.labels.iter_mut().map(|(block, _)| block);
        for block in code.tables.iter_mut().flatten().chain(named) {
            *block = starts[*block as usize];
        }
        code.labels.sort_unstable();
        code.labels.dedup();
        code
    }
}

fn constant_goal(inst: &Inst) -> Goal {
    let constant = inst.operands().iter().find_map(|operand| match *operand {
        Operand::Constant(constant) => Some(constant),
        _ => None,
    });
    constant.map_or(Goal::Nothing, Goal::Constant)
}
