//! Moves what does not change in a loop to before it.
//!
//! What cannot fail moves if its block runs more often than the loop is entered. A load also needs
//! the loop to leave its bytes alone. What may fail, as a load through a pointer may, moves only if
//! the loop would run it before it could end. Inner loops go first, so an instruction is looked at
//! once for each loop that it leaves.

use tombolo_ir::analysis::{Loop, normalize};
use tombolo_ir::{Block, Effects, Function, Inst, Op};

use super::alias::{Aliases, Writes};
use super::graph::{interpose, push_before_end};
use super::nest::Nest;
use super::program::{Program, calls_setjmp};
use crate::Flow;

/// How many times as often as the loop is entered a block must run.
const LEAST_GAIN: f32 = 2.0;

pub(super) fn hoist_from_loops(function: &mut Function, program: &Program<'_>) -> bool {
    let Some(nest) = Nest::new(function).filter(|_| !calls_setjmp(function)) else { return false };
    for id in nest.loops.iter() {
        let entries = nest.edges(id).0;
        if entries.len() > 1 || function.op(function.terminator(entries[0].from)) != Op::Jump {
            interpose(function, &entries);
        }
    }
    normalize(function);

    let (flow, aliases) = (Flow::new(function), Aliases::new(function, program));
    let loops = flow.loops();
    let writes = aliases.loop_writes(function, loops);
    // Each loop's own blocks, in order, and the last block that runs before any way out or back.
    let mut own = vec![Vec::new(); loops.len()];
    let mut last_sure: Vec<Option<Block>> = vec![None; loops.len()];
    for block in function.blocks() {
        let Some(id) = loops.innermost(block) else { continue };
        own[id.index()].push(block);
        let mut ends_at = |id: Loop, block| {
            let last = &mut last_sure[id.index()];
            *last = Some(last.map_or(block, |last| flow.dominators().common(last, block)));
        };
        // An inner loop may never end.
        if let Some(parent) = loops.parent(id).filter(|_| loops.header(id) == block) {
            ends_at(parent, flow.before_loop(id));
        }
        if function
            .edges(block)
            .iter()
            .any(|edge| edge.target <= block || !loops.contains(id, edge.target))
        {
            ends_at(id, block);
        }
    }
    let mut hoister =
        Hoister { marks: vec![Mark::Stays; function.inst_count()], program, aliases, flow: &flow };
    for id in loops.iter().rev() {
        let last_sure = last_sure[id.index()].unwrap_or(loops.header(id));
        hoister.hoist(function, id, &own[id.index()], &writes[id.index()], last_sure);
    }
    true
}

#[derive(Clone, Copy, PartialEq)]
enum Mark {
    Stays,
    CanGo,
    Goes,
}

struct Hoister<'a> {
    program: &'a Program<'a>,
    aliases: Aliases<'a>,
    flow: &'a Flow,
    marks: Vec<Mark>,
}

impl Hoister<'_> {
    fn hoist(
        &mut self,
        function: &mut Function,
        id: Loop,
        blocks: &[Block],
        writes: &Writes,
        last_sure: Block,
    ) {
        let (loops, before) = (self.flow.loops(), self.flow.before_loop(id));
        let (mut candidates, mut may_have_stopped) = (Vec::new(), false);
        for &block in blocks {
            let is_on_the_way = self.flow.dominators().dominates(block, last_sure);
            for &inst in function.insts(block) {
                let is_invariant = |&arg: &_| {
                    function.home(arg).is_none_or(|home| !loops.contains(id, home))
                        || function
                            .producer(arg)
                            .is_some_and(|it| self.marks[it.index()] == Mark::CanGo)
                };
                if function.args(inst).iter().all(is_invariant)
                    && self.can_move(function, inst, writes, is_on_the_way && !may_have_stopped)
                {
                    self.marks[inst.index()] = Mark::CanGo;
                    candidates.push(inst);
                }
                may_have_stopped |= !function.op(inst).is_terminator()
                    && self.program.effects(function, inst).contains(Effects::VOLATILE);
            }
        }
        for &inst in candidates.iter().rev() {
            let is_hot = self.flow.frequency(function.block_of(inst))
                >= LEAST_GAIN * self.flow.frequency(before);
            if self.marks[inst.index()] == Mark::Goes
                || is_hot && is_worth_a_register(function, inst)
            {
                let makers = function.args(inst).iter().filter_map(|&arg| function.producer(arg));
                for inst in makers.chain([inst]) {
                    let mark = &mut self.marks[inst.index()];
                    *mark = if *mark == Mark::Stays { Mark::Stays } else { Mark::Goes };
                }
            }
        }
        for &block in blocks {
            function.retain_insts(block, |inst| self.marks[inst.index()] != Mark::Goes);
        }
        for inst in candidates {
            if std::mem::replace(&mut self.marks[inst.index()], Mark::Stays) == Mark::Goes {
                push_before_end(function, before, inst);
            }
        }
    }

    fn can_move(&self, function: &Function, inst: Inst, writes: &Writes, is_sure: bool) -> bool {
        match function.op(inst) {
            Op::Load(access) => self.aliases.touch(function, inst).reads.is_some_and(|place| {
                let is_safe = self.aliases.is_always_there(function, &place, access.align());
                (is_sure || is_safe) && !writes.may_change(&place)
            }),
            Op::SDiv | Op::UDiv | Op::SRem | Op::URem => {
                is_sure || function.as_number(function.args(inst)[1]).is_some_and(|it| it > 0)
            }
            Op::Call(_) | Op::Intrinsic(..) => {
                is_sure && self.program.effects(function, inst).is_empty()
            }
            op => op.is_pure(),
        }
    }
}

/// Whether an instruction costs more than the use of its result would. The others go only with
/// what uses them.
fn is_worth_a_register(function: &Function, inst: Inst) -> bool {
    match function.op(inst) {
        Op::Trunc | Op::Bitcast | Op::PtrToInt | Op::IntToPtr | Op::ICmp(_) => false,
        Op::Offset => !function.def(function.args(inst)[1]).is_constant(),
        _ => function.results(inst).all(|result| function.ty(result) != tombolo_ir::Type::I1),
    }
}
