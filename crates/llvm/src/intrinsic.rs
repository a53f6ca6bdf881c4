//! The intrinsics by name, and what becomes of each.

use tombolo_ir::{Effects, Op, Reduction};

pub(crate) const CONSTRAINED: &str = "experimental.constrained.";

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Intrinsic {
    /// One operation on all the arguments.
    Operation(Op),
    /// An operation whose last argument promises that the first is not zero.
    CountZeros(Op),
    /// A call of this function of the C library, in the form for its type.
    Math(&'static str),
    /// Nothing at all: its arguments are not even read.
    Ignored,
    /// Its first argument.
    Identity,
    /// Its first argument, hidden from the optimiser.
    Opaque,
    /// This number, whatever the arguments.
    Number(i8),
    Abs,
    Canonicalize,
    ClearCache,
    /// An operation on floats that heeds the rounding mode and raises exceptions.
    Constrained,
    /// Says where a variable of the source is.
    Declare,
    /// The minimum or maximum that puts -0 below +0.
    Extreme {
        op: Op,
        passes_nan: bool,
    },
    /// Only the current frame is known; the others give null, as with GCC.
    FrameQuery(Op),
    /// From or to the bits of a `half`.
    HalfConversion,
    IsFloatClass,
    Lifetime {
        starts: bool,
    },
    LoadRelative,
    MemCopy,
    MemMove,
    MemSet,
    ObjectSize,
    PointerMask,
    Prefetch,
    ReadRegister,
    Reduce(Reduction),
    /// The least or the greatest lane, as an [`Self::Extreme`] that lets NaNs through finds it.
    ReduceToExtreme(Op),
    SaturatingConversion {
        is_signed: bool,
    },
    SaturatingShift {
        is_signed: bool,
    },
    SineAndCosine,
    /// A function of the C library that gives its second result through a pointer.
    Split(&'static str),
    /// One that only a target knows.
    Target(Effects),
    ThreeWayCompare {
        is_signed: bool,
    },
    Trap,
    VaArgAggregate,
    WriteRegister,
    Unknown,
}

impl Intrinsic {
    /// The meaning of a global name that is no symbol.
    pub(crate) fn named(name: &str) -> Option<Self> {
        if name == "__sh_va_arg" {
            return Some(Self::VaArgAggregate);
        }
        let name = stem(name)?;
        let math = || MATH.iter().find(|&&known| known == name).map(|name| Self::Math(name));
        Some(
            operation(name).map(Self::Operation).or_else(math).unwrap_or_else(|| Self::other(name)),
        )
    }

    /// Whether its expansion works on whole vectors.
    pub(crate) fn takes_vectors(self) -> bool {
        use Intrinsic::*;
        matches!(self, Operation(_) | CountZeros(_) | Abs | Identity | Opaque | Canonicalize)
    }

    fn other(name: &str) -> Self {
        match name {
            "ctlz" => Self::CountZeros(Op::LeadingZeros),
            "cttz" => Self::CountZeros(Op::TrailingZeros),
            "dbg.declare" => Self::Declare,
            "dbg.value"
            | "dbg.label"
            | "dbg.assign"
            | "assume"
            | "donothing"
            | "codeview.annotation"
            | "fake.use"
            | "var.annotation"
            | "experimental.noalias.scope.decl"
            | "invariant.end"
            | "sideeffect"
            | "va_end" => Self::Ignored,
            "expect"
            | "expect.with.probability"
            | "launder.invariant.group"
            | "strip.invariant.group"
            | "annotation"
            | "threadlocal.address"
            | "ptr.annotation"
            | "ssa.copy" => Self::Identity,
            "arithmetic.fence" => Self::Opaque,
            "is.constant" => Self::Operation(Op::IsConstant),
            "invariant.start"
            | "get.dynamic.area.offset"
            | "readcyclecounter"
            | "readsteadycounter" => Self::Number(0),
            // GCC's `FLT_ROUNDS` is 1 too, whatever the mode.
            "get.rounding" | "allow.runtime.check" | "allow.ubsan.check" => Self::Number(1),
            "abs" => Self::Abs,
            "canonicalize" => Self::Canonicalize,
            "clear_cache" => Self::ClearCache,
            "returnaddress" => Self::FrameQuery(Op::ReturnAddress),
            "frameaddress" => Self::FrameQuery(Op::FrameAddress),
            "frexp" => Self::Split("frexp"),
            "modf" => Self::Split("modf"),
            "sincos" => Self::SineAndCosine,
            "is.fpclass" => Self::IsFloatClass,
            "lifetime.start" => Self::Lifetime { starts: true },
            "lifetime.end" => Self::Lifetime { starts: false },
            "load.relative" => Self::LoadRelative,
            "memcpy" | "memcpy.inline" => Self::MemCopy,
            "memmove" => Self::MemMove,
            "memset" | "memset.inline" => Self::MemSet,
            "minimum" => Self::Extreme { op: Op::FMin, passes_nan: true },
            "maximum" => Self::Extreme { op: Op::FMax, passes_nan: true },
            "minimumnum" => Self::Extreme { op: Op::FMin, passes_nan: false },
            "maximumnum" => Self::Extreme { op: Op::FMax, passes_nan: false },
            "objectsize" => Self::ObjectSize,
            "ptrmask" => Self::PointerMask,
            "fptosi.sat" => Self::SaturatingConversion { is_signed: true },
            "fptoui.sat" => Self::SaturatingConversion { is_signed: false },
            "sshl.sat" => Self::SaturatingShift { is_signed: true },
            "ushl.sat" => Self::SaturatingShift { is_signed: false },
            "scmp" => Self::ThreeWayCompare { is_signed: true },
            "ucmp" => Self::ThreeWayCompare { is_signed: false },
            "trap" | "debugtrap" | "ubsantrap" => Self::Trap,
            "convert.to.fp16" | "convert.from.fp16" => Self::HalfConversion,
            _ if name.starts_with(CONSTRAINED) => Self::Constrained,
            "prefetch" => Self::Prefetch,
            "read_register" | "read_volatile_register" => Self::ReadRegister,
            "write_register" => Self::WriteRegister,
            "addressofreturnaddress" | "sponentry" => Self::Target(Effects::all()),
            _ if let Some(("sh" | "arm" | "aarch64" | "hexagon", _)) = name.split_once('.') => {
                Self::Target(Effects::all())
            }
            "vector.reduce.fminimum" => Self::ReduceToExtreme(Op::FMin),
            "vector.reduce.fmaximum" => Self::ReduceToExtreme(Op::FMax),
            _ => reduction(name).map_or(Self::Unknown, Self::Reduce),
        }
    }
}

/// An intrinsic's name without `llvm.` and the types at its end.
pub(crate) fn stem(name: &str) -> Option<&str> {
    let is_type = |part: &str| {
        matches!(part.as_bytes(), [b'i' | b'f' | b'p' | b'v', b'0'..=b'9', ..] | b"bf16")
    };
    let mut name = name.strip_prefix("llvm.")?;
    while let Some((stem, _)) = name.rsplit_once('.').filter(|(_, suffix)| is_type(suffix)) {
        name = stem;
    }
    Some(name)
}

const MATH: [&str; 25] = [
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
    "powi",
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
        "thread.pointer" => Op::ThreadPointer,
        "va_start" => Op::VaStart,
        "va_copy" => Op::VaCopy,
        _ => return None,
    })
}

fn reduction(name: &str) -> Option<Reduction> {
    Some(match name.strip_prefix("vector.reduce.")? {
        "add" => Reduction::Add,
        "mul" => Reduction::Mul,
        "and" => Reduction::And,
        "or" => Reduction::Or,
        "xor" => Reduction::Xor,
        "smin" => Reduction::SMin,
        "smax" => Reduction::SMax,
        "umin" => Reduction::UMin,
        "umax" => Reduction::UMax,
        "fadd" => Reduction::FAdd,
        "fmul" => Reduction::FMul,
        "fmin" => Reduction::FMin,
        "fmax" => Reduction::FMax,
        _ => return None,
    })
}
