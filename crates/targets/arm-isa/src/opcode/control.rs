//! Branches, system instructions, and the directives that stand among instructions.

// The columns: names, syntax, bits, "writes = reads; flags", timing class, feature.
crate::notation::instructions! {
    from super::memory::END;

    // Branches, calls and returns.
    B         "b {l:branch}"      "1110 1010 llll llll llll llll llll llll" "= pc; branch"                  BRANCH V7;
    B_IF      "b{c} {l:branch}"   "cccc 1010 llll llll llll llll llll llll" "= pc NZCV; branch conditional" BRANCH V7;
    BL        "bl {l:call}"       "1110 1011 llll llll llll llll llll llll" "LR = pc; call"                 BRANCH V7;
    BL_IF     "bl{c} {l:call_if}" "cccc 1011 llll llll llll llll llll llll" "LR = pc LR NZCV; call"         BRANCH V7;
    BLX_THUMB "blx {l:thumb}"     "1111 101l LLLL LLLL LLLL LLLL LLLL LLLL" "LR = pc; call"                 BRANCH V7;
    BLX       "blx{c} {m}"        "cccc 0001 0010 1111 1111 1111 0011 mmmm" "LR = m; call"                  BRANCH V7;
    RETURN    "bx{c} lr"          "cccc 0001 0010 1111 1111 1111 0001 1110" "= LR; returns"                 BRANCH V7;
    BX        "bx{c} {m:any}"     "cccc 0001 0010 1111 1111 1111 0001 mmmm" "= m; branch"                   BRANCH V7;
    BXJ       "bxj{c} {m}"        "cccc 0001 0010 1111 1111 1111 0010 mmmm" "= m; branch"                   BRANCH V7;

    // The usual ways to write the PC, with the flags that the general rows lack.
    POP_RETURN   "pop{c} {l:with_pc}"                 "cccc 1000 1011 1101 llll llll llll llll" "l SP = SP memory; returns alias" LOAD_MANY V7;
    JUMP_ADD     "add{c} pc, {n:any}, {m}{s:shift}"   "cccc 0000 1000 nnnn 1111 ssss sss0 mmmm" "= n m pc; branch alias"          BRANCH V7;
    JUMP_LOAD    "ldr{c} pc, [{n:any}, {m}{s:shift}]" "cccc 0111 1001 nnnn 1111 ssss sss0 mmmm" "= n m pc memory; branch alias"   BRANCH V7;
    JUMP_LITERAL "ldr{c} pc, {l:literal}"             "cccc 0101 L001 1111 1111 llll llll llll" "= pc memory; branch alias"       BRANCH V7;

    // Hints and exceptions.
    NOP     "nop"               "1110 0011 0010 0000 1111 0000 0000 0000" "="                               ALU V7;
    NOP_IF  "nop{c}"            "cccc 0011 0010 0000 1111 0000 0000 0000" "="                               ALU V7;
    YIELD   "yield{c}"          "cccc 0011 0010 0000 1111 0000 0000 0001" "=; effects"                      SYSTEM V7;
    WFE WFI "wf<e|i>{c}"        "cccc 0011 0010 0000 1111 0000 0000 001*" "=; effects"                      SYSTEM V7;
    SEV     "sev{c}"            "cccc 0011 0010 0000 1111 0000 0000 0100" "=; effects"                      SYSTEM V7;
    CSDB    "csdb"              "1110 0011 0010 0000 1111 0000 0001 0100" "=; effects"                      SYSTEM V7;
    DBG     "dbg{c} #{i:u}"     "cccc 0011 0010 0000 1111 0000 1111 iiii" "=; effects"                      SYSTEM V7;
    HINT    "hint{c} #{i:hint}" "cccc 0011 0010 0000 1111 0000 iiii iiii" "=; effects"                      SYSTEM V7;
    SVC     "svc{c} #{i:u}"     "cccc 1111 iiii iiii iiii iiii iiii iiii" "memory = memory; effects"        SYSTEM V7;
    BKPT    "bkpt #{i:u}"       "1110 0001 0010 iiii iiii iiii 0111 iiii" "=; effects"                      SYSTEM V7;
    BKPT_0  "bkpt"              "1110 0001 0010 0000 0000 0000 0111 0000" "=; effects alias"                SYSTEM V7;
    TRAP    "trap"              "1110 0111 1111 1111 1101 1110 1111 1110" "=; effects"                      SYSTEM V7;
    UDF     "udf #{i:u}"        "1110 0111 1111 iiii iiii iiii 1111 iiii" "=; effects"                      SYSTEM V7;
    SMC     "smc{c} #{i:u}"     "cccc 0001 0110 0000 0000 0000 0111 iiii" "memory = memory; effects"        SYSTEM SECURITY;
    HVC     "hvc #{i:u}"        "1110 0001 0100 iiii iiii iiii 0111 iiii" "memory = memory; effects"        SYSTEM VIRTUALIZATION;
    ERET    "eret{c}"           "cccc 0001 0110 0000 0000 0000 0110 1110" "NZCV Q GE = LR; returns effects" SYSTEM VIRTUALIZATION;

    // The processor's state.
    MRS                   "mrs{c} {d}, {r:status}"          "cccc 0001 0r00 1111 dddd 0000 0000 0000" "d = NZCV Q GE; effects"           SYSTEM V7;
    MSR                   "msr{c} {f:fields}, {n}"          "cccc 0001 0f10 ffff 1111 0000 0000 nnnn" "NZCV Q GE = n NZCV Q GE; effects" SYSTEM V7;
    MSR_IMM               "msr{c} {f:fields}, #{i:rotated}" "cccc 0011 0f10 ffff 1111 iiii iiii iiii" "NZCV Q GE = NZCV Q GE; effects"   SYSTEM V7;
    CPS                   "cps #{m:u}"                      "1111 0001 0000 0010 0000 0000 000m mmmm" "=; effects"                       SYSTEM V7;
    CPSIE CPSID           "cps<ie|id> {f:masks}"            "1111 0001 0000 1*00 0000 000f ff00 0000" "=; effects"                       SYSTEM V7;
    CPSIE_MODE CPSID_MODE "cps<ie|id> {f:masks}, #{m:u}"    "1111 0001 0000 1*10 0000 000f ff0m mmmm" "=; effects"                       SYSTEM V7;
    SETEND                "setend {e:endian}"               "1111 0001 0000 0001 0000 00e0 0000 0000" "=; effects"                       SYSTEM V7;

    // The state of other modes.
    LDMDA_USER LDM_USER LDMDB_USER LDMIB_USER
        "ldm<da||db|ib>{c} {n}, {l:list} ^"  "cccc 100* *101 nnnn llll llll llll llll" "l = n memory; effects"         SYSTEM V7;
    STMDA_USER STM_USER STMDB_USER STMIB_USER
        "stm<da||db|ib>{c} {n}, {l:list} ^"  "cccc 100* *100 nnnn llll llll llll llll" "memory = n l; effects"         SYSTEM V7;
    LDMDA_RETURN LDM_RETURN LDMDB_RETURN LDMIB_RETURN
        "ldm<da||db|ib>{c} {n}!, {l:with_pc} ^" "cccc 100* *111 nnnn llll llll llll llll" "l n = n memory; effects"       SYSTEM V7;
    RFEDA RFEIA RFEDB RFEIB
        "rfe<da|ia|db|ib> {n}"               "1111 100* *001 nnnn 0000 1010 0000 0000" "= n memory; returns effects"   SYSTEM V7;
    RFEDA_UPDATE RFEIA_UPDATE RFEDB_UPDATE RFEIB_UPDATE
        "rfe<da|ia|db|ib> {n}!"              "1111 100* *011 nnnn 0000 1010 0000 0000" "n = n memory; returns effects" SYSTEM V7;
    SRSDA SRSIA SRSDB SRSIB
        "srs<da|ia|db|ib> sp, #{m:u}"        "1111 100* *100 1101 0000 0101 000m mmmm" "memory = LR; effects"          SYSTEM V7;
    SRSDA_UPDATE SRSIA_UPDATE SRSDB_UPDATE SRSIB_UPDATE
        "srs<da|ia|db|ib> sp!, #{m:u}"       "1111 100* *110 1101 0000 0101 000m mmmm" "memory = LR; effects"          SYSTEM V7;

    // Coprocessors.
    MRC_FLAGS MRC2_FLAGS
        "mrc<{c}|2> {p:cp}, #{a:u}, apsr_nzcv, {n:cr}, {m:cr}, #{b:u}" "<cccc|1111> 1110 aaa1 nnnn 1111 pppp bbb1 mmmm" "NZCV =; effects"          SYSTEM V7;
    MRC MRC2
        "mrc<{c}|2> {p:cp}, #{a:u}, {t}, {n:cr}, {m:cr}, #{b:u}"       "<cccc|1111> 1110 aaa1 nnnn tttt pppp bbb1 mmmm" "t =; effects"             SYSTEM V7;
    MCR MCR2
        "mcr<{c}|2> {p:cp}, #{a:u}, {t}, {n:cr}, {m:cr}, #{b:u}"       "<cccc|1111> 1110 aaa0 nnnn tttt pppp bbb1 mmmm" "= t; effects"             SYSTEM V7;
    MCR_0 MRC_0
        "<mcr|mrc>{c} {p:cp}, #{a:u}, {t}, {n:cr}, {m:cr}"             "cccc 1110 aaa* nnnn tttt pppp 0001 mmmm"        "<= t|t =>; effects alias" SYSTEM V7;
    MRRC MRRC2
        "mrrc<{c}|2> {p:cp}, #{a:u}, {t}, {u}, {m:cr}"                 "<cccc|1111> 1100 0101 uuuu tttt pppp aaaa mmmm" "t u =; effects"           SYSTEM V7;
    MCRR MCRR2
        "mcrr<{c}|2> {p:cp}, #{a:u}, {t}, {u}, {m:cr}"                 "<cccc|1111> 1100 0100 uuuu tttt pppp aaaa mmmm" "= t u; effects"           SYSTEM V7;
    CDP CDP2
        "cdp<{c}|2> {p:cp}, #{a:u}, {d:cr}, {n:cr}, {m:cr}, #{b:u}"    "<cccc|1111> 1110 aaaa nnnn dddd pppp bbb0 mmmm" "=; effects"               SYSTEM V7;
    THREAD_POINTER
        "mrc{c} p15, #0, {t}, c13, c0, #3"                             "cccc 1110 0001 1101 tttt 1111 0111 0000"        "t =; alias"               SYSTEM V7;

    // Their loads and stores.
    LDC LDCL LDC2 LDC2L
        "ldc<{c}|l{c}|2|2l> {p:cp}, {d:cr}, [{n:any}{o:words}]"    "<cccc|cccc|1111|1111> 1101 O*01 nnnn dddd pppp oooo oooo" "= n memory; effects"   SYSTEM V7;
    STC STCL STC2 STC2L
        "stc<{c}|l{c}|2|2l> {p:cp}, {d:cr}, [{n:any}{o:words}]"    "<cccc|cccc|1111|1111> 1101 O*00 nnnn dddd pppp oooo oooo" "memory = n; effects"   SYSTEM V7;
    LDC_PRE LDCL_PRE LDC2_PRE LDC2L_PRE
        "ldc<{c}|l{c}|2|2l> {p:cp}, {d:cr}, [{n}{o:word_step}]!"   "<cccc|cccc|1111|1111> 1101 O*11 nnnn dddd pppp oooo oooo" "n = n memory; effects" SYSTEM V7;
    STC_PRE STCL_PRE STC2_PRE STC2L_PRE
        "stc<{c}|l{c}|2|2l> {p:cp}, {d:cr}, [{n}{o:word_step}]!"   "<cccc|cccc|1111|1111> 1101 O*10 nnnn dddd pppp oooo oooo" "memory n = n; effects" SYSTEM V7;
    LDC_POST LDCL_POST LDC2_POST LDC2L_POST
        "ldc<{c}|l{c}|2|2l> {p:cp}, {d:cr}, [{n}]{o:word_step}"    "<cccc|cccc|1111|1111> 1100 O*11 nnnn dddd pppp oooo oooo" "n = n memory; effects" SYSTEM V7;
    STC_POST STCL_POST STC2_POST STC2L_POST
        "stc<{c}|l{c}|2|2l> {p:cp}, {d:cr}, [{n}]{o:word_step}"    "<cccc|cccc|1111|1111> 1100 O*10 nnnn dddd pppp oooo oooo" "memory n = n; effects" SYSTEM V7;
    LDC_OPTION LDCL_OPTION LDC2_OPTION LDC2L_OPTION
        "ldc<{c}|l{c}|2|2l> {p:cp}, {d:cr}, [{n:any}], {o:option}" "<cccc|cccc|1111|1111> 1100 1*01 nnnn dddd pppp oooo oooo" "= n memory; effects"   SYSTEM V7;
    STC_OPTION STCL_OPTION STC2_OPTION STC2L_OPTION
        "stc<{c}|l{c}|2|2l> {p:cp}, {d:cr}, [{n:any}], {o:option}" "<cccc|cccc|1111|1111> 1100 1*00 nnnn dddd pppp oooo oooo" "memory = n; effects"   SYSTEM V7;

    // Directives. All but `.inst` have size 0.
    INST                     ".inst {i:word}"                   "iiii iiii iiii iiii iiii iiii iiii iiii" "memory = memory; effects alias" SYSTEM V7;
    FNSTART FNEND CANTUNWIND ".<fnstart|fnend|cantunwind>"      ""                                        "=; effects alias"               SYSTEM V7;
    SAVE                     ".save {l:list}"                   ""                                        "= l; effects alias"             SYSTEM V7;
    VSAVE                    ".vsave {l:doubles}"               ""                                        "= l; effects alias"             SYSTEM VFP;
    PAD                      ".pad #{i:bytes}"                  ""                                        "=; effects alias"               SYSTEM V7;
    SETFP                    ".setfp {d}, {n}{i:frame}"         ""                                        "= d n; effects alias"           SYSTEM V7;
    MOVSP                    ".movsp {d}{i:frame}"              ""                                        "= d; effects alias"             SYSTEM V7;
    PERSONALITY              ".personality {s:symbol}"          ""                                        "=; effects alias"               SYSTEM V7;
    PERSONALITY_INDEX        ".personalityindex {i:routine}"    ""                                        "=; effects alias"               SYSTEM V7;
    DEPEND                   ".reloc ., R_ARM_NONE, {s:needed}" ""                                        "=; effects alias"               SYSTEM V7;
    IT                       "it {c:tested}"                    ""                                        "=; alias"                       ALU V7;
}
