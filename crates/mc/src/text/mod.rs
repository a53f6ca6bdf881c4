//! The streamer that prints assembly for GNU as.

mod debug;

use alloc::borrow::Cow;
use alloc::boxed::Box;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::{self, Display, Write};

use tombolo_target::Features;

use crate::codec::{bundle_of, check_features};
use crate::conventions::Tools;
use crate::debug::Directive;
use crate::names::{Map, SymbolNames, is_name_byte, is_representable};
use crate::print::Purpose;
use crate::section::{INITIAL_SECTIONS, SectionKey};
use crate::{
    Attribute, Binding, EmitError, EmitErrorKind, Encoder, Expr, Inst, Modifier, Operand, Printer,
    Section, SectionFlags, SectionKind, Streamer, Symbol, SymbolKind, Visibility, Width,
};

/// How many bytes of data go on one line.
const BYTES_PER_LINE: usize = 64;

/// A [`Streamer`] that prints assembly for GNU as.
///
/// It checks operands that are numbers. Those that are symbols are left to the assembler.
pub struct TextStreamer<'a> {
    target: &'a dyn Encoder,
    features: Features,
    text: String,
    names: SymbolNames,
    sections: Vec<SectionState>,
    section_indices: Map<SectionKey, usize>,
    current: usize,
    /// `.loc` keeps this flag from one row to the next.
    is_statement: bool,
    error: Option<EmitError>,
}

/// A section, with what tells whether a value in it is aligned.
struct SectionState {
    header: Section,
    size: u64,
    alignment: u64,
}

impl SectionState {
    fn new(header: Section) -> Self {
        Self { header, size: 0, alignment: 1 }
    }
}

/// Appends one line to a [`TextStreamer`]'s text.
macro_rules! emit {
    ($streamer:ident, $($format:tt)*) => {
        writeln!($streamer.text, $($format)*).expect("a string takes any text")
    };
}
use emit;

impl<'a> TextStreamer<'a> {
    /// An empty file for `target`.
    pub fn new(target: &'a dyn Encoder) -> Self {
        let sections: Vec<_> =
            INITIAL_SECTIONS.map(|name| SectionState::new(Section::named(name))).into();
        let mut streamer = Self {
            target,
            features: Features::NONE,
            text: String::new(),
            names: SymbolNames::default(),
            section_indices: sections.iter().map(|section| section.header.key()).zip(0..).collect(),
            sections,
            current: 0,
            is_statement: true,
            error: None,
        };
        streamer.set_features(target.features());
        for (tag, value) in target.attributes(target.features()) {
            streamer.set_attribute(tag, value);
        }
        streamer
    }

    /// The text, or the first fault.
    pub fn finish(self) -> Result<String, EmitError> {
        self.error.map_or(Ok(self.text), Err)
    }

    fn fail(&mut self, kind: EmitErrorKind) {
        let SectionState { header, size, .. } = &self.sections[self.current];
        self.error.get_or_insert_with(|| EmitError {
            section: header.name.clone(),
            offset: *size,
            kind: Box::new(kind),
        });
    }

    fn offset(&self) -> u64 {
        self.sections[self.current].size
    }

    fn advance(&mut self, count: u64) {
        self.sections[self.current].size = self.offset().wrapping_add(count);
    }

    fn check_modifier(&mut self, value: Expr) {
        if let Some(modifier) = value.modifier
            && self.target.conventions().modifier(value.modifier).is_none()
        {
            self.fail(EmitErrorKind::UnknownModifier(modifier));
        }
    }

