//! Reads the debug metadata that the module's units, globals and instructions lead to.
//!
//! A node gets its entry when it is first named, and is filled in from a queue, so that neither
//! cycles nor long chains need recursion. Kinds of node that the IR has no entry for are left out.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use tombolo_ir::debug::{self, Encoding, Entry, File, Flags, Kind, Location, LocationId};
use tombolo_ir::{Align, Symbol};

use crate::context::Context;
use crate::error::{Result, deeper, malformed};
use crate::lexer::Lexer;
use crate::metadata::Node;

/// What has been read so far. Each table goes by the offset of a node.
#[derive(Clone, Default)]
pub(crate) struct Debug<'a> {
    entries: FxHashMap<usize, Option<debug::Node>>,
    files: FxHashMap<usize, File>,
    /// The entry and the file of each scope of code.
    scopes: FxHashMap<usize, (debug::Node, File)>,
    locations: FxHashMap<usize, LocationId>,
    pending: Vec<(debug::Node, Node<'a>)>,
    /// What `!dbg` attaches to each function.
    pub(crate) functions: FxHashMap<Symbol, Lexer<'a>>,
}

impl<'a> Context<'a> {
    pub(crate) fn debug_units(&mut self) -> Result {
        for &unit in &Arc::clone(&self.outline).debug_units {
            self.debug_entry(unit)?;
        }
        Ok(())
    }

    /// Takes the `!dbg` of a function or a variable.
    pub(crate) fn attach_debug(&mut self, symbol: Symbol, input: Lexer<'a>) -> Result {
        let node = self.outline.metadata.node(input)?;
        if node.kind == b"DISubprogram" {
            self.debug.functions.insert(symbol, input);
        } else if self.expression_of(&node)?.is_empty()
            && let Some(variable) = self.debug_entry(input)?
        {
            self.module.debug_mut()[variable].symbol = Some(symbol);
        }
        Ok(())
    }

    /// The entry for a node, with all that it refers to.
    pub(crate) fn debug_entry(&mut self, input: Lexer<'a>) -> Result<Option<debug::Node>> {
        let entry = self.reserve(input, 0)?;
        while let Some((entry, node)) = self.debug.pending.pop() {
            self.fill(entry, &node)?;
        }
        Ok(entry)
    }

    pub(crate) fn debug_location(&mut self, input: Lexer<'a>) -> Result<LocationId> {
        let (first, mut call) = self.one_location(input)?;
        let mut inner = first;
        while let Some(input) = call {
            let outer;
            (outer, call) = self.one_location(input)?;
            self.module.debug_mut()[inner].inlined_at = Some(outer);
            inner = outer;
        }
        Ok(first)
    }

    /// A location and, if that is new, the call that it is inlined at.
    fn one_location(&mut self, input: Lexer<'a>) -> Result<(LocationId, Option<Lexer<'a>>)> {
        let input = self.outline.metadata.resolve(input)?;
        if let Some(&known) = self.debug.locations.get(&input.at()) {
            return Ok((known, None));
        }
        let node = self.outline.metadata.node(input)?;
        let Some(scope) = node.get("scope").filter(|_| node.kind == b"DILocation") else {
            return malformed(node.at, "expected a `DILocation` with a scope");
        };
        let (scope, file) = self.code_scope(scope)?;
        let location = Location::new(file, node.count("line"), node.count("column"), scope);
        let id = self.module.debug_mut().add_location(location);
        self.debug.locations.insert(node.at, id);
        Ok((id, node.get("inlinedAt")))
    }

    fn code_scope(&mut self, input: Lexer<'a>) -> Result<(debug::Node, File)> {
        let input = self.outline.metadata.resolve(input)?;
        if let Some(&known) = self.debug.scopes.get(&input.at()) {
            return Ok(known);
        }
        let is_code = |kind| matches!(kind, Kind::Function | Kind::Block);
        let entry = self.debug_entry(input)?.filter(|&it| is_code(self.module.debug()[it].kind));
        let Some(entry) = entry else { return input.expected("a function or a block") };
        let file = self.file_of(&self.outline.metadata.node(input)?)?;
        let file = file.unwrap_or_else(|| self.module.debug_mut().add_file("", ""));
        self.debug.scopes.insert(input.at(), (entry, file));
        Ok((entry, file))
    }

    fn file_of(&mut self, node: &Node<'a>) -> Result<Option<File>> {
        let Some(input) = node.get("file") else { return Ok(None) };
        let input = self.outline.metadata.resolve(input)?;
        if let Some(&known) = self.debug.files.get(&input.at()) {
            return Ok(Some(known));
        }
        let node = self.outline.metadata.node(input)?;
        let (name, directory) = (node.text("filename")?, node.text("directory")?);
        let (name, directory) = (name.unwrap_or_default(), directory.unwrap_or_default());
        let file = self.module.debug_mut().add_file(&name, &directory);
        self.debug.files.insert(node.at, file);
        Ok(Some(file))
    }

