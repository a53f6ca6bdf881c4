//! Mends the branches and calls that do not reach.
//!
//! A branch that misses first tries to *hop*: to enter a near site that leads to the same place.
//! Where that keeps a likely path free of taken branches, a stub is added after a barrier for it to
//! hop through. Otherwise it takes a longer form. Only a site that nothing enters may start to hop,
//! so hops never form a cycle.

use std::collections::BTreeSet;

use super::EmitError;
use super::plan::{Plan, SiteState, stub};
use super::shape::Forms;
use super::sweep::Cursor;
use crate::code::{Content, Goal, Item};

/// The rounds in which branches may hop. After them, forms only grow.
const HOPPING_ROUNDS: u32 = 10;

/// The rounds in which only the forms that really miss grow. A margin undoes most hops at once.
const EXACT_ROUNDS: u32 = 14;

/// Once a function's branches have missed this often, the rounds above are cut short. So many
/// stubs push one another out of reach, and the search for them would take most of the time.
const MOST_MISSES: usize = 20_000;

/// How many sites on either side of a branch are tried for a hop.
const HOP_TRIES: usize = 4;

/// By how many bytes a form must reach in this round to be kept.
fn margin(round: u32) -> i64 {
    round.checked_sub(EXACT_ROUNDS).map_or(0, |late| 4 << late.min(40))
}

/// The sites that can be entered: where each leads, the address of its entry, and its index.
type Entries = BTreeSet<(u32, i64, u32)>;

/// A place for stubs.
struct Barrier {
    /// The address of the next stub.
    end: i64,
    /// The position in the order of the item that the stubs follow.
    position: usize,
    stubs: Vec<u32>,
}

impl<'a> Plan<'a> {
    /// Lays out the function from `cursor` on, until every branch within it reaches.
    pub(super) fn settle(
        &mut self,
        forms: &mut Forms<'_>,
        cursor: &mut Cursor,
        ahead: Option<i64>,
    ) -> Result<(), EmitError> {
        let start = cursor.clone();
        let (mut round, mut misses) = (0, 0);
        loop {
            self.sweep(forms, cursor, ahead);
            let missing = self.sites.iter().filter(|site| !self.reaches(site, 0)).count();
            if missing == 0 {
                return Ok(());
            }
            misses += missing;
            if misses > MOST_MISSES {
                round = round.max(EXACT_ROUNDS);
            }
            self.mend(forms, round)?;
            cursor.clone_from(&start);
            round += 1;
        }
    }

    /// The lowest and the highest address within the function that a site must reach.
    #[inline]
    fn extent(&self, site: &SiteState<'a>) -> Option<(i64, i64)> {
        let address = |item: &u32| self.addresses[*item as usize];
        match site.goal {
            Goal::Item { to, .. } => Some((address(&to), address(&to))),
            Goal::Table(table) => {
                let table = &self.code.tables[table as usize];
                table.iter().map(address).min().zip(table.iter().map(address).max())
            }
            Goal::Nothing | Goal::Constant(_) => None,
        }
    }

    #[inline]
    fn reaches(&self, site: &SiteState<'a>, margin: i64) -> bool {
        let extent = match site.via {
            Some(via) => match self.entry_address(via) {
                Some(address) => Some((address, address)),
                None => return false,
            },
            None => self.extent(site),
        };
        extent.is_none_or(|extent| site.shape.reaches(self.address_of(site), extent, margin))
    }

    fn entry_address(&self, site: u32) -> Option<i64> {
        let site = &self.sites[site as usize];
        site.shape.entry.map(|entry| self.address_of(site) + i64::from(entry.offset))
    }

