//! The intrinsics by name, and what becomes of each.

use tombolo_ir::Op;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Intrinsic {
    /// One operation on all the arguments.
    Operation(Op),
    /// An operation whose last argument promises that the first is not zero.
    CountZeros(Op),
    /// A call of this function of the C library, with an `f` after its name for `float`.
    Math(&'static str),
    /// Nothing at all: its arguments are not even read.
    Ignored,
    /// Its first argument.
    Identity,
    /// Zero, false or null.
    Zero,
    Abs,
    Canonicalize,
    ClearCache,
    /// Only the current frame is known; the others give null, as with GCC.
    FrameQuery(Op),
    Frexp,
    IsFloatClass,
    Lifetime {
        starts: bool,
    },
    LoadRelative,
    MemCopy,
    MemMove,
    MemSet,
    /// The minimum or maximum that lets NaNs through and puts -0 below +0.
    NanPropagating(Op),
    ObjectSize,
    PointerMask,
    Powi,
    SaturatingConversion {
        is_signed: bool,
    },
    SaturatingShift {
        is_signed: bool,
    },
    ThreeWayCompare {
        is_signed: bool,
    },
    Trap,
    VaArgAggregate,
    Unknown,
}

impl Intrinsic {
    /// The meaning of a global name that is no symbol.
    pub(crate) fn named(name: &str) -> Option<Self> {
        if name == "__sh_va_arg" {
            return Some(Self::VaArgAggregate);
        }
        let mut name = name.strip_prefix("llvm.")?;
        let is_type = |part: &str| part.as_bytes().get(1).is_some_and(u8::is_ascii_digit);
        while let Some((stem, _)) = name.rsplit_once('.').filter(|(_, suffix)| is_type(suffix)) {
            name = stem;
        }
        let math = || MATH.iter().find(|&&known| known == name).map(|name| Self::Math(name));
        Some(
            operation(name).map(Self::Operation).or_else(math).unwrap_or_else(|| Self::other(name)),
        )
    }

    fn other(name: &str) -> Self {
        match name {
            "ctlz" => Self::CountZeros(Op::LeadingZeros),
            "cttz" => Self::CountZeros(Op::TrailingZeros),
            "dbg.declare"
            | "dbg.value"
            | "dbg.label"
            | "dbg.assign"
            | "assume"
            | "donothing"
            | "experimental.noalias.scope.decl"
            | "invariant.end"
            | "prefetch"
            | "sideeffect"
            | "va_end" => Self::Ignored,
            "expect"
            | "expect.with.probability"
            | "launder.invariant.group"
            | "strip.invariant.group"
            | "ssa.copy" => Self::Identity,
            "is.constant" | "invariant.start" => Self::Zero,
            "abs" => Self::Abs,
            "canonicalize" => Self::Canonicalize,
            "clear_cache" => Self::ClearCache,
            "returnaddress" => Self::FrameQuery(Op::ReturnAddress),
            "frameaddress" => Self::FrameQuery(Op::FrameAddress),
            "frexp" => Self::Frexp,
            "is.fpclass" => Self::IsFloatClass,
            "lifetime.start" => Self::Lifetime { starts: true },
            "lifetime.end" => Self::Lifetime { starts: false },
            "load.relative" => Self::LoadRelative,
            "memcpy" | "memcpy.inline" => Self::MemCopy,
            "memmove" => Self::MemMove,
            "memset" | "memset.inline" => Self::MemSet,
            "minimum" => Self::NanPropagating(Op::FMin),
            "maximum" => Self::NanPropagating(Op::FMax),
            "objectsize" => Self::ObjectSize,
            "ptrmask" => Self::PointerMask,
            "powi" => Self::Powi,
            "fptosi.sat" => Self::SaturatingConversion { is_signed: true },
            "fptoui.sat" => Self::SaturatingConversion { is_signed: false },
            "sshl.sat" => Self::SaturatingShift { is_signed: true },
            "ushl.sat" => Self::SaturatingShift { is_signed: false },
            "scmp" => Self::ThreeWayCompare { is_signed: true },
            "ucmp" => Self::ThreeWayCompare { is_signed: false },
            "trap" | "debugtrap" | "ubsantrap" => Self::Trap,
            _ => Self::Unknown,
        }
    }
}

const MATH: [&str; 24] = [
    "acos",
    "asin",
    "atan",
    "atan2",
    "cos",
    "cosh",
    "exp",
    "exp10",
    "exp2",
    "ldexp",
    "llrint",
    "llround",
    "log",
    "log10",
    "log2",
    "lrint",
    "lround",
    "nearbyint",
    "pow",
    "rint",
    "sin",
    "sinh",
    "tan",
    "tanh",
];

fn operation(name: &str) -> Option<Op> {
    Some(match name {
        "smin" => Op::SMin,
        "smax" => Op::SMax,
        "umin" => Op::UMin,
        "umax" => Op::UMax,
        "fshl" => Op::FunnelLeft,
        "fshr" => Op::FunnelRight,
        "ctpop" => Op::CountOnes,
        "bswap" => Op::ByteSwap,
        "bitreverse" => Op::BitReverse,
        "sadd.sat" => Op::SAddSat,
        "uadd.sat" => Op::UAddSat,
        "ssub.sat" => Op::SSubSat,
        "usub.sat" => Op::USubSat,
        "sadd.with.overflow" => Op::SAddOverflow,
        "uadd.with.overflow" => Op::UAddOverflow,
        "ssub.with.overflow" => Op::SSubOverflow,
        "usub.with.overflow" => Op::USubOverflow,
        "smul.with.overflow" => Op::SMulOverflow,
        "umul.with.overflow" => Op::UMulOverflow,
        "minnum" => Op::FMin,
        "maxnum" => Op::FMax,
        "copysign" => Op::FCopySign,
        "fmuladd" => Op::FMulAdd,
        "fma" => Op::Fma,
        "fabs" => Op::FAbs,
        "sqrt" => Op::FSqrt,
        "floor" => Op::FFloor,
        "ceil" => Op::FCeil,
        "trunc" => Op::FRoundToZero,
        "round" => Op::FRound,
        "roundeven" => Op::FRoundEven,
        "stacksave" => Op::StackSave,
        "stackrestore" => Op::StackRestore,
        "va_start" => Op::VaStart,
        "va_copy" => Op::VaCopy,
        _ => return None,
    })
}
