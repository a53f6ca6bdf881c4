//! Soft float against `rustc_apfloat`, bit for bit but for which NaN comes out.

use std::cmp::Ordering;

use fastrand::Rng;
use rustc_apfloat::ieee::{Double, Single};
use rustc_apfloat::{Float, FloatConvert, Round, Status};
use tombolo_sim::Machine;

use crate::{awkward_number, machine_with, soft_variants};

const TRIALS: usize = 2000;

/// A format, as the routines' names spell it.
trait Format: Float {
    const MODE: &str;
    const SUFFIX: &str;

    /// `rustc_apfloat` has no square root, and the host's is correctly rounded.
    fn sqrt(self) -> Self;
}

impl Format for Single {
    const MODE: &str = "sf";
    const SUFFIX: &str = "f";

    fn sqrt(self) -> Self {
        Self::from_bits(f32::from_bits(self.to_bits() as u32).sqrt().to_bits().into())
    }
}

impl Format for Double {
    const MODE: &str = "df";
    const SUFFIX: &str = "";

    fn sqrt(self) -> Self {
        Self::from_bits(f64::from_bits(self.to_bits() as u64).sqrt().to_bits().into())
    }
}

/// Exponents gather at both ends of the range and around 1, so that results overflow, underflow,
/// cancel and tie.
fn awkward_float<F: Float>(random: &mut Rng) -> F {
    let (fraction_bits, bias) = (F::PRECISION as u32 - 1, F::MAX_EXP as u64);
    let exponent = match random.u8(0..8) {
        0 => random.u64(0..3),
        1 => 2 * bias + 1 - random.u64(0..3),
        2 => random.u64(0..2 * bias + 2),
        3 => bias - 70 + random.u64(0..140),
        4 => bias + random.u64(0..66),
        _ => bias - 2 + random.u64(0..5),
    };
    let fraction = if random.u8(0..6) == 0 { 0 } else { awkward_number(random, fraction_bits) };
    let magnitude = F::from_bits((exponent << fraction_bits | fraction).into());
    if random.bool() { -magnitude } else { magnitude }
}

/// Calls `name` with arguments of `bits` bits each, and gives `result_bits` bits.
fn call(
    machine: &mut Machine,
    name: &str,
    bits: usize,
    arguments: &[u128],
    result_bits: usize,
) -> u128 {
    let words = arguments.iter().flat_map(|&argument| match bits {
        64 => machine.split_wide(argument as u64).into(),
        _ => vec![argument as u32],
    });
    let result = machine.call(name, &words.collect::<Vec<_>>()).unwrap();
    if result_bits == 64 { machine.join_wide(result).into() } else { result[0].into() }
}

/// Checks the routine `name` on random operands, in both byte orders.
fn check<From: Float, To: Float, const COUNT: usize>(
    name: &str,
    expect: impl Fn([From; COUNT]) -> To,
) {
    let mut random = Rng::with_seed(5);
    for variant in soft_variants() {
        let mut machine = machine_with(variant, [name]);
        for _ in 0..TRIALS {
            let mut operands = [(); COUNT].map(|()| awkward_float::<From>(&mut random));
            if COUNT == 3 && random.bool() {
                operands[COUNT - 1] = -(operands[0] * operands[1 % COUNT]).value;
            }
            let (bits, expected) = (operands.map(Float::to_bits), expect(operands));
            let found = To::from_bits(call(&mut machine, name, From::BITS, &bits, To::BITS));
            assert!(
                found.bitwise_eq(expected) || found.is_nan() && expected.is_nan(),
                "{name}({bits:x?}) gives {:x}, not {:x}",
                found.to_bits(),
                expected.to_bits()
            );
        }
    }
}

fn arithmetic<F: Format>() {
    let name = |operation| format!("__{operation}{}3", F::MODE);
    check(&name("add"), |[a, b]: [F; 2]| (a + b).value);
    check(&name("sub"), |[a, b]: [F; 2]| (a - b).value);
    check(&name("mul"), |[a, b]: [F; 2]| (a * b).value);
    check(&name("div"), |[a, b]: [F; 2]| (a / b).value);
}

fn library<F: Format>() {
    let name = |function| format!("{function}{}", F::SUFFIX);
    for (function, round) in [
        ("floor", Round::TowardNegative),
        ("ceil", Round::TowardPositive),
        ("trunc", Round::TowardZero),
        ("round", Round::NearestTiesToAway),
        ("rint", Round::NearestTiesToEven),
    ] {
        check(&name(function), |[a]: [F; 1]| a.round_to_integral(round).value);
    }
    check(&name("fabs"), |[a]: [F; 1]| a.abs());
    check(&name("sqrt"), |[a]: [F; 1]| a.sqrt());
    check(&name("fmod"), |[a, b]: [F; 2]| a.c_fmod(b).value);
    check(&name("fmin"), |[a, b]: [F; 2]| if a < b || b.is_nan() { a } else { b });
    check(&name("fmax"), |[a, b]: [F; 2]| if a > b || b.is_nan() { a } else { b });
    check(&name("fma"), |[a, b, c]: [F; 3]| a.mul_add(b, c).value);
}

