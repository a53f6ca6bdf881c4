use tombolo_expr::Binary::{Add, Multiply};
use tombolo_expr::*;

use crate::graphs::fibonacci;
use crate::{assert_gives, build, structure, text};

/// A tree with every kind of node and of literal but those of graphs.
pub(crate) fn everything(a: &mut Arena, pair: Type, global: Declaration) -> Expr {
    let (member, pointer) = (a.member(pair, "x").unwrap(), a.pointer_type(pair));
    let (me, x) = (a.self_variable("me", Type::I32), a.parameter("x", Type::I32));
    let shadow = a.variable("x", x);
    let mut parts =
        vec![a.expr(()), a.expr(true), a.expr(-1_i8), a.expr(2_u64), a.expr(0.5_f32), a.expr(1.0)];
    parts.extend([
        a.expr("a\n"),
        a.expr(Literal::Pointer(pointer, 16)),
        a.identifier("free"),
        a.wildcard(),
    ]);
    parts.extend([a.undefined(pair), a.trap(3), a.dot(x, member), a.arrow(global, member)]);
    parts.extend([
        a.self_apply(me),
        a.delegate(me, x),
        a.invoke(global, [x]),
        a.if_then_else(x, 1, 2),
    ]);
    parts.push(build!(a.alloc(Region::Heap, a.field(Type::I32, shadow))));
    parts.push(build!(a.store(a.array_index(x, 1), build!(a.load(a.array_add(x, 2))))));
    parts.push(build!(a.cast(
        Cast::Extend,
        Type::I64,
        build!(a.unary(Unary::Negate, a.binary(Add, x, shadow)))
    )));
    let body = build!(a.let_in(shadow, a.record(pair, parts)));
    build!(a.self_function(me, a.procedure([x], pair, body)))
}

pub(crate) fn surroundings(a: &mut Arena) -> (Type, Declaration) {
    let pair = structure(a, "Pair", &[("x", Type::I32), ("y", Type::I32)]);
    (pair, a.declare_variable("global", pair))
}

#[test]
fn traversal_prints_each_kind_of_node_and_tells_scopes_apart() {
    let a = &mut Arena::new();
    let (pair, global) = surroundings(a);
    let tree = everything(a, pair, global);
    let expected = "@(me: self -> i32) \\(x: i32) code Pair { let x'1 = x in Pair { (), true, -1i8, 2u64, \
        0.5f32, 1.0, \"a\\n\", 0x10 as *Pair, $free, _, undefined Pair, trap(3), x.x, &global->x, me@(), \
        me@(x), &global(x)!, if x then 1 else 2, heap field i32 = x'1, x[1] := *(x [+] 2), \
        extend<i64>(-(x + x'1)) } }";
    assert_eq!(text(a, tree), expected);
}

#[test]
fn traversal_copies_with_new_variables() {
    let a = &mut Arena::new();
    let (pair, global) = surroundings(a);
    let tree = everything(a, pair, global);
    let copy = a.copy(tree);
    assert!(a.equal(tree, copy) && text(a, tree) == text(a, copy));
    let [old, new] = [tree, copy].map(|it| match a[it] {
        Node::SelfFunction { variable, body } => (variable, body),
        _ => unreachable!(),
    });
    assert!(old.0 != new.0 && !a.equal(old.1, new.1));
}

#[test]
fn traversal_copies_graphs() {
    let a = &mut Arena::new();
    let n = a.parameter("n", Type::I32);
    let function = build!(a.function(n, fibonacci(a, n)));
    let copy = a.copy(function);
    assert_eq!(text(a, copy), text(a, function));
    let body = build!(a.binary(Add, a.apply(function, 10), a.apply(copy, 11)));
    assert_gives(a, (&[], body), (), 144);
}

#[test]
fn traversal_rewrites_identifiers_to_the_variables_in_scope() {
    let a = &mut Arena::new();
    let (x, name) = (a.parameter("x", Type::I32), a.identifier("x"));
    let later = a.future(move |a, _| Some(a.binary(Multiply, x, name)));
    let function = a.function(x, later);
    let resolved =
        a.rewrite(function, |a, expr| (a[expr].opcode() == Opcode::Identifier).then_some(x.expr()));
    let body = a.apply(resolved, 7);
    assert_gives(a, (&[], body), (), 49);
}

#[test]
fn traversal_ends_on_a_cyclic_future() {
    let a = &mut Arena::new();
    let [first, second] = [(); 2].map(|()| a.future(|a, itself| Some(a.binary(Add, itself, 1))));
    let ring = a.future(|_, itself| Some(itself));
    let copies = [first, second, ring].map(|it| a.copy(it));
    assert_eq!((text(a, first), text(a, ring)), ("<future> + 1".into(), "<future>".into()));
    assert!(a.equal(first, second) && a.equal(first, copies[0]) && !a.equal(ring, first));
}
