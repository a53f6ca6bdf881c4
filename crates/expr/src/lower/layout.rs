//! How types lie in memory, and what holds their values.

use rustc_hash::{FxHashMap, FxHashSet};
use tombolo_ir::{self as ir, Layout};
use tombolo_target::DataLayout;

use super::Result;
use crate::typing::mistake;
use crate::{Arena, Type, TypeData};

/// The layouts on one target, each worked out when it is first asked for.
pub(crate) struct Layouts {
    target: DataLayout,
    /// With the offsets of a struct's members.
    known: FxHashMap<Type, (Layout, Vec<u32>)>,
}

impl Layouts {
    pub(crate) fn new(target: DataLayout) -> Self {
        Self { target, known: FxHashMap::default() }
    }

    pub(super) fn pointer_size(&self) -> u32 {
        self.target.pointer_size()
    }

    /// The integer that is as wide as a pointer.
    pub(super) fn word(&self) -> ir::Type {
        ir::Type::int(8 * self.pointer_size()).expect("a pointer has a width")
    }

    pub(crate) fn size(&mut self, arena: &Arena, ty: Type) -> Result<u32> {
        self.of(arena, ty).map(Layout::size)
    }

    pub(super) fn of(&mut self, arena: &Arena, root: Type) -> Result<Layout> {
        if let Some(&(layout, _)) = self.known.get(&root) {
            return Ok(layout);
        }
        let refuse = |ty, cause| mistake(format!("{} {cause}", arena.display_type(ty)));
        let (mut pending, mut entered) = (vec![(root, false)], FxHashSet::default());
        while let Some((ty, has_waited)) = pending.pop() {
            let parts: Vec<_> = match arena.type_data(ty) {
                _ if self.known.contains_key(&ty) => continue,
                TypeData::Array { element, .. } => vec![element],
                TypeData::Struct(_) => {
                    let members = arena.members(ty).ok_or_else(|| refuse(ty, "is not defined"))?;
                    members.map(|member| member.ty()).collect()
                }
                _ => Vec::new(),
            };
            if has_waited {
                let layout = self.combine(arena, ty, &parts);
                self.known.insert(ty, layout.ok_or_else(|| refuse(ty, "takes 2 GiB or more"))?);
            } else if entered.insert(ty) {
                pending.push((ty, true));
                pending.extend(parts.into_iter().map(|part| (part, false)));
            } else {
                return Err(refuse(ty, "contains itself"));
            }
        }
        Ok(self.known[&root].0)
    }

    /// The offsets of the members of a struct whose layout has been asked for.
    pub(super) fn offsets(&self, ty: Type) -> &[u32] {
        &self.known[&ty].1
    }

    /// The layout and the offsets of a struct that has no type.
    pub(super) fn structure(
        &mut self,
        arena: &Arena,
        types: &[Type],
    ) -> Result<(Layout, Vec<u32>)> {
        let layouts: Result<Vec<_>> = types.iter().map(|&ty| self.of(arena, ty)).collect();
        Layout::structure(layouts?).ok_or_else(|| mistake("a closure takes 2 GiB or more"))
    }

    fn combine(&self, arena: &Arena, ty: Type, parts: &[Type]) -> Option<(Layout, Vec<u32>)> {
        let mut parts = parts.iter().map(|part| self.known[part].0);
        match arena.type_data(ty) {
            TypeData::Void | TypeData::Struct(_) => Layout::structure(parts),
            TypeData::Array { length, .. } => {
                Some((parts.next()?.array(length.into())?, Vec::new()))
            }
            _ => Some((Layout::of(stored(arena, ty), &self.target), Vec::new())),
        }
    }
}

/// The type of the IR that holds a value.
pub(super) fn held(arena: &Arena, ty: Type) -> ir::Type {
    let (scalar, lanes) = arena.lanes(ty);
    let lane = match arena.type_data(scalar) {
        TypeData::Void | TypeData::Bool => Some(ir::Type::I1),
        TypeData::Int { bits, .. } => ir::Type::int(bits),
        TypeData::Float { bits } => ir::Type::float(bits),
        _ => Some(ir::Type::PTR),
    };
    let whole =
        lane.and_then(|lane| lanes.map_or(Some(lane), |it| ir::Type::vector(lane, it.into())));
    whole.expect("the IR has every number and vector that there is a type for")
}

/// The same in memory, where each lane has an address of its own.
pub(super) fn stored(arena: &Arena, ty: Type) -> ir::Type {
    let held = held(arena, ty);
    if held.is_vector() && held.lane() == ir::Type::I1 {
        held.with_lane(ir::Type::I8)
    } else {
        held
    }
}
