//! Measures the target's forms: how large each is, and how far it reaches.

use std::hash::{Hash, Hasher};
use std::rc::Rc;

use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use tombolo_mc::{Modifier, Width};
use tombolo_mir::{Inst, Machine, pseudo};
use tombolo_target::{FixupRow, Flags, ImmediateRange, RegSet};

use super::plan::align;
use crate::code::{Goal, SiteData};
use crate::form::Step;
use crate::{Arg, Code, Form, Relaxation, Site, SlotSource};

/// The index of the instruction of a jump that relaxation itself adds.
pub(super) const ADDED_JUMP: u32 = u32::MAX;

/// A PC-relative field of a form, or its table of distances.
#[derive(Clone, Copy)]
pub(super) struct Field {
    row: &'static FixupRow,
    offset: u16,
    /// Whether it lies after the form's padding.
    is_padded: bool,
}

impl PartialEq for Field {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.row, other.row)
            && (self.offset, self.is_padded) == (other.offset, other.is_padded)
    }
}

impl Eq for Field {}

/// Where other branches to the same destination may enter a form.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Entry {
    pub(super) offset: u16,
    pub(super) is_conditional: bool,
}

/// What layout needs to know of a form.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Shape {
    /// The size without padding.
    size: u32,
    /// The offset of the padding, and the alignment that it brings about.
    padding: Option<(u16, u16)>,
    /// How many more bytes its instructions could reach over, at the padding.
    room: u32,
    /// The bytes of a pool that lies there.
    pub(super) inner_pool: u32,
    pub(super) destination: Option<Field>,
    pub(super) literal: Option<(Field, Width)>,
    pub(super) modifier: Option<Modifier>,
    /// If the literal is a distance: the offset that it is measured from, before any padding.
    pub(super) origin: Option<u16>,
    pub(super) entry: Option<Entry>,
}

/// By as few fields as tell most shapes apart.
impl Hash for Shape {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let reach = |field: Field| field.row.reach().max();
        (self.size, self.destination.or(self.literal.map(|it| it.0)).map(reach)).hash(state);
    }
}

impl Shape {
    #[inline]
    fn padding_at(&self, address: i64) -> i64 {
        self.padding.map_or(0, |(offset, to)| {
            let start = address + i64::from(offset);
            align(start + i64::from(self.inner_pool), to.into()) - start
        })
    }

    /// The offset at which the form has room for a pool of `size` bytes between its code and data.
    pub(super) fn place_for_pool(&self, size: i64) -> Option<i64> {
        let (offset, to) = self.padding?;
        (i64::from(offset) + size + i64::from(to) <= self.room.into()).then_some(offset.into())
    }

    #[inline]
    pub(super) fn size_at(&self, address: i64) -> i64 {
        i64::from(self.size) + self.padding_at(address)
    }

    /// The alignment that its data needs.
    pub(super) fn alignment(&self) -> u32 {
        self.padding.map_or(1, |(_, to)| to.into())
    }

    #[inline]
    pub(super) fn max_size(&self) -> i64 {
        i64::from(self.size) + self.padding.map_or(0, |(_, to)| i64::from(to))
    }

    /// The lowest and the highest address that `field` reaches when the form is at `address`.
    #[inline]
    pub(super) fn span(&self, field: Field, address: i64) -> (i64, i64) {
        let padding = if field.is_padded { self.padding_at(address) } else { 0 };
        let base = field.row.base((address + i64::from(field.offset) + padding) as u64) as i64;
        (base + field.row.reach().min(), base + field.row.reach().max())
    }

    /// Whether the form at `address` reaches `entry` even if the code between still grows a little.
    pub(super) fn can_hop(&self, address: i64, entry: i64) -> bool {
        let margin = self.destination.map_or(0, |field| field.row.reach().max() / 20);
        self.reaches(address, (entry, entry), margin)
    }

    /// Whether the form at `address` reaches from `lowest` to `highest` with `margin` to spare.
    #[inline]
    pub(super) fn reaches(&self, address: i64, (lowest, highest): (i64, i64), margin: i64) -> bool {
        self.destination.is_none_or(|field| {
            let (min, max) = self.span(field, address);
            let below = if lowest <= address { margin } else { 0 };
            min <= lowest - below && highest + margin <= max
        })
    }
}

/// Asks the target for forms.
pub(super) struct Forms<'a> {
    pub(super) machine: &'a Machine,
    relaxation: &'a dyn Relaxation,
    /// The form that was last asked for.
    pub(super) form: Form,
    jump: Inst,
    shapes: FxHashSet<Rc<Shape>>,
    pub(super) alignment: u32,
    /// The size of the jump around a pool.
    pub(super) jump_size: i64,
    /// How far that jump reaches, which is taken as the reach of a call when functions are placed.
    pub(super) jump_reach: i64,
}

impl<'a> Forms<'a> {
    pub(super) fn new(machine: &'a Machine, relaxation: &'a dyn Relaxation) -> Self {
        let (jump, alignment) = (Inst::new(pseudo::JUMP, &[]), relaxation.instruction_alignment());
        let mut forms = Self {
            machine,
            relaxation,
            form: Form::default(),
            jump,
            shapes: FxHashSet::default(),
            alignment,
            jump_size: 0,
            jump_reach: 0,
        };
        forms.write_jump();
        let shape = forms.measure(0, 1, false);
        forms.jump_size = shape.max_size();
        forms.jump_reach =
            shape.destination.map_or(i32::MAX.into(), |field| field.row.reach().max());
        forms
    }

    /// Writes the form of the jump around a pool.
    pub(super) fn write_jump(&mut self) {
        let none = RegSet::EMPTY;
        let site = Site {
            inst: &self.jump,
            constant: None,
            slot: None,
            slot_reads: none,
            dead: none,
            is_small: false,
            is_position_independent: false,
        };
        self.form.clear();
        assert!(self.relaxation.form(&site, 0, &mut self.form), "every target can jump");
    }

