//! Turns the fields of stack slots into SSA values.
//!
//! A slot qualifies if its address is only ever loaded from and stored to, and accesses that overlap
//! agree on offset and type. Each field gets a parameter in the iterated dominance frontier of its
//! stores (Cytron et al., 1991), and one walk down the dominator tree connects loads to stores.
//! Parameters that turn out not to be needed are left to dead code removal.

use std::convert::Infallible;

use rustc_hash::FxHashMap;
use tombolo_ir::analysis::{Cfg, Dominators};
use tombolo_ir::{Block, CallAttributes, Def, Function, Inst, Op, Sig, Type, Value};

use crate::{Editor, Rewrite};

struct Field {
    address: Value,
    ty: Type,
    stored_in: Vec<Block>,
}

/// Replaces the loads and stores of slots whose address goes nowhere else.
pub(crate) fn promote_slots(function: &mut Function, pointer_bits: u32) {
    // After `longjmp`, a variable has its latest value, which no edge leads from.
    let returns_twice =
        |index| function.sig(Sig::new(index)).attributes().contains(CallAttributes::RETURNS_TWICE);
    if function.slots().len() == 0 || (0..function.sig_count()).any(returns_twice) {
        return;
    }
    let fields = promotable_fields(function, pointer_bits);
    if fields.is_empty() {
        return;
    }
    let cfg = Cfg::of(function);
    let dominators = Dominators::new(&cfg);
    let merges = merges(&cfg, &dominators, &fields);
    rename(function, &dominators, &fields, &merges);
}

/// The type that a plain load or store moves.
fn accessed_type(function: &Function, inst: Inst) -> Option<Type> {
    match function.op(inst) {
        Op::Load(access) if access.is_plain() => Some(function.ty(function.result(inst))),
        Op::Store(access) if access.is_plain() => Some(function.ty(function.args(inst)[1])),
        _ => None,
    }
}

fn promotable_fields(function: &Function, pointer_bits: u32) -> Vec<Field> {
    let place = |value| {
        if let Def::Slot(slot, offset) = function.def(value) { Some((slot, offset)) } else { None }
    };
    let mut must_stay = vec![false; function.slots().len()];
    let mut accesses = Vec::new();
    for block in function.blocks() {
        let mut escape = |values: &[Value]| {
            values
                .iter()
                .filter_map(|&value| place(value))
                .for_each(|(slot, _)| must_stay[slot.index()] = true)
        };
        for &inst in function.insts(block) {
            let (args, ty) = (function.args(inst), accessed_type(function, inst));
            escape(if ty.is_some() { &args[1..] } else { args });
            accesses.extend(ty.and_then(|ty| Some((place(args[0])?, ty, inst))));
        }
        function.edges(block).iter().for_each(|edge| escape(edge.args()));
    }
    accesses.sort_by_key(|&(place, ty, _)| (place, ty));
    let runs: Vec<_> = accesses.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)).collect();
    for pair in runs.windows(2) {
        let (((slot, offset), ty, _), ((next_slot, next_offset), ..)) = (pair[0][0], pair[1][0]);
        let end = i64::from(offset) + i64::from(ty.bits_with(pointer_bits).div_ceil(8));
        must_stay[slot.index()] |= slot == next_slot && end > next_offset.into();
    }
    let field = |run: &[(_, Type, Inst)]| {
        let stores = run.iter().filter(|access| matches!(function.op(access.2), Op::Store(_)));
        let stored_in = stores.map(|access| function.block_of(access.2)).collect();
        Field { address: function.args(run[0].2)[0], ty: run[0].1, stored_in }
    };
    runs.into_iter().filter(|run| !must_stay[run[0].0.0.index()]).map(field).collect()
}

/// For each block, the fields of which different values meet there.
fn merges(cfg: &Cfg, dominators: &Dominators, fields: &[Field]) -> Vec<Vec<usize>> {
    let mut frontiers = vec![Vec::new(); cfg.len()];
    for join in cfg.blocks().filter(|&block| cfg.predecessors(block).len() > 1) {
        for &before in cfg.predecessors(join) {
            for block in std::iter::successors(Some(before), |&block| dominators.parent(block)) {
                if Some(block) == dominators.parent(join)
                    || frontiers[block.index()].last() == Some(&join)
                {
                    break;
                }
                frontiers[block.index()].push(join);
            }
        }
    }
    let mut merges = vec![Vec::new(); cfg.len()];
    for (index, field) in fields.iter().enumerate() {
        let mut work = field.stored_in.clone();
        work.dedup();
        while let Some(block) = work.pop() {
            for &join in &frontiers[block.index()] {
                if merges[join.index()].last() != Some(&index) {
                    merges[join.index()].push(index);
                    work.push(join);
                }
            }
        }
    }
    merges
}

fn rename(
    function: &mut Function,
    dominators: &Dominators,
    fields: &[Field],
    merges: &[Vec<usize>],
) {
    let by_address: FxHashMap<Value, usize> =
        fields.iter().map(|field| field.address).zip(0..).collect();
    let mut current: Vec<Value> = fields.iter().map(|field| function.undefined(field.ty)).collect();
    // What each block on the way down from the entry has overwritten in `current`.
    let mut overwritten: Vec<(Block, usize, Value)> = Vec::new();
    let (mut editor, mut insts) = (Editor::new(function), Vec::new());
    for &block in dominators.preorder() {
        while let Some((_, field, value)) =
            overwritten.pop_if(|entry| !dominators.dominates(entry.0, block))
        {
            current[field] = value;
        }
        for &field in &merges[block.index()] {
            let param = editor.function_mut().add_param(block, fields[field].ty);
            overwritten.push((block, field, std::mem::replace(&mut current[field], param)));
        }
        let Ok(()) = editor.rewrite::<Infallible>(block, &mut insts, |editor, inst| {
            let function = editor.function();
            let address = accessed_type(function, inst).map(|_| function.args(inst)[0]);
            match (address.and_then(|address| by_address.get(&address)), function.args(inst)) {
                (Some(&field), &[_, value]) => {
                    overwritten.push((block, field, std::mem::replace(&mut current[field], value)))
                }
                (Some(&field), _) => editor.replace(function.result(inst), current[field]),
                (None, _) => return Ok(Rewrite::Keep),
            }
            Ok(Rewrite::Remove)
        });
        for edge in editor.function_mut().edges_mut(block) {
            merges[edge.target.index()].iter().for_each(|&field| edge.push_arg(current[field]));
        }
    }
}
