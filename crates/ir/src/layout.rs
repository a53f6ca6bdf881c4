//! How C lays data out, for a front end whose structs must match C's.

use tombolo_target::DataLayout;

use crate::{Aggregate, Align, Param, Passing, Type};

/// The size and the alignment of a C type, and what calling conventions need to know of it.
///
/// Whatever would take 2 GiB or more gives `None`.
///
/// ```
/// use tombolo_ir::{Layout, Type};
/// use tombolo_target::{ByteOrder, DataLayout};
///
/// // struct { char tag[3]; double number; } on SuperH
/// let target = DataLayout::new(ByteOrder::Big, 4, 4);
/// let tag = Layout::of(Type::I8, &target).array(3).unwrap();
/// let (layout, offsets) = Layout::structure([tag, Layout::of(Type::F64, &target)]).unwrap();
/// assert_eq!((layout.size(), layout.align().bytes(), offsets), (12, 4, vec![0, 4]));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Layout {
    size: u32,
    align: Align,
    /// The one type of float that fills it.
    floats: Option<Type>,
    is_irregular: bool,
    is_complex: bool,
}

impl Layout {
    /// The layout of a value. It is aligned to its size, but to no more than the stack is.
    /// GCC for SuperH aligns a vector further, to its whole size: see [`Self::aligned`].
    pub fn of(ty: Type, target: &DataLayout) -> Self {
        let bytes = ty.bits_with(8 * target.pointer_size()).div_ceil(8);
        let padded = bytes.next_power_of_two();
        let align = Align::of(padded.min(target.stack_alignment()).into());
        Self {
            size: if ty.is_vector() { padded } else { bytes.next_multiple_of(align.bytes()) },
            align,
            floats: ty.is_float().then_some(ty),
            is_irregular: false,
            is_complex: false,
        }
    }

    /// The layout of a `_Complex` number with two parts of this type.
    pub fn complex(part: Type, target: &DataLayout) -> Self {
        let part = Self::of(part, target);
        Self { size: 2 * part.size, is_complex: true, ..part }
    }

    /// An array of these. Element N is N times [`Self::size`] bytes into it.
    pub fn array(self, count: u64) -> Option<Self> {
        Self::holding(&[self], u64::from(self.size).checked_mul(count)?)
    }

    /// A struct of these members, and the offset of each.
    pub fn structure(members: impl IntoIterator<Item = Self>) -> Option<(Self, Vec<u32>)> {
        let members = Vec::from_iter(members);
        let (mut offsets, mut end) = (Vec::new(), 0_u64);
        for member in &members {
            let offset = end.next_multiple_of(member.align.bytes().into());
            offsets.push(offset.try_into().ok()?);
            end = offset + u64::from(member.size);
        }
        let mut layout = Self::holding(&members, end)?;
        let filled: u32 = members.iter().map(|member| member.size).sum();
        layout.floats.take_if(|_| filled != layout.size);
        Some((layout, offsets))
    }

    /// A union of these members.
    pub fn union(members: impl IntoIterator<Item = Self>) -> Option<Self> {
        let members = Vec::from_iter(members);
        let largest = members.iter().map(|member| member.size).max().unwrap_or(0);
        Self::holding(&members, largest.into())
    }

    /// The same as a member with `__attribute__((packed))`: it may start at any byte.
    pub fn packed(self) -> Self {
        Self { align: Align::BYTE, ..self }
    }

    /// The same as a member with `_Alignas`: it starts at a multiple of `align`.
    pub fn aligned(self, align: Align) -> Self {
        Self { align: self.align.max(align), ..self }
    }

    fn holding(members: &[Self], end: u64) -> Option<Self> {
        let align = members.iter().map(|member| member.align).max().unwrap_or_default();
        let size = i32::try_from(end.checked_next_multiple_of(align.bytes().into())?).ok()? as u32;
        let mut filled = members.iter().filter(|member| member.size != 0);
        let floats = filled.clone().next().and_then(|first| first.floats);
        let is_uniform = filled.clone().all(|it| it.floats == floats) && u64::from(size) == end;
        Some(Self {
            size,
            align,
            floats: floats.filter(|_| is_uniform && size != 0),
            is_irregular: filled.any(|it| it.is_irregular || !matches!(it.size, 1 | 2 | 4 | 8)),
            is_complex: false,
        })
    }

    /// The size in bytes.
    pub fn size(self) -> u32 {
        self.size
    }

    /// The alignment.
    pub fn align(self) -> Align {
        self.align
    }

    /// What calling conventions look at.
    pub fn aggregate(self) -> Aggregate {
        let mut aggregate = Aggregate::new(self.size, self.align);
        if let Some(element) = self.floats {
            aggregate = aggregate.of_floats(element);
        }
        if self.is_irregular {
            aggregate = aggregate.irregular();
        }
        if self.is_complex { aggregate.complex() } else { aggregate }
    }

    /// A parameter that C passes by value. Its value in the IR is the aggregate's address.
    pub fn by_value(self) -> Param {
        Param::new(Type::PTR, Passing::ByValue(self.aggregate()))
    }

    /// The first parameter of a function that returns this in C's terms: where the result goes.
    pub fn result_place(self) -> Param {
        Param::new(Type::PTR, Passing::ResultPlace(self.aggregate()))
    }
}
