//! The instructions that we emit, a row for each.

use tombolo_target::{Coding, Flags, ImmediateRange, Opcode, OperandRow, RegSet, Role, Row};

use crate::fixup::{FAR, LOWER, NEAR, UPPER};
use crate::reg::{RA, WORD};

/// The numbers that an immediate or a displacement holds.
pub(crate) const SHORT: ImmediateRange = ImmediateRange::signed(12);

/// A branch holds bit 11 of its distance first, and then bits 1 to 10 and 12.
const BRANCH_BITS: Coding = Coding::new(
    "an even distance",
    |n| Some((n >> 11 & 1 | n & 0x7fe | n >> 1 & 0x800) as u32),
    |bits| Some(i64::from((bits & 1) << 11 | bits & 0x7fe) - i64::from(bits >> 11 << 12)),
);

/// A jump holds bits 12 to 19 first, and then bits 11, 1 to 10 and 20.
const JUMP_BITS: Coding = Coding::new(
    "an even distance",
    |n| Some((n >> 12 & 0xff | n >> 3 & 0x100 | (n & 0x7fe) << 8 | n >> 1 & 0x8_0000) as u32),
    |bits| {
        let low = (bits & 0xff) << 12 | (bits & 0x100) << 3 | bits >> 8 & 0x7fe;
        Some(i64::from(low) - i64::from(bits >> 19 << 20))
    },
);

const RD: OperandRow = OperandRow::register(WORD, Role::Write).with_field(31 << 7);
const RS1: OperandRow = OperandRow::register(WORD, Role::Read).with_field(31 << 15);
const RS2: OperandRow = OperandRow::register(WORD, Role::Read).with_field(31 << 20);
const IMM: OperandRow = OperandRow::immediate(SHORT).with_field(0xfff0_0000);
const STORE_IMM: OperandRow = OperandRow::immediate(SHORT).with_field(0xfe00_0f80);
const COUNT: OperandRow = OperandRow::immediate(ImmediateRange::unsigned(5)).with_field(31 << 20);
const TOP: OperandRow = OperandRow::immediate(ImmediateRange::unsigned(20)).with_field(0xffff_f000);
const HI: OperandRow = TOP.with_relocation(UPPER);
const LO: OperandRow = IMM.with_relocation(LOWER);
const BRANCH: OperandRow =
    OperandRow::pc_relative(NEAR).with_field(0xfe00_0f80).with_coding(&BRANCH_BITS);
const JUMP: OperandRow =
    OperandRow::pc_relative(FAR).with_field(0xffff_f000).with_coding(&JUMP_BITS);

const LINK: RegSet = RegSet::unit(RA.index());

macro_rules! instructions {
    ($($name:ident $syntax:literal $bits:literal [$($operand:ident)*] $($flag:ident)*;)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Index { $($name),* }
        $(pub(crate) const $name: Opcode = Opcode::new(Index::$name as u16);)*
        pub(crate) const ROWS: &[Row] = &[$(
            row(Row::new(stringify!($name), $syntax, &[$($operand),*]), Flags::NONE$(.union(Flags::$flag))*)
                .with_encoding($bits, 4)
        ),*];
    };
}

/// A row with its flags. Calls write the return address, and returns read it.
const fn row(row: Row, flags: Flags) -> Row {
    let reads = if flags.contains(Flags::RETURN) { LINK } else { RegSet::EMPTY };
    let writes = if flags.contains(Flags::CALL) { LINK } else { RegSet::EMPTY };
    row.with_flags(flags).with_implicit(reads, writes)
}

