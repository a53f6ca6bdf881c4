//! A small processor that no one makes, described with public items only, as an outsider's would be.
//!
//! It is awkward on purpose, so that short tests reach the hard cases: seven registers that pair up,
//! one flag, delay slots, and fields that reach only a few dozen bytes. Instructions take two bytes,
//! words take four, and both are little-endian.
//!
//! | Registers | Use |
//! |---|---|
//! | `r0` to `r2` | arguments; `r0` and `r1` hold results |
//! | `r3` | destroyed by calls too |
//! | `r4` to `r6` | preserved by calls; `r6` is the frame pointer |
//! | `p0`, `p2`, `p4` | the pairs `r0` and `r1`, `r2` and `r3`, `r4` and `r5` |
//! | `t0` to `t4` | the runs of three that start with `r0` to `r4`, which no real instruction takes |
//! | `sp`, `lr`, `flag` | the stack pointer, the return address, the outcome of a comparison |

mod branches;
mod convention;
mod frame;
pub mod opcode;
pub mod pseudo;
pub mod reg;
mod select;

use tombolo_ir::Module;
use tombolo_mc::{Encoder, RelocationKind};
use tombolo_mir::{Function, Machine, Stage, text, verify};
use tombolo_target::{
    ByteOrder, DataLayout, FixupRow, Opcode, Reg, RegSet, RegisterClass, RegisterRow, Row,
    TargetDescription,
};

use crate::filetest::{Case, Outcome};

/// The toy target.
#[derive(Clone, Copy, Debug)]
pub struct Toy;

/// The toy's tables, for passes on machine IR.
pub fn machine() -> Machine {
    Machine::new(&Toy, pseudo::ROWS)
}

/// Parses and verifies the machine functions of a filetest. The module has their symbols.
pub fn parse(
    case: &Case<'_>,
    stage: Stage,
) -> Result<(Module, Vec<Function>), Box<dyn std::error::Error>> {
    let (machine, mut module) = (machine(), Module::new());
    let functions = text::parse(case.text(), &machine, &mut module)?;
    functions.iter().try_for_each(|function| verify(&machine, function, stage))?;
    Ok((module, functions))
}

/// Runs `pass` on each machine function of a filetest, and gives their text afterwards. They are
/// verified as being of the stage `from` before it, and of the stage `to` after it.
pub fn transform(
    case: &Case<'_>,
    [from, to]: [Stage; 2],
    pass: impl Fn(&Machine, &mut Function) -> Result<(), Box<dyn std::error::Error>>,
) -> Outcome {
    let (machine, (module, functions)) = (machine(), parse(case, from)?);
    let texts = functions.into_iter().map(|mut function| {
        pass(&machine, &mut function)?;
        let text = function.display(&machine, Some(module.symbols())).to_string();
        verify(&machine, &function, to).map_err(|error| format!("{error}\n{text}"))?;
        Ok(text)
    });
    texts.collect()
}

impl TargetDescription for Toy {
    fn name(&self) -> &'static str {
        "toy"
    }

    fn data_layout(&self) -> DataLayout {
        DataLayout::new(ByteOrder::Little, 4, 4)
    }

    fn registers(&self) -> &'static [RegisterRow] {
        reg::ROWS
    }

    fn classes(&self) -> &'static [RegisterClass] {
        reg::CLASSES
    }

    fn rows(&self) -> &'static [Row] {
        opcode::ROWS
    }

    fn fixups(&self) -> &'static [FixupRow] {
        opcode::FIXUPS
    }

    fn reserved(&self) -> RegSet {
        reg::units(&[reg::SP])
    }

    fn callee_saved(&self) -> RegSet {
        reg::units(&[reg::R4, reg::R5, reg::R6])
    }

    fn stack_pointer(&self) -> Reg {
        reg::SP
    }

    fn frame_pointer(&self) -> Reg {
        reg::R6
    }
}

impl Encoder for Toy {
    fn nop(&self) -> Opcode {
        opcode::NOP
    }

    fn can_relocate(&self, kind: RelocationKind, _addend: i64) -> bool {
        matches!(kind, RelocationKind::Absolute(_) | RelocationKind::Relative(_))
    }
}
