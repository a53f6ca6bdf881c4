//! Replaces a load by the value that an earlier load or store has shown to be there.
//!
//! One walk carries a short list of what is known of memory. Where paths meet, it keeps what all
//! of them know; if their values differ, a parameter joins them once a load needs it. At a loop's
//! header it keeps what the loop cannot change. The list is bounded, so the pass is linear.

use std::collections::VecDeque;
use std::convert::Infallible;

use smallvec::SmallVec;
use tombolo_ir::{Block, Effects, Function, Inst, Op, Type, Value};
use tombolo_target::ByteOrder;

use super::alias::{Aliases, Place};
use super::graph::Inflow;
use super::nest::Nest;
use super::program::{Program, calls_setjmp, is_simple};
use super::promote::extract;
use crate::{Editor, Rewrite};

/// How many places are remembered.
const MOST_KNOWN: usize = 32;
/// Where more edges meet, nothing is remembered.
const MOST_EDGES: usize = 8;

#[derive(Clone, Copy, PartialEq)]
enum Source {
    Value(Value),
    /// An index into [`Forwarder::merges`].
    Merge(u32),
}

#[derive(Clone, Copy)]
struct Known {
    place: Place,
    ty: Type,
    source: Source,
}

/// A parameter that a block could have.
struct Merge {
    block: Block,
    /// One for each edge into the block.
    sources: SmallVec<[Source; 2]>,
    param: Option<Value>,
}

pub(super) fn forward_loads(function: &mut Function, program: &Program<'_>) -> bool {
    if calls_setjmp(function) {
        return false;
    }
    let (aliases, inflow) = (Aliases::new(function, program), Inflow::new(function));
    let loops = Nest::new(function).map(|nest| nest.loops).unwrap_or_default();
    let writes = aliases.loop_writes(function, &loops);
    let mut forwarder = Forwarder {
        at_ends: Vec::with_capacity(function.blocks().len()),
        known: Vec::new(),
        merges: Vec::new(),
        has_changed: false,
        program,
        aliases,
        inflow,
    };
    let (blocks, mut editor, mut insts) = (function.blocks(), Editor::new(function), Vec::new());
    for block in blocks {
        forwarder.meet(block);
        if forwarder.inflow.is_header(block) {
            let is_own = |&id: &_| {
                let backward =
                    &forwarder.inflow.to(block)[forwarder.inflow.entering(block).len()..];
                loops.header(id) == block && backward.iter().all(|it| loops.contains(id, it.from))
            };
            let writes = loops.innermost(block).filter(is_own).map(|id| &writes[id.index()]);
            // A merge would lack the backward edges.
            let is_merged_here = |source| matches!(source, Source::Merge(id) if forwarder.merges[id as usize].block == block);
            forwarder.known.retain(|it| {
                !is_merged_here(it.source)
                    && writes.is_some_and(|writes| !writes.may_change(&it.place))
            });
        }
        let Ok(()) = editor.rewrite::<Infallible>(block, &mut insts, |editor, inst| {
            Ok(forwarder.visit(editor, inst))
        });
        forwarder.at_ends.push(forwarder.known.clone());
    }
    forwarder.has_changed
}

struct Forwarder<'a> {
    program: &'a Program<'a>,
    aliases: Aliases<'a>,
    inflow: Inflow,
    /// The oldest first.
    known: Vec<Known>,
    at_ends: Vec<Vec<Known>>,
    merges: Vec<Merge>,
    has_changed: bool,
}

