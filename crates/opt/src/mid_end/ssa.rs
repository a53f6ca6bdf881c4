//! Turns variables that are written in several places into SSA values.
//!
//! A variable gets a parameter in each block of the iterated dominance frontier of its writes
//! (Cytron et al., 1991) where it is alive. One walk down the dominator tree then connects reads to
//! writes. The cost is that of the frontiers and of the variables' live ranges.

use smallvec::SmallVec;
use tombolo_ir::analysis::{Cfg, Dominators};
use tombolo_ir::{Block, Function, Type, Value};

struct Variable {
    ty: Type,
    written_in: SmallVec<[Block; 4]>,
    /// The blocks that read it before they write it.
    read_in: SmallVec<[Block; 4]>,
}

/// The reads and writes of some variables, to be noted block by block in the order that they run.
#[derive(Default)]
pub(super) struct Variables(Vec<Variable>);

impl Variables {
    pub(super) fn add(&mut self, ty: Type) -> usize {
        self.0.push(Variable { ty, written_in: SmallVec::new(), read_in: SmallVec::new() });
        self.0.len() - 1
    }

    pub(super) fn note_read(&mut self, variable: usize, block: Block) {
        let Variable { written_in, read_in, .. } = &mut self.0[variable];
        if written_in.last() != Some(&block) && read_in.last() != Some(&block) {
            read_in.push(block);
        }
    }

    pub(super) fn note_write(&mut self, variable: usize, block: Block) {
        let written_in = &mut self.0[variable].written_in;
        if written_in.last() != Some(&block) {
            written_in.push(block);
        }
    }

    pub(super) fn into_renamer(self, function: &mut Function) -> Renamer {
        let cfg = Cfg::of(function);
        let dominators = Dominators::new(&cfg);
        let merges = self.merges(&cfg, &dominators);
        let current = self.0.iter().map(|variable| function.undefined(variable.ty)).collect();
        Renamer { dominators, merges, current, overwritten: Vec::new() }
    }

    /// For each block, the variables of which different values meet there.
    fn merges(&self, cfg: &Cfg, dominators: &Dominators) -> Vec<SmallVec<[u32; 4]>> {
        let frontiers = frontiers(cfg, dominators);
        let mut merges = vec![SmallVec::new(); cfg.len()];
        // For each block, the last variable that it writes, and the last that is alive at its start.
        let (mut written, mut alive) = (vec![u32::MAX; cfg.len()], vec![u32::MAX; cfg.len()]);
        let mut work = Vec::new();
        for (variable, id) in self.0.iter().zip(0..) {
            if variable.written_in.iter().all(|block| frontiers[block.index()].is_empty()) {
                continue;
            }
            variable.written_in.iter().for_each(|block| written[block.index()] = id);
            work.extend_from_slice(&variable.read_in);
            while let Some(block) = work.pop() {
                if std::mem::replace(&mut alive[block.index()], id) != id {
                    work.extend(
                        cfg.predecessors(block).iter().filter(|it| written[it.index()] != id),
                    );
                }
            }
            work.extend_from_slice(&variable.written_in);
            while let Some(block) = work.pop() {
                for &join in &frontiers[block.index()] {
                    if alive[join.index()] == id && merges[join.index()].last() != Some(&id) {
                        merges[join.index()].push(id);
                        work.push(join);
                    }
                }
            }
        }
        merges
    }
}

fn frontiers(cfg: &Cfg, dominators: &Dominators) -> Vec<SmallVec<[Block; 4]>> {
    let mut frontiers = vec![SmallVec::new(); cfg.len()];
    for join in cfg.blocks().filter(|&block| cfg.predecessors(block).len() > 1) {
        for &before in cfg.predecessors(join) {
            for block in std::iter::successors(Some(before), |&block| dominators.parent(block)) {
                if Some(block) == dominators.parent(join)
                    || frontiers[block.index()].last() == Some(&join)
                {
                    break;
                }
                frontiers[block.index()].push(join);
            }
        }
    }
    frontiers
}

/// Knows each variable's value, during a walk that enters and leaves the blocks in [`Self::order`].
pub(super) struct Renamer {
    dominators: Dominators,
    merges: Vec<SmallVec<[u32; 4]>>,
    current: Vec<Value>,
    /// What each block on the way down from the entry has overwritten in `current`.
    overwritten: Vec<(Block, usize, Value)>,
}

impl Renamer {
    pub(super) fn order(&self) -> Vec<Block> {
        self.dominators.preorder().to_vec()
    }

    pub(super) fn enter(&mut self, function: &mut Function, block: Block) {
        while let Some((_, variable, value)) =
            self.overwritten.pop_if(|entry| !self.dominators.dominates(entry.0, block))
        {
            self.current[variable] = value;
        }
        for index in 0..self.merges[block.index()].len() {
            let variable = self.merges[block.index()][index] as usize;
            let param = function.add_param(block, function.ty(self.current[variable]));
            self.write(variable, block, param);
        }
    }

    pub(super) fn read(&self, variable: usize) -> Value {
        self.current[variable]
    }

    pub(super) fn write(&mut self, variable: usize, block: Block, value: Value) {
        let old = std::mem::replace(&mut self.current[variable], value);
        self.overwritten.push((block, variable, old));
    }

    pub(super) fn leave(&self, function: &mut Function, block: Block) {
        for edge in function.edges_mut(block) {
            for &variable in &self.merges[edge.target.index()] {
                edge.push_arg(self.current[variable as usize]);
            }
        }
    }
}
