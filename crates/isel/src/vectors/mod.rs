//! Removes the vectors that the target has no registers for, and the operations on vectors that it
//! lacks.
//!
//! Each vector becomes equal *pieces*: the longest vectors that the target holds, or else its
//! lanes. An operation is repeated for each piece if the target has it, and otherwise for each lane.
//!
//! Expects normal form and keeps it. One walk, and none for a function with no vectors.

mod bits;
mod calls;
mod memory;
#[cfg(test)]
mod tests;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use tombolo_ir::{Block, Def, Function, Inst, Op, Results, Slot, Type, Value};
use tombolo_opt::{Editor, Rewrite};
use tombolo_target::DataLayout;

use crate::{Context, Error};

type Values = SmallVec<[Value; 8]>;

/// What a target can do with vectors in its own registers.
pub trait VectorUnit {
    /// Whether one register holds this vector.
    ///
    /// The target then takes it as an argument, a result and a constant, and in `Load`, `Store`,
    /// `VaArg`, `Barrier`, assembly, intrinsics, `Vector`, and `ExtractLane` with a constant index.
    fn holds(&self, ty: Type) -> bool;

    /// Whether it also has `op` for these operands and results. It holds every vector among them
    /// but a shuffle's mask.
    fn supports(&self, op: Op, takes: &[Type], gives: &[Type]) -> bool;

    /// How many bits of its register each lane of a held vector of `i1` fills.
    fn mask_lane_bits(&self, _ty: Type) -> u32 {
        1
    }
}

/// What the step needs to know of the target.
#[derive(Clone, Copy)]
struct Target<'a> {
    layout: &'a DataLayout,
    unit: Option<&'a dyn VectorUnit>,
    /// How many bytes of results come back in general registers.
    result_bytes: u32,
}

pub(crate) fn scalarize(context: Context<'_>, function: &mut Function) -> Result<(), Error> {
    // A function that never returns may have vectors in its results alone.
    let gives_vector = function.signature().results().iter().any(|it| it.ty().is_vector());
    if !function.has_vectors() && !gives_vector {
        return Ok(());
    }
    let layout = &context.machine.data_layout();
    let result_bytes = context.convention.result_words() * layout.pointer_size();
    rewrite(Target { layout, unit: context.target.vector_unit(), result_bytes }, function)
}

fn rewrite(target: Target<'_>, function: &mut Function) -> Result<(), Error> {
    let blocks: Vec<Block> = function.blocks().collect();
    let mut scalarizer = Scalarizer {
        target,
        editor: Editor::new(function),
        pieces: FxHashMap::default(),
        scratch: None,
        result: calls::Return::Pieces,
    };
    let mut insts = Vec::new();
    for &block in &blocks {
        scalarizer.editor.open(block, &mut insts);
        scalarizer.editor.stand_for(insts[0]);
        if block == blocks[0] {
            scalarizer.enter()?;
        } else {
            scalarizer.split_params(block);
        }
        for &inst in &insts {
            scalarizer.editor.stand_for(inst);
            scalarizer.editor.apply_replacements(inst);
            let outcome = scalarizer.visit(inst);
            if outcome.map_err(|error| error.at(scalarizer.editor.function(), inst))?
                == Rewrite::Keep
            {
                scalarizer.editor.function_mut().push_inst(block, inst);
            }
        }
        scalarizer.split_edges(block);
    }
    Ok(())
}

struct Scalarizer<'a> {
    target: Target<'a>,
    editor: Editor<'a>,
    /// Those of each vector that is split. All other values are replaced through the editor.
    pieces: FxHashMap<Value, Values>,
    /// Where lanes are put to be chosen by a variable.
    scratch: Option<Slot>,
    /// How the function's own results travel.
    result: calls::Return,
}

