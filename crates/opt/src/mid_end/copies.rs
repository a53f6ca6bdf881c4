//! Copies blocks within a function.
//!
//! A copy keeps the original's operands, and what it defines is a *twin* of what the original does.
//! With twins taken as one variable, edges may lead to either block. [`Copies::finish`] then makes
//! SSA of those variables, once for any number of copies.

use smallvec::SmallVec;
use tombolo_ir::analysis::normalize;
use tombolo_ir::{Block, CallAttributes, Edge, Function, Op, Type, Value};

use super::ssa::Variables;

/// Whether a block may stand twice in a function.
pub(super) fn can_copy(function: &Function, block: Block) -> bool {
    function.insts(block).iter().all(|&inst| match function.op(inst) {
        // These may define labels.
        Op::IndirectJump | Op::Asm(..) => false,
        Op::Call(sig) => !function.sig(sig).attributes().contains(CallAttributes::RETURNS_TWICE),
        _ => true,
    })
}

/// The values that have been copied, each with its twin.
#[derive(Default)]
pub(super) struct Copies(Vec<(Value, Value)>);

impl Copies {
    /// Gives the empty block `copy` the parameters, instructions and edges of `block`.
    pub(super) fn fill(&mut self, function: &mut Function, block: Block, copy: Block) {
        for index in 0..function.params(block).len() {
            let param = function.params(block)[index];
            self.0.push((param, function.add_param(copy, function.ty(param))));
        }
        for index in 0..function.insts(block).len() {
            let inst = function.insts(block)[index];
            let args = SmallVec::<[Value; 8]>::from_slice(function.args(inst));
            let types: SmallVec<[Type; 2]> =
                function.results(inst).map(|it| function.ty(it)).collect();
            let twin = function.append(copy, function.op(inst), &args, &types);
            function.set_hints(twin, function.hints(inst));
            function.set_position(twin, function.position(inst));
            self.0.extend(function.results(inst).zip(function.results(twin)));
        }
        function.set_edges(copy, function.edges(block).to_vec());
    }

    /// Normalises the function, and has each use of a twin use the one that was defined last.
    pub(super) fn finish(self, function: &mut Function) {
        normalize(function);
        let mut variables = Variables::default();
        let mut variable_of = vec![None; function.value_count()];
        for (original, twin) in self.0 {
            let add = || variables.add(function.ty(original)) as u32;
            variable_of[twin.index()] =
                Some(*variable_of[original.index()].get_or_insert_with(add));
        }
        let variable_of = |value: Value| Some(variable_of.get(value.index()).copied()?? as usize);
        for block in function.blocks() {
            let params = function.params(block).iter().filter_map(|&param| variable_of(param));
            params.for_each(|it| variables.note_write(it, block));
            for &inst in function.insts(block) {
                let read = function.args(inst).iter().filter_map(|&arg| variable_of(arg));
                read.for_each(|it| variables.note_read(it, block));
                let written = function.results(inst).filter_map(variable_of);
                written.for_each(|it| variables.note_write(it, block));
            }
            let args = function.edges(block).iter().flat_map(Edge::args);
            args.filter_map(|&arg| variable_of(arg)).for_each(|it| variables.note_read(it, block));
        }

        let mut renamer = variables.into_renamer(function);
        for block in renamer.order() {
            renamer.enter(function, block);
            for &param in function.params(block) {
                variable_of(param).into_iter().for_each(|it| renamer.write(it, block, param));
            }
            for index in 0..function.insts(block).len() {
                let inst = function.insts(block)[index];
                for arg in function.args_mut(inst) {
                    *arg = variable_of(*arg).map_or(*arg, |it| renamer.read(it));
                }
                for result in function.results(inst) {
                    variable_of(result).into_iter().for_each(|it| renamer.write(it, block, result));
                }
            }
            for arg in function.edges_mut(block).iter_mut().flat_map(Edge::args_mut) {
                *arg = variable_of(*arg).map_or(*arg, |it| renamer.read(it));
            }
            renamer.leave(function, block);
        }
    }
}
