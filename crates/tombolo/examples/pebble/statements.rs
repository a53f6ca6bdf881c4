//! A function's body becomes a graph, and its statements the instructions of blocks.

use tombolo::expr::{Binary, Block, Expr, Graph, Region, Type};

use crate::expressions::Operand;
use crate::items::{Parser, Typed};
use crate::tokens::Result;

struct Body {
    graph: Graph,
    /// Where the next statement goes.
    block: Block,
    result: Type,
    /// Where `continue` and `break` lead in each loop, the innermost last.
    loops: Vec<[Block; 2]>,
}

impl<'s> Parser<'s> {
    pub(crate) fn procedure(&mut self, parameters: &[Typed<'s>], result: Type) -> Result<Expr> {
        let graph = self.arena.graph(result);
        let mut body =
            Body { graph, block: self.arena.entry_block(graph), result, loops: Vec::new() };
        let variables: Vec<_> =
            parameters.iter().map(|&(name, ty)| self.arena.parameter(name, ty)).collect();
        self.locals.clear();
        for (&(name, _), variable) in parameters.iter().zip(&variables) {
            self.local(&body, name, variable.expr())?;
        }
        let start = self.peek();
        self.block(&mut body)?;
        if result == Type::VOID {
            self.arena.leave(graph, body.block, ());
        } else if !self.arena.is_valid(graph) {
            // The last block has no terminator, and can be reached.
            return start.fail("this function may end without a `return`");
        }
        Ok(self.arena.procedure(variables, result, graph))
    }

    /// Every variable gets memory. The optimiser moves it to a register if it can.
    fn local(&mut self, body: &Body, name: &'s str, value: Expr) -> Result<Expr> {
        let place = self.allocate(Region::Stack, value)?;
        self.locals.push((name, place));
        Ok(self.arena.append(body.graph, body.block, place))
    }

    fn block(&mut self, body: &mut Body) -> Result {
        self.expect("{")?;
        let outer = self.locals.len();
        while !self.accept("}") {
            self.nested(|parser| parser.statement(body))?;
        }
        self.locals.truncate(outer);
        Ok(())
    }

    fn statement(&mut self, body: &mut Body) -> Result {
        let (first, graph) = (self.peek(), body.graph);
        if self.accept("if") {
            return self.conditional(body);
        } else if self.accept("while") {
            let test = self.arena.block(graph);
            self.go_on(body, test, test);
            let condition = self.value_of(Type::BOOL, "a condition")?;
            return self.repeat(body, condition, test, None);
        } else if self.accept("for") {
            return self.count(body);
        } else if self.accept("let") {
            let (name, _, value) = (self.name()?, self.expect("=")?, self.value()?);
            self.local(body, name.text, value)?;
        } else if self.accept("return") {
            let value = match body.result {
                Type::VOID => self.arena.expr(()),
                result => self.value_of(result, "the result")?,
            };
            self.arena.leave(graph, body.block, value);
            body.block = self.arena.block(graph);
        } else if self.accept("continue") || self.accept("break") {
            let Some(targets) = body.loops.last() else {
                return first.fail("this is not in a loop");
            };
            let (target, unreached) =
                (targets[usize::from(first.text == "break")], self.arena.block(graph));
            self.go_on(body, target, unreached);
        } else {
            let effect = match (self.operand(0)?, self.accept("=")) {
                (Operand::Place(place), true) => {
                    self.value().map(|it| self.at(first).store(place, it))?
                }
                (Operand::Value(_), true) => return first.fail("this cannot be assigned to"),
                (operand, false) => self.read(operand),
            };
            self.arena.type_of(effect)?;
            self.arena.append(graph, body.block, effect);
        }
        self.expect(";").map(drop)
    }

    fn conditional(&mut self, body: &mut Body) -> Result {
        let end = self.arena.block(body.graph);
        loop {
            let condition = self.value_of(Type::BOOL, "a condition")?;
            let otherwise = self.fork(body, condition);
            self.block(body)?;
            self.go_on(body, end, otherwise);
            if !self.accept("else") {
                break;
            } else if !self.accept("if") {
                self.block(body)?;
                break;
            }
        }
        self.go_on(body, end, end);
        Ok(())
    }

    /// `for name in first..limit { }`
    fn count(&mut self, body: &mut Body) -> Result {
        let (name, _, first) =
            (self.name()?, self.expect("in")?, self.value_of(Type::I32, "a bound")?);
        let (_, limit) = (self.expect("..")?, self.value_of(Type::I32, "a bound")?);
        let counter = self.local(body, name.text, first)?;
        let limit = self.arena.append(body.graph, body.block, limit);
        let test = self.arena.block(body.graph);
        self.go_on(body, test, test);

        // Nothing owns this load, so it runs anew in both places.
        let current = self.arena.load(counter);
        let condition = self.arena.binary(Binary::Less, current, limit);
        let next = self.arena.binary(Binary::Add, current, 1);
        let step = self.arena.store(counter, next);
        self.repeat(body, condition, test, Some(step))?;
        self.locals.pop();
        Ok(())
    }

    fn repeat(
        &mut self,
        body: &mut Body,
        condition: Expr,
        test: Block,
        step: Option<Expr>,
    ) -> Result {
        let (end, again) = (self.fork(body, condition), self.arena.block(body.graph));
        body.loops.push([again, end]);
        self.block(body)?;
        body.loops.pop();
        self.go_on(body, again, again);
        step.map(|step| self.arena.append(body.graph, again, step));
        self.go_on(body, test, end);
        Ok(())
    }

    /// Goes on where `condition` holds, and gives the block where it does not.
    fn fork(&mut self, body: &mut Body, condition: Expr) -> Block {
        let [then, otherwise] = [(); 2].map(|()| self.arena.block(body.graph));
        self.arena.branch(body.graph, body.block, condition, then, otherwise);
        body.block = then;
        otherwise
    }

    /// Ends the present block with a goto to `target`, and goes on in `next`.
    fn go_on(&mut self, body: &mut Body, target: Block, next: Block) {
        self.arena.goto(body.graph, body.block, target);
        body.block = next;
    }
}
