//! Hands a program that has been laid out to a streamer, and reports what only now shows.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use tombolo_target::OperandRow;

use super::leb128;
use super::program::{Fragment, Item, ItemKind, Pattern, Program, Tail};
use super::source::Location;
use super::symbols::Definition;
use crate::codec::bundle_of;
use crate::debug::{Directive, FrameRule};
use crate::object::{Fault, MAX_DATA_SIZE, displacement};
use crate::{
    Binding, Bundle, EmitErrorKind, EncodeError, Expr, Inst, Object, ObjectStreamer, Operand,
    SectionFlags, Streamer, Symbol, Width,
};

type Result<T = ()> = core::result::Result<T, String>;

impl Program<'_> {
    pub(super) fn emit(&mut self, streamer: &mut dyn Streamer) {
        let outside = alloc::vec![None; self.symbols.names.len()];
        Emitter { program: self, streamer, outside, section: 0, offset: 0 }.run();
    }

    /// Emits the program into an object of its own.
    pub(super) fn build_object(&mut self) -> Object {
        let mut streamer = ObjectStreamer::new(self.target);
        self.emit(&mut streamer);
        let (object, faults) = streamer.finish_with_faults();
        self.report_faults(&object, faults);
        object
    }

    /// Reports each fault at the item that lies where it does.
    fn report_faults(&mut self, object: &Object, faults: Vec<Fault>) {
        if faults.is_empty() {
            return;
        }
        let mut starts = Vec::new();
        for (index, section) in self.sections.iter().enumerate() {
            let mut offset = 0u64;
            for item in
                section.subsections.values().flat_map(|&index| &self.subsections[index].items)
            {
                let size = self.size_of(&item.kind);
                let can_fail = size != 0 || matches!(item.kind, ItemKind::Instruction(..));
                starts.extend(can_fail.then_some(((index, offset), item.location)));
                offset = offset.saturating_add(size);
            }
        }
        for Fault { section, offset, kind } in faults {
            let header = object.sections()[section.index()].header();
            let group =
                header.group.and_then(|signature| self.symbols.names.find(&object.name(signature)));
            let section = self.section_indices.get(&(header.name.clone(), group)).copied();
            let after = starts.partition_point(|start| start.0 <= (section.unwrap_or(0), offset));
            let location = starts[..after].last().map_or(Location::default(), |start| start.1);
            self.report(location.error(kind));
        }
    }

    /// Gives `inst` the numbers that the target makes of its constant immediates.
    #[inline]
    pub(super) fn fold_immediates(&self, inst: &mut Inst) {
        let opcode = inst.opcode();
        for (row, operand) in self.rows[opcode.index()].operands().iter().zip(inst.operands_mut()) {
            if let Operand::Expr(value) = operand
                && let (Some(number), None) = (value.as_constant(), row.fixup())
            {
                *operand = Operand::Imm(self.target.immediate(opcode, row, number));
            }
        }
    }
}

/// Like GNU as, takes a value for a field of n bits if it is above -2^n and below 2^n, so that the
/// complement of any mask fits.
pub(super) fn truncate(value: i64, width: Width) -> core::result::Result<i64, EncodeError> {
    let range = width.range();
    match width {
        Width::Bits64 => Ok(value),
        _ if (!range.max()..=range.max()).contains(&value) => Ok(value & range.max()),
        _ => Err(EncodeError::OutOfRange { value, range }),
    }
}

struct Emitter<'e, 'a> {
    program: &'e mut Program<'a>,
    streamer: &'e mut dyn Streamer,
    /// The streamer's symbol for each of the program's, made on first use.
    outside: Vec<Option<Symbol>>,
    section: usize,
    offset: u64,
}

