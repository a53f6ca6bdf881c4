//! The part of the C library that an interpreted program gets, so that it can print what a
//! simulated one prints.

use tombolo_ir::interpreter;
use tombolo_sim::FaultKind;
use tombolo_sim::printf::{self, Source};

use super::memory::{Backing, MOST_BYTES, fault};
use super::{Memory, Result, RunError};

/// A call of one of the functions. Each argument is its bits.
pub(super) struct Call<'a> {
    pub(super) memory: &'a mut interpreter::Memory,
    pub(super) arguments: &'a [i128],
    pub(super) output: &'a mut Vec<u8>,
    pub(super) pointer_bits: u32,
}

type Body = fn(Call<'_>) -> Result<i128>;

/// Each function with the number of its named parameters.
pub(super) const FUNCTIONS: &[(&str, usize, Body)] = &[
    ("printf", 1, |mut call| {
        let template = call.string(MOST_BYTES).map_err(|it| it.0)?;
        let text = printf::format(&template, &mut call, MOST_BYTES).map_err(|it| it.0)?;
        call.output.extend(text.iter().flatten());
        Ok(text.map_or(-1, |text| text.len() as i128))
    }),
    ("puts", 1, |mut call| {
        let text = call.text(0)?;
        call.output.extend(text.iter().chain(b"\n"));
        Ok(0)
    }),
    ("putchar", 1, |call| {
        call.output.push(call.arguments[0] as u8);
        Ok(call.arguments[0] & 0xff)
    }),
    ("malloc", 1, |call| Ok(call.memory.allocate(call.word(0)).unwrap_or(0).into())),
    ("calloc", 2, |mut call| {
        let size = call.word(0).saturating_mul(call.word(1));
        let Ok(address) = call.memory.allocate(size) else { return Ok(0) };
        call.fill(address, 0, size)
    }),
    ("free", 1, |_| Ok(0)),
    ("exit", 1, |call| Err(RunError::Exit(call.arguments[0] as i32))),
    ("abort", 0, |_| Err(fault("abort"))),
    ("strlen", 1, |mut call| Ok(call.text(0)?.len() as i128)),
    ("strcmp", 2, |mut call| Ok(difference(&call.text(0)?, &call.text(1)?))),
    ("memcpy", 3, copy),
    ("memmove", 3, copy),
    ("memset", 3, |mut call| call.fill(call.word(0), call.arguments[1] as u8, call.word(2))),
    ("memcmp", 3, |call| {
        let bytes = |index| call.memory.read(call.word(index), call.word(2)).map_err(fault);
        Ok(difference(&bytes(0)?, &bytes(1)?))
    }),
    ("sqrt", 1, |call| Ok(call.float(0).sqrt().to_bits().into())),
    ("fabs", 1, |call| Ok(call.float(0).abs().to_bits().into())),
    ("floor", 1, |call| Ok(call.float(0).floor().to_bits().into())),
    ("ceil", 1, |call| Ok(call.float(0).ceil().to_bits().into())),
    ("fmod", 2, |call| Ok((call.float(0) % call.float(1)).to_bits().into())),
];

fn copy(call: Call<'_>) -> Result<i128> {
    call.memory.copy(call.word(0), call.word(1), call.word(2)).map_err(fault)?;
    Ok(call.arguments[0])
}

/// That of the first bytes that differ, as if a zero followed each.
fn difference(left: &[u8], right: &[u8]) -> i128 {
    let pairs = left.iter().chain(&[0]).zip(right.iter().chain(&[0]));
    pairs.map(|(&a, &b)| i128::from(a) - i128::from(b)).find(|&it| it != 0).unwrap_or(0)
}

impl Call<'_> {
    /// An address or a size.
    fn word(&self, index: usize) -> u64 {
        self.arguments[index] as u64 & u64::MAX >> (64 - self.pointer_bits)
    }

    fn float(&self, index: usize) -> f64 {
        f64::from_bits(self.arguments[index] as u64)
    }

    fn text(&mut self, index: usize) -> Result<Vec<u8>> {
        let address = self.word(index);
        Memory(Backing::Interpreter(self.memory)).read_string(address)
    }

    fn fill(&mut self, address: u64, byte: u8, size: u64) -> Result<i128> {
        let bytes = vec![byte; size.min(MOST_BYTES as u64) as usize];
        self.memory.write(address, &bytes).map(|()| address.into()).map_err(fault)
    }
}

/// Keeps the simulator's error type out of [`RunError`]'s conversions.
pub(super) struct FormatError(RunError);

impl From<FaultKind> for FormatError {
    fn from(kind: FaultKind) -> Self {
        Self(fault(kind))
    }
}

impl Source for Call<'_> {
    type Error = FormatError;

    fn pointer_bits(&self) -> u32 {
        self.pointer_bits
    }

    fn integer(&mut self, _: u32) -> std::result::Result<u64, FormatError> {
        let next = self.arguments.split_off_first().map(|&bits| bits as u64);
        next.ok_or_else(|| FormatError(fault("`printf` is given too few arguments")))
    }

    fn double(&mut self) -> std::result::Result<f64, FormatError> {
        self.integer(64).map(f64::from_bits)
    }

    fn string(&mut self, limit: usize) -> std::result::Result<Vec<u8>, FormatError> {
        let address = self.integer(self.pointer_bits)?;
        Memory(Backing::Interpreter(self.memory))
            .read_bounded_string(address, limit)
            .map_err(FormatError)
    }
}
