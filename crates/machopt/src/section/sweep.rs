//! Gives a function's items their addresses, and places its pools anew, for fixed forms.
//!
//! A literal waits as long as it can, so that more loads share it. It is placed after the last
//! barrier that it reaches. If there is none, a jump leads around the pool: before a loop rather
//! than within it, or else as late as possible.

use std::rc::Rc;

use super::plan::{Island, Plan, Shelter, align};
use super::pool::{Contents, NEVER, Pool};
use super::shape::Forms;
use crate::code::{Content, Goal, Item};

/// A literal that falls due within this many bytes more joins a pool that is placed anyway.
const SOON: i64 = 128;

/// How much more often code must run than what precedes it, to be worth keeping pools out of.
const HOTTER: f32 = 2.0;

/// How far a section has been laid out.
#[derive(Clone, Default)]
pub(super) struct Cursor {
    address: i64,
    pool: Pool,
}

impl Plan<'_> {
    /// At most how far the first barrier lies from the end of the previous function.
    pub(super) fn first_stretch(&self) -> i64 {
        let mut size = i64::from(self.unit.alignment) - 1;
        for item in self.order.iter().map(|&index| self.item(index as usize)) {
            size += self.pressure(item);
            if item.is_barrier {
                break;
            }
        }
        size
    }

    /// At most how much nearer an item brings the deadline of the literals that wait before it.
    #[inline]
    fn pressure(&self, item: &Item) -> i64 {
        match item.content {
            Content::Plain { size, .. } => size.into(),
            Content::Site(site) => {
                let shape = &self.sites[site as usize].shape;
                // A narrow literal goes in front of the wider ones.
                let width = shape.literal.map_or(0, |(_, width)| width.bytes() as i64);
                shape.max_size() + if width < 4 { width } else { 0 }
            }
        }
    }

    /// `ahead` is the first stretch of the next function, if there is one.
    pub(super) fn sweep(&mut self, forms: &Forms<'_>, cursor: &mut Cursor, ahead: Option<i64>) {
        for island in self.islands.drain(..) {
            if let Shelter::Table(site) = island.shelter {
                Rc::make_mut(&mut self.sites[site as usize].shape).inner_pool = 0;
            }
        }
        self.literals.clear();
        self.start = self.aligned(cursor.address);
        cursor.address = self.start;
        let mut after_barrier = false;
        for position in 0..self.order.len() {
            let index = self.order[position] as usize;
            if !cursor.pool.is_empty() && position > 0 {
                if after_barrier {
                    let stretch = self.stretch(position, cursor, 0.0);
                    self.place_due(forms, cursor, position, stretch);
                } else if self.enters_long_loop(forms, cursor, position) {
                    self.place(forms, cursor, position, Shelter::Jump, NEVER);
                }
            }
            while !self.admit(forms, cursor, index) {
                if after_barrier {
                    self.place(forms, cursor, position, Shelter::Barrier, NEVER);
                } else if !self.place_within(forms, cursor, position) {
                    self.place(forms, cursor, position, Shelter::Jump, NEVER);
                }
            }
            self.addresses[index] = cursor.address;
            cursor.address += self.size_at(self.item(index), cursor.address);
            after_barrier = self.item(index).is_barrier;
        }
        self.place_due(forms, cursor, self.order.len(), ahead.unwrap_or(NEVER));
    }

    /// The pressure of the items from `position` up to the next barrier, or to the next one that
    /// runs no more often than `frequency`. Counting stops once it passes the pool's deadline.
    fn stretch(&self, position: usize, cursor: &Cursor, frequency: f32) -> i64 {
        let mut size = 0;
        for item in self.order[position..].iter().map(|&index| self.item(index as usize)) {
            if item.frequency < frequency {
                break;
            }
            size += self.pressure(item);
            if item.is_barrier {
                break;
            } else if cursor.address + size > cursor.pool.deadline + 8 * SOON {
                return NEVER;
            }
        }
        size
    }

    /// Whether much hotter code starts at `position`, within which the pool would fall due.
    #[inline]
    fn enters_long_loop(&self, forms: &Forms<'_>, cursor: &Cursor, position: usize) -> bool {
        let frequency = |position: usize| self.item(self.order[position] as usize).frequency;
        let hot = HOTTER * frequency(position - 1);
        frequency(position) > hot
            && !self.code.is_small
            && cursor.address + self.stretch(position, cursor, hot) + forms.jump_size
                > cursor.pool.deadline
    }

    /// Requests an item's literal. Fails if the pool cannot wait until after the item.
    #[inline]
    fn admit(&mut self, forms: &Forms<'_>, cursor: &mut Cursor, index: usize) -> bool {
        let item = self.item(index);
        let start = cursor.address + self.size_at(item, cursor.address) + forms.jump_size;
        if let Content::Site(site) = item.content
            && let site = &mut self.sites[site as usize]
            && let (Some((field, width)), Goal::Constant(id)) = (site.shape.literal, site.goal)
        {
            let span = site.shape.span(field, cursor.address);
            let contents = Contents {
                value: self.unit.constants[id.index()],
                modifier: site.shape.modifier,
                origin: site.shape.origin.map(|offset| cursor.address as u32 + u32::from(offset)),
            };
            let number = cursor.pool.request(contents, width, span, start);
            site.literal = number.unwrap_or(0);
            return number.is_some();
        }
        start <= cursor.pool.deadline
    }

    /// After a barrier: places the literals that cannot wait for `stretch` more bytes.
    fn place_due(&mut self, forms: &Forms<'_>, cursor: &mut Cursor, position: usize, stretch: i64) {
        let until = cursor.address + stretch + forms.jump_size;
        if !cursor.pool.is_empty() && until > cursor.pool.deadline {
            self.place(forms, cursor, position, Shelter::Barrier, until + SOON);
        }
    }

    /// Places the pool between the item at `position` and its table, if it has one and they fit.
    fn place_within(&mut self, forms: &Forms<'_>, cursor: &mut Cursor, position: usize) -> bool {
        let (item, start) = (self.item(self.order[position] as usize), cursor.address);
        let (Content::Site(site), true) = (&item.content, item.is_barrier) else { return false };
        let (site, shape) = (*site, &self.sites[*site as usize].shape);
        let offset =
            shape.place_for_pool(cursor.pool.max_size()).filter(|_| shape.literal.is_none());
        let Some(offset) = offset.filter(|offset| start + offset <= cursor.pool.deadline) else {
            return false;
        };
        cursor.address += offset;
        self.place(forms, cursor, position, Shelter::Table(site), NEVER);
        Rc::make_mut(&mut self.sites[site as usize].shape).inner_pool =
            (cursor.address - start - offset) as u32;
        cursor.address = start;
        true
    }

    /// Places the literals that cannot wait for a pool at `until`.
    fn place(
        &mut self,
        forms: &Forms<'_>,
        cursor: &mut Cursor,
        position: usize,
        shelter: Shelter,
        until: i64,
    ) {
        if shelter == Shelter::Jump {
            cursor.address += forms.jump_size;
        }
        let gap = (cursor.pool.earliest - cursor.address).max(0);
        let first = self.literals.len();
        cursor.pool.take_due(until, &mut self.literals);
        let end =
            self.literals[first..].iter_mut().fold(cursor.address + gap, |address, literal| {
                let bytes = literal.width.bytes() as i64;
                literal.address = align(address, bytes) as u32;
                align(address, bytes) + bytes
            });
        cursor.address = align(end, forms.alignment.into());
        self.islands.push(Island { position, shelter, gap, literals: first..self.literals.len() });
    }
}
