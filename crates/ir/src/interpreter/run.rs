//! Steps through instructions: control flow, calls and frames.

use num_bigint::BigInt;
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::bits::Bits;
use super::integer::Results;
use super::{Cause, Interpreter, Step, Stop, effects, scalar, vectors};
use crate::text::op_name;
use crate::{
    Align, Block, Def, Edge, Function, Inst, Op, Param, Passing, Signature, SlotKind, Value,
};

/// How deep calls may nest.
const MAX_FRAMES: usize = 100_000;

pub(super) struct Frame<'m> {
    function: &'m Function,
    block: Block,
    /// The place in the block of the instruction that is running.
    index: usize,
    values: FxHashMap<Value, Bits>,
    slots: Vec<u64>,
    /// The address of its first object on the stack.
    pub(super) base: u64,
    /// The address past which [`Op::Alloca`] takes its space.
    pub(super) fixed_end: u64,
    /// The address of its unnamed arguments.
    pub(super) unnamed: u64,
}

impl Frame<'_> {
    fn inst(&self) -> Inst {
        self.function.insts(self.block)[self.index]
    }

    /// Ends the instruction that is running. A caller may ignore results.
    fn complete(&mut self, results: Results) {
        self.values.extend(self.function.results(self.inst()).zip(results));
        self.index += 1;
    }
}

