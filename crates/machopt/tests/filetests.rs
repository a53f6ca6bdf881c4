//! Each step alone, on the toy target.

use std::ops::Range;

use tombolo_ir::Module;
use tombolo_machopt::{BranchInfo, Bundling, Code, Definition, Outlining, Tuning};
use tombolo_mc::{Expr, ObjectStreamer, Streamer, TextStreamer};
use tombolo_mir::{Constant, Function, Inst, Operand, Stage, Symbol, verify};
use tombolo_target::{Opcode, Reg, RegSet};
use tombolo_testkit::filetest::{Case, Outcome};
use tombolo_testkit::toy::opcode::{LOAD, MOV_IMM, NOP, RET, STORE};
use tombolo_testkit::toy::pseudo::{CALL, TAIL_CALL};
use tombolo_testkit::toy::{self, Toy, reg};
use tombolo_testkit::{filetest, random_function, seeds};

/// Fills the delay slots of arranged functions, and emits them as one section.
fn emit(
    branches: &dyn BranchInfo,
    functions: Vec<Function>,
    module: &Module,
    out: &mut dyn Streamer,
) {
    let machine = toy::machine();
    let name = |symbol: Symbol| module.symbols().get(symbol).map_or("f", |data| data.name());
    let codes: Vec<_> = functions.into_iter().map(|it| Code::new(&machine, branches, it)).collect();
    let definitions: Vec<_> =
        codes.iter().map(|code| Definition::new(code, out.symbol(name(code.symbol())))).collect();
    let mut resolve = |constant: &Constant, out: &mut dyn Streamer| match constant {
        &Constant::Address(symbol, offset) => {
            Expr::from(out.symbol(name(symbol))).plus(offset.into())
        }
        Constant::Routine(name) => out.symbol(name).into(),
        other => panic!("{other:?} needs no resolving"),
    };
    tombolo_machopt::emit(&machine, &Toy, &definitions, &mut resolve, out).unwrap();
}

#[test]
fn tidy() {
    filetest::run("tests/tidy", |case| {
        toy::transform(case, [Stage::Allocated; 2], |machine, function| {
            tombolo_machopt::tidy(machine, &Toy, function);
            Ok(())
        })
    });
}

#[test]
fn arrange() {
    filetest::run("tests/arrange", |case| {
        toy::transform(case, [Stage::FrameLowered; 2], |machine, function| {
            tombolo_machopt::arrange(machine, &Toy, &Toy, function);
            Ok(())
        })
    });
}

/// The toy as if it ran any two instructions at once.
struct Wide;

impl Tuning for Wide {
    fn bundling(&self) -> Option<&dyn Bundling> {
        Some(self)
    }
}

impl Bundling for Wide {
    fn width(&self) -> usize {
        2
    }

    fn can_forward(&self, _: &Inst, _: &Inst, _: RegSet) -> bool {
        false
    }

    fn fits(&self, _: &[(&Inst, RegSet)]) -> bool {
        true
    }

    fn bytes(&self, inst: &Inst) -> Option<(Reg, Range<i32>)> {
        let (LOAD | STORE, &[_, base, Operand::Imm(offset)]) = (inst.opcode(), inst.operands())
        else {
            return None;
        };
        Some((base.as_physical()?, offset..offset + 4))
    }
}

#[test]
fn bundles() {
    filetest::run("tests/bundles", |case| {
        toy::transform(case, [Stage::FrameLowered; 2], |machine, function| {
            tombolo_machopt::arrange(machine, &Toy, &Wide, function);
            Ok(())
        })
    });
}

/// The assembly for a case, every field of which reaches.
fn assembly(branches: &dyn BranchInfo, case: &Case<'_>) -> Outcome {
    let (module, functions) = toy::parse(case, Stage::FrameLowered)?;
    let mut object = ObjectStreamer::new(&Toy);
    emit(branches, functions.clone(), &module, &mut object);
    object.finish()?;
    let mut text = TextStreamer::new(&Toy);
    emit(branches, functions, &module, &mut text);
    let is_code = |line: &&str| ![".type", ".size", ".text"].iter().any(|it| line.contains(it));
    Ok(text.finish()?.lines().filter(is_code).flat_map(|line| [line, "\n"]).collect())
}

#[test]
fn fill_and_emit() {
    filetest::run("tests/emit", |case| assembly(&Toy, case));
}

/// The toy with outlining, which is right only while every call is near.
struct Sharing;

impl BranchInfo for Sharing {
    fn invert(&self, branch: &Inst) -> Inst {
        Toy.invert(branch)
    }

    fn nop(&self) -> Opcode {
        NOP
    }

    fn outlining(&self) -> Option<Outlining> {
        Some(Outlining::new(CALL, TAIL_CALL, RET, NOP, reg::units(&[reg::LR])))
    }
}

#[test]
fn outline() {
    filetest::run("tests/outline", |case| assembly(&Sharing, case));
}

/// The toy's fields are so short that nearly every branch and literal is at the edge of its reach,
/// and the streamer refuses any that is beyond it.
#[test]
fn every_field_of_a_random_function_reaches() {
    let machine = toy::machine();
    for seed in seeds(300) {
        let mut function = random_function(seed);
        tombolo_regalloc::allocate(&machine, &mut function).unwrap();
        tombolo_machopt::tidy(&machine, &Toy, &mut function);
        tombolo_frame::lower(&machine, &Toy, &mut function).unwrap();
        tombolo_machopt::arrange(&machine, &Toy, &Toy, &mut function);
        assert_eq!(verify(&machine, &function, Stage::FrameLowered), Ok(()), "seed {seed}");
        let mut object = ObjectStreamer::new(&Toy);
        emit(&Toy, vec![function], &Module::new(), &mut object);
        assert_eq!(object.finish().err(), None, "seed {seed}");
    }
}

/// A search for the reader gives up after some steps, and the answer must be the same then.
#[test]
fn a_lone_instruction_stays_below_its_branch_if_a_distant_reader_minds() {
    let machine = toy::machine();
    for distance in [1, 1000] {
        for (result, moves_up) in [("[r3]", false), ("[r0]", true)] {
            let between = "STORE r1, r2, 0\n".repeat(distance);
            let text = format!(
                "func @f small {{
                block0:
                    TEST r1
                    IF_SET taken -> block1, block2
                block1:
                    MOV_IMM =r3, 1
                    JUMP -> block3
                block2:
                    {between} JUMP -> block3
                block3:
                    RET {result}
                }}"
            );
            let mut module = Module::new();
            let mut function =
                tombolo_mir::text::parse(&text, &machine, &mut module).unwrap().remove(0);
            tombolo_machopt::arrange(&machine, &Toy, &Toy, &mut function);
            let entry = &function[tombolo_mir::Block::new(0)].insts;
            assert_eq!(entry.iter().any(|inst| inst.opcode() == MOV_IMM), moves_up, "{distance}");
        }
    }
}
