//! A target's tables, fetched once, and what they say about an instruction.

use tombolo_target::{
    ClassId, DataLayout, FixupKind, FixupRow, Opcode, Reg, RegSet, RegisterClass, RegisterRow, Row,
    TargetDescription,
};

use crate::{Effect, Function, Inst, Operand, RegOperand, pseudo};

const PAGE_SIZE: usize = pseudo::FIRST_SHARED - pseudo::FIRST_OF_TARGET;
const PAGE_COUNT: usize = (u16::MAX as usize + 1) / PAGE_SIZE;

/// What passes on machine IR know of the target.
#[derive(Clone, Debug)]
pub struct Machine {
    /// The rows by the high bits of their opcodes, so that finding one takes no branch.
    pages: [&'static [Row]; PAGE_COUNT],
    registers: &'static [RegisterRow],
    /// Those of each register, close together.
    units: Box<[RegSet]>,
    classes: &'static [RegisterClass],
    fixups: &'static [FixupRow],
    layout: DataLayout,
    reserved: RegSet,
    callee_saved: RegSet,
    stack_pointer: Reg,
    frame_pointer: Reg,
}

impl Machine {
    /// The tables of `target`, with the rows of its own [pseudo-instructions](crate::pseudos).
    pub fn new(target: &dyn TargetDescription, pseudos: &'static [Row]) -> Self {
        let mut pages = [&[][..]; PAGE_COUNT];
        pages.iter_mut().zip(target.rows().chunks(PAGE_SIZE)).for_each(|(page, rows)| *page = rows);
        pages[pseudo::FIRST_OF_TARGET / PAGE_SIZE] = pseudos;
        pages[pseudo::FIRST_SHARED / PAGE_SIZE] = pseudo::ROWS;
        Self {
            pages,
            registers: target.registers(),
            units: target.registers().iter().map(RegisterRow::units).collect(),
            classes: target.classes(),
            fixups: target.fixups(),
            layout: target.data_layout(),
            reserved: target.reserved(),
            callee_saved: target.callee_saved(),
            stack_pointer: target.stack_pointer(),
            frame_pointer: target.frame_pointer(),
        }
    }

    /// The row of an instruction or pseudo-instruction.
    #[inline]
    pub fn row(&self, opcode: Opcode) -> &'static Row {
        &self.pages[opcode.index() / PAGE_SIZE][opcode.index() % PAGE_SIZE]
    }

    /// The row of an opcode that may be another target's.
    pub(crate) fn get_row(&self, opcode: Opcode) -> Option<&'static Row> {
        self.pages[opcode.index() / PAGE_SIZE].get(opcode.index() % PAGE_SIZE)
    }

    /// Whether the opcode has no encoding of its own.
    #[inline]
    pub fn is_pseudo(&self, opcode: Opcode) -> bool {
        opcode.index() >= pseudo::FIRST_OF_TARGET
    }

    /// Every opcode: the target's, its pseudo-instructions and the shared ones.
    pub fn opcodes(&self) -> impl Iterator<Item = Opcode> + use<> {
        let pages = (0..).step_by(PAGE_SIZE).zip(self.pages);
        let indices = pages.flat_map(|(first, rows): (usize, _)| first..first + rows.len());
        indices.map(|index| Opcode::new(index as u16))
    }

    /// Every register, indexed by [`Reg::index`].
    pub fn registers(&self) -> &'static [RegisterRow] {
        self.registers
    }

    /// The units that a register occupies.
    #[inline]
    pub fn units(&self, reg: Reg) -> RegSet {
        self.units[reg.index()]
    }

    /// Every register class, indexed by [`ClassId::index`].
    pub fn classes(&self) -> &'static [RegisterClass] {
        self.classes
    }

    /// One register class.
    #[inline]
    pub fn class(&self, class: ClassId) -> &'static RegisterClass {
        &self.classes[class.index()]
    }

    /// The first class that holds `reg`.
    pub fn class_of(&self, reg: Reg) -> Option<&'static RegisterClass> {
        self.classes.iter().find(|class| class.contains(reg))
    }

    /// The reach of one kind of PC-relative field.
    #[inline]
    pub fn fixup(&self, kind: FixupKind) -> &'static FixupRow {
        &self.fixups[kind.index()]
    }

    /// How data lies in memory.
    pub fn data_layout(&self) -> DataLayout {
        self.layout
    }

    /// The units that hold no virtual register in `function`: the target's, those that it has
    /// dedicated, and the frame pointer if it has one.
    pub fn reserved(&self, function: &Function) -> RegSet {
        self.reserved | self.set_by_prologue(function)
    }

    /// The units that hold no virtual register in any function.
    pub fn always_reserved(&self) -> RegSet {
        self.reserved
    }

    /// The units that the prologue of `function` sets up, and that the rest only reads.
    pub fn set_by_prologue(&self, function: &Function) -> RegSet {
        if function.has_frame_pointer() {
            function.dedicated() | self.units(self.frame_pointer)
        } else {
            function.dedicated()
        }
    }

    /// The units that `function` preserves for its caller.
    pub fn callee_saved(&self, function: &Function) -> RegSet {
        self.callee_saved | function.preserved()
    }

    /// The stack pointer.
    pub fn stack_pointer(&self) -> Reg {
        self.stack_pointer
    }

    /// The frame pointer of the functions that have one.
    pub fn frame_pointer(&self) -> Reg {
        self.frame_pointer
    }

    /// The physical units that an instruction of `function` reads, and those that it writes.
    #[inline]
    pub fn reads_and_writes(&self, function: &Function, inst: &Inst) -> (RegSet, RegSet) {
        let row = self.row(inst.opcode());
        // Indexed by whether an operand is written, which a branch would often guess wrongly.
        let mut sets = [row.implicit_reads(), row.implicit_writes()];
        for operand in inst.operands() {
            if let Operand::Reg(RegOperand { reg, effect, .. }) = operand {
                // A virtual register is past the end.
                if let Some(&units) = self.units.get(reg.index()) {
                    sets[usize::from(*effect != Effect::Use)] |= units;
                }
            } else if let Operand::Clobbers(set) = operand {
                sets[1] |= function.clobbers(*set);
            }
        }
        sets.into()
    }
}