fn comparisons<F: Format>() {
    use Ordering::*;
    type Test = fn(i32) -> bool;
    let tests: [(&str, Test, &[Option<Ordering>]); 7] = [
        ("eq", |it| it == 0, &[Some(Equal)]),
        ("ne", |it| it != 0, &[Some(Less), Some(Greater), None]),
        ("lt", |it| it < 0, &[Some(Less)]),
        ("le", |it| it <= 0, &[Some(Less), Some(Equal)]),
        ("gt", |it| it > 0, &[Some(Greater)]),
        ("ge", |it| it >= 0, &[Some(Greater), Some(Equal)]),
        ("unord", |it| it != 0, &[None]),
    ];
    let (name, mut random) = (|test| format!("__{test}{}2", F::MODE), Rng::with_seed(6));
    for variant in soft_variants() {
        let mut machine = machine_with(variant, tests.map(|(test, ..)| name(test)));
        for (test, holds, orders) in tests.into_iter().cycle().take(4 * TRIALS) {
            let a = awkward_float::<F>(&mut random);
            let b = [a, -a, a.next_up().value, awkward_float(&mut random)][random.usize(0..4)];
            let result = call(&mut machine, &name(test), F::BITS, &[a.to_bits(), b.to_bits()], 32);
            assert_eq!(holds(result as i32), orders.contains(&a.partial_cmp(&b)), "{a} {test} {b}");
        }
    }
}

fn integer_conversions<F: Format>() {
    let mut random = Rng::with_seed(7);
    let cases = [("si", 32), ("di", 64)].into_iter().flat_map(|mode| [(mode, true), (mode, false)]);
    for (((mode, bits), signed), variant) in cases.flat_map(|it| soft_variants().map(|on| (it, on)))
    {
        let to_float = format!("__float{}{mode}{}", if signed { "" } else { "un" }, F::MODE);
        let to_integer = format!("__fix{}{}{mode}", if signed { "" } else { "uns" }, F::MODE);
        let mut machine = machine_with(variant, [&to_float, &to_integer]);
        for _ in 0..TRIALS {
            let (number, unused) =
                (u128::from(awkward_number(&mut random, bits as u32)), 128 - bits);
            let value = if signed { (number << unused) as i128 >> unused } else { number as i128 };
            let found = call(&mut machine, &to_float, bits, &[number], F::BITS);
            assert_eq!(found, F::from_i128(value).value.to_bits(), "{to_float}({value})");

            let float = awkward_float::<F>(&mut random);
            let whole = match signed {
                true => float.to_i128(bits).map(|it| (it << unused) as u128 >> unused),
                false => float.to_u128(bits),
            };
            let found = call(&mut machine, &to_integer, F::BITS, &[float.to_bits()], bits);
            let fits = !whole.status.contains(Status::INVALID_OP);
            assert!(found == whole.value || !fits, "{to_integer}({float}) gives {found:#x}");
        }
    }
}

#[test]
fn arithmetic_is_correctly_rounded() {
    arithmetic::<Single>();
    arithmetic::<Double>();
}

#[test]
fn library_functions_are_correctly_rounded() {
    library::<Single>();
    library::<Double>();
}

#[test]
fn comparisons_follow_libgcc() {
    comparisons::<Single>();
    comparisons::<Double>();
}

#[test]
fn conversions_are_correctly_rounded() {
    check("__extendsfdf2", |[a]: [Single; 1]| -> Double { a.convert(&mut false).value });
    check("__truncdfsf2", |[a]: [Double; 1]| -> Single { a.convert(&mut false).value });
    // Few random doubles are near the ends of single precision's range.
    for scale in [-140, 127] {
        let mut machine = machine_with(soft_variants()[0], ["__truncdfsf2"]);
        let mut random = Rng::with_seed(8);
        for _ in 0..TRIALS {
            let wide = awkward_float::<Double>(&mut random).scalbn(scale);
            let narrow: Single = wide.convert(&mut false).value;
            let found = call(&mut machine, "__truncdfsf2", 64, &[wide.to_bits()], 32);
            assert!(found == narrow.to_bits() || wide.is_nan(), "{wide} gives {found:#x}");
        }
    }
    integer_conversions::<Single>();
    integer_conversions::<Double>();
}
