//! Reads global variables, aliases, and the lists that LLVM keeps in variables of its own.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use tombolo_ir::{Data, DataItem, Initializer, Op, Symbol, Type};
use tombolo_target::ByteOrder;

use crate::attributes::function_traits;
use crate::constant::{Constant, Piece};
use crate::context::{Context, Prefix};
use crate::error::{Result, malformed, too_large, unsupported};
use crate::layout::Layout;
use crate::lexer::{Lexer, Name};
use crate::outline::Entity;

const ANNOTATIONS: &[u8] = b"llvm.global.annotations";

impl<'a> Context<'a> {
    pub(crate) fn variables(&mut self) -> Result {
        let mut lists = Vec::new();
        let outline = Arc::clone(&self.outline);
        for entity in &outline.variables {
            match self.symbol_of(entity) {
                Some(symbol) => self.variable(symbol, entity)?,
                None => lists.push(entity),
            }
        }
        lists.into_iter().try_for_each(|entity| self.special_list(entity))
    }

    fn variable(&mut self, symbol: Symbol, entity: &Entity<'a>) -> Result {
        let mut input = entity.input;
        let prefix = self.prefix(symbol, &mut input)?;
        if input.eat_word("alias") {
            self.alias(symbol, &mut input)?;
        } else {
            self.storage(symbol, prefix, entity, &mut input)?;
        }
        entity.expect_end(&input)
    }

    fn alias(&mut self, symbol: Symbol, input: &mut Lexer<'a>) -> Result {
        self.types.read(input)?;
        if input.peek() == b'(' {
            input.skip()?;
        }
        input.expect(b',')?;
        let start = *input;
        let address = match input.take_word() {
            b"ptr" => self.constant(Type::PTR, input, 0)?,
            word => self.expression(word, Type::PTR, start, input, 0)?,
        };
        let Constant::Address(target, offset) = address else {
            return unsupported(start.at(), "an alias for anything but a symbol and an offset");
        };
        self.module.add_alias(symbol, target, offset);
        Ok(())
    }

    fn storage(
        &mut self,
        symbol: Symbol,
        prefix: Prefix,
        entity: &Entity<'a>,
        input: &mut Lexer<'a>,
    ) -> Result {
        let is_constant = input.eat_word("constant");
        if !is_constant && !input.eat_word("global") {
            return input.expected("`global`, `constant` or `alias`");
        }
        let (at, ty) = (input.at(), self.types.read(input)?);
        self.module.symbols_mut()[symbol].align = self.types.align(ty);
        let mut items = Items::default();
        if !prefix.is_declaration {
            let size = self.types.size(ty, at)?;
            if size > i32::MAX as u64 {
                return too_large(
                    entity.name_at,
                    format_args!("{}, at 2 GiB or more,", entity.spelling()),
                );
            }
            let preferred = self.types.layout.preferred_align(size, self.types.shape(ty).is_some());
            self.module.symbols_mut()[symbol].align = preferred.max(self.types.align(ty));
            self.pieces(ty, 0, input, &mut |context, piece, offset, at| {
                items.add(&context.types.layout, piece, offset, at)
            })?;
            items.pad_to(size);
        }
        while input.eat(b',') {
            if !self.clause(symbol, input)? {
                return input.expected("`align`, `section`, `comdat` or metadata");
            }
        }
        function_traits(input, &self.outline.attribute_groups)?;

        let properties = &mut self.module.symbols_mut()[symbol];
        // The text of an annotation, which is ordinary data here.
        properties.section.take_if(|name| name == "llvm.metadata");
        if !prefix.is_declaration && !prefix.is_copy {
            properties.mergeable =
                is_constant && prefix.has_unnamed_address && properties.section.is_none();
            let data = Data::new(symbol, items.finish());
            self.module.add_data(if is_constant { data.read_only() } else { data });
        }
        Ok(())
    }

