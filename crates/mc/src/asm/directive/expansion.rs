//! Directives that make more text to read: macros, repeats and includes.

use alloc::borrow::Cow;
use alloc::format;
use alloc::rc::Rc;
use alloc::vec::Vec;

use crate::asm::cursor::{Cursor, lossy, lower_case};
use crate::asm::parser::{InputKind, Parser};
use crate::asm::source::Location;
use crate::asm::syntax::Result;
use crate::names::{Map, is_name_byte};

#[derive(Default)]
pub(in crate::asm) struct Macros {
    /// By name, in lower case.
    definitions: Map<Vec<u8>, Rc<Macro>>,
    /// How many have been expanded, which is what `\@` gives.
    uses: u64,
}

impl Macros {
    #[inline]
    pub(in crate::asm) fn find(&self, name: &[u8]) -> Option<Rc<Macro>> {
        if self.definitions.is_empty() {
            return None;
        }
        self.definitions.get(&*lower_case(name)).cloned()
    }
}

pub(in crate::asm) struct Macro {
    parameters: Vec<Parameter>,
    body: Body,
}

#[derive(Default)]
struct Parameter {
    name: Vec<u8>,
    default: Vec<u8>,
    is_required: bool,
    takes_the_rest: bool,
}

/// The statements between a directive and its `.endm` or `.endr`.
#[derive(Clone, Copy)]
struct Body {
    start: Location,
    end: usize,
}

impl Body {
    fn len(self) -> usize {
        self.end - self.start.offset as usize
    }
}

const MACRO_STARTS: &[&[u8]] = &[b"macro"];
const REPEAT_STARTS: &[&[u8]] = &[b"rept", b"rep", b"irp", b"irep", b"irpc", b"irepc"];

