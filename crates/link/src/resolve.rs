//! Decides which definition each name has, and which sections the program needs.
//!
//! Starting from the sections that are always kept, each relocation is followed to its symbol. A name
//! without a definition brings in a member of an archive or of the library. Each section and each
//! name is visited once.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};
use tombolo_elf::Relocate;

use crate::archive::Archives;
use crate::input::{Binding, Class, Object, Section, Symbol, TRAPS, Value};
use crate::landmark::Landmark;
use crate::{LinkError, Member};

/// The sections whose names start like this are used without being referred to.
const ALWAYS_USED: [&str; 8] =
    [".init", ".fini", ".preinit_array", ".ctors", ".dtors", ".eh_frame", ".debug_", TRAPS];

/// A section or a symbol of one of the objects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Item {
    pub(crate) object: usize,
    pub(crate) index: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Origin {
    Input,
    Library,
}

/// Of two definitions of a name the stronger counts, or else the first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Strength {
    Library,
    Weak,
    Common,
    Global,
}

#[derive(Default)]
struct Name {
    definition: Option<(Strength, Item)>,
    /// Whether a kept section refers to it.
    used: bool,
    /// Whether one does so not weakly.
    needed: bool,
}

/// The objects of a program with their names settled.
#[derive(Default)]
pub(crate) struct Resolved {
    pub(crate) objects: Vec<Object>,
    pub(crate) kept: FxHashSet<Item>,
    /// The names that the linker's caller has asked for.
    pub(crate) required: Vec<String>,
    names: FxHashMap<String, Name>,
}

impl Resolved {
    pub(crate) fn symbol(&self, symbol: Item) -> &Symbol {
        &self.objects[symbol.object].symbols[symbol.index]
    }

    pub(crate) fn section(&self, section: Item) -> Option<&Section> {
        self.objects[section.object].sections[section.index].as_ref()
    }

    /// The kept sections, in the order of the inputs.
    pub(crate) fn sections(&self) -> impl Iterator<Item = (Item, &Section)> {
        self.objects.iter().enumerate().flat_map(move |(object, it)| {
            let items = (0..it.sections.len()).map(move |index| Item { object, index });
            (items.filter(|item| self.kept.contains(item)))
                .filter_map(|item| Some((item, self.section(item)?)))
        })
    }

    pub(crate) fn definition(&self, name: &str) -> Option<Item> {
        self.names.get(name)?.definition.map(|(_, symbol)| symbol)
    }

    /// The definition that `symbol` stands for, or itself if there is none.
    pub(crate) fn follow(&self, symbol: Item) -> Item {
        match self.symbol(symbol) {
            Symbol { binding: Binding::Local, .. } => symbol,
            Symbol { name, .. } => self.definition(name).unwrap_or(symbol),
        }
    }

    /// The section that `symbol` is defined in.
    pub(crate) fn home(&self, symbol: Item) -> Option<Item> {
        match self.symbol(symbol).value {
            Value::At { section, .. } => Some(Item { index: section, ..symbol }),
            _ => None,
        }
    }
}

pub(crate) struct Resolver<'a> {
    target: &'a dyn Relocate,
    archives: Archives,
    removes_unused: bool,
    first_section: Option<&'a str>,
    resolved: Resolved,
    groups: FxHashSet<String>,
    unvisited: Vec<Item>,
    unsearched: VecDeque<String>,
}

impl<'a> Resolver<'a> {
    pub(crate) fn new(
        target: &'a dyn Relocate,
        archives: Archives,
        removes_unused: bool,
        first_section: Option<&'a str>,
    ) -> Self {
        let (resolved, groups, unvisited, unsearched) = Default::default();
        Self {
            target,
            archives,
            removes_unused,
            first_section,
            resolved,
            groups,
            unvisited,
            unsearched,
        }
    }

    pub(crate) fn is_defined(&self, name: &str) -> bool {
        self.resolved.definition(name).is_some()
    }

    pub(crate) fn require(&mut self, name: &str) {
        self.resolved.required.push(name.into());
        self.use_name(name, Binding::Global);
    }

    pub(crate) fn add(&mut self, mut new: Object, origin: Origin) -> Result<(), LinkError> {
        for (name, members) in std::mem::take(&mut new.groups) {
            if !self.groups.insert(name) {
                members.into_iter().for_each(|index| new.sections[index] = None);
            }
        }
        let (object, sections, symbols) =
            (self.resolved.objects.len(), new.sections.len(), new.symbols.len());
        self.resolved.objects.push(new);

        let keeps_all = origin == Origin::Input && !self.removes_unused;
        for item in (0..sections).map(|index| Item { object, index }) {
            if self.resolved.section(item).is_some_and(|it| keeps_all || self.is_always_used(it)) {
                self.keep(item);
            }
        }
        (0..symbols).try_for_each(|index| self.define(Item { object, index }, origin))
    }

