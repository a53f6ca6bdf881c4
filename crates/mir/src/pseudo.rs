//! The pseudo-instructions that every target shares, and the numbering of a target's own.
//!
//! | Opcode | Operands | Gone after |
//! |---|---|---|
//! | [`ENTRY`] | fixed outputs | frame lowering |
//! | [`COPY`] | output, input | frame lowering |
//! | [`UNDEFINED`] | output | frame lowering |
//! | [`LOAD_SLOT`] | output, slot, offset | frame lowering |
//! | [`STORE_SLOT`] | input, slot, offset | frame lowering |
//! | [`SLOT_ADDRESS`] | output, slot, offset | frame lowering |
//! | [`RETURN`] | fixed inputs | frame lowering |
//! | [`BARRIER`] | outputs, then the inputs tied to them | emission |
//! | [`ASSEMBLY`] | its index, outputs, inputs, clobbers | emission |
//! | [`JUMP`], [`UNREACHABLE`] | none | block layout |

use tombolo_target::{Flags, Opcode, Row};

pub(crate) const FIRST_OF_TARGET: usize = 0xe000;
pub(crate) const FIRST_SHARED: usize = 0xf000;

/// The opcode of the row with this index among a target's own pseudo-instructions.
pub const fn of_target(index: u16) -> Opcode {
    assert!((index as usize) < FIRST_SHARED - FIRST_OF_TARGET);
    Opcode::new(FIRST_OF_TARGET as u16 + index)
}

/// Declares an opcode for each of a target's own pseudo-instructions, and `ROWS`, the table of them.
///
/// After its name, each may have `[writes <- reads]`, the registers that it touches without
/// operands, for which a `const fn units` must be in scope. Then come its flags, perhaps its
/// explicit operands in parentheses, and calls of [`Row`]'s methods.
///
/// ```
/// use tombolo_target::{Flags, Reg, RegSet, TimingClass};
///
/// const LINK: Reg = Reg::new(1);
/// const fn units(reg: Reg) -> RegSet {
///     RegSet::unit(reg.index())
/// }
///
/// tombolo_mir::pseudos! {
///     /// `output, constant`: loads a literal.
///     CONSTANT PC_RELATIVE .with_timing(TimingClass::new(1));
///     /// `callee constant, …`: a call by name.
///     CALL [LINK <-] CALL;
/// }
/// assert!(ROWS[1].has(Flags::CALL) && ROWS[1].implicit_writes() == units(LINK));
/// ```
#[macro_export]
macro_rules! pseudos {
    ($(
        $(#[$doc:meta])*
        $name:ident $([$($write:ident)* <- $($read:ident)*])? $($flag:ident)*
        $(($($operand:expr),*))? $(.$method:ident($($argument:expr),*))*;
    )*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum PseudoIndex { $($name),* }

        $(
            $(#[$doc])*
            pub(crate) const $name: ::tombolo_target::Opcode =
                $crate::pseudo::of_target(PseudoIndex::$name as u16);
        )*

        /// The rows of the pseudo-instructions.
        pub const ROWS: &[::tombolo_target::Row] = &[$(
            ::tombolo_target::Row::new(stringify!($name), "", &[$($($operand),*)?])
                .with_flags(::tombolo_target::Flags::NONE$(.union(::tombolo_target::Flags::$flag))*)
                $(.with_implicit(
                    ::tombolo_target::RegSet::EMPTY$(.union(units($read)))*,
                    ::tombolo_target::RegSet::EMPTY$(.union(units($write)))*,
                ))?
                $(.$method($($argument),*))*
        ),*];
    };
}

macro_rules! shared {
    ($($(#[$doc:meta])* $name:ident $flags:expr;)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Index { $($name),* }
        $($(#[$doc])* pub const $name: Opcode = Opcode::new(FIRST_SHARED as u16 + Index::$name as u16);)*
        pub(crate) const ROWS: &[Row] = &[$(Row::new(stringify!($name), "", &[]).with_flags($flags)),*];
    };
}

shared! {
    /// The first instruction of a function: defines the registers that arguments arrive in.
    ENTRY Flags::SIDE_EFFECTS;
    /// Copies a register, perhaps to one of another class.
    COPY Flags::NONE;
    /// Leaves any bits in a register.
    UNDEFINED Flags::NONE;
    /// Fills a whole register from a slot.
    LOAD_SLOT Flags::LOADS;
    /// Stores a whole register in a slot.
    STORE_SLOT Flags::STORES;
    /// The address of a byte in a slot.
    SLOT_ADDRESS Flags::NONE;
    /// Emits nothing, and no access to memory moves across it.
    BARRIER Flags::SIDE_EFFECTS.union(Flags::LOADS).union(Flags::STORES);
    /// [Inline assembly](crate::Assembly). It is never copied, since it may define labels.
    ASSEMBLY Flags::SIDE_EFFECTS.union(Flags::LOADS).union(Flags::STORES);
    /// Takes the block's only edge.
    JUMP Flags::BRANCH;
    /// Leaves the function.
    RETURN Flags::RETURN;
    /// Ends a block whose end is never reached.
    UNREACHABLE Flags::BRANCH;
}
