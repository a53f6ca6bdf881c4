//! Reads a function's body in one pass, straight into instructions.
//!
//! An aggregate value becomes a list of scalars. What refers forward, to a block or to a value,
//! is mended at the closing brace.

mod arithmetic;
mod asm;
mod call;
mod constraints;
mod contract;
mod emit;
mod expand;
mod floats;
mod flow;
mod intrinsic_call;
mod lifetime;
mod locals;
mod memory;
mod operand;
mod source;
mod vectors;

use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use tombolo_ir::debug::{LocationId, Node};
use tombolo_ir::{Access, Block, Function, Inst, Op, Position, Type, Value};

use self::call::Tail;
use crate::constant::{conversion, integer_operation};
use crate::context::Context;
use crate::error::{Result, malformed, unsupported};
use crate::head::Definition;
use crate::lexer::Lexer;
use crate::types::Ty;

/// About how much text one instruction takes.
pub(crate) const BYTES_PER_INSTRUCTION: usize = 48;

/// The scalars of one LLVM value.
type Parts = SmallVec<[Value; 4]>;

/// What an instruction gives.
enum Outcome {
    Nothing,
    Scalar(Type, Value),
    Aggregate(Ty, Parts),
}

impl Outcome {
    fn new(ty: Ty, parts: Parts) -> Self {
        match ty {
            Ty::Void => Self::Nothing,
            Ty::Scalar(ty) => Self::Scalar(ty, parts[0]),
            Ty::Compound(_) => Self::Aggregate(ty, parts),
        }
    }
}

struct Body<'a, 'c> {
    input: Lexer<'a>,
    context: &'c mut Context<'a>,
    function: Function,
    result: Ty,
    forbids_tail_calls: bool,
    /// The block that instructions go to. One block of LLVM's may become several.
    block: Block,
    /// Where the instruction that is being read starts.
    start: usize,
    locals: locals::Locals<'a>,
    /// The instructions with an operand that was defined later.
    unfinished: Vec<Inst>,
    /// The operations on floats that may be fused, in order.
    contractible: Vec<Inst>,
    /// The variables that a debug record has named, in each inlined copy.
    declared: FxHashSet<(Node, Option<LocationId>)>,
    flow: flow::Flow,
    lifetimes: lifetime::Lifetimes,
}

pub(crate) fn read<'a>(
    context: &mut Context<'a>,
    mut function: Function,
    definition: &Definition<'a>,
) -> Result<Function> {
    let &Definition { symbol, ref entity, ref traits, ref params, result, input, .. } = definition;
    if let Some(&node) = context.debug.functions.get(&symbol) {
        function.set_debug_entry(context.debug_entry(node)?);
    }
    function.reserve(definition.likely_inst_count());
    let mut body = Body {
        input,
        context,
        block: function.entry(),
        function,
        result,
        forbids_tail_calls: traits.forbids_tail_calls,
        start: entity.name_at,
        locals: locals::Locals::new(definition.length()),
        unfinished: Vec::new(),
        contractible: Vec::new(),
        declared: FxHashSet::default(),
        flow: flow::Flow::new(definition.likely_inst_count()),
        lifetimes: lifetime::Lifetimes::default(),
    };
    let mut values = Parts::from_slice(body.function.params(body.block)).into_iter();
    if body.context.types.struct_for_array(result).is_some() {
        values.next();
    }
    for param in params {
        let key = param.name_at.map(|at| body.locals.key(&mut input.moved_to(at))).transpose()?;
        body.start = param.name_at.unwrap_or(entity.name_at);
        let parts = match body.context.types.struct_for_array(param.ty) {
            Some(aggregate) => {
                let address = values.next().expect("the signature has a pointer for it");
                body.load_parts(param.ty, address, Access::new(aggregate.align()))?
            }
            None => {
                values.by_ref().take(body.context.types.leaf_count(param.ty) as usize).collect()
            }
        };
        body.define(key, Outcome::new(param.ty, parts))?;
    }
    loop {
        body.block()?;
        if body.input.eat(b'}') {
            break;
        }
        body.block = body.function.add_block();
    }
    entity.expect_end(&body.input)?;
    body.finish()
}

