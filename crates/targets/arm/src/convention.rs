//! The procedure call standard, AAPCS: with floats in VFP registers, and its base form without.

use std::borrow::Cow;

use tombolo_arm_isa::reg::{self, FP_NZCV, GE, LR, NZCV, R0, R1, R2, R3, R12, units};
use tombolo_ir::{Access, Align, Op, Param, Passing, Signature, Type, Value};
use tombolo_isel::{CallingConvention, Location, Piece, Placement, Source};
use tombolo_opt::Editor;
use tombolo_target::{Reg, RegSet};

const WORD: u32 = 4;
const GENERAL: &[Reg] = &[R0, R1, R2, R3];

/// The names of the two conventions. Variadic functions always have the first.
const BASE: &str = "aapcs";
const VFP: &str = "aapcs-vfp";
/// The base convention for a routine whose result comes after one that nobody wants.
const SECOND_RESULT: &str = "aapcs-second-result";

/// libgcc's routines that the run-time ABI has its own for, which never use VFP registers.
const ROUTINES: [(&str, &str, &str); 15] = [
    ("__divdi3", "__aeabi_ldivmod", BASE),
    ("__udivdi3", "__aeabi_uldivmod", BASE),
    ("__moddi3", "__aeabi_ldivmod", SECOND_RESULT),
    ("__umoddi3", "__aeabi_uldivmod", SECOND_RESULT),
    ("__floatdisf", "__aeabi_l2f", BASE),
    ("__floatdidf", "__aeabi_l2d", BASE),
    ("__floatundisf", "__aeabi_ul2f", BASE),
    ("__floatundidf", "__aeabi_ul2d", BASE),
    ("__fixsfdi", "__aeabi_f2lz", BASE),
    ("__fixdfdi", "__aeabi_d2lz", BASE),
    ("__fixunssfdi", "__aeabi_f2ulz", BASE),
    ("__fixunsdfdi", "__aeabi_d2ulz", BASE),
    ("__extendhfsf2", "__gnu_h2f_ieee", BASE),
    ("__truncsfhf2", "__gnu_f2h_ieee", BASE),
    ("__truncdfhf2", "__gnu_d2h_ieee", BASE),
];

/// ARM's [`CallingConvention`].
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Convention;

/// Hands out the registers and the stack, in the order of the arguments or of the results.
#[derive(Clone)]
struct Places {
    has_floats: bool,
    /// The number of the next general register.
    general: u32,
    /// A bit for each of S0 to S15 that is free. A later float fills the gap before a double.
    singles: u32,
    stack: u32,
}

/// How many S registers a `ty` takes, if it travels in them.
fn singles_for(ty: Type) -> Option<u32> {
    match ty.bits_with(32) {
        _ if ty.is_vector() && ty.lane() == Type::I1 => Some(4),
        bits if ty.is_vector() || ty.is_float() && bits <= 64 => Some(bits.div_ceil(32)),
        _ => None,
    }
}

/// The bytes that an argument takes before padding, and their alignment.
fn size_of(param: Param) -> (u32, u32) {
    let (size, align) = match param.passing() {
        Passing::ByValue(aggregate) => (aggregate.size(), aggregate.align().bytes()),
        _ => {
            let size = param.ty().bits_with(32).div_ceil(32) * WORD;
            (size, size)
        }
    };
    (size, align.clamp(WORD, 2 * WORD))
}

/// The runs of parameters or results that are one in C's terms, each with the index of its first.
fn groups(params: &[Param]) -> impl Iterator<Item = (usize, &[Param])> {
    let groups = params.chunk_by(|_, next| next.passing() == Passing::Joined);
    groups.scan(0, |next, group| Some((std::mem::replace(next, *next + group.len()), group)))
}

impl Places {
    fn new(signature: &Signature) -> Self {
        let has_floats = signature.named_params().is_none()
            && signature.convention().is_none_or(|name| name == VFP);
        Self { has_floats, general: 0, singles: 0xffff, stack: 0 }
    }

