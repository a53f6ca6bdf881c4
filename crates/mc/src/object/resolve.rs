//! Settles aliases, fixups and the symbol table once every label has its place.
//!
//! A fixup is applied if its value does not depend on where the linker puts the sections, and
//! becomes a relocation otherwise. The choices are those of GNU as, so that both give the same
//! object: an instruction reaches the symbols of its own section directly, as far as its
//! [`Resolution`] allows, and a relocation against a local symbol names the section instead
//! wherever that means the same.
//!
//! Linear in the number of symbols and fixups.

use alloc::vec::Vec;

use tombolo_target::{FixupRow, OperandRow, Resolution};

use super::streamer::{Fault, Field, Fixup, Place};
use super::{
    Definition, ObjectStreamer, ObjectSymbol, Relocation, RelocationKind, RelocationTarget,
};
use crate::names::is_temporary;
use crate::{
    Binding, Bundle, EmitErrorKind, EncodeError, Expr, Modifier, SectionFlags, SectionId, Symbol,
    SymbolKind, Visibility, Width,
};

type Result<T> = core::result::Result<T, EmitErrorKind>;

impl ObjectStreamer<'_> {
    pub(super) fn resolve(&mut self) {
        for symbol in self.object.names.symbols() {
            if self.place_of(symbol) == Place::Alias {
                self.follow_aliases(symbol);
            }
        }
        for fixup in core::mem::take(&mut self.fixups) {
            if let Err(kind) = self.settle(&fixup) {
                self.faults.push(Fault { section: fixup.section, offset: fixup.offset, kind });
            }
        }
        for symbol in self.object.names.symbols() {
            match self.table_entry(symbol) {
                Ok(entry) => self.object.symbols.extend(entry),
                Err(kind) => self.fail_at(symbol, kind),
            }
        }
    }

    #[inline]
    fn place_of(&self, symbol: Symbol) -> Place {
        self.symbols[symbol.index()].place
    }

    fn fail_at(&mut self, symbol: Symbol, kind: EmitErrorKind) {
        let (section, offset) = match self.place_of(symbol) {
            Place::At(section, offset) => (section, offset),
            _ => (SectionId(0), 0),
        };
        self.faults.push(Fault { section, offset, kind });
    }

    /// Gives a place to each alias on the chain that starts at `first`. Each takes the kind and
    /// size of what it names, unless it has its own.
    fn follow_aliases(&mut self, first: Symbol) {
        let (mut chain, mut next) = (Vec::new(), Some(first));
        while let Some(alias) = next.filter(|&symbol| self.place_of(symbol) == Place::Alias) {
            let Some(value) = self.aliases.remove(&alias) else {
                self.fail_at(alias, EmitErrorKind::Circular(self.describe(alias)));
                self.symbols[alias.index()].place = Place::Absolute(0);
                break;
            };
            chain.push((alias, value));
            next = value.symbol;
        }
        for (alias, Expr { symbol, addend, .. }) in chain.into_iter().rev() {
            let Some(base) = symbol else {
                self.symbols[alias.index()].place = Place::Absolute(addend);
                continue;
            };
            self.symbols[alias.index()].place = match self.place_of(base) {
                Place::At(section, offset) => {
                    Place::At(section, offset.wrapping_add_signed(addend))
                }
                Place::Absolute(value) => Place::Absolute(value.wrapping_add(addend)),
                Place::Beyond(root, offset) => Place::Beyond(root, offset.wrapping_add(addend)),
                _ => Place::Beyond(base, addend),
            };
            if self.symbols[alias.index()].kind == SymbolKind::Unknown {
                self.symbols[alias.index()].kind = self.symbols[base.index()].kind;
            }
            if let Some(&size) = self.sizes.get(&base) {
                self.sizes.entry(alias).or_insert(size);
            }
        }
    }

    /// Folds whatever is known of `value` into its addend.
    #[inline]
    fn simplify(&self, value: Expr) -> Expr {
        let Some(fold) = self.conventions.fold(value.modifier) else {
            return self.simplify_symbols(value);
        };
        let whole = self.simplify_symbols(Expr { modifier: None, ..value });
        let folded = whole.as_constant().map(|number| Expr::constant(fold(number)));
        folded.unwrap_or(Expr { modifier: value.modifier, ..whole })
    }

    #[inline]
    fn simplify_symbols(&self, mut value: Expr) -> Expr {
        let place = |symbol: Option<Symbol>| symbol.map(|symbol| self.place_of(symbol));
        let is_weak = |symbol: Symbol| self.symbols[symbol.index()].binding == Some(Binding::Weak);
        match place(value.symbol) {
            Some(Place::Beyond(root, offset)) => {
                value = Expr { symbol: Some(root), ..value.plus(offset) };
            }
            Some(Place::Absolute(number))
                if value.modifier.is_none() && !value.symbol.is_some_and(is_weak) =>
            {
                value = Expr { symbol: None, ..value.plus(number) };
            }
            _ => {}
        }
        match (place(value.symbol), place(value.subtrahend)) {
            (_, Some(Place::Absolute(number))) => {
                Expr { subtrahend: None, ..value.plus(number.wrapping_neg()) }
            }
            (Some(Place::At(section, end)), Some(Place::At(other, start)))
                if section == other && value.modifier.is_none() =>
            {
                Expr::constant(value.addend).plus(end.wrapping_sub(start) as i64)
            }
            _ => value,
        }
    }

    #[inline]
    fn settle(&mut self, fixup: &Fixup) -> Result<()> {
        let value = self.simplify(fixup.value);
        for symbol in [value.symbol, value.subtrahend].into_iter().flatten() {
            if self.place_of(symbol) == Place::Undefined && self.is_unlisted(symbol) {
                return Err(EmitErrorKind::Undefined(self.describe(symbol)));
            }
        }
        let (operand, size, depth) = match fixup.field {
            Field::Data(width) => return self.settle_data(fixup, value, width),
            Field::Operand(opcode, position) => {
                let row = &self.rows[opcode.index()];
                (row.operands()[usize::from(position)], row.size() as usize, 0)
            }
            Field::InBundle(index, depth) => {
                (self.bundle_fields[index as usize], Bundle::WORD_SIZE, depth)
            }
        };
        if let Some(number) = self.operand_value(fixup, value, &operand, depth)? {
            let bits = self.target.encode_number(&operand, number)?;
            self.patch(fixup, bits.into(), size);
        }
        Ok(())
    }

    fn settle_data(&mut self, fixup: &Fixup, value: Expr, width: Width) -> Result<()> {
        let range = width.range();
        if !range.accepts(value.addend) {
            return Err(EncodeError::OutOfRange { value: value.addend, range }.into());
        }
        if let Some(number) = value.as_constant() {
            self.patch(fixup, number as u64, width.bytes());
            return Ok(());
        }
        match (value.subtrahend.map(|symbol| self.place_of(symbol)), value.modifier) {
            (None, None) => self.relocate(fixup, value, RelocationKind::Absolute(width)),
            (None, Some(Modifier::PcRelative)) => {
                self.relocate(fixup, value, RelocationKind::Relative(width))
            }
            (None, Some(modifier)) => {
                self.relocate(fixup, value, RelocationKind::Modified(modifier, width))
            }
            // `symbol - start` is `symbol - here + (here - start)`.
            (Some(Place::At(section, start)), modifier) if section == fixup.section => {
                let value = value.plus(fixup.offset.wrapping_sub(start) as i64);
                let kind = modifier.map(|it| RelocationKind::ModifiedRelative(it, width));
                self.relocate(fixup, value, kind.unwrap_or(RelocationKind::Relative(width)))
            }
            _ => Err(self.no_relocation(value)),
        }
    }

    /// The number for an instruction's field, or `None` if a relocation now stands for it. Its
    /// word lies `depth` bytes into its bundle.
    #[inline]
    fn operand_value(
        &mut self,
        fixup: &Fixup,
        value: Expr,
        operand: &OperandRow,
        depth: u8,
    ) -> Result<Option<i64>> {
        if let (Some(number), None) = (value.as_constant(), operand.fixup()) {
            return Ok(Some(number));
        }
        let Some(field) = operand.relocation() else { return Err(self.no_relocation(value)) };
        let is_pc_relative = operand.fixup().is_some();
        let (kind, addend) = match (value.subtrahend.map(|it| self.place_of(it)), value.modifier) {
            (None, None) => {
                let row = &self.target.fixups()[field.index()];
                if is_pc_relative && let Some(target) = self.direct_target(fixup, value, row) {
                    return displacement(row, fixup.offset - u64::from(depth), target).map(Some);
                }
                (RelocationKind::Operand(field), 0)
            }
            (None, Some(modifier)) => (RelocationKind::ModifiedOperand(modifier, field), 0),
            (Some(Place::At(section, start)), Some(modifier))
                if section == fixup.section && !is_pc_relative =>
            {
                let here = fixup.offset.wrapping_sub(start) as i64;
                (RelocationKind::RelativeOperand(modifier, field), here)
            }
            _ => return Err(self.no_relocation(value)),
        };
        // The linker measures from the word, and the processor from the start of the bundle.
        let addend = if is_pc_relative { depth.into() } else { addend };
        self.relocate(fixup, value.plus(addend), kind).map(|()| None)
    }

    /// The offset that `value` has in the fixup's section, if a field of `row` need not wait for
    /// the linker.
    #[inline]
    fn direct_target(&self, fixup: &Fixup, value: Expr, row: &FixupRow) -> Option<u64> {
        let symbol = value.symbol?;
        let Place::At(section, offset) = self.place_of(symbol) else { return None };
        let is_allowed = match row.resolution() {
            Resolution::InSection => true,
            Resolution::IfLocal => self.is_local(symbol),
            _ => false,
        };
        (is_allowed && section == fixup.section).then(|| offset.wrapping_add_signed(value.addend))
    }

    #[inline]
    fn patch(&mut self, fixup: &Fixup, bits: u64, size: usize) {
        let data = &mut self.object.sections[fixup.section.index()].data;
        let field = &mut data[fixup.offset as usize..][..size];
        self.byte_order.write(self.byte_order.read(field) | bits, field);
    }

    fn relocate(&mut self, fixup: &Fixup, value: Expr, kind: RelocationKind) -> Result<()> {
        let symbol = (value.symbol.filter(|_| self.target.can_relocate(kind, value.addend)))
            .ok_or_else(|| self.no_relocation(value))?;
        let (target, addend) = match self.place_of(symbol) {
            Place::At(section, offset)
                if self.section_can_stand_in(symbol, section, value)
                    && !self.target.needs_symbol(kind) =>
            {
                (RelocationTarget::Section(section), value.plus(offset as i64).addend)
            }
            _ => {
                let state = &mut self.symbols[symbol.index()];
                state.needed = true;
                if self.conventions.modifier(value.modifier).is_some_and(|it| it.is_thread_local) {
                    state.kind = SymbolKind::ThreadLocal;
                }
                (RelocationTarget::Symbol(symbol), value.addend)
            }
        };
        let relocation = Relocation { offset: fixup.offset, kind, target, addend };
        self.object.sections[fixup.section.index()].relocations.push(relocation);
        Ok(())
    }

    /// Whether `value` still means the same as an offset from the start of `symbol`'s `section`.
    fn section_can_stand_in(&self, symbol: Symbol, section: SectionId, value: Expr) -> bool {
        let flags = self.object.sections[section.index()].header.flags;
        // The linker moves a mergeable section's entries apart, so an offset must lie in its entry.
        let leaves_entry = value.addend != 0 || value.subtrahend.is_some();
        self.is_local(symbol)
            && self.conventions.modifier(value.modifier).is_none_or(|row| !row.needs_symbol)
            && !flags.contains(SectionFlags::THREAD_LOCAL)
            && !(flags.contains(SectionFlags::MERGE) && leaves_entry)
    }

    fn no_relocation(&self, value: Expr) -> EmitErrorKind {
        let symbol = value.symbol.or(value.subtrahend);
        EmitErrorKind::NoRelocation(symbol.map_or(".".into(), |symbol| self.describe(symbol)))
    }

    fn is_local(&self, symbol: Symbol) -> bool {
        matches!(self.symbols[symbol.index()].binding, None | Some(Binding::Local))
    }

    /// Whether the symbol stays out of the table unless a relocation needs it.
    fn is_unlisted(&self, symbol: Symbol) -> bool {
        self.is_local(symbol) && is_temporary(self.object.names.name(symbol))
    }

    fn table_entry(&self, id: Symbol) -> Result<Option<ObjectSymbol>> {
        let state = self.symbols[id.index()];
        if !state.needed && self.is_unlisted(id) {
            return Ok(None);
        }
        let unresolved = || EmitErrorKind::Unresolved(self.describe(id));
        let is_declared = !self.is_local(id) || state.visibility != Visibility::Default;
        let mut kind = state.kind;
        let definition = match state.place {
            Place::At(section, offset) => {
                let flags = self.object.sections[section.index()].header.flags;
                if flags.contains(SectionFlags::THREAD_LOCAL) {
                    kind = SymbolKind::ThreadLocal;
                }
                Definition::At(section, offset)
            }
            Place::Absolute(value) => Definition::Absolute(value),
            Place::Common(alignment) => Definition::Common(alignment),
            Place::Undefined if state.needed || is_declared => Definition::Undefined,
            Place::Beyond(..) if state.needed || !self.is_local(id) => return Err(unresolved()),
            Place::Undefined | Place::Beyond(..) | Place::Alias => return Ok(None),
        };
        let binding = match (definition, state.binding.unwrap_or(Binding::Local)) {
            (Definition::Undefined | Definition::Common(_), Binding::Local) => Binding::Global,
            (_, binding) => binding,
        };
        let size = self.sizes.get(&id).map_or(Some(0), |&size| self.simplify(size).as_constant());
        let size = size.ok_or_else(unresolved)? as u64;
        Ok(Some(ObjectSymbol {
            id,
            definition,
            binding,
            visibility: state.visibility,
            has_variant_convention: state.has_variant_convention,
            kind,
            size,
        }))
    }
}

/// What a PC-relative field at `address` must hold to refer to `target`.
#[inline]
pub(crate) fn displacement(row: &FixupRow, address: u64, target: u64) -> Result<i64> {
    let (displacement, reach, what) = (row.displacement(address, target), row.reach(), row.name());
    if reach.accepts(displacement) {
        return Ok(displacement);
    }
    if (reach.min()..=reach.max()).contains(&displacement) {
        let (offset, alignment) = (target as i64, reach.scale());
        return Err(EmitErrorKind::Misaligned { what, offset, alignment });
    }
    let bias = row.base(address).wrapping_sub(address) as i64;
    let (distance, min, max) =
        (displacement.wrapping_add(bias), reach.min() + bias, reach.max() + bias);
    Err(EmitErrorKind::OutOfReach { what, distance, min, max })
}
