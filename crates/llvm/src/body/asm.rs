//! Reads inline assembly.

use tombolo_ir::{Access, Asm, AsmRole, Constraint, Op, Type, Value};

use super::call::{Argument, CallHead};
use super::constraints::{Constraints, Operand, Place, gcc_template};
use super::{Body, Outcome, Parts};
use crate::error::{Result, malformed, too_large, unsupported};
use crate::types::Ty;

/// An operand in the IR's terms.
struct Lowered {
    role: AsmRole,
    constraint: Constraint,
    /// The type of a result, or else that of the argument.
    ty: Type,
    /// For a result, the address that it is then stored at.
    argument: Option<Argument>,
}

impl Body<'_, '_> {
    /// Reads what follows the word `asm`.
    pub(super) fn inline_asm(&mut self, head: &CallHead) -> Result<Outcome> {
        let is_volatile = self.input.eat_word("sideeffect");
        self.input.eat_word("alignstack");
        if matches!(self.input.word(), b"inteldialect" | b"unwind") {
            let word = self.input.spelling();
            return unsupported(self.input.at(), format_args!("assembly marked `{word}`"));
        }
        let (at, text) = (self.input.at(), self.input.text()?);
        let template = gcc_template(&text, at)?;
        self.input.expect(b',')?;
        let (at, text) = (self.input.at(), self.input.text()?);
        let arguments = self.arguments()?;
        self.call_suffix()?;
        let Some(constraints) = Constraints::parse(&text) else {
            return malformed(at, "these constraints make no sense");
        };
        if constraints.operands.len() > u8::MAX.into() {
            return too_large(at, "this list of operands");
        }
        let is_empty = template.trim_ascii().is_empty();
        if constraints.has_labels && !is_empty {
            return unsupported(self.start, "`asm goto`");
        }
        let Some(operands) = self.lower(&constraints.operands, &arguments, &head.result_types)
        else {
            return unsupported(at, "inline assembly with these constraints for these operands");
        };

        let is_named = |it: &Lowered| matches!(it.constraint, Constraint::Register(_));
        let spares_registers = constraints.clobbers.iter().all(|&it| it == "memory" || it == "cc");
        let results = if is_empty && spares_registers && !operands.iter().any(is_named) {
            self.barrier_for(&operands)
        } else {
            let asm = constraints.clobbers.into_iter().fold(Asm::new(template), Asm::clobber);
            self.assembly(if is_volatile { asm.volatile() } else { asm }, &operands)
        };
        let mut parts = Parts::new();
        for (operand, result) in operands.iter().filter(|it| it.role.is_result()).zip(results) {
            match operand.argument {
                Some(Argument { value, align, .. }) => {
                    self.append(Op::Store(Access::new(align)), &[value, result], &[]);
                }
                None => parts.push(result),
            }
        }
        Ok(Outcome::new(head.result, parts))
    }

    fn lower(
        &mut self,
        operands: &[Operand<'_>],
        arguments: &[Argument],
        results: &[Type],
    ) -> Option<Vec<Lowered>> {
        let (mut arguments, mut results) = (arguments.iter().copied(), results.iter().copied());
        let mut take = |operand: &Operand<'_>| {
            if operand.is_output && !operand.is_indirect {
                return Some((results.next()?, None));
            }
            arguments.next().map(|argument| (argument.param.ty(), Some(argument)))
        };
        let given = operands.iter().map(&mut take).collect::<Option<Vec<_>>>()?;
        if arguments.next().is_some() || results.next().is_some() {
            return None;
        }

        // The IR has no alternatives, so the first that needs no missing constant is the one.
        let suits = |&alternative: &usize| {
            operands.iter().zip(&given).all(|(operand, (_, argument))| {
                let def = argument.and_then(|argument| self.def(argument.value));
                !operand.place(alternative).is_immediate() || def.is_some_and(|it| it.is_constant())
            })
        };
        let count = operands.iter().map(Operand::alternatives).max().unwrap_or(0);
        let alternative = (0..count).find(suits).unwrap_or(0);
        let places: Vec<_> = operands.iter().map(|operand| operand.place(alternative)).collect();

        let mut lowered = Vec::<Lowered>::new();
        for (number, (operand, (mut ty, mut argument))) in operands.iter().zip(given).enumerate() {
            let place = places[number];
            let is_tied_to = places.contains(&&Place::Tied(number as u8));
            let role = match place {
                &Place::Tied(output) => {
                    // Clang leaves a pointer tied to an integer as it is.
                    ty = lowered.get(usize::from(output)).filter(|it| it.role.is_result())?.ty;
                    let input = argument.as_mut().filter(|_| !operand.is_indirect)?;
                    input.value = self.reinterpret(input.value, ty);
                    AsmRole::Tied(output)
                }
                _ if !operand.is_output && operand.is_indirect => AsmRole::Read,
                _ if !operand.is_output => AsmRole::Input,
                _ if operand.is_indirect && !place.allows_register() && !is_tied_to => {
                    AsmRole::Write
                }
                _ => {
                    if let Some(address) = argument {
                        ty = self.register_type(address.element)?;
                    }
                    if operand.is_early { AsmRole::EarlyOutput } else { AsmRole::Output }
                }
            };
            lowered.push(Lowered { role, constraint: place.constraint(), ty, argument });
        }
        Some(lowered)
    }

    /// The type of a register that holds all of a variable.
    fn register_type(&self, ty: Ty) -> Option<Type> {
        match ty {
            Ty::Scalar(ty) => Some(ty),
            _ => Type::int(self.context.types.known_size(ty)?.checked_mul(8)?.try_into().ok()?),
        }
    }

    fn assembly(&mut self, mut asm: Asm, operands: &[Lowered]) -> Parts {
        let (mut args, mut results) = (Parts::new(), Vec::new());
        for operand in operands {
            asm = asm.operand(operand.role, operand.constraint.clone());
            match operand.argument.filter(|_| !operand.role.is_result()) {
                Some(argument) => args.push(argument.value),
                None => results.push(operand.ty),
            }
        }
        let op = self.function.add_asm(asm);
        self.emit_many(op, &args, &results)
    }

    /// Assembly with no instructions only hides its operands, and any target can do that.
    fn barrier_for(&mut self, operands: &[Lowered]) -> Parts {
        let (mut args, mut tied) = (Parts::new(), vec![None; operands.len()]);
        for operand in operands.iter().filter(|operand| !operand.role.is_result()) {
            let Some(Argument { value, .. }) = operand.argument else { continue };
            if let AsmRole::Tied(output) = operand.role {
                tied[usize::from(output)] = Some(args.len());
            } else if self.as_number(value).is_some() {
                continue;
            }
            args.push(value);
        }
        let passed = self.emit_barrier(&args);
        let outputs = operands.iter().zip(tied).filter(|(operand, _)| operand.role.is_result());
        let mut zero = |ty| self.function.number(ty, 0);
        outputs.map(|(it, tied)| tied.map_or_else(|| zero(it.ty), |index| passed[index])).collect()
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
