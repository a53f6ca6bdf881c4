//! The builder: constants, variables, structure, calls and data, and that misuse ends in the verifier.

use proptest::prelude::*;
use tombolo_ir::builder::{DataBuilder, Loop, Operand, Variable, by_value, signed, unsigned};
use tombolo_ir::debug::{Encoding, Entry};
use tombolo_ir::interpreter::Cause;
use tombolo_ir::{
    Asm, AsmRole, Block, Builder, Effects, Hints, IntCondition, Interpreter, Layout, Module, Op,
    Signature, Type, Value, Verifier, text,
};
use tombolo_target::{ByteOrder, DataLayout};

const TARGET: DataLayout = DataLayout::new(ByteOrder::Big, 4, 4);

fn run(module: &Module, args: &[i128]) -> Result<Vec<Option<i128>>, Cause> {
    let mut interpreter =
        Interpreter::new(module, &TARGET).unwrap_or_else(|it| panic!("{it}\n{module}"));
    interpreter.call("f", args).map_err(|stop| stop.cause().clone())
}

fn build(body: impl FnOnce(&mut Builder<'_>)) -> Module {
    let mut module = Module::new();
    let mut f = Builder::new(&mut module, "f", Signature::new([Type::I8, Type::F32], [Type::I64]));
    body(&mut f);
    f.finish();
    module
}

#[test]
fn numbers_take_the_type_of_their_place() {
    let module = build(|f| {
        let (exit, [result]) = f.block([Type::I64]);
        let byte = f.param(0);
        f.with(Hints::NO_SIGNED_WRAP).sub(3, byte);
        f.fmul(f.param(1), 2);
        let callee = f.symbol("g");
        let [address] = f.call(callee, (1_u16, 0.5), [Type::PTR]);
        f.store(address, 7_i64);
        f.switch(f.param(0), (exit, -1), [(255, (exit, 2))]);
        f.switch_to(exit);
        f.ret(result);
    });
    Verifier::new(4).module(&module).unwrap();
    assert_eq!(
        module.functions()[0].display(module.symbols()).to_string(),
        "func @f(v0: i8, v1: f32) -> i64 {
    v2 = sub nsw 3, v0
    v3 = fmul v1, 2.0
    v4 = call @g(i16 1, f64 0.5) -> ptr
    store v4, i64 7, align 4
    switch v0, block1(-1),
        case -1: block1(2)
block1(v5: i64):
    return v5
}
"
    );
}

