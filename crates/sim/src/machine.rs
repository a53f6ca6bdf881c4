//! The machine as a whole, and the loop that runs it.

use std::io::{Read, Write};

use rustc_hash::FxHashMap;
use tombolo_superh_isa::Variant;
use tombolo_target::{Reg, TargetDescription};

use crate::block::{Block, BlockCache};
use crate::call::{Host, HostFunction, no_host};
use crate::printf::FORMAT_CALL;
use crate::processor::{Processor, Stop};
use crate::profile::Profiler;
use crate::symbols::Symbols;
use crate::system::{SYSTEM_CALL, System};
use crate::timing::Clock;
use crate::{Fault, FaultKind, Memory, Profile, Stats};

/// Where a function that the host has called returns to.
pub(crate) const HOST: u32 = 0xffff_fffe;
/// The word with which compiled code stops. No SuperH defines it.
pub(crate) const TRAP_WORD: u16 = 0xfffd;
/// The same as in the programs that `sh-elf-gcc` links.
pub(crate) const STACK_TOP: u32 = 0x3fff_ff00;
const ALLOCATIONS: u32 = 0x6000_0000;
const DEFAULT_STEP_LIMIT: u64 = 10_000_000_000;

/// A processor with its memory and a program.
pub struct Machine {
    pub(crate) variant: Variant,
    pub(crate) processor: Processor,
    pub(crate) memory: Memory,
    pub(crate) symbols: Symbols,
    pub(crate) system: System,
    pub(crate) host_functions: FxHashMap<u32, HostFunction>,
    pub(crate) next_allocation: u32,
    cache: BlockCache,
    clock: Clock,
    profiler: Option<Box<Profiler>>,
    step_limit: u64,
    /// The address of the branch that led to the present block.
    last_exit: u32,
}

/// How a run ends without a fault.
enum Finish {
    Exited(i32),
    Returned,
    /// It has come to [`Machine::HOST_CALL`].
    CalledHost,
}

/// Why the blocks that are ready take the run no further.
enum Pause {
    NeedsBlock,
    StepLimit,
    Stopped { block: Block, index: u16, stop: Stop },
}

impl Machine {
    /// A machine with nothing in its memory.
    pub fn new(variant: Variant) -> Self {
        let mut processor = Processor::new(variant);
        (processor.r[15], processor.pr) = (STACK_TOP, HOST);
        Self {
            variant,
            processor,
            memory: Memory::new(variant.byte_order()),
            symbols: Symbols::default(),
            system: System::default(),
            host_functions: FxHashMap::default(),
            next_allocation: ALLOCATIONS,
            cache: BlockCache::new(),
            clock: Clock::default(),
            profiler: None,
            step_limit: DEFAULT_STEP_LIMIT,
            last_exit: 0,
        }
    }

    /// The processor, the byte order and the calling convention.
    pub fn variant(&self) -> Variant {
        self.variant
    }

    /// The memory, to read.
    pub fn memory(&self) -> &Memory {
        &self.memory
    }

    /// The memory, to write.
    pub fn memory_mut(&mut self) -> &mut Memory {
        &mut self.memory
    }

    /// The value of `register`.
    ///
    /// # Panics
    /// If the register is a pair, a vector or the matrix.
    pub fn register(&self, register: Reg) -> u32 {
        self.processor.register(register).expect("the register has at most 32 bits")
    }

    /// Sets `register`. A new SR or FPSCR switches banks as it would in a program.
    ///
    /// # Panics
    /// If the register is a pair, a vector or the matrix.
    pub fn set_register(&mut self, register: Reg, value: u32) {
        self.processor.set_register(register, value).expect("the register has at most 32 bits");
    }

    /// The address of the function or variable that C calls `name`, or else of the symbol `name`.
    pub fn symbol(&self, name: &str) -> Option<u32> {
        let prefix = self.variant.data_layout().symbol_prefix();
        self.symbols.address(&[prefix, name].concat()).or_else(|| self.symbols.address(name))
    }

    /// Makes the next [`run`](Self::run) start at `address`.
    pub fn start_at(&mut self, address: u32) {
        (self.processor.pc, self.last_exit) = (address, address);
        self.processor.linked = false;
        if let Some(profiler) = &mut self.profiler {
            profiler.leave_all_functions();
        }
    }

    /// Stops each run or call at the first branch after this many instructions. The default is
    /// ten thousand million.
    pub fn set_step_limit(&mut self, instructions: u64) {
        self.step_limit = instructions;
    }

    /// Stops the program when it has touched more memory than this. The default is 256 MiB.
    pub fn set_memory_limit(&mut self, bytes: usize) {
        self.memory.set_limit(bytes);
    }

    /// Sets `argv`, whose first entry is the program's name.
    pub fn set_arguments(&mut self, arguments: impl IntoIterator<Item = impl Into<Vec<u8>>>) {
        self.system.arguments = arguments.into_iter().map(Into::into).collect();
    }

    /// Gives the program its standard streams. Without them its input is empty, and all that it
    /// writes is kept for [`take_output`](Self::take_output).
    pub fn connect(
        &mut self,
        input: impl Read + Send + 'static,
        output: impl Write + Send + 'static,
        errors: impl Write + Send + 'static,
    ) {
        self.system.connect(Box::new(input), [Box::new(output), Box::new(errors)]);
    }

