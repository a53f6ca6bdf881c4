//! Finds where each virtual register is live and used, and reserves what instructions fix or clobber.
//!
//! A value that crosses blocks is followed back from each use to its definition, so the work is the
//! size of the answer.

use std::ops::Range;

use tombolo_mir::{Block, Constraint, Effect, Function, Inst, Machine, Marks, Operand, VReg};
use tombolo_target::{Flags, Reg};

use crate::Error;
use crate::matrix::Matrix;
use crate::points::{PER_INST, Point, Points, READING, WRITING};

/// Points at which one value is live.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Segment {
    pub(crate) start: Point,
    pub(crate) end: Point,
    pub(crate) vreg: VReg,
}

impl Segment {
    pub(crate) fn range(self) -> Range<Point> {
        self.start..self.end
    }
}

/// The segment among sorted ones that has `point`.
pub(crate) fn segment_at(segments: &[Segment], point: Point) -> Option<&Segment> {
    segments
        .get(segments.partition_point(|segment| segment.end <= point))
        .filter(|segment| segment.start <= point)
}

/// A place where a value is read or written.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Use {
    pub(crate) start: Point,
    pub(crate) end: Point,
    pub(crate) vreg: VReg,
    /// What one more instruction here costs.
    pub(crate) cost: f32,
    pub(crate) is_def: bool,
    /// Whether it needs a register of its own. If not, a move is made here from or to anywhere.
    pub(crate) is_required: bool,
    pub(crate) hint: Hint,
}

/// The register that would save an instruction at a use.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Hint {
    None,
    Prefers(Reg),
    /// The operand is fixed in this register.
    Fixed(Reg),
    /// Whichever this value has.
    Partner(VReg),
    /// The one that starts this many units into this value's.
    Part(VReg, u8),
    /// The one that this value's starts this many units into.
    Whole(VReg, u8),
}

#[derive(Clone)]
pub(crate) struct ValueInfo {
    /// Where it starts to be live.
    pub(crate) start: Point,
    /// Where it is last needed in the block that defines it.
    end: Point,
    /// Its last use in another block, as an index into the list of those.
    far_uses: u32,
    pub(crate) is_param: bool,
    pub(crate) use_count: u32,
    /// The index of the instruction in `Values::recipes` that makes it anywhere.
    pub(crate) recipe: Option<u32>,
    /// Its part of `Values::segments`.
    segments: Range<u32>,
}

/// An output that must end up in the register of one of its instruction's inputs.
#[derive(Clone, Copy)]
pub(crate) struct Tie {
    pub(crate) output: VReg,
    pub(crate) input: VReg,
    /// The other input, if the instruction commutes.
    pub(crate) alternative: Option<VReg>,
    pub(crate) point: Point,
}

pub(crate) struct Values {
    pub(crate) infos: Vec<ValueInfo>,
    segments: Vec<Segment>,
    /// In the order of their instructions.
    pub(crate) uses: Vec<Use>,
    pub(crate) ties: Vec<Tie>,
    /// The instructions that have a tied input, in order.
    pub(crate) tied: Vec<Point>,
    pub(crate) recipes: Vec<Inst>,
    /// The point at which each call clobbers, with the cost of all the calls before it.
    calls: Vec<(Point, f64)>,
    /// For each instruction, and for the end: how many calls come before it.
    calls_before: Vec<u32>,
    all_calls: f64,
}

impl Values {
    /// Where a value is live, in order.
    #[inline]
    pub(crate) fn segments(&self, vreg: VReg) -> &[Segment] {
        let range = &self.infos[vreg.index()].segments;
        &self.segments[range.start as usize..range.end as usize]
    }

    pub(crate) fn is_live_at(&self, vreg: VReg, point: Point) -> bool {
        segment_at(self.segments(vreg), point).is_some()
    }

