//! Debug information: what the source called things, and where it wrote them.
//!
//! A module's [`DebugInfo`] holds files, [`Entry`]s for scopes, types and variables, and
//! [`Location`]s. An instruction's [`Position`] names its location, and a function lists the
//! [`Binding`]s of its variables. None of it changes what a program does.
//!
//! ```
//! use tombolo_ir::debug::{DebugInfo, Encoding, Entry, Kind};
//!
//! // struct list { int item; struct list *next; }
//! let mut debug = DebugInfo::default();
//! let int = debug.add(Entry::base("int", Encoding::Signed, 32));
//! let list = debug.add(Entry::new(Kind::Struct).named("list").with_bits(64));
//! let link = debug.add(Entry::new(Kind::Pointer).of_type(list).with_bits(32));
//! let members = [Entry::member("item", int, 0), Entry::member("next", link, 32)];
//! debug[list].children = members.map(|member| debug.add(member)).into();
//! ```

mod entry;

use std::ops::{Index, IndexMut};

use cranelift_entity::PrimaryMap;
pub use entry::{Encoding, Entry, Flags, Kind};
use rustc_hash::FxHashMap;

pub use crate::ids::{File, LocationId, Node};
use crate::{Position, Slot, Symbol};

/// The debug information of a module, indexed by [`File`], [`Node`] and [`LocationId`].
///
/// Anything may be added as a placeholder and filled in later, which is how cycles are made.
#[derive(Clone, Debug, Default)]
pub struct DebugInfo {
    files: PrimaryMap<File, FileName>,
    file_ids: FxHashMap<FileName, File>,
    entries: PrimaryMap<Node, Entry>,
    locations: PrimaryMap<LocationId, Location>,
    builders_unit: Option<Node>,
}

impl DebugInfo {
    /// Whether there is none.
    pub fn is_empty(&self) -> bool {
        self.files.is_empty() && self.entries.is_empty() && self.locations.is_empty()
    }

    /// The file with this name, which if it is relative starts from `directory`.
    pub fn add_file(&mut self, name: &str, directory: &str) -> File {
        let file = FileName { name: name.into(), directory: directory.into() };
        *self.file_ids.entry(file).or_insert_with_key(|file| self.files.push(file.clone()))
    }

    /// Adds an entry.
    pub fn add(&mut self, entry: Entry) -> Node {
        self.entries.push(entry)
    }

    /// Adds a location. It gets an id of its own even if an equal one is there.
    pub fn add_location(&mut self, location: Location) -> LocationId {
        self.locations.push(location)
    }

    /// Every file.
    pub fn files(&self) -> impl ExactSizeIterator<Item = (File, &FileName)> {
        self.files.iter()
    }

    /// Every entry.
    pub fn entries(&self) -> impl ExactSizeIterator<Item = (Node, &Entry)> {
        self.entries.iter()
    }

    /// Every location.
    pub fn locations(&self) -> impl ExactSizeIterator<Item = (LocationId, &Location)> {
        self.locations.iter()
    }

    /// A location, unless it belongs to another module.
    pub(crate) fn try_location(&self, id: LocationId) -> Option<&Location> {
        self.locations.get(id)
    }

    /// The unit of the functions that the builder describes by itself, the first of them in `file`.
    pub(crate) fn builders_unit(&mut self, file: File) -> Node {
        // A debugger that does not know the language shows values as C would.
        const C99: u16 = 12;
        let unit = || Entry::new(Kind::Unit(C99)).named("Tombolo").at(file, 0);
        *self.builders_unit.get_or_insert_with(|| self.entries.push(unit()))
    }

    pub(crate) fn forget_symbols(&mut self, is_gone: impl Fn(Symbol) -> bool) {
        for entry in self.entries.values_mut() {
            entry.symbol.take_if(|symbol| is_gone(*symbol));
        }
    }
}

impl Index<File> for DebugInfo {
    type Output = FileName;

    fn index(&self, file: File) -> &FileName {
        &self.files[file]
    }
}

macro_rules! tables {
    ($($table:ident[$id:ty]: $item:ty),*) => {$(
        impl Index<$id> for DebugInfo {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$table[id]
            }
        }

        impl IndexMut<$id> for DebugInfo {
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self.$table[id]
            }
        }
    )*};
}

tables!(entries[Node]: Entry, locations[LocationId]: Location);

/// The name of a source file.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct FileName {
    /// The path.
    pub name: Box<str>,
    /// Where a relative path starts from. It may be empty.
    pub directory: Box<str>,
}

/// A place in the source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Location {
    /// The file.
    pub file: File,
    /// The line, from 1. It is 0 for code that belongs to no line.
    pub line: u32,
    /// The column, from 1, or 0 for the whole line.
    pub column: u32,
    /// The function or the block that the place is in.
    pub scope: Node,
    /// The call whose place that function has taken. Each inlined copy has an id of its own here.
    pub inlined_at: Option<LocationId>,
}

impl Location {
    /// A place in code that is not inlined.
    pub const fn new(file: File, line: u32, column: u32, scope: Node) -> Self {
        Self { file, line, column, scope, inlined_at: None }
    }
}

/// Where a parameter or a local variable is, all through its scope.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Binding {
    /// The entry that describes it.
    pub variable: Node,
    /// Where it is.
    pub home: Home,
    /// Which inlined copy of its function it belongs to: see [`Location::inlined_at`].
    pub inlined_at: Option<LocationId>,
}

impl Binding {
    /// The binding of a variable in code that is not inlined.
    pub const fn new(variable: Node, home: Home) -> Self {
        Self { variable, home, inlined_at: None }
    }
}

/// The memory that holds a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Home {
    /// In a slot, at an offset.
    Slot(Slot, i32),
    /// At the address that is stored in a slot, at an offset.
    BehindSlot(Slot, i32),
    /// At the address that the function's parameter with this index holds, such as an aggregate
    /// passed by value.
    BehindParam(u32),
}

/// Makes the locations for one inlined copy of a function.
#[derive(Debug)]
pub struct InlinedCopy {
    call: Option<LocationId>,
    copies: FxHashMap<LocationId, LocationId>,
}

impl InlinedCopy {
    /// Starts a copy that takes the place of the call at this position.
    pub fn new(debug: &mut DebugInfo, call: Position) -> Self {
        let call = call.location().map(|call| debug.add_location(debug[call]));
        Self { call, copies: FxHashMap::default() }
    }

    /// The position for the copy of one of the callee's instructions.
    pub fn position(&mut self, debug: &mut DebugInfo, original: Position) -> Position {
        original.with_location(self.location(debug, original.location()))
    }

    /// The binding for the copy of one of the callee's variables, which now has this home.
    pub fn binding(&mut self, debug: &mut DebugInfo, of: Binding, home: Home) -> Option<Binding> {
        let inlined_at = Some(self.location(debug, of.inlined_at)?);
        Some(Binding { home, inlined_at, ..of })
    }

    /// Copies a chain of locations, and makes it end in the call.
    fn location(&mut self, debug: &mut DebugInfo, first: Option<LocationId>) -> Option<LocationId> {
        let (mut outer, mut chain) = (self.call?, Vec::new());
        for link in std::iter::successors(first, |&link| debug[link].inlined_at) {
            if let Some(&copy) = self.copies.get(&link) {
                outer = copy;
                break;
            }
            chain.push(link);
        }
        for link in chain.into_iter().rev() {
            outer = debug.add_location(Location { inlined_at: Some(outer), ..debug[link] });
            self.copies.insert(link, outer);
        }
        Some(outer)
    }
}
