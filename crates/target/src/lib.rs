//! A processor described as static data.
//!
//! A target lists its [registers](RegisterRow), [register classes](RegisterClass),
//! [instructions](Row) and [fixups](FixupRow) in `const` tables and hands them out through
//! [`TargetDescription`]. A pass fetches the tables once and indexes them by id, so it makes no
//! virtual call per operand and names no target.
//!
//! ```
//! use tombolo_target::{ClassId, Flags, ImmediateRange, OperandRow, Role, Row};
//!
//! const GENERAL: ClassId = ClassId::new(0);
//! const OPERANDS: &[OperandRow] = &[
//!     OperandRow::register(GENERAL, Role::Write).with_field(0x0000_0f80),
//!     OperandRow::immediate(ImmediateRange::signed(12)).with_field(0xfff0_0000),
//!     OperandRow::register(GENERAL, Role::Read).with_field(0x000f_8000),
//! ];
//! const LOAD: Row = Row::new("LW", "lw {rd},{offset}({base})", OPERANDS)
//!     .with_encoding(0x0000_2003, 4)
//!     .with_flags(Flags::LOADS);
//!
//! assert!(LOAD.operands()[1].accepts(-2048) && !LOAD.operands()[1].accepts(2048));
//! ```

#![no_std]

mod fixup;
mod layout;
mod operand;
mod register;
mod row;
mod tables;

pub use fixup::{FixupKind, FixupRow, Resolution};
pub use layout::{ByteOrder, DataLayout};
pub use operand::{Coding, ImmediateRange, Meaning, OperandKind, OperandRow, Role};
pub use register::{ClassId, Reg, RegSet, RegisterClass, RegisterRow, Units};
pub use row::{Features, Flags, Opcode, Row, TimingClass};

/// Everything that shared code knows about a processor and its ABI.
pub trait TargetDescription: Sync {
    /// The processor's name, as messages show it.
    fn name(&self) -> &'static str;

    /// How data lies in memory.
    fn data_layout(&self) -> DataLayout;

    /// Every register, indexed by [`Reg::index`].
    fn registers(&self) -> &'static [RegisterRow];

    /// Every register class, indexed by [`ClassId::index`].
    fn classes(&self) -> &'static [RegisterClass];

    /// Every instruction of the family, indexed by [`Opcode::index`]. This processor has those
    /// whose features are among [`features`](Self::features).
    fn rows(&self) -> &'static [Row];

    /// Every kind of field that holds an address, indexed by [`FixupKind::index`].
    fn fixups(&self) -> &'static [FixupRow] {
        &[]
    }

    /// The optional parts of the instruction set that this processor has.
    fn features(&self) -> Features {
        Features::NONE
    }

    /// The units that the register allocator may never hand out.
    fn reserved(&self) -> RegSet;

    /// The units that a function must preserve for its caller.
    fn callee_saved(&self) -> RegSet;

    /// The stack pointer.
    fn stack_pointer(&self) -> Reg;

    /// The frame pointer, which is an ordinary register in functions that need none.
    fn frame_pointer(&self) -> Reg;
}

/// Declares a dense, opaque id that indexes one of the target's tables.
macro_rules! table_id {
    ($(#[$doc:meta])* $name:ident($integer:ty)) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name($integer);

        impl $name {
            /// The id of the table's entry at `index`.
            #[inline]
            pub const fn new(index: $integer) -> Self {
                Self(index)
            }

            /// The position in the table.
            #[inline]
            pub const fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}
use table_id;