enum Next<'m> {
    Continue,
    Enter(Frame<'m>),
    Replace(Frame<'m>),
    Return(Results),
}

impl<'m> Interpreter<'m> {
    pub(super) fn run(&mut self, function: &'m Function, args: Vec<Bits>) -> Result<Results, Stop> {
        let mut frame = self.enter(function, &args, function.signature().params())?;
        let mut callers = Vec::new();
        loop {
            match self.step(&mut frame).map_err(|cause| self.stop(&frame, cause))? {
                Next::Continue => {}
                Next::Enter(callee) if callers.len() == MAX_FRAMES => {
                    return Err(self.stop(&frame, overflow(callee.function)));
                }
                Next::Replace(callee) => frame = callee,
                Next::Enter(callee) => callers.push(std::mem::replace(&mut frame, callee)),
                Next::Return(results) => {
                    self.memory.release(frame.base);
                    let Some(caller) = callers.pop() else { return Ok(results) };
                    frame = caller;
                    frame.complete(results);
                }
            }
        }
    }

    fn stop(&self, frame: &Frame<'_>, cause: Cause) -> Stop {
        let (function, inst) = (frame.function, frame.inst());
        let name = self.module.symbols()[function.symbol()].name();
        let place = format!("in @{name}: `{}`: ", op_name(function.op(inst)));
        Stop { cause, place, position: function.position(inst) }
    }

    fn step(&mut self, frame: &mut Frame<'m>) -> Step<Next<'m>> {
        if self.steps == self.step_limit {
            return Err(Cause::StepLimit);
        }
        self.steps += 1;
        let (function, inst) = (frame.function, frame.inst());
        let args: SmallVec<[Bits; 3]> =
            function.args(inst).iter().map(|&arg| self.value(frame, arg)).collect();
        let results = match function.op(inst) {
            Op::Return => return Ok(Next::Return(args.into_iter().collect())),
            Op::Trap => return Err(Cause::Trap),
            Op::TrapWith(code) => return Err(Cause::TrapWith(code)),
            Op::TailCall(sig) => return self.tail_call(frame, &args, function.sig(sig)),
            Op::Asm(..) | Op::ReadRegister(_) | Op::WriteRegister(_) => {
                return Err(Cause::TargetSpecific);
            }
            Op::Intrinsic(name, _) => {
                let takes = function.args(inst).iter().map(|&arg| function.ty(arg));
                let gives = function.results(inst).map(|result| function.ty(result));
                self.call_host(function.name(name), &args, &Signature::new(takes, gives))?
            }
            // There is one thread.
            Op::ThreadLocal(symbol) => smallvec![self.memory.pointer(self.image.address(symbol))],
            op if op.is_terminator() => {
                return self.leave_block(frame, op, &args).map(|()| Next::Continue);
            }
            Op::Call(sig) => {
                let (address, signature) = (args[0].to_u64()?, function.sig(sig));
                match self.image.function_at(address) {
                    Some(index) => {
                        return self.call_function(index, &args[1..], signature).map(Next::Enter);
                    }
                    None => self.call_outsider(address, &args[1..], signature)?,
                }
            }
            op => {
                let widths: SmallVec<[u32; 2]> =
                    function.results(inst).map(|it| self.width(function.ty(it))).collect();
                match effects::perform(op, &args, &widths, frame, &mut self.memory)? {
                    Some(results) => results,
                    None => self.compute(function, inst, &args, &widths)?,
                }
            }
        };
        frame.complete(results);
        Ok(Next::Continue)
    }

    /// Applies an operation that has no effect.
    fn compute(
        &self,
        function: &Function,
        inst: Inst,
        args: &[Bits],
        widths: &[u32],
    ) -> Step<Results> {
        let (op, hints) = (function.op(inst), function.hints(inst));
        let takes: SmallVec<[_; 3]> =
            function.args(inst).iter().map(|&it| function.ty(it)).collect();
        if op.moves_lanes() || op.is_lanewise() && takes[0].is_vector() {
            vectors::evaluate(self.memory.byte_order(), (op, hints), args, &takes, widths)
        } else {
            scalar(op, hints, args, widths)
        }
    }

    fn value(&self, frame: &Frame<'_>, value: Value) -> Bits {
        let function = frame.function;
        let width = self.width(function.ty(value));
        let address =
            |base: u64, offset: i32| Bits::new(width, base.wrapping_add_signed(offset.into()));
        match function.def(value) {
            Def::Result(_) | Def::Param(_) => frame.values[&value].clone(),
            Def::Number(number) => Bits::new(width, number),
            Def::Wide(id) => Bits::new(
                width,
                function.wide(id).iter().rev().fold(BigInt::ZERO, |high, limb| (high << 64) + limb),
            ),
            Def::Vector(id) => {
                let lanes = function.vector(id).iter().map(|&lane| self.value(frame, lane));
                vectors::join(self.memory.byte_order(), &Vec::from_iter(lanes))
            }
            Def::Symbol(symbol, offset) => address(self.image.address(symbol), offset),
            Def::Slot(slot, offset) => address(frame.slots[slot.index()], offset),
            Def::Routine(id) => address(self.image.routine(function.routine(id)), 0),
            Def::Undefined => Bits::unspecified(width),
        }
    }

    fn leave_block(&self, frame: &mut Frame<'m>, op: Op, args: &[Bits]) -> Step {
        let edges = frame.function.edges(frame.block);
        let with_case = |chooser: &BigInt| {
            let matches = |edge: &&Edge| {
                edge.case().is_some_and(|it| self.value(frame, it).value == *chooser)
            };
            edges.iter().find(matches)
        };
        let edge = match op {
            Op::Branch => edges.get(1 - args[0].to_u64()? as usize),
            Op::JumpTable => edges.get(args[0].to_u64()? as usize),
            Op::Switch => with_case(args[0].definite()?).or(edges.first()),
            Op::IndirectJump => with_case(args[0].definite()?),
            _ => edges.first(),
        };
        let edge = edge.ok_or(Cause::Unreachable)?;
        let args: Vec<Bits> = edge.args().iter().map(|&arg| self.value(frame, arg)).collect();
        frame.values.extend(frame.function.params(edge.target).iter().copied().zip(args));
        (frame.block, frame.index) = (edge.target, 0);
        Ok(())
    }

    fn call_function(&mut self, index: usize, args: &[Bits], call: &Signature) -> Step<Frame<'m>> {
        let callee = &self.module.functions()[index];
        let own = callee.signature();
        let is_prefix = |part: &[Param], whole: &[Param]| {
            let agree = |(a, b): (&Param, &Param)| self.width(a.ty()) == self.width(b.ty());
            part.len() <= whole.len() && part.iter().zip(whole).all(agree)
        };
        if !is_prefix(own.params(), call.params()) || !is_prefix(call.results(), own.results()) {
            return Err(Cause::SignatureMismatch);
        }
        let entered = self.enter(callee, args, call.params());
        entered.map_err(|cause| if cause == Cause::OutOfMemory { overflow(callee) } else { cause })
    }

    fn enter(
        &mut self,
        function: &'m Function,
        args: &[Bits],
        params: &[Param],
    ) -> Step<Frame<'m>> {
        let memory = &mut self.memory;
        let base = memory.push(0, Align::BYTE)?;
        let named = function.params(function.entry());
        let unnamed = effects::push_unnamed(memory, &args[named.len()..], &params[named.len()..])?;
        let mut values = FxHashMap::default();
        for ((&value, arg), param) in named.iter().zip(args).zip(params) {
            let mut arg = arg.clone();
            if let Passing::ByValue(aggregate) = param.passing() {
                let copy = memory.push(aggregate.size().into(), aggregate.align())?;
                memory.copy(copy, arg.to_u64()?, aggregate.size().into())?;
                arg = memory.pointer(copy);
            }
            values.insert(value, arg);
        }

        // Slots of one group really share their bytes, so that a wrong group shows.
        let group_of =
            |kind| if let SlotKind::Shared(group @ 1..) = kind { Some(group) } else { None };
        let mut groups = FxHashMap::default();
        for (_, slot) in function.slots() {
            if let Some(group) = group_of(slot.kind) {
                let (size, align, _) = groups.entry(group).or_insert((0, Align::BYTE, None));
                (*size, *align) = (slot.size.max(*size), slot.align.max(*align));
            }
        }
        let mut slots = Vec::new();
        for (_, slot) in function.slots() {
            slots.push(match group_of(slot.kind).and_then(|group| groups.get_mut(&group)) {
                None => memory.push(slot.size.into(), slot.align)?,
                Some((.., Some(address))) => *address,
                Some((size, align, address)) => {
                    *address.insert(memory.push((*size).into(), *align)?)
                }
            });
        }
        let fixed_end = memory.push(0, Align::BYTE)?;
        Ok(Frame {
            function,
            block: function.entry(),
            index: 0,
            values,
            slots,
            base,
            fixed_end,
            unnamed,
        })
    }

    fn call_outsider(&mut self, address: u64, args: &[Bits], call: &Signature) -> Step<Results> {
        let name = self.image.outsider_at(address).map(String::from);
        self.call_host(&name.ok_or(Cause::OutOfBounds(address))?, args, call)
    }

    fn call_host(&mut self, name: &str, args: &[Bits], signature: &Signature) -> Step<Results> {
        let host = self.hosts.get_mut(name).ok_or_else(|| Cause::Undefined(name.into()))?;
        let mut numbers = Vec::new();
        for (arg, param) in args.iter().zip(signature.params()) {
            arg.definite()?;
            numbers.push(arg.to_host(param.ty()).ok_or(Cause::SignatureMismatch)?);
        }
        let results = host(&mut self.memory, &numbers)?;
        if results.len() < signature.results().len() {
            return Err(Cause::SignatureMismatch);
        }
        Ok(signature
            .results()
            .iter()
            .zip(results)
            .map(|(it, bits)| Bits::new(self.width(it.ty()), bits))
            .collect())
    }

    /// Frees the frame first, but for the aggregates that it passes by value.
    fn tail_call(&mut self, frame: &Frame<'m>, args: &[Bits], call: &Signature) -> Step<Next<'m>> {
        let address = args[0].to_u64()?;
        let callee = self.image.function_at(address);
        let mut args = args[1..].to_vec();
        let mut aggregates = Vec::new();
        for (index, param) in call.params().iter().enumerate() {
            if let Passing::ByValue(it) = param.passing() {
                let bytes = self.memory.bytes(args[index].to_u64()?, it.size().into())?;
                aggregates.push((index, it.align(), bytes.to_vec()));
            }
        }
        self.memory.release(frame.base);
        for (index, align, bytes) in aggregates {
            let copy = self.memory.push(bytes.len() as u64, align)?;
            self.memory.bytes_mut(copy, bytes.len() as u64)?.copy_from_slice(&bytes);
            args[index] = self.memory.pointer(copy);
        }
        Ok(match callee {
            Some(index) => {
                Next::Replace(Frame { base: frame.base, ..self.call_function(index, &args, call)? })
            }
            None => Next::Return(self.call_outsider(address, &args, call)?),
        })
    }
}

/// What a call of `callee` ends in when the stack is full.
fn overflow(callee: &Function) -> Cause {
    callee.stack_limit().map_or(Cause::OutOfMemory, |limit| Cause::TrapWith(limit.code))
}