    /// The type and the number of the members of an argument that belongs in VFP registers.
    fn floats(&self, group: &[Param]) -> Option<(Type, u32)> {
        let (ty, count) = match group[0].passing() {
            Passing::ByValue(aggregate) | Passing::ResultPlace(aggregate) => {
                let element = aggregate.float_element()?;
                (element, aggregate.size() / (element.bits() / 8))
            }
            _ => (group[0].ty(), group.len() as u32),
        };
        let width = singles_for(ty).filter(|_| self.has_floats && (1..=4).contains(&count))?;
        group[1..].iter().all(|it| singles_for(it.ty()) == Some(width)).then_some((ty, count))
    }

    /// Takes the first run of `count` free registers for a `ty`.
    fn take_floats(&mut self, ty: Type, count: u32) -> Option<impl Iterator<Item = Reg> + use<>> {
        let width = singles_for(ty)?;
        let run = (1 << (width * count)) - 1;
        let first = (0..16).step_by(width as usize).find(|at| self.singles >> at & run == run)?;
        self.singles &= !(run << first);
        let name = [reg::s, reg::d, reg::q][width.ilog2() as usize];
        Some((0..count).map(move |index| name((first / width + index) as usize)))
    }

    fn argument(&mut self, first: usize, group: &[Param], placement: &mut Placement) {
        let source = |index: usize| match group[index].passing() {
            Passing::ByValue(_) => Source::Pointee(first + index),
            _ => Source::Param(first + index),
        };
        let Some((ty, count)) = self.floats(group) else {
            for (index, &param) in group.iter().enumerate() {
                match group.len() {
                    1 => self.in_words(source(index), param, placement),
                    _ => self.argument(first + index, &[param], placement),
                }
            }
            return;
        };
        let Some(registers) = self.take_floats(ty, count) else {
            self.singles = 0;
            for (index, &param) in group.iter().enumerate() {
                self.on_stack(source(index), 0, size_of(param), placement);
            }
            return;
        };
        let size = ty.bits_with(32).div_ceil(8);
        for (index, register) in registers.enumerate() {
            let (source, offset, ty) = match source(0) {
                pointee @ Source::Pointee(_) => (pointee, index as u32 * size, ty),
                _ => (source(index), 0, group[index].ty()),
            };
            placement.arg(Piece::new(source, offset, size, Location::Whole(register, ty)));
        }
    }

    /// Puts an argument in general registers, as far as they go. Only the first argument on the
    /// stack may start in them.
    fn in_words(&mut self, source: Source, param: Param, placement: &mut Placement) {
        let (size, align) = size_of(param);
        self.general = self.general.next_multiple_of(align / WORD);
        let free = &GENERAL[self.general as usize..];
        let mut offset = 0;
        if self.stack == 0 || size <= WORD * free.len() as u32 {
            for &register in free.iter().take(size.div_ceil(WORD) as usize) {
                let location = Location::Register(register);
                placement.arg(Piece::new(source, offset, WORD.min(size - offset), location));
                (offset, self.general) = (offset + WORD, self.general + 1);
            }
        }
        if offset < size {
            self.general = GENERAL.len() as u32;
            self.on_stack(source, offset, (size, align), placement);
        }
    }

    /// Puts all but the first `offset` bytes of an argument on the stack.
    fn on_stack(
        &mut self,
        source: Source,
        offset: u32,
        (size, align): (u32, u32),
        placement: &mut Placement,
    ) {
        let step =
            if offset > 0 && matches!(source, Source::Param(_)) { WORD } else { size - offset };
        self.stack = self.stack.checked_next_multiple_of(align).unwrap_or(u32::MAX);
        for at in (offset..size).step_by(step as usize) {
            placement.arg(Piece::new(source, at, step, Location::Stack(self.stack)));
            self.stack = self.stack.saturating_add(step.div_ceil(WORD).saturating_mul(WORD));
        }
    }

