//! The selection driver: walks a legal function backward, so that it meets every use of a value
//! before its definition, and handles what is the same on every target.

use tombolo_ir::{Block, CallAttributes, Def, Function, FunctionAttributes, Hints, Inst, Op, Sig};
use tombolo_mir::{self as mir, Constant, Marks, Operand, Properties, StackLimit, pseudo};
use tombolo_target::Reg;

use crate::assembly::check_reserved;
use crate::lower::Interfaces;
use crate::{Addressing, Context, Error, Legal, Selector};

/// Turns a legal function into machine IR in SSA form, with the same blocks and slots.
pub fn select(context: Context<'_>, legal: &Legal) -> Result<mir::Function, Error> {
    let Legal { function: ir, flow, uses, interfaces } = legal;
    let mut output = mir::Function::new(ir.symbol(), properties(context, ir));
    output.reserve(ir.blocks().len() * 5 / 4, ir.value_count() / 2);
    for block in ir.blocks() {
        output.add_block(flow.as_ref().map_or(1.0, |flow| flow.frequency(block)));
    }
    for (_, &slot) in ir.slots() {
        output.add_slot(slot);
    }
    output.preserve(interfaces.own.units);
    interfaces.guard.into_iter().for_each(|slot| output.set_guard(slot));
    ir.target_attributes().for_each(|(key, value)| output.add_attribute(key, value));
    let mut selector = Selector::new(context, ir, flow.as_ref(), uses, output);
    let mut reversed = Vec::with_capacity(64);
    for block in ir.blocks().rev() {
        selector.block = block;
        for &inst in ir.insts(block).iter().rev() {
            let op = ir.op(inst);
            if op.has_side_effects() || ir.results(inst).any(|result| selector.is_needed(result)) {
                selector.select_inst(inst, interfaces).map_err(|error| error.at(ir, inst))?;
                if context.is_described {
                    let location =
                        ir.position(inst).location().map_or(0, |it| it.index() as u32 + 1);
                    selector.pending.iter_mut().for_each(|it| it.set_location(location));
                }
                reversed.extend(selector.pending.drain(..).rev());
            }
            if op.is_terminator() {
                selector.select_edges(block);
                reversed.extend(selector.pending.drain(..).rev());
                reversed.extend(selector.constants.take_hoisted(block));
            }
        }
        if block == ir.entry() {
            reversed.append(&mut selector.at_entry);
            reversed.push(selector.entry(interfaces));
        } else {
            selector.output[block].params =
                ir.params(block).iter().map(|&param| selector.reg(param)).collect();
        }
        // With room for the moves and slots that later stages add to most blocks.
        let insts = &mut selector.output[block].insts;
        insts.reserve_exact(reversed.len() * 3 / 2 + 1);
        insts.extend(reversed.drain(..).rev());
    }
    selector.drop_moved_constants();
    if let Some(limit) = ir.stack_limit() {
        let vreg = selector.temporary();
        let address =
            context.target.constant(&mut selector, vreg, Constant::Address(limit.symbol, 0));
        selector.output.set_stack_limit(StackLimit::new(address, limit.is_stored, limit.code));
    }
    check_reserved(context.machine, &selector.output)?;
    Ok(selector.output)
}

fn properties(context: Context<'_>, ir: &Function) -> Properties {
    let mut properties = Properties::empty();
    properties.set(Properties::UNOPTIMIZED, !context.optimize);
    properties.set(Properties::SMALL, crate::is_small(ir));
    properties.set(Properties::POSITION_INDEPENDENT, context.addressing != Addressing::Fixed);
    properties.set(Properties::DESCRIBED, context.is_described);
    let has = |attribute| ir.attributes().contains(attribute);
    properties.set(Properties::INTERRUPT, has(FunctionAttributes::INTERRUPT));
    properties.set(Properties::NAKED, has(FunctionAttributes::NAKED));
    properties.set(
        Properties::FRAME_POINTER,
        has(FunctionAttributes::FRAME_POINTER) && !has(FunctionAttributes::NAKED),
    );
    properties
}