impl Parser<'_> {
    pub(super) fn include(&mut self, cursor: &mut Cursor<'_>, at: Location) -> Result<()> {
        let (name, text) = self.load(cursor)?;
        self.count_expansion(0, 1, at)?;
        let buffer = self.program.sources.add_file(name, text.into(), Some(at));
        self.enter_file(buffer, at)
    }

    /// `.macro name parameter, parameter=default, parameter:req, parameter:vararg`
    pub(super) fn define_macro(&mut self, cursor: &mut Cursor<'_>, at: Location) -> Result<()> {
        let heading = cursor.name().and_then(|name| Ok((name, parameters(cursor)?)));
        let body = body(cursor, MACRO_STARTS, "endm", at)?;
        let (name, parameters) = heading?;
        let key = name.as_bytes().to_ascii_lowercase();
        match self.macros.definitions.insert(key, Rc::new(Macro { parameters, body })) {
            Some(_) => Err(at.error(format!("macro `{name}` is already defined"))),
            None => Ok(()),
        }
    }

    pub(super) fn purge_macro(&mut self, cursor: &mut Cursor<'_>) -> Result<()> {
        self.list(cursor, |parser, cursor| {
            let (location, name) = (cursor.location(), cursor.name()?);
            let removed = parser.macros.definitions.remove(&name.as_bytes().to_ascii_lowercase());
            removed.map(drop).ok_or_else(|| location.error(format!("there is no macro `{name}`")))
        })
    }

    pub(super) fn exit_macro(&mut self, at: Location) -> Result<()> {
        let depth = self.inputs.iter().rposition(|input| input.kind == InputKind::Expansion);
        self.leave(depth.ok_or_else(|| at.error("`.exitm` is outside any macro"))?);
        Ok(())
    }

    pub(in crate::asm) fn expand_macro(
        &mut self,
        definition: &Macro,
        cursor: &mut Cursor<'_>,
        at: Location,
    ) -> Result<()> {
        let values = arguments(&definition.parameters, cursor, at)?;
        let bindings: Vec<_> = (definition.parameters.iter().zip(&values))
            .map(|(parameter, value)| (&parameter.name[..], &value[..]))
            .collect();
        let text = self.substitute(definition.body, &bindings, at)?;
        self.macros.uses += 1;
        self.enter_expansion(text, definition.body, at)
    }

    /// `.rept count`
    pub(super) fn repeat(&mut self, cursor: &mut Cursor<'_>, at: Location) -> Result<()> {
        let count = self.program.constant_in(cursor, "the count", 0, i64::MAX);
        let count = count.and_then(|count| cursor.expect_end().map(|()| count as u64));
        let body = body(cursor, REPEAT_STARTS, "endr", at)?;
        let count = count?;
        self.count_expansion(body.len(), count, at)?;
        self.enter(InputKind::Expansion, body.start, body.end, count, at)
    }

    /// `.irp name, values`
    pub(super) fn repeat_for_arguments(
        &mut self,
        cursor: &mut Cursor<'_>,
        at: Location,
    ) -> Result<()> {
        self.repeat_for(cursor, at, |cursor| {
            let mut values = Vec::new();
            while !cursor.at_end() {
                values.push(argument(cursor).into());
                cursor.eat(b',');
            }
            values
        })
    }

    /// `.irpc name, characters`
    pub(super) fn repeat_for_characters(
        &mut self,
        cursor: &mut Cursor<'_>,
        at: Location,
    ) -> Result<()> {
        self.repeat_for(cursor, at, |cursor| {
            unquoted(cursor.skip_statement()).chunks(1).map(Vec::from).collect()
        })
    }

    fn repeat_for(
        &mut self,
        cursor: &mut Cursor<'_>,
        at: Location,
        values: fn(&mut Cursor<'_>) -> Vec<Vec<u8>>,
    ) -> Result<()> {
        let name = cursor.name();
        cursor.eat(b',');
        let mut values = values(cursor);
        let body = body(cursor, REPEAT_STARTS, "endr", at)?;
        let name = name?;
        values.resize(values.len().max(1), Vec::new());
        let mut text = Vec::new();
        for value in &values {
            text.extend(self.substitute(body, &[(name.as_bytes(), value)], at)?);
        }
        self.enter_expansion(text, body, at)
    }

    fn enter_expansion(&mut self, text: Vec<u8>, body: Body, at: Location) -> Result<()> {
        let (end, buffer) =
            (text.len(), self.program.sources.add_expansion(text, body.start, body.end, at));
        self.enter(InputKind::Expansion, Location { buffer, offset: 0 }, end, 1, at)
    }

    /// The text of `body`, with `\name` replaced as `bindings` say, `\@` by a number that is
    /// new for each use of a macro, and `\()` by nothing.
    fn substitute(
        &mut self,
        body: Body,
        bindings: &[(&[u8], &[u8])],
        at: Location,
    ) -> Result<Vec<u8>> {
        self.count_expansion(body.len(), 1, at)?;
        let (source, mut text) =
            (self.program.sources.text(body.start.buffer), Vec::with_capacity(body.len()));
        let mut rest = &source[body.start.offset as usize..body.end];
        while let Some(backslash) = memchr::memchr(b'\\', rest) {
            text.extend(&rest[..backslash]);
            rest = &rest[backslash + 1..];
            let name = &rest[..rest.iter().take_while(|&&byte| is_name_byte(byte)).count()];
            if let Some((_, value)) = bindings.iter().find(|binding| binding.0 == name) {
                self.count_expansion(value.len(), 1, at)?;
                text.extend(*value);
                rest = &rest[name.len()..];
            } else if let Some(after) = rest.strip_prefix(b"@") {
                text.extend(format!("{}", self.macros.uses).bytes());
                rest = after;
            } else if let Some(after) = rest.strip_prefix(b"()") {
                rest = after;
            } else {
                text.push(b'\\');
            }
        }
        text.extend(rest);
        Ok(text)
    }
}

/// Skips the labels of a statement. If a directive follows, takes its name and gives its place.
pub(super) fn next_directive<'t>(cursor: &mut Cursor<'t>) -> Option<(Cow<'t, [u8]>, Location)> {
    loop {
        let (location, word) = (cursor.location(), cursor.word());
        if !cursor.eat(b':') {
            return word.strip_prefix(b".").map(|name| (lower_case(name), location));
        }
    }
}

