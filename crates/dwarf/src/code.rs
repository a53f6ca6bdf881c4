//! The entries for what has addresses in code: functions, inlined calls, blocks and their locals.
//!
//! A function that is there more than once has an abstract entry, which holds its name, its types
//! and its static variables. Each copy declares its own locals.

use gimli::write::{Address, AttributeValue as Value, Expression, Range, RangeList, UnitEntryId};
use rustc_hash::FxHashMap;
use tombolo_ir::Align;
use tombolo_ir::debug::{Flags, Kind, Node};
use tombolo_mc::Symbol;

use crate::entries::Entries;
use crate::scopes::{Locals, Scope, ScopeTree, Storage};

impl Entries<'_> {
    pub(crate) fn add_functions(&mut self, functions: &[ScopeTree], locals: &Locals) {
        // Whether each is there just once, and not inlined.
        let mut is_sole = FxHashMap::<Node, bool>::default();
        for &Scope { instance: (node, call), .. } in functions.iter().flat_map(|it| &it.scopes) {
            is_sole.entry(node).and_modify(|it| *it = false).or_insert(call.is_none());
        }
        for function in functions {
            let mut ids = Vec::new();
            for scope in &function.scopes {
                let (node, call) = scope.instance;
                let id = match ids.get(scope.parent) {
                    Some(&parent) => self.inner_scope(scope, parent),
                    None => self.function(node, is_sole[&node]),
                };
                self.set_ranges(id, &scope.ranges);
                for &local in locals.of(node) {
                    self.local(local, id, function.storage.get(&(local, call)).copied());
                }
                let signature = self.debug[node].ty.map(|ty| self.debug[ty].flags);
                if signature.is_some_and(|flags| flags.contains(Flags::VARIADIC)) {
                    self.dwarf.unit.add(id, gimli::DW_TAG_unspecified_parameters);
                }
                ids.push(id);
            }
        }
        let all: Vec<_> = functions.iter().map(|function| function.scopes[0].ranges[0]).collect();
        if !all.is_empty() {
            // This is the base of every list of ranges.
            let root = self.dwarf.unit.root();
            self.set(root, gimli::DW_AT_low_pc, Value::Address(Address::Constant(0)));
            self.set_range_list(root, &all);
        }
    }

    fn function(&mut self, node: Node, is_sole: bool) -> UnitEntryId {
        let id = if is_sole {
            self.id(node)
        } else {
            self.copy_of(node, self.dwarf.unit.root(), gimli::DW_TAG_subprogram)
        };
        let mut base = Expression::new();
        base.op(gimli::DW_OP_call_frame_cfa);
        self.set(id, gimli::DW_AT_frame_base, Value::Exprloc(base));
        id
    }

    fn inner_scope(&mut self, scope: &Scope, parent: UnitEntryId) -> UnitEntryId {
        let (node, call) = scope.instance;
        let Some(call) = call.filter(|_| self.debug[node].kind == Kind::Function) else {
            return self.dwarf.unit.add(parent, gimli::DW_TAG_lexical_block);
        };
        let (id, call) =
            (self.copy_of(node, parent, gimli::DW_TAG_inlined_subroutine), self.debug[call]);
        let file = self.files.number(call.file, self.out);
        self.set(id, gimli::DW_AT_call_file, Value::Udata(file.into()));
        self.set(id, gimli::DW_AT_call_line, Value::Udata(call.line.into()));
        self.set(id, gimli::DW_AT_call_column, Value::Udata(call.column.into()));
        id
    }

    fn copy_of(&mut self, function: Node, parent: UnitEntryId, tag: gimli::DwTag) -> UnitEntryId {
        let (origin, copy) = (self.id(function), self.dwarf.unit.add(parent, tag));
        self.set(origin, gimli::DW_AT_inline, Value::Inline(gimli::DW_INL_inlined));
        self.set(copy, gimli::DW_AT_abstract_origin, Value::UnitRef(origin));
        copy
    }

    fn set_ranges(&mut self, id: UnitEntryId, ranges: &[(Symbol, Symbol)]) {
        let &[(start, end)] = ranges else { return self.set_range_list(id, ranges) };
        for (name, label) in [(gimli::DW_AT_low_pc, start), (gimli::DW_AT_high_pc, end)] {
            let address = self.addresses.add(label);
            self.set(id, name, Value::Address(address));
        }
    }

    fn set_range_list(&mut self, id: UnitEntryId, ranges: &[(Symbol, Symbol)]) {
        let ranges = ranges.iter().map(|&(start, end)| Range::StartEnd {
            begin: self.addresses.add(start),
            end: self.addresses.add(end),
        });
        let list = self.dwarf.unit.ranges.add(RangeList(ranges.collect()));
        self.set(id, gimli::DW_AT_ranges, Value::RangeListRef(list));
    }

    fn local(&mut self, node: Node, parent: UnitEntryId, storage: Option<Storage>) {
        let id = self.add(node, parent);
        let Some(Storage { slot, offset, is_indirect }) = storage else { return };
        let mut place = Expression::new();
        if slot.align == Align::BYTE {
            place.op_fbreg(slot.offset + i64::from(offset));
        } else {
            let align = i64::from(slot.align.bytes());
            place.op_fbreg(slot.offset + align - 1);
            for (number, op) in [(-align, gimli::DW_OP_and), (offset.into(), gimli::DW_OP_plus)] {
                place.op_consts(number);
                place.op(op);
            }
        }
        if is_indirect {
            place.op_deref();
        }
        self.set(id, gimli::DW_AT_location, Value::Exprloc(place));
        self.stored.entry(node).and_modify(|sole| *sole = None).or_insert(Some(id));
    }
}
