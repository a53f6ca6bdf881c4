//! Literals, and the first values of variables.

use std::rc::Rc;

use tombolo_ir::{Data, DataItem, Initializer, Linkage, Symbol, Value};

use super::{Lowered, Lowering, Result};
use crate::{Expr, Literal, Node, Type};

/// That of a constructor that names none.
const USUAL_PRIORITY: u16 = u16::MAX;

impl Lowering<'_> {
    pub(super) fn literal(&mut self, literal: &Literal) -> Value {
        if let Literal::String(bytes) = literal {
            let symbol = self.string(bytes);
            return self.function().symbol_address(symbol, 0);
        }
        let (ty, bits) = literal.parts();
        let held = self.held(ty);
        self.function().number(held, bits)
    }

    fn string(&mut self, bytes: &Rc<[u8]>) -> Symbol {
        if let Some(&symbol) = self.strings.get(bytes) {
            return symbol;
        }
        let symbol = self.new_symbol("string", Linkage::Private);
        self.module.symbols_mut()[symbol].mergeable = true;
        let items = vec![DataItem::Bytes([bytes, &[0][..]].concat().into())];
        self.module.add_data(Data::new(symbol, items).read_only());
        self.strings.insert(bytes.clone(), symbol);
        symbol
    }

    pub(super) fn define_variable(&mut self, symbol: Symbol, ty: Type, definition: Expr) -> Result {
        self.arena.expect_type(definition, ty, "the first value")?;
        let layout = self.layouts.of(self.arena, ty)?;
        self.module.symbols_mut()[symbol].align = layout.align();
        if let Some(items) = self.constant(definition, layout.size())? {
            self.module.add_data(Data::new(symbol, items));
            return Ok(());
        }
        self.module.add_data(Data::new(symbol, vec![DataItem::Zeros(layout.size().into())]));
        let constructor = self.new_symbol("constructor", Linkage::Internal);
        self.module.add_initializer(Initializer::Constructor(constructor, USUAL_PRIORITY));
        self.open_frame(constructor, Vec::new(), Type::VOID)?;
        let value = self.evaluate(definition)?;
        let (value, place) = (self.materialise(value)?, self.function().symbol_address(symbol, 0));
        self.store(ty, place, value)?;
        let unit = self.unit();
        self.close_frame(Lowered::Plain(unit)).map(drop)
    }

    /// The `size` bytes of a value, if they are known before the program runs.
    fn constant(&mut self, root: Expr, size: u32) -> Result<Option<Vec<DataItem>>> {
        let (mut items, mut end, mut pending) = (Vec::new(), 0, vec![(root, 0)]);
        let padding = |bytes: u32| (bytes > 0).then_some(DataItem::Zeros(bytes.into()));
        while let Some((expr, offset)) = pending.pop() {
            let expr = self.arena.force_fully(expr)?;
            let item = match self.arena[expr].clone() {
                _ if self.arena.is_owned(expr) => return Ok(None),
                Node::Undefined(_) | Node::Literal(Literal::Void) => continue,
                Node::Field { value, .. } => {
                    pending.push((value, offset));
                    continue;
                }
                Node::Record { ty, values } => {
                    let parts = values.iter().zip(self.parts(ty)?).rev();
                    pending.extend(parts.map(|(&value, (_, inner))| (value, offset + inner)));
                    continue;
                }
                Node::Literal(Literal::String(bytes)) => DataItem::Address(self.string(&bytes), 0),
                Node::Literal(literal) => {
                    let (ty, bits) = literal.parts();
                    let bytes = self.layouts.size(self.arena, ty)? as u8;
                    DataItem::Number { bytes, value: bits.cast_unsigned() }
                }
                Node::Address(it) if self.arena.declaration(it).is_function => {
                    DataItem::Address(self.declared_closure(it), 0)
                }
                Node::Address(it) => DataItem::Address(self.symbol(it), 0),
                _ => return Ok(None),
            };
            items.extend(padding(offset - end));
            end = offset + item.size(self.layouts.pointer_size()) as u32;
            items.push(item);
        }
        items.extend(padding(size - end));
        Ok(Some(items))
    }
}
