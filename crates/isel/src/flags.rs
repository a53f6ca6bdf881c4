//! Finds logic on comparisons, which a target may be able to keep in its flags.

use std::ops::Deref;

use smallvec::SmallVec;
use tombolo_ir::{Op, Value};

use crate::Selector;

const MOST_COMPARISONS: usize = 4;

impl Selector<'_> {
    /// The few comparisons that an `And` or an `Or` of the words `args` joins, if they are all that
    /// it joins and each is made a word for it alone.
    pub fn joined_comparisons(
        &self,
        op: Op,
        args: &[Value],
    ) -> Option<impl Deref<Target = [Value]> + use<>> {
        let mut flags = SmallVec::new();
        let is_logic = matches!(op, Op::And | Op::Or);
        (is_logic && self.collect_comparisons(op, args, MOST_COMPARISONS - 1, &mut flags))
            .then_some(flags)
    }

    fn collect_comparisons(
        &self,
        op: Op,
        args: &[Value],
        depth: usize,
        flags: &mut SmallVec<[Value; MOST_COMPARISONS]>,
    ) -> bool {
        args.iter().all(|&word| match self.foldable(word) {
            Some((Op::ZExt, &[flag])) if flags.len() < MOST_COMPARISONS => {
                flags.push(flag);
                true
            }
            Some((inner, args)) if inner == op && depth > 1 => {
                self.collect_comparisons(op, args, depth - 1, flags)
            }
            _ => false,
        })
    }
}
