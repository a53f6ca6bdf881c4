//! Trees as text.
//!
//! A visit makes a piece for each node, which refers to its operands' pieces and does not copy them.
//! So the time is linear at any depth.

use std::fmt::{self, Display};

use rustc_hash::FxHashMap;
use tombolo_ir::Block;

use crate::{
    Arena, Binary, Cast, Declaration, Exit, Expr, Graph, Member, Phi, Projection, Region, Type,
    Unary, Variable, Visitor, visit,
};

/// Printing.
impl Arena {
    /// A tree as text, for people to read. It forces no future.
    pub fn display(&self, root: Expr) -> impl Display {
        fmt::from_fn(move |f| {
            let (pieces, names, scopes, numbers) = Default::default();
            let mut printer = Printer { arena: self, pieces, names, scopes, numbers };
            let mut rest = vec![Part::Piece(visit(&mut printer, root))];
            while let Some(part) = rest.pop() {
                match part {
                    Part::Text(text) => f.write_str(text)?,
                    Part::Owned(text) => f.write_str(&text)?,
                    Part::Operand(piece @ Piece { is_tight: false, .. }) => {
                        rest.extend([Part::Text(")"), Part::Piece(piece), Part::Text("(")]);
                    }
                    Part::Piece(piece) | Part::Operand(piece) => {
                        let parts = std::mem::take(&mut printer.pieces[piece.index]);
                        rest.extend(parts.into_iter().rev());
                    }
                }
            }
            Ok(())
        })
    }
}

#[derive(Clone, Copy)]
struct Piece {
    index: usize,
    /// Whether it needs no parentheses as an operand.
    is_tight: bool,
}

enum Part {
    Text(&'static str),
    Owned(String),
    Piece(Piece),
    /// A piece that gets parentheses unless it is tight.
    Operand(Piece),
}

use Part::Operand;

impl From<&'static str> for Part {
    fn from(text: &'static str) -> Self {
        Self::Text(text)
    }
}

impl From<String> for Part {
    fn from(text: String) -> Self {
        Self::Owned(text)
    }
}

impl From<Piece> for Part {
    fn from(piece: Piece) -> Self {
        Self::Piece(piece)
    }
}

macro_rules! parts {
    ($($part:expr),*) => { vec![$(Part::from($part)),*] };
}

struct Printer<'a> {
    arena: &'a Arena,
    pieces: Vec<Vec<Part>>,
    /// How many variables of each name are in scope.
    names: FxHashMap<&'a str, usize>,
    /// For each scope of a variable, how many others of its name it hides.
    scopes: FxHashMap<Variable, Vec<usize>>,
    /// Of the phis and instructions, in the order in which they are first mentioned.
    numbers: FxHashMap<Expr, usize>,
}

impl Printer<'_> {
    fn loose(&mut self, parts: Vec<Part>) -> Piece {
        self.pieces.push(parts);
        Piece { index: self.pieces.len() - 1, is_tight: false }
    }

    fn tight(&mut self, parts: Vec<Part>) -> Piece {
        Piece { is_tight: true, ..self.loose(parts) }
    }

    fn word(&mut self, text: impl Display) -> Piece {
        self.tight(parts![text.to_string()])
    }

    fn number(&mut self, text: String) -> Piece {
        Piece { is_tight: !text.starts_with('-'), ..self.word(text) }
    }

    fn list(&mut self, pieces: impl IntoIterator<Item = Piece>, separator: &'static str) -> Piece {
        let parts = pieces.into_iter().flat_map(|piece| [Part::Text(separator), piece.into()]);
        self.loose(parts.skip(1).collect())
    }

    fn name(&self, variable: Variable) -> String {
        let name = self.arena.variable_name(variable);
        match self.scopes.get(&variable).and_then(|scopes| scopes.last()) {
            Some(hidden @ 1..) if name != "_" => format!("{name}'{hidden}"),
            _ => name.into(),
        }
    }

    fn type_name(&self, ty: Type) -> String {
        self.arena.display_type(ty).to_string()
    }

    fn exit(&mut self, (target, values): Exit<Piece>) -> Piece {
        if values.is_empty() {
            return self.word(target);
        }
        let values: Vec<_> =
            values.into_iter().map(|it| it.unwrap_or_else(|| self.word("?"))).collect();
        let values = self.list(values, ", ");
        self.tight(parts![format!("{target}("), values, ")"])
    }
}

