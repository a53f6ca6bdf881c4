//! A function of machine instructions.

use std::ops::{Index, IndexMut};

use cranelift_entity::PrimaryMap;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use tombolo_ir::analysis::Cfg;
use tombolo_target::{ClassId, RegSet};

use crate::{
    Assembly, Block, ClobberId, ConstantId, FrameStep, Inst, Modifier, Slot, SlotData, StackLimit,
    Symbol, TableId, VReg,
};

/// A function, indexed by [`Block`]. Block 0 is the entry, and no edge leads to it.
#[derive(Clone, Debug)]
pub struct Function {
    symbol: Symbol,
    properties: Properties,
    blocks: PrimaryMap<Block, BlockData>,
    classes: PrimaryMap<VReg, ClassId>,
    slots: PrimaryMap<Slot, SlotData>,
    constants: PrimaryMap<ConstantId, Constant>,
    constant_ids: FxHashMap<Constant, ConstantId>,
    clobbers: PrimaryMap<ClobberId, RegSet>,
    tables: PrimaryMap<TableId, Box<[u32]>>,
    assemblies: Vec<Assembly>,
    frame_steps: Vec<SmallVec<[FrameStep; 2]>>,
    dedicated: RegSet,
    preserved: RegSet,
    attributes: Vec<(Box<str>, Box<str>)>,
    guard: Option<Slot>,
    stack_limit: Option<Box<StackLimit>>,
}

bitflags::bitflags! {
    /// What passes must know about a function.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Properties: u16 {
        /// Compile it quickly: passes do only what right code needs.
        const UNOPTIMIZED = 1;
        /// Prefer small code to fast code.
        const SMALL = 1 << 1;
        /// It wants a frame pointer.
        const FRAME_POINTER = 1 << 2;
        /// It moves the stack pointer itself, so only outgoing arguments are found through that.
        const DYNAMIC_STACK = 1 << 3;
        /// It calls something like `setjmp`, so a value that seems dead may be needed again.
        const CALLS_RETURNS_TWICE = 1 << 4;
        /// It handles an interrupt.
        const INTERRUPT = 1 << 5;
        /// It gets neither a prologue nor an epilogue.
        const NAKED = 1 << 6;
        /// It must run at any address.
        const POSITION_INDEPENDENT = 1 << 7;
        /// Its frame and its instructions' locations are described to debuggers and unwinders.
        const DESCRIBED = 1 << 8;
    }
}

/// A block: parameters, instructions, and the edges that its terminator chooses from.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BlockData {
    /// The registers that edges into the block define. There are none after allocation.
    pub params: Vec<VReg>,
    /// The instructions. The last is the terminator.
    pub insts: Vec<Inst>,
    /// How often the block runs each time that the function does.
    pub frequency: f32,
    edges: SmallVec<[Edge; 2]>,
}

impl BlockData {
    /// The ways out. A conditional branch has two: taken, then not taken.
    #[inline]
    pub fn edges(&self) -> &[Edge] {
        &self.edges
    }

    /// The ways out, to change them.
    #[inline]
    pub fn edges_mut(&mut self) -> &mut [Edge] {
        &mut self.edges
    }

    /// Replaces the ways out.
    pub fn set_edges(&mut self, edges: impl IntoIterator<Item = Edge>) {
        self.edges = edges.into_iter().collect();
    }

    /// Adds a way out.
    #[inline]
    pub fn push_edge(&mut self, edge: Edge) {
        self.edges.push(edge);
    }

    /// Removes the ways out, and returns them.
    pub fn take_edges(&mut self) -> impl Iterator<Item = Edge> + use<> {
        std::mem::take(&mut self.edges).into_iter()
    }

    fn rename_targets(&mut self, renamed: &[Option<Block>]) {
        for edge in &mut self.edges {
            edge.target = renamed[edge.target.index()].expect("an edge to a dropped block");
        }
    }

