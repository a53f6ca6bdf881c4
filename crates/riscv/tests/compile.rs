//! What can be checked with no RISC-V tool. `cargo xtask outside` runs the code.

use tombolo::ir::testing::{Features, Generator};
use tombolo::ir::{Module, text};
use tombolo::{Compiler, OptLevel};

fn compiler() -> Compiler {
    Compiler::new(tombolo_riscv::target()).mid_end(false).self_checks(true)
}

fn module(source: &str) -> Module {
    text::parse(source).unwrap()
}

#[test]
fn a_loop_has_the_bytes_that_llvm_gives_it() {
    let source = "
        func @clear(%from: ptr, %to: ptr) {
            jump again(%from)
        again(%at: ptr):
            store volatile %at, i16 0
            %next = offset %at, 2
            %is_done = icmp eq %next, %to
            branch %is_done, done, again(%next)
        done:
            return
        }";
    // `sh zero,0(a0)`, `addi a0,a0,2`, `bne a0,a1,.-8` and `ret`.
    let code = [0x0005_1023_u32, 0x0025_0513, 0xfeb5_1ce3, 0x0000_8067].map(u32::to_le_bytes);
    let object = compiler().object(module(source)).unwrap();
    let assembly = compiler().assembly(module(source)).unwrap();
    assert!(object.windows(16).any(|bytes| bytes == code.as_flattened()), "{assembly}");
}

#[test]
fn random_programs_pass_the_self_checks() {
    for seed in 0..30 {
        let module = Generator::new(4).with_features(Features::empty()).generate(seed);
        let level = [OptLevel::None, OptLevel::Speed, OptLevel::Size][seed as usize % 3];
        let outcome = compiler().opt_level(level).object(module);
        assert!(outcome.is_ok(), "seed {seed}: {outcome:?}");
    }
}

#[test]
fn an_argument_that_the_convention_lacks_is_refused() {
    let error = compiler().object(module("func @f(%wide: i128) {\nreturn\n}")).unwrap_err();
    assert!(error.to_string().contains("more than 64 bits"), "{error}");
}
