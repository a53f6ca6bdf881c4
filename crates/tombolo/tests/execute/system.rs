//! What the interpreter cannot judge: assembly, interrupts, the stack, and what is refused.

use tombolo::ir::text;
use tombolo::{Addressing, Compiler, Target};
use tombolo_superh_isa::reg;

use crate::common::{Program, Setup};

/// Gives `check` the module as a program on each setup.
fn on_each_setup(source: &str, check: impl Fn(&mut Program, Setup)) {
    let module = text::parse(source).unwrap();
    for setup in Setup::all() {
        check(
            &mut Program::new(setup, &module).unwrap_or_else(|it| panic!("on {setup}, {it}")),
            setup,
        );
    }
}

#[test]
fn assembly_has_its_operands_where_its_constraints_say() {
    let source = r#"
        asm ".macro twice what\n\\what\n\\what\n.endm\n.global _four\n_four: mov #0,r0\ntwice \"add #2,r0\"\nrts\nnop"
        func @f(%a: i32, %b: i64) -> i32, i64 {
            %cell = slot 4, align 4
            %four = call @four() -> i32
            %low = asm.i32 "or %2,%0", out "z", tied 0 %a, in "K08" i32 0x80
            asm "mov #0,r1\nmov.l %1,%0", write "m" %cell, in "r" %low, clobber "r1", clobber "r8"
            %stored = load.i32 %cell
            %product = asm.i32 "mul.l %1,%2", out register "macl", in "r" %stored, in "r" %four
            %sum = asm.i64 "sett\naddc %R0,%R0\naddc %S0,%S0", out "r", tied 0 %b, clobber "t"
            return %product, %sum
        }"#;
    on_each_setup(source, |program, setup| {
        let results = program.call("f", &[3, 0x1_8000_0000]).unwrap();
        assert_eq!(results, [4 * 0x83, 0x3_0000_0001], "on {setup}");
    });
}

#[test]
fn pools_and_branches_allow_for_the_size_of_assembly() {
    let source = r#"
        func @f(%a: i32) -> i32 {
            %far = add %a, 0x12345
            %is_zero = icmp eq %a, 0
            branch %is_zero, done(%far), long
        long:
            %more = asm.i32 volatile ".rept 3000\nadd #1,%0\n.endr\n.balign 32", out "r", tied 0 %far
            jump done(%more)
        done(%result: i32):
            return %result
        }"#;
    on_each_setup(source, |program, setup| {
        let results = [0, 1].map(|arg| program.call("f", &[arg]).unwrap()[0]);
        assert_eq!(results, [0x12345, 0x12346 + 3000], "on {setup}");
    });
}

#[test]
fn an_interrupt_handler_changes_no_register() {
    // The assembly enters the handler as the processor would, and traps if R0 to R7 change.
    let source = r#"
        data @level align 4 { f32 1.5 }
        func @work(%x: f32) -> f32 internal no_inline {
            %square = fmul %x, %x
            return %square
        }
        func @handler() interrupt {
            %old = load.f32 @level
            %new = call @work(%old) -> f32
            store @level, %new
            return
        }
        func @f() -> f32 {
            asm volatile "ENTER", in "r" @handler, clobber "memory"
            %level = load.f32 @level
            return %level
        }"#;
    let enter = |push: &str| {
        let each = |text: &str| format!(".irp n,0,1,2,3,4,5,6,7\\n{text}\\n.endr\\n");
        let (fill, compare) = (each(r"mov #\\n,r\\n"), each(r"mov #\\n,r8\ncmp/eq r8,r\\n\nbf 3b"));
        let (save, restore) =
            (each(r"mov.l r\\n,@-r15"), ".irp n,7,6,5,4,3,2,1,0\\nmov.l @r15+,r\\\\n\\n.endr");
        format!(
            "mov.l r8,@-r15\\n{save}mov %0,r8\\nmova 1f,r0\\nstc sr,r1\\n{push}\\n{fill}jmp @r8\\nnop\\n\
             3: .word 0xfffd\\n.align 2\\n1:\\n{compare}{restore}\\nmov.l @r15+,r8"
        )
    };
    for setup in Setup::all() {
        let is_sh4 = setup.target.starts_with("sh4");
        let push =
            if is_sh4 { r"ldc r1,ssr\nldc r0,spc" } else { r"mov.l r1,@-r15\nmov.l r0,@-r15" };
        let module = text::parse(source.replace("ENTER", &enter(push))).unwrap();
        let mut program = Program::new(setup, &module).unwrap();
        let kept = [reg::MACH, reg::MACL, reg::FPUL, reg::FR5];
        kept.into_iter().for_each(|register| program.machine.set_register(register, 77));
        assert_eq!(program.call("f", &[]).unwrap(), [2.25_f32.to_bits().into()], "on {setup}");
        assert_eq!(kept.map(|register| program.machine.register(register)), [77; 4], "on {setup}");
    }
}

