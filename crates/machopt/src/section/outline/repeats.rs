//! Finds the sequences of atoms that are worth a subroutine.
//!
//! Places are grouped by their atom, and each group is split by the atom after, and so on up to
//! `MAX_LENGTH`. Each group gives a candidate for each stretch of the section that one subroutine
//! can serve. The candidates are then taken greedily, and counted again if others took their atoms.

use std::collections::BinaryHeap;
use std::ops::Range;

use tombolo_target::Flags;

use super::super::shape::Forms;
use super::atoms::{Atom, Kind};
use crate::Outlining;

/// The most atoms in a sequence.
const MAX_LENGTH: u32 = 96;

/// A sequence that is outlined.
pub(super) struct Subroutine {
    /// The first atom of each occurrence.
    pub(super) starts: Vec<u32>,
    pub(super) length: u32,
    /// The atom, a barrier, that it is placed after.
    pub(super) host: u32,
}

struct Candidate {
    /// Its part of [`Search::starts`].
    starts: Range<usize>,
    length: u32,
    host: u32,
}

struct Search<'a> {
    atoms: &'a [Atom],
    /// The size of a short call, of a return and of a `nop`.
    unit: i64,
    has_slots: bool,
    reach: u32,
    /// The last atoms of functions, and then all barriers: the better places and the others.
    hosts: [Vec<u32>; 2],
    is_taken: Vec<bool>,
    starts: Vec<u32>,
    candidates: Vec<Candidate>,
    /// The gain and the index of each candidate.
    queue: BinaryHeap<(i64, usize)>,
}

pub(super) fn choose(forms: &Forms<'_>, atoms: &[Atom], outlining: Outlining) -> Vec<Subroutine> {
    let barriers: Vec<u32> =
        (0..atoms.len() as u32).filter(|&it| atoms[it as usize].is_barrier).collect();
    let is_last = |&index: &u32| {
        atoms.get(index as usize + 1).is_none_or(|next| next.unit != atoms[index as usize].unit)
    };
    let mut search = Search {
        atoms,
        unit: forms.alignment.into(),
        has_slots: forms.machine.row(outlining.call).has(Flags::DELAYED),
        // Addresses leave out the long forms of branches and calls.
        reach: (forms.jump_reach - forms.jump_reach / 12) as u32,
        hosts: [barriers.iter().copied().filter(is_last).collect(), barriers],
        is_taken: vec![false; atoms.len()],
        starts: Vec::new(),
        candidates: Vec::new(),
        queue: BinaryHeap::new(),
    };
    search.gather();
    search.take_best()
}

