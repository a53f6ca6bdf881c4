//! Reads constants, folding expressions into the forms that a linker can resolve.

use std::borrow::Cow;

use num_bigint::BigInt;
use tombolo_ir::{Op, Symbol, Type};

use crate::context::Context;
use crate::error::{Result, deeper, malformed, too_large, unsupported};
use crate::float::Format;
use crate::lexer::Lexer;
use crate::types::{Shape, Ty};

/// How many indices of one constant address may be expressions. Each makes its tree deeper.
const MAX_UNKNOWN_INDICES: u32 = 4;

/// A scalar or a vector constant.
#[derive(Clone)]
pub(crate) enum Constant {
    /// Bits, sign-extended from the type's width.
    Number(i64),
    /// The limbs of an integer of more than 64 bits, least significant first.
    Wide(Box<[u64]>),
    Undefined,
    /// The lanes of a vector. One of all zeros may be a `Number` instead.
    Lanes(Box<[Constant]>),
    /// A symbol plus an offset, as a pointer or as an integer of the same width.
    Address(Symbol, i64),
    /// `to - from + addend`, as an integer no wider than a pointer.
    Distance {
        to: Symbol,
        from: Symbol,
        addend: i32,
    },
    /// What did not fold, so that only instructions can compute it.
    Operation(Op, Box<[(Type, Constant)]>),
}

/// A part of a constant of any type.
pub(crate) enum Piece<'a> {
    Scalar(Type, Constant),
    Bytes(Cow<'a, [u8]>),
    Zeros(Ty),
    Undefined(Ty),
}

/// A piece, with its offset in memory and its offset in the text.
pub(crate) type Sink<'s, 'a> = dyn FnMut(&Context<'a>, Piece<'a>, u64, usize) -> Result + 's;

impl<'a> Context<'a> {
    /// Reads a constant of any type, and hands its pieces over in order.
    pub(crate) fn pieces(
        &mut self,
        ty: Ty,
        offset: u64,
        input: &mut Lexer<'a>,
        sink: &mut Sink<'_, 'a>,
    ) -> Result {
        let at = input.at();
        let piece = match (ty, self.types.shape(ty)) {
            (Ty::Scalar(ty), _) => Piece::Scalar(ty, self.constant(ty, input, 0)?),
            _ if input.eat_word("zeroinitializer") => Piece::Zeros(ty),
            _ if input.eat_word("undef") || input.eat_word("poison") => Piece::Undefined(ty),
            (_, Some(&Shape::Array(count, Ty::Scalar(Type::I8)))) if input.eat_word("c") => {
                let bytes = input.string()?;
                if bytes.len() as u64 != count {
                    let length = bytes.len();
                    return malformed(
                        at,
                        format_args!("this string has {length} bytes, not {count}"),
                    );
                }
                Piece::Bytes(bytes)
            }
            (_, Some(Shape::Array(..))) => return self.members(ty, offset, *b"[]", input, sink),
            (_, Some(Shape::Struct { packed: false, .. })) => {
                return self.members(ty, offset, *b"{}", input, sink);
            }
            (_, Some(Shape::Struct { .. })) => {
                input.expect(b'<')?;
                self.members(ty, offset, *b"{}", input, sink)?;
                return input.expect(b'>');
            }
            _ => return self.types.leaves(ty, at).and(malformed(at, "no value has the type void")),
        };
        sink(self, piece, offset, at)
    }

    fn members(
        &mut self,
        ty: Ty,
        offset: u64,
        [open, close]: [u8; 2],
        input: &mut Lexer<'a>,
        sink: &mut Sink<'_, 'a>,
    ) -> Result {
        input.expect(open)?;
        let mut index = 0;
        while let Some((within, member)) = self.types.member(ty, index) {
            if index > 0 {
                input.expect(b',')?;
            }
            let (at, written) = (input.at(), self.types.read(input)?);
            self.types.expect_same(written, member, at)?;
            self.pieces(member, offset.saturating_add(within), input, sink)?;
            index += 1;
        }
        input.expect(close)
    }

