//! The names of a function's values and blocks.
//!
//! A value that is used before its definition gets a stand-in: an id from the far end of the
//! range, which the function knows nothing of. [`Locals::actual`] replaces it in the end.

use rustc_hash::FxHashMap;
use tombolo_ir::analysis::{Cfg, Dominators};
use tombolo_ir::{Block, Function, Type, Value};

use super::{BYTES_PER_INSTRUCTION, Parts};
use crate::error::{Result, malformed};
use crate::lexer::{Lexer, Name};
use crate::types::{Ty, Types};

/// The id of the first stand-in. No text that fits in memory makes this many real values.
const FIRST_STAND_IN: usize = 1 << 31;

#[inline(always)]
pub(super) fn is_stand_in(value: Value) -> bool {
    value.index() >= FIRST_STAND_IN
}

/// An index into the table of locals: even for numbers, odd for other names.
#[derive(Clone, Copy)]
pub(super) struct Key(pub(super) u32);

#[derive(Clone, Copy)]
enum Local {
    Unseen,
    Scalar(Type, Value),
    /// The scalars start at this index of [`Locals::parts`].
    Aggregate(Ty, u32),
    /// A value that is only used so far. Its stand-ins start at this index.
    Expected(Ty, u32),
    Block(Block),
    /// A block that is only used so far, first at this offset.
    ExpectedBlock(usize),
}

struct StandIn {
    ty: Type,
    used_at: usize,
    /// What it stands for, which may be another stand-in, and the block that defines that.
    actual: Option<(Value, Block)>,
}

pub(super) struct Locals<'a> {
    table: Vec<Local>,
    keys: FxHashMap<Name<'a>, Key>,
    /// Higher numbers are looked up like names, to keep the table in proportion to the text.
    number_limit: usize,
    /// The number of the next value or block that is given no name.
    next_number: u32,
    parts: Vec<Value>,
    stand_ins: Vec<StandIn>,
    /// The stand-ins that the very instruction that defines them uses.
    self_references: Vec<usize>,
}

/// Where a value is defined.
#[derive(Clone, Copy)]
pub(super) struct Site<'a> {
    /// Stands on the instruction.
    pub(super) start: Lexer<'a>,
    pub(super) block: Block,
    pub(super) is_phi: bool,
}

impl<'a> Locals<'a> {
    /// The locals of a body of this many bytes.
    pub(super) fn new(length: usize) -> Self {
        Self {
            table: vec![Local::Unseen; 2 * (length / BYTES_PER_INSTRUCTION + 8)],
            keys: FxHashMap::default(),
            number_limit: length.min(1 << 30),
            next_number: 0,
            parts: Vec::new(),
            stand_ins: Vec::new(),
            self_references: Vec::new(),
        }
    }

    /// Reads `%name`.
    #[inline(always)]
    pub(super) fn key(&mut self, input: &mut Lexer<'a>) -> Result<Key> {
        let mut ahead = *input;
        match ahead.eat_short_number(1) {
            Some(number) if 2 * number < self.table.len().min(self.number_limit) as u64 => {
                *input = ahead;
                Ok(Key(2 * number as u32))
            }
            _ => self.uncommon_key(input),
        }
    }

    fn uncommon_key(&mut self, input: &mut Lexer<'a>) -> Result<Key> {
        input.name(1).map(|name| self.key_of(name))
    }

    fn key_of(&mut self, name: Name<'a>) -> Key {
        let next = Key(2 * self.keys.len() as u32 + 1);
        let key = match name {
            Name::Number(number) if (number as usize) < self.number_limit => Key(2 * number),
            _ => {
                // Text that names one value names most, and growing the map would cost more than filling it.
                if self.keys.is_empty() {
                    self.keys.reserve(self.table.len() / 2);
                }
                *self.keys.entry(name).or_insert(next)
            }
        };
        if key.0 as usize >= self.table.len() {
            self.table.resize(key.0 as usize + self.table.len() / 2, Local::Unseen);
        }
        key
    }

