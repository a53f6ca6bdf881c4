//! The constraints, clobbers and operand modifiers of inline assembly, as clang has them.

use tombolo_hexagon_isa::{Variant, reg};
use tombolo_ir::{Constraint, Type};
use tombolo_isel::{Home, InlineAssembly, Spelling};
use tombolo_target::{Reg, RegSet, TargetDescription};

use crate::Selection;

fn name(reg: Reg) -> String {
    Variant::default().registers()[reg.index()].name().into()
}

impl InlineAssembly for Selection {
    fn home(&self, constraint: &Constraint, ty: Type) -> Option<Home> {
        // Only a double has a pair of its own, so any 64 bits pass for one.
        let (home, is_pair) = match ty.bits_with(32) {
            ..=32 => (Home::words(), false),
            64 => (Home::whole(Type::F64), true),
            _ => return None,
        };
        match constraint {
            Constraint::Register(name) => {
                let named = reg::by_name(name.as_bytes())?;
                let pair = reg::pair_of(named).or(reg::halves(named).map(|_| named))?;
                match named {
                    reg::SP | reg::FP | reg::LR => (!is_pair).then(|| home.carried(named)),
                    _ if is_pair => {
                        (named.index() % 2 == 0 || named == pair).then(|| home.fixed(pair))
                    }
                    _ => (named != pair).then(|| home.fixed(named)),
                }
            }
            Constraint::Letters(letters) => letters.contains(['r', 'g', 'X', 'p']).then_some(home),
            _ => None,
        }
    }

    fn allows_number(&self, _: &str, _: i64, _: Type) -> bool {
        false
    }

    fn clobber(&self, name: &str) -> Option<RegSet> {
        reg::by_name(name.as_bytes()).map(reg::units)
    }

    fn always_clobbered(&self) -> RegSet {
        RegSet::EMPTY
    }

    fn operand(&self, operand: Spelling<'_>, modifier: Option<char>) -> Option<String> {
        match (operand, modifier) {
            (Spelling::Registers(&[reg]) | Spelling::Memory(reg), None) => Some(name(reg)),
            (Spelling::Registers(&[pair]), Some('L')) => Some(name(reg::halves(pair)?[0])),
            (Spelling::Registers(&[pair]), Some('H')) => Some(name(reg::halves(pair)?[1])),
            (Spelling::Number(number), None | Some('c')) => Some(number.to_string()),
            (Spelling::Address(address), None | Some('c')) => Some(address.into()),
            _ => None,
        }
    }

    fn transfer(&self, to: Reg, from: Reg) -> String {
        format!("{} = {}", name(to), name(from))
    }
}
