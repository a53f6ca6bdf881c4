//! One function as bytes, for a JIT or a cache.

use ::object::{File, Object, ObjectSection, ObjectSymbol};
use ::object::{RelocationFlags, RelocationTarget, SectionKind};
use rustc_hash::FxHashMap;
use tombolo_elf::Site;
use tombolo_ir::{Function, Module};
use tombolo_mc::ObjectStreamer;

use crate::{Compiler, Error, Target, Trap, TrapTable, object, traps};

/// One function with its literal pools and jump tables, at no address yet. It starts at its first
/// byte, and borrows nothing.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct MachineCode {
    bytes: Vec<u8>,
    alignment: u64,
    relocations: Vec<Relocation>,
    frame_size: u32,
    grows_frame: bool,
    traps: TrapTable,
}

/// A field of some code that depends on an address.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Relocation {
    /// Where the field is.
    pub offset: u64,
    /// Its type in the target's ELF supplement, which says whether the field holds a further addend.
    pub kind: u32,
    /// The name, as in the module, of the symbol or support routine that it refers to. Without one,
    /// it refers to the code's own first byte.
    pub symbol: Option<String>,
    /// What is added to that address.
    pub addend: i64,
}

impl Compiler {
    /// Compiles one function alone. All that it mentions of `module` becomes a relocation.
    ///
    /// The compiler is the context that lasts from one function to the next, and may be shared by
    /// threads. The function need not have been added to the module.
    pub fn function(&self, module: &Module, function: Function) -> Result<MachineCode, Error> {
        let backend = self.target.backend();
        let compiled = self.compile_one(function, module)?;
        let (frame_size, grows_frame) = (compiled.frame.size(), compiled.frame.is_dynamic);
        let mut streamer = ObjectStreamer::new(backend.encoder());
        object::emit_code(self, module, &[compiled], &mut streamer)?;
        let object = streamer.finish().map_err(Error::unsupported)?;
        let elf = tombolo_elf::write(&object, backend.relocations()).map_err(Error::unsupported)?;

        let mut code = MachineCode {
            bytes: Vec::new(),
            alignment: 1,
            relocations: Vec::new(),
            frame_size,
            grows_frame,
            traps: TrapTable::default(),
        };
        let prefix = self.target.data_layout().symbol_prefix();
        let name_in_module = |name: &str| {
            let exact = format!("\u{1}{name}");
            let plain =
                name.strip_prefix(prefix).filter(|_| module.symbols().find(&exact).is_none());
            plain.map_or(exact, str::to_owned)
        };
        let filled = File::parse(&*elf).and_then(|file| code.fill(&file, name_in_module));
        filled.map(|()| code).map_err(|error| Error::Internal(error.to_string()))
    }
}

impl MachineCode {
    /// The code, before it is [placed](Self::place).
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// What its address must be a multiple of.
    pub fn alignment(&self) -> u64 {
        self.alignment
    }

    /// The fields that [`place`](Self::place) fills in.
    pub fn relocations(&self) -> &[Relocation] {
        &self.relocations
    }

    /// How many bytes of stack it takes, without its callees and without what `alloca` adds.
    pub fn frame_size(&self) -> u32 {
        self.frame_size
    }

    /// Whether it takes more stack while it runs, with `alloca`.
    pub fn grows_frame(&self) -> bool {
        self.grows_frame
    }

    /// Its traps, by their offsets.
    pub fn traps(&self) -> &TrapTable {
        &self.traps
    }

    /// The bytes to run at `address` of the target that it was compiled for. `resolve` gives the
    /// address of each symbol.
    ///
    /// Code that needs a global offset table or thread-local variables is refused.
    pub fn place(
        &self,
        target: &Target,
        address: u64,
        mut resolve: impl FnMut(&str) -> Option<u64>,
    ) -> Result<Vec<u8>, Error> {
        let relocate = target.relocator()?;
        if !address.is_multiple_of(self.alignment) {
            let alignment = self.alignment;
            return Err(Error::unsupported(format!(
                "{address:#x} is not a multiple of {alignment}"
            )));
        }
        let mut bytes = self.bytes.clone();
        for Relocation { offset, kind, symbol, addend } in &self.relocations {
            let refuse = |cause: &dyn std::fmt::Display| {
                let name = symbol.as_deref().unwrap_or("the function itself");
                Error::unsupported(format!(
                    "the reference to `{name}` at offset {offset:#x}: {cause}"
                ))
            };
            if relocate.needs_linker(*kind) {
                return Err(refuse(&"only a linker has the table or the thread's storage for it"));
            }
            let found = symbol.as_deref().map_or(Some(address), &mut resolve);
            let mut site = Site::default();
            site.place = address.wrapping_add(*offset).cast_signed();
            site.symbol = found.ok_or_else(|| refuse(&"it has no address"))?.cast_signed();
            site.addend = *addend;
            relocate
                .relocate(*kind, &site, &mut bytes[*offset as usize..])
                .map_err(|it| refuse(&it))?;
        }
        Ok(bytes)
    }

    /// Joins the code and the constants of the function's object.
    fn fill(&mut self, file: &File<'_>, name: impl Fn(&str) -> String) -> ::object::Result<()> {
        let mut sections: Vec<_> = file.sections().filter(|it| it.size() > 0).collect();
        sections.retain(|it| {
            matches!(it.kind(), SectionKind::Text | SectionKind::ReadOnlyData)
                && it.name() != Ok(".eh_frame")
        });
        sections.sort_by_key(|section| section.kind() != SectionKind::Text);
        let mut starts = FxHashMap::default();
        for section in &sections {
            self.alignment = self.alignment.max(section.align());
            let start = (self.bytes.len() as u64).next_multiple_of(section.align().max(1));
            starts.insert(section.name()?, start);
            self.bytes.resize(start as usize, 0);
            self.bytes.extend_from_slice(section.data()?);
        }
        for section in &sections {
            for (offset, relocation) in section.relocations() {
                let (RelocationTarget::Symbol(index), RelocationFlags::Elf { r_type }) =
                    (relocation.target(), relocation.flags())
                else {
                    unreachable!("each relocation that we write has a symbol and a type")
                };
                let target = file.symbol_by_index(index)?;
                let (symbol, base) = match target.section_index() {
                    Some(home) => {
                        (None, starts[file.section_by_index(home)?.name()?] + target.address())
                    }
                    None => (Some(name(target.name()?)), 0),
                };
                let (offset, addend) =
                    (starts[section.name()?] + offset, relocation.addend() + base as i64);
                self.relocations.push(Relocation { offset, kind: r_type.0, symbol, addend });
            }
        }
        let traps = traps::read(file)?.into_iter().filter_map(|trap| {
            let address = starts.get(trap.section.as_deref()?)? + trap.address;
            Some(Trap { section: None, address, ..trap })
        });
        self.traps = TrapTable::new(traps.collect());
        Ok(())
    }
}

impl Target {
    pub(crate) fn relocator(&self) -> Result<&dyn tombolo_elf::Relocate, Error> {
        let name = self.backend().relocations().name();
        let refuse = || Error::unsupported(format!("code for {name} needs that system's linker"));
        self.backend().relocate().ok_or_else(refuse)
    }
}
