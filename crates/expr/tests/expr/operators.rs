use tombolo::instance::Value;
use tombolo_expr::Binary::*;
use tombolo_expr::*;

use crate::{assert_gives, build, define, each_engine, text};

#[test]
fn operators_have_printable_names() {
    let names = |names: Vec<&str>| names.join(" ");
    assert_eq!(names(Unary::ALL.iter().map(|it| it.name()).collect()), "- ~ !");
    let binary = names(Binary::ALL.iter().map(|it| it.name()).collect());
    assert_eq!(binary, "+ - * / % << >> & ^ | == != < <= <=> && ||");
    let casts = names(Cast::ALL.iter().map(|it| it.name()).collect());
    assert_eq!(casts, "cast extend truncate to_float to_int to_pointer");
}

/// Checks each operator that takes `$ty` against Rust's own, on every pair of the numbers.
macro_rules! check {
    ($name:ident, $ty:expr, $numbers:expr, |$x:ident, $y:ident| $($operator:ident => $expected:expr),*) => {
        #[test]
        fn $name() {
            let a = &mut Arena::new();
            let [x, y] = ["x", "y"].map(|name| a.parameter(name, $ty));
            $(
                let body = a.binary($operator, x, y);
                define(a, stringify!($operator), &[x, y], body);
            )*
            each_engine(a, |instance| {
                for ($x, $y) in $numbers.into_iter().flat_map(|x| $numbers.map(|y| (x, y))) {$(
                    if let Some(expected) = $expected.map(Value::from) {
                        let found: Vec<Value> = instance.call(stringify!($operator), ($x, $y)).unwrap();
                        assert_eq!(format!("{found:?}"), format!("{:?}", [expected]), "{} {} {}", $x, $operator, $y);
                    }
                )*}
            });
        }
    };
}

macro_rules! check_integers {
    ($name:ident, $ty:expr, $numbers:expr) => {
        check!($name, $ty, $numbers, |x, y|
            Add => Some(x.wrapping_add(y)), Subtract => Some(x.wrapping_sub(y)),
            Multiply => Some(x.wrapping_mul(y)), Divide => x.checked_div(y), Remainder => x.checked_rem(y),
            ShiftLeft => u32::try_from(y).ok().and_then(|y| x.checked_shl(y)),
            ShiftRight => u32::try_from(y).ok().and_then(|y| x.checked_shr(y)),
            And => Some(x & y), Xor => Some(x ^ y), Or => Some(x | y),
            Equal => Some(x == y), NotEqual => Some(x != y), Less => Some(x < y), LessOrEqual => Some(x <= y),
            Compare => Some(x.cmp(&y) as i32)
        );
    };
}

check_integers!(operators_on_signed_integers, Type::I64, [0, 3, -7, i64::MIN, i64::MAX]);
check_integers!(operators_on_unsigned_integers, Type::U8, [0_u8, 3, 7, 128, 255]);
check!(operators_on_floats, Type::F32, [0.0, -1.5, 4.0, f32::NAN], |x, y|
    Add => Some(x + y), Subtract => Some(x - y), Multiply => Some(x * y), Divide => Some(x / y),
    Remainder => Some(x % y), Equal => Some(x == y), NotEqual => Some(x != y), Less => Some(x < y),
    LessOrEqual => Some(x <= y), Compare => Some(x.partial_cmp(&y).map_or(2, |it| it as i32))
);
check!(operators_on_bools, Type::BOOL, [false, true], |x, y|
    LogicalAnd => Some(x && y), LogicalOr => Some(x || y), Xor => Some(x ^ y), Less => Some(!x & y)
);

#[test]
fn operators_with_one_operand_and_casts() {
    let a = &mut Arena::new();
    let pointer = a.pointer_type(Type::I32);
    let cases = [
        (a.unary(Unary::Negate, 5), Value::from(-5)),
        (a.unary(Unary::Negate, 1.5), (-1.5).into()),
        (a.unary(Unary::Complement, 1_u8), 254.into()),
        (a.unary(Unary::Not, false), true.into()),
        (a.binary(ShiftRight, -256_i64, 4_u8), (-16).into()),
        (a.cast(Cast::None, Type::U16, -1_i16), 65535.into()),
        (a.cast(Cast::None, Type::I32, 1.0_f32), 0x3f80_0000.into()),
        (a.cast(Cast::Extend, Type::U64, -1_i8), (-1).into()),
        (a.cast(Cast::Extend, Type::I32, 255_u8), 255.into()),
        (a.cast(Cast::Extend, Type::I32, true), 1.into()),
        (a.cast(Cast::Extend, Type::F64, 0.1_f32), 0.1_f32.into()),
        (a.cast(Cast::Truncate, Type::I8, 0x180), (-128).into()),
        (a.cast(Cast::Truncate, Type::F32, 0.1), 0.1_f32.into()),
        (a.cast(Cast::ToFloat, Type::F64, u32::MAX), 4_294_967_295.0.into()),
        (a.cast(Cast::ToFloat, Type::F64, -1), (-1.0).into()),
        (a.cast(Cast::ToInt, Type::U8, 200.9), 200.into()),
        (
            build!(a.cast(Cast::ToInt, Type::U8, a.cast(Cast::None, pointer, 0x1234_u16))),
            0x34.into(),
        ),
        (build!(a.load(a.cast(Cast::ObjectToPointer, pointer, 6))), 6.into()),
    ];
    cases
        .iter()
        .enumerate()
        .for_each(|(index, &(body, _))| define(a, &format!("f{index}"), &[], body));
    each_engine(a, |instance| {
        for (index, &(_, expected)) in cases.iter().enumerate() {
            assert_eq!(
                instance.call::<Vec<_>>(&format!("f{index}"), ()).unwrap(),
                [expected],
                "{index}"
            );
        }
    });
}

#[test]
fn operators_do_not_short_circuit_and_greater_swaps_but_keeps_the_order() {
    let a = &mut Arena::new();
    let [x, y] = ["x", "y"].map(|name| a.parameter(name, Type::I32));
    let swapped = [a.greater(x, y), a.greater_or_equal(x, y)];
    assert_eq!(swapped.map(|it| text(a, it)), ["y < x", "y <= x"]);

    let log = a.declare_variable("log", Type::I32);
    a.define(log, 0);
    let [first, second, third] = [1, 2, 3].map(|digit| {
        let shifted = build!(a.binary(Multiply, a.load(log), 10));
        build!(a.sequence([build!(a.store(log, a.binary(Add, shifted, digit)))], digit))
    });
    let both = build!(a.binary(LogicalAnd, a.greater(first, second), a.greater(third, 0)));
    let body = build!(a.if_then_else(both, -1, a.load(log)));
    assert_gives(a, (&[], body), (), 123);
}

#[test]
fn operators_act_on_each_lane_of_a_vector() {
    let a = &mut Arena::new();
    let (ty, x) = (a.vector_type(Type::I16, 4).unwrap(), a.parameter("x", Type::I16));
    let lanes = [a.expr(1_i16), x.expr(), a.expr(3_i16), a.expr(4_i16)];
    let product = build!(a.binary(Multiply, a.record(ty, lanes), a.record(ty, [2_i16; 4])));
    let is_less = build!(a.binary(Less, product, a.record(ty, [5_i16; 4])));
    let lane = build!(a.load(a.array_index(product, 1)));
    let body = build!(a.if_then_else(build!(a.load(a.array_index(is_less, 1))), lane, 0_i16));
    assert_gives(a, (&[x], body), (-9,), -18_i16);
}
