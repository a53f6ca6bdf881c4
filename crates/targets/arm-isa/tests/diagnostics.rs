//! What is refused, and what the message says.

use tombolo_arm_isa::{Variant, feature};
use tombolo_mc::asm::Assembler;
use tombolo_target::TargetDescription;

/// Each source, and a part of its first error.
const FAULTS: &[(&str, &str)] = &[
    ("frob r0", "unknown instruction `frob`"),
    ("x", "unknown instruction `x`"),
    ("cbz r0, 1f", "only in Thumb"),
    (".thumb", "no Thumb code"),
    (".code 16", "no Thumb code"),
    (".thumb_func", "no Thumb code"),
    (".arch armv8-a", "`armv8-a` is not supported"),
    (".handlerdata", "`.handlerdata` is not supported"),
    ("add r0, r1, #0x101", "8 bits rotated by an even count"),
    ("add r0, r1, #0x100000000", "does not fit 32 bits"),
    ("add r0, r1, d2", "expected a general register or an immediate, found `d2`"),
    ("add r0, r1, r2, lsl #32", "`lsl` or `ror` by up to 31"),
    ("mov r0, r1, r2", "expected a shift"),
    ("mul pc, r0, r1", "`pc` cannot be used here"),
    ("umull r0, r0, r1, r2", "write a register twice"),
    ("ldr r0, [r0, #4]!", "write a register twice"),
    ("ldm r0!, {r0, r1}", "write a register twice"),
    ("str r0, [r0], #4", "cannot also be stored"),
    ("strex r0, r1, [r0]", "the status cannot go"),
    ("ldrd r0, r1, [r2, r1]", "the index cannot be"),
    ("ldrd r1, r2, [r0]", "an even register"),
    ("ldrd r0, r2, [r4]", "the next register"),
    ("ldr r0, [r1, #4096]", "from -4095 to 4095"),
    ("vldr d0, [r1, #2]", "a multiple of 4"),
    ("ubfx r0, r1, #8, #25", "from 1 to 24"),
    ("vshr.s8 d0, d1, #9", "from 1 to 8"),
    ("vadd.p8 d0, d1, d2", "no form with this suffix"),
    ("vaddeq.i8 d0, d1, d2", "cannot have a condition"),
    ("vpush {d0, d2}", "consecutive D registers"),
    ("vld1.8 {d0[1], d1[2]}, [r0]", "the same lane"),
    ("vld3.8 {d0, d1}, [r0]", "no such list"),
    ("vld1.8 {d0}, [r0:128]", "an alignment of 64 bits"),
    ("vmov.f32 s0, #0.1", "no encoding"),
    ("sdiv r0, r1, r2", "`.arch_extension idiv`"),
    ("vfma.f32 s0, s1, s2", "`.fpu neon-vfpv4`"),
    (".fpu vfpv3-d16; vadd.f64 d16, d0, d1", "`.fpu vfpv3`"),
    ("ldr r0, =0x12345678; .space 5000", "the literal is out of reach"),
    ("ldr r0, elsewhere", "no relocation fits"),
    ("movw r0, #:lower16:elsewhere + 0x8000", "no relocation fits"),
    ("movw r0, #:upper16:elsewhere", "no relocation fits"),
    (".byte 1; nop", "misaligned instruction"),
    (".save {r4}", "no `.fnstart`"),
    (".fnstart; nop", "no `.fnend`"),
    (".fnstart; .cantunwind; .personality p; .fnend", "only one of"),
    (".fnstart; .pad #2; .fnend", "a multiple of 4"),
];

#[test]
fn a_fault_is_named() {
    let mut wrong = Vec::new();
    for (source, wanted) in FAULTS {
        let error = Assembler::new(&Variant::default()).assemble(source.as_bytes()).err();
        let message = error.as_ref().map_or("nothing", |error| error.diagnostics()[0].message());
        wrong.extend((!message.contains(wanted)).then(|| format!("{source}: {message}")));
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn damaged_sources_never_panic() {
    let lines = [include_str!("llvm/spellings.s"), include_str!("llvm/unwind.s")].concat();
    let (lines, mut random) = (Vec::from_iter(lines.lines()), fastrand::Rng::with_seed(1));
    let pieces = [
        "#",
        "-",
        "{",
        "}",
        "[",
        "]",
        ",",
        "!",
        ".",
        ":",
        "pc",
        "d31",
        "eq",
        "0x8000000000000000",
        "-1",
        "x",
    ];
    let mut refused = 0;
    for _ in 0..20_000 {
        let mut line = lines[random.usize(..lines.len())].to_owned();
        let start = random.usize(..=line.len());
        let end = line.len().min(start + random.usize(..3));
        line.replace_range(start..end, pieces[random.usize(..pieces.len())]);
        refused +=
            usize::from(Assembler::new(&Variant::COMPLETE).assemble(line.as_bytes()).is_err());
    }
    assert!((10_000..20_000).contains(&refused), "{refused}");
}

#[test]
fn flags_choose_features() {
    let features = |flags: &str| {
        let variant = flags.split(' ').try_fold(Variant::default(), Variant::with_flag);
        variant.map(|variant| variant.features()).map_err(|error| error.to_string())
    };
    assert_eq!(features("-marm -mfloat-abi=hard -march=armv7-a"), Ok(feature::NEON));
    assert_eq!(features("-march=armv7-a+fp"), Ok(feature::VFP));
    assert_eq!(features("-mcpu=cortex-a15"), Ok(Variant::COMPLETE.features()));
    assert_eq!(
        features("-mfpu=vfpv3-d16 -march=armv7-a+idiv"),
        Ok(feature::VFP.union(feature::DIVIDE))
    );
    for (flag, reason) in [
        ("-mthumb", "Thumb"),
        ("-mfloat-abi=soft", "hard floats"),
        ("-mcpu=cortex-m4", "cortex-a5"),
    ] {
        assert!(features(flag).is_err_and(|error| error.contains(reason)), "{flag}");
    }
}