instructions! {
    NOP      "nop"                 0x0000_0013 [];
    EBREAK   "ebreak"              0x0010_0073 [] SIDE_EFFECTS;
    LI       "li {},{}"            0x0000_0013 [RD IMM];
    LUI      "lui {},{}"           0x0000_0037 [RD TOP];
    LUI_HI   "lui {},%hi({})"      0x0000_0037 [RD HI];
    ADDI_LO  "addi {},{},%lo({})"  0x0000_0013 [RD RS1 LO];
    HERE     "auipc {},0"          0x0000_0017 [RD] PC_RELATIVE;

    ADDI     "addi {},{},{}"       0x0000_0013 [RD RS1 IMM];
    SLTI     "slti {},{},{}"       0x0000_2013 [RD RS1 IMM];
    SLTIU    "sltiu {},{},{}"      0x0000_3013 [RD RS1 IMM];
    XORI     "xori {},{},{}"       0x0000_4013 [RD RS1 IMM];
    ORI      "ori {},{},{}"        0x0000_6013 [RD RS1 IMM];
    ANDI     "andi {},{},{}"       0x0000_7013 [RD RS1 IMM];
    SLLI     "slli {},{},{}"       0x0000_1013 [RD RS1 COUNT];
    SRLI     "srli {},{},{}"       0x0000_5013 [RD RS1 COUNT];
    SRAI     "srai {},{},{}"       0x4000_5013 [RD RS1 COUNT];

    ADD      "add {},{},{}"        0x0000_0033 [RD RS1 RS2] COMMUTES;
    SUB      "sub {},{},{}"        0x4000_0033 [RD RS1 RS2];
    SLL      "sll {},{},{}"        0x0000_1033 [RD RS1 RS2];
    SLT      "slt {},{},{}"        0x0000_2033 [RD RS1 RS2];
    SLTU     "sltu {},{},{}"       0x0000_3033 [RD RS1 RS2];
    XOR      "xor {},{},{}"        0x0000_4033 [RD RS1 RS2] COMMUTES;
    SRL      "srl {},{},{}"        0x0000_5033 [RD RS1 RS2];
    SRA      "sra {},{},{}"        0x4000_5033 [RD RS1 RS2];
    OR       "or {},{},{}"         0x0000_6033 [RD RS1 RS2] COMMUTES;
    AND      "and {},{},{}"        0x0000_7033 [RD RS1 RS2] COMMUTES;
    MUL      "mul {},{},{}"        0x0200_0033 [RD RS1 RS2] COMMUTES;
    MULH     "mulh {},{},{}"       0x0200_1033 [RD RS1 RS2] COMMUTES;
    MULHU    "mulhu {},{},{}"      0x0200_3033 [RD RS1 RS2] COMMUTES;
    DIV      "div {},{},{}"        0x0200_4033 [RD RS1 RS2];
    DIVU     "divu {},{},{}"       0x0200_5033 [RD RS1 RS2];
    REM      "rem {},{},{}"        0x0200_6033 [RD RS1 RS2];
    REMU     "remu {},{},{}"       0x0200_7033 [RD RS1 RS2];

    LB       "lb {},{}({})"        0x0000_0003 [RD IMM RS1] LOADS;
    LH       "lh {},{}({})"        0x0000_1003 [RD IMM RS1] LOADS;
    LW       "lw {},{}({})"        0x0000_2003 [RD IMM RS1] LOADS;
    LBU      "lbu {},{}({})"       0x0000_4003 [RD IMM RS1] LOADS;
    LHU      "lhu {},{}({})"       0x0000_5003 [RD IMM RS1] LOADS;
    SB       "sb {},{}({})"        0x0000_0023 [RS2 STORE_IMM RS1] STORES;
    SH       "sh {},{}({})"        0x0000_1023 [RS2 STORE_IMM RS1] STORES;
    SW       "sw {},{}({})"        0x0000_2023 [RS2 STORE_IMM RS1] STORES;
    FENCE    "fence"               0x0ff0_000f [] SIDE_EFFECTS LOADS STORES;

    BEQ      "beq {},{},{}"        0x0000_0063 [RS1 RS2 BRANCH] BRANCH CONDITIONAL PC_RELATIVE;
    BNE      "bne {},{},{}"        0x0000_1063 [RS1 RS2 BRANCH] BRANCH CONDITIONAL PC_RELATIVE;
    BLT      "blt {},{},{}"        0x0000_4063 [RS1 RS2 BRANCH] BRANCH CONDITIONAL PC_RELATIVE;
    BGE      "bge {},{},{}"        0x0000_5063 [RS1 RS2 BRANCH] BRANCH CONDITIONAL PC_RELATIVE;
    BLTU     "bltu {},{},{}"       0x0000_6063 [RS1 RS2 BRANCH] BRANCH CONDITIONAL PC_RELATIVE;
    BGEU     "bgeu {},{},{}"       0x0000_7063 [RS1 RS2 BRANCH] BRANCH CONDITIONAL PC_RELATIVE;
    J        "j {}"                0x0000_006f [JUMP] BRANCH PC_RELATIVE;
    JR       "jr {}"               0x0000_0067 [RS1] BRANCH;
    JR_LO    "jr %lo({})({})"      0x0000_0067 [LO RS1] BRANCH;
    JAL      "jal {}"              0x0000_00ef [JUMP] CALL PC_RELATIVE;
    JALR     "jalr {}"             0x0000_00e7 [RS1] CALL;
    JALR_LO  "jalr %lo({})({})"    0x0000_00e7 [LO RS1] CALL;
    RET      "ret"                 0x0000_8067 [] RETURN;
}

/// What `lui` and `addi` take to make a number between them.
pub(crate) fn upper_and_lower(number: i64) -> (i32, i32) {
    let lower = (number as i32) << 20 >> 20;
    ((number as i32).wrapping_sub(lower) >> 12 & 0xf_ffff, lower)
}