    /// What the program has written to both of its output streams since this was last asked.
    pub fn take_output(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.system.captured)
    }

    /// What all runs and calls so far have cost.
    pub fn stats(&self) -> Stats {
        self.clock.total
    }

    /// Records from now on where the time goes.
    pub fn start_profile(&mut self) {
        self.profiler = Some(Box::default());
    }

    /// What has been recorded since [`start_profile`](Self::start_profile).
    pub fn profile(&self) -> Option<Profile<'_>> {
        self.profiler.as_deref().map(|profiler| Profile::new(self, profiler))
    }

    /// Runs the program until it exits, and gives its status. A return from the entry point is an
    /// exit with the status in R0.
    pub fn run(&mut self) -> Result<i32, Fault> {
        Ok(self.resume(&mut no_host)?.unwrap_or(self.processor.r[0] as i32))
    }

    /// Runs until the program returns to the host, or exits with a status.
    pub(crate) fn resume(&mut self, host: &mut Host<'_>) -> Result<Option<i32>, Fault> {
        let last_step = self.clock.total.instructions.saturating_add(self.step_limit);
        let status = loop {
            match self.run_to_finish(last_step) {
                Ok(Finish::CalledHost) => match host(self) {
                    Ok(()) => self.return_to_caller(),
                    Err(kind) => break Err(self.fault(kind, self.last_exit)),
                },
                Ok(Finish::Exited(status)) => break Ok(Some(status)),
                Ok(Finish::Returned) => break Ok(None),
                Err(fault) => break Err(fault),
            }
        };
        let flushed = self.system.flush().map_err(|kind| self.fault(kind, self.last_exit));
        status.and_then(|status| flushed.map(|()| status))
    }

    pub(crate) fn fault(&self, kind: FaultKind, address: u32) -> Fault {
        Fault { kind, place: self.symbols.place(address) }
    }

    fn run_to_finish(&mut self, last_step: u64) -> Result<Finish, Fault> {
        loop {
            if self.memory.code_changed() {
                self.cache.clear(&mut self.memory);
            }
            let pause = self.run_ready_blocks(last_step);
            let pc = self.processor.pc;
            match pause {
                Pause::NeedsBlock if pc == HOST => return Ok(Finish::Returned),
                Pause::NeedsBlock if pc == Self::HOST_CALL => return Ok(Finish::CalledHost),
                Pause::NeedsBlock => (self.cache.prepare(&self.variant, &mut self.memory, pc))
                    .map_err(|kind| self.fault(kind, self.last_exit))?,
                Pause::StepLimit => return Err(self.fault(FaultKind::StepLimit, pc)),
                Pause::Stopped { block, index, stop } => {
                    let outcome = self.handle_stop(block, index, stop);
                    let address = block.address_of(index);
                    if let Some(status) = outcome.map_err(|kind| self.fault(kind, address))? {
                        return Ok(Finish::Exited(status));
                    }
                }
            }
        }
    }

    /// The inner loop, in which nearly all the time is spent.
    #[inline(never)]
    fn run_ready_blocks(&mut self, last_step: u64) -> Pause {
        let Self { processor, memory, cache, clock, profiler, symbols, last_exit, .. } = self;
        while let Some(block) = cache.recent(processor.pc) {
            if clock.total.instructions >= last_step {
                return Pause::StepLimit;
            }
            (processor.pc, processor.branched) = (block.address_of(block.length), false);
            let mut instructions = cache.instructions(block).iter();
            if let Err(stop) = processor.execute(memory, &mut instructions) {
                let index = block.length - 1 - instructions.len() as u16;
                return Pause::Stopped { block: *block, index, stop };
            }
            let cost = clock.advance(&block.timing, processor.branched);
            *last_exit = block.address_of(block.exit);
            if let Some(profiler) = profiler {
                profiler.record(block, cache, cost, processor, symbols);
            }
        }
        Pause::NeedsBlock
    }

    /// Finishes the instruction at `index`, and gives the exit status if it ends the program.
    fn handle_stop(
        &mut self,
        block: Block,
        index: u16,
        stop: Stop,
    ) -> Result<Option<i32>, FaultKind> {
        let address = block.address_of(index);
        match stop {
            Stop::CodeWrite => {
                let inst = self.cache.instructions(&block)[usize::from(index)];
                self.retire(block, index + 1);
                self.cache.clear(&mut self.memory);
                let again = self.processor.execute(&mut self.memory, &mut [inst].iter());
                if let Err(Stop::Fault(kind)) = again {
                    return Err(kind);
                }
            }
            Stop::TrapAlways(number) => {
                self.retire(block, index + 1);
                match number {
                    SYSTEM_CALL => return self.system_call(),
                    FORMAT_CALL => self.format_call()?,
                    _ => self.processor.enter_trap(&mut self.memory, number)?,
                }
            }
            Stop::Fault(kind) => {
                self.retire(block, index);
                match kind {
                    FaultKind::IllegalInstruction(TRAP_WORD) => self.call_host_function(address)?,
                    _ => return Err(kind),
                }
            }
        }
        Ok(None)
    }

    /// Accounts for the first `length` instructions of `block`, and goes on after them.
    fn retire(&mut self, block: Block, length: u16) {
        if length < block.length {
            (self.processor.pc, self.processor.branched) = (block.address_of(length), false);
        }
        let block = self.cache.cut_short(block, length);
        let cost = self.clock.advance(&block.timing, self.processor.branched);
        self.last_exit = block.address_of(block.exit);
        if let Some(profiler) = &mut self.profiler {
            profiler.record(&block, &self.cache, cost, &self.processor, &self.symbols);
        }
    }

    /// Returns from a function that the host has carried out.
    pub(crate) fn return_to_caller(&mut self) {
        self.processor.pc = self.processor.pr;
        if let Some(profiler) = &mut self.profiler {
            profiler.leave_function(&self.processor);
        }
    }
}
