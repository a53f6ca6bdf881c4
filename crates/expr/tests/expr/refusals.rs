use tombolo_expr::Binary::Add;
use tombolo_expr::*;
use tombolo_ir::Position;

use crate::{build, refusal};

type Build = fn(&mut Arena) -> Expr;

#[test]
fn lowering_refuses_wildcards_identifiers_and_cyclic_futures() {
    let cases: [(Build, ErrorKind); 7] = [
        (|a| a.wildcard(), ErrorKind::Wildcard),
        (|a| build!(a.load(build!(a.alloc(Region::Stack, a.wildcard())))), ErrorKind::Wildcard),
        (|a| a.identifier("x"), ErrorKind::Unresolved),
        (|a| a.future(|a, itself| a.force(itself)), ErrorKind::CyclicFuture),
        (|a| a.future(|a, itself| Some(a.binary(Add, itself, 1))), ErrorKind::CyclicFuture),
        (
            |a| a.future(|a, itself| Some(build!(a.call(a.code(Type::I32, itself))))),
            ErrorKind::CyclicFuture,
        ),
        (
            |a| build!(a.alloc(Region::Heap, a.future(|_, itself| Some(itself)))),
            ErrorKind::CyclicFuture,
        ),
    ];
    for (build, kind) in cases {
        assert_eq!(refusal(build).kind(), kind);
    }
}

#[test]
fn lowering_explains_what_is_ill_typed_or_malformed() {
    let cases: [(Build, &str); 10] = [
        (|a| a.expr(1.0), "the result must be i32, not f64"),
        (|a| a.binary(Add, 1, 1_u32), "`+` does not take i32 and u32"),
        (|a| a.load(1), "what is loaded from must be a pointer, not i32"),
        (|a| a.cast(Cast::Extend, Type::I32, 1_i64), "`extend` cannot make i32 of i64"),
        (|a| a.call(1), "what is called must be code, not i32"),
        (|a| a.expr(Type::I32), "a type stands where a value is needed"),
        (|a| a.parameter("x", Type::I32).expr(), "`x` is used outside its scope"),
        (|a| build!(a.expr(a.graph(Type::I32))), "block0 has no terminator"),
        (
            |a| {
                let graph = a.graph(Type::I32);
                a.leave(graph, Block::new(0), graph);
                a.expr(graph)
            },
            "a graph is part of itself",
        ),
        (
            |a| {
                let graph = a.graph(Type::I32);
                let [side, join] = [(); 2].map(|()| a.block(graph));
                a.branch(graph, Block::new(0), true, side, join);
                let sum = build!(a.append(graph, side, a.binary(Add, 1, 1)));
                a.goto(graph, side, join);
                a.leave(graph, join, sum);
                a.expr(graph)
            },
            "a phi or an instruction is used where it has not always run",
        ),
    ];
    for (build, message) in cases {
        assert_eq!(refusal(build).to_string(), format!("in `f`: {message}"));
    }
}

#[test]
fn lowering_blames_the_position_of_the_node_at_fault() {
    let error = refusal(|a| {
        a.set_position(Position::at(7));
        let condition = a.expr(1);
        a.set_position(Position::at(3));
        a.if_then_else(condition, 1, 2)
    });
    assert_eq!(error.position().offset(), Some(7));
}
