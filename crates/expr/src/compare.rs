//! Structural comparison, and patterns.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Arena, Expr, Node, Variable};

/// Comparing.
///
/// Bound variables are equal if their binders stand in the same place, whatever their names. Free
/// variables, phis, gotos, branches, graphs and futures that have no result equal only themselves.
impl Arena {
    /// Whether two trees have the same structure. A wildcard equals only a wildcard.
    pub fn equal(&self, left: Expr, right: Expr) -> bool {
        self.first_difference(left, right).is_none()
    }

    /// The first two nodes that keep two trees from being [equal](Self::equal), from the root down
    /// and from left to right. Nothing after them is looked at.
    pub fn first_difference(&self, left: Expr, right: Expr) -> Option<(Expr, Expr)> {
        Comparison::new(self, None).run(left, right)
    }

    /// Whether `expr` equals `pattern`, in which a wildcard matches anything.
    pub fn matches(&self, pattern: Expr, expr: Expr) -> bool {
        self.captures(pattern, expr).is_some()
    }

    /// What each wildcard stands for from left to right, if `expr` [matches](Self::matches).
    pub fn captures(&self, pattern: Expr, expr: Expr) -> Option<Vec<Expr>> {
        let mut comparison = Comparison::new(self, Some(Vec::new()));
        comparison.run(pattern, expr).is_none().then_some(comparison.captures).flatten()
    }
}

enum Task {
    Compare(Expr, Expr),
    Bind([Variable; 2]),
    Unbind([Variable; 2]),
    /// Ends the comparison of two nodes, of which one at least is a future.
    Leave(Expr, Expr),
}

struct Comparison<'a> {
    arena: &'a Arena,
    /// There if the left is a pattern.
    captures: Option<Vec<Expr>>,
    /// On each side, the numbers of the binders around the present node that bind each variable.
    binders: [FxHashMap<Expr, Vec<usize>>; 2],
    binder_count: usize,
    /// Pairs that need no second look: futures within themselves, and instructions.
    assumed: FxHashSet<(Expr, Expr)>,
}

impl<'a> Comparison<'a> {
    fn new(arena: &'a Arena, captures: Option<Vec<Expr>>) -> Self {
        let (binders, assumed) = Default::default();
        Self { arena, captures, binders, binder_count: 0, assumed }
    }

    fn run(&mut self, left: Expr, right: Expr) -> Option<(Expr, Expr)> {
        let mut tasks = vec![Task::Compare(left, right)];
        while let Some(task) = tasks.pop() {
            match task {
                Task::Compare(left, right) if !self.compare(left, right, &mut tasks) => {
                    return Some((left, right));
                }
                Task::Compare(..) => {}
                Task::Bind(variables) => {
                    self.binder_count += 1;
                    for (side, variable) in self.binders.iter_mut().zip(variables) {
                        side.entry(variable.expr()).or_default().push(self.binder_count);
                    }
                }
                Task::Unbind(variables) => {
                    for (side, variable) in self.binders.iter_mut().zip(variables) {
                        side.get_mut(&variable.expr()).and_then(Vec::pop);
                    }
                }
                Task::Leave(left, right) => drop(self.assumed.remove(&(left, right))),
            }
        }
        None
    }

    /// Compares two nodes, and plans the comparison of their operands.
    fn compare(&mut self, left: Expr, right: Expr, tasks: &mut Vec<Task>) -> bool {
        let arena = self.arena;
        if let (Node::Wildcard, Some(captures)) = (&arena[left], &mut self.captures) {
            captures.push(right);
            return true;
        }
        let results = [left, right].map(|expr| arena.forced(expr));
        if results != [None; 2] {
            let next = (results[0].unwrap_or(left), results[1].unwrap_or(right));
            if !self.assumed.insert((left, right)) {
                // Two cycles that have agreed so far always will; a lone one leads nowhere.
                return matches!(results, [Some(_), Some(_)]) || self.leads_somewhere(next);
            }
            tasks.extend([Task::Leave(left, right), Task::Compare(next.0, next.1)]);
            return true;
        }
        if !self.agree(left, right) {
            return false;
        }
        if arena.is_owned(left) && arena.is_owned(right) && !self.assumed.insert((left, right)) {
            return true;
        }
        let binders = arena[left].bound().zip(arena[right].bound()).map(<[_; 2]>::from);
        tasks.extend(binders.map(Task::Unbind));
        let operands = arena[left].operands().rev().zip(arena[right].operands().rev());
        tasks.extend(operands.map(|(left, right)| Task::Compare(left, right)));
        if let Some(variables) = binders {
            let [left, right] = variables.map(|variable| arena.definition(variable));
            tasks.extend([Task::Bind(variables), Task::Compare(left, right)]);
        }
        true
    }

    /// Whether neither is a ring of futures that hold nothing but each other.
    fn leads_somewhere(&self, (left, right): (Expr, Expr)) -> bool {
        [left, right].into_iter().all(|start| {
            let mut chain = std::iter::successors(Some(start), |&expr| self.arena.forced(expr));
            chain.nth(self.arena.futures.len() + 1).is_none()
        })
    }

    /// Whether two nodes are alike in all but their operands.
    fn agree(&self, left: Expr, right: Expr) -> bool {
        use Node::*;
        match (&self.arena[left], &self.arena[right]) {
            (Variable { .. }, Variable { .. }) => {
                let binder = |side: usize, expr| self.binders[side].get(&expr)?.last();
                match (binder(0, left), binder(1, right)) {
                    (None, None) => left == right,
                    (first, second) => first == second,
                }
            }
            (Literal(a), Literal(b)) => a == b,
            (Address(a), Address(b)) => a == b,
            (Identifier(a), Identifier(b)) => a == b,
            (Undefined(a), Undefined(b)) | (Type(a), Type(b)) => a == b,
            (Record { ty: a, values: x }, Record { ty: b, values: y }) => {
                (a, x.len()) == (b, y.len())
            }
            (SelfApply { delegator: a, .. }, SelfApply { delegator: b, .. }) => {
                a.is_some() == b.is_some()
            }
            (
                Project { member: a, projection: x, .. },
                Project { member: b, projection: y, .. },
            ) => (a, x) == (b, y),
            (Alloc { region: a, .. }, Alloc { region: b, .. }) => a == b,
            (Unary { operator: a, .. }, Unary { operator: b, .. }) => a == b,
            (Binary { operator: a, .. }, Binary { operator: b, .. }) => a == b,
            (Cast { cast: a, to: x, .. }, Cast { cast: b, to: y, .. }) => (a, x) == (b, y),
            (Trap(a), Trap(b)) => a == b,
            (Future | Phi { .. } | Goto { .. } | Branch { .. } | Graph(_), _) => left == right,
            (a, b) => a.opcode() == b.opcode(),
        }
    }
}
