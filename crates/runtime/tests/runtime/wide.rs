//! Half and quadruple precision and integers of 128 bits, against `rustc_apfloat`.

use std::cmp::Ordering;

use fastrand::Rng;
use rustc_apfloat::ieee::{Double, Half, Quad, Single};
use rustc_apfloat::{Float, FloatConvert, Status};
use tombolo_sim::Machine;
use tombolo_superh_isa::reg;
use tombolo_target::ByteOrder;

use crate::{awkward_number, machine_with, soft_variants};

const TRIALS: usize = 600;

fn awkward_wide(random: &mut Rng, bits: usize) -> u128 {
    let mut half = || u128::from(awkward_number(random, 64));
    let (high, low) = (half(), half());
    (if random.u8(0..4) == 0 { low } else { high << 64 | low }) & u128::MAX >> (128 - bits)
}

/// Exponents gather at both ends of the range of `Edges`, and around 1.
fn awkward_float<F: Float, Edges: Float>(random: &mut Rng) -> F {
    let (fraction_bits, reach) = (F::PRECISION - 1, Edges::PRECISION as i32 + 3);
    let exponent = match random.u8(0..8) {
        0 => Edges::MIN_EXP + random.i32(-reach..3),
        1 => Edges::MAX_EXP + random.i32(-2..2),
        2 => [F::MIN_EXP - 1, F::MAX_EXP + 1][random.usize(0..2)],
        3 => random.i32(F::MIN_EXP..F::MAX_EXP),
        4 | 5 => random.i32(-130..130),
        _ => random.i32(-2..3),
    };
    let field = (exponent + F::MAX_EXP).clamp(0, 2 * F::MAX_EXP + 1) as u128;
    let fraction = match random.u8(0..6) {
        0 => 0,
        // Few bits at the top, so that narrowing ties.
        1 => random.u128(..) << random.usize(0..fraction_bits) & ((1 << fraction_bits) - 1),
        _ => awkward_wide(random, fraction_bits),
    };
    let magnitude = F::from_bits(field << fraction_bits | fraction);
    if random.bool() { -magnitude } else { magnitude }
}

/// Calls `name` with arguments of `bits` bits each, and gives `result_bits` bits.
fn call(machine: &mut Machine, name: &str, bits: usize, args: &[u128], result_bits: usize) -> u128 {
    let is_big = machine.variant().byte_order() == ByteOrder::Big;
    let shifts = |bits: usize| {
        let count = bits.div_ceil(32);
        (0..count).map(move |word| 32 * if is_big { count - 1 - word } else { word })
    };
    let words = args.iter().flat_map(|arg| shifts(bits).map(move |shift| (arg >> shift) as u32));
    machine.call(name, &words.collect::<Vec<_>>()).unwrap();
    let registers = [reg::R0, reg::R1, reg::R2, reg::R3].map(|it| u128::from(machine.register(it)));
    shifts(result_bits).zip(registers).map(|(shift, word)| word << shift).sum()
}

/// Runs `trial` with the routine `name`, half of the time in each byte order.
fn each_trial(name: &str, mut trial: impl FnMut(&mut Machine, &mut Rng)) {
    let mut random = Rng::with_seed(9);
    for variant in soft_variants() {
        let mut machine = machine_with(variant, [name]);
        (0..TRIALS / 2).for_each(|_| trial(&mut machine, &mut random));
    }
}

fn assert_same<F: Float>(found: u128, expected: F, name: &str, args: &[u128]) {
    let is_same = found == expected.to_bits() || F::from_bits(found).is_nan() && expected.is_nan();
    assert!(is_same, "{name}({args:x?}) gives {found:x}, not {:x}", expected.to_bits());
}

fn conversion<From: Float + FloatConvert<To>, To: Float>(name: &str) {
    each_trial(name, |machine, random| {
        let value: From = awkward_float::<From, To>(random);
        let found = call(machine, name, From::BITS, &[value.to_bits()], To::BITS);
        assert_same::<To>(found, value.convert(&mut false).value, name, &[value.to_bits()]);
    });
}

