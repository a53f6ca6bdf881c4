//! Puts physical registers into the instructions, and the planned moves between them and on edges.

use std::iter::Peekable;
use std::slice::Iter;

use smallvec::SmallVec;
use tombolo_mir::{Block, Constraint, Edge, Effect, Function, Inst, Machine, Operand, pseudo};

use crate::liveness::{Values, commuting_input, effective};
use crate::matrix::Matrix;
use crate::moves::{Move, Place, Sequencer};
use crate::points::{PER_INST, Point, Points, READING, WRITING};
use crate::resolve::{Locations, Plan, Site};

pub(crate) fn rewrite(
    machine: &Machine,
    function: &mut Function,
    points: &Points,
    values: &Values,
    matrix: &Matrix,
    plan: Plan,
) {
    let mut rewriter = Rewriter {
        machine,
        locations: &plan.locations,
        tied: values.tied.iter().peekable(),
        sequencer: Sequencer::new(machine, values, matrix),
    };
    let mut sites = plan.moves.chunk_by(|a, b| a.0 == b.0).peekable();
    let mut output = Vec::new();
    for block in function.blocks() {
        let mut insts = std::mem::take(&mut function[block].insts);
        for (inst, point) in insts.drain(..).zip(points.of(block).step_by(PER_INST as usize)) {
            for point in [point, point + READING] {
                if let Some(run) = sites.next_if(|run| run[0].0 == Site::Before(point)) {
                    let sides = [point.saturating_sub(1).max(points.of(block).start), point];
                    rewriter.sequencer.emit(
                        function,
                        run.iter().map(|planned| planned.1),
                        sides,
                        &mut output,
                    );
                }
            }
            rewriter.instruction(function, inst, point, &mut output);
        }
        insts.append(&mut output);
        let data = &mut function[block];
        (data.insts, data.params) = (insts, Vec::new());
        data.edges_mut().iter_mut().for_each(|edge| edge.set_args([]));
    }
    for run in sites {
        let Site::Edge((block, index)) = run[0].0 else {
            unreachable!("every point has been passed")
        };
        let target = function[block].edges()[index as usize].target;
        let sides = [points.last_of(block), points.of(target).start];
        rewriter.sequencer.emit(function, run.iter().map(|planned| planned.1), sides, &mut output);
        put_on_edge(
            function,
            block,
            index as usize,
            points.incoming(target).len() == 1,
            &mut output,
        );
    }
}

pub(crate) fn put_on_edge(
    function: &mut Function,
    block: Block,
    index: usize,
    is_only_way_in: bool,
    moves: &mut Vec<Inst>,
) {
    let Edge { target, probability, .. } = function[block].edges()[index];
    let (home, position) = if function[block].terminator().opcode() == pseudo::JUMP {
        (block, function[block].insts.len() - 1)
    } else if is_only_way_in || moves.is_empty() {
        (target, 0)
    } else {
        let middle = function.add_block(function[block].frequency * probability);
        function[middle].insts.push(Inst::new(pseudo::JUMP, &[]));
        function[middle].set_edges([Edge::new(target, 1.0)]);
        function[block].edges_mut()[index].target = middle;
        (middle, 0)
    };
    function[home].insts.splice(position..position, moves.drain(..));
}

struct Rewriter<'a> {
    machine: &'a Machine,
    locations: &'a Locations,
    tied: Peekable<Iter<'a, Point>>,
    sequencer: Sequencer<'a>,
}

impl Rewriter<'_> {
    fn instruction(
        &mut self,
        function: &mut Function,
        mut inst: Inst,
        point: Point,
        output: &mut Vec<Inst>,
    ) {
        let has_ties = self.tied.next_if_eq(&&point).is_some();
        let before =
            has_ties.then(|| (inst.clone(), commuting_input(self.machine, function, &inst)));
        for index in 0..inst.operands().len() {
            let Operand::Reg(mut operand) = inst.operands()[index] else { continue };
            let Some(vreg) = operand.reg.as_virtual() else { continue };
            let moment = point + if operand.effect == Effect::Use { READING } else { WRITING };
            operand.reg =
                match (effective(&inst, operand.constraint), self.locations.at(vreg, moment)) {
                    (Constraint::Fixed(reg), _) | (_, Place::Reg(reg)) => reg.into(),
                    // The definition of a constant that is made again wherever it is needed.
                    (_, Place::Recipe) if operand.effect != Effect::Use => return,
                    (_, place) => {
                        unreachable!("{vreg} is needed in a register, and is in {place:?}")
                    }
                };
            inst.operands_mut()[index] = Operand::Reg(operand);
        }
        if let Some((before, commuting)) = before {
            let copies = meet_ties(&before, &mut inst, commuting);
            if !copies.is_empty() {
                self.sequencer.emit(
                    function,
                    copies.into_iter(),
                    [point + READING, point + WRITING],
                    output,
                );
            }
        }
        output.push(inst);
    }
}

/// Moves each tied input of `inst` to its output's register, and gives the copies that this takes.
/// `before` is the instruction with its virtual registers.
fn meet_ties(before: &Inst, inst: &mut Inst, commuting: Option<usize>) -> SmallVec<[Move; 2]> {
    let reg_at = |inst: &Inst, index: usize| {
        inst.operands()[index].as_physical().expect("a register was given")
    };
    let set_reg = |inst: &mut Inst, index: usize, reg: tombolo_target::Reg| {
        if let Operand::Reg(operand) = &mut inst.operands_mut()[index] {
            operand.reg = reg.into();
        }
    };
    let mut copies = SmallVec::new();
    for (index, operand) in before.operands().iter().enumerate() {
        let Some(tied) = operand.as_reg() else { continue };
        let (Constraint::Tied(output), Some(vreg)) =
            (effective(before, tied.constraint), tied.reg.as_virtual())
        else {
            continue;
        };
        let (from, to) = (reg_at(inst, index), reg_at(inst, output.into()));
        if from == to {
            continue;
        }
        set_reg(inst, index, to);
        if let Some(other) = commuting.filter(|&other| reg_at(inst, other) == to) {
            set_reg(inst, other, from);
            continue;
        }
        copies.push(Move { vreg, from: Place::Reg(from), to: Place::Reg(to) });
        // Any other read of the value is from there too, as the old register may be another output's.
        for (other, operand) in before.operands().iter().enumerate() {
            let is_free =
                |constraint| !matches!(constraint, Constraint::Fixed(_) | Constraint::Tied(_));
            if operand
                .as_reg()
                .is_some_and(|input| input.reg == tied.reg && is_free(input.constraint))
            {
                set_reg(inst, other, to);
            }
        }
    }
    copies
}
