//! The routines that are written in assembly.

use fastrand::Rng;
use tombolo_link::Linker;
use tombolo_mc::asm::Assembler;
use tombolo_sim::{Error, FaultKind, Machine};
use tombolo_superh_isa::Variant;
use tombolo_superh_isa::reg::{self, *};
use tombolo_target::Reg;

use crate::{awkward_number, finish, machine_with, soft_variants};

/// Calls a routine with special rules, and checks that it changes nothing but `may_change`.
fn call_helper(machine: &mut Machine, name: &str, inputs: &[(Reg, u32)], may_change: &[Reg]) {
    let watched = [R0, R1, R2, R3, R4, R5, R6, R7, MACH, MACL, GBR, T];
    watched.iter().for_each(|&it| machine.set_register(it, 0x5eed_0001 + 2 * it.index() as u32));
    inputs.iter().for_each(|&(register, value)| machine.set_register(register, value));
    let before = watched.map(|it| machine.register(it));
    machine.call(name, &[]).unwrap();
    for (register, before) in watched.into_iter().zip(before) {
        let kept = machine.register(register) == before;
        assert!(kept || may_change.contains(&register), "{name} changes {register:?}");
    }
}

#[test]
fn division_is_right_and_keeps_libgccs_registers() {
    let unsigned: fn(u32, u32) -> u32 = |a, b| a / b;
    let signed: fn(u32, u32) -> u32 = |a, b| (a as i32).wrapping_div(b as i32) as u32;
    for (name, divide, may_change) in [
        ("__udivsi3", unsigned, &[R0, R1, R4, T][..]),
        ("__sdivsi3", signed, &[R0, R1, R2, R3, T]),
        ("__udivsi3_i4i", unsigned, &[R0, R1, MACH, MACL, T]),
        ("__sdivsi3_i4i", signed, &[R0, R1, MACH, MACL, T]),
    ] {
        let (mut machine, mut random) =
            (machine_with(soft_variants()[0], [name]), Rng::with_seed(1));
        for _ in 0..20_000 {
            let [a, b] = [(); 2].map(|()| awkward_number(&mut random, 32) as u32);
            call_helper(&mut machine, name, &[(R4, a), (R5, b.max(1))], may_change);
            assert_eq!(machine.register(R0), divide(a, b.max(1)), "{name}({a:#x}, {b:#x})");
        }
        let by_zero = machine.call(name, &[7, 0]);
        assert!(matches!(by_zero, Err(Error::Fault(fault)) if fault.kind() == FaultKind::Trap));
    }
}

#[test]
fn shifts_change_only_their_result_and_t() {
    let by_constant = (0..=32).map(|count| format!("__ashiftrt_r4_{count}"));
    let by_variable = ["__ashlsi3", "__lshrsi3", "__ashrsi3"].map(String::from);
    let mut machine = machine_with(soft_variants()[0], by_constant.chain(by_variable));
    for (value, count) in
        [0x9e37_79b9_u32, 0x61c8_8647].into_iter().flat_map(|it| (0..32).map(move |n| (it, n)))
    {
        let arithmetic = (value as i32 >> count) as u32;
        for (name, count_register, expected) in [
            ("__ashlsi3_r0", R0, value << count),
            ("__lshrsi3_r0", R0, value >> count),
            ("__ashlsi3", R5, value << count),
            ("__lshrsi3", R5, value >> count),
            ("__ashrsi3", R5, arithmetic),
        ] {
            // Compiled code may shift by any amount, if it then ignores the result.
            for count in [count + 0xffff_ff20, count] {
                call_helper(&mut machine, name, &[(R4, value), (count_register, count)], &[R0, T]);
            }
            assert_eq!(machine.register(R0), expected, "{name} by {count}");
        }
        call_helper(&mut machine, &format!("__ashiftrt_r4_{count}"), &[(R4, value)], &[R4, T]);
        assert_eq!(machine.register(R4), arithmetic);
    }
}

const BUFFER: u32 = 0x10_0000;

