//! The first pass: finds each top-level entity without reading what is inside it.
//!
//! Of the metadata, only branch weights are read here.

use rustc_hash::FxHashMap;

use crate::attributes::{self, FunctionTraits};
use crate::error::{Result, malformed, unsupported};
use crate::lexer::{Lexer, Name, show};
use crate::metadata::Metadata;

#[derive(Default)]
pub(crate) struct Outline<'a> {
    pub(crate) source_name: Option<String>,
    pub(crate) triple: String,
    /// The data layout string, after its offset.
    pub(crate) layout: Option<(usize, String)>,
    pub(crate) types: Vec<Entity<'a>>,
    /// Aliases too.
    pub(crate) variables: Vec<Entity<'a>>,
    pub(crate) functions: Vec<Entity<'a>>,
    /// The lines of `module asm`.
    pub(crate) assembly: String,
    pub(crate) metadata: Metadata,
    /// The items of `!llvm.dbg.cu`.
    pub(crate) debug_units: Vec<Lexer<'a>>,
    pub(crate) attribute_groups: FxHashMap<u64, FunctionTraits>,
    /// By the number of their metadata node.
    pub(crate) branch_weights: FxHashMap<u32, Vec<u32>>,
}

#[derive(Clone)]
pub(crate) struct Entity<'a> {
    pub(crate) name: Name<'a>,
    pub(crate) name_at: usize,
    /// Stands after the `=`, or on `define` or `declare`.
    pub(crate) input: Lexer<'a>,
    /// Where the next entity starts.
    pub(crate) end: usize,
}

impl<'a> Entity<'a> {
    pub(crate) fn spelling(&self) -> std::borrow::Cow<'a, str> {
        self.input.moved_to(self.name_at).spelling()
    }

    /// Checks that reading has taken in all that the outline stepped over.
    pub(crate) fn expect_end(&self, input: &Lexer<'_>) -> Result {
        if input.at() == self.end { Ok(()) } else { input.expected("a top-level entity") }
    }
}

impl<'a> Outline<'a> {
    pub(crate) fn of(text: &'a [u8]) -> Result<Self> {
        if text.starts_with(b"BC\xc0\xde") || text.starts_with(b"\xde\xc0\x17\x0b") {
            return malformed(0, "this is LLVM bitcode: turn it into text with llvm-dis");
        }
        let (mut outline, mut input) = (Self::default(), Lexer::new(text));
        while !input.is_at_end() {
            match input.peek() {
                b'%' => outline.types.push(assignment(&mut input)?),
                b'@' => outline.variables.push(assignment(&mut input)?),
                b'$' => _ = assignment(&mut input)?,
                b'!' => outline.metadata(&mut input)?,
                _ => outline.keyword_entity(&mut input)?,
            }
        }
        Ok(outline)
    }

    fn keyword_entity(&mut self, input: &mut Lexer<'a>) -> Result {
        let start = *input;
        match input.take_word() {
            b"define" | b"declare" => self.functions.push(function(start, input)?),
            b"attributes" => {
                input.expect(b'#')?;
                let number = input.number()?;
                input.expect(b'=')?;
                input.expect(b'{')?;
                let traits = attributes::function_traits(input, &self.attribute_groups)?;
                if !input.eat(b'}') {
                    return unsupported(
                        input.at(),
                        format_args!("the attribute `{}`", input.spelling()),
                    );
                }
                self.attribute_groups.insert(number, traits);
            }
            b"source_filename" => self.source_name = Some(assigned_string(input)?),
            b"target" if input.eat_word("triple") => self.triple = assigned_string(input)?,
            b"target" if input.eat_word("datalayout") => {
                self.layout = Some((start.at(), assigned_string(input)?));
            }
            b"module" if input.eat_word("asm") => {
                self.assembly += &input.text()?;
                self.assembly.push('\n');
            }
            b"uselistorder" | b"uselistorder_bb" => skip_to_next_entity(input)?,
            _ => return start.expected("a top-level entity of LLVM IR"),
        }
        Ok(())
    }

    fn metadata(&mut self, input: &mut Lexer<'a>) -> Result {
        let name = input.name(1)?;
        input.expect(b'=')?;
        let start = input.at();
        input.eat_word("distinct");
        let mut inside = *input;
        input.skip_metadata()?;
        if let Name::Number(number) = name {
            self.metadata.define(number, start);
            if inside.eat(b'!') && inside.eat(b'{') {
                self.branch_weights.extend(branch_weights(inside).map(|it| (number, it)));
            }
        } else if name == Name::Text(b"llvm.dbg.cu".into()) {
            self.debug_units = self.metadata.list(inside)?;
        }
        Ok(())
    }
}

fn assigned_string(input: &mut Lexer<'_>) -> Result<String> {
    input.expect(b'=')?;
    Ok(show(&input.string()?).into_owned())
}

fn assignment<'a>(input: &mut Lexer<'a>) -> Result<Entity<'a>> {
    let (name_at, name) = (input.at(), input.name(1)?);
    input.expect(b'=')?;
    let start = *input;
    skip_to_next_entity(input)?;
    Ok(Entity { name, name_at, input: start, end: input.at() })
}

fn function<'a>(start: Lexer<'a>, input: &mut Lexer<'a>) -> Result<Entity<'a>> {
    while input.peek() != b'@' {
        input.skip()?;
    }
    let (name_at, name) = (input.at(), input.name(1)?);
    skip_to_next_entity(input)?;
    Ok(Entity { name, name_at, input: start, end: input.at() })
}

fn skip_to_next_entity(input: &mut Lexer<'_>) -> Result {
    while !input.is_at_end() {
        let mut ahead = *input;
        let starts_entity = match input.peek() {
            b'@' | b'%' | b'$' | b'!' => {
                ahead.ahead(1) != b'{' && ahead.name(1).is_ok() && ahead.peek() == b'='
            }
            _ => matches!(
                input.word(),
                b"define" | b"declare" | b"attributes" | b"source_filename" | b"target" | b"module"
            ),
        };
        if starts_entity {
            break;
        }
        input.skip()?;
    }
    Ok(())
}

/// Reads the inside of `!{!"branch_weights", !"expected", i32 1, i32 2000}`.
fn branch_weights(mut input: Lexer<'_>) -> Option<Vec<u32>> {
    (input.eat(b'!') && input.peek() == b'"' && input.raw_string().ok()? == b"branch_weights")
        .then_some(())?;
    let mut weights = Vec::new();
    while input.eat(b',') {
        if input.peek() == b'!' {
            input.skip_metadata().ok()?;
        } else {
            input.take_word();
            // LLVM prints the unsigned weights with a sign.
            weights.push(show(input.take_word()).parse::<i64>().ok()? as u32);
        }
    }
    Some(weights)
}
