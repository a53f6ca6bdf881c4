//! The streamer that builds an [`Object`].
//!
//! Bytes go straight to their section. Whatever mentions a symbol also leaves a [`Fixup`], and
//! [`resolve`](super::resolve) settles those when every symbol has its place.

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;

use tombolo_target::{ByteOrder, Features, Opcode, OperandRow, Row};

use super::{Note, Object, ObjectSection};
use crate::codec::{bundle_of, check_features};
use crate::conventions::Tools;
use crate::debug::{Directive, PlacedDirective};
use crate::names::{Map, SymbolNames, is_representable};
use crate::section::{INITIAL_SECTIONS, SectionKey};
use crate::{
    Attribute, Binding, Bundle, Conventions, EmitError, EmitErrorKind, EncodeError, Encoder, Expr,
    Inst, Operand, Section, SectionId, SectionKind, Streamer, Symbol, SymbolKind, Visibility,
    Width,
};

/// The most bytes that a section may hold in memory, so that a huge count is an error rather than
/// a failed allocation.
pub(crate) const MAX_DATA_SIZE: u64 = 1 << 30;

/// A [`Streamer`] that builds an [`Object`].
pub struct ObjectStreamer<'a> {
    pub(super) target: &'a dyn Encoder,
    pub(super) rows: &'static [Row],
    pub(super) byte_order: ByteOrder,
    pub(super) object: Object,
    section_ids: Map<SectionKey, SectionId>,
    pub(super) current: SectionId,
    pub(super) conventions: &'static Conventions,
    pub(super) features: Features,
    /// By section: what its last mapping symbol says.
    contents: Vec<Option<Content>>,
    /// The fields that [`Field::InBundle`] stands for.
    pub(super) bundle_fields: Vec<OperandRow>,
    pub(super) notes: Vec<Note>,
    pub(super) attributes: BTreeMap<u32, Attribute>,
    pub(super) symbols: Vec<SymbolState>,
    pub(super) sizes: Map<Symbol, Expr>,
    pub(super) aliases: Map<Symbol, Expr>,
    pub(super) fixups: Vec<Fixup>,
    pub(super) faults: Vec<Fault>,
}

#[derive(Clone, Copy, PartialEq)]
enum Content {
    Code,
    Data,
}

/// What has been said about a symbol so far.
#[derive(Clone, Copy, Default)]
pub(super) struct SymbolState {
    pub(super) place: Place,
    pub(super) binding: Option<Binding>,
    pub(super) visibility: Visibility,
    pub(super) has_variant_convention: bool,
    pub(super) kind: SymbolKind,
    /// Whether something in the object refers to the symbol's entry in the table.
    pub(super) needed: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Place {
    #[default]
    Undefined,
    At(SectionId, u64),
    Absolute(i64),
    Common(u64),
    /// An alias that has not been followed yet.
    Alias,
    /// An alias that turned out to be an offset from a symbol that the linker places.
    Beyond(Symbol, i64),
}

/// A field that waits for the value of an expression.
pub(super) struct Fixup {
    pub(super) section: SectionId,
    pub(super) offset: u64,
    pub(super) field: Field,
    pub(super) value: Expr,
}

#[derive(Clone, Copy)]
pub(super) enum Field {
    Data(Width),
    /// The operand at this position.
    Operand(Opcode, u8),
    /// An index into [`ObjectStreamer::bundle_fields`], and how far into its bundle the word is.
    InBundle(u32, u8),
}

/// An error whose place is still a pair of numbers.
pub(crate) struct Fault {
    pub(crate) section: SectionId,
    pub(crate) offset: u64,
    pub(crate) kind: EmitErrorKind,
}

impl<'a> ObjectStreamer<'a> {
    /// An empty object for `target`.
    pub fn new(target: &'a dyn Encoder) -> Self {
        let mut streamer = Self {
            target,
            rows: target.rows(),
            byte_order: target.data_layout().byte_order(),
            object: Object {
                sections: Vec::new(),
                names: SymbolNames::default(),
                symbols: Vec::new(),
                source_file: None,
                debug: Vec::new(),
            },
            section_ids: Map::default(),
            current: SectionId(0),
            conventions: target.conventions(),
            features: target.features(),
            contents: Vec::new(),
            bundle_fields: Vec::new(),
            notes: Vec::new(),
            attributes: BTreeMap::new(),
            symbols: Vec::new(),
            sizes: Map::default(),
            aliases: Map::default(),
            fixups: Vec::new(),
            faults: Vec::new(),
        };
        for name in INITIAL_SECTIONS {
            streamer.switch_section(&Section::named(name));
        }
        Self { current: SectionId(0), ..streamer }
    }

