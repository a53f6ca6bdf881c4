use tombolo_expr::Binary::{Add, Less, Multiply, Subtract};
use tombolo_expr::*;

use crate::{LAYOUT, assert_gives, build, define, each_engine, structure};

/// Passes a value through memory, so that lowering knows no more of it than its type.
fn hidden(a: &mut Arena, value: Expr) -> Expr {
    let field = build!(a.field(a.type_of(value).unwrap(), value));
    build!(a.load(a.alloc(Region::Stack, field)))
}

/// Adds to a counter, and gives what it held before.
fn bump(a: &mut Arena, counter: impl IntoExpr + Copy, by: impl IntoExpr) -> Expr {
    let old = build!(a.variable("old", a.load(counter)));
    let store = build!(a.store(counter, a.binary(Add, old, by)));
    build!(a.let_in(old, a.sequence([store], old)))
}

fn allocates(a: &mut Arena) -> bool {
    a.lower(&LAYOUT).unwrap().symbols().find("malloc").is_some()
}

#[test]
fn abstraction_functions_nest_and_a_known_one_is_called_directly() {
    let a = &mut Arena::new();
    let [n, x, y] = ["n", "x", "y"].map(|name| a.parameter(name, Type::I32));
    let difference = build!(a.binary(Multiply, a.binary(Subtract, x, y), n));
    let partial = build!(
        a.variable("partial", build!(a.apply(a.procedure([x, y], Type::I32, difference), 10)))
    );
    let sum = build!(a.binary(Add, a.invoke(partial, [3]), a.invoke(partial, [9])));
    let body = a.let_in(partial, sum);
    assert_gives(a, (&[n], body), (5,), 40);
    assert!(!allocates(a));
}

#[test]
fn abstraction_let_runs_once_and_if_runs_one_arm() {
    let a = &mut Arena::new();
    let counter = a.declare_variable("counter", Type::I32);
    build!(a.define(counter, a.field(Type::I32, 5)));
    let x = build!(a.variable("x", bump(a, counter, 1)));
    let choice =
        build!(a.if_then_else(a.binary(Less, x, x), bump(a, counter, 100), bump(a, counter, 10)));
    let body = build!(a.let_in(x, build!(a.sequence([choice], a.load(counter)))));
    assert_gives(a, (&[], body), (), 16);
}

#[test]
fn abstraction_self_functions_bind_the_object_itself() {
    let a = &mut Arena::new();
    let me = build!(a.self_variable("me", a.procedure_type([Type::I32], Type::I32)));
    let n = a.parameter("n", Type::I32);
    let smaller = build!(a.invoke(a.self_apply(me), [a.binary(Subtract, n, 1)]));
    let product = build!(a.if_then_else(a.binary(Less, n, 2), 1, a.binary(Multiply, n, smaller)));
    let factorial = build!(a.self_function(me, a.procedure([n], Type::I32, product)));
    let body = build!(a.invoke(a.self_apply(factorial), [10]));
    define(a, "factorial", &[], body);
    each_engine(a, |instance| {
        assert_eq!(instance.call::<i32>("factorial", ()).unwrap(), 3_628_800)
    });
}

#[test]
fn use_apply_runs_no_code_and_call_runs_it_each_time() {
    for is_hidden in [false, true] {
        let a = &mut Arena::new();
        let (counter, by) =
            (a.declare_variable("counter", Type::I32), a.parameter("by", Type::I32));
        a.define(counter, 0);
        let function = build!(a.procedure([by], Type::I32, bump(a, counter, by)));
        let function = if is_hidden { hidden(a, function) } else { function };
        let (unused, code) =
            (a.apply(function, 1000), build!(a.variable("code", a.apply(function, 7))));
        let calls = build!(a.sequence([unused, a.call(code), a.call(code)], a.load(counter)));
        let body = a.let_in(code, calls);
        assert_gives(a, (&[], body), (), 14);
    }
}

