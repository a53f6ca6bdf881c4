//! Checks the types of one instruction's operands and results, and signatures.

use super::error::{count, require};
use super::globals::check_name;
use super::{Fault, MAX_SIZE, Verifier, asm};
use crate::{
    Access, AtomicOp, Function, Name, Op, Ordering, Param, Passing, Results, Sig, Signature, Type,
    Value,
};

type Result<T = ()> = std::result::Result<T, Fault>;

#[derive(Clone, Copy)]
pub(super) struct Rules<'a> {
    pub(super) function: &'a Function,
    pub(super) word: Type,
    /// What [`Self::ty`] gives for a pointer: the word, once the two are interchangeable.
    pub(super) pointer: Type,
    pub(super) legalized: bool,
    /// Whether [`Self::ty`] gives the type of a vector's lanes.
    pub(super) by_lane: bool,
}

#[inline]
pub(super) fn suitable(holds: bool, found: Type, expected: &'static str) -> Result<Type> {
    if holds { Ok(found) } else { Err(Fault::Unsuitable { found, expected }) }
}

#[inline]
pub(super) fn int(ty: Type) -> Result<Type> {
    suitable(ty.is_int(), ty, "an integer")
}

#[inline]
fn float(ty: Type) -> Result<Type> {
    suitable(ty.is_float(), ty, "a float")
}

impl<'a> Rules<'a> {
    pub(super) fn new(Verifier { word, legalized }: Verifier, function: &'a Function) -> Self {
        Self {
            function,
            word,
            pointer: if legalized { word } else { Type::PTR },
            legalized,
            by_lane: false,
        }
    }

    #[inline]
    pub(super) fn canonical(&self, ty: Type) -> Type {
        if ty.is_pointer() { self.pointer } else { ty }
    }

    #[inline]
    pub(super) fn ty(&self, value: Value) -> Type {
        let ty = self.function.ty(value);
        self.canonical(if self.by_lane { ty.lane() } else { ty })
    }

    #[inline]
    pub(super) fn operand(&self, args: &[Value], index: usize) -> Result<Type> {
        args.get(index).map(|&arg| self.ty(arg)).ok_or(Fault::Rule("an operand is missing"))
    }

    #[inline]
    pub(super) fn result(&self, results: &Results) -> Result<Type> {
        results.clone().next().map(|it| self.ty(it)).ok_or(Fault::Rule("the result is missing"))
    }

    #[inline]
    pub(super) fn same(
        &self,
        what: &'static str,
        index: usize,
        value: Value,
        expected: Type,
    ) -> Result {
        let found = self.ty(value);
        if found == expected {
            Ok(())
        } else {
            Err(Fault::Mismatch { what, index, found, expected })
        }
    }

    #[inline]
    fn all(
        &self,
        what: &'static str,
        values: impl Iterator<Item = Value>,
        expected: impl IntoIterator<Item = Type>,
    ) -> Result {
        let mut pairs = values.zip(expected).enumerate();
        pairs.try_for_each(|(index, (value, expected))| self.same(what, index, value, expected))
    }

    pub(super) fn matching(
        &self,
        what: &'static str,
        values: &[Value],
        params: &[Param],
    ) -> Result {
        count("values for the signature", values.len(), params.len())?;
        self.all(what, values.iter().copied(), params.iter().map(|it| self.canonical(it.ty())))
    }

    /// Checks the number and the types of both the operands and the results.
    #[inline(always)]
    pub(super) fn exactly(
        &self,
        args: &[Value],
        results: Results,
        takes: &[Type],
        gives: &[Type],
    ) -> Result {
        let is_right = args.len() == takes.len()
            && results.len() == gives.len()
            && (0..takes.len()).all(|index| self.ty(args[index]) == takes[index])
            && (0..gives.len()).all(|index| self.ty(results.at(index)) == gives[index]);
        if is_right { Ok(()) } else { self.find_mismatch(args, results, takes, gives) }
    }

    #[cold]
    fn find_mismatch(
        &self,
        args: &[Value],
        results: Results,
        takes: &[Type],
        gives: &[Type],
    ) -> Result {
        count("operands", args.len(), takes.len())?;
        count("results", results.len(), gives.len())?;
        self.all("operand", args.iter().copied(), takes.iter().copied())?;
        self.all("result", results, gives.iter().copied())
    }