    /// Prints a line of `insts`, which take `size` bytes.
    fn code(
        &mut self,
        insts: &[Inst],
        size: u64,
        write: impl FnOnce(&mut Printer<'_>) -> fmt::Result,
    ) {
        for operand in insts.iter().flat_map(Inst::operands) {
            if let Operand::Expr(value) = *operand {
                self.check_modifier(value);
            }
        }
        let (target, names, address) = (self.target, &self.names, self.offset());
        let spell = |text: &mut String, value| match looks_like_register(target, names, value) {
            true => write!(text, "({})", formula(target, names, value)),
            false => write!(text, "{}", formula(target, names, value)),
        };
        self.text.push('\t');
        let purpose = Purpose::Source(&spell);
        write(&mut Printer { text: &mut self.text, target, address, purpose })
            .expect("a string takes any text");
        self.text.push('\n');
        self.advance(size);
    }

    /// Prints a directive whose first argument is a symbol.
    fn about(&mut self, directive: &str, symbol: Symbol, rest: impl Display) {
        emit!(self, "\t{directive}\t{}{rest}", spell(&self.names, symbol));
    }
}

impl Streamer for TextStreamer<'_> {
    fn symbol(&mut self, name: &str) -> Symbol {
        let is_label = name.strip_prefix(".L").is_some_and(|rest| rest.parse::<u32>().is_ok());
        if is_label || !is_representable(name) {
            self.fail(EmitErrorKind::BadName(name.into()));
        }
        self.names.intern(name)
    }

    fn label(&mut self) -> Symbol {
        self.names.add("")
    }

    fn set_binding(&mut self, symbol: Symbol, binding: Binding) {
        let directive = match binding {
            Binding::Local => return,
            Binding::Global => ".global",
            Binding::Weak => ".weak",
        };
        self.about(directive, symbol, "");
    }

    fn set_visibility(&mut self, symbol: Symbol, visibility: Visibility) {
        let directive = match visibility {
            Visibility::Default => return,
            Visibility::Protected => ".protected",
            Visibility::Hidden => ".hidden",
            Visibility::Internal => ".internal",
        };
        self.about(directive, symbol, "");
    }

    fn set_variant_convention(&mut self, symbol: Symbol) {
        self.about(".variant_pcs", symbol, "");
    }

    fn set_kind(&mut self, symbol: Symbol, kind: SymbolKind) {
        let kind = match kind {
            SymbolKind::Unknown => return,
            SymbolKind::Function => ",%function",
            SymbolKind::Data => ",%object",
            SymbolKind::ThreadLocal => ",%tls_object",
        };
        self.about(".type", symbol, kind);
    }

    fn set_size(&mut self, symbol: Symbol, size: Expr) {
        emit!(
            self,
            "\t.size\t{},{}",
            spell(&self.names, symbol),
            formula(self.target, &self.names, size)
        );
    }

    fn place(&mut self, symbol: Symbol) {
        emit!(self, "{}:", spell(&self.names, symbol));
    }

    fn alias(&mut self, symbol: Symbol, value: Expr) {
        emit!(
            self,
            "\t.set\t{},{}",
            spell(&self.names, symbol),
            formula(self.target, &self.names, value)
        );
    }

    fn common(&mut self, symbol: Symbol, size: u64, alignment: u64) {
        self.about(".comm", symbol, format_args!(",{size},{alignment}"));
    }

    fn switch_section(&mut self, section: &Section) {
        let (previous, next) = (self.current, self.sections.len());
        self.current = *self.section_indices.entry(section.key()).or_insert(next);
        if self.current == next {
            self.sections.push(SectionState::new(section.clone()));
        }
        if !is_representable(&section.name) {
            self.fail(EmitErrorKind::BadName(section.name.clone()));
        } else if self.sections[self.current].header != *section {
            self.fail(EmitErrorKind::SectionMismatch(section.name.clone()));
        } else if self.current != previous || self.offset() == 0 {
            match INITIAL_SECTIONS.get(self.current) {
                Some(name) => emit!(self, "\t.section\t{name}"),
                None => emit!(self, "\t.section\t{}", section_arguments(&self.names, section)),
            }
        }
    }