#[test]
fn a_frame_that_would_pass_the_limit_traps() {
    let source = "
        data @limit align 4 { i32 0 }
        func @allow(%bytes: i32) {
            %stack = stack_save
            %below = sub i32 0, %bytes
            %limit = offset %stack, %below
            store @limit, %limit
            return
        }
        func @fixed() stack_limit(load @limit, 9) {
            %room = slot 4000, align 4
            %seen = barrier %room
            return
        }
        func @variable(%size: i32) stack_limit(load @limit, 9) {
            %room = alloca %size, align 4
            %seen = barrier %room
            return
        }";
    on_each_setup(source, |program, setup| {
        for (allowed, size, fits) in [(4200, 4000, true), (3900, 4000, false), (3900, -8, false)] {
            program.call("allow", &[allowed]).unwrap();
            assert_eq!(program.call("fixed", &[]).is_ok(), fits, "on {setup}");
            assert_eq!(program.call("variable", &[size]).is_ok(), fits, "on {setup}");
        }
    });
}

#[test]
fn guaranteed_tail_calls_take_no_stack() {
    let source = "
        func @f(%n: i32, %a: i64, %b: i64, %c: f64) -> i64 no_inline {
            %is_last = icmp eq %n, 0
            branch %is_last, last, more
        last:
            %sum = sub %a, %b
            %depth = call @depth() -> i64
            %both = add %sum, %depth
            return %both
        more:
            %fewer = sub %n, 1
            %callee = barrier @f
            tail_call %callee(%fewer, %b, %a, %c) -> i64
        }
        func @depth() -> i64 no_inline {
            %stack = stack_save
            %number = ptr_to_int.i64 %stack
            return %number
        }";
    on_each_setup(source, |program, setup| {
        let mut call = |count, a, b| program.call("f", &[count, a, b, 0]).unwrap();
        assert_eq!(call(1001, 1 << 40, 5), call(0, 5, 1 << 40), "on {setup}");
    });
}

#[test]
fn what_cannot_be_done_is_named() {
    let cases = [
        (r#"asm "frob r1""#, "in inline assembly: unknown instruction `frob`"),
        (r#"asm "", clobber "r16""#, "the clobber `r16`"),
        (r#"asm "add %0,r1", in "n" %a"#, "`n` for a variable `i32`"),
        (r#"asm "fneg %0", in "f" %a"#, "`f` for a variable `i32`"),
        (r#"asm "mov %S0,r1", in "r" %a"#, "`%S0`"),
        (r#"asm "mov %1,r1", in "r" %a"#, "an operand that is not there"),
        (r#"asm "", in "z" %a, in "z" i32 1"#, "this use of r0"),
        (r#"asm "", in "r" @other, clobber "r12""#, "claims r12"),
        (r#"call @other() convention "pascal""#, "the calling convention `pascal`"),
        ("tail_call @other(%a, %a, %a, %a, %a)\nlater:", "more arguments on the stack"),
    ];
    let compiler = Compiler::new(Target::from_name("j2").unwrap()).addressing(Addressing::Pic);
    for (line, expected) in cases {
        let module = text::parse(format!("func @f(%a: i32) {{\n{line}\nreturn\n}}")).unwrap();
        let message = compiler.object(module).unwrap_err().to_string();
        assert!(message.contains(expected), "{line}: {message}");
    }
    let refusal = Target::with_flags("sh2eb-elf", ["-matomic-model=soft-gusa"]).unwrap_err();
    assert_eq!(refusal.to_string(), "the atomic model soft-gusa does not work on SH-2");
}

#[test]
fn a_complex_after_a_single_has_registers_of_its_own_in_renesas_convention() {
    let source = "
        func @f(%single: f32, %pair: ptr) {
            call @other(%single, %pair by_value(8, align 4, floats f32, complex))
            return
        }";
    let compiler = Compiler::new(Target::with_flags("sh4-elf", ["-mrenesas"]).unwrap());
    let code = compiler.self_checks(true).assembly(text::parse(source).unwrap()).unwrap();
    assert!(code.contains("fr5") && code.contains("fr6") && !code.contains("fr7"), "{code}");
}
