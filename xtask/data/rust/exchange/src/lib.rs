//! Each `rust_NAME` hands its arguments to `c_NAME` in main.c, and gives back what that returns.
//! `rust_text` has both sides use the heap. Rust prints what it sees, so that a mistake on the way
//! in cannot be undone by the same one on the way out.

#![cfg_attr(target_os = "none", no_std)]

extern crate alloc;

use core::ffi::{CStr, c_char, c_int};

#[cfg(target_os = "none")]
use tombolo_support::println;

#[cfg(target_os = "none")]
tombolo_support::handlers!();

macro_rules! structs {
    ($($name:ident($($field:ty),*);)*) => {
        $(#[derive(Clone, Copy, Debug)] #[repr(C)] pub struct $name($($field),*);)*
    };
}

structs! {
    Word(i32);
    Pair(i32, i32);
    Colour(u8, u8, u8, u8);
    Halves(i16, i16, i16);
    Bytes([u8; 8]);
    Mixed(u8, i64, f32);
    Float(f32);
    Double(f64);
    Point(f32, f32);
    Vector(f32, f32, f32);
    Range(f64, f64);
    Large([i32; 9]);
}

macro_rules! relay {
    ($($rust:ident $c:ident($($name:ident: $type:ty),*) -> $result:ty;)*) => {$(
        unsafe extern "C" {
            safe fn $c($($name: $type),*) -> $result;
        }

        #[unsafe(no_mangle)]
        extern "C" fn $rust($($name: $type),*) -> $result {
            let result = $c($($name),*);
            println!("{:?} -> {result:?}", ($($name,)*));
            result
        }
    )*};
}

relay! {
    rust_narrow c_narrow(a: i8, b: u8, c: i16, d: u16, e: bool, f: i8, g: u16) -> i8;
    rust_wide c_wide(a: i32, b: i64, c: u64, d: i32, e: i64) -> i64;
    rust_floats c_floats(a: f32, b: f64, c: f32, d: i32, e: f32, f: f32, g: f32, h: f32, i: f32, j: f32) -> f32;
    rust_doubles c_doubles(a: f64, b: f64, c: f64, d: f64, e: f64, f: i32) -> f64;
    rust_word c_word(a: Word, b: Colour) -> Word;
    rust_pair c_pair(a: i32, b: Pair, c: Pair, d: i32) -> Pair;
    rust_halves c_halves(a: Halves, b: Bytes) -> Halves;
    rust_bytes c_bytes(a: Bytes) -> Bytes;
    rust_mixed c_mixed(a: i32, b: Mixed, c: i32) -> Mixed;
    rust_float c_float(a: Float, b: Double, c: f32) -> Float;
    rust_double c_double(a: Double) -> Double;
    rust_point c_point(a: Point, b: f32) -> Point;
    rust_vector c_vector(a: Vector, b: Vector) -> Vector;
    rust_range c_range(a: Range) -> Range;
    rust_large c_large(a: i32, b: Large) -> Large;
}

unsafe extern "C" {
    fn snprintf(text: *mut c_char, size: usize, format: *const c_char, ...) -> c_int;
}

#[unsafe(no_mangle)]
unsafe extern "C" fn rust_text(name: *const c_char, each: extern "C" fn(*const c_char, u32)) {
    let mut text = alloc::vec![0; 64];
    let format = c"%s %d %.2f".as_ptr();
    unsafe { snprintf(text.as_mut_ptr(), text.len(), format, name, -3, 2.5) };
    let text = alloc::sync::Arc::<CStr>::from(unsafe { CStr::from_ptr(text.as_ptr()) });
    let share = core::hint::black_box(u128::MAX) / (text.count_bytes() as u128) << 3;
    each(text.clone().as_ptr(), share as u32 / text.count_bytes() as u32);
}
