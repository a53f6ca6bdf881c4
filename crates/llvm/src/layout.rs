//! The alignments of scalars, from LLVM's data layout string.

use tombolo_ir::{Align, Type};
use tombolo_target::{ByteOrder, DataLayout};

use crate::error::{ErrorKind, Result, fail, malformed};

#[derive(Clone)]
pub(crate) struct Layout {
    pub(crate) byte_order: ByteOrder,
    /// The integer as wide as a pointer.
    pub(crate) word: Type,
    pub(crate) aggregate_align: Align,
    aggregate_preference: Align,
    /// For `i`, `f`, `v` or `p` and a width in bits. Sorted.
    aligns: Vec<(u8, u32, Align)>,
}

impl Layout {
    /// The layout that the text states at some offset, or else the target's.
    pub(crate) fn new(stated: Option<&(usize, String)>, target: &DataLayout) -> Result<Self> {
        let pointer_bits = 8 * target.pointer_size();
        let word = Type::int(pointer_bits).expect("a target's pointers have a sensible size");
        let mut layout = Self {
            byte_order: target.byte_order(),
            word,
            aggregate_align: Align::BYTE,
            aggregate_preference: Align::BYTE,
            aligns: vec![],
        };
        let stated = stated.filter(|(_, text)| !text.is_empty());
        let (most, most_for_integers) = match stated {
            // LLVM's own defaults.
            Some(_) => (16, 4),
            None => (target.stack_alignment(), target.stack_alignment()),
        };
        let natural = |bits: u32, most: u32| Align::of((bits / 8).min(most).into());
        layout.set(b'p', 0, natural(pointer_bits, most));
        for bits in [8, 16, 32, 64] {
            layout.set(b'i', bits, natural(bits, most_for_integers));
            layout.set(b'f', 2 * bits, natural(2 * bits, most));
        }
        if let Some((at, text)) = stated {
            layout.apply(*at, text)?;
        }
        Ok(layout)
    }

    fn apply(&mut self, at: usize, text: &str) -> Result {
        self.aggregate_preference = Align::of(8);
        let (mut byte_order, mut pointer_bits) = (ByteOrder::Little, 64);
        for part in text.split('-') {
            let bad = || malformed(at, format_args!("`{part}` makes no sense in a data layout"));
            let Some((kind, numbers)) = part.split_at_checked(1) else { return bad() };
            let number = |index| numbers.split(':').nth(index)?.parse::<u32>().ok();
            let align = |index| Align::new(u64::from(number(index)? / 8).max(1));
            match (kind, number(0)) {
                ("e", _) => byte_order = ByteOrder::Little,
                ("E", _) => byte_order = ByteOrder::Big,
                ("p", None | Some(0)) => {
                    let Some((bits, align)) = number(1).zip(align(2)) else { return bad() };
                    pointer_bits = bits;
                    self.set(b'p', 0, align);
                }
                ("a", _) if let Some(least) = align(1) => {
                    (self.aggregate_align, self.aggregate_preference) =
                        (least, align(2).unwrap_or(least));
                }
                ("i" | "f" | "v", Some(bits)) if let Some(align) = align(1) => {
                    self.set(kind.as_bytes()[0], bits, align);
                }
                ("p" | "m" | "n" | "S" | "F", _) | ("P" | "G" | "A", Some(0)) => {}
                _ => return bad(),
            }
        }
        if (byte_order, pointer_bits) == (self.byte_order, self.word.bits()) {
            return Ok(());
        }
        let describe = |order, bits| match order {
            ByteOrder::Big => format!("big-endian with {bits}-bit pointers"),
            ByteOrder::Little => format!("little-endian with {bits}-bit pointers"),
        };
        let (theirs, ours) =
            (describe(byte_order, pointer_bits), describe(self.byte_order, self.word.bits()));
        let message = format_args!("this data layout is {theirs}, but the target is {ours}");
        fail(ErrorKind::WrongTarget, at, message)
    }

    fn set(&mut self, kind: u8, bits: u32, align: Align) {
        match self.aligns.binary_search_by_key(&(kind, bits), |entry| (entry.0, entry.1)) {
            Ok(index) => self.aligns[index].2 = align,
            Err(index) => self.aligns.insert(index, (kind, bits, align)),
        }
    }

    /// The alignment of a float or vector: as stated for its width, or else its size.
    pub(crate) fn exact_align(&self, kind: u8, bits: u64) -> Align {
        let stated = self.aligns.iter().find(|entry| (entry.0, entry.1.into()) == (kind, bits));
        let natural = || Align::new(bits.div_ceil(8).next_power_of_two()).unwrap_or(Align::MAX);
        stated.map_or_else(natural, |entry| entry.2)
    }

    pub(crate) fn align(&self, ty: Type) -> Align {
        if ty.is_vector() {
            return self.exact_align(b'v', ty.bits_with(self.word.bits()).into());
        }
        if !ty.is_int() {
            return self.exact_align(if ty.is_float() { b'f' } else { b'p' }, ty.bits().into());
        }
        // That of the next wider integer with a stated alignment, or else of the widest.
        let mut integers = self.aligns.iter().filter(|entry| entry.0 == b'i');
        let wider = integers.clone().find(|entry| entry.1 >= ty.bits());
        wider.or(integers.next_back()).map_or(Align::BYTE, |entry| entry.2)
    }

    /// At least the alignment that LLVM takes a variable of this size to have, if it states none.
    pub(crate) fn preferred_align(&self, size: u64, is_aggregate: bool) -> Align {
        let natural = Align::of(size.clamp(1, 16).next_power_of_two() as i64);
        if is_aggregate { natural.max(self.aggregate_preference) } else { natural }
    }

    /// How many bytes a store of this type writes.
    pub(crate) fn store_size(&self, ty: Type) -> u64 {
        ty.bits_with(self.word.bits()).div_ceil(8).into()
    }

    /// A number as a value of type `ty` holds it: sign-extended from its width.
    #[inline]
    pub(crate) fn wrap(&self, ty: Type, number: i64) -> i64 {
        let unused = 64 - ty.bits_with(self.word.bits()).min(64);
        number << unused >> unused
    }
}
