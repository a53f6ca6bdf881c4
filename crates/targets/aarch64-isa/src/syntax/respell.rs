//! The spellings that assemblers accept for an instruction with another mnemonic or other operands.

use alloc::vec::Vec;

use super::token::{Token, Tokens};
use crate::form::View;
use crate::reg;

/// The compares of vectors that exist only with their operands the other way round.
const MIRRORED: [(&[u8], &[u8]); 8] = [
    (b"cmle", b"cmge"),
    (b"cmlt", b"cmgt"),
    (b"cmls", b"cmhs"),
    (b"cmlo", b"cmhi"),
    (b"fcmle", b"fcmge"),
    (b"fcmlt", b"fcmgt"),
    (b"facle", b"facge"),
    (b"faclt", b"facgt"),
];

/// The instructions that do the same with the complement of a constant.
const COMPLEMENTED: [(&[u8], &[u8]); 4] =
    [(b"bic", b"and"), (b"bics", b"ands"), (b"orn", b"orr"), (b"eon", b"eor")];

/// The instructions that do the same with a negated constant.
const NEGATED: [(&[u8], &[u8]); 6] = [
    (b"add", b"sub"),
    (b"sub", b"add"),
    (b"adds", b"subs"),
    (b"subs", b"adds"),
    (b"cmp", b"cmn"),
    (b"cmn", b"cmp"),
];

fn partner(pairs: &[(&[u8], &'static [u8])], mnemonic: &[u8]) -> Option<&'static [u8]> {
    pairs.iter().find(|pair| pair.0 == mnemonic).map(|pair| pair.1)
}

/// Whether `mnemonic` means something, even if it has no row.
pub(super) fn is_mnemonic(mnemonic: &[u8]) -> bool {
    partner(&MIRRORED, mnemonic).is_some()
}

/// The other mnemonic and operands that an instruction may stand for.
pub(super) fn alternative(mnemonic: &[u8], tokens: &[Token]) -> Option<(Vec<u8>, Tokens)> {
    let mut tokens = Tokens::from_slice(tokens);
    let other = match (mnemonic, &mut tokens[..]) {
        // An offset that cannot be scaled.
        (b"prfm", _) => b"prfum".into(),
        ([b'l', b'd', b'r', ..] | [b's', b't', b'r', ..], _) => {
            [&mnemonic[..2], b"u", &mnemonic[2..]].concat()
        }
        (b"fmov", [Token::Register(view, _), _, zero]) if matches!(*zero, Token::Float(it) if it.to_bits() == 0) =>
        {
            let prefix = if view.prefix == b'd' { b'x' } else { b'w' };
            *zero = Token::Register(View::new(prefix, b""), reg::ZR);
            mnemonic.into()
        }
        // A copy is the same in any arrangement.
        (b"mov", [Token::Register(to, _), _, Token::Register(from, _)]) if to == from => {
            *to = match &to.suffix {
                b"4h\0" | b"2s\0" | b"1d\0" => View::new(b'v', b"8b"),
                b"8h\0" | b"4s\0" | b"2d\0" => View::new(b'v', b"16b"),
                _ => return None,
            };
            *from = *to;
            mnemonic.into()
        }
        (b"mov", [_, _, Token::Value(_), ..]) => b"movz".into(),
        // Writing the low half clears the rest.
        (b"uxtb" | b"uxth", [Token::Register(view @ View { prefix: b'x', .. }, _), ..]) => {
            view.prefix = b'w';
            mnemonic.into()
        }
        (_, [_, _, first @ Token::Register(..), _, second @ Token::Register(..)]) => {
            core::mem::swap(first, second);
            partner(&MIRRORED, mnemonic)?.into()
        }
        (_, [.., Token::Number(mask)]) if partner(&COMPLEMENTED, mnemonic).is_some() => {
            *mask = !*mask;
            partner(&COMPLEMENTED, mnemonic)?.into()
        }
        _ => sum(mnemonic, &mut tokens)?.into(),
    };
    Some((other, tokens))
}

/// Makes the constant of a sum positive, and shifts it if it is too large. Gives the mnemonic.
fn sum<'a>(mnemonic: &'a [u8], tokens: &mut Tokens) -> Option<&'a [u8]> {
    let opposite = partner(&NEGATED, mnemonic)?;
    let position = if mnemonic.starts_with(b"cm") { 2 } else { 4 };
    let Token::Number(mut number) = *tokens.get(position)? else { return None };
    if let (Token::Register(View { prefix: b'w', .. }, _), Ok(word)) =
        (tokens[0], u32::try_from(number))
    {
        number = (word as i32).into();
    }
    let size = number.checked_abs()?;
    tokens[position] = Token::Number(size);
    if size > 0xfff && size % 0x1000 == 0 && tokens.len() == position + 1 {
        tokens[position] = Token::Number(size >> 12);
        tokens.extend(Token::shift(12));
    }
    Some(if number < 0 { opposite } else { mnemonic })
}