/// Runs `act` on a buffer of distinct bytes, and checks that it does what `expect` does.
fn check_buffer(
    machine: &mut Machine,
    act: impl FnOnce(&mut Machine),
    expect: impl FnOnce(&mut [u8]),
) {
    let mut expected: [u8; 512] = std::array::from_fn(|index| (index % 251) as u8);
    machine.memory_mut().write(BUFFER, &expected).unwrap();
    act(machine);
    expect(&mut expected);
    let mut found = [0; 512];
    machine.memory().read(BUFFER, &mut found).unwrap();
    assert_eq!(found, expected);
}

#[test]
fn memory_is_copied_and_filled_at_every_alignment_and_overlap() {
    let mut machine = machine_with(soft_variants()[1], ["memmove", "memset"]);
    for (to, from, size) in
        (0..13).flat_map(|a| (0..13).flat_map(move |b| (0..23).map(move |c| (a, b, c))))
    {
        for (name, from) in [("memmove", from), ("memcpy", from + 64), ("memset", from + 0x1f0)] {
            let source = if name == "memset" { from } else { BUFFER + from };
            let act = |machine: &mut Machine| {
                assert_eq!(
                    machine.call(name, &[BUFFER + to, source, size]).unwrap()[0],
                    BUFFER + to
                );
            };
            let [to, from, size] = [to, from, size].map(|it| it as usize);
            check_buffer(&mut machine, act, |bytes| match name {
                "memset" => bytes[to..][..size].fill(from as u8),
                _ => bytes.copy_within(from..from + size, to),
            });
        }
    }
}

#[test]
fn gccs_block_moves_copy_their_coded_lengths() {
    let mut machine = machine_with(soft_variants()[0], ["__movmemSI4", "__movmem"]);
    let looping = &[R0, R4, R5, R6, T][..];
    for words in 1..60_u32 {
        let mut routines = vec![];
        routines.extend((words <= 16).then(|| (format!("__movmemSI{}", 4 * words), 0, &[R0][..])));
        routines.extend(
            (words >= 16).then(|| ("__movmem".into(), words / 16 * 16 - words % 16, looping)),
        );
        let parity = ["even", "odd"][words as usize % 2];
        routines.extend(
            (words >= 4).then(|| (format!("__movmem_i4_{parity}"), words / 2 - 1, looping)),
        );
        for (name, code, may_change) in routines {
            let inputs = [(R4, BUFFER), (R5, BUFFER + 256), (R6, code)];
            let act = |machine: &mut Machine| call_helper(machine, &name, &inputs, may_change);
            check_buffer(&mut machine, act, |bytes| {
                bytes.copy_within(256..256 + 4 * words as usize, 0)
            });
        }
    }
}

#[test]
fn atomics_update_their_own_bytes_and_restore_the_interrupt_mask() {
    type Update = fn(u64, u64) -> u64;
    let updates: [(&str, Update); 10] = [
        ("load", |old, _| old),
        ("store", |_, new| new),
        ("exchange", |_, new| new),
        ("compare_exchange", |_, new| new),
        ("fetch_add", u64::wrapping_add),
        ("fetch_sub", u64::wrapping_sub),
        ("fetch_and", |old, new| old & new),
        ("fetch_or", |old, new| old | new),
        ("fetch_xor", |old, new| old ^ new),
        ("fetch_nand", |old, new| !(old & new)),
    ];
    let cases = || updates.into_iter().flat_map(|update| [1, 2, 4, 8].map(|size| (update, size)));
    let mut random = Rng::with_seed(2);
    for variant in soft_variants() {
        let names = cases().map(|((name, _), size)| format!("__atomic_{name}_{size}"));
        let (mut machine, order) = (machine_with(variant, names), variant.byte_order());
        for ((name, update), size) in cases().cycle().take(1200) {
            let [old, operand] = [(); 2].map(|()| awkward_number(&mut random, 8 * size as u32));
            let is_swap = name == "compare_exchange";
            let expected = old ^ u64::from(is_swap && random.bool()) << random.usize(0..8 * size);
            let mut cells = [0xaa; 16];
            order.write(old, &mut cells[..size]);
            order.write(expected, &mut cells[8..][..size]);
            machine.memory_mut().write(BUFFER, &cells).unwrap();
            let mut arguments = [BUFFER, BUFFER + 8][..1 + usize::from(is_swap)].to_vec();
            arguments.extend(if size == 8 {
                machine.split_wide(operand).into()
            } else {
                vec![operand as u32]
            });
            machine.set_register(reg::SR, 0x31);

            let words = machine.call(&format!("__atomic_{name}_{size}"), &arguments).unwrap();
            let result =
                if size == 8 && !is_swap { machine.join_wide(words) } else { words[0].into() };
            let promised = if is_swap { (old == expected).into() } else { old };
            assert!(name == "store" || result == promised, "{name} of {size}");
            order.write(
                if old == expected { update(old, operand) } else { old },
                &mut cells[..size],
            );
            order.write(old, &mut cells[8..][..size]);
            let mut found = [0; 16];
            machine.memory().read(BUFFER, &mut found).unwrap();
            assert_eq!(
                (found, machine.register(reg::SR) & 0xf0),
                (cells, 0x30),
                "{name} of {size}"
            );
        }
    }
}

