//! Gives the symbols their addresses, and fills the program's sections with relocated bytes.

use rustc_hash::FxHashSet;
use tombolo_elf::{Relocate, RelocateError, Site, TableEntry};

use crate::input::{Binding, Class, THREAD_DATA, TRAPS, Value};
use crate::landmark::Landmark;
use crate::layout::{Layout, Output, TABLE};
use crate::resolve::{Item, Resolved};
use crate::{LinkError, Reference};

/// The address of each symbol of each object. One that is undefined or left out has none.
pub(crate) struct Addresses(Vec<Vec<Option<u64>>>);

impl Addresses {
    /// Fails if the program needs a symbol that has no address.
    pub(crate) fn new(
        resolved: &Resolved,
        layout: &Layout,
        target: &dyn Relocate,
    ) -> Result<Self, LinkError> {
        let prefix = target.data_layout().symbol_prefix();
        let address = |symbol| {
            let definition = resolved.follow(symbol);
            let symbol = resolved.symbol(definition);
            match symbol.value {
                Value::Absolute(address) => Some(address),
                Value::At { offset, .. } => {
                    let (_, start) = layout.places.get(&resolved.home(definition)?)?;
                    Some(start.wrapping_add(offset))
                }
                Value::Undefined => layout.address_of(Landmark::of(&symbol.name, prefix)?),
                Value::Common { .. } => None,
            }
        };
        let objects = resolved.objects.iter().enumerate().map(|(object, it)| {
            (0..it.symbols.len()).map(|index| address(Item { object, index })).collect()
        });
        let addresses = Self(objects.collect());
        let undefined = addresses.undefined(resolved);
        if undefined.is_empty() { Ok(addresses) } else { Err(LinkError::Undefined(undefined)) }
    }

    pub(crate) fn of(&self, symbol: Item) -> Option<u64> {
        self.0[symbol.object][symbol.index]
    }

    fn undefined(&self, resolved: &Resolved) -> Vec<Reference> {
        let (mut undefined, mut seen) = (Vec::new(), FxHashSet::default());
        for name in resolved.required.iter().filter(|name| resolved.definition(name).is_none()) {
            undefined
                .extend(seen.insert(name).then(|| Reference { symbol: name.clone(), place: None }));
        }
        for (item, section) in resolved.sections() {
            // These describe all that their object had, even what has been left out.
            let describes = section.class == Class::Debug || section.name == ".eh_frame";
            for relocation in &section.relocations {
                let used = Item { index: relocation.symbol, ..item };
                let symbol = resolved.symbol(used);
                let is_excused = match symbol.value {
                    Value::Undefined => {
                        symbol.binding == Binding::Weak || section.class == Class::Debug
                    }
                    _ => describes,
                };
                if self.of(used).is_none() && !is_excused && seen.insert(&symbol.name) {
                    undefined.push(resolved.objects[item.object].reference(item.index, relocation));
                }
            }
        }
        undefined
    }
}

/// The bytes of each of the layout's outputs.
pub(crate) fn fill_sections(
    resolved: &Resolved,
    layout: &Layout,
    addresses: &Addresses,
    target: &dyn Relocate,
) -> Result<Vec<Vec<u8>>, LinkError> {
    let table = layout.output(TABLE).map_or(0, |table| table.address);
    let [thread_variables, thread_pointer] = thread_addresses(layout);
    let fill = |output: &Output| {
        let mut bytes =
            vec![0; if output.class == Class::Zeros { 0 } else { output.size as usize }];
        if output.name == TABLE {
            fill_table(&mut bytes, layout, addresses, target);
        }
        for &item in output.members.iter().filter(|_| output.class != Class::Zeros) {
            let section = resolved.section(item).expect("only present sections are laid out");
            let (_, start) = layout.places[&item];
            let bytes = &mut bytes[(start - output.address) as usize..][..section.bytes.len()];
            bytes.copy_from_slice(&section.bytes);

            for relocation in &section.relocations {
                let symbol = Item { index: relocation.symbol, ..item };
                let field = &mut bytes[relocation.offset as usize..];
                if section.name == TRAPS && addresses.of(symbol).is_none() {
                    // Address 0 marks a trap that has been left out.
                    let width = target.data_layout().pointer_size() as usize;
                    field.iter_mut().take(width).for_each(|byte| *byte = 0);
                    continue;
                }
                let mut site = Site::default();
                site.place = (start + relocation.offset) as i64;
                site.symbol = addresses.of(symbol).unwrap_or(0) as i64;
                site.addend = relocation.addend;
                site.table = table as i64;
                site.thread_variables = thread_variables as i64;
                site.thread_pointer = thread_pointer as i64;
                if let Some(kind) = target.table_entry(relocation.number) {
                    let offset = layout.table_entries[&(resolved.follow(symbol), kind)];
                    site.table_entry = (table + offset) as i64;
                }
                let home =
                    resolved.home(resolved.follow(symbol)).and_then(|it| resolved.section(it));
                let is_thread_local = target.is_thread_local(relocation.number);
                let outcome = if section.class != Class::Debug
                    && home.is_some_and(|home| (home.name == THREAD_DATA) != is_thread_local)
                {
                    Err(RelocateError::ThreadLocalMismatch)
                } else {
                    target.relocate(relocation.number, &site, field)
                };
                outcome.map_err(|cause| {
                    let reference = resolved.objects[item.object].reference(item.index, relocation);
                    LinkError::Relocation { reference, cause }
                })?;
            }
        }
        Ok(bytes)
    };
    layout.outputs.iter().map(fill).collect()
}

fn fill_table(bytes: &mut [u8], layout: &Layout, addresses: &Addresses, target: &dyn Relocate) {
    const ONLY_MODULE: u64 = 1;
    let (data_layout, [thread_variables, thread_pointer]) =
        (target.data_layout(), thread_addresses(layout));
    for (&(symbol, kind), &offset) in &layout.table_entries {
        let address = addresses.of(symbol).unwrap_or(0);
        let words: &[u64] = match kind {
            TableEntry::Address => &[address],
            TableEntry::ThreadOffset => &[address.wrapping_sub(thread_pointer)],
            TableEntry::ThreadVariable => &[ONLY_MODULE, address.wrapping_sub(thread_variables)],
            TableEntry::ThreadModule => &[ONLY_MODULE, 0],
        };
        let places = bytes[offset as usize..].chunks_mut(data_layout.pointer_size() as usize);
        places.zip(words).for_each(|(place, &word)| data_layout.byte_order().write(word, place));
    }
}

fn thread_addresses(layout: &Layout) -> [u64; 2] {
    [Landmark::Start(THREAD_DATA), Landmark::ThreadPointer]
        .map(|landmark| layout.address_of(landmark).expect("the usual sections are always there"))
}
