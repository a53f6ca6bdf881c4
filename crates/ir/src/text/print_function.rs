//! Prints a function, valid or not. A type is spelled out wherever the parser could not infer it.

use std::fmt::{self, Display, Formatter, from_fn};

use bitflags::Flags;
use rustc_apfloat::Float;
use rustc_apfloat::ieee::{Half, Quad};

use super::print_module::{global, name, offset, properties, quoted};
use super::words::{
    ASM_ROLES, ATOMIC_OPS, BUFFERS, CALL_ATTRIBUTES, EFFECTS, FLOAT_CONDITIONS,
    FUNCTION_ATTRIBUTES, HINTS, INT_CONDITIONS, ORDERINGS, REDUCTIONS, Words, access_mut,
    carries_string, op_name, spelling,
};
use crate::debug::{Binding, Home};
use crate::typing::{Role, infer_results, role};
use crate::{
    Aggregate, Asm, AsmRole, Block, Buffer, Constraint, Def, Edge, Function, Inst, Op, Param,
    Passing, Signature, SlotKind, Symbols, Type, Value,
};

impl Function {
    /// The function in the [text form](crate::text), with the names of these symbols.
    pub fn display<'a>(&'a self, symbols: &'a Symbols) -> impl Display + 'a {
        from_fn(move |f| Printer::new(self, symbols, f.alternate()).function(f))
    }
}

/// The [text form](crate::text), with numbers in place of the symbols' names.
impl Display for Function {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.display(&Symbols::default()).fmt(f)
    }
}

struct Printer<'a> {
    function: &'a Function,
    symbols: &'a Symbols,
    keeps_ids: bool,
    /// For each value that is defined, how many are defined before it in the text.
    ranks: Vec<Option<usize>>,
    /// How many values the text has defined so far.
    defined: usize,
}

impl<'a> Printer<'a> {
    fn new(function: &'a Function, symbols: &'a Symbols, keeps_ids: bool) -> Self {
        let mut ranks = vec![None; function.value_count()];
        let values = function.blocks().flat_map(|block| {
            let results = function.insts(block).iter().flat_map(|&inst| function.results(inst));
            function.params(block).iter().copied().chain(results)
        });
        for (rank, value) in values.enumerate() {
            ranks[value.index()] = Some(rank);
        }
        Self { function, symbols, keeps_ids, ranks, defined: 0 }
    }

    fn function(&mut self, f: &mut Formatter<'_>) -> fmt::Result {
        let function = self.function;
        self.head(f)?;
        for (slot, data) in function.slots() {
            write!(f, "    {slot} = slot {}, align {}", data.size, data.align.bytes())?;
            match data.kind {
                SlotKind::Local => Ok(()),
                SlotKind::Shared(group) => write!(f, ", shared {group}"),
                SlotKind::Incoming => f.write_str(", incoming"),
                SlotKind::Outgoing => f.write_str(", outgoing"),
            }?;
            match data.buffer {
                Buffer::None => writeln!(f),
                buffer => writeln!(f, ", {}", spelling(BUFFERS, buffer)),
            }?;
        }
        function.bindings().iter().try_for_each(|binding| self.binding(f, binding))?;
        let mut location = None;
        for block in function.blocks() {
            if block != function.entry() {
                let params = function.params(block).iter().map(|&param| self.param(param));
                writeln!(f, "{block}{}:", in_brackets_if_any(params))?;
            }
            self.defined += function.params(block).len();
            for &inst in function.insts(block) {
                let own = function.position(inst).location();
                if std::mem::replace(&mut location, own) != own {
                    writeln!(f, "    at {}", own.map_or("none".into(), |it| it.to_string()))?;
                }
                self.instruction(f, block, inst)?;
                writeln!(f)?;
                self.defined += function.results(inst).len();
            }
        }
        writeln!(f, "}}")
    }

