//! The streamers and the encoder on a target that is made only of public items.

use tombolo_mc::{
    Binding, Definition, EmitErrorKind, EncodeError, Encoder, Expr, Inst, Object, ObjectStreamer,
    RelocationKind, RelocationTarget, Section, Streamer, TextStreamer, Width,
};
use tombolo_target::{
    ByteOrder, ClassId, DataLayout, FixupKind, FixupRow, ImmediateRange, Opcode, OperandRow, Reg,
    RegSet, RegisterClass, RegisterRow, Role, Row, TargetDescription,
};

/// A little-endian machine with 4-byte instructions and scattered fields.
struct Toy;

const A: Reg = Reg::new(0);
const B: Reg = Reg::new(1);
const NOP: Opcode = Opcode::new(0);
const SET: Opcode = Opcode::new(1);
const JUMP: Opcode = Opcode::new(2);

static REGISTERS: [RegisterRow; 2] =
    [RegisterRow::new("a", RegSet::unit(0), 5), RegisterRow::new("b", RegSet::unit(1), 6)];
static CLASSES: [RegisterClass; 1] = [RegisterClass::new("only a", &[A], 4)];
static FIXUPS: [FixupRow; 1] = [FixupRow::new("target", ImmediateRange::signed(4).scaled(4))];
static SET_OPERANDS: [OperandRow; 2] = [
    OperandRow::register(ClassId::new(0), Role::Write).with_field(0x0000_0f00),
    OperandRow::immediate(ImmediateRange::signed(8)).with_field(0xf00f_0000),
];
static JUMP_OPERANDS: [OperandRow; 1] =
    [OperandRow::pc_relative(FixupKind::new(0)).with_field(0x0f00_0000)];
static ROWS: [Row; 3] = [
    Row::new("NOP", "nop", &[]).with_encoding(0x11, 4),
    Row::new("SET", "set {d},{i}", &SET_OPERANDS).with_encoding(0x22, 4),
    Row::new("JUMP", "jump {t}", &JUMP_OPERANDS).with_encoding(0x33, 4),
];

impl TargetDescription for Toy {
    fn name(&self) -> &'static str {
        "toy"
    }
    fn data_layout(&self) -> DataLayout {
        DataLayout::new(ByteOrder::Little, 4, 4)
    }
    fn registers(&self) -> &'static [RegisterRow] {
        &REGISTERS
    }
    fn classes(&self) -> &'static [RegisterClass] {
        &CLASSES
    }
    fn rows(&self) -> &'static [Row] {
        &ROWS
    }
    fn fixups(&self) -> &'static [FixupRow] {
        &FIXUPS
    }
    fn reserved(&self) -> RegSet {
        RegSet::EMPTY
    }
    fn callee_saved(&self) -> RegSet {
        RegSet::EMPTY
    }
    fn stack_pointer(&self) -> Reg {
        B
    }
    fn frame_pointer(&self) -> Reg {
        B
    }
}

impl Encoder for Toy {
    fn nop(&self) -> Opcode {
        NOP
    }

    fn can_relocate(&self, kind: RelocationKind, _: i64) -> bool {
        matches!(kind, RelocationKind::Absolute(Width::Bits32) | RelocationKind::Relative(_))
    }
}

fn build(fill: impl FnOnce(&mut dyn Streamer)) -> Result<Object, EmitErrorKind> {
    let mut streamer = ObjectStreamer::new(&Toy);
    fill(&mut streamer);
    streamer.finish().map_err(|error| error.kind().clone())
}

#[test]
fn operands_fill_their_fields_or_are_refused() {
    let set = |reg, value: i64| Toy.encode(&Inst::new(SET).with(reg).with(value));
    assert_eq!(set(A, -2), Ok(0xf00e_0522));
    assert!(matches!(set(A, 128), Err(EncodeError::OutOfRange { value: 128, .. })));
    assert!(matches!(set(B, 0), Err(EncodeError::WrongOperands { .. })));
    assert!(matches!(Toy.encode(&Inst::new(SET)), Err(EncodeError::WrongOperands { .. })));
}