    fn mend(&mut self, forms: &mut Forms<'_>, round: u32) -> Result<(), EmitError> {
        let margin = margin(round);
        let mut missed: Vec<u32> = (0..self.sites.len() as u32)
            .filter(|&index| {
                let site = &self.sites[index as usize];
                site.is_placed() && !self.reaches(site, margin)
            })
            .collect();
        // Those nearest to their destination come first, so that the others can hop through them.
        missed.sort_by_cached_key(|&index| {
            let site = &self.sites[index as usize];
            self.extent(site).map(|(to, _)| to.abs_diff(self.address_of(site)))
        });
        let may_hop = round < HOPPING_ROUNDS;
        let mut entries = if may_hop { self.entries(&missed) } else { Entries::new() };
        let mut barriers =
            if may_hop && !self.code.is_small { self.barriers() } else { Vec::new() };
        for index in missed {
            if let Some(via) = self.sites[index as usize].via.take() {
                self.sites[via as usize].users -= 1;
            }
            let site = self.sites[index as usize].clone();
            if !self.reaches(&site, margin) {
                let mut via = None;
                if may_hop && self.wants_to_hop(&site) {
                    via = self.near_entry(forms, &site, &entries);
                    if via.is_none() && site.data().probability < 1.0 {
                        via = self.add_stub(forms, &site, &mut barriers)?;
                        entries.extend(via.and_then(|stub| self.as_entry(stub)));
                    }
                }
                match via {
                    Some(via) => self.sites[via as usize].users += 1,
                    None => self.widen(forms, index as usize, self.extent(&site), margin)?,
                }
                self.sites[index as usize].via = via;
            }
            entries.extend(self.as_entry(index));
        }
        self.reorder(&barriers);
        Ok(())
    }

    /// A hop costs a taken branch more when it is made. A long conditional form costs one when the
    /// branch is *not* taken.
    fn wants_to_hop(&self, site: &SiteState<'a>) -> bool {
        site.users == 0
            && matches!(site.goal, Goal::Item { .. })
            && (self.code.is_small || site.data().probability <= 0.5)
    }

    fn as_entry(&self, index: u32) -> Option<(u32, i64, u32)> {
        let Goal::Item { meant, .. } = self.sites[index as usize].goal else { return None };
        Some((meant, self.entry_address(index)?, index))
    }

    /// The sound sites that lead where any of `missed` does.
    fn entries(&self, missed: &[u32]) -> Entries {
        let mut is_wanted = vec![false; self.addresses.len()];
        let mut is_sound = vec![true; self.sites.len()];
        for &index in missed {
            is_sound[index as usize] = false;
            if let Goal::Item { to, .. } = self.sites[index as usize].goal {
                is_wanted[to as usize] = true;
            }
        }
        (self.sites.iter().zip(0..))
            .filter(|&(site, index)| is_sound[index as usize] && site.is_placed())
            .filter_map(|(_, index)| self.as_entry(index))
            .filter(|entry| is_wanted[entry.0 as usize])
            .collect()
    }

    fn near_entry(
        &self,
        forms: &Forms<'_>,
        site: &SiteState<'a>,
        entries: &Entries,
    ) -> Option<u32> {
        let Goal::Item { to, .. } = site.goal else { return None };
        let (code, here) = (self.code, self.address_of(site));
        let before = entries.range((to, i64::MIN, 0)..(to, here, 0)).rev().take(HOP_TRIES);
        let after = entries.range((to, here, 0)..(to, i64::MAX, 0)).take(HOP_TRIES);
        let suits = |&&(_, address, index): &&(u32, i64, u32)| {
            let other = &self.sites[index as usize];
            let is_conditional = other.shape.entry.is_some_and(|entry| entry.is_conditional);
            let tests_the_same = || {
                !site.origin.slot_changes_condition
                    && forms.inst(code, &site.data()) == forms.inst(code, &other.data())
            };
            site.shape.can_hop(here, address)
                && (!is_conditional || tests_the_same())
                && (other.via.is_none() || code.is_small)
        };
        let nearest = before.chain(after).filter(suits).min_by_key(|entry| entry.1.abs_diff(here));
        nearest.map(|entry| entry.2)
    }

    fn barriers(&self) -> Vec<Barrier> {
        let mut barriers = Vec::<Barrier>::new();
        for (position, &index) in self.order.iter().enumerate() {
            let (item, address) = (self.item(index as usize), self.addresses[index as usize]);
            if item.is_barrier {
                let end = address + self.size_at(item, address);
                barriers.push(Barrier { end, position, stubs: Vec::new() });
            }
        }
        barriers
    }

