//! The table from a trap's address to its code.
//!
//! An object has it in a section that is not loaded, as two words for each trap: its address, which
//! is relocated like any other, and its code.

use ::object::{File, Object, ObjectKind, ObjectSection, ObjectSymbol, RelocationTarget};
use rustc_hash::FxHashMap;
use tombolo_target::ByteOrder;

use crate::Error;
use crate::text::TRAP_SECTION;

/// An instruction that stops the program with a code.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct Trap {
    /// In an object, the name of the section that it is in.
    pub section: Option<String>,
    /// Its address, or its offset in that section.
    pub address: u64,
    /// The code that the front end gave it.
    pub code: u16,
}

/// The traps of a function, an object or a program that have a code.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct TrapTable(Vec<Trap>);

impl TrapTable {
    /// The table of an ELF object or executable, whichever linker made that.
    pub fn read(elf: &[u8]) -> Result<Self, Error> {
        let traps = File::parse(elf).and_then(|file| read(&file));
        traps.map(Self::new).map_err(|cause| Error::unsupported(format!("not valid ELF: {cause}")))
    }

    pub(crate) fn new(mut traps: Vec<Trap>) -> Self {
        traps.sort_unstable();
        Self(traps)
    }

    /// The code of the trap at an address of a program, or at an offset into a function.
    pub fn code_at(&self, address: u64) -> Option<u16> {
        let found = self.0.binary_search_by_key(&(&None, address), |it| (&it.section, it.address));
        found.ok().map(|index| self.0[index].code)
    }

    /// Every trap, in order of section and address.
    pub fn traps(&self) -> &[Trap] {
        &self.0
    }
}

pub(crate) fn read(file: &File<'_>) -> ::object::Result<Vec<Trap>> {
    let order = if file.is_little_endian() { ByteOrder::Little } else { ByteOrder::Big };
    let word = if file.is_64() { 8 } else { 4 };
    let mut traps = Vec::new();
    for table in file.sections().filter(|section| section.name() == Ok(TRAP_SECTION)) {
        let relocations: FxHashMap<_, _> = table.relocations().collect();
        for (entry, offset) in table.data()?.chunks_exact(2 * word).zip((0..).step_by(2 * word)) {
            let (address, code) = entry.split_at(word);
            let mut trap =
                Trap { section: None, address: order.read(address), code: order.read(code) as u16 };
            if file.kind() == ObjectKind::Relocatable
                && let Some(relocation) = relocations.get(&offset)
                && let RelocationTarget::Symbol(index) = relocation.target()
                && let symbol = file.symbol_by_index(index)?
                && let Some(section) = symbol.section_index()
            {
                let base = symbol.address().wrapping_add_signed(relocation.addend());
                trap.address = trap.address.wrapping_add(base);
                trap.section = Some(file.section_by_index(section)?.name()?.into());
            }
            // A linker leaves 0 for the address of what it has dropped.
            if trap.section.is_some() || trap.address != 0 {
                traps.push(trap);
            }
        }
    }
    Ok(traps)
}
