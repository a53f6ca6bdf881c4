//! Strength reduction: an address that moves by the same amount on each trip of a loop becomes a pointer
//! of its own, and a counter that is then only tested counts down to zero instead.
//!
//! ```text
//! loop(i):                          loop(p, left):
//!     x = load base + (i << 2)          x = load p
//!     branch i + 1 != n, loop(i + 1)    branch left - 1 != 0, loop(p + 4, left - 1)
//! ```
//!
//! Expects words for types. Works on innermost loops, so it is linear. Leaves dead code behind.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use tombolo_ir::analysis::Loop;
use tombolo_ir::{Block, Function, Inst, IntCondition, Op, Type, Value};

use crate::{Editor, Flow, Uses};

/// Each new pointer takes a register, so a loop gets at most this many.
const MOST_POINTERS: usize = 4;
/// A loop with more instructions than this has no registers to spare, and too little to gain.
const LARGEST_LOOP: usize = 120;

/// What each trip adds to a counter: a number, or that many times a value that does not change.
#[derive(Clone, Copy, PartialEq)]
struct Step {
    number: i64,
    factor: Option<Value>,
}

/// `scale * stride * counter + the terms + offset`, where no term changes in the loop.
#[derive(Clone, PartialEq)]
struct Line {
    /// The counter's index among the header's parameters.
    counter: usize,
    scale: i64,
    stride: Option<Value>,
    terms: SmallVec<[(Value, i64); 2]>,
    offset: i64,
}

impl Line {
    /// Whether it is just the counter plus a number.
    fn is_the_counter(&self) -> bool {
        self.scale == 1 && self.stride.is_none() && self.terms.is_empty()
    }
}

/// The accesses whose addresses differ only by constants, and so can share a pointer.
struct Family {
    line: Line,
    members: Vec<(Inst, i64)>,
    /// The instructions that the pointer saves on an average trip.
    gain: f32,
}

/// Reduces the strength of each innermost loop's addresses. Returns whether anything changed.
pub fn reduce_strength(function: &mut Function, flow: &Flow, uses: &Uses) -> bool {
    let loops = flow.loops();
    if loops.is_empty() {
        return false;
    }
    let mut has_changed = false;
    for id in loops.iter() {
        let blocks = loops.blocks(id);
        let is_innermost = blocks.len() <= LARGEST_LOOP
            && blocks.iter().all(|&block| loops.innermost(block) == Some(id));
        if is_innermost
            && blocks.iter().map(|&block| function.insts(block).len()).sum::<usize>()
                <= LARGEST_LOOP
        {
            has_changed |= Reducer::new(function, flow, uses, id).is_some_and(Reducer::run);
        }
    }
    has_changed
}

struct Reducer<'a> {
    function: &'a mut Function,
    flow: &'a Flow,
    uses: &'a Uses,
    id: Loop,
    header: Block,
    /// The one edge into the loop and the one back to its header, each as a block and an index.
    entry: (Block, usize),
    latch: (Block, usize),
    /// For each parameter of the header, what each trip adds to it, if that is always the same.
    steps: Vec<Option<Step>>,
    lines: FxHashMap<Value, Line>,
    /// The loop's instructions, each after those that it uses.
    insts: Vec<Inst>,
}

impl<'a> Reducer<'a> {
    fn new(function: &'a mut Function, flow: &'a Flow, uses: &'a Uses, id: Loop) -> Option<Self> {
        let header = flow.loops().header(id);
        let &[a, b] = flow.cfg().predecessors(header) else { return None };
        let edge_from = |block: Block| {
            Some((block, function.edges(block).iter().position(|edge| edge.target == header)?))
        };
        let (entry, latch) = (edge_from(a.min(b))?, edge_from(a.max(b))?);
        let step_of = |(&param, &next): (&Value, &Value)| {
            let sum = function.producer(next).filter(|&sum| function.op(sum) == Op::Add)?;
            let &[left, right] = function.args(sum) else { return None };
            let added = if left == param { right } else { (right == param).then_some(left)? };
            let is_invariant =
                function.home(added).is_none_or(|home| !flow.loops().contains(id, home));
            match function.as_number(added) {
                Some(number) => Some(Step { number, factor: None }),
                None => is_invariant.then_some(Step { number: 1, factor: Some(added) }),
            }
        };
        let steps = function
            .params(header)
            .iter()
            .zip(function.edges(latch.0)[latch.1].args())
            .map(step_of)
            .collect();
        let mut blocks = flow.loops().blocks(id).to_vec();
        blocks.sort_unstable();
        let insts = blocks.into_iter().flat_map(|block| function.insts(block)).copied().collect();
        Some(Self {
            function,
            flow,
            uses,
            id,
            header,
            entry,
            latch,
            steps,
            lines: FxHashMap::default(),
            insts,
        })
    }

