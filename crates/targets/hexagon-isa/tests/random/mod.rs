//! Random instructions and packets, for the tests and for `cargo xtask isa`.

use fastrand::Rng;
use tombolo_hexagon_isa::{Packet, Variant, fixup, form, opcode, reg};
use tombolo_mc::{Inst, Operand};
use tombolo_target::{Flags, Opcode, OperandKind, OperandRow, TargetDescription};

pub(crate) struct Random {
    rng: Rng,
    /// Rows that are alike, so that a rare kind is drawn as often as a common one.
    kinds: Vec<Vec<Opcode>>,
}

impl Random {
    pub(crate) fn new(seed: u64) -> Self {
        let key = |&opcode: &Opcode| {
            let row = opcode::row(opcode);
            let is_half = !row.size().is_multiple_of(4);
            (is_half, row.timing(), form::slots(opcode), row.size(), row.has(Flags::LOADS))
        };
        let mut rows = Vec::from_iter(opcode::all().filter(|&it| opcode::row(it).size() != 0));
        rows.sort_by_key(key);
        let kinds = rows.chunk_by(|left, right| key(left) == key(right)).map(Vec::from).collect();
        Self { rng: Rng::with_seed(seed), kinds }
    }

    /// An instruction of `opcode`, whose numbers are often at the ends of their ranges.
    pub(crate) fn inst(&mut self, opcode: Opcode) -> Inst {
        let fields = opcode::row(opcode).operands();
        fields.iter().fold(Inst::new(opcode), |inst, field| {
            let same =
                fields.iter().zip(inst.operands()).find(|it| it.0.field() & field.field() != 0);
            let operand = same.map_or_else(|| self.operand(field), |it| *it.1);
            inst.with(operand)
        })
    }

    fn operand(&mut self, field: &OperandRow) -> Operand {
        let (range, scale) = match field.kind() {
            OperandKind::Register(class) => {
                let members = Variant::default().classes()[class.index()].members();
                // The first few make conflicts, duplexes and compounds likely.
                let count = if self.rng.bool() { members.len() } else { members.len().min(6) };
                return members[self.rng.usize(..count)].into();
            }
            OperandKind::Immediate(range) => (range, range.scale().into()),
            OperandKind::PcRelative(kind) => (fixup::row(kind).reach(), 4),
            kind => panic!("Hexagon has no {kind:?}"),
        };
        let (min, max) = (range.min() / scale, range.max() / scale);
        let steps = match self.rng.u8(..6) {
            0 => min,
            1 => max,
            2 | 3 => self.rng.i64(-2..8).clamp(min, max),
            _ => self.rng.i64(min..=max),
        };
        (steps * scale).into()
    }

    /// A legal packet of an instruction of `opcode` and of what that needs beside it.
    pub(crate) fn around(&mut self, opcode: Opcode) -> Vec<Inst> {
        let attempts = (0..1000).map(|_| {
            let inst = self.inst(opcode);
            Vec::from_iter(self.producers(&inst).into_iter().chain([inst]))
        });
        let mut legal = attempts.filter(|insts| Packet::from_iter(insts.clone()).check().is_ok());
        legal.next().unwrap_or_else(|| panic!("{} fits no packet", opcode::row(opcode).name()))
    }

    fn producers(&mut self, inst: &Inst) -> Vec<Inst> {
        let (mut parts, mut producers) = (form::parts(inst), Vec::new());
        let (Some(inst), None) = (parts.next(), parts.next()) else { return producers };
        let (opcode, operands) = (inst.opcode(), inst.operands());
        producers.extend((opcode::row(opcode).size() == 0).then(|| Inst::new(opcode::NOP)));
        if form::new_predicate(opcode) == Some(opcode) {
            producers.push(Inst::new(opcode::CMP_GT).with(operands[0]).with(reg::R8).with(reg::R9));
        }
        let position = form::new_value_operand(opcode);
        if let Some(position) = position.filter(|_| form::new_value(opcode) == Some(opcode)) {
            let source = self.rng.choice([opcode::ASL_IMM, opcode::ADD_IMM, opcode::SFADD]);
            let mut producer = self.inst(source.expect("there is a choice"));
            producer.operands_mut()[0] = operands[position];
            producers.push(producer);
        }
        producers
    }

