//! That what is read means what it did in LLVM: by running it, or by what it prints as.

mod common;

use common::{BIG, load};
use tombolo_ir::{Interpreter, SlotKind};
use tombolo_target::{ByteOrder, DataLayout};

const PROGRAM: &str = include_str!("program.ll");

#[test]
fn every_check_of_the_program_holds() {
    let module = load(PROGRAM).unwrap();
    let mut interpreter = Interpreter::new(&module, &BIG).unwrap();
    let names = module.symbols().iter().map(|(_, symbol)| symbol.name());
    let checks: Vec<_> = names.filter(|name| name.starts_with("check_")).collect();
    assert_eq!(checks.len(), PROGRAM.matches("define i1 @check_").count());
    for name in checks {
        assert_eq!(interpreter.call(name, &[]), Ok(vec![Some(1)]), "{name}");
    }
}

#[test]
fn damaged_text_never_panics() {
    let starts = (1..PROGRAM.len()).filter(|&at| PROGRAM.as_bytes()[at - 1] == b' ');
    let mut refused = 0;
    for (index, at) in starts.enumerate().step_by(2) {
        let end = at + PROGRAM[at..].find([' ', ',', '\n']).unwrap();
        let word = ["", "void", "i1", "ptr", "%0", "{}", "-1", "double", "%outer"][index % 9];
        refused += usize::from(load([&PROGRAM[..at], word, &PROGRAM[end..]].concat()).is_err());
    }
    assert!(refused > 300, "{refused}");
}

/// Each line is a call and its result, as LLVM's own constant folder gives it.
#[test]
fn expanded_intrinsics_compute_what_llvm_does() {
    for (call, expected) in [
        ("i8 @llvm.scmp.i8.i32(i32 -5, i32 3)", -1),
        ("i8 @llvm.ucmp.i8.i32(i32 -5, i32 3)", 1),
        ("i8 @llvm.fptosi.sat.i8.f32(float 128.0)", 127),
        ("i8 @llvm.fptosi.sat.i8.f32(float -127.5)", -127),
        ("i8 @llvm.fptoui.sat.i8.f64(double -3.0)", 0),
        ("i128 @llvm.fptosi.sat.i128.f64(double -1.0e300)", i128::MIN),
        ("i32 @llvm.fptosi.sat.i32.f64(double 0x7FF8000000000000)", 0),
        ("float @llvm.minimum.f32(float 0.0, float -0.0)", 0x8000_0000),
        ("float @llvm.maximum.f32(float 0.0, float -0.0)", 0),
        ("float @llvm.minimumnum.f32(float 1.0, float 0x7FF8000000000000)", 0x3f80_0000),
        ("float @llvm.maximumnum.f32(float 0x7FF8000000000000, float 1.0)", 0x3f80_0000),
        ("float @llvm.minimumnum.f32(float -0.0, float 0.0)", 0x8000_0000),
        ("float @llvm.fabs.f32(float 0xB6A0000000000000)", 1),
        ("i16 @llvm.convert.to.fp16.f32(float 1.5)", 0x3e00),
        ("float @llvm.convert.from.fp16.f32(i16 15360)", 0x3f80_0000),
        (
            r#"float @llvm.experimental.constrained.fsub.f32(float 3.0, float 2.0, metadata !"round.dynamic")"#,
            0x3f80_0000,
        ),
        (
            r#"float @llvm.experimental.constrained.trunc.f32(float 1.5, metadata !"fpexcept.strict")"#,
            0x3f80_0000,
        ),
        (
            r#"i1 @llvm.experimental.constrained.fcmps.f32(float 1.0, float 2.0, metadata !"olt")"#,
            1,
        ),
        ("half @llvm.fabs.f16(half -1.5)", 0x3e00),
        ("i32 @llvm.fptoui.sat.i32.f16(half 0xH7BFF)", 65504),
        ("i32 @llvm.fptoui.sat.i32.f16(half 0xH7E00)", 0),
        ("i32 @llvm.fptosi.sat.i32.f16(half 0xHFC00)", i32::MIN.into()),
        ("i8 @llvm.fptosi.sat.i8.f128(fp128 0xL0000000000000000C000800000000000)", -3),
        ("i1 @llvm.is.fpclass.f128(fp128 0xL00000000000000010000000000000000, i32 128)", 1),
        ("i1 @llvm.is.fpclass.f32(float -0.0, i32 96)", 1),
        ("i1 @llvm.is.fpclass.f32(float -0.0, i32 991)", 0),
        ("i1 @llvm.is.fpclass.f64(double 0x0000000000000001, i32 128)", 1),
        ("i1 @llvm.is.fpclass.f64(double 0xFFF4000000000000, i32 1)", 1),
        ("i1 @llvm.is.fpclass.f64(double 0xFFF8000000000000, i32 517)", 0),
        ("i32 @llvm.ctlz.i32(i32 0, i1 false)", 32),
        ("i8 @llvm.abs.i8(i8 -128, i1 false)", -128),
        ("i32 @llvm.objectsize.i32.p0(ptr null, i1 false, i1 true, i1 false)", -1),
        ("i8 @llvm.sshl.sat.i8(i8 -65, i8 1)", -128),
        ("i8 @llvm.ushl.sat.i8(i8 64, i8 2)", -1),
    ] {
        let (head, ty) = (call.split('(').next().unwrap(), call.split(' ').next().unwrap());
        let module =
            load(format!("declare {head}() define {ty} @f() {{ %r = call {call} ret {ty} %r }}"));
        let result = Interpreter::new(&module.unwrap(), &BIG).unwrap().call("f", &[]);
        assert_eq!(result, Ok(vec![Some(expected)]), "{call}");
    }
}

