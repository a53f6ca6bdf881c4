//! Random programs whose registers are already allocated, as text.
//!
//! Every register that is read has a value. Each function burns fuel in R13 on its backward
//! branches and calls only functions of a lower level, so every program ends.

use std::fmt::Write;

use fastrand::Rng;

/// The address of the words that programs load and store.
pub(crate) const MEMORY: u32 = 0x0100_0000;

const CLOBBERS: &str = "clobbers(r0..r7 t mach macl)";

/// Some functions, `f0` and on. Each takes two arguments.
pub(crate) fn program(seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    let levels: Vec<u8> = (0..rng.usize(1..8)).map(|_| rng.u8(..3)).collect();
    let goal = ["", "", "small", "small", "unoptimized"][rng.usize(..5)];
    let mut text = String::new();
    for (index, level) in levels.iter().enumerate() {
        let mut writer = Writer {
            callees: (0..levels.len()).filter(|&other| levels[other] < *level).collect(),
            registers: rng.u8(6..=12),
            slot_words: [1, 4, 20, 60, 400][rng.usize(..5)],
            // From a handful of instructions to some past the reach of every short form.
            blocks: [1, 3, 6, 12, 40, 150][rng.usize(..6)],
            block_length: if seed % 40 == 39 { 400 } else { 2 << rng.u32(..5) },
            literals: 2 << rng.u32(..12),
            index,
            tails: Vec::new(),
            cases: Vec::new(),
            rng: rng.fork(),
            text: &mut text,
        };
        writer.function(goal);
    }
    text
}

struct Writer<'a> {
    rng: Rng,
    text: &'a mut String,
    index: usize,
    callees: Vec<usize>,
    /// The registers below this one are in use.
    registers: u8,
    slot_words: u32,
    blocks: usize,
    block_length: u32,
    /// How many different literals there are.
    literals: u32,
    /// Instructions that many blocks end with.
    tails: Vec<String>,
    /// Where the edges of jump tables lead, through blocks that give R0 and T values again.
    cases: Vec<usize>,
}

macro_rules! line {
    ($writer:ident, $($format:tt)*) => {{
        let line = format!($($format)*);
        writeln!($writer.text, "{line}").unwrap()
    }};
}

