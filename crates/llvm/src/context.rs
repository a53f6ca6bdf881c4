//! What the whole module shares: its types and its global names.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use tombolo_ir::{
    CallAttributes, Linkage, Module, Passing, Position, Symbol, TlsModel, Visibility,
};
use tombolo_target::DataLayout;

use crate::debug::Debug;
use crate::error::{Result, malformed, unsupported};
use crate::intrinsic::Intrinsic;
use crate::layout::Layout;
use crate::lexer::{Lexer, Name};
use crate::outline::{Entity, Outline};
use crate::types::{Types, address_space};

#[derive(Clone)]
pub(crate) struct Context<'a> {
    pub(crate) module: Module,
    pub(crate) types: Types<'a>,
    pub(crate) outline: Arc<Outline<'a>>,
    pub(crate) debug: Debug<'a>,
    /// By symbol.
    pub(crate) callees: Vec<Callee>,
    /// The functions that `llvm.global.annotations` marks as such.
    pub(crate) interrupt_handlers: FxHashSet<Symbol>,
    globals: FxHashMap<Name<'a>, Global>,
    /// The symbols for the blocks whose address is taken.
    labels: FxHashMap<(Symbol, Name<'a>), Symbol>,
}

#[derive(Clone, Copy)]
pub(crate) enum Global {
    Symbol(Symbol),
    /// A name that has a meaning but no address.
    Intrinsic(Intrinsic),
}

/// The attributes of a declaration that hold for the calls to it, even where they are not repeated.
#[derive(Clone, Default)]
pub(crate) struct Callee {
    pub(crate) attributes: CallAttributes,
    /// For the result and then each parameter. Empty if all are plain.
    pub(crate) passings: Vec<Passing>,
}

/// What the keywords before a global's type say, beyond its symbol's properties.
#[derive(Clone, Copy, Default)]
pub(crate) struct Prefix {
    pub(crate) is_declaration: bool,
    /// Whether the definition is only a copy, for optimisers, of one in another object.
    pub(crate) is_copy: bool,
    pub(crate) has_unnamed_address: bool,
}

impl<'a> Context<'a> {
    /// Reads the types and declares every global.
    pub(crate) fn new(outline: &Arc<Outline<'a>>, target: &DataLayout) -> Result<Self> {
        let mut context = Self {
            module: Module::new(),
            types: Types::new(Layout::new(outline.layout.as_ref(), target)?, &outline.types)?,
            outline: Arc::clone(outline),
            debug: Debug::default(),
            callees: Vec::new(),
            interrupt_handlers: FxHashSet::default(),
            globals: FxHashMap::default(),
            labels: FxHashMap::default(),
        };
        context.types.are_lowered =
            ["arm", "thumb", "aarch64", "hexagon"].iter().any(|it| outline.triple.starts_with(it));
        if let Some(name) = &outline.source_name {
            context.module.set_source_name(name);
        }
        if !outline.assembly.trim_ascii().is_empty() {
            context.module.add_assembly(&outline.assembly);
        }
        context.globals.reserve(outline.variables.len() + outline.functions.len());
        outline
            .variables
            .iter()
            .chain(&outline.functions)
            .try_for_each(|it| context.declare(it))?;
        context.callees.resize(context.module.symbols().iter().len(), Callee::default());
        Ok(context)
    }

    fn declare(&mut self, entity: &Entity<'a>) -> Result {
        let name = match &entity.name {
            Name::Number(number) => Ok(&*format!("__unnamed_{number}")),
            Name::Text(bytes) => std::str::from_utf8(bytes),
        };
        let Ok(name) = name else { return unsupported(entity.name_at, "a name that is not UTF-8") };
        let known_symbols = self.module.symbols().iter().len();
        let global = match Intrinsic::named(name) {
            Some(Intrinsic::Target(_)) => {
                Global::Intrinsic(Intrinsic::Target(self.intrinsic_effects(entity)?))
            }
            Some(intrinsic) => Global::Intrinsic(intrinsic),
            None => Global::Symbol(self.module.declare(name)),
        };
        let is_taken = matches!(global, Global::Symbol(symbol) if symbol.index() < known_symbols);
        if self.globals.insert(entity.name.clone(), global).is_some() || is_taken {
            return malformed(
                entity.name_at,
                format_args!("{} is defined twice", entity.spelling()),
            );
        }
        if let Global::Symbol(symbol) = global {
            self.module.symbols_mut()[symbol].position = Position::at(entity.name_at);
        }
        Ok(())
    }

    /// The symbol of an entity, unless it is one of LLVM's own.
    pub(crate) fn symbol_of(&self, entity: &Entity<'a>) -> Option<Symbol> {
        match self.globals[&entity.name] {
            Global::Symbol(symbol) => Some(symbol),
            Global::Intrinsic(_) => None,
        }
    }