    /// The type of an operation on words, which front ends may use only at a pointer's width.
    fn word(&self, ty: Type) -> Result<Type> {
        suitable(ty == self.word || self.legalized, int(ty)?, "an integer as wide as a pointer")
    }

    /// The words that hold a float or a vector.
    fn words_of(&self, ty: Type) -> Result<Vec<Type>> {
        suitable(ty.is_float() || ty.is_vector(), ty, "a float or a vector")?;
        let bits = self.word.bits();
        Ok(vec![self.word; ty.bits_with(bits).div_ceil(bits) as usize])
    }

    #[inline(always)]
    pub(super) fn instruction(&self, op: Op, args: &[Value], results: Results) -> Result {
        use Op::*;
        let (pointer, flag) = (self.pointer, Type::I1);
        let (arg, result) = (|index| self.operand(args, index), || self.result(&results));
        macro_rules! is {
            ($takes:expr => $gives:expr) => {
                self.exactly(args, results.clone(), &$takes, &$gives)
            };
        }
        match op {
            Add | Sub | Mul | SMulHigh | UMulHigh | SDiv | UDiv | SRem | URem | And | Or | Xor
            | Shl | LShr | AShr | SMin | SMax | UMin | UMax | SAddSat | UAddSat | SSubSat
            | USubSat => int(arg(0)?).and_then(|ty| is!([ty, ty] => [ty])),
            FunnelLeft | FunnelRight => int(arg(0)?).and_then(|ty| is!([ty; 3] => [ty])),
            Abs | LeadingZeros | TrailingZeros | CountOnes | BitReverse => {
                int(arg(0)?).and_then(|ty| is!([ty] => [ty]))
            }
            ByteSwap => {
                let ty = int(arg(0)?)?;
                is!([ty] => [suitable(ty.bits() % 16 == 0, ty, "an even number of bytes")?])
            }
            SAddOverflow | UAddOverflow | SSubOverflow | USubOverflow | SMulOverflow
            | UMulOverflow => int(arg(0)?).and_then(|ty| is!([ty, ty] => [ty, flag])),
            ICmp(_) => {
                let ty = arg(0)?;
                is!([suitable(!ty.is_float(), ty, "an integer or a pointer")?, ty] => [flag])
            }
            Select => arg(1).and_then(|ty| is!([flag, ty, ty] => [ty])),

            WideAdd | WideSub | WideCmp(_) => {
                let (word, half) = (self.word(arg(0)?)?, args.len().div_ceil(2));
                let gives = if matches!(op, WideCmp(_)) { vec![flag] } else { vec![word; half] };
                is!(vec![word; 2 * half] => gives)
            }
            WideSMul | WideUMul => self.word(arg(0)?).and_then(|ty| is!([ty; 2] => [ty; 2])),
            Split => is!([arg(0)?] => self.words_of(arg(0)?)?),
            Join => is!(self.words_of(result()?)? => [result()?]),
            Vector | Splat | ExtractLane | InsertLane | Shuffle | Reduce(_) => {
                self.on_lanes(op, args, results)
            }

            FAdd | FSub | FMul | FDiv | FRem | FMin | FMax | FCopySign => {
                float(arg(0)?).and_then(|ty| is!([ty, ty] => [ty]))
            }
            FMulAdd | Fma => float(arg(0)?).and_then(|ty| is!([ty; 3] => [ty])),
            FNeg | FAbs | FSqrt | FFloor | FCeil | FRoundToZero | FRound | FRoundEven => {
                float(arg(0)?).and_then(|ty| is!([ty] => [ty]))
            }
            FCmp(_) => float(arg(0)?).and_then(|ty| is!([ty, ty] => [flag])),

            ZExt | SExt => {
                let (from, to) = (int(arg(0)?)?, int(result()?)?);
                is!([from] => [suitable(to.bits() > from.bits(), to, "a wider result")?])
            }
            Trunc => {
                let (from, to) = (int(arg(0)?)?, int(result()?)?);
                is!([from] => [suitable(to.bits() < from.bits(), to, "a narrower result")?])
            }
            SExtLow(bits) => {
                let ty = self.word(arg(0)?)?;
                require((1..ty.bits()).contains(&bits.into()), "it keeps some bits, but not all")?;
                is!([ty] => [ty])
            }
            FConvert => {
                let (from, to) = (float(arg(0)?)?, float(result()?)?);
                is!([from] => [suitable(to != from, to, "a result of another width")?])
            }
            SToF | UToF => is!([int(arg(0)?)?] => [float(result()?)?]),
            FToS | FToU => is!([float(arg(0)?)?] => [int(result()?)?]),
            Bitcast => {
                let (from, to) = (arg(0)?, result()?);
                let is_pair = from.bits() == to.bits() && from.bits() != 0 && from != to;
                require(is_pair, "it is between two types of the same width, with no pointers")?;
                is!([from] => [to])
            }
            PtrToInt => is!([pointer] => [int(result()?)?]),
            IntToPtr => is!([int(arg(0)?)?] => [pointer]),

            Offset => is!([pointer, int(arg(1)?)?] => [pointer]),
            Load(access) => is!([pointer] => [self.accessed(op, access, result()?)?]),
            Store(access) => is!([pointer, self.accessed(op, access, arg(1)?)?] => []),
            LoadSigned(access, bytes) | LoadUnsigned(access, bytes) => {
                is!([pointer] => [self.part(op, access, bytes, result()?)?])
            }
            StoreLow(access, bytes) => is!([pointer, self.part(op, access, bytes, arg(1)?)?] => []),
            Atomic(kind, access) => {
                let ty = self.accessed(op, access, arg(1)?)?;
                let check = if kind.is_float() { float } else { int };
                is!([pointer, if kind == AtomicOp::Exchange { ty } else { check(ty)? }] => [ty])
            }
            CompareExchange(access) => {
                let ty = self.accessed(op, access, arg(1)?)?;
                suitable(!ty.is_float(), ty, "an integer or a pointer")?;
                is!([pointer, ty, ty] => [ty, flag])
            }
            Fence(ordering) => {
                require(ordering != Ordering::Relaxed, "a fence cannot be relaxed")?;
                is!([] => [])
            }
            MemCopy(access) | MemMove(access) | MemSet(access) => {
                require(access.ordering().is_none(), "it cannot be atomic")?;
                let source = if matches!(op, MemSet(_)) { Type::I8 } else { pointer };
                is!([pointer, source, int(arg(2)?)?] => [])
            }
            Alloca(_) => is!([int(arg(0)?)?] => [pointer]),
            IsConstant => is!([arg(0)?] => [Type::I1]),
            StackSave | ReturnAddress | FrameAddress | ThreadLocal(_) | ThreadPointer => {
                is!([] => [pointer])
            }
            StackRestore | IndirectJump => is!([pointer] => []),
            Barrier => {
                count("results", results.len(), args.len())?;
                self.all("result", results, args.iter().map(|&arg| self.ty(arg)))
            }

            Prefetch(prefetch) => {
                require(prefetch.locality <= 3, "the locality is from 0 to 3")?;
                is!([pointer] => [])
            }
            Asm(id, effects) => {
                let asm = self.function.try_asm(id).filter(|asm| asm.effects() == effects);
                let asm = asm.ok_or(Fault::Unknown("piece of assembly"))?;
                // By then an operand may be several words.
                if self.legalized { Ok(()) } else { asm::check(self, asm, args, results) }
            }
            Intrinsic(name, _) => self.name(name),
            ReadRegister(name) => self.name(name).and(is!([] => [result()?])),
            WriteRegister(name) => self.name(name).and(is!([arg(0)?] => [])),

            Call(sig) => {
                let signature = self.call(sig, arg(0)?, &args[1..])?;
                count("results", results.len(), signature.results().len())?;
                let types = signature.results().iter().map(|result| self.canonical(result.ty()));
                self.all("result", results, types)
            }
            TailCall(sig) => {
                let gives = self.call(sig, arg(0)?, &args[1..])?.results();
                require(
                    gives == self.function.signature().results(),
                    "the callee's results must be those of this function",
                )?;
                count("results", results.len(), 0)
            }
            VaStart => {
                let is_variadic = self.function.signature().named_params().is_some();
                require(is_variadic, "the function is not variadic")?;
                is!([pointer] => [])
            }
            VaArg => is!([pointer] => [result()?]),
            VaArgAggregate(aggregate) if u64::from(aggregate.size()) > MAX_SIZE => {
                Err(Fault::TooLarge("the aggregate"))
            }
            VaArgAggregate(_) => is!([pointer] => [pointer]),
            VaCopy => is!([pointer, pointer] => []),

            Jump | Trap | TrapWith(_) | Unreachable => is!([] => []),
            Branch => is!([flag] => []),
            Switch => is!([int(arg(0)?)?] => []),
            JumpTable => is!([self.word(arg(0)?)?] => []),
            Return => {
                count("results", results.len(), 0)?;
                self.matching("operand", args, self.function.signature().results())
            }
        }
    }