    fn run(mut self) -> bool {
        self.find_lines();
        let families = self.families();
        let (mut room, mut has_changed) = (MOST_POINTERS, false);
        for counter in 0..self.steps.len() {
            let Some(step) = self.steps[counter] else { continue };
            let mut own: Vec<&Family> =
                families.iter().filter(|family| family.line.counter == counter).collect();
            let test = self.exit_test(counter, step.number).filter(|_| step.factor.is_none());
            let test = test.filter(|_| self.is_otherwise_unused(counter, &own));
            // Counting down tests as it steps, which saves one more.
            let total: f32 = 1.0 + own.iter().map(|family| family.gain).sum::<f32>();
            let test = test.filter(|_| own.len() <= room && total > 0.0);
            if test.is_none() {
                own.retain(|family| family.gain > 0.25);
                own.sort_by(|a, b| b.gain.total_cmp(&a.gain));
                own.truncate(room);
            }
            room -= own.len();
            has_changed |= test.is_some() || !own.is_empty();
            own.into_iter().for_each(|family| self.make_pointer(family, step));
            if let Some(test) = test {
                self.count_down(test, step.number);
            }
        }
        has_changed
    }

    fn is_invariant(&self, value: Value) -> bool {
        self.function.home(value).is_none_or(|home| !self.flow.loops().contains(self.id, home))
    }

    fn find_lines(&mut self) {
        for (counter, &param) in self.function.params(self.header).iter().enumerate() {
            if self.steps[counter].is_some() {
                self.lines.insert(
                    param,
                    Line { counter, scale: 1, stride: None, terms: SmallVec::new(), offset: 0 },
                );
            }
        }
        for index in 0..self.insts.len() {
            let inst = self.insts[index];
            if let Some(line) = self.line_of(inst).filter(|line| line.terms.len() <= 2) {
                self.lines.insert(self.function.result(inst), line);
            }
        }
    }

    fn line_of(&self, inst: Inst) -> Option<Line> {
        let (op, &[left, right]) = (self.function.op(inst), self.function.args(inst)) else {
            return None;
        };
        let (line, other, is_left) = match (self.lines.get(&left), self.lines.get(&right)) {
            (Some(line), None) => (line, right, true),
            (None, Some(line)) => (line, left, false),
            _ => return None,
        };
        let number = self.function.as_number(other);
        let scaled = |factor: i64| Line {
            scale: line.scale.wrapping_mul(factor),
            terms: line
                .terms
                .iter()
                .map(|&(term, scale)| (term, scale.wrapping_mul(factor)))
                .collect(),
            offset: line.offset.wrapping_mul(factor),
            ..*line
        };
        let (mut line, sign) = match op {
            Op::Add => (line.clone(), 1),
            Op::Sub if is_left => (line.clone(), -1),
            Op::Sub => (scaled(-1), 1),
            Op::Mul if number.is_none() => {
                let is_plain = line.stride.is_none() && line.terms.is_empty();
                let is_steady = self.steps[line.counter].is_some_and(|step| step.factor.is_none());
                let terms =
                    (line.offset != 0).then_some((other, line.offset)).into_iter().collect();
                let strided = Line { stride: Some(other), terms, offset: 0, ..*line };
                return (is_plain && is_steady && self.is_invariant(other)).then_some(strided);
            }
            Op::Mul => return Some(scaled(number?)),
            Op::Shl if is_left => {
                return Some(scaled(1_i64.checked_shl(number?.try_into().ok()?)?));
            }
            _ => return None,
        };
        match number {
            Some(number) => line.offset = line.offset.wrapping_add(number.wrapping_mul(sign)),
            None if self.is_invariant(other) => line.terms.push((other, sign)),
            None => return None,
        }
        Some(line)
    }