impl Body<'_, '_> {
    fn block(&mut self) -> Result {
        let first = self.block;
        self.locals.define_block(&mut self.input, first)?;
        loop {
            while self.input.peek() == b'#' {
                self.debug_record()?;
            }
            self.start = self.input.at();
            let mut key = None;
            if self.input.peek() == b'%' {
                key = Some(self.locals.key(&mut self.input)?);
                self.input.expect(b'=')?;
            }
            let outcome = self.instruction(first)?;
            self.define(key, outcome)?;
            let has_ended = self.flow.take_end(first, self.block);
            while self.input.eat(b',') {
                self.attachment(has_ended)?;
            }
            if has_ended {
                return Ok(());
            }
        }
    }

    #[inline]
    fn attachment(&mut self, is_terminator: bool) -> Result {
        self.input.expect(b'!')?;
        if !self.input.eat_word("tbaa") {
            match self.input.take_word() {
                b"dbg" => self.locate()?,
                b"prof" if is_terminator => self.weigh_edges(),
                _ => {}
            }
        }
        self.input.skip_metadata()
    }

    #[inline]
    fn instruction(&mut self, first: Block) -> Result<Outcome> {
        let start = self.input;
        // Three quarters of all instructions, tried without looking for the end of the word.
        match start.peek() {
            b'l' if self.input.eat_word("load") => return self.load(),
            b's' if self.input.eat_word("store") => return self.store(),
            b'g' if self.input.eat_word("getelementptr") => return self.element_address(),
            b'i' if self.input.eat_word("icmp") => return self.compare_integers(),
            b'b' if self.input.eat_word("br") => return self.branch(),
            _ => {}
        }
        match self.input.take_word() {
            b"phi" => self.phi(first),
            b"call" => self.call(Tail::Never),
            b"tail" => self.input.expect_word("call").and_then(|()| self.call(Tail::May)),
            b"musttail" => self.input.expect_word("call").and_then(|()| self.call(Tail::Must)),
            b"notail" => self.input.expect_word("call").and_then(|()| self.call(Tail::Never)),
            word if let Some(op) = integer_operation(word) => self.binary(op),
            word if let Some(op) = conversion(word) => self.convert(op),
            b"select" => self.select(),
            b"ret" => self.ret(),
            b"switch" => self.switch(),
            b"alloca" => self.alloca(),
            b"unreachable" => Ok(self.end_block(Op::Unreachable, &[], [])),
            word if let Some(op) = arithmetic::float_operation(word) => self.float_binary(op),
            b"fneg" => self.negate(),
            b"fcmp" => self.compare_floats(),
            b"freeze" => self.freeze(),
            b"extractvalue" => self.extract_value(),
            b"insertvalue" => self.insert_value(),
            b"extractelement" => self.on_lanes(Op::ExtractLane),
            b"insertelement" => self.on_lanes(Op::InsertLane),
            b"shufflevector" => self.on_lanes(Op::Shuffle),
            b"va_arg" => self.va_arg(),
            b"fence" => self.fence(),
            b"cmpxchg" => self.compare_exchange(),
            b"atomicrmw" => self.read_modify_write(),
            b"indirectbr" => self.indirect_branch(),
            b"callbr" => self.asm_goto(),
            word => self.refuse(word, start),
        }
    }

    #[cold]
    fn refuse(&self, word: &[u8], start: Lexer<'_>) -> Result<Outcome> {
        let (at, name) = (start.at(), start.spelling());
        match word {
            _ if self.input.peek() == b':' || start.peek() == b'}' => {
                start.expected("a terminator to end the block")
            }
            b"invoke" | b"landingpad" | b"resume" | b"catchswitch" | b"catchpad" | b"catchret"
            | b"cleanuppad" | b"cleanupret" => {
                unsupported(at, format_args!("exception handling (`{name}`)"))
            }
            b"addrspacecast" => unsupported(at, format_args!("`{name}`")),
            [] => start.expected("an instruction"),
            _ => malformed(at, format_args!("`{name}` is not an opcode")),
        }
    }

    fn position(&self) -> Position {
        Position::at(self.start)
    }

    fn finish(mut self) -> Result<Function> {
        self.connect_blocks()?;
        self.locals.resolve(&self.input, &mut self.function)?;
        for &inst in &self.unfinished {
            for arg in self.function.args_mut(inst) {
                *arg = self.locals.actual(*arg);
            }
        }
        self.pass_phi_inputs()?;
        self.separate_indirect_jumps();
        contract::fuse(&mut self.function, &self.contractible);
        self.lifetimes.share_slots(&mut self.function);
        Ok(self.function)
    }
}
