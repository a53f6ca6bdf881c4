//! A program's memory, whichever engine holds it.

use std::fmt::Display;

use tombolo_ir::interpreter;
use tombolo_sim::Machine;

use super::{Result, RunError};

/// The memory of a running program. Numbers lie there in the target's byte order.
pub struct Memory<'a>(pub(super) Backing<'a>);

pub(super) enum Backing<'a> {
    Interpreter(&'a mut interpreter::Memory),
    Simulator(&'a mut Machine),
}

impl Memory<'_> {
    /// So many bytes from an address on.
    pub fn read(&self, address: u64, length: usize) -> Result<Vec<u8>> {
        match &self.0 {
            Backing::Interpreter(memory) => memory.read(address, length as u64).map_err(fault),
            Backing::Simulator(machine) => {
                // A program that passes a wild length must not take all of the host's memory.
                if length > MOST_BYTES {
                    return Err(fault(format!("a read of {length} bytes is too long")));
                }
                let mut bytes = vec![0; length];
                machine.memory().read(narrow(address)?, &mut bytes).map_err(fault)?;
                Ok(bytes)
            }
        }
    }

    /// The bytes from an address up to the first zero, which is left out.
    pub fn read_string(&self, address: u64) -> Result<Vec<u8>> {
        self.read_bounded_string(address, MOST_BYTES)
    }

    /// Puts bytes at an address.
    pub fn write(&mut self, address: u64, bytes: &[u8]) -> Result<()> {
        match &mut self.0 {
            Backing::Interpreter(memory) => memory.write(address, bytes).map_err(fault),
            Backing::Simulator(machine) => {
                machine.memory_mut().write(narrow(address)?, bytes).map_err(fault)
            }
        }
    }

    /// Copies bytes to new memory that is never freed, and gives their address, a multiple of 8.
    pub fn allocate(&mut self, bytes: &[u8]) -> Result<u64> {
        let address = match &mut self.0 {
            Backing::Interpreter(memory) => memory.allocate(bytes.len() as u64).map_err(fault)?,
            Backing::Simulator(machine) => {
                return machine.allocate(bytes).map(u64::from).map_err(fault);
            }
        };
        self.write(address, bytes).map(|()| address)
    }

    pub(super) fn read_bounded_string(&self, address: u64, limit: usize) -> Result<Vec<u8>> {
        let bytes =
            (0..limit as u64).map(|index| Ok(self.read(address.wrapping_add(index), 1)?[0]));
        bytes.take_while(|byte| !matches!(byte, Ok(0))).collect()
    }
}

/// As much as either engine holds.
pub(super) const MOST_BYTES: usize = 1 << 28;

pub(super) fn fault(cause: impl Display) -> RunError {
    RunError::Fault(cause.to_string())
}

fn narrow(address: u64) -> Result<u32> {
    address.try_into().map_err(|_| fault(format!("{address:#x} is beyond the address space")))
}
