//! Reads a variable's initial value as a load would.

use tombolo_ir::{Data, DataItem, Def, Type};
use tombolo_target::DataLayout;

/// A variable's items, with where each starts.
pub(super) struct Contents<'a> {
    data: &'a Data,
    /// One more than there are items: the last is the size.
    starts: Vec<u64>,
    layout: DataLayout,
}

impl<'a> Contents<'a> {
    pub(super) fn new(data: &'a Data, layout: DataLayout) -> Self {
        let ends = data.items().iter().scan(0, |end, item| {
            *end += item.size(layout.pointer_size());
            Some(*end)
        });
        Self { data, starts: std::iter::once(0).chain(ends).collect(), layout }
    }

    pub(super) fn is_read_only(&self) -> bool {
        self.data.is_read_only()
    }

    pub(super) fn size(&self) -> u64 {
        self.starts[self.starts.len() - 1]
    }

    /// The constant in these bytes, which are at most eight.
    pub(super) fn read(&self, offset: i32, bytes: u32, ty: Type) -> Option<Def> {
        let offset = u64::try_from(offset).ok()?;
        if let (&DataItem::Address(symbol, addend), 0) = self.item_at(offset)? {
            return ty.is_pointer().then_some(Def::Symbol(symbol, addend.try_into().ok()?));
        }
        let mut buffer = [0; 8];
        let buffer = &mut buffer[..bytes as usize];
        for (byte, offset) in buffer.iter_mut().zip(offset..) {
            *byte = match self.item_at(offset)? {
                (DataItem::Bytes(bytes), index) => bytes[index],
                (DataItem::Zeros(_), _) => 0,
                (&DataItem::Number { bytes, value }, index) => {
                    let mut number = [0; 8];
                    self.layout.byte_order().write(value, &mut number[..bytes.into()]);
                    number[index]
                }
                _ => return None,
            };
        }
        Some(Def::Number(self.layout.byte_order().read(buffer) as i64))
    }

    /// The item that holds a byte, and the byte's index there.
    fn item_at(&self, offset: u64) -> Option<(&DataItem, usize)> {
        let index = self.starts.partition_point(|&start| start <= offset) - 1;
        Some((self.data.items().get(index)?, (offset - self.starts[index]) as usize))
    }
}
