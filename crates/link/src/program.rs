//! A linked program, and its forms as a flat image and as a map.

use std::fmt::{self, Display};

use object::SymbolKind;
use rustc_hash::FxHashSet;
use tombolo_elf::Relocate;
use tombolo_target::DataLayout;

use crate::input::{Binding, Class, TRAPS, Value};
use crate::layout::{Layout, Output};
use crate::relocate::Addresses;
use crate::resolve::{Item, Resolved};

/// A loader that maps a file needs offsets and addresses to agree modulo this.
const USUAL_PAGE_SIZE: u64 = 0x1000;

/// What a [`Linker`](crate::Linker) makes.
pub struct Program {
    pub(crate) machine: u16,
    pub(crate) header_flags: u32,
    pub(crate) data_layout: DataLayout,
    pub(crate) entry: u64,
    /// Those that hold anything, in order of load address.
    pub(crate) sections: Vec<(Output, Vec<u8>)>,
    /// In order of address.
    pub(crate) symbols: Vec<Symbol>,
    files: Vec<String>,
    pub(crate) page_size: u64,
}

pub(crate) struct Symbol {
    pub(crate) name: String,
    pub(crate) address: u64,
    pub(crate) size: u64,
    pub(crate) kind: SymbolKind,
    pub(crate) binding: Binding,
    /// Its position in `sections`.
    pub(crate) section: Option<usize>,
    /// The position in `files` of the object that defines it.
    file: Option<usize>,
}

impl Program {
    pub(crate) fn new(
        resolved: &Resolved,
        layout: &Layout,
        addresses: &Addresses,
        contents: Vec<Vec<u8>>,
        entry: Option<&str>,
        target: &dyn Relocate,
    ) -> Self {
        let mut sections = Vec::new();
        let positions = layout.outputs.iter().zip(contents).map(|(output, bytes)| {
            sections.extend((output.size > 0).then(|| (output.clone(), bytes)));
            (output.size > 0).then(|| sections.len() - 1)
        });
        let positions: Vec<_> = positions.collect();

        let (mut symbols, mut provided) = (Vec::new(), FxHashSet::default());
        for (object, file) in resolved.objects.iter().enumerate() {
            for (index, symbol) in file.symbols.iter().enumerate() {
                let (item, is_provided) =
                    (Item { object, index }, symbol.value == Value::Undefined);
                if let Some(address) = addresses.of(item)
                    && !symbol.name.is_empty()
                    && resolved.follow(item) == item
                    && (!is_provided || provided.insert(&symbol.name))
                {
                    symbols.push(Symbol {
                        name: symbol.name.clone(),
                        address,
                        size: symbol.size,
                        kind: symbol.kind,
                        binding: symbol.binding,
                        section: resolved.home(item).and_then(|it| positions[layout.places[&it].0]),
                        file: (!is_provided).then_some(object),
                    });
                }
            }
        }
        symbols.sort_by_key(|symbol| symbol.address);

        let entry = entry.and_then(|name| addresses.of(resolved.definition(name)?));
        Self {
            machine: target.machine(),
            header_flags: target.header_flags(),
            data_layout: target.data_layout(),
            entry: entry.unwrap_or(layout.outputs[0].address),
            sections,
            symbols,
            files: resolved.objects.iter().map(|object| object.name.clone()).collect(),
            page_size: USUAL_PAGE_SIZE,
        }
    }

    /// Drops the debug sections. The table of traps stays.
    pub fn strip_debug(&mut self) {
        self.sections.retain(|(it, _)| it.class != Class::Debug || it.name == TRAPS);
        let loaded = self.sections.partition_point(|(it, _)| it.class != Class::Debug);
        self.symbols.retain(|symbol| symbol.section.is_none_or(|section| section < loaded));
    }

    /// Drops the symbols, and all sections that are not loaded.
    pub fn strip_all(&mut self) {
        self.sections.retain(|(section, _)| section.class != Class::Debug);
        self.symbols.clear();
    }

    /// Leaves out of the [executable](Self::elf) the padding that lets a loader map it by pages.
    /// One that copies it, as on a machine with no operating system, has no need of that.
    pub fn omit_page_padding(&mut self) {
        self.page_size = self.data_layout.pointer_size().into();
    }

    /// The address at which the program starts.
    pub fn entry(&self) -> u64 {
        self.entry
    }

    /// The address of the global symbol `name`.
    pub fn symbol(&self, name: &str) -> Option<u64> {
        let mut globals = self.symbols.iter().filter(|symbol| symbol.binding != Binding::Local);
        globals.find(|symbol| symbol.name == name).map(|symbol| symbol.address)
    }

    /// The address of the first byte of the [flat image](Self::flat_image).
    pub fn address(&self) -> u64 {
        self.image_sections().next().map_or(self.entry, |(section, _)| section.load_address)
    }

    /// The code, the constants and the first values of the variables, as they lie in memory.
    pub fn flat_image(&self) -> Vec<u8> {
        let (start, mut image) = (self.address(), Vec::new());
        for (section, bytes) in self.image_sections() {
            image.resize((section.load_address - start) as usize, 0);
            image.extend_from_slice(bytes);
        }
        image
    }

    /// The sections and then the symbols, one to a line: address, size, name and origin.
    pub fn map(&self) -> impl Display {
        fmt::from_fn(|f| {
            let digits = 2 * self.data_layout.pointer_size() as usize;
            let loaded = self.sections.iter().filter(|(section, _)| section.class != Class::Debug);
            for (Output { name, address, load_address, size, class, .. }, _) in loaded {
                write!(f, "{address:0digits$x} {size:8x} {name}")?;
                if load_address != address && *class != Class::Zeros {
                    write!(f, " (loaded at {load_address:0digits$x})")?;
                }
                writeln!(f)?;
            }
            writeln!(f)?;
            let is_listed = |symbol: &&Symbol| symbol.binding != Binding::Local || symbol.size > 0;
            for Symbol { name, address, size, file, .. } in self.symbols.iter().filter(is_listed) {
                write!(f, "{address:0digits$x} {size:8x} {name}")?;
                file.iter().try_for_each(|&file| write!(f, " ({})", self.files[file]))?;
                writeln!(f)?;
            }
            Ok(())
        })
    }

    fn image_sections(&self) -> impl Iterator<Item = &(Output, Vec<u8>)> {
        self.sections.iter().filter(|(section, _)| section.class <= Class::Data)
    }
}
