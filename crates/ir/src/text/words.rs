//! The keywords of the text form, shared by its printer and its parser.

use std::mem::discriminant;

use cranelift_entity::packed_option::ReservedValue;

use crate::{
    Access, Aggregate, Align, AsmId, AsmRole, AtomicOp, Buffer, CallAttributes, Effects,
    FloatCondition, FunctionAttributes, Hints, IntCondition, Linkage, Name, Op, Ordering, Prefetch,
    Reduction, Sig, Symbol, TlsModel, Type, Visibility,
};

pub(super) type Words<T> = &'static [(&'static str, T)];

pub(super) fn meaning<T: Copy>(words: Words<T>, word: &str) -> Option<T> {
    words.iter().find(|entry| entry.0 == word).map(|entry| entry.1)
}

pub(super) fn spelling<T: PartialEq>(words: Words<T>, meaning: T) -> &'static str {
    words.iter().find(|entry| entry.1 == meaning).expect("every case has a keyword").0
}

pub(super) fn type_named(word: &str) -> Option<Type> {
    let (word, lanes) = word.split_once('x').map_or((word, None), |it| (it.0, Some(it.1)));
    let named = meaning(FLOATS, word).or((word == "ptr").then_some(Type::PTR));
    let scalar = named.or_else(|| Type::int(word.strip_prefix('i')?.parse().ok()?))?;
    lanes.map_or(Some(scalar), |lanes| Type::vector(scalar, lanes.parse().ok()?))
}

pub(crate) fn op_name(op: Op) -> &'static str {
    let entry = operations().find(|entry| discriminant(&entry.1) == discriminant(&op));
    entry.expect("every operation has a name").0
}

/// Every operation. What one carries is a placeholder, for the parser to fill in.
pub(super) fn operations() -> impl Iterator<Item = (&'static str, Op)> {
    let (sig, name, none) = (Sig::reserved_value(), Name::reserved_value(), Effects::empty());
    OPERATIONS.iter().copied().chain([
        ("call", Op::Call(sig)),
        ("tail_call", Op::TailCall(sig)),
        ("thread_local", Op::ThreadLocal(Symbol::reserved_value())),
        ("asm", Op::Asm(AsmId::reserved_value(), none)),
        ("intrinsic", Op::Intrinsic(name, none)),
        ("read_register", Op::ReadRegister(name)),
        ("write_register", Op::WriteRegister(name)),
    ])
}

/// Whether a string follows the operation's name.
pub(super) fn carries_string(op: Op) -> bool {
    matches!(op, Op::Asm(..) | Op::Intrinsic(..) | Op::ReadRegister(_) | Op::WriteRegister(_))
}

pub(super) const FLOATS: Words<Type> =
    &[("f16", Type::F16), ("f32", Type::F32), ("f64", Type::F64), ("f128", Type::F128)];

const ACCESS: Access = Access::new(Align::BYTE);

