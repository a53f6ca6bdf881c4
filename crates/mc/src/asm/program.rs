//! A parsed source: its sections, each a list of items.
//!
//! Most items have a size from the start. One that does not, such as an alignment or a branch that
//! may need a longer form, is the *tail* of a *fragment*, and the next item starts a new fragment.
//! Labels are offsets into fragments, so layout has only the fragments to move.

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use tombolo_target::{ByteOrder, Features, Opcode, Row};

use super::diagnostic::Reports;
use super::literal::Pool;
use super::source::{Location, Sources};
use super::symbols::{Definition, Position, Symbols};
use super::syntax::{Result, Syntax};
use crate::debug::Directive;
use crate::names::Map;
use crate::section::SectionKey;
use crate::{Attribute, Conventions, Expr, Inst, Operand, Section, Symbol, Width};

pub(super) struct Program<'a> {
    pub(super) target: &'a dyn Syntax,
    pub(super) rows: &'static [Row],
    pub(super) byte_order: ByteOrder,
    pub(super) sources: Sources<'a>,
    pub(super) reports: Reports,
    pub(super) symbols: Symbols,
    pub(super) sections: Vec<SectionState>,
    pub(super) section_indices: Map<SectionKey, usize>,
    pub(super) subsections: Vec<Subsection>,
    /// The index of the subsection that grows.
    pub(super) current: usize,
    pub(super) fragments: Vec<Fragment>,
    /// The operands of every [`ItemKind::Instruction`], end to end.
    pub(super) operands: Vec<Operand>,
    /// The contents of every [`ItemKind::Bytes`], end to end.
    pub(super) bytes: Vec<u8>,
    pub(super) bundles: Vec<Vec<Inst>>,
    pub(super) source_file: Option<Vec<u8>>,
    pub(super) conventions: &'static Conventions,
    /// What instructions may use at this point of the source.
    pub(super) features: Features,
    /// All that any instruction has been allowed to use.
    pub(super) used_features: Features,
    pub(super) attributes: BTreeMap<u32, Attribute>,
    /// Whether the source left literals of its first subsection for the end.
    pub(super) ends_in_literals: bool,
    /// The register that each name of a `.req` stands for, both in lower case.
    pub(super) register_aliases: Map<Vec<u8>, Vec<u8>>,
}

pub(super) struct SectionState {
    pub(super) header: Section,
    pub(super) alignment: u64,
    /// The size, after layout.
    pub(super) size: u64,
    /// The index of each subsection by its number, which gives their order.
    pub(super) subsections: BTreeMap<i64, usize>,
}

pub(super) struct Subsection {
    pub(super) section: usize,
    pub(super) items: Vec<Item>,
    pub(super) fragments: Vec<FragmentId>,
    /// The last of `fragments`, which has no tail.
    open: FragmentId,
    /// The instruction just added, if the next one is its delay slot.
    pub(super) delayed: Option<Opcode>,
    pub(super) pool: Pool,
}

pub(super) struct Item {
    pub(super) kind: ItemKind,
    pub(super) location: Location,
}

pub(super) enum ItemKind {
    Label(Symbol),
    /// An opcode, and the index of its first operand.
    Instruction(Opcode, u32),
    /// An index into [`Program::bundles`], and the size.
    Bundle(u32, u32),
    /// A start and a length.
    Bytes(u32, u32),
    /// A value that is not known yet, which is kept with the operands.
    Value(u32, Width),
    /// A check that the position is a multiple of the width.
    Aligned(Width),
    Fill(Box<Fill>),
    Tail(FragmentId),
    Debug(Box<Directive>),
}

/// `size` bytes of a repeated pattern.
pub(super) struct Fill {
    pub(super) pattern: Pattern,
    pub(super) size: u64,
}

/// The low `size` bytes of `value`, at least one and at most eight.
#[derive(Clone, Copy)]
pub(super) struct Pattern {
    pub(super) value: u64,
    pub(super) size: u8,
}

impl Pattern {
    pub(super) const ZERO: Self = Self { value: 0, size: 1 };
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct FragmentId(u32);

impl FragmentId {
    pub(super) fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Default)]
