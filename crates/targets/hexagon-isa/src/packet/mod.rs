//! Instructions that run together.

pub(crate) mod rules;
pub(crate) mod slots;

use alloc::vec::Vec;

pub use rules::Rule;
use smallvec::SmallVec;
use tombolo_mc::{Inst, Streamer};
use tombolo_target::{Flags, Opcode};

use crate::meaning::canonical;
use crate::table::{Details, Group, Kind};
use crate::{form, opcode};

/// The most words that a packet has, and the most slots that it fills.
pub(crate) const WIDTH: usize = 4;

/// Instructions that are to run together.
///
/// All read their inputs before any writes its result, unless an operand is `.new`. Their order
/// matters only between two branches, of which the first that is taken wins, and between two
/// stores. A load does not see a store of its own packet, unless that also holds
/// [`MEM_NOSHUF`](opcode::MEM_NOSHUF) and the store comes first.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Packet {
    insts: SmallVec<[Inst; WIDTH]>,
}

impl Packet {
    /// An empty packet.
    pub fn new() -> Self {
        Self::default()
    }

    /// The instructions in the order in which they came. A row that stands for one other is
    /// replaced by that.
    pub fn insts(&self) -> &[Inst] {
        &self.insts
    }

    /// Adds `inst`, whatever rules that breaks. A later instruction may still mend them.
    pub fn push(&mut self, inst: Inst) {
        self.insts.push(canonical(inst));
    }

    /// Adds `inst` if the packet is then legal, in constant time. To read a register that another
    /// instruction writes is legal, and gives the old value.
    pub fn try_push(&mut self, inst: Inst) -> Result<(), Rule> {
        self.push(inst);
        self.check().inspect_err(|_| drop(self.pop()))
    }

    /// Takes back the last instruction.
    pub fn pop(&mut self) -> Option<Inst> {
        self.insts.pop()
    }

    /// Whether the packet is legal. The ranges of its operands are left to the encoder.
    pub fn check(&self) -> Result<(), Rule> {
        rules::check(&self.insts).map_err(|fault| fault.rule)?;
        match slots::assign(&self.insts, slots::Order::Any) {
            Some(_) if words(&self.insts) <= WIDTH => Ok(()),
            _ => self.seat().map(drop),
        }
    }

    /// Joins each jump with another instruction into a [compound](form::compound), where that
    /// leaves the packet legal or it was not before.
    pub fn form_compounds(&mut self) {
        let is_branch = |inst: &Inst| opcode::row(inst.opcode()).has(Flags::BRANCH);
        let mut jump = 0;
        while jump < self.insts.len() && self.insts.len() <= rules::MAX_MEMBERS {
            let partners = (0..self.insts.len()).filter(|_| is_branch(&self.insts[jump]));
            let mut joined = partners.filter_map(|partner| {
                let compound = form::compound(&self.insts[partner], &self.insts[jump])?;
                let mut packet = self.clone();
                packet.insts[jump] = compound;
                packet.insts.remove(partner);
                Some(packet)
            });
            match joined.find(|packet| packet.check().is_ok() || self.check().is_err()) {
                Some(packet) => *self = packet,
                None => jump += 1,
            }
        }
    }

    /// The shortest bundle for these instructions: they are in the order of their slots, two may
    /// have become a duplex, and `nop`s make up the words that the end of a loop needs. The sizes
    /// of its rows add up to the size of the packet.
    pub fn arrange(&self) -> Result<Vec<Inst>, Rule> {
        rules::check(&self.insts).map_err(|fault| fault.rule)?;
        self.seat()
    }

    /// Hands the [arranged](Self::arrange) packet to `streamer`.
    pub fn emit(&self, streamer: &mut dyn Streamer) -> Result<(), Rule> {
        self.arrange().map(|bundle| streamer.bundle(&bundle))
    }

    fn seat(&self) -> Result<Vec<Inst>, Rule> {
        let insts = &self.insts;
        let plain = || in_slot_order(insts.to_vec());
        let paired = || {
            let halves = SmallVec::<[_; WIDTH]>::from_iter(insts.iter().map(form::half));
            let halves = halves.iter().enumerate().filter_map(|(at, it)| Some((at, it.as_ref()?)));
            let pairs = halves.clone().flat_map(|high| halves.clone().map(move |low| (high, low)));
            let mut pairs = pairs.filter(|(high, low)| high.0 < low.0);
            pairs.find_map(|(first, second)| {
                let mut bundle = insts.to_vec();
                (bundle[first.0], bundle[second.0]) = (first.1.clone(), second.1.clone());
                in_slot_order(bundle)
            })
        };
        let bundle = match words(insts) > least_words(insts) {
            true => paired().or_else(plain),
            false => plain().or_else(paired),
        };
        bundle.ok_or_else(|| slots::shortage(insts))
    }
}

