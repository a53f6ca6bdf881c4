//! A function's blocks, instructions and values, and the primitive edits on them.
//!
//! Nothing here checks an edit: that is the verifier's job. Methods panic on an id that is not
//! this function's.

use cranelift_entity::PrimaryMap;
use cranelift_entity::packed_option::PackedOption;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::{
    Align, Block, Def, Hints, Inst, Op, Position, Results, RoutineId, Sig, Signature, Slot, Symbol,
    Type, Value, WideId,
};

/// A function in SSA form. The parameters of the entry block are the function's.
#[derive(Clone, Debug)]
pub struct Function {
    symbol: Symbol,
    signature: Signature,
    attributes: FunctionAttributes,
    blocks: PrimaryMap<Block, BlockData>,
    insts: PrimaryMap<Inst, InstData>,
    values: PrimaryMap<Value, ValueData>,
    /// The operands of all instructions, each instruction's in one run.
    operands: Vec<Value>,
    constants: FxHashMap<(Type, Def), Value>,
    wides: Vec<Box<[u64]>>,
    wide_ids: FxHashMap<Box<[u64]>, WideId>,
    routines: Vec<Box<str>>,
    slots: PrimaryMap<Slot, SlotData>,
    signatures: PrimaryMap<Sig, Signature>,
}

#[derive(Clone, Debug, Default)]
struct BlockData {
    params: SmallVec<[Value; 4]>,
    insts: SmallVec<[Inst; 6]>,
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
    position: Position,
}

#[derive(Clone, Copy, Debug)]
struct ValueData {
    ty: Type,
    def: Def,
}

bitflags::bitflags! {
    /// How a function asks to be compiled.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct FunctionAttributes: u16 {
        /// Prefer small code to fast code.
        const SMALL = 1;
        /// Keep a frame pointer.
        const FRAME_POINTER = 1 << 1;
        /// Never inline it.
        const NO_INLINE = 1 << 2;
        /// Always inline it.
        const ALWAYS_INLINE = 1 << 3;
    }
}

/// A way out of a block. Several edges may lead to one block, each with its own arguments.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edge {
    /// The block that it leads to.
    pub target: Block,
    /// How often it is taken, relative to the block's other edges. All are 0 when nobody knows.
    pub weight: u32,
    case: PackedOption<Value>,
    args: SmallVec<[Value; 4]>,
}

impl Edge {
    /// An edge that gives `args` to the parameters of `target`.
    pub fn new(target: Block, args: &[Value]) -> Self {
        Self { target, weight: 0, case: None.into(), args: SmallVec::from_slice(args) }
    }

    /// The same edge with a weight.
    pub fn with_weight(self, weight: u32) -> Self {
        Self { weight, ..self }
    }

    /// The same edge, chosen by this constant or by none.
    pub fn with_case(self, case: impl Into<Option<Value>>) -> Self {
        Self { case: case.into().into(), ..self }
    }

    /// The constant that makes a switch or an indirect jump choose this edge.
    pub fn case(&self) -> Option<Value> {
        self.case.expand()
    }

    /// The arguments.
    #[inline]
    pub fn args(&self) -> &[Value] {
        &self.args
    }

    /// The arguments, to replace some.
    #[inline]
    pub fn args_mut(&mut self) -> &mut [Value] {
        &mut self.args
    }

    /// Adds an argument at the end.
    pub fn push_arg(&mut self, arg: Value) {
        self.args.push(arg);
    }

    /// Replaces all arguments.
    pub fn set_args(&mut self, args: &[Value]) {
        self.args = SmallVec::from_slice(args);
    }
}

/// A piece of the stack frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SlotData {
    /// The size in bytes.
    pub size: u32,
    /// The alignment.
    pub align: Align,
    /// What it holds.
    pub kind: SlotKind,
}

impl SlotData {
    /// A slot for a local variable.
    pub const fn new(size: u32, align: Align) -> Self {
        Self { size, align, kind: SlotKind::Local }
    }

    /// The same slot with another use.
    pub const fn with_kind(self, kind: SlotKind) -> Self {
        Self { kind, ..self }
    }
}

/// What a slot holds. All but [`SlotKind::Local`] appear only once calls have been lowered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SlotKind {
    /// A local variable.
    Local,
    /// A local variable that only lives while no other of the same non-zero group does, so that
    /// the group may share its bytes.
    Shared(u32),
    /// The arguments on the stack at entry. The size counts the bytes just *below* them that the
    /// function needs, to join arguments that came in registers to the rest.
    Incoming,
    /// The arguments that this function passes on the stack.
    Outgoing,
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
            blocks: PrimaryMap::new(),
            insts: PrimaryMap::new(),
            values: PrimaryMap::new(),
            operands: Vec::new(),
            constants: FxHashMap::default(),
            wides: Vec::new(),
            wide_ids: FxHashMap::default(),
            routines: Vec::new(),
            slots: PrimaryMap::new(),
            signatures: PrimaryMap::new(),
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

    /// How it asks to be compiled.
    pub fn attributes(&self) -> FunctionAttributes {
        self.attributes
    }

    /// Sets [`Self::attributes`].
    pub fn set_attributes(&mut self, attributes: FunctionAttributes) {
        self.attributes = attributes;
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

    /// Adds the signature of a call.
    pub fn add_sig(&mut self, signature: Signature) -> Sig {
        self.signatures.push(signature)
    }

    /// The signature of a call.
    pub fn sig(&self, sig: Sig) -> &Signature {
        &self.signatures[sig]
    }

    /// Changes the signature of a call.
    pub fn set_sig(&mut self, sig: Sig, signature: Signature) {
        self.signatures[sig] = signature;
    }

    /// One more than the highest [`Sig`].
    pub fn sig_count(&self) -> usize {
        self.signatures.len()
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
            position: Position::NONE,
        });
        self.operands.extend_from_slice(args);
        for &ty in results {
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

    /// Where an instruction came from.
    #[inline]
    pub fn position(&self, inst: Inst) -> Position {
        self.insts[inst].position
    }

    /// Sets [`Self::position`].
    #[inline]
    pub fn set_position(&mut self, inst: Inst, position: Position) {
        self.insts[inst].position = position;
    }
}

