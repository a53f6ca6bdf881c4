//! The literals that wait for a place, and the last address at which they can all still get one.
//!
//! A pool holds its narrow literals first, since their loads have the shortest reach, and those of
//! one width in the order of their first use.

use smallvec::SmallVec;
use tombolo_mc::{Modifier, Width};

const WIDTHS: [Width; 4] = [Width::Bits8, Width::Bits16, Width::Bits32, Width::Bits64];

/// The most literals of one width that wait at once, which bounds the search for an equal one.
const MAX_WAITING: usize = 256;

/// A deadline that is never reached, and to which sizes can still be added.
pub(super) const NEVER: i64 = i64::MAX / 4;

/// What a literal holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Contents {
    /// The number of a value in the section.
    pub(super) value: u32,
    pub(super) modifier: Option<Modifier>,
    /// If the modifier gives a distance: the address that it is measured from.
    pub(super) origin: Option<u32>,
}

/// One entry of a pool.
#[derive(Clone, Copy)]
pub(super) struct Literal {
    pub(super) contents: Contents,
    /// Where it lies, once it is placed.
    pub(super) address: u32,
    pub(super) width: Width,
    /// Its own number in the section.
    pub(super) number: u32,
    /// The highest address that all its loads reach.
    limit: i64,
}

#[derive(Clone)]
pub(super) struct Pool {
    /// By width.
    waiting: [SmallVec<[Literal; 8]>; 4],
    /// By width: the highest address for the first of them.
    latest: [i64; 4],
    /// The highest address at which the pool can start.
    pub(super) deadline: i64,
    /// The lowest.
    pub(super) earliest: i64,
    /// How many literals the section has so far.
    count: u32,
}

impl Default for Pool {
    fn default() -> Self {
        Self {
            waiting: Default::default(),
            latest: [NEVER; 4],
            deadline: NEVER,
            earliest: 0,
            count: 0,
        }
    }
}

impl Pool {
    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.deadline == NEVER
    }

    /// The number of a literal within `span`, unless the pool could then not wait until `start`.
    pub(super) fn request(
        &mut self,
        contents: Contents,
        width: Width,
        (lowest, limit): (i64, i64),
        start: i64,
    ) -> Option<u32> {
        let class = width.bytes().ilog2() as usize;
        let waiting = &self.waiting[class];
        let index = waiting
            .iter()
            .position(|literal| literal.contents == contents)
            .unwrap_or(waiting.len());
        let mut latest = self.latest;
        latest[class] = latest[class].min(limit - (index * width.bytes()) as i64);
        let mut counts = self.counts();
        counts[class] = counts[class].max(index + 1);
        let deadline = deadline(latest, counts);
        if !self.is_empty() && (deadline < start || index == MAX_WAITING) {
            return None;
        }
        (self.latest, self.deadline, self.earliest) = (latest, deadline, self.earliest.max(lowest));
        let waiting = &mut self.waiting[class];
        if index == waiting.len() {
            waiting.push(Literal { contents, address: 0, width, number: self.count, limit });
            self.count += 1;
        }
        waiting[index].limit = waiting[index].limit.min(limit);
        Some(waiting[index].number)
    }

    /// Moves to `placed` the literals that might not reach a pool that starts at `until`.
    pub(super) fn take_due(&mut self, until: i64, placed: &mut Vec<Literal>) {
        let cutoff = until + self.max_size();
        for (waiting, latest) in self.waiting.iter_mut().zip(&mut self.latest) {
            let due = waiting.iter().rposition(|literal| literal.limit < cutoff);
            placed.extend(waiting.drain(..due.map_or(0, |last| last + 1)));
            let starts = waiting.iter().enumerate();
            *latest =
                (starts.map(|(index, it)| it.limit - (index * it.width.bytes()) as i64).min())
                    .unwrap_or(NEVER);
        }
        self.deadline = deadline(self.latest, self.counts());
    }

    /// At most how many bytes the waiting literals take, with padding.
    pub(super) fn max_size(&self) -> i64 {
        let sizes = self.counts().into_iter().zip(WIDTHS).filter(|&(count, _)| count > 0);
        sizes.map(|(count, width)| ((count + 2) * width.bytes()) as i64).sum()
    }

    fn counts(&self) -> [usize; 4] {
        self.waiting.each_ref().map(SmallVec::len)
    }
}

fn deadline(latest: [i64; 4], counts: [usize; 4]) -> i64 {
    let (mut deadline, mut before) = (NEVER, 0);
    for class in (0..4).filter(|&class| counts[class] > 0) {
        let bytes = 1 << class;
        before += bytes - 1;
        deadline = deadline.min(latest[class] - before);
        before += bytes * counts[class] as i64;
    }
    deadline
}