    #[inline]
    pub(crate) fn constant(
        &mut self,
        ty: Type,
        input: &mut Lexer<'a>,
        depth: u32,
    ) -> Result<Constant> {
        let start = *input;
        match input.peek() {
            b'0'..=b'9' | b'-' | b'+' if ty.is_float() => float(ty, input),
            b'0'..=b'9' | b'-' if ty.is_int() => match short_integer(input) {
                Some(number) => Ok(Constant::Number(self.types.layout.wrap(ty, number))),
                None => self.long_integer(ty, input),
            },
            b'@' if ty.is_pointer() => Ok(Constant::Address(self.symbol(input)?, 0)),
            b'<' | b's' if ty.is_vector() && !input.is_at_word("sub") => {
                self.lanes(ty, input, depth)
            }
            _ => match input.take_word() {
                b"null" if ty.is_pointer() => Ok(Constant::Number(0)),
                b"true" if ty == Type::I1 => Ok(Constant::Number(-1)),
                b"false" if ty == Type::I1 => Ok(Constant::Number(0)),
                b"zeroinitializer" => Ok(Constant::Number(0)),
                b"undef" | b"poison" => Ok(Constant::Undefined),
                word => self.expression(word, ty, start, input, deeper(depth, start.at())?),
            },
        }
    }

    /// Reads `<i8 1, i8 2>` or `splat (i8 1)`.
    fn lanes(&mut self, ty: Type, input: &mut Lexer<'a>, depth: u32) -> Result<Constant> {
        let (depth, is_splat) = (deeper(depth, input.at())?, input.eat_word("splat"));
        let mut lanes = Vec::new();
        for index in 0..if is_splat { 1 } else { ty.lanes() } {
            input.expect(if index > 0 {
                b','
            } else if is_splat {
                b'('
            } else {
                b'<'
            })?;
            let (at, (written, lane)) = (input.at(), self.typed_constant(input, depth)?);
            self.types.expect_same(Ty::Scalar(written), Ty::Scalar(ty.lane()), at)?;
            if is_splat && matches!(lane, Constant::Operation(..)) {
                return unsupported(at, "`splat` of such an expression");
            }
            lanes.push(lane);
        }
        input.expect(if is_splat { b')' } else { b'>' })?;
        lanes.resize(ty.lanes() as usize, lanes[0].clone());
        Ok(Constant::Lanes(lanes.into()))
    }

    fn long_integer(&self, ty: Type, input: &mut Lexer<'a>) -> Result<Constant> {
        let (start, digits) = (*input, input.take_word());
        if digits.len() > Type::MAX_INT_BITS as usize {
            return too_large(start.at(), "this number");
        }
        let Some(number) = BigInt::parse_bytes(digits, 10) else {
            return start.expected("an integer");
        };
        let limb = |index| u64::try_from((&number >> (64 * index)) & BigInt::from(u64::MAX));
        let limbs: Box<[u64]> = (0..ty.bits().div_ceil(64)).flat_map(limb).collect();
        Ok(match *limbs {
            [only] => Constant::Number(self.types.layout.wrap(ty, only as i64)),
            _ => Constant::Wide(limbs),
        })
    }

    fn typed_constant(&mut self, input: &mut Lexer<'a>, depth: u32) -> Result<(Type, Constant)> {
        let ty = self.types.read_scalar(input)?;
        Ok((ty, self.constant(ty, input, depth)?))
    }

    /// Reads the constant expression that starts with `word`, which has been taken.
    pub(crate) fn expression(
        &mut self,
        word: &[u8],
        ty: Type,
        start: Lexer<'a>,
        input: &mut Lexer<'a>,
        depth: u32,
    ) -> Result<Constant> {
        let (found, constant) = if word == b"getelementptr" {
            (Type::PTR, self.element_address(input, depth)?)
        } else if word == b"blockaddress" {
            input.expect(b'(')?;
            let function = self.symbol(input)?;
            input.expect(b',')?;
            (Type::PTR, Constant::Address(self.label(function, input)?, 0))
        } else if let Some(op) = conversion(word) {
            input.expect(b'(')?;
            let operand = self.typed_constant(input, depth)?;
            input.expect_word("to")?;
            let to = self.types.read_scalar(input)?;
            (to, self.fold_conversion(op, operand, to))
        } else if let Some(op) = integer_operation(word) {
            while input.eat_word("nuw") || input.eat_word("nsw") {}
            input.expect(b'(')?;
            let left = self.typed_constant(input, depth)?;
            input.expect(b',')?;
            let right = self.typed_constant(input, depth)?;
            self.types.expect_same(Ty::Scalar(right.0), Ty::Scalar(left.0), start.at())?;
            (left.0, self.fold(op, left, right))
        } else if matches!(
            word,
            b"addrspacecast" | b"dso_local_equivalent" | b"no_cfi" | b"ptrauth"
        ) {
            return unsupported(start.at(), format_args!("the constant `{}`", start.spelling()));
        } else {
            return start
                .expected(&format!("a value of type {}", self.types.spelling(Ty::Scalar(ty))));
        };
        input.expect(b')')?;
        self.types.expect_same(Ty::Scalar(found), Ty::Scalar(ty), start.at())?;
        Ok(constant)
    }