/// Takes the rest of the current statement, and all up to the directive `end` that matches it.
fn body(cursor: &mut Cursor<'_>, starts: &[&[u8]], end: &str, at: Location) -> Result<Body> {
    cursor.skip_statement();
    let (start, mut depth) = (cursor.location(), 0usize);
    while cursor.next_statement() {
        if cursor.peek() == b'#' {
            cursor.skip_line();
            continue;
        }
        match next_directive(cursor) {
            Some((name, _)) if starts.contains(&&*name) => depth += 1,
            Some((name, location)) if name == end.as_bytes() => match depth.checked_sub(1) {
                Some(outer) => depth = outer,
                None => return Ok(Body { start, end: location.offset as usize }),
            },
            _ => {}
        }
        cursor.skip_statement();
    }
    Err(at.error(format!("this has no `.{end}`")))
}

fn parameters(cursor: &mut Cursor<'_>) -> Result<Vec<Parameter>> {
    let mut parameters = Vec::new();
    cursor.eat(b',');
    while !cursor.at_end() {
        let mut parameter =
            Parameter { name: cursor.name()?.as_bytes().into(), ..Parameter::default() };
        if cursor.eat(b':') {
            let qualifier = cursor.word_if(|word| match word {
                b"req" => Some(&mut parameter.is_required),
                b"vararg" => Some(&mut parameter.takes_the_rest),
                _ => None,
            });
            *qualifier.ok_or_else(|| cursor.expected("`req` or `vararg`"))? = true;
        }
        if cursor.eat(b'=') {
            parameter.default = argument(cursor).into();
        }
        parameters.push(parameter);
        cursor.eat(b',');
    }
    Ok(parameters)
}

/// The value of each parameter, from arguments given by position or as `name=value`.
fn arguments(
    parameters: &[Parameter],
    cursor: &mut Cursor<'_>,
    at: Location,
) -> Result<Vec<Vec<u8>>> {
    let mut values = alloc::vec![Vec::new(); parameters.len()];
    let mut positions = 0..parameters.len();
    while !cursor.at_end() {
        let (location, mut ahead) = (cursor.location(), *cursor);
        let name = ahead.word();
        let index = if !name.is_empty() && ahead.eat(b'=') && ahead.peek() != b'=' {
            *cursor = ahead;
            let index = parameters.iter().position(|parameter| parameter.name == name);
            index.ok_or_else(|| {
                location.error(format!("the macro has no parameter `{}`", lossy(name)))
            })?
        } else {
            let count = parameters.len();
            positions.next().ok_or_else(|| {
                location.error(format!("too many arguments: the macro takes {count}"))
            })?
        };
        values[index] = if parameters[index].takes_the_rest {
            cursor.skip_statement()
        } else {
            argument(cursor)
        }
        .into();
        cursor.eat(b',');
    }
    for (parameter, value) in
        parameters.iter().zip(&mut values).filter(|(_, value)| value.is_empty())
    {
        if parameter.is_required {
            return Err(
                at.error(format!("the macro needs a value for `{}`", lossy(&parameter.name)))
            );
        }
        value.clone_from(&parameter.default);
    }
    Ok(values)
}

/// Takes one argument. It ends at a comma, or at a space between two values: `a + b` is one
/// argument, and `a b` two.
fn argument<'t>(cursor: &mut Cursor<'t>) -> &'t [u8] {
    let start = cursor.location();
    let (mut text, mut depth) = (&[][..], 0usize);
    while !cursor.at_end_of_item() {
        let next = cursor.peek();
        let follows_space = text.len() != cursor.since(start).len();
        let follows_value =
            text.last().is_some_and(|&last| is_name_byte(last) || b"\"')".contains(&last));
        if depth == 0
            && follows_space
            && follows_value
            && (is_name_byte(next) || b"\"'#@".contains(&next))
        {
            break;
        }
        depth = (depth + usize::from(next == b'(')).saturating_sub(usize::from(next == b')'));
        cursor.skip_token();
        text = cursor.since(start);
    }
    unquoted(text)
}

fn unquoted(text: &[u8]) -> &[u8] {
    if let [b'"', inner @ .., b'"'] = text { inner } else { text }
}