impl Visitor for Printer<'_> {
    type Output = Piece;

    fn arena(&self) -> &Arena {
        self.arena
    }

    fn enter_scope(&mut self, variable: Variable, _: &Piece) {
        let count = self.names.entry(self.arena.variable_name(variable)).or_default();
        self.scopes.entry(variable).or_default().push(*count);
        *count += 1;
    }

    fn leave_scope(&mut self, variable: Variable) {
        let hidden = self.scopes.get_mut(&variable).and_then(Vec::pop);
        self.names.insert(self.arena.variable_name(variable), hidden.unwrap_or(0));
    }

    fn void(&mut self) -> Piece {
        self.word("()")
    }

    fn boolean(&mut self, value: bool) -> Piece {
        self.word(value)
    }

    fn signed(&mut self, ty: Type, value: i64) -> Piece {
        let suffix = if ty == Type::I32 { String::new() } else { self.type_name(ty) };
        self.number(format!("{value}{suffix}"))
    }

    fn unsigned(&mut self, ty: Type, value: u64) -> Piece {
        self.number(format!("{value}{}", self.type_name(ty)))
    }

    fn single(&mut self, value: f32) -> Piece {
        self.number(format!("{value:?}f32"))
    }

    fn double(&mut self, value: f64) -> Piece {
        self.number(format!("{value:?}"))
    }

    fn string(&mut self, bytes: &[u8]) -> Piece {
        self.word(format_args!("\"{}\"", bytes.escape_ascii()))
    }

    fn pointer(&mut self, ty: Type, address: u64) -> Piece {
        self.loose(parts![format!("{address:#x} as {}", self.type_name(ty))])
    }

    fn address(&mut self, declaration: Declaration) -> Piece {
        self.word(format_args!("&{}", self.arena.declaration_name(declaration)))
    }

    fn variable(&mut self, variable: Variable) -> Piece {
        self.word(self.name(variable))
    }

    fn identifier(&mut self, name: &str) -> Piece {
        self.word(format_args!("${name}"))
    }

    fn undefined(&mut self, ty: Type) -> Piece {
        self.loose(parts!["undefined ", self.type_name(ty)])
    }

    fn wildcard(&mut self) -> Piece {
        self.word("_")
    }

    fn ty(&mut self, ty: Type) -> Piece {
        self.word(self.type_name(ty))
    }

    fn future(&mut self, _: Expr, result: Option<Piece>) -> Piece {
        result.unwrap_or_else(|| self.word("<future>"))
    }

    fn function(&mut self, parameter: Variable, [ty, body]: [Piece; 2]) -> Piece {
        self.loose(parts!["\\(", self.name(parameter), ": ", ty, ") ", body])
    }

    fn self_function(&mut self, variable: Variable, [ty, body]: [Piece; 2]) -> Piece {
        self.loose(parts!["@(", self.name(variable), ": ", ty, ") ", body])
    }

    fn let_in(&mut self, variable: Variable, [value, body]: [Piece; 2]) -> Piece {
        self.loose(parts!["let ", self.name(variable), " = ", value, " in ", body])
    }

    fn code(&mut self, [result, body]: [Piece; 2]) -> Piece {
        self.loose(parts!["code ", result, " { ", body, " }"])
    }

    fn field(&mut self, [ty, value]: [Piece; 2]) -> Piece {
        self.loose(parts!["field ", ty, " = ", value])
    }

    fn if_then_else(&mut self, [condition, then, otherwise]: [Piece; 3]) -> Piece {
        self.loose(parts!["if ", condition, " then ", then, " else ", otherwise])
    }

    fn record(&mut self, ty: Type, values: Vec<Piece>) -> Piece {
        let values = self.list(values, ", ");
        self.tight(parts![self.type_name(ty), " { ", values, " }"])
    }

    fn apply(&mut self, [function, argument]: [Piece; 2]) -> Piece {
        self.tight(parts![Operand(function), "(", argument, ")"])
    }

    fn self_apply(&mut self, function: Piece, delegator: Option<Piece>) -> Piece {
        let delegator = self.list(delegator, "");
        self.tight(parts![Operand(function), "@(", delegator, ")"])
    }

    fn project(&mut self, object: Piece, member: Member, projection: Projection) -> Piece {
        let sign = if projection == Projection::Dot { "." } else { "->" };
        self.tight(parts![Operand(object), sign, self.arena.member_name(member).to_owned()])
    }

    fn call(&mut self, code: Piece) -> Piece {
        self.tight(parts![Operand(code), "!"])
    }

    fn alloc(&mut self, region: Region, ty: Piece) -> Piece {
        self.loose(parts![if region == Region::Stack { "stack " } else { "heap " }, ty])
    }

    fn load(&mut self, place: Piece) -> Piece {
        self.loose(parts!["*", Operand(place)])
    }

    fn store(&mut self, [place, value]: [Piece; 2]) -> Piece {
        self.loose(parts![Operand(place), " := ", value])
    }

    fn array_index(&mut self, [array, index]: [Piece; 2]) -> Piece {
        self.tight(parts![Operand(array), "[", index, "]"])
    }

    fn array_add(&mut self, [pointer, index]: [Piece; 2]) -> Piece {
        self.loose(parts![Operand(pointer), " [+] ", Operand(index)])
    }

    fn unary(&mut self, operator: Unary, operand: Piece) -> Piece {
        self.loose(parts![operator.name(), Operand(operand)])
    }

    fn binary(&mut self, operator: Binary, [left, right]: [Piece; 2]) -> Piece {
        self.loose(parts![Operand(left), " ", operator.name(), " ", Operand(right)])
    }

    fn cast(&mut self, cast: Cast, to: Type, operand: Piece) -> Piece {
        self.tight(parts![cast.name(), "<", self.type_name(to), ">(", operand, ")"])
    }

    fn trap(&mut self, code: u16) -> Piece {
        self.word(format_args!("trap({code})"))
    }

    fn reference(&mut self, expr: Expr) -> Piece {
        let next = self.numbers.len();
        let number = *self.numbers.entry(expr).or_insert(next);
        self.word(format_args!("%{number}"))
    }

    fn phi(&mut self, phi: Phi, ty: Type) -> Piece {
        let name = self.reference(phi.expr());
        self.loose(parts![name, " = phi ", self.type_name(ty)])
    }

    fn instruction(&mut self, expr: Expr, made: Piece) -> Piece {
        let name = self.reference(expr);
        self.loose(parts![name, " = ", made])
    }

    fn goto(&mut self, exit: Exit<Piece>) -> Piece {
        let exit = self.exit(exit);
        self.loose(parts!["goto ", exit])
    }

    fn branch(&mut self, condition: Piece, exits: [Exit<Piece>; 2]) -> Piece {
        let [then, otherwise] = exits.map(|exit| self.exit(exit));
        self.loose(parts!["branch ", condition, ", ", then, ", ", otherwise])
    }

    fn ret(&mut self, value: Piece) -> Piece {
        self.loose(parts!["return ", value])
    }

    fn block(&mut self, block: Block, contents: Vec<Piece>) -> Piece {
        let label = self.word(format_args!("{block}:"));
        self.list([label].into_iter().chain(contents), "\n    ")
    }

    fn graph(&mut self, _: Graph, blocks: Vec<Piece>) -> Piece {
        let blocks = self.list(blocks, "\n");
        self.tight(parts!["graph {\n", blocks, "\n}"])
    }
}
