//! Finds the address ranges of one function's blocks and inlined calls, as its code goes by.

use rustc_hash::{FxHashMap, FxHashSet};
use tombolo_ir::Slot;
use tombolo_ir::debug::{Binding, DebugInfo, Home, Kind, Location, LocationId, Node};
use tombolo_mc::{Streamer, Symbol};

use crate::{SlotPlace, mark};

/// Deeper scopes count as the one around them, since gimli and debuggers recurse.
pub(crate) const MAX_DEPTH: usize = 500;

/// The parameters and the variables on the stack, by the function or block that declares them.
pub(crate) struct Locals(FxHashMap<Node, Vec<Node>>);

impl Locals {
    pub(crate) fn new(debug: &DebugInfo) -> Self {
        let units = debug.entries().filter(|(_, entry)| matches!(entry.kind, Kind::Unit(_)));
        let statics: FxHashSet<_> = units.flat_map(|(_, unit)| &unit.children).collect();
        let mut locals = FxHashMap::<Node, Vec<Node>>::default();
        for (node, entry) in debug.entries() {
            if let (Kind::Variable | Kind::Parameter(_), Some(scope), None) =
                (entry.kind, entry.scope, entry.symbol)
                && !statics.contains(&node)
            {
                locals.entry(scope).or_default().push(node);
            }
        }
        for list in locals.values_mut() {
            list.sort_by_key(|&node| match debug[node].kind {
                Kind::Parameter(number) => (0, number.into()),
                _ => (1, debug[node].line),
            });
        }
        Self(locals)
    }

    pub(crate) fn of(&self, scope: Node) -> &[Node] {
        self.0.get(&scope).map_or(&[], |list| list)
    }
}

/// Something in the source, in one inlined copy of its function or in none.
pub(crate) type Instance = (Node, Option<LocationId>);

/// Where a variable is.
#[derive(Clone, Copy)]
pub(crate) struct Storage {
    pub(crate) slot: SlotPlace,
    pub(crate) offset: i32,
    /// Whether that holds only the variable's address.
    pub(crate) is_indirect: bool,
}

pub(crate) struct Scope {
    pub(crate) instance: Instance,
    pub(crate) parent: usize,
    depth: usize,
    /// While the scope is open, the last of these ends where it starts.
    pub(crate) ranges: Vec<(Symbol, Symbol)>,
}

pub(crate) struct ScopeTree {
    /// The function comes first, and each scope after its parent.
    pub(crate) scopes: Vec<Scope>,
    pub(crate) storage: FxHashMap<Instance, Storage>,
    indices: FxHashMap<Instance, usize>,
    /// The innermost scope that is open.
    open: usize,
}

impl ScopeTree {
    pub(crate) fn new(
        function: Node,
        bindings: &[Binding],
        place_of: impl Fn(Slot) -> Option<SlotPlace>,
        start: Symbol,
    ) -> Self {
        let storage = bindings.iter().filter_map(|binding| {
            let (slot, offset, is_indirect) = match binding.home {
                Home::Slot(slot, offset) => (slot, offset, false),
                Home::BehindSlot(slot, offset) => (slot, offset, true),
                _ => return None,
            };
            let storage = Storage { slot: place_of(slot)?, offset, is_indirect };
            Some(((binding.variable, binding.inlined_at), storage))
        });
        let root =
            Scope { instance: (function, None), parent: 0, depth: 0, ranges: vec![(start, start)] };
        Self {
            scopes: vec![root],
            storage: storage.collect(),
            indices: Default::default(),
            open: 0,
        }
    }

    /// Closes and opens scopes until the innermost is that of `location`.
    pub(crate) fn enter(
        &mut self,
        debug: &DebugInfo,
        locals: &Locals,
        location: &Location,
        out: &mut dyn Streamer,
    ) {
        let scope = self.index_of(debug, locals, (location.scope, location.inlined_at));
        if scope != self.open {
            self.switch_to(scope, mark(out));
        }
    }

    pub(crate) fn end(&mut self, here: Symbol) {
        self.switch_to(0, here);
        self.scopes[0].ranges[0].1 = here;
    }

    fn switch_to(&mut self, mut entered: usize, here: Symbol) {
        let mut left = std::mem::replace(&mut self.open, entered);
        while left != entered {
            if self.scopes[left].depth >= self.scopes[entered].depth {
                self.scopes[left].ranges.last_mut().expect("an open scope has a range").1 = here;
                left = self.scopes[left].parent;
            } else {
                self.scopes[entered].ranges.push((here, here));
                entered = self.scopes[entered].parent;
            }
        }
    }

    /// A block that declares nothing counts as the scope around it.
    fn index_of(&mut self, debug: &DebugInfo, locals: &Locals, innermost: Instance) -> usize {
        let (mut index, mut new, mut next) = (0, Vec::new(), Some(innermost));
        while let Some(instance @ (node, call)) = next {
            if let Some(&known) = self.indices.get(&instance) {
                index = known;
                break;
            }
            new.push(instance);
            next = match debug[node].kind {
                Kind::Block => debug[node].scope.map(|scope| (scope, call)),
                _ => call.map(|call| (debug[call].scope, debug[call].inlined_at)),
            };
        }
        for instance @ (node, call) in new.into_iter().rev() {
            let depth = self.scopes[index].depth + 1;
            let matters = match debug[node].kind {
                Kind::Block => !locals.of(node).is_empty(),
                kind => kind == Kind::Function && call.is_some(),
            };
            if matters && depth <= MAX_DEPTH {
                self.scopes.push(Scope { instance, parent: index, depth, ranges: Vec::new() });
                index = self.scopes.len() - 1;
            }
            self.indices.insert(instance, index);
        }
        index
    }
}