    fn expression_of(&self, node: &Node<'a>) -> Result<Vec<Lexer<'a>>> {
        node.get("expr").map_or(Ok(Vec::new()), |input| self.outline.metadata.expression(input))
    }

    /// The entry for a node, which may be still to fill.
    fn reserve(&mut self, input: Lexer<'a>, depth: u32) -> Result<Option<debug::Node>> {
        let input = self.outline.metadata.resolve(input)?;
        if let Some(&known) = self.debug.entries.get(&input.at()) {
            return Ok(known);
        }
        let node = self.outline.metadata.node(input)?;
        let entry = match kind_of(&node) {
            Some(kind) => {
                let entry = self.module.debug_mut().add(Entry::new(kind));
                self.debug.pending.push((entry, node));
                Some(entry)
            }
            None => match stands_for(&node) {
                Some(other) => self.reserve(other, deeper(depth, node.at)?)?,
                None => None,
            },
        };
        self.debug.entries.insert(input.at(), entry);
        Ok(entry)
    }

    fn field(&mut self, node: &Node<'a>, name: &str) -> Result<Option<debug::Node>> {
        node.get(name).map_or(Ok(None), |input| self.reserve(input, 0))
    }

    fn items(&self, node: &Node<'a>, name: &str) -> Result<Vec<Lexer<'a>>> {
        node.get(name).map_or(Ok(Vec::new()), |input| self.outline.metadata.list(input))
    }

    fn fill(&mut self, id: debug::Node, node: &Node<'a>) -> Result {
        let mut entry = Entry::new(self.module.debug()[id].kind);
        let is_unit = matches!(entry.kind, Kind::Unit(_));
        entry.name = node.text(if is_unit { "producer" } else { "name" })?.map(Into::into);
        entry.linkage_name = node.text("linkageName")?.map(Into::into);
        entry.scope = self.field(node, "scope")?;
        (entry.file, entry.line) = (self.file_of(node)?, node.count("line"));
        entry.ty = self.field(node, "baseType")?.or(self.field(node, "type")?);
        entry.align = Align::new(node.count::<u64>("align") / 8);
        entry.offset = node.count("offset");
        entry.flags = flags_of(node, entry.kind);
        let has_size = matches!(entry.kind, Kind::Base(_) | Kind::Struct | Kind::Union)
            && !entry.flags.contains(Flags::DECLARATION);
        entry.bits = Some(node.count("size")).filter(|&bits| bits != 0 || has_size);

        let lists: &[&str] = match entry.kind {
            Kind::Unit(_) => &["enums", "retainedTypes", "globals"],
            Kind::VariantPart => &[],
            _ => &["elements", "templateParams", "retainedNodes"],
        };
        for list in lists {
            for item in self.items(node, list)? {
                entry.children.extend(self.reserve(item, 0)?);
            }
        }
        match entry.kind {
            Kind::Enumerator => entry.value = node.number("value"),
            Kind::Dimension => match node.number("count") {
                Some(count) => entry.value = (count >= 0).then_some(count),
                None => entry.children.extend(self.counter(node)?),
            },
            Kind::Signature => self.fill_signature(&mut entry, node)?,
            Kind::VariantPart => self.fill_variants(&mut entry, node)?,
            Kind::Unit(_) => self.fill_constants(node)?,
            _ => {}
        }
        let slot = &mut self.module.debug_mut()[id];
        entry.value = entry.value.or(slot.value);
        *slot = entry;
        Ok(())
    }

    /// The variable that holds the length of an array, unless an expression gives that.
    fn counter(&mut self, dimension: &Node<'a>) -> Result<Option<debug::Node>> {
        let Some(count) = dimension.get("count") else { return Ok(None) };
        let is_variable = !self.outline.metadata.resolve(count)?.spelling().ends_with("Expression");
        if is_variable { self.reserve(count, 0) } else { Ok(None) }
    }

    /// The list is the result and the parameters. `null` is `void` first, and `...` later.
    fn fill_signature(&mut self, entry: &mut Entry, node: &Node<'a>) -> Result {
        let Some(types) = node.get("types") else { return Ok(()) };
        let types = self.outline.metadata.list_with_nulls(types)?;
        for (index, &item) in types.iter().enumerate() {
            let ty = if item.is_at_word("null") { None } else { self.reserve(item, 0)? };
            match ty {
                _ if index == 0 => entry.ty = ty,
                Some(ty) => entry.children.push(ty),
                None => entry.flags |= Flags::VARIADIC,
            }
        }
        let is_old_style = entry.children.is_empty() && entry.flags.contains(Flags::VARIADIC);
        entry.flags.set(Flags::PROTOTYPED, !is_old_style);
        Ok(())
    }

    /// LLVM has no node for a variant: each member has the value that chooses it.
    fn fill_variants(&mut self, entry: &mut Entry, node: &Node<'a>) -> Result {
        entry.children.extend(self.field(node, "discriminator")?);
        for item in self.items(node, "elements")? {
            let mut variant = Entry::new(Kind::Variant);
            variant.value = self.outline.metadata.node(item)?.number("extraData");
            variant.children.extend(self.reserve(item, 0)?);
            entry.children.push(self.module.debug_mut().add(variant));
        }
        Ok(())
    }

    /// Gives their values to a unit's variables that are not in memory.
    fn fill_constants(&mut self, unit: &Node<'a>) -> Result {
        for item in self.items(unit, "globals")? {
            if let [op, mut number, last] =
                self.expression_of(&self.outline.metadata.node(item)?)?[..]
                && op.is_at_word("DW_OP_constu")
                && last.is_at_word("DW_OP_stack_value")
                && let Some(variable) = self.reserve(item, 0)?
            {
                self.module.debug_mut()[variable].value = Some(number.number()?.into());
            }
        }
        Ok(())
    }
}

fn kind_of(node: &Node<'_>) -> Option<Kind> {
    Some(match node.kind {
        b"DICompileUnit" => Kind::Unit(language(node.word("language"))),
        b"DINamespace" | b"DIModule" => Kind::Namespace,
        b"DISubprogram" => Kind::Function,
        b"DILexicalBlock" => Kind::Block,
        b"DILocalVariable" if let number @ 1.. = node.count("arg") => Kind::Parameter(number),
        b"DILocalVariable" => Kind::Variable,
        // Clang describes string literals too, with no name.
        b"DIGlobalVariable" if node.get("name").is_some() => Kind::Variable,
        b"DIBasicType" => Kind::Base(encoding(node.word("encoding"))),
        b"DISubroutineType" => Kind::Signature,
        b"DIEnumerator" => Kind::Enumerator,
        b"DISubrange" => Kind::Dimension,
        b"DITemplateTypeParameter" => Kind::TypeParameter,
        b"DIDerivedType" | b"DICompositeType" => match node.word("tag").strip_prefix(b"DW_TAG_")? {
            b"pointer_type" => Kind::Pointer,
            b"reference_type" | b"rvalue_reference_type" => Kind::Reference,
            b"const_type" => Kind::Const,
            b"volatile_type" => Kind::Volatile,
            b"restrict_type" => Kind::Restrict,
            b"atomic_type" => Kind::Atomic,
            b"typedef" => Kind::Typedef,
            b"member" => Kind::Member,
            b"structure_type" | b"class_type" => Kind::Struct,
            b"union_type" => Kind::Union,
            b"enumeration_type" => Kind::Enum,
            b"array_type" => Kind::Array,
            b"variant_part" => Kind::VariantPart,
            _ => return None,
        },
        _ => return None,
    })
}

/// The node whose entry serves for this one too.
fn stands_for<'a>(node: &Node<'a>) -> Option<Lexer<'a>> {
    match node.kind {
        b"DILexicalBlockFile" => node.get("scope"),
        b"DIGlobalVariableExpression" => node.get("var"),
        _ => None,
    }
}

