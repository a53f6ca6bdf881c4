//! The first half of legalisation: replaces the operations that the target lacks by simpler ones or
//! by calls, and gives every argument and result its register or its place on the stack.
//!
//! Types stay as they are, so each expansion is written once for every width. What is left for the
//! [second half](crate::words) is plain arithmetic, shifts by constants, casts, loads and stores on
//! integers of any width, the target's own operations on floats, and the rest on words.
//!
//! One walk. An expansion may use operations that need expanding in turn, but only simpler ones.

mod arithmetic;
mod assembly;
mod atomics;
mod bits;
mod calls;
mod division;
mod floats;
mod memory;
mod protector;
mod stack;

pub(crate) use calls::Interfaces;

use smallvec::{SmallVec, smallvec};
use tombolo_ir::{Block, Edge, Function, Hints, Inst, Op, Type, Value};
use tombolo_opt::{Editor, Rewrite};

use crate::words::works_on_lanes;
use crate::{Context, Error};

type Values = SmallVec<[Value; 4]>;

pub(crate) fn lower(context: Context<'_>, function: &mut Function) -> Result<Interfaces, Error> {
    let blocks = function.blocks();
    let mut lowering = Lowering {
        context,
        word: context.word(),
        small: crate::is_small(function),
        frame: calls::Frame::new(function),
        interfaces: Interfaces::default(),
        editor: Editor::new(function),
    };
    let mut insts = Vec::new();
    for block in blocks {
        lowering.editor.open(block, &mut insts);
        if block == lowering.editor.function().entry() {
            lowering.enter()?;
            lowering.protect_stack();
        }
        for &inst in &insts {
            lowering.editor.stand_for(inst);
            lowering.editor.apply_replacements(inst);
            let outcome =
                lowering.visit(inst).map_err(|error| error.at(lowering.editor.function(), inst))?;
            if outcome == Rewrite::Keep {
                let block = lowering.editor.block();
                lowering.editor.function_mut().push_inst(block, inst);
            }
        }
    }
    let Lowering { interfaces, frame, .. } = lowering;
    stack::finish(context, function, frame.outgoing(function));
    Ok(interfaces)
}

struct Lowering<'a> {
    context: Context<'a>,
    editor: Editor<'a>,
    word: Type,
    small: bool,
    frame: calls::Frame,
    interfaces: Interfaces,
}

