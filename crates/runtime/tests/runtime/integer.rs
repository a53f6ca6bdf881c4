//! The integer routines that are written in IR, against Rust's arithmetic.

use fastrand::Rng;

use crate::{awkward_number, machine_with, soft_variants};

const TRIALS: usize = 5000;

#[test]
fn two_words_are_multiplied_and_divided() {
    type Operation = fn(u64, u64) -> u64;
    let operations: [(&str, Operation); 5] = [
        ("__muldi3", u64::wrapping_mul),
        ("__udivdi3", |a, b| a / b),
        ("__umoddi3", |a, b| a % b),
        ("__divdi3", |a, b| (a as i64).wrapping_div(b as i64) as u64),
        ("__moddi3", |a, b| (a as i64).wrapping_rem(b as i64) as u64),
    ];
    let mut random = Rng::with_seed(3);
    for variant in soft_variants() {
        let mut machine = machine_with(variant, operations.map(|(name, _)| name));
        for (name, operation) in operations.into_iter().cycle().take(5 * TRIALS) {
            let (a, b) = (awkward_number(&mut random, 64), awkward_number(&mut random, 64).max(1));
            let arguments = [a, b].map(|number| machine.split_wide(number));
            let result = machine.call(name, arguments.as_flattened()).unwrap();
            assert_eq!(machine.join_wide(result), operation(a, b), "{name}({a:#x}, {b:#x})");
        }
    }
}

#[test]
fn two_words_are_shifted_by_every_count() {
    type Shift = fn(u64, u32) -> u64;
    let shifts: [(&str, Shift); 3] = [
        ("__ashldi3", |value, count| value << count),
        ("__lshrdi3", |value, count| value >> count),
        ("__ashrdi3", |value, count| (value as i64 >> count) as u64),
    ];
    for variant in soft_variants() {
        let mut machine = machine_with(variant, shifts.map(|(name, _)| name));
        for (name, shift) in shifts {
            for value in [0x9e37_79b9_7f4a_7c15, 0x61c8_8646_80b5_83eb] {
                for count in 0..64 {
                    let [first, second] = machine.split_wide(value);
                    let result = machine.call(name, &[first, second, count]).unwrap();
                    assert_eq!(machine.join_wide(result), shift(value, count), "{name} by {count}");
                }
            }
        }
    }
}

#[test]
fn bits_are_counted_and_bytes_swapped() {
    type Count = fn(u64) -> u32;
    let counts: [(&str, u32, Count); 7] = [
        ("__clzsi2", 32, |x| (x as u32).leading_zeros()),
        ("__ctzsi2", 32, |x| (x as u32).trailing_zeros()),
        ("__popcountsi2", 32, u64::count_ones),
        ("__bswapsi2", 32, |x| (x as u32).swap_bytes()),
        ("__clzdi2", 64, u64::leading_zeros),
        ("__ctzdi2", 64, u64::trailing_zeros),
        ("__popcountdi2", 64, u64::count_ones),
    ];
    let mut random = Rng::with_seed(4);
    for variant in soft_variants() {
        let mut machine = machine_with(variant, counts.map(|(name, ..)| name));
        for (name, bits, count) in counts.into_iter().cycle().take(TRIALS) {
            let x = awkward_number(&mut random, bits);
            let arguments = if bits == 64 { machine.split_wide(x) } else { [x as u32, 0] };
            assert_eq!(machine.call(name, &arguments).unwrap()[0], count(x), "{name}({x:#x})");
        }
    }
}
