//! Leaves inline assembly with just the operands that take registers, in the types that those hold.

use tombolo_ir::{AsmId, Inst, Op, Type, Value};

use super::{Lowering, Values};
use crate::Error;
use crate::assembly::plan;

impl Lowering<'_> {
    pub(super) fn assembly(&mut self, inst: Inst, id: AsmId) -> Result<Values, Error> {
        let function = self.editor.function();
        let asm = function.asm(id).clone();
        let values: Vec<Value> = asm.values(function, inst).map(|(_, value)| value).collect();
        let plans = plan(self.context, function, &asm, &values)?;
        let (mut args, mut results) = (Values::new(), Vec::new());
        for ((operand, plan), &value) in asm.operands().iter().zip(&plans).zip(&values) {
            match plan.ty() {
                Some(ty) if operand.role.is_result() => results.push((ty, self.editor.ty(value))),
                Some(ty) => args.push(self.reinterpret(value, ty)),
                None => {}
            }
        }
        // Copies of one instruction share their description, but may differ in their constants.
        let op = self.editor.function_mut().add_asm(asm);
        if let Op::Asm(id, _) = op {
            self.interfaces.assemblies.insert(id, plans);
        }
        let types: Vec<Type> = results.iter().map(|&(held_as, _)| held_as).collect();
        let block = self.editor.block();
        let lowered = self.editor.function_mut().append(block, op, &args, &types);
        let function = self.editor.function_mut();
        function.set_position(lowered, function.position(inst));
        let lowered = function.results(lowered).zip(results);
        Ok(lowered.map(|(value, (_, ty))| self.reinterpret(value, ty)).collect())
    }
}
