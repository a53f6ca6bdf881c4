use tombolo_expr::Binary::Add;
use tombolo_expr::*;

use crate::{LAYOUT, assert_gives, build, define, each_engine, structure};

#[test]
fn memory_is_allocated_loaded_stored_and_indexed() {
    for region in [Region::Stack, Region::Heap] {
        let a = &mut Arena::new();
        let item = structure(
            a,
            "Item",
            &[("flag", Type::BOOL), ("number", Type::I16), ("other", Type::U8)],
        );
        assert_eq!(a.size_of(item, &LAYOUT), Ok(6));
        let number = a.member(item, "number").unwrap();
        let items = build!(a.variable("items", build!(a.alloc(region, a.array_type(item, 4)))));
        let (last, second) = (a.array_index(items, 3_u8), a.array_index(items, 1_i64));
        let stepped_back = a.array_add(last, -2_i8);
        let stores = [(last, 30_i16), (stepped_back, 12)]
            .map(|(it, value)| build!(a.store(a.arrow(it, number), value)));
        let sum = build!(a.binary(
            Add,
            build!(a.load(a.arrow(last, number))),
            build!(a.dot(a.load(second), number))
        ));
        let body = build!(a.let_in(items, a.sequence(stores, sum)));
        assert_gives(a, (&[], body), (), 42_i16);
    }
}

#[test]
fn memory_on_the_heap_is_new_each_time_and_outlives_the_call() {
    let a = &mut Arena::new();
    let value = a.parameter("value", Type::U8);
    let body = build!(a.alloc(Region::Heap, a.field(Type::U8, value)));
    define(a, "boxed", &[value], body);
    each_engine(a, |instance| {
        let places: [u64; 2] = [1, 2].map(|value| instance.call("boxed", (value,)).unwrap());
        assert_eq!(places.map(|place| instance.memory().read(place, 1).unwrap()), [[1], [2]]);
    });
}

#[test]
fn memory_that_is_stored_to_leaves_loaded_values_alone() {
    let a = &mut Arena::new();
    let ty = a.array_type(Type::I32, 2);
    let place = build!(a.variable(
        "place",
        build!(a.alloc(Region::Stack, build!(a.field(ty, a.record(ty, [1, 2])))))
    ));
    let before = build!(a.variable("before", a.load(place)));
    let copy = build!(a.cast(Cast::ObjectToPointer, a.pointer_type(ty), before));
    let stores =
        [place.expr(), copy, before.expr()].map(|it| build!(a.store(a.array_index(it, 0), 9)));
    let first = build!(a.load(a.array_index(before, 0)));
    let body = build!(a.let_in(place, build!(a.let_in(before, a.sequence(stores, first)))));
    assert_gives(a, (&[], body), (), 1);
}
