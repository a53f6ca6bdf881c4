//! What a pass on one function may know of the rest of the module.

use std::sync::Mutex;

use tombolo_ir::debug::DebugInfo;
use tombolo_ir::{
    Def, Effects, Function, Inst, Linkage, Op, Symbol, SymbolKind, Symbols, Type, Value,
};
use tombolo_target::DataLayout;

use super::contents::Contents;
use super::cost::Arguments;
use super::summary::Summary;
use super::survey::Survey;

/// The target's layout, the module's symbols, and what has been learnt of their definitions.
pub(super) struct Program<'a> {
    pub(super) layout: DataLayout,
    pub(super) symbols: &'a Symbols,
    interposition: bool,
    pub(super) survey: Survey,
    /// Where the inliner adds locations, if the module has any.
    pub(super) debug: Option<&'a Mutex<DebugInfo>>,
    /// The rest are by symbol, and empty if nothing is known.
    pub(super) contents: Vec<Option<Contents<'a>>>,
    /// The constants that every call of a function passes.
    pub(super) arguments: Vec<Option<Arguments>>,
    pub(super) summaries: Vec<Option<Summary>>,
    /// The functions that have been simplified, to inline.
    pub(super) bodies: Vec<Option<Function>>,
}

impl<'a> Program<'a> {
    pub(super) fn new(layout: DataLayout, symbols: &'a Symbols, interposition: bool) -> Self {
        let (contents, arguments, summaries, bodies) = Default::default();
        let survey = Survey::default();
        Self {
            layout,
            symbols,
            interposition,
            survey,
            debug: None,
            contents,
            arguments,
            summaries,
            bodies,
        }
    }

    /// The integer that is as wide as a pointer.
    pub(super) fn word(&self) -> Type {
        Type::int(self.bits(Type::PTR)).expect("a pointer has a width")
    }

    #[inline]
    pub(super) fn bits(&self, ty: Type) -> u32 {
        ty.bits_with(8 * self.layout.pointer_size())
    }

    /// How many bytes a load or a store of `ty` touches.
    #[inline]
    pub(super) fn bytes(&self, ty: Type) -> u32 {
        self.bits(ty).div_ceil(8)
    }

    /// Whether this module's definition is the one that the program will have.
    pub(super) fn is_final(&self, symbol: Symbol) -> bool {
        let data = &self.symbols[symbol];
        !matches!(data.linkage, Linkage::Weak | Linkage::Common)
            && data.kind() != SymbolKind::Undefined
            && (data.binds_locally() || !self.interposition)
    }

    pub(super) fn contents(&self, symbol: Symbol) -> Option<&Contents<'a>> {
        self.contents.get(symbol.index())?.as_ref()
    }

    /// The contents of a variable that never changes.
    pub(super) fn constant(&self, symbol: Symbol) -> Option<&Contents<'a>> {
        self.contents(symbol).filter(|it| it.is_read_only() || self.survey.is_never_written(symbol))
    }

    /// The function that `inst` calls, if that is known and agrees with the call.
    pub(super) fn callee(&self, function: &Function, inst: Inst) -> Option<(Symbol, &Summary)> {
        let Op::Call(sig) = function.op(inst) else { return None };
        let Def::Symbol(symbol, 0) = function.def(function.args(inst)[0]) else { return None };
        let summary = self.summaries.get(symbol.index())?.as_ref()?;
        summary.suits(function.sig(sig)).then_some((symbol, summary))
    }

    /// As [`Op::effects`], with what is known of a callee.
    #[inline]
    pub(super) fn effects(&self, function: &Function, inst: Inst) -> Effects {
        self.callee(function, inst).map_or(function.op(inst).effects(), |it| it.1.effects)
    }
}

/// Whether values of this type are one number of at most 64 bits, which is all that is folded.
#[inline]
pub(super) fn is_simple(ty: Type) -> bool {
    !ty.is_vector() && ty.bits() <= 64
}

/// Whether the function calls `setjmp` or its like. Control then also flows where no edge shows it.
pub(super) fn calls_setjmp(function: &Function) -> bool {
    let returns_twice = |index| {
        let attributes = function.sig(tombolo_ir::Sig::new(index)).attributes();
        attributes.contains(tombolo_ir::CallAttributes::RETURNS_TWICE)
    };
    (0..function.sig_count()).any(returns_twice)
}

pub(super) fn is_small(function: &Function) -> bool {
    function.attributes().contains(tombolo_ir::FunctionAttributes::SMALL)
}

/// Every instruction, in the order of the blocks.
pub(super) fn all_insts(function: &Function) -> impl Iterator<Item = Inst> {
    function.blocks().flat_map(|block| function.insts(block)).copied()
}

/// The left operand and the constant of a value that `op` makes from those.
#[inline]
pub(super) fn applied(function: &Function, op: Op, value: Value) -> Option<(Value, i64)> {
    let inst = function.producer(value).filter(|&inst| function.op(inst) == op)?;
    Some((function.args(inst)[0], function.as_number(function.args(inst)[1])?))
}