    pub(crate) fn recipe(&self, vreg: VReg) -> Option<&Inst> {
        self.infos[vreg.index()].recipe.map(|index| &self.recipes[index as usize])
    }

    fn first_call_from(&self, point: Point) -> Option<(Point, f64)> {
        self.calls.get(self.calls_before[(point / PER_INST) as usize] as usize).copied()
    }

    /// Where the first call that a segment lives through clobbers registers.
    pub(crate) fn first_call_in(&self, segment: Segment) -> Option<Point> {
        self.first_call_from(segment.start).map(|call| call.0).filter(|&point| point < segment.end)
    }

    /// The cost of one instruction at each call that a segment lives through.
    pub(crate) fn calls_in(&self, segment: Segment) -> f32 {
        let before = |point| self.first_call_from(point).map_or(self.all_calls, |call| call.1);
        (before(segment.end) - before(segment.start)) as f32
    }
}

/// The operand index of the input that may change places with the tied one.
pub(crate) fn commuting_input(
    machine: &Machine,
    function: &Function,
    inst: &Inst,
) -> Option<usize> {
    let inputs = inst.operands().iter().enumerate().filter_map(|(index, operand)| {
        operand
            .as_reg()
            .filter(|operand| operand.effect == Effect::Use)
            .map(|operand| (index, operand))
    });
    let mut inputs = inputs.filter(|_| machine.row(inst.opcode()).has(Flags::COMMUTES));
    let (first, second) = (inputs.next()?, inputs.next().filter(|_| inputs.next().is_none())?);
    let (free, tied) = match (first.1.constraint, second.1.constraint) {
        (Constraint::Any | Constraint::Prefers(_), Constraint::Tied(_)) => (first, second),
        (Constraint::Tied(_), Constraint::Any | Constraint::Prefers(_)) => (second, first),
        _ => return None,
    };
    (function.class(free.1.reg.as_virtual()?) == function.class(tied.1.reg.as_virtual()?))
        .then_some(free.0)
}

/// An operand's constraint, where a tie to a fixed output is as good as fixed.
pub(crate) fn effective(inst: &Inst, constraint: Constraint) -> Constraint {
    let Constraint::Tied(output) = constraint else { return constraint };
    match inst.operands()[usize::from(output)].as_reg().map(|output| output.constraint) {
        Some(fixed @ Constraint::Fixed(_)) => fixed,
        _ => constraint,
    }
}

const NO_USE: u32 = u32::MAX;

pub(crate) fn analyze(
    machine: &Machine,
    function: &Function,
    points: &Points,
    matrix: &mut Matrix,
) -> Result<Values, Error> {
    let info = ValueInfo {
        start: Point::MAX,
        end: 0,
        far_uses: NO_USE,
        is_param: false,
        use_count: 0,
        recipe: None,
        segments: 0..0,
    };
    let inst_count = (points.count() / PER_INST) as usize;
    let values = Values {
        infos: vec![info; function.vreg_count()],
        segments: Vec::new(),
        uses: Vec::with_capacity(inst_count * 5 / 2),
        ties: Vec::with_capacity(inst_count / 4),
        tied: Vec::with_capacity(inst_count / 4),
        recipes: Vec::with_capacity(inst_count / 4),
        calls: Vec::with_capacity(inst_count / 8),
        calls_before: Vec::with_capacity(inst_count + 1),
        all_calls: 0.0,
    };
    let far_uses = Vec::with_capacity(inst_count);
    let mut scan = Scan { machine, function, matrix, values, far_uses, block: 0..0, cost: 0.0 };
    for block in function.blocks() {
        (scan.block, scan.cost) = (points.of(block), points.cost(block));
        for &param in &function[block].params {
            scan.define(param, scan.block.start..scan.block.start + 1);
            scan.values.infos[param.index()].is_param = true;
        }
        for (inst, point) in
            function[block].insts.iter().zip(points.of(block).step_by(PER_INST as usize))
        {
            scan.values.calls_before.push(scan.values.calls.len() as u32);
            if machine.row(inst.opcode()).has(Flags::CALL) {
                scan.values.calls.push((point + WRITING, scan.values.all_calls));
                // Bounded, or one hot call would leave no precision for those after it.
                scan.values.all_calls += f64::from(scan.cost.min(1e3));
            }
            scan.instruction(inst, point)?;
        }
        for &arg in function[block].edges().iter().flat_map(|edge| edge.args()) {
            scan.extend(arg, scan.block.end);
        }
    }
    let Scan { mut values, far_uses, .. } = scan;
    values.calls_before.push(values.calls.len() as u32);
    values.segments = build_segments(&mut values.infos, &far_uses, points);
    Ok(values)
}

