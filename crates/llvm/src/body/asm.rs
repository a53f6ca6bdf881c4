//! Reads inline assembly that holds no instructions, and so is only a barrier to the optimiser.

use tombolo_ir::{Access, Align, Op, Type, Value};

use super::call::{Argument, CallHead};
use super::{Body, Outcome, Parts};
use crate::error::{Result, too_large, unsupported};
use crate::lexer::show;

/// An output operand.
struct Output {
    /// For one that goes to memory, which of the barrier's operands is the address.
    address: Option<usize>,
    /// Which of the barrier's operands it starts out as.
    tied: Option<usize>,
    is_named_register: bool,
}

impl Body<'_, '_> {
    /// Reads what follows the word `asm`.
    pub(super) fn inline_asm(&mut self, head: &CallHead) -> Result<Outcome> {
        while matches!(self.input.word(), b"sideeffect" | b"alignstack" | b"inteldialect") {
            self.input.take_word();
        }
        let at = self.input.at();
        if !self.input.string()?.trim_ascii().is_empty() {
            return unsupported(at, "inline assembly that is not empty");
        }
        self.input.expect(b',')?;
        let (at, constraints) = (self.input.at(), self.input.string()?);
        let arguments = self.arguments()?;
        self.call_suffix()?;
        if arguments.len() + head.result_types.len() > u16::MAX.into() {
            return too_large(at, "this list of operands");
        }
        match self.barrier_for(&show(&constraints), &arguments, &head.result_types) {
            Some(parts) => Ok(Outcome::new(head.result, parts)),
            None => unsupported(at, "inline assembly with these constraints"),
        }
    }

    fn barrier_for(
        &mut self,
        constraints: &str,
        arguments: &[Argument],
        results: &[Type],
    ) -> Option<Parts> {
        let mut arguments = arguments.chunk_by(|a, b| a.index == b.index);
        let (mut outputs, mut operands) = (Vec::<Output>::new(), Parts::new());
        let is_operand = |text: &&str| !text.is_empty() && !text.starts_with(['~', '!']);
        for constraint in constraints.split(',').filter(is_operand) {
            let next = operands.len();
            if constraint.starts_with('=') {
                let address = constraint.starts_with("=*").then_some(next);
                outputs.push(Output {
                    address,
                    tied: None,
                    is_named_register: constraint.contains('{'),
                });
                if address.is_some() {
                    operands.push(arguments.next()?[0].value);
                }
            } else if let Ok(output) = constraint.split('|').next()?.parse::<usize>() {
                let [argument] = arguments.next()? else { return None };
                outputs.get_mut(output)?.tied = Some(next);
                operands.push(argument.value);
            } else {
                let values = arguments.next()?.iter().map(|argument| argument.value);
                operands.extend(values.filter(|&value| self.as_number(value).is_none()));
            }
        }
        // Such an output reads whatever the register holds.
        if outputs.iter().any(|output| output.is_named_register && output.tied.is_none()) {
            return None;
        }

        let passed = self.emit_barrier(&operands);
        let mut parts = Parts::new();
        for Output { address, tied, .. } in outputs {
            match (address, tied) {
                (Some(address), Some(tied)) => {
                    self.append(
                        Op::Store(Access::new(Align::BYTE)),
                        &[operands[address], passed[tied]],
                        &[],
                    );
                }
                (Some(_), None) => {}
                (None, Some(tied)) => {
                    parts.push(self.reinterpret(passed[tied], *results.get(parts.len())?))
                }
                (None, None) => parts.push(self.function.number(*results.get(parts.len())?, 0)),
            }
        }
        (arguments.next().is_none() && parts.len() == results.len()).then_some(parts)
    }

    /// The bits of a register that holds `value`, as another type.
    fn reinterpret(&mut self, value: Value, to: Type) -> Value {
        let (from, word) = (self.type_of(value), self.word());
        if from == to {
            return value;
        }
        let bits_of = |ty: Type| Type::int(ty.bits()).unwrap_or(word);
        let cast =
            |ty: Type, for_pointers| if ty.is_pointer() { for_pointers } else { Op::Bitcast };
        let bits = if from.is_int() {
            value
        } else {
            self.emit(cast(from, Op::PtrToInt), &[value], bits_of(from))
        };
        let bits = self.resize(bits, bits_of(to), Op::ZExt);
        if to.is_int() { bits } else { self.emit(cast(to, Op::IntToPtr), &[bits], to) }
    }

    /// An empty `asm goto` always falls through. Its other edges stay, as phis may name them.
    pub(super) fn asm_goto(&mut self) -> Result<Outcome> {
        let head = self.call_head()?;
        self.input.expect_word("asm")?;
        let outcome = self.inline_asm(&head)?;
        self.input.expect_word("to")?;
        let mut edges = vec![self.edge()?];
        self.input.expect(b'[')?;
        while self.input.next_item(edges.len() - 1, b']')? {
            let case = self.function.number(Type::I32, edges.len() as i64);
            edges.push(self.edge()?.with_case(case));
        }
        let zero = self.function.number(Type::I32, 0);
        self.end_block(Op::Switch, &[zero], edges);
        Ok(outcome)
    }
}
