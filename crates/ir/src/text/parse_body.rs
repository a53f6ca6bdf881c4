//! Reads the blocks of a function, in one pass.
//!
//! Edges, and operands that name a later value, wait until the closing brace.

use rustc_hash::FxHashMap;

use super::parse_named::parse_named;
use super::parse_operand::{Form, Operand, literal_limbs, vector_literal};
use super::scanner::Scanner;
use super::words::{
    ATOMIC_OPS, BUFFERS, FLOAT_CONDITIONS, HINTS, INT_CONDITIONS, ORDERINGS, REDUCTIONS,
    access_mut, carries_string, operations, type_named,
};
use super::{Result, fail};
use crate::debug::{Binding, Home, LocationId};
use crate::typing::{Role, Types, infer_results, role, usual_align};
use crate::{
    Block, Def, Edge, Function, Hints, Inst, Module, Op, Ordering, Param, Position, Signature,
    SlotData, SlotKind, Type, Value,
};

/// A name, after the offset at which it stands.
type Name<'a> = (usize, &'a str);

/// Reads up to and including the closing brace.
pub(super) fn parse_body<'a>(
    scanner: &mut Scanner<'a>,
    module: &mut Module,
    function: &mut Function,
    params: &[Name<'a>],
) -> Result<()> {
    let mut body = Body {
        scanner: *scanner,
        module,
        block: function.entry(),
        function,
        values: FxHashMap::default(),
        blocks: FxHashMap::default(),
        forward: Vec::new(),
        edges: Vec::new(),
        location: None,
    };
    for (index, &name) in params.iter().enumerate() {
        body.define(name, body.function.params(body.block)[index])?;
    }
    while !body.scanner.eat("}") {
        body.line()?;
        body.scanner.end_line()?;
    }
    *scanner = body.scanner;
    body.finish()
}

struct Body<'a, 'm> {
    scanner: Scanner<'a>,
    module: &'m mut Module,
    function: &'m mut Function,
    block: Block,
    values: FxHashMap<&'a str, Value>,
    blocks: FxHashMap<&'a str, Block>,
    /// Operands that name a value before its definition.
    forward: Vec<(Inst, usize, Operand<'a>)>,
    /// The edges of each terminator.
    edges: Vec<(Inst, Vec<WrittenEdge<'a>>)>,
    location: Option<LocationId>,
}

struct WrittenEdge<'a> {
    case: Option<Operand<'a>>,
    target: Name<'a>,
    args: Vec<Operand<'a>>,
    weight: u32,
}

impl<'a> Body<'a, '_> {
    fn define(&mut self, (at, name): Name<'a>, value: Value) -> Result<()> {
        match self.values.insert(name, value) {
            Some(_) => fail(at, format!("{name} is already defined")),
            None => Ok(()),
        }
    }

    fn line(&mut self) -> Result<()> {
        let start = self.scanner.at;
        let mut names = Vec::from_iter(self.scanner.eat_local().map(|name| (start, name)));
        if !names.is_empty() {
            while self.scanner.eat(",") {
                names.push((self.scanner.at, self.scanner.local()?));
            }
            self.scanner.expect("=")?;
        }
        let word = (self.scanner.at, self.scanner.take_word("an instruction, a block or `}`")?);
        match names[..] {
            [] if self.scanner.rest().starts_with([':', '(']) => self.block_head(word),
            [] if word.1 == "at" => {
                let is_known = !self.scanner.eat_word("none");
                self.location = is_known.then(|| self.scanner.id("loc")).transpose()?;
                Ok(())
            }
            [] if word.1 == "home" => self.binding(),
            [name] if word.1 == "slot" => self.slot(name),
            _ => self.instruction(start, &names, word),
        }
    }

