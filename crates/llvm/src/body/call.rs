//! Reads calls. Those of intrinsics and of inline assembly go on from here to their own files.

use smallvec::SmallVec;
use tombolo_ir::{Align, CallAttributes, Hints, Op, Param, Passing, Signature, Type, Value};

use super::{Body, Outcome, Parts};
use crate::attributes::{calling_convention, function_traits, param_traits};
use crate::context::Global;
use crate::error::{Result, unsupported};
use crate::intrinsic::Intrinsic;
use crate::lexer::Lexer;
use crate::types::{Ty, address_space};

/// What stands before the callee.
pub(super) struct CallHead {
    pub(super) result: Ty,
    pub(super) result_types: SmallVec<[Type; 2]>,
    passing: Passing,
    /// How many scalars are named, if the callee is variadic.
    named: Option<usize>,
}

/// One scalar of an argument.
#[derive(Clone, Copy)]
pub(super) struct Argument {
    pub(super) value: Value,
    pub(super) param: Param,
    pub(super) align: Align,
    /// Which of the arguments it belongs to.
    pub(super) index: u32,
}

pub(super) type Arguments = SmallVec<[Argument; 8]>;

impl Body<'_, '_> {
    pub(super) fn call(&mut self, is_tail: bool) -> Result<Outcome> {
        let head = self.call_head()?;
        let name = self.input;
        let (callee, symbol) = match self.input.peek() {
            b'@' => match self.context.global(&mut self.input)? {
                Global::Symbol(symbol) => (self.function.symbol_address(symbol, 0), Some(symbol)),
                Global::Intrinsic(intrinsic) => return self.call_intrinsic(intrinsic, &head, name),
            },
            b'a' if self.input.eat_word("asm") => return self.inline_asm(&head),
            _ => (self.scalar(Type::PTR)?, None),
        };
        let arguments = self.arguments()?;
        let mut attributes = self.call_suffix()?;

        let declared = symbol.map(|symbol| &self.context.callees[symbol.index()]);
        attributes |= declared.map_or(CallAttributes::empty(), |callee| callee.attributes);
        let passings = declared.map_or(&[][..], |callee| &callee.passings);
        let complete = |param: Param, place: usize| match (param.passing(), passings.get(place)) {
            (Passing::Plain, Some(&passing)) if suits(passing, param.ty()) => {
                Param::new(param.ty(), passing)
            }
            _ => param,
        };
        let params = arguments.iter().map(|it| complete(it.param, 1 + it.index as usize));
        let results = head.result_types.iter().map(|&ty| complete(Param::new(ty, head.passing), 0));
        let signature = Signature::new(params, results).with_attributes(attributes);
        let signature = head.named.into_iter().fold(signature, Signature::variadic);

        // LLVM's `tail` lets the copy of an aggregate come from the caller's frame.
        let copies =
            signature.params().iter().any(|it| matches!(it.passing(), Passing::ByValue(_)));
        self.lifetimes.is_untrusted |= attributes.contains(CallAttributes::RETURNS_TWICE);
        let sig = self.function.add_sig(signature);
        let mut operands = SmallVec::<[Value; 10]>::from_slice(&[callee]);
        operands.extend(arguments.iter().map(|argument| argument.value));
        let inst = self.append(Op::Call(sig), &operands, &head.result_types);
        if is_tail && !copies && !self.forbids_tail_calls {
            self.function.set_hints(inst, Hints::TAIL);
        }
        Ok(Outcome::new(head.result, self.function.results(inst).collect()))
    }

    pub(super) fn call_head(&mut self) -> Result<CallHead> {
        self.flags();
        calling_convention(&mut self.input)?;
        let passing = param_traits(&mut self.input, &mut self.context.types)?.passing;
        address_space(&mut self.input)?;
        let (at, result) = (self.input.at(), self.ty()?);
        let result_types =
            self.context.types.leaves(result, at)?.iter().map(|leaf| leaf.1).collect();
        let mut named = None;
        if self.input.eat(b'(') {
            let (mut index, mut scalars) = (0, 0_u64);
            while self.input.next_item(index, b')')? {
                if self.input.eat_word("...") {
                    named = Some(scalars.min(u32::MAX.into()) as usize);
                } else {
                    let ty = self.ty()?;
                    scalars = scalars.saturating_add(self.context.types.leaf_count(ty));
                }
                index += 1;
            }
        }
        Ok(CallHead { result, result_types, passing, named })
    }

    pub(super) fn arguments(&mut self) -> Result<Arguments> {
        let (mut arguments, mut index) = (Arguments::new(), 0);
        self.input.expect(b'(')?;
        while self.input.next_item(index as usize, b')')? {
            let ty = self.ty()?;
            let traits = param_traits(&mut self.input, &mut self.context.types)?;
            for value in self.parts(ty)? {
                let param = Param::new(self.type_of(value), traits.passing);
                arguments.push(Argument {
                    value,
                    param,
                    align: traits.align.unwrap_or_default(),
                    index,
                });
            }
            index += 1;
        }
        Ok(arguments)
    }

    pub(super) fn call_suffix(&mut self) -> Result<CallAttributes> {
        let traits = function_traits(&mut self.input, &self.context.outline.attribute_groups)?;
        if self.input.peek() == b'[' {
            return unsupported(self.input.at(), "an operand bundle");
        }
        Ok(traits.of_calls)
    }

    fn call_intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        head: &CallHead,
        name: Lexer<'_>,
    ) -> Result<Outcome> {
        let parts = match intrinsic {
            Intrinsic::Unknown => {
                return unsupported(name.at(), format_args!("the intrinsic {}", name.spelling()));
            }
            Intrinsic::Ignored => {
                self.input.skip()?;
                function_traits(&mut self.input, &self.context.outline.attribute_groups)?;
                if self.input.peek() == b'[' {
                    self.input.skip()?;
                }
                Some(Parts::new())
            }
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

    pub(super) fn have_types(&self, values: &[Value], types: &[Type]) -> bool {
        values.iter().map(|&value| self.type_of(value)).eq(types.iter().copied())
    }
}

/// C lets a call disagree with the declaration, so long as it never runs.
fn suits(passing: Passing, ty: Type) -> bool {
    match passing {
        Passing::SignExtended | Passing::ZeroExtended => ty.is_int(),
        _ => ty.is_pointer(),
    }
}