    fn families(&self) -> Vec<Family> {
        let mut families: Vec<Family> = Vec::new();
        for &inst in self.insts.iter().filter(|&&inst| self.function.op(inst).is_access()) {
            let Some(line) = self.lines.get(&self.function.args(inst)[0]) else { continue };
            if line.is_the_counter() {
                continue;
            }
            let (offset, line) = (line.offset, Line { offset: 0, ..line.clone() });
            let position =
                families.iter().position(|family| family.line == line).unwrap_or_else(|| {
                    families.push(Family { line, members: Vec::new(), gain: 0.0 });
                    families.len() - 1
                });
            families[position].members.push((inst, offset));
        }
        for family in &mut families {
            family.gain = self.gain_of(family);
        }
        families
    }

    /// What working out the address costs where it is needed, less the pointer's own step.
    fn gain_of(&self, family: &Family) -> f32 {
        let Line { counter, scale, stride, ref terms, .. } = family.line;
        let scaling = match scale {
            _ if stride.is_some() => 3.0,
            1 => 0.0,
            _ if scale.count_ones() == 1 => 1.0,
            _ => 3.0,
        };
        let adding =
            terms.len() as f32 + f32::from(family.members.iter().any(|member| member.1 != 0));
        let share = |inst| {
            self.flow.frequency(self.function.block_of(inst)) / self.flow.frequency(self.header)
        };
        let share =
            family.members.iter().map(|member| share(member.0)).fold(0.0, f32::max).min(1.0);
        // A load that steps over just what it reads can usually do that itself.
        let size = |inst| match self.function.op(inst) {
            Op::LoadSigned(_, bytes) | Op::LoadUnsigned(_, bytes) => Some(i64::from(bytes)),
            Op::Load(_) => Some(i64::from(self.function.ty(self.function.result(inst)).bits() / 8)),
            _ => None,
        };
        let step = self.steps[counter].filter(|step| step.factor.or(stride).is_none());
        // A step that is no number takes a register of its own.
        let upkeep = if step.is_some() { 1.0 } else { 1.5 };
        let step = step.map(|step| step.number.wrapping_mul(scale));
        let steps_itself = matches!(family.members[..], [(only, _)] if step.is_some() && size(only) == step && share > 0.9);
        share * (scaling + adding) - if steps_itself { 0.25 } else { upkeep }
    }

    /// The comparison that ends the loop when the counter, stepping by one, reaches a bound.
    fn exit_test(&self, counter: usize, step: i64) -> Option<Inst> {
        let branch = self.function.terminator(self.latch.0);
        let (Op::Branch, &[flag]) = (self.function.op(branch), self.function.args(branch)) else {
            return None;
        };
        let test =
            self.function.producer(flag).filter(|_| self.uses.of(flag) == 1 && step.abs() == 1)?;
        let (Op::ICmp(IntCondition::Eq | IntCondition::Ne), &[tested, bound]) =
            (self.function.op(test), self.function.args(test))
        else {
            return None;
        };
        let line = self
            .lines
            .get(&tested)
            .filter(|line| line.counter == counter && line.is_the_counter())?;
        let counts_down_already =
            step == -1 && line.offset == -1 && self.function.as_number(bound) == Some(0);
        (self.is_invariant(bound) && !counts_down_already).then_some(test)
    }

    /// Whether the counter serves nothing but these families, the exit test and its own next value.
    fn is_otherwise_unused(&self, counter: usize, families: &[&Family]) -> bool {
        let is_own =
            |value: &Value| self.lines.get(value).is_some_and(|line| line.counter == counter);
        let all: u32 =
            self.lines.keys().filter(|value| is_own(value)).map(|&value| self.uses.of(value)).sum();
        let by_lines = self
            .insts
            .iter()
            .filter(|&&inst| self.function.results(inst).any(|result| is_own(&result)))
            .count();
        let by_accesses: usize = families.iter().map(|family| family.members.len()).sum();
        all as usize == by_lines + by_accesses + 2
    }

