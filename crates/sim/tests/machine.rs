//! Small programs that show what the machine counts, stops at and offers to its host.

use std::io::Write;
use std::sync::{Arc, Mutex};

use tombolo_link::Linker;
use tombolo_mc::asm::Assembler;
use tombolo_sim::{Error, FaultKind, LoadError, Machine};
use tombolo_superh_isa::{Cpu, Variant, reg};
use tombolo_target::{ByteOrder, Reg};

const J2: &str = "-mj2";
/// Where `_f` starts.
const START: u32 = 0x1000;

fn variant(flags: &str) -> Variant {
    Variant::new("j2", flags.split(' ')).unwrap()
}

fn object(variant: &Variant, body: &str) -> Vec<u8> {
    let source = format!(".global _f\n_f:\n{body}\n");
    let assembly = Assembler::new(variant).assemble(source.as_bytes()).unwrap();
    tombolo_elf::write(assembly.object(), variant).unwrap()
}

fn executable(variant: &Variant, body: &str) -> Vec<u8> {
    let mut linker = Linker::new(variant);
    linker.add("test.o", &object(variant, body)).unwrap();
    linker.define("_host", 0x7000_0000);
    linker.link().unwrap().elf().unwrap()
}

fn machine(flags: &str, body: &str) -> Machine {
    Machine::load_as(&executable(&variant(flags), body), variant(flags)).unwrap()
}

/// The fault's kind, and its distance from the start.
fn fault(flags: &str, body: &str) -> (FaultKind, u32) {
    let fault = machine(flags, body).run().unwrap_err();
    assert_eq!(fault.symbol(), Some("_f"));
    (fault.kind(), fault.address() - START)
}

#[test]
fn cycles_are_those_of_the_j2_core_and_of_gdb() {
    for (body, cycles, gdb_cycles) in [
        ("add r1,r2; div1 r1,r2; mov.l r1,@r4", 3, 3),
        ("mov.l @r4,r1; add r2,r3", 2, 2),
        ("mov.l @r4,r1; add r1,r3", 3, 2),
        ("mov.l @r4,r1; mov #0,r1", 3, 2),
        ("mov.l @r4+,r1; add r4,r3", 3, 2),
        ("mov.b @(1,r4),r0; add r4,r3", 2, 2),
        ("mov.b @(1,r4),r0; tst #1,r0", 3, 2),
        ("sett; bt 1f; nop; 1:", 4, 4),
        ("clrt; bt 1f; 1:", 2, 2),
        ("sett; bt/s 1f; nop; nop; 1:", 4, 4),
        ("clrt; bt/s 1f; nop; 1:", 3, 3),
        ("bra 1f; nop; 1:", 3, 3),
        ("bra 1f; mov.l @r4,r1; 1: add r1,r3", 5, 4),
        ("mul.l r1,r2; sts macl,r0", 5, 2),
        ("mul.l r1,r2; nop; nop; nop; sts macl,r0", 5, 5),
        ("bra 1f; mul.l r1,r2; 1: nop; sts macl,r0", 7, 5),
        ("muls.w r1,r2; sts macl,r0", 4, 2),
        ("dmulu.l r1,r2; sts mach,r0; sts macl,r1", 6, 3),
        ("tas.b @r4", 4, 1),
        ("mov r4,r0; cas.l r1,r2,@r0", 6, 2),
    ] {
        let mut machine = machine(J2, &format!("{body}; rts; nop"));
        machine.call("f", &[0x8000]).unwrap();
        let stats = machine.stats();
        assert_eq!((stats.cycles() - 3, stats.gdb_cycles() - 3), (cycles, gdb_cycles), "{body}");
    }
}