#[test]
fn characters_are_classified_as_in_ascii() {
    type Test = fn(&u8) -> bool;
    let classes: [(&str, Test); 11] = [
        ("isupper", u8::is_ascii_uppercase),
        ("islower", u8::is_ascii_lowercase),
        ("isalpha", u8::is_ascii_alphabetic),
        ("isdigit", u8::is_ascii_digit),
        ("isalnum", u8::is_ascii_alphanumeric),
        ("isxdigit", u8::is_ascii_hexdigit),
        ("isspace", |it| it.is_ascii_whitespace() || *it == 0x0b),
        ("ispunct", u8::is_ascii_punctuation),
        ("iscntrl", u8::is_ascii_control),
        ("isgraph", u8::is_ascii_graphic),
        ("isprint", |it| it.is_ascii_graphic() || *it == b' '),
    ];
    let names = classes.iter().map(|class| class.0).chain(["toupper", "tolower"]);
    let mut machine = machine_with(soft_variants()[0], names);
    let mut call = |name, character| machine.call(name, &[character]).unwrap()[0];
    for byte in 0..=255 {
        for (name, holds) in classes {
            assert_eq!(call(name, byte.into()) != 0, holds(&byte), "{name}({byte})");
            assert_eq!(call(name, u32::MAX), 0);
        }
        assert_eq!(call("toupper", byte.into()), byte.to_ascii_uppercase().into());
        assert_eq!(call("tolower", byte.into()), byte.to_ascii_lowercase().into());
    }
}

fn program(variant: Variant, source: &str) -> Machine {
    let assembly = Assembler::new(&variant).assemble(source.as_bytes()).unwrap();
    let mut linker = Linker::new(&variant);
    linker.add("main.o", &tombolo_elf::write(assembly.object(), &variant).unwrap()).unwrap();
    linker.set_entry(tombolo_runtime::Runtime::entry(variant));
    finish(variant, linker)
}

#[test]
fn start_up_runs_constructors_main_and_destructors_in_order() {
    let source = r#"
        .macro says section,text
        .section \section,"aw"; .long 1f
        .text; 1: mova 3f,r0; mov.l 2f,r1; jmp @r1; mov r0,r4; .balign 4; 2: .long _printf
        3: .asciz "\text "; .balign 2
        .endm
        says .ctors,d; says .ctors,c; says .init_array,b; says .preinit_array,a
        says .dtors,e; says .fini_array,g; says .fini_array,f

        .global _main
        _main: mov.l @(8,r5),r7; mov.l @(4,r5),r6; mov r4,r5
        mova 3f,r0; mov.l 2f,r1; jmp @r1; mov r0,r4; .balign 4; 2: .long _printf
        3: .asciz "%d %s %p "
    "#;
    for variant in soft_variants() {
        let mut machine = program(variant, source);
        machine.set_arguments(["name", "four"]);
        assert_eq!(machine.run(), Ok(11));
        assert_eq!(machine.take_output(), b"a b c d 2 four 0x0 e f g ");
    }
}

