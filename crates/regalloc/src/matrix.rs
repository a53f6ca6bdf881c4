//! Which register units are taken at which points: one bit for each, 64 points to a word.
//!
//! The words of all units for the same points are neighbours, so one short loop tells which
//! registers of a class are free over a range.

use std::ops::Range;

use tombolo_mir::{Function, Machine, VReg};
use tombolo_target::{ClassId, Reg, RegSet};

use crate::piece::PieceId;
use crate::points::{Point, Points};

/// A set of a class's [members](Class::members), one bit for each.
pub(crate) type Members = u64;

pub(crate) fn each(members: Members) -> impl Iterator<Item = usize> {
    let rest = std::iter::successors(Some(members), |rest| Some(rest & rest.wrapping_sub(1)));
    rest.take_while(|&rest| rest != 0).map(|rest| rest.trailing_zeros() as usize)
}

/// The registers of a class that the function may use, in allocation order.
#[derive(Clone, Default)]
pub(crate) struct Class {
    pub(crate) name: &'static str,
    pub(crate) members: Vec<(Reg, RegSet)>,
    pub(crate) all: Members,
    /// The members that the prologue would have to save, as nothing uses them yet.
    pub(crate) unsaved: Members,
    /// The first unit of each member.
    first_units: Vec<u8>,
    /// Each further unit, with its member's bit.
    further_units: Vec<(u8, u8)>,
}

impl Class {
    pub(crate) fn position(&self, reg: Reg) -> Option<usize> {
        self.members.iter().position(|member| member.0 == reg)
    }

    /// Those of `candidates` whose units have none of `bits` in `row`.
    #[inline]
    fn untouched(&self, candidates: Members, row: &[u64], bits: u64) -> Members {
        let is_touched = |unit: u8| Members::from(row[usize::from(unit)] & bits != 0);
        let (mut touched, mut rest) = (0, candidates);
        while rest != 0 {
            let member = rest.trailing_zeros();
            touched |= is_touched(self.first_units[member as usize]) << member;
            rest &= rest - 1;
        }
        for &(unit, member) in &self.further_units {
            touched |= is_touched(unit) << member;
        }
        candidates & !touched
    }
}

/// A piece's points in one word of one unit.
#[derive(Clone, Copy)]
struct Tenant {
    bits: u64,
    piece: PieceId,
    next: u32,
}

const NO_TENANT: u32 = u32::MAX;

pub(crate) struct Matrix {
    classes: Vec<Class>,
    allocatable: RegSet,
    /// How many units a row has.
    width: usize,
    /// Taken by a piece or reserved.
    taken: Vec<u64>,
    /// Reserved for a fixed operand, or clobbered.
    reserved: Vec<u64>,
    first_tenant: Vec<u32>,
    tenants: Vec<Tenant>,
}

/// The words that a range touches, each with the range's bits in it.
#[inline]
fn words(range: Range<Point>) -> impl Iterator<Item = (usize, u64)> {
    let (start, end) = (range.start as usize, range.end as usize);
    let touched = if start < end { start / 64..end.div_ceil(64) } else { 0..0 };
    touched.map(move |word| {
        let (low, high) = (start.saturating_sub(word * 64), (end - word * 64).min(64));
        (word, (u64::MAX >> (64 - high)) & (u64::MAX << low))
    })
}

impl Matrix {
    pub(crate) fn new(machine: &Machine, function: &Function, points: &Points) -> Self {
        let mut classes = vec![Class::default(); machine.classes().len()];
        let (mut allocatable, reserved) = (RegSet::EMPTY, machine.reserved(function));
        for id in (0..function.vreg_count()).map(|index| function.class(VReg::new(index))) {
            let class = &mut classes[id.index()];
            if !class.name.is_empty() {
                continue;
            }
            class.name = machine.class(id).name();
            let members = machine.class(id).members().iter().map(|&reg| (reg, machine.units(reg)));
            class.members =
                members.filter(|(_, units)| !units.intersects(reserved)).take(64).collect();
            for (index, &(_, units)) in class.members.iter().enumerate() {
                class.all |= 1 << index;
                class.unsaved |=
                    Members::from(units.intersects(machine.callee_saved(function))) << index;
                let mut own = units.iter().map(|unit| unit as u8);
                class.first_units.push(own.next().expect("a register has a unit"));
                class.further_units.extend(own.map(|unit| (unit, index as u8)));
                allocatable |= units;
            }
        }
        let width = allocatable.iter().last().map_or(0, |unit| unit + 1);
        let size = width * (points.count() as usize).div_ceil(64);
        let (taken, first_tenant) = (vec![0; size], vec![NO_TENANT; size]);
        Self {
            classes,
            allocatable,
            width,
            reserved: taken.clone(),
            taken,
            first_tenant,
            tenants: Vec::with_capacity(function.vreg_count()),
        }
    }

