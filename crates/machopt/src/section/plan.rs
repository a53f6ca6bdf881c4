//! What has been decided for one function: its sites' forms, its pools and its addresses.

use std::ops::Range;
use std::rc::Rc;

use super::pool::Literal;
use super::shape::{ADDED_JUMP, Forms, Shape};
use super::{EmitError, Unit};
use crate::Code;
use crate::code::{Content, Goal, Item, SiteData};

pub(super) struct Plan<'a> {
    pub(super) unit: &'a Unit<'a>,
    pub(super) code: &'a Code,
    /// Jumps that are added for branches to hop through. They are numbered after the code's items.
    pub(super) stubs: Vec<Item>,
    /// The function's sites, and then those of the stubs.
    pub(super) sites: Vec<SiteState<'a>>,
    /// The sites whose form must reach another function, and the value that is its address.
    pub(super) calls: Vec<(u32, u32)>,
    /// The items in the order of their addresses.
    pub(super) order: Vec<u32>,
    pub(super) start: i64,
    /// By item.
    pub(super) addresses: Vec<i64>,
    pub(super) islands: Vec<Island>,
    /// The contents of the islands.
    pub(super) literals: Vec<Literal>,
}

/// Every round of relaxation walks these, so they borrow and share all that they can.
#[derive(Clone)]
pub(super) struct SiteState<'a> {
    /// The site in the code. For a stub, the branch that it was added for.
    pub(super) origin: &'a SiteData,
    pub(super) is_stub: bool,
    pub(super) item: u32,
    pub(super) goal: Goal,
    pub(super) rank: u32,
    pub(super) shape: Rc<Shape>,
    /// The site that it enters instead of going straight to its destination.
    pub(super) via: Option<u32>,
    /// How many sites enter this one.
    pub(super) users: u32,
    /// The number of its literal.
    pub(super) literal: u32,
}

impl<'a> SiteState<'a> {
    fn new(origin: &'a SiteData, data: &SiteData, (rank, shape): (u32, Rc<Shape>)) -> Self {
        let (is_stub, SiteData { item, goal, .. }) = (data.inst == ADDED_JUMP, *data);
        Self { origin, is_stub, item, goal, rank, shape, via: None, users: 0, literal: 0 }
    }

    /// What its forms are made from.
    #[inline]
    pub(super) fn data(&self) -> SiteData {
        if self.is_stub { stub(self.origin, self.item, self.goal) } else { *self.origin }
    }

    /// Whether it is in the code, as all are but the stubs that nothing enters.
    pub(super) fn is_placed(&self) -> bool {
        !self.is_stub || self.users > 0
    }
}

/// A jump for `branch` to hop through.
pub(super) fn stub(branch: &SiteData, item: u32, goal: Goal) -> SiteData {
    SiteData { item, inst: ADDED_JUMP, slot: None, goal, probability: 1.0, ..*branch }
}

/// What keeps control out of a pool.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Shelter {
    /// It follows a barrier.
    Barrier,
    /// A jump leads around it.
    Jump,
    /// It lies between a jump and its table, within this site.
    Table(u32),
}

/// A pool in its place.
pub(super) struct Island {
    /// The position in the order of the item that it stands before or within.
    pub(super) position: usize,
    pub(super) shelter: Shelter,
    /// The bytes before it, which put it within reach of a load that comes just before.
    pub(super) gap: i64,
    pub(super) literals: Range<usize>,
}

impl<'a> Plan<'a> {
    /// Gives each site its first form, or the first that gets there if its constant is a value that
    /// is not local.
    pub(super) fn new(
        forms: &mut Forms<'_>,
        unit: &'a Unit<'a>,
        is_local: &[bool],
    ) -> Result<Self, EmitError> {
        let code = &*unit.code;
        let mut plan = Self {
            unit,
            code,
            stubs: Vec::new(),
            sites: Vec::with_capacity(code.sites.len()),
            order: (0..code.items.len() as u32).collect(),
            addresses: vec![0; code.items.len()],
            calls: Vec::new(),
            start: 0,
            islands: Vec::new(),
            literals: Vec::new(),
        };
        for (data, index) in code.sites.iter().zip(0..) {
            let value = match data.goal {
                Goal::Constant(id) => Some(unit.constants[id.index()]),
                _ => None,
            };
            let is_elsewhere = value.is_some_and(|value| !is_local[value as usize]);
            plan.add_site(forms, data, data, |shape| !is_elsewhere || shape.destination.is_none())?;
            let is_direct = plan.sites[index as usize].shape.destination.is_some();
            plan.calls.extend(value.filter(|_| is_direct).map(|value| (index, value)));
        }
        Ok(plan)
    }

    /// Adds a site with its first form that `suits`.
    pub(super) fn add_site(
        &mut self,
        forms: &mut Forms<'_>,
        origin: &'a SiteData,
        data: &SiteData,
        suits: impl Fn(&Shape) -> bool,
    ) -> Result<(), EmitError> {
        let form =
            self.first_form(forms, data, 0, suits).ok_or_else(|| self.no_form(forms, data))?;
        self.sites.push(SiteState::new(origin, data, form));
        Ok(())
    }

    /// The first form from `rank` on that `suits`.
    pub(super) fn first_form(
        &self,
        forms: &mut Forms<'_>,
        data: &SiteData,
        rank: u32,
        suits: impl Fn(&Shape) -> bool,
    ) -> Option<(u32, Rc<Shape>)> {
        for rank in rank.. {
            let shape = forms.shape(self.code, data, rank)?;
            if suits(&shape) {
                return Some((rank, forms.share(shape)));
            }
        }
        None
    }

    pub(super) fn no_form(&self, forms: &Forms<'_>, data: &SiteData) -> EmitError {
        let code = self.code;
        let opcode = forms.machine.row(forms.inst(code, data).opcode()).name();
        EmitError::NoForm { function: code.symbol(), opcode }
    }

    #[inline]
    pub(super) fn item(&self, index: usize) -> &Item {
        self.code.items.get(index).unwrap_or_else(|| &self.stubs[index - self.code.items.len()])
    }

    #[inline]
    pub(super) fn address_of(&self, site: &SiteState<'_>) -> i64 {
        self.addresses[site.item as usize]
    }

    /// The size of an item at `address`.
    #[inline]
    pub(super) fn size_at(&self, item: &Item, address: i64) -> i64 {
        match item.content {
            Content::Plain { size, .. } => size.into(),
            Content::Site(site) => self.sites[site as usize].shape.size_at(address),
        }
    }

    /// The first address from `address` on at which the function may start.
    pub(super) fn aligned(&self, address: i64) -> i64 {
        align(address, self.unit.alignment.into())
    }

    /// Gives the items addresses as if there were no pools, and returns the end.
    pub(super) fn estimate(&mut self, start: i64) -> i64 {
        self.start = self.aligned(start);
        let mut address = self.start;
        for index in 0..self.addresses.len() {
            self.addresses[index] = address;
            address += self.size_at(self.item(index), address);
        }
        address
    }
}

/// Rounds up to a multiple of a power of two.
#[inline]
pub(super) fn align(address: i64, alignment: i64) -> i64 {
    (address + alignment - 1) & -alignment
}
