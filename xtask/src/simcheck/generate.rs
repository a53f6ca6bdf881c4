//! Random sequences as assembly.
//!
//! Each case has a record in memory. It loads the registers from there, runs its instructions, which
//! may use the record's end as scratch memory, and puts the registers back. R15 walks the record.

use fastrand::Rng;
use tombolo_superh_isa::opcode::{self, *};
use tombolo_superh_isa::{FpscrMode, Variant, class, reg};
use tombolo_target::{ByteOrder, Flags, Opcode, Row};

use super::Reference;

pub(super) const RECORDS: u32 = 0x80_0000;
pub(super) const RECORD_WORDS: usize = SCRATCH + 16;

// A record is R0 to R14, both FPU banks, these, and the scratch memory.
const SPECIAL: [&str; 9] =
    ["mach", "macl", "pr", "gbr", "fpul", "fpscr", "t", "q and m", "padding"];
const FIRST_FLOAT: usize = 15;
const FIRST_SPECIAL: usize = FIRST_FLOAT + 32;
const FPSCR: usize = FIRST_SPECIAL + 5;
const SCRATCH: usize = FIRST_SPECIAL + SPECIAL.len();

const DOUBLE_PRECISION: u32 = 1 << 19;
const PAIR_MOVES: u32 = 1 << 20;

/// Edges of integers, of single precision, and of the high word of double precision.
const EDGES: &[u32] = &[
    0,
    0,
    1,
    2,
    31,
    32,
    0x80,
    0xff,
    0x8000,
    0xffff,
    0x7fff_ffff,
    0xffff_ffff,
    0xffff_ffe0,
    0x0080_0000,
    0x007f_ffff,
    0x3f80_0000,
    0x4f00_0000,
    0x7f7f_ffff,
    0x7f80_0000,
    0x7fbf_ffff,
    0x0010_0000,
    0x3ff0_0000,
    0x41e0_0000,
    0x7fef_ffff,
    0x7ff0_0000,
    0x3810_0000,
    0x47ef_ffff,
];

pub(super) struct Case {
    reference: Reference,
    variant: Variant,
    seed: u64,
    random: Rng,
    address: u32,
    record: Vec<u32>,
    text: String,
}

impl Case {
    pub(super) fn new(reference: Reference, variant: Variant, index: u32, seed: u64) -> Self {
        let (random, address) = (Rng::with_seed(seed), RECORDS + 4 * RECORD_WORDS as u32 * index);
        let (record, text) = Default::default();
        let mut case = Self { reference, variant, seed, random, address, record, text };
        case.record = (0..RECORD_WORDS).map(|_| case.random_word()).collect();
        // In little-endian order QEMU exchanges the words of a pair, which SH-4 does not.
        let pair_moves = if variant.byte_order() == ByteOrder::Big { PAIR_MOVES } else { 0 };
        case.record[FPSCR] = case.random.u32(..) & (1 | DOUBLE_PRECISION | pair_moves);
        for _ in 0..case.random.usize(1..10) {
            if case.random.u8(0..10) == 0 { case.add_branch() } else { case.add_instruction() }
        }
        case
    }

    /// A report, if the two records after the run differ.
    pub(super) fn differ(&self, ours: &[u32], theirs: &[u32]) -> Option<String> {
        let differs = |index: usize| ours[index] != theirs[index];
        (0..RECORD_WORDS).any(differs).then(|| {
            let mut report = format!("seed {}:\n{}", self.seed, self.text);
            report += "             before     ours   theirs\n";
            for (index, before) in self.record.iter().enumerate() {
                let (name, ours, theirs) = (word_name(index), ours[index], theirs[index]);
                if differs(index) || self.text.contains(&name) {
                    report += &format!("{name:>10} {before:08x} {ours:08x} {theirs:08x}\n");
                }
            }
            report
        })
    }

    fn random_word(&mut self) -> u32 {
        let sign = self.random.u32(0..2) << 31;
        match self.random.u8(0..4) {
            0 => EDGES[self.random.usize(0..EDGES.len())] ^ sign,
            // Floats of either precision that are close enough for a sum to round.
            1 => self.random.u32(0x3e00_0000..0x4280_0000) ^ sign,
            _ => self.random.u32(..),
        }
    }