    /// The place for a new definition, which takes the next number if it has no name.
    #[inline(always)]
    fn place(&mut self, key: Option<Key>) -> &mut Local {
        let key = key.unwrap_or_else(|| self.key_of(Name::Number(self.next_number)));
        if key.0.is_multiple_of(2) {
            self.next_number = key.0 / 2 + 1;
        }
        &mut self.table[key.0 as usize]
    }

    /// Reads the label that a block may start with.
    pub(super) fn define_block(&mut self, input: &mut Lexer<'a>, block: Block) -> Result {
        let (start, mut ahead) = (*input, *input);
        let name = if input.peek() == b'%' { None } else { ahead.name(0).ok() };
        let key = name.filter(|_| ahead.eat(b':')).map(|name| {
            *input = ahead;
            self.key_of(name)
        });
        match std::mem::replace(self.place(key), Local::Block(block)) {
            Local::Unseen | Local::ExpectedBlock(_) => Ok(()),
            Local::Expected(..) => complain(&start, "is a block, but was used as a value"),
            _ => complain(&start, "is defined twice"),
        }
    }

    /// Reads the name of a block, which may come later.
    #[inline]
    pub(super) fn block_key(&mut self, input: &mut Lexer<'a>) -> Result<Key> {
        let start = *input;
        if input.peek() != b'%' {
            return input.expected("a block");
        }
        let key = self.key(input)?;
        match &mut self.table[key.0 as usize] {
            local @ Local::Unseen => *local = Local::ExpectedBlock(start.at()),
            Local::Block(_) | Local::ExpectedBlock(_) => {}
            _ => return complain(&start, "is a value, not a block"),
        }
        Ok(key)
    }

    /// The block for a key from [`Self::block_key`], once the whole body is read.
    #[inline]
    pub(super) fn block(&self, key: Key, input: &Lexer<'_>) -> Result<Block> {
        match self.table[key.0 as usize] {
            Local::Block(block) => Ok(block),
            Local::ExpectedBlock(at) => complain(&input.moved_to(at), "is not defined"),
            _ => unreachable!("the key of a block stays one"),
        }
    }

    #[inline(always)]
    pub(super) fn define_scalar(
        &mut self,
        key: Option<Key>,
        ty: Type,
        value: Value,
        site: Site<'_>,
        types: &Types<'_>,
    ) -> Result {
        match std::mem::replace(self.place(key), Local::Scalar(ty, value)) {
            Local::Unseen => Ok(()),
            before => self.settle(before, Ty::Scalar(ty), &[value], site, types),
        }
    }

    pub(super) fn define_aggregate(
        &mut self,
        key: Option<Key>,
        ty: Ty,
        parts: &[Value],
        site: Site<'_>,
        types: &Types<'_>,
    ) -> Result {
        let local = Local::Aggregate(ty, self.parts.len() as u32);
        self.parts.extend_from_slice(parts);
        match std::mem::replace(self.place(key), local) {
            Local::Unseen => Ok(()),
            before => self.settle(before, ty, parts, site, types),
        }
    }

    /// Squares a definition with what its name meant before.
    fn settle(
        &mut self,
        before: Local,
        ty: Ty,
        parts: &[Value],
        site: Site<'_>,
        types: &Types<'_>,
    ) -> Result {
        let (expected, first) = match before {
            Local::Expected(expected, first) => (expected, first as usize),
            Local::ExpectedBlock(_) => return complain(&site.start, "is a value, not a block"),
            _ => return complain(&site.start, "is defined twice"),
        };
        if ty != expected {
            return mismatch(&site.start, ty, expected, types);
        }
        for (index, &part) in (first..).zip(parts) {
            self.stand_ins[index].actual = Some((part, site.block));
            if !site.is_phi && self.stand_ins[index].used_at > site.start.at() {
                self.self_references.push(index);
            }
        }
        Ok(())
    }

    /// Reads the name of a value of a scalar type.
    #[inline(always)]
    pub(super) fn scalar(
        &mut self,
        ty: Type,
        input: &mut Lexer<'a>,
        types: &Types<'_>,
    ) -> Result<Value> {
        let at = input.at();
        let key = self.key(input)?;
        match self.table[key.0 as usize] {
            Local::Scalar(own, value) if own == ty => Ok(value),
            _ => Ok(self.parts(key, Ty::Scalar(ty), input.moved_to(at), types)?[0]),
        }
    }

