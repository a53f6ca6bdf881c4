//! Runs many small functions at once, and names those that give what the interpreter does not.

use std::cell::OnceCell;

use tombolo::ir::interpreter::Cause;
use tombolo::ir::{Interpreter, Module, Type, text};
use tombolo_target::ByteOrder;

use crate::common::{Program, Result, Setup};
use crate::values::mask;
use crate::{is_due, report};

/// How many probes make one program.
const BATCH: usize = 300;

/// The results for each input. There are none where it is undefined, and some may be unspecified.
type Expected = Vec<Vec<Option<i128>>>;

/// A function `@f`, with any others named `@f.…`, and the arguments to try it on.
pub(crate) struct Probe {
    text: String,
    inputs: Vec<Vec<i128>>,
    setups: usize,
    /// By byte order.
    expected: [OnceCell<Expected>; 2],
}

impl Probe {
    pub(crate) fn new(text: String, inputs: Vec<Vec<u128>>) -> Self {
        let signed = |args: Vec<u128>| args.into_iter().map(u128::cast_signed).collect();
        let inputs = inputs.into_iter().map(signed).collect();
        Self { text, inputs, setups: 1, expected: Default::default() }
    }

    /// The same probe, which always runs on every target at every level.
    pub(crate) fn everywhere(self) -> Self {
        self.on_setups(Setup::all().count())
    }

    /// The same probe, which runs on at least this many pairs of a target and a level.
    pub(crate) fn on_setups(self, setups: usize) -> Self {
        Self { setups, ..self }
    }
}

/// Checks probes that do not depend on the byte order.
pub(crate) fn compare(probes: impl IntoIterator<Item = Probe>) {
    compare_with("", probes);
}

/// Checks probes that share some data and functions.
pub(crate) fn compare_with(shared: &str, probes: impl IntoIterator<Item = Probe>) {
    let probes: Vec<Probe> = probes.into_iter().collect();
    let mut comparison = Comparison { shared, failures: Vec::new(), results_compared: 0 };
    for (turn, setup) in Setup::all().enumerate() {
        let due = probes.iter().enumerate().filter(|(at, probe)| is_due(*at, turn, probe.setups));
        let due: Vec<&Probe> = due.map(|(_, probe)| probe).collect();
        for batch in due.chunks(BATCH) {
            comparison.run_or_halve(setup, batch);
        }
    }
    report(comparison.failures);
    assert!(comparison.results_compared >= probes.len().max(1), "too few results are specified");
}

struct Comparison<'a> {
    shared: &'a str,
    failures: Vec<String>,
    results_compared: usize,
}

impl Comparison<'_> {
    /// If the batch cannot even be built, finds a probe that is to blame.
    fn run_or_halve(&mut self, setup: Setup, batch: &[&Probe]) -> bool {
        let Err(error) = self.run(setup, batch) else { return true };
        let (first, second) = batch.split_at(batch.len() / 2);
        if first.is_empty() || self.run_or_halve(setup, first) && self.run_or_halve(setup, second) {
            let (count, text) = (batch.len(), &batch[0].text);
            self.failures.push(format!("on {setup}, {error}\nin {count}, starting with {text}"));
        }
        false
    }

    fn run(&mut self, setup: Setup, batch: &[&Probe]) -> Result<()> {
        let mut source = self.shared.to_owned();
        for (index, probe) in batch.iter().enumerate() {
            let renamed = probe.text.replace("@f(", &format!("@f{index}("));
            source.extend(["\n", &renamed.replace("@f.", &format!("@f{index}."))]);
        }
        let module = text::parse(&source)?;
        let mut interpreter = Interpreter::new(&module, &setup.layout())?;
        let mut program = Program::new(setup, &module)?;
        let order = !self.shared.is_empty() && setup.layout().byte_order() == ByteOrder::Little;
        let mut types = result_types(&module);
        for (index, probe) in batch.iter().enumerate() {
            let (name, types) = (format!("f{index}"), types.next().expect("a function `@f`"));
            let expected = probe.expected[usize::from(order)]
                .get_or_init(|| interpret(&mut interpreter, &name, probe));
            for (args, expected) in probe.inputs.iter().zip(expected) {
                if expected.is_empty() {
                    continue;
                }
                self.results_compared += expected.iter().flatten().count();
                let actual = program.call(&name, args);
                if !actual.as_ref().is_ok_and(|actual| agree(&types, expected, actual)) {
                    let (actual, text) = (actual.map_err(|error| error.to_string()), &probe.text);
                    self.failures.push(format!(
                        "on {setup}, {args:x?} gives {actual:x?}, not {expected:x?}, in {text}"
                    ));
                    break;
                }
            }
        }
        Ok(())
    }
}

/// The types of the results of each probe in a batch.
fn result_types(module: &Module) -> impl Iterator<Item = Vec<Type>> {
    let probes = module.functions().iter().filter(|function| {
        let number = module.symbols()[function.symbol()].name().strip_prefix('f');
        number.is_some_and(|number| number.parse::<usize>().is_ok())
    });
    probes.map(|probe| probe.signature().results().iter().map(|result| result.ty()).collect())
}

fn interpret(interpreter: &mut Interpreter<'_>, name: &str, probe: &Probe) -> Expected {
    let outcomes = probe.inputs.iter().map(|args| match interpreter.call(name, args) {
        Err(stop) if *stop.cause() == Cause::Division => Vec::new(),
        outcome => outcome.unwrap_or_else(|stop| panic!("{stop}, on {args:x?} in {}", probe.text)),
    });
    outcomes.collect()
}

fn agree(types: &[Type], expected: &[Option<i128>], actual: &[i128]) -> bool {
    let is_nan = |ty, bits: i128| match ty {
        Type::F32 => f32::from_bits(bits as u32).is_nan(),
        Type::F64 => f64::from_bits(bits as u64).is_nan(),
        _ => false,
    };
    types.iter().zip(expected).zip(actual).all(|((&ty, expected), &actual)| {
        expected.is_none_or(|expected| {
            (expected ^ actual).cast_unsigned() & mask(ty) == 0
                || is_nan(ty, expected) && is_nan(ty, actual)
        })
    })
}
