//! Turns the IR's entries into DWARF's. Only those that something refers to are written.

use gimli::write::{
    Address, AttributeValue as Value, DwarfUnit, Expression, LineProgram, LineString, UnitEntryId,
};
use gimli::{DwAt, DwAte, DwTag};
use rustc_hash::FxHashMap;
use tombolo_ir::debug::{DebugInfo, Encoding, Entry, Flags, Kind, Node};
use tombolo_ir::{SymbolKind, Symbols};
use tombolo_mc::{Expr, Modifier, Streamer, Symbol};
use tombolo_target::{ByteOrder, DataLayout};

use crate::files::Files;
use crate::scopes::MAX_DEPTH;
use crate::sections::{self, Addresses};

type AddressOf<'a> = dyn FnMut(tombolo_ir::Symbol, &mut dyn Streamer) -> Option<Symbol> + 'a;

pub(crate) struct Entries<'a> {
    pub(crate) debug: &'a DebugInfo,
    pub(crate) files: Files<'a>,
    pub(crate) out: &'a mut dyn Streamer,
    pub(crate) dwarf: DwarfUnit,
    pub(crate) addresses: Addresses,
    /// The entry of each local that has a place, unless several copies of it do.
    pub(crate) stored: FxHashMap<Node, Option<UnitEntryId>>,
    order: ByteOrder,
    symbols: &'a Symbols,
    address_of: &'a mut AddressOf<'a>,
    ids: Vec<Option<UnitEntryId>>,
    /// The nodes that are in the tree, but have no attributes yet.
    pending: Vec<Node>,
}

impl<'a> Entries<'a> {
    pub(crate) fn new(
        debug: &'a DebugInfo,
        files: Files<'a>,
        layout: &DataLayout,
        symbols: &'a Symbols,
        address_of: &'a mut AddressOf<'a>,
        out: &'a mut dyn Streamer,
    ) -> Self {
        let address_size = layout.pointer_size() as u8;
        let encoding = gimli::Encoding { format: gimli::Format::Dwarf32, version: 4, address_size };
        Self {
            debug,
            files,
            out,
            dwarf: DwarfUnit::new(encoding),
            addresses: Addresses::default(),
            stored: FxHashMap::default(),
            order: layout.byte_order(),
            symbols,
            address_of,
            ids: vec![None; debug.entries().len()],
            pending: Vec::new(),
        }
    }

    pub(crate) fn finish(mut self) {
        self.describe_unit();
        for (node, entry) in self.debug.entries() {
            if let Kind::Unit(_) = entry.kind {
                let is_described = |kind: Kind| kind.is_type() || kind == Kind::Variable;
                for &child in entry.children.iter().filter(|&&it| is_described(self.debug[it].kind))
                {
                    self.id(child);
                }
            } else if entry.kind == Kind::Variable && entry.symbol.is_some() {
                self.id(node);
            }
        }
        while let Some(node) = self.pending.pop() {
            let id = self.id(node);
            self.describe(node, id);
        }
        sections::emit(self.dwarf, &self.addresses, self.order, self.out);
    }

    fn describe_unit(&mut self) {
        let (root, unit) = (self.dwarf.unit.root(), self.files.unit);
        let ours = concat!("Tombolo ", env!("CARGO_PKG_VERSION"));
        let producer = unit.and_then(|unit| unit.name.as_ref()).map(|it| format!("{it}, {ours}"));
        self.set_text(root, gimli::DW_AT_producer, producer.as_deref().or(Some(ours)));
        if let Some(Kind::Unit(language)) = unit.map(|unit| unit.kind) {
            self.set(root, gimli::DW_AT_language, Value::Language(gimli::DwLang(language)));
        }
        let Some(file) = self.files.primary else { return };
        self.set_text(root, gimli::DW_AT_name, Some(&self.debug[file].name));
        self.set_text(root, gimli::DW_AT_comp_dir, Some(&self.debug[file].directory));
        self.files.number(file, self.out);

        // gimli points to a line table only if it has one, so it gets one that is never written.
        let (encoding, name) = (self.dwarf.unit.encoding(), || LineString::String(b".".into()));
        let mut lines = LineProgram::new(encoding, Default::default(), name(), None, name(), None);
        lines.begin_sequence(Some(Address::Constant(0)));
        lines.end_sequence(0);
        self.dwarf.unit.line_program = lines;
    }

