//! The parser's state, and the outermost level of a program: structs, functions and types.

use std::collections::HashMap;

use tombolo::expr::{Arena, Declaration, Expr, Type};
use tombolo::ir::Position;

use crate::tokens::{self, Result, Token};

/// How far brackets and blocks may nest. Trees may have any depth, but this parser recurses.
const DEEPEST: usize = 100;

/// Reads tokens and builds nodes as it goes: Pebble has no syntax tree of its own.
pub(crate) struct Parser<'s> {
    tokens: Vec<Token<'s>>,
    next: usize,
    depth: usize,
    pub(crate) arena: Arena,
    pub(crate) types: HashMap<&'s str, Type>,
    pub(crate) functions: HashMap<&'s str, Declaration>,
    /// The place of each variable that is in scope, the innermost last.
    pub(crate) locals: Vec<(&'s str, Expr)>,
}

/// Reads every heading before any body, so that a function may call a later one.
pub(crate) fn program(source: &str) -> Result<Arena> {
    let built_in = [Type::I32, Type::F64, Type::BOOL, Type::U8, Type::STRING];
    let types = ["int", "float", "bool", "byte", "string"].into_iter().zip(built_in).collect();
    let (tokens, (arena, functions, locals)) = (tokens::split(source)?, Default::default());
    let mut parser = Parser { tokens, next: 0, depth: 0, arena, types, functions, locals };
    let mut bodies = Vec::new();
    while !parser.peek().text.is_empty() {
        if parser.accept("struct") {
            parser.structure()?;
        } else if parser.accept("extern") {
            parser.heading(true)?;
            parser.expect(";")?;
        } else {
            bodies.push((parser.heading(false)?, parser.next));
            parser.skip_block()?;
        }
    }
    for ((function, parameters, result), start) in bodies {
        parser.next = start;
        let procedure = parser.procedure(&parameters, result)?;
        parser.arena.define(function, procedure);
    }
    Ok(parser.arena)
}

pub(crate) type Typed<'s> = (&'s str, Type);

impl<'s> Parser<'s> {
    fn structure(&mut self) -> Result {
        let name = self.new_name()?;
        let ty = self.arena.declare_struct(name.text);
        self.types.insert(name.text, ty);
        self.expect("{")?;
        let members = self.list("}", Self::typed_name)?;
        Ok(self.at(name).define_struct(ty, members)?)
    }

    fn heading(&mut self, is_extern: bool) -> Result<(Declaration, Vec<Typed<'s>>, Type)> {
        self.expect("fn")?;
        let (name, mut is_variadic) = (self.new_name()?, false);
        self.expect("(")?;
        let parameters = self.list(")", |parser| {
            is_variadic = is_extern && parser.accept("...");
            (!is_variadic).then(|| parser.typed_name()).transpose()
        })?;
        let parameters: Vec<_> = parameters.into_iter().flatten().collect();
        let result = if self.accept("->") { self.ty()? } else { Type::VOID };
        let types = parameters.iter().map(|&(_, ty)| ty);
        let function = match is_variadic {
            true => self.at(name).declare_variadic(name.text, types, result),
            false => self.at(name).declare_function(name.text, types, result),
        };
        self.functions.insert(name.text, function);
        Ok((function, parameters, result))
    }

    fn skip_block(&mut self) -> Result {
        let (start, mut depth) = (self.expect("{")?, 1);
        while depth > 0 {
            match self.take().text {
                "{" => depth += 1,
                "}" => depth -= 1,
                "" => return start.fail("this `{` is never closed"),
                _ => {}
            }
        }
        Ok(())
    }

    fn typed_name(&mut self) -> Result<Typed<'s>> {
        let name = self.name()?;
        self.expect(":")?;
        Ok((name.text, self.ty()?))
    }

    pub(crate) fn ty(&mut self) -> Result<Type> {
        let first = self.take();
        match first.text {
            "*" => self.nested(Self::ty).map(|pointee| self.arena.pointer_type(pointee)),
            "[" => {
                let (element, length) = (self.nested(Self::ty)?, self.length()?);
                Ok(self.arena.array_type(element, length))
            }
            name => self.types.get(name).map_or_else(|| first.expected("a type"), |&ty| Ok(ty)),
        }
    }

    /// The `; 10]` that ends an array.
    pub(crate) fn length(&mut self) -> Result<u32> {
        self.expect(";")?;
        let token = self.take();
        let length = token.text.parse().or_else(|_| token.expected("a length"))?;
        self.expect("]").map(|_| length)
    }

    /// The arena, set to blame `token` for the nodes that come next.
    pub(crate) fn at(&mut self, token: Token<'_>) -> &mut Arena {
        self.arena.set_position(Position::at(token.offset));
        &mut self.arena
    }

    pub(crate) fn peek(&self) -> Token<'s> {
        self.tokens[self.next.min(self.tokens.len() - 1)]
    }

    pub(crate) fn take(&mut self) -> Token<'s> {
        let token = self.peek();
        self.next += 1;
        token
    }

    pub(crate) fn accept(&mut self, text: &str) -> bool {
        (self.peek().text == text).then(|| self.take()).is_some()
    }

    pub(crate) fn expect(&mut self, text: &str) -> Result<Token<'s>> {
        let token = self.take();
        if token.text == text { Ok(token) } else { token.expected(&format!("`{text}`")) }
    }

    pub(crate) fn name(&mut self) -> Result<Token<'s>> {
        let token = self.take();
        if token.is_name() { Ok(token) } else { token.expected("a name") }
    }

    fn new_name(&mut self) -> Result<Token<'s>> {
        let name = self.name()?;
        let is_taken = self.types.contains_key(name.text) || self.functions.contains_key(name.text);
        if is_taken { name.fail(format!("`{}` is defined already", name.text)) } else { Ok(name) }
    }

    /// Items with commas between them, up to `end`.
    pub(crate) fn list<T>(
        &mut self,
        end: &str,
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.accept(end) {
            items.push(item(self)?);
            if !self.accept(",") && self.peek().text != end {
                return self.peek().expected(&format!("`,` or `{end}`"));
            }
        }
        Ok(items)
    }

    pub(crate) fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.depth += 1;
        let parsed = if self.depth > DEEPEST {
            self.peek().fail("this is nested too deeply")
        } else {
            parse(self)
        };
        self.depth -= 1;
        parsed
    }
}
