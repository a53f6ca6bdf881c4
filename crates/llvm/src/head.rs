//! Reads a function's declaration, or its definition up to the opening brace.

use tombolo_ir::{
    Aggregate, CallAttributes, Effects, Function, FunctionAttributes, Linkage, Param, Passing,
    Signature, Symbol, Type, Visibility,
};

use crate::attributes::{FunctionTraits, calling_convention, function_traits, param_traits};
use crate::body::BYTES_PER_INSTRUCTION;
use crate::context::{Callee, Context};
use crate::error::{Result, malformed, unsupported};
use crate::lexer::Lexer;
use crate::outline::Entity;
use crate::types::{Ty, Types};

/// Clang marks these only where it takes them for the C library's; GCC goes by the name.
const RETURNING_TWICE: [&str; 7] =
    ["setjmp", "_setjmp", "sigsetjmp", "__sigsetjmp", "savectx", "vfork", "getcontext"];

/// A function whose body is still to be read.
pub(crate) struct Definition<'a> {
    pub(crate) symbol: Symbol,
    pub(crate) entity: Entity<'a>,
    pub(crate) signature: Signature,
    pub(crate) traits: FunctionTraits,
    pub(crate) params: Vec<Parameter>,
    pub(crate) result: Ty,
    /// Stands after the opening brace.
    pub(crate) input: Lexer<'a>,
}

impl Definition<'_> {
    /// The bytes of the body's text.
    pub(crate) fn length(&self) -> usize {
        self.entity.end.saturating_sub(self.input.at())
    }

    pub(crate) fn likely_inst_count(&self) -> usize {
        self.length() / BYTES_PER_INSTRUCTION
    }
}

/// A parameter or a result, as written.
pub(crate) struct Parameter {
    pub(crate) ty: Ty,
    pub(crate) name_at: Option<usize>,
    passing: Passing,
    /// The struct that it stands for, if it is an array.
    array: Option<Aggregate>,
    at: usize,
}

