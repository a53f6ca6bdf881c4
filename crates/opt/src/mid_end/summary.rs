//! What callers may know of a function once it has been simplified.

use tombolo_ir::{
    CallAttributes, Def, Effects, Function, FunctionAttributes, Op, Passing, Signature, Slot,
    SymbolKind,
};

use super::alias::Aliases;
use super::cost;
use super::program::{Program, all_insts, calls_setjmp};
use crate::Uses;

pub(super) struct Summary {
    signature: Signature,
    /// What it does outside its own frame. One that may not return is volatile.
    pub(super) effects: Effects,
    /// The indices of the parameters whose arguments make no difference.
    pub(super) unused_params: Vec<usize>,
    pub(super) can_inline: bool,
    pub(super) cost: u32,
    /// The slots that it still uses.
    pub(super) slots: Vec<Slot>,
}

impl Summary {
    pub(super) fn new(function: &Function, program: &Program<'_>) -> Option<Self> {
        let is_special = function
            .attributes()
            .intersects(FunctionAttributes::NAKED | FunctionAttributes::INTERRUPT)
            || function.signature().attributes().contains(CallAttributes::RETURNS_TWICE);
        (program.is_final(function.symbol()) && !is_special).then(|| Self {
            signature: function.signature().clone(),
            effects: effects(function, program),
            unused_params: unused_params(function),
            can_inline: can_inline(function, program),
            cost: cost::of_function(program, function),
            slots: used_slots(function),
        })
    }

    /// Whether a call with this signature passes just what the function takes.
    pub(super) fn suits(&self, call: &Signature) -> bool {
        agree(call, &self.signature)
    }
}

/// Whether two signatures differ at most in how narrow integers are extended, and neither is variadic.
pub(super) fn agree(a: &Signature, b: &Signature) -> bool {
    let essence = |param: &tombolo_ir::Param| match param.passing() {
        Passing::SignExtended | Passing::ZeroExtended => (param.ty(), Passing::Plain),
        passing => (param.ty(), passing),
    };
    a.named_params().or(b.named_params()).is_none()
        && a.params().iter().map(essence).eq(b.params().iter().map(essence))
        && a.results().iter().map(essence).eq(b.results().iter().map(essence))
}

fn effects(function: &Function, program: &Program<'_>) -> Effects {
    let mut effects = Effects::empty();
    let leads_back = |block| function.edges(block).iter().any(|edge| edge.target <= block);
    effects.set(
        Effects::VOLATILE,
        function.blocks().any(leads_back) || function.stack_limit().is_some(),
    );
    let mut aliases = None;
    for inst in all_insts(function) {
        match function.op(inst) {
            // The results of these depend on more than the arguments.
            Op::Alloca(_) | Op::StackSave | Op::ReturnAddress | Op::FrameAddress | Op::Asm(..) => {
                return Effects::all();
            }
            Op::Return | Op::Unreachable => continue,
            op if op.effects().is_empty() => continue,
            _ if effects.is_all() => break,
            _ => {}
        }
        let touch =
            aliases.get_or_insert_with(|| Aliases::new(function, program)).touch(function, inst);
        effects |= touch.elsewhere;
        effects.insert(if touch.reads.is_some_and(|it| it.area().is_none() && !it.is_constant()) {
            Effects::READS
        } else {
            Effects::empty()
        });
        effects.insert(if touch.writes.is_some_and(|it| it.area().is_none()) {
            Effects::WRITES
        } else {
            Effects::empty()
        });
    }
    // Addresses in its frame may differ from call to call.
    if effects.is_empty() && !used_slots(function).is_empty() { Effects::READS } else { effects }
}

fn unused_params(function: &Function) -> Vec<usize> {
    // Assembly may take an argument from its register.
    if all_insts(function).any(|inst| {
        matches!(function.op(inst), Op::Asm(..) | Op::ReadRegister(_) | Op::FrameAddress)
    }) {
        return Vec::new();
    }
    let uses = Uses::new(function);
    let params = function.params(function.entry()).iter().zip(function.signature().params());
    let is_unused = |&(_, (&value, param)): &(_, (_, &tombolo_ir::Param))| {
        uses.of(value) == 0
            && !matches!(param.passing(), Passing::ByValue(_) | Passing::ResultPlace(_))
    };
    params.enumerate().filter(is_unused).map(|(index, _)| index).collect()
}

fn can_inline(function: &Function, program: &Program<'_>) -> bool {
    let is_own = |&arg: &_| match function.def(arg) {
        Def::Symbol(symbol, _) => matches!(program.symbols[symbol].kind(), SymbolKind::Label(_)),
        _ => false,
    };
    let is_tied_to_frame = |inst| match function.op(inst) {
        Op::Alloca(_) | Op::StackSave | Op::StackRestore | Op::VaStart => true,
        Op::ReturnAddress | Op::FrameAddress | Op::TailCall(_) | Op::IndirectJump => true,
        Op::Call(_)
            if function.def(function.args(inst)[0]) == Def::Symbol(function.symbol(), 0) =>
        {
            true
        }
        _ => function.args(inst).iter().any(is_own),
    };
    !function.attributes().contains(FunctionAttributes::NO_INLINE)
        && !calls_setjmp(function)
        && !all_insts(function).any(is_tied_to_frame)
}

fn used_slots(function: &Function) -> Vec<Slot> {
    let mut is_used = vec![false; function.slots().len()];
    if !is_used.is_empty() {
        super::survey::each_operand(function, |value| {
            if let Def::Slot(slot, _) = function.def(value) {
                is_used[slot.index()] = true;
            }
        });
    }
    function.slots().map(|(slot, _)| slot).filter(|slot| is_used[slot.index()]).collect()
}