const OPERATIONS: Words<Op> = &[
    ("add", Op::Add),
    ("sub", Op::Sub),
    ("mul", Op::Mul),
    ("smul_high", Op::SMulHigh),
    ("umul_high", Op::UMulHigh),
    ("sdiv", Op::SDiv),
    ("udiv", Op::UDiv),
    ("srem", Op::SRem),
    ("urem", Op::URem),
    ("and", Op::And),
    ("or", Op::Or),
    ("xor", Op::Xor),
    ("shl", Op::Shl),
    ("lshr", Op::LShr),
    ("ashr", Op::AShr),
    ("funnel_left", Op::FunnelLeft),
    ("funnel_right", Op::FunnelRight),
    ("smin", Op::SMin),
    ("smax", Op::SMax),
    ("umin", Op::UMin),
    ("umax", Op::UMax),
    ("abs", Op::Abs),
    ("sadd_sat", Op::SAddSat),
    ("uadd_sat", Op::UAddSat),
    ("ssub_sat", Op::SSubSat),
    ("usub_sat", Op::USubSat),
    ("sadd_overflow", Op::SAddOverflow),
    ("uadd_overflow", Op::UAddOverflow),
    ("ssub_overflow", Op::SSubOverflow),
    ("usub_overflow", Op::USubOverflow),
    ("smul_overflow", Op::SMulOverflow),
    ("umul_overflow", Op::UMulOverflow),
    ("leading_zeros", Op::LeadingZeros),
    ("trailing_zeros", Op::TrailingZeros),
    ("count_ones", Op::CountOnes),
    ("byte_swap", Op::ByteSwap),
    ("bit_reverse", Op::BitReverse),
    ("icmp", Op::ICmp(IntCondition::Eq)),
    ("select", Op::Select),
    ("wide_add", Op::WideAdd),
    ("wide_sub", Op::WideSub),
    ("wide_smul", Op::WideSMul),
    ("wide_umul", Op::WideUMul),
    ("wide_cmp", Op::WideCmp(IntCondition::Eq)),
    ("split", Op::Split),
    ("join", Op::Join),
    ("fadd", Op::FAdd),
    ("fsub", Op::FSub),
    ("fmul", Op::FMul),
    ("fdiv", Op::FDiv),
    ("frem", Op::FRem),
    ("fmin", Op::FMin),
    ("fmax", Op::FMax),
    ("fcopy_sign", Op::FCopySign),
    ("fmul_add", Op::FMulAdd),
    ("fma", Op::Fma),
    ("fneg", Op::FNeg),
    ("fabs", Op::FAbs),
    ("fsqrt", Op::FSqrt),
    ("ffloor", Op::FFloor),
    ("fceil", Op::FCeil),
    ("fround_to_zero", Op::FRoundToZero),
    ("fround", Op::FRound),
    ("fround_even", Op::FRoundEven),
    ("fcmp", Op::FCmp(FloatCondition::Oeq)),
    ("zext", Op::ZExt),
    ("sext", Op::SExt),
    ("sext_low", Op::SExtLow(0)),
    ("trunc", Op::Trunc),
    ("fconvert", Op::FConvert),
    ("s_to_f", Op::SToF),
    ("u_to_f", Op::UToF),
    ("f_to_s", Op::FToS),
    ("f_to_u", Op::FToU),
    ("bitcast", Op::Bitcast),
    ("ptr_to_int", Op::PtrToInt),
    ("int_to_ptr", Op::IntToPtr),
    ("vector", Op::Vector),
    ("splat", Op::Splat),
    ("extract_lane", Op::ExtractLane),
    ("insert_lane", Op::InsertLane),
    ("shuffle", Op::Shuffle),
    ("reduce", Op::Reduce(Reduction::Add)),
    ("offset", Op::Offset),
    ("load", Op::Load(ACCESS)),
    ("store", Op::Store(ACCESS)),
    ("load_signed", Op::LoadSigned(ACCESS, 0)),
    ("load_unsigned", Op::LoadUnsigned(ACCESS, 0)),
    ("store_low", Op::StoreLow(ACCESS, 0)),
    ("atomic", Op::Atomic(AtomicOp::Exchange, ACCESS)),
    ("compare_exchange", Op::CompareExchange(ACCESS)),
    ("fence", Op::Fence(Ordering::Sequential)),
    ("mem_copy", Op::MemCopy(ACCESS)),
    ("mem_move", Op::MemMove(ACCESS)),
    ("mem_set", Op::MemSet(ACCESS)),
    ("alloca", Op::Alloca(Align::BYTE)),
    ("stack_save", Op::StackSave),
    ("stack_restore", Op::StackRestore),
    ("return_address", Op::ReturnAddress),
    ("frame_address", Op::FrameAddress),
    ("is_constant", Op::IsConstant),
    ("barrier", Op::Barrier),
    ("prefetch", Op::Prefetch(Prefetch::new(0))),
    ("thread_pointer", Op::ThreadPointer),
    ("va_start", Op::VaStart),
    ("va_arg", Op::VaArg),
    ("va_arg_aggregate", Op::VaArgAggregate(Aggregate::new(0, Align::BYTE))),
    ("va_copy", Op::VaCopy),
    ("jump", Op::Jump),
    ("branch", Op::Branch),
    ("switch", Op::Switch),
    ("jump_table", Op::JumpTable),
    ("indirect_jump", Op::IndirectJump),
    ("return", Op::Return),
    ("trap", Op::Trap),
    ("trap_with", Op::TrapWith(0)),
    ("unreachable", Op::Unreachable),
];

/// How an operation accesses memory, if it does.
pub(super) fn access_mut(op: &mut Op) -> Option<&mut Access> {
    use Op::*;
    match op {
        Load(access) | Store(access) | LoadSigned(access, _) | StoreLow(access, _) => Some(access),
        LoadUnsigned(access, _) | Atomic(_, access) | CompareExchange(access) => Some(access),
        MemCopy(access) | MemMove(access) | MemSet(access) => Some(access),
        _ => None,
    }
}

pub(super) const INT_CONDITIONS: Words<IntCondition> = &[
    ("eq", IntCondition::Eq),
    ("ne", IntCondition::Ne),
    ("slt", IntCondition::Slt),
    ("sle", IntCondition::Sle),
    ("sgt", IntCondition::Sgt),
    ("sge", IntCondition::Sge),
    ("ult", IntCondition::Ult),
    ("ule", IntCondition::Ule),
    ("ugt", IntCondition::Ugt),
    ("uge", IntCondition::Uge),
];

pub(super) const FLOAT_CONDITIONS: Words<FloatCondition> = &[
    ("oeq", FloatCondition::Oeq),
    ("one", FloatCondition::One),
    ("olt", FloatCondition::Olt),
    ("ole", FloatCondition::Ole),
    ("ogt", FloatCondition::Ogt),
    ("oge", FloatCondition::Oge),
    ("ord", FloatCondition::Ord),
    ("ueq", FloatCondition::Ueq),
    ("une", FloatCondition::Une),
    ("ult", FloatCondition::Ult),
    ("ule", FloatCondition::Ule),
    ("ugt", FloatCondition::Ugt),
    ("uge", FloatCondition::Uge),
    ("uno", FloatCondition::Uno),
];

