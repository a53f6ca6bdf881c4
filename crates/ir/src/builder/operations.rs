//! The builder's method for each operation that a front end writes, named as in the text form.

use super::{Builder, Operand, Operands, Target};
use crate::typing::usual_align;
use crate::{
    Access, Aggregate, Align, Asm, AtomicOp, Effects, FloatCondition, IntCondition, Layout, Op,
    Ordering, Prefetch, Reduction, Results, Symbol, Type, Value,
};

/// Each row is a method, the parameters before its operands, its operands, and its operation.
macro_rules! methods {
    ($emit:ident -> $gives:ty: $($name:ident $([$($extra:ident: $ty:ty),*])? ($($operand:ident),*) $op:ident;)*) => {$(
        #[doc = concat!("Appends [`Op::", stringify!($op), "`].")]
        pub fn $name(&mut self, $($($extra: $ty,)*)? $($operand: impl Into<Operand>),*) -> $gives {
            self.$emit(Op::$op $(($($extra),*))?, ($($operand,)*), &[])
        }
    )*};
}

macro_rules! conversions {
    ($($name:ident $op:ident;)*) => {$(
        #[doc = concat!("Appends [`Op::", stringify!($op), "`], with a result of type `to`.")]
        pub fn $name(&mut self, to: Type, value: impl Into<Operand>) -> Value {
            self.result(Op::$op, (value,), &[to])
        }
    )*};
}

/// Arithmetic.
impl Builder<'_> {
    methods! { result -> Value:
        add(a, b) Add;
        sub(a, b) Sub;
        mul(a, b) Mul;
        smul_high(a, b) SMulHigh;
        umul_high(a, b) UMulHigh;
        sdiv(a, b) SDiv;
        udiv(a, b) UDiv;
        srem(a, b) SRem;
        urem(a, b) URem;
        and(a, b) And;
        or(a, b) Or;
        xor(a, b) Xor;
        shl(a, count) Shl;
        lshr(a, count) LShr;
        ashr(a, count) AShr;
        funnel_left(high, low, count) FunnelLeft;
        funnel_right(high, low, count) FunnelRight;
        smin(a, b) SMin;
        smax(a, b) SMax;
        umin(a, b) UMin;
        umax(a, b) UMax;
        abs(a) Abs;
        sadd_sat(a, b) SAddSat;
        uadd_sat(a, b) UAddSat;
        ssub_sat(a, b) SSubSat;
        usub_sat(a, b) USubSat;
        leading_zeros(a) LeadingZeros;
        trailing_zeros(a) TrailingZeros;
        count_ones(a) CountOnes;
        byte_swap(a) ByteSwap;
        bit_reverse(a) BitReverse;
        icmp[condition: IntCondition](a, b) ICmp;
        select(flag, if_true, if_false) Select;
        fadd(a, b) FAdd;
        fsub(a, b) FSub;
        fmul(a, b) FMul;
        fdiv(a, b) FDiv;
        frem(a, b) FRem;
        fmin(a, b) FMin;
        fmax(a, b) FMax;
        fcopy_sign(magnitude, sign) FCopySign;
        fmul_add(a, b, c) FMulAdd;
        fma(a, b, c) Fma;
        fneg(a) FNeg;
        fabs(a) FAbs;
        fsqrt(a) FSqrt;
        ffloor(a) FFloor;
        fceil(a) FCeil;
        fround_to_zero(a) FRoundToZero;
        fround(a) FRound;
        fround_even(a) FRoundEven;
        fcmp[condition: FloatCondition](a, b) FCmp;
        int_to_ptr(a) IntToPtr;
    }

    methods! { results -> [Value; 2]:
        sadd_overflow(a, b) SAddOverflow;
        uadd_overflow(a, b) UAddOverflow;
        ssub_overflow(a, b) SSubOverflow;
        usub_overflow(a, b) USubOverflow;
        smul_overflow(a, b) SMulOverflow;
        umul_overflow(a, b) UMulOverflow;
    }

    conversions! {
        zext ZExt;
        sext SExt;
        trunc Trunc;
        fconvert FConvert;
        s_to_f SToF;
        u_to_f UToF;
        f_to_s FToS;
        f_to_u FToU;
        bitcast Bitcast;
        ptr_to_int PtrToInt;
    }
}