    /// Emits at the end of `block`, before its terminator.
    fn at_end<T>(&mut self, block: Block, emit: impl FnOnce(&mut Editor<'_>) -> T) -> T {
        let terminator = self.function.pop_inst(block).expect("a block has a terminator");
        let mut editor = Editor::new(self.function);
        editor.switch_to(block);
        let result = emit(&mut editor);
        self.function.push_inst(block, terminator);
        result
    }

    fn first_value(&self, counter: usize) -> Value {
        self.function.edges(self.entry.0)[self.entry.1].args()[counter]
    }

    /// Adds a parameter that starts at `first` and grows by `step`. Gives it and its next value.
    fn add_counter(&mut self, first: Value, step: Step) -> (Value, Value) {
        let ty = self.function.ty(first);
        let step = self.at_end(self.entry.0, |editor| match step.factor {
            Some(factor) => editor.with_number(Op::Mul, factor, step.number),
            None => editor.number(ty, step.number),
        });
        let param = self.function.add_param(self.header, ty);
        let next = self.at_end(self.latch.0, |editor| editor.binary(Op::Add, param, step));
        for ((block, index), arg) in [(self.entry, first), (self.latch, next)] {
            self.function.edges_mut(block)[index].push_arg(arg);
        }
        (param, next)
    }

    fn make_pointer(&mut self, family: &Family, step: Step) {
        let Line { counter, scale, stride, ref terms, .. } = family.line;
        let lowest = family.members.iter().map(|member| member.1).min().unwrap_or(0);
        let start = self.first_value(counter);
        let first = self.at_end(self.entry.0, |editor| {
            let start = stride.map_or(start, |stride| editor.binary(Op::Mul, start, stride));
            let scaled = editor.with_number(Op::Mul, start, scale);
            let sum = terms.iter().fold(scaled, |sum, &(term, scale)| {
                let term = editor.with_number(Op::Mul, term, scale);
                editor.binary(Op::Add, term, sum)
            });
            editor.with_number(Op::Add, sum, lowest)
        });
        let (pointer, _) = self.add_counter(
            first,
            Step { number: step.number.wrapping_mul(scale), factor: step.factor.or(stride) },
        );
        for &(access, offset) in &family.members {
            // The header dominates every access, and the addition will sink to it or fold into it.
            let mut insts = Vec::new();
            self.function.drain_insts(self.header, &mut insts);
            let mut editor = Editor::new(self.function);
            editor.switch_to(self.header);
            let address = editor.with_number(Op::Add, pointer, offset.wrapping_sub(lowest));
            insts.into_iter().for_each(|inst| self.function.push_inst(self.header, inst));
            self.function.args_mut(access)[0] = address;
        }
    }

    /// Has the exit test look at the trips that are left. `counter + offset == bound` holds on the
    /// trip on which `(bound - offset - first) * step` earlier ones have been made.
    fn count_down(&mut self, test: Inst, step: i64) {
        let &[tested, bound] = self.function.args(test) else { return };
        let Line { counter, offset, .. } = self.lines[&tested];
        let start = self.first_value(counter);
        let trips = self.at_end(self.entry.0, |editor| {
            let distance = if step > 0 {
                editor.binary(Op::Sub, bound, start)
            } else {
                editor.binary(Op::Sub, start, bound)
            };
            editor.with_number(Op::Add, distance, 1_i64.wrapping_sub(offset.wrapping_mul(step)))
        });
        let (_, left) = self.add_counter(trips, Step { number: -1, factor: None });
        let op = self.function.op(test);
        let flag = self.at_end(self.latch.0, |editor| {
            let zero = editor.number(editor.ty(left), 0);
            editor.emit(op, &[left, zero], Type::I1)
        });
        let branch = self.function.terminator(self.latch.0);
        self.function.args_mut(branch)[0] = flag;
    }
}