pub(super) const ATOMIC_OPS: Words<AtomicOp> = &[
    ("exchange", AtomicOp::Exchange),
    ("add", AtomicOp::Add),
    ("sub", AtomicOp::Sub),
    ("and", AtomicOp::And),
    ("or", AtomicOp::Or),
    ("xor", AtomicOp::Xor),
    ("nand", AtomicOp::Nand),
    ("smin", AtomicOp::SMin),
    ("smax", AtomicOp::SMax),
    ("umin", AtomicOp::UMin),
    ("umax", AtomicOp::UMax),
    ("fadd", AtomicOp::FAdd),
    ("fsub", AtomicOp::FSub),
    ("fmin", AtomicOp::FMin),
    ("fmax", AtomicOp::FMax),
];

pub(super) const REDUCTIONS: Words<Reduction> = &[
    ("add", Reduction::Add),
    ("mul", Reduction::Mul),
    ("and", Reduction::And),
    ("or", Reduction::Or),
    ("xor", Reduction::Xor),
    ("smin", Reduction::SMin),
    ("smax", Reduction::SMax),
    ("umin", Reduction::UMin),
    ("umax", Reduction::UMax),
    ("fadd", Reduction::FAdd),
    ("fmul", Reduction::FMul),
    ("fmin", Reduction::FMin),
    ("fmax", Reduction::FMax),
];

pub(super) const ORDERINGS: Words<Ordering> = &[
    ("relaxed", Ordering::Relaxed),
    ("acquire", Ordering::Acquire),
    ("release", Ordering::Release),
    ("acquire_release", Ordering::AcquireRelease),
    ("sequential", Ordering::Sequential),
];

pub(super) const HINTS: Words<Hints> = &[
    ("nsw", Hints::NO_SIGNED_WRAP),
    ("nuw", Hints::NO_UNSIGNED_WRAP),
    ("exact", Hints::EXACT),
    ("disjoint", Hints::DISJOINT),
    ("not_negative", Hints::NOT_NEGATIVE),
    ("not_zero", Hints::NOT_ZERO),
    ("tail", Hints::TAIL),
];

pub(super) const FUNCTION_ATTRIBUTES: Words<FunctionAttributes> = &[
    ("small", FunctionAttributes::SMALL),
    ("frame_pointer", FunctionAttributes::FRAME_POINTER),
    ("no_inline", FunctionAttributes::NO_INLINE),
    ("always_inline", FunctionAttributes::ALWAYS_INLINE),
    ("interrupt", FunctionAttributes::INTERRUPT),
    ("naked", FunctionAttributes::NAKED),
    ("protect_stack", FunctionAttributes::PROTECT_STACK),
    ("protect_stack_strong", FunctionAttributes::PROTECT_STACK_STRONG),
    ("protect_stack_all", FunctionAttributes::PROTECT_STACK_ALL),
];

pub(super) const EFFECTS: Words<Effects> =
    &[("reads", Effects::READS), ("writes", Effects::WRITES), ("volatile", Effects::VOLATILE)];

pub(super) const ASM_ROLES: Words<AsmRole> = &[
    ("out", AsmRole::Output),
    ("early_out", AsmRole::EarlyOutput),
    ("in", AsmRole::Input),
    ("tied", AsmRole::Tied(0)),
    ("read", AsmRole::Read),
    ("write", AsmRole::Write),
    ("update", AsmRole::Update),
];

pub(super) const BUFFERS: Words<Buffer> =
    &[("array", Buffer::Array), ("characters", Buffer::Characters)];

pub(super) const TLS_MODELS: Words<TlsModel> = &[
    ("general_dynamic", TlsModel::GeneralDynamic),
    ("local_dynamic", TlsModel::LocalDynamic),
    ("initial_exec", TlsModel::InitialExec),
    ("local_exec", TlsModel::LocalExec),
];

pub(super) const CALL_ATTRIBUTES: Words<CallAttributes> = &[
    ("returns_twice", CallAttributes::RETURNS_TWICE),
    ("cold", CallAttributes::COLD),
    ("no_builtin", CallAttributes::NO_BUILTIN),
];

pub(super) const LINKAGES: Words<Linkage> = &[
    ("private", Linkage::Private),
    ("internal", Linkage::Internal),
    ("external", Linkage::External),
    ("weak", Linkage::Weak),
    ("common", Linkage::Common),
];

pub(super) const VISIBILITIES: Words<Visibility> =
    &[("hidden", Visibility::Hidden), ("protected", Visibility::Protected)];

#[cfg(test)]
mod tests {
    use super::*;

    fn union<T: bitflags::Flags + Copy>(words: Words<T>) -> T {
        words.iter().fold(T::empty(), |all, entry| all.union(entry.1))
    }

    #[test]
    fn every_flag_has_a_keyword() {
        assert_eq!(union(EFFECTS), Effects::all());
        assert_eq!(union(crate::text::debug::FLAGS), crate::debug::Flags::all());
        assert_eq!(union(HINTS), Hints::all());
        assert_eq!(union(FUNCTION_ATTRIBUTES), FunctionAttributes::all());
        assert_eq!(union(CALL_ATTRIBUTES), CallAttributes::all());
    }
}