impl<'a> Context<'a> {
    /// Notes what callers must know of a function, and gives its definition if that is to be kept.
    pub(crate) fn function_head(&mut self, entity: &Entity<'a>) -> Result<Option<Definition<'a>>> {
        let mut input = entity.input;
        let has_body = input.take_word() == b"define";
        let Some(symbol) = self.symbol_of(entity) else {
            let reserved = || malformed(entity.name_at, "a name of LLVM's own cannot be defined");
            return if has_body { reserved() } else { Ok(None) };
        };
        while input.peek() == b'!' {
            input.skip_attachment()?;
        }
        let is_copy = self.prefix(symbol, &mut input)?.is_copy;
        let convention = calling_convention(&mut input)?;
        let passing = param_traits(&mut input, &mut self.types)?.passing;
        let (at, ty) = (input.at(), self.types.read(&mut input)?);
        let result =
            Parameter { at, ty, passing, array: self.types.struct_for_array(ty), name_at: None };
        self.global(&mut input)?;
        let (params, is_variadic) = parameters(&mut input, &mut self.types)?;
        self.prefix(symbol, &mut input)?;
        let mut traits = function_traits(&mut input, &self.outline.attribute_groups)?;
        if RETURNING_TWICE.contains(&self.module.symbols()[symbol].name()) {
            traits.of_calls |= CallAttributes::RETURNS_TWICE;
        }
        self.function_clauses(symbol, entity, &mut input)?;

        let passings = std::iter::once(&result).chain(&params).map(|param| param.passing);
        let is_plain = passings.clone().all(|passing| passing == Passing::Plain);
        let passings = if is_plain { Vec::new() } else { passings.collect() };
        self.callees[symbol.index()] = Callee { attributes: traits.of_calls, passings };
        if !has_body {
            return entity.expect_end(&input).map(|()| None);
        }
        input.expect(b'{')?;
        if is_copy && !traits.own.contains(FunctionAttributes::ALWAYS_INLINE) {
            return Ok(None);
        } else if is_copy {
            // Programs count on it being inlined, so there may be no other definition.
            let data = &mut self.module.symbols_mut()[symbol];
            (data.linkage, data.visibility) = (Linkage::Internal, Visibility::Default);
        }
        if let Some(at) = traits.refused_at {
            let (attribute, function) = (input.moved_to(at).spelling(), entity.spelling());
            return unsupported(
                entity.name_at,
                format_args!("the attribute `{attribute}` of {function}"),
            );
        }

        let (mut flat_params, mut results) = (Vec::new(), Vec::new());
        match result.array {
            Some(place) => flat_params.push(Param::new(Type::PTR, Passing::ResultPlace(place))),
            None => flatten(&result, &self.types, &mut results)?,
        }
        params.iter().try_for_each(|param| flatten(param, &self.types, &mut flat_params))?;
        let named = is_variadic.then_some(flat_params.len());
        let signature = Signature::new(flat_params, results);
        let signature = named.into_iter().fold(signature, Signature::variadic);
        let signature = signature.with_attributes(traits.of_calls).with_convention(convention);
        let entity = entity.clone();
        Ok(Some(Definition { symbol, entity, signature, traits, params, result: result.ty, input }))
    }

    /// What the declaration of a target's intrinsic lets it do.
    pub(crate) fn intrinsic_effects(&self, entity: &Entity<'a>) -> Result<Effects> {
        let mut input = entity.input.moved_to(entity.name_at);
        input.name(1)?;
        input.skip()?;
        Ok(!function_traits(&mut input, &self.outline.attribute_groups)?.ruled_out)
    }

    /// A function with the attributes that it was written with, and no instructions.
    pub(crate) fn empty_function(&mut self, definition: &Definition<'a>) -> Result<Function> {
        let Definition { symbol, signature, traits, input, .. } = definition;
        let mut function = Function::new(*symbol, signature.clone());
        let mut attributes = traits.own;
        if self.interrupt_handlers.contains(&function.symbol()) {
            attributes |= FunctionAttributes::INTERRUPT;
        }
        function.set_attributes(attributes);
        for &at in &traits.for_target {
            let mut input = input.moved_to(at);
            let key = input.text()?;
            let value = if input.eat(b'=') { input.text()? } else { String::new() };
            if let Some(variable) =
                self.module.symbols().find(&value).filter(|_| key == "sp_switch")
            {
                self.module.symbols_mut()[variable].used = true;
            }
            function.set_target_attribute(&key, &value);
        }
        Ok(function)
    }

    fn function_clauses(
        &mut self,
        symbol: Symbol,
        entity: &Entity<'a>,
        input: &mut Lexer<'a>,
    ) -> Result {
        while input.at() < entity.end {
            if matches!(input.word(), b"gc" | b"prefix" | b"prologue" | b"partition") {
                return unsupported(input.at(), format_args!("`{}`", input.spelling()));
            } else if input.eat_word("personality") {
                // It matters only to landing pads, which are refused where they stand.
                let ty = self.types.read_scalar(input)?;
                self.constant(ty, input, 0)?;
            } else if !self.clause(symbol, input)? {
                break;
            }
        }
        Ok(())
    }
}

/// Reads a list of parameters with its brackets, and tells whether it ends with `...`.
fn parameters<'a>(input: &mut Lexer<'a>, types: &mut Types<'a>) -> Result<(Vec<Parameter>, bool)> {
    let mut params = Vec::new();
    input.expect(b'(')?;
    while input.next_item(params.len(), b')')? {
        if input.eat_word("...") {
            return input.expect(b')').map(|()| (params, true));
        }
        let (at, ty) = (input.at(), types.read(input)?);
        let traits = param_traits(input, types)?;
        let (passing, array) = (traits.passing, types.array_argument(ty, traits.stack_align, at)?);
        let name_at = (input.peek() == b'%').then_some(input.at());
        if name_at.is_some() {
            input.name(1)?;
        }
        params.push(Parameter { ty, name_at, passing, array, at });
    }
    Ok((params, false))
}

fn flatten(param: &Parameter, types: &Types<'_>, flat: &mut Vec<Param>) -> Result {
    let leaves = types.leaves(param.ty, param.at)?;
    match param.array {
        Some(aggregate) => flat.push(Param::new(Type::PTR, Passing::ByValue(aggregate))),
        None => flat.extend(members(leaves.iter().map(|leaf| leaf.1), param.passing)),
    }
    Ok(())
}

/// The scalars of one argument or result.
pub(crate) fn members(
    types: impl IntoIterator<Item = Type>,
    passing: Passing,
) -> impl Iterator<Item = Param> {
    let passings = std::iter::once(passing).chain(std::iter::repeat(Passing::Joined));
    types.into_iter().zip(passings).map(|(ty, passing)| Param::new(ty, passing))
}
