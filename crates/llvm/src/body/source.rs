//! Ties a body to its source: the locations of instructions, and the homes of variables.

use tombolo_ir::debug::{Binding, Flags, Home, Kind};
use tombolo_ir::{Access, Def, Inst, Op, SlotData, Type, Value};

use super::Body;
use crate::error::Result;
use crate::lexer::Lexer;
use crate::metadata::operands;

impl<'a> Body<'a, '_> {
    /// Gives the location that comes next to all that the instruction just read became.
    pub(super) fn locate(&mut self) -> Result {
        if self.function.debug_entry().is_none() {
            return Ok(());
        }
        let position = self.position().with_location(self.context.debug_location(self.input)?);
        for inst in (0..self.function.inst_count()).rev().map(Inst::new) {
            if self.function.position(inst).offset() != position.offset() {
                break;
            }
            self.function.set_position(inst, position);
        }
        Ok(())
    }

    /// Reads `#dbg_declare(…)` or its like.
    pub(super) fn debug_record(&mut self) -> Result {
        self.start = self.input.at();
        self.input.advance(1);
        let kind = self.input.word();
        if !kind.starts_with(b"dbg_") {
            return self.input.expected("a debug record");
        }
        self.input.take_word();
        if !matches!(kind, b"dbg_declare" | b"dbg_assign") {
            return self.input.skip();
        }
        match operands(&mut self.input)?[..] {
            [address, variable, expression, location] => {
                self.declare(address, variable, expression, location)
            }
            // The expression for the value may name a fragment, which cannot be the whole home.
            [_, variable, fragment, _, address, expression, location]
                if self.context.outline.metadata.expression(fragment)?.is_empty() =>
            {
                self.declare(address, variable, expression, location)
            }
            _ => Ok(()),
        }
    }

    /// Looks at the arguments of `llvm.dbg.declare`, and at the location after them.
    pub(super) fn debug_call(&mut self) -> Result {
        let mut ahead = self.input;
        let mut arguments = operands(&mut ahead)?;
        arguments.iter_mut().for_each(|argument| _ = argument.eat_word("metadata"));
        match arguments[..] {
            [address, variable, expression]
                if ahead.eat(b',') && ahead.eat(b'!') && ahead.eat_word("dbg") =>
            {
                self.declare(address, variable, expression, ahead)
            }
            _ => Ok(()),
        }
    }

    fn declare(
        &mut self,
        mut address: Lexer<'a>,
        variable: Lexer<'a>,
        expression: Lexer<'a>,
        location: Lexer<'a>,
    ) -> Result {
        let is_variable = |kind| matches!(kind, Kind::Variable | Kind::Parameter(_));
        let Some(function) = self.function.debug_entry() else { return Ok(()) };
        let Some(variable) = self.context.debug_entry(variable)? else { return Ok(()) };
        let is_local = address.eat_word("ptr") && address.peek() == b'%';
        if !is_local || !is_variable(self.context.module.debug()[variable].kind) {
            return Ok(());
        }
        let address = self.locals.scalar(Type::PTR, &mut address, &self.context.types)?;
        let (steps, location) = (
            self.context.outline.metadata.expression(expression)?,
            self.context.debug_location(location)?,
        );
        let debug = self.context.module.debug();
        let (inlined_at, is_optimized) =
            (debug[location].inlined_at, debug[function].flags.contains(Flags::OPTIMIZED));
        if !self.declared.insert((variable, inlined_at)) {
            return Ok(());
        }
        let (entry, def) = (self.function.entry(), self.def(address));
        let is_at_hand = def
            .and_then(|_| self.function.home(address))
            .is_some_and(|home| home == entry || home == self.block);
        let home = match (def, &steps[..]) {
            (Some(Def::Slot(slot, offset)), []) => Home::Slot(slot, offset),
            (Some(Def::Slot(slot, offset)), [step]) if step.is_at_word("DW_OP_deref") => {
                Home::BehindSlot(slot, offset)
            }
            (_, []) if is_at_hand && !is_optimized => self.keep_address(address),
            (_, [])
                if let Some(index) =
                    self.function.params(entry).iter().position(|&it| it == address) =>
            {
                Home::BehindParam(index as u32)
            }
            _ => return Ok(()),
        };
        let mut binding = Binding::new(variable, home);
        binding.inlined_at = inlined_at;
        self.function.bindings_mut().push(binding);
        Ok(())
    }

    /// Only unoptimised code pays this store, so that `-g` changes no other.
    fn keep_address(&mut self, address: Value) -> Home {
        let layout = &self.context.types.layout;
        let (size, align) = (layout.store_size(Type::PTR), layout.align(Type::PTR));
        let slot = self.function.add_slot(SlotData::new(size as u32, align));
        let place = self.function.slot_address(slot, 0);
        self.append(Op::Store(Access::new(align)), &[place, address], &[]);
        Home::BehindSlot(slot, 0)
    }
}
