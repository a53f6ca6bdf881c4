//! The program's names: from a name to its address, and from an address to its function.

use rustc_hash::FxHashMap;

use crate::error::Place;

#[derive(Default)]
pub(crate) struct Symbols {
    addresses: FxHashMap<String, u32>,
    /// In order of address, one for each.
    functions: Vec<Function>,
}

pub(crate) struct Function {
    pub(crate) name: String,
    pub(crate) start: u32,
    pub(crate) end: u32,
}

impl Symbols {
    /// Of functions that start at the same address, the last one given names it.
    pub(crate) fn new(addresses: FxHashMap<String, u32>, mut functions: Vec<Function>) -> Self {
        functions.reverse();
        functions.sort_by_key(|function| function.start);
        functions.dedup_by_key(|function| function.start);
        Self { addresses, functions }
    }

    pub(crate) fn address(&self, name: &str) -> Option<u32> {
        self.addresses.get(name).copied()
    }

    /// The function that holds `address`.
    pub(crate) fn function(&self, address: u32) -> Option<&Function> {
        let after = self.functions.partition_point(|function| function.start <= address);
        self.functions[..after].last().filter(|function| address < function.end)
    }

    pub(crate) fn place(&self, address: u32) -> Place {
        let function = self.function(address).map(|it| (it.name.clone(), address - it.start));
        Place { address, function }
    }
}
