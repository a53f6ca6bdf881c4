//! One function of the IR in the making: its signature, its instructions and its calls.

use rustc_hash::FxHashMap;
use tombolo_ir::{self as ir, Block, Edge, Function, Inst, Op, Param, Passing, Signature};
use tombolo_ir::{Symbol, Value};

use super::{Lowered, Lowering, Result};
use crate::{Expr, Type, TypeData};

pub(super) struct Frame {
    function: Function,
    /// Where instructions go.
    pub(super) block: Block,
    parameters: Vec<Type>,
    result: Type,
    /// What it uses of the functions around it. Each is a further parameter.
    captures: Vec<Expr>,
    captured: FxHashMap<Expr, Value>,
}

impl Lowering<'_> {
    pub(super) fn frame(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("code is lowered within a function")
    }

    pub(super) fn function(&mut self) -> &mut Function {
        &mut self.frame().function
    }

    /// Starts a function, and gives its parameters.
    pub(super) fn open_frame(
        &mut self,
        symbol: Symbol,
        parameters: Vec<Type>,
        result: Type,
    ) -> Result<Vec<Value>> {
        let function = Function::new(symbol, self.signature(&parameters, result)?);
        let block = function.entry();
        let values = function.params(block)[usize::from(self.is_aggregate(result))..].to_vec();
        let (captures, captured) = Default::default();
        self.frames.push(Frame { function, block, parameters, result, captures, captured });
        Ok(values)
    }

    /// Returns `value` and ends the function. Gives what it has captured.
    pub(super) fn close_frame(&mut self, value: Lowered) -> Result<Vec<Expr>> {
        let (value, result) = (self.materialise(value)?, self.frame().result);
        if self.is_aggregate(result) {
            let function = self.function();
            let place = function.params(function.entry())[0];
            self.store(result, place, value)?;
        }
        let is_returned = result != Type::VOID && !self.is_aggregate(result);
        self.emit(Op::Return, is_returned.then_some(value).as_slice(), &[]);

        let Frame { mut function, mut parameters, captures, .. } =
            self.frames.pop().expect("it has just been used");
        parameters.extend(captures.iter().map(|&capture| self.arena.known(capture)));
        function.set_signature(self.signature(&parameters, result)?);
        self.module.add_function(function);
        Ok(captures)
    }

    /// The parameter by which the present function gets a value from further out.
    pub(super) fn capture(&mut self, expr: Expr) -> Value {
        let ty = self.held(self.arena.known(expr));
        let Frame { function, captures, captured, .. } = self.frame();
        *captured.entry(expr).or_insert_with(|| {
            captures.push(expr);
            function.add_param(function.entry(), ty)
        })
    }

    /// Calls a function in the C convention. If it is variadic, so many parameters are `named`.
    pub(super) fn call(
        &mut self,
        callee: Value,
        (parameters, result): (&[Type], Type),
        named: Option<usize>,
        arguments: &[Value],
    ) -> Result<Value> {
        let mut signature = self.signature(parameters, result)?;
        let place = self.is_aggregate(result).then(|| self.slot(result)).transpose()?;
        if let Some(named) = named {
            signature = signature.variadic(named + usize::from(place.is_some()));
        }
        let results: Vec<_> = signature.results().iter().map(|result| result.ty()).collect();
        let operands = [&[callee], place.as_slice(), arguments].concat();
        let op = Op::Call(self.function().add_sig(signature));
        let inst = self.emit(op, &operands, &results);
        let returned = self.function().results(inst).next();
        Ok(place.or(returned).unwrap_or_else(|| self.unit()))
    }

    fn signature(&mut self, parameters: &[Type], result: Type) -> Result<Signature> {
        let (mut params, mut results) = (Vec::new(), Vec::new());
        if self.is_aggregate(result) {
            let aggregate = self.layouts.of(self.arena, result)?.aggregate();
            params.push(Param::new(ir::Type::PTR, Passing::ResultPlace(aggregate)));
        } else if result != Type::VOID {
            results.push(self.param(result)?);
        }
        for &parameter in parameters {
            params.push(self.param(parameter)?);
        }
        Ok(Signature::new(params, results))
    }

    fn param(&mut self, ty: Type) -> Result<Param> {
        let passing = match self.arena.type_data(ty) {
            TypeData::Int { bits: ..32, signed: true } => Passing::SignExtended,
            TypeData::Int { bits: ..32, .. } | TypeData::Bool => Passing::ZeroExtended,
            _ if self.is_aggregate(ty) => {
                Passing::ByValue(self.layouts.of(self.arena, ty)?.aggregate())
            }
            _ => Passing::Plain,
        };
        Ok(Param::new(self.held(ty), passing))
    }

    pub(super) fn is_aggregate(&self, ty: Type) -> bool {
        matches!(self.arena.type_data(ty), TypeData::Struct(_) | TypeData::Array { .. })
    }

    /// The type of the IR that holds a value.
    pub(super) fn held(&self, ty: Type) -> ir::Type {
        super::layout::held(self.arena, ty)
    }

    pub(super) fn emit(&mut self, op: Op, operands: &[Value], results: &[ir::Type]) -> Inst {
        let position = self.position;
        let Frame { function, block, .. } = self.frame();
        let inst = function.append(*block, op, operands, results);
        function.set_position(inst, position);
        inst
    }

    pub(super) fn compute(&mut self, op: Op, operands: &[Value], result: ir::Type) -> Value {
        let inst = self.emit(op, operands, &[result]);
        self.function().result(inst)
    }

    pub(super) fn jump(&mut self, target: Block, arguments: &[Value]) {
        self.emit(Op::Jump, &[], &[]);
        let Frame { function, block, .. } = self.frame();
        function.set_edges(*block, [Edge::new(target, arguments)]);
    }

    /// Ends the block with a branch, and gives its two new successors.
    pub(super) fn fork(&mut self, condition: Value) -> [Block; 2] {
        self.emit(Op::Branch, &[condition], &[]);
        let Frame { function, block, .. } = self.frame();
        let arms = [function.add_block(), function.add_block()];
        function.set_edges(*block, arms.map(|arm| Edge::new(arm, &[])));
        arms
    }

    /// The value of `void`.
    pub(super) fn unit(&mut self) -> Value {
        self.function().number(ir::Type::I1, 0)
    }
}
