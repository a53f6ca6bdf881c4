//! Compiles a module, links it with the runtime, and calls its functions in the simulator.

use std::collections::BTreeMap;
use std::error::Error;
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Mutex, PoisonError};

use tombolo::ir::{Module, Param, Passing, Signature, Type, text};
use tombolo::{Compiler, OptLevel, Target};
use tombolo_link::Linker;
use tombolo_runtime::Runtime;
use tombolo_sim::Machine;
use tombolo_superh_isa::{FpuMode, Variant, reg};
use tombolo_target::{ByteOrder, DataLayout, Reg, TargetDescription};

pub(crate) type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Each is a name and its flags. Between them they have both byte orders, both precisions at calls,
/// and most atomic models.
const TARGETS: [&str; 5] = [
    "j2",
    "j2el",
    "sh2eb-elf",
    "sh4-elf -matomic-model=soft-gusa",
    "sh4-elf -m4a -mb -matomic-model=hard-llcs",
];

/// A target and a level.
#[derive(Clone, Copy)]
pub(crate) struct Setup {
    pub(crate) target: &'static str,
    pub(crate) level: OptLevel,
    pub(crate) mid_end: bool,
}

impl Setup {
    /// Each target at each level. Two targets go without the mid-end, as LLVM's IR does.
    pub(crate) fn all() -> impl Iterator<Item = Self> {
        TARGETS.into_iter().zip([true, false].into_iter().cycle()).flat_map(|(target, mid_end)| {
            let levels = [OptLevel::None, OptLevel::Speed, OptLevel::Size];
            levels.map(|level| Self { target, level, mid_end })
        })
    }

    fn name_and_flags(self) -> (&'static str, impl Iterator<Item = &'static str>) {
        let mut words = self.target.split(' ');
        (words.next().expect("a name"), words)
    }

    pub(crate) fn compiler(self) -> Compiler {
        let (name, flags) = self.name_and_flags();
        let target = Target::with_flags(name, flags).expect("a built-in target");
        Compiler::new(target).opt_level(self.level).mid_end(self.mid_end).self_checks(true)
    }

    pub(crate) fn layout(self) -> DataLayout {
        self.variant().data_layout()
    }

    fn variant(self) -> Variant {
        let (name, flags) = self.name_and_flags();
        Variant::new(name, flags).expect("a built-in target")
    }
}

impl fmt::Display for Setup {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} at level {:?}", self.target, self.level)
    }
}

/// A module that is ready to be called.
pub(crate) struct Program {
    pub(crate) machine: Machine,
    signatures: BTreeMap<String, Signature>,
}

impl Program {
    pub(crate) fn new(setup: Setup, module: &Module) -> Result<Self> {
        /// Each target's runtime is compiled once.
        static RUNTIMES: Mutex<BTreeMap<&str, Runtime>> = Mutex::new(BTreeMap::new());

        let compile = AssertUnwindSafe(|| setup.compiler().object(module.clone()));
        let object = catch_unwind(compile).map_err(|_| "the compiler panicked")??;
        let variant = setup.variant();
        let mut linker = Linker::new(&variant);
        linker.add("test.o", &object)?;
        let mut runtimes = RUNTIMES.lock().unwrap_or_else(PoisonError::into_inner);
        let runtime = runtimes.entry(setup.target).or_insert_with(|| Runtime::new(variant));
        let program = runtime.link(linker, |_, source| -> Result<_> {
            Ok(Setup { level: OptLevel::Speed, ..setup }.compiler().object(text::parse(source)?)?)
        })?;
        drop(runtimes);
        let signatures = module.functions().iter().map(|function| {
            (module.symbols()[function.symbol()].name().to_owned(), function.signature().clone())
        });
        let machine = Machine::load_as(&program.elf()?, variant)?;
        Ok(Self { machine, signatures: signatures.collect() })
    }

    /// Calls a function whose parameters are scalars and whose results fit in four registers.
    pub(crate) fn call(&mut self, name: &str, args: &[i128]) -> Result<Vec<i128>> {
        const STEPS: u64 = 50_000_000;
        let signature = &self.signatures[name];
        let is_big = self.machine.variant().byte_order() == ByteOrder::Big;
        // Where each of a value's words starts, in the order in which they travel.
        let shifts = |param: Param| {
            let count = param.ty().bits_with(32).div_ceil(32);
            (0..count).map(move |word| 32 * if is_big { count - 1 - word } else { word })
        };
        let has_fpu = self.machine.variant().fpu_mode() != FpuMode::Soft;
        // The single registers for a float, the least significant first, from the `next` free one on.
        let singles = |param: Param, next: &mut usize| match param.ty() {
            Type::F32 if has_fpu => vec![std::mem::replace(next, *next + 1)],
            Type::F64 if has_fpu => {
                *next = next.next_multiple_of(2) + 2;
                vec![*next - 1, *next - 2]
            }
            _ => Vec::new(),
        };
        let single = |number: usize| Reg::at(reg::FR0.index() + number);
        let (mut general, mut stack, mut next) = (Vec::new(), Vec::new(), 4);
        for (&param, &arg) in signature.params().iter().zip(args) {
            let words: Vec<_> =
                shifts(param).map(|it| (extended(param, arg) >> it) as u32).collect();
            let before = next;
            match singles(param, &mut next)[..] {
                [] if !has_fpu || general.len() + words.len() <= 4 => general.extend(words),
                [number] if next <= 12 => {
                    self.machine.set_register(single(number ^ usize::from(!is_big)), arg as u32)
                }
                [low, high] if next <= 12 => {
                    self.machine.set_register(single(low), arg as u32);
                    self.machine.set_register(single(high), (arg >> 32) as u32);
                }
                _ => {
                    stack.extend(words);
                    next = before;
                }
            }
        }
        general.resize(general.len().max(4), 0);
        self.machine.set_step_limit(STEPS);
        self.machine.call(name, &[general, stack].concat())?;

        let (mut registers, mut next) = ([reg::R0, reg::R1, reg::R2, reg::R3].into_iter(), 0);
        let results = signature.results().iter().map(|&result| {
            let mut parts: Vec<_> =
                singles(result, &mut next).into_iter().map(single).zip([0, 32]).collect();
            if parts.is_empty() {
                let next = |shift| Some((registers.next()?, shift));
                let words: Option<_> = shifts(result).map(next).collect();
                parts = words.ok_or("the results need more than four registers")?;
            }
            Ok(parts
                .iter()
                .map(|&(it, shift)| i128::from(self.machine.register(it)) << shift)
                .sum())
        });
        results.collect()
    }
}

/// An argument with the bits above its width as the convention has them: junk, unless it says.
fn extended(param: Param, arg: i128) -> i128 {
    const JUNK: u128 = 0x6b5a_c3d2_1e0f_7869_a5b4_9687_d2c3_5a6a;
    let spare = 128 - param.ty().bits_with(32);
    let mask = u128::MAX >> spare;
    match param.passing() {
        Passing::SignExtended => arg << spare >> spare,
        Passing::ZeroExtended => arg & mask.cast_signed(),
        _ => (arg.cast_unsigned() & mask | JUNK & !mask).cast_signed(),
    }
}
