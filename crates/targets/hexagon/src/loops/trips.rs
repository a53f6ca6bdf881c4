//! Has each innermost loop with one exit count its trips down, if they are known on entry.
//!
//! ```text
//! loop(p):                         loop(p, left):
//!     next = offset p, 4      =>       next = offset p, 4
//!     branch next != end, …            rest = intrinsic "COUNT_TRIP" left
//!                                      branch rest != 0, …
//! ```
//!
//! The hardware takes a count of 0 for 1, not for 2³². So a loop is left alone unless it is sure to
//! end before its counter has wrapped. Linear.

use tombolo_ir::analysis::{Cfg, Dominators, Loop, Loops};
use tombolo_ir::{
    Block, Effects, Function, FunctionAttributes, Hints, IntCondition, Op, Type, Value,
};
use tombolo_opt::Editor;

const WORD: Type = Type::I32;

pub(crate) fn count_trips(function: &mut Function) {
    let goes_back = |block| function.edges(block).iter().any(|edge| edge.target <= block);
    if function.attributes().contains(FunctionAttributes::SMALL)
        || !function.blocks().any(goes_back)
    {
        return;
    }
    let cfg = Cfg::of(function);
    let loops = Loops::new(&cfg, &Dominators::new(&cfg));
    for id in loops.iter() {
        if let Some(shape) = Shape::new(function, &cfg, &loops, id)
            && let Some(test) = shape.exit_test(function)
        {
            shape.count_down(function, &test);
        }
    }
}

/// An innermost loop that calls nothing, and that is left only where it goes back.
struct Shape<'a> {
    loops: &'a Loops,
    id: Loop,
    header: Block,
    /// The edge into the loop and the one back to its header, each as a block and an index.
    entry: (Block, usize),
    latch: (Block, usize),
}

/// A parameter of the header that grows by `step` on each trip.
#[derive(Clone, Copy)]
struct Counter {
    param: Value,
    first: Value,
    next: Value,
    step: i64,
}

/// The loop goes on while `tested condition bound`.
struct Test {
    counter: Counter,
    tested: Value,
    condition: IntCondition,
    bound: Value,
}

/// Whether `op` is likely to become a call, which may use the hardware loop itself.
fn calls(function: &Function, op: Op, args: &[Value]) -> bool {
    use Op::*;
    match op {
        SDiv | UDiv | SRem | URem => function.as_number(args[1]).is_none(),
        MemCopy(_) | MemMove(_) | MemSet(_) => function.as_number(args[2]).is_none(),
        _ => matches!(op, Call(_) | Asm(..) | FDiv | FRem | FSqrt),
    }
}

impl<'a> Shape<'a> {
    fn new(function: &Function, cfg: &Cfg, loops: &'a Loops, id: Loop) -> Option<Self> {
        let header = loops.header(id);
        let &[a, b] = cfg.predecessors(header) else { return None };
        let edge_from = |block: Block| {
            let mut edges =
                function.edges(block).iter().enumerate().filter(|it| it.1.target == header);
            Some((block, edges.next().filter(|_| edges.next().is_none())?.0))
        };
        let (entry, latch) = (edge_from(a.min(b))?, edge_from(a.max(b))?);
        let is_plain = |&block: &Block| {
            let stays = || function.edges(block).iter().all(|edge| loops.contains(id, edge.target));
            let mut insts = function.insts(block).iter();
            loops.innermost(block) == Some(id)
                && stays() == (block != latch.0)
                && !insts.any(|&inst| calls(function, function.op(inst), function.args(inst)))
        };
        let is_entered = !loops.contains(id, entry.0) && loops.contains(id, latch.0);
        (is_entered && loops.blocks(id).iter().all(is_plain)).then_some(Self {
            loops,
            id,
            header,
            entry,
            latch,
        })
    }