/// Values and constants.
impl Function {
    /// One more than the highest [`Value`].
    #[inline]
    pub fn value_count(&self) -> usize {
        self.values.len()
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

    /// The bits of a value that is a [`Def::Number`].
    #[inline]
    pub fn as_number(&self, value: Value) -> Option<i64> {
        match self.def(value) {
            Def::Number(number) => Some(number),
            _ => None,
        }
    }

    /// The constant of type `ty` with these bits, truncated or sign-extended to fit.
    #[inline]
    pub fn number(&mut self, ty: Type, bits: i64) -> Value {
        let unused = 64 - ty.bits_with(64).min(64);
        self.intern(ty, Def::Number(bits << unused >> unused))
    }

    /// The integer constant with these 64-bit limbs, least significant first, truncated or
    /// sign-extended to fit.
    pub fn wide_number(&mut self, ty: Type, limbs: &[u64]) -> Value {
        let sign_of = |limb: u64| (limb as i64 >> 63) as u64;
        let mut limbs = limbs.to_vec();
        let count = ty.bits_with(64).div_ceil(64);
        limbs.resize(count as usize, limbs.last().map_or(0, |&top| sign_of(top)));
        let unused = count * 64 - ty.bits_with(64);
        let top = limbs.last_mut().expect("every type has a bit");
        *top = ((*top as i64) << unused >> unused) as u64;
        if limbs[1..].iter().all(|&limb| limb == sign_of(limbs[0])) {
            return self.number(ty, limbs[0] as i64);
        }
        let id = *self.wide_ids.entry(limbs.into()).or_insert_with_key(|limbs| {
            self.wides.push(limbs.clone());
            WideId(self.wides.len() as u32 - 1)
        });
        self.intern(ty, Def::Wide(id))
    }

    /// The limbs of a [`Def::Wide`], least significant first. The last is sign-extended.
    pub fn wide(&self, id: WideId) -> &[u64] {
        &self.wides[id.0 as usize]
    }

    /// A pointer to `offset` bytes past a symbol.
    pub fn symbol_address(&mut self, symbol: Symbol, offset: i32) -> Value {
        self.intern(Type::PTR, Def::Symbol(symbol, offset))
    }

    /// A pointer to `offset` bytes into a slot.
    pub fn slot_address(&mut self, slot: Slot, offset: i32) -> Value {
        self.intern(Type::PTR, Def::Slot(slot, offset))
    }

    /// A pointer to the support routine with this C name, such as `memcpy`.
    ///
    /// Passes use it where they cannot declare a symbol, as they see one function at a time.
    pub fn routine_address(&mut self, name: &str) -> Value {
        let index = self.routines.iter().position(|known| **known == *name).unwrap_or_else(|| {
            self.routines.push(name.into());
            self.routines.len() - 1
        });
        self.intern(Type::PTR, Def::Routine(RoutineId(index as u32)))
    }

    /// The name of a [`Def::Routine`].
    pub fn routine(&self, id: RoutineId) -> &str {
        &self.routines[id.0 as usize]
    }

    /// As [`Self::routine`], for an id that may be another function's.
    pub(crate) fn try_routine(&self, id: RoutineId) -> Option<&str> {
        self.routines.get(id.0 as usize).map(|name| &**name)
    }

    /// Unspecified bits of type `ty`.
    pub fn undefined(&mut self, ty: Type) -> Value {
        self.intern(ty, Def::Undefined)
    }

    /// The constant that `def` describes, as a value of type `ty`.
    ///
    /// An address may have the integer type of a pointer's width, as it does once types are legal.
    ///
    /// # Panics
    /// If `def` is not a constant.
    pub fn constant(&mut self, ty: Type, def: Def) -> Value {
        match def {
            Def::Number(bits) => self.number(ty, bits),
            Def::Wide(id) => {
                let limbs = self.wide(id).to_vec();
                self.wide_number(ty, &limbs)
            }
            _ => {
                assert!(def.is_constant(), "{def:?} is not a constant");
                self.intern(ty, def)
            }
        }
    }

    #[inline]
    fn intern(&mut self, ty: Type, def: Def) -> Value {
        *self.constants.entry((ty, def)).or_insert_with(|| self.values.push(ValueData { ty, def }))
    }
}
