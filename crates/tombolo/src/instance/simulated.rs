//! A module in the simulator.
//!
//! Values cross in *cells* of memory, and compiled code moves them from there to wherever the
//! calling convention wants them. So nothing here knows the convention. For each signature there is a
//! *caller*, which takes a function and the cells of its arguments and results. For each host
//! function there is a *stub*, which fills cells on its stack and calls the host with their address.

use rustc_hash::FxHashMap;
use tombolo_ir::{Access, Align, Builder, Module, Param, Signature, Type, Value};
use tombolo_runtime::Runtime;
use tombolo_sim::{FaultKind, Machine};
use tombolo_superh_isa::reg;
use tombolo_target::ByteOrder;

use super::memory::{Backing, fault};
use super::{Host, Loader, Memory, Result, RunError, Runner, can_cross, initializers, is_visible};
use crate::{Error, TrapTable};

const POINTER_BITS: u32 = 32;
const CELL_SIZE: usize = 16;
const CELL_ACCESS: Access = Access::new(Align::new(4).unwrap());
/// These have a dot, as no name of C has.
const HOST: &str = "\u{1}tombolo.host";
const CONSTRUCT: &str = "tombolo.construct";

pub(super) struct Simulated<'a> {
    machine: Machine,
    module: &'a Module,
    hosts: Vec<Host<'a>>,
    traps: TrapTable,
    /// The name of each signature's caller.
    callers: FxHashMap<&'a Signature, String>,
    /// Room for the arguments or the results of any call.
    cells: u32,
}

impl<'a> Simulated<'a> {
    pub(super) fn new(loader: Loader<'a>) -> Result<Self> {
        let Loader { compiler, module, hosts, step_limit } = loader;
        let (variant, mut glue, mut callers) =
            (compiler.simulated()?, Module::new(), FxHashMap::default());
        for function in module.functions() {
            let (signature, name) =
                (function.signature(), format!("tombolo.call.{}", callers.len()));
            if is_visible(module.symbols()[function.symbol()].linkage)
                && signature
                    .params()
                    .iter()
                    .chain(signature.results())
                    .all(|it| can_cross(it, POINTER_BITS))
                && !callers.contains_key(signature)
            {
                add_caller(&mut glue, &name, signature);
                callers.insert(signature, name);
            }
        }
        hosts.iter().zip(0..).for_each(|(host, number)| add_stub(&mut glue, host, number));

        let mut linker = compiler.linker()?;
        linker
            .add("the module", &compiler.object(with_constructor(module))?)
            .map_err(Error::from)?;
        linker.add("the host's functions", &compiler.object(glue)?).map_err(Error::from)?;
        linker.define(&HOST[1..], Machine::HOST_CALL.into());
        for name in [Runtime::THREAD_SET_UP, "exit"] {
            linker.require(&[compiler.target.data_layout().symbol_prefix(), name].concat());
        }
        let elf = compiler.link(linker)?.elf().map_err(Error::from)?;

        let mut machine = Machine::load_as(&elf, variant).map_err(fault)?;
        machine.set_step_limit(step_limit);
        let room = callers.keys().map(|signature| cells_size(signature)).max().unwrap_or(0);
        let cells = machine.allocate(&vec![0; room]).map_err(fault)?;
        let mut this =
            Self { machine, module, hosts, traps: TrapTable::read(&elf)?, callers, cells };
        this.run(Runtime::THREAD_SET_UP, &[])?;
        this.run(CONSTRUCT, &[]).map(|()| this)
    }

    fn run(&mut self, name: &str, arguments: &[u32]) -> Result<()> {
        let mut failure = None;
        let outcome = self.machine.call_with_host(self.symbol(name)?, arguments, |machine| {
            let [number, cells] = [reg::R4, reg::R5].map(|register| machine.register(register));
            let host = self
                .hosts
                .get_mut(number as usize)
                .ok_or(FaultKind::WildJump(Machine::HOST_CALL))?;
            serve(machine, host, cells).map_err(|error| {
                failure = Some(error);
                FaultKind::Abort
            })
        });
        outcome.map(drop).map_err(|error| match error {
            _ if let Some(failure) = failure => failure,
            tombolo_sim::Error::Exited(status) => RunError::Exit(status),
            tombolo_sim::Error::Fault(at) if at.kind() == FaultKind::Trap => {
                RunError::Trap(self.traps.code_at(at.address().into()))
            }
            _ => fault(error),
        })
    }

    fn symbol(&self, name: &str) -> Result<u32> {
        let found = self.machine.symbol(name.trim_start_matches('\u{1}'));
        found.ok_or_else(|| RunError::Mismatch(format!("the program has no `{name}`")))
    }
}