    /// Fills in every field that can be known, leaves relocations for the rest, and gives the
    /// object or the first fault.
    pub fn finish(self) -> Result<Object, EmitError> {
        let (object, faults) = self.finish_with_faults();
        match faults.into_iter().next() {
            None => Ok(object),
            Some(Fault { section, offset, kind }) => {
                let section = object.sections[section.index()].header.name.clone();
                Err(EmitError { section, offset, kind: Box::new(kind) })
            }
        }
    }

    pub(crate) fn finish_with_faults(mut self) -> (Object, Vec<Fault>) {
        self.add_tables();
        self.resolve();
        for index in 0..self.object.sections.len() {
            self.current = SectionId(index as u32);
            self.pad_section_end();
        }
        (self.object, self.faults)
    }

    /// As GNU as does, makes code a multiple of its alignment, so that the linker never puts
    /// zeros between two pieces of it, and mergeable data a multiple of its entries. LLVM only
    /// aligns code.
    fn pad_section_end(&mut self) {
        let (tools, unit) = (self.conventions.tools, self.rows[self.target.nop().index()].size());
        let section = self.section();
        let (size, entry_size) = (section.size(), u64::from(section.header.entry_size));
        section.unpadded_size = size;
        if tools == Tools::Llvm {
            if section.header.is_code() {
                section.alignment = section.alignment.max(unit.into());
            }
        } else if section.header.is_code() {
            let alignment = section.alignment;
            self.align(alignment);
        } else if entry_size != 0 {
            self.zeros(size.next_multiple_of(entry_size) - size);
        }
    }

    #[inline]
    pub(super) fn section(&mut self) -> &mut ObjectSection {
        &mut self.object.sections[self.current.index()]
    }

    #[cold]
    fn fail(&mut self, kind: EmitErrorKind) {
        let (section, offset) = (self.current, self.section().size());
        self.faults.push(Fault { section, offset, kind });
    }

    pub(super) fn describe(&self, symbol: Symbol) -> String {
        self.object.name(symbol).into()
    }

    #[inline]
    fn define(&mut self, symbol: Symbol, place: Place) {
        if self.symbols[symbol.index()].place != Place::Undefined {
            return self.fail(EmitErrorKind::Redefined(self.describe(symbol)));
        }
        self.symbols[symbol.index()].place = place;
    }

    #[inline]
    fn add_fixup(&mut self, field: Field, value: Expr) {
        let (section, offset) = (self.current, self.section().size());
        if self.section().header.kind == SectionKind::Zeros {
            return self.fail(EmitErrorKind::DataInZeros);
        }
        self.fixups.push(Fixup { section, offset, field, value });
    }

    /// Says what comes next, on a target that has mapping symbols.
    #[inline]
    fn begin(&mut self, content: Content) {
        let Some(names) = &self.conventions.mapping_symbols else { return };
        if self.contents[self.current.index()] != Some(content) && self.section().header.is_code() {
            self.contents[self.current.index()] = Some(content);
            self.symbols.push(SymbolState::default());
            let name = if content == Content::Code { names.code } else { names.data };
            let symbol = self.object.names.add(name);
            self.place(symbol);
        }
    }

