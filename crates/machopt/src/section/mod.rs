//! Lays out the functions of one section together, and emits them.
//!
//! Functions are settled one after another, each starting from the literals that those before it
//! left waiting, so neighbours share pools. Calls are then checked. If one misses its callee, it
//! takes a longer form and the section is settled again.
//!
//! Both loops end, and soon. After the first few rounds forms only grow, and they grow not just
//! where they miss but within a margin of missing that doubles each round.

mod output;
mod plan;
mod pool;
mod relax;
mod shape;
mod sweep;

use rustc_hash::FxHashMap;
use tombolo_mc::{Expr, Streamer, Symbol};
use tombolo_mir::{Constant, Machine};

use self::plan::Plan;
use self::shape::Forms;
use self::sweep::Cursor;
use crate::{Code, Relaxation};

/// A function, with what its section must know of its symbol.
#[derive(Clone, Copy, Debug)]
pub struct Definition<'a> {
    code: &'a Code,
    symbol: Symbol,
    alignment: u32,
    is_replaceable: bool,
}

impl<'a> Definition<'a> {
    /// A function that is aligned only as instructions are. [`emit`] places `symbol`, and sets its
    /// kind and its size.
    pub fn new(code: &'a Code, symbol: Symbol) -> Self {
        Self { code, symbol, alignment: 1, is_replaceable: false }
    }

    /// Sets the alignment in bytes, a power of two.
    pub fn with_alignment(self, alignment: u32) -> Self {
        Self { alignment, ..self }
    }

    /// Says that the linker may choose another definition, so that calls do not come here directly.
    pub fn replaceable(self) -> Self {
        Self { is_replaceable: true, ..self }
    }
}

/// Why a section cannot be emitted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum EmitError {
    /// The target has no form of an instruction at all, or none that reaches far enough.
    #[error("no form of {opcode} reaches its destination")]
    NoForm {
        /// The function that holds the instruction.
        function: tombolo_mir::Symbol,
        /// The name of the instruction's row.
        opcode: &'static str,
    },
}

/// Emits `functions`, in this order, at the end of the streamer's current section.
///
/// `resolve` gives the value of each constant that is not a number. The label of an indirect
/// jump's edge is asked for as an address with no offset.
pub fn emit(
    machine: &Machine,
    relaxation: &dyn Relaxation,
    functions: &[Definition<'_>],
    resolve: &mut dyn FnMut(&Constant, &mut dyn Streamer) -> Expr,
    out: &mut dyn Streamer,
) -> Result<(), EmitError> {
    let mut forms = Forms::new(machine, relaxation);
    let callees: FxHashMap<Expr, usize> = (functions.iter().enumerate())
        .filter(|(_, function)| !function.is_replaceable)
        .map(|(index, function)| (function.symbol.into(), index))
        .collect();
    let mut values = Values::default();
    let mut plans = Vec::with_capacity(functions.len());
    for &function in functions {
        let constants = function.code.constants.iter().map(|constant| {
            let expr = match *constant {
                Constant::Number(number) => Expr::constant(number),
                _ => resolve(constant, out),
            };
            (values.intern(expr), callees.get(&expr).copied())
        });
        plans.push(Plan::new(&mut forms, function, constants.collect())?);
    }
    settle(&mut forms, &mut plans)?;
    output::write(&mut forms, &plans, &values.exprs, resolve, out);
    Ok(())
}

/// The distinct constants of a section, numbered.
#[derive(Default)]
struct Values {
    exprs: Vec<Expr>,
    numbers: FxHashMap<Expr, u32>,
}

impl Values {
    fn intern(&mut self, expr: Expr) -> u32 {
        *self.numbers.entry(expr).or_insert_with(|| {
            self.exprs.push(expr);
            self.exprs.len() as u32 - 1
        })
    }
}

fn settle(forms: &mut Forms<'_>, plans: &mut [Plan<'_>]) -> Result<(), EmitError> {
    // With no pools and no long forms, distances are too short: a call that misses now always will.
    let mut address = 0;
    for plan in plans.iter_mut() {
        address = plan.estimate(address);
    }
    for round in 0.. {
        let starts: Vec<i64> = plans.iter().map(|plan| plan.start).collect();
        if round > 0 && plans.iter().all(|plan| plan.calls_reach(&starts)) {
            break;
        }
        for plan in plans.iter_mut() {
            plan.widen_calls(forms, &starts, relax::margin(round + 2))?;
        }
        let mut cursor = Cursor::default();
        for index in 0..plans.len() {
            let ahead = plans.get(index + 1).map(Plan::first_stretch);
            plans[index].settle(forms, &mut cursor, ahead)?;
        }
    }
    Ok(())
}