#[test]
fn what_only_a_target_can_run_carries_over() {
    let module = load(include_str!("system.ll")).unwrap();
    assert_eq!(module.to_string(), include_str!("system.tir"));
}

fn assert_prints(text: &str, parts: &[&str]) {
    let printed = load(text).unwrap().to_string();
    for part in parts {
        assert!(printed.contains(part), "no `{part}` in\n{printed}");
    }
}

#[test]
fn properties_of_symbols_and_edges_carry_over() {
    assert_prints(
        PROGRAM,
        &[
            "data @text private mergeable read_only",
            "declare @absent weak",
            "data @__unnamed_0 common align 4 { zeros 4 }",
            "func @all(v0: i32, ...) -> i1 zeroext weak align 4 small {",
            "block1 weight 1, block2(v5, v4) weight 4000000000",
            "compare_exchange acquire_release",
        ],
    );
    assert_prints(
        r#"@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 101, ptr @f, ptr null }]
           @llvm.used = appending global [1 x ptr] [ptr @f], section "llvm.metadata"
           define internal void @f() section ".init" { ret void }
           define available_externally void @g() { ret void }"#,
        &["constructor @f priority 101", "func @f() internal used section \".init\"", "declare @g"],
    );
}

#[test]
fn a_null_pointer_may_be_said_to_have_any_alignment() {
    assert_prints(
        "define void @f() { store volatile i8 0, ptr null, align 4294967296 ret void }",
        &["volatile"],
    );
}

/// LLVM's optimiser relies on this alignment of the variables that it makes itself.
#[test]
fn variables_with_no_stated_alignment_get_the_preferred_one() {
    assert_prints(
        "target datalayout = \"E-p:32:32-i64:32-a:0:32\"
         @large = global [76 x i8] undef @small = global [2 x i8] undef",
        &["@large align 16", "@small align 4"],
    );
}

#[test]
fn calls_take_attributes_from_their_callee_too() {
    assert_prints(
        "declare signext i8 @narrow(i16 zeroext) cold declare i32 @setjmp(ptr)
         declare double @llvm.powi.f64.i32(double, i32) declare float @llvm.sin.f32(float)
         define void @f(ptr %p) {
           tail call i8 @narrow(i16 1)
           call i32 @setjmp(ptr %p)
           tail call void %p(ptr byval({ double, double }) %p)
           call double @llvm.powi.f64.i32(double 2.0, i32 3)
           call fast float @llvm.sin.f32(float 2.0)
           ret void
         }",
        &[
            "call tail @narrow(i16 1 zeroext) -> i8 signext cold",
            "call @setjmp(v0) -> i32 returns_twice",
            "call v0(v0 by_value(16, align 4, floats f64, complex))",
            "call routine @__powidf2(f64 2.0, i32 3) -> f64",
            "call routine @sinf(f32 2.0) -> f32",
        ],
    );
}