impl Writer<'_> {
    fn function(&mut self, goal: &str) {
        let is_dynamic = self.rng.u8(..6) == 0;
        line!(
            self,
            "func @f{} {goal} {} {{",
            self.index,
            if is_dynamic { "dynamic_stack" } else { "" }
        );
        line!(self, "slot0: {} align 4\nslot1: 8 align 4", 4 * self.slot_words);
        line!(self, "block0:\nENTRY =[r4], =[r5]");
        let (body, exit) = (self.blocks + 2, self.blocks + 3);
        if self.rng.bool() {
            line!(
                self,
                "COPY =r0, r5\nCOPY =r8, r4\nCMP_GT r8, r5\nBT taken -> block{exit}, block1"
            );
        } else {
            line!(self, "JUMP -> block1");
        }
        line!(self, "block1:\nMOV_IMM 6, =r13");
        if is_dynamic {
            line!(self, "ADD_IMM -8, =r15, r15[=1]");
        }
        for word in 0..self.slot_words {
            line!(self, "ADD r5, =r4, r4[=1]\nSTORE_SLOT r4, slot0, {}", 4 * word);
        }
        line!(self, "STORE_SLOT r5, slot1, 4");
        self.define(0..self.registers, [4, 5]);
        self.tails = (0..3).map(|_| self.instruction()).collect();
        line!(self, "JUMP -> block2");
        (2..body).for_each(|block| self.block(block, body));
        line!(self, "block{body}:");
        self.result();
        line!(self, "JUMP -> block{exit}\nblock{exit}:\nRETURN [r0]");
        for (case, to) in std::mem::take(&mut self.cases).into_iter().enumerate() {
            line!(self, "block{}:", exit + 1 + case);
            self.define(0..1, [4, 5]);
            line!(self, "JUMP -> block{to}");
        }
        line!(self, "}}");
    }

    /// Gives values to T and to `registers`, except those that have one.
    fn define(&mut self, registers: std::ops::Range<u8>, kept: [u8; 2]) {
        for reg in registers.filter(|reg| !kept.contains(reg)) {
            line!(self, "MOV_IMM {}, =r{reg}", self.rng.i8(-2..6));
        }
        line!(self, "CMP_GT r0, r4");
    }

    fn block(&mut self, block: usize, last: usize) {
        line!(self, "block{block} frequency {}:", [0.001, 0.3, 1.0, 8.0][self.rng.usize(..4)]);
        for _ in 0..self.rng.u32(..self.block_length) {
            if self.rng.u32(..4 * self.block_length) == 0 && self.call("") {
                self.define(0..self.registers.min(8), [0, 0]);
            } else {
                line!(self, "{}", self.instruction());
            }
        }
        for tail in self.rng.usize(..6)..3 {
            line!(self, "{}", self.tails[tail]);
        }
        let ahead = |rng: &mut Rng| match rng.u8(..4) {
            0 => last - rng.usize(..2.min(last - block)),
            1 => rng.usize(block + 1..=last),
            _ => rng.usize(block + 1..=last.min(block + 3)),
        };
        let (next, [a, b]) = (block + 1, [(); 2].map(|()| ahead(&mut self.rng)));
        let taken = [0.01, 0.3, 0.5, 0.9][self.rng.usize(..4)];
        let shares = |to| format!("block{to} {taken}, block{next} {}", 1.0 - taken);
        match self.rng.u8(..24) {
            0..3 => line!(self, "JUMP -> block{a}"),
            3..5 => line!(self, "JUMP -> block{next}"),
            5..8 => {
                let back = self.rng.usize(2..=block);
                line!(self, "ADD_IMM -1, =r13, r13[=1]\nCMP_PL r13\nBT taken -> {}", shares(back));
            }
            8 | 9 => {
                let first = last + 2 + self.cases.len();
                self.cases.extend([next, a, b]);
                line!(self, "MOV_IMM 3, =r12\nAND r2, =r12, r12[=1]");
                let table = "0 2 1 0 ".repeat([1, 1, 20, 150][self.rng.usize(..4)]);
                let edges = format!("block{first}, block{}, block{}", first + 1, first + 2);
                line!(self, "JUMP_TABLE =r12, table({table}), r12[=0] -> {edges}");
            }
            10 if self.call("{tail}") => line!(self, "JUMP -> block{}", last + 1),
            11 => {
                self.result();
                line!(self, "RETURN [r0]");
            }
            _ => line!(self, "{} taken -> {}", ["BT", "BF"][self.rng.usize(..2)], shares(a)),
        }
    }

    fn result(&mut self) {
        for _ in 0..self.rng.u8(..16) {
            line!(self, "ADD r{}, =r0, r0[=1]", self.rng.u8(1..self.registers));
        }
    }

    /// Writes a call, if there is anything to call.
    fn call(&mut self, marks: &str) -> bool {
        let Some(&callee) = self.rng.choice(&self.callees) else { return false };
        if self.rng.bool() {
            line!(self, "CALL @f{callee}, {CLOBBERS}, [r4], [r5], =[r0] {marks}");
        } else {
            let reg = [1, 7, 12][self.rng.usize(..3)];
            line!(self, "LOAD_CONSTANT =r{reg}, @f{callee}");
            line!(self, "JSR r{reg}, {CLOBBERS}, [r4], [r5], =[r0] {marks}");
        }
        true
    }

    fn instruction(&mut self) -> String {
        let rng = &mut self.rng;
        let (m, n) = (rng.u8(..self.registers), rng.u8(..self.registers));
        let other = (m + rng.u8(1..self.registers)) % self.registers;
        let (offset, small) = (4 * rng.u32(..self.slot_words), rng.i8(-2..6));
        let literal = rng.u32(..self.literals).wrapping_mul(0x9e37_79b1).cast_signed();
        let pointer = format!("LOAD_CONSTANT =r12, const({})", MEMORY + 4 * rng.u32(1..4));
        let binary = ["ADD", "SUB", "XOR", "AND", "OR", "ADD", "XOR"][rng.usize(..7)];
        match rng.u8(..22) {
            0..4 => format!("{binary} r{other}, =r{m}, r{m}[=1]"),
            4 | 5 => format!("COPY =r{m}, r{other}"),
            6 => format!("MOV_IMM {small}, =r{n}"),
            7 => format!("ADD_IMM {small}, =r{n}, r{n}[=1]"),
            8 => {
                format!("LOAD_CONSTANT =r{m}, const({literal})\nXOR r{m}, =r{other}, r{other}[=1]")
            }
            9 => format!("LOAD_CONSTANT =r{n}, const({})", literal >> 17),
            10 => format!("LOAD_CONSTANT =r{m}, const(200)\nTST r{m}, r{n}"),
            11 => format!("{} r{m}, r{n}", ["CMP_EQ", "CMP_GT", "TST"][rng.usize(..3)]),
            12 => format!("CMP_GT r{m}, r{other}\nMOVT =r{n}"),
            13 => format!("ADD_IMM -1, =r{n}, r{n}[=1]\nTST r{n}, r{n}"),
            14 | 15 => format!("LOAD_SLOT =r{n}, slot0, {offset}"),
            16 | 17 => format!("STORE_SLOT r{n}, slot0, {offset}"),
            18 => {
                format!("SLOT_ADDRESS =r12, slot1, 4\nLOAD_L r12, =r{m}\nSTORE_SLOT r{n}, slot1, 4")
            }
            19 => {
                format!("{pointer}\nLOAD_L r12, =r{m}\nADD_IMM 4, =r12, r12[=1]\nSTORE_L r{n}, r12")
            }
            20 => format!("{pointer}\nADD_IMM -4, =r12, r12[=1]\nSTORE_L r{n}, r12"),
            _ => format!("MUL_L r{m}, r{other}\nSTS_MACL =r{n}"),
        }
    }
}