    /// Plain instructions and marks that often make a legal packet, and often do not.
    pub(crate) fn packet(&mut self) -> Vec<Inst> {
        let mut insts = Vec::new();
        for _ in 0..self.rng.usize(1..=4) {
            let kind = &self.kinds[self.rng.usize(..self.kinds.len())];
            let opcode = kind[self.rng.usize(..kind.len())];
            let inst = self.inst(opcode);
            if self.rng.u8(..8) != 0 {
                insts.extend(self.producers(&inst));
            }
            insts.extend(form::parts(&inst));
        }
        self.rng.shuffle(&mut insts);
        let marks = [opcode::ENDLOOP0, opcode::ENDLOOP1, opcode::MEM_NOSHUF];
        insts.extend(marks.into_iter().filter(|_| self.rng.u8(..12) == 0).map(Inst::new));
        insts
    }
}

/// `insts` as a packet, each in its own row's syntax.
pub(crate) fn written(insts: &[Inst]) -> String {
    let text = |inst: &Inst| {
        let row = opcode::row(inst.opcode());
        let mut pieces = row.syntax().split(['{', '}']).step_by(2);
        let first = pieces.next().unwrap_or_default().to_owned();
        let operands = row.operands().iter().zip(inst.operands()).zip(pieces);
        operands.fold(first, |text, ((field, operand), after)| match *operand {
            Operand::Reg(reg) => text + Variant::default().registers()[reg.index()].name() + after,
            Operand::Imm(distance) if field.fixup().is_some() => {
                format!("{text}{}.{distance:+}{after}", if row.size() == 8 { "##" } else { "" })
            }
            operand => format!("{text}{}{after}", operand.as_imm().expect("a number")),
        })
    };
    let of_size =
        |is_mark| insts.iter().filter(move |it| (opcode::row(it.opcode()).size() == 0) == is_mark);
    let body = Vec::from_iter(of_size(false).map(text)).join("; ");
    format!("{{ {body} }}{}", String::from_iter(of_size(true).map(text)))
}

/// What a packet does, in a form that does not depend on how it is arranged or encoded: its plain
/// instructions, and the order of its branches and of its accesses to memory where that matters.
pub(crate) fn effect(insts: &[Inst]) -> Vec<String> {
    let parts = Vec::from_iter(insts.iter().flat_map(form::parts));
    let text = |inst: &Inst| {
        let opcode = form::unextended(inst.opcode()).unwrap_or(inst.opcode());
        if let (opcode::NEG_MPYI_IMM, &[to, from, Operand::Imm(factor)]) = (opcode, inst.operands())
        {
            return format!("MPYI_IMM {to:?} {from:?} #{}", -factor);
        }
        // These two have one syntax.
        let opcode =
            if opcode == opcode::COMBINE_IMM_UNSIGNED { opcode::COMBINE_IMM_IMM } else { opcode };
        let mut operands = Vec::from_iter(inst.operands().iter().map(|operand| match *operand {
            Operand::Imm(value) => format!("#{}", value as i32),
            other => format!("{other:?}"),
        }));
        if opcode == opcode::ADD {
            operands[1..].sort();
        }
        format!("{} {}", opcode::row(opcode).name(), operands.join(" "))
    };
    let has = |flags| move |inst: &&Inst| opcode::row(inst.opcode()).has(flags);
    let is_idle = |inst: &&Inst| matches!(inst.opcode(), opcode::NOP | opcode::MEM_NOSHUF);
    let mut effect = Vec::from_iter(parts.iter().filter(|inst| !is_idle(inst)).map(text));
    effect.sort();
    let is_movable = |inst: &&Inst| form::slots(inst.opcode()) > 1;
    let stores = parts.iter().filter(has(Flags::STORES)).filter(is_movable);
    let branches = parts.iter().filter(has(Flags::CONTROL_FLOW)).filter(is_movable);
    effect.extend(stores.chain(branches).map(|inst| format!("then {}", text(inst))));
    let after_store = parts.iter().skip_while(|inst| !has(Flags::STORES)(inst)).skip(1);
    let is_seen = after_store.filter(has(Flags::LOADS)).count() != 0
        && parts.iter().any(|inst| inst.opcode() == opcode::MEM_NOSHUF);
    effect.extend(is_seen.then(|| "the load sees the store".into()));
    effect
}
