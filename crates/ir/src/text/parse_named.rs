//! Reads the instructions that carry a string: assembly, intrinsics and named registers.

use super::Result;
use super::parse_operand::Operand;
use super::scanner::Scanner;
use super::words::{ASM_ROLES, EFFECTS};
use crate::{Asm, AsmRole, Constraint, Function, Module, Op};

/// Reads all that follows the name of `op`, and completes it.
pub(super) fn parse_named<'a>(
    scanner: &mut Scanner<'a>,
    module: &mut Module,
    function: &mut Function,
    op: &mut Op,
) -> Result<Vec<Operand<'a>>> {
    let mut operands = Vec::new();
    match op {
        Op::Asm(..) => *op = function.add_asm(assembly(scanner, module, &mut operands)?),
        Op::Intrinsic(name, effects) => {
            *effects = std::iter::from_fn(|| scanner.eat_keyword(EFFECTS)).collect();
            *name = function.add_name(&scanner.string()?);
        }
        Op::ReadRegister(name) | Op::WriteRegister(name) => {
            *name = function.add_name(&scanner.string()?);
        }
        _ => unreachable!("{op:?} carries no string"),
    }
    if !matches!(op, Op::Asm(..)) && scanner.eat("(") {
        scanner.list(")", |scanner| scanner.operand(module).map(|it| operands.push(it)))?;
    }
    Ok(operands)
}

fn assembly<'a>(
    scanner: &mut Scanner<'a>,
    module: &mut Module,
    values: &mut Vec<Operand<'a>>,
) -> Result<Asm> {
    let is_volatile = scanner.eat_word("volatile");
    let mut asm = Asm::new(scanner.string()?);
    while scanner.eat(",") {
        if scanner.eat_word("clobber") {
            asm = asm.clobber(scanner.string()?);
            continue;
        }
        let (role, constraint) = match scanner.keyword(ASM_ROLES)? {
            AsmRole::Tied(_) => (AsmRole::Tied(scanner.number()?), "".into()),
            role if scanner.eat_word("register") => (role, Constraint::register(scanner.string()?)),
            role => (role, Constraint::Letters(scanner.string()?.into())),
        };
        if !role.is_result() {
            values.push(scanner.operand(module)?);
        }
        asm = asm.operand(role, constraint);
    }
    Ok(if is_volatile { asm.volatile() } else { asm })
}