    fn align(&mut self, alignment: u64) {
        assert!(alignment.is_power_of_two(), "an alignment must be a power of two");
        let section = &mut self.sections[self.current];
        section.alignment = section.alignment.max(alignment);
        if alignment > 1 {
            emit!(self, "\t.balign\t{alignment}");
            self.advance(self.offset().wrapping_neg() & (alignment - 1));
        }
    }

    fn instruction(&mut self, inst: &Inst) {
        let (target, insts) = (self.target, core::slice::from_ref(inst));
        if target.conventions().has_bundles {
            return self.bundle(insts);
        }
        let row = inst.row(target);
        match check_features(target, self.features, row).and_then(|()| target.encode_operands(inst))
        {
            Ok(_) => self.code(insts, row.size().into(), |out| target.write_instruction(inst, out)),
            Err(error) => self.fail(error.into()),
        }
    }

    fn bundle(&mut self, insts: &[Inst]) {
        let target = self.target;
        match bundle_of(target, self.features, insts) {
            Ok(bundle) => self.code(insts, bundle.size(), |out| target.write_bundle(insts, out)),
            Err(error) => self.fail(error.into()),
        }
    }

    fn set_features(&mut self, features: Features) {
        self.features = features;
        self.target.announce(features, &mut self.text).expect("a string takes any text");
    }

    fn set_attribute(&mut self, tag: u32, value: Attribute) {
        let Some(format) = self.target.conventions().attributes else { return };
        match value {
            Attribute::Number(number) => emit!(self, "\t{}\t{tag}, {number}", format.directive),
            Attribute::Text(text) => {
                emit!(self, "\t{}\t{tag}, {}", format.directive, string(&text))
            }
        }
    }

    fn bytes(&mut self, bytes: &[u8]) {
        for line in bytes.chunks(BYTES_PER_LINE) {
            emit!(self, "\t.ascii\t{}", string(line));
        }
        self.advance(bytes.len() as u64);
    }

    fn zeros(&mut self, count: u64) {
        if count != 0 {
            emit!(self, "\t.zero\t{count}");
            self.advance(count);
        }
    }

    fn value(&mut self, value: Expr, width: Width) {
        let range = width.range();
        if let Some(value) = value.as_constant().filter(|&value| !range.accepts(value)) {
            self.fail(crate::EncodeError::OutOfRange { value, range }.into());
        }
        let size = width.bytes() as u64;
        // GNU as checks the alignment of `.short` and `.long`, and raises the section's to it.
        let is_aligned =
            self.offset().is_multiple_of(size) && self.sections[self.current].alignment >= size;
        // Where it does not, it may know modifiers only after `.long`.
        let needs_long = value.modifier.is_some() && self.target.conventions().tools == Tools::Llvm;
        let directive = match (width, is_aligned || needs_long) {
            (Width::Bits8, _) => ".byte",
            (Width::Bits16, true) => ".short",
            (Width::Bits16, false) => ".2byte",
            (Width::Bits32, true) => ".long",
            (Width::Bits32, false) => ".4byte",
            (Width::Bits64, _) => ".8byte",
        };
        let is_from_here = value.modifier == Some(Modifier::PcRelative)
            && self.target.conventions().modifier(value.modifier).is_none();
        let (value, origin) =
            if is_from_here { (Expr { modifier: None, ..value }, "-.") } else { (value, "") };
        self.check_modifier(value);
        emit!(self, "\t{directive}\t{}{origin}", formula(self.target, &self.names, value));
        self.advance(size);
    }

    fn source_file(&mut self, name: &[u8]) {
        emit!(self, "\t.file\t{}", string(name));
    }

    fn debug(&mut self, directive: Directive) {
        self.print_debug(&directive);
    }
}

/// A symbol as assembly writes it, in quotes if it needs them.
fn spell(names: &SymbolNames, symbol: Symbol) -> impl Display {
    fmt::from_fn(move |f| match names.name(symbol) {
        "" => write!(f, ".L{}", symbol.index()),
        name => f.write_str(&quote_if_needed(name)),
    })
}

