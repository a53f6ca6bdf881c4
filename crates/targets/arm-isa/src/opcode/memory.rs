//! Loads and stores of the general registers.

// The columns: names, syntax, bits, "writes = reads; flags", timing class, feature.
crate::notation::instructions! {
    from super::integer::END;

    // Literals.
    LDR_LITERAL LDRB_LITERAL    "ldr<|b>{c} {t<:any|>}, {l:literal}" "cccc 0101 L*01 1111 tttt llll llll llll" "t = pc memory; alias"   LOAD V7;
    LDRH_LITERAL                "ldrh{c} {t}, {l:literal}"           "cccc 0001 L101 1111 tttt llll 1011 llll" "t = pc memory; alias"   LOAD V7;
    LDRSB_LITERAL LDRSH_LITERAL "ldrs<b|h>{c} {t}, {l:literal}"      "cccc 0001 L101 1111 tttt llll 11*1 llll" "t = pc memory; alias"   LOAD V7;
    LDRD_LITERAL                "ldrd{c} {t:pair}, {l:literal}"      "cccc 0001 L100 1111 ttt0 llll 1101 llll" "t = pc memory; alias"   LOAD V7;
    LDR_PC                      "ldr{c} {t}, [pc, {m}]"              "cccc 0111 1001 1111 tttt 0000 0000 mmmm" "t = m pc memory; alias" LOAD V7;

    // Loads and stores at a base plus an offset.
    LDR LDRB                "ldr<|b>{c} {t<:any|>}, [{n:any}{o:offset}]"                  "cccc 0101 O*01 nnnn tttt oooo oooo oooo" "t = n memory"   LOAD V7;
    LDRH                    "ldrh{c} {t}, [{n:any}{o:offset}]"                            "cccc 0001 O101 nnnn tttt oooo 1011 oooo" "t = n memory"   LOAD V7;
    LDRSB LDRSH             "ldrs<b|h>{c} {t}, [{n:any}{o:offset}]"                       "cccc 0001 O101 nnnn tttt oooo 11*1 oooo" "t = n memory"   LOAD V7;
    LDRD                    "ldrd{c} {t:pair}, [{n:any}{o:offset}]"                       "cccc 0001 O100 nnnn ttt0 oooo 1101 oooo" "t = n memory"   LOAD V7;
    STR STRB                "str<|b>{c} {t<:any|>}, [{n:any}{o:offset}]"                  "cccc 0101 O*00 nnnn tttt oooo oooo oooo" "memory = t n"   STORE V7;
    STRH                    "strh{c} {t}, [{n:any}{o:offset}]"                            "cccc 0001 O100 nnnn tttt oooo 1011 oooo" "memory = t n"   STORE V7;
    STRD                    "strd{c} {t:pair}, [{n:any}{o:offset}]"                       "cccc 0001 O100 nnnn ttt0 oooo 1111 oooo" "memory = t n"   STORE V7;
    LDR_INDEX LDRB_INDEX    "ldr<|b>{c} {t<:any|>}, [{n:any}, {u:direction}{m}{s:shift}]" "cccc 0111 u*01 nnnn tttt ssss sss0 mmmm" "t = n m memory" LOAD V7;
    LDRH_INDEX              "ldrh{c} {t}, [{n:any}, {u:direction}{m}]"                    "cccc 0001 u001 nnnn tttt 0000 1011 mmmm" "t = n m memory" LOAD V7;
    LDRSB_INDEX LDRSH_INDEX "ldrs<b|h>{c} {t}, [{n:any}, {u:direction}{m}]"               "cccc 0001 u001 nnnn tttt 0000 11*1 mmmm" "t = n m memory" LOAD V7;
    LDRD_INDEX              "ldrd{c} {t:pair}, [{n:any}, {u:direction}{m}]"               "cccc 0001 u000 nnnn ttt0 0000 1101 mmmm" "t = n m memory" LOAD V7;
    STR_INDEX STRB_INDEX    "str<|b>{c} {t<:any|>}, [{n:any}, {u:direction}{m}{s:shift}]" "cccc 0111 u*00 nnnn tttt ssss sss0 mmmm" "memory = t n m" STORE V7;
    STRH_INDEX              "strh{c} {t}, [{n:any}, {u:direction}{m}]"                    "cccc 0001 u000 nnnn tttt 0000 1011 mmmm" "memory = t n m" STORE V7;
    STRD_INDEX              "strd{c} {t:pair}, [{n:any}, {u:direction}{m}]"               "cccc 0001 u000 nnnn ttt0 0000 1111 mmmm" "memory = t n m" STORE V7;

    // Loads and stores that first add an offset to the base.
    LDR_PRE LDRB_PRE
        "ldr<|b>{c} {t<:any|>}, [{n}{o:step}]!"                    "cccc 0101 O*11 nnnn tttt oooo oooo oooo" "t n = n memory"          LOAD V7;
    LDRH_PRE
        "ldrh{c} {t}, [{n}{o:step}]!"                              "cccc 0001 O111 nnnn tttt oooo 1011 oooo" "t n = n memory"          LOAD V7;
    LDRSB_PRE LDRSH_PRE
        "ldrs<b|h>{c} {t}, [{n}{o:step}]!"                         "cccc 0001 O111 nnnn tttt oooo 11*1 oooo" "t n = n memory"          LOAD V7;
    LDRD_PRE
        "ldrd{c} {t:pair}, [{n}{o:step}]!"                         "cccc 0001 O110 nnnn ttt0 oooo 1101 oooo" "t n = n memory"          LOAD V7;
    STR_PRE STRB_PRE
        "str<|b>{c} {t<:any|>}, [{n}{o:step}]!"                    "cccc 0101 O*10 nnnn tttt oooo oooo oooo" "memory n = t n; early"   STORE V7;
    STRH_PRE
        "strh{c} {t}, [{n}{o:step}]!"                              "cccc 0001 O110 nnnn tttt oooo 1011 oooo" "memory n = t n; early"   STORE V7;
    STRD_PRE
        "strd{c} {t:pair}, [{n}{o:step}]!"                         "cccc 0001 O110 nnnn ttt0 oooo 1111 oooo" "memory n = t n; early"   STORE V7;
    LDR_PRE_INDEX LDRB_PRE_INDEX
        "ldr<|b>{c} {t<:any|>}, [{n}, {u:direction}{m}{s:shift}]!" "cccc 0111 u*11 nnnn tttt ssss sss0 mmmm" "t n = n m memory"        LOAD V7;
    LDRH_PRE_INDEX
        "ldrh{c} {t}, [{n}, {u:direction}{m}]!"                    "cccc 0001 u011 nnnn tttt 0000 1011 mmmm" "t n = n m memory"        LOAD V7;
    LDRSB_PRE_INDEX LDRSH_PRE_INDEX
        "ldrs<b|h>{c} {t}, [{n}, {u:direction}{m}]!"               "cccc 0001 u011 nnnn tttt 0000 11*1 mmmm" "t n = n m memory"        LOAD V7;
    LDRD_PRE_INDEX
        "ldrd{c} {t:pair}, [{n}, {u:direction}{m}]!"               "cccc 0001 u010 nnnn ttt0 0000 1101 mmmm" "t n = n m memory"        LOAD V7;
    STR_PRE_INDEX STRB_PRE_INDEX
        "str<|b>{c} {t<:any|>}, [{n}, {u:direction}{m}{s:shift}]!" "cccc 0111 u*10 nnnn tttt ssss sss0 mmmm" "memory n = t n m; early" STORE V7;
    STRH_PRE_INDEX
        "strh{c} {t}, [{n}, {u:direction}{m}]!"                    "cccc 0001 u010 nnnn tttt 0000 1011 mmmm" "memory n = t n m; early" STORE V7;
    STRD_PRE_INDEX
        "strd{c} {t:pair}, [{n}, {u:direction}{m}]!"               "cccc 0001 u010 nnnn ttt0 0000 1111 mmmm" "memory n = t n m; early" STORE V7;

    // Loads and stores that add an offset to the base afterwards.
    LDR_POST LDRB_POST
        "ldr<|b>{c} {t<:any|>}, [{n}]{o:step}"                    "cccc 0100 O*01 nnnn tttt oooo oooo oooo" "t n = n memory"          LOAD V7;
    LDRH_POST
        "ldrh{c} {t}, [{n}]{o:step}"                              "cccc 0000 O101 nnnn tttt oooo 1011 oooo" "t n = n memory"          LOAD V7;
    LDRSB_POST LDRSH_POST
        "ldrs<b|h>{c} {t}, [{n}]{o:step}"                         "cccc 0000 O101 nnnn tttt oooo 11*1 oooo" "t n = n memory"          LOAD V7;
    LDRD_POST
        "ldrd{c} {t:pair}, [{n}]{o:step}"                         "cccc 0000 O100 nnnn ttt0 oooo 1101 oooo" "t n = n memory"          LOAD V7;
    STR_POST STRB_POST
        "str<|b>{c} {t<:any|>}, [{n}]{o:step}"                    "cccc 0100 O*00 nnnn tttt oooo oooo oooo" "memory n = t n; early"   STORE V7;
    STRH_POST
        "strh{c} {t}, [{n}]{o:step}"                              "cccc 0000 O100 nnnn tttt oooo 1011 oooo" "memory n = t n; early"   STORE V7;
    STRD_POST
        "strd{c} {t:pair}, [{n}]{o:step}"                         "cccc 0000 O100 nnnn ttt0 oooo 1111 oooo" "memory n = t n; early"   STORE V7;
    LDR_POST_INDEX LDRB_POST_INDEX
        "ldr<|b>{c} {t<:any|>}, [{n}], {u:direction}{m}{s:shift}" "cccc 0110 u*01 nnnn tttt ssss sss0 mmmm" "t n = n m memory"        LOAD V7;
    LDRH_POST_INDEX
        "ldrh{c} {t}, [{n}], {u:direction}{m}"                    "cccc 0000 u001 nnnn tttt 0000 1011 mmmm" "t n = n m memory"        LOAD V7;
    LDRSB_POST_INDEX LDRSH_POST_INDEX
        "ldrs<b|h>{c} {t}, [{n}], {u:direction}{m}"               "cccc 0000 u001 nnnn tttt 0000 11*1 mmmm" "t n = n m memory"        LOAD V7;
    LDRD_POST_INDEX
        "ldrd{c} {t:pair}, [{n}], {u:direction}{m}"               "cccc 0000 u000 nnnn ttt0 0000 1101 mmmm" "t n = n m memory"        LOAD V7;
    STR_POST_INDEX STRB_POST_INDEX
        "str<|b>{c} {t<:any|>}, [{n}], {u:direction}{m}{s:shift}" "cccc 0110 u*00 nnnn tttt ssss sss0 mmmm" "memory n = t n m; early" STORE V7;
    STRH_POST_INDEX
        "strh{c} {t}, [{n}], {u:direction}{m}"                    "cccc 0000 u000 nnnn tttt 0000 1011 mmmm" "memory n = t n m; early" STORE V7;
    STRD_POST_INDEX
        "strd{c} {t:pair}, [{n}], {u:direction}{m}"               "cccc 0000 u000 nnnn ttt0 0000 1111 mmmm" "memory n = t n m; early" STORE V7;

    // Loads and stores with the rights of user mode.
    LDRT LDRBT                "ldr<|b>t{c} {t}, [{n}]{o:step}"                    "cccc 0100 O*11 nnnn tttt oooo oooo oooo" "t n = n memory; effects"         LOAD V7;
    LDRHT                     "ldrht{c} {t}, [{n}]{o:step}"                       "cccc 0000 O111 nnnn tttt oooo 1011 oooo" "t n = n memory; effects"         LOAD V7;
    LDRSBT LDRSHT             "ldrs<b|h>t{c} {t}, [{n}]{o:step}"                  "cccc 0000 O111 nnnn tttt oooo 11*1 oooo" "t n = n memory; effects"         LOAD V7;
    STRT STRBT                "str<|b>t{c} {t}, [{n}]{o:step}"                    "cccc 0100 O*10 nnnn tttt oooo oooo oooo" "memory n = t n; early effects"   STORE V7;
    STRHT                     "strht{c} {t}, [{n}]{o:step}"                       "cccc 0000 O110 nnnn tttt oooo 1011 oooo" "memory n = t n; early effects"   STORE V7;
    LDRT_INDEX LDRBT_INDEX    "ldr<|b>t{c} {t}, [{n}], {u:direction}{m}{s:shift}" "cccc 0110 u*11 nnnn tttt ssss sss0 mmmm" "t n = n m memory; effects"       LOAD V7;
    LDRHT_INDEX               "ldrht{c} {t}, [{n}], {u:direction}{m}"             "cccc 0000 u011 nnnn tttt 0000 1011 mmmm" "t n = n m memory; effects"       LOAD V7;
    LDRSBT_INDEX LDRSHT_INDEX "ldrs<b|h>t{c} {t}, [{n}], {u:direction}{m}"        "cccc 0000 u011 nnnn tttt 0000 11*1 mmmm" "t n = n m memory; effects"       LOAD V7;
    STRT_INDEX STRBT_INDEX    "str<|b>t{c} {t}, [{n}], {u:direction}{m}{s:shift}" "cccc 0110 u*10 nnnn tttt ssss sss0 mmmm" "memory n = t n m; early effects" STORE V7;
    STRHT_INDEX               "strht{c} {t}, [{n}], {u:direction}{m}"             "cccc 0000 u010 nnnn tttt 0000 1011 mmmm" "memory n = t n m; early effects" STORE V7;

    // Several registers at once. A lone register is pushed with `str` and popped with `ldr`.
    PUSH                                              "push{c} {l:stack}"                "cccc 1001 0010 1101 llll llll llll llll" "memory SP = l SP" STORE_MANY V7;
    POP                                               "pop{c} {l:stack}"                 "cccc 1000 1011 1101 llll llll llll llll" "l SP = SP memory" LOAD_MANY V7;
    LDMDA LDM LDMDB LDMIB                             "ldm<da||db|ib>{c} {n}, {l:list}"  "cccc 100* *001 nnnn llll llll llll llll" "l = n memory"     LOAD_MANY V7;
    STMDA STM STMDB STMIB                             "stm<da||db|ib>{c} {n}, {l:list}"  "cccc 100* *000 nnnn llll llll llll llll" "memory = n l"     STORE_MANY V7;
    LDMDA_UPDATE LDM_UPDATE LDMDB_UPDATE LDMIB_UPDATE "ldm<da||db|ib>{c} {n}!, {l:list}" "cccc 100* *011 nnnn llll llll llll llll" "l n = n memory"   LOAD_MANY V7;
    STMDA_UPDATE STM_UPDATE STMDB_UPDATE STMIB_UPDATE "stm<da||db|ib>{c} {n}!, {l:list}" "cccc 100* *010 nnnn llll llll llll llll" "memory n = n l"   STORE_MANY V7;

    // Exclusive access.
    LDREX         "ldrex{c} {t}, [{n}]"            "cccc 0001 1001 nnnn tttt 1111 1001 1111" "t = n memory; effects"          LOAD V7;
    LDREXB LDREXH "ldrex<b|h>{c} {t}, [{n}]"       "cccc 0001 11*1 nnnn tttt 1111 1001 1111" "t = n memory; effects"          LOAD V7;
    LDREXD        "ldrexd{c} {t:pair}, [{n}]"      "cccc 0001 1011 nnnn ttt0 1111 1001 1111" "t = n memory; effects"          LOAD V7;
    STREX         "strex{c} {d}, {t}, [{n}]"       "cccc 0001 1000 nnnn dddd 1111 1001 tttt" "memory d = t n; early effects"  STORE V7;
    STREXB STREXH "strex<b|h>{c} {d}, {t}, [{n}]"  "cccc 0001 11*0 nnnn dddd 1111 1001 tttt" "memory d = t n; early effects"  STORE V7;
    STREXD        "strexd{c} {d}, {t:pair}, [{n}]" "cccc 0001 1010 nnnn dddd 1111 1001 ttt0" "memory d = t n; early effects"  STORE V7;
    SWP SWPB      "swp<|b>{c} {t}, {m}, [{n}]"     "cccc 0001 0*00 nnnn tttt 0000 1001 mmmm" "memory t = m n memory; effects" SYSTEM V7;
    CLREX         "clrex"                          "1111 0101 0111 1111 1111 0000 0001 1111" "=; effects"                     SYSTEM V7;

    // Barriers against speculation.
    SSBB PSSBB "<|p>ssbb" "1111 0101 0111 1111 1111 0000 0100 0*00" "=; effects" SYSTEM V7;

    // Other barriers, and preloads.
    DSB DMB                 "<dsb|dmb> {o:barrier}"                        "1111 0101 0111 1111 1111 0000 010* oooo" "memory = memory; effects"       SYSTEM V7;
    ISB                     "isb {o:sy}"                                   "1111 0101 0111 1111 1111 0000 0110 oooo" "memory = memory; effects"       SYSTEM V7;
    DSB_ALL DMB_ALL ISB_ALL "<dsb|dmb|isb>"                                "1111 0101 0111 1111 1111 0000 01** 1111" "memory = memory; effects alias" SYSTEM V7;
    PLI PLD                 "pl<i|d> [{n:any}{o:offset}]"                  "1111 010* O101 nnnn 1111 oooo oooo oooo" "= n; effects"                   LOAD V7;
    PLDW                    "pldw [{n}{o:offset}]"                         "1111 0101 O001 nnnn 1111 oooo oooo oooo" "= n; effects"                   LOAD MP;
    PLI_INDEX PLD_INDEX     "pl<i|d> [{n:any}, {u:direction}{m}{s:shift}]" "1111 011* u101 nnnn 1111 ssss sss0 mmmm" "= n m; effects"                 LOAD V7;
    PLDW_INDEX              "pldw [{n}, {u:direction}{m}{s:shift}]"        "1111 0111 u001 nnnn 1111 ssss sss0 mmmm" "= n m; effects"                 LOAD MP;
}