    /// Reads `@llvm.global_ctors` and its like.
    fn special_list(&mut self, entity: &Entity<'a>) -> Result {
        let name = if let Name::Text(name) = &entity.name { &name[..] } else { &[] };
        let initializer: Option<fn(_, _) -> _> = match name {
            b"llvm.global_ctors" => Some(Initializer::Constructor),
            b"llvm.global_dtors" => Some(Initializer::Destructor),
            b"llvm.used" | b"llvm.compiler.used" | ANNOTATIONS => None,
            _ => return unsupported(entity.name_at, entity.spelling()),
        };
        let mut input = entity.input;
        input.expect_word("appending")?;
        input.take_word();
        let ty = self.types.read(&mut input)?;

        // Each symbol with the priority before it, which a third field of an entry lacks.
        let (mut entries, mut priority) = (Vec::new(), None);
        self.pieces(ty, 0, &mut input, &mut |_, piece, _, at| {
            match piece {
                Piece::Scalar(Type::I32, Constant::Number(number)) => {
                    priority = Some(u16::try_from(number).unwrap_or(u16::MAX));
                }
                Piece::Scalar(_, Constant::Address(symbol, 0)) => {
                    entries.push((symbol, priority.take()))
                }
                Piece::Scalar(_, Constant::Number(0)) | Piece::Zeros(_) => priority = None,
                _ => return malformed(at, "expected a priority or a symbol"),
            }
            Ok(())
        })?;
        if name == ANNOTATIONS {
            return self.annotate(&entries, entity.name_at);
        }
        for (symbol, priority) in entries {
            match initializer.zip(priority) {
                Some((make, priority)) => self.module.add_initializer(make(symbol, priority)),
                None => self.module.symbols_mut()[symbol].used = true,
            }
        }
        Ok(())
    }

    /// Each annotated symbol is followed by its text. Only that of an interrupt handler matters.
    fn annotate(&mut self, entries: &[(Symbol, Option<u16>)], at: usize) -> Result {
        let texts = |wanted: &[u8]| -> FxHashSet<_> {
            let holds =
                |data: &&Data| matches!(data.items(), [DataItem::Bytes(it)] if **it == *wanted);
            self.module.data().iter().filter(holds).map(Data::symbol).collect()
        };
        let (handlers, refused) = (texts(b"interrupt_handler\0"), texts(b"nosave_low_regs\0"));
        for pair in entries.windows(2) {
            if handlers.contains(&pair[1].0) {
                self.interrupt_handlers.insert(pair[0].0);
            } else if refused.contains(&pair[1].0) {
                return unsupported(at, "`nosave_low_regs` as an annotation");
            }
        }
        Ok(())
    }
}

/// The contents of a variable so far, with neighbouring bytes and zeros joined.
#[derive(Default)]
struct Items {
    items: Vec<DataItem>,
    /// Bytes that come after `items`.
    bytes: Vec<u8>,
    size: u64,
}

