//! An embedder can replace any stage's answer, and the object writer, through the public traits.

use tombolo::ir::text;
use tombolo::{Backend, Compiler, Target};
use tombolo_elf::Relocations;
use tombolo_frame::{Access, Emitter, Frame, FrameError, FrameLowering};
use tombolo_isel::{CallingConvention, InstructionSelector};
use tombolo_machopt::{BranchInfo, Relaxation};
use tombolo_mc::{Encoder, ObjectStreamer};
use tombolo_mir::{Inst, Machine};
use tombolo_superh_isa::opcode::NOP;
use tombolo_target::{ImmediateRange, Reg, RegSet};

/// A built-in target whose every function starts with two `nop`s, to be patched while it runs.
struct Patchable(Target);

impl Patchable {
    fn usual(&self) -> &dyn FrameLowering {
        self.0.backend().frames()
    }
}

type Lowered = Result<(), FrameError>;

impl FrameLowering for Patchable {
    fn prologue(&self, frame: &Frame, out: &mut Emitter<'_>) -> Lowered {
        (0..2).for_each(|_| out.emit_marked(NOP, &[], tombolo_mir::Marks::ORDERED));
        self.usual().prologue(frame, out)
    }

    fn epilogue(&self, frame: &Frame, out: &mut Emitter<'_>) -> Lowered {
        self.usual().epilogue(frame, out)
    }

    fn return_address(&self) -> RegSet {
        self.usual().return_address()
    }

    fn return_instruction(&self) -> Inst {
        self.usual().return_instruction()
    }

    fn copy(&self, to: Reg, from: Reg, out: &mut Emitter<'_>) -> Lowered {
        self.usual().copy(to, from, out)
    }

    fn address(&self, to: Reg, base: Reg, offset: i64, out: &mut Emitter<'_>) -> Lowered {
        self.usual().address(to, base, offset, out)
    }

    fn reach(&self, reg: Reg) -> ImmediateRange {
        self.usual().reach(reg)
    }

    fn access(&self, access: Access, out: &mut Emitter<'_>) -> Lowered {
        self.usual().access(access, out)
    }
}

impl Backend for Patchable {
    fn frames(&self) -> &dyn FrameLowering {
        self
    }

    fn machine(&self) -> &Machine {
        self.0.backend().machine()
    }

    fn selector(&self) -> &dyn InstructionSelector {
        self.0.backend().selector()
    }

    fn convention(&self) -> &dyn CallingConvention {
        self.0.backend().convention()
    }

    fn branches(&self) -> &dyn BranchInfo {
        self.0.backend().branches()
    }

    fn relaxation(&self) -> &dyn Relaxation {
        self.0.backend().relaxation()
    }

    fn encoder(&self) -> &dyn Encoder {
        self.0.backend().encoder()
    }

    fn relocations(&self) -> &dyn Relocations {
        self.0.backend().relocations()
    }
}

/// An object format of one's own: each section's name and its bytes in hexadecimal.
fn hex_dump(compiler: &Compiler, source: &str) -> String {
    let mut streamer = ObjectStreamer::new(compiler.target().backend().encoder());
    compiler.stream(text::parse(source).unwrap(), &mut streamer).unwrap();
    let object = streamer.finish().unwrap();
    let lines = object.sections().iter().filter(|it| !it.data().is_empty()).map(|section| {
        let bytes = String::from_iter(section.data().iter().map(|byte| format!("{byte:02x}")));
        format!("{} {bytes}\n", section.header().name())
    });
    lines.collect()
}

#[test]
fn own_frames_reach_an_own_object_format() {
    let source = "func @seven() -> i32 {\nreturn i32 7\n}";
    let usual = Target::from_name("j2").unwrap();
    let patchable = Target::from_backend(Patchable(usual.clone()));
    assert_eq!(hex_dump(&Compiler::new(usual), source), ".text 000be007\n");
    assert_eq!(hex_dump(&Compiler::new(patchable), source), ".text 00090009000be007\n");
}
