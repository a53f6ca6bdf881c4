//! Pebble, a small language on Tombolo's expression trees. `docs/tutorial.md` walks through it.
//!
//! ```text
//! pebble run FILE [TARGET]            compiles it, and runs it in the simulator
//! pebble interpret FILE [TARGET]      runs it in the interpreter
//! pebble build FILE TARGET OBJECT     writes an object for the target's linker
//! ```

mod expressions;
mod items;
mod statements;
#[cfg(test)]
mod tests;
mod tokens;

use std::error::Error;
use std::io::Write;
use std::process::ExitCode;

use tombolo::instance::{Engine, Loader, RunError};
use tombolo::ir::Module;
use tombolo::{Compiler, Target};

const USAGE: &str = "usage: pebble run|interpret FILE [TARGET], or pebble build FILE TARGET OBJECT";

fn main() -> ExitCode {
    let words: Vec<String> = std::env::args().skip(1).collect();
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    match command(&words, &mut std::io::stdout()) {
        Ok(status) => ExitCode::from(status as u8),
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

fn command(words: &[&str], output: &mut dyn Write) -> Result<i32, Box<dyn Error>> {
    let (path, target) = match *words {
        ["run" | "interpret", path] => (path, "j2"),
        ["run" | "interpret", path, target] | ["build", path, target, _] => (path, target),
        _ => return Err(USAGE.into()),
    };
    let source = std::fs::read_to_string(path).map_err(|error| format!("{path}: {error}"))?;
    let compiler = Compiler::new(Target::from_name(target)?);
    let module = translate(path, &source, compiler.target())?;
    match words[0] {
        "build" => Ok(std::fs::write(words[3], compiler.object(module)?).map(|()| 0)?),
        "run" => run(&compiler, &module, Engine::Simulator, output),
        _ => run(&compiler, &module, Engine::Interpreter, output),
    }
}

/// The module for a program, or a message that shows its first mistake.
fn translate(path: &str, source: &str, target: &Target) -> Result<Module, String> {
    let source = source.trim_start_matches('\u{feff}');
    let lower = || Ok(items::program(source)?.lower(&target.data_layout())?);
    lower().map_err(|mistake: tokens::Mistake| mistake.show(path, source))
}

fn run(
    compiler: &Compiler,
    module: &Module,
    engine: Engine,
    output: &mut dyn Write,
) -> Result<i32, Box<dyn Error>> {
    let mut instance = Loader::new(compiler, module).step_limit(u64::MAX).load(engine)?;
    let outcome = instance.run();
    output.write_all(&instance.take_output())?;
    outcome.map_err(|error| match error {
        RunError::Trap(Some(expressions::OUT_OF_BOUNDS)) => "an index is out of bounds".into(),
        RunError::Trap(Some(expressions::BAD_DIVISION)) => "a division has no result".into(),
        other => other.into(),
    })
}
