//! The kinds of operands, as Rust expressions.

use crate::Result;

/// The fields whose lowest run of bits holds the high part of the value: the offset of `adr`, and
/// the lane numbers H:L:M and H:L.
const SWAPPED_FIELDS: [(u32, u32); 3] =
    [(0x6000_0000, 0x00ff_ffe0), (0x0030_0000, 0x0000_0800), (0x0020_0000, 0x0000_0800)];

pub(crate) struct Operand {
    /// What stands between the braces of the row's syntax.
    pub(crate) label: String,
    /// Its `OperandRow`, without a style.
    pub(crate) row: String,
    /// Its `Spelling`.
    pub(crate) spelling: String,
    pub(crate) is_label: bool,
}

impl Operand {
    /// The operand `{letter:kind}` in the bits of `field`. `role` counts for a register.
    pub(crate) fn new(
        letter: char,
        kind: &str,
        shape: Option<&str>,
        field: u32,
        role: &str,
    ) -> Result<Self> {
        let (bits, shape) = (field.count_ones(), shape.unwrap_or_default());
        let mut operand = match "dnmatus".contains(letter) {
            true => register(letter, if kind.is_empty() { shape } else { kind }, bits, role)?,
            false => special(kind, bits, shape).map_or_else(|| number(kind, bits), Ok)?,
        };
        operand.row += &match SWAPPED_FIELDS.iter().find(|(low, high)| low | high == field) {
            Some((low, high)) => format!(".with_split_field({low:#x}, {high:#x})"),
            None => format!(".with_field({field:#x})"),
        };
        Ok(operand)
    }

    fn of(label: &str, row: String, spelling: &str) -> Self {
        Self { label: label.into(), row, spelling: spelling.into(), is_label: false }
    }
}

fn register(letter: char, kind: &str, bits: u32, role: &str) -> Result<Operand> {
    let (kind, count) = kind.split_once('*').unwrap_or((kind, ""));
    let (prefix, suffix) = match kind.as_bytes() {
        [b'w' | b'x', ..] | [b'b' | b'h' | b's' | b'd' | b'q'] => (&kind[..1], ""),
        [b'v', _] => kind.split_at(1),
        [b'1'..=b'8', ..] => ("v", kind),
        _ => return Err(format!("`{kind}` is no kind of register")),
    };
    let class = match (kind, count) {
        ("w" | "x", "2") => "PAIR".into(),
        ("w" | "x", _) => "GENERAL_OR_ZERO".into(),
        ("wsp" | "xsp", _) => "GENERAL_OR_SP".into(),
        ("x30", _) => "GENERAL".into(),
        (_, "" | "1") => String::from(if bits == 4 { "VECTOR_LOW" } else { "VECTOR" }),
        _ => format!("RUN_{count}"),
    };
    let dot = if suffix.is_empty() { "" } else { "." };
    let name = |number: &str| format!("{}{letter}{number}{dot}{suffix}", prefix.to_uppercase());
    let (label, spelling) = match count {
        "" if kind.ends_with("sp") => (name("|SP"), "Register"),
        "" => (name(""), "Register"),
        _ => {
            let names = ["", "2", "3", "4"].map(name);
            let count = count.parse::<usize>().map_err(|error| error.to_string())?;
            (names[..count].join(", "), if prefix == "v" { "List" } else { "Pair" })
        }
    };
    let twice = if bits == 10 { ".with_coding(&coding::TWICE)" } else { "" };
    let row = format!("OperandRow::register(class::{class}, Role::{role}){twice}");
    Ok(Operand::of(&label, row, &format!("{spelling}(View::new(b'{prefix}', b\"{suffix}\"))")))
}

