//! Inline assembly: what a target says of its constraints, and the three steps that apply them.
//!
//! Lowering decides where each operand goes, selection turns that into the allocator's
//! constraints, and [`spell`] fills in the template once the registers are known.

mod plan;
mod select;
mod template;

pub(crate) use plan::{Plan, plan};
pub(crate) use select::check_reserved;
pub use template::spell;
use tombolo_ir::{Constraint, Type};
use tombolo_target::{ClassId, Reg, RegSet};

/// A target's constraints, clobbers and operand modifiers, as GCC has them.
pub trait InlineAssembly: Sync {
    /// The registers that a constraint allows for a value of type `ty`, if it allows any.
    fn home(&self, constraint: &Constraint, ty: Type) -> Option<Home>;

    /// Whether one of the target's own letters among `letters` allows a constant with these bits.
    fn allows_number(&self, letters: &str, number: i64, ty: Type) -> bool;

    /// The units of the register that a clobber names.
    fn clobber(&self, name: &str) -> Option<RegSet>;

    /// The units that any assembly may change without saying so, such as the flags.
    fn always_clobbered(&self) -> RegSet;

    /// The text for an operand, if it can have this modifier.
    fn operand(&self, operand: Spelling<'_>, modifier: Option<char>) -> Option<String>;

    /// The text for a percent sign before `mark`, which is neither a letter nor a digit.
    fn punctuation(&self, _mark: char) -> Option<&'static str> {
        None
    }

    /// The instruction that copies to or from a [carried](Home::carried) register.
    fn transfer(&self, to: Reg, from: Reg) -> String;
}

/// Where an operand of inline assembly is held.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Home {
    /// The type that it has there, if that is not words.
    whole: Option<Type>,
    register: Option<Reg>,
    is_carried: bool,
    class: Option<ClassId>,
}

impl Home {
    /// In as many registers for words as it needs.
    pub fn words() -> Self {
        Self { whole: None, register: None, is_carried: false, class: None }
    }

    /// In one register, as a `ty` that has a class of its own.
    pub fn whole(ty: Type) -> Self {
        Self { whole: Some(ty), ..Self::words() }
    }

    /// The same, in a member of `class`, which has fewer registers than the type's own.
    pub fn within(self, class: ClassId) -> Self {
        Self { class: Some(class), ..self }
    }

    /// The same, in this very register. Further words are in those that follow, in memory order.
    pub fn fixed(self, register: Reg) -> Self {
        Self { register: Some(register), ..self }
    }

    /// The same, from where it is copied to or from a register that the allocator does not hand out.
    pub fn carried(self, register: Reg) -> Self {
        Self { is_carried: true, ..self.fixed(register) }
    }
}

/// An operand of inline assembly, once it has its place.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Spelling<'a> {
    /// The registers of a value, the least significant first.
    Registers(&'a [Reg]),
    /// Memory, and the register that holds its address.
    Memory(Reg),
    /// A number.
    Number(i64),
    /// An address, as the assembler writes it.
    Address(&'a str),
}