    fn line(&mut self, line: impl AsRef<str>) {
        self.text.extend(["\t", line.as_ref(), "\n"]);
    }

    fn set(&mut self, register: &str, value: impl std::fmt::Display) {
        self.line(format!("set {register},{value}"));
    }

    fn add_instruction(&mut self) {
        let word = self.prepare_instruction(|_| true);
        self.line(word);
    }

    fn add_branch(&mut self) {
        let register = format!("r{}", self.random.u8(0..15));
        let kind = self.random.usize(0..13);
        let branch = [
            "bt 2f",
            "bf 2f",
            "bt/s 2f",
            "bf/s 2f",
            "bra 2f",
            "bsr 2f",
            "jmp @R",
            "jsr @R",
            "braf R",
            "bsrf R",
            "rts",
            "mova 3f,r0",
            "mov.w 3f,R",
        ][kind];
        match branch {
            "jmp @R" | "jsr @R" => self.set(&register, "2f"),
            "braf R" | "bsrf R" => self.set(&register, "2f-1f"),
            "rts" => self.line(format!("set {register},2f; lds {register},pr")),
            _ => {}
        }
        let needs_no_setup = |row: &Row| {
            !row.syntax().contains('@') && !matches!(row.mnemonic(), "ftrc" | "fcmp/eq")
        };
        let [slot, skipped] = [(); 2].map(|()| self.prepare_instruction(needs_no_setup));
        let literal = self.random_word();
        self.line(branch.replace('R', &register));
        self.line(slot);
        self.line(format!("1: {skipped}"));
        self.line(format!("bra 2f; nop; .balign 4; 3: .long {literal:#x}; 2:"));
    }

    /// Chooses an instruction, adds what must run before it, and gives its line.
    fn prepare_instruction(&mut self, suits: impl Fn(&Row) -> bool) -> String {
        let mode = FpscrMode::of(self.record[FPSCR]);
        loop {
            let opcode = Opcode::new(self.random.u16(0..opcode::all().len() as u16));
            let row = opcode::row(opcode);
            let word = (row.bits() | self.random.u32(..) & row.operand_bits()) as u16;
            let Some(inst) = self.variant.decode_word_in(word, mode) else { continue };
            let uses = inst.reads(&self.variant) | inst.writes(&self.variant);
            // Where these name a register twice, the reference departs from the manual.
            let departs = match (opcode, self.reference) {
                (LOAD_B_INC | LOAD_W_INC | LOAD_L_INC, Reference::Gdb) => {
                    inst.operands()[0] == inst.operands()[1]
                }
                (MOVUA_INC, _) => inst.operands()[0].as_reg() == Some(reg::R0),
                _ => false,
            };
            if inst.opcode() != opcode
                || departs
                || uses.intersects(reg::units(reg::R15))
                || !(suits(row) && self.can_check(opcode))
            {
                continue;
            }
            let shown = inst.display(&self.variant, 0).to_string();
            self.aim_at_scratch(opcode, &shown);
            return without_known_differences(opcode, word, format!(".word {word:#06x} ! {shown}"));
        }
    }

    fn can_check(&self, opcode: Opcode) -> bool {
        let row = opcode::row(opcode);
        let has = |wanted| row.operands().iter().any(|operand| operand.class() == Some(wanted));
        let double = self.record[FPSCR] & DOUBLE_PRECISION != 0;
        let control = [reg::SR, reg::VBR, reg::SSR, reg::SPC, reg::SGR, reg::DBR].map(reg::units);
        let fixed = row.implicit_reads() | row.implicit_writes();
        match opcode {
            _ if row.has(Flags::CONTROL_FLOW | Flags::PC_RELATIVE) => false,
            SLEEP | LDTLB | TRAPA | PREFI | ICBI => false,
            // QEMU compares values where the hardware has a flag.
            MOVLI | MOVCO => false,
            // QEMU misses the flags raised between two reads in straight-line code.
            STS_FPSCR | STS_FPSCR_DEC => false,
            // These would change what the later words mean.
            LDS_FPSCR | LDS_FPSCR_INC | FSCHG | FPCHG => false,
            // Approximations, for which each implementation has its own rounding.
            FSRRA | FSCA | FIPR | FTRV => false,
            // QEMU 7.2 gets these wrong.
            MAC_W | MAC_L | ADDV | SUBV | ROTL | ROTR | DIV1 => self.reference == Reference::Gdb,
            STC_SR | STC_SR_DEC | STC_VBR | STC_VBR_DEC | LDC_VBR => {
                self.reference == Reference::Gdb
            }
            _ if has(class::BANKED) || control.iter().any(|it| fixed.contains(*it)) => false,
            FSTS | FLDS => true,
            FRCHG => !double,
            _ if row.mnemonic() == "fmov" => true,
            _ => !has(if double { class::FLOAT } else { class::DOUBLE }),
        }
    }