impl Target<'_> {
    /// The type of a value's pieces, which is its own if it needs no splitting.
    fn piece(&self, ty: Type) -> Type {
        let Some(unit) = self.unit.filter(|_| ty.is_vector()) else { return ty.lane() };
        let halves = (0..=ty.lanes().trailing_zeros()).map(|times| ty.lanes() >> times);
        let mut shorter = halves.filter_map(|lanes| Type::vector(ty.lane(), lanes));
        shorter.find(|&piece| unit.holds(piece)).unwrap_or(ty.lane())
    }

    fn splits(&self, ty: Type) -> bool {
        self.piece(ty) != ty
    }

    fn piece_types(&self, ty: Type) -> impl Iterator<Item = Type> + use<> {
        let piece = self.piece(ty);
        std::iter::repeat_n(piece, (ty.lanes() / piece.lanes()) as usize)
    }

    fn supports(&self, op: Op, takes: &[Type], gives: &[Type]) -> bool {
        self.unit.is_some_and(|unit| unit.supports(op, takes, gives))
    }

    fn bits(&self, ty: Type) -> u32 {
        ty.bits_with(8 * self.layout.pointer_size())
    }

    fn word(&self) -> Type {
        Type::int(self.bits(Type::PTR)).expect("a pointer has a width")
    }
}

/// Values and their parts.
impl Scalarizer<'_> {
    fn pieces_of(&mut self, value: Value) -> Values {
        let ty = self.editor.ty(value);
        if !self.target.splits(ty) {
            return Values::from_slice(&[value]);
        }
        if let Some(pieces) = self.pieces.get(&value) {
            return pieces.clone();
        }
        let lanes = self.lanes_of(value);
        self.gathered(&lanes, self.target.piece(ty))
    }

    /// A scalar is its own only lane.
    fn lanes_of(&mut self, value: Value) -> Values {
        let (ty, function) = (self.editor.ty(value), self.editor.function_mut());
        match function.def(value) {
            _ if !ty.is_vector() => Values::from_slice(&[value]),
            Def::Vector(id) => Values::from_slice(function.vector(id)),
            Def::Undefined => Values::from_elem(function.undefined(ty.lane()), ty.lanes() as usize),
            _ => (0..ty.lanes()).map(|index| self.lane_of(value, index)).collect(),
        }
    }

    fn lane_of(&mut self, vector: Value, index: u32) -> Value {
        let ty = self.editor.ty(vector);
        let each = self.target.piece(ty).lanes();
        let piece = self.pieces.get(&vector).map_or(vector, |all| all[(index / each) as usize]);
        let index = if piece == vector { index } else { index % each };
        match self.editor.function().def(piece) {
            _ if !self.editor.ty(piece).is_vector() => piece,
            Def::Vector(id) => self.editor.function().vector(id)[index as usize],
            Def::Undefined => self.editor.function_mut().undefined(ty.lane()),
            _ if let Some((Op::Vector, lanes)) = self.editor.producer(piece) => {
                lanes[index as usize]
            }
            _ => {
                let index = self.editor.number(Type::I32, index.into());
                self.editor.emit_exactly(Op::ExtractLane, &[piece, index], &[ty.lane()]).at(0)
            }
        }
    }

    /// Lanes, made into pieces of type `piece`.
    fn gathered(&mut self, lanes: &[Value], piece: Type) -> Values {
        if !piece.is_vector() {
            return Values::from_slice(lanes);
        }
        let gather = |lanes: &[Value]| {
            let function = self.editor.function_mut();
            let is_number = |def| matches!(def, Def::Number(_) | Def::Wide(_) | Def::Undefined);
            match lanes.iter().all(|&lane| is_number(function.def(lane))) {
                true => function.vector_constant(piece, lanes),
                false => self.editor.emit_exactly(Op::Vector, lanes, &[piece]).at(0),
            }
        };
        lanes.chunks(piece.lanes() as usize).map(gather).collect()
    }

    fn define_pieces(&mut self, value: Value, pieces: Values) {
        if self.target.splits(self.editor.ty(value)) {
            self.pieces.insert(value, pieces);
        } else {
            self.editor.replace(value, pieces[0]);
        }
    }

    fn define_lanes(&mut self, value: Value, lanes: &[Value]) {
        let pieces = self.gathered(lanes, self.target.piece(self.editor.ty(value)));
        self.define_pieces(value, pieces);
    }

    /// Defines values from the pieces of all of them, one after another.
    fn define_all(&mut self, values: &[Value], mut pieces: impl Iterator<Item = Value>) {
        for &value in values {
            let count = self.target.piece_types(self.editor.ty(value)).count();
            self.define_pieces(value, pieces.by_ref().take(count).collect());
        }
    }

    fn all_pieces(&mut self, values: &[Value]) -> Values {
        values.iter().flat_map(|&value| self.pieces_of(value)).collect()
    }

    fn split_params(&mut self, block: Block) {
        let old = Values::from_slice(self.editor.function().params(block));
        let mut new = Values::new();
        for param in old {
            let ty = self.editor.ty(param);
            if self.target.splits(ty) {
                let function = self.editor.function_mut();
                let pieces = self.target.piece_types(ty).map(|it| function.add_param(block, it));
                new.extend_from_slice(self.pieces.entry(param).or_insert(pieces.collect()));
            } else {
                new.push(param);
            }
        }
        self.editor.function_mut().set_params(block, &new);
    }

    /// Emits nothing: a vector that is split is either in pieces already or a constant.
    fn split_edges(&mut self, block: Block) {
        for index in 0..self.editor.function().edges(block).len() {
            let args = Values::from_slice(self.editor.function().edges(block)[index].args());
            let args = self.all_pieces(&args);
            self.editor.function_mut().edges_mut(block)[index].set_args(&args);
        }
    }
}