impl Emitter<'_, '_> {
    fn run(mut self) {
        if let Some(name) = &self.program.source_file {
            self.streamer.source_file(name);
        }
        if self.program.used_features != self.program.target.features() {
            self.streamer.set_features(self.program.used_features);
        }
        for (&tag, value) in &self.program.attributes {
            self.streamer.set_attribute(tag, value.clone());
        }
        for symbol in self.program.symbols.names.symbols() {
            self.declare(symbol);
        }
        // The items are set aside, so that the program can change while they are read.
        let subsections = core::mem::take(&mut self.program.subsections);
        for section in 0..self.program.sections.len() {
            self.enter(section);
            self.streamer.align(self.program.sections[section].alignment);
            let order =
                Vec::from_iter(self.program.sections[section].subsections.values().copied());
            for item in order.into_iter().flat_map(|index| &subsections[index].items) {
                let end = self.offset.saturating_add(self.program.size_of(&item.kind));
                if let Err(message) = self.item(item, end - self.offset) {
                    self.program.report(item.location.error(message));
                    // Whatever follows must still lie where layout put it.
                    self.streamer.zeros(end - self.offset);
                }
                self.offset = end;
            }
        }
        self.program.subsections = subsections;
        self.enter(0);
    }

    fn enter(&mut self, section: usize) {
        let mut header = self.program.sections[section].header.clone();
        // The first section comes from the caller, so its group is already the streamer's.
        if section != 0 {
            header.group = header.group.map(|signature| self.symbol(signature));
        }
        self.streamer.switch_section(&header);
        (self.section, self.offset) = (section, 0);
    }

    #[inline]
    fn symbol(&mut self, symbol: Symbol) -> Symbol {
        let (program, streamer) = (&*self.program, &mut *self.streamer);
        *self.outside[symbol.index()].get_or_insert_with(|| {
            // Relocations name the labels of mergeable sections, so those are worth their names.
            let is_mergeable = |(section, _): (usize, u64)| {
                program.sections[section].header.flags.contains(SectionFlags::MERGE)
            };
            let symbols = &program.symbols;
            let is_named = !symbols.is_private(symbol)
                || !symbols.is_anonymous(symbol)
                    && symbols.address(symbol.into()).is_some_and(is_mergeable);
            let outside = if is_named {
                streamer.symbol(symbols.names.name(symbol))
            } else {
                streamer.label()
            };
            if symbols.is_only_weakly_named(symbol) {
                streamer.set_binding(outside, Binding::Weak);
            }
            outside
        })
    }

    /// `value` in terms of the streamer's symbols.
    #[inline]
    fn export(&mut self, value: Expr) -> Result<Expr> {
        let Some(fold) = self.program.conventions.fold(value.modifier) else {
            return self.export_symbols(value);
        };
        let whole = self.export_symbols(Expr { modifier: None, ..value })?;
        match (whole.as_constant(), whole.modifier) {
            (Some(number), _) => Ok(Expr::constant(fold(number))),
            (None, None) => Ok(Expr { modifier: value.modifier, ..whole }),
            (None, Some(_)) => Err("a value can have only one modifier".into()),
        }
    }

    #[inline]
    fn export_symbols(&mut self, value: Expr) -> Result<Expr> {
        let value = self.program.symbols.evaluate(value).map_err(|error| error.to_string())?;
        let mut export = |symbol: Symbol| {
            let symbols = &self.program.symbols;
            if symbols.definition(symbol) == Definition::Undefined && symbols.is_private(symbol) {
                return Err(EmitErrorKind::Undefined(symbols.names.name(symbol).into()).to_string());
            }
            Ok(self.symbol(symbol))
        };
        let symbol = value.symbol.map(&mut export).transpose()?;
        Ok(Expr { symbol, subtrahend: value.subtrahend.map(export).transpose()?, ..value })
    }

    fn constant(&mut self, value: Expr) -> Result<i64> {
        self.export(value)?.as_constant().ok_or_else(|| {
            "this must be a number, or a distance between labels of one section".into()
        })
    }

    /// Passes on all that is said of `symbol`, but for its place.
    fn declare(&mut self, symbol: Symbol) {
        if let Some((value, location)) = self.program.symbols.assignment(symbol) {
            let value = value.map_err(|error| error.to_string());
            match value.and_then(|value| self.alias(symbol, value)) {
                Ok(true) => {}
                Ok(false) => return,
                Err(message) => return self.program.report(location.error(message)),
            }
        }
        let Some(&attributes) = self.program.symbols.attributes(symbol) else { return };
        let outside = self.symbol(symbol);
        if let Some(binding) = attributes.binding {
            self.streamer.set_binding(outside, binding);
        }
        self.streamer.set_visibility(outside, attributes.visibility);
        self.streamer.set_kind(outside, attributes.kind);
        if attributes.has_variant_convention {
            self.streamer.set_variant_convention(outside);
        }
        if let Some((size, alignment)) = attributes.common {
            self.streamer.common(outside, size, alignment);
        }
        if let Some((size, location)) = attributes.size {
            match self.constant(size) {
                Ok(size) => self.streamer.set_size(outside, Expr::constant(size)),
                Err(message) => self.program.report(location.error(message)),
            }
        }
    }

