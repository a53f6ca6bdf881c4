//! GCC's constraints, clobbers and operand modifiers for SuperH.

use tombolo_ir::{Constraint, Type};
use tombolo_isel::{Home, InlineAssembly, InstructionSelector, Spelling};
use tombolo_superh_isa::reg::{self, *};
use tombolo_target::{ByteOrder, Reg, RegSet, TargetDescription};

use crate::Selection;
use crate::frame::{halves, is_double, is_general, is_single};

/// The letters that allow a range of numbers.
const RANGES: [(&str, std::ops::RangeInclusive<i64>); 9] = [
    ("I08", -0x80..=0x7f),
    ("I16", -0x8000..=0x7fff),
    ("I20", -0x8_0000..=0x7_ffff),
    ("K03", 0..=7),
    ("K08", 0..=0xff),
    ("K16", 0..=0xffff),
    ("M", 1..=1),
    ("N", 0..=0),
    ("Z", 0..=0),
];

/// The constraints in `letters`. Those that start with one of a few capitals have three characters.
fn each_constraint(mut letters: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let length = match letters.chars().next()? {
            'A' | 'B' | 'C' | 'I' | 'J' | 'K' | 'P' | 'R' | 'S' => 3,
            other => other.len_utf8(),
        };
        let constraint;
        (constraint, letters) = letters.split_at_checked(length)?;
        Some(constraint)
    })
}

fn named(name: &str) -> Option<Reg> {
    if name == "sp" { Some(R15) } else { reg::by_name(name.as_bytes()) }
}

impl Selection {
    fn name(&self, reg: Reg) -> &'static str {
        self.variant.registers()[reg.index()].name()
    }

    /// The FPU's register for a value of this size.
    fn float_home(&self, ty: Type) -> Option<(Home, Type)> {
        let float =
            Type::float(ty.bits_with(32)).filter(|&float| self.class_of(float).is_some())?;
        Some((Home::whole(float), float))
    }

    fn home_in(&self, reg: Reg, ty: Type) -> Option<Home> {
        let words = ty.bits_with(32).div_ceil(32) as usize;
        match reg {
            R15 | T | PR | MACH | MACL | GBR | VBR | FPSCR => Some(Home::words().carried(reg)),
            FPUL if ty.is_float() => {
                Some(self.float_home(ty).filter(|it| it.1 == Type::F32)?.0.carried(reg))
            }
            FPUL => Some(Home::words().carried(reg)),
            _ if is_general(reg) => {
                (reg.index() + words <= R15.index()).then(|| Home::words().fixed(reg))
            }
            _ => {
                let (home, float) = self.float_home(ty)?;
                let first = if is_double(reg) { halves(reg)[0] } else { reg };
                let number = first.index().checked_sub(FR0.index()).filter(|_| is_single(first))?;
                match float {
                    Type::F32 => Some(home.fixed(first)),
                    _ => (number % 2 == 0).then(|| home.fixed(Reg::at(DR0.index() + number / 2))),
                }
            }
        }
    }

    /// Which word in memory order a modifier picks from a value of two.
    fn word_for(&self, modifier: Option<char>) -> Option<usize> {
        let is_big = self.variant.byte_order() == ByteOrder::Big;
        match modifier {
            None => Some(0),
            Some('T') => Some(1),
            Some('R') => Some(usize::from(is_big)),
            Some('S') => Some(usize::from(!is_big)),
            _ => None,
        }
    }
}

impl InlineAssembly for Selection {
    fn home(&self, constraint: &Constraint, ty: Type) -> Option<Home> {
        let letters = match constraint {
            Constraint::Register(name) => return self.home_in(named(name)?, ty),
            Constraint::Letters(letters) => letters,
            _ => return None,
        };
        let home = |constraint| match constraint {
            "r" | "u" | "g" | "X" | "p" => Some(Home::words()),
            "f" | "d" | "e" => Some(self.float_home(ty)?.0),
            "z" => self.home_in(R0, ty),
            "w" => self.home_in(FR0, ty),
            "y" => self.home_in(FPUL, ty),
            "x" => self.home_in(MACL, ty),
            "l" => self.home_in(PR, ty),
            "t" => self.home_in(T, ty),
            "c" => self.home_in(FPSCR, ty),
            _ => None,
        };
        let suits = |constraint: &&str| matches!(*constraint, "f" | "d" | "e") == ty.is_float();
        each_constraint(letters).filter(suits).chain(each_constraint(letters)).find_map(home)
    }

    fn allows_number(&self, letters: &str, number: i64, ty: Type) -> bool {
        each_constraint(letters).any(|constraint| match constraint {
            "G" => ty == Type::F32 && number == 0,
            "H" => ty == Type::F32 && number == 1_f32.to_bits().into(),
            _ if ty.is_float() => false,
            "J16" => number as i32 == -0x1_0000 || number == 0xffff,
            "Jmb" => number == 0xff,
            "Jmw" => number == 0xffff,
            "P27" => matches!(number, 1 | 2 | 8 | 16),
            _ => RANGES.iter().any(|(name, range)| *name == constraint && range.contains(&number)),
        })
    }

    fn clobber(&self, name: &str) -> Option<RegSet> {
        named(name).map(units)
    }

    fn always_clobbered(&self) -> RegSet {
        units(T)
    }

    fn operand(&self, operand: Spelling<'_>, modifier: Option<char>) -> Option<String> {
        let is_big = self.variant.byte_order() == ByteOrder::Big;
        Some(match (operand, modifier) {
            (Spelling::Registers(&[reg]), None) => self.name(reg).into(),
            (Spelling::Registers(&[pair]), Some(modifier)) if is_double(pair) => match modifier {
                'd' => self.name(pair).into(),
                'S' => self.name(halves(pair)[0]).into(),
                'R' | 'T' => self.name(halves(pair)[1]).into(),
                _ => return None,
            },
            (Spelling::Registers(&[low, high]), _) => self
                .name(if self.word_for(modifier)? == usize::from(is_big) { low } else { high })
                .into(),
            (Spelling::Memory(base), _) => match self.word_for(modifier)? {
                0 => format!("@{}", self.name(base)),
                _ => format!("@(4,{})", self.name(base)),
            },
            (Spelling::Number(number), None) => format!("#{number}"),
            (Spelling::Number(number), Some('O')) => number.to_string(),
            (Spelling::Number(number), Some('u')) => (number as u16).to_string(),
            (Spelling::Number(number), Some('R')) => format!("#{}", number as i32),
            (Spelling::Number(number), Some('S')) => format!("#{}", number >> 32),
            (Spelling::Address(address), None) => format!("#{address}"),
            (Spelling::Address(address), Some('O')) => address.into(),
            _ => return None,
        })
    }

    fn punctuation(&self, mark: char) -> Option<&'static str> {
        match mark {
            // Nothing of ours goes into a delay slot of the user's.
            '#' => Some("\n\tnop"),
            '.' => Some(""),
            ',' => Some("."),
            _ => None,
        }
    }

    fn transfer(&self, to: Reg, from: Reg) -> String {
        let mnemonic = match (to, from) {
            (T, _) => return format!("cmp/pl {}", self.name(from)),
            (_, T) => return format!("movt {}", self.name(to)),
            (R15, _) | (_, R15) => "mov",
            (GBR | VBR, _) => "ldc",
            (_, GBR | VBR) => "stc",
            _ if is_single(from) => "flds",
            _ if is_single(to) => "fsts",
            _ if is_general(from) => "lds",
            _ => "sts",
        };
        format!("{mnemonic} {},{}", self.name(from), self.name(to))
    }
}
