//! Arithmetic and logic on the general registers.

// The columns: names, syntax, bits, "writes = reads; flags", timing class, feature.
crate::notation::instructions! {
    from 0;

    // Arithmetic, logic and comparisons with a register.
    AND ANDS "and<|s>{c} {d:any}, {n:any}, {m:any}" "cccc 0000 000* nnnn dddd 0000 0000 mmmm" "d <|NZCV> = n m; commutes"      ALU V7;
    EOR EORS "eor<|s>{c} {d:any}, {n:any}, {m:any}" "cccc 0000 001* nnnn dddd 0000 0000 mmmm" "d <|NZCV> = n m; commutes"      ALU V7;
    SUB SUBS "sub<|s>{c} {d:any}, {n:any}, {m:any}" "cccc 0000 010* nnnn dddd 0000 0000 mmmm" "d <|NZCV> = n m"                ALU V7;
    RSB RSBS "rsb<|s>{c} {d:any}, {n:any}, {m:any}" "cccc 0000 011* nnnn dddd 0000 0000 mmmm" "d <|NZCV> = n m"                ALU V7;
    ADD ADDS "add<|s>{c} {d:any}, {n:any}, {m:any}" "cccc 0000 100* nnnn dddd 0000 0000 mmmm" "d <|NZCV> = n m; commutes"      ALU V7;
    ADC ADCS "adc<|s>{c} {d:any}, {n:any}, {m:any}" "cccc 0000 101* nnnn dddd 0000 0000 mmmm" "d <|NZCV> = n m NZCV; commutes" ALU V7;
    SBC SBCS "sbc<|s>{c} {d:any}, {n:any}, {m:any}" "cccc 0000 110* nnnn dddd 0000 0000 mmmm" "d <|NZCV> = n m NZCV"           ALU V7;
    RSC RSCS "rsc<|s>{c} {d:any}, {n:any}, {m:any}" "cccc 0000 111* nnnn dddd 0000 0000 mmmm" "d <|NZCV> = n m NZCV"           ALU V7;
    ORR ORRS "orr<|s>{c} {d:any}, {n:any}, {m:any}" "cccc 0001 100* nnnn dddd 0000 0000 mmmm" "d <|NZCV> = n m; commutes"      ALU V7;
    BIC BICS "bic<|s>{c} {d:any}, {n:any}, {m:any}" "cccc 0001 110* nnnn dddd 0000 0000 mmmm" "d <|NZCV> = n m"                ALU V7;
    TST      "tst{c} {n:any}, {m:any}"              "cccc 0001 0001 nnnn 0000 0000 0000 mmmm" "NZCV = n m; commutes"           ALU V7;
    TEQ      "teq{c} {n:any}, {m:any}"              "cccc 0001 0011 nnnn 0000 0000 0000 mmmm" "NZCV = n m; commutes"           ALU V7;
    CMP      "cmp{c} {n:any}, {m:any}"              "cccc 0001 0101 nnnn 0000 0000 0000 mmmm" "NZCV = n m"                     ALU V7;
    CMN      "cmn{c} {n:any}, {m:any}"              "cccc 0001 0111 nnnn 0000 0000 0000 mmmm" "NZCV = n m; commutes"           ALU V7;
    MOV MOVS "mov<|s>{c} {d:any}, {m:any}"          "cccc 0001 101* 0000 dddd 0000 0000 mmmm" "d <|NZCV> = m"                  ALU V7;
    MVN MVNS "mvn<|s>{c} {d:any}, {m:any}"          "cccc 0001 111* 0000 dddd 0000 0000 mmmm" "d <|NZCV> = m"                  ALU V7;

    // Arithmetic, logic and comparisons with an immediate.
    AND_IMM ANDS_IMM "and<|s>{c} {d:any}, {n:any}, #{i:rotated}" "cccc 0010 000* nnnn dddd iiii iiii iiii" "d <|NZCV> = n"      ALU V7;
    EOR_IMM EORS_IMM "eor<|s>{c} {d:any}, {n:any}, #{i:rotated}" "cccc 0010 001* nnnn dddd iiii iiii iiii" "d <|NZCV> = n"      ALU V7;
    SUB_IMM SUBS_IMM "sub<|s>{c} {d:any}, {n:any}, #{i:rotated}" "cccc 0010 010* nnnn dddd iiii iiii iiii" "d <|NZCV> = n"      ALU V7;
    RSB_IMM RSBS_IMM "rsb<|s>{c} {d:any}, {n:any}, #{i:rotated}" "cccc 0010 011* nnnn dddd iiii iiii iiii" "d <|NZCV> = n"      ALU V7;
    ADD_IMM ADDS_IMM "add<|s>{c} {d:any}, {n:any}, #{i:rotated}" "cccc 0010 100* nnnn dddd iiii iiii iiii" "d <|NZCV> = n"      ALU V7;
    ADC_IMM ADCS_IMM "adc<|s>{c} {d:any}, {n:any}, #{i:rotated}" "cccc 0010 101* nnnn dddd iiii iiii iiii" "d <|NZCV> = n NZCV" ALU V7;
    SBC_IMM SBCS_IMM "sbc<|s>{c} {d:any}, {n:any}, #{i:rotated}" "cccc 0010 110* nnnn dddd iiii iiii iiii" "d <|NZCV> = n NZCV" ALU V7;
    RSC_IMM RSCS_IMM "rsc<|s>{c} {d:any}, {n:any}, #{i:rotated}" "cccc 0010 111* nnnn dddd iiii iiii iiii" "d <|NZCV> = n NZCV" ALU V7;
    ORR_IMM ORRS_IMM "orr<|s>{c} {d:any}, {n:any}, #{i:rotated}" "cccc 0011 100* nnnn dddd iiii iiii iiii" "d <|NZCV> = n"      ALU V7;
    BIC_IMM BICS_IMM "bic<|s>{c} {d:any}, {n:any}, #{i:rotated}" "cccc 0011 110* nnnn dddd iiii iiii iiii" "d <|NZCV> = n"      ALU V7;
    TST_IMM          "tst{c} {n:any}, #{i:rotated}"              "cccc 0011 0001 nnnn 0000 iiii iiii iiii" "NZCV = n"           ALU V7;
    TEQ_IMM          "teq{c} {n:any}, #{i:rotated}"              "cccc 0011 0011 nnnn 0000 iiii iiii iiii" "NZCV = n"           ALU V7;
    CMP_IMM          "cmp{c} {n:any}, #{i:rotated}"              "cccc 0011 0101 nnnn 0000 iiii iiii iiii" "NZCV = n"           ALU V7;
    CMN_IMM          "cmn{c} {n:any}, #{i:rotated}"              "cccc 0011 0111 nnnn 0000 iiii iiii iiii" "NZCV = n"           ALU V7;
    MOV_IMM MOVS_IMM "mov<|s>{c} {d:any}, #{i:rotated}"          "cccc 0011 101* 0000 dddd iiii iiii iiii" "d <|NZCV> ="        ALU V7;
    MVN_IMM MVNS_IMM "mvn<|s>{c} {d:any}, #{i:rotated}"          "cccc 0011 111* 0000 dddd iiii iiii iiii" "d <|NZCV> ="        ALU V7;

    // Arithmetic, logic and comparisons with a register that is shifted by a constant.
    AND_SHIFT ANDS_SHIFT "and<|s>{c} {d:any}, {n:any}, {m:any}{s:shift}" "cccc 0000 000* nnnn dddd ssss sss0 mmmm" "d <|NZCV> = n m"      SHIFT V7;
    EOR_SHIFT EORS_SHIFT "eor<|s>{c} {d:any}, {n:any}, {m:any}{s:shift}" "cccc 0000 001* nnnn dddd ssss sss0 mmmm" "d <|NZCV> = n m"      SHIFT V7;
    SUB_SHIFT SUBS_SHIFT "sub<|s>{c} {d:any}, {n:any}, {m:any}{s:shift}" "cccc 0000 010* nnnn dddd ssss sss0 mmmm" "d <|NZCV> = n m"      SHIFT V7;
    RSB_SHIFT RSBS_SHIFT "rsb<|s>{c} {d:any}, {n:any}, {m:any}{s:shift}" "cccc 0000 011* nnnn dddd ssss sss0 mmmm" "d <|NZCV> = n m"      SHIFT V7;
    ADD_SHIFT ADDS_SHIFT "add<|s>{c} {d:any}, {n:any}, {m:any}{s:shift}" "cccc 0000 100* nnnn dddd ssss sss0 mmmm" "d <|NZCV> = n m"      SHIFT V7;
    ADC_SHIFT ADCS_SHIFT "adc<|s>{c} {d:any}, {n:any}, {m:any}{s:shift}" "cccc 0000 101* nnnn dddd ssss sss0 mmmm" "d <|NZCV> = n m NZCV" SHIFT V7;
    SBC_SHIFT SBCS_SHIFT "sbc<|s>{c} {d:any}, {n:any}, {m:any}{s:shift}" "cccc 0000 110* nnnn dddd ssss sss0 mmmm" "d <|NZCV> = n m NZCV" SHIFT V7;
    RSC_SHIFT RSCS_SHIFT "rsc<|s>{c} {d:any}, {n:any}, {m:any}{s:shift}" "cccc 0000 111* nnnn dddd ssss sss0 mmmm" "d <|NZCV> = n m NZCV" SHIFT V7;
    ORR_SHIFT ORRS_SHIFT "orr<|s>{c} {d:any}, {n:any}, {m:any}{s:shift}" "cccc 0001 100* nnnn dddd ssss sss0 mmmm" "d <|NZCV> = n m"      SHIFT V7;
    BIC_SHIFT BICS_SHIFT "bic<|s>{c} {d:any}, {n:any}, {m:any}{s:shift}" "cccc 0001 110* nnnn dddd ssss sss0 mmmm" "d <|NZCV> = n m"      SHIFT V7;
    TST_SHIFT            "tst{c} {n:any}, {m:any}{s:shift}"              "cccc 0001 0001 nnnn 0000 ssss sss0 mmmm" "NZCV = n m"           SHIFT V7;
    TEQ_SHIFT            "teq{c} {n:any}, {m:any}{s:shift}"              "cccc 0001 0011 nnnn 0000 ssss sss0 mmmm" "NZCV = n m"           SHIFT V7;
    CMP_SHIFT            "cmp{c} {n:any}, {m:any}{s:shift}"              "cccc 0001 0101 nnnn 0000 ssss sss0 mmmm" "NZCV = n m"           SHIFT V7;
    CMN_SHIFT            "cmn{c} {n:any}, {m:any}{s:shift}"              "cccc 0001 0111 nnnn 0000 ssss sss0 mmmm" "NZCV = n m"           SHIFT V7;
    MOV_SHIFT MOVS_SHIFT "mov<|s>{c} {d:any}, {m:any}{s:shift}"          "cccc 0001 101* 0000 dddd ssss sss0 mmmm" "d <|NZCV> = m; alias" SHIFT V7;
    MVN_SHIFT MVNS_SHIFT "mvn<|s>{c} {d:any}, {m:any}{s:shift}"          "cccc 0001 111* 0000 dddd ssss sss0 mmmm" "d <|NZCV> = m"        SHIFT V7;

    // Arithmetic, logic and comparisons with a register that is shifted by another.
    AND_SHIFT_BY ANDS_SHIFT_BY "and<|s>{c} {d}, {n}, {m}, {k:kind} {s}" "cccc 0000 000* nnnn dddd ssss 0kk1 mmmm" "d <|NZCV> = n m s"      SHIFT V7;
    EOR_SHIFT_BY EORS_SHIFT_BY "eor<|s>{c} {d}, {n}, {m}, {k:kind} {s}" "cccc 0000 001* nnnn dddd ssss 0kk1 mmmm" "d <|NZCV> = n m s"      SHIFT V7;
    SUB_SHIFT_BY SUBS_SHIFT_BY "sub<|s>{c} {d}, {n}, {m}, {k:kind} {s}" "cccc 0000 010* nnnn dddd ssss 0kk1 mmmm" "d <|NZCV> = n m s"      SHIFT V7;
    RSB_SHIFT_BY RSBS_SHIFT_BY "rsb<|s>{c} {d}, {n}, {m}, {k:kind} {s}" "cccc 0000 011* nnnn dddd ssss 0kk1 mmmm" "d <|NZCV> = n m s"      SHIFT V7;
    ADD_SHIFT_BY ADDS_SHIFT_BY "add<|s>{c} {d}, {n}, {m}, {k:kind} {s}" "cccc 0000 100* nnnn dddd ssss 0kk1 mmmm" "d <|NZCV> = n m s"      SHIFT V7;
    ADC_SHIFT_BY ADCS_SHIFT_BY "adc<|s>{c} {d}, {n}, {m}, {k:kind} {s}" "cccc 0000 101* nnnn dddd ssss 0kk1 mmmm" "d <|NZCV> = n m s NZCV" SHIFT V7;
    SBC_SHIFT_BY SBCS_SHIFT_BY "sbc<|s>{c} {d}, {n}, {m}, {k:kind} {s}" "cccc 0000 110* nnnn dddd ssss 0kk1 mmmm" "d <|NZCV> = n m s NZCV" SHIFT V7;
    RSC_SHIFT_BY RSCS_SHIFT_BY "rsc<|s>{c} {d}, {n}, {m}, {k:kind} {s}" "cccc 0000 111* nnnn dddd ssss 0kk1 mmmm" "d <|NZCV> = n m s NZCV" SHIFT V7;
    ORR_SHIFT_BY ORRS_SHIFT_BY "orr<|s>{c} {d}, {n}, {m}, {k:kind} {s}" "cccc 0001 100* nnnn dddd ssss 0kk1 mmmm" "d <|NZCV> = n m s"      SHIFT V7;
    BIC_SHIFT_BY BICS_SHIFT_BY "bic<|s>{c} {d}, {n}, {m}, {k:kind} {s}" "cccc 0001 110* nnnn dddd ssss 0kk1 mmmm" "d <|NZCV> = n m s"      SHIFT V7;
    TST_SHIFT_BY               "tst{c} {n}, {m}, {k:kind} {s}"          "cccc 0001 0001 nnnn 0000 ssss 0kk1 mmmm" "NZCV = n m s"           SHIFT V7;
    TEQ_SHIFT_BY               "teq{c} {n}, {m}, {k:kind} {s}"          "cccc 0001 0011 nnnn 0000 ssss 0kk1 mmmm" "NZCV = n m s"           SHIFT V7;
    CMP_SHIFT_BY               "cmp{c} {n}, {m}, {k:kind} {s}"          "cccc 0001 0101 nnnn 0000 ssss 0kk1 mmmm" "NZCV = n m s"           SHIFT V7;
    CMN_SHIFT_BY               "cmn{c} {n}, {m}, {k:kind} {s}"          "cccc 0001 0111 nnnn 0000 ssss 0kk1 mmmm" "NZCV = n m s"           SHIFT V7;
    MOV_SHIFT_BY MOVS_SHIFT_BY "mov<|s>{c} {d}, {m}, {k:kind} {s}"      "cccc 0001 101* 0000 dddd ssss 0kk1 mmmm" "d <|NZCV> = m s; alias" SHIFT V7;
    MVN_SHIFT_BY MVNS_SHIFT_BY "mvn<|s>{c} {d}, {m}, {k:kind} {s}"      "cccc 0001 111* 0000 dddd ssss 0kk1 mmmm" "d <|NZCV> = m s"        SHIFT V7;

    // Shifts.
    LSL_IMM LSLS_IMM "lsl<|s>{c} {d:any}, {m:any}, #{i:count}" "cccc 0001 101* 0000 dddd iiii i000 mmmm" "d <|NZCV> = m"      ALU V7;
    LSR_IMM LSRS_IMM "lsr<|s>{c} {d:any}, {m:any}, #{i:1-32}"  "cccc 0001 101* 0000 dddd iiii i010 mmmm" "d <|NZCV> = m"      ALU V7;
    ASR_IMM ASRS_IMM "asr<|s>{c} {d:any}, {m:any}, #{i:1-32}"  "cccc 0001 101* 0000 dddd iiii i100 mmmm" "d <|NZCV> = m"      ALU V7;
    RRX RRXS         "rrx<|s>{c} {d:any}, {m:any}"             "cccc 0001 101* 0000 dddd 0000 0110 mmmm" "d <|NZCV> = m NZCV" ALU V7;
    ROR_IMM RORS_IMM "ror<|s>{c} {d:any}, {m:any}, #{i:1-31}"  "cccc 0001 101* 0000 dddd iiii i110 mmmm" "d <|NZCV> = m"      ALU V7;
    LSL LSLS         "lsl<|s>{c} {d}, {m}, {s}"                "cccc 0001 101* 0000 dddd ssss 0001 mmmm" "d <|NZCV> = m s"    ALU V7;
    LSR LSRS         "lsr<|s>{c} {d}, {m}, {s}"                "cccc 0001 101* 0000 dddd ssss 0011 mmmm" "d <|NZCV> = m s"    ALU V7;
    ASR ASRS         "asr<|s>{c} {d}, {m}, {s}"                "cccc 0001 101* 0000 dddd ssss 0101 mmmm" "d <|NZCV> = m s"    ALU V7;
    ROR RORS         "ror<|s>{c} {d}, {m}, {s}"                "cccc 0001 101* 0000 dddd ssss 0111 mmmm" "d <|NZCV> = m s"    ALU V7;

    // Constants and addresses.
    MOVW     "movw{c} {d}, #{i:low}"   "cccc 0011 0000 iiii dddd iiii iiii iiii" "d ="                  ALU V7;
    MOVT     "movt{c} {d}, #{i:high}"  "cccc 0011 0100 iiii dddd iiii iiii iiii" "d = d"                ALU V7;
    ADR      "adr{c} {d}, {l:address}" "cccc 0010 LL00 1111 dddd llll llll llll" "d = pc; alias"        ALU V7;
    ADD_PC   "add{c} {d}, pc, {m}"     "cccc 0000 1000 1111 dddd 0000 0000 mmmm" "d = m pc; alias"      ALU V7;
    NEG NEGS "neg<|s>{c} {d}, {n}"     "cccc 0010 011* nnnn dddd 0000 0000 0000" "d <|NZCV> = n; alias" ALU V7;

    // Multiplication and division.
    MUL MULS     "mul<|s>{c} {d}, {n}, {m}"        "cccc 0000 000* dddd 0000 mmmm 1001 nnnn" "d <|NZCV> = n m; commutes"   MULTIPLY V7;
    MLA MLAS     "mla<|s>{c} {d}, {n}, {m}, {a}"   "cccc 0000 001* dddd aaaa mmmm 1001 nnnn" "d <|NZCV> = n m a; commutes" MULTIPLY V7;
    MLS          "mls{c} {d}, {n}, {m}, {a}"       "cccc 0000 0110 dddd aaaa mmmm 1001 nnnn" "d = n m a; commutes"         MULTIPLY V7;
    UMULL UMULLS "umull<|s>{c} {l}, {h}, {n}, {m}" "cccc 0000 100* hhhh llll mmmm 1001 nnnn" "l h <|NZCV> = n m; commutes" WIDE V7;
    UMLAL UMLALS "umlal<|s>{c} {l}, {h}, {n}, {m}" "cccc 0000 101* hhhh llll mmmm 1001 nnnn" "l h <|NZCV> = l h n m"       WIDE V7;
    SMULL SMULLS "smull<|s>{c} {l}, {h}, {n}, {m}" "cccc 0000 110* hhhh llll mmmm 1001 nnnn" "l h <|NZCV> = n m; commutes" WIDE V7;
    SMLAL SMLALS "smlal<|s>{c} {l}, {h}, {n}, {m}" "cccc 0000 111* hhhh llll mmmm 1001 nnnn" "l h <|NZCV> = l h n m"       WIDE V7;
    UMAAL        "umaal{c} {l}, {h}, {n}, {m}"     "cccc 0000 0100 hhhh llll mmmm 1001 nnnn" "l h = l h n m"               WIDE V7;
    SMMUL SMMULR "smmul<|r>{c} {d}, {n}, {m}"      "cccc 0111 0101 dddd 1111 mmmm 00*1 nnnn" "d = n m; commutes"           WIDE V7;
    SMMLA SMMLAR "smmla<|r>{c} {d}, {n}, {m}, {a}" "cccc 0111 0101 dddd aaaa mmmm 00*1 nnnn" "d = n m a; commutes"         WIDE V7;
    SMMLS SMMLSR "smmls<|r>{c} {d}, {n}, {m}, {a}" "cccc 0111 0101 dddd aaaa mmmm 11*1 nnnn" "d = n m a; commutes"         WIDE V7;
    SDIV UDIV    "<s|u>div{c} {d}, {n}, {m}"       "cccc 0111 00*1 dddd 1111 mmmm 0001 nnnn" "d = n m"                     DIVIDE DIVIDE;

    // Multiplication of halves.
    SMULBB SMULTB SMULBT SMULTT     "smul<bb|tb|bt|tt>{c} {d}, {n}, {m}"           "cccc 0001 0110 dddd 0000 mmmm 1**0 nnnn" "d = n m"       MULTIPLY V7;
    SMLABB SMLATB SMLABT SMLATT     "smla<bb|tb|bt|tt>{c} {d}, {n}, {m}, {a}"      "cccc 0001 0000 dddd aaaa mmmm 1**0 nnnn" "d Q = n m a Q" MULTIPLY V7;
    SMLALBB SMLALTB SMLALBT SMLALTT "smlal<bb|tb|bt|tt>{c} {l}, {h}, {n}, {m}"     "cccc 0001 0100 hhhh llll mmmm 1**0 nnnn" "l h = l h n m" WIDE V7;
    SMULWB SMULWT                   "smulw<b|t>{c} {d}, {n}, {m}"                  "cccc 0001 0010 dddd 0000 mmmm 1*10 nnnn" "d = n m"       MULTIPLY V7;
    SMLAWB SMLAWT                   "smlaw<b|t>{c} {d}, {n}, {m}, {a}"             "cccc 0001 0010 dddd aaaa mmmm 1*00 nnnn" "d Q = n m a Q" MULTIPLY V7;
    SMUAD SMUADX SMUSD SMUSDX       "smu<ad|adx|sd|sdx>{c} {d}, {n}, {m}"          "cccc 0111 0000 dddd 1111 mmmm 0**1 nnnn" "d Q = n m Q"   MULTIPLY V7;
    SMLAD SMLADX SMLSD SMLSDX       "sml<ad|adx|sd|sdx>{c} {d}, {n}, {m}, {a}"     "cccc 0111 0000 dddd aaaa mmmm 0**1 nnnn" "d Q = n m a Q" MULTIPLY V7;
    SMLALD SMLALDX SMLSLD SMLSLDX   "sml<ald|aldx|sld|sldx>{c} {l}, {h}, {n}, {m}" "cccc 0111 0100 hhhh llll mmmm 0**1 nnnn" "l h = l h n m" WIDE V7;

    // Bits, bytes and extensions.
    CLZ             "clz{c} {d}, {m}"                          "cccc 0001 0110 1111 dddd 1111 0001 mmmm" "d = m"          ALU V7;
    REV REV16       "rev<|16>{c} {d}, {m}"                     "cccc 0110 1011 1111 dddd 1111 *011 mmmm" "d = m"          ALU V7;
    RBIT REVSH      "<rbit|revsh>{c} {d}, {m}"                 "cccc 0110 1111 1111 dddd 1111 *011 mmmm" "d = m"          ALU V7;
    SBFX UBFX       "<s|u>bfx{c} {d}, {n}, #{l:u}, #{w:width}" "cccc 0111 1*1w wwww dddd llll l101 nnnn" "d = n"          ALU V7;
    BFC             "bfc{c} {d}, #{l:count}, #{w:span}"        "cccc 0111 110w wwww dddd llll l001 1111" "d = d"          ALU V7;
    BFI             "bfi{c} {d}, {n}, #{l:count}, #{w:span}"   "cccc 0111 110w wwww dddd llll l001 nnnn" "d = d n"        ALU V7;
    SXTB UXTB       "<s|u>xtb{c} {d}, {m}{r:ror}"              "cccc 0110 1*10 1111 dddd rr00 0111 mmmm" "d = m"          ALU V7;
    SXTH UXTH       "<s|u>xth{c} {d}, {m}{r:ror}"              "cccc 0110 1*11 1111 dddd rr00 0111 mmmm" "d = m"          ALU V7;
    SXTB16 UXTB16   "<s|u>xtb16{c} {d}, {m}{r:ror}"            "cccc 0110 1*00 1111 dddd rr00 0111 mmmm" "d = m"          ALU V7;
    SXTAB UXTAB     "<s|u>xtab{c} {d}, {n}, {m}{r:ror}"        "cccc 0110 1*10 nnnn dddd rr00 0111 mmmm" "d = n m"        SHIFT V7;
    SXTAH UXTAH     "<s|u>xtah{c} {d}, {n}, {m}{r:ror}"        "cccc 0110 1*11 nnnn dddd rr00 0111 mmmm" "d = n m"        SHIFT V7;
    SXTAB16 UXTAB16 "<s|u>xtab16{c} {d}, {n}, {m}{r:ror}"      "cccc 0110 1*00 nnnn dddd rr00 0111 mmmm" "d = n m"        SHIFT V7;
    PKHBT           "pkhbt{c} {d}, {n}, {m}{s:lsl}"            "cccc 0110 1000 nnnn dddd ssss s001 mmmm" "d = n m"        SHIFT V7;
    PKHTB           "pkhtb{c} {d}, {n}, {m}, asr #{s:1-32}"    "cccc 0110 1000 nnnn dddd ssss s101 mmmm" "d = n m"        SHIFT V7;
    PKHTB_PLAIN     "pkhtb{c} {d}, {m}, {n}"                   "cccc 0110 1000 nnnn dddd 0000 0001 mmmm" "d = n m; alias" SHIFT V7;

    // Saturation.
    QADD QSUB QDADD QDSUB "q<add|sub|dadd|dsub>{c} {d}, {m}, {n}"   "cccc 0001 0**0 nnnn dddd 0000 0101 mmmm" "d Q = m n Q" SHIFT V7;
    SSAT                  "ssat{c} {d}, #{i:from1}, {n}{s:lsl_asr}" "cccc 0110 101i iiii dddd ssss ss01 nnnn" "d Q = n Q"   SHIFT V7;
    USAT                  "usat{c} {d}, #{i:u}, {n}{s:lsl_asr}"     "cccc 0110 111i iiii dddd ssss ss01 nnnn" "d Q = n Q"   SHIFT V7;
    SSAT16                "ssat16{c} {d}, #{i:from1}, {n}"          "cccc 0110 1010 iiii dddd 1111 0011 nnnn" "d Q = n Q"   SHIFT V7;
    USAT16                "usat16{c} {d}, #{i:u}, {n}"              "cccc 0110 1110 iiii dddd 1111 0011 nnnn" "d Q = n Q"   SHIFT V7;

    // Arithmetic on the halves or bytes of a word.
    SADD16 UADD16   "<s|u>add16{c} {d}, {n}, {m}"   "cccc 0110 0*01 nnnn dddd 1111 0001 mmmm" "d GE = n m" SHIFT V7;
    QADD16 UQADD16  "<q|uq>add16{c} {d}, {n}, {m}"  "cccc 0110 0*10 nnnn dddd 1111 0001 mmmm" "d = n m"    SHIFT V7;
    SHADD16 UHADD16 "<sh|uh>add16{c} {d}, {n}, {m}" "cccc 0110 0*11 nnnn dddd 1111 0001 mmmm" "d = n m"    SHIFT V7;
    SASX UASX       "<s|u>asx{c} {d}, {n}, {m}"     "cccc 0110 0*01 nnnn dddd 1111 0011 mmmm" "d GE = n m" SHIFT V7;
    QASX UQASX      "<q|uq>asx{c} {d}, {n}, {m}"    "cccc 0110 0*10 nnnn dddd 1111 0011 mmmm" "d = n m"    SHIFT V7;
    SHASX UHASX     "<sh|uh>asx{c} {d}, {n}, {m}"   "cccc 0110 0*11 nnnn dddd 1111 0011 mmmm" "d = n m"    SHIFT V7;
    SSAX USAX       "<s|u>sax{c} {d}, {n}, {m}"     "cccc 0110 0*01 nnnn dddd 1111 0101 mmmm" "d GE = n m" SHIFT V7;
    QSAX UQSAX      "<q|uq>sax{c} {d}, {n}, {m}"    "cccc 0110 0*10 nnnn dddd 1111 0101 mmmm" "d = n m"    SHIFT V7;
    SHSAX UHSAX     "<sh|uh>sax{c} {d}, {n}, {m}"   "cccc 0110 0*11 nnnn dddd 1111 0101 mmmm" "d = n m"    SHIFT V7;
    SSUB16 USUB16   "<s|u>sub16{c} {d}, {n}, {m}"   "cccc 0110 0*01 nnnn dddd 1111 0111 mmmm" "d GE = n m" SHIFT V7;
    QSUB16 UQSUB16  "<q|uq>sub16{c} {d}, {n}, {m}"  "cccc 0110 0*10 nnnn dddd 1111 0111 mmmm" "d = n m"    SHIFT V7;
    SHSUB16 UHSUB16 "<sh|uh>sub16{c} {d}, {n}, {m}" "cccc 0110 0*11 nnnn dddd 1111 0111 mmmm" "d = n m"    SHIFT V7;
    SADD8 UADD8     "<s|u>add8{c} {d}, {n}, {m}"    "cccc 0110 0*01 nnnn dddd 1111 1001 mmmm" "d GE = n m" SHIFT V7;
    QADD8 UQADD8    "<q|uq>add8{c} {d}, {n}, {m}"   "cccc 0110 0*10 nnnn dddd 1111 1001 mmmm" "d = n m"    SHIFT V7;
    SHADD8 UHADD8   "<sh|uh>add8{c} {d}, {n}, {m}"  "cccc 0110 0*11 nnnn dddd 1111 1001 mmmm" "d = n m"    SHIFT V7;
    SSUB8 USUB8     "<s|u>sub8{c} {d}, {n}, {m}"    "cccc 0110 0*01 nnnn dddd 1111 1111 mmmm" "d GE = n m" SHIFT V7;
    QSUB8 UQSUB8    "<q|uq>sub8{c} {d}, {n}, {m}"   "cccc 0110 0*10 nnnn dddd 1111 1111 mmmm" "d = n m"    SHIFT V7;
    SHSUB8 UHSUB8   "<sh|uh>sub8{c} {d}, {n}, {m}"  "cccc 0110 0*11 nnnn dddd 1111 1111 mmmm" "d = n m"    SHIFT V7;
    SEL             "sel{c} {d}, {n}, {m}"          "cccc 0110 1000 nnnn dddd 1111 1011 mmmm" "d = n m GE" ALU V7;
    USAD8           "usad8{c} {d}, {n}, {m}"        "cccc 0111 1000 dddd 1111 mmmm 0001 nnnn" "d = n m"    MULTIPLY V7;
    USADA8          "usada8{c} {d}, {n}, {m}, {a}"  "cccc 0111 1000 dddd aaaa mmmm 0001 nnnn" "d = n m a"  MULTIPLY V7;
}