#[test]
fn mistakes_are_errors_and_not_panics() {
    type Mistake = fn(&mut Builder<'_>);
    fn foreign() -> Variable {
        let mut module = Module::new();
        Builder::new(&mut module, "g", Signature::default()).variable(Type::I8, 0)
    }
    let mistakes: [(Mistake, &str); 19] = [
        (|f| _ = f.add(f.param(0), f.param(1)), "`add`: operand 2 is f32"),
        (|f| _ = f.add(f.param(0), 1.5), "`add`: operand 2 is f64"),
        (|f| _ = f.add(f.param(2), 1), "`add`: it refers to a value that does not exist"),
        (|f| f.store(Value::new(99), Value::new(98)), "`store`: it refers to a value"),
        (|f| f.jump((Block::new(9), 1)), "`jump`: it refers to a block"),
        (|f| f.switch_to(Block::new(9)), "`switch_to`: it refers to a block"),
        (|f| _ = f.emit(Op::Add, (), &[]), "`add`: an operand is missing"),
        (|f| _ = f.variable(Type::I8, f.param(1)), "`set`: operand 2 is f32, but must be i8"),
        (|f| _ = f.variable(Type::I8, f.param(7)), "`set`: it refers to a value"),
        (|f| _ = f.get(foreign()), "`get`: the variable belongs to another"),
        (|f| f.begin_if(true), "`finish`: an `if`, a loop or a switch has no `end`"),
        (|f| f.if_then(f.param(0), |_| ()), "`branch`: operand 1 is i8"),
        (|f| f.end(), "`end`: there is no"),
        (|f| f.if_else(true, |f| f.begin_else(), |_| ()), "`begin_else`: it belongs in an `if`"),
        (|f| f.if_then(true, |f| f.begin_case(1)), "`begin_case`: it belongs in a switch"),
        (|f| f.begin_step(), "`begin_step`: it belongs in a loop"),
        (|f| _ = f.call_variadic(0, (), f.param(0), []), "`call_variadic`: expected a narrow"),
        (|f| _ = f.shuffle(f.param(0), f.param(0), &[]), "`vector`: expected a vector"),
        (|f| _ = f.asm(Asm::new("%0"), (), []), "`asm`: the template refers to an operand"),
    ];
    for (mistake, cause) in mistakes {
        let module = build(|f| {
            f.set_source("a.toy", 3, 1);
            mistake(f);
            f.ret(0);
        });
        let error = Verifier::new(4).module(&module).unwrap_err();
        assert!(error.to_string().starts_with(&format!("a.toy:3:1: in @f: {cause}")), "{error}");
    }
    let module = build(|f| f.if_then(true, |f| f.ret(0)));
    assert!(Verifier::new(4).module(&module).unwrap_err().to_string().contains("with no `ret`"));
}

/// A statement of a small language, on four variables.
#[derive(Clone, Debug)]
enum Statement {
    Mix(usize, usize),
    Copy(usize, usize),
    If(usize, Vec<Self>, Vec<Self>),
    Repeat(Vec<Self>),
    Switch(usize, Vec<Vec<Self>>),
    /// Each names a loop by how many lie inside it.
    Break(usize),
    Continue(usize),
    Return,
}

fn statements() -> impl Strategy<Value = Vec<Statement>> {
    let leaf = prop_oneof![
        8 => (0..4_usize, 0..4_usize).prop_map(|(to, from)| Statement::Mix(to, from)),
        4 => (0..4_usize, 0..4_usize).prop_map(|(to, from)| Statement::Copy(to, from)),
        2 => (0..2_usize).prop_map(Statement::Break),
        2 => (0..2_usize).prop_map(Statement::Continue),
        1 => Just(Statement::Return),
    ];
    let tree = leaf.prop_recursive(4, 40, 4, |inner| {
        let list = || prop::collection::vec(inner.clone(), 0..4);
        prop_oneof![
            (0..4_usize, list(), list()).prop_map(|(by, yes, no)| Statement::If(by, yes, no)),
            list().prop_map(Statement::Repeat),
            (0..4_usize, prop::collection::vec(list(), 0..4))
                .prop_map(|(by, arms)| Statement::Switch(by, arms)),
        ]
    });
    prop::collection::vec(tree, 1..6)
}

/// Runs statements inside `depth` loops, and gives the one that leaves them early if any does.
fn evaluate(list: &[Statement], values: &mut [i32; 4], depth: usize) -> Result<(), Statement> {
    for statement in list {
        match *statement {
            Statement::Mix(to, from) => {
                values[to] = values[to].wrapping_mul(31) ^ values[from] >> 1
            }
            Statement::Copy(to, from) => values[to] = values[from],
            Statement::If(by, ref yes, ref no) => {
                evaluate(if values[by] & 1 == 1 { yes } else { no }, values, depth)?;
            }
            Statement::Repeat(ref body) => {
                for _ in 0..3 {
                    match evaluate(body, values, depth + 1) {
                        Ok(()) | Err(Statement::Continue(0)) => {}
                        Err(Statement::Break(0)) => break,
                        Err(Statement::Break(more)) => return Err(Statement::Break(more - 1)),
                        Err(Statement::Continue(more)) => {
                            return Err(Statement::Continue(more - 1));
                        }
                        Err(other) => return Err(other),
                    }
                }
            }
            Statement::Switch(by, ref arms) => {
                let number = (values[by] & 3) as usize;
                let arm = arms.get(number).or(arms.last().filter(|_| arms.len() == 3));
                arm.map_or(Ok(()), |arm| evaluate(arm, values, depth))?;
            }
            Statement::Break(which) | Statement::Continue(which) if which >= depth => {}
            _ => return Err(statement.clone()),
        }
    }
    Ok(())
}

fn lower(f: &mut Builder<'_>, list: &[Statement], variables: [Variable; 4], loops: &[Loop]) {
    for statement in list {
        match *statement {
            Statement::Mix(to, from) => {
                let (spread, half) = (f.mul(variables[to], 31), f.ashr(variables[from], 1));
                let mixed = f.xor(spread, half);
                f.set(variables[to], mixed);
            }
            Statement::Copy(to, from) => f.set(variables[to], variables[from]),
            Statement::If(by, ref yes, ref no) => {
                let flag = f.trunc(Type::I1, variables[by]);
                f.if_else(
                    flag,
                    |f| lower(f, yes, variables, loops),
                    |f| lower(f, no, variables, loops),
                );
            }
            Statement::Repeat(ref body) => {
                f.for_range(0, 3, |f, _, this| {
                    lower(f, body, variables, &[&[this], loops].concat())
                });
            }
            Statement::Switch(by, ref arms) => {
                let chooser = f.and(variables[by], 3);
                f.begin_switch(chooser);
                for (number, arm) in (0..).zip(arms) {
                    if number == 2 {
                        f.begin_default()
                    } else {
                        f.begin_case((number, number + 8))
                    }
                    lower(f, arm, variables, loops);
                }
                f.end();
            }
            Statement::Break(which) => {
                loops.get(which).into_iter().for_each(|&it| f.break_from(it))
            }
            Statement::Continue(which) => {
                loops.get(which).into_iter().for_each(|&it| f.continue_with(it));
            }
            Statement::Return => f.ret(variables),
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn structured_programs_compute_what_they_say(list in statements(), mut values: [i32; 4]) {
        let mut module = Module::new();
        let mut f = Builder::new(&mut module, "f", Signature::new([Type::I32; 4], [Type::I32; 4]));
        let variables = [0, 1, 2, 3].map(|index| f.variable(Type::I32, f.param(index)));
        lower(&mut f, &list, variables, &[]);
        f.ret(variables);
        f.finish();
        let found = run(&module, &values.map(i128::from)).unwrap();
        _ = evaluate(&list, &mut values, 0);
        prop_assert_eq!(found, values.map(|value| Some(value.into())));
    }
}

#[test]
fn variables_cross_a_loop_with_two_entries_and_get_no_idle_parameters() {
    let mut module = Module::new();
    let mut f = Builder::new(&mut module, "f", Signature::new([Type::I1], [Type::I32]));
    let [total, constant, unread] = [1, 50, 0].map(|first| f.variable(Type::I32, first));
    let [doubles, adds, exit] = [(); 3].map(|()| f.block([]).0);
    f.branch(f.param(0), doubles, adds);
    for (block, op, other) in [(doubles, Op::Mul, adds), (adds, Op::Add, doubles)] {
        f.switch_to(block);
        let inst = f.emit(op, (total, 2), &[]);
        let next = f.function().result(inst);
        f.set(total, next);
        f.set(unread, next);
        let goes_on = f.icmp(IntCondition::Slt, total, constant);
        f.branch(goes_on, other, exit);
    }
    f.switch_to(exit);
    f.ret(total);
    f.finish();
    assert_eq!([run(&module, &[1]), run(&module, &[0])], [Ok(vec![Some(92)]), Ok(vec![Some(76)])]);
    assert_eq!([doubles, adds, exit].map(|it| module.functions()[0].params(it).len()), [1; 3]);
}

#[test]
fn deep_nests_and_wide_switches_are_built_quickly() {
    const COUNT: i32 = 20_000;
    let mut module = Module::new();
    let mut f = Builder::new(&mut module, "f", Signature::new([Type::I32], [Type::I32]));
    let result = f.variable(Type::I32, 0);
    f.begin_switch(f.param(0));
    for number in 0..COUNT {
        f.begin_case(number);
        let own = f.variable(Type::I32, number);
        f.if_then(true, |f| f.set(result, own));
    }
    f.end();
    (0..COUNT).for_each(|_| f.begin_if(true));
    let doubled = f.add(result, result);
    f.set(result, doubled);
    (0..COUNT).for_each(|_| f.end());
    f.ret(result);
    f.finish();
    assert_eq!(run(&module, &[1234]), Ok(vec![Some(2468)]));
}

#[test]
fn checked_arithmetic_traps_where_rusts_gives_none() {
    type Case = (fn(&mut Builder<'_>, Value, Value) -> Value, fn(i8, i8) -> Option<i8>);
    fn unsigned(result: Option<u8>) -> Option<i8> {
        result.map(u8::cast_signed)
    }
    let cases: [Case; 11] = [
        (|f, a, b| f.sadd_checked(a, b, 9), i8::checked_add),
        (|f, a, b| f.ssub_checked(a, b, 9), i8::checked_sub),
        (|f, a, b| f.smul_checked(a, b, 9), i8::checked_mul),
        (|f, a, b| f.sdiv_checked(a, b, 9), i8::checked_div),
        (|f, a, b| f.srem_checked(a, b, 9), |a, b| (b != 0).then(|| a.wrapping_rem(b))),
        (|f, a, b| f.uadd_checked(a, b, 9), |a, b| unsigned((a as u8).checked_add(b as u8))),
        (|f, a, b| f.usub_checked(a, b, 9), |a, b| unsigned((a as u8).checked_sub(b as u8))),
        (|f, a, b| f.umul_checked(a, b, 9), |a, b| unsigned((a as u8).checked_mul(b as u8))),
        (|f, a, b| f.udiv_checked(a, b, 9), |a, b| unsigned((a as u8).checked_div(b as u8))),
        (|f, a, b| f.urem_checked(a, b, 9), |a, b| unsigned((a as u8).checked_rem(b as u8))),
        (|f, a, b| (f.check_index(a, b, 9), a).1, |a, b| ((a as u8) < b as u8).then_some(a)),
    ];
    let values = [0, 1, -1, 2, 13, i8::MIN, i8::MAX];
    for (index, (build, expected)) in cases.into_iter().enumerate() {
        let mut module = Module::new();
        let mut f = Builder::new(&mut module, "f", Signature::new([Type::I8; 2], [Type::I8]));
        let (a, b) = (f.param(0), f.param(1));
        let result = build(&mut f, a, b);
        f.ret(result);
        f.finish();
        for (a, b) in values.into_iter().flat_map(|a| values.map(|b| (a, b))) {
            let expected = expected(a, b).map(|it| vec![Some(it.into())]).ok_or(Cause::TrapWith(9));
            assert_eq!(run(&module, &[a.into(), b.into()]), expected, "case {index} on {a}, {b}");
        }
    }
}

#[test]
fn calls_follow_c() {
    let (pair, _) = Layout::structure([Layout::of(Type::F32, &TARGET); 2]).unwrap();
    let module = build(|f| {
        let (callee, format, byte) = (f.symbol("g"), f.string("%f"), f.param(0));
        let place = f.call_for_aggregate(callee, (signed(byte), true), pair);
        let unnamed: [Operand; 3] = [f.param(1).into(), unsigned(byte), by_value(place, pair)];
        f.call_variadic(callee, format, unnamed, []);
        f.tail_call(callee, 1);
    });
    Verifier::new(4).module(&module).unwrap();
    assert_eq!(
        module.to_string().split_once("data").unwrap().1,
        r#" @.str.2 private mergeable read_only { "%f\00" }

func @f(v0: i8, v1: f32) -> i64 {
    slot0 = slot 8, align 4
    call @g(slot0 result_place(8, align 4, floats f32), v0 signext, i1 true zeroext)
    v2 = fconvert.f64 v1
    v3 = zext.i32 v0
    call @g(@.str.2, ..., v2, v3, slot0 by_value(8, align 4, floats f32))
    tail_call @g(i32 1) -> i64
}
"#
    );
}

#[test]
fn only_a_tail_call_recurses_without_reaching_the_stack_limit() {
    for (is_tail_call, expected) in [(true, Ok(vec![Some(0)])), (false, Err(Cause::TrapWith(4)))] {
        let mut module = Module::new();
        let limit = module.declare("limit");
        let mut f = Builder::new(&mut module, "f", Signature::new([Type::I32], [Type::I32]));
        f.check_stack(limit, 4);
        f.slot(1 << 20, tombolo_ir::Align::BYTE);
        let is_done = f.icmp(IntCondition::Eq, f.param(0), 0);
        f.if_then(is_done, |f| f.ret(0));
        let (this, less) = (f.symbol("f"), f.sub(f.param(0), 1));
        if is_tail_call {
            f.tail_call(this, less);
        }
        let [result] = f.call(this, less, [Type::I32]);
        f.ret(result);
        f.finish();
        // With pointers of three bytes, the stack holds fewer than eight such frames.
        let mut interpreter =
            Interpreter::new(&module, &DataLayout::new(ByteOrder::Big, 3, 4)).unwrap();
        assert_eq!(interpreter.call("f", &[10]).map_err(|stop| stop.cause().clone()), expected);
    }
}

#[test]
fn data_is_laid_out_as_a_struct_and_loads_as_it_was_given() {
    let odd = Type::int(20).unwrap();
    let types = [
        Type::I8,
        Type::F64,
        odd,
        Type::I128,
        Type::F16,
        Type::vector(Type::I16, 3).unwrap(),
        Type::I1,
    ];
    for target in [TARGET, DataLayout::new(ByteOrder::Little, 8, 16)] {
        let (layout, offsets) = Layout::structure(types.map(|ty| Layout::of(ty, &target))).unwrap();
        let mut module = Module::new();
        let data = DataBuilder::new(&mut module, "data", &target);
        let data = types.into_iter().fold(data, |data, ty| data.integer(ty, -3)).finish();
        assert_eq!(module.data()[0].size(8), layout.size().into());
        assert_eq!(module.symbols()[data].align, layout.align());

        let mut f = Builder::new(&mut module, "f", Signature::returning([types, types].concat()));
        let mut values = Vec::from(types.map(|ty| f.constant(ty, -3)));
        for (ty, offset) in types.into_iter().zip(offsets) {
            let address = f.offset(data, offset);
            values.push(f.load_with(
                tombolo_ir::Access::new(Layout::of(ty, &target).align()),
                ty,
                address,
            ));
        }
        f.ret(values);
        f.finish();
        let results = Interpreter::new(&module, &target).unwrap().call("f", &[]).unwrap();
        assert_eq!(results[..types.len()], results[types.len()..]);
    }
}

#[test]
fn source_positions_and_target_operations_survive_the_text_form() {
    let module = build(|f| {
        f.set_source("a.toy", 3, 1);
        let int = f.module().debug_mut().add(Entry::base("int", Encoding::Signed, 32));
        let slot = f.slot_for(Layout::of(Type::I32, &TARGET));
        f.describe_slot(slot, "count", int);
        let asm =
            Asm::new("mov.l %1, %0").operand(AsmRole::Output, "r").operand(AsmRole::Read, "m");
        let [loaded] = f.asm(asm, slot, [Type::I32]);
        f.set_source("b.toy", 4, 2);
        let [result] = f.intrinsic("widen", Effects::empty(), loaded, [Type::I64]);
        f.ret(result);
    });
    let module = text::parse(module.to_string()).unwrap();
    Verifier::new(4).module(&module).unwrap();
    let (function, debug) = (&module.functions()[0], module.debug());
    let places = function.insts(function.entry()).iter().map(|&inst| {
        let at = debug[function.position(inst).location().unwrap()];
        (&*debug[at.file].name, at.line, debug[at.scope].name.as_deref().unwrap())
    });
    assert_eq!(Vec::from_iter(places), [("a.toy", 3, "f"), ("b.toy", 4, "f"), ("b.toy", 4, "f")]);
    assert_eq!(debug[function.bindings()[0].variable].name.as_deref(), Some("count"));
}
