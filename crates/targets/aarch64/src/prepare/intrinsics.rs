//! The intrinsics of the base instruction set, and system registers. They have LLVM's names.

use tombolo_aarch64_isa::opcode::{self, *};
use tombolo_aarch64_isa::{Shape, SystemRegister, class, family};
use tombolo_ir::{Align, Effects, Op, SlotData, SlotKind, Type, Value};
use tombolo_isel::Error;
use tombolo_target::{Flags, Opcode, OperandRow};

use super::{Preparer, Values};
use crate::types::class_of;

/// Those whose operands are the row's, with the position of each of the row's inputs among them.
const DIRECT: &[(&str, Opcode, &[usize])] = &[
    ("hint", HINT, &[0]),
    ("dmb", DMB, &[0]),
    ("dsb", DSB, &[0]),
    ("isb", ISB_OPTION, &[0]),
    ("clrex", CLREX, &[]),
    ("break", BRK, &[0]),
    ("hlt", HLT, &[0]),
    ("cls", CLS_W, &[0]),
    ("cls64", CLS_X, &[0]),
    ("fjcvtzs", FJCVTZS, &[0]),
    ("crc32b", CRC32_B, &[0, 1]),
    ("crc32h", CRC32_H, &[0, 1]),
    ("crc32w", CRC32_W, &[0, 1]),
    ("crc32x", CRC32_X, &[0, 1]),
    ("crc32cb", CRC32C_B, &[0, 1]),
    ("crc32ch", CRC32C_H, &[0, 1]),
    ("crc32cw", CRC32C_W, &[0, 1]),
    ("crc32cx", CRC32C_X, &[0, 1]),
    ("ldxp", LDXP_X, &[0]),
    ("ldaxp", LDAXP_X, &[0]),
    ("stxp", STXP_X, &[0, 1, 2]),
    ("stlxp", STLXP_X, &[0, 1, 2]),
    ("irg", IRG, &[0, 1]),
    ("gmi", GMI, &[0, 1]),
    ("subp", SUBP, &[0, 1]),
];

/// A row, and the values for its inputs.
pub(super) type Choice = (Opcode, Values);

impl Preparer<'_, '_> {
    pub(super) fn intrinsic(
        &mut self,
        name: &str,
        effects: Effects,
        args: &[Value],
        results: &[Type],
    ) -> Result<Values, Error> {
        if let Some(value) = self.of_frame(name, results) {
            return Ok([value].into_iter().collect());
        }
        let what = format!("the intrinsic `{name}`");
        let unknown = || Error::unsupported(format!("on AArch64 and with these operands, {what}"));
        let short = name.strip_prefix("aarch64.").ok_or_else(unknown)?;
        let (op, inputs) = match short.split_once('.') {
            Some(("neon" | "crypto" | "sisd", rest)) => self.neon(rest, args, results),
            _ => self.base(short, args, results),
        }
        .ok_or_else(unknown)?;
        self.require(op, &what)?;
        self.fits(op, &inputs, results).ok_or_else(unknown)?;
        let row = opcode::row(op);
        let own = [
            (Flags::LOADS, Effects::READS),
            (Flags::STORES, Effects::WRITES),
            (Flags::SIDE_EFFECTS, Effects::all()),
        ];
        let effects =
            own.into_iter().filter(|it| row.has(it.0)).fold(effects, |all, it| all | it.1);
        let values = self.emit(op, effects, &inputs, results);
        Ok(self.extend_reduction(short, args, values))
    }

    /// Whether the values are of the number and the kinds that the row takes and gives.
    fn fits(&self, op: Opcode, inputs: &[Value], results: &[Type]) -> Option<()> {
        let suits = |wanted: &OperandRow, ty: Type| {
            let is_general = matches!(
                wanted.class(),
                Some(class::GENERAL | class::GENERAL_OR_ZERO | class::GENERAL_OR_SP)
            );
            let is_word = (ty.is_int() || ty.is_pointer()) && ty.bits() <= 64;
            let is_single = wanted.class().map(class::length) == Some(1);
            is_word && is_single || !is_general && class_of(self.variant, ty).is_some()
        };
        let (mut inputs, mut results) = (inputs.iter(), results.iter());
        for wanted in opcode::row(op).operands() {
            let Some(class) = wanted.class() else {
                self.editor.as_number(*inputs.next()?).filter(|&number| wanted.accepts(number))?;
                continue;
            };
            for _ in 0..class::length(class) {
                (!wanted.role().reads() || suits(wanted, self.editor.ty(*inputs.next()?)))
                    .then_some(())?;
                (!wanted.role().writes() || suits(wanted, *results.next()?)).then_some(())?;
            }
        }
        (inputs.len() + results.len() == 0).then_some(())
    }

