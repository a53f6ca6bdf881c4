//! The syntax of metadata. A node is read only when something asks for it.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::error::{Result, malformed};
use crate::lexer::{Lexer, show};

/// Where the numbered nodes are.
#[derive(Default)]
pub(crate) struct Metadata {
    starts: FxHashMap<u32, usize>,
}

/// A node with named fields: `!DIFile(filename: "a.c", directory: "/")`.
#[derive(Clone)]
pub(crate) struct Node<'a> {
    /// Its offset, which also tells it from every other node.
    pub(crate) at: usize,
    pub(crate) kind: &'a [u8],
    /// Each lexer stands on the field's value.
    fields: SmallVec<[(&'a [u8], Lexer<'a>); 12]>,
}

impl Metadata {
    pub(crate) fn define(&mut self, number: u32, at: usize) {
        self.starts.insert(number, at);
    }

    /// Goes from `!12` to what defines it. Anything else is its own definition.
    pub(crate) fn resolve<'a>(&self, input: Lexer<'a>) -> Result<Lexer<'a>> {
        let mut ahead = input;
        if !(ahead.eat(b'!') && ahead.peek().is_ascii_digit()) {
            return Ok(input);
        }
        match ahead.number()?.try_into().ok().and_then(|number| self.starts.get(&number)) {
            Some(&at) => Ok(input.moved_to(at)),
            None => malformed(input.at(), format_args!("{} is not defined", input.spelling())),
        }
    }

    /// The items of `!{…}`, without those that are `null`.
    pub(crate) fn list<'a>(&self, input: Lexer<'a>) -> Result<Vec<Lexer<'a>>> {
        let mut items = self.list_with_nulls(input)?;
        items.retain(|item| !item.is_at_word("null"));
        Ok(items)
    }

    pub(crate) fn list_with_nulls<'a>(&self, input: Lexer<'a>) -> Result<Vec<Lexer<'a>>> {
        let mut input = self.resolve(input)?;
        input.eat_word("distinct");
        input.expect(b'!')?;
        items(&mut input, *b"{}")
    }

    /// The operators and the numbers of `!DIExpression(…)`.
    pub(crate) fn expression<'a>(&self, input: Lexer<'a>) -> Result<Vec<Lexer<'a>>> {
        let mut input = self.resolve(input)?;
        input.expect(b'!')?;
        input.expect_word("DIExpression")?;
        operands(&mut input)
    }

    /// The text of `!"text"`, or of a list that starts with that.
    pub(crate) fn string(&self, input: Lexer<'_>) -> Result<String> {
        let mut input = self.resolve(input)?;
        input.expect(b'!')?;
        if input.eat(b'{') {
            input.expect(b'!')?;
        }
        Ok(show(&input.string()?).into_owned())
    }

    pub(crate) fn node<'a>(&self, input: Lexer<'a>) -> Result<Node<'a>> {
        let mut input = self.resolve(input)?;
        let at = input.at();
        input.eat_word("distinct");
        input.expect(b'!')?;
        let (kind, mut fields) = (input.take_word(), SmallVec::new());
        input.expect(b'(')?;
        while input.next_item(fields.len(), b')')? {
            let name = input.take_word();
            input.expect(b':')?;
            fields.push((name, input));
            skip_value(&mut input, b')')?;
        }
        Ok(Node { at, kind, fields })
    }
}

/// Steps over a list in round brackets, and gives the start of each item.
pub(crate) fn operands<'a>(input: &mut Lexer<'a>) -> Result<Vec<Lexer<'a>>> {
    items(input, *b"()")
}

fn items<'a>(input: &mut Lexer<'a>, [open, close]: [u8; 2]) -> Result<Vec<Lexer<'a>>> {
    let mut items = Vec::new();
    input.expect(open)?;
    while input.next_item(items.len(), close)? {
        items.push(*input);
        skip_value(input, close)?;
    }
    Ok(items)
}

/// Steps to the comma or the bracket that ends a value.
fn skip_value(input: &mut Lexer<'_>, close: u8) -> Result {
    while input.peek() != b',' && input.peek() != close {
        input.skip()?;
    }
    Ok(())
}

impl<'a> Node<'a> {
    /// The value of a field, unless it is missing or `null`.
    pub(crate) fn get(&self, name: &str) -> Option<Lexer<'a>> {
        let (_, value) = self.fields.iter().find(|field| field.0 == name.as_bytes())?;
        (!value.is_at_word("null")).then_some(*value)
    }

    /// The text of a field, unless it is missing or empty.
    pub(crate) fn text(&self, name: &str) -> Result<Option<String>> {
        let text = self.get(name).map(|mut value| value.string()).transpose()?;
        Ok(text.filter(|text| !text.is_empty()).map(|text| show(&text).into_owned()))
    }

    /// The bits of a field that is a number, which may follow its type.
    pub(crate) fn number(&self, name: &str) -> Option<i128> {
        let mut value = self.get(name)?;
        if value.peek() == b'i' {
            value.take_word();
        }
        let short = value.eat_short_number(0).map(i128::from);
        short
            .or_else(|| value.eat_long_number())
            .or_else(|| Some(value.eat_long_number::<u128>()? as i128))
    }

    /// A field that counts something, or else 0.
    pub(crate) fn count<T: TryFrom<i128> + Default>(&self, name: &str) -> T {
        self.number(name).and_then(|number| number.try_into().ok()).unwrap_or_default()
    }

    /// The keyword in a field, or nothing.
    pub(crate) fn word(&self, name: &str) -> &'a [u8] {
        self.get(name).map_or(&[], |value| value.word())
    }

    /// Whether a field such as `DIFlagA | DIFlagB` holds this flag.
    pub(crate) fn has_flag(&self, name: &str, flag: &str) -> bool {
        let Some(mut value) = self.get(name) else { return false };
        while value.take_word() != flag.as_bytes() {
            if !value.eat(b'|') {
                return false;
            }
        }
        true
    }
}
