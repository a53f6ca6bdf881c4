//! The linker's inputs and options, and its steps in order.

use tombolo_elf::Relocate;

use crate::archive::Archives;
use crate::input::{Binding, Object, Symbol, Value};
use crate::layout::{Layout, Placement};
use crate::resolve::{Origin, Resolver};
use crate::{LinkError, Program, relocate};

/// Where a program starts if no entry is chosen: the first of these that an object defines.
const USUAL_ENTRIES: [&str; 2] = ["start", "_start"];

/// An object that joins a program because it defines a symbol that is needed.
#[derive(Clone, Debug)]
pub struct Member {
    pub(crate) name: String,
    pub(crate) bytes: Vec<u8>,
}

impl Member {
    /// The ELF object `bytes`, which messages call `name`.
    pub fn new(name: impl Into<String>, bytes: Vec<u8>) -> Self {
        Self { name: name.into(), bytes }
    }
}

/// Collects objects and archives, and links them. Symbols are named as in the objects.
pub struct Linker<'a> {
    target: &'a dyn Relocate,
    objects: Vec<Object>,
    archives: Archives,
    definitions: Object,
    required: Vec<String>,
    entry: Option<String>,
    placement: Placement,
    removes_unused: bool,
}

impl<'a> Linker<'a> {
    /// A linker without inputs.
    pub fn new(target: &'a dyn Relocate) -> Self {
        Self {
            target,
            objects: Vec::new(),
            archives: Archives::default(),
            definitions: Object::empty("the linker's options"),
            required: Vec::new(),
            entry: None,
            placement: Placement::default(),
            removes_unused: false,
        }
    }

    /// Adds an ELF object or an archive, which messages call `name`.
    ///
    /// Objects are laid out in the order given. Every archive serves every object, whatever the
    /// order.
    pub fn add(&mut self, name: &str, bytes: &[u8]) -> Result<(), LinkError> {
        if Archives::is_archive(bytes) {
            return self.archives.add(name, bytes);
        }
        self.objects.push(Object::parse(name, bytes, self.target)?);
        Ok(())
    }

    /// Gives `symbol` a fixed address.
    pub fn define(&mut self, symbol: &str, address: u64) {
        let symbol = Symbol::new(symbol, Binding::Global, Value::Absolute(address));
        self.definitions.symbols.push(symbol);
    }

    /// Makes `symbol` part of the program, even if nothing refers to it.
    pub fn require(&mut self, symbol: &str) {
        self.required.push(symbol.into());
    }

    /// Starts the program at `symbol`. The default is `start`, else `_start`, else the first address.
    pub fn set_entry(&mut self, symbol: &str) {
        self.require(symbol);
        self.entry = Some(symbol.into());
    }

    /// Puts the program at `address`. The default is 0x1000.
    pub fn set_address(&mut self, address: u64) {
        self.placement.address = address;
    }

    /// Makes the variables live at `address`, for a program in ROM.
    ///
    /// Their first values stay in the image at `__data_load`. The program's start-up code copies
    /// them to `__data_start`, up to `_edata`.
    pub fn set_data_address(&mut self, address: u64) {
        self.placement.data_address = Some(address);
    }

    /// Puts the sections called `name`, such as a table of vectors, before all others.
    pub fn set_first_section(&mut self, name: &str) {
        self.placement.first_section = Some(name.into());
    }

    /// Leaves out the sections that the entry, the required symbols and the constructors do not
    /// reach.
    pub fn remove_unused_sections(&mut self) {
        self.removes_unused = true;
    }

    /// Links the inputs.
    pub fn link(self) -> Result<Program, LinkError> {
        self.link_with(|_| Ok(None))
    }

    /// Links the inputs, and asks `library` for each symbol that they need and lack.
    ///
    /// A library's definitions yield to all others, and only its sections that are used are kept.
    pub fn link_with<E: From<LinkError>>(
        self,
        mut library: impl FnMut(&str) -> Result<Option<Member>, E>,
    ) -> Result<Program, E> {
        let first_section = self.placement.first_section.as_deref();
        let mut resolver =
            Resolver::new(self.target, self.archives, self.removes_unused, first_section);
        for object in self.objects.into_iter().chain([self.definitions]) {
            resolver.add(object, Origin::Input)?;
        }
        let usual = USUAL_ENTRIES.into_iter().find(|name| resolver.is_defined(name));
        let entry = self.entry.as_deref().or(usual);
        for symbol in self.required.iter().map(String::as_str).chain(entry) {
            resolver.require(symbol);
        }
        let resolved = resolver.finish(&mut library)?;

        let layout = Layout::new(&resolved, &self.placement, self.target)?;
        let addresses = relocate::Addresses::new(&resolved, &layout, self.target)?;
        let contents = relocate::fill_sections(&resolved, &layout, &addresses, self.target)?;
        Ok(Program::new(&resolved, &layout, &addresses, contents, entry, self.target))
    }
}
