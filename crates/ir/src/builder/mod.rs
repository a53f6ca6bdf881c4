//! Builds a function one instruction at a time.
//!
//! ```
//! use tombolo_ir::{Builder, IntCondition, Module, Signature, Type, Verifier};
//!
//! let mut module = Module::new();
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

mod operand;
mod operations;

pub use operand::{Operand, Operands, Target};
use smallvec::SmallVec;

use crate::typing::{Role, infer_results, role};
use crate::{
    Align, Block, Edge, Function, Hints, Inst, Module, Op, Position, Signature, SlotData, Symbol,
    Type, Value,
};

type Values = SmallVec<[Value; 4]>;

/// Appends instructions to the current block of a new function.
///
/// Results take their types from the operands, and Rust's numbers serve as constants. Nothing is
/// checked here and no mistake panics: the [`Verifier`](crate::Verifier) reports them all.
#[must_use = "the module gets the function only from `finish`"]
pub struct Builder<'m> {
    module: &'m mut Module,
    function: Function,
    block: Block,
    position: Position,
    hints: Hints,
}

impl<'m> Builder<'m> {
    /// Starts a function, at its entry block.
    pub fn new(module: &'m mut Module, name: &str, signature: Signature) -> Self {
        let function = Function::new(module.declare(name), signature);
        Self {
            module,
            block: function.entry(),
            function,
            position: Position::NONE,
            hints: Hints::empty(),
        }
    }

    /// Adds the function to its module.
    pub fn finish(self) -> Symbol {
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

    /// The function so far, for what the builder has no method for.
    pub fn function_mut(&mut self) -> &mut Function {
        &mut self.function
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
        self.block = block;
        if !self.has_block(block) {
            // An edge to it is something that the verifier can find.
            self.block = self.function.add_block();
            self.jump(Block::new(NO_INDEX));
        }
    }

    /// Sets where the instructions that follow come from.
    pub fn set_position(&mut self, position: Position) {
        self.position = position;
    }

    /// Gives hints to the next instruction: `f.with(Hints::NO_SIGNED_WRAP).add(a, b)`.
    pub fn with(&mut self, hints: Hints) -> &mut Self {
        self.hints = hints;
        self
    }

    /// A constant of a given type, for where the context tells none or another.
    pub fn constant(&mut self, ty: Type, constant: impl Into<Operand>) -> Value {
        constant.into().resolve(&mut self.function, Some(ty))
    }

    /// The address of the symbol with this name, which is declared if it is new.
    pub fn symbol(&mut self, name: &str) -> Value {
        self.function.symbol_address(self.module.declare(name), 0)
    }

    /// The address of a new stack slot.
    pub fn slot(&mut self, size: u32, align: Align) -> Value {
        let slot = self.function.add_slot(SlotData::new(size, align));
        self.function.slot_address(slot, 0)
    }

    /// Appends any operation. `results` may be left empty where the operands settle their types.
    pub fn emit(&mut self, op: Op, operands: impl Operands, results: &[Type]) -> Inst {
        let operands = operands.into_operands();
        let shared = (0..operands.len()).filter(|&index| role(op, index) == Role::Shared);
        let shared = shared.map(|index| operands[index]);
        let shared = (shared.clone().find_map(|it| it.fixed_type(&self.function)))
            .or_else(|| shared.filter_map(Operand::own_type).next());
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
            args.push(operand.resolve(&mut self.function, context));
        }
        let types: SmallVec<[Type; 4]> = args.iter().map(|&arg| self.type_of(arg)).collect();
        let inferred = infer_results(op, &types).filter(|_| results.is_empty());
        let results = inferred.as_deref().unwrap_or(results);
        let results = &results[..results.len().min(u16::MAX.into())];
        let inst = self.function.append(self.block, op, &args, results);
        self.function.set_position(inst, self.position);
        self.function.set_hints(inst, std::mem::take(&mut self.hints));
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

    /// Any type will do for a value of another function, as the verifier will stop at the value.
    fn type_of(&self, value: Value) -> Type {
        Operand::from(value).fixed_type(&self.function).unwrap_or(Type::I32)
    }

    fn has_block(&self, block: Block) -> bool {
        block.index() < self.function.blocks().len()
    }

    fn terminate(
        &mut self,
        op: Op,
        operands: impl Operands,
        targets: impl IntoIterator<Item = (Option<Operand>, Target)>,
    ) {
        let inst = self.emit(op, operands, &[]);
        let chooser = self.function.args(inst).first().map(|&arg| self.type_of(arg));
        let mut edges = Vec::new();
        for (case, Target { block, args, weight }) in targets {
            let case = case.map(|case| case.resolve(&mut self.function, chooser));
            let mut edge = Edge::new(block, &[]).with_case(case).with_weight(weight);
            for (index, arg) in args.into_iter().enumerate() {
                let params = if self.has_block(block) { self.function.params(block) } else { &[] };
                let context = params.get(index).map(|&param| self.type_of(param));
                edge.push_arg(arg.resolve(&mut self.function, context));
            }
            edges.push(edge);
        }
        self.function.set_edges(self.block, edges);
    }
}

/// The index of no value and no block of any function.
const NO_INDEX: usize = u32::MAX as usize - 1;

fn no_value() -> Value {
    Value::new(NO_INDEX)
}