impl Lowering<'_> {
    fn visit(&mut self, inst: Inst) -> Result<Rewrite, Error> {
        let function = self.editor.function();
        let op = function.op(inst);
        // Most instructions need nothing, and should find that out quickly.
        let is_narrow = || function.ty(function.args(inst)[0]).bits() <= self.word.bits();
        let is_legal = match op {
            Op::Load(access) | Op::Store(access) => access.ordering().is_none(),
            Op::ICmp(_) | Op::Shl | Op::LShr | Op::AShr => is_narrow(),
            _ => is_always_legal(op),
        };
        if is_legal {
            return Ok(Rewrite::Keep);
        }
        let args = Values::from_slice(function.args(inst));
        let (results, hints) = (function.results(inst), function.hints(inst));
        let ty = results.clone().next().map_or(self.word, |result| function.ty(result));
        // What is left of operations on vectors is the target's own.
        if works_on_lanes(op) && (ty.is_vector() || function.ty(args[0]).is_vector()) {
            return Ok(Rewrite::Keep);
        }
        let values = match op {
            Op::Asm(id, _) => Some(self.assembly(inst, id)?),
            _ => self.expand(op, &args, ty, hints)?,
        };
        let Some(values) = values else { return Ok(Rewrite::Keep) };
        results.zip(values).for_each(|(old, new)| self.editor.replace(old, new));
        Ok(Rewrite::Remove)
    }

    /// The results of an instruction whose first result has type `ty`, or `None` if it is legal.
    fn expand(
        &mut self,
        op: Op,
        args: &[Value],
        ty: Type,
        hints: Hints,
    ) -> Result<Option<Values>, Error> {
        use Op::*;
        let one = |value: Option<Value>| value.map(|value| smallvec![value]);
        Ok(match op {
            _ if is_always_legal(op) => None,
            ICmp(condition) => one(self.compare_wide(condition, args[0], args[1])?),
            Shl | LShr | AShr => one(self.shift_wide(op, args[0], args[1])?),
            SDiv | UDiv | SRem | URem => one(self.divide(op, args[0], args[1], hints)?),
            FunnelLeft | FunnelRight => one(self.funnel(op, args[0], args[1], args[2])?),
            LeadingZeros | TrailingZeros | CountOnes => one(self.count_bits(op, args[0], hints)?),
            ByteSwap | BitReverse => one(self.reverse(op, args[0])?),
            SMulHigh | UMulHigh | SMin | SMax | UMin | UMax | Abs | SExtLow(_) | SAddSat
            | UAddSat | SSubSat | USubSat => Some(smallvec![self.compound(op, args, ty)?]),
            SAddOverflow | UAddOverflow | SSubOverflow | USubOverflow | SMulOverflow
            | UMulOverflow => Some(Values::from_slice(&self.checked(op, args[0], args[1])?)),
            WideAdd | WideSub | WideSMul | WideUMul | WideCmp(_) => {
                Some(self.on_joined_words(op, args)?)
            }
            FAdd | FSub | FMul | FDiv | FRem | FMin | FMax | FCopySign | FMulAdd | Fma | FNeg
            | FAbs | FSqrt | FFloor | FCeil | FRoundToZero | FRound | FRoundEven | FCmp(_)
            | FConvert | SToF | UToF | FToS | FToU => one(self.float(op, args, ty)?),
            Load(_) | Store(_) | LoadSigned(..) | LoadUnsigned(..) | StoreLow(..) | Atomic(..)
            | CompareExchange(_) | Fence(_) => self.access(op, args, ty)?,
            MemCopy(_) | MemMove(_) | MemSet(_) => {
                self.block_operation(op, [args[0], args[1], args[2]], hints)?;
                Some(Values::new())
            }
            Call(sig) => {
                let signature = self.editor.function().sig(sig).clone();
                match self.square_root(args[0], &signature, &args[1..])? {
                    Some(root) => Some(smallvec![root]),
                    None => Some(self.call(args[0], &signature, &args[1..], hints)?),
                }
            }
            TailCall(sig) => {
                let signature = self.editor.function().sig(sig).clone();
                self.check_guard()?;
                self.tail_call(args[0], &signature, &args[1..])?;
                Some(Values::new())
            }
            IsConstant => Some(smallvec![self.editor.number(Type::I1, 0)]),
            Prefetch(_) => (!self.context.target.supports(op)).then(Values::new),
            Return => {
                self.check_guard()?;
                self.leave(args)?;
                Some(Values::new())
            }
            VaStart | VaArg | VaArgAggregate(_) | VaCopy => Some(self.variadic(op, args, ty)?),
            _ => return Err(Error::unsupported(format!("the operation `{op:?}`"))),
        })
    }

    /// Emits an operation with one result, expanded as far as it needs to be.
    fn emit(&mut self, op: Op, args: &[Value], ty: Type) -> Result<Value, Error> {
        Ok(match self.expand(op, args, ty, Hints::empty())? {
            Some(values) => values[0],
            None => self.editor.emit(op, args, ty),
        })
    }

    /// Like [`Self::emit`], for a result that has the type of the first operand.
    fn apply(&mut self, op: Op, args: &[Value]) -> Result<Value, Error> {
        self.emit(op, args, self.editor.ty(args[0]))
    }

    /// The bits of `value` as a `ty`, cut short or with zeros above.
    fn reinterpret(&mut self, value: Value, ty: Type) -> Value {
        let from = self.editor.ty(value);
        if from == ty {
            return value;
        }
        let [source, destination] = [from, ty].map(|it| Type::int(self.bits(it)).expect("a width"));
        let integer = match from {
            _ if from.is_int() => value,
            _ if from.is_pointer() => self.editor.emit(Op::PtrToInt, &[value], source),
            _ => self.editor.emit(Op::Bitcast, &[value], source),
        };
        let integer = self.editor.resize(Op::ZExt, integer, destination);
        match ty {
            _ if ty.is_int() => integer,
            _ if ty.is_pointer() => self.editor.emit(Op::IntToPtr, &[integer], ty),
            _ => self.editor.emit(Op::Bitcast, &[integer], ty),
        }
    }

    /// A new block that has the edges of the one at hand, to take the rest of its instructions.
    fn rest_of_block(&mut self) -> Block {
        let (block, rest) = (self.editor.block(), self.editor.function_mut().add_block());
        self.editor.function_mut().move_edges(block, rest);
        rest
    }

    /// Ends the block at hand, and turns to `next`.
    fn leave_block(
        &mut self,
        op: Op,
        args: &[Value],
        edges: impl IntoIterator<Item = Edge>,
        next: Block,
    ) {
        let block = self.editor.block();
        self.editor.emit_exactly(op, args, &[]);
        self.editor.function_mut().set_edges(block, edges);
        self.editor.switch_to(next);
    }

    /// The `ty` that starts `shift` bits up in the integer `value`.
    fn field(&mut self, value: Value, shift: u32, ty: Type) -> Value {
        let shifted =
            if shift == 0 { value } else { self.editor.with_number(Op::LShr, value, shift.into()) };
        self.editor.resize(Op::ZExt, shifted, ty)
    }

    /// `whole`, a `ty` that is zero there, with the integer `part` put `shift` bits up.
    fn insert(&mut self, whole: Option<Value>, part: Value, shift: u32, ty: Type) -> Value {
        let part = self.editor.resize(Op::ZExt, part, ty);
        let part =
            if shift == 0 { part } else { self.editor.with_number(Op::Shl, part, shift.into()) };
        whole.map_or(part, |whole| self.editor.binary(Op::Or, whole, part))
    }

    /// The width of any type.
    fn bits(&self, ty: Type) -> u32 {
        ty.bits_with(self.word.bits())
    }

    /// The integer of whole words that holds a `ty`.
    fn padded(&self, ty: Type) -> Type {
        Type::int(self.bits(ty).next_multiple_of(self.word.bits()))
            .expect("the widest integer is whole words")
    }
}

