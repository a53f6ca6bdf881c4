//! Lowers an arena's definitions to a module.
//!
//! A stack of tasks takes the place of recursion. A node's task plans those of its operands and then
//! one of its own, which finds their values on a second stack. A function within a function is
//! lowered as it is met, in a frame of its own, and so learns what it captures.
//!
//! | Type | Its value in the IR |
//! |---|---|
//! | A number, a `bool`, a vector, a pointer, a string | Itself |
//! | `void` | An `i1` that nothing reads |
//! | A struct or an array | The address of a copy that nothing changes |
//! | A function, a self-function, code | What is [known](Lowered::Known) of it, or else a closure |

mod closures;
mod control;
mod data;
mod frame;
mod layout;
mod memory;
mod operators;

use std::rc::Rc;

pub(crate) use layout::Layouts;
use rustc_hash::{FxHashMap, FxHashSet};
use tombolo_ir::{self as ir, Block, Module, Op, Position, Symbol, Value};
use tombolo_target::DataLayout;

use self::closures::{Closures, Known};
use self::control::Run;
use self::frame::Frame;
use crate::{Arena, Declaration, Error, ErrorKind, Expr, Node, Type, Variable};

type Result<T = ()> = std::result::Result<T, Error>;

/// Lowering.
impl Arena {
    /// Makes a module of all the definitions, for a target with this layout.
    ///
    /// Of well-typed trees it refuses only those with a wildcard, an identifier or a cyclic future.
    pub fn lower(&mut self, layout: &DataLayout) -> std::result::Result<Module, Error> {
        let mut lowering = Lowering {
            arena: self,
            module: Module::new(),
            layouts: Layouts::new(*layout),
            closures: Closures::default(),
            strings: FxHashMap::default(),
            tasks: Vec::new(),
            values: Vec::new(),
            frames: Vec::new(),
            runs: Vec::new(),
            bindings: FxHashMap::default(),
            open: FxHashSet::default(),
            position: Position::NONE,
        };
        for declaration in (0..lowering.arena.declarations.len() as u32).map(Declaration) {
            lowering.declaration(declaration).map_err(|error| {
                let data = lowering.arena.declaration(declaration);
                error.at_position(data.position).in_declaration(&data.name)
            })?;
        }
        Ok(lowering.module)
    }
}

/// What a node has been lowered to.
#[derive(Clone)]
enum Lowered {
    Plain(Value),
    /// A function whose code is known, so that applying it costs nothing and calling it is direct.
    Known(Known),
}

/// What a variable, a phi or an instruction stands for.
#[derive(Clone)]
struct Binding {
    value: Lowered,
    /// The index of the frame that `value` belongs to.
    frame: usize,
    /// The index of the run of a graph, and the block there that computes it.
    home: Option<(usize, Block)>,
}

enum Task {
    /// Pushes an operand's value.
    Use(Expr),
    /// Pushes a node's value, even if a block owns it.
    Compute(Expr),
    /// Replaces the values of a node's operands with its own.
    Finish(Expr),
    /// Pops a value for a let's variable, and goes on with the body.
    Bind(Variable, Expr),
    Unbind(Variable, Option<Binding>),
    /// Leaves a future.
    Close(Expr),
    Control(control::Task),
    Closure(closures::Task),
}

struct Lowering<'a> {
    arena: &'a mut Arena,
    module: Module,
    layouts: Layouts,
    closures: Closures,
    strings: FxHashMap<Rc<[u8]>, Symbol>,
    tasks: Vec<Task>,
    values: Vec<Lowered>,
    /// The functions that are being made, the innermost last.
    frames: Vec<Frame>,
    /// The graphs around the present node.
    runs: Vec<Run>,
    bindings: FxHashMap<Expr, Binding>,
    /// The futures and graphs around the present node. Only through those can a tree hold itself.
    open: FxHashSet<Expr>,
    position: Position,
}

