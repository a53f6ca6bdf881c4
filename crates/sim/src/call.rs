//! Calls between the host and the program, in the C convention.

use std::ops::Range;

use tombolo_superh_isa::{FpuMode, reg};
use tombolo_target::{ByteOrder, Reg, TargetDescription};

use crate::machine::{HOST, STACK_TOP, TRAP_WORD};
use crate::processor::FPSCR_MODES;
use crate::{Error, FaultKind, Machine, Memory};

pub(crate) const ARGUMENT_REGISTERS: Range<usize> = 4..8;
/// A value that no function leaves in a register by chance.
const MARKER: u32 = 0xca11_ee00;

type Body = dyn FnMut(&mut Memory, &[u32]) -> Result<[u32; 2], FaultKind> + Send;

pub(crate) struct HostFunction {
    argument_words: usize,
    body: Box<Body>,
}

/// What carries out the calls of [`Machine::HOST_CALL`].
pub(crate) type Host<'a> = dyn FnMut(&mut Machine) -> Result<(), FaultKind> + 'a;

/// Without a host there is nothing at that address but a zero word.
pub(crate) fn no_host(_: &mut Machine) -> Result<(), FaultKind> {
    Err(FaultKind::IllegalInstruction(0))
}

impl Machine {
    /// The address of the function that [`call_with_host`](Self::call_with_host) supplies.
    pub const HOST_CALL: u32 = 0xffff_fffc;

    /// Calls the function that C calls `name`, as [`call_at`](Self::call_at) does.
    pub fn call(&mut self, name: &str, arguments: &[u32]) -> Result<[u32; 2], Error> {
        self.call_at(self.required_symbol(name)?, arguments)
    }

    /// Calls the function at `address` on an empty stack, and gives R0 and R1.
    ///
    /// The first four words go in R4 to R7 and the rest on the stack. Anything else, such as a float
    /// or the address of a result in R2, is for [`set_register`](Self::set_register) beforehand.
    /// It is an error if the callee-saved registers, the stack pointer or the FPU's mode come back
    /// changed. The program's start-up code and constructors are not run.
    pub fn call_at(&mut self, address: u32, arguments: &[u32]) -> Result<[u32; 2], Error> {
        self.call_with_host(address, arguments, no_host)
    }

    /// As [`call_at`](Self::call_at), and each call of [`HOST_CALL`](Self::HOST_CALL) runs `host`,
    /// which finds the arguments in the registers and may borrow what it likes.
    pub fn call_with_host(
        &mut self,
        address: u32,
        arguments: &[u32],
        mut host: impl FnMut(&mut Machine) -> Result<(), FaultKind>,
    ) -> Result<[u32; 2], Error> {
        self.pass_arguments(arguments).map_err(|kind| self.fault(kind, address))?;
        let saved = self.variant.callee_saved().iter().map(|unit| Reg::new(unit as u8));
        let mut expected: Vec<_> = saved.map(|it| (it, MARKER | it.index() as u32)).collect();
        expected.push((reg::R15, self.processor.r[15]));
        for &(register, value) in &expected {
            self.set_register(register, value);
        }
        let fpscr = self.processor.fpscr;
        self.processor.pr = HOST;
        self.start_at(address);

        if let Some(status) = self.resume(&mut host)? {
            return Err(Error::Exited(status));
        }
        if self.variant.fpu_mode() != FpuMode::Soft {
            let exceptions = self.processor.fpscr & !FPSCR_MODES;
            expected.push((reg::FPSCR, fpscr & FPSCR_MODES | exceptions));
        }
        for (register, before) in expected {
            let after = self.register(register);
            if after != before {
                let register = self.variant.registers()[register.index()].name();
                return Err(Error::Clobbered { register, before, after });
            }
        }
        Ok([self.processor.r[0], self.processor.r[1]])
    }

    /// Makes calls of the function `name` run `body`, which gets the memory and the first
    /// `argument_words` words of the arguments, and gives R0 and R1.
    ///
    /// The two bytes at the symbol are overwritten, and nothing else need be there: a linker can
    /// give the name any free even address.
    pub fn replace_function(
        &mut self,
        name: &str,
        argument_words: usize,
        body: impl FnMut(&mut Memory, &[u32]) -> Result<[u32; 2], FaultKind> + Send + 'static,
    ) -> Result<(), Error> {
        let address = self.required_symbol(name)?;
        let mut trap = [0; 2];
        self.variant.byte_order().write(TRAP_WORD.into(), &mut trap);
        self.memory.write(address, &trap).map_err(|kind| self.fault(kind, address))?;
        self.host_functions.insert(address, HostFunction { argument_words, body: Box::new(body) });
        Ok(())
    }

    /// Copies `bytes` to memory that the program does not use, and gives their address, which is a
    /// multiple of 8.
    pub fn allocate(&mut self, bytes: &[u8]) -> Result<u32, FaultKind> {
        let address = self.next_allocation;
        self.memory.write(address, bytes)?;
        self.next_allocation = address.wrapping_add((bytes.len() + 1).next_multiple_of(8) as u32);
        Ok(address)
    }

    /// The two words in which a 64-bit argument travels.
    pub fn split_wide(&self, value: u64) -> [u32; 2] {
        in_memory_order(self.variant.byte_order(), [(value >> 32) as u32, value as u32])
    }

    /// The 64-bit result that has come back in two words.
    pub fn join_wide(&self, words: [u32; 2]) -> u64 {
        join(self.variant.byte_order(), words)
    }

    /// Carries out the trap word at `address`.
    pub(crate) fn call_host_function(&mut self, address: u32) -> Result<(), FaultKind> {
        let function = self.host_functions.get_mut(&address).ok_or(FaultKind::Trap)?;
        let registers = &mut self.processor.r;
        let on_stack =
            (0..).map(|index| self.memory.read_word(registers[15].wrapping_add(4 * index)));
        let words = registers[ARGUMENT_REGISTERS].iter().copied().map(Ok).chain(on_stack);
        let arguments = words.take(function.argument_words).collect::<Result<Vec<_>, _>>()?;
        [registers[0], registers[1]] = (function.body)(&mut self.memory, &arguments)?;
        self.return_to_caller();
        Ok(())
    }

    fn required_symbol(&self, name: &str) -> Result<u32, Error> {
        self.symbol(name).ok_or_else(|| Error::UnknownSymbol(name.into()))
    }

    fn pass_arguments(&mut self, arguments: &[u32]) -> Result<(), FaultKind> {
        let (in_registers, on_stack) =
            arguments.split_at(arguments.len().min(ARGUMENT_REGISTERS.len()));
        let registers = &mut self.processor.r;
        registers[ARGUMENT_REGISTERS][..in_registers.len()].copy_from_slice(in_registers);
        registers[15] = STACK_TOP;
        for &word in on_stack.iter().rev() {
            registers[15] = registers[15].wrapping_sub(4);
            self.memory.write_word(registers[15], word)?;
        }
        Ok(())
    }
}

/// The number that has these two words in memory.
pub(crate) fn join(byte_order: ByteOrder, words: [u32; 2]) -> u64 {
    let [high, low] = in_memory_order(byte_order, words);
    u64::from(high) << 32 | u64::from(low)
}

fn in_memory_order(byte_order: ByteOrder, [high, low]: [u32; 2]) -> [u32; 2] {
    match byte_order {
        ByteOrder::Big => [high, low],
        ByteOrder::Little => [low, high],
    }
}