/// In a quoted name, a backslash escapes only itself and a quote.
fn quote_if_needed(name: &str) -> Cow<'_, str> {
    if name.bytes().all(is_name_byte) && !name.starts_with(|c: char| c.is_ascii_digit() || c == '$')
    {
        return name.into();
    }
    format!("\"{}\"", name.replace('\\', "\\\\").replace('"', "\\\"")).into()
}

/// Whether an operand that starts with `value`'s symbol could be taken for a register.
fn looks_like_register(target: &dyn Encoder, names: &SymbolNames, value: Expr) -> bool {
    if target.conventions().modifier(value.modifier).is_some_and(|row| row.is_prefix) {
        return false;
    }
    let name = value.symbol.map_or("", |symbol| names.name(symbol));
    let word = name.split(['.', '$']).next().unwrap_or_default();
    let registers = target.registers().iter().map(|register| register.name());
    !word.is_empty() && registers.chain(["sp", "pc"]).any(|name| name.eq_ignore_ascii_case(word))
}

fn formula(target: &dyn Encoder, names: &SymbolNames, value: Expr) -> impl Display {
    let modifier = target.conventions().modifier(value.modifier);
    let is_compound = value.symbol.is_some() && value.addend != 0 || value.subtrahend.is_some();
    let prefix = modifier.filter(|row| row.is_prefix);
    let has_parentheses = prefix.is_some_and(|row| is_compound || row.ends_in_word());
    fmt::from_fn(move |f| {
        f.write_str(prefix.map_or("", |row| row.text))?;
        f.write_str(if has_parentheses { "(" } else { "" })?;
        match value.symbol {
            Some(symbol) => write!(f, "{}", spell(names, symbol))?,
            None => write!(f, "{}", value.addend)?,
        }
        f.write_str(modifier.filter(|row| !row.is_prefix).map_or("", |row| row.text))?;
        if let Some(subtrahend) = value.subtrahend {
            write!(f, "-{}", spell(names, subtrahend))?;
        }
        if value.symbol.is_some() && value.addend != 0 {
            write!(f, "{:+}", value.addend)?;
        }
        f.write_str(if has_parentheses { ")" } else { "" })
    })
}

fn string(bytes: &[u8]) -> impl Display {
    fmt::from_fn(move |f| {
        f.write_char('"')?;
        for &byte in bytes {
            match byte {
                b'"' | b'\\' => write!(f, "\\{}", char::from(byte))?,
                b'\n' => f.write_str("\\n")?,
                b' '..=b'~' => f.write_char(byte.into())?,
                _ => write!(f, "\\{byte:03o}")?,
            }
        }
        f.write_char('"')
    })
}

fn section_arguments(names: &SymbolNames, section: &Section) -> impl Display {
    fmt::from_fn(move |f| {
        write!(f, "{},\"", quote_if_needed(&section.name))?;
        for (flag, letter) in SectionFlags::LETTERS {
            if section.flags.contains(flag) {
                f.write_char(letter.into())?;
            }
        }
        f.write_str(if section.link.is_some() { "o" } else { "" })?;
        f.write_str(if section.group.is_some() { "G\"" } else { "\"" })?;
        if let Some((_, word)) = SectionKind::WORDS.iter().find(|(kind, _)| *kind == section.kind) {
            write!(f, ",%{word}")?;
        } else if let SectionKind::Processor(number) = section.kind {
            write!(f, ",%{number:#x}")?;
        }
        if section.flags.contains(SectionFlags::MERGE) {
            write!(f, ",{}", section.entry_size)?;
        }
        if let Some(link) = &section.link {
            write!(f, ",{}", quote_if_needed(link))?;
        }
        section.group.map_or(Ok(()), |group| write!(f, ",{},comdat", spell(names, group)))
    })
}
