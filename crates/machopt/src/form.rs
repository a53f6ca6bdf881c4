//! How a target spells out whatever depends on a distance.
//!
//! A [`Form`] is written once, as a list of steps. Its size and its reach are read from the rows
//! of its instructions, and the same steps are emitted, so the three cannot disagree.

use tombolo_mc::{Modifier, Width};
use tombolo_mir::{Constant, Inst};
use tombolo_target::{Opcode, Reg, RegSet};

/// The forms of a target's jumps, conditional branches and pseudo-instructions.
pub trait Relaxation: Sync {
    /// The alignment of instructions, in bytes.
    fn instruction_alignment(&self) -> u32;

    /// Writes the form of `site` with this `rank` to `out`, or returns `false` if there is none.
    ///
    /// Ranks count from 0, the form that is best if it reaches. The first form of a `JUMP` with no
    /// dead register must reach over any pool.
    fn form(&self, site: &Site<'_>, rank: u32, out: &mut Form) -> bool;
}

/// Where the instruction in a delay slot came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SlotSource {
    /// It must run on every path, and may run before the branch.
    Before,
    /// It must run if the branch is taken, and is harmless if not. It may change the condition.
    Destination,
    /// It must run if the branch is not taken, and is harmless if so. It may change the condition.
    Next,
}

/// A `JUMP`, a conditional branch, or a pseudo-instruction of the target.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Site<'a> {
    /// The instruction.
    pub inst: &'a Inst,
    /// Its first operand that is a constant. The call of an outlined sequence has none.
    pub constant: Option<&'a Constant>,
    /// Whether there is an instruction for [`Form::slot`], which every form must then place.
    pub slot: Option<SlotSource>,
    /// The units that this instruction reads.
    pub slot_reads: RegSet,
    /// The units that a form may overwrite on its way to the destination, once the slot has read
    /// its inputs. There may be none.
    pub dead: RegSet,
    /// Whether bytes matter more than cycles.
    pub is_small: bool,
    /// Whether the code must run at any address.
    pub is_position_independent: bool,
}

/// A place within a form.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mark(pub(crate) u8);

/// An operand of an instruction in a form.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Arg {
    /// A register.
    Reg(Reg),
    /// A number.
    Imm(i32),
    /// Where the site branches to, or the function that its constant names. A form with this
    /// operand is only chosen if the field reaches.
    Destination,
    /// The site's constant, perhaps with a modifier. Getting there is left to the linker.
    Constant(Option<Modifier>),
    /// A pool entry that holds the site's constant. A form has at most one pool entry.
    Literal(Width),
    /// A pool entry that holds what the modifier makes of the site's constant.
    Modified(Width, Modifier),
    /// The same for a modifier that gives a distance, which is here measured from the mark.
    Distance(Width, Modifier, Mark),
    /// A place within the form.
    Mark(Mark),
}

impl From<Reg> for Arg {
    fn from(reg: Reg) -> Self {
        Self::Reg(reg)
    }
}

impl From<Mark> for Arg {
    fn from(mark: Mark) -> Self {
        Self::Mark(mark)
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Step {
    /// An opcode, and the end of its operands in [`Form::args`].
    Inst(Opcode, usize),
    Slot,
    Place(Mark),
    Entry,
    Align(u32),
    Distances {
        from: Mark,
        width: Width,
        is_signed: bool,
    },
    Addresses(Width),
    Data(Width, i64),
    /// The site's constant, or else the routine with this name.
    Modified(Width, Modifier, Option<&'static str>),
    Trap,
    /// The site's inline assembly, and its size.
    Assembly(u32),
}

/// One way to spell a [`Site`].
#[derive(Clone, Debug, Default)]
pub struct Form {
    pub(crate) steps: Vec<Step>,
    pub(crate) args: Vec<Arg>,
    pub(crate) mark_count: u8,
}

impl Form {
    /// Adds an instruction with its explicit operands.
    #[inline]
    pub fn inst(&mut self, opcode: Opcode, args: &[Arg]) -> &mut Self {
        self.args.extend_from_slice(args);
        self.step(Step::Inst(opcode, self.args.len()))
    }

    /// Adds the instruction that was found for the delay slot, if there is one.
    pub fn slot(&mut self) -> &mut Self {
        self.step(Step::Slot)
    }

    /// A new mark, which must be [placed](Self::place) once.
    pub fn mark(&mut self) -> Mark {
        self.mark_count += 1;
        Mark(self.mark_count - 1)
    }

    /// Puts a mark here.
    pub fn place(&mut self, mark: Mark) -> &mut Self {
        self.step(Step::Place(mark))
    }

    /// Says that the steps from here on lead to the destination, so that other branches to it may
    /// come here instead. If they test the condition, only equal branches will.
    pub fn entry(&mut self) -> &mut Self {
        self.step(Step::Entry)
    }

    /// Pads to a multiple of `bytes`, at most once in a form. If control never passes the form,
    /// only marks and data may follow, and a pool may come between.
    pub fn align(&mut self, bytes: u32) -> &mut Self {
        self.step(Step::Align(bytes))
    }

    /// Adds the distance from a mark to the destination, or to each of a jump table's. The form is
    /// only chosen if all fit.
    pub fn distances(&mut self, from: Mark, width: Width) -> &mut Self {
        self.step(Step::Distances { from, width, is_signed: true })
    }

    /// As [`distances`](Self::distances), for numbers that are read as unsigned.
    pub fn forward_distances(&mut self, from: Mark, width: Width) -> &mut Self {
        self.step(Step::Distances { from, width, is_signed: false })
    }

    /// Adds the address of the destination, or of each of a jump table's.
    pub fn addresses(&mut self, width: Width) -> &mut Self {
        self.step(Step::Addresses(width))
    }

    /// Adds a number.
    pub fn data(&mut self, width: Width, value: i64) -> &mut Self {
        self.step(Step::Data(width, value))
    }

    /// Adds what a modifier makes of the site's constant.
    pub fn modified(&mut self, width: Width, modifier: Modifier) -> &mut Self {
        self.step(Step::Modified(width, modifier, None))
    }

    /// Adds what a modifier makes of the routine with this C name.
    pub fn routine(&mut self, width: Width, modifier: Modifier, name: &'static str) -> &mut Self {
        self.step(Step::Modified(width, modifier, Some(name)))
    }

    /// Says that what comes next is the trap, if the site's instruction has a trap code.
    pub fn trap(&mut self) -> &mut Self {
        self.step(Step::Trap)
    }

    #[inline]
    pub(crate) fn step(&mut self, step: Step) -> &mut Self {
        self.steps.push(step);
        self
    }

    pub(crate) fn clear(&mut self) {
        self.steps.clear();
        self.args.clear();
        self.mark_count = 0;
    }
}