pub(super) struct Fragment {
    pub(super) section: usize,
    pub(super) address: u64,
    pub(super) fixed_size: u64,
    pub(super) tail: Tail,
    pub(super) tail_size: u64,
}

/// An item whose size depends on addresses.
#[derive(Clone, Copy, Default)]
pub(super) enum Tail {
    #[default]
    None,
    /// Padding of at most `limit` bytes. Without a pattern, it is what suits the section.
    Align {
        alignment: u64,
        limit: u64,
        pattern: Option<Pattern>,
    },
    /// Padding up to `target`, which was last found to be at `offset`.
    Origin {
        target: Expr,
        offset: u64,
        pattern: Pattern,
    },
    Fill {
        count: Expr,
        pattern: Pattern,
    },
    Leb128 {
        value: Expr,
        signed: bool,
    },
    /// A conditional branch, like an [`ItemKind::Instruction`], and whether it needs its long form.
    Branch {
        opcode: Opcode,
        operands: u32,
        long: bool,
    },
    /// An index into [`Program::bundles`], of one that may have to reach further.
    Bundle(u32),
}

impl<'a> Program<'a> {
    pub(super) fn new(target: &'a dyn Syntax, first: Section) -> Self {
        let mut program = Self {
            target,
            rows: target.rows(),
            byte_order: target.data_layout().byte_order(),
            sources: Sources::default(),
            reports: Reports::new(),
            symbols: Symbols::default(),
            sections: Vec::new(),
            section_indices: Map::default(),
            subsections: Vec::new(),
            current: 0,
            fragments: Vec::new(),
            operands: Vec::new(),
            bytes: Vec::new(),
            bundles: Vec::new(),
            source_file: None,
            conventions: target.conventions(),
            features: target.features(),
            used_features: Features::NONE,
            ends_in_literals: false,
            attributes: BTreeMap::new(),
            register_aliases: Map::default(),
        };
        let first = program.section(first);
        program.subsection(first, 0);
        program
    }

    pub(super) fn first_section(&self) -> &SectionState {
        &self.sections[0]
    }

    /// The index of the section with `header`'s name and group, which is made if there is none.
    pub(super) fn section(&mut self, header: Section) -> usize {
        *self.section_indices.entry(header.key()).or_insert_with(|| {
            self.sections.push(SectionState {
                header,
                alignment: 1,
                size: 0,
                subsections: BTreeMap::new(),
            });
            self.sections.len() - 1
        })
    }

    /// The index of a section's subsection, which is made if there is none.
    pub(super) fn subsection(&mut self, section: usize, number: i64) -> usize {
        let next = self.subsections.len();
        let index = *self.sections[section].subsections.entry(number).or_insert(next);
        if index == next {
            let open = self.new_fragment(section);
            let (items, fragments) = (Vec::new(), alloc::vec![open]);
            let (delayed, pool) = (None, Pool::default());
            self.subsections.push(Subsection { section, items, fragments, open, delayed, pool });
        }
        index
    }

    pub(super) fn current_section(&self) -> usize {
        self.subsections[self.current].section
    }

    fn new_fragment(&mut self, section: usize) -> FragmentId {
        self.fragments.push(Fragment { section, ..Fragment::default() });
        FragmentId(self.fragments.len() as u32 - 1)
    }

    #[inline]
    pub(super) fn position(&self) -> Position {
        let fragment = self.subsections[self.current].open;
        Position { fragment, offset: self.fragments[fragment.index()].fixed_size }
    }

    /// A new label at the current position.
    pub(super) fn here(&mut self) -> Symbol {
        let label = self.symbols.anonymous(".");
        self.place(label, Location::default()).expect("the label is new");
        label
    }

    pub(super) fn place(&mut self, symbol: Symbol, location: Location) -> Result<()> {
        let definition = Definition::Label(self.position());
        self.symbols.define(symbol, definition).map_err(|error| location.error(error))?;
        self.push(ItemKind::Label(symbol), location);
        Ok(())
    }