#[test]
fn use_partial_applications_outlive_their_maker() {
    let a = &mut Arena::new();
    let pair = structure(a, "Pair", &[("tag", Type::U8), ("weight", Type::F64)]);
    let (start, step, scale) = (
        a.parameter("start", Type::I32),
        a.parameter("step", Type::I8),
        a.parameter("scale", pair),
    );
    let cell = build!(a.variable("cell", build!(a.alloc(Region::Heap, a.field(Type::I32, start)))));
    let count = build!(a.cast(
        Cast::ToFloat,
        Type::F64,
        build!(a.expr({
            let wide = a.cast(Cast::Extend, Type::I32, step);
            bump(a, cell, wide)
        }))
    ));
    let weighed =
        build!(a.binary(Multiply, count, build!(a.dot(scale, a.member(pair, "weight").unwrap()))));
    let made = build!(a.let_in(cell, a.procedure([scale, step], Type::F64, weighed)));
    let ty = a.type_of(made).unwrap();
    let maker = a.declare_function("maker", [Type::I32], ty);
    build!(a.define(maker, a.procedure([start], ty, made)));

    let half = build!(a.record(pair, [a.expr(1_u8), a.expr(0.5)]));
    let counter = build!(a.variable("counter", build!(a.apply(a.invoke(maker, [100]), half))));
    let calls = build!(
        a.sequence([a.invoke(counter, [-3_i8]), a.invoke(maker, [0])], a.invoke(counter, [0_i8]))
    );
    let body = a.let_in(counter, calls);
    assert_gives(a, (&[], body), (), 48.5);
}

#[test]
fn use_functions_without_code_and_captures_through_several_levels() {
    let a = &mut Arena::new();
    let [n, x, y] = ["n", "x", "y"].map(|name| a.parameter(name, Type::I32));
    let doubled = build!(a.variable("doubled", a.binary(Add, x, x)));
    let inner =
        build!(a.function(y, build!(a.binary(Subtract, a.binary(Multiply, doubled, y), n))));
    let outer = build!(a.function(x, a.let_in(doubled, inner)));
    let (unknown, other) = (hidden(a, outer), build!(a.function(x, a.function(y, 0))));
    let chosen = build!(a.if_then_else(a.binary(Less, 0, n), outer, other));
    let [first, second, third] =
        [outer, unknown, chosen].map(|it| build!(a.apply(a.apply(it, 3), 7)));
    let body = build!(a.binary(Add, first, a.binary(Add, second, third)));
    assert_gives(a, (&[n], body), (2,), 120);
}

#[test]
fn use_self_apply_delegates_and_project_picks_a_slot() {
    let a = &mut Arena::new();
    let method = a.code_type(Type::I32);
    let shape = structure(a, "Shape", &[("sides", Type::I32), ("angles", method)]);
    let [sides, angles] = ["sides", "angles"].map(|name| a.member(shape, name).unwrap());
    let [me, child] = ["me", "child"].map(|name| a.self_variable(name, shape));
    let own_sides = build!(a.dot(a.self_apply(me), sides));
    let sum = build!(
        a.code(Type::I32, build!(a.binary(Multiply, 180, a.binary(Subtract, own_sides, 2))))
    );
    let triangle = build!(a.variable(
        "triangle",
        build!(a.self_function(me, build!(a.record(shape, [a.expr(3), sum]))))
    ));
    let inherited = build!(a.dot(a.delegate(triangle, child), angles));
    let pentagon = build!(a.self_function(child, build!(a.record(shape, [a.expr(5), inherited]))));
    let [first, second] = [triangle.expr(), pentagon]
        .map(|it| build!(a.call(build!(a.dot(a.self_apply(it), angles)))));
    let body = build!(a.let_in(triangle, a.binary(Subtract, second, first)));
    assert_gives(a, (&[], body), (), 540 - 180);
}

#[test]
fn use_functions_cross_to_and_from_c() {
    let a = &mut Arena::new();
    let printf = a.declare_variadic("printf", [Type::STRING], Type::I32);
    let [x, y] = ["x", "y"].map(|name| a.parameter(name, Type::I32));
    let subtract = build!(a.procedure([x, y], Type::I32, a.binary(Subtract, x, y)));
    let from_ten = a.declare_function("from_ten", [Type::I32], Type::I32);
    build!(a.define(from_ten, a.apply(subtract, 10)));
    let pointer = build!(a.cast(Cast::ObjectToPointer, a.pointer_type(Type::VOID), from_ten));
    let back = build!(a.cast(Cast::None, a.type_of(from_ten).unwrap(), pointer));
    let seven = build!(a.invoke(hidden(a, back), [3]));
    let arguments = [a.expr("%d %d %.1f %s"), seven, a.expr(-1_i8), a.expr(2.5), a.expr("end")];
    let code = arguments.into_iter().fold(a.expr(printf), |applied, it| a.apply(applied, it));
    let body = a.call(code);
    define(a, "print", &[], body);
    each_engine(a, |instance| {
        assert_eq!(instance.call::<i32>("print", ()).unwrap(), 12);
        assert_eq!(instance.take_output(), b"7 -1 2.5 end");
    });
}