struct Scan<'a> {
    machine: &'a Machine,
    function: &'a Function,
    matrix: &'a mut Matrix,
    values: Values,
    /// The ends of uses outside the defining block, each with the index of the value's previous one.
    far_uses: Vec<(Point, u32)>,
    block: Range<Point>,
    cost: f32,
}

impl Scan<'_> {
    fn define(&mut self, vreg: VReg, range: Range<Point>) {
        let info = &mut self.values.infos[vreg.index()];
        (info.start, info.end) = (range.start, range.end);
    }

    fn extend(&mut self, vreg: VReg, end: Point) {
        let info = &mut self.values.infos[vreg.index()];
        info.use_count += 1;
        if self.block.contains(&info.start) {
            info.end = info.end.max(end);
        } else {
            let previous = std::mem::replace(&mut info.far_uses, self.far_uses.len() as u32);
            self.far_uses.push((end, previous));
        }
    }

    /// The hint for the operand `index`, which would like to be a part of the first. That one's
    /// use gets the opposite hint.
    #[cold]
    fn part(&mut self, inst: &Inst, index: usize, vreg: VReg, offset: u8) -> Hint {
        let virtual_in = |operand: &Operand| operand.as_reg()?.reg.as_virtual();
        let mut earlier = inst.operands()[..index].iter().filter_map(virtual_in);
        let Some(whole) = earlier.next() else { return Hint::None };
        let first = self.values.uses.len() - 1 - earlier.count();
        if self.values.uses[first].hint == Hint::None {
            self.values.uses[first].hint = Hint::Whole(vreg, offset);
        }
        Hint::Part(whole, offset)
    }

    fn instruction(&mut self, inst: &Inst, point: Point) -> Result<(), Error> {
        let (reading, writing, next) = (point + READING, point + WRITING, point + PER_INST);
        self.matrix.set_reserved(self.machine.row(inst.opcode()).implicit_writes(), writing, true);
        let tied = inst
            .registers()
            .find(|operand| matches!(effective(inst, operand.constraint), Constraint::Tied(_)));
        self.values.tied.extend(tied.map(|_| point));
        let commuting = tied.and_then(|_| commuting_input(self.machine, self.function, inst));
        for (index, &operand) in inst.operands().iter().enumerate() {
            if let Operand::Clobbers(set) = operand {
                self.matrix.set_reserved(self.function.clobbers(set), writing, true);
            }
            let Some(operand) = operand.as_reg() else { continue };
            let Some(vreg) = operand.reg.as_virtual() else { continue };
            let is_def = operand.effect != Effect::Use;
            let constraint = effective(inst, operand.constraint);
            let range = match (operand.effect, constraint) {
                (Effect::Def, _) => writing..next,
                (Effect::EarlyDef, _) => reading..next,
                // A tied input is copied to its output first, which must not destroy another input.
                // One that is the same value is then read from there, and one that commutes is swapped.
                (Effect::Use, Constraint::Tied(_)) => reading..writing,
                (Effect::Use, Constraint::Fixed(_)) if tied.is_some() => reading..next,
                (Effect::Use, _)
                    if tied.is_some_and(|tied| tied.reg != operand.reg)
                        && commuting != Some(index) =>
                {
                    reading..next
                }
                (Effect::Use, _) => reading..writing,
            };
            let (range, hint) = match constraint {
                Constraint::Fixed(reg) => {
                    range.for_each(|point| {
                        self.matrix.set_reserved(self.machine.units(reg), point, true)
                    });
                    (if is_def { next..next + 1 } else { point..reading }, Hint::Fixed(reg))
                }
                Constraint::Prefers(reg) => (range, Hint::Prefers(reg)),
                Constraint::Part(offset) => (range, self.part(inst, index, vreg, offset)),
                _ => (range, Hint::None),
            };
            if range.end > self.block.end {
                return Err(Error::FixedOutputOfTerminator);
            }
            if is_def {
                self.define(vreg, range.clone());
            } else {
                self.extend(vreg, range.end);
            }
            let is_required = !matches!(hint, Hint::Fixed(_));
            self.values.uses.push(Use {
                start: range.start,
                end: range.end,
                vreg,
                cost: self.cost,
                is_def,
                is_required,
                hint,
            });
            let virtual_at = |index: usize| inst.operands()[index].as_reg()?.reg.as_virtual();
            if let Constraint::Tied(output) = constraint
                && let Some(output) = virtual_at(output.into())
            {
                self.values.ties.push(Tie {
                    output,
                    input: vreg,
                    alternative: commuting.and_then(virtual_at),
                    point,
                });
            }
            if is_def && is_required && inst.marks().contains(Marks::REMATERIALIZABLE) {
                self.values.infos[vreg.index()].recipe = Some(self.values.recipes.len() as u32);
                self.values.recipes.push(inst.clone());
            }
        }
        Ok(())
    }
}

