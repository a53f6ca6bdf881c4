//! A function's blocks, instructions and values, and the primitive edits on them.
//!
//! Nothing here checks an edit: that is the verifier's job. Methods panic on an id that is not
//! this function's.

mod attributes;
mod constants;
mod edge;
mod slot;
mod source;
mod tables;

use std::collections::BTreeMap;

pub use attributes::{FunctionAttributes, StackLimit};
use cranelift_entity::PrimaryMap;
use cranelift_entity::packed_option::PackedOption;
pub use edge::Edge;
use rustc_hash::FxHashMap;
pub use slot::{Buffer, SlotData, SlotKind};
use smallvec::SmallVec;

use crate::debug::{Binding, LocationId, Node};
use crate::verify::Misuse;
use crate::{
    Asm, AsmId, Block, Def, Hints, Inst, Name, Op, Results, Sig, Signature, Slot, Symbol, Type,
    Value, VectorId, WideId,
};

/// A function in SSA form. The parameters of the entry block are the function's.
#[derive(Clone, Debug)]
pub struct Function {
    symbol: Symbol,
    signature: Signature,
    attributes: FunctionAttributes,
    target_attributes: BTreeMap<Box<str>, Box<str>>,
    stack_limit: Option<StackLimit>,
    blocks: PrimaryMap<Block, BlockData>,
    insts: PrimaryMap<Inst, InstData>,
    values: PrimaryMap<Value, ValueData>,
    /// The operands of all instructions, each instruction's in one run.
    operands: Vec<Value>,
    constants: FxHashMap<(Type, Def), Value>,
    wides: Vec<Box<[u64]>>,
    wide_ids: FxHashMap<Box<[u64]>, WideId>,
    vectors: Vec<Box<[Value]>>,
    vector_ids: FxHashMap<Box<[Value]>, VectorId>,
    has_vectors: bool,
    routines: Vec<Box<str>>,
    slots: PrimaryMap<Slot, SlotData>,
    signatures: PrimaryMap<Sig, Signature>,
    assembly: PrimaryMap<AsmId, Asm>,
    names: PrimaryMap<Name, Box<str>>,
    name_ids: FxHashMap<Box<str>, Name>,
    /// By instruction, and empty while none has a location.
    locations: Vec<PackedOption<LocationId>>,
    debug_entry: Option<Node>,
    bindings: Vec<Binding>,
    pub(crate) misuse: Option<Box<Misuse>>,
}

#[derive(Clone, Debug, Default)]
struct BlockData {
    params: SmallVec<[Value; 4]>,
    insts: SmallVec<[Inst; 14]>,
    edges: SmallVec<[Edge; 2]>,
}

#[derive(Clone, Debug)]
struct InstData {
    op: Op,
    hints: Hints,
    result_count: u16,
    first_result: u32,
    first_operand: u32,
    operand_count: u32,
    block: Block,
    /// The part of its position that is not a location.
    offset: u32,
}

// Every pass walks these, so their size shows in the time to compile.
const _: () = assert!(size_of::<Op>() == 8 && size_of::<InstData>() == 32);

#[derive(Clone, Copy, Debug)]
struct ValueData {
    ty: Type,
    def: Def,
}

/// The function as a whole.
impl Function {
    /// The entry block, which no edge leads to.
    #[inline]
    pub fn entry(&self) -> Block {
        Block::new(0)
    }

    /// A function with an empty entry block, whose parameters follow the signature.
    pub fn new(symbol: Symbol, signature: Signature) -> Self {
        let mut function = Self {
            symbol,
            signature: Signature::default(),
            attributes: FunctionAttributes::empty(),
            target_attributes: BTreeMap::new(),
            stack_limit: None,
            blocks: PrimaryMap::new(),
            insts: PrimaryMap::new(),
            values: PrimaryMap::new(),
            operands: Vec::new(),
            constants: FxHashMap::default(),
            wides: Vec::new(),
            wide_ids: FxHashMap::default(),
            vectors: Vec::new(),
            vector_ids: FxHashMap::default(),
            has_vectors: false,
            routines: Vec::new(),
            slots: PrimaryMap::new(),
            signatures: PrimaryMap::new(),
            assembly: PrimaryMap::new(),
            names: PrimaryMap::new(),
            name_ids: FxHashMap::default(),
            locations: Vec::new(),
            debug_entry: None,
            bindings: Vec::new(),
            misuse: None,
        };
        let entry = function.add_block();
        for param in signature.params() {
            function.add_param(entry, param.ty());
        }
        function.signature = signature;
        function
    }