impl Search<'_> {
    fn atom(&self, index: u32) -> &Atom {
        &self.atoms[index as usize]
    }

    fn gather(&mut self) {
        let mut places: Vec<(u32, u32)> =
            (0..self.atoms.len() as u32).map(|start| (0, start)).collect();
        let mut group = Vec::new();
        // Ranges of `places` that start the same `length` atoms.
        let mut work = vec![(0..places.len(), 0)];
        while let Some((range, length)) = work.pop() {
            group.clear();
            group.extend(places[range.clone()].iter().map(|place| place.1));
            let mut count = 0;
            for (index, &start) in group.iter().enumerate() {
                let is_near = |other: Option<&u32>| {
                    let distance =
                        |&other| self.atom(other).address.abs_diff(self.atom(start).address);
                    other.map(distance).is_some_and(|distance| distance < 2 * self.reach)
                };
                if let Some(key) = self.next_key(start, length)
                    && (is_near(group.get(index + 1)) || is_near(group.get(index.wrapping_sub(1))))
                {
                    places[range.start + count] = (key, start);
                    count += 1;
                }
            }
            let longer = &mut places[range.start..range.start + count];
            longer.sort_unstable();
            let mut first = range.start;
            for run in longer.chunk_by(|a, b| a.0 == b.0) {
                if run.len() > 1 {
                    work.push((first..first + run.len(), length + 1));
                }
                first += run.len();
            }
            // If all go on alike with an atom that may be last, the longer sequence is better.
            let is_outdone = count == group.len()
                && longer[0].0 == longer[count - 1].0
                && self.atom(group[0] + length).kind == Kind::Straight
                && self.atom(group[0] + length).allows_call
                && length % 8 != 0;
            if length > 0 && !is_outdone && self.atom(group[0] + length - 1).kind != Kind::Slot {
                self.propose(&group, length);
            }
        }
    }

    /// The key of the atom that can extend the `length` atoms from `start`.
    fn next_key(&self, start: u32, length: u32) -> Option<u32> {
        let next =
            self.atoms.get((start + length) as usize).filter(|atom| atom.kind != Kind::Fixed)?;
        let goes_on =
            |last: &Atom| matches!(last.kind, Kind::Straight | Kind::Slot) && !last.is_barrier;
        (length == 0
            || length < MAX_LENGTH && !next.is_entered && goes_on(self.atom(start + length - 1)))
        .then_some(next.key)
    }

    /// Makes candidates of the occurrences, in order, of one sequence.
    fn propose(&mut self, mut starts: &[u32], length: u32) {
        if length == 1 && self.atom(starts[0]).kind == Kind::Straight {
            return;
        }
        while starts.len() > 1 {
            let Some((host, count)) = self.best_host(starts) else {
                starts = &starts[1..];
                continue;
            };
            let first = self.starts.len();
            self.starts.extend(&starts[..count]);
            let mut candidate = Candidate { starts: first..first + count, length, host };
            let gain = self.count(&mut candidate);
            if gain > 0 {
                self.starts.truncate(candidate.starts.end);
                self.queue.push((gain, self.candidates.len()));
                self.candidates.push(candidate);
                starts = &starts[count..];
            } else {
                self.starts.truncate(first);
                starts = &starts[count.div_ceil(2)..];
            }
        }
    }

    /// A place that the first occurrence and as many more as possible reach, and how many do.
    fn best_host(&self, starts: &[u32]) -> Option<(u32, usize)> {
        let address = |index: u32| self.atom(index).address;
        let served =
            |host: u32| starts.partition_point(|&it| address(it) <= address(host) + self.reach);
        let first = address(starts[0]);
        let choices = self.hosts.iter().filter_map(|hosts| {
            let end = hosts.partition_point(|&host| address(host) <= first + self.reach);
            let count =
                served(*hosts[..end].last().filter(|&&it| address(it) + self.reach >= first)?);
            // The middle leaves most room for the addresses to be wrong.
            let middle = first.midpoint(address(starts[count - 1]));
            let next = hosts[..end].partition_point(|&host| address(host) < middle);
            let around = hosts[next.saturating_sub(1)..end.min(next + 1)].iter().copied();
            let suits = |&host: &u32| served(host) >= count && address(host) + self.reach >= first;
            Some((around.filter(suits).min_by_key(|&host| address(host).abs_diff(middle))?, count))
        });
        // A subroutine within a function lengthens that function's branches.
        choices
            .reduce(|end, within| if within.1 > end.1 + end.1 / 4 { within } else { end })
            .filter(|it| it.1 > 1)
    }

    /// Drops the occurrences that are not to be had, and returns the bytes that the rest save.
    fn count(&mut self, candidate: &mut Candidate) -> i64 {
        let (mut kept, mut free_from, mut saved) = (candidate.starts.start, 0, 0);
        let mut body = 0;
        for index in candidate.starts.clone() {
            let start = self.starts[index] as usize;
            let span = start..start + candidate.length as usize;
            let atoms = &self.atoms[span.clone()];
            let last = &atoms[atoms.len() - 1];
            if start < free_from
                || self.is_taken[span.clone()].contains(&true)
                || last.kind != Kind::Return && !atoms.iter().all(|atom| atom.allows_call)
            {
                continue;
            }
            let before = self.atoms[..start]
                .last()
                .filter(|_| !atoms[0].is_entered && !self.is_taken[start - 1]);
            let had_slot =
                |before: Option<&Atom>| before.is_some_and(|atom| atom.kind == Kind::Slot);
            let inner = atoms.iter().nth_back(1);
            let size: i64 = atoms.iter().map(|atom| i64::from(atom.cost)).sum();
            let nop = |is_needed: bool| if is_needed { self.unit } else { 0 };
            let old = size + nop(last.is_delayed && !had_slot(inner.or(before)));
            let new = self.unit + nop(self.has_slots && !before.is_some_and(|atom| atom.fits_slot));
            if old <= new {
                continue;
            }
            body = body.max(match last.kind {
                Kind::Straight => size + self.unit + nop(self.has_slots && !last.fits_slot),
                _ => size + nop(last.is_delayed && !had_slot(inner)),
            });
            self.starts[kept] = start as u32;
            (kept, free_from, saved) = (kept + 1, span.end, saved + old - new);
        }
        candidate.starts.end = kept;
        saved - body
    }

    fn take_best(mut self) -> Vec<Subroutine> {
        let mut candidates = std::mem::take(&mut self.candidates);
        let mut subroutines = Vec::new();
        while let Some((expected, index)) = self.queue.pop() {
            let candidate = &mut candidates[index];
            match self.count(candidate) {
                ..=0 => {}
                gain if gain < expected => self.queue.push((gain, index)),
                _ => {
                    let (starts, length) =
                        (self.starts[candidate.starts.clone()].to_vec(), candidate.length);
                    for &start in &starts {
                        self.is_taken[start as usize..(start + length) as usize].fill(true);
                    }
                    subroutines.push(Subroutine { starts, length, host: candidate.host });
                }
            }
        }
        subroutines
    }
}
