//! Builds a global variable one field at a time.

use tombolo_target::{ByteOrder, DataLayout};

use super::Operand;
use crate::{Align, Data, DataItem, Layout, Linkage, Module, Symbol, TlsModel, Type};

/// Lays out a global variable as C lays out a struct: each field is aligned, and so is the end.
///
/// ```
/// use tombolo_ir::builder::DataBuilder;
/// use tombolo_ir::{Module, Type};
/// # let target = tombolo_target::DataLayout::new(tombolo_target::ByteOrder::Big, 4, 4);
///
/// let mut module = Module::new();
/// let name = module.add_string(b"half");
/// DataBuilder::new(&mut module, "entry", &target)
///     .integer(Type::I8, 1)
///     .address(name, 0)
///     .float(Type::F32, 0.5)
///     .read_only()
///     .finish();
/// assert!(module.to_string().contains("{ i8 1, zeros 3, ptr @.str.0, i32 1056964608 }"));
/// ```
#[must_use = "the module gets the variable only from `finish`"]
pub struct DataBuilder<'m> {
    module: &'m mut Module,
    symbol: Symbol,
    target: DataLayout,
    items: Vec<DataItem>,
    size: u64,
    is_read_only: bool,
}

impl<'m> DataBuilder<'m> {
    /// Starts a variable that is writable, and that other objects see.
    pub fn new(module: &'m mut Module, name: &str, target: &DataLayout) -> Self {
        let symbol = module.declare(name);
        Self { module, symbol, target: *target, items: Vec::new(), size: 0, is_read_only: false }
    }

    /// Adds the variable to its module.
    pub fn finish(self) -> Symbol {
        let align = self.module.symbols()[self.symbol].align;
        let Self { module, symbol, items, is_read_only, .. } = self.align(align);
        let data = Data::new(symbol, items);
        module.add_data(if is_read_only { data.read_only() } else { data });
        symbol
    }

    /// The program never writes it.
    pub fn read_only(self) -> Self {
        Self { is_read_only: true, ..self }
    }

    /// Sets who else sees it.
    pub fn linkage(self, linkage: Linkage) -> Self {
        self.module.symbols_mut()[self.symbol].linkage = linkage;
        self
    }

    /// Each thread has its own copy.
    pub fn thread_local(self, model: TlsModel) -> Self {
        self.module.symbols_mut()[self.symbol].thread_local = Some(model);
        self
    }

    /// Appends a number of type `ty`, wrapped or rounded to that. A vector has it in each lane.
    pub fn integer(self, ty: Type, number: impl Into<i128>) -> Self {
        self.number(ty, number.into().into())
    }

    /// Appends the float of type `ty` that is nearest to `number`. Any other type gets the whole part.
    pub fn float(self, ty: Type, number: f64) -> Self {
        self.number(ty, if ty.lane().is_float() { number.into() } else { (number as i128).into() })
    }

    fn number(self, ty: Type, number: Operand) -> Self {
        let (layout, order) = (Layout::of(ty, &self.target), self.target.byte_order());
        let width = ty.lane().bits_with(8 * self.target.pointer_size());
        let bits = number.bits(Some(ty)).expect("the operand is a number").1;
        let this = self.align(layout.align());
        if !ty.is_vector() && matches!(width, 8 | 16 | 32 | 64) {
            let value = bits as u64 & u64::MAX >> (64 - width);
            return this.item(DataItem::Number { bytes: (width / 8) as u8, value });
        }
        let mut bytes = vec![0_u8; (width * ty.lanes()).div_ceil(8) as usize];
        for place in 0..width * ty.lanes() {
            let bit = (bits >> (place % width).min(127)) as u8 & 1;
            bytes[place as usize / 8] |= bit << (place % 8);
        }
        if order == ByteOrder::Big {
            bytes.reverse();
        }
        bytes.resize(layout.size() as usize, 0);
        this.bytes(bytes)
    }

    /// Appends a pointer to `offset` bytes past a function or a variable.
    pub fn address(self, symbol: Symbol, offset: i64) -> Self {
        let align = Layout::of(Type::PTR, &self.target).align();
        self.align(align).item(DataItem::Address(symbol, offset))
    }

    /// Appends bytes.
    pub fn bytes(self, bytes: impl AsRef<[u8]>) -> Self {
        self.item(DataItem::Bytes(bytes.as_ref().into()))
    }

    /// Appends a field that holds only zeros.
    pub fn zeroed(self, layout: Layout) -> Self {
        self.align(layout.align()).item(DataItem::Zeros(layout.size().into()))
    }

    /// Pads to a multiple of `align`, and aligns the whole variable at least so.
    pub fn align(self, align: Align) -> Self {
        let own = &mut self.module.symbols_mut()[self.symbol].align;
        *own = align.max(*own);
        match self.size.wrapping_neg() % u64::from(align.bytes()) {
            0 => self,
            padding => self.item(DataItem::Zeros(padding)),
        }
    }

    /// Appends any item, with no padding before it.
    pub fn item(mut self, item: DataItem) -> Self {
        self.size = self.size.wrapping_add(item.size(self.target.pointer_size()));
        self.items.push(item);
        self
    }
}
