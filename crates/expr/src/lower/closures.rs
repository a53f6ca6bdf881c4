//! Functions, applications and calls.
//!
//! A run of nested functions, with the code inside it if there is any, becomes one function of the
//! IR: a *callee*. Applying it only collects arguments, and with the last of them comes a direct
//! call. A *closure* is made only for a value that goes where lowering cannot follow it, such as
//! into memory or a phi. It is on the heap, unless it holds nothing:
//!
//! ```text
//! step      takes the closure and one argument, and gives what applying it gives
//! finish    takes the closure and every argument that its type has left, and calls the code
//! ...       what the callee has captured, and its arguments so far
//! ```
//!
//! So a call that has all its arguments allocates nothing, even if the function is unknown.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use tombolo_ir::{self as ir, Data, DataItem, IntCondition, Linkage, Op, Symbol, Value};

use super::Task::{Closure, Unbind, Use};
use super::{Lowered, Lowering, Result};
use crate::typing::mistake;
use crate::{Declaration, Expr, Node, Type, TypeData, Variable};

/// The types of a closure's `step` and `finish`. Any pointer would do.
const ENTRIES: [Type; 2] = [Type::STRING; 2];

#[derive(Clone)]
pub(super) struct Callee {
    /// Without one, the only capture is the address of a function of C.
    symbol: Option<Symbol>,
    /// That of the function before it has any argument.
    ty: Type,
    captures: Vec<Type>,
    parameters: Vec<Type>,
    result: Type,
    /// Whether it waits for a call. Otherwise it runs with its last argument.
    is_code: bool,
    /// How many of the parameters are named, if it is variadic.
    named: Option<usize>,
}

/// A callee with its captures, and then its arguments so far.
#[derive(Clone)]
pub(super) struct Known {
    callee: usize,
    held: Vec<Value>,
}

impl Known {
    /// Whether it means the same in every frame.
    pub(super) fn is_constant(&self) -> bool {
        self.held.is_empty()
    }
}

/// The closures of one callee that hold the same number of values.
type Stage = (usize, usize);

#[derive(Default)]
pub(super) struct Closures {
    callees: Vec<Rc<Callee>>,
    declared: FxHashMap<Declaration, usize>,
    /// The `step` and `finish` of each stage.
    entries: FxHashMap<Stage, [Symbol; 2]>,
    undefined_entries: Vec<Stage>,
    /// The closure of each callee that has one that holds nothing.
    constants: FxHashMap<usize, Symbol>,
}

pub(super) enum Task {
    /// Pops the value of the innermost function's body, and pushes the function.
    Close { function: Expr, callee: Box<Callee> },
    /// Pushes the last value again, for a self-function that is its own argument.
    Duplicate,
    /// Pops a function and its arguments, and pushes the value of `expr`.
    Apply { expr: Expr, function: Expr, arguments: Vec<Expr> },
}

