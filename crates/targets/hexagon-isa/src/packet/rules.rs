//! What the instructions of a packet may do together, whichever slots they take.

use smallvec::SmallVec;
use tombolo_mc::Inst;
use tombolo_target::{Flags, Reg, RegSet, Row};

use crate::table::{Aspect, Details, Kind, Notes};
use crate::{opcode, reg, timing};

/// Two compounds' parts, two more instructions and three marks.
pub(crate) const MAX_MEMBERS: usize = 9;

macro_rules! rules {
    ($($rule:ident $message:literal)*) => {
        /// A rule that a packet breaks.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, thiserror::Error)]
        #[error("{}", self.message())]
        #[non_exhaustive]
        pub enum Rule {
            $(#[doc = concat!("\"", $message, "\"")] $rule,)*
        }

        impl Rule {
            pub(crate) const fn message(self) -> &'static str {
                match self { $(Self::$rule => $message,)* }
            }
        }
    };
}

rules! {
    FourSlots "a packet has at most four instructions"
    FourWords "a packet has at most four words, and each constant extender takes one"
    Slot0 "two instructions of this packet can only take slot 0"
    Slot2 "two instructions of this packet can only take slot 2"
    Slot3 "two instructions of this packet can only take slot 3"
    MemorySlots "a packet has at most two loads and stores, in slots 0 and 1"
    UpperSlots "more than two instructions of this packet can only take slots 2 and 3"
    SlotOrder "no choice of slots keeps the order of this packet's branches or accesses to memory"
    Duplex "a duplex takes slots 0 and 1, and only some pairs of halves make one"
    AluInSlot1 "beside an operation on the data cache, slot 1 can only hold simple arithmetic"
    Solo "this instruction must be alone in its packet"
    OnlyArithmetic "this instruction can share a packet only with integer arithmetic"
    NoOtherStore "this instruction cannot share a packet with another store"
    TwoBranches "a packet has at most two branches"
    FirstBranch "the first of two branches must be conditional and direct, and use no new value"
    SecondBranch "the second of two branches must be a direct jump or call that uses no new value"
    BranchAtLoopEnd "a packet that ends a hardware loop cannot branch"
    LoopRegister "a packet that ends a hardware loop cannot write that loop's registers"
    WrittenTwice "a packet cannot write a register twice, except under different conditions"
    ReadOnly "pc cannot be written"
    Status "usr cannot be written in a packet that may set its flags"
    LatePredicate "a predicate that comes late, or through p3:0, cannot be written twice in a packet"
    NewPredicate "a `.new` predicate must be written in the same packet, and not late or through p3:0"
    NewValue "a `.new` register must be the 32-bit result of another instruction of the same packet"
    NewValueCondition "a `.new` register that is written on a condition must be used on that condition"
    NewValueFloat "a new-value jump cannot test a floating-point result"
}

/// A broken rule, and the position of the instruction to blame.
pub(crate) struct Fault {
    pub(crate) rule: Rule,
    pub(crate) position: usize,
}

struct Member<'i> {
    inst: &'i Inst,
    row: &'static Row,
    details: &'static Details,
    writes: RegSet,
    writes_twice: bool,
    /// Whether it writes predicates that others can neither read as `.new` nor combine with.
    is_late: bool,
}

pub(crate) fn check(insts: &[Inst]) -> Result<(), Fault> {
    if insts.len() > MAX_MEMBERS {
        return Err(Fault { rule: Rule::FourSlots, position: super::WIDTH });
    }
    let members = SmallVec::<[_; MAX_MEMBERS]>::from_iter(insts.iter().map(Member::new));
    let mut branches = 0;
    for (position, member) in members.iter().enumerate() {
        let fault = |position| move |rule| Fault { rule, position };
        if member.is_branch() {
            branches += 1;
            require(branches <= 2, Rule::TwoBranches).map_err(fault(position))?;
        }
        member.check_alone(insts, &members).map_err(fault(position))?;
        for (earlier, other) in members[..position].iter().enumerate() {
            other.tolerates(member).map_err(fault(earlier))?;
            member.tolerates(other).map_err(fault(position))?;
            if other.is_branch() && member.is_branch() {
                require(other.details.notes(Notes::FIRST), Rule::FirstBranch)
                    .map_err(fault(earlier))?;
                require(member.details.notes(Notes::SECOND), Rule::SecondBranch)
                    .map_err(fault(position))?;
            }
            member.check_writes(other).map_err(fault(position))?;
        }
    }
    Ok(())
}

/// The position of the instruction whose result `consumer` reads as `.new`.
pub(crate) fn producer(insts: &[Inst], consumer: &Inst) -> Result<usize, Rule> {
    let operand =
        |inst: &Inst, position: Option<u8>| inst.operands().get(usize::from(position?)).copied();
    let wanted = operand(consumer, Details::of(consumer.opcode()).new_value);
    let writers = insts.iter().enumerate();
    let mut writers =
        writers.filter(|it| operand(it.1, Details::of(it.1.opcode()).result) == wanted).peekable();
    writers.peek().ok_or(Rule::NewValue)?;
    let found = writers.find(|it| condition(it.1).is_none_or(|it| Some(it) == condition(consumer)));
    found.map(|it| it.0).ok_or(Rule::NewValueCondition)
}

