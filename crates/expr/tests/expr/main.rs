//! One module for each part of the language. What is lowered runs in the interpreter and in the
//! simulator.

mod abstraction;
mod comparison;
mod depth;
mod graphs;
mod leaves;
mod memory;
mod operators;
mod random;
mod refusals;
mod traversal;

use tombolo::instance::{Arguments, Engine, Loader, Results};
use tombolo::{ByteOrder, Compiler, DataLayout, Target};
use tombolo_expr::{Arena, Error, Expr, IntoExpr, Type, Variable};

const LAYOUT: DataLayout = DataLayout::new(ByteOrder::Big, 4, 4);

/// Makes the inner calls of `a.method(b, { a.other() })` first, so that trees read as trees.
macro_rules! build {
    ($arena:ident . $method:ident ( $($argument:expr),* )) => {{
        let arguments = ($($argument,)*);
        build!(@call $arena $method arguments [] [0 1 2 3 4] $($argument)*)
    }};
    (@call $arena:ident $method:ident $all:ident [$($done:tt)*] [$next:tt $($rest:tt)*] $first:tt $($others:tt)*) => {
        build!(@call $arena $method $all [$($done)* $next] [$($rest)*] $($others)*)
    };
    (@call $arena:ident $method:ident $all:ident [$($done:tt)*] $rest:tt) => {
        $arena.$method($($all.$done),*)
    };
}
pub(crate) use build;

/// Defines the function `name`, whose result has the type of `body`.
fn define(arena: &mut Arena, name: &str, parameters: &[Variable], body: impl IntoExpr) {
    let body = arena.expr(body);
    let types: Vec<_> = parameters.iter().map(|&it| arena.type_of(it).unwrap()).collect();
    let result = arena.type_of(body).unwrap();
    let (function, procedure) = (
        arena.declare_function(name, types, result),
        arena.procedure(parameters.to_vec(), result, body),
    );
    arena.define(function, procedure);
}

/// Gives `check` the lowered arena in the interpreter, and in the simulator with and without an FPU.
fn each_engine(arena: &mut Arena, mut check: impl FnMut(&mut tombolo::instance::Instance<'_>)) {
    for (target, engine) in
        [("j2", Engine::Interpreter), ("j2", Engine::Simulator), ("sh4-elf", Engine::Simulator)]
    {
        let compiler = Compiler::new(Target::from_name(target).unwrap()).self_checks(true);
        let module = arena.lower(&compiler.target().data_layout()).unwrap();
        check(&mut Loader::new(&compiler, &module).load(engine).unwrap());
    }
}

/// Checks what a function with these parameters and this body gives.
#[track_caller]
fn assert_gives<R: Results + PartialEq + std::fmt::Debug>(
    arena: &mut Arena,
    (parameters, body): (&[Variable], Expr),
    arguments: impl Arguments + Copy,
    expected: R,
) {
    define(arena, "test", parameters, body);
    each_engine(arena, |instance| {
        assert_eq!(instance.call::<R>("test", arguments).unwrap(), expected)
    });
}

/// Why code with this body and an `i32` for a result cannot be lowered.
fn refusal(build: impl FnOnce(&mut Arena) -> Expr) -> Error {
    let mut arena = Arena::new();
    let body = build(&mut arena);
    let (function, code) =
        (arena.declare_function("f", [], Type::I32), arena.code(Type::I32, body));
    arena.define(function, code);
    arena.lower(&LAYOUT).unwrap_err()
}

fn structure(arena: &mut Arena, name: &str, members: &[(&str, Type)]) -> Type {
    let ty = arena.declare_struct(name);
    arena.define_struct(ty, members.iter().copied()).unwrap();
    ty
}

fn text(arena: &Arena, expr: Expr) -> String {
    arena.display(expr).to_string()
}
