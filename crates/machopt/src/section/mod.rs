//! Lays out the functions of one section together, and emits them.
//!
//! Functions are settled one after another, each starting from the literals that those before it
//! left waiting, so neighbours share pools. Calls are then checked. If one misses its callee, it
//! takes a longer form and the section is settled again.
//!
//! Both loops end, and soon. After the first few rounds forms only grow, and they grow not just
//! where they miss but within a margin of missing that at least doubles each round.

mod order;
mod outline;
mod output;
mod plan;
mod pool;
mod relax;
mod shape;
mod surroundings;
mod sweep;

use std::borrow::Cow;

use rustc_hash::FxHashMap;
use tombolo_mc::{Expr, Streamer, Symbol};
use tombolo_mir::{Constant, Machine};

use self::plan::Plan;
use self::shape::Forms;
pub use self::surroundings::Surroundings;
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
    #[non_exhaustive]
    NoForm {
        /// The function that holds the instruction.
        function: tombolo_mir::Symbol,
        /// The name of the instruction's row.
        opcode: &'static str,
    },
}

/// Emits `functions` at the end of the streamer's current section. If they are too large for all
/// calls to reach, their order is chosen so that more do.
pub fn emit(
    machine: &Machine,
    relaxation: &dyn Relaxation,
    functions: &[Definition<'_>],
    surroundings: &mut dyn Surroundings,
    out: &mut dyn Streamer,
) -> Result<(), EmitError> {
    let mut forms = Forms::new(machine, relaxation);
    let mut values = Values::default();
    let mut units = Vec::with_capacity(functions.len());
    for function in functions {
        let constants = function.code.constants.iter().map(|it| value_of(it, surroundings, out));
        let constants = constants.map(|expr| values.intern(expr)).collect();
        let value = values.intern(function.symbol.into());
        values.is_local[value as usize] = !function.is_replaceable;
        units.push(Unit {
            code: Cow::Borrowed(function.code),
            symbol: function.symbol,
            value,
            alignment: function.alignment,
            constants,
            subroutines: Vec::new(),
        });
    }
    let mut units = order::by_calls(&forms, &values, units);
    outline::run(&forms, &mut values, &mut units, out);
    let plans = units.iter().map(|unit| Plan::new(&mut forms, unit, &values.is_local));
    let mut plans = plans.collect::<Result<Vec<_>, _>>()?;
    settle(&mut forms, &mut plans, values.exprs.len())?;
    output::write(&mut forms, &plans, &values.exprs, surroundings, out);
    Ok(())
}

fn value_of(
    constant: &Constant,
    surroundings: &mut dyn Surroundings,
    out: &mut dyn Streamer,
) -> Expr {
    match *constant {
        Constant::Number(number) => Expr::constant(number),
        Constant::Modified(modifier, ref inner) => {
            value_of(inner, surroundings, out).with_modifier(modifier)
        }
        _ => surroundings.resolve(constant, out),
    }
}

/// A function whose constants are numbered for the whole section.
struct Unit<'a> {
    code: Cow<'a, Code>,
    symbol: Symbol,
    /// The value that is its address.
    value: u32,
    alignment: u32,
    /// By constant: its value. Those past the code's own are the addresses of subroutines.
    constants: Vec<u32>,
    /// The outlined sequences that lie within it: the first item of each, and its address's value.
    subroutines: Vec<(u32, u32)>,
}

/// The distinct constants of a section, numbered.
#[derive(Default)]
struct Values {
    exprs: Vec<Expr>,
    /// By value: whether it is surely the address of code in this section.
    is_local: Vec<bool>,
    numbers: FxHashMap<Expr, u32>,
}

impl Values {
    fn intern(&mut self, expr: Expr) -> u32 {
        *self.numbers.entry(expr).or_insert_with(|| {
            self.exprs.push(expr);
            self.is_local.push(false);
            self.exprs.len() as u32 - 1
        })
    }
}

fn settle(
    forms: &mut Forms<'_>,
    plans: &mut [Plan<'_>],
    value_count: usize,
) -> Result<(), EmitError> {
    // With no pools and no long forms, distances are too short: a call that misses now always will.
    let mut address = 0;
    for plan in plans.iter_mut() {
        address = plan.estimate(address);
    }
    let mut starts = vec![0; value_count];
    for round in 0.. {
        for plan in plans.iter() {
            starts[plan.unit.value as usize] = plan.start;
            for &(item, value) in &plan.unit.subroutines {
                starts[value as usize] = plan.addresses[item as usize];
            }
        }
        if round > 0 && plans.iter().all(|plan| plan.calls_reach(&starts)) {
            break;
        }
        let margin = (forms.jump_reach / 256 + 1) << (2 * round).min(32);
        for plan in plans.iter_mut() {
            plan.widen_calls(forms, &starts, margin)?;
        }
        let mut cursor = Cursor::default();
        for index in 0..plans.len() {
            let ahead = plans.get(index + 1).map(Plan::first_stretch);
            plans[index].settle(forms, &mut cursor, ahead)?;
        }
    }
    Ok(())
}
