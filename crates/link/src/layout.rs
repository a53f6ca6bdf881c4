//! Gathers the kept sections into the program's, and gives them addresses.
//!
//! Code comes first, then constants, variables and zeros. Within each, the usual sections are in the
//! order of [`USUAL`], and the rest follow as they first appear.

use rustc_hash::FxHashMap;
use tombolo_elf::{Relocate, TableEntry};

use crate::LinkError;
use crate::input::{Class, THREAD_DATA};
use crate::landmark::Landmark;
use crate::resolve::{Item, Resolved};

pub(crate) const TABLE: &str = ".got";

/// Each also takes the sections whose names continue with a dot. The empty ones mark addresses.
const USUAL: [(&str, Class); 14] = [
    (".init", Class::Code),
    (".text", Class::Code),
    (".fini", Class::Code),
    (".rodata", Class::ReadOnly),
    (".eh_frame", Class::ReadOnly),
    (".preinit_array", Class::ReadOnly),
    (".init_array", Class::ReadOnly),
    (".fini_array", Class::ReadOnly),
    (".ctors", Class::ReadOnly),
    (".dtors", Class::ReadOnly),
    (TABLE, Class::ReadOnly),
    (".data", Class::Data),
    (THREAD_DATA, Class::Data),
    (".bss", Class::Zeros),
];

/// Where the caller wants things.
pub(crate) struct Placement {
    pub(crate) address: u64,
    pub(crate) data_address: Option<u64>,
    pub(crate) first_section: Option<String>,
}

impl Default for Placement {
    fn default() -> Self {
        Self { address: 0x1000, data_address: None, first_section: None }
    }
}

#[derive(Clone)]
pub(crate) struct Output {
    pub(crate) name: String,
    pub(crate) class: Class,
    pub(crate) address: u64,
    /// Where its bytes are in the image.
    pub(crate) load_address: u64,
    pub(crate) size: u64,
    pub(crate) alignment: u64,
    pub(crate) members: Vec<Item>,
}

impl Output {
    fn new(name: &str, class: Class, alignment: u64) -> Self {
        let (name, members) = (name.into(), Vec::new());
        Self { name, class, address: 0, load_address: 0, size: 0, alignment, members }
    }

    pub(crate) fn end(&self) -> u64 {
        self.address + self.size
    }
}

pub(crate) struct Layout {
    pub(crate) outputs: Vec<Output>,
    /// The output and the address of each kept section.
    pub(crate) places: FxHashMap<Item, (usize, u64)>,
    /// The offset of each entry of the global offset table.
    pub(crate) table_entries: FxHashMap<(Item, TableEntry), u64>,
    table_size: u64,
    thread_control_size: u64,
}

impl Layout {
    pub(crate) fn new(
        resolved: &Resolved,
        placement: &Placement,
        target: &dyn Relocate,
    ) -> Result<Self, LinkError> {
        let word = u64::from(target.data_layout().pointer_size());
        let (table_entries, table_size) = table_entries(resolved, target, word);
        let mut layout = Self {
            outputs: gather(resolved, placement, word),
            places: FxHashMap::default(),
            table_entries,
            table_size,
            thread_control_size: target.thread_control_size(),
        };
        layout.assign_addresses(resolved, placement, word)?;
        Ok(layout)
    }

    pub(crate) fn output(&self, name: &str) -> Option<&Output> {
        self.outputs.iter().find(|output| output.name == name)
    }

    pub(crate) fn address_of(&self, landmark: Landmark<'_>) -> Option<u64> {
        match landmark {
            Landmark::Start(section) => self.output(section).map(|output| output.address),
            Landmark::End(section) => self.output(section).map(Output::end),
            Landmark::EndOfAll(class) => {
                self.outputs.iter().rfind(|output| output.class == class).map(Output::end)
            }
            Landmark::DataInImage => self.output(".data").map(|output| output.load_address),
            Landmark::ThreadPointer => self.output(THREAD_DATA).map(|output| {
                let gap = self.thread_control_size.next_multiple_of(output.alignment);
                output.address.wrapping_sub(gap)
            }),
        }
    }