    /// Defines `symbol` in the streamer if it needs to be there, and tells whether it did.
    fn alias(&mut self, symbol: Symbol, value: Expr) -> Result<bool> {
        let symbols = &self.program.symbols;
        let is_listed_number = value.as_constant().is_some() && !symbols.is_private(symbol);
        if is_listed_number || symbols.address(value).is_some() {
            let (alias, value) = (self.symbol(symbol), self.export(value)?);
            self.streamer.alias(alias, value);
            return Ok(true);
        }
        // Every use has been given the value itself, which serves all but other objects.
        match symbols.is_exported(symbol) {
            true => Err(EmitErrorKind::Unresolved(symbols.names.name(symbol).into()).to_string()),
            false => Ok(false),
        }
    }

    /// Emits `item`, which has `size` bytes, or nothing of it.
    #[inline]
    fn item(&mut self, item: &Item, size: u64) -> Result {
        match item.kind {
            ItemKind::Label(label) => {
                let label = self.symbol(label);
                self.streamer.place(label);
            }
            ItemKind::Instruction(opcode, first) => {
                let inst =
                    self.prepare(self.program.load(opcode, first), self.offset, item.location)?;
                self.streamer.instruction(&inst);
            }
            ItemKind::Bundle(index, _) => self.bundle(index, item.location)?,
            ItemKind::Bytes(start, length) => {
                self.streamer.bytes(&self.program.bytes[start as usize..][..length as usize]);
            }
            ItemKind::Value(index, width) => {
                let Operand::Expr(value) = self.program.operands[index as usize] else {
                    unreachable!("a value is stored as an expression");
                };
                let mut value = self.export(value)?;
                if let Some(number) = value.as_constant() {
                    value.addend = truncate(number, width).map_err(|error| error.to_string())?;
                }
                self.streamer.value(value, width);
            }
            ItemKind::Aligned(width) => {
                self.check_alignment("data", width.bytes() as u64, self.offset)?
            }
            ItemKind::Fill(ref fill) => self.fill(fill.pattern, size)?,
            ItemKind::Tail(fragment) => {
                let Fragment { tail, .. } = self.program.fragments[fragment.index()];
                self.tail(tail, size, item.location)?;
            }
            ItemKind::Debug(ref directive) => self.debug(Directive::clone(directive))?,
        }
        Ok(())
    }

    #[inline]
    fn check_alignment(&self, what: &str, size: u64, offset: u64) -> Result {
        if offset & (size - 1) == 0 {
            return Ok(());
        }
        Err(format!(
            "misaligned {what}: it is at offset {offset:#x}, and must be at a multiple of {size} (put `.balign {size}` before it)"
        ))
    }

    /// A value that has turned out to be a number stays an expression, so the size stays too.
    fn bundle(&mut self, index: u32, location: Location) -> Result {
        self.check_alignment("instruction", Bundle::WORD_SIZE as u64, self.offset)?;
        let mut insts = self.program.bundles[index as usize].clone();
        for inst in &mut insts {
            let rows = self.program.rows[inst.opcode().index()].operands();
            for (row, operand) in rows.iter().zip(inst.operands_mut()) {
                if let Operand::Expr(value) = *operand {
                    *operand = self.operand(row, value, self.offset, location)?;
                }
            }
        }
        bundle_of(self.program.target, self.program.used_features, &insts)
            .map_err(|error| error.to_string())?;
        self.streamer.bundle(&insts);
        Ok(())
    }

    /// `inst`, which goes at `offset`, with its final operands.
    #[inline]
    fn prepare(&mut self, mut inst: Inst, offset: u64, location: Location) -> Result<Inst> {
        let row = &self.program.rows[inst.opcode().index()];
        if row.size() != 0 {
            self.check_alignment("instruction", 1 << row.size().trailing_zeros().min(2), offset)?;
        }
        for (row, operand) in row.operands().iter().zip(inst.operands_mut()) {
            if let Operand::Expr(value) = *operand {
                *operand = self.operand(row, value, offset, location)?;
            }
        }
        self.program.fold_immediates(&mut inst);
        Ok(inst)
    }