/// Vectors. The arithmetic above works on them too, where a number stands for itself in every lane.
impl Builder<'_> {
    methods! { result -> Value:
        extract_lane(vector, index) ExtractLane;
        reduce[kind: Reduction](vector) Reduce;
    }

    /// The vector of type `ty` with these lanes: a constant if all are numbers, else an [`Op::Vector`].
    pub fn vector(&mut self, ty: Type, lanes: impl Operands) -> Value {
        let lanes = lanes.into_operands();
        let are_numbers = !lanes.is_empty() && lanes.iter().all(|it| it.own_type().is_some());
        let lanes: Vec<Value> = lanes.into_iter().map(|it| self.constant(ty.lane(), it)).collect();
        match are_numbers {
            true => self.function.vector_constant(ty, &lanes),
            false => self.result(Op::Vector, lanes, &[ty]),
        }
    }

    /// Appends [`Op::Splat`], with a result of type `ty`.
    pub fn splat(&mut self, ty: Type, lane: impl Into<Operand>) -> Value {
        let lane = self.constant(ty.lane(), lane);
        self.result(Op::Splat, lane, &[ty])
    }

    /// Appends [`Op::InsertLane`].
    pub fn insert_lane(
        &mut self,
        vector: impl Into<Operand>,
        lane: impl Into<Operand>,
        index: impl Into<Operand>,
    ) -> Value {
        let vector = self.resolve(vector.into(), None);
        let lane = self.constant(self.type_of(vector).lane(), lane);
        self.result(Op::InsertLane, (vector, lane, index), &[])
    }

    /// Appends [`Op::Shuffle`].
    pub fn shuffle(
        &mut self,
        first: impl Into<Operand>,
        second: impl Into<Operand>,
        mask: &[u32],
    ) -> Value {
        let ty = Type::vector(Type::I32, mask.len() as u32).unwrap_or(Type::I32);
        let mask = self.vector(ty, mask);
        self.result(Op::Shuffle, (first, second, mask), &[])
    }
}

/// Memory.
impl Builder<'_> {
    fn effect(&mut self, op: Op, operands: impl Operands, results: &[Type]) {
        self.emit(op, operands, results);
    }

    methods! { result -> Value:
        offset(pointer, bytes) Offset;
        atomic[kind: AtomicOp, access: Access](address, operand) Atomic;
        alloca[align: Align](bytes) Alloca;
        stack_save() StackSave;
        return_address() ReturnAddress;
        frame_address() FrameAddress;
        thread_local[variable: Symbol]() ThreadLocal;
        thread_pointer() ThreadPointer;
        va_arg_aggregate[aggregate: Aggregate](list) VaArgAggregate;
    }

    methods! { results -> [Value; 2]:
        compare_exchange[access: Access](address, expected, new) CompareExchange;
    }

    methods! { effect -> ():
        store_with[access: Access](address, value) Store;
        fence[ordering: Ordering]() Fence;
        mem_copy[access: Access](to, from, bytes) MemCopy;
        mem_move[access: Access](to, from, bytes) MemMove;
        mem_set[access: Access](to, byte, bytes) MemSet;
        stack_restore(saved) StackRestore;
        prefetch[kind: Prefetch](address) Prefetch;
        va_start(list) VaStart;
        va_copy(to, from) VaCopy;
    }

    /// Appends a plain [`Op::Load`], from an address that is aligned to the size, up to 4 bytes.
    pub fn load(&mut self, ty: Type, address: impl Into<Operand>) -> Value {
        self.load_with(Access::new(usual_align(ty)), ty, address)
    }

    /// Appends [`Op::Load`].
    pub fn load_with(&mut self, access: Access, ty: Type, address: impl Into<Operand>) -> Value {
        self.result(Op::Load(access), (address,), &[ty])
    }

    /// Appends a plain [`Op::Store`], to an address that is aligned to the size, up to 4 bytes.
    pub fn store(&mut self, address: impl Into<Operand>, value: impl Into<Operand>) {
        let value = self.resolve(value.into(), None);
        self.store_with(Access::new(usual_align(self.type_of(value))), address, value);
    }

    /// The address of an element of an array. The index is signed.
    pub fn element(
        &mut self,
        array: impl Into<Operand>,
        element: Layout,
        index: impl Into<Operand>,
    ) -> Value {
        let mut index = self.resolve(index.into(), None);
        if self.type_of(index).bits() < 32 {
            index = self.sext(Type::I32, index);
        }
        let bytes = self.mul(index, element.size());
        self.offset(array, bytes)
    }

    /// Copies something with this layout, as C's assignment does.
    pub fn copy(&mut self, to: impl Into<Operand>, from: impl Into<Operand>, layout: Layout) {
        self.mem_copy(Access::new(layout.align()), to, from, layout.size());
    }

    /// Appends [`Op::VaArg`].
    pub fn va_arg(&mut self, ty: Type, list: impl Into<Operand>) -> Value {
        self.result(Op::VaArg, (list,), &[ty])
    }

    /// Appends [`Op::Barrier`].
    pub fn barrier(&mut self, operands: impl Operands) -> Results {
        let inst = self.emit(Op::Barrier, operands, &[]);
        self.function.results(inst)
    }
}

