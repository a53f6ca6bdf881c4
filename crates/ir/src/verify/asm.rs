//! Checks inline assembly, as far as that needs no knowledge of the target.

use super::Fault;
use super::error::{count, require};
use super::types::Rules;
use crate::{Asm, AsmRole, Constraint, Results, Value};

pub(super) fn check(
    rules: &Rules<'_>,
    asm: &Asm,
    args: &[Value],
    results: Results,
) -> Result<(), Fault> {
    let operands = asm.operands();
    let inputs = operands.iter().filter(|operand| !operand.role.is_result());
    count("operands", args.len(), inputs.clone().count())?;
    count("results", results.len(), operands.len() - args.len())?;
    let mut is_tied = vec![false; operands.len()];
    for (index, (operand, &arg)) in inputs.zip(args).enumerate() {
        if let AsmRole::Tied(output) = operand.role {
            let output = usize::from(output);
            let is_output = operands.get(output).is_some_and(|it| it.role.is_result());
            require(
                is_output && !std::mem::replace(&mut is_tied[output], true),
                "an input is tied to an output, and to one that no other input is tied to",
            )?;
        } else if operand.role.is_memory() {
            rules.same("operand", index, arg, rules.pointer)?;
        }
    }
    for operand in operands.iter().filter(|it| !matches!(it.role, AsmRole::Tied(_))) {
        let is_place = match &operand.constraint {
            Constraint::Letters(letters) => {
                !letters.is_empty() && !letters.contains(['=', '+', '&'])
            }
            Constraint::Register(name) => !name.is_empty() && !operand.role.is_memory(),
        };
        require(
            is_place,
            "a constraint is letters with no `=`, `+` or `&`, or a value's register",
        )?;
    }
    require(
        references(asm.template()).all(|number| number < operands.len()),
        "the template refers to an operand that is not there",
    )
}

/// The numbers of the operands that a template refers to.
fn references(mut template: &str) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        loop {
            let rest = template.split_once('%')?.1;
            if let Some(rest) = rest.strip_prefix('%') {
                template = rest;
                continue;
            }
            let rest = rest.strip_prefix(|c: char| c.is_ascii_alphabetic()).unwrap_or(rest);
            template = rest.trim_start_matches(|c: char| c.is_ascii_digit());
            if template.len() < rest.len() {
                return Some(rest[..rest.len() - template.len()].parse().unwrap_or(usize::MAX));
            }
        }
    })
}