    /// The one entry for a type, a namespace, a function or a static variable.
    pub(crate) fn id(&mut self, node: Node) -> UnitEntryId {
        if let Some(id) = self.ids[node.index()] {
            return id;
        }
        let parent = self.parent(node);
        self.pending.push(node);
        *self.ids[node.index()].insert(self.dwarf.unit.add(parent, tag(self.debug[node].kind)))
    }

    fn parent(&mut self, node: Node) -> UnitEntryId {
        let debug = self.debug;
        let mut scopes = std::iter::successors(debug[node].scope, |&scope| debug[scope].scope);
        let can_hold = |&scope: &Node| {
            use Kind::{Enum, Function, Namespace, Struct, Union};
            matches!(debug[scope].kind, Namespace | Function | Struct | Union | Enum)
        };
        let is_shallow = scopes.clone().nth(MAX_DEPTH).is_none();
        match is_shallow.then(|| scopes.find(can_hold)).flatten() {
            Some(scope) => self.id(scope),
            None => self.dwarf.unit.root(),
        }
    }

    /// A new entry for something that is a part of `parent`.
    pub(crate) fn add(&mut self, node: Node, parent: UnitEntryId) -> UnitEntryId {
        let id = self.dwarf.unit.add(parent, tag(self.debug[node].kind));
        self.describe(node, id);
        id
    }

    fn describe(&mut self, node: Node, id: UnitEntryId) {
        let entry = &self.debug[node];
        self.set_text(id, gimli::DW_AT_name, entry.name.as_deref());
        self.set_text(id, gimli::DW_AT_linkage_name, entry.linkage_name.as_deref());
        if let Some(file) = entry.file.filter(|_| entry.line != 0) {
            let file = self.files.number(file, self.out);
            self.set(id, gimli::DW_AT_decl_file, Value::Udata(file.into()));
            self.set(id, gimli::DW_AT_decl_line, Value::Udata(entry.line.into()));
        }
        let is_function = entry.kind == Kind::Function;
        self.set_type(
            id,
            if is_function { entry.ty.and_then(|it| self.debug[it].ty) } else { entry.ty },
        );
        for (flag, name) in FLAGS {
            if entry.flags.contains(flag) {
                self.set(id, name, Value::FlagPresent);
            }
        }
        if let Some(align) = entry.align {
            self.set(id, gimli::DW_AT_alignment, Value::Udata(align.bytes().into()));
        }
        let has_size = entry.kind != Kind::Array || entry.flags.contains(Flags::VECTOR);
        if let Some(bits) = entry.bits.filter(|_| entry.kind.is_type() && has_size) {
            self.set(id, gimli::DW_AT_byte_size, Value::Udata(bits.div_ceil(8)));
        }
        self.describe_by_kind(entry, id);
    }

    fn describe_by_kind(&mut self, entry: &'a Entry, id: UnitEntryId) {
        match entry.kind {
            Kind::Base(encoding) => {
                self.set(id, gimli::DW_AT_encoding, Value::Encoding(code(encoding)))
            }
            Kind::Member if entry.flags.contains(Flags::BIT_FIELD) => {
                self.set(id, gimli::DW_AT_bit_size, Value::Udata(entry.bits.unwrap_or(0)));
                self.set(id, gimli::DW_AT_data_bit_offset, Value::Udata(entry.offset));
            }
            Kind::Member => {
                self.set(id, gimli::DW_AT_data_member_location, Value::Udata(entry.offset / 8));
            }
            Kind::Enumerator if let Some(value) = entry.value => {
                self.set(id, gimli::DW_AT_const_value, self.integer(value));
            }
            Kind::Dimension => {
                let variable =
                    || Some(Value::UnitRef((*self.stored.get(entry.children.first()?)?)?));
                if let Some(count) = entry.value.map(|it| self.integer(it)).or_else(variable) {
                    self.set(id, gimli::DW_AT_count, count);
                }
            }
            Kind::Variable => self.locate_static(entry, id),
            Kind::Signature => {
                for &ty in entry.children.iter().filter(|&&it| self.debug[it].kind.is_type()) {
                    let parameter = self.dwarf.unit.add(id, gimli::DW_TAG_formal_parameter);
                    self.set_type(parameter, Some(ty));
                }
                if entry.flags.contains(Flags::VARIADIC) {
                    self.dwarf.unit.add(id, gimli::DW_TAG_unspecified_parameters);
                }
            }
            Kind::Struct | Kind::Union => {
                self.add_parts(entry, id, &[Kind::Member, Kind::TypeParameter, Kind::VariantPart]);
            }
            Kind::VariantPart => self.add_variants(entry, id),
            Kind::Variant => self.add_parts(entry, id, &[Kind::Member]),
            Kind::Enum => self.add_parts(entry, id, &[Kind::Enumerator]),
            Kind::Array => self.add_parts(entry, id, &[Kind::Dimension]),
            Kind::Function => self.add_parts(entry, id, &[Kind::TypeParameter]),
            _ => {}
        }
    }

