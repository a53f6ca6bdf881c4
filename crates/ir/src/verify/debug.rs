//! Checks debug information, so that whoever walks it meets no stray id and no endless chain.

use super::error::require;
use super::globals::{find_cycle, kind};
use super::{Fault, VerifyError};
use crate::debug::{DebugInfo, Entry, File, Home, Kind, LocationId, Node};
use crate::{Function, Module, Symbols};

type Result<T = ()> = std::result::Result<T, Fault>;

pub(super) fn check(module: &Module) -> std::result::Result<(), VerifyError> {
    let (debug, symbols) = (Tables(module.debug()), module.symbols());
    for (node, entry) in debug.0.entries() {
        debug.entry(entry, symbols).map_err(|fault| VerifyError::in_debug(node, fault))?;
    }
    for (id, location) in debug.0.locations() {
        let checked = (debug.file(location.file))
            .and(debug.expect(location.scope, is_code, "a location is in a function or a block"))
            .and(debug.location(location.inlined_at));
        checked.map_err(|fault| VerifyError::in_debug(id, fault))?;
    }
    let (entries, locations) = (debug.0.entries().len(), debug.0.locations().len());
    if let Some(node) = find_cycle(entries, |node: Node| debug.0[node].scope) {
        return Err(VerifyError::in_debug(node, Fault::Rule("scopes form a cycle")));
    }
    if let Some(id) = find_cycle(locations, |id: LocationId| debug.0[id].inlined_at) {
        return Err(VerifyError::in_debug(id, Fault::Rule("inlined calls form a cycle")));
    }
    module.functions().iter().try_for_each(|function| {
        let blame = |fault| VerifyError::in_symbol(symbols, function.symbol(), fault);
        debug.function(function).map_err(blame)
    })
}

fn is_code(kind: Kind) -> bool {
    matches!(kind, Kind::Function | Kind::Block)
}

struct Tables<'a>(&'a DebugInfo);

impl Tables<'_> {
    fn file(&self, file: File) -> Result {
        if file.index() < self.0.files().len() { Ok(()) } else { Err(Fault::Unknown("file")) }
    }

    fn location(&self, id: Option<LocationId>) -> Result {
        let exists = id.is_none_or(|id| id.index() < self.0.locations().len());
        if exists { Ok(()) } else { Err(Fault::Unknown("location")) }
    }

    fn kind(&self, node: Node) -> Result<Kind> {
        let exists = node.index() < self.0.entries().len();
        exists.then(|| self.0[node].kind).ok_or(Fault::Unknown("debug entry"))
    }

    fn expect(&self, node: Node, suits: fn(Kind) -> bool, rule: &'static str) -> Result {
        require(suits(self.kind(node)?), rule)
    }

    fn entry(&self, entry: &Entry, symbols: &Symbols) -> Result {
        entry.file.map_or(Ok(()), |file| self.file(file))?;
        entry.symbol.map(|symbol| kind(symbols, symbol)).transpose()?;
        entry.ty.map_or(Ok(()), |ty| self.expect(ty, Kind::is_type, "its type is not a type"))?;
        entry.scope.iter().chain(&entry.children).try_for_each(|&it| self.kind(it).map(drop))
    }

    fn function(&self, function: &Function) -> Result {
        if let Some(entry) = function.debug_entry() {
            self.expect(entry, |kind| kind == Kind::Function, "its debug entry is no function")?;
        }
        for binding in function.bindings() {
            let is_variable = |kind| matches!(kind, Kind::Variable | Kind::Parameter(_));
            self.expect(binding.variable, is_variable, "only a variable has a home")?;
            self.location(binding.inlined_at)?;
            let exists = match binding.home {
                Home::Slot(slot, _) | Home::BehindSlot(slot, _) => {
                    slot.index() < function.slots().len()
                }
                Home::BehindParam(index) => (index as usize) < function.signature().params().len(),
            };
            require(exists, "a variable's home is one of the function's slots or parameters")?;
        }
        if !function.has_locations() {
            return Ok(());
        }
        let mut insts = function.blocks().flat_map(|block| function.insts(block));
        insts.try_for_each(|&inst| self.location(function.position(inst).location()))
    }
}
