//! Reads the calls of intrinsics, whose arguments may be metadata.

use tombolo_ir::{Effects, Op, Type, Value};

use super::arithmetic::{float_condition, float_operation};
use super::call::{Argument, Arguments, CallHead};
use super::{Body, Outcome, Parts};
use crate::attributes::function_traits;
use crate::constant::conversion;
use crate::error::{Result, unsupported};
use crate::intrinsic::{CONSTRAINED, Intrinsic, stem};
use crate::lexer::{Lexer, Name, show};
use crate::types::Ty;

impl Body<'_, '_> {
    pub(super) fn call_intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        head: &CallHead,
        name: Lexer<'_>,
    ) -> Result<Outcome> {
        let parts = match intrinsic {
            Intrinsic::Unknown => {
                return unsupported(name.at(), format_args!("the intrinsic {}", name.spelling()));
            }
            Intrinsic::Ignored | Intrinsic::Declare => {
                if intrinsic == Intrinsic::Declare {
                    self.debug_call()?;
                }
                self.input.skip()?;
                function_traits(&mut self.input, &self.context.outline.attribute_groups)?;
                if self.input.peek() == b'[' {
                    self.input.skip()?;
                }
                Some(Parts::new())
            }
            Intrinsic::ReadRegister | Intrinsic::WriteRegister => {
                Some(self.access_register(intrinsic, &head.result_types)?)
            }
            Intrinsic::Target(effects) => {
                Some(self.target_intrinsic(name, effects, &head.result_types)?)
            }
            Intrinsic::Constrained => self.constrained(name, &head.result_types)?,
            _ => {
                let arguments = self.arguments()?;
                self.call_suffix()?;
                self.expand(intrinsic, &arguments, &head.result_types)
            }
        };
        match parts.filter(|parts| self.have_types(parts, &head.result_types)) {
            Some(parts) => Ok(Outcome::new(head.result, parts)),
            None => super::locals::complain(&name, "is called with the wrong arguments or result"),
        }
    }

    fn access_register(&mut self, intrinsic: Intrinsic, results: &[Type]) -> Result<Parts> {
        self.input.expect(b'(')?;
        self.input.expect_word("metadata")?;
        let name = self.function.add_name(&self.context.outline.metadata.string(self.input)?);
        self.input.skip_metadata()?;
        let parts = if intrinsic == Intrinsic::ReadRegister {
            self.emit_many(Op::ReadRegister(name), &[], results)
        } else {
            self.input.expect(b',')?;
            let (_, value) = self.typed_scalar()?;
            self.emit_many(Op::WriteRegister(name), &[value], results)
        };
        self.input.expect(b')')?;
        self.call_suffix().map(|_| parts)
    }

    /// Its name loses the types that its operands show anyway, and gains an `elementtype`.
    fn target_intrinsic(
        &mut self,
        name: Lexer<'_>,
        effects: Effects,
        results: &[Type],
    ) -> Result<Parts> {
        let arguments = self.arguments()?;
        self.call_suffix()?;
        let mut name = stem_at(name)?;
        for argument in &arguments {
            if let Ty::Scalar(ty) = argument.element {
                name += &format!(".{ty}");
            }
        }
        let op = Op::Intrinsic(self.function.add_name(&name), effects);
        let args: Parts = arguments.iter().map(|argument| argument.value).collect();
        Ok(self.emit_many(op, &args, results))
    }

    /// Barriers keep the operation from being folded, dropped, or moved past a change of mode.
    fn constrained(&mut self, name: Lexer<'_>, results: &[Type]) -> Result<Option<Parts>> {
        let (mut args, mut condition) = (Parts::new(), None);
        self.input.expect(b'(')?;
        for index in 0.. {
            if !self.input.next_item(index, b')')? {
                break;
            } else if self.input.eat_word("metadata") {
                let text = self.context.outline.metadata.string(self.input)?;
                condition = condition.or(float_condition(text.as_bytes()));
                self.input.skip_metadata()?;
            } else {
                args.push(self.typed_scalar()?.1);
            }
        }
        self.call_suffix()?;
        let stem = stem_at(name)?;
        let plain = stem.trim_start_matches(CONSTRAINED);
        let instruction = match plain {
            "fcmp" | "fcmps" => condition.map(Op::FCmp),
            _ => float_operation(plain.as_bytes()).or(conversion(plain.as_bytes())),
        };
        // `trunc` is an instruction too, but not here.
        let intrinsic = match (Intrinsic::named(&format!("llvm.{plain}")), instruction) {
            (Some(Intrinsic::Unknown), Some(op)) => Intrinsic::Operation(op),
            (intrinsic, _) => intrinsic.unwrap_or(Intrinsic::Unknown),
        };
        let hidden = self.emit_barrier(&args);
        let arguments: Arguments =
            hidden.iter().map(|&it| Argument::plain(it, self.type_of(it))).collect();
        let parts = self.expand(intrinsic, &arguments, results);
        Ok(parts.map(|parts| self.emit_barrier(&parts)))
    }

    fn have_types(&self, values: &[Value], types: &[Type]) -> bool {
        values.iter().map(|&value| self.type_of(value)).eq(types.iter().copied())
    }
}

fn stem_at(mut name: Lexer<'_>) -> Result<String> {
    let Name::Text(full) = name.name(1)? else { unreachable!("an intrinsic has a name") };
    Ok(stem(&show(&full)).unwrap_or_default().into())
}
