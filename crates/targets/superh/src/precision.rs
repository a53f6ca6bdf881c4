//! Decides where SH-4's FPU switches between single and double precision.
//!
//! Arithmetic needs its own precision, and calls, returns and inline assembly need the ABI's. Within
//! a block that settles everything. The ends of blocks that edges join form a *bundle*, which has
//! one precision, so no edge is ever split. Bundles are tied to the two precisions and to each
//! other in the order of what a switch between them would cost, unless that would tie the two
//! precisions together. O(n log n).

use tombolo_mir::{Block, Constant, Function, Inst, Machine, Marks, Operand, Properties, pseudo};
use tombolo_superh_isa::opcode::{FLDI0, FLDI1};
use tombolo_superh_isa::reg::{FPSCR, units};
use tombolo_superh_isa::{FpuMode, timing};
use tombolo_target::Flags;

use crate::frame::is_double;
use crate::pseudo::{
    FLOAT_CONSTANT, FLOAT_FROM_INTEGER, FLOAT_RESIZE, FLOAT_TO_INTEGER, SWITCH_PRECISION,
};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Precision {
    Single,
    Double,
}

pub(crate) fn place_switches(machine: &Machine, mode: FpuMode, function: &mut Function) {
    let usual = if mode == FpuMode::Double { Precision::Double } else { Precision::Single };
    let need = |inst: &Inst| needed(machine, usual, inst);
    let loses_track = |function: &Function, inst: &Inst| {
        machine.row(inst.opcode()).has(Flags::CALL)
            && machine.reads_and_writes(function, inst).1.contains(units(FPSCR))
    };
    let mut insts = function.blocks().flat_map(|block| &function[block].insts);
    let is_uniform =
        insts.all(|inst| need(inst).is_none_or(|it| it == usual) && !loses_track(function, inst));
    let ends = (!is_uniform).then(|| at_ends(function, usual, need));
    for block in function.blocks() {
        let [at_start, at_end] = ends.as_ref().map_or([usual; 2], |ends| ends[block.index()]);
        let mut insts = std::mem::take(&mut function[block].insts);
        let (mut current, mut switches, last) = (Some(at_start), Vec::new(), insts.len() - 1);
        let mut has_jumped = false;
        for (index, inst) in insts.iter_mut().enumerate() {
            if current == Some(Precision::Single) && inst.opcode() == FLOAT_CONSTANT {
                shorten_constant(function, inst);
            } else if !is_uniform {
                let leads_on = index == last && !function[block].edges().is_empty();
                let wanted = need(inst).or(leads_on.then_some(at_end));
                if let Some(wanted) =
                    wanted.filter(|&wanted| Some(wanted) != current && !has_jumped)
                {
                    let forced = current
                        .is_none()
                        .then(|| Operand::Imm((wanted == Precision::Double).into()));
                    switches.push((index, Inst::new(SWITCH_PRECISION, forced.as_slice())));
                    current = Some(wanted);
                }
                current = current.filter(|_| !loses_track(function, inst));
                has_jumped = inst.marks().contains(Marks::MUST_JUMP);
            }
        }
        function[block].insts =
            if switches.is_empty() { insts } else { with_switches(insts, switches) };
    }
}

fn needed(machine: &Machine, usual: Precision, inst: &Inst) -> Option<Precision> {
    let row = machine.row(inst.opcode());
    let computes =
        matches!(row.timing(), timing::FP_SINGLE | timing::FP_DOUBLE | timing::FP_DIVIDE)
            || matches!(inst.opcode(), FLOAT_FROM_INTEGER | FLOAT_TO_INTEGER | FLOAT_RESIZE);
    if computes {
        let has_pair = inst.operands().iter().filter_map(|it| it.as_physical()).any(is_double);
        return Some(if has_pair { Precision::Double } else { Precision::Single });
    }
    (row.has(Flags::CALL | Flags::RETURN)
        || matches!(inst.opcode(), pseudo::ENTRY | pseudo::ASSEMBLY))
    .then_some(usual)
}

/// `fldi0` and `fldi1` exist only in single precision, and are not worth a switch.
fn shorten_constant(function: &Function, inst: &mut Inst) {
    let &[output, Operand::Constant(id)] = inst.operands() else { return };
    let opcode = match *function.constant(id) {
        _ if output.as_physical().is_some_and(is_double) => return,
        Constant::Number(0) => FLDI0,
        Constant::Number(bits) if bits == 1_f32.to_bits().into() => FLDI1,
        _ => return,
    };
    let location = inst.location();
    *inst = Inst::new(opcode, &[output]);
    inst.set_location(location);
}

/// Puts each switch before the instruction with its index.
fn with_switches(insts: Vec<Inst>, switches: Vec<(usize, Inst)>) -> Vec<Inst> {
    let mut merged = Vec::with_capacity(insts.len() + switches.len());
    let mut switches = switches.into_iter().peekable();
    for (index, inst) in insts.into_iter().enumerate() {
        if let Some((_, mut switch)) = switches.next_if(|switch| switch.0 == index) {
            switch.set_location(inst.location());
            merged.push(switch);
        }
        merged.push(inst);
    }
    merged
}

/// By block: the precision where it starts and where it ends.
fn at_ends(
    function: &Function,
    usual: Precision,
    need: impl Fn(&Inst) -> Option<Precision>,
) -> Vec<[Precision; 2]> {
    // The first two nodes are the usual precision and the other.
    let ends = |block: Block| [2 * block.index() + 2, 2 * block.index() + 3];
    let mut sets = Sets((0..2 * function.blocks().len() + 2).collect());
    sets.join(0, ends(Block::new(0))[0]);
    for block in function.blocks() {
        function[block]
            .edges()
            .iter()
            .for_each(|edge| sets.join(ends(block)[1], ends(edge.target)[0]));
    }
    // By bundle: how much more the other precision saves than the usual one does.
    let mut leanings = vec![0.0; sets.0.len()];
    let mut ties = Vec::new();
    for block in function.blocks() {
        let data = &function[block];
        let cost = if function.is(Properties::SMALL) { 1.0 } else { data.frequency };
        let [start, end] = ends(block).map(|node| sets.find(node));
        let mut needs = data.insts.iter().filter_map(&need);
        let Some(first) = needs.next() else {
            ties.push((cost, start, end));
            continue;
        };
        for (bundle, wanted) in [(start, first), (end, needs.next_back().unwrap_or(first))] {
            leanings[bundle] += if wanted == usual { -cost } else { cost };
        }
    }
    let leaning =
        leanings.into_iter().enumerate().filter(|&(_, leaning): &(_, f32)| leaning != 0.0);
    ties.extend(
        leaning.map(|(bundle, leaning)| (leaning.abs(), bundle, usize::from(leaning > 0.0))),
    );
    ties.sort_by(|a, b| b.0.total_cmp(&a.0));
    for (_, a, b) in ties {
        if sets.find(a).max(sets.find(b)) > 1 {
            sets.join(a, b);
        }
    }
    let other = if usual == Precision::Single { Precision::Double } else { Precision::Single };
    let mut precision = |node| if sets.find(node) == 1 { other } else { usual };
    function.blocks().map(|block| ends(block).map(&mut precision)).collect()
}

/// Disjoint sets, each named by its lowest member.
struct Sets(Vec<usize>);

impl Sets {
    fn find(&mut self, mut node: usize) -> usize {
        while self.0[node] != node {
            self.0[node] = self.0[self.0[node]];
            node = self.0[node];
        }
        node
    }

    fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.find(a), self.find(b));
        self.0[a.max(b)] = a.min(b);
    }
}