    /// Reads `@name`.
    pub(crate) fn global(&self, input: &mut Lexer<'a>) -> Result<Global> {
        let start = *input;
        if input.peek() != b'@' {
            return input.expected("a global name");
        }
        match self.globals.get(&input.name(1)?) {
            Some(&global) => Ok(global),
            None => malformed(start.at(), format_args!("{} is not defined", start.spelling())),
        }
    }

    pub(crate) fn symbol(&self, input: &mut Lexer<'a>) -> Result<Symbol> {
        let start = *input;
        match self.global(input)? {
            Global::Symbol(symbol) => Ok(symbol),
            Global::Intrinsic(_) => {
                malformed(start.at(), format_args!("{} has no address", start.spelling()))
            }
        }
    }

    /// Reads `%block`, and gives the symbol for that block of `function`.
    pub(crate) fn label(&mut self, function: Symbol, input: &mut Lexer<'a>) -> Result<Symbol> {
        if input.peek() != b'%' {
            return input.expected("a block");
        }
        let (at, number, module) = (input.at(), self.labels.len(), &mut self.module);
        Ok(*self.labels.entry((function, input.name(1)?)).or_insert_with(|| {
            let label = module.declare(&unused_name(module, format!("label.{number}")));
            module.add_label(label, function);
            module.symbols_mut()[label].position = Position::at(at);
            label
        }))
    }

    /// Reads the linkage, the visibility and the like of a global.
    pub(crate) fn prefix(&mut self, symbol: Symbol, input: &mut Lexer<'a>) -> Result<Prefix> {
        let (data, mut prefix) = (&mut self.module.symbols_mut()[symbol], Prefix::default());
        loop {
            address_space(input)?;
            match input.word() {
                b"private" => data.linkage = Linkage::Private,
                b"internal" => data.linkage = Linkage::Internal,
                b"common" => data.linkage = Linkage::Common,
                b"weak" | b"weak_odr" | b"linkonce" | b"linkonce_odr" => {
                    data.linkage = Linkage::Weak
                }
                b"extern_weak" => (data.linkage, prefix.is_declaration) = (Linkage::Weak, true),
                b"external" => prefix.is_declaration = true,
                b"available_externally" => prefix.is_copy = true,
                b"hidden" => data.visibility = Visibility::Hidden,
                b"protected" => data.visibility = Visibility::Protected,
                b"unnamed_addr" => prefix.has_unnamed_address = true,
                b"dso_local" => data.dso_local = true,
                b"dso_preemptable"
                | b"default"
                | b"local_unnamed_addr"
                | b"externally_initialized" => {}
                b"thread_local" => {
                    input.take_word();
                    data.thread_local = Some(tls_model(input)?);
                    continue;
                }
                b"appending" | b"dllimport" | b"dllexport" | b"ifunc" => {
                    return unsupported(input.at(), format_args!("`{}`", input.spelling()));
                }
                _ => return Ok(prefix),
            }
            input.take_word();
        }
    }

    /// Reads one of the clauses that variables and functions share, if one comes next.
    pub(crate) fn clause(&mut self, symbol: Symbol, input: &mut Lexer<'a>) -> Result<bool> {
        let data = &mut self.module.symbols_mut()[symbol];
        if input.eat_word("align") {
            data.align = input.alignment()?;
        } else if input.eat_word("section") {
            data.section = Some(input.text()?).filter(|name| !name.is_empty());
        } else if input.eat_word("comdat") {
            if input.peek() == b'(' {
                input.skip()?;
            }
            // Without the group, it is weakness that lets the linker keep one copy.
            if data.linkage == Linkage::External {
                data.linkage = Linkage::Weak;
            }
        } else if input.eat(b'!') {
            // As in LLVM, debug metadata counts only in a module that lists its units.
            if input.take_word() == b"dbg" && !self.outline.debug_units.is_empty() {
                self.attach_debug(symbol, *input)?;
            }
            input.skip_metadata()?;
        } else {
            return Ok(false);
        }
        Ok(true)
    }
}

/// Reads what follows `thread_local`.
fn tls_model(input: &mut Lexer<'_>) -> Result<TlsModel> {
    if !input.eat(b'(') {
        return Ok(TlsModel::GeneralDynamic);
    }
    let model = input.eat_with(|word| match word {
        b"localdynamic" => Some(TlsModel::LocalDynamic),
        b"initialexec" => Some(TlsModel::InitialExec),
        b"localexec" => Some(TlsModel::LocalExec),
        _ => None,
    });
    let Some(model) = model else { return input.expected("a model such as `localexec`") };
    input.expect(b')').map(|()| model)
}

pub(crate) fn unused_name(module: &Module, mut name: String) -> String {
    while module.symbols().find(&name).is_some() {
        name.push('.');
    }
    name
}
