//! GCC's constraints, clobbers and operand modifiers for AArch64.

use tombolo_aarch64_isa::opcode::{self, *};
use tombolo_aarch64_isa::reg::{self, NZCV, SP, X16, ZR, units};
use tombolo_aarch64_isa::{Shape, class};
use tombolo_ir::{Constraint, Type};
use tombolo_isel::{Home, InlineAssembly, Spelling};
use tombolo_mc::asm::Syntax;
use tombolo_target::{Reg, RegSet};

use crate::frame::whole;
use crate::types::class_of;
use crate::{Selection, number};

fn general_name(prefix: char, reg: Reg) -> String {
    match reg {
        SP => if prefix == 'x' { "sp" } else { "wsp" }.into(),
        _ => format!("{prefix}{}", reg::number(reg)),
    }
}

impl Selection {
    /// The type that a value has in a vector register.
    fn in_vector(&self, ty: Type) -> Option<Type> {
        let float = || Type::float(ty.bits_with(64).next_power_of_two().max(32));
        [Some(ty), float()].into_iter().flatten().find(|&it| class_of(&self.variant, it).is_some())
    }

    fn home_in(&self, reg: Reg, ty: Type) -> Option<Home> {
        match reg {
            ZR => None,
            SP | X16 | reg::LR => Some(Home::words().carried(reg)),
            _ if whole(reg) == Shape::X => {
                (ty.bits_with(64) <= 64).then(|| Home::words().fixed(reg))
            }
            _ => {
                let ty = self.in_vector(ty)?;
                Some(Home::whole(ty).fixed(if ty.bits() > 64 {
                    reg
                } else {
                    reg::low(reg::number(reg))
                }))
            }
        }
    }
}

impl InlineAssembly for Selection {
    fn home(&self, constraint: &Constraint, ty: Type) -> Option<Home> {
        let letters = match constraint {
            Constraint::Register(name) => {
                return self.home_in(self.variant.register_named(name.as_bytes())?, ty);
            }
            Constraint::Letters(letters) if !letters.contains(['U', '@']) => letters,
            _ => return None,
        };
        let general = letters.contains(['r', 'g', 'X', 'p']).then(Home::words);
        let vector = self.in_vector(ty).and_then(|ty| {
            let low = if ty.bits() > 64 { class::QUAD_LOW } else { class::DOUBLE_LOW };
            match letters.contains('w') {
                true => Some(Home::whole(ty)),
                false => letters.contains('x').then(|| Home::whole(ty).within(low)),
            }
        });
        if ty.is_float() || ty.is_vector() { vector.or(general) } else { general.or(vector) }
    }

    fn allows_number(&self, letters: &str, number: i64, ty: Type) -> bool {
        let is_sum = |it: i64| it & !0xfff == 0 || it & !0xfff000 == 0;
        letters.chars().any(|letter| match letter {
            'Y' => ty.is_float() && number == 0,
            _ if ty.is_float() => false,
            'I' => is_sum(number),
            'J' => is_sum(number.wrapping_neg()),
            'K' => opcode::accepts(AND_IMM_W, 2, number),
            'L' => opcode::accepts(AND_IMM_X, 2, number),
            'M' => number::single_move((number as u32).into()).is_some(),
            'N' => number::single_move(number).is_some(),
            'Z' | 'z' => number == 0,
            _ => false,
        })
    }

    fn clobber(&self, name: &str) -> Option<RegSet> {
        let name =
            name.strip_prefix('r').map_or_else(|| name.into(), |number| format!("x{number}"));
        self.variant.register_named(name.as_bytes()).map(units)
    }

    fn always_clobbered(&self) -> RegSet {
        units(NZCV)
    }

    fn operand(&self, operand: Spelling<'_>, modifier: Option<char>) -> Option<String> {
        Some(match (operand, modifier) {
            (Spelling::Registers(&[reg, ..]), None | Some('x' | 'w')) if whole(reg) == Shape::X => {
                general_name(modifier.unwrap_or('x'), reg)
            }
            (Spelling::Registers(&[_, high]), Some('H')) => general_name('x', high),
            (Spelling::Registers(&[reg]), None | Some('b' | 'h' | 's' | 'd' | 'q'))
                if whole(reg) != Shape::X =>
            {
                format!("{}{}", modifier.unwrap_or('v'), reg::number(reg))
            }
            (Spelling::Memory(base), None | Some('a'))
            | (Spelling::Registers(&[base]), Some('a')) => {
                format!("[{}]", general_name('x', base))
            }
            (Spelling::Number(0), Some(prefix @ ('w' | 'x'))) => format!("{prefix}zr"),
            (Spelling::Number(number), None | Some('w' | 'x')) => number.to_string(),
            (Spelling::Address(address), None | Some('A')) => address.into(),
            (Spelling::Address(address), Some('L')) => format!(":lo12:{address}"),
            _ => return None,
        })
    }

    fn transfer(&self, to: Reg, from: Reg) -> String {
        format!("mov {}, {}", general_name('x', to), general_name('x', from))
    }
}
