//! Bad, excessive and unsupported input gets its place and cause; odd spellings change nothing.

mod common;

use common::{BIG, load};
use tombolo_ir::Interpreter;
use tombolo_llvm::ErrorKind;

const CLEAN: &str = "\
@input = global i32 20, align 4
define i32 @twice(i32 %x) noinline {
  %r = shl i32 %x, 1
  ret i32 %r
}
define i32 @main() {
entry:
  %a = load volatile i32, ptr @input, align 4
  br label %test
test:
  %b = add i32 %a, 1
  %c = icmp sgt i32 %b, 10
  br i1 %c, label %big, label %join
big:
  %d = call i32 @twice(i32 %b)
  br label %join
join:
  %merged = phi i32 [ %d, %big ], [ %b, %test ]
  ret i32 %merged
}
";

fn edit(old: &str, new: &str) -> String {
    assert!(CLEAN.contains(old), "{old}");
    CLEAN.replace(old, new)
}

/// `^` marks the place of the error.
fn assert_refused(text: &str, cause: &str) {
    let (offset, message) = load(text.replace('^', "")).expect_err(text);
    assert!(message.contains(cause), "{text}\n{message}");
    assert_eq!(Some(offset), text.find('^'), "{text}\n{message}");
}

#[test]
fn malformed_functions() {
    for (old, new, cause) in [
        ("add i32 %a", "add i32 ^%nowhere", "%nowhere is not defined"),
        ("label %big", "label ^%nowhere", "%nowhere is not defined"),
        ("call i32 @twice", "call i32 ^@nowhere", "@nowhere is not defined"),
        ("add i32 %a", "add i64 ^%a", "%a has the type i32, but is used as i64"),
        ("add i32 %a", "add i32 ^%test", "%test is a block"),
        ("label %big", "label ^%a", "%a is a value"),
        ("add i32", "^frobnicate i32", "`frobnicate` is not an opcode"),
        ("ret i32 %merged", "ret ^i8 0", "expected the type i32, found i8"),
        ("  ret i32 %merged\n", "^", "expected a terminator"),
        ("ret i32 %merged", "^ret i32 %d", "dominate"),
        ("add i32 %a", "add i32 ^%b", "%b is defined in terms of itself"),
        ("%b = add i32 %a, 1", "%b = bitcast i32 ^%b to i32", "in terms of itself"),
        ("%merged = phi i32 [ %d, %big ], ", "^%merged = phi i32 ", "%merged lacks an input"),
        ("%merged = phi i32 ", "^%merged = phi i32 [ 0, %entry ], ", "does not lead here"),
        ("%merged = phi i32 ", "^%merged = phi i32 [ 0, %big ], ", "two different inputs"),
        ("ret i32 %merged", "%x = add i8 1, 1 ^%y = phi i8", "start of a block"),
        ("ret i32 %merged", "^br label %entry", "entry"),
        ("%c =", "^%b = add i32 %a, 2 %c =", "%b is defined twice"),
        (
            "br label %test",
            "^switch i32 %a, label %test [ i32 1, label %test i32 1, label %test ]",
            "duplicate",
        ),
        ("20, align 4", "20, align ^3", "alignment"),
        ("20, align 4", "20 ^junk", "found `junk`"),
    ] {
        assert_refused(&edit(old, new), cause);
    }
}

#[test]
fn malformed_files() {
    for (text, cause) in [
        ("define void @f() ^{ ret", "end of the file"),
        ("@s = constant [2 x i8] c^\"a", "end of the file"),
        ("@s = constant [2 x i8] ^c\"a\"", "1 bytes, not 2"),
        ("@f = global i8 0 declare void ^@f()", "@f is defined twice"),
        ("%T = type { ^%T }", "%T is recursive"),
        ("%T = type opaque @g = global ^%T undef", "has no size"),
        ("@g = global float ^0.1", "no float"),
        ("@g = global float ^0x47F0000000000000", "no float"),
        ("@g = global half ^0x3E60000000000000", "no float"),
        ("@g = thread_local(^quick) global i8 0", "expected a model"),
        ("^target datalayout = \"e-p:32:32\"", "little-endian with 32-bit pointers, but"),
        ("^target datalayout = \"E\"", "64-bit pointers, but"),
    ] {
        assert_refused(text, cause);
    }
    assert!(load(b"BC\xc0\xde\x35\x14").unwrap_err().1.contains("bitcode"));
    assert!(load(b"\xff\xfes\0o\0").unwrap_err().1.contains("expected a top-level entity"));
}

fn assert_kind(text: &str, kind: ErrorKind, cause: &str) {
    let error = tombolo_llvm::read(text, &BIG).expect_err(cause);
    assert!(error.kind() == kind && error.to_string().contains(cause), "{cause}: {error}");
}

