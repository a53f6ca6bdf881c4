//! Random programs of higher order, against Rust's own closures.

use std::cell::Cell;
use std::rc::Rc;

use fastrand::Rng;
use tombolo_expr::*;

use crate::{build, define, each_engine};

const PROGRAMS: usize = 50;

#[derive(Clone)]
enum Value {
    Int(i32),
    /// Code takes a number that it ignores.
    Function(Rc<dyn Fn(Value) -> Value>),
}

impl Value {
    fn int(self) -> i32 {
        let Self::Int(number) = self else { unreachable!("the program is well typed") };
        number
    }

    fn apply(self, argument: Self) -> Self {
        let Self::Function(function) = self else { unreachable!("the program is well typed") };
        function(argument)
    }
}

/// What a node gives, from the values of the variables in scope.
type Meaning = Rc<dyn Fn(&[Value]) -> Value>;

struct Generator {
    arena: Arena,
    random: Rng,
    scope: Vec<(Variable, Type)>,
    /// Each effect changes it, and gives it. So the order of the effects shows in the result.
    state: (Declaration, Rc<Cell<i32>>),
}

impl Generator {
    fn ty(&mut self, depth: u32) -> Type {
        match self.random.u8(0..5) {
            0 | 1 if depth > 0 => {
                let [parameter, result] = [(); 2].map(|()| self.ty(depth - 1));
                self.arena.function_type(parameter, result)
            }
            2 if depth > 0 => {
                let result = self.ty(depth - 1);
                self.arena.code_type(result)
            }
            _ => Type::I32,
        }
    }

    fn term(&mut self, ty: Type, depth: u32) -> (Expr, Meaning) {
        let usable: Vec<_> = (0..self.scope.len()).filter(|&it| self.scope[it].1 == ty).collect();
        match self.random.u8(0..if depth == 0 { 3 } else { 10 }) {
            0 | 1 if let Some(&index) = self.random.choice(&usable) => {
                (self.scope[index].0.expr(), Rc::new(move |scope| scope[index].clone()))
            }
            4 | 5 => {
                let bound = self.ty(2);
                let (value, first) = self.term(bound, depth - 1);
                let variable = self.arena.variable("x", value);
                let (body, rest) = self.within(variable, bound, ty, depth - 1);
                let meaning = move |scope: &[Value]| rest(&[scope, &[first(scope)]].concat());
                (self.arena.let_in(variable, body), Rc::new(meaning))
            }
            6 => {
                let [(number, test), (then, first), (otherwise, second)] =
                    [Type::I32, ty, ty].map(|ty| self.term(ty, depth - 1));
                let is_odd = self.arena.cast(Cast::Truncate, Type::BOOL, number);
                let meaning = move |scope: &[Value]| {
                    if test(scope).int() & 1 == 1 { first(scope) } else { second(scope) }
                };
                (self.arena.if_then_else(is_odd, then, otherwise), Rc::new(meaning))
            }
            7.. => self.application(ty, depth - 1),
            _ => self.introduction(ty, depth.saturating_sub(1)),
        }
    }

    fn within(&mut self, variable: Variable, bound: Type, ty: Type, depth: u32) -> (Expr, Meaning) {
        self.scope.push((variable, bound));
        let term = self.term(ty, depth);
        self.scope.pop();
        term
    }

    fn introduction(&mut self, ty: Type, depth: u32) -> (Expr, Meaning) {
        let closure = |body: Meaning, binds: bool| -> Meaning {
            Rc::new(move |scope| {
                let (scope, body) = (scope.to_vec(), body.clone());
                let run = move |it| body(&[&scope[..], binds.then_some(it).as_slice()].concat());
                Value::Function(Rc::new(run))
            })
        };
        match self.arena.type_data(ty) {
            TypeData::Function { parameter, result } => {
                let variable = self.arena.parameter("p", parameter);
                let (body, meaning) = self.within(variable, parameter, result, depth);
                (self.arena.function(variable, body), closure(meaning, true))
            }
            TypeData::Code { result, .. } => {
                let (body, meaning) = self.term(result, depth);
                (self.arena.code(result, body), closure(meaning, false))
            }
            _ if depth == 0 && self.random.bool() => {
                let number = self.random.i32(..);
                (self.arena.expr(number), Rc::new(move |_| Value::Int(number)))
            }
            _ => {
                let ((added, meaning), (place, cell)) = (self.term(ty, depth), self.state.clone());
                let a = &mut self.arena;
                let scaled = build!(a.binary(Binary::Multiply, a.load(place), 31));
                let store = build!(a.store(place, a.binary(Binary::Add, added, scaled)));
                let meaning = move |scope: &[Value]| {
                    cell.set(meaning(scope).int().wrapping_add(cell.get().wrapping_mul(31)));
                    Value::Int(cell.get())
                };
                (build!(a.sequence([store], a.load(place))), Rc::new(meaning))
            }
        }
    }

    fn application(&mut self, result: Type, depth: u32) -> (Expr, Meaning) {
        let parameters: Vec<_> = (0..self.random.u8(0..3)).map(|_| self.ty(1)).collect();
        let calls = parameters.is_empty() || self.random.bool();
        let inner = if calls { self.arena.code_type(result) } else { result };
        let ty = parameters.iter().rfold(inner, |result, &it| self.arena.function_type(it, result));
        let (head, function) = self.term(ty, depth);
        let (arguments, meanings): (Vec<_>, Vec<_>) =
            parameters.into_iter().map(|ty| self.term(ty, depth)).unzip();

        // Keeps an application in the head from joining this run of them.
        let a = &mut self.arena;
        let head = if a[head].opcode() == Opcode::Apply { a.field(ty, head) } else { head };
        let applied = arguments.into_iter().fold(head, |applied, it| a.apply(applied, it));
        let meaning = move |scope: &[Value]| {
            let function = function(scope);
            let values: Vec<_> = meanings.iter().map(|meaning| meaning(scope)).collect();
            values.into_iter().chain(calls.then_some(Value::Int(0))).fold(function, Value::apply)
        };
        (if calls { a.call(applied) } else { applied }, Rc::new(meaning))
    }
}

#[test]
fn closures_capture_apply_and_run_in_the_right_order() {
    let mut arena = Arena::new();
    let place = arena.declare_variable("state", Type::I32);
    arena.define(place, 0);
    let state = (place, Rc::new(Cell::new(0)));
    let mut generator = Generator { arena, random: Rng::with_seed(3), scope: Vec::new(), state };
    let mut expected = Vec::new();
    for index in 0..PROGRAMS {
        let (body, meaning) = generator.application(Type::I32, 3);
        let body = if index % 2 == 0 { body } else { generator.arena.copy(body) };
        define(&mut generator.arena, &format!("f{index}"), &[], body);
        expected.push(meaning(&[]).int());
    }
    each_engine(&mut generator.arena, |instance| {
        for (index, &expected) in expected.iter().enumerate() {
            assert_eq!(
                instance.call::<i32>(&format!("f{index}"), ()).unwrap(),
                expected,
                "{index}"
            );
        }
    });
}
