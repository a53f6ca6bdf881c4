//! Prints and reads a module's debug information.

use std::fmt::{self, Formatter};
use std::mem::discriminant;

use cranelift_entity::EntityRef;

use super::print_function::{flags, with_commas};
use super::print_module::{name, quoted};
use super::scanner::Scanner;
use super::words::{Words, spelling};
use super::{Result, fail};
use crate::debug::{DebugInfo, Encoding, Entry, Flags, Kind, Location};
use crate::{Module, Symbols};

const KINDS: Words<Kind> = &[
    ("unit", Kind::Unit(0)),
    ("namespace", Kind::Namespace),
    ("function", Kind::Function),
    ("block", Kind::Block),
    ("variable", Kind::Variable),
    ("parameter", Kind::Parameter(0)),
    ("base", Kind::Base(Encoding::Signed)),
    ("pointer", Kind::Pointer),
    ("reference", Kind::Reference),
    ("const", Kind::Const),
    ("volatile", Kind::Volatile),
    ("restrict", Kind::Restrict),
    ("atomic", Kind::Atomic),
    ("typedef", Kind::Typedef),
    ("struct", Kind::Struct),
    ("union", Kind::Union),
    ("enum", Kind::Enum),
    ("array", Kind::Array),
    ("signature", Kind::Signature),
    ("member", Kind::Member),
    ("enumerator", Kind::Enumerator),
    ("dimension", Kind::Dimension),
    ("variant_part", Kind::VariantPart),
    ("variant", Kind::Variant),
    ("type_parameter", Kind::TypeParameter),
];

const ENCODINGS: Words<Encoding> = &[
    ("boolean", Encoding::Boolean),
    ("signed", Encoding::Signed),
    ("unsigned", Encoding::Unsigned),
    ("signed_char", Encoding::SignedChar),
    ("unsigned_char", Encoding::UnsignedChar),
    ("unicode", Encoding::Unicode),
    ("float", Encoding::Float),
    ("complex", Encoding::Complex),
    ("address", Encoding::Address),
];

pub(super) const FLAGS: Words<Flags> = &[
    ("external", Flags::EXTERNAL),
    ("declaration", Flags::DECLARATION),
    ("artificial", Flags::ARTIFICIAL),
    ("optimized", Flags::OPTIMIZED),
    ("prototyped", Flags::PROTOTYPED),
    ("variadic", Flags::VARIADIC),
    ("bit_field", Flags::BIT_FIELD),
    ("vector", Flags::VECTOR),
    ("scoped", Flags::SCOPED),
    ("no_return", Flags::NO_RETURN),
    ("main", Flags::MAIN),
];

pub(super) fn print(f: &mut Formatter<'_>, debug: &DebugInfo, symbols: &Symbols) -> fmt::Result {
    for (id, file) in debug.files() {
        writeln!(f, "debug {id} = {} in {}", quoted(&*file.name), quoted(&*file.directory))?;
    }
    for (id, entry) in debug.entries() {
        write!(f, "debug {id} = ")?;
        print_entry(f, entry, symbols)?;
    }
    for (id, Location { file, line, column, scope, inlined_at }) in debug.locations() {
        write!(f, "debug {id} = {file}:{line}:{column} in {scope}")?;
        inlined_at.iter().try_for_each(|call| write!(f, " inlined {call}"))?;
        writeln!(f)?;
    }
    Ok(())
}

fn print_entry(f: &mut Formatter<'_>, entry: &Entry, symbols: &Symbols) -> fmt::Result {
    fn field(f: &mut Formatter<'_>, word: &str, value: Option<impl fmt::Display>) -> fmt::Result {
        value.map_or(Ok(()), |value| write!(f, " {word} {value}"))
    }
    let kind = KINDS.iter().find(|it| discriminant(&it.1) == discriminant(&entry.kind));
    f.write_str(kind.expect("every kind has a name").0)?;
    match entry.kind {
        Kind::Unit(number) | Kind::Parameter(number) => write!(f, " {number}")?,
        Kind::Base(encoding) => write!(f, " {}", spelling(ENCODINGS, encoding))?,
        _ => {}
    }
    entry.name.iter().try_for_each(|name| write!(f, " {}", quoted(&**name)))?;
    field(f, "linkage", entry.linkage_name.as_deref().map(quoted))?;
    field(f, "in", entry.scope)?;
    field(f, "file", entry.file)?;
    field(f, "line", Some(entry.line).filter(|&line| line != 0))?;
    field(f, "type", entry.ty)?;
    field(f, "bits", entry.bits)?;
    field(f, "align", entry.align.map(|align| align.bytes()))?;
    field(f, "offset", Some(entry.offset).filter(|&offset| offset != 0))?;
    field(f, "value", entry.value)?;
    field(f, "symbol", entry.symbol.map(|symbol| name(symbols, symbol)))?;
    write!(f, "{}", flags(FLAGS, entry.flags))?;
    if !entry.children.is_empty() {
        write!(f, " ({})", with_commas(entry.children.iter()))?;
    }
    writeln!(f)
}

