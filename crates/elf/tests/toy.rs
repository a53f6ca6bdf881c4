//! The writer on a 64-bit target that is made only of public items, read back with `object`.

use object::read::elf::ElfFile64;
use object::{BigEndian, Object, ObjectComdat, ObjectSection, ObjectSymbol, RelocationTarget};
use tombolo_elf::{ElfRelocation, Relocations, WriteError};
use tombolo_mc::debug::{Directive, Line};
use tombolo_mc::{
    Binding, Encoder, Expr, ObjectStreamer, RelocationKind, Section, Streamer, Width,
};
use tombolo_target::{
    ByteOrder, DataLayout, Opcode, Reg, RegSet, RegisterClass, RegisterRow, Row, TargetDescription,
};

struct Toy;

static REGISTERS: [RegisterRow; 1] = [RegisterRow::new("a", RegSet::unit(0), 0)];
static ROWS: [Row; 1] = [Row::new("NOP", "nop", &[]).with_encoding(0x11, 4)];

impl TargetDescription for Toy {
    fn name(&self) -> &'static str {
        "toy"
    }
    fn data_layout(&self) -> DataLayout {
        DataLayout::new(ByteOrder::Big, 8, 8)
    }
    fn registers(&self) -> &'static [RegisterRow] {
        &REGISTERS
    }
    fn classes(&self) -> &'static [RegisterClass] {
        &[]
    }
    fn rows(&self) -> &'static [Row] {
        &ROWS
    }
    fn reserved(&self) -> RegSet {
        RegSet::EMPTY
    }
    fn callee_saved(&self) -> RegSet {
        RegSet::EMPTY
    }
    fn stack_pointer(&self) -> Reg {
        Reg::new(0)
    }
    fn frame_pointer(&self) -> Reg {
        Reg::new(0)
    }
}

impl Encoder for Toy {
    fn nop(&self) -> Opcode {
        Opcode::new(0)
    }
    fn can_relocate(&self, _: RelocationKind, _: i64) -> bool {
        true
    }
}

impl Relocations for Toy {
    fn machine(&self) -> u16 {
        0x1234
    }
    fn header_flags(&self) -> u32 {
        7
    }

    fn relocation(&self, kind: RelocationKind, addend: i64, _: &str) -> Option<ElfRelocation> {
        match kind {
            RelocationKind::Absolute(Width::Bits64) => Some(ElfRelocation::new(1, addend)),
            RelocationKind::Absolute(Width::Bits32) => Some(ElfRelocation::in_place(2, addend)),
            _ => None,
        }
    }

    fn relocation_name(&self, _: u32) -> Option<&'static str> {
        None
    }
    fn return_address(&self) -> Reg {
        Reg::new(0)
    }
}

fn write(fill: impl FnOnce(&mut dyn Streamer)) -> Result<Vec<u8>, WriteError> {
    let mut streamer = ObjectStreamer::new(&Toy);
    fill(&mut streamer);
    tombolo_elf::write(&streamer.finish().unwrap(), &Toy)
}

#[test]
fn an_addend_goes_where_the_target_says() {
    let bytes = write(|out| {
        let outside = out.symbol("outside");
        out.value(Expr::from(outside).plus(3), Width::Bits64);
        out.value(Expr::from(outside).plus(-2), Width::Bits32);
    })
    .unwrap();
    let file = ElfFile64::<BigEndian>::parse(&*bytes).unwrap();
    assert_eq!(
        (file.elf_header().e_machine.get(BigEndian).0, file.elf_header().e_flags.get(BigEndian).0),
        (0x1234, 7)
    );
    let text = file.section_by_name(".text").unwrap();
    assert_eq!(text.data().unwrap(), [0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff, 0xff, 0xfe]);
    let outside = RelocationTarget::Symbol(file.symbol_by_name("outside").unwrap().index());
    let relocations = text.relocations().map(|(offset, it)| (offset, it.target(), it.addend()));
    assert!(relocations.eq([(0, outside, 3), (8, outside, 0)]));
}

#[test]
fn there_may_be_more_sections_than_16_bits_count() {
    const COUNT: usize = 66_000;
    let bytes = write(|out| {
        for index in 0..COUNT {
            let symbol = out.symbol(&format!("f{index}"));
            out.switch_section(&Section::named(format!(".text.f{index}")));
            out.place(symbol);
        }
    })
    .unwrap();
    let file = ElfFile64::<BigEndian>::parse(&*bytes).unwrap();
    let last = file.symbol_by_name("f65999").unwrap().section_index().unwrap();
    assert_eq!(file.section_by_index(last).unwrap().name(), Ok(".text.f65999"));
}

#[test]
fn a_group_holds_its_sections_and_their_relocations() {
    let bytes = write(|out| {
        let (first, second) = (out.symbol("first"), out.symbol("second"));
        for (signature, name) in [(second, ".text.b"), (first, ".text.a"), (second, ".data.b")] {
            out.set_binding(signature, Binding::Weak);
            out.switch_section(&Section::named(name).with_group(signature));
        }
        out.value(first.into(), Width::Bits64);
    })
    .unwrap();
    let file = ElfFile64::<BigEndian>::parse(&*bytes).unwrap();
    let name = |index| file.section_by_index(index).unwrap().name().unwrap();
    let groups = file
        .comdats()
        .map(|group| (group.name().unwrap(), Vec::from_iter(group.sections().map(name))));
    assert!(
        groups.eq([
            ("first", vec![".text.a"]),
            ("second", vec![".text.b", ".data.b", ".rela.data.b"])
        ])
    );
}

#[test]
fn what_the_format_cannot_say_is_an_error() {
    let narrow = write(|out| {
        let outside = out.symbol("outside");
        out.value(outside.into(), Width::Bits8);
    });
    assert!(
        matches!(narrow, Err(WriteError::NoRelocation { section, offset: 0, .. }) if section == ".text")
    );
    for directive in [Directive::Line(Line::new(1, 1, 1)), Directive::EndFrame] {
        assert!(matches!(write(|out| out.debug(directive)), Err(WriteError::Debug(_))));
    }
}