#[test]
fn mistakes_stop_the_program_at_their_instruction() {
    use FaultKind::*;
    let (address, size) = (0x3fff_ff02, 4);
    for (body, kind, offset) in [
        ("mov #8,r1; mov.l @(4,r1),r0", NullAccess(12), 2),
        ("mov #0,r1; bra _f; mov.b r0,@r1", NullAccess(0), 4),
        ("add #2,r15; mov.l r0,@r15", Misaligned { address, size }, 2),
        ("nop; .word 0", IllegalInstruction(0), 2),
        ("nop; .word 0x0048", IllegalInstruction(0x48), 2),
        ("nop; .word 0xfffd", Trap, 2),
        ("bra _f; .word 0x000b", IllegalSlot(0xb), 2),
        ("bra _f; .word 0xd100", IllegalSlot(0xd100), 2),
        ("bt/s _f; .word 0xc700", IllegalSlot(0xc700), 2),
        ("mov #0,r1; jsr @r1; nop", WildJump(0), 2),
        ("mov #-1,r1; jmp @r1; nop", WildJump(u32::MAX), 2),
        ("trapa #3", UnhandledTrap(3), 0),
        ("sleep", Sleep, 0),
    ] {
        assert_eq!(fault(J2, body), (kind, offset), "{body}");
    }
    let message = machine(J2, "nop; .word 0").run().unwrap_err().to_string();
    assert_eq!(message, "illegal instruction 0x0000 at 0x00001002 <_f+0x2>");
}

#[test]
fn each_processor_has_only_its_own_instructions() {
    let (shld, cas, fldi1) = (0x401d, 0x2013, 0xf09d);
    for (flag, word) in
        [("-m2", shld), ("-m2", cas), ("-m4", cas), ("-m4-nofpu", fldi1), ("-m4", fldi1)]
    {
        assert_eq!(fault(flag, &format!(".word {word}")), (FaultKind::IllegalInstruction(word), 0));
    }
    assert_eq!(fault("-m4-single", &format!(".word {fldi1}, 0xfffd")), (FaultKind::Trap, 2));
}

#[test]
fn limits_end_a_runaway_program() {
    let mut looping = machine(J2, "bra _f; nop");
    looping.set_step_limit(1000);
    assert_eq!(looping.run().unwrap_err().kind(), FaultKind::StepLimit);
    assert_eq!(looping.stats().instructions(), 1000);

    let mut recursing = machine(J2, "bsr _f; sts.l pr,@-r15");
    recursing.set_memory_limit(1 << 16);
    assert!(matches!(recursing.run().unwrap_err().kind(), FaultKind::MemoryLimit(_)));
}

#[test]
fn cas_stores_only_over_the_expected_value() {
    for flags in [J2, "-ml"] {
        let mut machine = machine(flags, "mov r4,r0; cas.l r5,r6,@r0; movt r1; rts; mov r6,r0");
        machine.memory_mut().write_word(0x8000, 7).unwrap();
        assert_eq!(machine.call("f", &[0x8000, 6, 99]), Ok([7, 0]));
        assert_eq!(machine.call("f", &[0x8000, 7, 8]), Ok([7, 1]));
        assert_eq!(machine.memory().read_word(0x8000), Ok(8));
    }
}

#[test]
fn a_conditional_store_needs_its_load() {
    let body = "movli.l @r4,r0; add #1,r0; movco.l r0,@r4; movt r1; add #1,r0; movco.l r0,@r4
                rts; movt r0";
    let mut machine = machine("-m4a", body);
    assert_eq!(machine.call("f", &[0x8000]), Ok([0, 1]));
    assert_eq!(machine.memory().read_word(0x8000), Ok(1));
}

#[test]
fn a_saturating_accumulation_stops_at_its_bound() {
    for (operation, expected) in [("mac.w", [1, 0x7fff_ffff]), ("mac.l", [0x7fff, u32::MAX])] {
        let body =
            format!("sets; .rept 3; {operation} @r4+,@r5+; .endr; sts mach,r0; rts; sts macl,r1");
        let mut machine = machine("-m3", &body);
        let operands = machine.allocate(&[0x7f; 12]).unwrap();
        assert_eq!(machine.call("f", &[operands, operands]), Ok(expected));
    }
}