#[test]
fn a_jump_reaches_exactly_its_range() {
    let jump = |distance: i64| {
        let object = build(|out| {
            let here = out.label();
            out.place(here);
            out.instruction(&Inst::new(JUMP).with(Expr::from(here).plus(distance)));
        });
        object.map(|object| object.sections()[0].data()[3])
    };
    assert_eq!((jump(-32), jump(28)), (Ok(8), Ok(7)));
    assert!(matches!(jump(32), Err(EmitErrorKind::OutOfReach { distance: 32, max: 28, .. })));
    assert!(matches!(jump(-36), Err(EmitErrorKind::OutOfReach { min: -32, .. })));
    assert!(matches!(jump(2), Err(EmitErrorKind::Misaligned { alignment: 4, .. })));
}

#[test]
fn code_is_padded_with_nops_and_zeros_take_no_room() {
    let object = build(|out| {
        out.bytes(&[1]);
        out.align(8);
        out.value(Expr::constant(-2), Width::Bits16);
        out.switch_section(&Section::named(".bss"));
        out.zeros(1 << 30);
    })
    .unwrap();
    assert_eq!(
        object.sections()[0].data(),
        [1, 0, 0, 0, 0x11, 0, 0, 0, 0xfe, 0xff, 0, 0, 0x11, 0, 0, 0]
    );
    let zeros = object.section(".bss").unwrap();
    assert_eq!((zeros.size(), zeros.data().len()), (1 << 30, 0));
}

#[test]
fn a_relocation_names_the_section_only_for_a_local_symbol() {
    let object = build(|out| {
        let (local, global, alias) =
            (out.symbol("local"), out.symbol("global"), out.symbol("alias"));
        out.symbol("unused");
        out.set_binding(global, Binding::Global);
        out.alias(alias, Expr::from(global).plus(1));
        for symbol in [local, global, alias] {
            out.value(Expr::from(symbol).plus(2), Width::Bits32);
        }
        out.place(local);
        out.place(global);
    })
    .unwrap();
    let global = object.symbol("global").unwrap();
    let Definition::At(text, 12) = global.definition else { panic!("{global:?}") };
    let (section, symbol) = (RelocationTarget::Section(text), RelocationTarget::Symbol(global.id));
    let relocations = object.sections()[0].relocations().iter().map(|it| (it.target, it.addend));
    assert!(relocations.eq([(section, 14), (symbol, 2), (section, 15)]));
    assert!(object.symbol("unused").is_none());
}

#[test]
fn faults_surface_when_the_streamer_is_finished() {
    let fault = |fill: fn(&mut dyn Streamer)| build(fill).map(drop).unwrap_err();
    let unplaced = fault(|out| {
        let label = out.label();
        out.value(label.into(), Width::Bits32);
    });
    assert_eq!(unplaced, EmitErrorKind::Undefined(".L0".into()));
    let circular = fault(|out| {
        let (first, second) = (out.symbol("first"), out.symbol("second"));
        out.alias(first, second.into());
        out.alias(second, first.into());
    });
    assert_eq!(circular, EmitErrorKind::Circular("first".into()));
    let narrow = fault(|out| {
        let outside = out.symbol("outside");
        out.value(outside.into(), Width::Bits16);
    });
    assert_eq!(narrow, EmitErrorKind::NoRelocation("outside".into()));
    let changed =
        fault(|out| out.switch_section(&Section::named(".data").with_mergeable_constants(4)));
    assert_eq!(changed, EmitErrorKind::SectionMismatch(".data".into()));
}

#[test]
fn text_guards_names_that_would_be_misread() {
    let mut out = TextStreamer::new(&Toy);
    let (register, odd) = (out.symbol("a"), out.symbol("say \"hi\""));
    out.place(odd);
    out.instruction(&Inst::new(JUMP).with(register));
    out.instruction(&Inst::new(JUMP).with(-4));
    out.value(Expr::difference(register, odd).plus(-1), Width::Bits32);
    let expected = r#""say \"hi\"":
	jump	(a)
	jump	.-4
	.4byte	a-"say \"hi\""-1
"#;
    assert_eq!(out.finish().unwrap(), expected);
}
