//! Attributes of functions, calls and parameters.
//!
//! Each is acted on, known to be only a promise or a hint, or refused. None is skipped unknown.

use rustc_hash::FxHashMap;
use tombolo_ir::{Aggregate, Align, CallAttributes, Effects, FunctionAttributes, Passing, Type};

use crate::error::{Result, unsupported};
use crate::lexer::Lexer;
use crate::types::{Shape, Ty, Types};

/// What the attributes of a function or a call amount to.
#[derive(Clone, Default)]
pub(crate) struct FunctionTraits {
    pub(crate) own: FunctionAttributes,
    pub(crate) of_calls: CallAttributes,
    pub(crate) forbids_tail_calls: bool,
    /// What it promises not to do.
    pub(crate) ruled_out: Effects,
    /// The offsets of the attributes that are for the target to understand.
    pub(crate) for_target: Vec<usize>,
    /// The offset of an attribute that a definition may not have.
    pub(crate) refused_at: Option<usize>,
}

/// Reads attributes of a function for as long as they come.
pub(crate) fn function_traits(
    input: &mut Lexer<'_>,
    groups: &FxHashMap<u64, FunctionTraits>,
) -> Result<FunctionTraits> {
    let mut traits = FunctionTraits::default();
    loop {
        match input.peek() {
            b'#' if let Some(number) = input.eat_short_number(1) => {
                // As in LLVM, a group that is not defined is empty.
                let Some(group) = groups.get(&number) else { continue };
                traits.ruled_out |= group.ruled_out;
                traits.for_target.extend(&group.for_target);
                traits.own |= group.own;
                traits.of_calls |= group.of_calls;
                traits.forbids_tail_calls |= group.forbids_tail_calls;
                traits.refused_at = traits.refused_at.or(group.refused_at);
            }
            b'"' if let Some((at, key, value)) = string_attribute(input)? => {
                traits.add_string(at, key, value);
            }
            b'a'..=b'z' if traits.add_keyword(input) => {
                input.take_word();
                if input.eat(b'=') || input.peek() == b'(' {
                    input.skip()?;
                }
            }
            _ => return Ok(traits),
        }
    }
}

/// An offset, a key and a value.
type StringAttribute<'a> = (usize, &'a [u8], &'a [u8]);

fn string_attribute<'a>(input: &mut Lexer<'a>) -> Result<Option<StringAttribute<'a>>> {
    let mut ahead = *input;
    let key = ahead.raw_string()?;
    if ahead.peek() == b':' {
        return Ok(None);
    }
    let value = if ahead.eat(b'=') { ahead.raw_string()? } else { &[] };
    Ok(Some((std::mem::replace(input, ahead).at(), key, value)))
}

impl FunctionTraits {
    fn add_string(&mut self, at: usize, key: &[u8], value: &[u8]) {
        match key {
            b"frame-pointer" if matches!(value, b"all" | b"non-leaf") => {
                self.own |= FunctionAttributes::FRAME_POINTER;
            }
            b"disable-tail-calls" => self.forbids_tail_calls = value == b"true",
            b"patchable-function-entry" | b"patchable-function-prefix" if value == b"0" => {}
            b"interrupt" | b"interrupt_handler" | b"trapa_handler" => {
                self.own |= FunctionAttributes::INTERRUPT;
                if key == b"trapa_handler" || !value.is_empty() {
                    self.for_target.push(at);
                }
            }
            b"nosave_low_regs" | b"trap_exit" | b"sp_switch" => self.for_target.push(at),
            b"signal"
            | b"resbank"
            | b"function_vector"
            | b"no_caller_saved_registers"
            | b"split-stack"
            | b"probe-stack"
            | b"zero-call-used-regs"
            | b"fentry-call"
            | b"instrument-function-entry"
            | b"instrument-function-entry-inlined"
            | b"instrument-function-exit"
            | b"instrument-function-exit-inlined"
            | b"patchable-function-entry"
            | b"patchable-function-prefix" => self.refused_at = Some(at),
            _ => {}
        }
    }