    /// Makes each section's name stand for its start, unless the source has another use for it.
    pub(super) fn label_sections(&mut self) {
        for section in &self.sections {
            let Some(&first) = section.subsections.values().next() else { continue };
            let Some(symbol) = self.symbols.claim(&section.header.name) else { continue };
            let Subsection { items, fragments, .. } = &mut self.subsections[first];
            let start = Definition::Label(Position { fragment: fragments[0], offset: 0 });
            self.symbols.define(symbol, start).expect("a claimed symbol is undefined");
            items.insert(0, Item { kind: ItemKind::Label(symbol), location: Location::default() });
        }
    }

    /// The size of an item. That of a tail is final only after layout.
    #[inline]
    pub(super) fn size_of(&self, kind: &ItemKind) -> u64 {
        match kind {
            ItemKind::Label(_) | ItemKind::Aligned(_) | ItemKind::Debug(_) => 0,
            ItemKind::Instruction(opcode, _) => self.rows[opcode.index()].size().into(),
            ItemKind::Bytes(_, length) | ItemKind::Bundle(_, length) => (*length).into(),
            ItemKind::Value(_, width) => width.bytes() as u64,
            ItemKind::Fill(fill) => fill.size,
            ItemKind::Tail(fragment) => self.fragments[fragment.index()].tail_size,
        }
    }

    #[inline]
    pub(super) fn push(&mut self, kind: ItemKind, location: Location) {
        let size = self.size_of(&kind);
        self.grow(size);
        self.subsections[self.current].items.push(Item { kind, location });
    }

    #[inline]
    fn grow(&mut self, size: u64) {
        let subsection = &mut self.subsections[self.current];
        if size != 0 {
            subsection.delayed = None;
            let fixed_size = &mut self.fragments[subsection.open.index()].fixed_size;
            *fixed_size = fixed_size.saturating_add(size);
        }
    }

    /// Ends the fragment with `tail`, whose size is at least `size`.
    pub(super) fn push_tail(&mut self, tail: Tail, size: u64, location: Location) {
        let next = self.new_fragment(self.current_section());
        let subsection = &mut self.subsections[self.current];
        let closed = core::mem::replace(&mut subsection.open, next);
        subsection.fragments.push(next);
        subsection.items.push(Item { kind: ItemKind::Tail(closed), location });
        subsection.delayed = None;
        let fragment = &mut self.fragments[closed.index()];
        (fragment.tail, fragment.tail_size) = (tail, size);
    }

    #[inline]
    pub(super) fn push_bytes(&mut self, bytes: &[u8], location: Location) {
        let (start, length) = (self.bytes.len() as u32, bytes.len() as u32);
        self.bytes.extend_from_slice(bytes);
        match self.subsections[self.current].items.last_mut() {
            Some(Item { kind: ItemKind::Bytes(first, count), .. }) if *first + *count == start => {
                *count += length;
                self.grow(length.into());
            }
            _ => self.push(ItemKind::Bytes(start, length), location),
        }
    }

    /// Pads to `alignment`, if that takes at most `limit` bytes.
    pub(super) fn pad(
        &mut self,
        alignment: u64,
        limit: u64,
        pattern: Option<Pattern>,
        location: Location,
    ) {
        if alignment > 1 {
            self.require_alignment(alignment);
            self.push_tail(Tail::Align { alignment, limit, pattern }, 0, location);
        }
    }

    /// Makes the current section at least this aligned.
    pub(super) fn require_alignment(&mut self, alignment: u64) {
        let section = self.current_section();
        self.sections[section].alignment = self.sections[section].alignment.max(alignment);
    }

    /// Keeps `operands`, and gives the index of the first.
    #[inline]
    pub(super) fn store(&mut self, operands: &[Operand]) -> u32 {
        self.operands.extend_from_slice(operands);
        (self.operands.len() - operands.len()) as u32
    }

    /// The instruction whose operands start at `first`.
    #[inline]
    pub(super) fn load(&self, opcode: Opcode, first: u32) -> Inst {
        let count = self.rows[opcode.index()].operands().len();
        self.operands[first as usize..][..count]
            .iter()
            .fold(Inst::new(opcode), |inst, &operand| inst.with(operand))
    }
}
