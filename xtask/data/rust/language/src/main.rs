//! The parts of the language and the library that lean on the code generator or on its routines.

#![cfg_attr(target_os = "none", no_std, no_main)]

extern crate alloc;

use alloc::boxed::Box;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::fmt::Debug;
use core::hint::black_box;
use core::sync::atomic::Ordering::SeqCst;
use core::sync::atomic::{AtomicBool, AtomicI16, AtomicU8, AtomicU32};

#[cfg(target_os = "none")]
use tombolo_support::println;

#[cfg(target_os = "none")]
tombolo_support::entry!(main);

fn main() {
    wide_integers(
        black_box(-0x1234_5678_9abc_def0_0fed_cba9_8765),
        black_box(0x3_0000_0007_0000_0001),
    );
    floats(black_box(-1234.5678), black_box(0.3));
    atomics();
    heap();
    println!("{}", twice_plus_one(black_box(20)));
}

fn wide_integers(a: i128, b: i128) {
    let (c, d) = (a as u128, b as u128);
    println!("{} {} {} {} {:x}", a / b, a % b, c / d, c % d, c.wrapping_mul(d));
    println!(
        "{:?} {:?} {} {}",
        a.checked_mul(b),
        b.checked_mul(99),
        a >> (b % 90),
        c.rotate_left(77)
    );
    println!(
        "{} {} {} {}",
        c.count_ones(),
        d.leading_zeros(),
        d.isqrt(),
        c.swap_bytes().reverse_bits()
    );
    println!("{} {} {} {}", a as f64, c as f32, (a as f64 / 3.0) as i128, (d as f32 * 9.0) as u128);
    println!(
        "{:?} {}",
        (a as i64).overflowing_mul(b as i64),
        (a as u64).saturating_add(u64::MAX / 2)
    );
}

fn floats(x: f64, y: f32) {
    println!("{} {} {:e} {:.3}", x % 7.25, y % 0.07, x * 1e300 * 1e300, f64::from(y) / x);
    println!("{} {} {} {}", x as u8, x as i16, (x * 1e17) as i64, black_box(f32::NAN) as i32);
    println!(
        "{} {} {:?}",
        x.max(black_box(f64::NAN)),
        y.min(-y),
        x.partial_cmp(&black_box(f64::NAN))
    );
    println!(
        "{:?} {:?}",
        black_box("2.2250738585072011e-308").parse::<f64>(),
        "1e39".parse::<f32>()
    );
    println!("{}", black_box(u64::MAX - 1000) as f32 + black_box(u32::MAX) as f32);
}

fn atomics() {
    static BYTES: [AtomicU8; 4] = [const { AtomicU8::new(250) }; 4];
    let (half, word, flag) = (AtomicI16::new(-5), AtomicU32::new(9), AtomicBool::new(false));
    println!("{} {} {BYTES:?}", BYTES[1].fetch_add(10, SeqCst), BYTES[2].fetch_nand(0x0f, SeqCst));
    println!("{} {} {half:?}", half.fetch_max(3, SeqCst), half.fetch_sub(700, SeqCst));
    println!("{:?}", [8, 9].map(|old| word.compare_exchange(old, 1, SeqCst, SeqCst)));
    println!("{} {flag:?}", flag.swap(true, SeqCst));

    let shared: Arc<dyn Debug> = Arc::new([Some(1_u64), None]);
    let (other, weak) = (shared.clone(), Arc::downgrade(&shared));
    println!("{:?} {}", weak.upgrade(), Arc::strong_count(&other));
    drop((shared, other));
    println!("{:?}", weak.upgrade());
}

fn heap() {
    #[derive(Clone, Copy)]
    #[repr(align(32))]
    struct Line(u8);
    let mut lines = Vec::new();
    for n in 0..50 {
        lines.push(Line(n));
        assert_eq!(black_box(lines.as_ptr()).addr() % 32, 0);
    }
    let local = Line(lines.iter().fold(0, |sum, line| sum ^ line.0));
    println!("{} {}", local.0, black_box(&raw const local).addr() % 32);

    let step = black_box(7919_u32);
    let scramble: Box<dyn Fn(u32) -> u32> = Box::new(move |n| n * step % 101);
    let mut numbers: Vec<_> = (0..60).map(scramble).collect();
    numbers.sort_by_key(|n| n % 10);
    println!("{numbers:?}");
}

#[cfg(target_os = "none")]
tombolo_support::assembly!("twice.s");

#[cfg(target_os = "none")]
unsafe extern "C" {
    safe fn twice_plus_one(x: i32) -> i32;
}

#[cfg(not(target_os = "none"))]
fn twice_plus_one(x: i32) -> i32 {
    2 * x + one()
}

#[unsafe(no_mangle)]
extern "C" fn one() -> i32 {
    1
}