#[test]
fn a_copy_that_must_be_inlined_keeps_its_body() {
    let text = "define available_externally hidden void @f() alwaysinline { ret void }";
    assert_prints(text, &["func @f() internal always_inline {"]);
}

#[test]
fn alignstack_aligns_the_struct_that_an_array_stands_for() {
    assert_prints(
        "define void @f([2 x double] alignstack(16) %a, [2 x float] alignstack(4) %b) { ret void }",
        &["by_value(16, align 16, floats f64)", "by_value(8, align 4, floats f32)"],
    );
}

#[test]
fn what_clang_leaves_in_memory_for_arm_stays_there() {
    assert_prints(
        r#"target triple = "armv7-unknown-linux-gnueabihf"
           define void @f(ptr sret({ double }) %a, ptr byval({ float }) %b) { ret void }
           define void @rust(ptr sret([8 x i8]) align 4 %a) { ret void }"#,
        &["(8, align 4, irregular), v1: ptr by_value(4, align 4))", "result_place(8, align 4))"],
    );
}

#[test]
fn results_are_irregular_as_gcc_sees_them() {
    for (fields, attribute, is_irregular) in [
        ("i32, i32", "", false),
        ("i32, [3 x i8]", "", true),
        ("i8, [3 x i8]", "", false),
        ("i32, [0 x i8]", "", true),
        ("{ [3 x i16] }, i16", "", true),
        ("i32", r#""tombolo-return"="memory""#, true),
        ("i32, [3 x i8]", r#""tombolo-return"="registers""#, false),
    ] {
        let text = format!(
            "%s = type {{ {fields} }} define void @f(ptr sret(%s) align 4 {attribute} %p) {{ ret void }}"
        );
        assert_eq!(load(&text).unwrap().to_string().contains("irregular"), is_irregular, "{text}");
    }
}

#[test]
fn text_without_a_layout_takes_the_targets() {
    let text = "@s = global { i8, i64, ptr } { i8 1, i64 2, ptr @s }";
    let size = |layout: DataLayout| {
        tombolo_llvm::read(text, &layout).unwrap().data()[0].size(layout.pointer_size())
    };
    assert_eq!(size(BIG), 16);
    assert_eq!(size(DataLayout::new(ByteOrder::Little, 8, 16)), 24);
}

/// Whether `%a` and `%b` share their bytes. `+a` starts a lifetime, and `-a` ends it.
fn share(body: &str) -> bool {
    let word = |word: &str| match word.split_at(1) {
        ("+", name) => format!("call void @llvm.lifetime.start.p0(i64 4, ptr %{name})"),
        ("-", name) => format!("call void @llvm.lifetime.end.p0(i64 4, ptr %{name})"),
        _ => word.into(),
    };
    let module = load(format!(
        "declare void @llvm.lifetime.start.p0(i64, ptr) declare void @llvm.lifetime.end.p0(i64, ptr)
         declare void @twice() returns_twice
         define void @f(i1 %c, ptr %p) {{ %a = alloca i32 %b = alloca i32 {} ret void }}",
        body.split(' ').map(word).collect::<Vec<_>>().join(" ")
    ));
    let kinds: Vec<_> = module.unwrap().functions()[0].slots().map(|(_, slot)| slot.kind).collect();
    kinds[0] == kinds[1] && kinds[0] != SlotKind::Local
}

#[test]
fn slots_share_only_if_never_live_together() {
    assert!(share("+a -a +b -b"));
    assert!(share("br i1 %c, label %x, label %y x: +a ret void y: +b"));
    assert!(!share("+a +b -a -b"));
    assert!(!share("+a -a"), "a slot with no marker is always live");
    assert!(!share("+a br i1 %c, label %x, label %y x: -a br label %y y: +b"));
    assert!(!share("br label %x x: +a -a +b br i1 %c, label %x, label %y y: -b"));
    assert!(!share("+a -a +p +b -b"), "the marker on %p may be for %a");
    assert!(!share("+a call void @twice() -a +b -b"));
}
