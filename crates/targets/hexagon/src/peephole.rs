//! What Hexagon adds to the late passes: post-increments, and changes of memory in place.

use tombolo_hexagon_isa::opcode::{self, *};
use tombolo_hexagon_isa::reg;
use tombolo_machopt::{Bundling, Tuning, Window};
use tombolo_mir::pseudo::COPY;
use tombolo_mir::{Function, Inst, Machine, Marks, Operand};

use crate::pseudo::{HALF_OF, PAIR_OF};
use crate::{access, loops};

/// Hexagon's [`Tuning`].
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Peepholes;

impl Tuning for Peepholes {
    fn number(&self, _: &Function, inst: &Inst) -> Option<i64> {
        let is_move = matches!(inst.opcode(), MOV_IMM | MOV_IMM_EXT);
        inst.operands().get(1).filter(|_| is_move)?.as_imm().map(i64::from)
    }

    fn settled(&self, inst: &Inst) -> Option<Inst> {
        let copy = |to, from| Inst::new(COPY, &[Operand::output(to), Operand::input(from)]);
        let register = |position: usize| inst.operands()[position].as_physical();
        match inst.opcode() {
            HALF_OF => {
                let half = reg::halves(register(0)?)?[inst.operands()[2].as_imm()? as usize];
                Some(copy(register(1)?, half))
            }
            PAIR_OF => {
                let (pair, high, low) = (register(0)?, register(1)?, register(2)?);
                Some(match reg::halves(pair)? {
                    [placed, other] if placed == low => copy(other, high),
                    [other, placed] if placed == high => copy(other, low),
                    _ => Inst::new(COMBINE, &[Operand::output(pair), high.into(), low.into()]),
                })
            }
            _ => None,
        }
    }

    fn peephole(&self, window: &mut Window<'_>) {
        match window.get(0).opcode() {
            ADD_IMM => step_in_access(window),
            STORE_B | STORE_H | STORE_W => change_in_place(window),
            _ => None,
        };
    }

    fn bundling(&self) -> Option<&dyn Bundling> {
        Some(self)
    }

    fn after_layout(&self, machine: &Machine, function: &mut Function) {
        loops::use_hardware(machine, function);
    }
}

/// `r1 = memw(r0+#0); …; r0 = add(r0,#4)` becomes `r1 = memw(r0++#4); …`.
fn step_in_access(window: &mut Window<'_>) -> Option<()> {
    let &[to, from, Operand::Imm(step)] = window.get(0).operands() else { return None };
    let base = from.as_physical().filter(|&base| to.as_physical() == Some(base))?;
    let back = window.last_to_touch(reg::units(base))?;
    let old = window.get(back);
    let access = access::with_offset(old).filter(|it| it.base == base && it.offset == 0)?;
    let (opcode, data) = (access.stepping?, access.data);
    let (operands, position) = if access.is_load {
        ([data, from, step.into()], 2)
    } else {
        ([from, step.into(), data], 1)
    };
    let row = opcode::row(opcode);
    if reg::units(data.as_physical()?).intersects(reg::units(base))
        || !row.operands()[position].accepts(step.into())
    {
        return None;
    }
    let mut new = Inst::from_row(opcode, row, &operands).marked(old.marks());
    new.set_location(old.location());
    window.replace(back, new);
    window.remove(0);
    Some(())
}

/// `r1 = memw(r0+#4); r1 = add(r1,r2); memw(r0+#4) = r1` becomes `memw(r0+#4) += r2`.
fn change_in_place(window: &mut Window<'_>) -> Option<()> {
    let store = access::with_offset(window.get(0))?;
    let value = store.data.as_physical().filter(|&it| it != store.base)?;
    window.last_to_touch(reg::units(value)).filter(|&back| back == 1)?;
    window.last_to_touch(reg::units(store.base)).filter(|&back| back == 2)?;
    let load = access::with_offset(window.get(2)).filter(|it| it.is_load)?;
    let (loaded, change) = (load.data.as_physical()?, window.get(1));
    let &[output, left, right] = change.operands() else { return None };
    let is_loaded = |operand: Operand| operand.as_physical() == Some(loaded);
    let other = match (is_loaded(left), is_loaded(right)) {
        (true, false) => right,
        (false, true) if change.opcode() != SUB => left,
        _ => return None,
    };
    let (opcodes, other) = match (change.opcode(), other.as_imm()) {
        (ADD, _) => ([ADD_TO_B, ADD_TO_H, ADD_TO_W], other),
        (SUB, _) => ([SUB_TO_B, SUB_TO_H, SUB_TO_W], other),
        (AND, _) => ([AND_TO_B, AND_TO_H, AND_TO_W], other),
        (OR, _) => ([OR_TO_B, OR_TO_H, OR_TO_W], other),
        (ADD_IMM, Some(0..32)) => ([ADD_IMM_TO_B, ADD_IMM_TO_H, ADD_IMM_TO_W], other),
        (ADD_IMM, Some(it @ -31..0)) => ([SUB_IMM_TO_B, SUB_IMM_TO_H, SUB_IMM_TO_W], (-it).into()),
        _ => return None,
    };
    let marks = window.get(0).marks() | window.get(2).marks();
    if (load.base, load.offset, load.size) != (store.base, store.offset, store.size)
        || output.as_physical() != Some(value)
        || loaded == store.base
        || marks.contains(Marks::ORDERED)
        || !window.is_dead(reg::units(value) | reg::units(loaded))
    {
        return None;
    }
    let operands = [store.base.into(), store.offset.into(), other];
    let mut new =
        Inst::new(crate::fitted(opcodes[store.size.ilog2() as usize], &operands), &operands);
    new.set_location(window.get(0).location());
    window.replace(2, new);
    window.remove(0);
    window.remove(0);
    Some(())
}
