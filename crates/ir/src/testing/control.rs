//! Random control flow. Every cycle counts its trips, so every program ends.

use super::Features;
use super::memory::{LEAST_SIZE, Region};
use super::writer::Writer;
use crate::builder::Target;
use crate::{Align, Block, Data, DataItem, IntCondition, Type, Value};

const MAX_DEPTH: u32 = 4;
const MAX_TRIPS: u32 = 4;

/// A block that takes the checksum, then perhaps a counter, and then values of any types.
#[derive(Clone)]
struct Join {
    block: Block,
    counter: Option<Value>,
    types: Vec<Type>,
}

impl Writer<'_> {
    pub(super) fn statements(&mut self, most: usize) {
        for _ in 0..most {
            let Some(budget) = self.budget.checked_sub(1) else { return };
            self.budget = budget;
            self.cost += self.repeats;
            match self.random.u32(if self.depth < MAX_DEPTH { 0..32 } else { 8..32 }) {
                0..=2 => self.choice(),
                3 | 4 => self.counted_loop(),
                5 => self.tangle(),
                6 if self.has(Features::DYNAMIC_STACK) && self.one_in(2) => self.dynamic_stack(),
                7 if self.depth > 0 && self.one_in(2) => self.early_return(),
                8..=10 => self.call(),
                11..=16 => self.memory(),
                _ => self.arithmetic(),
            }
        }
    }

    /// Writes a few statements, and then `last`, in a scope of their own.
    fn nested<T>(&mut self, trips: u32, last: impl FnOnce(&mut Self) -> T) -> T {
        let (values, regions, repeats) = (self.values.len(), self.regions.len(), self.repeats);
        (self.depth, self.repeats) = (self.depth + 1, repeats * u64::from(trips));
        let count = self.random.usize(..=6 + self.plan.size / 16);
        self.statements(count);
        let own = self.values[values..].to_vec();
        self.end_scope(values);
        self.values.extend(own);
        let result = last(self);
        self.values.truncate(values);
        self.regions.truncate(regions);
        (self.depth, self.repeats) = (self.depth - 1, repeats);
        result
    }

    fn join(&mut self, has_counter: bool) -> Join {
        let most = self.choose(&[2, 3, 8]);
        let types: Vec<Type> = (0..self.random.usize(..=most)).map(|_| self.any_type()).collect();
        let (block, _) = self.f.block([Type::I32]);
        let function = self.f.function_mut();
        let counter = has_counter.then(|| function.add_param(block, Type::I32));
        types.iter().for_each(|&ty| _ = function.add_param(block, ty));
        Join { block, counter, types }
    }

    fn edge_to(&mut self, join: &Join, counter: Option<Value>) -> Target {
        let values = self.operands(&join.types);
        let args: Vec<Value> = [self.checksum].into_iter().chain(counter).chain(values).collect();
        Target::from((join.block, args)).with_weight(self.choose(&[0, 0, 0, 1, 2000]))
    }

    fn enter(&mut self, join: &Join) {
        self.f.switch_to(join.block);
        let params = self.f.function().params(join.block);
        self.checksum = params[0];
        self.values.extend(&params[params.len() - join.types.len()..]);
    }

    /// Ends the block with some kind of jump that may take any of the targets.
    fn dispatch(&mut self, mut targets: Vec<Target>) {
        let count = targets.len() as u32;
        self.random.shuffle(&mut targets);
        if count == 2 && !self.one_in(5) {
            let flag = self.condition();
            return self.f.branch(flag, targets.remove(0), targets.remove(0));
        }
        let kind = self.random.u32(..6);
        if kind > 1
            || !self.has([Features::INDIRECT_JUMPS, Features::WORD_OPERATIONS][kind as usize])
        {
            return self.switch(targets);
        }
        let index = self.masked(self.word(), count.next_power_of_two() - 1);
        let index = self.f.umin(index, count - 1);
        if kind == 1 {
            return self.f.jump_table(index, targets);
        }
        let (pointer_size, first) = (self.word().bits() / 8, self.module().symbols().iter().len());
        let labels: Vec<_> =
            (0..targets.len()).map(|it| self.f.label(&format!("label{}", first + it))).collect();
        let table = self.module().declare(&format!("labels{first}"));
        let items = labels.iter().map(|&label| DataItem::Address(label, 0)).collect();
        self.module().add_data(Data::new(table, items).read_only());
        self.module().symbols_mut()[table].align = Align::of(pointer_size.into());
        let bytes = self.f.mul(index, pointer_size);
        let entry = self.f.offset(table, bytes);
        let address = self.f.load(Type::PTR, entry);
        self.f.indirect_jump(address, labels.into_iter().zip(targets));
    }

    fn switch(&mut self, targets: Vec<Target>) {
        let ty = self.integer_type();
        let (base, stride) = (self.constant(ty), self.choose(&[1, 1, 1, 4, 1001, -0x1234_5679]));
        let first = i128::from(self.f.function().as_number(base).unwrap_or(0));
        let mask = self.choose(&[3, 7, 7, 15, 31]);
        let index = self.masked(ty, mask);
        let scaled = if stride == 1 { index } else { self.f.mul(index, stride) };
        let chooser = if self.one_in(6) { self.variable(ty) } else { self.f.add(scaled, first) };
        let mut cases: Vec<(Value, Target)> = Vec::new();
        for index in 0..=mask as usize {
            let case = self.f.constant(ty, first + index as i128 * stride);
            if !self.one_in(5) && cases.iter().all(|known| known.0 != case) {
                let target =
                    if index < targets.len() { index } else { self.random.usize(..targets.len()) };
                cases.push((case, targets[target].clone()));
            }
        }
        self.f.switch(chooser, targets[0].clone(), cases);
    }

    /// Arms that meet again. Some are bare edges, which makes those critical.
    fn choice(&mut self) {
        let (join, checksum) = (self.join(false), self.checksum);
        let (mut targets, mut arms) = (Vec::new(), Vec::new());
        for _ in 0..self.choose(&[2, 2, 2, 3, 6]) {
            if self.one_in(3) {
                targets.push(self.edge_to(&join, None));
            } else {
                arms.push(self.f.block([]).0);
                targets.extend(arms.last().copied().map(Target::from));
            }
        }
        self.dispatch(targets);
        for arm in arms {
            self.f.switch_to(arm);
            self.checksum = checksum;
            let edge = self.nested(1, |writer| writer.edge_to(&join, None));
            self.f.jump(edge);
        }
        self.enter(&join);
    }

    /// A loop that counts up or down, walks through memory, and may leave early.
    fn counted_loop(&mut self) {
        let (head, exit) = (self.join(true), self.join(false));
        let trips = match self.one_in(2) {
            true => self.f.constant(Type::I32, self.random.u32(1..=MAX_TRIPS)),
            false => {
                let fewer = self.masked(Type::I32, MAX_TRIPS - 1);
                self.f.add(fewer, 1)
            }
        };
        let zero = self.f.constant(Type::I32, 0);
        let (first, step, last) = self.choose(&[(trips, -1, zero), (zero, 1, trips)]);
        let edge = self.edge_to(&head, Some(first));
        self.f.jump(edge);

        let (values, regions, region) = (self.values.len(), self.regions.len(), self.region());
        self.enter(&head);
        let counter = head.counter.expect("the head has a counter");
        self.values.push(counter);
        if region.size >= LEAST_SIZE + 4 * MAX_TRIPS {
            let bytes = self.f.shl(counter, 2);
            self.regions
                .push(Region { address: self.f.offset(region.address, bytes), size: LEAST_SIZE });
        }
        if self.one_in(3) {
            let (leave, stay) = (self.edge_to(&exit, None), self.f.block([]).0);
            let flag = self.condition();
            self.f.branch(flag, leave, stay);
            self.f.switch_to(stay);
        }
        self.nested(MAX_TRIPS, |writer| {
            let next = writer.f.add(counter, step);
            let (again, leave) = (writer.edge_to(&head, Some(next)), writer.edge_to(&exit, None));
            let test = writer.choose(&[
                IntCondition::Ne,
                if step == 1 { IntCondition::Slt } else { IntCondition::Sgt },
            ]);
            let goes_on = writer.f.icmp(test, next, last);
            writer.f.branch(goes_on, again, leave);
        });
        self.values.truncate(values);
        self.regions.truncate(regions);
        self.enter(&exit);
    }

    /// Blocks that jump among themselves until their fuel runs out, entered at several of them.
    fn tangle(&mut self) {
        let knots: Vec<Join> = (0..self.random.usize(2..=4)).map(|_| self.join(true)).collect();
        let (exit, fuel) = (self.join(false), self.f.constant(Type::I32, MAX_TRIPS));
        let entries = knots[..2].iter().map(|knot| self.edge_to(knot, Some(fuel))).collect();
        self.dispatch(entries);
        for knot in &knots {
            let values = self.values.len();
            self.enter(knot);
            self.nested(MAX_TRIPS, |writer| {
                let fuel = writer.f.sub(knot.counter.expect("a knot has a counter"), 1);
                let (leave, onward) = (writer.edge_to(&exit, None), writer.f.block([]).0);
                let is_spent = writer.f.icmp(IntCondition::Eq, fuel, 0);
                writer.f.branch(is_spent, leave, onward);
                writer.f.switch_to(onward);
                let next = [(); 2].map(|()| &knots[writer.random.usize(..knots.len())]);
                let targets = next.map(|knot| writer.edge_to(knot, Some(fuel)));
                writer.dispatch(targets.into());
            });
            self.values.truncate(values);
        }
        self.enter(&exit);
    }

    fn dynamic_stack(&mut self) {
        let (saved, extra) = (self.f.stack_save(), self.masked(Type::I32, 63));
        let (bytes, align) = (self.f.add(extra, LEAST_SIZE), Align::of(self.choose(&[4, 4, 16])));
        let (address, regions) = (self.f.alloca(align, bytes), self.regions.len());
        self.add_region(Region { address, size: LEAST_SIZE });
        self.nested(1, |writer| writer.f.stack_restore(saved));
        self.regions.truncate(regions);
    }

    fn early_return(&mut self) {
        let ((leave, []), (stay, [])) = (self.f.block([]), self.f.block([]));
        let (low_bits, checksum) = (self.f.and(self.checksum, 7), self.checksum);
        let is_rare = self.f.icmp(IntCondition::Eq, low_bits, 5);
        self.f.branch(is_rare, leave, stay);
        self.f.switch_to(leave);
        self.ret();
        self.f.switch_to(stay);
        self.checksum = checksum;
    }
}
