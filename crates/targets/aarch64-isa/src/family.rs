//! The families: the rows of one operation, in all its widths and arrangements.

use tombolo_target::Opcode;

use crate::Shape;

/// The rows that differ only in their [`Shape`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Family {
    name: &'static str,
    /// The rows are neighbours in the table, in order of shape.
    first: u16,
    shapes: u16,
}

impl Family {
    const fn new(name: &'static str, first: u16, shapes: u16) -> Self {
        Self { name, first, shapes }
    }

    /// The family that the constant `name` of [this module](self) holds.
    pub fn named(name: &str) -> Option<Self> {
        ALL.binary_search_by_key(&name, |family| family.name).ok().map(|index| ALL[index])
    }

    /// The family and the shape of `opcode`, unless its row stands alone.
    pub fn of(opcode: Opcode) -> Option<(Self, Shape)> {
        let after = ALL.partition_point(|family| usize::from(family.first) <= opcode.index());
        let family = *ALL[..after].last()?;
        Some((family, family.shapes().nth(opcode.index() - usize::from(family.first))?))
    }

    /// The name of its constant, with which the names of its rows start.
    pub const fn name(self) -> &'static str {
        self.name
    }

    /// The row for `shape`, if there is one.
    #[inline]
    pub const fn at(self, shape: Shape) -> Option<Opcode> {
        let bit = 1 << shape as u16;
        let earlier = (self.shapes & (bit - 1)).count_ones() as u16;
        if self.shapes & bit == 0 { None } else { Some(Opcode::new(self.first + earlier)) }
    }

    /// The shapes that have a row.
    pub fn shapes(self) -> impl Iterator<Item = Shape> {
        Shape::ALL.iter().copied().filter(move |&shape| self.at(shape).is_some())
    }
}

include!(concat!(env!("OUT_DIR"), "/family.rs"));
