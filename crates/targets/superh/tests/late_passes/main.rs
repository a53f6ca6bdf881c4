//! Random programs must do on the simulator, after frame lowering, the late passes and relaxation,
//! what their machine IR says.
//!
//! The streamer refuses a field that does not reach, and the simulator an illegal delay slot or a
//! register that is not preserved.

mod random;
mod reference;

use std::collections::BTreeMap;

use tombolo_ir::Module;
use tombolo_machopt::{Code, Definition};
use tombolo_mc::{Binding, Expr, ObjectStreamer, Streamer};
use tombolo_mir::{Constant, Function, Machine, Stage, text, verify};
use tombolo_superh::{Branches, Forms, Frames, Peepholes, pseudo};
use tombolo_superh_isa::{Cpu, Variant};

use self::random::MEMORY;
use self::reference::Reference;

/// The linked program, and the address of each function.
fn compile(variant: Variant, machine: &Machine, functions: &[Function]) -> (Vec<u8>, Vec<u32>) {
    let (branches, peepholes) = (Branches::new(variant), Peepholes::new(variant));
    let finish = |mut function: Function| {
        tombolo_machopt::tidy(machine, &peepholes, &mut function);
        tombolo_frame::lower(machine, &Frames::new(variant), &mut function).unwrap();
        tombolo_machopt::arrange(machine, &branches, &peepholes, &mut function);
        verify(machine, &function, Stage::FrameLowered).unwrap();
        Code::new(machine, &branches, function)
    };
    let codes: Vec<_> = functions.iter().cloned().map(finish).collect();

    let mut out = ObjectStreamer::new(&variant);
    let name = |symbol: tombolo_mir::Symbol| format!("f{}", symbol.index());
    let definitions: Vec<_> = (codes.iter().zip(0..))
        .map(|(code, index)| {
            let symbol = out.symbol(&name(code.symbol()));
            out.set_binding(symbol, Binding::Global);
            let definition = Definition::new(code, symbol);
            match index {
                2 => definition.with_alignment(32),
                3 => definition.replaceable(),
                _ => definition,
            }
        })
        .collect();
    let mut resolve = |constant: &Constant, out: &mut dyn Streamer| match *constant {
        Constant::Address(symbol, 0) => Expr::address(out.symbol(&name(symbol))),
        _ => unreachable!("programs name only functions"),
    };
    tombolo_machopt::emit(machine, &Forms::new(variant), &definitions, &mut resolve, &mut out)
        .unwrap();

    let object = tombolo_elf::write(&out.finish().unwrap(), &variant).unwrap();
    let mut linker = tombolo_link::Linker::new(&variant);
    linker.add("random.o", &object).unwrap();
    linker.set_address(START.into());
    let program = linker.link().unwrap();
    let addresses = codes.iter().map(|code| program.symbol(&name(code.symbol())).unwrap() as u32);
    (program.flat_image(), addresses.collect())
}

const START: u32 = 0x1000;

fn check(seed: u64) {
    let variant = Variant::default().with_cpu(if seed % 7 == 3 { Cpu::Sh1 } else { Cpu::Sh2 });
    let machine = Machine::new(&variant, pseudo::ROWS);
    let mut source = random::program(seed);
    if variant.cpu() == Cpu::Sh1 {
        source = source.replace("MUL_L", "MULU_W");
    }
    let functions = text::parse(&source, &machine, &mut Module::new()).unwrap();
    let (image, addresses) = compile(variant, &machine, &functions);

    let mut reference =
        Reference { machine: &machine, functions: &functions, memory: BTreeMap::new() };
    let mut simulator = tombolo_sim::Machine::new(variant);
    simulator.memory_mut().write(START, &image).unwrap();
    simulator.memory_mut().write(MEMORY, &[0; 32]).unwrap();
    let mut rng = fastrand::Rng::with_seed(seed);
    for (index, &address) in addresses.iter().enumerate().cycle().take(6 * addresses.len()) {
        let arguments = [rng.u32(..), rng.u32(..) >> rng.u32(..32)];
        let [result, _] = simulator.call_at(address, &arguments).unwrap();
        assert_eq!(result, reference.call(index, arguments, 0), "the result of f{index}");
        for (&address, &word) in reference.memory.range(MEMORY..MEMORY + 32) {
            assert_eq!(simulator.memory().read_word(address), Ok(word), "after f{index}");
        }
    }
}

#[test]
fn random_programs_run_as_their_machine_ir_says() {
    for seed in tombolo_testkit::seeds(40) {
        let outcome = std::panic::catch_unwind(|| check(seed));
        assert!(outcome.is_ok(), "seed {seed} fails");
    }
}
