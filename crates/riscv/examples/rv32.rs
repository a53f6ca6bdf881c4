//! Compiles LLVM IR text for RV32IM: `cargo run --example rv32 -- INPUT.ll OUTPUT.o`.

use std::error::Error;
use std::{env, fs};

use tombolo::{Compiler, llvm};

fn main() -> Result<(), Box<dyn Error>> {
    let [_, input, output] = &Vec::from_iter(env::args_os())[..] else {
        return Err("usage: rv32 INPUT.ll OUTPUT.o".into());
    };
    let target = tombolo_riscv::target();
    let module = llvm::read(fs::read(input)?, &target.data_layout())?;
    let object = Compiler::new(target).mid_end(false).self_checks(true).object(module)?;
    Ok(fs::write(output, object)?)
}
