//! Rewrites what depends on the types of values, before legalisation makes them all words.
//!
//! An operation that one row does becomes an intrinsic whose first operand is that row's opcode.
//! Its other operands and its results are in the order of the row's.

mod blocks;
mod calls;
mod intrinsics;
mod masks;
mod narrow;
mod neon;

use smallvec::SmallVec;
use tombolo_aarch64_isa::{Variant, feature, opcode};
use tombolo_ir::{Effects, Function, FunctionAttributes, Inst, Op, Type, Value};
use tombolo_isel::Error;
use tombolo_opt::{Editor, Rewrite};
use tombolo_target::{Opcode, TargetDescription};

type Values = SmallVec<[Value; 4]>;

struct Preparer<'e, 'f> {
    variant: &'e Variant,
    editor: &'e mut Editor<'f>,
}

pub(crate) fn prepare(variant: &Variant, function: &mut Function) -> Result<(), Error> {
    function.set_signature(calls::own_signature(variant, function.signature()));
    // As in GCC, a function that calls none needs no place in the chain of frames.
    let is_call = |&inst: &Inst| function.op(inst).signature().is_some();
    if !function.blocks().any(|block| function.insts(block).iter().any(is_call)) {
        function.set_attributes(function.attributes() - FunctionAttributes::FRAME_POINTER);
    }
    let (blocks, mut insts) = (function.blocks(), Vec::new());
    let mut editor = Editor::new(function);
    for block in blocks {
        editor.rewrite(block, &mut insts, |editor, inst| {
            let values = Preparer { variant, editor }.visit(inst);
            let Some(values) = values.map_err(|error| error.at(editor.function(), inst))? else {
                return Ok(Rewrite::Keep);
            };
            editor
                .function()
                .results(inst)
                .zip(values)
                .for_each(|(old, new)| editor.replace(old, new));
            Ok(Rewrite::Remove)
        })?;
    }
    Ok(())
}

impl Preparer<'_, '_> {
    /// The values that replace the results of `inst`, unless it stays.
    fn visit(&mut self, inst: Inst) -> Result<Option<Values>, Error> {
        let function = self.editor.function();
        if matches!(function.op(inst), Op::Load(_) | Op::Store(_) | Op::Jump | Op::Branch)
            || matches!(function.op(inst), Op::Offset | Op::ICmp(_)) && !function.has_vectors()
        {
            return Ok(None);
        }
        let (op, args) = (function.op(inst), Values::from_slice(function.args(inst)));
        let results: SmallVec<[Type; 4]> =
            function.results(inst).map(|it| function.ty(it)).collect();
        let value = match (op, &results[..]) {
            (Op::Call(sig) | Op::TailCall(sig), _) => return self.call(inst, sig).map(|()| None),
            (Op::Intrinsic(name, effects), _) => {
                let name = function.name(name).to_owned();
                return self.intrinsic(&name, effects, &args, &results).map(Some);
            }
            (Op::ReadRegister(name) | Op::WriteRegister(name), _) => {
                let name = function.name(name).to_owned();
                return Ok(self.system_register(&name, &args, &results));
            }
            (Op::MemCopy(access) | Op::MemMove(access) | Op::MemSet(access), _) => {
                return Ok(self.block_operation(op, access, &args));
            }
            (Op::FunnelLeft | Op::FunnelRight, &[ty]) if ty.is_vector() => {
                self.funnel(op, &args, ty)
            }
            (_, &[ty]) if ty.is_vector() => self.with_mask(op, &args, ty),
            (_, &[ty @ (Type::I16 | Type::I32 | Type::I64)]) => self.narrow(op, &args, ty),
            _ => None,
        };
        Ok(value.map(|value| [value].into_iter().collect()))
    }

    fn emit(&mut self, op: Opcode, effects: Effects, args: &[Value], results: &[Type]) -> Values {
        let name = self.editor.function_mut().add_name(opcode::row(op).name());
        let args: Values =
            [self.number(op.index() as i64)].into_iter().chain(args.iter().copied()).collect();
        self.editor.emit_exactly(Op::Intrinsic(name, effects), &args, results).collect()
    }

    /// A row that only computes.
    fn pure(&mut self, op: Opcode, args: &[Value], ty: Type) -> Value {
        self.emit(op, Effects::empty(), args, &[ty])[0]
    }

    fn number(&mut self, number: i64) -> Value {
        self.editor.number(Type::I64, number)
    }

    /// Fails unless the processor has the row that `what` needs.
    fn require(&self, op: Opcode, what: &str) -> Result<(), Error> {
        match feature::missing(opcode::row(op).features(), self.variant.features()).join("+") {
            names if names.is_empty() => Ok(()),
            names => Err(Error::unsupported(format!("without +{names} in -march, {what}"))),
        }
    }
}
