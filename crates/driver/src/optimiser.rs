//! The options that clang's optimiser is given. Tuning for SuperH belongs here and nowhere else.
//!
//! They follow the `-O` flag and precede the user's own flags, which therefore win. An option of
//! LLVM's is written as two words: `"-mllvm", "-inline-threshold=100"`.

use crate::Level;

/// With no back end to ask, the vectorisers would assume that there are vector registers.
const OPTIMISED: &[&str] = &["-fomit-frame-pointer", "-fno-vectorize", "-fno-slp-vectorize"];
const FOR_SPEED: &[&str] = &[];
/// Inline only where the code hardly grows, as GCC does. LLVM's own limit for `-Os` is ten times this.
const FOR_SIZE: &[&str] = &["-mllvm", "-inline-threshold=5"];

pub(crate) fn flags(level: Level) -> Vec<&'static str> {
    match level {
        Level::None => Vec::new(),
        Level::Speed => [OPTIMISED, FOR_SPEED].concat(),
        Level::Size => [OPTIMISED, FOR_SIZE].concat(),
    }
}
