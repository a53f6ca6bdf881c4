//! Finds out how long each value is needed, and whether outside its block.

use tombolo_mir::{Block, Constraint, Effect, Function, Slot, VReg};
use tombolo_target::Reg;

use super::Moment;

#[derive(Clone, Copy, Default)]
pub(super) struct Value {
    /// The first block that names it.
    block: Option<Block>,
    /// 0 if there is none.
    pub(super) last_use: Moment,
    /// Whether it is in its slot from its definition on.
    pub(super) is_global: bool,
    /// The block that it is a parameter of.
    pub(super) param_of: Option<Block>,
    /// The register that would save a move.
    pub(super) wish: Option<Reg>,
    /// Where it is now.
    pub(super) reg: Option<Reg>,
    pub(super) slot: Option<Slot>,
}

/// By virtual register.
pub(super) fn values(function: &Function) -> Vec<Value> {
    let mut values = vec![Value::default(); function.vreg_count()];
    let mut now = 0;
    for block in function.blocks() {
        let data = &function[block];
        for &param in &data.params {
            let value = meet(&mut values, param, block);
            (value.is_global, value.param_of) = (true, Some(block));
        }
        for inst in &data.insts {
            for operand in inst.registers() {
                let Some(vreg) = operand.reg.as_virtual() else { continue };
                let value = meet(&mut values, vreg, block);
                if operand.effect == Effect::Use {
                    value.last_use = now;
                }
                if let Constraint::Fixed(reg) | Constraint::Prefers(reg) = operand.constraint {
                    value.wish.get_or_insert(reg);
                }
            }
            now += 1;
        }
        for &arg in data.edges().iter().flat_map(|edge| edge.args()) {
            meet(&mut values, arg, block).last_use = now;
        }
        now += 1;
    }
    values
}

#[inline]
fn meet(values: &mut [Value], vreg: VReg, block: Block) -> &mut Value {
    let value = &mut values[vreg.index()];
    value.is_global |= *value.block.get_or_insert(block) != block;
    value
}
