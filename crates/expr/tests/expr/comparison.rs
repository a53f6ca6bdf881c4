use tombolo_expr::Binary::{Add, Multiply};
use tombolo_expr::*;

use crate::graphs::fibonacci;
use crate::traversal::{everything, surroundings};
use crate::{build, structure};

/// Each equals itself and no other.
#[track_caller]
fn assert_distinct(a: &Arena, exprs: &[Expr]) {
    for (&left, &right) in
        exprs.iter().flat_map(|left| exprs.iter().map(move |right| (left, right)))
    {
        assert_eq!(
            a.equal(left, right),
            left == right,
            "{} and {}",
            a.display(left),
            a.display(right)
        );
    }
}

#[test]
fn comparison_is_structural_and_stops_at_the_first_difference() {
    let a = &mut Arena::new();
    let (pair, global) = surroundings(a);
    let trees = [(); 2].map(|()| everything(a, pair, global));
    assert!(a.equal(trees[0], trees[1]));
    let numbers = [1, 2, 3, 4].map(|it| a.expr(it));
    let (left, right) =
        (a.binary(Add, numbers[0], numbers[1]), a.binary(Add, numbers[2], numbers[3]));
    assert_eq!(a.first_difference(left, right), Some((numbers[0], numbers[2])));
}

#[test]
fn comparison_tells_literals_and_kinds_of_node_apart() {
    let a = &mut Arena::new();
    let mut exprs =
        vec![a.expr(0), a.expr(1), a.expr(0_u32), a.expr(false), a.expr(0.0), a.expr(-0.0)];
    exprs.extend([
        a.expr(f64::NAN),
        a.expr("a"),
        a.expr("b"),
        a.identifier("a"),
        a.identifier("b"),
    ]);
    exprs.extend([
        a.alloc(Region::Stack, Type::I32),
        a.alloc(Region::Heap, Type::I32),
        a.call(Type::I32),
    ]);
    exprs.extend([
        a.binary(Add, 1, 1),
        a.binary(Multiply, 1, 1),
        a.apply(1, 1),
        a.self_apply(1),
        a.delegate(1, 1),
    ]);
    exprs.push(a.wildcard());
    assert_distinct(a, &exprs);
}

#[test]
fn comparison_matches_bound_variables_by_binder() {
    let a = &mut Arena::new();
    let [x, y, p, q] = ["x", "y", "p", "q"].map(|name| a.parameter(name, Type::I32));
    let mut pick =
        |outer, inner, used: Variable| build!(a.function(outer, a.function(inner, used)));
    let (first, renamed, second, shadowed) =
        (pick(x, y, x), pick(y, x, y), pick(p, q, q), pick(x, x, x));
    let free = [pick(x, y, p), pick(x, y, q)];
    assert!(a.equal(first, renamed) && a.equal(second, shadowed));
    assert_distinct(a, &[first, second, free[0], free[1]]);
}

#[test]
fn comparison_goes_by_identity_by_declaration_and_by_name() {
    let a = &mut Arena::new();
    let (n, mut exprs) = (a.parameter("n", Type::I32), Vec::new());
    for _ in 0..2 {
        let graph = fibonacci(a, n);
        let Node::Graph(inner) = a[graph] else { unreachable!() };
        let [entry, step] = [0, 2].map(Block::new);
        exprs.extend([entry, step].map(|block| a.terminator(inner, block).unwrap()));
        exprs.extend([graph, a.phis(inner, step).next().unwrap().expr()]);
        exprs.push(a.future(|a, _| Some(a.expr(1))));
        let twin = structure(a, "Twin", &[("x", Type::I32)]);
        exprs.push(build!(a.dot(n, a.member(twin, "x").unwrap())));
        exprs.push(build!(a.expr(a.declare_variable("twin", Type::I32))));
    }
    assert_distinct(a, &exprs);
    let futures = [exprs[4], exprs[11]];
    assert!(futures.iter().all(|&it| a.force(it).is_some()) && a.equal(futures[0], futures[1]));
    let names = [(); 2].map(|()| a.identifier("same"));
    assert!(a.equal(names[0], names[1]));
}

#[test]
fn comparison_lets_a_wildcard_in_a_pattern_match_anything() {
    let a = &mut Arena::new();
    let (any, product) = (a.wildcard(), a.binary(Multiply, 2, 3));
    let (pattern, sum, other) =
        (a.binary(Add, any, 0), a.binary(Add, product, 0), a.binary(Add, product, 1));
    assert_eq!(a.captures(pattern, sum), Some(vec![product]));
    assert!(!a.matches(pattern, other) && !a.matches(sum, pattern) && !a.equal(pattern, sum));
    let (any_allocation, allocation) =
        (a.alloc(Region::Heap, any), a.alloc(Region::Heap, Type::F32));
    assert!(a.matches(any_allocation, allocation));
}