#[test]
fn longjmp_restores_the_callers_registers() {
    let source =
        ".global _main; _main: sts pr,r12; mov #5,r8; mov.l 2f,r1; mov.l 4f,r4; jsr @r1; nop
        tst r0,r0; bt 1f; lds r12,pr; rts; add r8,r0
        1: mov #0,r8; mov #0,r12; add #-8,r15; mov.l 3f,r1; mov.l 4f,r4; jsr @r1; mov #0,r5
        .balign 4; 2: .long _setjmp; 3: .long _longjmp; 4: .long buffer; .comm buffer,52,4";
    for variant in [soft_variants()[0], "sh4-elf".parse().unwrap()] {
        assert_eq!(program(variant, source).run(), Ok(6));
    }
}

#[test]
fn printf_spells_each_conversion() {
    for variant in soft_variants() {
        let mut machine = machine_with(variant, ["printf", "snprintf", "vsprintf"]);
        let text = machine.allocate(b"t\xe9xt\0").unwrap();
        let [wide, small] =
            [-1 << 40, 3.25e-5_f64.to_bits() as i64].map(|it| machine.split_wide(it as u64));
        let minus = |n: u32| n.wrapping_neg();
        let cases: [(&str, &[u32], &[u8]); 8] = [
            ("%d|%5u|%-4x|%#o|%+.3i%%", &[minus(7), 8, 255, 8, 5], b"-7|    8|ff  |010|+005%"),
            ("%hhd %hu %lX %zu", &[0x180, minus(1), minus(1), 3], b"-128 65535 FFFFFFFF 3"),
            ("%c%3c|%-6s|%.2s", &[65, 66, text, text], b"A  B|t\xe9xt  |t\xe9"),
            ("%*d|%.*d|%.*d", &[minus(3), 1, 2, 1, minus(2), 1], b"1  |01|1"),
            ("%d%d %lld", &[1, 2, wide[0], wide[1]], b"12 -1099511627776"),
            ("%f %.1e", &[small[0], small[1], small[0], small[1]], b"0.000032 3.2e-05"),
            ("%G|%010.6Lf", &[small[0], small[1], small[0], small[1]], b"3.25E-05|000.000032"),
            ("%.0d|%p", &[0, 0x1234], b"|0x1234"),
        ];
        for (template, values, expected) in cases {
            let template = machine.allocate(template.as_bytes()).unwrap();
            let [length, _] = machine.call("printf", &[&[template], values].concat()).unwrap();
            assert_eq!(
                machine.take_output().escape_ascii().to_string(),
                expected.escape_ascii().to_string()
            );
            assert_eq!(length as usize, expected.len());

            machine.call("snprintf", &[&[BUFFER, 4, template], values].concat()).unwrap();
            assert_eq!(machine.memory().read_string(BUFFER).unwrap(), expected[..3]);
            for (address, &value) in (2 * BUFFER..).step_by(4).zip(values) {
                machine.memory_mut().write_word(address, value).unwrap();
            }
            machine.call("vsprintf", &[BUFFER, template, 2 * BUFFER]).unwrap();
            assert_eq!(machine.memory().read_string(BUFFER).unwrap(), expected);
        }
        let template = machine.allocate(b"%n").unwrap();
        let refusal = machine.call("printf", &[template]).unwrap_err().to_string();
        assert!(refusal.starts_with("unsupported `printf` conversion 'n'"), "{refusal}");
        let template = machine.allocate(b"%2000000000d").unwrap();
        assert_eq!(machine.call("printf", &[template]).unwrap()[0], u32::MAX);
    }
}

#[test]
fn linux_has_the_same_routines_without_underscores() {
    let variant: Variant = "sh4-linux-gnu".parse().unwrap();
    assert_eq!(program(variant, ".global main; main: rts; mov #9,r0").run(), Ok(9));
}
