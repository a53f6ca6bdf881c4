//! The calling convention of Hexagon Linux with musl.

use std::borrow::Cow;

use tombolo_hexagon_isa::reg::{self, *};
use tombolo_ir::{Access, Align, IntCondition, Op, Param, Passing, Signature, Type, Value};
use tombolo_isel::{CallingConvention, Location, Piece, Placement, Source, Unnamed};
use tombolo_opt::Editor;
use tombolo_target::{Reg, RegSet};

/// Hexagon's [`CallingConvention`].
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Convention;

/// Arguments travel in R0 to R5.
const ARGUMENT_REGISTERS: u32 = 6;

/// The fields of a `va_list`: the next saved register, the end of those, and the next stack argument.
const NEXT_SAVED: i32 = 0;
const END_OF_SAVED: i32 = 4;
const NEXT_ON_STACK: i32 = 8;

/// The size and the alignment of a parameter on the stack.
fn footprint(param: Param) -> (u32, u32) {
    match param.passing() {
        Passing::ByValue(aggregate) => (aggregate.size().max(8), aggregate.align().bytes()),
        _ => {
            let size = param.ty().bits_with(32).div_ceil(32) * 4;
            (size, if size == 4 { 4 } else { 8 })
        }
    }
}

/// The registers and the stack that are taken so far.
#[derive(Default)]
struct Taken {
    registers: u32,
    stack: u32,
}

impl Taken {
    fn after(params: &[Param]) -> Self {
        let mut taken = Self::default();
        params.iter().for_each(|&param| taken.param(0, param, &mut |_| {}));
        taken
    }

    fn param(&mut self, index: usize, param: Param, add: &mut dyn FnMut(Piece)) {
        match param.passing() {
            Passing::ByValue(aggregate) => {
                let place = self.on_stack(footprint(param));
                add(Piece::new(Source::Pointee(index), 0, aggregate.size(), place));
            }
            _ => self.scalar(Source::Param(index), param, add),
        }
    }

    fn on_stack(&mut self, (size, align): (u32, u32)) -> Location {
        let offset = self.stack.next_multiple_of(align);
        self.stack = offset + size;
        Location::Stack(offset)
    }

    /// Each 8 bytes take an even pair. A register that is skipped for one stays unused.
    fn scalar(&mut self, source: Source, param: Param, add: &mut dyn FnMut(Piece)) {
        let (ty, (size, align)) = (param.ty(), footprint(param));
        self.registers = self.registers.next_multiple_of(align / 4);
        let is_pair = matches!(ty, Type::F64 | Type::I64);
        if is_pair && self.registers >= ARGUMENT_REGISTERS {
            return add(Piece::new(source, 0, size, self.on_stack((size, align))));
        }
        for offset in (0..size).step_by(if is_pair { 8 } else { 4 }) {
            let register = Reg::at(self.registers as usize);
            let (size, place) = match (ty, reg::pair_of(register)) {
                _ if self.registers >= ARGUMENT_REGISTERS => {
                    (4, self.on_stack((4, if offset == 0 { align } else { 4 })))
                }
                (_, Some(pair)) if is_pair => (8, Location::Whole(pair, Type::F64)),
                (Type::F32, _) => (4, Location::Whole(register, ty)),
                _ => (4, Location::Register(register)),
            };
            self.registers = ARGUMENT_REGISTERS.min(self.registers + size / 4);
            add(Piece::new(source, offset, size, place));
        }
    }
}

impl CallingConvention for Convention {
    fn place(&self, signature: &Signature) -> Placement {
        let (mut placement, mut taken) = (Placement::default(), Taken::default());
        for (index, &param) in signature.params().iter().enumerate() {
            taken.param(index, param, &mut |piece| placement.arg(piece));
        }
        placement.stack_bytes(taken.stack.next_multiple_of(4));
        if signature.named_params().is_some() {
            // Each register has its own place, so that pairs are aligned.
            placement.save_area(4 * ARGUMENT_REGISTERS, Align::of(8));
            for number in taken.registers..ARGUMENT_REGISTERS {
                placement.save(Reg::at(number as usize), Type::I32, 4 * number);
            }
        }
        let mut taken = Taken::default();
        for (index, &result) in signature.results().iter().enumerate() {
            taken.scalar(Source::Result(index), result, &mut |piece| placement.result(piece));
        }
        placement
    }

    fn result_words(&self) -> u32 {
        2
    }

    fn clobbers(&self, _: &Signature) -> RegSet {
        let loops = units(C1_0) | units(C3_2);
        RegSet::range(0, 16) | units(R28) | units(P3_0) | units(C7_6) | loops
    }

    fn routine<'n>(&self, name: &'n str, signature: Signature) -> (Cow<'n, str>, Signature) {
        const DIVISIONS: [&str; 10] = [
            "divsi3", "udivsi3", "modsi3", "umodsi3", "divdi3", "udivdi3", "moddi3", "umoddi3",
            "divsf3", "divdf3",
        ];
        match name.strip_prefix("__").filter(|name| DIVISIONS.contains(name)) {
            Some(name) => (format!("__hexagon_{name}").into(), signature),
            None => (name.into(), signature),
        }
    }

    fn list_size(&self, _: &Signature) -> Option<u32> {
        Some(12)
    }

    fn start_unnamed(&self, editor: &mut Editor<'_>, list: Value, unnamed: Unnamed<'_>) {
        let saved = unnamed.saved.expect("a variadic function has a save area");
        let named = Taken::after(unnamed.signature.params()).registers;
        let [next, end] = [named, ARGUMENT_REGISTERS].map(|it| editor.offset(saved, 4 * it as i32));
        let fields = [(NEXT_SAVED, next), (END_OF_SAVED, end), (NEXT_ON_STACK, unnamed.on_stack)];
        for (field, value) in fields {
            editor.store(value, list, field, Access::new(unnamed.align));
        }
    }

    fn next_unnamed(
        &self,
        editor: &mut Editor<'_>,
        _: &Signature,
        list: Value,
        param: Param,
    ) -> Value {
        let (access, (size, align)) = (Access::new(Align::of(4)), footprint(param));
        let next = |editor: &mut Editor<'_>, field| {
            let old = editor.load(Type::I32, list, field, access);
            let padded = editor.with_number(Op::Add, old, i64::from(align - 1));
            let start = editor.with_number(Op::And, padded, -i64::from(align));
            (old, start, editor.with_number(Op::Add, start, size.into()))
        };
        let (old_stack, mut address, mut new_stack) = next(editor, NEXT_ON_STACK);
        if !matches!(param.passing(), Passing::ByValue(_)) {
            let (_, saved, new_saved) = next(editor, NEXT_SAVED);
            let end = editor.load(Type::I32, list, END_OF_SAVED, access);
            let is_saved = editor.compare(IntCondition::Ule, new_saved, end);
            let new_saved = editor.select(is_saved, new_saved, end);
            editor.store(new_saved, list, NEXT_SAVED, access);
            address = editor.select(is_saved, saved, address);
            new_stack = editor.select(is_saved, old_stack, new_stack);
        }
        editor.store(new_stack, list, NEXT_ON_STACK, access);
        editor.emit(Op::IntToPtr, &[address], Type::PTR)
    }
}
