//! Reads calls. Those of intrinsics and of inline assembly go on from here to their own files.

use smallvec::SmallVec;
use tombolo_ir::{
    Access, Aggregate, Align, CallAttributes, Hints, Op, Param, Passing, Signature, SlotData, Type,
    Value,
};

use super::{Body, Outcome, Parts};
use crate::attributes::{calling_convention, function_traits, param_traits};
use crate::context::Global;
use crate::error::{Result, unsupported};
use crate::head::members;
use crate::types::{Ty, address_space};

/// Whether a call becomes a jump.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Tail {
    Never,
    May,
    Must,
}

/// What stands before the callee.
pub(super) struct CallHead {
    pub(super) result: Ty,
    pub(super) result_types: SmallVec<[Type; 2]>,
    passing: Passing,
    convention: Option<&'static str>,
    /// How many scalars are named, if the callee is variadic.
    named: Option<usize>,
}

/// One scalar of an argument.
#[derive(Clone, Copy)]
pub(super) struct Argument {
    pub(super) value: Value,
    pub(super) param: Param,
    pub(super) align: Align,
    pub(super) element: Ty,
    /// Which of the arguments it belongs to.
    pub(super) index: u32,
}

impl Argument {
    /// One that has no attributes.
    pub(super) fn plain(value: Value, ty: Type) -> Self {
        Self { value, param: ty.into(), align: Align::BYTE, element: Ty::Void, index: 0 }
    }
}

pub(super) type Arguments = SmallVec<[Argument; 8]>;

impl Body<'_, '_> {
    pub(super) fn call(&mut self, tail: Tail) -> Result<Outcome> {
        let mut head = self.call_head()?;
        let name = self.input;
        let (callee, symbol) = match self.input.peek() {
            b'@' => match self.context.global(&mut self.input)? {
                Global::Symbol(symbol) => (self.function.symbol_address(symbol, 0), Some(symbol)),
                Global::Intrinsic(intrinsic) => return self.call_intrinsic(intrinsic, &head, name),
            },
            b'a' if self.input.eat_word("asm") => return self.inline_asm(&head),
            _ => (self.scalar(Type::PTR)?, None),
        };
        let arguments = self.arguments_with(true)?;
        let mut attributes = self.call_suffix()?;
        let place = self.context.types.struct_for_array(head.result).map(|aggregate| {
            head.result_types.clear();
            head.named = head.named.map(|named| named + 1);
            (self.slot_for(aggregate), aggregate)
        });
        if place.is_some() && tail == Tail::Must {
            return unsupported(self.start, "`musttail` with an array as the result");
        }

        let declared = symbol.map(|symbol| &self.context.callees[symbol.index()]);
        attributes |= declared.map_or(CallAttributes::empty(), |callee| callee.attributes);
        let passings = declared.map_or(&[][..], |callee| &callee.passings);
        let complete = |param: Param, place: usize| match (param.passing(), passings.get(place)) {
            (Passing::Plain, Some(&passing)) if suits(passing, param.ty()) => {
                Param::new(param.ty(), passing)
            }
            // An inliner may raise the alignment at a call, which the callee knows nothing of.
            (Passing::ByValue(own), Some(&passing @ Passing::ByValue(theirs)))
            | (Passing::ResultPlace(own), Some(&passing @ Passing::ResultPlace(theirs)))
                if own.size() == theirs.size() && own.align() > theirs.align() =>
            {
                Param::new(param.ty(), passing)
            }
            _ => param,
        };
        let params = arguments.iter().map(|it| complete(it.param, 1 + it.index as usize));
        let params = place
            .map(|(_, aggregate)| Param::new(Type::PTR, Passing::ResultPlace(aggregate)))
            .into_iter()
            .chain(params);
        let results = members(head.result_types.iter().copied(), head.passing);
        let signature = Signature::new(params, results.map(|result| complete(result, 0)));
        let signature = signature.with_attributes(attributes).with_convention(head.convention);
        let signature = head.named.into_iter().fold(signature, Signature::variadic);

        // LLVM's `tail` lets the copy of an aggregate come from the caller's frame.
        let copies =
            signature.params().iter().any(|it| matches!(it.passing(), Passing::ByValue(_)));
        self.lifetimes.is_untrusted |= attributes.contains(CallAttributes::RETURNS_TWICE);
        let sig = self.function.add_sig(signature);
        let mut operands = SmallVec::<[Value; 10]>::from_slice(&[callee]);
        operands.extend(place.map(|(address, _)| address));
        operands.extend(arguments.iter().map(|argument| argument.value));
        if tail == Tail::Must {
            // The `ret` that follows goes to a block that nothing reaches.
            self.append(Op::TailCall(sig), &operands, &[]);
            self.block = self.function.add_block();
            let parts = head.result_types.iter().map(|&ty| self.function.undefined(ty)).collect();
            return Ok(Outcome::new(head.result, parts));
        }
        let inst = self.append(Op::Call(sig), &operands, &head.result_types);
        if let Some((address, aggregate)) = place {
            let parts = self.load_parts(head.result, address, Access::new(aggregate.align()))?;
            return Ok(Outcome::new(head.result, parts));
        }
        if tail == Tail::May && !copies && !self.forbids_tail_calls {
            self.function.set_hints(inst, Hints::TAIL);
        }
        Ok(Outcome::new(head.result, self.function.results(inst).collect()))
    }

    pub(super) fn call_head(&mut self) -> Result<CallHead> {
        self.flags();
        let convention = calling_convention(&mut self.input)?;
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
                    let types = &self.context.types;
                    let count = types.struct_for_array(ty).map_or(types.leaf_count(ty), |_| 1);
                    scalars = scalars.saturating_add(count);
                }
                index += 1;
            }
        }
        Ok(CallHead { result, result_types, passing, convention, named })
    }

    fn slot_for(&mut self, aggregate: Aggregate) -> Value {
        let slot = self.function.add_slot(SlotData::new(aggregate.size(), aggregate.align()));
        self.function.slot_address(slot, 0)
    }

    /// Reads the arguments of an intrinsic or of assembly.
    pub(super) fn arguments(&mut self) -> Result<Arguments> {
        self.arguments_with(false)
    }

    fn arguments_with(&mut self, arrays_as_structs: bool) -> Result<Arguments> {
        let (mut arguments, mut index) = (Arguments::new(), 0);
        self.input.expect(b'(')?;
        while self.input.next_item(index as usize, b')')? {
            let ty = self.ty()?;
            let traits = param_traits(&mut self.input, &mut self.context.types)?;
            let (align, element) = (traits.align.unwrap_or_default(), traits.element);
            let (mut parts, mut passing) = (self.parts(ty)?, traits.passing);
            let array = self.context.types.array_argument(ty, traits.stack_align, self.start)?;
            if let Some(aggregate) = array.filter(|_| arrays_as_structs) {
                let copy = self.slot_for(aggregate);
                self.store_parts(ty, &parts, copy, Access::new(aggregate.align()))?;
                (parts, passing) = (Parts::from_slice(&[copy]), Passing::ByValue(aggregate));
            }
            let params = members(parts.iter().map(|&part| self.type_of(part)), passing);
            for (&value, param) in parts.iter().zip(params) {
                arguments.push(Argument { value, param, align, element, index });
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
}

/// C lets a call disagree with the declaration, so long as it never runs.
fn suits(passing: Passing, ty: Type) -> bool {
    match passing {
        Passing::SignExtended | Passing::ZeroExtended => ty.is_int(),
        _ => ty.is_pointer(),
    }
}