    fn block_head(&mut self, (at, name): Name<'a>) -> Result<()> {
        let names_the_entry = self.function.inst_count() == 0 && self.blocks.is_empty();
        if !names_the_entry {
            self.block = self.function.add_block();
        }
        if self.blocks.insert(name, self.block).is_some() {
            return fail(at, format!("there is already a block named {name}"));
        }
        if self.scanner.eat("(") {
            if names_the_entry {
                return fail(at, "the first block has the function's parameters and no others");
            }
            let mut params = Vec::new();
            self.scanner.list(")", |scanner| {
                let name = (scanner.at, scanner.local()?);
                scanner.expect(":")?;
                params.push((name, scanner.ty()?));
                Ok(())
            })?;
            for (name, ty) in params {
                let param = self.function.add_param(self.block, ty);
                self.define(name, param)?;
            }
        }
        self.scanner.expect(":")
    }

    fn slot(&mut self, name: Name<'a>) -> Result<()> {
        let scanner = &mut self.scanner;
        let size = scanner.number()?;
        let align =
            if scanner.eat_option("align") { scanner.align()? } else { usual_align(Type::PTR) };
        let mut slot = SlotData::new(size, align);
        if scanner.eat_option("shared") {
            slot.kind = SlotKind::Shared(scanner.number()?);
        } else if scanner.eat_option("incoming") {
            slot.kind = SlotKind::Incoming;
        } else if scanner.eat_option("outgoing") {
            slot.kind = SlotKind::Outgoing;
        }
        if scanner.eat(",") {
            slot.buffer = scanner.keyword(BUFFERS)?;
        }
        let slot = self.function.add_slot(slot);
        let address = self.function.slot_address(slot, 0);
        self.define(name, address)
    }

    /// Reads `node1 in slot0+4` or `node1 behind v0 inlined loc2`.
    fn binding(&mut self) -> Result<()> {
        let variable = self.scanner.id("node")?;
        let is_behind = self.scanner.keyword(&[("in", false), ("behind", true)])?;
        let operand = self.scanner.operand(self.module)?;
        let place = self.resolve_finally(&operand, None)?;
        let param = self.function.params(self.function.entry()).iter().position(|&it| it == place);
        let home = match (self.function.def(place), param, is_behind) {
            (Def::Slot(slot, offset), _, false) => Home::Slot(slot, offset),
            (Def::Slot(slot, offset), _, true) => Home::BehindSlot(slot, offset),
            (_, Some(index), true) => Home::BehindParam(index as u32),
            _ => return fail(operand.at, "a home is in or behind a slot, or behind a parameter"),
        };
        let inlined_at = self.scanner.eat_word("inlined").then(|| self.scanner.id("loc"));
        let binding = Binding { variable, home, inlined_at: inlined_at.transpose()? };
        self.function.bindings_mut().push(binding);
        Ok(())
    }