    /// Appends the low `size` bytes of `value`.
    #[inline]
    fn append_number(&mut self, value: u64, size: usize) {
        let bytes = match self.byte_order {
            ByteOrder::Big => (value << (64 - 8 * size)).to_be_bytes(),
            ByteOrder::Little => value.to_le_bytes(),
        };
        let section = self.section();
        if section.header.kind == SectionKind::Zeros {
            return self.bytes(&bytes[..size]);
        }
        // A copy of constant length and a cut are cheaper than a call to `memcpy`.
        let end = section.data.len() + size;
        section.data.extend_from_slice(&bytes);
        section.data.truncate(end);
    }

    /// Whether `count` more bytes fit. If not, the fault is recorded.
    fn has_room(&mut self, count: u64) -> bool {
        let limit = match self.section().header.kind {
            SectionKind::Zeros => crate::print::wrap_address(self.target, u64::MAX >> 1),
            _ => MAX_DATA_SIZE,
        };
        let fits = count <= limit.saturating_sub(self.section().size());
        if !fits {
            self.fail(EmitErrorKind::TooLarge(limit));
        }
        fits
    }
}

impl Streamer for ObjectStreamer<'_> {
    fn symbol(&mut self, name: &str) -> Symbol {
        if !is_representable(name) {
            self.fail(EmitErrorKind::BadName(name.into()));
        }
        let symbol = self.object.names.intern(name);
        self.symbols.resize(self.object.names.len(), SymbolState::default());
        symbol
    }

    fn label(&mut self) -> Symbol {
        self.symbols.push(SymbolState::default());
        self.object.names.add("")
    }

    fn set_binding(&mut self, symbol: Symbol, binding: Binding) {
        self.symbols[symbol.index()].binding = Some(binding);
    }

    fn set_visibility(&mut self, symbol: Symbol, visibility: Visibility) {
        self.symbols[symbol.index()].visibility = visibility;
    }

    fn set_variant_convention(&mut self, symbol: Symbol) {
        self.symbols[symbol.index()].has_variant_convention = true;
    }

    fn set_kind(&mut self, symbol: Symbol, kind: SymbolKind) {
        self.symbols[symbol.index()].kind = kind;
    }

    fn set_size(&mut self, symbol: Symbol, size: Expr) {
        self.sizes.insert(symbol, size);
    }

    fn place(&mut self, symbol: Symbol) {
        let offset = self.section().size();
        self.define(symbol, Place::At(self.current, offset));
    }

    fn alias(&mut self, symbol: Symbol, value: Expr) {
        if value.subtrahend.is_some() || value.modifier.is_some() {
            return self.fail(EmitErrorKind::Unresolved(self.describe(symbol)));
        }
        self.define(symbol, Place::Alias);
        self.aliases.insert(symbol, value);
    }

    fn common(&mut self, symbol: Symbol, size: u64, alignment: u64) {
        self.define(symbol, Place::Common(alignment));
        self.set_kind(symbol, SymbolKind::Data);
        self.set_size(symbol, Expr::constant(size as i64));
    }

    fn switch_section(&mut self, section: &Section) {
        let next = SectionId(self.object.sections.len() as u32);
        self.current = *self.section_ids.entry(section.key()).or_insert(next);
        if self.current == next {
            self.contents.push(None);
            self.object.sections.push(ObjectSection {
                header: section.clone(),
                alignment: 1,
                data: Vec::new(),
                zeros: 0,
                unpadded_size: 0,
                relocations: Vec::new(),
            });
            if let Some(signature) = section.group {
                self.symbols[signature.index()].needed = true;
            }
            if !is_representable(&section.name) {
                self.fail(EmitErrorKind::BadName(section.name.clone()));
            }
        } else if self.section().header != *section {
            self.fail(EmitErrorKind::SectionMismatch(section.name.clone()));
        }
    }

