//! Hands the counting of trips to the hardware.
//!
//! ```text
//!                                       loop0(top,r2)
//! top: …                           top: …
//!      r2 = COUNT_TRIP r2     =>        … :endloop0
//!      p0 = cmp.eq(r2,#0)
//!      if (!p0) jump top
//! ```
//!
//! Expects the final layout. The loop must be entered only from the block just before its top, and
//! must use the counter for nothing else. Any other counter becomes an addition. Linear.

use tombolo_hexagon_isa::opcode::{self, *};
use tombolo_hexagon_isa::reg;
use tombolo_ir::analysis::{Cfg, Dominators, Loop, Loops};
use tombolo_mir::{Block, Function, Inst, Liveness, Machine, Operand, pseudo};
use tombolo_target::{Flags, Reg};

use crate::pseudo::{COUNT_TRIP, END_LOOP, LOOP_TOP, START_LOOP};

pub(crate) fn use_hardware(machine: &Machine, function: &mut Function) {
    let counts = |block| function[block].insts.iter().any(|it| it.opcode() == COUNT_TRIP);
    if !function.blocks().any(counts) {
        return;
    }
    let (cfg, liveness) = (function.cfg(), Liveness::new(machine, function));
    let loops = Loops::new(&cfg, &Dominators::new(&cfg));
    for id in loops.iter() {
        let search = Search { machine, function, cfg: &cfg, loops: &loops, liveness: &liveness };
        if let Some(counted) = search.counted(id) {
            counted.convert(machine, function);
        }
    }
    for block in function.blocks() {
        for inst in function[block].insts.iter_mut().filter(|it| it.opcode() == COUNT_TRIP) {
            inst.set_opcode(ADD_IMM);
            inst.push((-1).into());
        }
    }
}

struct Search<'a> {
    machine: &'a Machine,
    function: &'a Function,
    cfg: &'a Cfg,
    loops: &'a Loops,
    liveness: &'a Liveness,
}

/// A loop that the hardware can count.
struct Counted {
    before: Block,
    top: Block,
    latch: Block,
    counter: Reg,
    /// The positions in the latch of the count and of the comparison.
    steps: [usize; 2],
    /// Whether the counter is dead on the other ways out of `before`.
    is_only_for_loop: bool,
}

impl Search<'_> {
    fn counted(&self, id: Loop) -> Option<Counted> {
        let Self { machine, function, loops, liveness, .. } = *self;
        let top = loops.header(id);
        let before = Block::new(top.index().checked_sub(1)?);
        let latch = match *self.cfg.predecessors(top) {
            [first, latch] | [latch, first] if first == before => latch,
            _ => return None,
        };
        let (insts, edges) = (&function[latch].insts, function[latch].edges());
        let (jump, body) = insts.split_last()?;
        let entrance = function[before].terminator().opcode();
        if loops.innermost(before) != loops.parent(id)
            || !matches!(entrance, pseudo::JUMP | JUMP_IF | JUMP_IF_NOT)
            || function[before].edges().last()?.target != top
            || jump.opcode() != JUMP_IF_NOT
            || edges[0].target != top
        {
            return None;
        }
        let touches = |inst, register| {
            let (reads, writes) = machine.reads_and_writes(function, inst);
            (reads | writes).intersects(reg::units(register))
        };
        let predicate = jump.operands()[0].as_physical()?;
        let compare = body.iter().rposition(|inst| touches(inst, predicate))?;
        let (CMP_EQ_IMM, &[_, counter, Operand::Imm(0)]) =
            (body[compare].opcode(), body[compare].operands())
        else {
            return None;
        };
        let counter = counter.as_physical()?;
        let count = body[..compare].iter().rposition(|inst| inst.opcode() == COUNT_TRIP)?;
        let is_dead_at = |block| !liveness.live_in(block).intersects(reg::units(counter));
        let is_plain = |&block: &Block| {
            let is_step = |index| block == latch && [count, compare].contains(&index);
            let mut others = function[block].insts.iter().enumerate().filter(|it| !is_step(it.0));
            let mut targets = function[block].edges().iter().map(|edge| edge.target);
            loops.innermost(block) == Some(id)
                && targets.all(|it| loops.contains(id, it) || is_dead_at(it))
                && others.all(|(_, inst)| !touches(inst, counter) && !may_use_loop(machine, inst))
        };
        let is_counted = body[count].operands().iter().all(|it| it.as_physical() == Some(counter));
        let mut others = function[before].edges().iter().filter(|edge| edge.target != top);
        let is_only_for_loop = others.all(|edge| is_dead_at(edge.target));
        (is_counted && loops.blocks(id).iter().all(is_plain)).then_some(Counted {
            before,
            top,
            latch,
            counter,
            steps: [count, compare],
            is_only_for_loop,
        })
    }
}

fn may_use_loop(machine: &Machine, inst: &Inst) -> bool {
    machine.row(inst.opcode()).has(Flags::CALL)
        || matches!(inst.opcode(), pseudo::ASSEMBLY | START_LOOP | MOV_TO_CONTROL)
}

impl Counted {
    fn convert(&self, machine: &Machine, function: &mut Function) {
        let insts = &mut function[self.latch].insts;
        let location = insts.pop().map_or(0, |jump| jump.location());
        let located = |opcode, operands: &[Operand]| {
            let mut inst = Inst::new(opcode, operands);
            inst.set_location(location);
            inst
        };
        self.steps.into_iter().rev().for_each(|index| drop(insts.remove(index)));
        insts.push(located(END_LOOP, &[Operand::Taken]));
        function[self.top].insts.insert(0, Inst::new(LOOP_TOP, &[]));
        let trips = self.take_trips(machine, function).unwrap_or(self.counter.into());
        let insts = &mut function[self.before].insts;
        insts.insert(insts.len() - 1, located(START_LOOP, &[trips]));
    }

    /// Removes the move that fills the counter, if `loop0` can take its input instead.
    fn take_trips(&self, machine: &Machine, function: &mut Function) -> Option<Operand> {
        let (insts, units) = (&function[self.before].insts, reg::units(self.counter));
        let effects = |inst| machine.reads_and_writes(function, inst);
        let position =
            insts.iter().rposition(|it| (effects(it).0 | effects(it).1).intersects(units))?;
        let &[_, trips] = insts[position].operands() else { return None };
        let is_usable = match (insts[position].opcode(), trips.as_imm(), trips.as_physical()) {
            (MOV_IMM, Some(number), _) => {
                opcode::row(LOOP0_IMM).operands()[1].accepts(number.into())
            }
            (MOV, _, Some(source)) => {
                !insts[position..].iter().any(|it| effects(it).1.intersects(reg::units(source)))
                    && effects(&insts[position]).1 == units
            }
            _ => false,
        };
        (is_usable && self.is_only_for_loop).then(|| {
            function[self.before].insts.remove(position);
            trips
        })
    }
}
