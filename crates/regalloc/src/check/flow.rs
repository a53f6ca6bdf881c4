//! Follows values through registers and spill slots, to a fixed point.
//!
//! What is known where a block starts only shrinks, so the work ends, and an input that is missing
//! on the way is missing at the end too. A stale copy from an earlier turn of a loop is never taken
//! for the value: the path that enters the loop has no such copy, and facts hold on every path.

use std::collections::BTreeSet;

use tombolo_mir::{Block, Edge, Effect, Inst, VReg};
use tombolo_target::{Flags, Reg};

use super::pairing::Step;
use super::state::{Location, State};
use super::values::Value;
use super::{CheckError, Checker};

impl Checker<'_> {
    pub(super) fn follow_values(&self, steps: &[Vec<Step<'_>>]) -> Result<(), CheckError> {
        let order = self.before.cfg().reverse_postorder();
        let mut rank = vec![0; self.before.blocks().len()];
        for (position, block) in order.iter().enumerate() {
            rank[block.index()] = position;
        }
        let mut at_start: Vec<Option<State>> = vec![None; rank.len()];
        let mut work = BTreeSet::from([0]);
        while let Some(position) = work.pop_first() {
            let block = order[position];
            let mut at_end = at_start[block.index()].clone().unwrap_or_default();
            self.run(block, steps, &mut at_end)?;
            for (old, new) in self.before[block].edges().iter().zip(self.after[block].edges()) {
                let mut state = at_end.clone();
                if self.is_added(new.target) {
                    self.run(new.target, steps, &mut state)?;
                }
                self.pass_arguments(old, &mut state);
                let known = &mut at_start[old.target.index()];
                let met = Some(known.as_ref().map(|known| known.meet(&state)).unwrap_or(state));
                if met != *known {
                    *known = met;
                    work.insert(rank[old.target.index()]);
                }
            }
        }
        Ok(())
    }

    fn pass_arguments(&self, edge: &Edge, state: &mut State) {
        let params = self.before[edge.target].params.iter().zip(edge.args());
        // A parameter that is only another name for its argument needs no binding.
        let own = params.filter(|&(&param, _)| self.values.of(param) == Value(param));
        let pairs: Vec<_> = own.map(|(&param, &arg)| (Value(param), self.values.of(arg))).collect();
        state.bind(&pairs);
        for (param, _) in pairs.into_iter().filter(|&(_, arg)| self.values.is_undefined(arg)) {
            state.add_undefined(param);
        }
    }

    fn run(
        &self,
        block: Block,
        steps: &[Vec<Step<'_>>],
        state: &mut State,
    ) -> Result<(), CheckError> {
        let insts = steps[block.index()].iter().zip(&self.after[block].insts);
        for (index, (&step, inst)) in insts.enumerate() {
            match step {
                Step::Original(original) => {
                    self.read(original, inst, state).map_err(|it| self.blame(block, index, it))?;
                    self.write(original, inst, state);
                }
                Step::Move { to, from, unit_width } => state.copy(to, from, |value| {
                    let members = self.machine.class(self.before.class(value.0)).members();
                    members.first().is_some_and(|&reg| self.unit_width(reg) <= unit_width)
                }),
                Step::Repeat(reg, value) => {
                    self.destroy_written(inst, state);
                    state.add(self.machine.units(reg), value);
                }
            }
        }
        Ok(())
    }

    fn read(&self, original: &Inst, inst: &Inst, state: &State) -> Result<(), String> {
        let is_there = |vreg: Option<VReg>, reg: Reg| {
            vreg.map(|vreg| self.values.of(vreg)).is_none_or(|value| {
                self.values.is_undefined(value) || state.holds(self.machine.units(reg), value)
            })
        };
        let inputs: Vec<_> = assignments(original, inst, |effect| effect == Effect::Use).collect();
        let unchecked = match inputs[..] {
            [(a @ Some(_), first), (b @ Some(_), second), ref rest @ ..]
                if self.machine.row(inst.opcode()).has(Flags::COMMUTES)
                    && is_there(a, second)
                    && is_there(b, first) =>
            {
                rest
            }
            _ => &inputs,
        };
        let Some(&(Some(vreg), reg)) = unchecked.iter().find(|&&(vreg, reg)| !is_there(vreg, reg))
        else {
            return Ok(());
        };
        let text = self.before.display(self.machine, None);
        let held =
            state.values_in(self.machine.units(reg)).map(|it| text.register(it.0).to_string());
        let held = held.reduce(|list, name| format!("{list} and {name}"));
        Err(format!(
            "{} should hold {}, but holds {}",
            self.name(reg),
            text.register(vreg),
            held.as_deref().unwrap_or("no one value on all paths")
        ))
    }

    fn destroy_written(&self, inst: &Inst, state: &mut State) {
        state.destroy(Location::Register(self.machine.reads_and_writes(self.after, inst).1));
    }

    fn write(&self, original: &Inst, inst: &Inst, state: &mut State) {
        self.destroy_written(inst, state);
        for (vreg, reg) in assignments(original, inst, |effect| effect != Effect::Use) {
            if let Some(vreg) = vreg {
                state.add(self.machine.units(reg), self.values.of(vreg));
            }
        }
    }
}

/// For each register operand that counts: the virtual register that it was, and the one it is now.
fn assignments(
    original: &Inst,
    inst: &Inst,
    counts: fn(Effect) -> bool,
) -> impl Iterator<Item = (Option<VReg>, Reg)> {
    let pairs = original.registers().zip(inst.registers()).filter(move |it| counts(it.0.effect));
    pairs.filter_map(|(old, new)| Some((old.reg.as_virtual(), new.reg.as_physical()?)))
}
