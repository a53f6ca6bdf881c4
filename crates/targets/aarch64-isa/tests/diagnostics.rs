//! What is refused, and how the message reads.

use tombolo_aarch64_isa::{SystemRegister, Variant, VariantError, feature, opcode};
use tombolo_mc::asm::Assembler;
use tombolo_target::TargetDescription;

fn variant(flags: &str) -> Result<Variant, VariantError> {
    flags.split_whitespace().try_fold(Variant::default(), Variant::with_flag)
}

fn error(flags: &str, source: &str) -> Option<String> {
    let target = variant(flags).unwrap();
    let error = Assembler::new(&target).assemble(source.as_bytes()).err()?;
    Some(error.diagnostics()[0].message().into())
}

/// Each line of `cases` is a source, ` => ` and a part of its message.
fn refuses(cases: &str) {
    let cases = cases.lines().map(|line| line.split_once(" => ").unwrap());
    let wrong = cases.filter_map(|(source, part)| {
        let message = error("-march=armv8.1-a", source);
        (!message.as_ref().is_some_and(|it| it.contains(part)))
            .then(|| format!("{source}: {message:?}"))
    });
    assert_eq!(Vec::from_iter(wrong).join("\n"), "");
}

#[test]
fn a_number_must_fit() {
    refuses(
        "add x0, x1, #4097 => from 0 to 4095
        ldr x0, [x1, #32768] => a multiple of 8 from 0 to 32760
        ldp x0, x1, [sp, #4] => a multiple of 8 from -512 to 504
        and x0, x1, #5 => run of ones
        and w0, w1, #0x100000001 => in 32 bits
        mov x0, #0x12345 => one instruction can make
        lsl w0, w1, #32 => from 0 to 31
        ubfx w0, w1, #30, #3 => within its register
        bfi x0, x1, #0, #0 => must have a bit
        ubfx w0, w1, #later, #3; later = 1 => must be known by now
        sshr v0.8b, v1.8b, #0 => from 1 to 8
        mov w0, v0.s[4] => from 0 to 3
        fmov s0, #0.1 => 0.1 cannot be encoded
        fmov s0, #-0.0 => cannot be encoded
        tbz w0, #32, . => from 0 to 31
        movz w0, #1, lsl #32 => from 0 to 16
        movz x0, #:abs_g0:0x10000 => from 0 to 65535
        b #2 => a multiple of 4
        tbz x0, #1, far; .skip 32768; far: => out of reach",
    );
}

#[test]
fn operands_must_have_a_form() {
    refuses(
        "add x0, w1, x2 => `add` has no such operands
        ldr x0, [x1, x2, lsl #2] => `ldr Xt, [Xn|SP, Xm{, lsl #3}]`
        ldr x0, [xzr] => no such operands
        mul v0.2d, v1.2d, v2.2d => no such operands
        add x0, x1, x2, ror #1 => takes `lsl`, `lsr` or `asr`
        cset w0, al => other than `al` and `nv`
        mul v0.8h, v1.8h, v16.h[0] => v0 to v15
        ld2 {v0.4s, v2.4s}, [x0] => consecutive registers
        ld2 {v0.4s, v1.2s}, [x0] => one arrangement
        ld1 {v0.4s}, [x0], #8 => #16
        casp x1, x2, x4, x5, [x0] => an even number
        mrs x0, nothing => unknown system register
        msr midr_el1, x0 => cannot be written
        frob x0 => unknown instruction `frob`
        add x0, x0, :got_lo12:a => cannot have this modifier
        movk x0, #:abs_g1_nc:a, lsl #32 => the shift is not
        add x0, x0, undefined => no relocation fits",
    );
}

#[test]
fn an_unpredictable_overlap_is_refused() {
    refuses(
        "ldr x0, [x0], #8 => a base that is updated
        stp x0, x1, [x1, #-16]! => a base that is updated
        ldp d0, d0, [x1] => into one register
        stxr w0, x0, [x1] => a register of its own
        stlxp w2, x0, x1, [x2] => a register of its own",
    );
    assert_eq!(error("", "ldp x0, x1, [x1]; str xzr, [sp, #-16]!; ld1 {v0.4s}, [x0], x0"), None);
}

#[test]
fn scalable_vectors_are_named() {
    refuses(
        "add z0.s, z1.s, z2.s => SVE and SME are not supported
        ptrue p0.b => SVE and SME are not supported
        ld1w {z0.s}, p0/z, [x0] => SVE and SME are not supported
        ldr z0, [x0] => SVE and SME are not supported
        .arch armv9-a+sve2; cntb x0 => SVE and SME are not supported
        smstart => SVE and SME are not supported",
    );
}

#[test]
fn a_missing_feature_is_named() {
    refuses(
        "irg x0, x1 => needs the extension memtag: add +memtag to -march
        fadd h0, h1, h2 => +fp16 to
        fmlal v0.2s, v1.2h, v2.2h => +fp16fml to
        aese v0.16b, v1.16b => +aes to
        .arch armv8-a; swp w0, w1, [x2] => +lse to
        .arch_extension nofp; add v0.4s, v0.4s, v0.4s => +simd to
        .arch armv8-a+wings => unknown extension `wings`
        .cpu z80 => unknown processor `z80`",
    );
    let source = ".arch armv8.2-a+sha3\neor3 v0.16b, v0.16b, v0.16b, v0.16b
        .arch_extension memtag\nirg x0, x1\n.cpu cortex-a55\nsdot v0.2s, v0.8b, v0.8b";
    assert_eq!(error("", source), None);
}

#[test]
fn flags_choose_features() {
    let has = |flags, op| variant(flags).unwrap().has(op);
    let march = "-march=armv8.5-a+memtag+fp16+fp16fml+crypto";
    for op in [opcode::IRG, opcode::FMLAL_4S, opcode::SHA256H_4S, opcode::SM4E_4S, opcode::CAS_X] {
        assert!(has(march, op) && !has("", op));
    }
    assert!(!has("-march=armv8-a+crypto", opcode::SM4E_4S));
    assert!(!has("-march=armv8.2-a+fp16fml+nofp16", opcode::FMLAL_4S));
    assert!(has("-mcpu=neoverse-n1", opcode::CAS_X));
    assert!(!has("-march=armv8-a -mcpu=neoverse-n1", opcode::CAS_X));
    assert!(!has("-mgeneral-regs-only -march=armv8.2-a", opcode::FADD_S));
    assert!(matches!(variant("-march=armv7-a"), Err(VariantError::UnknownArchitecture(_))));
    assert!(matches!(variant("-mabi=ilp32"), Err(VariantError::UnsupportedFlag(_))));
    let needed = opcode::row(opcode::FCMLA_4H).features();
    assert_eq!(feature::missing(needed, Variant::default().features()), ["fp16", "fcma"]);
    assert_eq!(Variant::default().decode_word(0xc8a0_7c41), None);
}

#[test]
fn a_system_register_has_three_spellings() {
    let [name, fields, numbers] = ["FPcr", "S3_3_C4_C4_0", "3:3:4:4:0"].map(SystemRegister::named);
    assert_eq!(name.map(SystemRegister::value), Some(0xda20));
    assert_eq!((fields, numbers), (name, name));
    for wrong in ["", "-", "S3_8_C4_C4_0", "S1_3_C4_C4_0", "3:3:4:4", "3:3:4:4:0:0", "DBGBVR16_EL1"]
    {
        assert_eq!(SystemRegister::named(wrong), None, "{wrong}");
    }
}
