//! A recorded profile as numbers and as text.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt::{self, Display};

use crate::profile::{FunctionId, Profiler};
use crate::{Machine, Stats};

const NO_FUNCTION: &str = "[unknown]";

/// Where a [`Machine`]'s time has gone.
pub struct Profile<'a> {
    machine: &'a Machine,
    profiler: &'a Profiler,
    by_address: BTreeMap<u32, Stats>,
}

impl<'a> Profile<'a> {
    pub(crate) fn new(machine: &'a Machine, profiler: &'a Profiler) -> Self {
        Self { machine, profiler, by_address: profiler.by_address() }
    }

    /// The address and the cost of each instruction that has run, in order of address.
    pub fn instructions(&self) -> impl Iterator<Item = (u32, Stats)> {
        self.by_address.iter().map(|(&address, &cost)| (address, cost))
    }

    /// The symbol and the cost of each function without its callees, the costliest first.
    pub fn functions(&self) -> impl Iterator<Item = (&'a str, Stats)> {
        self.ranked_functions().into_iter().map(|(function, cost)| (self.name(function), cost))
    }

    /// [`functions`](Self::functions) as a table.
    pub fn table(&self) -> impl Display {
        fmt::from_fn(|f| {
            let total = self.total_cycles();
            writeln!(f, " share       cycles   gdb cycles instructions  function")?;
            self.functions().try_for_each(|(name, cost)| {
                let (share, cycles) = (percent(cost.cycles, total), cost.cycles);
                let (gdb_cycles, instructions) = (cost.gdb_cycles(), cost.instructions);
                writeln!(f, "{share:5.1}% {cycles:12} {gdb_cycles:12} {instructions:12}  {name}")
            })
        })
    }

    /// One line for each chain of calls with its cycles, as flame graph tools read it.
    pub fn folded_stacks(&self) -> impl Display {
        let stacks = &self.profiler.stacks;
        let mut lines = BTreeMap::<String, u64>::new();
        for stack in stacks.iter().filter(|stack| stack.cycles > 0) {
            let chain = std::iter::successors(Some(stack), |stack| Some(&stacks[stack.caller?]));
            let mut names: Vec<_> = chain.map(|stack| self.name(stack.function)).collect();
            names.reverse();
            *lines.entry(names.join(";")).or_default() += stack.cycles;
        }
        fmt::from_fn(move |f| {
            lines.iter().try_for_each(|(chain, cycles)| writeln!(f, "{chain} {cycles}"))
        })
    }

    /// The instructions that have run, with their counts and cycles, by function and the costliest
    /// function first.
    pub fn listing(&self) -> impl Display {
        fmt::from_fn(|f| {
            let total = self.total_cycles();
            let mut instructions = BTreeMap::<FunctionId, Vec<_>>::new();
            for (address, cost) in self.instructions() {
                instructions.entry(self.function_at(address)).or_default().push((address, cost));
            }
            for (function, cost) in self.ranked_functions() {
                let (name, share) = (self.name(function), percent(cost.cycles, total));
                let (cycles, gdb_cycles) = (cost.cycles, cost.gdb_cycles());
                writeln!(f, "{name}: {share:.1}%, {cycles} cycles, {gdb_cycles} gdb cycles")?;
                writeln!(f, "      runs     cycles   address")?;
                self.write_instructions(f, &instructions[&function])?;
                writeln!(f)?;
            }
            Ok(())
        })
    }

    fn write_instructions(&self, f: &mut fmt::Formatter<'_>, run: &[(u32, Stats)]) -> fmt::Result {
        let mut next = None;
        for &(address, cost) in run {
            if next.replace(address.wrapping_add(2)).is_some_and(|next| next != address) {
                writeln!(f, "{:>31}", "...")?;
            }
            write!(f, "{:10} {:10}  {address:8x}:", cost.instructions, cost.cycles)?;
            self.write_instruction(f, address)?;
            writeln!(f)?;
        }
        Ok(())
    }

    /// Shows the instruction with the literal that it loads, or the function that it refers to.
    fn write_instruction(&self, f: &mut fmt::Formatter<'_>, address: u32) -> fmt::Result {
        use tombolo_superh_isa::opcode::{LOAD_L_PC, LOAD_W_PC};

        let Machine { variant, memory, symbols, .. } = self.machine;
        let read = |address, size| {
            let mut bytes = [0; 4];
            memory.read(address, &mut bytes[..size]).ok()?;
            Some(variant.byte_order().read(&bytes[..size]) as u32)
        };
        let Some(inst) = read(address, 2).and_then(|word| variant.decode_word(word as u16)) else {
            return write!(f, "\t(overwritten)");
        };
        write!(f, "\t{}", inst.display(variant, address.into()))?;
        let mut referred = inst.referred_address(variant, address.into()).map(|it| it as u32);
        if let opcode @ (LOAD_W_PC | LOAD_L_PC) = inst.opcode() {
            referred = referred.and_then(|it| read(it, if opcode == LOAD_L_PC { 4 } else { 2 }));
            referred.iter().try_for_each(|literal| write!(f, "\t! {literal:#x}"))?;
        }
        let function = referred.and_then(|it| symbols.function(it).filter(|to| to.start == it));
        function.iter().try_for_each(|function| write!(f, " <{}>", function.name))
    }

    fn ranked_functions(&self) -> Vec<(FunctionId, Stats)> {
        let mut totals = BTreeMap::<FunctionId, Stats>::new();
        for (address, cost) in self.instructions() {
            *totals.entry(self.function_at(address)).or_default() += cost;
        }
        let mut ranked: Vec<_> = totals.into_iter().collect();
        ranked.sort_by_key(|(_, cost)| Reverse(cost.cycles));
        ranked
    }

    fn total_cycles(&self) -> u64 {
        self.by_address.values().map(Stats::cycles).sum()
    }

    fn function_at(&self, address: u32) -> FunctionId {
        self.machine.symbols.function(address).map(|function| function.start)
    }

    fn name(&self, function: FunctionId) -> &'a str {
        let function = function.and_then(|start| self.machine.symbols.function(start));
        function.map_or(NO_FUNCTION, |function| &function.name)
    }
}

fn percent(part: u64, whole: u64) -> f64 {
    100.0 * part as f64 / whole.max(1) as f64
}
