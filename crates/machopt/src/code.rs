//! A finished function as a flat list of items, all that is left to decide being distances.
//!
//! An *item* is a piece of code that no pool may split and no branch enters: a few plain
//! instructions, or one *site*, whose form depends on where things end up.

use std::ops::Range;

use tombolo_mir::{Assembly, Constant, ConstantId, Function, Inst, Machine, Symbol, pseudo};
use tombolo_target::RegSet;

use crate::notes::Notes;
use crate::{BranchInfo, Outlining, SlotSource, flatten};

/// The size at which a run of plain instructions is cut, to leave places for pools.
const MAX_RUN_BYTES: u32 = 24;

/// A function that is ready to be [emitted](crate::emit).
#[derive(Clone, Debug)]
pub struct Code {
    symbol: Symbol,
    pub(crate) is_small: bool,
    pub(crate) is_position_independent: bool,
    pub(crate) insts: Vec<Inst>,
    pub(crate) items: Vec<Item>,
    pub(crate) sites: Vec<SiteData>,
    /// By [`ConstantId`].
    pub(crate) constants: Vec<Constant>,
    /// The items that the entries of each jump table lead to.
    pub(crate) tables: Vec<Vec<u32>>,
    /// The items that have names, sorted.
    pub(crate) labels: Vec<(u32, Symbol)>,
    /// How to share its instructions with other code, if it wants to.
    pub(crate) outlining: Option<Outlining>,
    /// If so, by instruction: whether the return address may be overwritten around it.
    pub(crate) allows_call: Vec<bool>,
    pub(crate) assemblies: Vec<Assembly>,
    pub(crate) notes: Notes,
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
    pub fn new(machine: &Machine, branches: &dyn BranchInfo, function: Function) -> Self {
        flatten::run(machine, branches, function)
    }

    /// The symbol of the function.
    pub fn symbol(&self) -> Symbol {
        self.symbol
    }

    /// The inline assembly that `inst` stands for.
    #[inline]
    pub(crate) fn assembly(&self, inst: &Inst) -> Option<&Assembly> {
        let index = inst.operands().first().filter(|_| inst.opcode() == pseudo::ASSEMBLY)?;
        self.assemblies.get(index.as_imm()? as usize)
    }

    /// The labels of indirect jumps' edges that emitting it defines. Those of jumps that turned out
    /// to be unreachable are not among them.
    pub fn labels(&self) -> impl Iterator<Item = Symbol> {
        self.labels.iter().map(|&(_, label)| label)
    }
}

impl SiteData {
    /// A site with no slot that is always taken. [`Builder::site`] gives it its place.
    pub(crate) fn new(goal: Goal, dead: RegSet) -> Self {
        Self {
            item: 0,
            inst: 0,
            slot: None,
            goal,
            probability: 1.0,
            dead,
            slot_reads: RegSet::EMPTY,
            slot_changes_condition: false,
        }
    }
}

/// Appends items to a [`Code`].
pub(crate) struct Builder<'a> {
    machine: &'a Machine,
    pub(crate) code: Code,
    /// The frequency of the next item.
    pub(crate) frequency: f32,
    /// Whether the last item is plain and may grow.
    is_open: bool,
}

impl<'a> Builder<'a> {
    /// Starts a function that will have about `count` instructions.
    pub(crate) fn new(
        machine: &'a Machine,
        symbol: Symbol,
        is_small: bool,
        constants: Vec<Constant>,
        count: usize,
    ) -> Self {
        let code = Code {
            symbol,
            is_small,
            is_position_independent: false,
            insts: Vec::with_capacity(count),
            items: Vec::with_capacity(count / 2),
            sites: Vec::with_capacity(count / 3),
            constants,
            tables: Vec::new(),
            labels: Vec::new(),
            outlining: None,
            allows_call: Vec::new(),
            assemblies: Vec::new(),
            notes: Notes::default(),
        };
        Self { machine, code, frequency: 0.0, is_open: false }
    }

    /// Makes whatever comes next start an item, and returns the index of that.
    pub(crate) fn cut(&mut self) -> u32 {
        self.is_open = false;
        self.code.items.len() as u32
    }

    /// Says that control never passes from the last item to the next.
    pub(crate) fn barrier(&mut self) {
        self.code.items.last_mut().expect("an item to end").is_barrier = true;
        self.is_open = false;
    }

    /// Adds up to two instructions that must stay together.
    #[inline]
    pub(crate) fn plain(&mut self, inst: Option<Inst>, slot: Option<Inst>) {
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
        let mut push = |inst: Inst| {
            *size += self.machine.row(inst.opcode()).size();
            insts.end += 1;
            code.insts.push(inst);
        };
        inst.into_iter().for_each(&mut push);
        slot.into_iter().for_each(&mut push);
        self.is_open = *size < MAX_RUN_BYTES;
    }

    /// Adds a site.
    pub(crate) fn site(&mut self, data: SiteData, inst: Inst, slot: Option<Inst>) {
        let (item, code) = (self.cut(), &mut self.code);
        let content = Content::Site(code.sites.len() as u32);
        code.sites.push(SiteData { item, inst: code.insts.len() as u32, ..data });
        code.items.push(Item { content, frequency: self.frequency, is_barrier: false });
        code.insts.push(inst);
        code.insts.extend(slot);
    }

    /// The code, with `item` applied to what its goals, tables and labels lead to.
    pub(crate) fn finish(self, item: impl Fn(u32) -> u32) -> Code {
        let mut code = self.code;
        for site in &mut code.sites {
            if let Goal::Item { to, meant } = &mut site.goal {
                *meant = item(*meant);
                *to = *meant + u32::from(site.slot == Some(SlotSource::Destination));
            }
        }
        let named = code.labels.iter_mut().map(|(place, _)| place);
        for place in code.tables.iter_mut().flatten().chain(named) {
            *place = item(*place);
        }
        code.labels.sort_unstable();
        code.labels.dedup();
        // All of a section's functions are held at once.
        code.insts.shrink_to_fit();
        code.items.shrink_to_fit();
        code.sites.shrink_to_fit();
        code
    }
}