#[test]
fn vector_instructions_compute_what_the_manual_says() {
    let floats = |machine: &Machine, first: u8| {
        [0, 1, 2, 3].map(|n| f32::from_bits(machine.register(float_register(reg::FR0, first + n))))
    };
    let body = "fipr fv0,fv4; ftrv xmtrx,fv0; lds r4,fpul; fsca fpul,dr8; fsrra fr11; rts; nop";
    let mut machine = machine("-m4-single", body);
    for n in 0..16 {
        machine.set_register(float_register(reg::FR0, n), f32::from(n + 5).to_bits());
        machine.set_register(float_register(reg::XF0, n), f32::from(n).to_bits());
    }
    machine.call("f", &[0x1_0000]).unwrap();
    assert_eq!(floats(&machine, 0), [176.0, 202.0, 228.0, 254.0]);
    assert_eq!(floats(&machine, 4), [9.0, 10.0, 11.0, 278.0]);
    assert_eq!(floats(&machine, 8), [0.0, 1.0, 15.0, 0.25]);
}

fn float_register(first: Reg, number: u8) -> Reg {
    Reg::new(first.index() as u8 + number)
}

#[test]
fn code_may_change_itself() {
    // Each stores `mov #2,r0` over a `mov #1,r0`: later in its block, or in one that has run.
    for body in [
        "mova 1f,r0; mov.w r4,@r0; .balign 4; 1: mov #1,r0; rts; nop",
        "mova 1f,r0; bra 1f; mov.w r4,@r0; .balign 4; 1: mov #1,r0; rts; nop",
        "mova 1f,r0; mov r0,r1; mov #2,r2; bra 1f; nop
         .balign 4; 1: mov #1,r0; dt r2; bf/s 1b; mov.w r4,@r1; rts; nop",
    ] {
        assert_eq!(machine(J2, body).call("f", &[0xe002]).unwrap()[0], 2, "{body}");
    }
    let mut machine = machine(J2, "rts; mov #1,r0");
    assert_eq!(machine.call("f", &[]).unwrap()[0], 1);
    machine.memory_mut().write(START + 2, &[0xe0, 0x02]).unwrap();
    assert_eq!(machine.call("f", &[]).unwrap()[0], 2);
}

#[test]
fn a_trap_enters_the_programs_handler_and_returns() {
    let body = "mova 2f,r0; ldc r0,vbr; mov #1,r1; sett; trapa #0; rts; movt r0
                .balign 4; 2: .long 3f; .space 0xfc; 3: mov #5,r1; clrt; rte; nop";
    assert_eq!(machine(J2, body).call("f", &[]), Ok([1, 5]));
    // The handler has the other bank, if the program is on the first.
    let body = format!("mov #0x40,r0; shll16 r0; shll8 r0; ldc r0,sr; {body}");
    assert_eq!(machine("-m3", &body).call("f", &[]), Ok([1, 1]));
}

#[test]
fn a_call_passes_words_and_checks_what_comes_back() {
    let sixth = "mov.l @(4,r15),r0; rts; mov r7,r1";
    assert_eq!(machine(J2, sixth).call("f", &[1, 2, 3, 4, 5, 6]), Ok([6, 4]));
    assert_eq!(machine(J2, sixth).call("g", &[]), Err(Error::UnknownSymbol("g".into())));
    assert_eq!(
        machine(J2, "mov #1,r4; mov #3,r5; trapa #34").call("f", &[]),
        Err(Error::Exited(3))
    );
    for (flags, statement, name) in [
        (J2, "mov #0,r14", "r14"),
        (J2, "add #-4,r15", "r15"),
        ("-m4", "fneg fr12", "fr12"),
        ("-m4a", "fpchg", "fpscr"),
    ] {
        let outcome = machine(flags, &format!("rts; {statement}")).call("f", &[]);
        assert!(matches!(outcome, Err(Error::Clobbered { register, .. }) if register == name));
    }
}