    /// Makes room for about this many more instructions.
    pub fn reserve(&mut self, insts: usize) {
        self.insts.reserve(insts);
        self.values.reserve(insts + insts / 4);
        self.operands.reserve(2 * insts);
        self.blocks.reserve(insts / 5);
        self.constants.reserve(insts.min(256) / 4);
    }

    /// The symbol that it defines.
    pub fn symbol(&self) -> Symbol {
        self.symbol
    }

    /// Its own signature.
    pub fn signature(&self) -> &Signature {
        &self.signature
    }

    /// Changes the signature, leaving the entry block's parameters to the caller.
    pub fn set_signature(&mut self, signature: Signature) {
        self.signature = signature;
    }

    /// Adds a stack slot.
    pub fn add_slot(&mut self, slot: SlotData) -> Slot {
        self.slots.push(slot)
    }

    /// Every stack slot.
    pub fn slots(&self) -> impl ExactSizeIterator<Item = (Slot, &SlotData)> {
        self.slots.iter()
    }

    /// One stack slot.
    pub fn slot(&self, slot: Slot) -> &SlotData {
        &self.slots[slot]
    }

    /// One stack slot, to change it.
    pub fn slot_mut(&mut self, slot: Slot) -> &mut SlotData {
        &mut self.slots[slot]
    }
}

/// Blocks and edges.
impl Function {
    /// Adds an empty block.
    pub fn add_block(&mut self) -> Block {
        self.blocks.push(BlockData::default())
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
        if order.iter().copied().eq(self.blocks()) {
            return;
        }
        let mut renamed = vec![None; self.blocks.len()];
        for (index, old) in order.iter().enumerate() {
            renamed[old.index()] = Some(Block::new(index));
        }
        let kept = order.iter().map(|&old| std::mem::take(&mut self.blocks[old])).collect();
        self.blocks = kept;
        for (block, data) in &mut self.blocks {
            for &param in &data.params {
                self.values[param].def = Def::Param(block);
            }
            for &inst in &data.insts {
                self.insts[inst].block = block;
            }
            for edge in &mut data.edges {
                edge.target = renamed[edge.target.index()].expect("an edge to a dropped block");
            }
        }
    }

    /// A block's parameters.
    #[inline]
    pub fn params(&self, block: Block) -> &[Value] {
        &self.blocks[block].params
    }

    /// Adds a parameter to a block. The edges into it each need one more argument.
    pub fn add_param(&mut self, block: Block, ty: Type) -> Value {
        self.has_vectors |= ty.is_vector();
        let param = self.values.push(ValueData { ty, def: Def::Param(block) });
        self.blocks[block].params.push(param);
        param
    }

    /// Makes these values, which nothing else defines any more, the block's parameters.
    pub fn set_params(&mut self, block: Block, params: &[Value]) {
        for &param in params {
            self.values[param].def = Def::Param(block);
        }
        self.blocks[block].params = SmallVec::from_slice(params);
    }

    /// The edges that a block's terminator chooses from.
    #[inline]
    pub fn edges(&self, block: Block) -> &[Edge] {
        &self.blocks[block].edges
    }

    /// A block's edges, to change them.
    #[inline]
    pub fn edges_mut(&mut self, block: Block) -> &mut [Edge] {
        &mut self.blocks[block].edges
    }

    /// Replaces a block's edges.
    pub fn set_edges(&mut self, block: Block, edges: impl IntoIterator<Item = Edge>) {
        self.blocks[block].edges = edges.into_iter().collect();
    }

    /// Gives the edges of `from` to `to`, as when a block is split or two are joined.
    pub fn move_edges(&mut self, from: Block, to: Block) {
        self.blocks[to].edges = std::mem::take(&mut self.blocks[from].edges);
    }

    /// A block's instructions, in order. The last is its terminator.
    #[inline]
    pub fn insts(&self, block: Block) -> &[Inst] {
        &self.blocks[block].insts
    }

    /// The terminator of a block.
    ///
    /// # Panics
    /// If the block is empty.
    #[inline]
    pub fn terminator(&self, block: Block) -> Inst {
        *self.insts(block).last().expect("a block ends with a terminator")
    }

    /// Moves a block's instructions to the end of `list`, to be put back with [`Self::push_inst`].
    pub fn drain_insts(&mut self, block: Block, list: &mut Vec<Inst>) {
        list.extend_from_slice(&self.blocks[block].insts);
        self.blocks[block].insts.clear();
    }

    /// Puts an instruction that is in no block at the end of `block`.
    #[inline]
    pub fn push_inst(&mut self, block: Block, inst: Inst) {
        self.insts[inst].block = block;
        self.blocks[block].insts.push(inst);
    }

    /// Takes the last instruction out of a block.
    pub fn pop_inst(&mut self, block: Block) -> Option<Inst> {
        self.blocks[block].insts.pop()
    }