    fn operand(
        &mut self,
        row: &OperandRow,
        value: Expr,
        offset: u64,
        location: Location,
    ) -> Result<Operand> {
        let value = self.export(value)?;
        let (Some(kind), Some(target)) = (row.fixup(), value.as_constant()) else {
            return Ok(value.into());
        };
        self.program.warn(
            location,
            "a number here counts from the start of the section: use a label, or `.+n`",
        );
        let fixup = &self.program.target.fixups()[kind.index()];
        displacement(fixup, offset, target as u64)
            .map(Operand::Imm)
            .map_err(|error| error.to_string())
    }

    fn tail(&mut self, tail: Tail, size: u64, location: Location) -> Result {
        match tail {
            Tail::Align { pattern: Some(pattern), .. } => return self.fill(pattern, size),
            Tail::Align { alignment, .. } if size != 0 => self.streamer.align(alignment),
            Tail::Align { .. } | Tail::None => {}
            Tail::Origin { target, pattern, .. } => {
                self.export(target)?;
                let offset =
                    self.program.offset_in(self.section, target).map(|offset| offset as i64);
                let offset =
                    offset.ok_or("this must be a number, or an address in this section")?;
                if offset < self.offset as i64 {
                    return Err(format!(
                        "cannot move back to offset {offset}: the section already has {} bytes",
                        self.offset
                    ));
                }
                return self.fill(pattern, size);
            }
            Tail::Fill { count, pattern } => match self.constant(count)? {
                count @ ..0 => {
                    return Err(format!("a count cannot be negative, but this is {count}"));
                }
                _ => return self.fill(pattern, size),
            },
            Tail::Leb128 { value, signed } => {
                let value = self.constant(value)?;
                self.streamer.bytes(leb128::encode(value, signed, size, &mut [0; _]));
            }
            Tail::Bundle(index) => return self.bundle(index, location),
            Tail::Branch { opcode, operands, long: false } => {
                return self
                    .item(&Item { kind: ItemKind::Instruction(opcode, operands), location }, size);
            }
            Tail::Branch { opcode, operands, long: true } => {
                return self.long_branch(&self.program.load(opcode, operands), location);
            }
        }
        Ok(())
    }

    fn long_branch(&mut self, branch: &Inst, location: Location) -> Result {
        let target = self.program.target;
        let (mut offset, mut sequence) = (self.offset, Vec::new());
        for inst in target.long_branch(branch).expect("layout has seen the long form") {
            let size = u64::from(inst.row(target).size());
            sequence.push(self.prepare(inst, offset, location)?);
            offset += size;
        }
        sequence.iter().for_each(|inst| self.streamer.instruction(inst));
        self.program.warn(
            location,
            "the target is out of this branch's reach, so it becomes a branch around a jump",
        );
        Ok(())
    }

    fn fill(&mut self, pattern: Pattern, size: u64) -> Result {
        let unit = usize::from(pattern.size);
        if !size.is_multiple_of(unit as u64) {
            return Err(format!(
                "the padding has {size} bytes, and must be a multiple of the pattern's {unit}"
            ));
        }
        if pattern.value == 0 {
            self.streamer.zeros(size);
        } else if self.offset.saturating_add(size) > MAX_DATA_SIZE {
            return Err(EmitErrorKind::TooLarge(MAX_DATA_SIZE).to_string());
        } else {
            let mut bytes = [0; 8];
            self.program.byte_order.write(pattern.value, &mut bytes[..unit]);
            self.streamer.bytes(&bytes[..unit].repeat(size as usize / unit));
        }
        Ok(())
    }

    fn debug(&mut self, mut directive: Directive) -> Result {
        if let Directive::Frame(
            FrameRule::Personality(_, symbol) | FrameRule::LanguageData(_, symbol),
        ) = &mut directive
        {
            let value = self.export((*symbol).into())?;
            *symbol = (value.symbol.filter(|&symbol| value == symbol.into()))
                .ok_or("this must be a plain symbol")?;
        }
        self.streamer.debug(directive);
        Ok(())
    }
}