    /// Whether the block may be duplicated.
    pub fn can_be_copied(&self) -> bool {
        self.insts.iter().all(|inst| inst.opcode() != crate::pseudo::ASSEMBLY)
    }

    /// The last instruction.
    ///
    /// # Panics
    /// If the block is empty.
    #[inline]
    pub fn terminator(&self) -> &Inst {
        self.insts.last().expect("a block ends with a terminator")
    }
}

/// A way out of a block.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Edge {
    /// The block that it leads to.
    pub target: Block,
    /// The share of its block's runs that leave by it.
    pub probability: f32,
    /// On an edge of an indirect jump: the symbol that names wherever the edge ends up leading.
    pub label: Option<Symbol>,
    args: SmallVec<[VReg; 4]>,
}

impl Edge {
    /// An edge with no arguments.
    pub fn new(target: Block, probability: f32) -> Self {
        Self { target, probability, label: None, args: SmallVec::new() }
    }

    /// The values of its target's parameters.
    #[inline]
    pub fn args(&self) -> &[VReg] {
        &self.args
    }

    /// Replaces the arguments.
    #[inline]
    pub fn set_args(&mut self, args: impl IntoIterator<Item = VReg>) {
        self.args.clear();
        self.args.extend(args);
    }
}

/// A value that is known by the time that the program is linked.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Constant {
    /// A number.
    Number(i64),
    /// The address of one of the module's symbols, plus an offset.
    Address(Symbol, i32),
    /// The address of the support routine with this C name.
    Routine(Box<str>),
    /// The bits of a vector, with lane 0 lowest, or of a wide float. As an operand it is the address
    /// of 16 aligned bytes of read-only data that hold that number.
    Bits(u128),
    /// What a modifier makes of an address.
    Modified(Modifier, Box<Constant>),
}

impl Constant {
    /// What `modifier` makes of this address.
    pub fn modified(self, modifier: Modifier) -> Self {
        Self::Modified(modifier, Box::new(self))
    }
}

impl Function {
    /// A function with no blocks.
    pub fn new(symbol: Symbol, properties: Properties) -> Self {
        Self {
            symbol,
            properties,
            blocks: PrimaryMap::new(),
            classes: PrimaryMap::new(),
            slots: PrimaryMap::new(),
            constants: PrimaryMap::new(),
            constant_ids: FxHashMap::default(),
            clobbers: PrimaryMap::new(),
            tables: PrimaryMap::new(),
            assemblies: Vec::new(),
            frame_steps: Vec::new(),
            dedicated: RegSet::EMPTY,
            preserved: RegSet::EMPTY,
            attributes: Vec::new(),
            guard: None,
            stack_limit: None,
        }
    }

    /// Makes room for this many more blocks and virtual registers.
    pub fn reserve(&mut self, blocks: usize, vregs: usize) {
        self.blocks.reserve(blocks);
        self.classes.reserve(vregs);
    }

    /// The symbol that it defines.
    pub fn symbol(&self) -> Symbol {
        self.symbol
    }

    /// What passes must know about it.
    pub fn properties(&self) -> Properties {
        self.properties
    }

    /// Whether it has any of these properties.
    #[inline]
    pub fn is(&self, properties: Properties) -> bool {
        self.properties.intersects(properties)
    }

    /// Adds properties.
    pub fn add_properties(&mut self, properties: Properties) {
        self.properties |= properties;
    }

    /// Whether the frame pointer is set up, and so is not an ordinary register.
    pub fn has_frame_pointer(&self) -> bool {
        self.is(Properties::FRAME_POINTER | Properties::DYNAMIC_STACK)
    }

    /// Adds an empty block.
    pub fn add_block(&mut self, frequency: f32) -> Block {
        let (params, insts, edges) = Default::default();
        self.blocks.push(BlockData { params, insts, frequency, edges })
    }

    /// Every block, in order.
    #[inline]
    pub fn blocks(&self) -> impl ExactSizeIterator<Item = Block> + DoubleEndedIterator + use<> {
        self.blocks.keys()
    }