impl Lowering<'_> {
    pub(super) fn define_function(&mut self, symbol: Symbol, ty: Type, definition: Expr) -> Result {
        let (parameters, result, is_variadic) =
            self.arena.c_function(ty).expect("it is a function");
        if is_variadic {
            return Err(mistake("a variadic function can only be declared"));
        }
        self.arena.expect_type(definition, ty, "the definition")?;
        let values = self.open_frame(symbol, parameters.clone(), result)?;
        let (variables, inner) = self.peel(definition);
        for (variable, &value) in variables.iter().zip(&values) {
            self.bind(variable.expr(), Lowered::Plain(value), None);
        }
        let value = match self.code_body(inner)? {
            Some((body, _)) => self.evaluate(body)?,
            None => {
                let function = self.evaluate(inner)?;
                let rest = values.into_iter().zip(parameters).skip(variables.len()).collect();
                self.apply(function, self.arena.known(inner), rest, true)?
            }
        };
        variables.iter().for_each(|variable| drop(self.bindings.remove(&variable.expr())));
        self.close_frame(value).map(drop)
    }

    pub(super) fn plan_function(&mut self, function: Expr) -> Result {
        let (variables, inner) = self.peel_from(function);
        let code = if inner == function || !self.arena.is_owned(inner) {
            self.checked_body(inner)?
        } else {
            None
        };
        let (body, result) = code.unwrap_or((inner, self.arena.known(inner)));
        let parameters: Vec<_> = variables.iter().map(|it| self.arena.known(it.expr())).collect();
        let symbol = self.new_symbol("function", Linkage::Internal);
        let values = self.open_frame(symbol, parameters.clone(), result)?;
        let callee = Box::new(Callee {
            symbol: Some(symbol),
            ty: self.arena.known(function),
            captures: Vec::new(),
            parameters,
            result,
            is_code: code.is_some(),
            named: None,
        });
        self.tasks.push(Closure(Task::Close { function, callee }));
        for (variable, value) in variables.into_iter().zip(values) {
            let outer = self.bind(variable.expr(), Lowered::Plain(value), None);
            self.tasks.push(Unbind(variable, outer));
        }
        self.tasks.push(Use(body));
        Ok(())
    }

    /// The variables of the functions that `expr` starts with, and what is inside them.
    fn peel(&self, expr: Expr) -> (Vec<Variable>, Expr) {
        if self.arena.is_owned(expr) { (Vec::new(), expr) } else { self.peel_from(expr) }
    }

    /// As [`Self::peel`], even if a block owns the outermost.
    fn peel_from(&self, mut expr: Expr) -> (Vec<Variable>, Expr) {
        let mut variables = Vec::new();
        while let Node::Function { parameter: variable, body }
        | Node::SelfFunction { variable, body } = self.arena[expr]
            && (variables.is_empty() || !self.arena.is_owned(expr))
        {
            variables.push(variable);
            expr = body;
        }
        (variables, expr)
    }

    fn code_body(&mut self, expr: Expr) -> Result<Option<(Expr, Type)>> {
        if self.arena.is_owned(expr) { Ok(None) } else { self.checked_body(expr) }
    }

    /// The body of a node that is code, with its type.
    fn checked_body(&mut self, expr: Expr) -> Result<Option<(Expr, Type)>> {
        let (&Node::Code { body, .. }, TypeData::Code { result, .. }) =
            (&self.arena[expr], self.arena.type_data(self.arena.known(expr)))
        else {
            return Ok(None);
        };
        self.arena.expect_type(body, result, "the result")?;
        Ok(Some((body, result)))
    }

    /// Plans a run of applications, with or without a call around it, as one.
    pub(super) fn plan_uses(&mut self, expr: Expr) {
        let (mut function, mut arguments, mut takes_itself) = (expr, Vec::new(), false);
        while !takes_itself && (function == expr || !self.arena.is_owned(function)) {
            let (inner, argument) = match self.arena[function] {
                Node::Call { code } if function == expr => (code, None),
                Node::Apply { function, argument } => (function, Some(argument)),
                Node::SelfApply { function, delegator } => {
                    takes_itself = delegator.is_none();
                    (function, delegator)
                }
                _ => break,
            };
            function = inner;
            arguments.extend(argument);
        }
        let in_order =
            takes_itself.then_some(function).into_iter().chain(arguments.iter().rev().copied());
        self.tasks.push(Closure(Task::Apply { expr, function, arguments: in_order.collect() }));
        self.tasks.extend(arguments.into_iter().map(Use));
        self.tasks.extend(takes_itself.then_some(Closure(Task::Duplicate)));
        self.tasks.push(Use(function));
    }

    pub(super) fn perform_closure(&mut self, task: Task) -> Result {
        match task {
            Task::Close { function, mut callee } => self.at(function, |this, _| {
                let (body, mut held) = (this.pop(), Vec::new());
                for capture in this.close_frame(body)? {
                    callee.captures.push(this.arena.known(capture));
                    let value = this.look_up(capture)?;
                    held.push(this.materialise(value)?);
                }
                let callee = this.add_callee(*callee);
                this.values.push(Lowered::Known(Known { callee, held }));
                Ok(())
            }),
            Task::Duplicate => {
                self.values.extend_from_within(self.values.len() - 1..);
                Ok(())
            }
            Task::Apply { expr, function, arguments } => self.at(expr, |this, _| {
                let values = this.pop_many(arguments.len())?.into_iter();
                let arguments =
                    values.zip(arguments.iter().map(|&it| this.arena.known(it))).collect();
                let (value, calls) = (this.pop(), matches!(this.arena[expr], Node::Call { .. }));
                let result = this.apply(value, this.arena.known(function), arguments, calls)?;
                this.values.push(result);
                Ok(())
            }),
        }
    }

    pub(super) fn declared(&mut self, declaration: Declaration) -> Known {
        let callee = self.closures.declared.get(&declaration).copied().unwrap_or_else(|| {
            let symbol = self.symbol(declaration);
            self.add_c_callee(Some(symbol), self.arena.declaration(declaration).ty)
        });
        self.closures.declared.insert(declaration, callee);
        Known { callee, held: Vec::new() }
    }

    /// The function of type `ty` that calls the function of C at `address`.
    pub(super) fn foreign(&mut self, address: Value, ty: Type) -> Known {
        Known { callee: self.add_c_callee(None, ty), held: vec![address] }
    }

    fn add_c_callee(&mut self, symbol: Option<Symbol>, ty: Type) -> usize {
        let (parameters, result, is_variadic) =
            self.arena.c_function(ty).expect("it has been typed");
        let captures = if symbol.is_some() { Vec::new() } else { vec![ENTRIES[0]] };
        let named = is_variadic.then_some(parameters.len());
        self.add_callee(Callee { symbol, ty, captures, parameters, result, is_code: true, named })
    }

    fn add_callee(&mut self, callee: Callee) -> usize {
        self.closures.callees.push(Rc::new(callee));
        self.closures.callees.len() - 1
    }

    /// Applies a function of type `ty` to each argument, and then calls it if asked to.
    fn apply(
        &mut self,
        mut function: Lowered,
        mut ty: Type,
        arguments: Vec<(Value, Type)>,
        calls: bool,
    ) -> Result<Lowered> {
        let mut rest = &arguments[..];
        let closure = loop {
            let mut known = match function {
                Lowered::Known(known) => known,
                Lowered::Plain(closure) => break closure,
            };
            let mut callee = self.closures.callees[known.callee].clone();
            let missing = callee.captures.len() + callee.parameters.len() - known.held.len();
            if callee.named.is_some() && rest.len() > missing {
                let unnamed = rest[missing..].iter().map(|&(_, ty)| ty);
                Rc::make_mut(&mut callee).parameters.extend(unnamed);
                known.callee = self.add_callee(Callee::clone(&callee));
            }
            let room = callee.captures.len() + callee.parameters.len() - known.held.len();
            let taken = rest.split_off(..room.min(rest.len())).expect("no more than there are");
            known.held.extend(taken.iter().map(|&(value, _)| value));
            if taken.len() < room || callee.is_code && !calls {
                return Ok(Lowered::Known(known));
            }
            (function, ty) =
                (Lowered::Plain(self.run_callee(&callee, &known.held)?), callee.result);
            if callee.is_code {
                return Ok(function);
            }
        };
        self.apply_closure(closure, ty, rest, calls).map(Lowered::Plain)
    }

    fn run_callee(&mut self, callee: &Callee, held: &[Value]) -> Result<Value> {
        let (captured, arguments) = held.split_at(callee.captures.len());
        match callee.symbol {
            Some(symbol) => {
                let address = self.function().symbol_address(symbol, 0);
                let types = [&callee.parameters[..], &callee.captures].concat();
                self.call(
                    address,
                    (&types, callee.result),
                    callee.named,
                    &[arguments, captured].concat(),
                )
            }
            None => {
                self.call(captured[0], (&callee.parameters, callee.result), callee.named, arguments)
            }
        }
    }

    fn apply_closure(
        &mut self,
        mut closure: Value,
        mut ty: Type,
        arguments: &[(Value, Type)],
        calls: bool,
    ) -> Result<Value> {
        if arguments.is_empty() && !calls {
            return Ok(closure);
        }
        let (parameters, result, is_code) = self.remaining(ty);
        if arguments.len() > parameters.len() {
            return Err(mistake(
                "a variadic function takes unnamed arguments only where it is known",
            ));
        }
        if arguments.len() == parameters.len() && calls == is_code {
            let values: Vec<_> = arguments.iter().map(|&(value, _)| value).collect();
            return self.call_entry(closure, 1, (&parameters, result), &values);
        }
        for &(argument, _) in arguments {
            let (parameter, result) = self.arena.step(ty).expect("it has been typed");
            (closure, ty) =
                (self.call_entry(closure, 0, (&[parameter], result), &[argument])?, result);
        }
        Ok(closure)
    }

    fn call_entry(
        &mut self,
        closure: Value,
        entry: usize,
        (parameters, result): (&[Type], Type),
        arguments: &[Value],
    ) -> Result<Value> {
        let place = self.offset(closure, entry as u32 * self.layouts.pointer_size());
        let address = self.load(ENTRIES[entry], place)?;
        let types = [&ENTRIES[..1], parameters].concat();
        self.call(address, (&types, result), None, &[&[closure], arguments].concat())
    }

    /// The parameters and the result of a type's `finish`, and whether that calls code.
    fn remaining(&self, mut ty: Type) -> (Vec<Type>, Type, bool) {
        let mut parameters = Vec::new();
        while let Some((parameter, result)) = self.arena.step(ty) {
            parameters.push(parameter);
            ty = result;
        }
        match self.arena.type_data(ty) {
            TypeData::Code { result, .. } => (parameters, result, true),
            _ => (parameters, ty, false),
        }
    }

    /// One value of the IR, which for a known function is a new closure.
    pub(super) fn materialise(&mut self, value: Lowered) -> Result<Value> {
        let Known { callee, held } = match value {
            Lowered::Plain(value) => return Ok(value),
            Lowered::Known(known) => known,
        };
        if held.is_empty() {
            let symbol = self.constant_closure(callee);
            return Ok(self.function().symbol_address(symbol, 0));
        }
        let stage = (callee, held.len());
        let types = self.closure_types(stage);
        let (layout, offsets) = self.layouts.structure(self.arena, &types)?;
        let closure = self.allocate(layout.size());
        let null = self.function().number(ir::Type::PTR, 0);
        let has_failed = self.compute(Op::ICmp(IntCondition::Eq), &[closure, null], ir::Type::I1);
        let [failed, fine] = self.fork(has_failed);
        self.frame().block = failed;
        self.emit(Op::Trap, &[], &[]);
        self.frame().block = fine;

        let entries = self.entries(stage).map(|entry| self.function().symbol_address(entry, 0));
        for ((value, ty), offset) in entries.into_iter().chain(held).zip(types).zip(offsets) {
            let place = self.offset(closure, offset);
            self.store(ty, place, value)?;
        }
        Ok(closure)
    }

    pub(super) fn declared_closure(&mut self, declaration: Declaration) -> Symbol {
        let Known { callee, .. } = self.declared(declaration);
        self.constant_closure(callee)
    }

    fn constant_closure(&mut self, callee: usize) -> Symbol {
        if let Some(&symbol) = self.closures.constants.get(&callee) {
            return symbol;
        }
        let items = self.entries((callee, 0)).map(|entry| DataItem::Address(entry, 0));
        let symbol = self.new_symbol("closure", Linkage::Private);
        self.module.symbols_mut()[symbol].align = ir::Align::of(self.layouts.pointer_size().into());
        self.module.add_data(Data::new(symbol, items.into()).read_only());
        self.closures.constants.insert(callee, symbol);
        symbol
    }

    fn closure_types(&self, (callee, count): Stage) -> Vec<Type> {
        let Callee { captures, parameters, .. } = &*self.closures.callees[callee];
        ENTRIES.iter().chain(captures.iter().chain(parameters).take(count)).copied().collect()
    }

    /// The type of a stage's closures.
    fn stage_type(&self, (callee, count): Stage) -> Type {
        let Callee { ty, captures, .. } = &*self.closures.callees[callee];
        (captures.len()..count).fold(*ty, |ty, _| self.arena.step(ty).map_or(ty, |(_, next)| next))
    }

    /// Code takes no argument, so its `step` is never used and may be its `finish`.
    fn entries(&mut self, stage: Stage) -> [Symbol; 2] {
        if let Some(&entries) = self.closures.entries.get(&stage) {
            return entries;
        }
        let finish = self.new_symbol("finish", Linkage::Internal);
        let takes_argument = self.arena.step(self.stage_type(stage)).is_some();
        let step = if takes_argument { self.new_symbol("step", Linkage::Internal) } else { finish };
        self.closures.entries.insert(stage, [step, finish]);
        self.closures.undefined_entries.push(stage);
        [step, finish]
    }

    /// Defines the entries that have been asked for. A `step` may ask for those of the next stage.
    pub(super) fn define_entries(&mut self) -> Result {
        while let Some(stage) = self.closures.undefined_entries.pop() {
            let ([step, finish], ty) = (self.closures.entries[&stage], self.stage_type(stage));
            self.define_entry(finish, stage, self.remaining(ty))?;
            if let Some((parameter, result)) = self.arena.step(ty) {
                self.define_entry(step, stage, (vec![parameter], result, false))?;
            }
        }
        Ok(())
    }

    fn define_entry(
        &mut self,
        symbol: Symbol,
        stage: Stage,
        (parameters, result, calls): (Vec<Type>, Type, bool),
    ) -> Result {
        let values = self.open_frame(symbol, [&ENTRIES[..1], &parameters].concat(), result)?;
        let (types, mut held) = (self.closure_types(stage), Vec::new());
        let (_, offsets) = self.layouts.structure(self.arena, &types)?;
        for (ty, offset) in types.into_iter().zip(offsets).skip(ENTRIES.len()) {
            let place = self.offset(values[0], offset);
            held.push(self.view(ty, place)?);
        }
        let function = Lowered::Known(Known { callee: stage.0, held });
        let arguments = values[1..].iter().copied().zip(parameters).collect();
        let value = self.apply(function, self.stage_type(stage), arguments, calls)?;
        self.close_frame(value).map(drop)
    }
}