#[inline]
fn is_always_legal(op: Op) -> bool {
    use Op::*;
    matches!(op, Add | Sub | Mul | And | Or | Xor | Select | Offset | Barrier)
        || matches!(op, ZExt | SExt | Trunc | Bitcast | PtrToInt | IntToPtr)
        || matches!(op, Alloca(_) | StackSave | StackRestore | ReturnAddress | FrameAddress)
        || matches!(op, Jump | Branch | JumpTable | IndirectJump | Trap | TrapWith(_) | Unreachable)
        || matches!(op, ThreadLocal(_) | ThreadPointer | Intrinsic(..))
        || matches!(op, ReadRegister(_) | WriteRegister(_))
}

/// The integer of this width, which an expansion needs.
fn int(bits: u32) -> Result<Type, Error> {
    Type::int(bits)
        .ok_or_else(|| Error::unsupported(format!("an operation that needs a {bits}-bit integer")))
}

/// libgcc's name for a type, as in `__divdi3`.
fn mode(ty: Type) -> &'static str {
    match (ty.is_float(), ty.bits()) {
        (true, 16) => "hf",
        (true, 32) => "sf",
        (true, 64) => "df",
        (true, _) => "tf",
        (false, 32) => "si",
        (false, 64) => "di",
        (false, _) => "ti",
    }
}