    /// Adds a jump to the destination of `site` after the nearest barrier, if that is in reach.
    fn add_stub(
        &mut self,
        forms: &mut Forms<'_>,
        site: &SiteState<'a>,
        barriers: &mut [Barrier],
    ) -> Result<Option<u32>, EmitError> {
        let Goal::Item { to, .. } = site.goal else { return Ok(None) };
        let here = self.address_of(site);
        let next = barriers.partition_point(|barrier| barrier.end <= here);
        let around = next.saturating_sub(1)..barriers.len().min(next + 1);
        let nearest = (barriers[around].iter_mut())
            .filter(|barrier| site.shape.can_hop(here, barrier.end))
            .min_by_key(|barrier| barrier.end.abs_diff(here));
        let Some(barrier) = nearest else { return Ok(None) };

        let (item, index) = (self.addresses.len() as u32, self.sites.len() as u32);
        let data = stub(site.origin, item, Goal::Item { to, meant: to });
        let destination = self.addresses[to as usize];
        self.add_site(forms, site.origin, &data, |shape| {
            shape.reaches(barrier.end, (destination, destination), 0)
        })?;
        self.stubs.push(Item { content: Content::Site(index), frequency: 0.0, is_barrier: true });
        self.addresses.push(barrier.end);
        barrier.stubs.push(item);
        barrier.end += self.sites[index as usize].shape.max_size();
        Ok(Some(index))
    }

    /// Puts the new stubs into the order, and drops those that nothing enters any more.
    fn reorder(&mut self, barriers: &[Barrier]) {
        if self.stubs.is_empty() {
            return;
        }
        let mut barriers = barriers.iter().peekable();
        let mut order = Vec::with_capacity(self.addresses.len());
        for (position, &index) in self.order.iter().enumerate() {
            order.push(index);
            order.extend(
                barriers.next_if(|it| it.position == position).iter().flat_map(|it| &it.stubs),
            );
        }
        order.retain(|&index| {
            let Content::Site(site) = self.item(index as usize).content else { return true };
            let site = &mut self.sites[site as usize];
            if !site.is_placed() {
                site.goal = Goal::Nothing;
            }
            site.is_placed()
        });
        self.order = order;
    }

    /// Gives a site its next form that reaches `extent`, with the margin if it can.
    fn widen(
        &mut self,
        forms: &mut Forms<'_>,
        index: usize,
        extent: Option<(i64, i64)>,
        margin: i64,
    ) -> Result<(), EmitError> {
        let (data, rank) = (self.sites[index].data(), self.sites[index].rank);
        let here = self.address_of(&self.sites[index]);
        let with = |forms: &mut Forms<'_>, margin| {
            self.first_form(forms, &data, rank, |shape| {
                extent.is_none_or(|extent| shape.reaches(here, extent, margin))
            })
        };
        let found = with(forms, margin).or_else(|| with(forms, 0));
        (self.sites[index].rank, self.sites[index].shape) =
            found.ok_or_else(|| self.no_form(forms, &data))?;
        Ok(())
    }

    /// Whether every call reaches its callee, given the address that each local value is.
    pub(super) fn calls_reach(&self, starts: &[i64]) -> bool {
        self.calls.iter().all(|&(site, value)| self.call_reaches(site, starts[value as usize], 0))
    }

    pub(super) fn widen_calls(
        &mut self,
        forms: &mut Forms<'_>,
        starts: &[i64],
        margin: i64,
    ) -> Result<(), EmitError> {
        let mut calls = std::mem::take(&mut self.calls);
        for &(site, value) in &calls {
            let start = starts[value as usize];
            if !self.call_reaches(site, start, margin) {
                self.widen(forms, site as usize, Some((start, start)), margin)?;
            }
        }
        calls.retain(|&(site, _)| self.sites[site as usize].shape.destination.is_some());
        self.calls = calls;
        Ok(())
    }

    #[inline]
    fn call_reaches(&self, site: u32, callee: i64, margin: i64) -> bool {
        let site = &self.sites[site as usize];
        site.shape.reaches(self.address_of(site), (callee, callee), margin)
    }
}