    /// The instruction of a site.
    pub(super) fn inst<'b>(&'b self, code: &'b Code, site: &SiteData) -> &'b Inst {
        code.insts.get(site.inst as usize).unwrap_or(&self.jump)
    }

    /// Writes a form of a site, if it has one of this rank.
    pub(super) fn write(&mut self, code: &Code, data: &SiteData, rank: u32) -> bool {
        let site = Site {
            inst: code.insts.get(data.inst as usize).unwrap_or(&self.jump),
            constant: match data.goal {
                Goal::Constant(id) => code.constants.get(id.index()),
                _ => None,
            },
            slot: data.slot,
            slot_reads: data.slot_reads,
            dead: data.dead,
            is_small: code.is_small,
            is_position_independent: code.is_position_independent,
        };
        self.form.clear();
        if let Some(assembly) = code.assembly(site.inst) {
            if assembly.alignment > self.alignment {
                self.form.align(assembly.alignment);
            }
            self.form.step(Step::Assembly(assembly.size));
            return rank == 0;
        }
        self.relaxation.form(&site, rank, &mut self.form)
    }

    /// The shape of a site's form, if it has one of this rank.
    pub(super) fn shape(&mut self, code: &Code, site: &SiteData, rank: u32) -> Option<Shape> {
        self.write(code, site, rank).then(|| {
            let slot = site.slot.map(|_| &code.insts[site.inst as usize + 1]);
            let slot_size = slot.map_or(0, |slot| self.machine.row(slot.opcode()).size());
            let destinations = match site.goal {
                Goal::Table(table) => code.tables[table as usize].len() as u32,
                _ => 1,
            };
            self.measure(slot_size, destinations, site.slot == Some(SlotSource::Before))
        })
    }

    /// The one copy of `shape`. A section has many sites and few shapes.
    pub(super) fn share(&mut self, shape: Shape) -> Rc<Shape> {
        self.shapes.get(&shape).cloned().unwrap_or_else(|| {
            let shared = Rc::new(shape);
            self.shapes.insert(Rc::clone(&shared));
            shared
        })
    }

    /// `slot_is_own` says that a branch which enters the form must not run the slot.
    fn measure(&self, slot_size: u32, destinations: u32, slot_is_own: bool) -> Shape {
        let mut shape = Shape::default();
        let mut marks: SmallVec<[(u16, bool); 4]> = SmallVec::new();
        marks.resize(self.form.mark_count.into(), (0, false));
        let (mut first_arg, mut room) = (0, i64::from(u32::MAX));
        let mut origin = None;
        for &step in &self.form.steps {
            let (offset, is_padded) = (shape.size as u16, shape.padding.is_some());
            match step {
                Step::Inst(opcode, end) => {
                    let row = self.machine.row(opcode);
                    for (arg, operand) in self.form.args[first_arg..end].iter().zip(row.operands())
                    {
                        let Some(fixup) = operand.fixup() else { continue };
                        let field = Field { row: self.machine.fixup(fixup), offset, is_padded };
                        match *arg {
                            Arg::Destination => shape.destination = Some(field),
                            Arg::Literal(width) => shape.literal = Some((field, width)),
                            Arg::Modified(width, modifier) | Arg::Distance(width, modifier, _) => {
                                (shape.literal, shape.modifier) =
                                    (Some((field, width)), Some(modifier));
                                if let Arg::Distance(.., mark) = *arg {
                                    origin = Some(mark);
                                }
                            }
                            Arg::Constant(_) => {}
                            _ => room = room.min(field.row.reach().max()),
                        }
                    }
                    if let Some(entry) = &mut shape.entry {
                        entry.is_conditional |= row.has(Flags::CONDITIONAL);
                    }
                    (shape.size, first_arg) = (shape.size + row.size(), end);
                }
                Step::Slot => {
                    shape.size += slot_size;
                    shape.entry = shape.entry.filter(|_| !slot_is_own);
                }
                Step::Place(mark) => marks[usize::from(mark.0)] = (offset, is_padded),
                Step::Entry => shape.entry = Some(Entry { offset, is_conditional: false }),
                Step::Align(bytes) => shape.padding = Some((offset, bytes as u16)),
                Step::Distances { from, width, is_signed } => {
                    let (offset, is_padded) = marks[usize::from(from.0)];
                    shape.destination =
                        Some(Field { row: distance_row(width, is_signed), offset, is_padded });
                    shape.size += destinations * width.bytes() as u32;
                }
                Step::Addresses(width) => shape.size += destinations * width.bytes() as u32,
                Step::Data(width, _) | Step::Modified(width, ..) => {
                    shape.size += width.bytes() as u32
                }
                Step::Assembly(size) => shape.size += size,
                Step::Trap => {}
            }
        }
        shape.origin = origin.map(|mark| marks[usize::from(mark.0)].0);
        shape.room = room as u32;
        shape.size = shape.size.next_multiple_of(self.alignment);
        shape
    }
}

/// What a distance in data can hold.
fn distance_row(width: Width, is_signed: bool) -> &'static FixupRow {
    const fn rows(bits: u32) -> [FixupRow; 2] {
        let (unsigned, signed) = (ImmediateRange::unsigned(bits), ImmediateRange::signed(bits));
        [FixupRow::new("distance", unsigned), FixupRow::new("distance", signed)]
    }
    static ROWS: [[FixupRow; 2]; 4] = [rows(8), rows(16), rows(32), rows(62)];
    &ROWS[width.bytes().ilog2() as usize][usize::from(is_signed)]
}
