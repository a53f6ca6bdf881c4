//! Emits any row from a list of values, as intrinsics and operations on vectors do.

use smallvec::SmallVec;
use tombolo_aarch64_isa::class;
use tombolo_aarch64_isa::opcode::{self, *};
use tombolo_ir::Value;
use tombolo_mir::{self as mir, Constraint, Effect, Operand, VReg, pseudo};
use tombolo_target::{ClassId, Opcode};

use super::Rules;
use crate::pseudo::{MAKE_RUN, TAKE_RUN};

fn is_general(class: ClassId) -> bool {
    matches!(class, class::GENERAL | class::GENERAL_OR_ZERO | class::GENERAL_OR_SP)
}

/// An instruction on a run and its members, each of which would like to be in its place already.
fn with_members(op: Opcode, run: Operand, members: impl Iterator<Item = Operand>) -> mir::Inst {
    let mut inst = mir::Inst::new(op, &[run]);
    members.zip(0..).for_each(|(member, at)| inst.push(member.constrained(Constraint::Part(at))));
    inst
}

impl Rules<'_, '_> {
    /// Each operand of the row that is read takes the next of `args`, and each that is written the
    /// next of `results`. A run takes one for each member. A word moves to or from a vector
    /// register if the row needs it there.
    pub(super) fn row(&mut self, op: Opcode, args: &[Value], results: SmallVec<[VReg; 4]>) {
        let row = opcode::row(op);
        let mut inst = mir::Inst::new(op, &[]);
        let (mut args, mut results) = (args.iter().copied(), results.into_iter());
        let (mut tied, mut after) = (SmallVec::<[Operand; 2]>::new(), SmallVec::<[_; 1]>::new());
        for wanted in row.operands() {
            let Some(class) = wanted.class() else {
                let number = args.next().and_then(|it| self.number(it)).expect("a constant");
                inst.push(self.immediate(number));
                continue;
            };
            let (role, length) = (wanted.role(), class::length(class));
            let input = role.reads().then(|| match length {
                1 => self.input_for(class, args.next().expect("an argument")),
                _ => {
                    let run = self.new_run(length);
                    let members = args.by_ref().take(length).map(|it| self.input(it));
                    let make = with_members(MAKE_RUN, Operand::output(run), members);
                    self.cx.emit(make);
                    Operand::input(run)
                }
            });
            if !role.writes() {
                inst.push(input.expect("what is not written is read"));
                continue;
            }
            let mut output =
                if length > 1 { self.new_run(length) } else { results.next().expect("a result") };
            if length > 1 {
                let members = results.by_ref().take(length).map(Operand::output);
                after.push(with_members(TAKE_RUN, Operand::input(output), members));
            } else if !is_general(class) && self.class(output) == class::WORD {
                let word = std::mem::replace(&mut output, self.cx.output().add_vreg(class::DOUBLE));
                let operands = [Operand::output(word), Operand::input(output)];
                after.push(mir::Inst::new(FMOV_TO_X_D, &operands));
            }
            tied.extend(
                input.map(|input| self.in_class_of(output, input).tied(inst.operands().len())),
            );
            inst.push(Operand::register(
                output,
                if wanted.is_early_write() { Effect::EarlyDef } else { Effect::Def },
            ));
        }
        tied.into_iter().for_each(|operand| inst.push(operand));
        self.cx.emit(inst);
        after.into_iter().for_each(|inst| self.cx.emit(inst));
    }

    fn new_run(&mut self, length: usize) -> VReg {
        self.cx.output().add_vreg([class::QUADS_2, class::QUADS_3, class::QUADS_4][length - 2])
    }

    fn input_for(&mut self, wanted: ClassId, value: Value) -> Operand {
        let vreg = self.cx.reg(value);
        match self.class(vreg) {
            class::WORD if !is_general(wanted) => {
                self.make(FMOV_FROM_X_D, class::DOUBLE, &[Operand::input(vreg)])
            }
            _ if wanted == class::VECTOR_LOW => {
                self.make(MOV_16B, class::QUAD_LOW, &[Operand::input(vreg)])
            }
            _ => Operand::input(vreg),
        }
    }

    /// `input`, or a copy that can be tied to `output`.
    fn in_class_of(&mut self, output: VReg, input: Operand) -> Operand {
        let (class, vreg) = (self.class(output), input.as_reg().and_then(|it| it.reg.as_virtual()));
        if vreg.is_some_and(|vreg| self.class(vreg) == class) {
            return input;
        }
        let copy = self.cx.output().add_vreg(class);
        self.emit(pseudo::COPY, &[Operand::output(copy), input]);
        Operand::input(copy)
    }
}
