//! The types that follow a mnemonic, such as the `.s32.f32` of `vcvt.s32.f32`.

use tombolo_mc::Inst;

use crate::opcode;
use crate::operand::{SIGNED, UNSIGNED};

/// The letter, or 0 for none, and the size of one type.
fn read(text: &[u8]) -> Option<(u8, i64)> {
    let (letter, digits) = match text {
        [letter @ (b'i' | b's' | b'u' | b'f' | b'p'), digits @ ..] => (*letter, digits),
        digits => (0, digits),
    };
    let size = match digits {
        b"8" => 8,
        b"16" => 16,
        b"32" => 32,
        b"64" => 64,
        b"" if letter == b'f' => 32,
        _ => return None,
    };
    Some((letter, size))
}

/// Checks the `written` types against those of a row's syntax, and adds their operands to `inst`.
/// A written type may say more than the row's: `.s8` serves for `.i8`, and that for `.8`.
pub(super) fn take(pattern: &str, written: &[u8], inst: &mut Inst) -> Option<()> {
    let row = opcode::row(inst.opcode());
    let mut written = written.split(|&byte| byte == b'.').skip(1).map(read);
    if pattern.is_empty() {
        // What only moves or combines bits takes any type.
        let takes_any = row.syntax().starts_with('v');
        return written.all(|written| takes_any && written.is_some()).then_some(());
    }
    for wanted in pattern.split('.').skip(1) {
        let (letter, size) = written.next()??;
        let wanted = match (wanted.strip_prefix("{u:sign}"), wanted.as_bytes()[0], letter) {
            (Some(rest), _, b's' | b'u') => {
                inst.push(i64::from(if letter == b's' { SIGNED } else { UNSIGNED }));
                rest
            }
            (Some(_), ..) => return None,
            (_, b'0'..=b'9' | b'{', _) => wanted,
            (_, b'i', b's' | b'u') => &wanted[1..],
            (_, own, _) => wanted.get(1..).filter(|_| own == letter)?,
        };
        if wanted.starts_with('{') {
            row.operands()[inst.operands().len()].accepts(size).then(|| inst.push(size))?;
        } else if wanted.parse() != Ok(size) {
            return None;
        }
    }
    written.next().is_none().then_some(())
}
