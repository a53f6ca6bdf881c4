//! The instruction table: one opcode for each encoding.
//!
//! An instruction's explicit operands are the braces of its syntax, in that order, so the
//! destination is usually last. A register that the syntax spells out, such as the `r0` of
//! `and #{i:u},r0`, is an implicit read or write. Displacements are in bytes.
//!
//! | In the syntax | The operand is |
//! |---|---|
//! | `{n}` | a general register, in the bits marked `n` |
//! | `{n:fr}`, `{n:dr}`, `{n:xd}`, `{n:fv}`, `{n:bank}` | a register of that kind |
//! | `{i:s}`, `{i:u}` | a signed or an unsigned number |
//! | `{d:x2}`, `{d:x4}` | an unsigned displacement that is a multiple of 2 or 4 |
//! | `{d:pc}` | a branch target |
//! | `{d:pool2}`, `{d:pool4}` | the address of a literal of 2 or 4 bytes |
//!
//! FPU instructions read FPSCR for its modes. The exception flags that they set in it are not
//! listed as a write; instead, moves to and from FPSCR have side effects.

use tombolo_target::{Opcode, OperandRow, Row};

use crate::cpu::feature;
use crate::notation::{Line, instructions};
use crate::timing;

/// The row of `opcode`.
#[inline]
pub fn row(opcode: Opcode) -> &'static Row {
    &ROWS[opcode.index()]
}

/// Every opcode, in the order of the table.
pub fn all() -> impl ExactSizeIterator<Item = Opcode> {
    (0..ROWS.len() as u16).map(Opcode::new)
}