    /// Has the aggregate that `param` is the place for come back in registers, if it does.
    fn aggregate_result(&self, param: Param, placement: &mut Placement) -> Option<()> {
        let Passing::ResultPlace(aggregate) = param.passing() else { return None };
        let mut add = |offset, size, location| {
            placement.result(Piece::new(Source::Pointee(0), offset, size, location));
        };
        match self.floats(&[param]) {
            _ if aggregate.is_irregular() => None,
            Some((ty, count)) => {
                let (size, registers) = (ty.bits() / 8, self.clone().take_floats(ty, count)?);
                (0..)
                    .zip(registers)
                    .for_each(|(at, reg)| add(at * size, size, Location::Whole(reg, ty)));
                Some(())
            }
            None => (1..=WORD)
                .contains(&aggregate.size())
                .then(|| add(0, aggregate.size(), Location::Register(R0))),
        }
    }

    /// Places all results, unless the registers are too few.
    fn results(signature: &Signature, placement: &mut Placement) -> Option<()> {
        let mut places = Self::new(signature);
        let skipped = if signature.convention() == Some(SECOND_RESULT) { 2 } else { 0 };
        let mut general = GENERAL[skipped..].iter();
        for (index, &result) in signature.results().iter().enumerate() {
            let (source, ty) = (Source::Result(index), result.ty());
            if places.floats(&[result]).is_some() {
                let location = Location::Whole(places.take_floats(ty, 1)?.next()?, ty);
                placement.result(Piece::new(source, 0, ty.bits_with(32).div_ceil(8), location));
                continue;
            }
            for offset in (0..size_of(result).0).step_by(WORD as usize) {
                placement.result(Piece::new(
                    source,
                    offset,
                    WORD,
                    Location::Register(*general.next()?),
                ));
            }
        }
        Some(())
    }
}

impl CallingConvention for Convention {
    fn place(&self, signature: &Signature) -> Placement {
        let (mut places, mut placement) = (Places::new(signature), Placement::default());
        for (first, group) in groups(signature.params()) {
            if !matches!(group[0].passing(), Passing::ResultPlace(_)) {
                places.argument(first, group, &mut placement);
            } else if places.aggregate_result(group[0], &mut placement).is_none() {
                places.in_words(Source::Param(first), group[0], &mut placement);
            }
        }
        placement.stack_bytes(places.stack);
        if signature.named_params().is_some() {
            placement.unnamed_registers(&GENERAL[places.general as usize..]);
        }
        Places::results(signature, &mut placement).expect("results that fit in registers");
        placement
    }

    fn knows(&self, name: &str) -> bool {
        matches!(name, BASE | VFP | SECOND_RESULT)
    }

    fn result_words(&self) -> u32 {
        GENERAL.len() as u32
    }

    fn returns_in_registers(&self, signature: &Signature) -> bool {
        Places::results(signature, &mut Placement::default()).is_some()
    }

    fn clobbers(&self, _signature: &Signature) -> RegSet {
        const CLOBBERS: RegSet = {
            let others = [R12, LR, NZCV, reg::Q, GE, FP_NZCV];
            let (mut set, mut index) = (RegSet::range(0, 4), 0);
            while index < 16 {
                let quad = if index < 4 || index >= 8 { index } else { 0 };
                set = set.union(units(reg::q(quad))).union(units(others[index % others.len()]));
                index += 1;
            }
            set
        };
        CLOBBERS
    }

    fn routine<'n>(&self, name: &'n str, signature: Signature) -> (Cow<'n, str>, Signature) {
        match ROUTINES.iter().find(|routine| routine.0 == name) {
            Some(&(_, own, convention)) => (own.into(), signature.with_convention(convention)),
            None => (name.into(), signature),
        }
    }

    fn next_unnamed(
        &self,
        editor: &mut Editor<'_>,
        _own: &Signature,
        list: Value,
        param: Param,
    ) -> Value {
        let ((size, align), access) = (size_of(param), Access::new(Align::of(WORD.into())));
        let mut address = editor.load(Type::PTR, list, 0, access);
        if align > WORD {
            let bits = editor.emit(Op::PtrToInt, &[address], Type::I32);
            let gap = editor.with_number(Op::And, bits, WORD.into());
            address = editor.binary(Op::Offset, address, gap);
        }
        let next = editor.offset(address, size.div_ceil(WORD).wrapping_mul(WORD) as i32);
        editor.store(next, list, 0, access);
        address
    }
}