impl Items {
    fn add(&mut self, layout: &Layout, piece: Piece<'_>, offset: u64, at: usize) -> Result {
        let (ty, constant) = match piece {
            Piece::Zeros(_) | Piece::Undefined(_) | Piece::Scalar(_, Constant::Undefined) => {
                return Ok(());
            }
            Piece::Bytes(bytes) => {
                self.add_bytes(offset, &bytes);
                return Ok(());
            }
            Piece::Scalar(ty, constant) => (ty, constant),
        };
        let (size, word_size) = (layout.store_size(ty), layout.store_size(layout.word));
        let is_whole = ty.is_pointer() || matches!(ty.bits(), 8 | 16 | 32 | 64);
        let (offset, item) = match constant {
            Constant::Number(0) if size > 1 || self.bytes.is_empty() => return Ok(()),
            Constant::Number(number) if is_whole && size > 1 => {
                (offset, DataItem::Number { bytes: size as u8, value: number as u64 })
            }
            Constant::Number(number) => {
                self.add_integer(layout, ty, &[number as u64, (number >> 63) as u64], offset);
                return Ok(());
            }
            Constant::Lanes(lanes) => return self.add_lanes(layout, ty, lanes, offset, at),
            Constant::Wide(limbs) => {
                self.add_integer(layout, ty, &limbs, offset);
                return Ok(());
            }
            Constant::Address(symbol, by) => (offset, DataItem::Address(symbol, by)),
            Constant::Distance { to, from, addend } if is_whole => {
                (offset, DataItem::Distance { bytes: size as u8, to, from, addend })
            }
            // An address in a wider integer, with zeros above it.
            Constant::Operation(Op::PtrToInt, operands)
                if let (&[(Type::PTR, Constant::Address(symbol, by))], true) =
                    (&*operands, size > word_size) =>
            {
                let zeros_before =
                    if layout.byte_order == ByteOrder::Big { size - word_size } else { 0 };
                (offset + zeros_before, DataItem::Address(symbol, by))
            }
            _ => return unsupported(at, "an initial value that no linker can compute"),
        };
        self.pad_to(offset);
        self.size += item.size(word_size as u32);
        self.push(item);
        Ok(())
    }

    /// A vector is stored as one integer, whose first lane is at the end that is stored first.
    fn add_lanes(
        &mut self,
        layout: &Layout,
        ty: Type,
        lanes: Box<[Constant]>,
        offset: u64,
        at: usize,
    ) -> Result {
        let width = ty.lane().bits_with(layout.word.bits()) as usize;
        if width.is_multiple_of(8) {
            let mut places = (offset..).step_by(width / 8).zip(lanes);
            return places.try_for_each(|(offset, lane)| {
                self.add(layout, Piece::Scalar(ty.lane(), lane), offset, at)
            });
        }
        let mut limbs = vec![0; ty.bits().div_ceil(64) as usize];
        for (index, lane) in lanes.iter().enumerate() {
            let number = match *lane {
                Constant::Number(number) => number,
                Constant::Undefined => 0,
                _ => return unsupported(at, "such a lane in a vector of odd-sized integers"),
            };
            let place =
                if layout.byte_order == ByteOrder::Big { lanes.len() - 1 - index } else { index };
            for (bit, to) in (0..width).zip(place * width..) {
                limbs[to / 64] |= (number >> bit.min(63) & 1).cast_unsigned() << (to % 64);
            }
        }
        self.add_integer(layout, ty, &limbs, offset);
        Ok(())
    }

    /// Adds the low bits of a number whose last limb repeats for ever.
    fn add_integer(&mut self, layout: &Layout, ty: Type, limbs: &[u64], offset: u64) {
        self.pad_to(offset);
        let first = self.bytes.len();
        for bit in (0..ty.bits()).step_by(8) {
            let limb = limbs[(bit as usize / 64).min(limbs.len() - 1)];
            self.bytes
                .push((limb >> (bit % 64)) as u8 & u8::MAX >> (bit + 8).saturating_sub(ty.bits()));
        }
        if layout.byte_order == ByteOrder::Big {
            self.bytes[first..].reverse();
        }
        self.size += layout.store_size(ty);
    }

    fn add_bytes(&mut self, offset: u64, bytes: &[u8]) {
        self.pad_to(offset);
        self.bytes.extend_from_slice(bytes);
        self.size += bytes.len() as u64;
    }

    fn pad_to(&mut self, offset: u64) {
        if offset > self.size {
            self.push(DataItem::Zeros(offset - self.size));
            self.size = offset;
        }
    }

    fn push(&mut self, item: DataItem) {
        self.flush();
        self.items.push(item);
    }

    fn flush(&mut self) {
        if !self.bytes.is_empty() {
            self.items.push(DataItem::Bytes(std::mem::take(&mut self.bytes).into()));
        }
    }

    fn finish(mut self) -> Vec<DataItem> {
        self.flush();
        self.items
    }
}
