//! Gives one name to virtual registers that are always equal, since either may serve for the other.

use rustc_hash::FxHashMap;
use tombolo_mir::{Constant, Function, Inst, Machine, Marks, Operand, VReg, pseudo};
use tombolo_target::{Opcode, RegSet};

/// What a virtual register holds, named after the first one that holds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Value(pub(super) VReg);

/// An instruction apart from its registers, in terms that mean the same in both functions.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Shape<'a>(Opcode, Vec<Part<'a>>);

#[derive(PartialEq, Eq, Hash)]
enum Part<'a> {
    Register,
    Constant(&'a Constant),
    Clobbers(RegSet),
    Table(&'a [u32]),
    Other(Operand),
}

impl<'a> Shape<'a> {
    pub(super) fn of(function: &'a Function, inst: &Inst) -> Self {
        let parts = inst.operands().iter().map(|&operand| match operand {
            Operand::Reg(_) => Part::Register,
            Operand::Constant(id) => Part::Constant(function.constant(id)),
            Operand::Clobbers(id) => Part::Clobbers(function.clobbers(id)),
            Operand::Table(id) => Part::Table(function.table(id)),
            _ => Part::Other(operand),
        });
        Self(inst.opcode(), parts.collect())
    }
}

pub(super) struct Values<'a> {
    of_vreg: Vec<Value>,
    undefined: Vec<bool>,
    /// What each rematerialisable instruction leaves in a register of each width.
    repeatable: FxHashMap<(Shape<'a>, u32), Value>,
}

impl<'a> Values<'a> {
    pub(super) fn new(machine: &Machine, function: &'a Function) -> Self {
        let mut values = Self {
            of_vreg: (0..function.vreg_count()).map(|index| Value(VReg::new(index))).collect(),
            undefined: vec![false; function.vreg_count()],
            repeatable: FxHashMap::default(),
        };
        let cfg = function.cfg();
        for block in cfg.reverse_postorder() {
            for inst in &function[block].insts {
                values.define(machine, function, inst);
            }
            // The parameters of a block that one edge leads to are copies of its arguments.
            let edges = function[block].edges().iter();
            for edge in edges.filter(|edge| cfg.predecessors(edge.target).len() == 1) {
                for (param, &arg) in function[edge.target].params.iter().zip(edge.args()) {
                    values.of_vreg[param.index()] = values.of(arg);
                }
            }
        }
        values
    }

    fn define(&mut self, machine: &Machine, function: &'a Function, inst: &Inst) {
        let mut vregs = inst.registers().map(|operand| operand.reg.as_virtual());
        let Some(Some(output)) = vregs.next() else { return };
        let class = function.class(output);
        match (inst.opcode(), vregs.next().flatten()) {
            (pseudo::UNDEFINED, _) => self.undefined[output.index()] = true,
            (pseudo::COPY, Some(input)) if function.class(input) == class => {
                self.of_vreg[output.index()] = self.of(input);
            }
            _ => {}
        }
        if inst.marks().contains(Marks::REMATERIALIZABLE) {
            let key = (Shape::of(function, inst), machine.class(class).spill_size());
            self.of_vreg[output.index()] = *self.repeatable.entry(key).or_insert(Value(output));
        }
    }

    pub(super) fn of(&self, vreg: VReg) -> Value {
        self.of_vreg[vreg.index()]
    }

    pub(super) fn is_undefined(&self, value: Value) -> bool {
        self.undefined[value.0.index()]
    }

    /// What an instruction leaves in a register of `width` bytes, if it is one that may be repeated.
    pub(super) fn repeated(&self, shape: Shape<'a>, width: u32) -> Option<Value> {
        self.repeatable.get(&(shape, width)).copied()
    }
}
