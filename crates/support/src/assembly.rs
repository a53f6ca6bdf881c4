//! Assembly files as part of a crate.

/// Assembles a file in GNU as syntax and links it with the crate. The path is relative to the
/// source file that names it.
///
/// Declare its functions in an `extern "C"` block. As in C, the symbol of `f` is `_f`.
#[macro_export]
macro_rules! assembly {
    ($path:literal) => {
        const _: () = {
            const FILE: &str = ::core::concat!($path, "\0", ::core::include_str!($path));
            // `tombolo cargo` finds this in the IR, and replaces it by what it assembles to.
            #[used]
            #[unsafe(link_section = ".tombolo.assembly")]
            static ASSEMBLY: [u8; FILE.len()] = $crate::internal::to_array(FILE);
        };
    };
}

/// The bytes of `text`, which has `N` of them.
pub const fn to_array<const N: usize>(text: &str) -> [u8; N] {
    *text.as_bytes().first_chunk().expect("the array is as long as the text")
}
