//! Builds functions one instruction at a time, and data one field at a time.
//!
//! ```
//! use tombolo_ir::{Builder, Interpreter, Module, Signature, Type};
//! use tombolo_target::{ByteOrder, DataLayout};
//!
//! const OVERFLOW: u16 = 1;
//!
//! let mut module = Module::new();
//! let mut f = Builder::new(&mut module, "factorial", Signature::new([Type::I32], [Type::I32]));
//! let product = f.variable(Type::I32, 1);
//! f.for_range(0, f.param(0), |f, index, _| {
//!     let factor = f.add(index, 1);
//!     let next = f.smul_checked(product, factor, OVERFLOW);
//!     f.set(product, next);
//! });
//! f.ret(product);
//! f.finish();
//!
//! let mut interpreter = Interpreter::new(&module, &DataLayout::new(ByteOrder::Big, 4, 4))?;
//! assert_eq!(interpreter.call("factorial", &[5])?, [Some(120)]);
//! let stop = interpreter.call("factorial", &[13]).unwrap_err();
//! assert!(stop.to_string().ends_with("trapped with code 1"));
//! # Ok::<(), tombolo_ir::interpreter::Stop>(())
//! ```
//!
//! A front end that has its own graph makes the blocks itself, with parameters, variables or both.
//!
//! ```
//! # use tombolo_ir::{Builder, IntCondition, Module, Signature, Type, Verifier};
//! # let mut module = Module::new();
//! let mut f = Builder::new(&mut module, "factorial", Signature::new([Type::I32], [Type::I32]));
//! let (test, [n, product]) = f.block([Type::I32, Type::I32]);
//! let (body, []) = f.block([]);
//! let (exit, []) = f.block([]);
//! f.jump((test, (f.param(0), 1)));
//!
//! f.switch_to(test);
//! let is_done = f.icmp(IntCondition::Ule, n, 1);
//! f.branch(is_done, exit, body);
//!
//! f.switch_to(body);
//! let next = (f.sub(n, 1), f.mul(product, n));
//! f.jump((test, next));
//!
//! f.switch_to(exit);
//! f.ret(product);
//! f.finish();
//! Verifier::new(4).module(&module)?;
//! # Ok::<(), tombolo_ir::VerifyError>(())
//! ```

mod calls;
mod checked;
mod data;
mod operand;
mod operations;
mod source;
mod structure;
mod variables;

pub use data::DataBuilder;
pub use operand::{Operand, Operands, Target, by_value, signed, unsigned};
use smallvec::SmallVec;
pub use structure::Loop;
pub use variables::Variable;

use crate::analysis::{Cfg, Dominators};
use crate::typing::{Role, infer_results, role};
use crate::verify::Misuse;
use crate::{
    Align, Block, Edge, Fault, Function, Hints, Inst, Layout, Module, Op, Position, Signature,
    SlotData, StackLimit, Symbol, SymbolData, Type, Value,
};

type Values = SmallVec<[Value; 4]>;

/// Appends instructions to the current block of a new function.
///
/// Results take their types from the operands, and Rust's numbers serve as constants. Code that
/// follows a `ret` or another terminator is allowed, and never runs.
///
/// No mistake panics. The [`Verifier`](crate::Verifier), which every compiler and interpreter runs
/// first, reports it with the function, the instruction and the source position.
#[must_use = "the module gets the function only from `finish`"]
pub struct Builder<'m> {
    module: &'m mut Module,
    function: Function,
    block: Block,
    /// Whether the last instruction was a terminator.
    has_ended: bool,
    position: Position,
    hints: Hints,
    variables: variables::Variables,
    open: Vec<structure::Open>,
    /// The blocks that the user did not ask for, and so need not end if they are never reached.
    implicit: Vec<Block>,
}

impl<'m> Builder<'m> {
    /// Starts a function, at its entry block.
    pub fn new(module: &'m mut Module, name: &str, signature: Signature) -> Self {
        let function = Function::new(module.declare(name), signature);
        Self {
            module,
            block: function.entry(),
            has_ended: false,
            function,
            position: Position::NONE,
            hints: Hints::empty(),
            variables: variables::Variables::default(),
            open: Vec::new(),
            implicit: Vec::new(),
        }
    }