#[test]
fn a_host_function_gets_arguments_and_memory() {
    let body = "sts.l pr,@-r15; mov.l 1f,r0; jsr @r0; mov.l r4,@-r15; add #4,r15; lds.l @r15+,pr
                rts; add #1,r0; .balign 4; 1: .long _host";
    let mut machine = machine(J2, body);
    let text = machine.allocate(b"four\0").unwrap();
    let length_of_fifth = |memory: &mut tombolo_sim::Memory, words: &[u32]| {
        Ok([memory.read_string(words[4])?.len() as u32, words[1]])
    };
    machine.replace_function("host", 5, length_of_fifth).unwrap();
    assert_eq!(machine.call("f", &[text, 9]), Ok([5, 9]));
}

#[derive(Clone, Default)]
struct Shared(Arc<Mutex<Vec<u8>>>);

impl Write for Shared {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.0.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

#[test]
fn system_calls_reach_three_streams_and_no_file() {
    let mut machine = machine(J2, "trapa #34; rts; nop");
    let (output, errors) = (Shared::default(), Shared::default());
    machine.connect(&b"typed"[..], output.clone(), errors.clone());
    let buffer = machine.allocate(b"Cargo.toml\0").unwrap();
    let (read, write, open, failed) = (3, 4, 5, u32::MAX);
    assert_eq!(machine.call("f", &[open, buffer, 0, 0]), Ok([failed, 2]));
    assert_eq!(machine.call("f", &[read, 3, buffer, 9]), Ok([failed, 9]));
    assert_eq!(machine.call("f", &[write, 3, buffer, 9]), Ok([failed, 9]));
    assert_eq!(machine.call("f", &[write, 1, buffer, u32::MAX]), Ok([failed, 14]));
    assert_eq!(machine.call("f", &[read, 0, buffer, 9]), Ok([5, 0]));
    assert_eq!(machine.call("f", &[write, 1, buffer, 7]), Ok([7, 0]));
    assert_eq!(machine.call("f", &[write, 2, buffer, 2]), Ok([2, 0]));
    assert_eq!(*output.0.lock().unwrap(), b"typed.t");
    assert_eq!(*errors.0.lock().unwrap(), b"ty");
}

#[test]
fn a_profile_follows_calls_and_tail_calls() {
    let body = "sts.l pr,@-r15; bsr _g; mov #2,r4; bsr _h; mov #1,r4; lds.l @r15+,pr; nop; rts; nop
                .global _g, _h; _g: bra _h; nop; _h: dt r4; bf _h; rts; nop";
    let mut machine = machine(J2, body);
    machine.start_profile();
    machine.call("f", &[]).unwrap();
    let profile = machine.profile().unwrap();
    assert_eq!(profile.folded_stacks().to_string(), "_f 13\n_f;_g 3\n_f;_h 14\n");
    let functions: Vec<_> = profile.functions().map(|(name, cost)| (name, cost.cycles())).collect();
    assert_eq!(functions, [("_h", 14), ("_f", 13), ("_g", 3)]);
    assert_eq!(machine.stats().cycles(), 30);
    let listing = profile.listing().to_string();
    assert!(listing.contains("         3          5      1018:\tbf\t0x1016 <_h>\n"), "{listing}");
}

#[test]
fn the_header_chooses_the_processor_and_bad_files_are_refused() {
    for (flags, cpu) in [("-m2", Cpu::J2), ("-m4 -ml", Cpu::Sh4), ("-m4a-nofpu", Cpu::Sh4aNoFpu)] {
        let loaded = Machine::load(&executable(&variant(flags), "nop")).unwrap().variant();
        assert_eq!((loaded.cpu(), loaded.byte_order()), (cpu, variant(flags).byte_order()));
    }
    let (j2, elf) = (variant(J2), executable(&variant(J2), "nop"));
    let little = j2.with_byte_order(ByteOrder::Little);
    assert_eq!(Machine::load_as(&elf, little).err(), Some(LoadError::WrongByteOrder));
    assert_eq!(Machine::load(&object(&j2, "nop")).err(), Some(LoadError::NotLinked));
    assert!(matches!(Machine::load(&elf[..100]), Err(LoadError::Malformed(_))));
}
