//! The text form: what it prints, what it forgives and what it refuses.

use tombolo_ir::text::parse;
use tombolo_ir::{
    Block, Edge, Function, Interpreter, Op, Sig, Signature, Symbol, Type, Value, Verifier,
};
use tombolo_target::{ByteOrder, DataLayout};

const EVERYTHING: &str = include_str!("everything.tir");

#[test]
fn every_construct_prints_as_it_was_read() {
    let module = parse(EVERYTHING).unwrap();
    Verifier::new(4).module(&module).unwrap();
    assert_eq!(module.to_string(), EVERYTHING);
}

#[test]
fn the_manuals_examples_are_valid() {
    let blocks = include_str!("../../../docs/ir.md").split("```").skip(1).step_by(2);
    let examples: Vec<_> = blocks.filter(|block| block.contains("func @")).collect();
    assert_eq!(examples.len(), 3);
    for example in examples {
        Verifier::new(4).module(&parse(example.strip_prefix("text").unwrap()).unwrap()).unwrap();
    }
}

#[test]
fn floats_of_every_width_print_as_the_same_bits() {
    for (ty, bits) in [("f16", 16), ("f128", 128)] {
        let numbers =
            (0..300_u128).map(|it| it.wrapping_mul(0x9e37_79b9_7f4a_7c15_f39c_c060_5ced_c835));
        let edges =
            [1, 1 << 63, 1 << 127, 0x7fff << 112, u128::MAX].map(|it: u128| it << (128 - bits));
        for number in numbers.chain(edges).map(|it| it >> (128 - bits)) {
            let module = parse(format!("func @f() -> {ty} {{ return {number:#x} }}")).unwrap();
            let again = parse(module.to_string()).unwrap();
            let results = Interpreter::new(&again, &DataLayout::new(ByteOrder::Big, 4, 4))
                .unwrap()
                .call("f", &[]);
            assert_eq!(results, Ok(vec![Some(number.cast_signed())]), "{module}");
        }
    }
}

#[test]
fn line_ends_blanks_and_comments_do_not_matter() {
    for variant in [
        EVERYTHING.replace('\n', "\r\n"),
        EVERYTHING.replace('\n', "\r"),
        EVERYTHING.replace('\n', " \t; \"größe }\n\n"),
        EVERYTHING.replace("    ", "\t"),
        format!("\u{feff}{}", EVERYTHING.trim_end()),
        EVERYTHING.replace("tir 1\n", ""),
    ] {
        assert_eq!(parse(variant).unwrap().to_string(), EVERYTHING);
    }
}

#[test]
fn addresses_may_be_integers_once_legal() {
    let text = "tir 1\n\nfunc @f(v0: i32) -> i32 {\n    slot0 = slot 4, align 4, outgoing\n    \
                v1 = add v0, @f+4\n    store i32 slot0, v1, align 4\n    return routine @g\n}\n";
    let module = parse(text).unwrap();
    assert_eq!(module.to_string(), text);
    Verifier::new(4).legalized().module(&module).unwrap();
    assert!(Verifier::new(4).module(&module).is_err());
    assert!(Verifier::new(8).legalized().module(&module).is_err());
}

/// In each text, `^` marks the place of the error.
#[test]
fn errors_give_their_place_and_cause() {
    for (text, cause) in [
        ("tir ^2", "version 2"),
        ("^fn @f() {}", "expected one of func"),
        ("func @f() { return }\ndata ^@f { }", "@f is already defined"),
        ("data @x { ^\"abc }", "not closed"),
        ("data @x { ^i8 256 }", "not a value of type i8"),
        ("data @x align ^3 { }", "power of two"),
        ("func @f() {\n return\n^", "the end of the file"),
        ("func @f() { jump ^nowhere }", "no block named nowhere"),
        ("func @f() { v0 = ^frobnicate 1 }", "no operation `frobnicate`"),
        ("func @f() { v0 = add ^1, 2 }", "as in `i32 1`"),
        ("func @f() { v0 = ^load null }", "as in `load.i32`"),
        ("func @f(%a: i8) { %b = add %a, ^%c }", "%c is not defined"),
        ("func @f(%a: i8) { %b = add %a, ^-129 }", "not a value of type i8"),
        ("func @f(%a: i8) { ^%a = add %a, 1 }", "%a is already defined"),
        ("func @f(%a: i8) { %b = abs ^i16 %a }", "has type i8, not i16"),
        ("func @f(%a: i8) { ^%b = sadd_overflow %a, 1 }", "2 results"),
        ("func @f(%a: ptr) { %b = load.i8 ^%a+1 }", "not a slot"),
        ("func @f(%a: i8x2) { %b = add %a, ^<1, 2, 3> }", "a type such as `i32x3`"),
        ("func @f(%a: i8x2) { %b = add %a, <1, ^256> }", "not a value of type i8"),
        ("func @f(%a: ^i8x0) { }", "expected a type"),
        ("func @f(%a: f16) { %b = fadd %a, ^1e }", "not a value of type f16"),
        ("func @f() { trap_with ^65536 }", "too large"),
        ("func @f() { asm \"\", ^inout \"r\" }", "expected one of out"),
        ("func @f(%a: i8) { home node0 in ^%a }", "in or behind a slot"),
        ("debug ^node1 = block", "counts up from 0"),
        ("debug node0 = block ^colour 3", "no field `colour`"),
    ] {
        let error = parse(text.replace('^', "")).unwrap_err();
        assert!(error.to_string().contains(cause), "{text}: {error}");
        assert_eq!(Some(error.offset()), text.find('^'), "{text}: {error}");
    }
}

#[test]
fn damaged_text_gives_an_error_or_a_module_that_prints() {
    let mut accepted = 0;
    for at in 0..EVERYTHING.len() {
        let text = [&EVERYTHING[..at], &EVERYTHING[at + 1..]].concat();
        if let Ok(module) = parse(&text) {
            let printed = module.to_string();
            if Verifier::new(4).module(&module).is_ok() {
                assert_eq!(parse(&printed).unwrap().to_string(), printed);
                accepted += 1;
            }
        }
    }
    assert!(accepted > 100);
}

#[test]
fn broken_functions_print() {
    let mut function = Function::new(Symbol::new(7), Signature::default());
    let (entry, stray) = (function.entry(), Value::new(99));
    function.append(entry, Op::Call(Sig::new(3)), &[stray], &[Type::I8]);
    function.append(entry, Op::Jump, &[], &[]);
    function.set_edges(entry, [Edge::new(Block::new(5), &[stray])]);
    assert_eq!(
        function.to_string(),
        "func @symbol7() {\n    v0 = call.i8 %missing.v99\n    jump block5(%missing.v99)\n}\n"
    );
}