    fn instruction(
        &mut self,
        start: usize,
        names: &[Name<'a>],
        (at, word): Name<'a>,
    ) -> Result<()> {
        let mut parts = word.split('.');
        let name = parts.next().unwrap_or(word);
        let Some((_, mut op)) = operations().find(|entry| entry.0 == name) else {
            return fail(at, format!("there is no operation `{name}`"));
        };
        let Some(mut types) = parts.map(type_named).collect::<Option<Types>>() else {
            return fail(at, format!("expected a type after each dot of `{word}`"));
        };
        let hints = self.modifiers(&mut op)?;

        let (operands, args);
        if let Op::Call(sig) | Op::TailCall(sig) = &mut op {
            if !types.is_empty() {
                return fail(at, "a call gives its result types after `->`");
            }
            let signature;
            (operands, args, signature) = self.call()?;
            types = signature.results().iter().map(|result| result.ty()).collect();
            *sig = self.function.add_sig(signature);
            types.retain(|_| !op.is_terminator());
        } else {
            operands = match carries_string(op) {
                true => parse_named(&mut self.scanner, self.module, self.function, &mut op)?,
                false => self.operands(op)?,
            };
            args = self.resolve_all(op, &operands, types.first().copied())?;
            let arg_types: Vec<_> = args.iter().map(|&arg| self.function.ty(arg)).collect();
            if types.is_empty() {
                let missing = || fail(at, format!("the result needs a type, as in `{name}.i32`"));
                types = infer_results(op, &arg_types).map_or_else(missing, Ok)?;
            }
            self.options(&mut op, arg_types.get(1).or(types.first()).copied())?;
        }
        if types.len() > usize::from(u16::MAX) || !names.is_empty() && names.len() != types.len() {
            let (count, named) = (types.len(), names.len());
            return fail(start, format!("this `{name}` has {count} results, for {named} names"));
        }

        let inst = self.function.append(self.block, op, &args, &types);
        self.function.set_hints(inst, hints);
        self.function.set_position(inst, Position::at(start).with_location(self.location));
        for (index, operand) in operands.into_iter().enumerate() {
            if matches!(operand.form, Form::Local(name, _) if !self.values.contains_key(name)) {
                self.forward.push((inst, index, operand));
            }
        }
        for (&name, result) in names.iter().zip(self.function.results(inst)) {
            self.define(name, result)?;
        }
        if op.is_terminator() {
            let mut edges = Vec::new();
            while (op == Op::Jump && edges.is_empty()) || self.scanner.eat(",") {
                edges.push(self.edge()?);
            }
            self.edges.push((inst, edges));
        }
        Ok(())
    }

    /// Reads the keywords between an operation's name and its operands.
    fn modifiers(&mut self, op: &mut Op) -> Result<Hints> {
        let scanner = &mut self.scanner;
        match op {
            Op::ICmp(test) | Op::WideCmp(test) => *test = scanner.keyword(INT_CONDITIONS)?,
            Op::FCmp(test) => *test = scanner.keyword(FLOAT_CONDITIONS)?,
            Op::Atomic(kind, _) => *kind = scanner.keyword(ATOMIC_OPS)?,
            Op::Fence(ordering) => *ordering = scanner.keyword(ORDERINGS)?,
            Op::Reduce(kind) => *kind = scanner.keyword(REDUCTIONS)?,
            Op::TrapWith(code) => *code = scanner.number()?,
            Op::ThreadLocal(symbol) => *symbol = scanner.symbol(self.module)?,
            Op::Prefetch(prefetch) => {
                prefetch.is_write = scanner.eat_word("write");
                prefetch.is_code = scanner.eat_word("code");
            }
            _ => {}
        }
        let is_atomic = matches!(op, Op::Atomic(..) | Op::CompareExchange(_));
        if let Some(access) = access_mut(op) {
            if scanner.eat_word("volatile") {
                *access = access.volatile();
            }
            let implied = is_atomic.then_some(Ordering::Sequential);
            if let Some(ordering) = scanner.eat_keyword(ORDERINGS).or(implied) {
                *access = access.atomic(ordering);
            }
        }
        Ok(std::iter::from_fn(|| scanner.eat_keyword(HINTS)).collect())
    }

    fn operands(&mut self, op: Op) -> Result<Vec<Operand<'a>>> {
        let mut operands = Vec::new();
        if op == Op::Jump || self.scanner.at_line_end() {
            return Ok(operands);
        }
        loop {
            operands.push(self.scanner.operand(self.module)?);
            let mut ahead = self.scanner;
            if (op.is_terminator() && op != Op::Return)
                || !ahead.eat(",")
                || matches!(ahead.word(), "align" | "bits" | "bytes" | "of" | "locality")
            {
                return Ok(operands);
            }
            self.scanner = ahead;
        }
    }

    /// Reads what follows the operands. `accessed` is the type that a load or a store moves.
    fn options(&mut self, op: &mut Op, accessed: Option<Type>) -> Result<()> {
        let scanner = &mut self.scanner;
        let mut require = |word| match scanner.eat_option(word) {
            true => Ok(()),
            false => scanner.expected(&format!("`, {word}`")),
        };
        let mut accessed = accessed;
        match op {
            Op::SExtLow(bits) => *bits = require("bits").and_then(|()| scanner.number())?,
            Op::LoadSigned(_, bytes) | Op::LoadUnsigned(_, bytes) | Op::StoreLow(_, bytes) => {
                *bytes = require("bytes").and_then(|()| scanner.number())?;
                accessed = Type::int(8 * u32::from(*bytes));
            }
            Op::VaArgAggregate(kind) => *kind = require("of").and_then(|()| scanner.aggregate())?,
            Op::Prefetch(prefetch) => {
                prefetch.locality = require("locality").and_then(|()| scanner.number())?;
            }
            Op::MemCopy(_) | Op::MemMove(_) | Op::MemSet(_) => accessed = None,
            _ => {}
        }
        let mut read_align = || match scanner.eat_option("align") {
            true => scanner.align(),
            false => Ok(accessed.map(usual_align).unwrap_or_default()),
        };
        if let Op::Alloca(align) = op {
            *align = read_align()?;
        } else if let Some(access) = access_mut(op) {
            *access = access.with_align(read_align()?);
        }
        Ok(())
    }

