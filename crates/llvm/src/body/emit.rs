//! Appends instructions, at the position of the one that is being read.

use tombolo_ir::{Def, Hints, Inst, IntCondition, Op, Param, Signature, Type, Value};

use super::locals::is_stand_in;
use super::{Body, Parts};

impl Body<'_, '_> {
    #[inline]
    pub(super) fn append(&mut self, op: Op, args: &[Value], results: &[Type]) -> Inst {
        let inst = self.function.append(self.block, op, args, results);
        self.function.set_position(inst, self.position());
        if args.iter().copied().any(is_stand_in) {
            self.unfinished.push(inst);
        }
        inst
    }

    #[inline]
    pub(super) fn emit(&mut self, op: Op, args: &[Value], ty: Type) -> Value {
        self.emit_with(Hints::empty(), op, args, ty)
    }

    #[inline]
    pub(super) fn emit_with(&mut self, hints: Hints, op: Op, args: &[Value], ty: Type) -> Value {
        let inst = self.append(op, args, &[ty]);
        self.function.set_hints(inst, hints);
        self.function.result(inst)
    }

    pub(super) fn emit_many(&mut self, op: Op, args: &[Value], results: &[Type]) -> Parts {
        let inst = self.append(op, args, results);
        self.function.results(inst).collect()
    }

    /// An operation on a value and a number, both of the result's type.
    pub(super) fn emit_with_number(&mut self, op: Op, value: Value, number: i64) -> Value {
        let ty = self.type_of(value);
        let number = self.function.number(ty, number);
        self.emit(op, &[value, number], ty)
    }

    pub(super) fn emit_compare(&mut self, condition: IntCondition, a: Value, b: Value) -> Value {
        self.emit(Op::ICmp(condition), &[a, b], Type::I1)
    }

    pub(super) fn emit_select(&mut self, flag: Value, if_true: Value, if_false: Value) -> Value {
        self.emit(Op::Select, &[flag, if_true, if_false], self.type_of(if_true))
    }

    pub(super) fn emit_barrier(&mut self, args: &[Value]) -> Parts {
        let types: Vec<_> = args.iter().map(|&arg| self.type_of(arg)).collect();
        self.emit_many(Op::Barrier, args, &types)
    }

    pub(super) fn call_routine(&mut self, name: &str, args: &[Value], results: &[Type]) -> Parts {
        let params = args.iter().map(|&arg| Param::from(self.type_of(arg)));
        let sig = self.function.add_sig(Signature::new(params, results.iter().copied()));
        let mut operands = Parts::from_slice(args);
        operands.insert(0, self.function.routine_address(name));
        self.emit_many(Op::Call(sig), &operands, results)
    }

    pub(super) fn word(&self) -> Type {
        self.context.types.layout.word
    }

    /// An integer at another width. `extend` says how it grows.
    pub(super) fn resize(&mut self, value: Value, to: Type, extend: Op) -> Value {
        match self.type_of(value) {
            from if from == to => value,
            from => {
                self.emit(if from.bits() < to.bits() { extend } else { Op::Trunc }, &[value], to)
            }
        }
    }

    pub(super) fn scale(&mut self, value: Value, factor: i64) -> Value {
        match u32::try_from(factor) {
            Ok(1) => value,
            Ok(factor) if factor.is_power_of_two() => {
                self.emit_with_number(Op::Shl, value, factor.ilog2().into())
            }
            _ => self.emit_with_number(Op::Mul, value, factor),
        }
    }

    /// The address a fixed distance from another, which is a constant if that is.
    #[inline]
    pub(super) fn offset_by(&mut self, base: Value, bytes: i64) -> Value {
        let layout = &self.context.types.layout;
        let wrap = |number| layout.wrap(Type::PTR, number);
        let moved = |offset: i32| i32::try_from(wrap(bytes.wrapping_add(offset.into()))).ok();
        let constant = match self.def(base) {
            _ if bytes == 0 => return base,
            Some(Def::Symbol(symbol, offset)) => moved(offset).map(|it| Def::Symbol(symbol, it)),
            Some(Def::Slot(slot, offset)) => moved(offset).map(|it| Def::Slot(slot, it)),
            Some(Def::Number(address)) => Some(Def::Number(wrap(address.wrapping_add(bytes)))),
            _ => None,
        };
        match constant {
            Some(address) => self.function.constant(Type::PTR, address),
            None => {
                let bytes = self.function.number(self.word(), bytes);
                self.emit(Op::Offset, &[base, bytes], Type::PTR)
            }
        }
    }
}