    /// Notes the next word, if it is an attribute.
    #[rustfmt::skip]
    fn add_keyword(&mut self, input: &Lexer<'_>) -> bool {
        match input.word() {
            b"optsize" | b"minsize" => self.own |= FunctionAttributes::SMALL,
            b"noinline" => self.own |= FunctionAttributes::NO_INLINE,
            b"alwaysinline" => self.own |= FunctionAttributes::ALWAYS_INLINE,
            b"returns_twice" => self.of_calls |= CallAttributes::RETURNS_TWICE,
            b"nobuiltin" => self.of_calls |= CallAttributes::NO_BUILTIN,
            b"cold" => {
                self.own |= FunctionAttributes::SMALL;
                self.of_calls |= CallAttributes::COLD;
            }
            b"naked" => self.own |= FunctionAttributes::NAKED,
            b"ssp" => self.own |= FunctionAttributes::PROTECT_STACK,
            b"sspstrong" => self.own |= FunctionAttributes::PROTECT_STACK_STRONG,
            b"sspreq" => self.own |= FunctionAttributes::PROTECT_STACK_ALL,
            b"memory" => self.ruled_out = !memory_effects(*input),
            b"safestack" | b"shadowcallstack"
            | b"alignstack" | b"speculative_load_hardening" | b"presplitcoroutine"
            | b"fn_ret_thunk_extern" | b"jumptable" => self.refused_at = Some(input.at()),
            b"allockind" | b"allocsize" | b"argmemonly" | b"builtin" | b"convergent"
            | b"disable_sanitizer_instrumentation" | b"hot" | b"inaccessiblemem_or_argmemonly"
            | b"inaccessiblememonly" | b"inlinehint" | b"mustprogress"
            | b"nocallback" | b"nocf_check" | b"nocreateundeforpoison" | b"nodivergencesource"
            | b"noduplicate" | b"nofree" | b"noimplicitfloat" | b"nomerge" | b"nonlazybind"
            | b"noprofile" | b"norecurse" | b"noredzone" | b"noreturn" | b"nosanitize_bounds"
            | b"nosanitize_coverage" | b"nosync" | b"nounwind" | b"null_pointer_is_valid"
            | b"optdebug" | b"optforfuzzing" | b"optnone" | b"readnone" | b"readonly"
            | b"sanitize_address" | b"sanitize_memory" | b"sanitize_thread" | b"skipprofile"
            | b"speculatable" | b"strictfp" | b"uwtable" | b"vscale_range" | b"willreturn"
            | b"writeonly" | b"denormal_fpenv" | b"nooutline" | b"flatten" => {}
            _ => return false,
        }
        true
    }
}

/// What `memory(…)` allows.
fn memory_effects(mut input: Lexer<'_>) -> Effects {
    let mut effects = Effects::empty();
    input.take_word();
    while input.eat(b'(') || input.eat(b',') || input.eat(b':') {
        match input.take_word() {
            b"none" | b"argmem" => {}
            b"read" => effects |= Effects::READS,
            _ => return Effects::all(),
        }
    }
    effects
}

/// What the attributes of a parameter, an argument or a result amount to.
#[derive(Clone, Copy)]
pub(crate) struct ParamTraits {
    pub(crate) passing: Passing,
    /// The alignment of what a pointer points to.
    pub(crate) align: Option<Align>,
    /// Its own alignment, if it is passed on the stack.
    pub(crate) stack_align: Option<Align>,
    /// What it points to, for assembly and intrinsics.
    pub(crate) element: Ty,
}