impl FromIterator<Inst> for Packet {
    fn from_iter<I: IntoIterator<Item = Inst>>(insts: I) -> Self {
        Self { insts: insts.into_iter().map(canonical).collect() }
    }
}

fn in_slot_order(mut insts: Vec<Inst>) -> Option<Vec<Inst>> {
    let padding = least_words(&insts).saturating_sub(words(&insts));
    insts.extend(core::iter::repeat_n(Inst::new(opcode::NOP), padding));
    let slots = slots::assign(&insts, slots::Order::Any).filter(|_| words(&insts) <= WIDTH)?;
    let mut slots = slots.into_iter();
    let mut keyed = SmallVec::<[_; WIDTH]>::from_iter(insts.drain(..).map(|inst| {
        let mark = || WIDTH + inst.opcode().index();
        let slot = if is_mark(&inst) { None } else { slots.next() };
        (slot.map_or_else(mark, |slot| WIDTH - 1 - usize::from(slot)), inst)
    }));
    keyed.sort_unstable_by_key(|(key, _)| *key);
    insts.extend(keyed.into_iter().map(|(_, inst)| inst));
    if !has_load_after_store(&insts) {
        insts.retain(|inst| inst.opcode() != opcode::MEM_NOSHUF);
    }
    Some(insts)
}

/// Whether the order of a bundle is the one that [`opcode::MEM_NOSHUF`] asks for.
pub(crate) fn has_load_after_store(bundle: &[Inst]) -> bool {
    let has = |inst: &Inst, flag| opcode::row(inst.opcode()).has(flag);
    let mut after_store = bundle.iter().skip_while(|inst| !has(inst, Flags::STORES)).skip(1);
    after_store.any(|inst| has(inst, Flags::LOADS) && !has(inst, Flags::STORES))
}

pub(crate) fn is_mark(inst: &Inst) -> bool {
    Details::of(inst.opcode()).kind == Kind::Mark
}

pub(crate) fn has(insts: &[Inst], mark: Opcode) -> bool {
    insts.iter().any(|inst| inst.opcode() == mark)
}

pub(crate) fn words(insts: &[Inst]) -> usize {
    insts.iter().map(|inst| opcode::row(inst.opcode()).size() as usize).sum::<usize>().div_ceil(4)
}

/// The ends of loops 0 and 1 are marked in words 0 and 1, which cannot also end the packet.
pub(crate) fn least_words(insts: &[Inst]) -> usize {
    match (has(insts, opcode::ENDLOOP0), has(insts, opcode::ENDLOOP1)) {
        (_, true) => 3,
        (true, false) => 2,
        (false, false) => 1,
    }
}

/// The groups of the halves in slots 1 and 0, by the class of their duplex.
pub(crate) const DUPLEXES: [[Group; 2]; 15] = {
    use Group::*;
    [
        [L1, L1],
        [L1, L2],
        [L2, L2],
        [A, A],
        [A, L1],
        [A, L2],
        [A, S1],
        [A, S2],
        [L1, S1],
        [L2, S1],
        [S1, S1],
        [S1, S2],
        [L1, S2],
        [L2, S2],
        [S2, S2],
    ]
};

/// The class of the duplex that has `high` in slot 1 and `low` in slot 0, if there is one.
pub(crate) fn duplex_class(high: &Inst, low: &Inst) -> Option<usize> {
    let [Kind::Half(high_group), Kind::Half(low_group)] =
        [high, low].map(|half| Details::of(half.opcode()).kind)
    else {
        return None;
    };
    // Of one group, the lower opcode must be in slot 1. Stores keep their own order.
    let is_ordered = matches!(low_group, Group::S1 | Group::S2)
        || opcode::row(high.opcode()).bits() <= opcode::row(low.opcode()).bits();
    let class = DUPLEXES.iter().position(|groups| *groups == [high_group, low_group]);
    class.filter(|_| high_group != low_group || is_ordered)
}
