//! One broken module for each rule of the verifier.

use tombolo_ir::text::parse;
use tombolo_ir::{
    Block, Data, DataItem, Def, Edge, Fault, Function, Module, Op, Sig, Slot, Symbol, Type, Value,
    Verifier,
};

fn assert_refused(text: &str, cause: &str) {
    let module = parse(text).unwrap_or_else(|error| panic!("{text}: {error}"));
    let error = Verifier::new(4).module(&module).expect_err(text);
    assert!(error.to_string().contains(cause), "{text}: {error}");
    assert!(error.position().offset().is_some(), "{text}: {error}");
}

#[test]
fn instructions_keep_to_their_types() {
    for (line, cause) in [
        ("add %i, %b", "operand 2 is i8, but must be i32"),
        ("add.i8 %i, %i", "result 1 is i8, but must be i32"),
        ("add %i", "number of operands is 1"),
        ("add %p, %p", "expected an integer, found ptr"),
        ("fadd %i, %i", "expected a float"),
        ("icmp eq %f, %f", "an integer or a pointer"),
        ("select %b, %i, %i", "must be i1"),
        ("byte_swap %b", "even number of bytes"),
        ("zext.i32 %i", "wider"),
        ("trunc.i32 %i", "narrower"),
        ("fconvert.f32 %f", "another width"),
        ("bitcast.i64 %f", "same width"),
        ("bitcast.ptr %i", "same width"),
        ("sext_low %i, bits 32", "not all"),
        ("wide_add %b, %b", "as wide as a pointer"),
        ("wide_cmp eq %i, %i, %i", "must be 4"),
        ("load.i32 %i", "must be ptr"),
        ("load.i32 i32 @f", "an address to be a pointer"),
        ("load.i32 0x100000000", "fit a pointer"),
        ("load.i32 release %p", "cannot release"),
        ("load.i24 relaxed %p", "atomic access"),
        ("load_signed.i32 %p, bytes 4", "less than the type has"),
        ("atomic add %p, %f", "an integer"),
        ("fence relaxed", "cannot be relaxed"),
        ("mem_copy relaxed %p, %p, 4", "cannot be atomic"),
        ("va_start %p", "not variadic"),
        ("call %i()", "a pointer to call"),
        ("call @g(%f signext)", "an integer"),
        ("call @g(%i by_value(4))", "a pointer to the aggregate"),
        ("call @g(%i, %p result_place(4))", "first parameter"),
        ("call @g(%p by_value(0x80000000))", "too large"),
        ("%a = slot 0x7fffffff\n%c = slot 8", "frame is too large"),
        ("%a = slot 4, align 4, incoming", "only the back end"),
        ("trap", "a terminator ends its block"),
        ("atomic fadd %p, %i", "a float"),
        ("prefetch %p, locality 4", "from 0 to 3"),
        ("thread_local @f", "not thread-local"),
        ("tail_call @g() -> i32\nnext:", "must be those of this function"),
        ("call @g(%i joined)", "nothing comes before"),
        ("intrinsic \"\"", "a name is not empty"),
        ("split.i32 %i", "a float or a vector"),
        ("join.f64 %i", "number of operands is 1, but must be 2"),
        ("asm \"%R1\", in \"r\" %i", "an operand that is not there"),
        ("asm \"\", out \"r\"", "number of results is 0"),
        ("asm \"\", in \"r\" %i, tied 0 %i", "tied to an output"),
        ("asm.i32 \"\", out \"r\", tied 0 %i, tied 0 %i", "no other input"),
        ("asm \"\", read \"m\" %i", "must be ptr"),
        ("asm.i32 \"\", out \"=r\"", "no `=`"),
        ("add %v, %i", "equally many lanes"),
        ("zext.i32x2 %v", "equally many lanes"),
        ("select i1x2 true, %v, %v", "equally many lanes"),
        ("fadd %v, %v", "expected a float, found i8"),
        ("bitcast.i16x4 %v", "same width"),
        ("bitcast.ptrx2 ptrx4 undefined", "no pointers"),
        ("load.i8x4 acquire %p", "a scalar of"),
        ("switch %v, next\nnext:", "an integer"),
        ("extract_lane %i, 0", "a vector"),
        ("insert_lane %v, %i, 0", "operand 2 is i32, but must be i8"),
        ("vector.i8x4 %b, %b", "must be 4"),
        ("shuffle %v, %v, i32x2 <0, 8>", "names lanes"),
        ("%m = zext.i32x4 %v\nshuffle %v, %v, %m", "the mask is a constant"),
        ("reduce fadd %v", "lanes that the operation works on"),
    ] {
        assert_refused(
            &format!("func @f(%i: i32, %b: i8, %f: f32, %p: ptr, %v: i8x4) {{\n{line}\nreturn }}"),
            cause,
        );
    }
}

#[test]
fn control_flow_is_well_formed() {
    for (body, cause) in [
        ("", "terminator"),
        ("abs %i", "terminator"),
        ("return %i", "must be 0"),
        ("start:\n jump start", "entry block"),
        ("branch true, a\n a:\n trap", "number of edges is 1"),
        ("jump a\n a(%x: i8):\n trap", "arguments is 0"),
        ("jump a(%i)\n a(%x: i8):\n trap", "is i32, but must be i8"),
        ("%x = add %i, %x\n trap", "dominate"),
        ("branch true, a, b\n a:\n %x = abs %i\n jump b\n b:\n abs %x\n trap", "dominate"),
        ("jump b\n a:\n %x = abs %i\n jump b\n b:\n abs %x\n trap", "dominate"),
        ("switch %i, a, case 1: a, case 1: a\n a:\n trap", "duplicate case"),
        ("switch %i, a, a\n a:\n trap", "with a case"),
        ("switch %i, a, case %i: a\n a:\n trap", "a case is a number"),
        ("indirect_jump @l, case @f: a\n a:\n trap", "label in this function"),
        ("indirect_jump @l, case @l: a\n a:\n indirect_jump @l, case @l: a", "just one edge"),
    ] {
        assert_refused(&format!("label @l in @f\nfunc @f(%i: i32) {{\n{body}\n}}"), cause);
    }
}

