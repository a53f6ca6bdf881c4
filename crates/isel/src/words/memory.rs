//! Loads and stores of any width and alignment, as aligned ones of at most a word.

use smallvec::SmallVec;
use tombolo_ir::{Access, Op, Type, Value};
use tombolo_target::ByteOrder;

use super::{Splitter, Words};

/// The values of the accesses that make up one word, least significant first, with their sizes.
pub(super) type Parts = SmallVec<[(Value, u32); 4]>;

/// One aligned access: its offset from the address, and its size.
type Span = (u32, u32);

impl Splitter<'_> {
    fn is_big_endian(&self) -> bool {
        self.context.machine.data_layout().byte_order() == ByteOrder::Big
    }

    /// The indices of the words of a `ty`, in the order of their addresses.
    fn in_memory_order(&self, ty: Type) -> impl Iterator<Item = usize> + use<> {
        let (count, is_big_endian) = (self.word_count(ty), self.is_big_endian());
        (0..count).map(move |index| if is_big_endian { count - 1 - index } else { index })
    }

    /// The accesses that cover word `index` of a `ty`, in the order of their addresses.
    fn spans(&self, access: Access, ty: Type, index: usize) -> SmallVec<[Span; 4]> {
        let (total, word) = (self.bits(ty).div_ceil(8), self.word.bits() / 8);
        let below = index as u32 * word;
        let size = word.min(total - below);
        let mut offset = if self.is_big_endian() { total - below - size } else { below };
        let (end, mut spans) = (offset + size, SmallVec::new());
        while offset < end {
            let aligned = access.align().at(offset.into()).bytes();
            let most = if self.allows_unaligned { word } else { aligned };
            let size = most.min(1 << (end - offset).ilog2());
            spans.push((offset, size));
            offset += size;
        }
        spans
    }

    pub(super) fn load(
        &mut self,
        access: Access,
        address: Value,
        ty: Type,
        is_signed: bool,
    ) -> Words {
        let mut words = Words::from_elem(address, self.word_count(ty));
        for index in self.in_memory_order(ty) {
            let spans = self.spans(access, ty, index);
            let mut parts: Parts = spans
                .into_iter()
                .map(|span| (self.load_span(access, address, span, is_signed), span.1))
                .collect();
            if self.is_big_endian() {
                parts.reverse();
            }
            let (&(top, _), lower) = parts.split_last().expect("a word has a byte");
            words[index] = lower.iter().rev().fold(top, |upper, &(part, size)| {
                let upper = self.editor.with_number(Op::Shl, upper, (8 * size).into());
                let part = self.extend_word(Op::ZExt, part, 8 * size);
                self.editor.binary(Op::Or, upper, part)
            });
            if parts.len() > 1 {
                self.assembled.insert(words[index], parts);
            }
        }
        words
    }

    fn load_span(
        &mut self,
        access: Access,
        address: Value,
        (offset, size): Span,
        is_signed: bool,
    ) -> Value {
        let (address, access) = (
            self.editor.offset(address, offset as i32),
            access.with_align(access.align().at(offset.into())),
        );
        self.load_at(access, address, size, is_signed)
    }

    #[inline]
    pub(super) fn load_at(
        &mut self,
        access: Access,
        address: Value,
        size: u32,
        is_signed: bool,
    ) -> Value {
        if 8 * size == self.word.bits() {
            return self.editor.emit_exactly(Op::Load(access), &[address], &[self.word]).at(0);
        }
        let op = if is_signed {
            Op::LoadSigned(access, size as u8)
        } else {
            Op::LoadUnsigned(access, size as u8)
        };
        self.editor.emit(op, &[address], self.word)
    }

    pub(super) fn store(&mut self, access: Access, address: Value, words: &[Value], ty: Type) {
        for index in self.in_memory_order(ty) {
            let mut spans = self.spans(access, ty, index);
            if self.is_big_endian() {
                spans.reverse();
            }
            // A copy of unaligned memory stores the very parts that it loaded.
            let same_sizes = |parts: &&Parts| {
                parts.iter().map(|part| part.1).eq(spans.iter().map(|span| span.1))
            };
            let loaded = if spans.len() > 1 {
                self.assembled.get(&words[index]).filter(same_sizes).cloned()
            } else {
                None
            };
            let mut rest = words[index];
            for (position, &span) in spans.iter().enumerate() {
                if position > 0 {
                    rest =
                        self.editor.with_number(Op::LShr, rest, (8 * spans[position - 1].1).into());
                }
                self.store_span(
                    access,
                    address,
                    span,
                    loaded.as_ref().map_or(rest, |parts| parts[position].0),
                );
            }
        }
    }

    fn store_span(&mut self, access: Access, address: Value, (offset, size): Span, value: Value) {
        let (address, access) = (
            self.editor.offset(address, offset as i32),
            access.with_align(access.align().at(offset.into())),
        );
        self.store_at(access, address, size, value);
    }

    #[inline]
    pub(super) fn store_at(&mut self, access: Access, address: Value, size: u32, value: Value) {
        if 8 * size == self.word.bits() {
            self.editor.emit_exactly(Op::Store(access), &[address, value], &[]);
            return;
        }
        let value = match self.editor.as_number(value) {
            Some(_) => self.extend_word(Op::SExt, value, 8 * size),
            None => self.editor.narrowed(value, (1 << (8 * size)) - 1),
        };
        self.editor.emit_exactly(Op::StoreLow(access, size as u8), &[address, value], &[]);
    }
}
