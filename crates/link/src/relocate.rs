//! Gives the symbols their addresses, and fills the program's sections with relocated bytes.

use rustc_hash::FxHashSet;
use tombolo_elf::{Relocate, Site};

use crate::input::{Binding, Class, Value};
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
                let mut site = Site::default();
                site.place = (start + relocation.offset) as i64;
                site.symbol = addresses.of(symbol).unwrap_or(0) as i64;
                site.addend = relocation.addend;
                site.table = table as i64;
                if target.needs_table_entry(relocation.number) {
                    site.table_entry =
                        (table + layout.table_entries[&resolved.follow(symbol)]) as i64;
                }
                let field = &mut bytes[relocation.offset as usize..];
                target.relocate(relocation.number, &site, field).map_err(|cause| {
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
    let data_layout = target.data_layout();
    for (&symbol, &offset) in &layout.table_entries {
        let entry = &mut bytes[offset as usize..][..data_layout.pointer_size() as usize];
        data_layout.byte_order().write(addresses.of(symbol).unwrap_or(0), entry);
    }
}