impl Selector<'_> {
    fn select_inst(&mut self, inst: Inst, interfaces: &Interfaces) -> Result<(), Error> {
        let (ir, machine) = (self.ir, self.context.machine);
        let args = ir.args(inst);
        let selected = match ir.op(inst) {
            Op::Call(sig) => self.call(inst, sig, interfaces),
            Op::TailCall(sig) => {
                let call = self.call(inst, sig, interfaces).marked(Marks::MUST_JUMP);
                self.emit(call);
                mir::Inst::new(pseudo::RETURN, &[])
            }
            Op::Asm(id, _) => return self.assembly(inst, id, &interfaces.assemblies[&id]),
            Op::ReadRegister(name) => {
                copy(self.reg(ir.result(inst)), self.reserved_register(ir.name(name), inst)?)
            }
            Op::WriteRegister(name) => {
                let register = self.reserved_register(ir.name(name), inst)?;
                if register == machine.stack_pointer() {
                    self.output.add_properties(Properties::DYNAMIC_STACK);
                }
                let value = self.reg(args[0]);
                self.emit(mir::Inst::new(pseudo::BARRIER, &[]));
                copy(register, value)
            }
            Op::TrapWith(code) => {
                self.context.target.select(self, inst)?;
                self.pending[0] = self.pending[0].clone().with_trap_code(code);
                return Ok(());
            }
            Op::Jump => mir::Inst::new(pseudo::JUMP, &[]),
            Op::Unreachable => mir::Inst::new(pseudo::UNREACHABLE, &[]),
            Op::Return => {
                let mut leave = mir::Inst::new(pseudo::RETURN, &[]);
                for (&value, &register) in args.iter().zip(&interfaces.own.results) {
                    leave.push(Operand::input(self.own_reg(value)).fixed(register));
                }
                leave
            }
            Op::Barrier => {
                // One for each value, so that they need not all be in registers at once.
                for (&arg, result) in args.iter().zip(ir.results(inst)) {
                    let operands = [
                        Operand::output(self.reg(result)),
                        Operand::input(self.own_reg(arg)).tied(0),
                    ];
                    self.emit(mir::Inst::new(pseudo::BARRIER, &operands));
                }
                mir::Inst::new(pseudo::BARRIER, &[])
            }
            Op::StackSave => copy(self.reg(ir.result(inst)), machine.stack_pointer()),
            Op::StackRestore => {
                self.output.add_properties(Properties::DYNAMIC_STACK);
                let saved = self.reg(args[0]);
                // An interrupt may overwrite what is below the stack pointer.
                self.emit(mir::Inst::new(pseudo::BARRIER, &[]));
                copy(machine.stack_pointer(), saved)
            }
            Op::FrameAddress => {
                self.output.add_properties(Properties::FRAME_POINTER);
                copy(self.reg(ir.result(inst)), machine.frame_pointer())
            }
            _ => return self.context.target.select(self, inst),
        };
        self.emit(selected);
        Ok(())
    }

    /// The register with this name that `inst` reads or writes. No value may ever be put there.
    fn reserved_register(&self, name: &str, inst: Inst) -> Result<Reg, Error> {
        let machine = self.context.machine;
        let mut rows = machine.registers().iter();
        let named = rows.position(|row| row.name().eq_ignore_ascii_case(name));
        let register =
            if name == "sp" { Some(machine.stack_pointer()) } else { named.map(Reg::at) };
        let is_word = self.ir.args(inst).len() + self.ir.results(inst).len() == 1;
        register
            .filter(|&it| is_word && machine.always_reserved().contains(machine.units(it)))
            .ok_or_else(|| {
                Error::unsupported(format!("a global variable in the register `{name}`"))
            })
    }

    fn call(&mut self, inst: Inst, sig: Sig, interfaces: &Interfaces) -> mir::Inst {
        let (ir, interface) = (self.ir, interfaces.of_call(sig));
        if ir.sig(sig).attributes().contains(CallAttributes::RETURNS_TWICE) {
            self.output.add_properties(Properties::CALLS_RETURNS_TWICE);
        }
        self.constants.calls += 1;
        self.must_jump = ir.op(inst).is_terminator();
        let mut call = self.context.target.call(self, ir.args(inst)[0]);
        call.push(Operand::Clobbers(self.output.add_clobbers(interface.units)));
        for (&value, &register) in ir.args(inst)[1..].iter().zip(&interface.args) {
            if ir.def(value) != Def::Undefined {
                call.push(Operand::input(self.own_reg(value)).fixed(register));
            }
        }
        for (result, &register) in ir.results(inst).zip(&interface.results) {
            call.push(Operand::output(self.reg(result)).fixed(register));
        }
        let may_jump = ir.hints(inst).contains(Hints::TAIL) && self.context.optimize;
        call.marked(if may_jump { Marks::TAIL } else { Marks::empty() })
    }

    fn entry(&mut self, interfaces: &Interfaces) -> mir::Inst {
        let mut entry = mir::Inst::new(pseudo::ENTRY, &[]);
        for (&param, &register) in self.ir.params(self.block).iter().zip(&interfaces.own.args) {
            if self.is_needed(param) {
                entry.push(Operand::output(self.reg(param)).fixed(register));
            }
        }
        entry
    }

    fn select_edges(&mut self, block: Block) {
        let (ir, edges, flow) = (self.ir, self.ir.edges(block), self.flow);
        let chosen = self.chosen_edges.take();
        let indices = (0..chosen.as_ref().map_or(edges.len(), Vec::len))
            .map(|position| chosen.as_ref().map_or(position, |chosen| chosen[position]));
        let weight = |index: usize| flow.map_or(1.0, |flow| flow.probabilities(block)[index]);
        let total: f32 = indices.clone().map(weight).sum();
        for index in indices {
            let edge = &edges[index];
            let mut selected = mir::Edge::new(edge.target, weight(index) / total);
            selected.set_args(edge.args().iter().map(|&arg| self.own_reg(arg)));
            if let Some(Def::Symbol(label, _)) = edge.case().map(|case| ir.def(case)) {
                selected.label = Some(label);
            }
            self.output[block].push_edge(selected);
        }
    }
}

fn copy(to: impl Into<mir::Register>, from: impl Into<mir::Register>) -> mir::Inst {
    mir::Inst::new(pseudo::COPY, &[Operand::output(to), Operand::input(from)])
}
