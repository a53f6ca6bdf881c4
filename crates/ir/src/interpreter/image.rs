//! Gives every symbol and routine an address, and fills in the data.

use rustc_hash::FxHashMap;

use super::Step;
use super::bits::Bits;
use super::memory::{Byte, Memory};
use crate::{Align, Data, DataItem, Def, Linkage, Module, Symbol, SymbolKind, Value};

#[derive(Default)]
pub(super) struct Image {
    /// By symbol.
    addresses: Vec<u64>,
    /// The index of the module's function at an address.
    functions: FxHashMap<u64, usize>,
    /// The name of what the host may define at an address.
    outsiders: FxHashMap<u64, String>,
    routines: FxHashMap<String, u64>,
}

impl Image {
    pub(super) fn load(module: &Module, memory: &mut Memory) -> Step<Self> {
        let mut image = Self::default();
        image.place_symbols(module, memory)?;
        image.place_routines(module, memory)?;
        module.data().iter().try_for_each(|data| image.fill(data, memory))?;
        Ok(image)
    }

    fn place_symbols(&mut self, module: &Module, memory: &mut Memory) -> Step {
        let symbols = module.symbols();
        let mut sizes = vec![0; symbols.iter().len()];
        for data in module.data() {
            sizes[data.symbol().index()] = data.size(memory.pointer_bits() / 8);
        }
        for (symbol, data) in symbols.iter() {
            let is_undefined = data.kind() == SymbolKind::Undefined;
            let address = match data.linkage {
                Linkage::Weak if is_undefined => 0,
                _ => memory.add_lasting(sizes[symbol.index()], data.align)?,
            };
            if is_undefined && address != 0 {
                self.outsiders.insert(address, data.name().into());
            }
            self.addresses.push(address);
        }
        for (alias, _) in symbols.iter() {
            let (mut symbol, mut offset) = (alias, 0);
            while let SymbolKind::Alias(target, further) = symbols[symbol].kind() {
                (symbol, offset) = (target, offset + further);
            }
            self.addresses[alias.index()] = self.address(symbol).wrapping_add_signed(offset);
        }
        for (index, function) in module.functions().iter().enumerate() {
            self.functions.insert(self.address(function.symbol()), index);
        }
        Ok(())
    }

    /// A routine is the module's symbol of that name if there is one, as it would be once linked.
    fn place_routines(&mut self, module: &Module, memory: &mut Memory) -> Step {
        for function in module.functions() {
            for value in (0..function.value_count()).map(Value::new) {
                let Def::Routine(id) = function.def(value) else { continue };
                let Some(name) =
                    function.try_routine(id).filter(|&it| !self.routines.contains_key(it))
                else {
                    continue;
                };
                let address = match module.symbols().find(name) {
                    Some(symbol) => self.address(symbol),
                    None => memory.add_lasting(0, Align::BYTE)?,
                };
                self.outsiders.insert(address, name.into());
                self.routines.insert(name.into(), address);
            }
        }
        Ok(())
    }

    fn fill(&self, data: &Data, memory: &mut Memory) -> Step {
        let mut at = self.address(data.symbol());
        for item in data.items() {
            let size = item.size(memory.pointer_bits() / 8);
            let mut store = |number: u64| memory.store(at, &Bits::new(8 * size as u32, number));
            match *item {
                DataItem::Bytes(ref bytes) => memory.write(at, bytes),
                DataItem::Zeros(_) => {
                    memory.bytes_mut(at, size).map(|bytes| bytes.fill(Byte::new(0)))
                }
                DataItem::Number { value, .. } => store(value),
                DataItem::Address(symbol, by) => {
                    store(self.address(symbol).wrapping_add_signed(by))
                }
                DataItem::Distance { to, from, addend, .. } => {
                    let distance = self.address(to).wrapping_sub(self.address(from));
                    store(distance.wrapping_add_signed(addend.into()))
                }
            }?;
            at += size;
        }
        if data.is_read_only() {
            memory.protect(self.address(data.symbol()));
        }
        Ok(())
    }

    pub(super) fn address(&self, symbol: Symbol) -> u64 {
        self.addresses[symbol.index()]
    }

    pub(super) fn routine(&self, name: &str) -> u64 {
        self.routines[name]
    }

    pub(super) fn function_at(&self, address: u64) -> Option<usize> {
        self.functions.get(&address).copied()
    }

    pub(super) fn outsider_at(&self, address: u64) -> Option<&str> {
        self.outsiders.get(&address).map(String::as_str)
    }
}
