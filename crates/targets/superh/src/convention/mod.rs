//! GCC's calling conventions for SuperH: its own, and the one that it offers as Renesas's.
//!
//! docs/superh.md gives the rules. They all follow from how GCC sees a type: as an integer, as a
//! real or complex float, or as a block of bytes.

mod arguments;
mod results;
mod unnamed;

use std::borrow::Cow;

use tombolo_ir::{Function, FunctionAttributes, Param, Passing, Signature, Type, Value};
use tombolo_isel::{CallingConvention, Error, Location, Piece, Placement, Source, Unnamed};
use tombolo_opt::Editor;
use tombolo_superh_isa::reg::*;
use tombolo_superh_isa::{FpuMode, Variant};
use tombolo_target::{ByteOrder, Reg, RegSet};

use self::arguments::Arguments;
use crate::frame::attribute;

const WORD: u32 = 4;

/// The names of the two conventions. One or the other is the default.
const RENESAS: &str = "renesas";
const GNU: &str = "gnu";

const MAC: RegSet = units(MACH).union(units(MACL));
const LOW_REGISTERS: RegSet = RegSet::range(R0.index(), 8);

/// GCC's calling convention for one variant.
#[derive(Clone, Copy, Debug)]
pub struct Convention {
    variant: Variant,
}

/// A value that GCC takes for one float, or for the two of a complex number.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Floats {
    element: Type,
    count: u32,
}

impl Floats {
    fn of(param: Param) -> Option<Self> {
        let floats = match param.passing() {
            Passing::ByValue(aggregate) | Passing::ResultPlace(aggregate) => {
                let count = if aggregate.is_complex() { 2 } else { 1 };
                let element =
                    aggregate.float_element().filter(|_| aggregate.align().bytes() >= WORD)?;
                (8 * aggregate.size() == count * element.bits())
                    .then_some(Self { element, count })?
            }
            _ => Self { element: param.ty(), count: 1 },
        };
        matches!(floats.element, Type::F32 | Type::F64).then_some(floats)
    }

    /// How many single-precision registers each takes.
    fn width(self) -> u32 {
        self.element.bits() / 32
    }

    /// Member `index`, in the registers from FR`number` on.
    fn piece(self, source: Source, index: u32, number: u32) -> Piece {
        let register = match self.element {
            Type::F32 => FR0.index() + number as usize,
            _ => DR0.index() + number as usize / 2,
        };
        let size = WORD * self.width();
        Piece::new(source, index * size, size, Location::Whole(Reg::at(register), self.element))
    }
}

impl Convention {
    /// The convention of `variant`.
    pub fn new(variant: Variant) -> Self {
        Self { variant }
    }

    fn is_big_endian(&self) -> bool {
        self.variant.byte_order() == ByteOrder::Big
    }

    fn has_fpu(&self) -> bool {
        self.variant.fpu_mode() != FpuMode::Soft
    }

    fn has_double(&self) -> bool {
        matches!(self.variant.fpu_mode(), FpuMode::Single | FpuMode::Double)
    }

    fn is_renesas(&self, signature: &Signature) -> bool {
        signature.convention().map_or(self.variant.is_renesas(), |name| name == RENESAS)
    }

    /// The floats of an argument that belongs in the FPU's registers.
    fn float_argument(&self, param: Param) -> Option<Floats> {
        let is_lone_single = |floats: &Floats| floats.count == 1 && floats.element == Type::F32;
        Floats::of(param)
            .filter(|floats| self.has_double() || self.has_fpu() && is_lone_single(floats))
    }

    /// The bytes that come before a value in its word. One that is smaller than a word is placed as
    /// an integer would be.
    fn padding_before(&self, size: u32) -> u32 {
        if self.is_big_endian() && size != 0 { WORD.saturating_sub(size) } else { 0 }
    }