/// An operand that is a name, or a number that is no plain field.
fn special(kind: &str, bits: u32, shape: &str) -> Option<Operand> {
    let coded = |name: &str| format!("OperandRow::coded(&coding::{})", name.to_uppercase());
    let sized = |name: &str| coded(&format!("{name}_{shape}"));
    let up_to = |max: u32| format!("OperandRow::immediate(ImmediateRange::new(0, {max}))");
    let (plain, width) =
        (up_to(u32::MAX >> (32 - bits.max(1))), if shape == "w" { 32 } else { 64 });
    let (label, row, spelling) = match kind {
        "mask" => ("mask", sized(kind), "Mask"),
        "movemask" | "wide" | "inverse" => ("imm", sized(kind), "Moved"),
        "float" => ("float", coded(kind), "Float"),
        "bytes" => ("mask", coded(kind), "Bytes"),
        "left" => ("shift", sized(kind), "Number(Radix::Decimal)"),
        "position" => ("lsb", sized(kind), "Position"),
        "inserted" => ("width", sized("width"), &*format!("Inserted({width})")),
        "extracted" => ("width", sized("width"), &*format!("Extracted({width})")),
        "down" => ("imm", coded(&format!("down_{}", 1 << bits)), "Number(Radix::Any)"),
        "by90,dec" => ("angle", coded("rotation"), "Number(Radix::Decimal)"),
        "from90,by180,dec" => ("angle", coded("odd_rotation"), "Number(Radix::Decimal)"),
        "from8,by8,dec" => ("shift", coded("ones"), "Number(Radix::Decimal)"),
        "condition" => ("cond", plain, "Name(&names::CONDITIONS)"),
        "opposite" => ("cond", coded(kind), "Name(&names::CONDITIONS)"),
        "shift" => ("shift", plain, "Name(&names::SHIFTS)"),
        "unrotated" => ("shift", coded(kind), "Name(&names::SHIFTS)"),
        "extend" => ("extend", plain, "Name(&names::EXTENDS)"),
        "narrow" => ("extend", coded(kind), "Name(&names::EXTENDS)"),
        "control" => ("Cn", plain, "Name(&names::CONTROLS)"),
        "barrier" => ("option", plain, "Name(&names::BARRIERS)"),
        "isb" => ("option", plain, "Name(&names::ISB_OPTIONS)"),
        "prefetch" => ("operation", plain, "Name(&names::PREFETCHES)"),
        "indexing" => ("operation", up_to(23), "Name(&names::PREFETCHES)"),
        "readable" => ("sysreg", coded("system"), "System(Access::Read)"),
        "writable" => ("sysreg", coded("system"), "System(Access::Write)"),
        _ => {
            let shift = kind.strip_prefix("scale")?.parse::<u32>().ok()?.ilog2();
            return Some(Operand::of(&shift.to_string(), plain, &format!("Scale({shift})")));
        }
    };
    Some(Operand::of(label, row, spelling))
}

fn number(kind: &str, bits: u32) -> Result<Operand> {
    if let Some(fixup) = kind.strip_prefix("label,") {
        let row = format!("OperandRow::pc_relative(fixup::{fixup})");
        return Ok(Operand { is_label: true, ..Operand::of("label", row, "Label") });
    }
    let (mut range, mut radix, mut relocation) =
        (format!("unsigned({bits})"), "Any", String::new());
    for option in kind.split(',').filter(|option| !option.is_empty()) {
        match (option, option.split_at(1)) {
            ("signed", _) => range = format!("signed({bits})"),
            ("max4", _) => range = "new(0, 4)".into(),
            ("dec", _) => radix = "Decimal",
            ("hex", _) => radix = "Hexadecimal",
            (_, ("x", scale)) => range += &format!(".scaled({scale})"),
            _ if option.starts_with(char::is_uppercase) => {
                relocation = format!(".with_relocation(fixup::{option})");
            }
            _ => return Err(format!("`{option}` is no kind of number")),
        }
    }
    let row = format!("OperandRow::immediate(ImmediateRange::{range}){relocation}");
    Ok(Operand::of("imm", row, &format!("Number(Radix::{radix})")))
}