    /// Keeps the instructions of a block that `keep` accepts.
    pub fn retain_insts(&mut self, block: Block, mut keep: impl FnMut(Inst) -> bool) {
        self.blocks[block].insts.retain(|&mut inst| keep(inst));
    }
}

/// Instructions.
impl Function {
    /// Adds an instruction at the end of `block`, with one new value for each result type.
    ///
    /// # Panics
    /// With more than 65,535 results.
    #[inline]
    pub fn append(&mut self, block: Block, op: Op, args: &[Value], results: &[Type]) -> Inst {
        let inst = self.insts.push(InstData {
            op,
            hints: Hints::empty(),
            result_count: results.len().try_into().expect("at most 65,535 results"),
            first_result: self.values.len() as u32,
            first_operand: self.operands.len() as u32,
            operand_count: args.len() as u32,
            block,
            offset: 0,
        });
        // There are too few for a call of `memcpy` to pay.
        for &arg in args {
            self.operands.push(arg);
        }
        for &ty in results {
            self.has_vectors |= ty.is_vector();
            self.values.push(ValueData { ty, def: Def::Result(inst) });
        }
        self.blocks[block].insts.push(inst);
        inst
    }

    /// One more than the highest [`Inst`], counting those that are no longer in a block.
    pub fn inst_count(&self) -> usize {
        self.insts.len()
    }

    /// What an instruction does.
    #[inline]
    pub fn op(&self, inst: Inst) -> Op {
        self.insts[inst].op
    }

    /// Changes what an instruction does.
    #[inline]
    pub fn set_op(&mut self, inst: Inst, op: Op) {
        self.insts[inst].op = op;
    }

    /// An instruction's operands. Those of a terminator's edges are not among them.
    #[inline]
    pub fn args(&self, inst: Inst) -> &[Value] {
        let data = &self.insts[inst];
        &self.operands[data.first_operand as usize..][..data.operand_count as usize]
    }

    /// An instruction's operands, to replace some.
    #[inline]
    pub fn args_mut(&mut self, inst: Inst) -> &mut [Value] {
        let data = &self.insts[inst];
        &mut self.operands[data.first_operand as usize..][..data.operand_count as usize]
    }

    /// Replaces all operands of an instruction.
    pub fn set_args(&mut self, inst: Inst, args: &[Value]) {
        let data = &mut self.insts[inst];
        if args.len() > data.operand_count as usize {
            data.first_operand = self.operands.len() as u32;
            self.operands.extend_from_slice(args);
        }
        data.operand_count = args.len() as u32;
        self.args_mut(inst).copy_from_slice(args);
    }

    /// An instruction's results.
    #[inline]
    pub fn results(&self, inst: Inst) -> Results {
        let data = &self.insts[inst];
        Results(data.first_result..data.first_result + u32::from(data.result_count))
    }

    /// An instruction's first result.
    ///
    /// # Panics
    /// If it has none.
    #[inline]
    pub fn result(&self, inst: Inst) -> Value {
        self.results(inst).at(0)
    }

    /// The block that an instruction is in, or was last in.
    #[inline]
    pub fn block_of(&self, inst: Inst) -> Block {
        self.insts[inst].block
    }

    /// What is known about an instruction.
    #[inline]
    pub fn hints(&self, inst: Inst) -> Hints {
        self.insts[inst].hints
    }

    /// Sets [`Self::hints`].
    #[inline]
    pub fn set_hints(&mut self, inst: Inst, hints: Hints) {
        self.insts[inst].hints = hints;
    }
}

/// Values.
impl Function {
    /// One more than the highest [`Value`].
    #[inline]
    pub fn value_count(&self) -> usize {
        self.values.len()
    }

    /// Whether any value has ever been a vector.
    #[inline]
    pub fn has_vectors(&self) -> bool {
        self.has_vectors
    }

    /// A value's type.
    #[inline]
    pub fn ty(&self, value: Value) -> Type {
        self.values[value].ty
    }

    /// What defines a value.
    #[inline]
    pub fn def(&self, value: Value) -> Def {
        self.values[value].def
    }

    /// The instruction that defines a value, if one does.
    #[inline]
    pub fn producer(&self, value: Value) -> Option<Inst> {
        match self.def(value) {
            Def::Result(inst) => Some(inst),
            _ => None,
        }
    }

    /// The block that defines a value, unless it is a constant.
    #[inline]
    pub fn home(&self, value: Value) -> Option<Block> {
        match self.def(value) {
            Def::Result(inst) => Some(self.block_of(inst)),
            Def::Param(block) => Some(block),
            _ => None,
        }
    }
}