    /// The scalars of the value whose name stands at `start`.
    pub(super) fn parts(
        &mut self,
        key: Key,
        ty: Ty,
        start: Lexer<'_>,
        types: &Types<'_>,
    ) -> Result<Parts> {
        let local = &mut self.table[key.0 as usize];
        if let Local::Unseen = local {
            *local = Local::Expected(ty, self.stand_ins.len() as u32);
            let stand_in = |&(_, ty): &_| StandIn { ty, used_at: start.at(), actual: None };
            self.stand_ins.extend(types.leaves(ty, start.at())?.iter().map(stand_in));
        }
        let range = |first: u32| first as usize..first as usize + types.leaf_count(ty) as usize;
        match *local {
            Local::Scalar(own, value) if Ty::Scalar(own) == ty => Ok(Parts::from_slice(&[value])),
            Local::Aggregate(own, first) if own == ty => {
                Ok(Parts::from_slice(&self.parts[range(first)]))
            }
            Local::Expected(own, first) if own == ty => {
                Ok(range(first).map(|index| Value::new(FIRST_STAND_IN + index)).collect())
            }
            Local::Scalar(own, _) => mismatch(&start, Ty::Scalar(own), ty, types),
            Local::Aggregate(own, _) | Local::Expected(own, _) => mismatch(&start, own, ty, types),
            _ => complain(&start, "is a block, not a value"),
        }
    }

    pub(super) fn stand_in_type(&self, value: Value) -> Type {
        self.stand_ins[value.index() - FIRST_STAND_IN].ty
    }

    /// Makes each stand-in lead straight to a real value. The edges must have their targets.
    pub(super) fn resolve(&mut self, input: &Lexer<'_>, function: &mut Function) -> Result {
        let mut chain = Vec::new();
        for first in 0..self.stand_ins.len() {
            // Instructions that only rename, such as `extractvalue`, make chains and even cycles.
            // Each link leads back to the first meanwhile, so a cycle ends there.
            let start = Value::new(FIRST_STAND_IN + first);
            let mut value = start;
            while is_stand_in(value) {
                let index = value.index() - FIRST_STAND_IN;
                let StandIn { ty, used_at, actual } = &mut self.stand_ins[index];
                let Some((actual, _)) = actual else {
                    return complain(&input.moved_to(*used_at), "is not defined");
                };
                value = std::mem::replace(actual, start);
                chain.push(index);
                if value == start {
                    self.self_references.push(index);
                    value = function.undefined(*ty);
                }
            }
            for index in chain.drain(..) {
                self.stand_ins[index].actual.iter_mut().for_each(|actual| actual.0 = value);
            }
        }
        self.refuse_self_references(input, function)
    }

    /// Only code that never runs may use its own result.
    fn refuse_self_references(&self, input: &Lexer<'_>, function: &Function) -> Result {
        if self.self_references.is_empty() {
            return Ok(());
        }
        let dominators = Dominators::new(&Cfg::of(function));
        for &index in &self.self_references {
            let StandIn { used_at, actual, .. } = self.stand_ins[index];
            if actual.is_some_and(|(_, block)| dominators.is_reachable(block)) {
                return complain(&input.moved_to(used_at), "is defined in terms of itself");
            }
        }
        Ok(())
    }

    /// The real value for one that may be a stand-in, after [`Self::resolve`].
    #[inline]
    pub(super) fn actual(&self, value: Value) -> Value {
        let stand_in = value.index().checked_sub(FIRST_STAND_IN);
        stand_in.and_then(|index| self.stand_ins[index].actual).map_or(value, |actual| actual.0)
    }
}

#[cold]
pub(super) fn complain<T>(name: &Lexer<'_>, complaint: &str) -> Result<T> {
    malformed(name.at(), format_args!("{} {complaint}", name.spelling()))
}

#[cold]
fn mismatch<T>(name: &Lexer<'_>, own: Ty, used: Ty, types: &Types<'_>) -> Result<T> {
    complain(
        name,
        &format!("has the type {}, but is used as {}", types.spelling(own), types.spelling(used)),
    )
}