    /// No kind has a part of its own kind at any depth, so this recursion is shallow.
    fn add_parts(&mut self, whole: &'a Entry, id: UnitEntryId, kinds: &[Kind]) {
        for &part in whole.children.iter().filter(|&&it| kinds.contains(&self.debug[it].kind)) {
            self.add(part, id);
        }
    }

    fn add_variants(&mut self, part: &'a Entry, id: UnitEntryId) {
        let debug = self.debug;
        let children =
            |kind| part.children.iter().copied().filter(move |&it| debug[it].kind == kind);
        let mut mask = -1;
        if let Some(chooser) = children(Kind::Member).next() {
            let member = self.add(chooser, id);
            self.set(id, gimli::DW_AT_discr, Value::UnitRef(member));
            if let Some(&Entry { kind, bits: Some(bits @ ..128), .. }) =
                self.base_type(&debug[chooser])
                && !matches!(kind, Kind::Base(Encoding::Signed | Encoding::SignedChar))
            {
                mask = !(-1 << bits);
            }
        }
        for variant in children(Kind::Variant) {
            let added = self.add(variant, id);
            if let Some(value) = debug[variant].value {
                self.set(added, gimli::DW_AT_discr_value, self.integer(value & mask));
            }
        }
    }

    fn locate_static(&mut self, variable: &Entry, id: UnitEntryId) {
        let symbols = self.symbols;
        if let Some(symbol) =
            variable.symbol.filter(|&it| symbols[it].kind() != SymbolKind::Undefined)
            && let Some(address) = (self.address_of)(symbol, self.out)
        {
            let (address, mut place) = (Expr::from(address), Expression::new());
            if symbols[symbol].thread_local.is_some() {
                place.op_addr(self.addresses.add(address.with_modifier(Modifier::TlsModuleOffset)));
                place.op(gimli::DW_OP_GNU_push_tls_address);
            } else {
                place.op_addr(self.addresses.add(address));
            }
            self.set(id, gimli::DW_AT_location, Value::Exprloc(place));
        } else if let Some(value) = variable.value {
            let value = match self.base_type(variable) {
                Some(&Entry {
                    kind: Kind::Base(Encoding::Float),
                    bits: Some(bits @ ..=128),
                    ..
                }) => self.bytes(value, bits as usize / 8),
                _ => self.integer(value),
            };
            self.set(id, gimli::DW_AT_const_value, value);
        }
    }