#[test]
fn limits() {
    let nest = |open: &str, core: &str, close: &str| {
        [&open.repeat(100_000), core, &close.repeat(100_000)].concat()
    };
    let chain: String = (0..1000).map(|i| format!("%T{} = type {{ %T{i} }} ", i + 1)).collect();
    let doubling: String =
        (0..99).map(|i| format!("%T{} = type [1 x {{ %T{i}, %T{i} }}] ", i + 1)).collect();
    let reversed: String = (0..1000).map(|i| format!("%T{i} = type {{ %T{} }} ", i + 1)).collect();
    for (text, cause) in [
        (format!("@g = global {} undef", nest("[1 x ", "i32", "]")), "nested"),
        (format!("@g = global {} undef", nest("{ ", "i32", " }")), "nested"),
        (
            format!("@g = global ptr {}", nest("getelementptr (i8, ptr ", "@g", ", i32 1)")),
            "nested",
        ),
        (format!("%T0 = type {{}} {chain}"), "nested"),
        (format!("{reversed} %T1000 = type {{}}"), "nested"),
        (format!("@g = global [{} x i32] undef", 1_u64 << 62), "@g"),
        (format!("@g = global i8 0, align {}", 1_u64 << 40), "alignment"),
        ("@g = global i99999999 0".into(), "width"),
        (format!("%T0 = type i8 {doubling} define void @f(%T99 %x) {{ ret void }}"), "…"),
        ("define void @f() { alloca [8589934592 x i8] ret void }".into(), "large"),
        ("define void @f([100000 x i8] %x) { ret void }".into(), "large"),
    ] {
        assert_kind(&text, ErrorKind::Limit, cause);
    }
}

#[test]
fn what_is_unsupported_is_named() {
    let body =
        |line| format!("declare void @llvm.odd() define void @f(ptr %p) {{ {line} ret void }}");
    for (text, cause) in [
        (body("load <4 x bfloat>, ptr %p"), "vector type <4 x bfloat>"),
        (body("load <vscale x 4 x i32>, ptr %p"), "scalable"),
        (body("load { i8, bfloat }, ptr %p"), "bfloat"),
        (body("load i8, ptr addrspace(1) null"), "address space"),
        (body("load i8, i8* null"), "typed pointer"),
        (body("call void asm \"${:private}\", \"\"()"), "${:private}"),
        (body("call i32 asm \"\", \"=r,r\"()"), "constraints"),
        (body("callbr void asm \"bra ${0:l}\", \"!i\"() to label %a [label %a] a:"), "asm goto"),
        (body("invoke void %p() to label %a unwind label %b"), "invoke"),
        (body("call preserve_mostcc void %p()"), "preserve_mostcc"),
        (body("call void %p(i32 inreg 0)"), "inreg"),
        (body("call void %p() [ \"kcfi\"(i32 1) ]"), "bundle"),
        (body("call void @llvm.odd()"), "@llvm.odd"),
        ("@g = global i8 ptrtoint (ptr @g to i8)".into(), "no linker"),
        ("@g = ifunc void (), ptr @g".into(), "ifunc"),
        ("define void @f() \"signal\" { ret void }".into(), "signal"),
        ("define void @f() #0 { ret void } attributes #0 = { safestack }".into(), "safestack"),
        ("attributes #0 = { novel }".into(), "novel"),
    ] {
        assert_kind(&text, ErrorKind::Unsupported, cause);
    }
}

#[test]
fn spelling_does_not_matter() {
    let (variable, functions) = CLEAN.split_once('\n').unwrap();
    for text in [
        edit("\n", "\r\n"),
        edit("\n", " "),
        edit(" ", "\t"),
        edit(", ", ","),
        edit("\n", " ; \"unclosed, } { define 日本語 \\\n") + "; no newline",
        format!("\u{feff}{}", CLEAN.trim_end()),
        edit("%merged", "%\"größe; 値\"")
            .replace("%big", "%\"\\E5\\A4\\A7\"")
            .replace("big:", "\"大\":"),
        edit("call i32 @twice", "call i32 @\"tw\\69ce\""),
        edit("%a", "%4000000000").replace("%d", "%00000012"),
        format!("{functions}{variable}"),
    ] {
        assert_eq!(
            load(&text).map(|it| it.to_string()),
            load(CLEAN).map(|it| it.to_string()),
            "{text}"
        );
    }
}

#[test]
fn unreachable_code_may_use_its_own_results() {
    let dead = "dead: %self = add i32 %self, 1
        %p = getelementptr i8, ptr %q, i32 0 %q = getelementptr i8, ptr %p, i32 0
        store i32 %self, ptr %p br label %join
        join:";
    let module = load(edit("join:", dead).replace("%test ]", "%test ], [ %self, %dead ]")).unwrap();
    assert_eq!(Interpreter::new(&module, &BIG).unwrap().call("main", &[]), Ok(vec![Some(42)]));
    assert_eq!(load("").unwrap().to_string(), "tir 1\n");
}
