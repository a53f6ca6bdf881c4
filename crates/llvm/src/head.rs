//! Reads a function's declaration, or its definition up to the opening brace.

use tombolo_ir::{CallAttributes, Param, Passing, Signature, Symbol};

use crate::attributes::{FunctionTraits, calling_convention, function_traits, param_traits};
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
    pub(crate) entity: &'a Entity<'a>,
    pub(crate) signature: Signature,
    pub(crate) traits: FunctionTraits,
    pub(crate) params: Vec<Parameter>,
    pub(crate) result: Ty,
    /// Stands after the opening brace.
    pub(crate) input: Lexer<'a>,
}

/// A parameter or a result, as written.
pub(crate) struct Parameter {
    pub(crate) ty: Ty,
    pub(crate) name_at: Option<usize>,
    passing: Passing,
    at: usize,
}

impl<'a> Context<'a> {
    /// Notes what callers must know of a function, and gives its definition if that is to be kept.
    pub(crate) fn function_head(
        &mut self,
        entity: &'a Entity<'a>,
    ) -> Result<Option<Definition<'a>>> {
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
        calling_convention(&mut input)?;
        let passing = param_traits(&mut input, &mut self.types)?.passing;
        let result =
            Parameter { at: input.at(), ty: self.types.read(&mut input)?, passing, name_at: None };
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
        if is_copy {
            return Ok(None);
        }
        if let Some(at) = traits.refused_at {
            let (attribute, function) = (input.moved_to(at).spelling(), entity.spelling());
            let what = if attribute.starts_with("ssp") { "stack protector" } else { "attribute" };
            return unsupported(
                entity.name_at,
                format_args!("the {what} `{attribute}` of {function}"),
            );
        }

        let flat_params = flatten(&params, &self.types)?;
        let named = is_variadic.then_some(flat_params.len());
        let signature = Signature::new(flat_params, flatten([&result], &self.types)?);
        let signature = named.into_iter().fold(signature, Signature::variadic);
        let signature = signature.with_attributes(traits.of_calls);
        Ok(Some(Definition { symbol, entity, signature, traits, params, result: result.ty, input }))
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
        let passing = param_traits(input, types)?.passing;
        let name_at = (input.peek() == b'%').then_some(input.at());
        if name_at.is_some() {
            input.name(1)?;
        }
        params.push(Parameter { ty, name_at, passing, at });
    }
    Ok((params, false))
}

fn flatten<'p>(
    params: impl IntoIterator<Item = &'p Parameter>,
    types: &Types<'_>,
) -> Result<Vec<Param>> {
    let mut flat = Vec::new();
    for param in params {
        let leaves = types.leaves(param.ty, param.at)?;
        flat.extend(leaves.iter().map(|&(_, ty)| Param::new(ty, param.passing)));
    }
    Ok(flat)
}