    fn binding(&self, f: &mut Formatter<'_>, binding: &Binding) -> fmt::Result {
        write!(f, "    home {} ", binding.variable)?;
        match binding.home {
            Home::Slot(slot, by) => write!(f, "in {slot}{}", offset(by.into())),
            Home::BehindSlot(slot, by) => write!(f, "behind {slot}{}", offset(by.into())),
            Home::BehindParam(index) => {
                let param = self.function.params(self.function.entry()).get(index as usize);
                write!(f, "behind {}", with_commas(param.into_iter().map(|&it| self.local(it))))
            }
        }?;
        binding.inlined_at.iter().try_for_each(|call| write!(f, " inlined {call}"))?;
        writeln!(f)
    }

    fn head(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (function, signature) = (self.function, self.function.signature());
        write!(f, "func {}", name(self.symbols, function.symbol()))?;
        let params = function.params(function.entry()).iter().map(|&param| self.param(param));
        print_signature(f, signature, params)?;
        if let Some(data) = self.symbols.get(function.symbol()) {
            write!(f, "{}", properties(data))?;
        }
        write!(f, "{}", flags(FUNCTION_ATTRIBUTES, function.attributes()))?;
        for (key, value) in function.target_attributes() {
            write!(f, " target {}", quoted(key))?;
            if !value.is_empty() {
                write!(f, " = {}", quoted(value))?;
            }
        }
        if let Some(limit) = function.stack_limit() {
            let load = if limit.is_stored { "load " } else { "" };
            write!(f, " stack_limit({load}{}, {})", name(self.symbols, limit.symbol), limit.code)?;
        }
        function.debug_entry().iter().try_for_each(|entry| write!(f, " debug {entry}"))?;
        writeln!(f, " {{")
    }

    fn instruction(&self, f: &mut Formatter<'_>, block: Block, inst: Inst) -> fmt::Result {
        let (function, mut op) = (self.function, self.function.op(inst));
        let args = function.args(inst);
        f.write_str("    ")?;
        if function.results(inst).len() > 0 {
            write!(f, "{} = ", with_commas(function.results(inst).map(|it| self.local(it))))?;
        }
        f.write_str(op_name(op))?;
        let hints = flags(HINTS, function.hints(inst));
        if let (Some(sig), [callee, args @ ..]) = (op.signature(), args)
            && sig.index() < function.sig_count()
        {
            write!(f, "{hints} {}", self.operand(*callee, Some(Type::PTR)))?;
            let args = args.iter().map(|&arg| self.operand(arg, None));
            return print_signature(f, function.sig(sig), args);
        }

        let arg_types: Vec<_> = args.iter().filter_map(|&arg| self.ty(arg)).collect();
        let types = function.results(inst).map(|result| function.ty(result));
        if !infer_results(op, &arg_types).is_some_and(|inferred| types.clone().eq(inferred)) {
            types.into_iter().try_for_each(|ty| write!(f, ".{ty}"))?;
        }
        print_modifiers(f, op)?;
        if let Op::ThreadLocal(symbol) = op {
            write!(f, " {}", name(self.symbols, symbol))?;
        }
        write!(f, "{hints}")?;
        if carries_string(op) {
            return self.named(f, op, args);
        }
        self.operands(f, op, args)?;
        match op {
            Op::SExtLow(bits) => write!(f, ", bits {bits}")?,
            Op::LoadSigned(_, bytes) | Op::LoadUnsigned(_, bytes) | Op::StoreLow(_, bytes) => {
                write!(f, ", bytes {bytes}")?
            }
            Op::Prefetch(prefetch) => write!(f, ", locality {}", prefetch.locality)?,
            Op::Alloca(align) => write!(f, ", align {}", align.bytes())?,
            Op::VaArgAggregate(kind) => write!(f, ", of{}", aggregate(kind))?,
            _ => {}
        }
        if let Some(access) = access_mut(&mut op) {
            write!(f, ", align {}", access.align().bytes())?;
        }
        if inst == function.terminator(block) {
            for (index, edge) in function.edges(block).iter().enumerate() {
                f.write_str(if index > 0 || !args.is_empty() { "," } else { "" })?;
                self.edge(f, edge, arg_types.first().copied())?;
            }
        }
        Ok(())
    }

