//! The `; run:` lines of a filetest, which say what its functions must give.
//!
//! ```text
//! ; run: @divide(7, 2) == 3 1, @divide(-1, 0x10) == 0 -1
//! ```
//!
//! Several results have blanks between them, and a float is written as its bits.

use std::error::Error;

use tombolo_ir::{Interpreter, Module};
use tombolo_target::DataLayout;

use crate::filetest::Case;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

impl Case<'_> {
    /// Makes each call of the `; run:` lines through `call`, which gets a function of `module` by
    /// name and its arguments. Only the bits that a result's type has are compared.
    pub fn check_runs(
        &self,
        module: &Module,
        mut call: impl FnMut(&str, &[i128]) -> Result<Vec<i128>>,
    ) -> Result<()> {
        for text in self.directives("run").flat_map(|line| line.split('@').skip(1)) {
            let text = text.trim_end_matches([',', ' ']);
            let (name, args, expected) = parse(text).ok_or(format!("cannot read `@{text}`"))?;
            let symbol = module.symbols().find(name);
            let function = module.functions().iter().find(|it| Some(it.symbol()) == symbol);
            let types = function.ok_or(format!("there is no @{name}"))?.signature().results();
            let actual = call(name, &args).map_err(|error| format!("@{text}: {error}"))?;
            let cut = |numbers: &[i128]| -> Vec<i128> {
                let spare = types.iter().map(|result| 128 - result.ty().bits_with(32));
                numbers.iter().zip(spare).map(|(number, spare)| number << spare >> spare).collect()
            };
            if expected.len() != types.len() || cut(&actual) != cut(&expected) {
                return Err(format!("expected @{text}, but got {:?}", cut(&actual)).into());
            }
        }
        Ok(())
    }

    /// Checks the `; run:` lines in the interpreter.
    pub fn interpret(&self, module: &Module, layout: DataLayout) -> Result<()> {
        let mut interpreter = Interpreter::new(module, &layout)?;
        let outcome = self.check_runs(module, |name, args| {
            let results: Option<_> = interpreter.call(name, args)?.into_iter().collect();
            Ok(results.ok_or("a result is unspecified")?)
        });
        outcome.map_err(|error| format!("in the interpreter, {error}").into())
    }
}

fn parse(text: &str) -> Option<(&str, Vec<i128>, Vec<i128>)> {
    let (name, rest) = text.split_once('(')?;
    let (args, results) = rest.split_once(") ==")?;
    Some((name, numbers(args)?, numbers(results)?))
}

fn numbers(text: &str) -> Option<Vec<i128>> {
    let words = text.split([',', ' ']).filter(|word| !word.is_empty());
    let number = |word: &str| match word.strip_prefix("0x") {
        Some(digits) => u128::from_str_radix(digits, 16).ok().map(u128::cast_signed),
        None => word.parse().ok(),
    };
    words.map(number).collect()
}