    fn base(&mut self, name: &str, args: &[Value], results: &[Type]) -> Option<Choice> {
        if let Some(&(_, op, order)) =
            DIRECT.iter().find(|it| it.0 == name && it.2.len() == args.len())
        {
            return Some((op, order.iter().map(|&index| args[index]).collect()));
        }
        let (name, element) = name.split_once('.').unwrap_or((name, ""));
        let size = match element {
            "i8" => Some(Shape::B),
            "i16" | "f16" => Some(Shape::H),
            "i32" | "f32" => Some(Shape::W),
            "i64" | "f64" | "ptr" => Some(Shape::X),
            _ => None,
        };
        let float = || crate::types::shape_of(*results.first()?);
        let zero = self.number(0);
        let op = match (name, args) {
            ("ldxr", _) => family::LDXR.at(size?)?,
            ("ldaxr", _) => family::LDAXR.at(size?)?,
            ("stxr", _) => family::STXR.at(size?)?,
            ("stlxr", _) => family::STLXR.at(size?)?,
            ("frint32z", _) => family::FRINT32Z.at(float()?)?,
            ("frint32x", _) => family::FRINT32X.at(float()?)?,
            ("frint64z", _) => family::FRINT64Z.at(float()?)?,
            ("frint64x", _) => family::FRINT64X.at(float()?)?,
            ("addg", &[pointer, step]) => {
                return Some((ADDG, [pointer, zero, step].into_iter().collect()));
            }
            ("ldg", &[pointer, address]) => {
                return Some((LDG, [pointer, address, zero].into_iter().collect()));
            }
            ("stg", &[tagged, address]) => {
                return Some((STG, [tagged, address, zero].into_iter().collect()));
            }
            ("prefetch", &[address, is_write, level, is_stream, is_data]) => {
                let [is_write, level, is_stream, is_data] = [is_write, level, is_stream, is_data]
                    .map(|it| self.editor.as_number(it).filter(|it| (0..4).contains(it)));
                let operation =
                    self.number(is_write? << 4 | (1 - is_data?) << 3 | level? << 1 | is_stream?);
                return Some((PRFM, [operation, address, zero].into_iter().collect()));
            }
            _ => return None,
        };
        Some((op, args.into()))
    }

    fn of_frame(&mut self, name: &str, results: &[Type]) -> Option<Value> {
        match (name, results) {
            // The frame pointer points at the caller's, and the return address follows that.
            ("addressofreturnaddress", [Type::PTR]) => {
                let frame = self.editor.emit(Op::FrameAddress, &[], Type::PTR);
                Some(self.editor.offset(frame, 8))
            }
            ("sponentry", [Type::PTR]) => {
                let function = self.editor.function_mut();
                let slot = function
                    .add_slot(SlotData::new(0, Align::of(16)).with_kind(SlotKind::Incoming));
                Some(function.slot_address(slot, 0))
            }
            _ => None,
        }
    }

    /// Reads or writes the system register `name`, if there is one.
    pub(super) fn system_register(
        &mut self,
        name: &str,
        args: &[Value],
        results: &[Type],
    ) -> Option<Values> {
        let register = SystemRegister::named(name)?;
        let number = self.number(register.value().into());
        let (op, inputs): (_, &[Value]) = match (args, results) {
            ([], [Type::I64]) => (MRS, &[number]),
            (&[value], []) if self.editor.ty(value) == Type::I64 => match register {
                _ if Some(register) == SystemRegister::named("nzcv") => (MSR_NZCV, &[value]),
                _ => (MSR, &[number, value]),
            },
            _ => return None,
        };
        Some(self.emit(op, Effects::all(), inputs, results))
    }
}
