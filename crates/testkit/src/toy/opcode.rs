//! The toy's instructions. The top six bits are the opcode, and outputs come first.
//!
//! Narrow loads extend the sign. `test` sets the flag if its input is not zero, and `div` leaves the
//! unsigned quotient in `r0` and the remainder in `r1`.

use tombolo_target::Role::{Both, Read, Write};
use tombolo_target::{
    ClassId, FixupKind, FixupRow, Flags, ImmediateRange, Opcode, OperandRow, Role, Row,
};

use super::reg::{FLAG, LOW, LR, PAIR, R0, R1, SP, WORD, units};

/// The field of a conditional branch: from 16 bytes back to 14 ahead.
pub const NEAR: FixupKind = FixupKind::new(0);
/// The field of a jump or a call: from 128 bytes back to 126 ahead.
pub const FAR: FixupKind = FixupKind::new(1);
/// The field of a literal load: up to 60 bytes past the next word boundary.
pub const LITERAL: FixupKind = FixupKind::new(2);

pub(super) const FIXUPS: &[FixupRow] = &[
    FixupRow::new("branch target", ImmediateRange::signed(4).scaled(2)),
    FixupRow::new("jump target", ImmediateRange::signed(7).scaled(2)),
    FixupRow::new("literal", ImmediateRange::unsigned(4).scaled(4)).with_base(4, 4),
];

/// The numbers that an immediate field holds.
pub const SMALL: ImmediateRange = ImmediateRange::signed(7);
/// The displacements of loads and stores.
pub const DISPLACEMENTS: ImmediateRange = ImmediateRange::unsigned(3).scaled(4);

const IMMEDIATE: OperandRow = OperandRow::immediate(SMALL).with_field(0x3f8);
const DISPLACEMENT: OperandRow = OperandRow::immediate(DISPLACEMENTS).with_field(0x1c0);
const NEAR_TARGET: OperandRow = OperandRow::pc_relative(NEAR).with_field(0x078);
const FAR_TARGET: OperandRow = OperandRow::pc_relative(FAR).with_field(0x3f8);
const POOL_ENTRY: OperandRow = OperandRow::pc_relative(LITERAL).with_field(0x078);

const fn a(class: ClassId, role: Role) -> OperandRow {
    OperandRow::register(class, role).with_field(0o007)
}

const fn b(class: ClassId, role: Role) -> OperandRow {
    OperandRow::register(class, role).with_field(0o070)
}

const fn c(class: ClassId, role: Role) -> OperandRow {
    OperandRow::register(class, role).with_field(0o700)
}

const UNARY: &[OperandRow] = &[a(WORD, Write), b(WORD, Read)];
const TWO_ADDRESS: &[OperandRow] = &[a(WORD, Both), b(WORD, Read)];
const THREE_ADDRESS: &[OperandRow] = &[a(WORD, Write), b(WORD, Read), c(WORD, Read)];
const TWO_INPUTS: &[OperandRow] = &[a(WORD, Read), b(WORD, Read)];
const SHIFT: &[OperandRow] = &[a(WORD, Both), b(LOW, Read)];
const HALF: &[OperandRow] = &[a(WORD, Write), b(PAIR, Read)];
const WIDENING: &[OperandRow] = &[a(PAIR, Write), b(WORD, Read), c(WORD, Read)];
const INPUT: &[OperandRow] = &[a(WORD, Read)];
const OUTPUT: &[OperandRow] = &[a(WORD, Write)];

