use tombolo_expr::Binary::Add;
use tombolo_expr::*;

use crate::{LAYOUT, build, define, text};

/// Wraps a number `depth` times, and takes the tree through everything on a small stack.
fn check(depth: usize, wrap: fn(&mut Arena, Expr) -> Expr) {
    let work = move || {
        let a = &mut Arena::new();
        let tree = (0..depth).fold(a.expr(0), |inner, _| wrap(a, inner));
        let copy = a.copy(tree);
        assert_eq!(a.type_of(tree), Ok(Type::I32));
        assert!(text(a, tree).len() > depth);
        assert!(a.equal(tree, copy) || a[tree].opcode() == Opcode::Graph);
        define(a, "deep", &[], tree);
        let module = a.lower(&LAYOUT).unwrap();
        assert!(module.functions().iter().map(|it| it.inst_count()).sum::<usize>() > depth);
    };
    std::thread::Builder::new().stack_size(128 << 10).spawn(work).unwrap().join().unwrap();
}

#[test]
fn depth_of_a_million_nodes_overflows_no_stack() {
    check(1_000_000, |a, inner| a.unary(Unary::Negate, inner));
}

#[test]
fn depth_of_binders_futures_and_graphs_overflows_no_stack() {
    const DEPTH: usize = 10_000;
    check(DEPTH, |a, inner| {
        let x = a.variable("x", 1);
        build!(a.let_in(x, a.binary(Add, x, inner)))
    });
    check(DEPTH, |a, inner| a.if_then_else(true, 1, inner));
    check(DEPTH, |a, inner| build!(a.call(a.code(Type::I32, inner))));
    check(DEPTH, |a, inner| a.future(move |a, _| Some(a.binary(Add, inner, 1))));
    check(DEPTH, |a, inner| {
        let graph = a.graph(Type::I32);
        a.leave(graph, Block::new(0), inner);
        a.expr(graph)
    });
}

#[test]
fn depth_of_types_overflows_no_stack() {
    let a = &mut Arena::new();
    let ty = (0..100_000).fold(Type::I16, |inner, _| a.array_type(inner, 1));
    assert_eq!(a.size_of(ty, &LAYOUT), Ok(2));
    assert_eq!(a.display_type(ty).to_string().len(), 500_003);
}