impl Runner for Simulated<'_> {
    fn call(&mut self, name: &str, signature: &Signature, arguments: &[i128]) -> Result<Vec<i128>> {
        write_cells(&mut self.machine, self.cells, signature.params(), arguments)?;
        self.run(&self.callers[signature].clone(), &[self.symbol(name)?, self.cells])?;
        read_cells(&self.machine, self.cells, signature.results())
    }

    fn exit(&mut self, status: i32) -> Result<i32> {
        self.run("exit", &[status.cast_unsigned()]).map(|()| status)
    }

    fn memory(&mut self) -> Memory<'_> {
        Memory(Backing::Simulator(&mut self.machine))
    }

    fn address_of(&self, name: &str) -> Option<u64> {
        let symbols = self.module.symbols();
        let is_seen = is_visible(symbols[symbols.find(name)?].linkage);
        self.symbol(name).ok().filter(|_| is_seen).map(u64::from)
    }

    fn take_output(&mut self) -> Vec<u8> {
        self.machine.take_output()
    }

    fn machine(&mut self) -> Option<&mut Machine> {
        Some(&mut self.machine)
    }
}

fn serve(machine: &mut Machine, host: &mut Host<'_>, cells: u32) -> Result<()> {
    let arguments = read_cells(machine, cells, host.signature.params())?;
    let results = host.run(&mut Memory(Backing::Simulator(machine)), &arguments, POINTER_BITS)?;
    write_cells(machine, cells, host.signature.results(), &results)
}

/// The module with a function that runs its constructors, which other objects may not see.
fn with_constructor(module: &Module) -> Module {
    let ([constructors, _], mut module) = (initializers(module), module.clone());
    let mut f = Builder::new(&mut module, CONSTRUCT, Signature::default());
    for constructor in constructors {
        f.call(constructor, (), []);
    }
    f.ret(());
    f.finish();
    module
}

fn add_caller(module: &mut Module, name: &str, signature: &Signature) {
    let mut f = Builder::new(module, name, Signature::new([Type::PTR; 2], [Type::PTR; 0]));
    let (callee, cells) = (f.param(0), f.param(1));
    let arguments = load_cells(&mut f, cells, signature.params());
    let results = f.call_with(signature.clone(), callee, arguments).collect();
    store_cells(&mut f, cells, results);
    f.ret(());
    f.finish();
}

fn add_stub(module: &mut Module, Host { name, signature, .. }: &Host<'_>, number: u32) {
    let mut f = Builder::new(module, name, signature.clone());
    let cells = f.slot(cells_size(signature) as u32, CELL_ACCESS.align());
    let arguments = (0..signature.params().len()).map(|index| f.param(index)).collect();
    store_cells(&mut f, cells, arguments);
    let host = f.symbol(HOST);
    f.call(host, (number, cells), []);
    let results = load_cells(&mut f, cells, signature.results());
    f.ret(results);
    f.finish();
}

/// The results replace the arguments.
fn cells_size(signature: &Signature) -> usize {
    CELL_SIZE * signature.params().len().max(signature.results().len())
}

fn load_cells(f: &mut Builder<'_>, cells: Value, params: &[Param]) -> Vec<Value> {
    let load = |(param, offset): (&Param, u32)| {
        let cell = f.offset(cells, offset);
        f.load_with(CELL_ACCESS, param.ty(), cell)
    };
    params.iter().zip((0..).step_by(CELL_SIZE)).map(load).collect()
}

fn store_cells(f: &mut Builder<'_>, cells: Value, values: Vec<Value>) {
    for (value, offset) in values.into_iter().zip((0_u32..).step_by(CELL_SIZE)) {
        let cell = f.offset(cells, offset);
        f.store_with(CELL_ACCESS, cell, value);
    }
}

fn read_cells(machine: &Machine, cells: u32, params: &[Param]) -> Result<Vec<i128>> {
    let read = |(param, offset): (&Param, u32)| {
        let mut bytes = [0; CELL_SIZE];
        let used = &mut bytes[..param.ty().bits_with(POINTER_BITS).div_ceil(8) as usize];
        machine.memory().read(cells.wrapping_add(offset), used).map_err(fault)?;
        if machine.variant().byte_order() == ByteOrder::Big {
            used.reverse();
        }
        Ok(i128::from_le_bytes(bytes))
    };
    params.iter().zip((0..).step_by(CELL_SIZE)).map(read).collect()
}

fn write_cells(machine: &mut Machine, cells: u32, params: &[Param], values: &[i128]) -> Result<()> {
    for ((param, value), offset) in params.iter().zip(values).zip((0..).step_by(CELL_SIZE)) {
        let bits = param.ty().bits_with(POINTER_BITS);
        let mut bytes = (value.cast_unsigned() & u128::MAX >> (128 - bits)).to_le_bytes();
        let used = &mut bytes[..bits.div_ceil(8) as usize];
        if machine.variant().byte_order() == ByteOrder::Big {
            used.reverse();
        }
        machine.memory_mut().write(cells.wrapping_add(offset), used).map_err(fault)?;
    }
    Ok(())
}