    /// Prints the rest of an instruction that carries a string.
    fn named(&self, f: &mut Formatter<'_>, op: Op, args: &[Value]) -> fmt::Result {
        let name = match op {
            Op::Asm(id, _) if let Some(asm) = self.function.try_asm(id) => {
                return self.assembly(f, asm, args);
            }
            Op::Intrinsic(id, effects) => {
                write!(f, "{}", flags(EFFECTS, effects))?;
                self.function.try_name(id)
            }
            Op::ReadRegister(id) | Op::WriteRegister(id) => self.function.try_name(id),
            _ => None,
        };
        let args = args.iter().map(|&arg| self.operand(arg, None));
        write!(f, " {}{}", quoted(name.unwrap_or("")), in_brackets_if_any(args))
    }

    fn assembly(&self, f: &mut Formatter<'_>, asm: &Asm, args: &[Value]) -> fmt::Result {
        let volatile = if asm.is_volatile() { " volatile" } else { "" };
        write!(f, "{volatile} {}", quoted(asm.template()))?;
        let mut args = args.iter();
        for operand in asm.operands() {
            let word = || spelling(ASM_ROLES, operand.role);
            match (operand.role, &operand.constraint) {
                (AsmRole::Tied(output), _) => write!(f, ", tied {output}"),
                (_, Constraint::Letters(it)) => write!(f, ", {} {}", word(), quoted(&**it)),
                (_, Constraint::Register(it)) => {
                    write!(f, ", {} register {}", word(), quoted(&**it))
                }
            }?;
            if !operand.role.is_result()
                && let Some(&arg) = args.next()
            {
                write!(f, " {}", self.operand(arg, None))?;
            }
        }
        asm.clobbers().try_for_each(|name| write!(f, ", clobber {}", quoted(name)))
    }

    fn operands(&self, f: &mut Formatter<'_>, op: Op, args: &[Value]) -> fmt::Result {
        // The parser takes the shared type from the first operand that shows one.
        let mut shared = (0..args.len()).filter(|&index| role(op, index) == Role::Shared);
        let first = shared.clone().next();
        let shared_type = first.and_then(|index| self.ty(args[index]));
        let shows_type =
            |&index: &usize| self.is_behind(args[index]) || self.ty(args[index]) != shared_type;
        let is_shown = shared.find(shows_type).is_some_and(|it| self.ty(args[it]) == shared_type);
        for (index, &arg) in args.iter().enumerate() {
            let returned = self.function.signature().results().get(index);
            let context = match role(op, index) {
                Role::Shared => shared_type.filter(|_| is_shown || Some(index) != first),
                Role::Usually(ty) => Some(ty),
                Role::Free => returned.filter(|_| op == Op::Return).map(|param| param.ty()),
            };
            write!(f, "{} {}", if index > 0 { "," } else { "" }, self.operand(arg, context))?;
        }
        Ok(())
    }

    fn edge(&self, f: &mut Formatter<'_>, edge: &Edge, chooser: Option<Type>) -> fmt::Result {
        match edge.case() {
            Some(case) => write!(f, "\n        case {}: ", self.operand(case, chooser))?,
            None => f.write_str(" ")?,
        }
        let exists = edge.target.index() < self.function.blocks().len();
        let params = if exists { self.function.params(edge.target) } else { &[] };
        let args = edge.args().iter().enumerate().map(|(index, &arg)| {
            self.operand(arg, params.get(index).and_then(|&param| self.ty(param)))
        });
        write!(f, "{}{}", edge.target, in_brackets_if_any(args))?;
        if edge.weight != 0 {
            write!(f, " weight {}", edge.weight)?;
        }
        Ok(())
    }

    fn ty(&self, value: Value) -> Option<Type> {
        (value.index() < self.ranks.len()).then(|| self.function.ty(value))
    }

