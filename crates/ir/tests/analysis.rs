//! The analyses against their definitions on random graphs, and on very deep graphs.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tombolo_ir::analysis::{Cfg, Dominators, Loops, PostDominators, normalize};
use tombolo_ir::{Block, Edge, Function, Signature, Symbol};

type Graph = Vec<Vec<usize>>;

fn graphs() -> impl Strategy<Value = Graph> {
    (1..14usize).prop_flat_map(|n| prop::collection::vec(prop::collection::vec(0..n, 0..4), n))
}

fn cfg_of(graph: &Graph) -> Cfg {
    Cfg::new(graph.len(), |block| graph[block.index()].iter().copied().map(Block::new))
}

/// Whether a path leads from `from` to `to` without touching `avoid`.
fn reaches(cfg: &Cfg, from: Block, to: Block, avoid: Option<Block>) -> bool {
    let mut seen = vec![false; cfg.len()];
    let mut stack = vec![from];
    while let Some(block) = stack.pop() {
        if Some(block) != avoid && !std::mem::replace(&mut seen[block.index()], true) {
            stack.extend(cfg.successors(block));
        }
    }
    seen[to.index()]
}

fn pairs(cfg: &Cfg) -> impl Iterator<Item = (Block, Block)> {
    cfg.blocks().flat_map(|a| cfg.blocks().map(move |b| (a, b)))
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn predecessors_mirror_successors(graph in graphs()) {
        let cfg = cfg_of(&graph);
        for (a, b) in pairs(&cfg) {
            let count = graph[a.index()].iter().filter(|&&to| to == b.index()).count();
            prop_assert_eq!(cfg.successors(a).iter().filter(|&&to| to == b).count(), count);
            prop_assert_eq!(cfg.predecessors(b).iter().filter(|&&from| from == a).count(), count);
        }
    }

    #[test]
    fn dominators_lie_on_every_path(graph in graphs()) {
        let (cfg, entry) = (cfg_of(&graph), Block::new(0));
        let tree = Dominators::new(&cfg);
        let rank = |block| tree.preorder().iter().position(|&it| it == block);
        for (a, b) in pairs(&cfg) {
            let reachable = reaches(&cfg, entry, b, None);
            let dominates = reachable && !reaches(&cfg, entry, b, Some(a));
            prop_assert_eq!(tree.dominates(a, b), dominates);
            prop_assert_eq!(rank(b).is_some(), reachable);
            prop_assert!(!dominates || rank(a) <= rank(b));
            let shared = cfg.blocks().filter(|&it| tree.dominates(it, a) && tree.dominates(it, b));
            let nearest = shared.max_by_key(|&it| rank(it)).unwrap_or(entry);
            prop_assert_eq!(tree.common(a, b), nearest);
            let above = cfg.blocks().filter(|&it| it != b && tree.dominates(it, b));
            prop_assert_eq!(tree.parent(b), above.max_by_key(|&it| rank(it)));
        }
    }

    #[test]
    fn post_dominators_lie_on_every_path_to_an_exit(graph in graphs()) {
        let cfg = cfg_of(&graph);
        let tree = PostDominators::new(&cfg);
        let leads = |a, b| reaches(&cfg, a, b, None);
        let is_trapped = |a| cfg.blocks().all(|b| !leads(a, b) || leads(b, a));
        let exits: Vec<_> =
            cfg.blocks().filter(|&it| is_trapped(it) && tree.parent(it).is_none()).collect();
        prop_assert_eq!(tree.preorder().len(), cfg.len());
        for (a, b) in pairs(&cfg) {
            prop_assert!(!is_trapped(b) || exits.iter().filter(|&&it| leads(b, it)).count() == 1);
            let escapes = exits.iter().any(|&exit| reaches(&cfg, b, exit, Some(a)));
            prop_assert_eq!(tree.dominates(a, b), !escapes);
            let shared = |it: &&Block| tree.dominates(**it, a) && tree.dominates(**it, b);
            prop_assert_eq!(tree.common(a, b), tree.preorder().iter().rfind(shared).copied());
        }
    }

    #[test]
    fn loops_are_the_natural_ones(graph in graphs()) {
        let cfg = cfg_of(&graph);
        let tree = Dominators::new(&cfg);
        let loops = Loops::new(&cfg, &tree);
        let is_in = |header, block| {
            cfg.predecessors(header).iter().any(|&latch| {
                tree.dominates(header, latch)
                    && tree.is_reachable(block)
                    && (block == header || reaches(&cfg, block, latch, Some(header)))
            })
        };
        prop_assert_eq!(loops.len(), cfg.blocks().filter(|&it| is_in(it, it)).count());
        for block in cfg.blocks() {
            let around: Vec<_> = loops.iter().filter(|&id| is_in(loops.header(id), block)).collect();
            let mut outward: Vec<_> =
                std::iter::successors(loops.innermost(block), |&id| loops.parent(id)).collect();
            outward.reverse();
            prop_assert_eq!(&outward, &around);
            prop_assert_eq!(loops.depth(block) as usize, around.len());
            for id in loops.iter() {
                let listed = loops.blocks(id).iter().filter(|&&it| it == block).count();
                prop_assert_eq!(loops.contains(id, block), around.contains(&id));
                prop_assert_eq!(listed, usize::from(around.contains(&id)));
            }
        }
        let forward = Cfg::new(cfg.len(), |from| {
            let tree = &tree;
            cfg.successors(from).iter().copied().filter(move |&to| !tree.dominates(to, from))
        });
        let has_cycle = tree.preorder().iter().any(|&from| {
            forward.successors(from).iter().any(|&to| reaches(&forward, to, from, None))
        });
        prop_assert_eq!(loops.is_irreducible(), has_cycle);
    }

    #[test]
    fn normal_form_leads_backward_only_in_cycles(graph in graphs()) {
        let mut function = Function::new(Symbol::new(0), Signature::default());
        for _ in 1..graph.len() {
            function.add_block();
        }
        for (block, targets) in function.blocks().zip(&graph) {
            function.set_edges(block, targets.iter().map(|&to| Edge::new(Block::new(to), &[])));
        }
        normalize(&mut function);
        let cfg = Cfg::of(&function);
        let tree = Dominators::new(&cfg);
        let irreducible = Loops::new(&cfg, &tree).is_irreducible();
        prop_assert_eq!(cfg.len(), Dominators::new(&cfg_of(&graph)).preorder().len());
        for block in cfg.blocks().skip(1) {
            prop_assert!(cfg.predecessors(block)[0] < block);
            for &to in cfg.successors(block).iter().filter(|&&to| to <= block) {
                prop_assert!(reaches(&cfg, to, block, None));
                prop_assert!(irreducible || tree.dominates(to, block));
            }
        }
    }
}

#[test]
fn deep_nests_need_no_deep_stack() {
    // A chain whose second half leads back to the first, innermost in the middle.
    let n = 200_000;
    let back = |i| (i >= n / 2).then(|| n - 1 - i);
    let graph = (0..n).map(|i| [(i + 1).min(n - 1)].into_iter().chain(back(i)).collect()).collect();
    let cfg = cfg_of(&graph);
    let tree = Dominators::new(&cfg);
    assert!(cfg.reverse_postorder().into_iter().eq(cfg.blocks()));
    assert!(cfg.blocks().all(|block| tree.common(Block::new(n - 1), block) == block));
    assert_eq!(Loops::new(&cfg, &tree).depth(Block::new(n / 2)) as usize, n / 2);
    assert_eq!(PostDominators::new(&cfg).parent(Block::new(1)), Some(Block::new(2)));
}
