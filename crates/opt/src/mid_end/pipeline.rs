//! The passes on one function, and their order.

use std::time::Instant;

use smallvec::SmallVec;
use tombolo_ir::{Function, FunctionAttributes, Verifier};

use super::program::Program;
use super::*;

#[derive(Clone, Copy)]
pub(super) struct Pass {
    pub(super) name: &'static str,
    /// Takes and leaves a function in normal form, and tells whether it may have changed it.
    run: fn(&mut Function, &Program<'_>) -> bool,
}

macro_rules! passes {
    ($($constant:ident $name:literal $run:expr;)*) => {
        $(const $constant: Pass = Pass { name: $name, run: $run };)*
        pub(super) const PASSES: &[Pass] = &[$($constant),*];
    };
}

passes! {
    SPLIT        "split_copies"  split::split_copies;
    PROMOTE      "promote"       promote::promote_slots;
    CONSTANTS    "constants"     constants::propagate_constants;
    CONTROL      "control"       control::simplify_control;
    ALGEBRA      "algebra"       algebra::simplify_algebra;
    DEAD_CODE    "dead_code"     |function, _| crate::dead::sweep(function).1;
    ARGUMENTS    "arguments"     arguments::propagate_arguments;
    INLINE       "inline"        inline::inline_calls;
    NUMBERING    "numbering"     numbering::number_values;
    LOADS        "loads"         loads::forward_loads;
    CONDITIONS   "conditions"    conditions::decide_conditions;
    THREAD       "thread"        thread::thread_jumps;
    UNROLL       "unroll"        unroll::unroll_loops;
    STORES       "stores"        stores::remove_dead_stores;
    QUERIES      "queries"       queries::close_queries;
    ROTATE       "rotate"        rotate::rotate_loops;
    HOIST        "hoist"         hoist::hoist_from_loops;
    EXITS        "exits"         exits::sharpen_exits;
    SELECTS      "selects"       selects::form_selects;
    TAIL_CALLS   "tail_calls"    tail_calls::mark_tail_calls;
}

const INLINE_AGAIN: Pass = Pass { run: inline::inline_again, ..INLINE };

/// How often a sequence of passes is repeated while it finds work.
const MOST_ROUNDS: usize = 3;

/// One function on its way through the passes.
pub(super) struct Run<'a> {
    mid_end: &'a MidEnd<'a>,
    program: &'a Program<'a>,
    function: &'a mut Function,
    /// The passes that have found nothing to do since the function last changed.
    idle: SmallVec<[&'static str; 16]>,
    broken: Option<BrokenPass>,
}

/// The three stages. Each is done for all functions before the next starts.
impl Run<'_> {
    /// Turns variables into values, so that the survey sees what is really called and passed.
    pub(super) fn tidy(&mut self) {
        tombolo_ir::analysis::normalize(self.function);
        self.promote();
        self.passes(&[CONTROL, ALGEBRA, DEAD_CODE]);
    }

    /// Inlines callees, and leaves the function as small as it will get, for its own callers.
    pub(super) fn simplify(&mut self) {
        if self.pass(ARGUMENTS) {
            self.pass(CONSTANTS);
        }
        let has_inlined = self.pass(INLINE);
        self.clean();
        if has_inlined && self.pass(INLINE_AGAIN) {
            self.clean();
        }
        for _ in 0..MOST_ROUNDS {
            if !self.pass(UNROLL) {
                break;
            }
            self.clean();
        }
        if self.pass(STORES) {
            self.pass(DEAD_CODE);
        }
    }

    /// Shapes loops and calls for the back end.
    pub(super) fn finish(&mut self) {
        if self.pass(QUERIES) {
            self.clean();
        }
        if self.pass(ROTATE) {
            self.passes(&[CONSTANTS, CONTROL, ALGEBRA, CONDITIONS, CONSTANTS, DEAD_CODE, CONTROL]);
        }
        if self.pass(HOIST) {
            self.passes(&[EXITS, NUMBERING, LOADS, CONSTANTS, DEAD_CODE, CONTROL]);
        }
        if self.pass(SELECTS) {
            self.passes(&[CONTROL, ALGEBRA, DEAD_CODE]);
        }
        self.pass(TAIL_CALLS);
    }

    /// A slot's address may itself have been in a slot, and shows only once that is promoted.
    fn promote(&mut self) {
        self.passes(&[SPLIT, PROMOTE, CONSTANTS]);
        for _ in 0..MOST_ROUNDS {
            if !self.passes(&[SPLIT, PROMOTE]) {
                break;
            }
            self.pass(CONSTANTS);
        }
    }

    /// A second round finds what threading and forwarded loads have shown. A third finds too little.
    fn clean(&mut self) {
        self.promote();
        self.pass(CONTROL);
        for _ in 0..2 {
            self.passes(&[ALGEBRA, NUMBERING]);
            let has_learnt = self.passes(&[LOADS, CONDITIONS, CONSTANTS]);
            self.passes(&[DEAD_CODE, CONTROL]);
            if self.pass(THREAD) {
                self.passes(&[CONSTANTS, DEAD_CODE, CONTROL]);
            } else if !has_learnt {
                break;
            }
        }
    }
}

impl<'a> Run<'a> {
    pub(super) fn stage(
        stage: fn(&mut Run<'_>),
        mid_end: &'a MidEnd<'a>,
        program: &'a Program<'a>,
        function: &'a mut Function,
    ) -> Result<(), BrokenPass> {
        let mut run = Self { mid_end, program, function, idle: SmallVec::new(), broken: None };
        if !run.function.attributes().contains(FunctionAttributes::NAKED) {
            stage(&mut run);
        }
        run.broken.map_or(Ok(()), Err)
    }

    /// Runs all of these, and tells whether any changed the function.
    fn passes(&mut self, passes: &[Pass]) -> bool {
        passes.iter().fold(false, |any, &pass| self.pass(pass) | any)
    }

    fn pass(&mut self, pass: Pass) -> bool {
        let (mid_end, symbols) = (self.mid_end, self.program.symbols);
        if self.broken.is_some() || self.idle.contains(&pass.name) || !mid_end.runs(pass.name) {
            return false;
        }
        let watched = mid_end.observer.map(|observer| (observer, Instant::now()));
        let has_changed = (pass.run)(self.function, self.program);
        if let Some((observer, start)) = watched {
            observer.after_pass(pass.name, self.function, symbols, start.elapsed());
        }
        if has_changed {
            self.idle.clear();
        } else {
            self.idle.push(pass.name);
        }
        if has_changed && mid_end.self_checks {
            let verifier = Verifier::new(mid_end.layout.pointer_size());
            self.broken = verifier
                .function(self.function, symbols)
                .err()
                .map(|error| BrokenPass { pass: pass.name, error });
        }
        has_changed
    }
}
