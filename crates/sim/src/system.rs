//! newlib's system calls: `trapa #34` with the number in R4 and the arguments in R5 to R7.
//!
//! The result comes back in R0 and `errno` in R1. The program reaches its arguments and its three
//! standard streams. It finds no files, and its clock stands at zero, so every run is the same.

use std::io::{self, Read, Write};

use crate::{FaultKind, Machine};

pub(crate) const SYSTEM_CALL: u8 = 34;

const EXIT: u32 = 1;
const READ: u32 = 3;
const WRITE: u32 = 4;
const OPEN: u32 = 5;
const CLOSE: u32 = 6;
const CREATE: u32 = 8;
const SEEK: u32 = 19;
const TIME: u32 = 23;
const STAT: u32 = 38;
const ARGUMENT_COUNT: u32 = 172;
const ARGUMENT_LENGTH: u32 = 173;
const COPY_ARGUMENT: u32 = 174;

/// The status with which newlib exits on `abort` or any signal.
const KILLED: u32 = 0xdead;
const LONGEST_READ: usize = 1 << 16;

/// newlib's values of `errno`.
#[derive(Clone, Copy)]
enum Errno {
    NoSuchFile = 2,
    BadDescriptor = 9,
    BadAddress = 14,
    InvalidArgument = 22,
    NotSeekable = 29,
    NotImplemented = 88,
}

#[derive(Default)]
pub(crate) struct System {
    pub(crate) arguments: Vec<Vec<u8>>,
    /// The output, while there are no streams to take it.
    pub(crate) captured: Vec<u8>,
    input: Option<Box<dyn Read + Send>>,
    /// Standard output and standard error.
    outputs: Option<[Box<dyn Write + Send>; 2]>,
    /// Which of them was written last.
    latest_output: usize,
}

impl System {
    pub(crate) fn connect(
        &mut self,
        input: Box<dyn Read + Send>,
        outputs: [Box<dyn Write + Send>; 2],
    ) {
        (self.input, self.outputs) = (Some(input), Some(outputs));
    }

    pub(crate) fn flush(&mut self) -> Result<(), FaultKind> {
        let latest = self.outputs.as_mut().map(|outputs| &mut outputs[self.latest_output]);
        latest.map_or(Ok(()), Write::flush).map_err(stream_failure)
    }

    /// Writes to the stream with this descriptor, and tells whether there is one.
    pub(crate) fn write(&mut self, descriptor: u32, bytes: &[u8]) -> Result<bool, FaultKind> {
        let index = match descriptor {
            1 | 2 => descriptor as usize - 1,
            _ => return Ok(false),
        };
        // Both streams may be buffered and lead to the same place.
        if index != self.latest_output {
            self.flush()?;
            self.latest_output = index;
        }
        match &mut self.outputs {
            Some(outputs) => outputs[index].write_all(bytes).map_err(stream_failure)?,
            None => self.captured.extend_from_slice(bytes),
        }
        Ok(true)
    }

    fn read(&mut self, buffer: &mut [u8]) -> Result<usize, FaultKind> {
        // A prompt must show before the program waits for its answer.
        self.flush()?;
        self.input.as_mut().map_or(Ok(0), |input| input.read(buffer)).map_err(stream_failure)
    }
}

fn stream_failure(error: io::Error) -> FaultKind {
    FaultKind::Stream(error.kind())
}

impl Machine {
    /// Carries out the call that the registers ask for, and gives the status if it is an exit.
    pub(crate) fn system_call(&mut self) -> Result<Option<i32>, FaultKind> {
        let [number, first, address, length] = [4, 5, 6, 7].map(|index| self.processor.r[index]);
        let (length, argument) = (length as usize, self.system.arguments.get(first as usize));
        let result = match (number, first) {
            (EXIT, KILLED) => return Err(FaultKind::Abort),
            (EXIT, status) => return Ok(Some(status as i32)),
            (READ, 0) => {
                let mut buffer = vec![0; length.min(LONGEST_READ)];
                let count = self.system.read(&mut buffer)?;
                self.memory.write(address, &buffer[..count])?;
                Ok(count)
            }
            (WRITE, _) if length > self.memory.limit() => Err(Errno::BadAddress),
            (WRITE, descriptor) => {
                let mut bytes = vec![0; length];
                self.memory.read(address, &mut bytes)?;
                self.system.write(descriptor, &bytes)?.then_some(length).ok_or(Errno::BadDescriptor)
            }
            (CLOSE, 0..=2) | (TIME, _) => Ok(0),
            (SEEK, 0..=2) => Err(Errno::NotSeekable),
            (READ | CLOSE | SEEK, _) => Err(Errno::BadDescriptor),
            (OPEN | CREATE | STAT, _) => Err(Errno::NoSuchFile),
            (ARGUMENT_COUNT, _) => Ok(self.system.arguments.len()),
            (ARGUMENT_LENGTH, _) => argument.map(Vec::len).ok_or(Errno::InvalidArgument),
            (COPY_ARGUMENT, _) if let Some(argument) = argument => {
                self.memory.write(address, &[argument, &[0][..]].concat())?;
                Ok(argument.len() + 1)
            }
            (COPY_ARGUMENT, _) => Err(Errno::InvalidArgument),
            _ => Err(Errno::NotImplemented),
        };
        [self.processor.r[0], self.processor.r[1]] = match result {
            Ok(value) => [value as u32, 0],
            Err(errno) => [u32::MAX, errno as u32],
        };
        Ok(None)
    }
}