    #[inline]
    pub(crate) fn class(&self, class: ClassId) -> &Class {
        &self.classes[class.index()]
    }

    /// Reserves units at one point, or withdraws that.
    #[inline]
    pub(crate) fn set_reserved(&mut self, units: RegSet, point: Point, is_reserved: bool) {
        let (row, bit) = (point as usize / 64 * self.width, 1 << (point % 64));
        for unit in units & self.allocatable {
            for word in [&mut self.taken[row + unit], &mut self.reserved[row + unit]] {
                *word = if is_reserved { *word | bit } else { *word & !bit };
            }
        }
    }

    /// Those of `candidates` that are free throughout `range`.
    #[inline]
    pub(crate) fn free(
        &self,
        class: ClassId,
        range: Range<Point>,
        mut candidates: Members,
    ) -> Members {
        for (word, bits) in words(range) {
            if candidates == 0 {
                break;
            }
            let row = &self.taken[word * self.width..][..self.width];
            candidates = self.class(class).untouched(candidates, row, bits);
        }
        candidates
    }

    /// The members of a class that are not reserved at `point`.
    pub(crate) fn unreserved(&self, class: ClassId, point: Point) -> Members {
        let (class, row) = (self.class(class), point as usize / 64 * self.width);
        class.untouched(class.all, &self.reserved[row..][..self.width], 1 << (point % 64))
    }

    /// Shows `visit` the pieces that hold `units` in `range`, some more than once, for as long as it
    /// returns true. Returns false if it did not, or if a reservation is in the way.
    pub(crate) fn visit_tenants(
        &self,
        units: RegSet,
        range: Range<Point>,
        mut visit: impl FnMut(PieceId) -> bool,
    ) -> bool {
        for unit in units {
            for (word, bits) in words(range.clone()) {
                let cell = word * self.width + unit;
                if self.reserved[cell] & bits != 0 {
                    return false;
                }
                let mut next =
                    if self.taken[cell] & bits != 0 { self.first_tenant[cell] } else { NO_TENANT };
                while let Some(tenant) = self.tenants.get(next as usize) {
                    if tenant.bits & bits != 0 && !visit(tenant.piece) {
                        return false;
                    }
                    next = tenant.next;
                }
            }
        }
        true
    }

    pub(crate) fn occupy(&mut self, units: RegSet, range: Range<Point>, piece: PieceId) {
        for unit in units {
            for (word, bits) in words(range.clone()) {
                let cell = word * self.width + unit;
                self.taken[cell] |= bits;
                let next = self.first_tenant[cell];
                match self.tenants.get_mut(next as usize) {
                    Some(tenant) if tenant.piece == piece => tenant.bits |= bits,
                    _ => {
                        self.first_tenant[cell] = self.tenants.len() as u32;
                        self.tenants.push(Tenant { bits, piece, next });
                    }
                }
            }
        }
    }

    pub(crate) fn vacate(&mut self, units: RegSet, range: Range<Point>, piece: PieceId) {
        for unit in units {
            for (word, bits) in words(range.clone()) {
                let cell = word * self.width + unit;
                self.taken[cell] = self.taken[cell] & !bits | self.reserved[cell];
                let (mut previous, mut current) = (NO_TENANT, self.first_tenant[cell]);
                while let Some(&tenant) = self.tenants.get(current as usize) {
                    match self.tenants.get_mut(previous as usize) {
                        _ if tenant.piece != piece => previous = current,
                        Some(previous) => previous.next = tenant.next,
                        None => self.first_tenant[cell] = tenant.next,
                    }
                    current = tenant.next;
                }
            }
        }
    }

    /// Notes that the prologue saves `units`, so that using them again costs nothing.
    pub(crate) fn mark_saved(&mut self, units: RegSet) {
        for class in &mut self.classes {
            for index in each(class.unsaved).filter(|&index| units.contains(class.members[index].1))
            {
                class.unsaved &= !(1 << index);
            }
        }
    }
}