// The columns: name, syntax, bits, [writes <- reads; flags], timing class, feature.
instructions! {
    // Moves.
    MOV     "mov {m},{n}"       "0110 nnnn mmmm 0011" [n <- m]    ALU SH1;
    MOV_IMM "mov #{i:s},{n}"    "1110 nnnn iiii iiii" [n <-]      ALU SH1;
    MOVA    "mova {d:pool4},r0" "1100 0111 dddd dddd" [R0 <- pc]  ALU SH1;
    MOVT    "movt {n}"          "0000 nnnn 0010 1001" [n <- T]    ALU SH1;
    SWAP_B  "swap.b {m},{n}"    "0110 nnnn mmmm 1000" [n <- m]    ALU SH1;
    SWAP_W  "swap.w {m},{n}"    "0110 nnnn mmmm 1001" [n <- m]    ALU SH1;
    XTRCT   "xtrct {m},{n}"     "0010 nnnn mmmm 1101" [n <- n, m] ALU SH1;
    EXTU_B  "extu.b {m},{n}"    "0110 nnnn mmmm 1100" [n <- m]    ALU SH1;
    EXTU_W  "extu.w {m},{n}"    "0110 nnnn mmmm 1101" [n <- m]    ALU SH1;
    EXTS_B  "exts.b {m},{n}"    "0110 nnnn mmmm 1110" [n <- m]    ALU SH1;
    EXTS_W  "exts.w {m},{n}"    "0110 nnnn mmmm 1111" [n <- m]    ALU SH1;

    // Loads. Bytes and words are sign-extended.
    LOAD_B       "mov.b @{m},{n}"          "0110 nnnn mmmm 0000" [n <- m, memory]     LOAD SH1;
    LOAD_W       "mov.w @{m},{n}"          "0110 nnnn mmmm 0001" [n <- m, memory]     LOAD SH1;
    LOAD_L       "mov.l @{m},{n}"          "0110 nnnn mmmm 0010" [n <- m, memory]     LOAD SH1;
    LOAD_B_INC   "mov.b @{m}+,{n}"         "0110 nnnn mmmm 0100" [n, m <- m, memory]  POP  SH1;
    LOAD_W_INC   "mov.w @{m}+,{n}"         "0110 nnnn mmmm 0101" [n, m <- m, memory]  POP  SH1;
    LOAD_L_INC   "mov.l @{m}+,{n}"         "0110 nnnn mmmm 0110" [n, m <- m, memory]  POP  SH1;
    LOAD_B_DISP  "mov.b @({d:u},{m}),r0"   "1000 0100 mmmm dddd" [R0 <- m, memory]    LOAD SH1;
    LOAD_W_DISP  "mov.w @({d:x2},{m}),r0"  "1000 0101 mmmm dddd" [R0 <- m, memory]    LOAD SH1;
    LOAD_L_DISP  "mov.l @({d:x4},{m}),{n}" "0101 nnnn mmmm dddd" [n <- m, memory]     LOAD SH1;
    LOAD_B_INDEX "mov.b @(r0,{m}),{n}"     "0000 nnnn mmmm 1100" [n <- R0, m, memory] LOAD SH1;
    LOAD_W_INDEX "mov.w @(r0,{m}),{n}"     "0000 nnnn mmmm 1101" [n <- R0, m, memory] LOAD SH1;
    LOAD_L_INDEX "mov.l @(r0,{m}),{n}"     "0000 nnnn mmmm 1110" [n <- R0, m, memory] LOAD SH1;
    LOAD_B_GBR   "mov.b @({d:u},gbr),r0"   "1100 0100 dddd dddd" [R0 <- GBR, memory]  LOAD SH1;
    LOAD_W_GBR   "mov.w @({d:x2},gbr),r0"  "1100 0101 dddd dddd" [R0 <- GBR, memory]  LOAD SH1;
    LOAD_L_GBR   "mov.l @({d:x4},gbr),r0"  "1100 0110 dddd dddd" [R0 <- GBR, memory]  LOAD SH1;
    LOAD_W_PC    "mov.w {d:pool2},{n}"     "1001 nnnn dddd dddd" [n <- pc, memory]    LOAD SH1;
    LOAD_L_PC    "mov.l {d:pool4},{n}"     "1101 nnnn dddd dddd" [n <- pc, memory]    LOAD SH1;
    MOVUA        "movua.l @{m},r0"         "0100 mmmm 1010 1001" [R0 <- m, memory]    LOAD SH4A;
    MOVUA_INC    "movua.l @{m}+,r0"        "0100 mmmm 1110 1001" [R0, m <- m, memory] POP  SH4A;

    // Stores.
    STORE_B       "mov.b {m},@{n}"          "0010 nnnn mmmm 0000" [memory <- m, n]           STORE SH1;
    STORE_W       "mov.w {m},@{n}"          "0010 nnnn mmmm 0001" [memory <- m, n]           STORE SH1;
    STORE_L       "mov.l {m},@{n}"          "0010 nnnn mmmm 0010" [memory <- m, n]           STORE SH1;
    STORE_B_DEC   "mov.b {m},@-{n}"         "0010 nnnn mmmm 0100" [memory, n <- m, n]        STORE SH1;
    STORE_W_DEC   "mov.w {m},@-{n}"         "0010 nnnn mmmm 0101" [memory, n <- m, n]        STORE SH1;
    STORE_L_DEC   "mov.l {m},@-{n}"         "0010 nnnn mmmm 0110" [memory, n <- m, n]        STORE SH1;
    STORE_B_DISP  "mov.b r0,@({d:u},{n})"   "1000 0000 nnnn dddd" [memory <- R0, n]          STORE SH1;
    STORE_W_DISP  "mov.w r0,@({d:x2},{n})"  "1000 0001 nnnn dddd" [memory <- R0, n]          STORE SH1;
    STORE_L_DISP  "mov.l {m},@({d:x4},{n})" "0001 nnnn mmmm dddd" [memory <- m, n]           STORE SH1;
    STORE_B_INDEX "mov.b {m},@(r0,{n})"     "0000 nnnn mmmm 0100" [memory <- m, R0, n]       STORE SH1;
    STORE_W_INDEX "mov.w {m},@(r0,{n})"     "0000 nnnn mmmm 0101" [memory <- m, R0, n]       STORE SH1;
    STORE_L_INDEX "mov.l {m},@(r0,{n})"     "0000 nnnn mmmm 0110" [memory <- m, R0, n]       STORE SH1;
    STORE_B_GBR   "mov.b r0,@({d:u},gbr)"   "1100 0000 dddd dddd" [memory <- R0, GBR]        STORE SH1;
    STORE_W_GBR   "mov.w r0,@({d:x2},gbr)"  "1100 0001 dddd dddd" [memory <- R0, GBR]        STORE SH1;
    STORE_L_GBR   "mov.l r0,@({d:x4},gbr)"  "1100 0010 dddd dddd" [memory <- R0, GBR]        STORE SH1;
    MOVCA         "movca.l r0,@{n}"         "0000 nnnn 1100 0011" [memory <- R0, n; effects] STORE SH4;

    // Arithmetic.
    ADD     "add {m},{n}"       "0011 nnnn mmmm 1100" [n <- n, m; commutes]          ALU    SH1;
    ADD_IMM "add #{i:s},{n}"    "0111 nnnn iiii iiii" [n <- n]                       ALU    SH1;
    ADDC    "addc {m},{n}"      "0011 nnnn mmmm 1110" [n, T <- n, m, T; commutes]    ALU    SH1;
    ADDV    "addv {m},{n}"      "0011 nnnn mmmm 1111" [n, T <- n, m; commutes]       ALU    SH1;
    SUB     "sub {m},{n}"       "0011 nnnn mmmm 1000" [n <- n, m]                    ALU    SH1;
    SUBC    "subc {m},{n}"      "0011 nnnn mmmm 1010" [n, T <- n, m, T]              ALU    SH1;
    SUBV    "subv {m},{n}"      "0011 nnnn mmmm 1011" [n, T <- n, m]                 ALU    SH1;
    NEG     "neg {m},{n}"       "0110 nnnn mmmm 1011" [n <- m]                       ALU    SH1;
    NEGC    "negc {m},{n}"      "0110 nnnn mmmm 1010" [n, T <- m, T]                 ALU    SH1;
    DT      "dt {n}"            "0100 nnnn 0001 0000" [n, T <- n]                    ALU    SH2;
    DIV0S   "div0s {m},{n}"     "0010 nnnn mmmm 0111" [Q, M, T <- n, m]              ALU    SH1;
    DIV0U   "div0u"             "0000 0000 0001 1001" [Q, M, T <-]                   ALU    SH1;
    DIV1    "div1 {m},{n}"      "0011 nnnn mmmm 0100" [n, Q, T <- n, m, Q, M, T]     ALU    SH1;
    MULU_W  "mulu.w {m},{n}"    "0010 nnnn mmmm 1110" [MACL <- n, m; commutes]       MUL_16 SH1;
    MULS_W  "muls.w {m},{n}"    "0010 nnnn mmmm 1111" [MACL <- n, m; commutes]       MUL_16 SH1;
    MUL_L   "mul.l {m},{n}"     "0000 nnnn mmmm 0111" [MACL <- n, m; commutes]       MUL_32 SH2;
    DMULU_L "dmulu.l {m},{n}"   "0011 nnnn mmmm 0101" [MACH, MACL <- n, m; commutes] MUL_64 SH2;
    DMULS_L "dmuls.l {m},{n}"   "0011 nnnn mmmm 1101" [MACH, MACL <- n, m; commutes] MUL_64 SH2;
    MAC_W   "mac.w @{m}+,@{n}+" "0100 nnnn mmmm 1111" [MACH, MACL, n, m <- MACH, MACL, S, n, m, memory] MAC    SH1;
    MAC_L   "mac.l @{m}+,@{n}+" "0000 nnnn mmmm 1111" [MACH, MACL, n, m <- MACH, MACL, S, n, m, memory] MAC    SH2;

    // Comparisons. `cmp/gt m,n` asks whether n > m.
    CMP_EQ     "cmp/eq {m},{n}"         "0011 nnnn mmmm 0000" [T <- n, m; commutes]  ALU    SH1;
    CMP_EQ_IMM "cmp/eq #{i:s},r0"       "1000 1000 iiii iiii" [T <- R0]              ALU    SH1;
    CMP_HS     "cmp/hs {m},{n}"         "0011 nnnn mmmm 0010" [T <- n, m]            ALU    SH1;
    CMP_GE     "cmp/ge {m},{n}"         "0011 nnnn mmmm 0011" [T <- n, m]            ALU    SH1;
    CMP_HI     "cmp/hi {m},{n}"         "0011 nnnn mmmm 0110" [T <- n, m]            ALU    SH1;
    CMP_GT     "cmp/gt {m},{n}"         "0011 nnnn mmmm 0111" [T <- n, m]            ALU    SH1;
    CMP_PZ     "cmp/pz {n}"             "0100 nnnn 0001 0001" [T <- n]               ALU    SH1;
    CMP_PL     "cmp/pl {n}"             "0100 nnnn 0001 0101" [T <- n]               ALU    SH1;
    CMP_STR    "cmp/str {m},{n}"        "0010 nnnn mmmm 1100" [T <- n, m; commutes]  ALU    SH1;
    TST        "tst {m},{n}"            "0010 nnnn mmmm 1000" [T <- n, m; commutes]  ALU    SH1;
    TST_IMM    "tst #{i:u},r0"          "1100 1000 iiii iiii" [T <- R0]              ALU    SH1;
    TST_B      "tst.b #{i:u},@(r0,gbr)" "1100 1100 iiii iiii" [T <- R0, GBR, memory] MODIFY SH1;

    // Logic.
    AND     "and {m},{n}"            "0010 nnnn mmmm 1001" [n <- n, m; commutes]       ALU    SH1;
    AND_IMM "and #{i:u},r0"          "1100 1001 iiii iiii" [R0 <- R0]                  ALU    SH1;
    AND_B   "and.b #{i:u},@(r0,gbr)" "1100 1101 iiii iiii" [memory <- R0, GBR, memory] MODIFY SH1;
    XOR     "xor {m},{n}"            "0010 nnnn mmmm 1010" [n <- n, m; commutes]       ALU    SH1;
    XOR_IMM "xor #{i:u},r0"          "1100 1010 iiii iiii" [R0 <- R0]                  ALU    SH1;
    XOR_B   "xor.b #{i:u},@(r0,gbr)" "1100 1110 iiii iiii" [memory <- R0, GBR, memory] MODIFY SH1;
    OR      "or {m},{n}"             "0010 nnnn mmmm 1011" [n <- n, m; commutes]       ALU    SH1;
    OR_IMM  "or #{i:u},r0"           "1100 1011 iiii iiii" [R0 <- R0]                  ALU    SH1;
    OR_B    "or.b #{i:u},@(r0,gbr)"  "1100 1111 iiii iiii" [memory <- R0, GBR, memory] MODIFY SH1;
    NOT     "not {m},{n}"            "0110 nnnn mmmm 0111" [n <- m]                    ALU    SH1;

    // Shifts and rotations.
    SHLL   "shll {n}"     "0100 nnnn 0000 0000" [n, T <- n]    ALU SH1;
    SHLR   "shlr {n}"     "0100 nnnn 0000 0001" [n, T <- n]    ALU SH1;
    SHAL   "shal {n}"     "0100 nnnn 0010 0000" [n, T <- n]    ALU SH1;
    SHAR   "shar {n}"     "0100 nnnn 0010 0001" [n, T <- n]    ALU SH1;
    ROTL   "rotl {n}"     "0100 nnnn 0000 0100" [n, T <- n]    ALU SH1;
    ROTR   "rotr {n}"     "0100 nnnn 0000 0101" [n, T <- n]    ALU SH1;
    ROTCL  "rotcl {n}"    "0100 nnnn 0010 0100" [n, T <- n, T] ALU SH1;
    ROTCR  "rotcr {n}"    "0100 nnnn 0010 0101" [n, T <- n, T] ALU SH1;
    SHLL2  "shll2 {n}"    "0100 nnnn 0000 1000" [n <- n]       ALU SH1;
    SHLR2  "shlr2 {n}"    "0100 nnnn 0000 1001" [n <- n]       ALU SH1;
    SHLL8  "shll8 {n}"    "0100 nnnn 0001 1000" [n <- n]       ALU SH1;
    SHLR8  "shlr8 {n}"    "0100 nnnn 0001 1001" [n <- n]       ALU SH1;
    SHLL16 "shll16 {n}"   "0100 nnnn 0010 1000" [n <- n]       ALU SH1;
    SHLR16 "shlr16 {n}"   "0100 nnnn 0010 1001" [n <- n]       ALU SH1;
    SHAD   "shad {m},{n}" "0100 nnnn mmmm 1100" [n <- n, m]    ALU SHIFT;
    SHLD   "shld {m},{n}" "0100 nnnn mmmm 1101" [n <- n, m]    ALU SHIFT;

    // Branches.
    BT   "bt {d:pc}"   "1000 1001 dddd dddd" [<- T, pc; branch, conditional]          BRANCH SH1;
    BF   "bf {d:pc}"   "1000 1011 dddd dddd" [<- T, pc; branch, conditional]          BRANCH SH1;
    BT_S "bt.s {d:pc}" "1000 1101 dddd dddd" [<- T, pc; branch, conditional, delayed] BRANCH SH2;
    BF_S "bf.s {d:pc}" "1000 1111 dddd dddd" [<- T, pc; branch, conditional, delayed] BRANCH SH2;
    BRA  "bra {d:pc}"  "1010 dddd dddd dddd" [<- pc; branch, delayed]                 JUMP   SH1;
    BRAF "braf {m}"    "0000 mmmm 0010 0011" [<- m, pc; branch, delayed]              JUMP   SH2;
    JMP  "jmp @{m}"    "0100 mmmm 0010 1011" [<- m; branch, delayed]                  JUMP   SH1;
    BSR  "bsr {d:pc}"  "1011 dddd dddd dddd" [PR <- pc; call, delayed]                JUMP   SH1;
    BSRF "bsrf {m}"    "0000 mmmm 0000 0011" [PR <- m, pc; call, delayed]             JUMP   SH2;
    JSR  "jsr @{m}"    "0100 mmmm 0000 1011" [PR <- m; call, delayed]                 JUMP   SH1;
    RTS  "rts"         "0000 0000 0000 1011" [<- PR; returns, delayed]                JUMP   SH1;

    // Atomic operations.
    TAS   "tas.b @{n}"        "0100 nnnn 0001 1011" [memory, T <- n, memory; effects]           MODIFY SH1;
    CAS   "cas.l {m},{n},@r0" "0010 nnnn mmmm 0011" [memory, n, T <- m, n, R0, memory; effects] MODIFY J2;
    MOVLI "movli.l @{m},r0"   "0000 mmmm 0110 0011" [R0 <- m, memory; effects]                  LOAD   SH4A;
    MOVCO "movco.l r0,@{n}"   "0000 nnnn 0111 0011" [memory, T <- R0, n; effects]               STORE  SH4A;
    SYNCO "synco"             "0000 0000 1010 1011" [memory <- memory; effects]                 SYSTEM SH4A;

    // Control of the processor. `rte` and `trapa` use the stack up to SH-2, and SSR and SPC after.
    NOP    "nop"          "0000 0000 0000 1001" []                                   ALU      SH1;
    CLRT   "clrt"         "0000 0000 0000 1000" [T <-]                               ALU      SH1;
    SETT   "sett"         "0000 0000 0001 1000" [T <-]                               ALU      SH1;
    CLRS   "clrs"         "0000 0000 0100 1000" [S <-]                               ALU      SH3;
    SETS   "sets"         "0000 0000 0101 1000" [S <-]                               ALU      SH3;
    CLRMAC "clrmac"       "0000 0000 0010 1000" [MACH, MACL <-]                      MAC_MOVE SH1;
    SLEEP  "sleep"        "0000 0000 0001 1011" [; effects]                          SYSTEM   SH1;
    LDTLB  "ldtlb"        "0000 0000 0011 1000" [; effects]                          SYSTEM   SH3;
    RTE    "rte"          "0000 0000 0010 1011" [SR, R15 <- R15, SSR, SPC, memory; returns, delayed, effects] SYSTEM   SH1;
    TRAPA  "trapa #{i:u}" "1100 0011 iiii iiii" [memory <- SR, VBR, R15, memory; not_in_slot, effects] SYSTEM   SH1;
    PREF   "pref @{n}"    "0000 nnnn 1000 0011" [<- n; effects]                      SYSTEM   SH3;
    OCBI   "ocbi @{n}"    "0000 nnnn 1001 0011" [memory <- n, memory; effects]       SYSTEM   SH4;
    OCBP   "ocbp @{n}"    "0000 nnnn 1010 0011" [memory <- n, memory; effects]       SYSTEM   SH4;
    OCBWB  "ocbwb @{n}"   "0000 nnnn 1011 0011" [memory <- n, memory; effects]       SYSTEM   SH4;
    PREFI  "prefi @{n}"   "0000 nnnn 1101 0011" [<- n; not_in_slot, effects]         SYSTEM   SH4A;
    ICBI   "icbi @{n}"    "0000 nnnn 1110 0011" [<- n, memory; not_in_slot, effects] SYSTEM   SH4A;

    // System registers.
    LDS_MACH      "lds {m},mach"      "0100 mmmm 0000 1010" [MACH <- m]                      MAC_MOVE SH1;
    LDS_MACH_INC  "lds.l @{m}+,mach"  "0100 mmmm 0000 0110" [MACH, m <- m, memory]           POP      SH1;
    STS_MACH      "sts mach,{n}"      "0000 nnnn 0000 1010" [n <- MACH]                      MAC_MOVE SH1;
    STS_MACH_DEC  "sts.l mach,@-{n}"  "0100 nnnn 0000 0010" [memory, n <- MACH, n]           STORE    SH1;
    LDS_MACL      "lds {m},macl"      "0100 mmmm 0001 1010" [MACL <- m]                      MAC_MOVE SH1;
    LDS_MACL_INC  "lds.l @{m}+,macl"  "0100 mmmm 0001 0110" [MACL, m <- m, memory]           POP      SH1;
    STS_MACL      "sts macl,{n}"      "0000 nnnn 0001 1010" [n <- MACL]                      MAC_MOVE SH1;
    STS_MACL_DEC  "sts.l macl,@-{n}"  "0100 nnnn 0001 0010" [memory, n <- MACL, n]           STORE    SH1;
    LDS_PR        "lds {m},pr"        "0100 mmmm 0010 1010" [PR <- m]                        ALU      SH1;
    LDS_PR_INC    "lds.l @{m}+,pr"    "0100 mmmm 0010 0110" [PR, m <- m, memory]             POP      SH1;
    STS_PR        "sts pr,{n}"        "0000 nnnn 0010 1010" [n <- PR]                        ALU      SH1;
    STS_PR_DEC    "sts.l pr,@-{n}"    "0100 nnnn 0010 0010" [memory, n <- PR, n]             STORE    SH1;
    LDS_FPUL      "lds {m},fpul"      "0100 mmmm 0101 1010" [FPUL <- m]                      FP_MOVE  FPU2;
    LDS_FPUL_INC  "lds.l @{m}+,fpul"  "0100 mmmm 0101 0110" [FPUL, m <- m, memory]           POP      FPU2;
    STS_FPUL      "sts fpul,{n}"      "0000 nnnn 0101 1010" [n <- FPUL]                      FP_MOVE  FPU2;
    STS_FPUL_DEC  "sts.l fpul,@-{n}"  "0100 nnnn 0101 0010" [memory, n <- FPUL, n]           STORE    FPU2;
    LDS_FPSCR     "lds {m},fpscr"     "0100 mmmm 0110 1010" [FPSCR <- m; effects]            FP_MOVE  FPU2;
    LDS_FPSCR_INC "lds.l @{m}+,fpscr" "0100 mmmm 0110 0110" [FPSCR, m <- m, memory; effects] POP      FPU2;
    STS_FPSCR     "sts fpscr,{n}"     "0000 nnnn 0110 1010" [n <- FPSCR; effects]            FP_MOVE  FPU2;
    STS_FPSCR_DEC "sts.l fpscr,@-{n}" "0100 nnnn 0110 0010" [memory, n <- FPSCR, n; effects] STORE    FPU2;

    // Control registers.
    LDC_SR       "ldc {m},sr"           "0100 mmmm 0000 1110" [SR <- m; not_in_slot, effects]            SYSTEM SH1;
    LDC_SR_INC   "ldc.l @{m}+,sr"       "0100 mmmm 0000 0111" [SR, m <- m, memory; not_in_slot, effects] SYSTEM SH1;
    STC_SR       "stc sr,{n}"           "0000 nnnn 0000 0010" [n <- SR; effects]                         ALU    SH1;
    STC_SR_DEC   "stc.l sr,@-{n}"       "0100 nnnn 0000 0011" [memory, n <- SR, n; effects]              STORE  SH1;
    LDC_GBR      "ldc {m},gbr"          "0100 mmmm 0001 1110" [GBR <- m]                                 ALU    SH1;
    LDC_GBR_INC  "ldc.l @{m}+,gbr"      "0100 mmmm 0001 0111" [GBR, m <- m, memory]                      POP    SH1;
    STC_GBR      "stc gbr,{n}"          "0000 nnnn 0001 0010" [n <- GBR]                                 ALU    SH1;
    STC_GBR_DEC  "stc.l gbr,@-{n}"      "0100 nnnn 0001 0011" [memory, n <- GBR, n]                      STORE  SH1;
    LDC_VBR      "ldc {m},vbr"          "0100 mmmm 0010 1110" [VBR <- m; effects]                        SYSTEM SH1;
    LDC_VBR_INC  "ldc.l @{m}+,vbr"      "0100 mmmm 0010 0111" [VBR, m <- m, memory; effects]             SYSTEM SH1;
    STC_VBR      "stc vbr,{n}"          "0000 nnnn 0010 0010" [n <- VBR]                                 ALU    SH1;
    STC_VBR_DEC  "stc.l vbr,@-{n}"      "0100 nnnn 0010 0011" [memory, n <- VBR, n]                      STORE  SH1;
    LDC_SSR      "ldc {m},ssr"          "0100 mmmm 0011 1110" [SSR <- m; effects]                        SYSTEM SH3;
    LDC_SSR_INC  "ldc.l @{m}+,ssr"      "0100 mmmm 0011 0111" [SSR, m <- m, memory; effects]             SYSTEM SH3;
    STC_SSR      "stc ssr,{n}"          "0000 nnnn 0011 0010" [n <- SSR]                                 ALU    SH3;
    STC_SSR_DEC  "stc.l ssr,@-{n}"      "0100 nnnn 0011 0011" [memory, n <- SSR, n]                      STORE  SH3;
    LDC_SPC      "ldc {m},spc"          "0100 mmmm 0100 1110" [SPC <- m; effects]                        SYSTEM SH3;
    LDC_SPC_INC  "ldc.l @{m}+,spc"      "0100 mmmm 0100 0111" [SPC, m <- m, memory; effects]             SYSTEM SH3;
    STC_SPC      "stc spc,{n}"          "0000 nnnn 0100 0010" [n <- SPC]                                 ALU    SH3;
    STC_SPC_DEC  "stc.l spc,@-{n}"      "0100 nnnn 0100 0011" [memory, n <- SPC, n]                      STORE  SH3;
    LDC_SGR      "ldc {m},sgr"          "0100 mmmm 0011 1010" [SGR <- m; effects]                        SYSTEM SH4;
    LDC_SGR_INC  "ldc.l @{m}+,sgr"      "0100 mmmm 0011 0110" [SGR, m <- m, memory; effects]             SYSTEM SH4;
    STC_SGR      "stc sgr,{n}"          "0000 nnnn 0011 1010" [n <- SGR]                                 ALU    SH4;
    STC_SGR_DEC  "stc.l sgr,@-{n}"      "0100 nnnn 0011 0010" [memory, n <- SGR, n]                      STORE  SH4;
    LDC_DBR      "ldc {m},dbr"          "0100 mmmm 1111 1010" [DBR <- m; effects]                        SYSTEM SH4;
    LDC_DBR_INC  "ldc.l @{m}+,dbr"      "0100 mmmm 1111 0110" [DBR, m <- m, memory; effects]             SYSTEM SH4;
    STC_DBR      "stc dbr,{n}"          "0000 nnnn 1111 1010" [n <- DBR]                                 ALU    SH4;
    STC_DBR_DEC  "stc.l dbr,@-{n}"      "0100 nnnn 1111 0010" [memory, n <- DBR, n]                      STORE  SH4;
    LDC_BANK     "ldc {m},{n:bank}"     "0100 mmmm 1nnn 1110" [n <- m; effects]                          SYSTEM SH3;
    LDC_BANK_INC "ldc.l @{m}+,{n:bank}" "0100 mmmm 1nnn 0111" [n, m <- m, memory; effects]               SYSTEM SH3;
    STC_BANK     "stc {m:bank},{n}"     "0000 nnnn 1mmm 0010" [n <- m]                                   ALU    SH3;
    STC_BANK_DEC "stc.l {m:bank},@-{n}" "0100 nnnn 1mmm 0011" [memory, n <- m, n]                        STORE  SH3;

    // FPU moves of single registers, while FPSCR.SZ is 0.
    FMOV         "fmov {m:fr},{n:fr}"    "1111 nnnn mmmm 1100" [n <- m, FPSCR]             FP_MOVE FPU2;
    FLOAD        "fmov @{m},{n:fr}"      "1111 nnnn mmmm 1000" [n <- m, memory, FPSCR]     LOAD    FPU2;
    FLOAD_INC    "fmov @{m}+,{n:fr}"     "1111 nnnn mmmm 1001" [n, m <- m, memory, FPSCR]  POP     FPU2;
    FLOAD_INDEX  "fmov @(r0,{m}),{n:fr}" "1111 nnnn mmmm 0110" [n <- R0, m, memory, FPSCR] LOAD    FPU2;
    FSTORE       "fmov {m:fr},@{n}"      "1111 nnnn mmmm 1010" [memory <- m, n, FPSCR]     STORE   FPU2;
    FSTORE_DEC   "fmov {m:fr},@-{n}"     "1111 nnnn mmmm 1011" [memory, n <- m, n, FPSCR]  STORE   FPU2;
    FSTORE_INDEX "fmov {m:fr},@(r0,{n})" "1111 nnnn mmmm 0111" [memory <- m, R0, n, FPSCR] STORE   FPU2;

    // FPU moves of pairs, while FPSCR.SZ is 1.
    FMOV_D         "fmov {m:dr},{n:dr}"    "1111 nnn0 mmm0 1100" [n <- m, FPSCR; alias]             FP_MOVE FPU4;
    FMOV_D_TO_X    "fmov {m:dr},{n:xd}"    "1111 nnn1 mmm0 1100" [n <- m, FPSCR; alias]             FP_MOVE FPU4;
    FMOV_X_TO_D    "fmov {m:xd},{n:dr}"    "1111 nnn0 mmm1 1100" [n <- m, FPSCR; alias]             FP_MOVE FPU4;
    FMOV_X         "fmov {m:xd},{n:xd}"    "1111 nnn1 mmm1 1100" [n <- m, FPSCR; alias]             FP_MOVE FPU4;
    FLOAD_D        "fmov @{m},{n:dr}"      "1111 nnn0 mmmm 1000" [n <- m, memory, FPSCR; alias]     LOAD    FPU4;
    FLOAD_D_INC    "fmov @{m}+,{n:dr}"     "1111 nnn0 mmmm 1001" [n, m <- m, memory, FPSCR; alias]  POP     FPU4;
    FLOAD_D_INDEX  "fmov @(r0,{m}),{n:dr}" "1111 nnn0 mmmm 0110" [n <- R0, m, memory, FPSCR; alias] LOAD    FPU4;
    FSTORE_D       "fmov {m:dr},@{n}"      "1111 nnnn mmm0 1010" [memory <- m, n, FPSCR; alias]     STORE   FPU4;
    FSTORE_D_DEC   "fmov {m:dr},@-{n}"     "1111 nnnn mmm0 1011" [memory, n <- m, n, FPSCR; alias]  STORE   FPU4;
    FSTORE_D_INDEX "fmov {m:dr},@(r0,{n})" "1111 nnnn mmm0 0111" [memory <- m, R0, n, FPSCR; alias] STORE   FPU4;
    FLOAD_X        "fmov @{m},{n:xd}"      "1111 nnn1 mmmm 1000" [n <- m, memory, FPSCR; alias]     LOAD    FPU4;
    FLOAD_X_INC    "fmov @{m}+,{n:xd}"     "1111 nnn1 mmmm 1001" [n, m <- m, memory, FPSCR; alias]  POP     FPU4;
    FLOAD_X_INDEX  "fmov @(r0,{m}),{n:xd}" "1111 nnn1 mmmm 0110" [n <- R0, m, memory, FPSCR; alias] LOAD    FPU4;
    FSTORE_X       "fmov {m:xd},@{n}"      "1111 nnnn mmm1 1010" [memory <- m, n, FPSCR; alias]     STORE   FPU4;
    FSTORE_X_DEC   "fmov {m:xd},@-{n}"     "1111 nnnn mmm1 1011" [memory, n <- m, n, FPSCR; alias]  STORE   FPU4;
    FSTORE_X_INDEX "fmov {m:xd},@(r0,{n})" "1111 nnnn mmm1 0111" [memory <- m, R0, n, FPSCR; alias] STORE   FPU4;

    // Single precision, while FPSCR.PR is 0.
    FADD    "fadd {m:fr},{n:fr}"     "1111 nnnn mmmm 0000" [n <- n, m, FPSCR; commutes] FP_SINGLE FPU2;
    FSUB    "fsub {m:fr},{n:fr}"     "1111 nnnn mmmm 0001" [n <- n, m, FPSCR]           FP_SINGLE FPU2;
    FMUL    "fmul {m:fr},{n:fr}"     "1111 nnnn mmmm 0010" [n <- n, m, FPSCR; commutes] FP_SINGLE FPU2;
    FDIV    "fdiv {m:fr},{n:fr}"     "1111 nnnn mmmm 0011" [n <- n, m, FPSCR]           FP_DIVIDE FPU2;
    FCMP_EQ "fcmp/eq {m:fr},{n:fr}"  "1111 nnnn mmmm 0100" [T <- n, m, FPSCR; commutes] FP_SINGLE FPU2;
    FCMP_GT "fcmp/gt {m:fr},{n:fr}"  "1111 nnnn mmmm 0101" [T <- n, m, FPSCR]           FP_SINGLE FPU2;
    FNEG    "fneg {n:fr}"            "1111 nnnn 0100 1101" [n <- n, FPSCR]              FP_MOVE   FPU2;
    FABS    "fabs {n:fr}"            "1111 nnnn 0101 1101" [n <- n, FPSCR]              FP_MOVE   FPU2;
    FSQRT   "fsqrt {n:fr}"           "1111 nnnn 0110 1101" [n <- n, FPSCR]              FP_DIVIDE FPU3;
    FLOAT   "float fpul,{n:fr}"      "1111 nnnn 0010 1101" [n <- FPUL, FPSCR]           FP_SINGLE FPU2;
    FTRC    "ftrc {m:fr},fpul"       "1111 mmmm 0011 1101" [FPUL <- m, FPSCR]           FP_SINGLE FPU2;
    FMAC    "fmac fr0,{m:fr},{n:fr}" "1111 nnnn mmmm 1110" [n <- FR0, m, n, FPSCR]      FP_SINGLE FPU2;
    FLDI0   "fldi0 {n:fr}"           "1111 nnnn 1000 1101" [n <- FPSCR]                 FP_MOVE   FPU2;
    FLDI1   "fldi1 {n:fr}"           "1111 nnnn 1001 1101" [n <- FPSCR]                 FP_MOVE   FPU2;
    FSRRA   "fsrra {n:fr}"           "1111 nnnn 0111 1101" [n <- n, FPSCR]              FP_VECTOR FPU4;
    FSCA    "fsca fpul,{n:dr}"       "1111 nnn0 1111 1101" [n <- FPUL, FPSCR]           FP_VECTOR FPU4;
    FIPR    "fipr {m:fv},{n:fv}"     "1111 nnmm 1110 1101" [n <- n, m, FPSCR]           FP_VECTOR FPU4;
    FTRV    "ftrv xmtrx,{n:fv}"      "1111 nn01 1111 1101" [n <- XMTRX, n, FPSCR]       FP_VECTOR FPU4;

    // Double precision, while FPSCR.PR is 1.
    FADD_D    "fadd {m:dr},{n:dr}"    "1111 nnn0 mmm0 0000" [n <- n, m, FPSCR; commutes, alias] FP_DOUBLE FPU4;
    FSUB_D    "fsub {m:dr},{n:dr}"    "1111 nnn0 mmm0 0001" [n <- n, m, FPSCR; alias]           FP_DOUBLE FPU4;
    FMUL_D    "fmul {m:dr},{n:dr}"    "1111 nnn0 mmm0 0010" [n <- n, m, FPSCR; commutes, alias] FP_DOUBLE FPU4;
    FDIV_D    "fdiv {m:dr},{n:dr}"    "1111 nnn0 mmm0 0011" [n <- n, m, FPSCR; alias]           FP_DIVIDE FPU4;
    FCMP_EQ_D "fcmp/eq {m:dr},{n:dr}" "1111 nnn0 mmm0 0100" [T <- n, m, FPSCR; commutes, alias] FP_DOUBLE FPU4;
    FCMP_GT_D "fcmp/gt {m:dr},{n:dr}" "1111 nnn0 mmm0 0101" [T <- n, m, FPSCR; alias]           FP_DOUBLE FPU4;
    FNEG_D    "fneg {n:dr}"           "1111 nnn0 0100 1101" [n <- n, FPSCR; alias]              FP_MOVE   FPU4;
    FABS_D    "fabs {n:dr}"           "1111 nnn0 0101 1101" [n <- n, FPSCR; alias]              FP_MOVE   FPU4;
    FSQRT_D   "fsqrt {n:dr}"          "1111 nnn0 0110 1101" [n <- n, FPSCR; alias]              FP_DIVIDE FPU4;
    FLOAT_D   "float fpul,{n:dr}"     "1111 nnn0 0010 1101" [n <- FPUL, FPSCR; alias]           FP_DOUBLE FPU4;
    FTRC_D    "ftrc {m:dr},fpul"      "1111 mmm0 0011 1101" [FPUL <- m, FPSCR; alias]           FP_DOUBLE FPU4;
    FCNVSD    "fcnvsd fpul,{n:dr}"    "1111 nnn0 1010 1101" [n <- FPUL, FPSCR]                  FP_DOUBLE FPU4;
    FCNVDS    "fcnvds {m:dr},fpul"    "1111 mmm0 1011 1101" [FPUL <- m, FPSCR]                  FP_DOUBLE FPU4;

    // FPUL, and changes of mode.
    FSTS  "fsts fpul,{n:fr}" "1111 nnnn 0000 1101" [n <- FPUL]      FP_MOVE FPU2;
    FLDS  "flds {m:fr},fpul" "1111 mmmm 0001 1101" [FPUL <- m]      FP_MOVE FPU2;
    FSCHG "fschg"            "1111 0011 1111 1101" [FPSCR <- FPSCR] FP_MOVE FPU4;
    FPCHG "fpchg"            "1111 0111 1111 1101" [FPSCR <- FPSCR] FP_MOVE FPU4A;
    FRCHG "frchg"            "1111 1011 1111 1101" [FPSCR, FV0, FV4, FV8, FV12, XMTRX <- FPSCR, FV0, FV4, FV8, FV12, XMTRX] FP_MOVE FPU4;
}