    fn counters(&self, function: &'a Function) -> impl Iterator<Item = Counter> + use<'a> {
        let [firsts, nexts] =
            [self.entry, self.latch].map(|(block, index)| function.edges(block)[index].args());
        let params = function.params(self.header).iter().zip(firsts).zip(nexts);
        params.filter_map(|((&param, &first), &next)| {
            let sum = function.producer(next)?;
            let (Op::Add | Op::Offset, &[base, step]) = (function.op(sum), function.args(sum))
            else {
                return None;
            };
            let step = function
                .as_number(step)
                .filter(|step| (1..=4096).contains(&step.unsigned_abs()))?;
            let is_word = function.ty(param) == WORD || function.ty(param).is_pointer();
            (base == param && is_word).then_some(Counter { param, first, next, step })
        })
    }

    fn exit_test(&self, function: &'a Function) -> Option<Test> {
        use IntCondition::*;
        let branch = function.terminator(self.latch.0);
        let (Op::Branch, &[flag]) = (function.op(branch), function.args(branch)) else {
            return None;
        };
        let compare = function.producer(flag)?;
        let (Op::ICmp(condition), &[left, right]) = (function.op(compare), function.args(compare))
        else {
            return None;
        };
        let condition = if self.latch.1 == 0 { condition } else { condition.inverse() };
        let is_fixed =
            |value| function.home(value).is_none_or(|it| !self.loops.contains(self.id, it));
        let (tested, condition, bound) = if is_fixed(right) {
            (left, condition, right)
        } else {
            (right, condition.swapped(), left)
        };
        let counter = self.counters(function).find(|it| tested == it.param || tested == it.next)?;
        let hints = function.hints(function.producer(counter.next)?);
        let keeps_sign = hints.contains(Hints::NO_SIGNED_WRAP);
        let keeps_size = hints.contains(Hints::NO_UNSIGNED_WRAP) && counter.step > 0;
        let walks = || self.walks_through_memory(function);
        let is_exact = match (condition, counter.step > 0) {
            (Ne, _) => keeps_sign || keeps_size || meets(function, counter, bound) || walks(),
            _ if tested != counter.next => false,
            (Slt, true) | (Sgt, false) => keeps_sign,
            (Ult, true) => keeps_size,
            _ => false,
        };
        (is_exact && is_fixed(bound) && counter.step.unsigned_abs().is_power_of_two())
            .then_some(Test { counter, tested, condition, bound })
    }

    /// Whether each trip accesses the next piece of some object. None has room for 2³² trips.
    fn walks_through_memory(&self, function: &'a Function) -> bool {
        /// Keeps the search linear.
        const MOST_COUNTERS: usize = 8;
        self.counters(function).take(MOST_COUNTERS).any(|counter| {
            let mut insts = [self.header, self.latch.0].into_iter().flat_map(|it| function.insts(it));
            insts.any(|&inst| {
                matches!(function.op(inst), Op::Load(access) | Op::Store(access) if access.is_plain())
                    && [counter.param, counter.next].contains(&function.args(inst)[0])
            })
        })
    }

    fn count_down(&self, function: &mut Function, test: &Test) {
        let trips = at_end(function, self.entry.0, |editor| test.trips(editor));
        let left = function.add_param(self.header, WORD);
        let count = Op::Intrinsic(function.add_name(super::COUNT), Effects::empty());
        let condition = if self.latch.1 == 0 { IntCondition::Ne } else { IntCondition::Eq };
        let (rest, flag) = at_end(function, self.latch.0, |editor| {
            let rest = editor.emit_exactly(count, &[left], &[WORD]).at(0);
            (rest, editor.compare_with(condition, rest, 0))
        });
        function.set_args(function.terminator(self.latch.0), &[flag]);
        for ((block, index), arg) in [(self.entry, trips), (self.latch, rest)] {
            function.edges_mut(block)[index].push_arg(arg);
        }
    }
}

/// Whether a counter with a constant start soon steps onto a constant `bound`.
fn meets(function: &Function, counter: Counter, bound: Value) -> bool {
    let ends = function.as_number(counter.first).zip(function.as_number(bound));
    ends.is_some_and(|(first, bound)| {
        let distance = bound - first;
        distance % counter.step == 0 && (1..1 << 31).contains(&(distance / counter.step))
    })
}

impl Test {
    fn trips(&self, editor: &mut Editor<'_>) -> Value {
        let Counter { first, next, step, .. } = self.counter;
        let [first, mut last] = [first, self.bound].map(|value| match editor.ty(value) {
            WORD => value,
            _ => editor.emit(Op::PtrToInt, &[value], WORD),
        });
        let first_tested =
            if self.tested == next { editor.with_number(Op::Add, first, step) } else { first };
        // The first trip is made wherever the bound is.
        if self.condition != IntCondition::Ne {
            let goes_on = editor.compare(self.condition, first_tested, last);
            last = editor.select(goes_on, last, first_tested);
        }
        let [low, high] = if step > 0 { [first, last] } else { [last, first] };
        let mut distance = editor.binary(Op::Sub, high, low);
        if self.tested == next && step.abs() == 1 {
            return distance;
        }
        if self.tested == next {
            distance = editor.with_number(Op::Add, distance, -1);
        }
        let later = editor.with_number(Op::LShr, distance, step.trailing_zeros().into());
        editor.with_number(Op::Add, later, 1)
    }
}

/// Emits at the end of `block`, before its terminator.
fn at_end<T>(function: &mut Function, block: Block, emit: impl FnOnce(&mut Editor<'_>) -> T) -> T {
    let terminator = function.pop_inst(block).expect("a block has a terminator");
    let mut editor = Editor::new(function);
    editor.switch_to(block);
    editor.stand_for(terminator);
    let result = emit(&mut editor);
    function.push_inst(block, terminator);
    result
}