    fn assign_addresses(
        &mut self,
        resolved: &Resolved,
        placement: &Placement,
        word: u64,
    ) -> Result<(), LinkError> {
        let highest = u64::MAX >> (64 - 8 * word);
        let place = |next: u64, alignment: u64, size: u64| {
            let start = next.checked_next_multiple_of(alignment);
            let range = start.and_then(|start| Some(start..start.checked_add(size)?));
            (range.filter(|range| range.end <= highest))
                .ok_or_else(|| LinkError::Layout("it does not fit the address space".into()))
        };
        // The bytes of a section at `address` are in the image at `address + shift`.
        let (mut next, mut shift, mut image_end) = (placement.address, 0u64, placement.address);
        for (position, output) in self.outputs.iter_mut().enumerate() {
            if let (".data", Some(data_address)) = (output.name.as_str(), placement.data_address) {
                let load_address = place(next, word, 0)?.start;
                next = place(data_address, output.alignment, 0)?.start;
                shift = load_address.wrapping_sub(next);
            }
            next = if output.class == Class::Debug {
                0
            } else {
                place(next, output.alignment, 0)?.start
            };
            (output.address, output.load_address) = (next, next.wrapping_add(shift));
            if output.name == TABLE {
                next = place(next, word, self.table_size)?.end;
            }
            for &member in &output.members {
                let section = resolved.section(member).expect("only present sections are gathered");
                let range = place(next, section.alignment, section.size)?;
                self.places.insert(member, (position, range.start));
                next = range.end;
            }
            // Start-up code copies and clears these by words.
            if matches!(output.class, Class::Data | Class::Zeros) {
                next = place(next, word, 0)?.start;
            }
            output.size = next - output.address;
            if output.class <= Class::Data {
                image_end = place(output.load_address, 1, output.size)?.end;
            }
        }

        let variables = self.address_of(Landmark::Start(".data"))
            ..self.address_of(Landmark::EndOfAll(Class::Zeros));
        if placement.data_address.is_some()
            && variables.start < Some(image_end)
            && Some(placement.address) < variables.end
        {
            let image = placement.address..image_end;
            return Err(LinkError::Layout(format!(
                "the variables overlap the image at {image:#x?}"
            )));
        }
        Ok(())
    }
}

fn gather(resolved: &Resolved, placement: &Placement, word: u64) -> Vec<Output> {
    let first = placement.first_section.as_deref();
    let usual = USUAL
        .into_iter()
        .map(|(name, class)| Output::new(name, class, if class == Class::Code { 1 } else { word }));
    let mut outputs: Vec<_> = usual.collect();
    let mut others = FxHashMap::default();
    for (item, section) in resolved.sections() {
        let is_first = first == Some(&section.name);
        let usual = USUAL.iter().position(|&(name, class)| {
            let rest = section.name.strip_prefix(name);
            rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
                && (class != Class::Zeros || section.class == Class::Zeros)
                && (class == Class::Zeros || section.class != Class::Zeros)
        });
        let position = usual.filter(|_| !is_first).unwrap_or_else(|| {
            *others.entry((&section.name, section.class == Class::Zeros)).or_insert_with(|| {
                outputs.push(Output::new(&section.name, section.class, 1));
                outputs.len() - 1
            })
        });
        let output = &mut outputs[position];
        output.alignment = output.alignment.max(section.alignment);
        output.members.push(item);
    }
    outputs.iter_mut().for_each(|output| order_by_priority(output, resolved));
    outputs.sort_by_key(|output| {
        let is_first = first == Some(&output.name) && output.class < Class::Zeros;
        (!is_first || output.members.is_empty(), output.class)
    });
    outputs
}

/// The arrays run forward and have the numbered entries first. `.ctors` runs backward, has them last,
/// and ends with the marker in GCC's `crtend.o`.
fn order_by_priority(output: &mut Output, resolved: &Resolved) {
    let priority = |member: &Item| {
        let (_, number) = resolved.section(*member)?.name.rsplit_once('.')?;
        number.parse::<u32>().ok()
    };
    let is_end = |member: &Item| resolved.objects[member.object].name.ends_with("crtend.o");
    match output.name.as_str() {
        ".init_array" | ".fini_array" => {
            output.members.sort_by_key(|member| priority(member).unwrap_or(u32::MAX));
        }
        ".ctors" | ".dtors" => output.members.sort_by_key(|it| (is_end(it), priority(it))),
        _ => {}
    }
}

/// The offsets of the entries of the global offset table, and its size.
fn table_entries(
    resolved: &Resolved,
    target: &dyn Relocate,
    word: u64,
) -> (FxHashMap<(Item, TableEntry), u64>, u64) {
    let (mut entries, mut size) = (FxHashMap::default(), 0);
    for (item, section) in resolved.sections() {
        for relocation in &section.relocations {
            let Some(kind) = target.table_entry(relocation.number) else { continue };
            let symbol = resolved.follow(Item { index: relocation.symbol, ..item });
            let words = match kind {
                TableEntry::Address | TableEntry::ThreadOffset => 1,
                TableEntry::ThreadVariable | TableEntry::ThreadModule => 2,
            };
            entries.entry((symbol, kind)).or_insert_with(|| {
                size += words * word;
                size - words * word
            });
        }
    }
    (entries, size)
}
