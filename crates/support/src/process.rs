//! How a program starts and ends.

use core::ffi::{CStr, c_char, c_int};
use core::fmt::Debug;
use core::panic::PanicInfo;
use core::sync::atomic::{AtomicBool, AtomicPtr, Ordering};

use crate::eprintln;

/// The status that a panic gives a program that has `std`.
const PANIC_STATUS: i32 = 101;

static ARGUMENTS: AtomicPtr<*const c_char> = AtomicPtr::new(core::ptr::null_mut());

/// Makes a function the start of a `#![no_main]` program, and does what `handlers!` does.
///
/// The function takes no arguments and returns a [`Termination`].
#[macro_export]
macro_rules! entry {
    ($main:path) => {
        $crate::handlers!();
        const _: () = {
            #[unsafe(export_name = "main")]
            unsafe extern "C" fn __entry(
                count: i32,
                words: *mut *const ::core::ffi::c_char,
            ) -> i32 {
                // SAFETY: the start-up code passes what C's `main` expects.
                unsafe { $crate::internal::keep_arguments(count, words) };
                $crate::Termination::report($main())
            }
        };
    };
}

/// Makes [`Heap`](crate::Heap) the global allocator and [`report_panic`] the panic handler. A
/// static library uses this in place of `entry!`.
#[macro_export]
macro_rules! handlers {
    () => {
        const _: () = {
            #[global_allocator]
            static HEAP: $crate::Heap = $crate::Heap;

            #[panic_handler]
            fn panic(info: &::core::panic::PanicInfo<'_>) -> ! {
                $crate::report_panic(info)
            }
        };
    };
}

/// What the function given to `entry!` may return.
pub trait Termination {
    /// The program's exit status.
    fn report(self) -> i32;
}

impl Termination for () {
    fn report(self) -> i32 {
        0
    }
}

impl Termination for i32 {
    fn report(self) -> i32 {
        self
    }
}

/// An error is printed, and the status is 1.
impl<T: Termination, E: Debug> Termination for Result<T, E> {
    fn report(self) -> i32 {
        self.map(T::report).unwrap_or_else(|error| {
            eprintln!("Error: {error:?}");
            1
        })
    }
}

/// Ends the program, as C's `exit` does.
pub fn exit(status: i32) -> ! {
    unsafe extern "C" {
        safe fn exit(status: c_int) -> !;
    }
    exit(status)
}

/// Prints a panic's place and message on standard error, and exits with status 101.
pub fn report_panic(info: &PanicInfo<'_>) -> ! {
    // Formatting the message may panic again.
    static IS_PANICKING: AtomicBool = AtomicBool::new(false);
    if !IS_PANICKING.load(Ordering::Relaxed) {
        IS_PANICKING.store(true, Ordering::Relaxed);
        eprintln!("{info}");
    }
    exit(PANIC_STATUS)
}

/// Keeps the arguments for [`args`].
///
/// # Safety
///
/// Unless `count` is 0, `words` is a list of C strings that ends with null and lives for ever.
pub unsafe fn keep_arguments(count: c_int, words: *mut *const c_char) {
    if count > 0 {
        ARGUMENTS.store(words, Ordering::Relaxed);
    }
}

/// The program's name and arguments. There are none unless it started through `entry!`.
pub fn args() -> impl Iterator<Item = &'static CStr> {
    let mut next = ARGUMENTS.load(Ordering::Relaxed);
    // SAFETY: `keep_arguments` was promised a list that ends with null, and this stops there.
    core::iter::from_fn(move || unsafe {
        let word = *next.as_ref().filter(|word| !word.is_null())?;
        next = next.add(1);
        Some(CStr::from_ptr(word))
    })
}