/// Reads what follows the word `debug` at the top level.
pub(super) fn parse(scanner: &mut Scanner<'_>, module: &mut Module) -> Result<()> {
    let at = scanner.at;
    let is_next = if scanner.word().starts_with("file") {
        let (id, name) = (scanner.defined_id("file")?, scanner.string()?);
        let directory = if scanner.eat_word("in") { scanner.string()? } else { String::new() };
        let count = module.debug().files().len();
        module.debug_mut().add_file(&name, &directory) == id && id.index() == count
    } else if scanner.word().starts_with("loc") {
        let (id, location) = (scanner.defined_id("loc")?, location(scanner)?);
        module.debug_mut().add_location(location) == id
    } else {
        let (id, entry) = (scanner.defined_id("node")?, entry(scanner, module)?);
        module.debug_mut().add(entry) == id
    };
    if is_next { Ok(()) } else { fail(at, "each kind of id counts up from 0, and no file repeats") }
}

fn location(scanner: &mut Scanner<'_>) -> Result<Location> {
    let file = scanner.id("file")?;
    let line = scanner.expect(":").and_then(|()| scanner.number())?;
    let column = if scanner.eat(":") { scanner.number()? } else { 0 };
    scanner.keyword(&[("in", ())])?;
    let location = Location::new(file, line, column, scanner.id("node")?);
    let inlined_at = scanner.eat_word("inlined").then(|| scanner.id("loc")).transpose()?;
    Ok(Location { inlined_at, ..location })
}

fn entry(scanner: &mut Scanner<'_>, module: &mut Module) -> Result<Entry> {
    let mut entry = Entry::new(scanner.keyword(KINDS)?);
    match &mut entry.kind {
        Kind::Unit(number) | Kind::Parameter(number) => *number = scanner.number()?,
        Kind::Base(encoding) => *encoding = scanner.keyword(ENCODINGS)?,
        _ => {}
    }
    if scanner.rest().starts_with('"') {
        entry.name = Some(scanner.string()?.into());
    }
    while !scanner.word().is_empty() {
        if let Some(flag) = scanner.eat_keyword(FLAGS) {
            entry.flags |= flag;
            continue;
        }
        let at = scanner.at;
        match scanner.take_word("a field")? {
            "linkage" => entry.linkage_name = Some(scanner.string()?.into()),
            "in" => entry.scope = Some(scanner.id("node")?),
            "file" => entry.file = Some(scanner.id("file")?),
            "line" => entry.line = scanner.number()?,
            "type" => entry.ty = Some(scanner.id("node")?),
            "bits" => entry.bits = Some(scanner.number()?),
            "align" => entry.align = Some(scanner.align()?),
            "offset" => entry.offset = scanner.number()?,
            "value" => {
                let value = scanner.literal()?.parse();
                entry.value = Some(value.or_else(|_| fail(at, "a value is a decimal `i128`"))?);
            }
            "symbol" => entry.symbol = Some(scanner.symbol(module)?),
            word => return fail(at, format!("an entry has no field `{word}`")),
        }
    }
    if scanner.eat("(") {
        scanner.list(")", |scanner| scanner.id("node").map(|it| entry.children.push(it)))?;
    }
    Ok(entry)
}

impl Scanner<'_> {
    /// Reads an id such as `node3`.
    pub(super) fn id<T: EntityRef>(&mut self, prefix: &str) -> Result<T> {
        let index =
            |word: &str| word.strip_prefix(prefix)?.parse::<u32>().ok().filter(|&it| it < u32::MAX);
        match self.eat_with(index) {
            Some(index) => Ok(T::new(index as usize)),
            None => self.expected(&format!("an id such as `{prefix}0`")),
        }
    }

    fn defined_id<T: EntityRef>(&mut self, prefix: &str) -> Result<T> {
        let id = self.id(prefix)?;
        self.expect("=").map(|()| id)
    }
}