/// Reads attributes of a parameter for as long as they come.
pub(crate) fn param_traits<'a>(
    input: &mut Lexer<'a>,
    types: &mut Types<'a>,
) -> Result<ParamTraits> {
    let mut traits =
        ParamTraits { passing: Passing::Plain, align: None, stack_align: None, element: Ty::Void };
    let mut in_memory: Option<(&[u8], Ty, usize)> = None;
    let (mut is_returned_in_memory, mut scalar) = (None, None);
    loop {
        let start = *input;
        if input.eat_word("noundef") {
            continue;
        }
        if input.peek() == b'"' {
            match string_attribute(input)? {
                Some((_, b"tombolo-return", how)) => is_returned_in_memory = Some(how == b"memory"),
                Some((_, b"tombolo-scalar", name)) => scalar = Some(name),
                Some(_) => {}
                None => break,
            }
            continue;
        }
        if !input.peek().is_ascii_lowercase() {
            break;
        }
        match input.take_word() {
            b"signext" => traits.passing = Passing::SignExtended,
            b"zeroext" => traits.passing = Passing::ZeroExtended,
            b"align" => traits.align = Some(input.promised_alignment()?),
            word @ (b"byval" | b"sret") => {
                input.expect(b'(')?;
                in_memory = Some((word, types.read(input)?, start.at()));
                input.expect(b')')?;
            }
            b"alignstack" => {
                input.expect(b'(')?;
                traits.stack_align = Some(input.alignment()?);
                input.expect(b')')?;
            }
            b"elementtype" => {
                input.expect(b'(')?;
                traits.element = types.read(input)?;
                input.expect(b')')?;
            }
            b"inreg" | b"nest" | b"inalloca" | b"preallocated" | b"byref" | b"swiftself"
            | b"swiftasync" | b"swifterror" => {
                return unsupported(
                    start.at(),
                    format_args!("the attribute `{}`", start.spelling()),
                );
            }
            word if is_promise(word) => {
                if input.peek() == b'(' {
                    input.skip()?;
                }
            }
            _ => {
                *input = start;
                break;
            }
        }
    }
    if let Some((word, ty, at)) = in_memory {
        let aggregate = types.aggregate(ty, traits.align, at)?;
        let aggregate = match scalar {
            Some(b"float") => aggregate.of_floats(Type::F32),
            Some(b"double") => aggregate.of_floats(Type::F64),
            Some(b"complex-float") => aggregate.of_floats(Type::F32).complex(),
            Some(b"complex-double") => aggregate.of_floats(Type::F64).complex(),
            Some(_) => aggregate,
            None if types.are_lowered => aggregate,
            None => types.only_floats(ty).into_iter().fold(aggregate, Aggregate::of_floats),
        };
        // rustc writes arrays of bytes, also where ARM only stands in for SuperH.
        if types.are_lowered && !matches!(types.shape(ty), Some(Shape::Array(..))) {
            is_returned_in_memory = Some(true);
        }
        traits.passing = if word == b"byval" {
            Passing::ByValue(aggregate)
        } else if is_returned_in_memory.unwrap_or_else(|| types.is_irregular(ty)) {
            Passing::ResultPlace(aggregate.irregular())
        } else {
            Passing::ResultPlace(aggregate)
        };
    }
    Ok(traits)
}

#[rustfmt::skip]
fn is_promise(word: &[u8]) -> bool {
    matches!(
        word,
        b"allocalign" | b"allocptr" | b"captures" | b"dead_on_return" | b"dead_on_unwind"
        | b"dereferenceable" | b"dereferenceable_or_null" | b"immarg"
        | b"initializes" | b"noalias" | b"nocapture" | b"noext" | b"nofpclass" | b"nofree"
        | b"nonnull" | b"noundef" | b"range" | b"readnone" | b"readonly" | b"returned"
        | b"writable" | b"writeonly"
    )
}

/// Reads a calling convention, if one comes next, and gives its name unless it becomes C's.
pub(crate) fn calling_convention(input: &mut Lexer<'_>) -> Result<Option<&'static str>> {
    let name = match input.word() {
        b"ccc" | b"fastcc" | b"coldcc" => None,
        // Tombolo's C front end chose this number.
        b"cc1000" => Some("renesas"),
        b"arm_aapcscc" => Some("aapcs"),
        b"arm_aapcs_vfpcc" => Some("aapcs-vfp"),
        b"aarch64_vector_pcs" => Some("aarch64_vector_pcs"),
        [b'c', b'c', ..] | [.., b'c', b'c'] => {
            let name = input.spelling();
            return unsupported(input.at(), format_args!("the calling convention `{name}`"));
        }
        _ => return Ok(None),
    };
    input.take_word();
    Ok(name)
}