    /// The word at `offset` of a value of `size` bytes, in a general register.
    fn in_register(&self, source: Source, offset: u32, size: u32, register: Reg) -> Piece {
        let is_padded_at_end = self.is_big_endian() && size > WORD;
        let location = if is_padded_at_end {
            Location::RegisterTop(register)
        } else {
            Location::Register(register)
        };
        Piece::new(source, offset, WORD.min(size - offset), location)
    }

    fn preserves_mac(&self, signature: &Signature) -> bool {
        self.is_renesas(signature) && self.variant.saves_mac()
    }

    /// What a callee in GCC's own convention may change.
    fn volatile(&self) -> RegSet {
        let float = RegSet::range(FR0.index(), 12) | units(FPUL);
        let others =
            [T, PR, Q, M].into_iter().fold(LOW_REGISTERS | MAC, |all, reg| all | units(reg));
        if self.has_fpu() { others | float } else { others }
    }
}

/// The bytes that an argument takes, before padding.
fn size_of(param: Param) -> u32 {
    match param.passing() {
        Passing::ByValue(aggregate) => aggregate.size(),
        _ => param.ty().bits_with(32).div_ceil(32) * WORD,
    }
}

impl CallingConvention for Convention {
    fn place(&self, signature: &Signature) -> Placement {
        let mut placement = Arguments::of(self, signature).finish();
        self.place_results(signature, &mut placement);
        placement
    }

    fn knows(&self, name: &str) -> bool {
        matches!(name, RENESAS | GNU)
    }

    fn result_words(&self) -> u32 {
        4
    }

    fn clobbers(&self, signature: &Signature) -> RegSet {
        let mut clobbers = self.volatile();
        if self.preserves_mac(signature) {
            clobbers = clobbers - MAC;
        }
        // Such a callee may return in either precision.
        if self.is_renesas(signature) && self.has_double() {
            clobbers |= units(FPSCR);
        }
        clobbers
    }

    fn preserves(&self, function: &Function) -> Result<RegSet, Error> {
        let is_handler = function.attributes().contains(FunctionAttributes::INTERRUPT);
        for (key, _) in function.target_attributes() {
            if !attribute::ALL.contains(&key) {
                return Err(Error::unsupported(format!("the attribute `{key}`")));
            } else if !is_handler {
                return Err(Error::unsupported(format!("`{key}` outside an interrupt handler")));
            }
        }
        let has = |key| function.target_attribute(key).is_some();
        // The return from an interrupt restores the status register.
        let everything = self.volatile() - units(SR);
        Ok(match () {
            () if !is_handler || has(attribute::TRAPA_HANDLER) => {
                if self.preserves_mac(function.signature()) { MAC } else { RegSet::EMPTY }
            }
            // From SH-3 on, a handler has a bank of these to itself.
            () if has(attribute::NOSAVE_LOW_REGS) => everything - LOW_REGISTERS,
            () => everything,
        })
    }

    fn routine<'n>(&self, name: &'n str, signature: Signature) -> (Cow<'n, str>, Signature) {
        let is_libgcc = name.starts_with("__") && !name.starts_with("__atomic");
        // Where C's `double` has 32 bits, an `f64` is its `long double`.
        let is_long = self.variant.has_short_double()
            && signature.params().first().is_some_and(|param| param.ty() == Type::F64);
        match () {
            // `-mrenesas` chooses no libgcc of its own.
            () if is_libgcc && self.variant.is_renesas() => {
                (name.into(), signature.with_convention(GNU))
            }
            () if !is_libgcc && is_long => (format!("{name}l").into(), signature),
            () => (name.into(), signature),
        }
    }

    fn list_size(&self, own: &Signature) -> Option<u32> {
        self.has_list_of_areas(own).then_some(unnamed::LIST_SIZE)
    }

    fn start_unnamed(&self, editor: &mut Editor<'_>, list: Value, unnamed: Unnamed<'_>) {
        self.start_list(editor, list, unnamed)
    }

    fn next_unnamed(
        &self,
        editor: &mut Editor<'_>,
        own: &Signature,
        list: Value,
        param: Param,
    ) -> Value {
        self.step_list(editor, own, list, param)
    }
}