    /// Adds the function to its module.
    pub fn finish(mut self) -> Symbol {
        if !self.open.is_empty() {
            self.misuse("finish", Fault::Rule("an `if`, a loop or a switch has no `end`"));
        }
        let mut edges = self.function.blocks().flat_map(|block| self.function.edges(block));
        // A graph with any other edge is for the verifier to refuse.
        if edges.all(|edge| self.has_block(edge.target) && edge.target != self.function.entry()) {
            let cfg = Cfg::of(&self.function);
            let dominators = Dominators::new(&cfg);
            for block in std::mem::take(&mut self.implicit) {
                let last = self.function.insts(block).last();
                if last.is_some_and(|&last| self.function.op(last).is_terminator()) {
                    continue;
                }
                if dominators.is_reachable(block) {
                    self.misuse("finish", Fault::Rule("control reaches the end with no `ret`"));
                }
                self.function.append(block, Op::Unreachable, &[], &[]);
            }
            self.variables.resolve(&mut self.function, &cfg, &dominators);
        }
        let symbol = self.function.symbol();
        self.module.add_function(self.function);
        symbol
    }

    /// The module, to declare symbols or add data.
    pub fn module(&mut self) -> &mut Module {
        self.module
    }

    /// The function so far.
    pub fn function(&self) -> &Function {
        &self.function
    }

    /// The function so far, for its attributes and whatever else the builder has no method for.
    pub fn function_mut(&mut self) -> &mut Function {
        &mut self.function
    }

    /// The properties of the function's symbol, such as its linkage.
    pub fn properties(&mut self) -> &mut SymbolData {
        &mut self.module.symbols_mut()[self.function.symbol()]
    }

    /// Has the function trap with `code` if its frame would reach below the address that the
    /// variable `limit` holds.
    pub fn check_stack(&mut self, limit: Symbol, code: u16) {
        self.function.set_stack_limit(StackLimit::stored_in(limit, code));
    }

    /// One of the function's parameters.
    pub fn param(&self, index: usize) -> Value {
        self.function.params(self.function.entry()).get(index).copied().unwrap_or_else(no_value)
    }

    /// Adds a block with parameters of these types.
    pub fn block<const N: usize>(&mut self, params: [Type; N]) -> (Block, [Value; N]) {
        let block = self.function.add_block();
        (block, params.map(|ty| self.function.add_param(block, ty)))
    }

    /// Makes a block the current one.
    pub fn switch_to(&mut self, block: Block) {
        if self.has_block(block) {
            (self.block, self.has_ended) = (block, false);
        } else {
            self.misuse("switch_to", Fault::Unknown("block"));
        }
    }

    /// Gives hints to the next instruction: `f.with(Hints::NO_SIGNED_WRAP).add(a, b)`.
    pub fn with(&mut self, hints: Hints) -> &mut Self {
        self.hints = hints;
        self
    }

    /// A constant of a given type, for where the context tells none or another.
    pub fn constant(&mut self, ty: Type, constant: impl Into<Operand>) -> Value {
        self.resolve(constant.into(), Some(ty))
    }

    /// The address of the symbol with this name, which is declared if it is new.
    pub fn symbol(&mut self, name: &str) -> Value {
        self.function.symbol_address(self.module.declare(name), 0)
    }

    /// The address of a constant string: see [`Module::add_string`].
    pub fn string(&mut self, text: impl AsRef<[u8]>) -> Value {
        self.function.symbol_address(self.module.add_string(text), 0)
    }

    /// The address of a new stack slot.
    pub fn slot(&mut self, size: u32, align: Align) -> Value {
        let slot = self.function.add_slot(SlotData::new(size, align));
        self.function.slot_address(slot, 0)
    }

    /// The address of a new stack slot for something with this layout.
    pub fn slot_for(&mut self, layout: Layout) -> Value {
        self.slot(layout.size(), layout.align())
    }

