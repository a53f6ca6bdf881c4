//! Ties what is built to its source, for debuggers and for error messages.

use super::Builder;
use crate::debug::{Binding, Entry, File, Flags, Home, Kind, Location, Node};
use crate::{Def, Fault, Linkage, Position, Value};

/// Source positions.
impl Builder<'_> {
    /// Says where in the source the instructions that follow are written. Lines and columns count
    /// from 1. The object then has line tables, and an error in the function names the place.
    ///
    /// ```
    /// # use tombolo_ir::{Builder, Module, Signature, Type, Verifier};
    /// # let mut module = Module::new();
    /// let mut f = Builder::new(&mut module, "main", Signature::returning([Type::I32]));
    /// f.set_source("game.toy", 12, 5);
    /// f.ret(0.5);
    /// f.finish();
    /// assert_eq!(
    ///     Verifier::new(4).module(&module).unwrap_err().to_string(),
    ///     "game.toy:12:5: in @main: `return`: operand 1 is f64, but must be i32"
    /// );
    /// ```
    pub fn set_source(&mut self, file: &str, line: u32, column: u32) {
        let last = self.source().map(|location| location.file);
        let debug = self.module.debug_mut();
        let file = last
            .filter(|&last| *debug[last].name == *file)
            .unwrap_or_else(|| debug.add_file(file, ""));
        let location = Location::new(file, line, column, self.debug_entry(file, line));
        if self.source() != Some(location) {
            self.position =
                self.position.with_location(self.module.debug_mut().add_location(location));
        }
    }

    /// Sets the whole position of the instructions that follow: an offset for error messages, and
    /// any location of the module's [debug information](crate::debug).
    pub fn set_position(&mut self, position: Position) {
        self.position = position;
    }

    /// Has a debugger show what is at an address in a slot as a variable. `ty` is a type of the
    /// module's [debug information](crate::debug). It is declared at the current source position.
    pub fn describe_slot(&mut self, address: Value, name: &str, ty: Node) {
        let def =
            (address.index() < self.function.value_count()).then(|| self.function.def(address));
        let (Some(Def::Slot(slot, offset)), Some(at)) = (def, self.source()) else {
            let rule = "it takes the address of a slot, once a source position is set";
            return self.misuse("describe_slot", Fault::Rule(rule));
        };
        let entry = Entry::new(Kind::Variable).named(name).of_type(ty);
        let variable = self.module.debug_mut().add(entry.inside(at.scope).at(at.file, at.line));
        self.function.bindings_mut().push(Binding::new(variable, Home::Slot(slot, offset)));
    }

    fn source(&self) -> Option<Location> {
        self.module.debug().try_location(self.position.location()?).copied()
    }

    /// The function's entry, made if it has none as that of a function which starts on this line.
    fn debug_entry(&mut self, file: File, line: u32) -> Node {
        self.function.debug_entry().unwrap_or_else(|| {
            let symbol = &self.module.symbols()[self.function.symbol()];
            let mut entry = Entry::new(Kind::Function).named(symbol.name()).at(file, line);
            let is_own = matches!(symbol.linkage, Linkage::Internal | Linkage::Private);
            entry.flags.set(Flags::EXTERNAL, !is_own);
            let debug = self.module.debug_mut();
            let unit = debug.builders_unit(file);
            let entry = debug.add(entry.inside(unit));
            self.function.set_debug_entry(entry);
            entry
        })
    }
}