macro_rules! instructions {
    ($($name:ident $syntax:literal $operands:expr,
        [$($write:ident)* <- $($read:ident)*] $($flag:ident)*;)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Id { $($name),* }
        $(#[doc = concat!("`", $syntax, "`")] pub const $name: Opcode = Opcode::new(Id::$name as u16);)*
        pub(super) const ROWS: &[Row] = &[$(
            Row::new(stringify!($name), $syntax, $operands)
                .with_encoding((Id::$name as u32) << 10, 2)
                .with_implicit(units(&[$($read),*]), units(&[$($write),*]))
                .with_flags(Flags::NONE$(.union(Flags::$flag))*)
        ),*];
    };
}

instructions! {
    TRAP         "trap"                  &[],                            [<-] SIDE_EFFECTS NOT_IN_SLOT;
    NOP          "nop"                   &[],                            [<-];
    MOV          "mov {a},{b}"           UNARY,                          [<-];
    MOV_IMM      "mov {a},#{i}"          &[a(WORD, Write), IMMEDIATE],   [<-];
    GET_FLAG     "mov {a},flag"          OUTPUT,                         [<- FLAG];
    GET_LINK     "mov {a},lr"            OUTPUT,                         [<- LR];

    ADD          "add {a},{b},{c}"       THREE_ADDRESS,                  [<-] COMMUTES;
    SUB          "sub {a},{b},{c}"       THREE_ADDRESS,                  [<-];
    MUL          "mul {a},{b},{c}"       THREE_ADDRESS,                  [<-] COMMUTES;
    ADD_IMM      "add {a},#{i}"          &[a(WORD, Both), IMMEDIATE],    [<-];
    AND          "and {a},{b}"           TWO_ADDRESS,                    [<-] COMMUTES;
    OR           "or {a},{b}"            TWO_ADDRESS,                    [<-] COMMUTES;
    XOR          "xor {a},{b}"           TWO_ADDRESS,                    [<-] COMMUTES;
    ADD_CARRY    "addc {a},{b}"          TWO_ADDRESS,                    [FLAG <- FLAG] COMMUTES;
    SUB_BORROW   "subb {a},{b}"          TWO_ADDRESS,                    [FLAG <- FLAG];
    SHL          "shl {a},{b}"           SHIFT,                          [<-];
    SHR          "shr {a},{b}"           SHIFT,                          [<-];
    SAR          "sar {a},{b}"           SHIFT,                          [<-];
    DIVIDE       "div r0,r1,{a}"         INPUT,                          [R0 R1 <- R0];
    EQUAL        "eq {a},{b}"            TWO_INPUTS,                     [FLAG <-] COMMUTES;
    LESS         "lt {a},{b}"            TWO_INPUTS,                     [FLAG <-];
    BELOW        "ltu {a},{b}"           TWO_INPUTS,                     [FLAG <-];
    TEST         "test {a}"              INPUT,                          [FLAG <-];

    MUL_WIDE     "mulw {a},{b},{c}"      WIDENING,                                        [<-] COMMUTES;
    MUL_SIGNED   "mulsw {a},{b},{c}"     WIDENING,                                        [<-] COMMUTES;
    ADD_PAIR     "addp {a},{b}"          &[a(PAIR, Both), b(PAIR, Read)],                 [<-] COMMUTES;
    LOW_HALF     "low {a},{b}"           HALF,                                            [<-];
    HIGH_HALF    "high {a},{b}"          HALF,                                            [<-];

    LOAD         "ld {a},[{b}+{d}]"      &[a(WORD, Write), b(WORD, Read), DISPLACEMENT],  [<-] LOADS;
    STORE        "st {a},[{b}+{d}]"      &[a(WORD, Read), b(WORD, Read), DISPLACEMENT],   [<-] STORES;
    LOAD_NEXT    "ld {a},[{b}]+"         &[a(WORD, Write), b(WORD, Both)],                [<-] LOADS;
    LOAD_INDEX   "ld {a},[{b}+r0]"       UNARY,                          [<- R0] LOADS;
    LOAD_BYTE    "ldb {a},[{b}]"         UNARY,                          [<-] LOADS;
    STORE_BYTE   "stb {a},[{b}]"         TWO_INPUTS,                     [<-] STORES;
    LOAD_SHORT   "lds {a},[{b}]"         UNARY,                          [<-] LOADS;
    STORE_SHORT  "sts {a},[{b}]"         TWO_INPUTS,                     [<-] STORES;
    LOAD_LITERAL "ld {a},{literal}"      &[a(WORD, Write), POOL_ENTRY],  [<-] LOADS PC_RELATIVE NOT_IN_SLOT;
    ADDRESS      "adr {a},{literal}"     &[a(WORD, Write), POOL_ENTRY],  [<-] PC_RELATIVE NOT_IN_SLOT;
    PUSH         "push {a}"              INPUT,                          [SP <- SP] STORES;
    POP          "pop {a}"               OUTPUT,                         [SP <- SP] LOADS;
    PUSH_LINK    "push lr"               &[],                            [SP <- SP LR] STORES;
    POP_LINK     "pop lr"                &[],                            [SP LR <- SP] LOADS;

    IF_SET       "bs {target}"           &[NEAR_TARGET], [<- FLAG] BRANCH CONDITIONAL PC_RELATIVE NOT_IN_SLOT;
    IF_CLEAR     "bc {target}"           &[NEAR_TARGET], [<- FLAG] BRANCH CONDITIONAL PC_RELATIVE NOT_IN_SLOT;
    GOTO         "goto {target}"         &[FAR_TARGET],  [<-]      BRANCH DELAYED PC_RELATIVE NOT_IN_SLOT;
    GOTO_REG     "goto [{a}]"            INPUT,          [<-]      BRANCH DELAYED NOT_IN_SLOT;
    CALL_NEAR    "call {target}"         &[FAR_TARGET],  [LR <-]   CALL DELAYED PC_RELATIVE NOT_IN_SLOT;
    CALL_REG     "call [{a}]"            INPUT,          [LR <-]   CALL DELAYED NOT_IN_SLOT;
    RET          "ret"                   &[],            [<- LR]   RETURN DELAYED NOT_IN_SLOT;
}