    fn align(&mut self, alignment: u64) {
        assert!(alignment.is_power_of_two(), "an alignment must be a power of two");
        if alignment > MAX_DATA_SIZE {
            return self.fail(EmitErrorKind::TooLarge(MAX_DATA_SIZE));
        }
        let section = self.section();
        section.alignment = section.alignment.max(alignment);
        let padding = section.size().wrapping_neg() & (alignment - 1);
        if !section.header.is_code() {
            return self.zeros(padding);
        }
        if padding != 0 && self.has_room(padding) {
            let unit = u64::from(self.rows[self.target.nop().index()].size());
            self.zeros(padding % unit);
            for count in (1..=padding / unit).rev() {
                self.append_number(self.target.padding(count * unit).into(), unit as usize);
            }
        }
    }

    fn instruction(&mut self, inst: &Inst) {
        if self.conventions.has_bundles {
            return self.bundle(core::slice::from_ref(inst));
        }
        let row = &self.rows[inst.opcode().index()];
        if row.size() != 0 {
            self.begin(Content::Code);
        }
        let available = check_features(self.target, self.features, row);
        let bits = match available.and_then(|()| self.target.encode_operands(inst)) {
            Ok(bits) => {
                for (position, operand) in inst.operands().iter().enumerate() {
                    if let Operand::Expr(value) = operand
                        && (row.size() != 0 || row.operands()[position].relocation().is_some())
                    {
                        self.add_fixup(Field::Operand(inst.opcode(), position as u8), *value);
                    }
                }
                bits
            }
            Err(error) => {
                self.fail(error.into());
                return self.zeros(row.size().into());
            }
        };
        match row.size() {
            0 => self.add_note(inst),
            size => self.append_number(bits.into(), size as usize),
        }
    }

    fn bundle(&mut self, insts: &[Inst]) {
        let bundle = match bundle_of(self.target, self.features, insts) {
            Ok(bundle) => bundle,
            Err(error) => return self.fail(error.into()),
        };
        self.begin(Content::Code);
        for (index, &word) in bundle.words().iter().enumerate() {
            for &(_, field, value) in bundle.deferred.iter().filter(|field| field.0 == index) {
                let depth = (index * Bundle::WORD_SIZE) as u8;
                self.add_fixup(Field::InBundle(self.bundle_fields.len() as u32, depth), value);
                self.bundle_fields.push(field);
            }
            self.append_number(word.into(), Bundle::WORD_SIZE);
        }
    }

    fn set_features(&mut self, features: Features) {
        self.features = features;
    }

    fn set_attribute(&mut self, tag: u32, value: Attribute) {
        self.attributes.insert(tag, value);
    }

    fn bytes(&mut self, bytes: &[u8]) {
        if !bytes.is_empty() {
            self.begin(Content::Data);
        }
        if self.section().header.kind != SectionKind::Zeros {
            return self.section().data.extend_from_slice(bytes);
        }
        if bytes.iter().any(|&byte| byte != 0) {
            self.fail(EmitErrorKind::DataInZeros);
        }
        self.zeros(bytes.len() as u64);
    }

    fn zeros(&mut self, count: u64) {
        if count != 0 && self.has_room(count) {
            self.begin(Content::Data);
            let section = self.section();
            match section.header.kind {
                SectionKind::Zeros => section.zeros += count,
                _ => section.data.resize(section.data.len() + count as usize, 0),
            }
        }
    }

    fn value(&mut self, value: Expr, width: Width) {
        self.begin(Content::Data);
        let number = value.as_constant().filter(|_| value.modifier.is_none());
        let range = width.range();
        match number {
            None => self.add_fixup(Field::Data(width), value),
            Some(value) if !range.accepts(value) => {
                self.fail(EncodeError::OutOfRange { value, range }.into());
            }
            Some(_) => {}
        }
        self.append_number(number.unwrap_or(0) as u64, width.bytes());
    }

    fn source_file(&mut self, name: &[u8]) {
        self.object.source_file = Some(name.into());
    }

    fn debug(&mut self, directive: Directive) {
        use crate::debug::FrameRule::{LanguageData, Personality};
        if let Directive::Frame(Personality(_, symbol) | LanguageData(_, symbol)) = directive {
            self.symbols[symbol.index()].needed = true;
        }
        let (section, offset) = (self.current, self.section().size());
        self.object.debug.push(PlacedDirective { section, offset, directive });
    }
}