    fn element_address(&mut self, input: &mut Lexer<'a>, depth: u32) -> Result<Constant> {
        skip_address_flags(input);
        if input.eat_word("inrange") {
            input.skip()?;
        }
        input.expect(b'(')?;
        let mut ty = self.types.read(input)?;
        input.expect(b',')?;
        input.expect_word("ptr")?;
        let mut address = self.constant(Type::PTR, input, depth)?;
        let (word, mut is_first) = (self.types.layout.word, true);
        let (mut bytes, mut unknowns) = (0_i64, 0);
        while input.eat(b',') {
            let (at, (from, index)) = (input.at(), self.typed_constant(input, depth)?);
            let known = if let Constant::Number(index) = index { Some(index) } else { None };
            let (factor, addend) =
                self.types.step(&mut ty, std::mem::take(&mut is_first), known, at)?;
            bytes =
                bytes.wrapping_add(known.unwrap_or(0).wrapping_mul(factor)).wrapping_add(addend);
            if known.is_none() {
                unknowns += 1;
                if unknowns > MAX_UNKNOWN_INDICES {
                    return too_large(at, "this constant expression");
                }
                let resize = if from.bits() < word.bits() { Op::SExt } else { Op::Trunc };
                let index = self.fold_conversion(resize, (from, index), word);
                let distance = self.fold(Op::Mul, (word, index), (word, Constant::Number(factor)));
                address = self.fold(Op::Offset, (Type::PTR, address), (word, distance));
            }
        }
        Ok(self.fold(Op::Offset, (Type::PTR, address), (word, Constant::Number(bytes))))
    }

    fn fold_conversion(&self, op: Op, (from, operand): (Type, Constant), to: Type) -> Constant {
        let layout = &self.types.layout;
        let (from_bits, to_bits) =
            (from.bits_with(layout.word.bits()), to.bits_with(layout.word.bits()));
        let keeps_bits = matches!(op, Op::Trunc | Op::Bitcast | Op::PtrToInt | Op::IntToPtr);
        match operand {
            _ if from == to && keeps_bits => operand,
            _ if !keeps_bits || from.is_vector() || to.is_vector() => {
                Constant::Operation(op, [(from, operand)].into())
            }
            Constant::Number(number) if to_bits <= from_bits => {
                Constant::Number(layout.wrap(to, number))
            }
            Constant::Number(number) if from_bits < 64 => {
                Constant::Number(number & ((1 << from_bits) - 1))
            }
            Constant::Address(..) if to_bits == from_bits && !to.is_float() => operand,
            Constant::Distance { .. } if op == Op::Trunc && to.is_int() && to_bits < from_bits => {
                operand
            }
            _ => Constant::Operation(op, [(from, operand)].into()),
        }
    }

