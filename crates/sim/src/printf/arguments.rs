//! Takes the arguments of a variadic call one by one, as GCC's `va_arg` does.

use std::collections::VecDeque;

use tombolo_target::ByteOrder;

use super::Source;
use crate::call::{ARGUMENT_REGISTERS, join};
use crate::processor::Processor;
use crate::{FaultKind, Memory};

const FLOAT_REGISTERS: std::ops::Range<usize> = 4..12;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Convention {
    /// Floats travel as integers, and two words may be split between a register and the stack.
    Soft,
    /// Two words that do not fit go on the stack, and later ones still take the free register.
    Double,
    /// A `double` has 32 bits, and two words that do not fit use up the registers.
    SingleOnly,
    /// The same, but a `double` has 64 bits and travels as two words.
    SoftDouble,
}

impl Convention {
    pub(super) fn new(number: u32) -> Self {
        match number {
            0 => Self::Soft,
            1 => Self::Double,
            2 => Self::SingleOnly,
            _ => Self::SoftDouble,
        }
    }
}

pub(super) struct Arguments<'a> {
    memory: &'a Memory,
    convention: Convention,
    byte_order: ByteOrder,
    /// What is left of the registers, in memory order.
    integers: VecDeque<u32>,
    floats: VecDeque<u32>,
    stack: u32,
}

impl<'a> Arguments<'a> {
    pub(super) fn new(
        processor: &Processor,
        memory: &'a Memory,
        convention: Convention,
        byte_order: ByteOrder,
    ) -> Self {
        // A pair of registers has its high word first.
        let swap = usize::from(convention == Convention::Double && byte_order == ByteOrder::Little);
        let floats = FLOAT_REGISTERS.map(|index| processor.fr[index ^ swap]).collect();
        let integers = processor.r[ARGUMENT_REGISTERS].iter().copied().collect();
        Self { memory, convention, byte_order, integers, floats, stack: processor.r[15] }
    }

    /// Takes all further arguments from the stack.
    pub(super) fn skip_registers(&mut self) {
        self.integers.clear();
        self.floats.clear();
    }

    /// Goes on with the arguments of the `va_list` that comes next.
    pub(super) fn enter_list(&mut self, is_renesas: bool) -> Result<(), FaultKind> {
        if self.convention == Convention::Soft || is_renesas {
            self.stack = self.word()?;
            self.skip_registers();
        } else {
            self.integers = self.saved_registers(ARGUMENT_REGISTERS.len())?;
            self.floats = self.saved_registers(FLOAT_REGISTERS.len())?;
            self.stack = self.stack_word()?;
        }
        Ok(())
    }

    pub(super) fn word(&mut self) -> Result<u32, FaultKind> {
        self.integers.pop_front().map_or_else(|| self.stack_word(), Ok)
    }

    fn wide(&mut self) -> Result<u64, FaultKind> {
        let is_whole = self.integers.len() >= 2 || self.convention == Convention::Soft;
        if !is_whole && self.convention != Convention::Double {
            self.integers.clear();
        }
        let next = if is_whole { Self::word } else { Self::stack_word };
        Ok(join(self.byte_order, [next(self)?, next(self)?]))
    }

    fn float_word(&mut self) -> Result<u32, FaultKind> {
        self.floats.pop_front().map_or_else(|| self.stack_word(), Ok)
    }

    fn stack_word(&mut self) -> Result<u32, FaultKind> {
        let address = self.stack;
        self.stack = address.wrapping_add(4);
        self.memory.read_word(address)
    }

    /// The words between two of a `va_list`'s pointers, which come next on the stack.
    fn saved_registers(&mut self, most: usize) -> Result<VecDeque<u32>, FaultKind> {
        let addresses = (self.stack_word()?..self.stack_word()?).step_by(4).take(most);
        addresses.map(|address| self.memory.read_word(address)).collect()
    }
}

impl Source for Arguments<'_> {
    type Error = FaultKind;

    fn pointer_bits(&self) -> u32 {
        32
    }

    fn integer(&mut self, bits: u32) -> Result<u64, FaultKind> {
        if bits > 32 { self.wide() } else { self.word().map(u64::from) }
    }

    fn double(&mut self) -> Result<f64, FaultKind> {
        Ok(match self.convention {
            Convention::Soft | Convention::SoftDouble => f64::from_bits(self.wide()?),
            Convention::Double => {
                f64::from_bits(join(self.byte_order, [self.float_word()?, self.float_word()?]))
            }
            Convention::SingleOnly => f32::from_bits(self.float_word()?).into(),
        })
    }

    fn string(&mut self, limit: usize) -> Result<Vec<u8>, FaultKind> {
        self.memory.read_bounded_string(self.word()?, limit)
    }
}