fn integer_conversions<F: Float>(format: &str, integers: &[(&str, usize)]) {
    for (&(mode, bits), signed) in integers.iter().flat_map(|it| [(it, true), (it, false)]) {
        let (name, unused) =
            (format!("__float{}{mode}{format}", if signed { "" } else { "un" }), 128 - bits);
        each_trial(&name, |machine, random| {
            let number =
                awkward_wide(random, bits) >> [0, random.usize(0..bits)][random.usize(0..2)];
            let expected = match signed {
                true => F::from_i128((number << unused).cast_signed() >> unused),
                false => F::from_u128(number),
            };
            assert_same(
                call(machine, &name, bits, &[number], F::BITS),
                expected.value,
                &name,
                &[number],
            );
        });
        let name = format!("__fix{}{format}{mode}", if signed { "" } else { "uns" });
        each_trial(&name, |machine, random| {
            let float = awkward_float::<F, F>(random);
            let whole = match signed {
                true => float.to_i128(bits).map(|it| (it << unused).cast_unsigned() >> unused),
                false => float.to_u128(bits),
            };
            let found = call(machine, &name, F::BITS, &[float.to_bits()], bits);
            let fits = !whole.status.contains(Status::INVALID_OP);
            assert!(
                found == whole.value || !fits,
                "{name}({:x}) gives {found:#x}",
                float.to_bits()
            );
        });
    }
}

#[test]
fn quadruple_arithmetic_is_correctly_rounded() {
    type Operation = fn(Quad, Quad) -> Quad;
    let operations: [(&str, Operation); 4] = [
        ("__addtf3", |a, b| (a + b).value),
        ("__subtf3", |a, b| (a - b).value),
        ("__multf3", |a, b| (a * b).value),
        ("__divtf3", |a, b| (a / b).value),
    ];
    for (name, operation) in operations {
        each_trial(name, |machine, random| {
            for _ in 0..4 {
                let [a, b] = [(); 2].map(|()| awkward_float::<Quad, Quad>(random));
                let b = if random.u8(0..8) == 0 { a.next_up().value } else { b };
                let args = [a.to_bits(), b.to_bits()];
                assert_same(call(machine, name, 128, &args, 128), operation(a, b), name, &args);
            }
        });
    }
}

#[test]
fn quadruple_comparisons_follow_libgcc() {
    use Ordering::*;
    for (name, unordered) in [
        ("__eqtf2", 1),
        ("__netf2", 1),
        ("__lttf2", 1),
        ("__letf2", 1),
        ("__gttf2", -1),
        ("__getf2", -1),
    ] {
        each_trial(name, |machine, random| {
            let a = awkward_float::<Quad, Quad>(random);
            let b =
                [a, -a, a.next_up().value, awkward_float::<Quad, Quad>(random)][random.usize(0..4)];
            let found = call(machine, name, 128, &[a.to_bits(), b.to_bits()], 32) as i32;
            let expected = a.partial_cmp(&b).unwrap_or(if unordered > 0 { Greater } else { Less });
            assert_eq!(found.cmp(&0), expected, "{name}({:x}, {:x})", a.to_bits(), b.to_bits());
        });
    }
    each_trial("__unordtf2", |machine, random| {
        let [a, b] = [(); 2].map(|()| awkward_float::<Quad, Quad>(random));
        let found = call(machine, "__unordtf2", 128, &[a.to_bits(), b.to_bits()], 32);
        assert_eq!(found != 0, a.is_nan() || b.is_nan());
    });
}

#[test]
fn every_half_goes_to_single_precision_and_its_ties_come_back() {
    let mut machine = machine_with(soft_variants()[0], ["__extendhfsf2", "__truncsfhf2"]);
    for bits in 0..=u16::MAX.into() {
        let single: Single = Half::from_bits(bits).convert(&mut false).value;
        assert_same(
            call(&mut machine, "__extendhfsf2", 16, &[bits], 32),
            single,
            "extend",
            &[bits],
        );
        let next: Single = Half::from_bits(bits).next_up().value.convert(&mut false).value;
        let tie = (single + next).value.scalbn(-1);
        let near = [tie, tie.next_up().value, tie.next_down().value][bits as usize % 3];
        let found = call(&mut machine, "__truncsfhf2", 32, &[near.to_bits()], 16);
        assert_same::<Half>(found, near.convert(&mut false).value, "truncate", &[near.to_bits()]);
    }
}

#[test]
fn conversions_between_formats_are_correctly_rounded() {
    conversion::<Half, Double>("__extendhfdf2");
    conversion::<Half, Quad>("__extendhftf2");
    conversion::<Single, Quad>("__extendsftf2");
    conversion::<Double, Quad>("__extenddftf2");
    conversion::<Single, Half>("__truncsfhf2");
    conversion::<Double, Half>("__truncdfhf2");
    conversion::<Quad, Half>("__trunctfhf2");
    conversion::<Quad, Single>("__trunctfsf2");
    conversion::<Quad, Double>("__trunctfdf2");
}

#[test]
fn conversions_with_integers_are_correctly_rounded() {
    let integers = [("si", 32), ("di", 64), ("ti", 128)];
    integer_conversions::<Half>("hf", &integers);
    integer_conversions::<Single>("sf", &integers[2..]);
    integer_conversions::<Double>("df", &integers[2..]);
    integer_conversions::<Quad>("tf", &integers);
}