    /// Keeps just the blocks of `order`, and renumbers them to stand in that order.
    ///
    /// The entry comes first, and no block that is kept may have an edge to one that is not.
    pub fn reorder_blocks(&mut self, order: &[Block]) {
        let mut renamed = vec![None; self.blocks.len()];
        for (index, old) in order.iter().enumerate() {
            renamed[old.index()] = Some(Block::new(index));
        }
        let mut old: Vec<_> =
            Vec::from(std::mem::take(&mut self.blocks)).into_iter().map(Some).collect();
        let kept = order.iter().map(|block| {
            let mut data = old[block.index()].take().expect("a block named once");
            data.rename_targets(&renamed);
            data
        });
        self.blocks = kept.collect();
    }

    /// As [`reorder_blocks`](Self::reorder_blocks), for blocks that stay in their order.
    pub fn retain_blocks(&mut self, mut is_kept: impl FnMut(Block) -> bool) {
        let mut numbers = (0..).map(Block::new);
        let renamed = self.blocks().map(|block| is_kept(block).then(|| numbers.next())?);
        let renamed = Vec::from_iter(renamed);
        let (mut blocks, mut names) = (Vec::from(std::mem::take(&mut self.blocks)), renamed.iter());
        blocks.retain_mut(|data| {
            let is_kept = names.next().is_some_and(Option::is_some);
            if is_kept {
                data.rename_targets(&renamed);
            }
            is_kept
        });
        self.blocks = blocks.into();
    }

    /// The graph of the blocks, for the IR's analyses.
    pub fn cfg(&self) -> Cfg {
        Cfg::new(self.blocks.len(), |block| self[block].edges.iter().map(|edge| edge.target))
    }

    /// Adds a virtual register.
    #[inline]
    pub fn add_vreg(&mut self, class: ClassId) -> VReg {
        self.classes.push(class)
    }

    /// One more than the highest [`VReg`].
    pub fn vreg_count(&self) -> usize {
        self.classes.len()
    }

    /// The class of a virtual register.
    #[inline]
    pub fn class(&self, vreg: VReg) -> ClassId {
        self.classes[vreg]
    }

    /// Adds a stack slot, which is aligned no more than the stack is.
    pub fn add_slot(&mut self, slot: SlotData) -> Slot {
        self.slots.push(slot)
    }

    /// Every stack slot. One that no instruction names needs no room.
    pub fn slots(&self) -> impl ExactSizeIterator<Item = (Slot, &SlotData)> {
        self.slots.iter()
    }

    /// One stack slot.
    pub fn slot(&self, slot: Slot) -> &SlotData {
        &self.slots[slot]
    }

    /// The id of a constant.
    pub fn add_constant(&mut self, constant: Constant) -> ConstantId {
        let id = self.constant_ids.entry(constant);
        *id.or_insert_with_key(|constant| self.constants.push(constant.clone()))
    }

    /// One constant.
    #[inline]
    pub fn constant(&self, id: ConstantId) -> &Constant {
        &self.constants[id]
    }

    /// Every constant.
    pub fn constants(&self) -> impl ExactSizeIterator<Item = (ConstantId, &Constant)> {
        self.constants.iter()
    }

    /// The id of a set of units that a call destroys.
    pub fn add_clobbers(&mut self, units: RegSet) -> ClobberId {
        let known = self.clobbers.iter().find(|&(_, &set)| set == units).map(|(id, _)| id);
        known.unwrap_or_else(|| self.clobbers.push(units))
    }

    /// One set of units that a call destroys.
    #[inline]
    pub fn clobbers(&self, id: ClobberId) -> RegSet {
        self.clobbers[id]
    }

    /// Adds a jump table: for each index, which of its block's edges is taken.
    pub fn add_table(&mut self, edges: Box<[u32]>) -> TableId {
        self.tables.push(edges)
    }

    /// One jump table.
    pub fn table(&self, id: TableId) -> &[u32] {
        &self.tables[id]
    }
}

