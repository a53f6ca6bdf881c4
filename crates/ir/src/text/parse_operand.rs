//! Reads the small parts of the text form: operands, literals and the ways of passing values.

use num_bigint::BigInt;
use rustc_apfloat::Float;
use rustc_apfloat::ieee::{Half, Quad};

use super::scanner::{Scanner, is_name_char};
use super::words::{CALL_ATTRIBUTES, FLOATS, type_named};
use super::{Result, fail};
use crate::{Aggregate, Align, Function, Module, Param, Passing, Signature, Symbol, Type, Value};

/// An operand as written, before its context is known.
pub(super) struct Operand<'a> {
    pub(super) at: usize,
    pub(super) ty: Option<Type>,
    pub(super) form: Form<'a>,
}

pub(super) enum Form<'a> {
    /// A value, or a slot with an offset.
    Local(&'a str, i32),
    Literal(&'a str),
    /// Each lane's offset, and its literal unless it is undefined.
    Vector(Vec<(usize, Option<&'a str>)>),
    Symbol(Symbol, i32),
    Routine(String),
    Undefined,
}

impl<'a> Scanner<'a> {
    pub(super) fn symbol(&mut self, module: &mut Module) -> Result<Symbol> {
        Ok(module.declare(&self.global()?))
    }

    pub(super) fn operand(&mut self, module: &mut Module) -> Result<Operand<'a>> {
        let at = self.at;
        let ty = self.eat_with(type_named);
        let form = if let Some(name) = self.eat_local() {
            Form::Local(name, self.offset()?)
        } else if self.rest().starts_with('@') {
            Form::Symbol(self.symbol(module)?, self.offset()?)
        } else if self.eat("<") {
            let mut lanes = Vec::new();
            self.list(">", |scanner| {
                let (at, is_defined) = (scanner.at, !scanner.eat_word("undefined"));
                lanes.push((at, is_defined.then(|| scanner.literal()).transpose()?));
                Ok(())
            })?;
            Form::Vector(lanes)
        } else if self.eat_word("routine") {
            Form::Routine(self.global()?)
        } else if self.eat_word("undefined") {
            Form::Undefined
        } else {
            Form::Literal(self.literal()?)
        };
        Ok(Operand { at, ty, form })
    }

    pub(super) fn literal(&mut self) -> Result<&'a str> {
        let rest = self.rest();
        let is_number = rest.starts_with(|c: char| c == '-' || c.is_ascii_digit());
        if !is_number && !matches!(self.word(), "true" | "false" | "null" | "inf" | "nan") {
            return self.expected("an operand");
        }
        let end = rest.find(|c| !is_name_char(c) && c != '-' && c != '+');
        Ok(self.advance(end.unwrap_or(rest.len())))
    }

    /// Reads what may follow the type of a parameter, or an argument.
    pub(super) fn passing(&mut self) -> Result<Passing> {
        Ok(if self.eat_word("signext") {
            Passing::SignExtended
        } else if self.eat_word("zeroext") {
            Passing::ZeroExtended
        } else if self.eat_word("joined") {
            Passing::Joined
        } else if self.eat_word("by_value") {
            Passing::ByValue(self.aggregate()?)
        } else if self.eat_word("result_place") {
            Passing::ResultPlace(self.aggregate()?)
        } else {
            Passing::Plain
        })
    }

    /// Reads `(12, align 4, floats f32, complex, irregular)`.
    pub(super) fn aggregate(&mut self) -> Result<Aggregate> {
        self.expect("(")?;
        let size = self.number()?;
        let align = if self.eat_option("align") { self.align()? } else { Align::BYTE };
        let mut aggregate = Aggregate::new(size, align);
        if self.eat_option("floats") {
            aggregate = aggregate.of_floats(self.keyword(FLOATS)?);
        }
        if self.eat_option("complex") {
            aggregate = aggregate.complex();
        }
        if self.eat_option("irregular") {
            aggregate = aggregate.irregular();
        }
        self.expect(")")?;
        Ok(aggregate)
    }

    /// Reads `-> i8 signext, i32`, if it is there.
    pub(super) fn results(&mut self) -> Result<Vec<Param>> {
        let mut results = Vec::new();
        while self.eat(if results.is_empty() { "->" } else { "," }) {
            results.push(Param::new(self.ty()?, self.passing()?));
        }
        Ok(results)
    }

    /// Reads one of the words that may follow a signature's results, if one comes next.
    pub(super) fn call_attribute(&mut self, signature: &mut Signature) -> Result<bool> {
        if let Some(attribute) = self.eat_keyword(CALL_ATTRIBUTES) {
            let attributes = signature.attributes() | attribute;
            *signature = std::mem::take(signature).with_attributes(attributes);
        } else if self.eat_word("convention") {
            *signature = std::mem::take(signature).with_convention(&*self.string()?);
        } else {
            return Ok(false);
        }
        Ok(true)
    }
}

/// The constant vector of type `ty` that stands at this offset.
pub(super) fn vector_literal(
    function: &mut Function,
    lanes: &[(usize, Option<&str>)],
    ty: Option<Type>,
    at: usize,
) -> Result<Value> {
    let Some(ty) = ty.filter(|ty| ty.is_vector() && ty.lanes() as usize == lanes.len()) else {
        return fail(at, format!("this needs a type such as `i32x{}`", lanes.len()));
    };
    let mut values = Vec::new();
    for &(at, lane) in lanes {
        values.push(match lane {
            Some(text) => function.wide_number(ty.lane(), &literal_limbs(text, ty.lane(), at)?),
            None => function.undefined(ty.lane()),
        });
    }
    Ok(function.vector_constant(ty, &values))
}

/// The bits of a literal of type `ty`, as sign-extended 64-bit limbs, least significant first.
pub(super) fn literal_limbs(text: &str, ty: Type, at: usize) -> Result<Vec<u64>> {
    let bits = match text {
        "true" | "false" if ty == Type::I1 => Some(BigInt::from(u8::from(text == "true"))),
        "null" if ty.is_pointer() => Some(BigInt::ZERO),
        _ if ty == Type::F32 && !text.starts_with("0x") => {
            text.parse().ok().map(|number| f32::to_bits(number).into())
        }
        _ if ty == Type::F64 && !text.starts_with("0x") => {
            text.parse().ok().map(|number| f64::to_bits(number).into())
        }
        _ if ty == Type::F16 && !text.starts_with("0x") => soft_float::<Half>(text),
        _ if ty == Type::F128 && !text.starts_with("0x") => soft_float::<Quad>(text),
        _ => integer(text),
    };
    let width = u64::from(ty.bits_with(64));
    let fits = |bits: &BigInt| {
        if *bits < BigInt::ZERO { (!bits).bits() < width } else { bits.bits() <= width }
    };
    let Some(bits) = bits.filter(fits) else {
        return fail(at, format!("`{text}` is not a value of type {ty}"));
    };
    let limb = |index| u64::try_from((&bits >> (64 * index)) & BigInt::from(u64::MAX));
    Ok((0..width.div_ceil(64)).flat_map(limb).collect())
}

fn soft_float<F: Float>(text: &str) -> Option<BigInt> {
    // Rust's own parser says what a float looks like, for every width.
    text.parse::<f64>().ok()?;
    Some(text.parse::<F>().ok()?.to_bits().into())
}

fn integer(text: &str) -> Option<BigInt> {
    let (sign, text) = text.strip_prefix('-').map_or((1, text), |rest| (-1, rest));
    let (radix, digits) = text.strip_prefix("0x").map_or((10, text), |rest| (16, rest));
    let plausible = digits.len() <= Type::MAX_INT_BITS as usize && !digits.starts_with(['-', '+']);
    Some(plausible.then(|| BigInt::parse_bytes(digits.as_bytes(), radix))?? * sign)
}
