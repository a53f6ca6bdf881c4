//! Decides for each operand of inline assembly whether it is a constant, or which registers it takes.

use tombolo_ir::{Asm, AsmRole, Constraint, Def, Function, Type, Value};
use tombolo_mir::Constant;

use super::{Home, InlineAssembly, template};
use crate::{Addressing, Context, Error};

/// What becomes of one operand. Only those with registers remain operands of the instruction.
#[derive(Clone, Debug)]
pub(crate) enum Plan {
    Registers { home: Home, ty: Type },
    Memory,
    Constant(Constant),
    Unused,
}

impl Plan {
    /// The type that the operand has in the lowered instruction.
    pub(crate) fn ty(&self) -> Option<Type> {
        match *self {
            Self::Registers { ty, .. } => Some(ty),
            Self::Memory => Some(Type::PTR),
            _ => None,
        }
    }
}

/// `values` has the result or the argument for each operand.
pub(crate) fn plan(
    context: Context<'_>,
    function: &Function,
    asm: &Asm,
    values: &[Value],
) -> Result<Vec<Plan>, Error> {
    let target = context.inline_assembly()?;
    let mentioned = template::mentioned(asm.template(), values.len())?;
    let mut plans = Vec::<Plan>::with_capacity(values.len());
    for (index, (operand, &value)) in asm.operands().iter().zip(values).enumerate() {
        let (ty, def) = (function.ty(value), function.def(value));
        let home = target.home(&operand.constraint, ty);
        let constant = || constant(context, target, function, &operand.constraint, value, home);
        plans.push(match (operand.role, home) {
            // Many are there only to say what is read or written, and would use up the registers.
            (role, _) if role.is_memory() && !mentioned[index] => Plan::Unused,
            (role, _) if role.is_memory() => Plan::Memory,
            (AsmRole::Tied(output), _) => plans[usize::from(output)].clone(),
            (AsmRole::Input, _) if let Some(constant) = constant() => Plan::Constant(constant),
            // A register variable that was never set stands for what the register holds.
            (AsmRole::Input, Some(Home { is_carried: true, .. }))
                if def == Def::Undefined && !mentioned[index] =>
            {
                Plan::Unused
            }
            (_, Some(home)) => Plan::Registers { home, ty: held_as(context, home, ty) },
            (_, None) => {
                let (Constraint::Letters(text) | Constraint::Register(text)) = &operand.constraint
                else {
                    return Err(Error::unsupported(format!("{:?}", operand.constraint)));
                };
                let kind = if def.is_constant() { "this constant" } else { "a variable" };
                return Err(Error::unsupported(format!(
                    "in operand {index} of inline assembly, `{text}` for {kind} `{ty}`"
                )));
            }
        });
    }
    Ok(plans)
}

/// The type of a `ty` in its home: the home's own, or an integer.
fn held_as(context: Context<'_>, home: Home, ty: Type) -> Type {
    let as_words = || Type::int(ty.bits_with(context.word().bits()));
    home.whole.or_else(as_words).unwrap_or(ty)
}

/// The operand as a constant, if it is one that the constraint allows.
fn constant(
    context: Context<'_>,
    target: &dyn InlineAssembly,
    function: &Function,
    constraint: &Constraint,
    value: Value,
    home: Option<Home>,
) -> Option<Constant> {
    let Constraint::Letters(letters) = constraint else { return None };
    let ty = function.ty(value);
    // An address in an instruction would need the loader to change the code.
    let takes_address = letters.contains(['i', 's', 'g', 'X'])
        && (home.is_none() || context.addressing == Addressing::Fixed);
    match function.def(value) {
        Def::Number(number) => {
            let number = if ty == Type::I1 { number & 1 } else { number };
            let is_general = !ty.is_float() && letters.contains(['i', 'n', 'g', 'X']);
            (is_general || target.allows_number(letters, number, ty))
                .then_some(Constant::Number(number))
        }
        Def::Symbol(symbol, offset) if takes_address => Some(Constant::Address(symbol, offset)),
        Def::Routine(id) if takes_address => Some(Constant::Routine(function.routine(id).into())),
        _ => None,
    }
}
