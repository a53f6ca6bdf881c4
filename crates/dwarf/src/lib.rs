//! Describes functions, types and variables to a debugger, in DWARF 4.
//!
//! A back end tells a [`Describer`] where each function and each source location starts, as it
//! streams its code. Lines become `.file` and `.loc` directives at once, and the rest becomes
//! `.debug_info` and its companions at the end. Variables are found from the canonical frame
//! address (CFA), so the back end must describe its frames with `.cfi` directives.

mod code;
mod entries;
mod files;
mod scopes;
mod sections;

use tombolo_ir::debug::{Binding, DebugInfo, LocationId, Node};
use tombolo_ir::{Align, Slot, Symbols};
use tombolo_mc::debug::{Directive, Line};
use tombolo_mc::{Streamer, Symbol};
use tombolo_target::DataLayout;

use entries::Entries;
use files::Files;
use scopes::{Locals, ScopeTree};

/// Where a slot is in its frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SlotPlace {
    offset: i64,
    align: Align,
}

impl SlotPlace {
    /// This many bytes from the CFA.
    pub const fn at(offset: i64) -> Self {
        Self { offset, align: Align::BYTE }
    }

    /// The first address from here on that has this alignment.
    pub const fn rounded_up(self, align: Align) -> Self {
        Self { align, ..self }
    }
}

/// Writes the debug information of one module, which the verifier has passed.
///
/// With no such information, it writes nothing.
pub struct Describer<'a> {
    debug: &'a DebugInfo,
    files: Files<'a>,
    locals: Locals,
    functions: Vec<ScopeTree>,
    /// The function that is being streamed.
    current: Option<ScopeTree>,
    /// Its latest location. There is none in the prologue.
    location: Option<LocationId>,
}

impl<'a> Describer<'a> {
    /// Starts on a module with this debug information.
    pub fn new(debug: &'a DebugInfo) -> Self {
        let (files, locals) = (Files::new(debug), Locals::new(debug));
        Self { debug, files, locals, functions: Vec::new(), current: None, location: None }
    }

    /// Starts the code of a function. One with no `entry` is not described.
    ///
    /// A variable is optimised out if it has no binding, or if `place_of` has no place for its slot.
    pub fn begin_function(
        &mut self,
        entry: Option<Node>,
        bindings: &[Binding],
        place_of: impl Fn(Slot) -> Option<SlotPlace>,
        out: &mut dyn Streamer,
    ) {
        self.location = None;
        self.current = entry.map(|entry| ScopeTree::new(entry, bindings, place_of, mark(out)));
        if let Some(entry) = entry.map(|entry| &self.debug[entry])
            && let Some(file) = entry.file.filter(|_| entry.line != 0)
        {
            let file = self.files.number(file, out);
            out.debug(Directive::Line(Line::new(file, entry.line, 0)));
        }
    }

    /// Tells where the next instruction comes from. The first location ends the prologue.
    ///
    /// An instruction with no location or no line counts as part of what came before it.
    #[inline]
    pub fn locate(&mut self, location: Option<LocationId>, out: &mut dyn Streamer) {
        if let Some(id) = location.filter(|_| location != self.location) {
            self.move_to(id, out);
        }
    }

    fn move_to(&mut self, id: LocationId, out: &mut dyn Streamer) {
        let location = self.debug[id];
        let Some(function) = self.current.as_mut().filter(|_| location.line != 0) else { return };
        function.enter(self.debug, &self.locals, &location, out);
        let mut line =
            Line::new(self.files.number(location.file, out), location.line, location.column);
        line.prologue_end = self.location.replace(id).is_none();
        out.debug(Directive::Line(line));
    }

    /// Ends the code of a function.
    pub fn end_function(&mut self, out: &mut dyn Streamer) {
        if let Some(mut function) = self.current.take() {
            function.end(mark(out));
            self.functions.push(function);
        }
    }

    /// Writes the debug sections. `address_of` gives the streamer's symbol for a variable's,
    /// unless the object cannot say where that variable is.
    pub fn finish(
        self,
        layout: &DataLayout,
        symbols: &Symbols,
        address_of: &mut dyn FnMut(tombolo_ir::Symbol, &mut dyn Streamer) -> Option<Symbol>,
        out: &mut dyn Streamer,
    ) {
        if self.debug.is_empty() {
            return;
        }
        let mut entries = Entries::new(self.debug, self.files, layout, symbols, address_of, out);
        entries.add_functions(&self.functions, &self.locals);
        entries.finish();
    }
}

/// A label at the current position.
fn mark(out: &mut dyn Streamer) -> Symbol {
    let label = out.label();
    out.place(label);
    label
}
