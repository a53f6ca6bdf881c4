use std::cell::Cell;
use std::rc::Rc;

use tombolo_expr::*;

use crate::{LAYOUT, assert_gives, build, define, each_engine, structure, text};

#[test]
fn value_types_have_a_base_a_size_a_sign_and_lanes() {
    let a = &mut Arena::new();
    let (vector, pointer) = (a.vector_type(Type::I16, 8).unwrap(), a.pointer_type(Type::VOID));
    let pair = structure(a, "Pair", &[("a", Type::U8), ("b", Type::F32)]);
    for (ty, base, size, signed, lanes) in [
        (Type::VOID, Base::Void, Size::Bits0, false, 0),
        (Type::BOOL, Base::Bool, Size::Bits1, false, 0),
        (Type::U8, Base::Int, Size::Bits8, false, 0),
        (Type::I128, Base::Int, Size::Bits128, true, 0),
        (Type::F16, Base::Float, Size::Bits16, true, 0),
        (Type::STRING, Base::String, Size::Bits32, false, 0),
        (pointer, Base::Pointer, Size::Bits32, false, 0),
        (pair, Base::Aggregate, Size::Bits64, false, 0),
        (vector, Base::Int, Size::Bits16, true, 8),
    ] {
        let value_type = a.value_type(ty, &LAYOUT);
        assert_eq!(value_type, ValueType::new(base, size, signed).with_lanes(lanes));
        assert_eq!(a.type_for(value_type), Some(ty).filter(|&ty| ty != pair));
    }
}

#[test]
fn value_types_of_host_types_have_size_0_for_odd_byte_counts() {
    assert_eq!(ValueType::of::<u16>(), ValueType::new(Base::Int, Size::Bits16, false));
    assert_eq!(ValueType::of::<f64>(), ValueType::new(Base::Float, Size::Bits64, true));
    assert_eq!(ValueType::of::<*const u8>().size().bits(), usize::BITS);
    assert_eq!(ValueType::of::<&str>().base(), Base::String);
    assert_eq!(ValueType::of::<[u8; 3]>(), ValueType::new(Base::Aggregate, Size::Bits0, false));
    let sized = (0..40).filter(|&bytes| Size::of_bytes(bytes) != Size::Bits0);
    assert!(sized.eq([1, 2, 4, 8, 16]));
}

#[test]
fn nodes_have_an_opcode_an_id_and_an_owning_block_and_trivial_ones_need_none() {
    let a = &mut Arena::new();
    let (one, x) = (a.expr(1), a.parameter("x", Type::I32).expr());
    let address = build!(a.expr(a.declare_variable("global", Type::I32)));
    let sum = a.binary(Binary::Add, one, x);
    assert_eq!((one.index(), sum.index() + 1), (0, a.node_count()));
    let opcodes = [Opcode::Literal, Opcode::Variable, Opcode::Address, Opcode::Binary];
    assert_eq!([one, x, address, sum].map(|it| a[it].opcode()), opcodes);

    let graph = a.graph(Type::I32);
    let entry = a.entry_block(graph);
    for expr in [one, x, address, sum] {
        a.append(graph, entry, expr);
        assert_eq!(a[expr].is_trivial(), expr != sum);
        assert_eq!(a.owner(expr), (expr == sum).then_some((graph, entry)));
    }
    assert_eq!(a.instructions(graph, entry), [sum]);
}

#[test]
fn leaves_literals_keep_their_types_and_values() {
    let a = &mut Arena::new();
    let pointer = a.pointer_type(Type::U8);
    let literals = [
        (Literal::Bool(true), 1),
        (Literal::I8(-128), -128),
        (Literal::I16(-300), -300),
        (Literal::I32(i32::MIN), i32::MIN.into()),
        (Literal::I64(i64::MIN), i64::MIN.into()),
        (Literal::U8(255), 255),
        (Literal::U16(65535), 65535),
        (Literal::U32(u32::MAX), u32::MAX.into()),
        (Literal::U64(u64::MAX), u64::MAX.into()),
        (Literal::F32(-2.5), -2),
        (Literal::F64(1e20), 10_i128.pow(20)),
        (Literal::Pointer(pointer, 0x8000_0000), 0x8000_0000),
    ];
    for (index, (literal, _)) in literals.iter().enumerate() {
        let is_integer = matches!(a.type_data(literal.ty()), TypeData::Int { .. });
        let wide = a.cast(
            if is_integer { Cast::Extend } else { Cast::ToInt },
            Type::I128,
            literal.clone(),
        );
        define(a, &format!("f{index}"), &[], wide);
    }
    define(a, "string", &[], "tide");
    each_engine(a, |instance| {
        for (index, (_, expected)) in literals.iter().enumerate() {
            assert_eq!(instance.call::<i128>(&format!("f{index}"), ()).unwrap(), *expected);
        }
        let string = instance.call("string", ()).unwrap();
        assert_eq!(instance.memory().read(string, 5).unwrap(), b"tide\0");
    });
}

#[test]
fn leaves_variables_have_a_name_and_a_definition() {
    let a = &mut Arena::new();
    let value = a.expr(7);
    for (variable, name, kind, definition) in [
        (a.variable("x", value), "x", VariableKind::Let, "7"),
        (a.parameter("y", Type::F32), "y", VariableKind::Parameter, "f32"),
        (a.self_variable("me", Type::I8), "me", VariableKind::SelfObject, "self -> i8"),
    ] {
        assert_eq!((a.variable_name(variable), a.variable_kind(variable)), (name, kind));
        assert_eq!(text(a, a.definition(variable)), definition);
    }
}

#[test]
fn leaves_point_to_declarations_and_may_be_undefined() {
    let a = &mut Arena::new();
    let pair = structure(a, "Pair", &[("small", Type::U8), ("large", Type::I64)]);
    let (constant, computed) =
        (a.declare_variable("constant", pair), a.declare_variable("computed", Type::I64));
    let parts = [a.undefined(Type::U8), a.expr(40_i64)];
    build!(a.define(constant, a.record(pair, parts)));
    let large = build!(a.load(build!(a.arrow(constant, a.member(pair, "large").unwrap()))));
    build!(a.define(computed, a.binary(Binary::Add, large, 2_i64)));
    let body = build!(a.if_then_else(true, a.load(computed), a.undefined(Type::I64)));
    assert_gives(a, (&[], body), (), 42_i64);
    assert_eq!(a.lower(&LAYOUT).unwrap().initializers().len(), 1);
}

#[test]
fn futures_are_computed_once_on_demand() {
    let (a, runs) = (&mut Arena::new(), Rc::new(Cell::new(0)));
    let counter = runs.clone();
    let future = a.future(move |a, itself| {
        assert_eq!(a.future_status(itself), Some(FutureStatus::Evaluating));
        counter.set(counter.get() + 1);
        Some(a.expr(21))
    });
    let sum = a.binary(Binary::Add, future, future);
    assert_eq!(text(a, sum), "<future> + <future>");
    assert_eq!((a.future_status(future), runs.get()), (Some(FutureStatus::Pending), 0));
    assert_gives(a, (&[], sum), (), 42);
    let result = a.force(future);
    assert_eq!((a.future_status(future), runs.get()), (Some(FutureStatus::Done(result)), 1));
    assert_eq!(text(a, sum), "21 + 21");
}

#[test]
fn futures_give_nothing_while_they_are_evaluated() {
    let a = &mut Arena::new();
    let wary = a.future(|a, itself| Some(a.force(itself).unwrap_or_else(|| a.expr("a cycle"))));
    let result = a.force(wary).unwrap();
    assert_eq!(text(a, result), "\"a cycle\"");
}
