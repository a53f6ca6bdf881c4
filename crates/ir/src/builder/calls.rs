//! Calls, in the target's C convention.

use super::{Builder, Operand, Operands, no_value};
use crate::{Fault, Inst, Layout, Op, Param, Passing, Results, Sig, Signature, Type, Value};

/// Calls. A signature follows from the arguments: [`signed`](super::signed),
/// [`unsigned`](super::unsigned) and [`by_value`](super::by_value) say what their types do not.
///
/// ```
/// use tombolo_ir::builder::by_value;
/// use tombolo_ir::{Builder, Interpreter, Layout, Module, Signature, Type};
/// # let target = tombolo_target::DataLayout::new(tombolo_target::ByteOrder::Big, 4, 4);
/// # let mut module = Module::new();
///
/// let int = Layout::of(Type::I32, &target);
/// let (pair, offsets) = Layout::structure([int, int]).unwrap();
///
/// // int second(struct pair p) { return p.b; }
/// let mut f = Builder::new(&mut module, "second", Signature::new([pair.by_value()], [Type::I32]));
/// let address = f.offset(f.param(0), offsets[1]);
/// let b = f.load(Type::I32, address);
/// f.ret(b);
/// let second = f.finish();
///
/// // int main(void) { struct pair p; p.b = 7; return second(p); }
/// let mut f = Builder::new(&mut module, "main", Signature::returning([Type::I32]));
/// let p = f.slot_for(pair);
/// let address = f.offset(p, offsets[1]);
/// f.store(address, 7);
/// let [result] = f.call(second, by_value(p, pair), [Type::I32]);
/// f.ret(result);
/// f.finish();
/// assert_eq!(Interpreter::new(&module, &target)?.call("main", &[])?, [Some(7)]);
/// # Ok::<(), tombolo_ir::interpreter::Stop>(())
/// ```
impl Builder<'_> {
    /// Calls a function with results of these types.
    pub fn call<const N: usize>(
        &mut self,
        callee: impl Into<Operand>,
        args: impl Operands,
        results: [Type; N],
    ) -> [Value; N] {
        let (args, params) = self.arguments(args);
        take(self.call_with(Signature::new(params, results), callee, args))
    }

    /// Calls a variadic function. As in C, an unnamed float is widened to `f64`, and a narrow
    /// integer to `i32`, for which it must be an `i1` or be marked as signed or unsigned.
    pub fn call_variadic<const N: usize>(
        &mut self,
        callee: impl Into<Operand>,
        named: impl Operands,
        unnamed: impl Operands,
        results: [Type; N],
    ) -> [Value; N] {
        let (mut args, mut params) = self.arguments(named);
        let (count, (others, their_params)) = (args.len(), self.arguments(unnamed));
        for (arg, param) in others.into_iter().zip(their_params) {
            let promoted = self.promoted(arg, param);
            args.push(promoted);
            params.push(if promoted == arg { param } else { self.type_of(promoted).into() });
        }
        take(self.call_with(Signature::new(params, results).variadic(count), callee, args))
    }

    fn promoted(&mut self, arg: Value, param: Param) -> Value {
        match (param.ty(), param.passing()) {
            (Type::F32, _) => self.fconvert(Type::F64, arg),
            (ty, _) if !ty.is_int() || ty.bits() >= 32 => arg,
            (_, Passing::SignExtended) => self.sext(Type::I32, arg),
            (_, Passing::ZeroExtended) => self.zext(Type::I32, arg),
            (found, _) => {
                let expected = "a narrow unnamed argument to be marked `signed` or `unsigned`";
                self.misuse("call_variadic", Fault::Unsuitable { found, expected });
                arg
            }
        }
    }

    /// Calls a function that returns a struct in C's terms, and gives the new slot that holds it.
    pub fn call_for_aggregate(
        &mut self,
        callee: impl Into<Operand>,
        args: impl Operands,
        result: Layout,
    ) -> Value {
        let (place, (mut args, mut params)) = (self.slot_for(result), self.arguments(args));
        args.insert(0, place);
        params.insert(0, result.result_place());
        self.call_with(Signature::taking(params), callee, args);
        place
    }

    /// Calls a function with any signature.
    pub fn call_with(
        &mut self,
        signature: Signature,
        callee: impl Into<Operand>,
        args: impl Operands,
    ) -> Results {
        let types: Vec<_> = signature.results().iter().map(|result| result.ty()).collect();
        let inst = self.any_call(Op::Call, signature, callee.into(), args, &types);
        self.function.results(inst)
    }

    /// Appends [`Op::TailCall`], to a function that has the same results as this one.
    pub fn tail_call(&mut self, callee: impl Into<Operand>, args: impl Operands) {
        let (args, params) = self.arguments(args);
        let signature = Signature::new(params, self.function.signature().results().to_vec());
        self.tail_call_with(signature, callee, args);
    }

    /// Appends [`Op::TailCall`], with any signature.
    pub fn tail_call_with(
        &mut self,
        signature: Signature,
        callee: impl Into<Operand>,
        args: impl Operands,
    ) {
        self.any_call(Op::TailCall, signature, callee.into(), args, &[]);
    }

    /// The values of arguments whose place calls for no type, and the parameters that they suit.
    fn arguments(&mut self, args: impl Operands) -> (Vec<Value>, Vec<Param>) {
        let settle = |arg: Operand| {
            let value = self.resolve(arg, None);
            let param = match (self.type_of(value), arg.passing) {
                (Type::I1, Passing::Plain) => Param::new(Type::I1, Passing::ZeroExtended),
                (ty, passing) => Param::new(ty, passing),
            };
            (value, param)
        };
        args.into_operands().into_iter().map(settle).unzip()
    }

    fn any_call(
        &mut self,
        op: fn(Sig) -> Op,
        signature: Signature,
        callee: Operand,
        args: impl Operands,
        results: &[Type],
    ) -> Inst {
        let mut operands = vec![callee];
        for (index, arg) in args.into_operands().into_iter().enumerate() {
            let context = signature.params().get(index).map(|param| param.ty());
            operands.push(self.resolve(arg, context).into());
        }
        let call = op(self.function.add_sig(signature));
        self.emit(call, operands, results)
    }
}

fn take<const N: usize>(mut results: Results) -> [Value; N] {
    std::array::from_fn(|_| results.next().unwrap_or_else(no_value))
}
