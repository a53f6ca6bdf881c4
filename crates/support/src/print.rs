//! Standard output and standard error.

use core::ffi::{c_int, c_void};
use core::fmt;

unsafe extern "C" {
    fn write(descriptor: c_int, bytes: *const c_void, length: usize) -> isize;
}

/// A standard stream, without a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stream {
    /// Standard output.
    Output = 1,
    /// Standard error.
    Error = 2,
}

impl Stream {
    /// Writes all of `bytes`, which need not be text.
    pub fn write_bytes(self, mut bytes: &[u8]) -> fmt::Result {
        while !bytes.is_empty() {
            // SAFETY: the address and the length are those of a slice.
            let written = unsafe { write(self as c_int, bytes.as_ptr().cast(), bytes.len()) };
            bytes = bytes.get(written as usize..).filter(|_| written > 0).ok_or(fmt::Error)?;
        }
        Ok(())
    }
}

impl fmt::Write for Stream {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.write_bytes(text.as_bytes())
    }
}

/// Writes `text`. A failure has nowhere to be reported.
pub fn print(mut stream: Stream, text: fmt::Arguments<'_>) {
    fmt::write(&mut stream, text).ok();
}

/// Prints to standard output.
#[macro_export]
macro_rules! print {
    ($($text:tt)*) => {
        $crate::internal::print($crate::Stream::Output, ::core::format_args!($($text)*))
    };
}

/// Prints a line to standard output.
#[macro_export]
macro_rules! println {
    () => { $crate::print!("\n") };
    ($($text:tt)*) => { $crate::print!("{}\n", ::core::format_args!($($text)*)) };
}

/// Prints to standard error.
#[macro_export]
macro_rules! eprint {
    ($($text:tt)*) => {
        $crate::internal::print($crate::Stream::Error, ::core::format_args!($($text)*))
    };
}

/// Prints a line to standard error.
#[macro_export]
macro_rules! eprintln {
    () => { $crate::eprint!("\n") };
    ($($text:tt)*) => { $crate::eprint!("{}\n", ::core::format_args!($($text)*)) };
}