#[test]
fn unreachable_blocks_need_no_dominance() {
    let module = parse("func @f() {\n return\n dead:\n %x = add i8 %x, 1\n jump dead\n}").unwrap();
    assert_eq!(Verifier::new(4).module(&module), Ok(()));
}

#[test]
fn symbols_and_data_are_well_formed() {
    for (text, cause) in [
        ("declare @x internal", "needs a definition"),
        ("declare @\"\"", "not empty"),
        ("alias @a = @b\nalias @b = @a", "cycle"),
        ("alias @a = @elsewhere", "this module defines"),
        ("label @l in @x\ndata @x { }", "in a function"),
        ("func @f() common { trap }", "only data"),
        ("data @x common { i8 1 }", "only zeros"),
        ("data @x { zeros 0xffffffffffffffff, zeros 2 }", "too large"),
        ("data @x { i32 @x - @elsewhere }", "distance"),
        ("data @x { }\nconstructor @x", "is a function"),
    ] {
        assert_refused(text, cause);
    }
}

/// The fault found after an edit that no text could make.
fn fault_after(edit: impl FnOnce(&mut Module)) -> Fault {
    let mut module = parse("func @f(v0: ptr) -> ptr {\n v1 = offset v0, 1\n return v1 }").unwrap();
    edit(&mut module);
    Verifier::new(4).module(&module).unwrap_err().fault().clone()
}

fn fault_after_edit(edit: impl FnOnce(&mut Function, Block)) -> Fault {
    fault_after(|module| edit(&mut module.functions_mut().0[0], Block::new(0)))
}

fn fault_of_returning(make: impl FnOnce(&mut Function) -> Value) -> Fault {
    fault_after_edit(|f, entry| {
        let value = make(f);
        f.set_args(f.terminator(entry), &[value]);
    })
}

#[test]
fn stray_ids_are_faults_and_not_panics() {
    let unknown = Fault::Unknown;
    assert_eq!(fault_of_returning(|_| Value::new(9)), unknown("value"));
    assert_eq!(fault_of_returning(|f| f.slot_address(Slot::new(0), 0)), unknown("slot"));
    let stray = Def::Symbol(Symbol::new(9), 0);
    assert_eq!(fault_of_returning(|f| f.constant(Type::PTR, stray)), unknown("symbol"));
    let call = Op::Call(Sig::new(0));
    assert_eq!(
        fault_after_edit(|f, entry| f.set_op(f.insts(entry)[0], call)),
        unknown("signature")
    );
    let edge = Edge::new(Block::new(9), &[]);
    assert_eq!(fault_after_edit(|f, entry| f.set_edges(entry, [edge])), unknown("block"));
}

#[test]
fn everything_is_defined_once() {
    let dropped = fault_after_edit(|f, entry| f.retain_insts(entry, |inst| inst.index() == 1));
    assert!(matches!(dropped, Fault::Undefined(_)));
    let repeated = fault_after_edit(|f, entry| f.push_inst(entry, f.terminator(entry)));
    assert_eq!(repeated, Fault::Redefined("instruction"));
    let twice = fault_after(|module| module.add_function(module.functions()[0].clone()));
    assert_eq!(twice, Fault::Redefined("symbol"));
    let odd = fault_after(|module| {
        let symbol = module.declare("x");
        module.add_data(Data::new(symbol, vec![DataItem::Number { bytes: 3, value: 0 }]));
    });
    assert_eq!(odd, Fault::Rule("a number has 1, 2, 4 or 8 bytes"));
}

#[test]
fn thread_locals_and_handlers_keep_their_rules() {
    for (text, cause) in [
        ("func @f() { load.i8 @x\nreturn }", "no constant"),
        ("data @y { ptr @x }", "no constant"),
        ("func @f() stack_limit(load @x, 1) { return }", "no constant"),
        ("alias @y = @x", "an alias is thread-local"),
        ("func @f() thread_local local_exec { return }", "only data"),
        ("func @f() -> i8 interrupt { return 0 }", "has no results"),
    ] {
        assert_refused(&format!("data @x thread_local local_exec {{ i8 0 }}\n{text}"), cause);
    }
}

#[test]
fn debug_information_has_no_stray_id_and_no_endless_chain() {
    for (text, cause) in [
        ("debug node1 = pointer type node2", "in debug node1: it refers to a debug entry"),
        ("debug node1 = pointer type node0", "not a type"),
        ("debug node1 = struct (node9)", "a debug entry that does not exist"),
        ("debug node1 = block file file1", "a file that does not exist"),
        ("debug node1 = block in node1", "scopes form a cycle"),
        ("debug node1 = struct\ndebug loc0 = file0:1 in node1", "in a function or a block"),
        ("debug loc0 = file0:1 in node0 inlined loc0", "inlined calls form a cycle"),
        ("func @f() { at loc0\nreturn }", "in @f: it refers to a location"),
        ("func @f() debug node1 { return }\ndebug node1 = block", "is no function"),
        ("func @f(%p: ptr) { home node0 behind %p\nreturn }", "only a variable"),
    ] {
        let module = parse(format!("debug file0 = \"a\"\ndebug node0 = function\n{text}")).unwrap();
        let error = Verifier::new(4).module(&module).expect_err(text);
        assert!(error.to_string().contains(cause), "{text}: {error}");
    }
}