    /// Appends any operation. `results` may be left empty where the operands settle their types.
    pub fn emit(&mut self, op: Op, operands: impl Operands, results: &[Type]) -> Inst {
        let operands = operands.into_operands();
        let shared = (0..operands.len()).filter(|&index| role(op, index) == Role::Shared);
        let shared = self.common_type(shared.map(|index| operands[index]));
        let mut args = Values::new();
        for (index, operand) in operands.into_iter().enumerate() {
            let context = match (role(op, index), op) {
                (Role::Shared, _) => shared,
                (Role::Usually(Type::I32), _) => None,
                (Role::Usually(ty), _) => Some(ty),
                (Role::Free, Op::Return) => {
                    self.function.signature().results().get(index).map(|it| it.ty())
                }
                (Role::Free, _) => None,
            };
            args.push(self.resolve(operand, context));
        }
        let types: SmallVec<[Type; 4]> = args.iter().map(|&arg| self.type_of(arg)).collect();
        let inferred = infer_results(op, &types).filter(|_| results.is_empty());
        let results = inferred.as_deref().unwrap_or(results);
        let (results, block) =
            (&results[..results.len().min(u16::MAX.into())], self.current_block());
        let inst = self.function.append(block, op, &args, results);
        self.function.set_position(inst, self.position);
        self.function.set_hints(inst, std::mem::take(&mut self.hints));
        self.has_ended = op.is_terminator();
        inst
    }

    fn results<const N: usize>(
        &mut self,
        op: Op,
        operands: impl Operands,
        types: &[Type],
    ) -> [Value; N] {
        let inst = self.emit(op, operands, types);
        let mut results = self.function.results(inst);
        std::array::from_fn(|_| results.next().unwrap_or_else(no_value))
    }

    fn result(&mut self, op: Op, operands: impl Operands, types: &[Type]) -> Value {
        self.results::<1>(op, operands, types)[0]
    }

    /// The type that the numbers among some operands take from the others.
    fn common_type(&self, mut operands: impl Iterator<Item = Operand> + Clone) -> Option<Type> {
        let fixed = operands.clone().find_map(|it| it.fixed_type(&self.function));
        fixed.or_else(|| operands.find_map(Operand::own_type))
    }

    /// The values of operands that share a type.
    fn alike<const N: usize>(&mut self, operands: [Operand; N]) -> [Value; N] {
        let ty = self.common_type(operands.into_iter());
        operands.map(|operand| self.resolve(operand, ty))
    }

    /// Any type will do for a value of another function, as the verifier will stop at the value.
    fn type_of(&self, value: Value) -> Type {
        Operand::from(value).fixed_type(&self.function).unwrap_or(Type::I32)
    }

    fn has_block(&self, block: Block) -> bool {
        block.index() < self.function.blocks().len()
    }

    /// The block that the next instruction goes to, which after a terminator is a new one.
    fn current_block(&mut self) -> Block {
        if self.has_ended {
            let [dead] = self.implicit_blocks();
            self.switch_to(dead);
        }
        self.block
    }

    fn implicit_blocks<const N: usize>(&mut self) -> [Block; N] {
        let blocks = std::array::from_fn(|_| self.function.add_block());
        self.implicit.extend(blocks);
        blocks
    }

    /// Leaves a mistake that no instruction shows for the verifier to report, if it is the first.
    fn misuse(&mut self, method: &'static str, fault: Fault) {
        let misuse = Misuse { method, position: self.position, fault };
        self.function.misuse.get_or_insert_with(|| Box::new(misuse));
    }

    fn terminate(
        &mut self,
        op: Op,
        operands: impl Operands,
        targets: impl IntoIterator<Item = (Option<Operand>, Target)>,
    ) {
        let operands = operands.into_operands();
        let chooser = self.common_type(operands.iter().copied());
        let mut edges = Vec::new();
        for (case, Target { block, args, weight }) in targets {
            let case = case.map(|case| self.resolve(case, chooser));
            let mut edge = Edge::new(block, &[]).with_case(case).with_weight(weight);
            for (index, arg) in args.into_iter().enumerate() {
                let params = if self.has_block(block) { self.function.params(block) } else { &[] };
                let context = params.get(index).map(|&param| self.type_of(param));
                edge.push_arg(self.resolve(arg, context));
            }
            edges.push(edge);
        }
        self.emit(op, operands, &[]);
        self.function.set_edges(self.block, edges);
    }
}

/// A value that no function has.
fn no_value() -> Value {
    Value::new(u32::MAX as usize - 1)
}