    fn fold(&self, op: Op, left: (Type, Constant), right: (Type, Constant)) -> Constant {
        use Constant::{Address, Distance, Number};
        let wrap = |number| self.types.layout.wrap(left.0, number);
        let sum =
            |a: i64, b| wrap(if op == Op::Sub { a.wrapping_sub(b) } else { a.wrapping_add(b) });
        let distance =
            |to, from, addend: i64| Some(Distance { to, from, addend: addend.try_into().ok()? });
        let is_sum = matches!(op, Op::Add | Op::Sub | Op::Offset);
        let folded = match (&left.1, &right.1) {
            _ if left.0.bits() > 64 || left.0.is_float() || left.0.is_vector() => None,
            (&Number(a), &Number(b)) if is_sum => Some(Number(sum(a, b))),
            (&Number(a), &Number(b)) if op == Op::Mul => Some(Number(wrap(a.wrapping_mul(b)))),
            (&Address(symbol, a), &Number(b)) if is_sum => Some(Address(symbol, sum(a, b))),
            (&Number(a), &Address(symbol, b)) if op == Op::Add => Some(Address(symbol, sum(a, b))),
            (&Address(to, a), &Address(from, b)) if op == Op::Sub && to == from => {
                Some(Number(sum(a, b)))
            }
            (&Address(to, a), &Address(from, b)) if op == Op::Sub => distance(to, from, sum(a, b)),
            (&Distance { to, from, addend }, &Number(b)) if is_sum => {
                distance(to, from, sum(addend.into(), b))
            }
            (_, Number(0)) if is_sum => return left.1,
            (_, Number(1)) if op == Op::Mul => return left.1,
            _ => None,
        };
        folded.unwrap_or_else(|| Constant::Operation(op, [left, right].into()))
    }
}

/// Takes an integer literal that fits an `i64`.
#[inline(always)]
pub(crate) fn short_integer(input: &mut Lexer<'_>) -> Option<i64> {
    let is_negative = input.peek() == b'-';
    let Some(magnitude) = input.eat_short_number(is_negative.into()) else {
        return input.eat_long_number();
    };
    Some(if is_negative { -(magnitude as i64) } else { magnitude as i64 })
}

/// A float is written as a double, in decimal or as hexadecimal bits, or as its own bits after a
/// letter. Those of `fp128` start with the low half.
fn float(ty: Type, input: &mut Lexer<'_>) -> Result<Constant> {
    let start = *input;
    let text = std::str::from_utf8(input.take_float()).unwrap_or_default();
    let own = |prefix| u128::from_str_radix(text.strip_prefix(prefix)?, 16).ok();
    let double = || match text.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).ok(),
        None => text.parse().ok().map(f64::to_bits),
    };
    let bits = match ty {
        Type::F128 if let Some(bits) = own("0xL") => {
            return Ok(Constant::Wide([(bits >> 64) as u64, bits as u64].into()));
        }
        Type::F16 if let Some(bits @ ..=0xffff) = own("0xH") => Some(bits as u64),
        Type::F64 if let Some(bits) = double() => Some(bits),
        Type::F16 | Type::F32 if let Some(bits) = double() => {
            Format::of(ty).and_then(|format| format.narrow(bits))
        }
        _ => return start.expected("a floating-point number"),
    };
    let unused = 64 - ty.bits();
    match bits {
        Some(bits) => Ok(Constant::Number((bits as i64) << unused >> unused)),
        None => malformed(start.at(), "no float of this type has exactly this value"),
    }
}

#[inline(always)]
pub(crate) fn skip_address_flags(input: &mut Lexer<'_>) {
    while input.eat_word("inbounds") || input.eat_word("nuw") || input.eat_word("nusw") {}
}

#[inline]
pub(crate) fn conversion(word: &[u8]) -> Option<Op> {
    Some(match word {
        b"zext" => Op::ZExt,
        b"sext" => Op::SExt,
        b"trunc" => Op::Trunc,
        b"ptrtoint" | b"ptrtoaddr" => Op::PtrToInt,
        b"inttoptr" => Op::IntToPtr,
        b"bitcast" => Op::Bitcast,
        b"fptrunc" | b"fpext" => Op::FConvert,
        b"sitofp" => Op::SToF,
        b"uitofp" => Op::UToF,
        b"fptosi" => Op::FToS,
        b"fptoui" => Op::FToU,
        _ => return None,
    })
}

#[inline]
pub(crate) fn integer_operation(word: &[u8]) -> Option<Op> {
    Some(match word {
        b"add" => Op::Add,
        b"sub" => Op::Sub,
        b"mul" => Op::Mul,
        b"and" => Op::And,
        b"or" => Op::Or,
        b"xor" => Op::Xor,
        b"shl" => Op::Shl,
        b"lshr" => Op::LShr,
        b"ashr" => Op::AShr,
        b"sdiv" => Op::SDiv,
        b"udiv" => Op::UDiv,
        b"srem" => Op::SRem,
        b"urem" => Op::URem,
        _ => return None,
    })
}
