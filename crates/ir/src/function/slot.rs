//! The pieces of a stack frame.

use crate::Align;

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
    /// What it holds that could overflow.
    pub buffer: Buffer,
}

impl SlotData {
    /// A slot for a local variable.
    pub const fn new(size: u32, align: Align) -> Self {
        Self { size, align, kind: SlotKind::Local, buffer: Buffer::None }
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

/// Whether a slot holds an array, at any depth. The stack protector guards against those.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Buffer {
    /// It holds none.
    None,
    /// It holds some array.
    Array,
    /// It holds an array of characters.
    Characters,
}