    fn call(&mut self) -> Result<(Vec<Operand<'a>>, Vec<Value>, Signature)> {
        let mut operands = vec![self.scanner.operand(self.module)?];
        let (mut passings, mut named) = (Vec::new(), None);
        self.scanner.expect("(")?;
        self.scanner.list(")", |scanner| {
            if named.is_none() && scanner.eat("...") {
                named = Some(passings.len());
            } else {
                operands.push(scanner.operand(self.module)?);
                passings.push(scanner.passing()?);
            }
            Ok(())
        })?;
        let mut args = vec![self.resolve(&operands[0], Some(Type::PTR))?];
        let mut params = Vec::new();
        for (operand, passing) in operands[1..].iter().zip(passings) {
            let arg = self.resolve(operand, None)?;
            params.push(Param::new(self.function.ty(arg), passing));
            args.push(arg);
        }
        let mut signature = Signature::new(params, self.scanner.results()?);
        while self.scanner.call_attribute(&mut signature)? {}
        Ok((operands, args, named.into_iter().fold(signature, Signature::variadic)))
    }

    fn edge(&mut self) -> Result<WrittenEdge<'a>> {
        let mut case = None;
        if self.scanner.eat_word("case") {
            case = Some(self.scanner.operand(self.module)?);
            self.scanner.expect(":")?;
        }
        let target = (self.scanner.at, self.scanner.take_word("the name of a block")?);
        let mut args = Vec::new();
        if self.scanner.eat("(") {
            self.scanner
                .list(")", |scanner| scanner.operand(self.module).map(|it| args.push(it)))?;
        }
        let weight = if self.scanner.eat_word("weight") { self.scanner.number()? } else { 0 };
        Ok(WrittenEdge { case, target, args, weight })
    }

    /// The type that an operand has whatever its context.
    fn own_type(&self, operand: &Operand<'a>) -> Option<Type> {
        let Form::Local(name, _) = operand.form else { return operand.ty };
        let value = self.values.get(name).filter(|_| !self.is_address(operand));
        operand.ty.or(value.map(|&value| self.function.ty(value)))
    }

    /// Whether an operand is a constant address, which is a pointer unless its context differs.
    fn is_address(&self, operand: &Operand<'a>) -> bool {
        match operand.form {
            Form::Local(name, _) => {
                self.values.get(name).is_some_and(|&it| self.function.def(it).is_constant())
            }
            Form::Symbol(..) | Form::Routine(_) => true,
            Form::Literal(_) | Form::Vector(_) | Form::Undefined => false,
        }
    }

    fn resolve_all(
        &mut self,
        op: Op,
        operands: &[Operand<'a>],
        result: Option<Type>,
    ) -> Result<Vec<Value>> {
        let shared = (0..operands.len()).filter(|&index| role(op, index) == Role::Shared);
        let shared = shared.map(|index| &operands[index]);
        let has_address = shared.clone().any(|it| self.is_address(it));
        let shown = shared.filter_map(|operand| self.own_type(operand)).next();
        let result =
            result.map(|ty| if matches!(op, Op::Vector | Op::Splat) { ty.lane() } else { ty });
        let shared = shown.or(result).or(has_address.then_some(Type::PTR));
        let mut args = Vec::new();
        for (index, operand) in operands.iter().enumerate() {
            let returned = self.function.signature().results().get(index);
            let context = match role(op, index) {
                Role::Shared => shared,
                Role::Usually(ty) => Some(ty),
                Role::Free => returned.filter(|_| op == Op::Return).map(|param| param.ty()),
            };
            args.push(self.resolve(operand, context)?);
        }
        Ok(args)
    }

    /// The value of an operand. One that is not yet defined gives a stand-in of its type.
    fn resolve(&mut self, operand: &Operand<'a>, context: Option<Type>) -> Result<Value> {
        let (at, function) = (operand.at, &mut *self.function);
        let ty = operand.ty.or(context);
        let address = match operand.form {
            Form::Symbol(symbol, offset) => Def::Symbol(symbol, offset),
            Form::Routine(ref name) => {
                let address = function.routine_address(name);
                function.def(address)
            }
            Form::Literal(text) => {
                let implied = match text {
                    "true" | "false" => Some(Type::I1),
                    _ => (text == "null").then_some(Type::PTR),
                };
                let Some(ty) = ty.or(implied) else {
                    return fail(at, format!("this needs a type, as in `i32 {text}`"));
                };
                return Ok(function.wide_number(ty, &literal_limbs(text, ty.lane(), at)?));
            }
            Form::Vector(ref lanes) => return vector_literal(function, lanes, ty, at),
            Form::Undefined => {
                let missing = || fail(at, "this needs a type, as in `i32 undefined`");
                return ty.map_or_else(missing, |ty| Ok(function.undefined(ty)));
            }
            Form::Local(name, offset) => {
                let Some(&value) = self.values.get(name) else {
                    let message =
                        format!("{name} is not defined above; if it is below, give its type");
                    return ty.map_or_else(|| fail(at, message), |ty| Ok(function.undefined(ty)));
                };
                match (function.def(value), function.ty(value)) {
                    (Def::Slot(slot, _), _) => Def::Slot(slot, offset),
                    _ if offset != 0 => return fail(at, format!("{name} is not a slot")),
                    (_, own) => match operand.ty.filter(|&written| written != own) {
                        Some(ty) => return fail(at, format!("{name} has type {own}, not {ty}")),
                        None => return Ok(value),
                    },
                }
            }
        };
        Ok(function.constant(ty.unwrap_or(Type::PTR), address))
    }

    /// As [`Self::resolve`], once every value has been read.
    fn resolve_finally(&mut self, operand: &Operand<'a>, context: Option<Type>) -> Result<Value> {
        match operand.form {
            Form::Local(name, _) if !self.values.contains_key(name) => {
                fail(operand.at, format!("{name} is not defined"))
            }
            _ => self.resolve(operand, context),
        }
    }

    fn finish(mut self) -> Result<()> {
        for (inst, index, mut operand) in std::mem::take(&mut self.forward) {
            operand.ty = Some(self.function.ty(self.function.args(inst)[index]));
            self.function.args_mut(inst)[index] = self.resolve_finally(&operand, None)?;
        }
        for (inst, written) in std::mem::take(&mut self.edges) {
            let chooser = self.function.args(inst).first().map(|&arg| self.function.ty(arg));
            let edges = written.iter().map(|edge| self.finish_edge(edge, chooser));
            let edges = edges.collect::<Result<Vec<_>>>()?;
            self.function.set_edges(self.function.block_of(inst), edges);
        }
        Ok(())
    }

    fn finish_edge(&mut self, written: &WrittenEdge<'a>, chooser: Option<Type>) -> Result<Edge> {
        let (at, name) = written.target;
        let Some(&target) = self.blocks.get(name) else {
            return fail(at, format!("there is no block named {name}"));
        };
        let case = written.case.as_ref().map(|case| self.resolve_finally(case, chooser));
        let mut edge = Edge::new(target, &[]).with_case(case.transpose()?);
        for (index, arg) in written.args.iter().enumerate() {
            let param = self.function.params(target).get(index);
            edge.push_arg(self.resolve_finally(arg, param.map(|&it| self.function.ty(it)))?);
        }
        Ok(edge.with_weight(written.weight))
    }
}