    fn rank(&self, value: Value) -> Option<usize> {
        *self.ranks.get(value.index())?
    }

    /// Whether the text so far has defined this value.
    fn is_behind(&self, value: Value) -> bool {
        self.rank(value).is_some_and(|rank| rank < self.defined)
    }

    fn local(&self, value: Value) -> impl Display {
        from_fn(move |f| match self.rank(value) {
            Some(rank) if !self.keeps_ids => write!(f, "v{rank}"),
            Some(_) => write!(f, "{value}"),
            None => write!(f, "%missing.{value}"),
        })
    }

    fn param(&self, param: Value) -> impl Display {
        from_fn(move |f| write!(f, "{}: {}", self.local(param), self.function.ty(param)))
    }

    /// An operand, where the parser would take one without a type to be of type `context`.
    fn operand(&self, value: Value, context: Option<Type>) -> impl Display {
        from_fn(move |f| {
            let Some(ty) = self.ty(value) else { return self.local(value).fmt(f) };
            let def = self.function.def(value);
            let is_address = matches!(def, Def::Symbol(..) | Def::Slot(..) | Def::Routine(_));
            if !self.is_behind(value) && context.or(is_address.then_some(Type::PTR)) != Some(ty) {
                write!(f, "{ty} ")?;
            }
            match def {
                Def::Result(_) | Def::Param(_) => self.local(value).fmt(f),
                Def::Number(bits) => print_number(f, ty, bits),
                Def::Wide(id) => print_wide(f, ty, self.function.wide(id)),
                Def::Vector(id) => {
                    let lanes = self.function.try_vector(id);
                    let mut texts = lanes.iter().map(|&it| self.operand(it, Some(ty.lane())));
                    match lanes.windows(2).all(|pair| pair[0] == pair[1]) {
                        true if let Some(text) = texts.next() => text.fmt(f),
                        _ => write!(f, "<{}>", with_commas(texts)),
                    }
                }
                Def::Symbol(to, by) => write!(f, "{}{}", name(self.symbols, to), offset(by.into())),
                Def::Slot(slot, by) => write!(f, "{slot}{}", offset(by.into())),
                Def::Routine(id) => {
                    write!(f, "routine {}", global(self.function.try_routine(id).unwrap_or("")))
                }
                Def::Undefined => f.write_str("undefined"),
            }
        })
    }
}

fn print_modifiers(f: &mut Formatter<'_>, mut op: Op) -> fmt::Result {
    match op {
        Op::ICmp(test) | Op::WideCmp(test) => write!(f, " {}", spelling(INT_CONDITIONS, test))?,
        Op::FCmp(test) => write!(f, " {}", spelling(FLOAT_CONDITIONS, test))?,
        Op::Atomic(kind, _) => write!(f, " {}", spelling(ATOMIC_OPS, kind))?,
        Op::Fence(ordering) => write!(f, " {}", spelling(ORDERINGS, ordering))?,
        Op::Reduce(kind) => write!(f, " {}", spelling(REDUCTIONS, kind))?,
        Op::TrapWith(code) => write!(f, " {code}")?,
        Op::Prefetch(prefetch) => {
            f.write_str(if prefetch.is_write { " write" } else { "" })?;
            f.write_str(if prefetch.is_code { " code" } else { "" })?;
        }
        _ => {}
    }
    let Some(access) = access_mut(&mut op) else { return Ok(()) };
    f.write_str(if access.is_volatile() { " volatile" } else { "" })?;
    access.ordering().map_or(Ok(()), |ordering| write!(f, " {}", spelling(ORDERINGS, ordering)))
}