fn flags_of(node: &Node<'_>, kind: Kind) -> Flags {
    let named = [
        ("flags", "DIFlagFwdDecl", Flags::DECLARATION),
        ("flags", "DIFlagArtificial", Flags::ARTIFICIAL),
        ("flags", "DIFlagPrototyped", Flags::PROTOTYPED),
        ("flags", "DIFlagBitField", Flags::BIT_FIELD),
        ("flags", "DIFlagVector", Flags::VECTOR),
        ("flags", "DIFlagEnumClass", Flags::SCOPED),
        ("flags", "DIFlagNoReturn", Flags::NO_RETURN),
        ("spFlags", "DISPFlagOptimized", Flags::OPTIMIZED),
        ("spFlags", "DISPFlagMainSubprogram", Flags::MAIN),
        ("isOptimized", "true", Flags::OPTIMIZED),
        ("isLocal", "false", Flags::EXTERNAL),
        ("isDefinition", "false", Flags::DECLARATION),
    ];
    let held = named.into_iter().filter(|(field, flag, _)| node.has_flag(field, flag));
    let mut flags: Flags = held.map(|(.., flag)| flag).collect();
    if kind == Kind::Function {
        flags.set(Flags::EXTERNAL, !node.has_flag("spFlags", "DISPFlagLocalToUnit"));
        flags.set(Flags::DECLARATION, !node.has_flag("spFlags", "DISPFlagDefinition"));
    }
    flags
}

/// DWARF's code. Every other language is taken for C11, whose syntax any debugger has.
fn language(name: &[u8]) -> u16 {
    match name {
        b"DW_LANG_C89" => 0x01,
        b"DW_LANG_C99" => 0x0c,
        b"DW_LANG_Rust" => 0x1c,
        _ if name.starts_with(b"DW_LANG_C_plus_plus") => 0x04,
        _ => 0x1d,
    }
}

fn encoding(name: &[u8]) -> Encoding {
    match name {
        b"DW_ATE_boolean" => Encoding::Boolean,
        b"DW_ATE_signed" => Encoding::Signed,
        b"DW_ATE_signed_char" => Encoding::SignedChar,
        b"DW_ATE_unsigned_char" => Encoding::UnsignedChar,
        b"DW_ATE_UTF" => Encoding::Unicode,
        b"DW_ATE_float" => Encoding::Float,
        b"DW_ATE_complex_float" => Encoding::Complex,
        b"DW_ATE_address" => Encoding::Address,
        _ => Encoding::Unsigned,
    }
}