    /// The base type that an entry's type is made from.
    fn base_type(&self, entry: &Entry) -> Option<&'a Entry> {
        let debug = self.debug;
        let types = std::iter::successors(entry.ty, |&ty| debug[ty].ty).take(MAX_DEPTH);
        types.map(|ty| &debug[ty]).find(|ty| matches!(ty.kind, Kind::Base(_) | Kind::Pointer))
    }

    fn integer(&self, value: i128) -> Value {
        let signed = || value.try_into().map(Value::Sdata);
        value
            .try_into()
            .map(Value::Udata)
            .or_else(|_| signed())
            .unwrap_or_else(|_| self.bytes(value, 16))
    }

    fn bytes(&self, value: i128, size: usize) -> Value {
        Value::Block(match self.order {
            ByteOrder::Big => value.to_be_bytes()[16 - size..].into(),
            ByteOrder::Little => value.to_le_bytes()[..size].into(),
        })
    }

    pub(crate) fn set(&mut self, id: UnitEntryId, name: DwAt, value: Value) {
        self.dwarf.unit.get_mut(id).set(name, value);
    }

    fn set_type(&mut self, id: UnitEntryId, ty: Option<Node>) {
        if let Some(ty) = ty.map(|ty| self.id(ty)) {
            self.set(id, gimli::DW_AT_type, Value::UnitRef(ty));
        }
    }

    fn set_text(&mut self, id: UnitEntryId, name: DwAt, text: Option<&str>) {
        let value = match text.map(c_string) {
            None => return,
            // A reference takes four bytes, and a relocation.
            Some(bytes) if bytes.len() < 8 => Value::String(bytes),
            Some(bytes) => Value::StringRef(self.dwarf.strings.add(bytes)),
        };
        self.set(id, name, value);
    }
}

/// A zero byte would end the string early.
pub(crate) fn c_string(text: &str) -> Vec<u8> {
    text.replace('\0', "\\0").into()
}

const FLAGS: [(Flags, DwAt); 8] = [
    (Flags::EXTERNAL, gimli::DW_AT_external),
    (Flags::DECLARATION, gimli::DW_AT_declaration),
    (Flags::ARTIFICIAL, gimli::DW_AT_artificial),
    (Flags::PROTOTYPED, gimli::DW_AT_prototyped),
    (Flags::VECTOR, gimli::DW_AT_GNU_vector),
    (Flags::SCOPED, gimli::DW_AT_enum_class),
    (Flags::NO_RETURN, gimli::DW_AT_noreturn),
    (Flags::MAIN, gimli::DW_AT_main_subprogram),
];

fn tag(kind: Kind) -> DwTag {
    match kind {
        Kind::Namespace => gimli::DW_TAG_namespace,
        Kind::Function => gimli::DW_TAG_subprogram,
        Kind::Variable => gimli::DW_TAG_variable,
        Kind::Parameter(_) => gimli::DW_TAG_formal_parameter,
        Kind::Base(_) => gimli::DW_TAG_base_type,
        Kind::Pointer => gimli::DW_TAG_pointer_type,
        Kind::Reference => gimli::DW_TAG_reference_type,
        Kind::Const => gimli::DW_TAG_const_type,
        Kind::Volatile => gimli::DW_TAG_volatile_type,
        Kind::Restrict => gimli::DW_TAG_restrict_type,
        Kind::Atomic => gimli::DW_TAG_atomic_type,
        Kind::Typedef => gimli::DW_TAG_typedef,
        Kind::Struct => gimli::DW_TAG_structure_type,
        Kind::Union => gimli::DW_TAG_union_type,
        Kind::Enum => gimli::DW_TAG_enumeration_type,
        Kind::Array => gimli::DW_TAG_array_type,
        Kind::Signature => gimli::DW_TAG_subroutine_type,
        Kind::Member => gimli::DW_TAG_member,
        Kind::Enumerator => gimli::DW_TAG_enumerator,
        Kind::Dimension => gimli::DW_TAG_subrange_type,
        Kind::VariantPart => gimli::DW_TAG_variant_part,
        Kind::Variant => gimli::DW_TAG_variant,
        Kind::TypeParameter => gimli::DW_TAG_template_type_parameter,
        _ => gimli::DW_TAG_unspecified_type,
    }
}

fn code(encoding: Encoding) -> DwAte {
    match encoding {
        Encoding::Boolean => gimli::DW_ATE_boolean,
        Encoding::Signed => gimli::DW_ATE_signed,
        Encoding::SignedChar => gimli::DW_ATE_signed_char,
        Encoding::UnsignedChar => gimli::DW_ATE_unsigned_char,
        Encoding::Unicode => gimli::DW_ATE_UTF,
        Encoding::Float => gimli::DW_ATE_float,
        Encoding::Complex => gimli::DW_ATE_complex_float,
        Encoding::Address => gimli::DW_ATE_address,
        _ => gimli::DW_ATE_unsigned,
    }
}
