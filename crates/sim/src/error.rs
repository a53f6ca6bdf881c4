//! The ways in which loading and running fail.

use std::{fmt, io};

/// Why a file cannot be loaded.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LoadError {
    /// The file breaks the rules of ELF.
    #[error("not a valid 32-bit ELF file: {0}")]
    Malformed(String),
    /// The file is for another architecture, or for a SuperH that is not simulated.
    #[error("not for a supported SuperH processor: e_machine is {machine}, e_flags {flags:#x}")]
    #[non_exhaustive]
    WrongMachine {
        /// The header's `e_machine`.
        machine: u16,
        /// The header's `e_flags`.
        flags: u32,
    },
    /// The file is an object.
    #[error("an object, which must be linked first")]
    NotLinked,
    /// The file is a shared library, or needs one.
    #[error("not a statically linked executable")]
    NotStatic,
    /// The file's byte order is not that of the variant asked for.
    #[error("the file's byte order is not the target's")]
    WrongByteOrder,
    /// A segment cannot be put into memory.
    #[error(transparent)]
    Memory(#[from] FaultKind),
}

/// Why a run or a call gave no result.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The program did something wrong, or reached a limit.
    #[error(transparent)]
    Fault(#[from] Fault),
    /// The program has no symbol of this name.
    #[error("the program has no symbol `{0}`")]
    UnknownSymbol(String),
    /// The program exited with this status inside a call.
    #[error("the program exited with status {0} before the call returned")]
    Exited(i32),
    /// A function returned without restoring a register that belongs to its caller.
    #[error("the function changed {register} from {before:#010x} to {after:#010x}")]
    #[non_exhaustive]
    Clobbered {
        /// The register's name.
        register: &'static str,
        /// Its value at the call.
        before: u32,
        /// Its value at the return.
        after: u32,
    },
}

/// What stopped the program, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct Fault {
    pub(crate) kind: FaultKind,
    pub(crate) place: Place,
}

impl Fault {
    /// What went wrong.
    pub fn kind(&self) -> FaultKind {
        self.kind
    }

    /// The address of the instruction at fault.
    pub fn address(&self) -> u32 {
        self.place.address
    }

    /// The symbol of the function that holds that instruction.
    pub fn symbol(&self) -> Option<&str> {
        self.place.function.as_ref().map(|(name, _)| name.as_str())
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} at {}", self.kind, self.place)
    }
}

/// An address in code, with its function and its offset there.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Place {
    pub(crate) address: u32,
    pub(crate) function: Option<(String, u32)>,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#010x}", self.address)?;
        self.function.iter().try_for_each(|(name, offset)| write!(f, " <{name}+{offset:#x}>"))
    }
}

/// The cause of a [`Fault`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum FaultKind {
    /// A read or write of this address, which is in the first 4 KB.
    #[error("null pointer access (address {0:#x})")]
    NullAccess(u32),
    /// A read or write of an address that is not a multiple of its size.
    #[error("misaligned {size}-byte access (address {address:#x})")]
    Misaligned {
        /// The address accessed.
        address: u32,
        /// The size of the access in bytes.
        size: u8,
    },
    /// A jump to this address, which is odd or in the first 4 KB.
    #[error("jump to a null or odd address ({0:#x})")]
    WildJump(u32),
    /// A word that is no instruction of this processor, or none in the FPU's present mode.
    #[error("illegal instruction {0:#06x}")]
    IllegalInstruction(u16),
    /// A branch, a PC-relative load or another instruction that may not be in a delay slot.
    #[error("illegal instruction {0:#06x} in a delay slot")]
    IllegalSlot(u16),
    /// The word 0xfffd, which compiled code uses to stop the program.
    #[error("trap")]
    Trap,
    /// A `trapa` with this number, while VBR points at no handlers.
    #[error("`trapa #{0}` without a handler")]
    UnhandledTrap(u8),
    /// A `sleep`, which no interrupt would end.
    #[error("`sleep` without an interrupt to wake from it")]
    Sleep,
    /// A floating-point exception that FPSCR enables.
    #[error("floating-point exception")]
    FloatException,
    /// The program called `abort`, or raised a signal.
    #[error("abort")]
    Abort,
    /// A `printf` conversion with this letter, which the built-in runtime lacks.
    #[error("unsupported `printf` conversion {0:?}")]
    UnsupportedFormat(char),
    /// The program ran more instructions than allowed.
    #[error("step limit reached")]
    StepLimit,
    /// An access to this address needed more memory than allowed.
    #[error("memory limit reached (address {0:#x})")]
    MemoryLimit(u32),
    /// One of the host's standard streams failed.
    #[error("a standard stream failed ({0})")]
    Stream(io::ErrorKind),
}