fn build_segments(
    infos: &mut [ValueInfo],
    far_uses: &[(Point, u32)],
    points: &Points,
) -> Vec<Segment> {
    // For the value at hand: how far it is live in each block that it has been found in.
    let mut ends: Vec<Point> = vec![0; points.cfg.len()];
    let mut found: Vec<Block> = Vec::with_capacity(ends.len());
    let mut segments: Vec<Segment> = Vec::with_capacity(2 * infos.len());
    for (index, info) in infos.iter_mut().enumerate().filter(|(_, info)| info.start != Point::MAX) {
        let (vreg, first) = (VReg::new(index), segments.len() as u32);
        if info.far_uses == NO_USE {
            segments.push(Segment { start: info.start, end: info.end, vreg });
            info.segments = first..first + 1;
            continue;
        }
        let home = points.block_at(info.start);
        found.push(home);
        ends[home.index()] = info.end;
        let mut reach = |found: &mut Vec<Block>, block: Block, end: Point| {
            if ends[block.index()] == 0 {
                found.push(block);
            }
            ends[block.index()] = ends[block.index()].max(end);
        };
        let mut next = info.far_uses;
        while let Some(&(end, previous)) = far_uses.get(next as usize) {
            reach(&mut found, points.block_at(end - 1), end);
            next = previous;
        }
        let mut explored = 1;
        while let Some(&block) = found.get(explored) {
            for &before in points.cfg.predecessors(block) {
                reach(&mut found, before, points.of(before).end);
            }
            explored += 1;
        }
        if found.len() > ends.len() / 4 {
            // Quicker than sorting so many.
            found.clear();
            found.extend((0..ends.len()).filter(|&index| ends[index] != 0).map(Block::new));
        } else {
            found.sort_unstable();
        }
        for block in found.drain(..) {
            let start = if block == home { info.start } else { points.of(block).start };
            let end = std::mem::take(&mut ends[block.index()]);
            match segments.last_mut() {
                Some(last) if (last.vreg, last.end) == (vreg, start) => last.end = end,
                _ => segments.push(Segment { start, end, vreg }),
            }
        }
        info.segments = first..segments.len() as u32;
    }
    segments
}
