//! GCC's constraints, clobbers and operand modifiers for ARM.

use tombolo_arm_isa::operand::is_rotated;
use tombolo_arm_isa::reg::{self, FP_NZCV, FPSCR, GE, NZCV, PC, SP, units};
use tombolo_arm_isa::{Variant, class};
use tombolo_ir::{Constraint, Type};
use tombolo_isel::{Home, InlineAssembly, InstructionSelector, Spelling};
use tombolo_target::{Reg, RegSet, TargetDescription};

use crate::Selection;
use crate::inst::{Bank, half};
use crate::select::PAIR_TYPE;

fn name(reg: Reg) -> &'static str {
    Variant::COMPLETE.registers()[reg.index()].name()
}

impl Selection {
    /// The type that a `ty` has in a VFP register, and the kind of that register.
    fn float_home(&self, ty: Type) -> Option<(Type, Bank)> {
        let (stand_in, bank) = match ty.bits_with(32) {
            ..=32 => (Type::F32, Bank::Single),
            64 => (Type::F64, Bank::Double),
            128 => (Type::vector(Type::I32, 4)?, Bank::Quad),
            _ => return None,
        };
        let own = if self.class_of(ty).is_some() { ty } else { stand_in };
        self.class_of(own).map(|_| (own, bank))
    }

    fn home_in(&self, reg: Reg, ty: Type) -> Option<Home> {
        let words = ty.bits_with(32).div_ceil(32) as usize;
        match Bank::of(reg) {
            _ if reg == SP => Some(Home::words().carried(reg)),
            Bank::General => {
                let is_free = words == 1 && reg != PC || reg.index() + words <= SP.index();
                is_free.then(|| Home::words().fixed(reg))
            }
            bank => Some(Home::whole(self.float_home(ty).filter(|it| it.1 == bank)?.0).fixed(reg)),
        }
    }
}

impl InlineAssembly for Selection {
    fn home(&self, constraint: &Constraint, ty: Type) -> Option<Home> {
        let letters = match constraint {
            Constraint::Register(name) => return self.home_in(reg::by_name(name.as_bytes())?, ty),
            Constraint::Letters(letters) => letters,
            _ => return None,
        };
        // `ldrd` and its kin take an even register and the next.
        let general = if ty.bits_with(32) == 64 { Home::whole(PAIR_TYPE) } else { Home::words() };
        let general = letters.contains(['r', 'l', 'g', 'X', 'p']).then_some(general);
        let float = self.float_home(ty).and_then(|(ty, bank)| match bank {
            _ if letters.contains('w') => Some(Home::whole(ty)),
            _ if !letters.contains('t') => None,
            Bank::Double => Some(Home::whole(ty).within(class::DOUBLE_LOW_16)),
            Bank::Quad => Some(Home::whole(ty).within(class::QUAD_LOW_8)),
            _ => Some(Home::whole(ty)),
        });
        if self.class_of(ty).is_some() { float.or(general) } else { general.or(float) }
    }

    fn allows_number(&self, letters: &str, number: i64, ty: Type) -> bool {
        let bits = number as u32;
        ty.is_int()
            && letters.chars().any(|letter| match letter {
                'I' => is_rotated(bits),
                'J' => (-4095..=4095).contains(&number),
                'K' => is_rotated(!bits),
                'L' => is_rotated(bits.wrapping_neg()),
                'M' => bits <= 32 || bits.is_power_of_two(),
                'j' => bits <= 0xffff,
                _ => false,
            })
    }

    fn clobber(&self, name: &str) -> Option<RegSet> {
        match name {
            "apsr" | "cpsr" => Some(units(NZCV)),
            "fpscr" | "vfpcc" => Some(units(FPSCR)),
            _ => reg::by_name(name.as_bytes()).map(units),
        }
    }

    fn always_clobbered(&self) -> RegSet {
        units(NZCV) | units(FP_NZCV) | units(GE)
    }

    fn operand(&self, operand: Spelling<'_>, modifier: Option<char>) -> Option<String> {
        Some(match (operand, modifier) {
            (Spelling::Registers(&[reg]), _) => match (Bank::of(reg), modifier) {
                (Bank::Pair, None | Some('Q')) | (Bank::Quad, Some('e')) => {
                    name(half(reg, 0)).into()
                }
                (Bank::Pair, Some('H' | 'R')) | (Bank::Quad, Some('f')) => {
                    name(half(reg, 1)).into()
                }
                (_, None) | (Bank::Double, Some('P')) | (Bank::Quad, Some('q')) => name(reg).into(),
                (Bank::General, Some('a')) => format!("[{}]", name(reg)),
                (Bank::Single, Some('y')) => {
                    let number = reg.index() - reg::s(0).index();
                    format!("d{}[{}]", number / 2, number % 2)
                }
                _ => return None,
            },
            (Spelling::Registers(&[low, _]), None | Some('Q')) => name(low).into(),
            (Spelling::Registers(&[_, high]), Some('H' | 'R')) => name(high).into(),
            (Spelling::Memory(base), None | Some('A')) => format!("[{}]", name(base)),
            (Spelling::Memory(base), Some('m')) => name(base).into(),
            (Spelling::Number(number), None) => format!("#{number}"),
            (Spelling::Number(number), Some('B')) => (!number).to_string(),
            (Spelling::Number(number), Some('L')) => (number as u16).to_string(),
            (Spelling::Address(address), None) => format!("#{address}"),
            _ => return None,
        })
    }

    fn punctuation(&self, mark: char) -> Option<&'static str> {
        match mark {
            // No assembly is made conditional, and registers have no prefix.
            '?' | '|' => Some(""),
            '@' => Some("@"),
            _ => None,
        }
    }

    fn transfer(&self, to: Reg, from: Reg) -> String {
        format!("mov {}, {}", name(to), name(from))
    }
}
