//! What a section is called, what it holds and how it is loaded.

use alloc::string::String;
use core::ops::BitOr;

use crate::Symbol;

/// A section of one [`Object`](crate::Object). Ids are dense.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SectionId(pub(crate) u32);

impl SectionId {
    /// The section's position in [`Object::sections`](crate::Object::sections).
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// What a section holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SectionKind {
    /// Code or data.
    Bytes,
    /// Zeros, which take no room in the file.
    Zeros,
    /// Notes for the linker or the loader.
    Note,
    /// Pointers to constructors.
    InitArray,
    /// Pointers to destructors.
    FiniArray,
    /// Pointers to functions that run before all constructors.
    PreinitArray,
    /// What the processor's ELF supplement gives this number.
    Processor(u32),
}

impl SectionKind {
    /// Each kind with the word that follows `@` in a `.section` directive.
    pub(crate) const WORDS: [(Self, &str); 6] = [
        (Self::Bytes, "progbits"),
        (Self::Zeros, "nobits"),
        (Self::Note, "note"),
        (Self::InitArray, "init_array"),
        (Self::FiniArray, "fini_array"),
        (Self::PreinitArray, "preinit_array"),
    ];
}

/// How a section is loaded and linked.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct SectionFlags(u16);

impl SectionFlags {
    /// It is not part of the running program.
    pub const NONE: Self = Self(0);
    /// It is part of the running program.
    pub const ALLOCATE: Self = Self(1 << 0);
    /// The program may write it.
    pub const WRITE: Self = Self(1 << 1);
    /// It is code.
    pub const EXECUTE: Self = Self(1 << 2);
    /// The linker may merge equal entries.
    pub const MERGE: Self = Self(1 << 3);
    /// Its entries are strings, each ended by a zero character.
    pub const STRINGS: Self = Self(1 << 4);
    /// Each thread has a copy.
    pub const THREAD_LOCAL: Self = Self(1 << 5);
    /// The linker keeps it even if nothing refers to it.
    pub const RETAIN: Self = Self(1 << 6);
    /// The linker leaves it out.
    pub const EXCLUDE: Self = Self(1 << 7);

    /// The flags of `.text`.
    pub const CODE: Self = Self(Self::ALLOCATE.0 | Self::EXECUTE.0);
    /// The flags of `.data`.
    pub const DATA: Self = Self(Self::ALLOCATE.0 | Self::WRITE.0);

    /// Each flag with its letter in a `.section` directive.
    pub(crate) const LETTERS: [(Self, u8); 8] = [
        (Self::ALLOCATE, b'a'),
        (Self::WRITE, b'w'),
        (Self::EXECUTE, b'x'),
        (Self::MERGE, b'M'),
        (Self::STRINGS, b'S'),
        (Self::THREAD_LOCAL, b'T'),
        (Self::RETAIN, b'R'),
        (Self::EXCLUDE, b'e'),
    ];

    /// Whether every flag of `other` is set.
    pub const fn contains(self, other: Self) -> bool {
        other.0 & !self.0 == 0
    }
}

impl BitOr for SectionFlags {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// A section's name and attributes. The name and the group tell sections apart.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Section {
    pub(crate) name: String,
    pub(crate) kind: SectionKind,
    pub(crate) flags: SectionFlags,
    pub(crate) entry_size: u32,
    pub(crate) group: Option<Symbol>,
    pub(crate) link: Option<String>,
}

impl Section {
    /// A section with exactly these attributes.
    pub fn new(name: impl Into<String>, kind: SectionKind, flags: SectionFlags) -> Self {
        Self { name: name.into(), kind, flags, entry_size: 0, group: None, link: None }
    }

    /// A section with the attributes that ELF's conventions give its name, such as `.text`,
    /// `.rodata.table`, `.tbss` or `.init_array.00100`. Any other name has no flags.
    pub fn named(name: impl Into<String>) -> Self {
        use {SectionFlags as Flags, SectionKind as Kind};
        let name = name.into();
        let (kind, flags) = match name.strip_prefix('.').and_then(|rest| rest.split('.').next()) {
            Some("text") => (Kind::Bytes, Flags::CODE),
            Some("init" | "fini") if name.len() == ".init".len() => (Kind::Bytes, Flags::CODE),
            Some("rodata" | "rodata1") => (Kind::Bytes, Flags::ALLOCATE),
            Some("data" | "data1" | "persistent") => (Kind::Bytes, Flags::DATA),
            Some("bss" | "noinit") => (Kind::Zeros, Flags::DATA),
            Some("tdata") => (Kind::Bytes, Flags::DATA | Flags::THREAD_LOCAL),
            Some("tbss") => (Kind::Zeros, Flags::DATA | Flags::THREAD_LOCAL),
            Some("init_array") => (Kind::InitArray, Flags::DATA),
            Some("fini_array") => (Kind::FiniArray, Flags::DATA),
            Some("preinit_array") => (Kind::PreinitArray, Flags::DATA),
            Some("note") if name != ".note.GNU-stack" => (Kind::Note, Flags::NONE),
            _ => (Kind::Bytes, Flags::NONE),
        };
        Self::new(name, kind, flags)
    }

    /// Lets the linker merge equal constants of `size` bytes.
    pub fn with_mergeable_constants(self, size: u32) -> Self {
        Self { flags: self.flags | SectionFlags::MERGE, entry_size: size, ..self }
    }

    /// Lets the linker merge equal strings of characters of `character_size` bytes.
    pub fn with_mergeable_strings(self, character_size: u32) -> Self {
        Self { flags: self.flags | SectionFlags::STRINGS, ..self }
            .with_mergeable_constants(character_size)
    }

    /// Puts the section in a COMDAT group: the linker keeps one group for each `signature`.
    pub fn with_group(self, signature: Symbol) -> Self {
        Self { group: Some(signature), ..self }
    }

    /// Ties the section to the one called `name` in its group: the linker orders and drops the two
    /// alike.
    pub fn with_link(self, name: impl Into<String>) -> Self {
        Self { link: Some(name.into()), ..self }
    }

    /// The name of the section that it is tied to.
    pub fn link(&self) -> Option<&str> {
        self.link.as_deref()
    }

    /// The name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What it holds.
    pub fn kind(&self) -> SectionKind {
        self.kind
    }

    /// How it is loaded and linked.
    pub fn flags(&self) -> SectionFlags {
        self.flags
    }

    /// The size of a mergeable constant or character, or 0.
    pub fn entry_size(&self) -> u32 {
        self.entry_size
    }

    /// The signature of its COMDAT group.
    pub fn group(&self) -> Option<Symbol> {
        self.group
    }

    pub(crate) fn key(&self) -> SectionKey {
        (self.name.clone(), self.group)
    }

    pub(crate) fn is_code(&self) -> bool {
        self.flags.contains(SectionFlags::EXECUTE) && self.kind != SectionKind::Zeros
    }
}

/// What tells sections apart.
pub(crate) type SectionKey = (String, Option<Symbol>);

/// The sections that every object starts with, as those of GNU as do. The first is current.
pub(crate) const INITIAL_SECTIONS: [&str; 3] = [".text", ".data", ".bss"];
