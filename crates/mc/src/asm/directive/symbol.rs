//! Directives that define symbols or describe them.

use alloc::format;
use alloc::vec::Vec;

use super::data::Unit;
use super::has_argument;
use crate::asm::cursor::Cursor;
use crate::asm::parser::Parser;
use crate::asm::program::Pattern;
use crate::asm::source::Location;
use crate::asm::symbols::Definition;
use crate::asm::syntax::Result;
use crate::conventions::Tools;
use crate::{Binding, Expr, Section, Symbol, SymbolKind, Visibility};

/// A common block of a size, as `.comm` and `.lcomm` give it.
struct Block {
    symbol: Symbol,
    location: Location,
    size: u64,
    alignment: Option<u64>,
}

impl Parser<'_> {
    fn symbol(&mut self, cursor: &mut Cursor<'_>) -> Result<Symbol> {
        Ok(self.program.symbols.named(&cursor.name()?))
    }

    pub(super) fn bind(&mut self, binding: Binding, cursor: &mut Cursor<'_>) -> Result<()> {
        self.list(cursor, |parser, cursor| {
            let symbol = parser.symbol(cursor)?;
            let current = &mut parser.program.symbols.attributes_mut(symbol).binding;
            // A symbol that is declared both weak and global is weak, in either order.
            if (*current, binding) != (Some(Binding::Weak), Binding::Global) {
                *current = Some(binding);
            }
            Ok(())
        })
    }

    pub(super) fn restrict(
        &mut self,
        visibility: Visibility,
        cursor: &mut Cursor<'_>,
    ) -> Result<()> {
        self.list(cursor, |parser, cursor| {
            let symbol = parser.symbol(cursor)?;
            parser.program.symbols.attributes_mut(symbol).visibility = visibility;
            Ok(())
        })
    }

    /// `.type name, @function`
    pub(super) fn symbol_type(&mut self, cursor: &mut Cursor<'_>) -> Result<()> {
        let symbol = self.symbol(cursor)?;
        cursor.eat(b',');
        let location = cursor.location();
        self.program.symbols.attributes_mut(symbol).kind = match &type_word(cursor)?[..] {
            b"function" | b"STT_FUNC" => SymbolKind::Function,
            b"object" | b"STT_OBJECT" => SymbolKind::Data,
            b"tls_object" | b"STT_TLS" => SymbolKind::ThreadLocal,
            b"notype" | b"STT_NOTYPE" => SymbolKind::Unknown,
            _ => return Err(location.error("expected @function, @object, @tls_object or @notype")),
        };
        Ok(())
    }

    /// `.size name, size`
    pub(super) fn symbol_size(&mut self, cursor: &mut Cursor<'_>) -> Result<()> {
        let symbol = self.symbol(cursor)?;
        cursor.expect(b',')?;
        let (location, size) = (cursor.location(), self.program.expression(cursor)?);
        self.program.symbols.attributes_mut(symbol).size = Some((size, location));
        Ok(())
    }

    /// `.set name, value`
    pub(super) fn set(&mut self, cursor: &mut Cursor<'_>) -> Result<()> {
        let (location, name) = (cursor.location(), cursor.name()?);
        cursor.expect(b',')?;
        self.assign(&name, cursor, location)
    }

    /// `.equiv name, value`
    pub(super) fn set_once(&mut self, cursor: &mut Cursor<'_>) -> Result<()> {
        let name = { *cursor }.name()?;
        if self.program.symbols.is_defined(&name) {
            return Err(cursor.location().error(format!("`{name}` is already defined")));
        }
        self.set(cursor)
    }

    /// Gives the value that follows to the symbol `name`, which stands at `location`.
    pub(in crate::asm) fn assign(
        &mut self,
        name: &str,
        cursor: &mut Cursor<'_>,
        location: Location,
    ) -> Result<()> {
        if name == "." {
            return self.origin(cursor);
        }
        let value = self.program.expression(cursor)?;
        self.program.symbols.assign(name, value, location).map_err(|error| location.error(error))
    }

    /// `name .req register`, from after the directive.
    pub(in crate::asm) fn name_register(
        &mut self,
        name: &[u8],
        cursor: &mut Cursor<'_>,
    ) -> Result<()> {
        let aliases = &mut self.program.register_aliases;
        let register = match cursor.word().to_ascii_lowercase() {
            word if word.is_empty() => return Err(cursor.expected("a register")),
            word => aliases.get(&word).cloned().unwrap_or(word),
        };
        aliases.insert(name.to_ascii_lowercase(), register);
        cursor.expect_end()
    }

    /// `.unreq name`
    pub(super) fn forget_register_name(&mut self, cursor: &mut Cursor<'_>) -> Result<()> {
        let name = cursor.name()?.as_bytes().to_ascii_lowercase();
        self.program.register_aliases.remove(&name);
        Ok(())
    }

    /// `.weakref alias, target`
    pub(super) fn weak_reference(&mut self, cursor: &mut Cursor<'_>) -> Result<()> {
        let (location, alias) = (cursor.location(), cursor.name()?);
        cursor.expect(b',')?;
        let target = self.program.symbols.weakly_named(&cursor.name()?);
        self.program
            .symbols
            .assign(&alias, target.into(), location)
            .map_err(|error| location.error(error))
    }

    fn block(&mut self, cursor: &mut Cursor<'_>) -> Result<Block> {
        let (location, symbol) = (cursor.location(), self.symbol(cursor)?);
        cursor.expect(b',')?;
        let size = self.program.constant_in(cursor, "the size", 0, i32::MAX.into())? as u64;
        let alignment =
            has_argument(cursor).then(|| self.alignment(Unit::Bytes, cursor)).transpose()?;
        // The size of the smallest access is a hint for small-data sections.
        if has_argument(cursor) {
            self.program.constant(cursor)?;
        }
        Ok(Block { symbol, location, size, alignment })
    }

    /// `.comm name, size, alignment`
    pub(super) fn common(&mut self, cursor: &mut Cursor<'_>) -> Result<()> {
        let block = self.block(cursor)?;
        let attributes = self.program.symbols.attributes_mut(block.symbol);
        if attributes.binding == Some(Binding::Local) {
            return self.allocate(&block, block.alignment.unwrap_or(1));
        }
        let common =
            (block.size, block.alignment.unwrap_or(block.size.next_power_of_two().min(16)));
        if attributes.common.replace(common) == Some(common) {
            return Ok(());
        }
        self.program
            .symbols
            .define(block.symbol, Definition::Common)
            .map_err(|error| block.location.error(error))
    }

    /// `.lcomm name, size`
    pub(super) fn local_common(&mut self, cursor: &mut Cursor<'_>) -> Result<()> {
        let block = self.block(cursor)?;
        self.allocate(&block, block.alignment.unwrap_or(1 << block.size.clamp(1, 8).ilog2()))
    }

    /// Puts a local block in `.bss`. GNU as puts it after what the source puts there itself.
    fn allocate(&mut self, block: &Block, alignment: u64) -> Result<()> {
        let size = Expr::constant(block.size as i64);
        let attributes = self.program.symbols.attributes_mut(block.symbol);
        (attributes.kind, attributes.size) = (SymbolKind::Data, Some((size, block.location)));
        let is_last = self.program.target.conventions().tools == Tools::Gnu;
        self.within(Section::named(".bss"), is_last.into(), |parser| {
            parser.program.pad(alignment, alignment, None, block.location);
            parser.program.place(block.symbol, block.location)?;
            parser.repeat_pattern(size, Pattern::ZERO, block.location);
            Ok(())
        })
    }
}

/// The type of a symbol or a section, in any of its spellings: `@word`, `%word`, `"word"`, `word`.
pub(super) fn type_word(cursor: &mut Cursor<'_>) -> Result<Vec<u8>> {
    match cursor.peek() {
        b'"' => return cursor.string(),
        b'@' | b'%' | b'#' => cursor.position += 1,
        _ => {}
    }
    Ok(cursor.word().into())
}