/// A hint about a jump counts as one. The end of a loop does not.
pub(crate) fn is_branch(row: &Row, details: &Details) -> bool {
    row.has(Flags::CONTROL_FLOW) && details.kind != Kind::Mark || details.notes(Notes::FIRST)
}

/// The predicate that `inst` runs on, and whether that must be false.
fn condition(inst: &Inst) -> Option<(Reg, bool)> {
    let details = Details::of(inst.opcode());
    let predicate = match details.kind {
        _ if !details.is_predicated => return None,
        Kind::Half(_) => reg::P0,
        _ => inst.operands().first()?.as_reg()?,
    };
    Some((predicate, details.is(Aspect::Inverted)))
}

fn require(is_met: bool, rule: Rule) -> Result<(), Rule> {
    if is_met { Ok(()) } else { Err(rule) }
}

const PREDICATES: RegSet = reg::units(reg::P3_0);

impl<'i> Member<'i> {
    fn new(inst: &'i Inst) -> Self {
        let (row, details) = (opcode::row(inst.opcode()), Details::of(inst.opcode()));
        let (mut writes, mut writes_twice) = (row.implicit_writes(), false);
        for (wanted, operand) in row.operands().iter().zip(inst.operands()) {
            let register = operand.as_reg().and_then(|reg| reg::ROWS.get(reg.index()));
            if let Some(register) = register.filter(|_| wanted.role().writes()) {
                writes_twice |= writes.intersects(register.units());
                writes |= register.units();
            }
        }
        let is_late = details.notes(Notes::LATE) || writes.contains(PREDICATES);
        Self { inst, row, details, writes, writes_twice, is_late }
    }

    fn is_branch(&self) -> bool {
        is_branch(self.row, self.details)
    }

    /// Checks its own writes, and that what it reads as `.new` is there.
    fn check_alone(&self, insts: &[Inst], members: &[Self]) -> Result<(), Rule> {
        require(!self.writes_twice, Rule::WrittenTwice)?;
        require(!self.writes.intersects(reg::units(reg::PC)), Rule::ReadOnly)?;
        if let Some((predicate, _)) = condition(self.inst)
            && self.details.is(Aspect::NewPredicate)
        {
            let units = reg::ROWS.get(predicate.index()).map_or(RegSet::EMPTY, |it| it.units());
            let is_written = members.iter().any(|it| it.writes.intersects(units) && !it.is_late);
            require(is_written, Rule::NewPredicate)?;
        }
        if self.details.new_value.is_some() {
            let is_float = members[producer(insts, self.inst)?].row.timing() == timing::FLOAT;
            require(!(is_float && self.is_branch()), Rule::NewValueFloat)?;
        }
        Ok(())
    }

    /// Checks what it asks of any `other` in its packet.
    fn tolerates(&self, other: &Self) -> Result<(), Rule> {
        let (notes, is_mark) = (|note| self.details.notes(note), other.details.kind == Kind::Mark);
        let ends_loop = is_mark && other.row.has(Flags::BRANCH);
        if is_mark {
            require(!(ends_loop && notes(Notes::SOLO)), Rule::Solo)?;
            require(!(ends_loop && self.is_branch()), Rule::BranchAtLoopEnd)?;
            return require(
                !self.writes.intersects(other.row.implicit_reads()),
                Rule::LoopRegister,
            );
        }
        let is_arithmetic =
            matches!(other.row.timing(), timing::ALU | timing::XTYPE | timing::MULTIPLY);
        let sets_status = other.details.notes(Notes::STATUS);
        require(!notes(Notes::SOLO), Rule::Solo)?;
        require(!notes(Notes::ONLY_ARITHMETIC) || is_arithmetic, Rule::OnlyArithmetic)?;
        require(
            !(notes(Notes::NO_OTHER_STORE) && other.row.has(Flags::STORES)),
            Rule::NoOtherStore,
        )?;
        require(!(sets_status && self.writes.intersects(reg::units(reg::USR))), Rule::Status)
    }

    fn check_writes(&self, other: &Self) -> Result<(), Rule> {
        let shared = self.writes & other.writes;
        // Several results for one predicate are combined by `and`.
        let is_late = self.is_late || other.is_late;
        require(!(is_late && shared.intersects(PREDICATES)), Rule::LatePredicate)?;
        let conditions = || condition(self.inst).zip(condition(other.inst));
        let is_apart =
            (shared - PREDICATES).is_empty() || conditions().is_some_and(|it| it.0 != it.1);
        require(is_apart, Rule::WrittenTwice)
    }
}