fn print_number(f: &mut Formatter<'_>, ty: Type, bits: i64) -> fmt::Result {
    let (single, double) = (f32::from_bits(bits as u32), f64::from_bits(bits as u64));
    match ty {
        Type::I1 => write!(f, "{}", bits != 0),
        Type::PTR if bits == 0 => f.write_str("null"),
        Type::F16 => print_soft_float(f, Half::from_bits((bits as u16).into())),
        Type::F32 if single.is_nan() => write!(f, "{:#x}", bits as u32),
        Type::F32 => write!(f, "{single:?}"),
        Type::F64 if double.is_nan() => write!(f, "{bits:#x}"),
        Type::F64 => write!(f, "{double:?}"),
        Type::F128 => print_soft_float(f, Quad::from_bits(bits as u128)),
        _ => write!(f, "{bits}"),
    }
}

fn print_soft_float(f: &mut Formatter<'_>, number: impl Float) -> fmt::Result {
    if number.is_finite() { write!(f, "{number}") } else { write!(f, "{:#x}", number.to_bits()) }
}

fn print_wide(f: &mut Formatter<'_>, ty: Type, limbs: &[u64]) -> fmt::Result {
    if let (Type::F128, &[low, high]) = (ty, limbs) {
        return print_soft_float(f, Quad::from_bits(u128::from(high) << 64 | u128::from(low)));
    }
    let unused = 64 * limbs.len() as u32 - ty.bits();
    let (top, rest) = limbs.split_last().expect("a wide number has limbs");
    write!(f, "{:#x}", top << unused >> unused)?;
    rest.iter().rev().try_for_each(|limb| write!(f, "{limb:016x}"))
}

/// Prints a signature around its parameters or arguments.
fn print_signature(
    f: &mut Formatter<'_>,
    signature: &Signature,
    values: impl Iterator<Item = impl Display>,
) -> fmt::Result {
    let mut parts = Vec::new();
    for (index, value) in values.enumerate() {
        let passing = signature.params().get(index).map_or(Passing::Plain, |it| it.passing());
        parts.push(format!("{value}{}", how_passed(passing)));
    }
    if let Some(named) = signature.named_params() {
        parts.insert(named.min(parts.len()), "...".into());
    }
    write!(f, "({})", parts.join(", "))?;
    if !signature.results().is_empty() {
        let result = |result: &Param| format!("{}{}", result.ty(), how_passed(result.passing()));
        write!(f, " -> {}", with_commas(signature.results().iter().map(result)))?;
    }
    write!(f, "{}", flags(CALL_ATTRIBUTES, signature.attributes()))?;
    signature.convention().iter().try_for_each(|name| write!(f, " convention {}", quoted(name)))
}

fn how_passed(passing: Passing) -> impl Display {
    from_fn(move |f| match passing {
        Passing::Plain => Ok(()),
        Passing::SignExtended => f.write_str(" signext"),
        Passing::ZeroExtended => f.write_str(" zeroext"),
        Passing::Joined => f.write_str(" joined"),
        Passing::ByValue(kind) => write!(f, " by_value{}", aggregate(kind)),
        Passing::ResultPlace(kind) => write!(f, " result_place{}", aggregate(kind)),
    })
}

fn aggregate(aggregate: Aggregate) -> impl Display {
    from_fn(move |f| {
        write!(f, "({}, align {}", aggregate.size(), aggregate.align().bytes())?;
        if let Some(element) = aggregate.float_element() {
            write!(f, ", floats {element}")?;
        }
        f.write_str(if aggregate.is_complex() { ", complex" } else { "" })?;
        f.write_str(if aggregate.is_irregular() { ", irregular)" } else { ")" })
    })
}

pub(super) fn flags<T: Flags + Copy>(words: Words<T>, set: T) -> impl Display {
    from_fn(move |f| {
        words.iter().filter(|it| set.contains(it.1)).try_for_each(|it| write!(f, " {}", it.0))
    })
}

pub(super) fn with_commas(items: impl Iterator<Item = impl Display>) -> String {
    items.map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

fn in_brackets_if_any(items: impl ExactSizeIterator<Item = impl Display>) -> String {
    if items.len() == 0 { String::new() } else { format!("({})", with_commas(items)) }
}