impl Forwarder<'_> {
    fn meet(&mut self, block: Block) {
        self.known.clear();
        let edges = self.inflow.entering(block);
        let Some((first, others)) = edges.split_first().filter(|_| edges.len() <= MOST_EDGES)
        else {
            return;
        };
        for &known in &self.at_ends[first.from.index()] {
            let on = |edge: &super::graph::EdgeId| {
                let mut there = self.at_ends[edge.from.index()].iter();
                there.find(|it| it.place == known.place && it.ty == known.ty).map(|it| it.source)
            };
            let sources = std::iter::once(Some(known.source)).chain(others.iter().map(on));
            let Some(sources) = sources.collect::<Option<SmallVec<[Source; 2]>>>() else {
                continue;
            };
            if sources.iter().all(|&source| source == known.source) {
                self.known.push(known);
            } else {
                self.known.push(Known { source: Source::Merge(self.merges.len() as u32), ..known });
                self.merges.push(Merge { block, sources, param: None });
            }
        }
    }

    fn visit(&mut self, editor: &mut Editor<'_>, inst: Inst) -> Rewrite {
        let function = editor.function();
        let op = function.op(inst);
        if op.is_terminator() || op.effects().is_empty() {
            return Rewrite::Keep;
        }
        let touch = self.aliases.touch(function, inst);
        if touch.elsewhere.contains(Effects::WRITES) {
            self.known.retain(|it| it.place.is_private());
        }
        let (place, value) = match (op, touch.reads, touch.writes) {
            (Op::Load(_), Some(place), _) => {
                let result = function.result(inst);
                if let Some(value) = self.recall(editor, &place, editor.ty(result)) {
                    editor.replace(result, value);
                    self.has_changed = true;
                    return Rewrite::Remove;
                }
                (place, result)
            }
            (Op::Store(_), _, Some(place)) => {
                let value = function.args(inst)[1];
                if self
                    .known
                    .iter()
                    .any(|it| it.place == place && it.source == Source::Value(value))
                {
                    self.has_changed = true;
                    return Rewrite::Remove;
                }
                self.known.retain(|it| !it.place.may_overlap(&place));
                (place, value)
            }
            (.., written) => {
                self.known.retain(|it| written.is_none_or(|place| !it.place.may_overlap(&place)));
                return Rewrite::Keep;
            }
        };
        // A load of what is not whole bytes tells nothing of the padding, which a store would clear.
        if self.program.bits(editor.ty(value)).is_multiple_of(8) {
            if self.known.len() == MOST_KNOWN {
                self.known.remove(0);
            }
            self.known.push(Known { place, ty: editor.ty(value), source: Source::Value(value) });
        }
        Rewrite::Keep
    }

    /// The value of type `ty` in a place, if it is known.
    fn recall(&mut self, editor: &mut Editor<'_>, place: &Place, ty: Type) -> Option<Value> {
        let (known, before) = self.known.iter().rev().find_map(|known| {
            let before = known.place.position_of(place)?;
            // Taking a variable apart costs more than loading the part.
            let is_number =
                matches!(known.source, Source::Value(it) if editor.as_number(it).is_some());
            let converts =
                is_simple(known.ty) && is_simple(ty) && (is_number || known.place == *place);
            (known.ty == ty || converts).then_some((*known, before))
        })?;
        let whole = self.value_of(editor.function_mut(), known.source, known.ty);
        let below = match self.program.layout.byte_order() {
            ByteOrder::Little => before,
            ByteOrder::Big => self.program.bytes(known.ty) - self.program.bytes(ty) - before,
        };
        Some(extract(editor, self.program, whole, 8 * below, ty))
    }

    /// Adds the parameters that a source needs.
    fn value_of(&mut self, function: &mut Function, source: Source, ty: Type) -> Value {
        let mut lacking_args = VecDeque::new();
        let realise =
            |merges: &mut [Merge], function: &mut Function, queue: &mut VecDeque<usize>, source| {
                let id = match source {
                    Source::Value(value) => return value,
                    Source::Merge(id) => id as usize,
                };
                let Merge { block, param, .. } = &mut merges[id];
                *param.get_or_insert_with(|| {
                    queue.push_back(id);
                    function.add_param(*block, ty)
                })
            };
        let value = realise(&mut self.merges, function, &mut lacking_args, source);
        while let Some(id) = lacking_args.pop_front() {
            let (block, sources) =
                (self.merges[id].block, std::mem::take(&mut self.merges[id].sources));
            for (edge, source) in self.inflow.to(block).iter().zip(sources) {
                let arg = realise(&mut self.merges, function, &mut lacking_args, source);
                edge.of_mut(function).push_arg(arg);
            }
        }
        value
    }
}