    /// Sets the registers of each memory operand in `shown`.
    fn aim_at_scratch(&mut self, opcode: Opcode, shown: &str) {
        for operand in shown.split('@').skip(1) {
            let step = match opcode::row(opcode).mnemonic() {
                "movua.l" => 1,
                mnemonic if mnemonic.ends_with(".b") => 1,
                mnemonic if mnemonic.ends_with(".w") => 2,
                "fmov" => 8,
                _ => 4,
            };
            let offset = self.random.u32(8..48) / step * step;
            let target = self.address + 4 * SCRATCH as u32 + offset;
            let mut parts = operand.split(['(', ')', ',', '+', '-']).filter(|it| !it.is_empty());
            let first = parts.next().expect("an address has a register");
            match (operand.starts_with('('), first.parse::<u32>(), parts.next()) {
                (true, Ok(displacement), Some(base)) => self.set_base(base, target - displacement),
                (true, _, Some("r0")) => self.set("r0", target / 2),
                (true, _, Some(base)) => {
                    let index = self.random_word();
                    self.set_base(base, target.wrapping_sub(index));
                    self.set("r0", index);
                }
                _ => self.set(first, target),
            }
        }
    }

    fn set_base(&mut self, base: &str, value: u32) {
        if base == "gbr" {
            self.line(format!("set r14,{value}; ldc r14,gbr"));
        } else {
            self.set(base, value);
        }
    }
}

/// Wraps `line` so as to hide the results in which the reference departs from the manual.
fn without_known_differences(opcode: Opcode, word: u16, line: String) -> String {
    let keeping_flags = |line| format!("sts fpscr,r14; {line}\n4:\tlds r14,fpscr");
    match opcode {
        // GDB's is SH-1's, with ten bits in MACH.
        MAC_W => line + "\n\tlds r0,mach",
        // QEMU calls a quiet NaN invalid.
        FCMP_EQ | FCMP_EQ_D => keeping_flags(line),
        // QEMU calls a truncation inexact, and makes a NaN the most positive integer.
        FTRC | FTRC_D => {
            let register = word >> 8 & 15;
            let equals_itself = opcode::row(FCMP_EQ).bits() as u16 | register << 8 | register << 4;
            keeping_flags(format!(".word {equals_itself:#x}; bf 4f; {line}"))
        }
        _ => line,
    }
}

fn word_name(index: usize) -> String {
    match index {
        ..FIRST_FLOAT => format!("r{index}"),
        FIRST_FLOAT..FIRST_SPECIAL => {
            format!("{}{}", ["fr", "xf"][(index - FIRST_FLOAT) / 16], (index - FIRST_FLOAT) % 16)
        }
        FIRST_SPECIAL..SCRATCH => SPECIAL[index - FIRST_SPECIAL].into(),
        _ => format!("memory {}", 4 * (index - SCRATCH)),
    }
}

pub(super) fn program(reference: Reference, cases: &[Case]) -> String {
    let mut text = format!(
        "\t.set SH4,{}\n\t.set SIZE,{}\n{}",
        u8::from(reference == Reference::Qemu),
        4 * RECORD_WORDS * cases.len(),
        include_str!("frame.s")
    );
    for case in cases {
        text += &format!("\tbegin {}\n{}\tend\n", case.address, case.text);
    }
    text += "\tfinish\n";
    for word in cases.iter().flat_map(|case| &case.record) {
        text += &format!("\t.long {word}\n");
    }
    text
}
