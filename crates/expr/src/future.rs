//! Nodes that are made on demand.

use crate::{Arena, Error, Expr, Node};

/// How far a future has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FutureStatus {
    /// Nothing has asked for it.
    Pending,
    /// Its closure is running.
    Evaluating,
    /// Its closure has given this.
    Done(Option<Expr>),
}

type Compute = dyn FnOnce(&mut Arena, Expr) -> Option<Expr>;

pub(crate) struct Future {
    status: FutureStatus,
    compute: Option<Box<Compute>>,
}

/// Futures.
impl Arena {
    /// A node that stands for what `compute` gives. That runs at most once, when the node is first
    /// [forced](Self::force), typed, copied or lowered.
    ///
    /// It gets the arena and the future itself, and gives `None` if it has met a cycle.
    pub fn future(
        &mut self,
        compute: impl FnOnce(&mut Arena, Expr) -> Option<Expr> + 'static,
    ) -> Expr {
        let expr = self.add(Node::Future);
        let future = Future { status: FutureStatus::Pending, compute: Some(Box::new(compute)) };
        self.futures.insert(expr, future);
        expr
    }

    /// How far a node has come, if it is a future.
    pub fn future_status(&self, expr: Expr) -> Option<FutureStatus> {
        self.futures.get(&expr).map(|future| future.status)
    }

    /// The result of a future, which may be another; any other node gives itself.
    ///
    /// A future that is being evaluated gives nothing, since asking for it then is a cycle.
    pub fn force(&mut self, expr: Expr) -> Option<Expr> {
        let Some(future) = self.futures.get_mut(&expr) else { return Some(expr) };
        if let Some(compute) = future.compute.take() {
            future.status = FutureStatus::Evaluating;
            let position = self.current_position();
            self.set_position(self.position(expr));
            let status = FutureStatus::Done(compute(self, expr));
            self.set_position(position);
            self.futures.insert(expr, Future { status, compute: None });
        }
        self.forced(expr)
    }

    /// The result of a future that has one already.
    pub(crate) fn forced(&self, expr: Expr) -> Option<Expr> {
        match self.future_status(expr)? {
            FutureStatus::Done(result) => result,
            FutureStatus::Pending | FutureStatus::Evaluating => None,
        }
    }

    /// Forces futures until it comes to a node that is none, or that a block computes.
    pub(crate) fn force_fully(&mut self, start: Expr) -> Result<Expr, Error> {
        let (mut expr, mut steps) = (start, 0);
        while matches!(self[expr], Node::Future) && !self.is_owned(expr) {
            steps += 1;
            let next = self.force(expr).filter(|_| steps <= self.futures.len());
            expr = next.ok_or_else(|| Error::cyclic(self, start))?;
        }
        Ok(expr)
    }
}