impl Lowering<'_> {
    fn declaration(&mut self, declaration: Declaration) -> Result {
        let symbol = self.symbol(declaration);
        let data = self.arena.declaration(declaration);
        let (ty, is_function) = (data.ty, data.is_function);
        self.position = data.position;
        let Some(definition) = data.definition else { return Ok(()) };
        if self.module.symbols()[symbol].kind() != ir::SymbolKind::Undefined {
            return Err(Error::new(ErrorKind::Malformed, "the name is defined twice"));
        }
        self.module.symbols_mut()[symbol].position = self.position;
        if is_function {
            self.define_function(symbol, ty, definition)?;
        } else {
            self.define_variable(symbol, ty, definition)?;
        }
        self.define_entries()
    }

    fn symbol(&mut self, declaration: Declaration) -> Symbol {
        let data = self.arena.declaration(declaration);
        let symbol = self.module.declare(&data.name);
        if data.linkage != ir::Linkage::External {
            self.module.symbols_mut()[symbol].linkage = data.linkage;
        }
        symbol
    }

    /// A symbol of the lowering's own. No name of C has a dot.
    fn new_symbol(&mut self, purpose: &str, linkage: ir::Linkage) -> Symbol {
        let name = format!("expr.{purpose}.{}", self.module.symbols().iter().len());
        let symbol = self.module.declare(&name);
        self.module.symbols_mut()[symbol].linkage = linkage;
        symbol
    }

    /// Lowers a node that has been typed, in the present frame.
    fn evaluate(&mut self, expr: Expr) -> Result<Lowered> {
        self.tasks.push(Task::Use(expr));
        while let Some(task) = self.tasks.pop() {
            self.perform(task)?;
        }
        Ok(self.pop())
    }

    fn perform(&mut self, task: Task) -> Result {
        match task {
            Task::Use(expr) if self.arena.is_owned(expr) => self.at(expr, Self::push_binding)?,
            Task::Use(expr) | Task::Compute(expr) => self.at(expr, Self::plan)?,
            Task::Finish(expr) => self.at(expr, Self::finish)?,
            Task::Bind(variable, body) => {
                let value = self.pop();
                let outer = self.bind(variable.expr(), value, None);
                self.tasks.extend([Task::Unbind(variable, outer), Task::Use(body)]);
            }
            Task::Unbind(variable, Some(outer)) => {
                drop(self.bindings.insert(variable.expr(), outer))
            }
            Task::Unbind(variable, None) => drop(self.bindings.remove(&variable.expr())),
            Task::Close(future) => drop(self.open.remove(&future)),
            Task::Control(task) => self.perform_control(task)?,
            Task::Closure(task) => self.perform_closure(task)?,
        }
        Ok(())
    }

    /// Does `work` for a node, which gets the blame for errors and gives instructions its position.
    fn at(&mut self, expr: Expr, work: impl FnOnce(&mut Self, Expr) -> Result) -> Result {
        self.position = self.arena.position(expr);
        work(self, expr).map_err(|error| error.at(self.arena, expr))
    }

    fn plan(&mut self, expr: Expr) -> Result {
        match self.arena[expr].clone() {
            Node::Variable { .. } => match self.arena.aliased(expr) {
                Some(meant) if !self.bindings.contains_key(&expr) => {
                    self.tasks.push(Task::Use(meant))
                }
                _ => self.push_binding(expr)?,
            },
            Node::Future => {
                let result = self.arena.forced(expr).filter(|_| self.open.insert(expr));
                let result = result.ok_or_else(|| Error::cyclic(self.arena, expr))?;
                self.tasks.extend([Task::Close(expr), Task::Use(result)]);
            }
            Node::Let { variable, body } => {
                let definition = self.arena.definition(variable);
                self.tasks.extend([Task::Bind(variable, body), Task::Use(definition)]);
            }
            Node::Field { value, .. } => self.tasks.push(Task::Use(value)),
            Node::Function { .. } | Node::SelfFunction { .. } | Node::Code { .. } => {
                self.plan_function(expr)?;
            }
            Node::Apply { .. } | Node::SelfApply { .. } | Node::Call { .. } => self.plan_uses(expr),
            Node::If { condition, then, otherwise } => {
                self.plan_if(expr, condition, then, otherwise)
            }
            Node::Graph(graph) => self.plan_graph(expr, graph)?,
            Node::Alloc { ty, .. } if self.arena.entry(ty).ty.is_none() => self.finish(expr)?,
            node => {
                self.tasks.push(Task::Finish(expr));
                self.tasks.extend(node.operands().rev().map(Task::Use));
            }
        }
        Ok(())
    }

    fn finish(&mut self, expr: Expr) -> Result {
        let ty = self.arena.known(expr);
        let value = match self.arena[expr].clone() {
            Node::Address(declaration) if self.arena.declaration(declaration).is_function => {
                let known = self.declared(declaration);
                self.values.push(Lowered::Known(known));
                return Ok(());
            }
            Node::Address(declaration) => {
                let symbol = self.symbol(declaration);
                self.function().symbol_address(symbol, 0)
            }
            Node::Literal(literal) => self.literal(&literal),
            Node::Undefined(ty) => self.undefined(ty)?,
            Node::Record { ty, values } => self.record(ty, values.len())?,
            Node::Project { member, projection, .. } => self.project(member, projection)?,
            Node::Alloc { region, ty: contents } => self.alloc(region, ty, contents)?,
            Node::Load { .. } => {
                let [place] = self.pop_values()?;
                self.load(ty, place)?
            }
            Node::Store { value: stored, .. } => {
                let [place, value] = self.pop_values()?;
                self.store(self.arena.known(stored), place, value)?;
                self.unit()
            }
            Node::ArrayIndex { array: base, index } | Node::ArrayAdd { pointer: base, index } => {
                self.index(self.arena.known(base), self.arena.known(index), ty)?
            }
            Node::Unary { operator, .. } => {
                let [operand] = self.pop_values()?;
                self.unary(operator, ty, operand)
            }
            Node::Binary { operator, left, .. } => {
                let operands = self.pop_values()?;
                self.binary(operator, self.arena.known(left), ty, operands)
            }
            Node::Cast { cast, to, operand } => {
                let converted = self.cast(cast, operand, to)?;
                self.values.push(converted);
                return Ok(());
            }
            Node::Trap(code) => {
                self.emit(Op::TrapWith(code), &[], &[]);
                self.frame().block = self.function().add_block();
                self.unit()
            }
            node => unreachable!("{node:?} has a plan of its own, or has no type"),
        };
        self.values.push(Lowered::Plain(value));
        Ok(())
    }

    /// Gives what `expr` stood for until now.
    fn bind(
        &mut self,
        expr: Expr,
        value: Lowered,
        home: Option<(usize, Block)>,
    ) -> Option<Binding> {
        self.bindings.insert(expr, Binding { value, frame: self.frames.len() - 1, home })
    }

    fn push_binding(&mut self, expr: Expr) -> Result {
        let value = self.look_up(expr)?;
        self.values.push(value);
        Ok(())
    }

    fn look_up(&mut self, expr: Expr) -> Result<Lowered> {
        let is_there = |binding: &&Binding| binding.home.is_none_or(|home| self.has_run(home));
        let Some(binding) = self.bindings.get(&expr).filter(is_there) else {
            let message = match &self.arena[expr] {
                Node::Variable { name, .. } => format!("`{name}` is used outside its scope"),
                _ => "a phi or an instruction is used where it has not always run".into(),
            };
            return Err(Error::new(ErrorKind::Scope, message));
        };
        Ok(match &binding.value {
            value if binding.frame == self.frames.len() - 1 => value.clone(),
            Lowered::Known(known) if known.is_constant() => binding.value.clone(),
            _ => Lowered::Plain(self.capture(expr)),
        })
    }

    fn pop(&mut self) -> Lowered {
        self.values.pop().expect("each operand leaves a value")
    }

    /// The last `count` values, each as one value of the IR.
    fn pop_many(&mut self, count: usize) -> Result<Vec<Value>> {
        let values = self.values.split_off(self.values.len() - count);
        values.into_iter().map(|value| self.materialise(value)).collect()
    }

    fn pop_values<const COUNT: usize>(&mut self) -> Result<[Value; COUNT]> {
        Ok(self.pop_many(COUNT)?.try_into().expect("as many as were asked for"))
    }

    fn member_types(&self, ty: Type) -> Vec<Type> {
        self.arena.members(ty).into_iter().flatten().map(|member| member.ty()).collect()
    }
}
