//! Expressions become trees. The arena checks their types, and its messages serve as Pebble's.

use tombolo::expr::{Binary, Cast, Expr, Literal, Region, Type, TypeData, Unary};

use crate::items::Parser;
use crate::tokens::{Result, Token};

/// The codes of the traps.
pub(crate) const OUT_OF_BOUNDS: u16 = 1;
pub(crate) const BAD_DIVISION: u16 = 2;

/// The operators, from the loosest to the tightest.
const LEVELS: [&str; 9] = ["||", "&&", "== != < <= > >=", "|", "^", "&", "<< >>", "+ -", "* / %"];

#[derive(Clone, Copy)]
pub(crate) enum Operand {
    /// A pointer to something that may be assigned to.
    Place(Expr),
    Value(Expr),
}

use Operand::{Place, Value};

impl Parser<'_> {
    pub(crate) fn value(&mut self) -> Result<Expr> {
        let (first, operand) = (self.peek(), self.operand(0)?);
        self.at(first);
        let value = self.read(operand);
        self.arena.type_of(value)?;
        Ok(value)
    }

    pub(crate) fn value_of(&mut self, ty: Type, what: &str) -> Result<Expr> {
        let value = self.value()?;
        self.arena.expect_type(value, ty, what)?;
        Ok(value)
    }

    pub(crate) fn read(&mut self, operand: Operand) -> Expr {
        match operand {
            Place(place) => self.arena.load(place),
            Value(value) => value,
        }
    }

    pub(crate) fn allocate(&mut self, region: Region, value: Expr) -> Result<Expr> {
        let ty = self.arena.type_of(value)?;
        let field = self.arena.field(ty, value);
        Ok(self.arena.alloc(region, field))
    }

    /// An expression with no operator looser than `LEVELS[loosest]`.
    pub(crate) fn operand(&mut self, loosest: usize) -> Result<Operand> {
        let mut left = self.nested(Self::prefixed)?;
        while self.peek().text == "as" {
            let (token, to) = (self.take(), self.ty()?);
            left = Value(self.convert(token, left, to)?);
        }
        while let token = self.peek()
            && let Some(level) =
                LEVELS.iter().position(|it| it.split(' ').any(|it| it == token.text))
            && level >= loosest
        {
            let (_, right) = (self.take(), self.operand(level + 1)?);
            self.at(token);
            let operands = [self.read(left), self.read(right)];
            left = Value(self.binary(token.text, operands)?);
        }
        Ok(left)
    }

    fn binary(&mut self, sign: &str, [left, right]: [Expr; 2]) -> Result<Expr> {
        let arena = &mut self.arena;
        let operator = Binary::ALL.iter().find(|operator| operator.name() == sign);
        let plain = match operator {
            Some(&operator) => arena.binary(operator, left, right),
            None if sign == ">" => arena.greater(left, right),
            None => arena.greater_or_equal(left, right),
        };
        Ok(match (operator, arena.type_of(plain)?) {
            (Some(Binary::LogicalAnd), _) => arena.if_then_else(left, right, false),
            (Some(Binary::LogicalOr), _) => arena.if_then_else(left, true, right),
            (Some(&operator @ (Binary::Divide | Binary::Remainder)), Type::I32 | Type::U8) => {
                let [a, b] = [("a", left), ("b", right)].map(|(name, it)| arena.variable(name, it));
                let [wide_a, wide_b] = [a, b].map(|it| arena.cast(Cast::Extend, Type::I32, it));
                let [is_zero, is_least, is_minus_one] =
                    [(wide_b, 0), (wide_a, i32::MIN), (wide_b, -1)]
                        .map(|(it, number)| arena.binary(Binary::Equal, it, number));
                let overflows = arena.binary(Binary::LogicalAnd, is_least, is_minus_one);
                let is_bad = arena.binary(Binary::LogicalOr, is_zero, overflows);
                let quotient = arena.binary(operator, a, b);
                let checked = self.unless(is_bad, BAD_DIVISION, quotient);
                [b, a].into_iter().fold(checked, |body, it| self.arena.let_in(it, body))
            }
            _ => plain,
        })
    }

    /// `value`, after a trap if `is_bad` holds.
    fn unless(&mut self, is_bad: Expr, code: u16, value: Expr) -> Expr {
        let trap = self.arena.trap(code);
        let check = self.arena.if_then_else(is_bad, trap, ());
        self.arena.sequence([check], value)
    }

    fn convert(&mut self, token: Token<'_>, operand: Operand, to: Type) -> Result<Expr> {
        let value = self.read(operand);
        let cast = match (self.arena.type_of(value)?, to) {
            (from, _) if from == to => Cast::None,
            (Type::F64, _) => Cast::ToInt,
            (_, Type::F64) => Cast::ToFloat,
            (Type::U8 | Type::BOOL, _) => Cast::Extend,
            (_, Type::U8) => Cast::Truncate,
            _ => Cast::None,
        };
        Ok(self.at(token).cast(cast, to, value))
    }

    fn prefixed(&mut self) -> Result<Operand> {
        let token = self.take();
        let unary = Unary::ALL.iter().find(|operator| operator.name() == token.text);
        if unary.is_none() && !["&", "*", "new"].contains(&token.text) {
            let primary = self.primary(token)?;
            return self.suffixed(primary);
        }
        let operand = self.nested(Self::prefixed)?;
        self.at(token);
        let value = self.read(operand);
        Ok(match (unary, token.text, operand) {
            (Some(&operator), ..) => Value(self.arena.unary(operator, value)),
            (_, "*", _) => Place(value),
            (_, "new", _) => Value(self.allocate(Region::Heap, value)?),
            (_, _, Place(place)) => Value(place),
            (_, _, Value(_)) => return token.fail("only what can be assigned to has an address"),
        })
    }

    fn suffixed(&mut self, mut operand: Operand) -> Result<Operand> {
        loop {
            operand = if self.accept(".") {
                let (name, (place, ty)) = (self.name()?, self.contents(operand)?);
                let Some(member) = self.arena.member(ty, name.text) else {
                    return name.fail(format!(
                        "{} has no `{}`",
                        self.arena.display_type(ty),
                        name.text
                    ));
                };
                Place(self.at(name).arrow(place, member))
            } else if self.peek().text == "[" {
                let (token, index) = (self.take(), self.value_of(Type::I32, "an index")?);
                self.expect("]")?;
                Place(self.element(token, operand, index)?)
            } else {
                return Ok(operand);
            };
        }
    }

    /// The place and the type of an operand, or of what it points to if it is a pointer.
    fn contents(&mut self, operand: Operand) -> Result<(Expr, Type)> {
        let value = self.read(operand);
        let ty = self.arena.type_of(value)?;
        Ok(match (self.arena.type_data(ty), operand) {
            (TypeData::Pointer(pointee), _) => (value, pointee),
            (TypeData::String, _) => (value, ty),
            (_, Place(place)) => (place, ty),
            (_, Value(_)) => (self.allocate(Region::Stack, value)?, ty),
        })
    }

    /// An array's bounds are checked. A string's end is for the program to find.
    fn element(&mut self, token: Token<'_>, operand: Operand, index: Expr) -> Result<Expr> {
        let (place, ty) = self.contents(operand)?;
        let index = match self.at(token).type_data(ty) {
            TypeData::Array { length, .. } => {
                let unsigned = self.arena.cast(Cast::None, Type::U32, index);
                let index = self.arena.variable("index", unsigned);
                let is_outside = self.arena.greater_or_equal(index, length);
                let checked = self.unless(is_outside, OUT_OF_BOUNDS, index.expr());
                self.arena.let_in(index, checked)
            }
            TypeData::String => index,
            _ => return token.fail(format!("{} cannot be indexed", self.arena.display_type(ty))),
        };
        Ok(self.arena.array_index(place, index))
    }

    fn primary(&mut self, token: Token<'_>) -> Result<Operand> {
        let text = token.text;
        let literal = match text.bytes().next() {
            Some(b'(') => return self.operand(0).and_then(|inner| self.expect(")").map(|_| inner)),
            Some(b'[') => return self.array(token).map(Value),
            Some(b'"') => Literal::String(token.unquoted()?.into()),
            Some(b'\'') if let [byte] = token.unquoted()?[..] => Literal::U8(byte),
            Some(b'0'..=b'9') if let Ok(number) = text.parse() => Literal::I32(number),
            Some(b'0'..=b'9')
                if text.contains('.')
                    && let Ok(number) = text.parse() =>
            {
                Literal::F64(number)
            }
            Some(b'0'..=b'9') => return token.fail("this is neither an int nor a float"),
            _ if let Ok(flag) = text.parse() => Literal::Bool(flag),
            _ if token.is_name() => return self.named(token),
            _ => return token.expected("an expression"),
        };
        Ok(Value(self.at(token).expr(literal)))
    }

    /// A variable, a call, or a struct with its members in order.
    fn named(&mut self, name: Token<'_>) -> Result<Operand> {
        if !self.accept("(") {
            let local = self.locals.iter().rfind(|&&(other, _)| other == name.text);
            let unknown = || name.fail(format!("there is no variable `{}`", name.text));
            return local.map_or_else(unknown, |&(_, place)| Ok(Place(place)));
        }
        let arguments = self.list(")", Self::value)?;
        match (self.functions.get(name.text), self.types.get(name.text)) {
            (Some(&function), _) => Ok(Value(self.at(name).invoke(function, arguments))),
            (_, Some(&ty)) => Ok(Value(self.at(name).record(ty, arguments))),
            _ => name.fail(format!("there is no function or struct `{}`", name.text)),
        }
    }

    /// `[1, 2, 3]`, or `[0; 100]`. The second is a loop, in a graph of its own.
    fn array(&mut self, token: Token<'_>) -> Result<Expr> {
        let first = self.value()?;
        let element = self.arena.type_of(first)?;
        if self.peek().text != ";" {
            let rest = if self.accept(",") {
                self.list("]", Self::value)?
            } else {
                self.expect("]").map(|_| vec![])?
            };
            let ty = self.arena.array_type(element, 1 + rest.len() as u32);
            return Ok(self.at(token).record(ty, [first].into_iter().chain(rest)));
        }
        let (length, arena) = (self.length()?, self.at(token));
        let ty = arena.array_type(element, length);
        let (graph, array) = (arena.graph(ty), arena.alloc(Region::Stack, ty));
        let (entry, [test, fill, end]) =
            (arena.entry_block(graph), [(); 3].map(|()| arena.block(graph)));
        let [first, array] = [first, array].map(|it| arena.append(graph, entry, it));
        let index = arena.phi(graph, test, Type::U32);
        arena.goto_with(graph, entry, test, [0_u32]);
        let is_inside = arena.binary(Binary::Less, index, length);
        arena.branch(graph, test, is_inside, fill, end);
        let (place, next) =
            (arena.array_index(array, index), arena.binary(Binary::Add, index, 1_u32));
        let (store, whole) = (arena.store(place, first), arena.load(array));
        arena.append(graph, fill, store);
        arena.goto_with(graph, fill, test, [next]);
        arena.leave(graph, end, whole);
        Ok(arena.expr(graph))
    }
}
