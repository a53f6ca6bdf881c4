//! Reads one instruction's text as a [shape](crate::table::Pattern::shape) and its atoms.

use smallvec::SmallVec;
use tombolo_mc::Operand;
use tombolo_mc::asm::{Mark, Operands, SyntaxError};
use tombolo_target::{ClassId, Reg};

use crate::{class, reg};

const HVX: &str = "HVX is not supported: only scalar instructions are";

/// A register or a value.
#[derive(Clone, Copy)]
pub(super) struct Atom {
    pub(super) operand: Operand,
    /// Whether it follows `##`.
    pub(super) is_extended: bool,
    pub(super) mark: Mark,
}

#[derive(Default)]
pub(super) struct Statement<'t> {
    pub(super) shape: SmallVec<[u8; 64]>,
    pub(super) atoms: SmallVec<[Atom; 6]>,
    /// Its words that are no registers.
    pub(super) words: SmallVec<[(&'t [u8], Mark); 6]>,
}

type Result<T = ()> = core::result::Result<T, SyntaxError>;

impl<'t> Statement<'t> {
    pub(super) fn read(text: &mut Operands<'_, 't, '_>) -> Result<Self> {
        let mut statement = Self::default();
        while !text.at_end() && !matches!(text.peek(), b'{' | b'}') {
            statement.token(text)?;
        }
        Ok(statement)
    }

    fn token(&mut self, text: &mut Operands<'_, 't, '_>) -> Result {
        let (next, mark, rest) = (text.peek(), text.mark(), text.rest());
        let follows = |ends: &[&str]| ends.iter().any(|end| self.shape.ends_with(end.as_bytes()));
        if next != b':' && self.shape.starts_with(b"if") && follows(&["jump", "jumpr"]) {
            self.shape.extend_from_slice(b":nt");
        } else if next != b':'
            && follows(&["jump", "jump:nt", "jump:t", "call", "loop0(", "loop1("])
        {
            self.value(b'T', text)?;
        } else if next == b'#' || picks_half(rest) {
            self.value(b'#', text)?;
        } else if let Some((register, length)) = register(rest) {
            text.advance(length);
            self.register(register, mark);
        } else if is_word_byte(next) {
            let word = word(rest);
            if is_hvx(word) {
                return Err(text.error_at(mark, HVX));
            }
            if word.eq_ignore_ascii_case(b"const32") || word.eq_ignore_ascii_case(b"const64") {
                return Err(text.error_at(mark, "small data is not supported: compile with -G0"));
            }
            if next.is_ascii_digit() && !follows(&[":<<", ":>>"]) {
                return Err(text.error_at(mark, "a number needs `#` before it"));
            }
            text.advance(word.len());
            self.word(word, mark);
        } else {
            text.advance(1);
            if next == b')'
                && follows(&["(R"])
                && self.words.last().is_some_and(|it| has_offset(it.0))
            {
                self.shape.extend_from_slice(b"+#");
                self.atoms.push(Atom { operand: Operand::Imm(0), is_extended: false, mark });
            }
            self.shape.push(next);
        }
        Ok(())
    }

    fn word(&mut self, word: &'t [u8], mark: Mark) {
        self.close_condition();
        self.shape.extend(word.iter().map(u8::to_ascii_lowercase));
        self.words.push((word, mark));
    }

    fn register(&mut self, register: Reg, mark: Mark) {
        const BLANKS: [(ClassId, u8); 4] = [
            (class::GENERAL, b'R'),
            (class::PAIR, b'D'),
            (class::PREDICATE, b'P'),
            (class::CONTROL, b'C'),
        ];
        self.close_condition();
        let blank = BLANKS.iter().find(|it| class::contains(it.0, register));
        self.shape.push(blank.map_or(b'E', |it| it.1));
        self.atoms.push(Atom { operand: register.into(), is_extended: false, mark });
    }

    /// Reads `if p0` as `if (p0)`.
    fn close_condition(&mut self) {
        if matches!(&*self.shape, b"ifP" | b"if!P" | b"ifP.new" | b"if!P.new") {
            self.shape.insert("if".len(), b'(');
            self.shape.push(b')');
        }
    }

    fn value(&mut self, blank: u8, text: &mut Operands<'_, 't, '_>) -> Result {
        let mark = text.mark();
        let is_extended = text.eat(b'#') && text.eat(b'#');
        let value = text.expression()?;
        // A number as a target is an address, and the distance to it is not known yet.
        let number = text.constant_now(value).filter(|_| blank != b'T');
        self.shape.push(blank);
        self.atoms.push(Atom {
            operand: number.map_or(value.into(), Operand::Imm),
            is_extended,
            mark,
        });
        Ok(())
    }
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// The word that `text` starts with, which ends at a dot.
pub(super) fn word(text: &[u8]) -> &[u8] {
    &text[..text.iter().position(|&byte| !is_word_byte(byte)).unwrap_or(text.len())]
}

/// The register that `text` starts with, and the length of its name.
pub(super) fn register(text: &[u8]) -> Option<(Reg, usize)> {
    let first = word(text).len();
    let pair = text[first..].strip_prefix(b":").map(|low| first + 1 + word(low).len());
    pair.into_iter()
        .chain([first])
        .find_map(|length| Some((reg::by_name(&text[..length])?, length)))
}

/// Whether `text` starts with `HI(` or `LO(`.
fn picks_half(text: &[u8]) -> bool {
    text.get(..3)
        .is_some_and(|it| it.eq_ignore_ascii_case(b"hi(") || it.eq_ignore_ascii_case(b"lo("))
}

/// Whether `word(Rs)` stands for `word(Rs+#0)`.
fn has_offset(word: &[u8]) -> bool {
    let is_access = word.get(..3).is_some_and(|start| start.eq_ignore_ascii_case(b"mem"));
    let is_locked = word.get(4..).is_some_and(|end| end.eq_ignore_ascii_case(b"_locked"));
    is_access && !is_locked || word.eq_ignore_ascii_case(b"dcfetch")
}

/// Whether `word` is a register of HVX, or one of its instructions that need not name any.
pub(super) fn is_hvx(word: &[u8]) -> bool {
    const WORDS: [&str; 6] = ["vmem", "vmemu", "vtmp", "vhist", "vwhist128", "vwhist256"];
    match word {
        [b'v' | b'V' | b'q' | b'Q', digits @ ..] if matches!(digits.len(), 1 | 2) => {
            digits.iter().all(u8::is_ascii_digit)
        }
        _ => WORDS.iter().any(|known| known.as_bytes().eq_ignore_ascii_case(word)),
    }
}
