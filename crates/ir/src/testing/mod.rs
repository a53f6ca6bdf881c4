//! Random programs, to test a back end against the [interpreter](crate::interpreter).
//!
//! Each is valid, ends soon, does nothing undefined, and has a result that depends on no
//! unspecified bit and on no address. It calls nothing outside its module.
//!
//! ```
//! use tombolo_ir::Interpreter;
//! use tombolo_ir::testing::{ENTRY, Generator};
//! use tombolo_target::{ByteOrder, DataLayout};
//!
//! let module = Generator::new(4).generate(7);
//! let mut interpreter = Interpreter::new(&module, &DataLayout::new(ByteOrder::Big, 4, 4))?;
//! assert!(interpreter.call(ENTRY, &[12345])?[0].is_some());
//! # Ok::<(), tombolo_ir::interpreter::Stop>(())
//! ```

mod arithmetic;
mod calls;
mod control;
mod memory;
mod vectors;
mod writer;

use fastrand::Rng;

use crate::{Module, Type};

/// The function to call. It takes any `i32`, and gives an `i32` checksum of all that it computed.
pub const ENTRY: &str = "checksum";

bitflags::bitflags! {
    /// What a program may use beyond `i1` to `i32`, memory, branches, switches and plain calls.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Features: u32 {
        /// 64-bit integers.
        const I64 = 1;
        /// Integers of other widths, up to 200 bits.
        const ODD_WIDTHS = 1 << 1;
        /// Divisions and conversions to and from floats of integers of more than 64 bits.
        const WIDE_DIVISION = 1 << 2;
        /// Floats, with the arithmetic that soft-float routines provide.
        const FLOATS = 1 << 3;
        /// The operations on floats that may need the C library, such as roots and rounding.
        const MATH = 1 << 4;
        /// Atomic accesses of up to a word, and fences.
        const ATOMICS = 1 << 5;
        /// Variadic functions.
        const VARIADICS = 1 << 6;
        /// Aggregates as arguments and results.
        const AGGREGATES = 1 << 7;
        /// Functions with several results.
        const MANY_RESULTS = 1 << 8;
        /// Stack space of a size known at run time, and slots aligned to more than 4 bytes.
        const DYNAMIC_STACK = 1 << 9;
        /// Jumps to computed labels.
        const INDIRECT_JUMPS = 1 << 10;
        /// The operations on words that the back end's own passes write.
        const WORD_OPERATIONS = 1 << 11;
        /// Vectors of the other types, and integers as wide as those.
        const VECTORS = 1 << 12;
    }
}

/// Makes random programs.
#[derive(Clone, Copy, Debug)]
pub struct Generator {
    word: Type,
    features: Features,
    size: usize,
}

impl Generator {
    /// A generator with all features, for a target whose pointers take 4 or else 8 bytes.
    pub fn new(pointer_size: u32) -> Self {
        let word = if pointer_size == 4 { Type::I32 } else { Type::I64 };
        Self { word, features: Features::all(), size: 60 }
    }

    /// The same generator with just these features.
    pub fn with_features(self, features: Features) -> Self {
        Self { features, ..self }
    }

    /// The same generator with about this many statements in a program; 60 at first.
    /// Small programs make failures easy to read, and large ones exhaust registers and ranges.
    pub fn with_size(self, size: usize) -> Self {
        Self { size, ..self }
    }

    /// The program for a seed.
    pub fn generate(&self, seed: u64) -> Module {
        let (mut module, mut random) = (Module::new(), Rng::with_seed(seed));
        let globals = memory::add_globals(&mut module, &mut random);
        let mut callees = Vec::new();
        let count = random.usize(..=(self.size / 12).min(6));
        for index in 0..=count {
            let plan = writer::Plan {
                generator: *self,
                types: writer::choose_types(self.features, &mut random),
                globals: &globals,
                callees: &callees,
                size: if index == count { self.size / 2 } else { self.size / 2 / count }.max(1),
            };
            let name = (index < count).then(|| format!("function{index}"));
            let callee = plan.write(&mut module, &mut random, name.as_deref());
            callees.push(callee);
        }
        module
    }
}