/// What only some functions have.
impl Function {
    /// Adds inline assembly, and gives its index.
    pub fn add_assembly(&mut self, assembly: Assembly) -> usize {
        self.assemblies.push(assembly);
        self.assemblies.len() - 1
    }

    /// All inline assembly.
    pub fn assemblies(&self) -> &[Assembly] {
        &self.assemblies
    }

    /// All inline assembly, to fill it in.
    pub fn assemblies_mut(&mut self) -> &mut [Assembly] {
        &mut self.assemblies
    }

    /// Records what `inst` does to the frame, if the function is [described](Properties::DESCRIBED).
    pub fn set_frame_steps(&mut self, inst: &mut Inst, steps: &[FrameStep]) {
        if self.is(Properties::DESCRIBED) {
            inst.set_frame_steps(self.frame_steps.len());
            self.frame_steps.push(steps.into());
        }
    }

    /// What `inst` does to the frame.
    pub fn frame_steps(&self, inst: &Inst) -> &[FrameStep] {
        inst.frame_steps().map_or(&[], |index| &self.frame_steps[index])
    }

    /// Sets units aside for a value that the prologue puts there, such as a global pointer.
    pub fn dedicate(&mut self, units: RegSet) {
        self.dedicated |= units;
    }

    /// The units that have been [set aside](Self::dedicate).
    #[inline]
    pub fn dedicated(&self) -> RegSet {
        self.dedicated
    }

    /// Has the function preserve more units than the target's usual ones.
    pub fn preserve(&mut self, units: RegSet) {
        self.preserved |= units;
    }

    /// The units that it has been [told to preserve](Self::preserve).
    #[inline]
    pub fn preserved(&self) -> RegSet {
        self.preserved
    }

    /// Adds an attribute that only the target understands.
    pub fn add_attribute(&mut self, key: &str, value: &str) {
        self.attributes.push((key.into(), value.into()));
    }

    /// The value of such an attribute.
    pub fn attribute(&self, key: &str) -> Option<&str> {
        self.attributes.iter().find(|(own, _)| &**own == key).map(|(_, value)| &**value)
    }

    /// Has a slot lie above all others, where an overrun reaches it before the saved registers.
    pub fn set_guard(&mut self, slot: Slot) {
        self.guard = Some(slot);
    }

    /// The slot that [lies above all others](Self::set_guard).
    pub fn guard(&self) -> Option<Slot> {
        self.guard
    }

    /// Has the prologue check that the frame fits.
    pub fn set_stack_limit(&mut self, limit: StackLimit) {
        self.stack_limit = Some(Box::new(limit));
    }

    /// What the prologue checks the frame against.
    pub fn stack_limit(&self) -> Option<&StackLimit> {
        self.stack_limit.as_deref()
    }
}

/// For the text form and the verifier, which meet ids that name nothing.
impl Function {
    pub(crate) fn set_class(&mut self, vreg: VReg, class: ClassId) {
        self.classes[vreg] = class;
    }

    pub(crate) fn get_class(&self, vreg: VReg) -> Option<ClassId> {
        self.classes.get(vreg).copied()
    }

    pub(crate) fn get_constant(&self, id: ConstantId) -> Option<&Constant> {
        self.constants.get(id)
    }

    pub(crate) fn get_clobbers(&self, id: ClobberId) -> Option<RegSet> {
        self.clobbers.get(id).copied()
    }

    pub(crate) fn get_table(&self, id: TableId) -> Option<&[u32]> {
        self.tables.get(id).map(|table| &**table)
    }
}

impl Index<Block> for Function {
    type Output = BlockData;

    #[inline]
    fn index(&self, block: Block) -> &BlockData {
        &self.blocks[block]
    }
}

impl IndexMut<Block> for Function {
    #[inline]
    fn index_mut(&mut self, block: Block) -> &mut BlockData {
        &mut self.blocks[block]
    }
}
