use fastrand::Rng;
use tombolo_expr::Binary::{Add, Less, Multiply, Subtract};
use tombolo_expr::*;

use crate::{LAYOUT, assert_gives, build, define, text};

fn blocks<const COUNT: usize>(a: &mut Arena, graph: Graph) -> (Block, [Block; COUNT]) {
    (a.entry_block(graph), [(); COUNT].map(|()| a.block(graph)))
}

/// `n` steps of `(x, y) = (y, x + y)` from `(0, 1)`, with slots on the edges of a branch.
pub(crate) fn fibonacci(a: &mut Arena, n: Variable) -> Expr {
    let graph = a.graph(Type::I32);
    let (entry, [step]) = blocks(a, graph);
    let [left, x, y] = [(); 3].map(|()| a.phi(graph, step, Type::I32));
    let first = [n.expr(), a.expr(0), a.expr(1)];
    a.goto_with(graph, entry, step, first);
    let sum = build!(a.append(graph, step, a.binary(Add, x, y)));
    let exit = a.exit_block(graph);
    let [again, out] = build!(a.branch(graph, step, a.binary(Less, 0, left), step, exit));
    build!(a.set_slot(left, again, a.binary(Subtract, left, 1)));
    a.set_slot(x, again, y);
    build!(a.set_slot(y, again, a.variable("sum", sum)));
    let result = a.phis(graph, exit).next().unwrap();
    a.set_slot(result, out, x);
    a.expr(graph)
}

#[test]
fn blocks_gain_a_slot_in_every_phi_for_each_predecessor() {
    let a = &mut Arena::new();
    let graph = a.graph(Type::VOID);
    let (entry, [side, join]) = blocks(a, graph);
    let early = a.phi(graph, join, Type::I32);
    assert_eq!(a.branch(graph, entry, true, side, join), [0, 0]);
    assert_eq!(a.goto(graph, side, join), 1);
    let (late, value) = (a.phi(graph, join, Type::I32), a.expr(5));
    a.set_slot(late, 1, value);
    assert!(a.slots(early).eq([None, None]) && a.slots(late).eq([None, Some(value)]));
    assert!(
        a.predecessors(graph, join).eq([entry, side])
            && a.successors(graph, entry).eq([side, join])
    );
    assert_eq!(
        [entry, side, join].map(|it| a.predecessor_index(graph, join, it)),
        [Some(0), Some(1), None]
    );
    assert!(
        matches!(a[a.terminator(graph, side).unwrap()], Node::Goto { target, index: 1 } if target == join)
    );
    assert_eq!(a.successors(graph, a.exit_block(graph)).len(), 0);
}

#[test]
fn blocks_run_with_values_on_critical_edges() {
    let a = &mut Arena::new();
    let n = a.parameter("n", Type::I32);
    let body = fibonacci(a, n);
    assert_gives(a, (&[n], body), (20,), 6765);
}

#[test]
fn phis_of_aggregates_swap() {
    let a = &mut Arena::new();
    let (ty, graph) = (a.array_type(Type::I32, 1), a.graph(Type::I32));
    let (entry, [test, step, end]) = blocks(a, graph);
    let [count, x, y] = [Type::I32, ty, ty].map(|ty| a.phi(graph, test, ty));
    let first = [a.expr(0), a.record(ty, [1]), a.record(ty, [2])];
    a.goto_with(graph, entry, test, first);
    build!(a.branch(graph, test, a.binary(Less, count, 3), step, end));
    let next = [a.binary(Add, count, 1), y.expr(), x.expr()];
    a.goto_with(graph, step, test, next);
    let [x, y] = [x, y].map(|it| build!(a.load(a.array_index(it, 0))));
    build!(a.leave(graph, end, build!(a.binary(Add, a.binary(Multiply, x, 10), y))));
    let body = a.expr(graph);
    assert_gives(a, (&[], body), (), 21);
}

#[test]
fn phis_are_incomplete_single_valued_or_multi_valued() {
    let a = &mut Arena::new();
    let (x, graph) = (a.parameter("x", Type::I32), a.graph(Type::VOID));
    let (entry, [outer, inner]) = blocks(a, graph);
    let [same, varying] = [(); 2].map(|()| a.phi(graph, outer, Type::I32));
    let relay = a.phi(graph, inner, Type::I32);
    let alias = a.variable("alias", x);
    a.goto_with(graph, entry, outer, [alias, alias]);
    a.goto_with(graph, outer, inner, [same]);
    let [to_inner, to_outer] = a.branch(graph, inner, true, inner, outer);
    assert_eq!(a.complete_phi(same), PhiStatus::Incomplete);

    a.set_slot(relay, to_inner, relay);
    a.set_slot(same, to_outer, relay);
    a.set_slot(varying, to_outer, 1);
    assert_eq!(a.phi_status(same), PhiStatus::Incomplete);
    assert_eq!(a.complete_phi(same), PhiStatus::SingleValued(x.expr()));
    assert_eq!(a.complete_phi(varying), PhiStatus::MultiValued);
    let named = a.variable("named", relay);
    assert_eq!(
        [named.expr(), varying.expr()].map(|it| a.canonical(it)),
        [x.expr(), varying.expr()]
    );

    a.set_slot(relay, to_inner, 2);
    assert_eq!(a.canonical(same.expr()), same.expr());
}

