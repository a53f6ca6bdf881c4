//! Conditions, loops and switches, with no blocks to name.

use super::{Builder, Operand, Operands, Target};
use crate::{Block, Edge, Fault, IntCondition, Value};

/// A loop, to break from or to continue.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Loop {
    step: Block,
    exit: Block,
}

/// A construct that has begun and has not ended.
pub(super) enum Open {
    If { otherwise: Option<Block>, exit: Block },
    Loop { head: Block, step: Option<Block>, exit: Block },
    Switch { from: Block, chooser: Value, cases: Vec<Edge>, default: Option<Block>, exit: Block },
}

/// Structured control flow. Each `begin_if`, `begin_loop` and `begin_switch` needs an [`Self::end`].
///
/// Values come out of a construct in [variables](Self::variable).
///
/// ```
/// # use tombolo_ir::{Builder, IntCondition, Module, Signature, Type, Verifier};
/// # let mut module = Module::new();
/// // Counts the steps of the Collatz sequence.
/// let mut f = Builder::new(&mut module, "collatz", Signature::new([Type::I32], [Type::I32]));
/// let n = f.variable(Type::I32, f.param(0));
/// let steps = f.variable(Type::I32, 0);
/// let sequence = f.begin_loop();
/// let goes_on = f.icmp(IntCondition::Ugt, n, 1);
/// f.break_unless(goes_on, sequence);
///
/// let remainder = f.urem(n, 2);
/// f.begin_switch(remainder);
/// f.begin_case(0);
/// let half = f.udiv(n, 2);
/// f.set(n, half);
/// f.begin_default();
/// let triple = f.mul(n, 3);
/// let next = f.add(triple, 1);
/// f.set(n, next);
/// f.end();
///
/// let more = f.add(steps, 1);
/// f.set(steps, more);
/// f.end();
/// f.ret(steps);
/// f.finish();
/// # let layout = tombolo_target::DataLayout::new(tombolo_target::ByteOrder::Big, 4, 4);
/// let mut interpreter = tombolo_ir::Interpreter::new(&module, &layout)?;
/// assert_eq!(interpreter.call("collatz", &[27])?, [Some(111)]);
/// # Ok::<(), tombolo_ir::interpreter::Stop>(())
/// ```
impl Builder<'_> {
    /// Begins code that runs if an `i1` is true.
    pub fn begin_if(&mut self, flag: impl Into<Operand>) {
        let [then, otherwise, exit] = self.implicit_blocks();
        self.branch(flag, then, otherwise);
        self.switch_to(then);
        self.open.push(Open::If { otherwise: Some(otherwise), exit });
    }

    /// Begins the code that runs if it is false.
    pub fn begin_else(&mut self) {
        match self.open.last_mut() {
            Some(&mut Open::If { otherwise: ref mut pending @ Some(next), exit }) => {
                *pending = None;
                self.go_on(exit, next);
            }
            _ => self.misuse("begin_else", Fault::Rule("it belongs in an `if`, once")),
        }
    }

    /// Begins code that repeats until something breaks from it.
    pub fn begin_loop(&mut self) -> Loop {
        let [head, step, exit] = self.implicit_blocks();
        self.go_on(head, head);
        self.open.push(Open::Loop { head, step: Some(step), exit });
        Loop { step, exit }
    }

    /// Begins the last part of a loop, where [`Self::continue_with`] leads.
    pub fn begin_step(&mut self) {
        match self.open.last_mut() {
            Some(&mut Open::Loop { step: ref mut pending @ Some(step), .. }) => {
                *pending = None;
                self.go_on(step, step);
            }
            _ => self.misuse("begin_step", Fault::Rule("it belongs in a loop, once")),
        }
    }

    /// Leaves a loop, and all that is inside it.
    pub fn break_from(&mut self, which: Loop) {
        self.jump(which.exit);
    }

    /// Leaves a loop if an `i1` is false.
    pub fn break_unless(&mut self, flag: impl Into<Operand>, which: Loop) {
        let [rest] = self.implicit_blocks();
        self.branch(flag, rest, which.exit);
        self.switch_to(rest);
    }

    /// Goes to a loop's step if it has one, and then to its start.
    pub fn continue_with(&mut self, which: Loop) {
        self.jump(which.step);
    }

    /// Begins a choice by an integer. At most one arm runs: none falls into the next.
    pub fn begin_switch(&mut self, chooser: impl Into<Operand>) {
        let ([exit], chooser) = (self.implicit_blocks(), self.resolve(chooser.into(), None));
        let from = self.current_block();
        self.switch(chooser, exit, None::<(Value, Block)>);
        self.open.push(Open::Switch { from, chooser, cases: Vec::new(), default: None, exit });
    }

    /// Begins the arm for one number, or for several.
    pub fn begin_case(&mut self, numbers: impl Operands) {
        let Some(&Open::Switch { chooser, exit, .. }) = self.open.last() else {
            return self.misuse("begin_case", Fault::Rule("it belongs in a switch"));
        };
        let ([arm], ty) = (self.implicit_blocks(), self.type_of(chooser));
        for number in numbers.into_operands() {
            let edge = Edge::new(arm, &[]).with_case(self.constant(ty, number));
            if let Some(Open::Switch { cases, .. }) = self.open.last_mut() {
                cases.push(edge);
            }
        }
        self.go_on(exit, arm);
    }

    /// Begins the arm for every number that has no other.
    pub fn begin_default(&mut self) {
        let [arm] = self.implicit_blocks();
        match self.open.last_mut() {
            Some(&mut Open::Switch { default: ref mut default @ None, exit, .. }) => {
                *default = Some(arm);
                self.go_on(exit, arm);
            }
            _ => self.misuse("begin_default", Fault::Rule("it belongs in a switch, once")),
        }
    }

    /// Ends the innermost `if`, loop or switch.
    pub fn end(&mut self) {
        match self.open.pop() {
            Some(Open::If { otherwise, exit }) => {
                otherwise.into_iter().for_each(|otherwise| self.go_on(exit, otherwise));
                self.go_on(exit, exit);
            }
            Some(Open::Loop { head, step, exit }) => {
                step.into_iter().for_each(|step| self.go_on(step, step));
                self.go_on(head, exit);
            }
            Some(Open::Switch { from, cases, default, exit, .. }) => {
                let default = Edge::new(default.unwrap_or(exit), &[]);
                self.function.set_edges(from, std::iter::once(default).chain(cases));
                self.go_on(exit, exit);
            }
            None => self.misuse("end", Fault::Rule("there is no `if`, loop or switch to end")),
        }
    }

    /// Builds code that runs if an `i1` is true.
    pub fn if_then(&mut self, flag: impl Into<Operand>, then: impl FnOnce(&mut Self)) {
        self.begin_if(flag);
        then(self);
        self.end();
    }

    /// Builds code that runs if an `i1` is true, and code that runs if it is false.
    pub fn if_else(
        &mut self,
        flag: impl Into<Operand>,
        then: impl FnOnce(&mut Self),
        otherwise: impl FnOnce(&mut Self),
    ) {
        self.begin_if(flag);
        then(self);
        self.begin_else();
        otherwise(self);
        self.end();
    }

    /// Builds a loop that runs `body` while `test` gives true.
    pub fn while_loop(
        &mut self,
        test: impl FnOnce(&mut Self) -> Value,
        body: impl FnOnce(&mut Self, Loop),
    ) {
        let this = self.begin_loop();
        let goes_on = test(self);
        self.break_unless(goes_on, this);
        body(self, this);
        self.end();
    }

    /// Builds a loop that runs `body` for each signed integer from `start` up to just before `end`.
    pub fn for_range(
        &mut self,
        start: impl Into<Operand>,
        end: impl Into<Operand>,
        body: impl FnOnce(&mut Self, Value, Loop),
    ) {
        let [start, end] = self.alike([start.into(), end.into()]);
        let counter = self.variable(self.type_of(start), start);
        let this = self.begin_loop();
        let index = self.get(counter);
        let goes_on = self.icmp(IntCondition::Slt, index, end);
        self.break_unless(goes_on, this);
        body(self, index, this);
        self.begin_step();
        let next = self.with(crate::Hints::NO_SIGNED_WRAP).add(index, 1);
        self.set(counter, next);
        self.end();
    }

    /// Stops the program with a code if an `i1` is true, which is taken to be rare.
    pub fn trap_if(&mut self, flag: impl Into<Operand>, code: u16) {
        let [trap, rest] = self.implicit_blocks();
        self.branch(
            flag,
            Target::from(trap).with_weight(1),
            Target::from(rest).with_weight(1 << 20),
        );
        self.switch_to(trap);
        self.trap_with(code);
        self.switch_to(rest);
    }

    /// Ends the current block with a jump to `to` unless it has ended, and goes on in `next`.
    fn go_on(&mut self, to: Block, next: Block) {
        if !self.has_ended {
            self.jump(to);
        }
        self.switch_to(next);
    }
}