/// What only the target understands.
impl Builder<'_> {
    /// Appends [`Op::Asm`], with the values of all operands but the outputs, and the outputs' types.
    pub fn asm<const N: usize>(
        &mut self,
        asm: Asm,
        inputs: impl Operands,
        outputs: [Type; N],
    ) -> [Value; N] {
        let op = self.function.add_asm(asm);
        self.results(op, inputs, &outputs)
    }

    /// Appends [`Op::Intrinsic`].
    pub fn intrinsic<const N: usize>(
        &mut self,
        name: &str,
        effects: Effects,
        args: impl Operands,
        results: [Type; N],
    ) -> [Value; N] {
        let op = Op::Intrinsic(self.function.add_name(name), effects);
        self.results(op, args, &results)
    }

    /// Appends [`Op::ReadRegister`].
    pub fn read_register(&mut self, ty: Type, name: &str) -> Value {
        let op = Op::ReadRegister(self.function.add_name(name));
        self.result(op, (), &[ty])
    }

    /// Appends [`Op::WriteRegister`].
    pub fn write_register(&mut self, name: &str, value: impl Into<Operand>) {
        let op = Op::WriteRegister(self.function.add_name(name));
        self.effect(op, (value,), &[]);
    }
}

/// Terminators.
impl Builder<'_> {
    /// Appends [`Op::Jump`].
    pub fn jump(&mut self, to: impl Into<Target>) {
        self.terminate(Op::Jump, (), [(None, to.into())]);
    }

    /// Appends [`Op::Branch`].
    pub fn branch(
        &mut self,
        flag: impl Into<Operand>,
        if_true: impl Into<Target>,
        if_false: impl Into<Target>,
    ) {
        self.terminate(Op::Branch, (flag,), [(None, if_true.into()), (None, if_false.into())]);
    }

    /// Appends [`Op::Switch`].
    pub fn switch(
        &mut self,
        chooser: impl Into<Operand>,
        otherwise: impl Into<Target>,
        cases: impl IntoIterator<Item = (impl Into<Operand>, impl Into<Target>)>,
    ) {
        let cases = cases.into_iter().map(|(case, to)| (Some(case.into()), to.into()));
        self.terminate(Op::Switch, (chooser,), [(None, otherwise.into())].into_iter().chain(cases));
    }

    /// Appends [`Op::JumpTable`].
    pub fn jump_table(
        &mut self,
        index: impl Into<Operand>,
        targets: impl IntoIterator<Item = impl Into<Target>>,
    ) {
        self.terminate(Op::JumpTable, (index,), targets.into_iter().map(|to| (None, to.into())));
    }

    /// Defines a label in this function, for [`Self::indirect_jump`].
    pub fn label(&mut self, name: &str) -> Symbol {
        let label = self.module.declare(name);
        self.module.add_label(label, self.function.symbol());
        label
    }

    /// Appends [`Op::IndirectJump`].
    pub fn indirect_jump(
        &mut self,
        address: impl Into<Operand>,
        labels: impl IntoIterator<Item = (Symbol, impl Into<Target>)>,
    ) {
        let cases = labels.into_iter().map(|(label, to)| (Some(label.into()), to.into()));
        self.terminate(Op::IndirectJump, (address,), cases);
    }

    /// Appends [`Op::Return`].
    pub fn ret(&mut self, results: impl Operands) {
        self.terminate(Op::Return, results, []);
    }

    methods! { effect -> ():
        trap() Trap;
        trap_with[code: u16]() TrapWith;
        unreachable() Unreachable;
    }
}