    fn name(&self, name: Name) -> Result {
        check_name(self.function.try_name(name).ok_or(Fault::Unknown("name"))?)
    }

    /// Checks what both kinds of call have in common.
    fn call(&self, sig: Sig, callee: Type, args: &[Value]) -> Result<&'a Signature> {
        if sig.index() >= self.function.sig_count() {
            return Err(Fault::Unknown("signature"));
        }
        let signature = self.function.sig(sig);
        suitable(callee == self.pointer, callee, "a pointer to call")?;
        self.signature(signature)?;
        self.matching("argument", args, signature.params())?;
        Ok(signature)
    }

    /// Checks that memory can be accessed in this way for a value of type `ty`, and gives that.
    #[inline]
    fn accessed(&self, op: Op, access: Access, ty: Type) -> Result<Type> {
        use Ordering::{Acquire, AcquireRelease, Release};
        match (op, access.ordering()) {
            (Op::Atomic(..) | Op::CompareExchange(_), None) => {
                Err(Fault::Rule("it needs a memory order"))
            }
            (_, None) => Ok(ty),
            (
                Op::Load(_) | Op::LoadSigned(..) | Op::LoadUnsigned(..),
                Some(Release | AcquireRelease),
            )
            | (Op::Store(_) | Op::StoreLow(..), Some(Acquire | AcquireRelease)) => {
                Err(Fault::Rule("a load cannot release, and a store cannot acquire"))
            }
            _ => {
                let is_whole = matches!(ty.bits_with(self.word.bits()), 8 | 16 | 32 | 64 | 128);
                suitable(
                    is_whole && !ty.is_vector(),
                    ty,
                    "a scalar of 1, 2, 4, 8 or 16 bytes for an atomic access",
                )
            }
        }
    }

    fn part(&self, op: Op, access: Access, bytes: u8, ty: Type) -> Result<Type> {
        let is_part = bytes.is_power_of_two() && 8 * u32::from(bytes) < self.word(ty)?.bits();
        require(is_part, "the number of bytes is a power of two, and less than the type has")?;
        self.accessed(op, access, ty)
    }

    pub(super) fn signature(&self, signature: &Signature) -> Result {
        let (params, results) = (signature.params(), signature.results());
        let named = signature.named_params().unwrap_or(0);
        require(named <= params.len(), "a signature names more parameters than it has")?;
        let mut size = 0;
        for (index, param) in params.iter().chain(results).enumerate() {
            let ty = self.canonical(param.ty());
            size += u64::from(ty.bits().div_ceil(8)) + 16;
            match param.passing() {
                Passing::Plain => {}
                Passing::Joined => require(
                    index != 0 && index != params.len(),
                    "nothing comes before a joined value",
                )?,
                Passing::SignExtended | Passing::ZeroExtended => _ = int(ty)?,
                Passing::ByValue(aggregate) | Passing::ResultPlace(aggregate) => {
                    suitable(ty == self.pointer, ty, "a pointer to the aggregate")?;
                    require(index < params.len(), "an aggregate is returned in a result place")?;
                    size += u64::from(aggregate.size()) + u64::from(aggregate.align().bytes());
                }
            }
            require(
                !matches!(param.passing(), Passing::ResultPlace(_))
                    || index == 0 && (results.is_empty() || self.legalized),
                "a result place is the first parameter of a function with no results",
            )?;
        }
        if size > MAX_SIZE { Err(Fault::TooLarge("the list of arguments")) } else { Ok(()) }
    }
}