#[test]
fn cfg_normal_form_drops_orders_and_numbers() {
    let a = &mut Arena::new();
    let graph = a.graph(Type::I32);
    let (entry, [last, unreached, first]) = blocks(a, graph);
    let phi = a.phi(graph, last, Type::I32);
    let dead = build!(a.append(graph, unreached, a.binary(Add, 1, 1)));
    a.goto_with(graph, unreached, last, [dead]);
    a.goto(graph, entry, first);
    let sum = build!(a.append(graph, first, a.binary(Add, 40, 2)));
    a.goto_with(graph, first, last, [sum]);
    assert!(!a.is_valid(graph));
    a.leave(graph, last, phi);
    assert!(a.is_valid(graph) && !a.is_normal(graph) && a.dominators(graph).is_none());
    assert_eq!((a.block_count(graph), a.instruction_count(graph)), (5, 9));

    a.normalize(graph);
    assert!(a.is_valid(graph) && a.is_normal(graph));
    assert_eq!((a.block_count(graph), a.instruction_count(graph)), (4, 7));
    assert_eq!(
        [sum, phi.expr(), dead].map(|it| a.instruction_number(it)),
        [Some(1), Some(3), None]
    );
    let goto = a.terminator(graph, Block::new(1)).unwrap();
    assert!(matches!(a[goto], Node::Goto { index: 0, .. }) && a.slots(phi).eq([Some(sum)]));
    let body = a.expr(graph);
    let expected = "graph {\nblock0:\n    goto block1\nblock1:\n    %0 = 40 + 2\n    goto block2(%0)\n\
        block2:\n    %1 = phi i32\n    goto block3(%1)\nblock3:\n    %2 = phi i32\n    return %2\n}";
    assert_eq!(text(a, body), expected);
    assert_gives(a, (&[], body), (), 42);
    a.block(graph);
    assert!(!a.is_normal(graph));
}

/// The graphs are irreducible as often as not, and some have blocks that never reach the exit.
#[test]
fn cfg_dominators_and_post_dominators_follow_their_definitions() {
    let mut random = Rng::with_seed(1);
    for _ in 0..300 {
        let a = &mut Arena::new();
        let graph = a.graph(Type::VOID);
        let (entry, middle) = blocks::<7>(a, graph);
        let targets = [&middle[..], &[a.exit_block(graph)]].concat();
        for block in middle.into_iter().chain([entry]) {
            let [then, otherwise] = [(); 2].map(|()| targets[random.usize(0..targets.len())]);
            a.branch(graph, block, true, then, otherwise);
        }
        a.normalize(graph);
        let reaches = |from: Block, to: Block, avoiding: Option<Block>| {
            let (mut seen, mut pending) = (Vec::from_iter(avoiding), vec![from]);
            while let Some(block) = pending.pop() {
                if !seen.contains(&block) {
                    seen.push(block);
                    pending.extend(a.successors(graph, block));
                }
            }
            seen.contains(&to) && avoiding != Some(to)
        };
        let exit = a.exit_block(graph);
        let all_end = a.blocks(graph).all(|block| reaches(block, exit, None));
        for (x, y) in a.blocks(graph).flat_map(|x| a.blocks(graph).map(move |y| (x, y))) {
            assert!(y == exit || reaches(entry, y, None));
            let dominates = reaches(entry, y, None) && !reaches(entry, y, Some(x));
            assert_eq!(a.dominators(graph).unwrap().dominates(x, y), dominates);
            let post_dominates = a.post_dominators(graph).unwrap().dominates(x, y);
            assert!(!all_end || post_dominates != reaches(y, exit, Some(x)));
            assert!(y > x || !a.successors(graph, x).any(|it| it == y) || reaches(y, x, None));
        }
        define(a, "f", &[], graph);
        tombolo_ir::Verifier::new(4).module(&a.lower(&LAYOUT).unwrap()).unwrap();
    }
}