    pub(crate) fn finish<E: From<LinkError>>(
        mut self,
        library: &mut dyn FnMut(&str) -> Result<Option<Member>, E>,
    ) -> Result<Resolved, E> {
        let prefix = self.target.data_layout().symbol_prefix();
        loop {
            while let Some(section) = self.unvisited.pop() {
                self.visit(section);
            }
            let Some(name) = self.unsearched.pop_front() else { break };
            let strength = self.resolved.names[&name].definition.map(|(strength, _)| strength);
            let (member, origin) = match strength {
                None | Some(Strength::Library) if let Some(member) = self.archives.take(&name) => {
                    (member, Origin::Input)
                }
                None if Landmark::of(&name, prefix).is_some() => continue,
                None if let Some(member) = library(&name)? => (member, Origin::Library),
                _ => continue,
            };
            self.add(Object::parse(&member.name, &member.bytes, self.target)?, origin)?;
        }
        self.allocate_commons();
        Ok(self.resolved)
    }

    /// A section named like a C identifier may be reached through `__start_` and its name.
    fn is_always_used(&self, section: &Section) -> bool {
        section.retained
            || ALWAYS_USED.iter().any(|start| section.name.starts_with(start))
            || !section.name.starts_with('.')
            || self.first_section == Some(&section.name)
    }

    fn define(&mut self, item: Item, origin: Origin) -> Result<(), LinkError> {
        let Resolved { objects, names, .. } = &mut self.resolved;
        let symbol = &objects[item.object].symbols[item.index];
        let strength = match (symbol.binding, symbol.value) {
            (Binding::Local, _) | (_, Value::Undefined) => return Ok(()),
            (_, Value::At { section, .. }) if objects[item.object].sections[section].is_none() => {
                return Ok(());
            }
            _ if origin == Origin::Library => Strength::Library,
            (_, Value::Common { .. }) => Strength::Common,
            (Binding::Weak, _) => Strength::Weak,
            (Binding::Global, _) => Strength::Global,
        };
        let name = names.entry(symbol.name.clone()).or_default();
        match (name.definition, strength) {
            (Some((Strength::Global, first)), Strength::Global) => {
                let [first, second] = [first, item].map(|it| objects[it.object].name.clone());
                return Err(LinkError::Duplicate { symbol: symbol.name.clone(), first, second });
            }
            (Some((Strength::Common, first)), Strength::Common) => {
                let (size, value) = (symbol.size, symbol.value);
                merge_common(&mut objects[first.object].symbols[first.index], size, value);
            }
            (Some((old, _)), new) if old >= new => {}
            _ => {
                name.definition = Some((strength, item));
                if name.used {
                    self.keep_home(item);
                }
            }
        }
        Ok(())
    }

    fn keep(&mut self, section: Item) {
        if self.resolved.kept.insert(section) {
            self.unvisited.push(section);
        }
    }

    fn keep_home(&mut self, symbol: Item) {
        self.resolved.home(symbol).into_iter().for_each(|section| self.keep(section));
    }

    fn use_name(&mut self, text: &str, binding: Binding) {
        let name = self.resolved.names.entry(text.into()).or_default();
        name.used = true;
        if binding != Binding::Weak && !std::mem::replace(&mut name.needed, true) {
            self.unsearched.push_back(text.into());
        }
        name.definition.into_iter().for_each(|(_, symbol)| self.keep_home(symbol));
    }

    /// Keeps what `item` refers to, unless it only describes that.
    fn visit(&mut self, item: Item) {
        let section = self.resolved.section(item).filter(|section| section.class != Class::Debug);
        let Some(section) = section else { return };
        let describes_code = section.name == ".eh_frame";
        let symbols = section.relocations.iter().map(|it| Item { index: it.symbol, ..item });
        for used in symbols.collect::<Vec<_>>() {
            let home = self.resolved.home(used).and_then(|home| self.resolved.section(home));
            match self.resolved.symbol(used) {
                _ if describes_code && home.is_some_and(|home| home.class == Class::Code) => {}
                Symbol { binding: Binding::Local, .. } => self.keep_home(used),
                Symbol { name, binding, .. } => self.use_name(&name.clone(), *binding),
            }
        }
    }

    /// Gives a section of its own to each common symbol that nothing has defined.
    fn allocate_commons(&mut self) {
        let Resolved { objects, names, kept, .. } = &mut self.resolved;
        for (object, Object { sections, symbols, .. }) in objects.iter_mut().enumerate() {
            for (index, symbol) in symbols.iter_mut().enumerate() {
                if let Value::Common { alignment } = symbol.value
                    && let name = &names[&symbol.name]
                    && name.definition.is_some_and(|(_, it)| it == Item { object, index })
                    && (name.used || !self.removes_unused)
                {
                    symbol.value = Value::At { section: sections.len(), offset: 0 };
                    kept.insert(Item { object, index: sections.len() });
                    sections.push(Some(Section::zeros(
                        ".bss",
                        Class::Zeros,
                        symbol.size,
                        alignment,
                    )));
                }
            }
        }
    }
}

/// Makes `common` large and aligned enough for another common symbol too.
fn merge_common(common: &mut Symbol, size: u64, value: Value) {
    common.size = common.size.max(size);
    if let (Value::Common { alignment }, Value::Common { alignment: other }) =
        (&mut common.value, value)
    {
        *alignment = other.max(*alignment);
    }
}