/// Operations.
impl Scalarizer<'_> {
    fn visit(&mut self, inst: Inst) -> Result<Rewrite, Error> {
        let function = self.editor.function();
        let mut values = function.args(inst).iter().copied().chain(function.results(inst));
        if !values.any(|it| function.ty(it).is_vector()) && !function.op(inst).is_terminator() {
            return Ok(Rewrite::Keep);
        }
        let (op, args) = (function.op(inst), Values::from_slice(function.args(inst)));
        let results: Values = function.results(inst).collect();
        let (takes, gives) = (self.types(&args), self.types(&results));
        // The mask of a shuffle needs no register.
        let in_registers = if op == Op::Shuffle { &takes[..2] } else { &takes };
        let mut vectors = in_registers.iter().chain(&gives).filter(|ty| ty.is_vector()).peekable();
        if vectors.peek().is_none() && !matches!(op, Op::TailCall(_)) {
            return Ok(Rewrite::Keep);
        }
        if vectors.all(|&ty| !self.target.splits(ty)) && self.is_native(op, &args, &takes, &gives) {
            return Ok(Rewrite::Keep);
        }
        match op {
            Op::Call(sig) | Op::TailCall(sig) => self.call(inst, sig, &args, &results)?,
            Op::Return => self.leave(&args)?,
            Op::VaArg => self.next_unnamed(args[0], results[0])?,
            Op::Load(access) => self.load(results[0], args[0], access)?,
            Op::Store(access) => self.store(args[1], args[0], access)?,
            Op::Bitcast | Op::Split | Op::Join => self.reinterpret(op, &args, &results),
            Op::Asm(..) | Op::ReadRegister(_) | Op::WriteRegister(_) => {
                self.on_integers(op, &args, &results)?;
            }
            Op::Barrier => {
                let pieces = self.all_pieces(&args);
                let pieces = self.emit_many(op, &pieces, &self.types(&pieces))?;
                self.define_all(&results, pieces);
            }
            _ if op.moves_lanes() => self.move_lanes(op, &args, results[0]),
            _ if op.is_lanewise() => self.lanewise(op, &args, &results),
            _ => return Err(Error::unsupported("an intrinsic on a vector that fits no register")),
        }
        Ok(Rewrite::Remove)
    }

    /// Whether the target takes an operation on vectors that it holds.
    fn is_native(&self, op: Op, args: &[Value], takes: &[Type], gives: &[Type]) -> bool {
        match op {
            Op::TailCall(sig) => {
                let results = self.editor.function().sig(sig).results();
                !results.iter().any(|result| self.target.splits(result.ty()))
            }
            Op::ExtractLane if self.constant_index(args[1], takes[0]).is_some() => true,
            Op::Vector => true,
            Op::Bitcast | Op::Split | Op::Join => self.target.supports(op, takes, gives),
            _ => !(op.is_lanewise() || op.moves_lanes()) || self.target.supports(op, takes, gives),
        }
    }

    fn types(&self, values: &[Value]) -> SmallVec<[Type; 4]> {
        values.iter().map(|&value| self.editor.ty(value)).collect()
    }

    /// Emits an instruction whose results may be the pieces of any number of vectors.
    fn emit_many(&mut self, op: Op, args: &[Value], gives: &[Type]) -> Result<Results, Error> {
        if u16::try_from(gives.len()).is_err() {
            return Err(Error::unsupported(
                "an instruction whose results have 65,536 lanes or more",
            ));
        }
        Ok(self.editor.emit_exactly(op, args, gives))
    }

    /// The only scalar that an operation on vectors may have is the flag of a `select`.
    fn lanewise(&mut self, op: Op, args: &[Value], results: &[Value]) {
        let piece = |value: &Value| self.target.piece(self.editor.ty(*value));
        let takes: SmallVec<[Type; 4]> = args.iter().map(piece).collect();
        let mut gives: SmallVec<[Type; 4]> = results.iter().map(piece).collect();
        let lines_up = (args.iter().chain(results).filter(|&&it| self.editor.ty(it).is_vector()))
            .all(|value| piece(value).is_vector() && piece(value).lanes() == gives[0].lanes());
        let by_pieces = lines_up && self.target.supports(op, &takes, &gives);
        if !by_pieces {
            gives.iter_mut().for_each(|ty| *ty = ty.lane());
        }

        let split = if by_pieces { Self::pieces_of } else { Self::lanes_of };
        let inputs: SmallVec<[Values; 3]> = args.iter().map(|&arg| split(self, arg)).collect();
        let mut outputs = vec![Values::new(); results.len()];
        for index in 0..inputs[inputs.len() - 1].len() {
            let args: Values = inputs.iter().map(|parts| parts[index % parts.len()]).collect();
            if let [ty] = gives[..]
                && !by_pieces
            {
                outputs[0].push(self.editor.emit(op, &args, ty));
            } else {
                let parts = self.editor.emit_exactly(op, &args, &gives);
                outputs.iter_mut().zip(parts).for_each(|(output, part)| output.push(part));
            }
        }
        for (&result, parts) in results.iter().zip(outputs) {
            if by_pieces {
                self.define_pieces(result, parts)
            } else {
                self.define_lanes(result, &parts)
            }
        }
    }

    fn move_lanes(&mut self, op: Op, args: &[Value], result: Value) {
        let (from, to) = (self.editor.ty(args[0]), self.editor.ty(result));
        let lanes = match op {
            Op::Vector => Values::from_slice(args),
            Op::Splat => Values::from_elem(args[0], to.lanes() as usize),
            Op::ExtractLane => Values::from_slice(&[match self.constant_index(args[1], from) {
                Some(index) => self.lane_of(args[0], index),
                None => self.extract_variable(args[0], args[1]),
            }]),
            Op::InsertLane => match self.constant_index(args[2], from) {
                Some(index) => {
                    let mut lanes = self.lanes_of(args[0]);
                    lanes[index as usize] = args[1];
                    lanes
                }
                None => self.insert_variable(args[0], args[1], args[2]),
            },
            Op::Shuffle => {
                let mask = self.lanes_of(args[2]);
                let choose = |index| match self.editor.as_number(index).map(|it| it as u32) {
                    Some(index) => {
                        self.lane_of(args[(index / from.lanes()) as usize], index % from.lanes())
                    }
                    None => self.editor.function_mut().undefined(to.lane()),
                };
                mask.into_iter().map(choose).collect()
            }
            Op::Reduce(kind) => {
                let all = args.get(1).copied().into_iter().chain(self.lanes_of(args[0]));
                all.reduce(|so_far, lane| self.editor.binary(kind.op(), so_far, lane))
                    .into_iter()
                    .collect()
            }
            _ => unreachable!("{op:?} does not move lanes"),
        };
        self.define_lanes(result, &lanes);
    }

    /// An index into a vector of type `ty`, if it is a constant and in range.
    fn constant_index(&self, index: Value, ty: Type) -> Option<u32> {
        u32::try_from(self.editor.as_number(index)?).ok().filter(|&index| index < ty.lanes())
    }
}
