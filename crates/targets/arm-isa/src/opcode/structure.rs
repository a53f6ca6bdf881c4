//! NEON's loads and stores. Each comes plain, adding its size to the base, and adding a register.

// The columns: names, syntax, bits, "writes = reads; flags", timing class, feature.
crate::notation::instructions! {
    from super::vector::END;

    // Loads of whole registers.
    VLD1_D VLD1_D_UPDATE VLD1_D_INDEX
        "vld1.{z:8-64} {d:run1}, [{n}{a:up_to64}]<|!|, {m:stride}>"     "1111 0100 0D10 nnnn dddd 0111 zzaa <1111|1101|mmmm>" "d <|n|n> = n <||m> memory" FP_LOAD NEON;
    VLD1_Q VLD1_Q_UPDATE VLD1_Q_INDEX
        "vld1.{z:8-64} {d:q_list}, [{n}{a:up_to128}]<|!|, {m:stride}>"  "1111 0100 0D10 nnnn ddd0 1010 zzaa <1111|1101|mmmm>" "d <|n|n> = n <||m> memory" FP_LOAD NEON;
    VLD1_2 VLD1_2_UPDATE VLD1_2_INDEX
        "vld1.{z:8-64} {d:run2}, [{n}{a:up_to128}]<|!|, {m:stride}>"    "1111 0100 0D10 nnnn dddd 1010 zzaa <1111|1101|mmmm>" "d <|n|n> = n <||m> memory" FP_LOAD NEON;
    VLD1_3 VLD1_3_UPDATE VLD1_3_INDEX
        "vld1.{z:8-64} {d:run3}, [{n}{a:up_to64}]<|!|, {m:stride}>"     "1111 0100 0D10 nnnn dddd 0110 zzaa <1111|1101|mmmm>" "d <|n|n> = n <||m> memory" FP_LOAD NEON;
    VLD1_4 VLD1_4_UPDATE VLD1_4_INDEX
        "vld1.{z:8-64} {d:run4}, [{n}{a:up_to256}]<|!|, {m:stride}>"    "1111 0100 0D10 nnnn dddd 0010 zzaa <1111|1101|mmmm>" "d <|n|n> = n <||m> memory" FP_LOAD NEON;
    VLD2 VLD2_UPDATE VLD2_INDEX
        "vld2.{z:8-32} {d:run2}, [{n}{a:up_to128}]<|!|, {m:stride}>"    "1111 0100 0D10 nnnn dddd 1000 zzaa <1111|1101|mmmm>" "d <|n|n> = n <||m> memory" FP_LOAD NEON;
    VLD2_SPACED VLD2_SPACED_UPDATE VLD2_SPACED_INDEX
        "vld2.{z:8-32} {d:spaced2}, [{n}{a:up_to128}]<|!|, {m:stride}>" "1111 0100 0D10 nnnn dddd 1001 zzaa <1111|1101|mmmm>" "d <|n|n> = n <||m> memory" FP_LOAD NEON;
    VLD2_4 VLD2_4_UPDATE VLD2_4_INDEX
        "vld2.{z:8-32} {d:run4}, [{n}{a:up_to256}]<|!|, {m:stride}>"    "1111 0100 0D10 nnnn dddd 0011 zzaa <1111|1101|mmmm>" "d <|n|n> = n <||m> memory" FP_LOAD NEON;
    VLD3 VLD3_UPDATE VLD3_INDEX
        "vld3.{z:8-32} {d:run3}, [{n}{a:up_to64}]<|!|, {m:stride}>"     "1111 0100 0D10 nnnn dddd 0100 zzaa <1111|1101|mmmm>" "d <|n|n> = n <||m> memory" FP_LOAD NEON;
    VLD3_SPACED VLD3_SPACED_UPDATE VLD3_SPACED_INDEX
        "vld3.{z:8-32} {d:spaced3}, [{n}{a:up_to64}]<|!|, {m:stride}>"  "1111 0100 0D10 nnnn dddd 0101 zzaa <1111|1101|mmmm>" "d <|n|n> = n <||m> memory" FP_LOAD NEON;
    VLD4 VLD4_UPDATE VLD4_INDEX
        "vld4.{z:8-32} {d:run4}, [{n}{a:up_to256}]<|!|, {m:stride}>"    "1111 0100 0D10 nnnn dddd 0000 zzaa <1111|1101|mmmm>" "d <|n|n> = n <||m> memory" FP_LOAD NEON;
    VLD4_SPACED VLD4_SPACED_UPDATE VLD4_SPACED_INDEX
        "vld4.{z:8-32} {d:spaced4}, [{n}{a:up_to256}]<|!|, {m:stride}>" "1111 0100 0D10 nnnn dddd 0001 zzaa <1111|1101|mmmm>" "d <|n|n> = n <||m> memory" FP_LOAD NEON;

    // Loads of one lane of each register.
    VLD1_LANE_8 VLD1_LANE_8_UPDATE VLD1_LANE_8_INDEX
        "vld1.8 {d:run1}{x:lane}, [{n}]<|!|, {m:stride}>"                 "1111 0100 1D10 nnnn dddd 0000 xxx0 <1111|1101|mmmm>" "d <|n|n> = d n <||m> memory" FP_LOAD NEON;
    VLD1_LANE_16 VLD1_LANE_16_UPDATE VLD1_LANE_16_INDEX
        "vld1.16 {d:run1}{x:lane}, [{n}{a:at16}]<|!|, {m:stride}>"        "1111 0100 1D10 nnnn dddd 0100 xx0a <1111|1101|mmmm>" "d <|n|n> = d n <||m> memory" FP_LOAD NEON;
    VLD1_LANE_32 VLD1_LANE_32_UPDATE VLD1_LANE_32_INDEX
        "vld1.32 {d:run1}{x:lane}, [{n}{a:both32}]<|!|, {m:stride}>"      "1111 0100 1D10 nnnn dddd 1000 x0aa <1111|1101|mmmm>" "d <|n|n> = d n <||m> memory" FP_LOAD NEON;
    VLD2_LANE_8 VLD2_LANE_8_UPDATE VLD2_LANE_8_INDEX
        "vld2.8 {d:run2}{x:lane}, [{n}{a:at16}]<|!|, {m:stride}>"         "1111 0100 1D10 nnnn dddd 0001 xxxa <1111|1101|mmmm>" "d <|n|n> = d n <||m> memory" FP_LOAD NEON;
    VLD2_LANE_16 VLD2_LANE_16_UPDATE VLD2_LANE_16_INDEX
        "vld2.16 {d:run2}{x:lane}, [{n}{a:at32}]<|!|, {m:stride}>"        "1111 0100 1D10 nnnn dddd 0101 xx0a <1111|1101|mmmm>" "d <|n|n> = d n <||m> memory" FP_LOAD NEON;
    VLD2_LANE_16_SPACED VLD2_LANE_16_SPACED_UPDATE VLD2_LANE_16_SPACED_INDEX
        "vld2.16 {d:spaced2}{x:lane}, [{n}{a:at32}]<|!|, {m:stride}>"     "1111 0100 1D10 nnnn dddd 0101 xx1a <1111|1101|mmmm>" "d <|n|n> = d n <||m> memory" FP_LOAD NEON;
    VLD2_LANE_32 VLD2_LANE_32_UPDATE VLD2_LANE_32_INDEX
        "vld2.32 {d:run2}{x:lane}, [{n}{a:at64}]<|!|, {m:stride}>"        "1111 0100 1D10 nnnn dddd 1001 x00a <1111|1101|mmmm>" "d <|n|n> = d n <||m> memory" FP_LOAD NEON;
    VLD2_LANE_32_SPACED VLD2_LANE_32_SPACED_UPDATE VLD2_LANE_32_SPACED_INDEX
        "vld2.32 {d:spaced2}{x:lane}, [{n}{a:at64}]<|!|, {m:stride}>"     "1111 0100 1D10 nnnn dddd 1001 x10a <1111|1101|mmmm>" "d <|n|n> = d n <||m> memory" FP_LOAD NEON;
    VLD3_LANE_8 VLD3_LANE_8_UPDATE VLD3_LANE_8_INDEX
        "vld3.8 {d:run3}{x:lane}, [{n}]<|!|, {m:stride}>"                 "1111 0100 1D10 nnnn dddd 0010 xxx0 <1111|1101|mmmm>" "d <|n|n> = d n <||m> memory" FP_LOAD NEON;
    VLD3_LANE_16 VLD3_LANE_16_UPDATE VLD3_LANE_16_INDEX
        "vld3.16 {d:run3}{x:lane}, [{n}]<|!|, {m:stride}>"                "1111 0100 1D10 nnnn dddd 0110 xx00 <1111|1101|mmmm>" "d <|n|n> = d n <||m> memory" FP_LOAD NEON;
    VLD3_LANE_16_SPACED VLD3_LANE_16_SPACED_UPDATE VLD3_LANE_16_SPACED_INDEX
        "vld3.16 {d:spaced3}{x:lane}, [{n}]<|!|, {m:stride}>"             "1111 0100 1D10 nnnn dddd 0110 xx10 <1111|1101|mmmm>" "d <|n|n> = d n <||m> memory" FP_LOAD NEON;
    VLD3_LANE_32 VLD3_LANE_32_UPDATE VLD3_LANE_32_INDEX
        "vld3.32 {d:run3}{x:lane}, [{n}]<|!|, {m:stride}>"                "1111 0100 1D10 nnnn dddd 1010 x000 <1111|1101|mmmm>" "d <|n|n> = d n <||m> memory" FP_LOAD NEON;
    VLD3_LANE_32_SPACED VLD3_LANE_32_SPACED_UPDATE VLD3_LANE_32_SPACED_INDEX
        "vld3.32 {d:spaced3}{x:lane}, [{n}]<|!|, {m:stride}>"             "1111 0100 1D10 nnnn dddd 1010 x100 <1111|1101|mmmm>" "d <|n|n> = d n <||m> memory" FP_LOAD NEON;
    VLD4_LANE_8 VLD4_LANE_8_UPDATE VLD4_LANE_8_INDEX
        "vld4.8 {d:run4}{x:lane}, [{n}{a:at32}]<|!|, {m:stride}>"         "1111 0100 1D10 nnnn dddd 0011 xxxa <1111|1101|mmmm>" "d <|n|n> = d n <||m> memory" FP_LOAD NEON;
    VLD4_LANE_16 VLD4_LANE_16_UPDATE VLD4_LANE_16_INDEX
        "vld4.16 {d:run4}{x:lane}, [{n}{a:at64}]<|!|, {m:stride}>"        "1111 0100 1D10 nnnn dddd 0111 xx0a <1111|1101|mmmm>" "d <|n|n> = d n <||m> memory" FP_LOAD NEON;
    VLD4_LANE_16_SPACED VLD4_LANE_16_SPACED_UPDATE VLD4_LANE_16_SPACED_INDEX
        "vld4.16 {d:spaced4}{x:lane}, [{n}{a:at64}]<|!|, {m:stride}>"     "1111 0100 1D10 nnnn dddd 0111 xx1a <1111|1101|mmmm>" "d <|n|n> = d n <||m> memory" FP_LOAD NEON;
    VLD4_LANE_32 VLD4_LANE_32_UPDATE VLD4_LANE_32_INDEX
        "vld4.32 {d:run4}{x:lane}, [{n}{a:up_to128}]<|!|, {m:stride}>"    "1111 0100 1D10 nnnn dddd 1011 x0aa <1111|1101|mmmm>" "d <|n|n> = d n <||m> memory" FP_LOAD NEON;
    VLD4_LANE_32_SPACED VLD4_LANE_32_SPACED_UPDATE VLD4_LANE_32_SPACED_INDEX
        "vld4.32 {d:spaced4}{x:lane}, [{n}{a:up_to128}]<|!|, {m:stride}>" "1111 0100 1D10 nnnn dddd 1011 x1aa <1111|1101|mmmm>" "d <|n|n> = d n <||m> memory" FP_LOAD NEON;

    // Stores of whole registers.
    VST1_D VST1_D_UPDATE VST1_D_INDEX
        "vst1.{z:8-64} {d:run1}, [{n}{a:up_to64}]<|!|, {m:stride}>"     "1111 0100 0D00 nnnn dddd 0111 zzaa <1111|1101|mmmm>" "memory <|n|n> = d n <||m>" FP_STORE NEON;
    VST1_Q VST1_Q_UPDATE VST1_Q_INDEX
        "vst1.{z:8-64} {d:q_list}, [{n}{a:up_to128}]<|!|, {m:stride}>"  "1111 0100 0D00 nnnn ddd0 1010 zzaa <1111|1101|mmmm>" "memory <|n|n> = d n <||m>" FP_STORE NEON;
    VST1_2 VST1_2_UPDATE VST1_2_INDEX
        "vst1.{z:8-64} {d:run2}, [{n}{a:up_to128}]<|!|, {m:stride}>"    "1111 0100 0D00 nnnn dddd 1010 zzaa <1111|1101|mmmm>" "memory <|n|n> = d n <||m>" FP_STORE NEON;
    VST1_3 VST1_3_UPDATE VST1_3_INDEX
        "vst1.{z:8-64} {d:run3}, [{n}{a:up_to64}]<|!|, {m:stride}>"     "1111 0100 0D00 nnnn dddd 0110 zzaa <1111|1101|mmmm>" "memory <|n|n> = d n <||m>" FP_STORE NEON;
    VST1_4 VST1_4_UPDATE VST1_4_INDEX
        "vst1.{z:8-64} {d:run4}, [{n}{a:up_to256}]<|!|, {m:stride}>"    "1111 0100 0D00 nnnn dddd 0010 zzaa <1111|1101|mmmm>" "memory <|n|n> = d n <||m>" FP_STORE NEON;
    VST2 VST2_UPDATE VST2_INDEX
        "vst2.{z:8-32} {d:run2}, [{n}{a:up_to128}]<|!|, {m:stride}>"    "1111 0100 0D00 nnnn dddd 1000 zzaa <1111|1101|mmmm>" "memory <|n|n> = d n <||m>" FP_STORE NEON;
    VST2_SPACED VST2_SPACED_UPDATE VST2_SPACED_INDEX
        "vst2.{z:8-32} {d:spaced2}, [{n}{a:up_to128}]<|!|, {m:stride}>" "1111 0100 0D00 nnnn dddd 1001 zzaa <1111|1101|mmmm>" "memory <|n|n> = d n <||m>" FP_STORE NEON;
    VST2_4 VST2_4_UPDATE VST2_4_INDEX
        "vst2.{z:8-32} {d:run4}, [{n}{a:up_to256}]<|!|, {m:stride}>"    "1111 0100 0D00 nnnn dddd 0011 zzaa <1111|1101|mmmm>" "memory <|n|n> = d n <||m>" FP_STORE NEON;
    VST3 VST3_UPDATE VST3_INDEX
        "vst3.{z:8-32} {d:run3}, [{n}{a:up_to64}]<|!|, {m:stride}>"     "1111 0100 0D00 nnnn dddd 0100 zzaa <1111|1101|mmmm>" "memory <|n|n> = d n <||m>" FP_STORE NEON;
    VST3_SPACED VST3_SPACED_UPDATE VST3_SPACED_INDEX
        "vst3.{z:8-32} {d:spaced3}, [{n}{a:up_to64}]<|!|, {m:stride}>"  "1111 0100 0D00 nnnn dddd 0101 zzaa <1111|1101|mmmm>" "memory <|n|n> = d n <||m>" FP_STORE NEON;
    VST4 VST4_UPDATE VST4_INDEX
        "vst4.{z:8-32} {d:run4}, [{n}{a:up_to256}]<|!|, {m:stride}>"    "1111 0100 0D00 nnnn dddd 0000 zzaa <1111|1101|mmmm>" "memory <|n|n> = d n <||m>" FP_STORE NEON;
    VST4_SPACED VST4_SPACED_UPDATE VST4_SPACED_INDEX
        "vst4.{z:8-32} {d:spaced4}, [{n}{a:up_to256}]<|!|, {m:stride}>" "1111 0100 0D00 nnnn dddd 0001 zzaa <1111|1101|mmmm>" "memory <|n|n> = d n <||m>" FP_STORE NEON;

    // Stores of one lane of each register.
    VST1_LANE_8 VST1_LANE_8_UPDATE VST1_LANE_8_INDEX
        "vst1.8 {d:run1}{x:lane}, [{n}]<|!|, {m:stride}>"                 "1111 0100 1D00 nnnn dddd 0000 xxx0 <1111|1101|mmmm>" "memory <|n|n> = d n <||m>" FP_STORE NEON;
    VST1_LANE_16 VST1_LANE_16_UPDATE VST1_LANE_16_INDEX
        "vst1.16 {d:run1}{x:lane}, [{n}{a:at16}]<|!|, {m:stride}>"        "1111 0100 1D00 nnnn dddd 0100 xx0a <1111|1101|mmmm>" "memory <|n|n> = d n <||m>" FP_STORE NEON;
    VST1_LANE_32 VST1_LANE_32_UPDATE VST1_LANE_32_INDEX
        "vst1.32 {d:run1}{x:lane}, [{n}{a:both32}]<|!|, {m:stride}>"      "1111 0100 1D00 nnnn dddd 1000 x0aa <1111|1101|mmmm>" "memory <|n|n> = d n <||m>" FP_STORE NEON;
    VST2_LANE_8 VST2_LANE_8_UPDATE VST2_LANE_8_INDEX
        "vst2.8 {d:run2}{x:lane}, [{n}{a:at16}]<|!|, {m:stride}>"         "1111 0100 1D00 nnnn dddd 0001 xxxa <1111|1101|mmmm>" "memory <|n|n> = d n <||m>" FP_STORE NEON;
    VST2_LANE_16 VST2_LANE_16_UPDATE VST2_LANE_16_INDEX
        "vst2.16 {d:run2}{x:lane}, [{n}{a:at32}]<|!|, {m:stride}>"        "1111 0100 1D00 nnnn dddd 0101 xx0a <1111|1101|mmmm>" "memory <|n|n> = d n <||m>" FP_STORE NEON;
    VST2_LANE_16_SPACED VST2_LANE_16_SPACED_UPDATE VST2_LANE_16_SPACED_INDEX
        "vst2.16 {d:spaced2}{x:lane}, [{n}{a:at32}]<|!|, {m:stride}>"     "1111 0100 1D00 nnnn dddd 0101 xx1a <1111|1101|mmmm>" "memory <|n|n> = d n <||m>" FP_STORE NEON;
    VST2_LANE_32 VST2_LANE_32_UPDATE VST2_LANE_32_INDEX
        "vst2.32 {d:run2}{x:lane}, [{n}{a:at64}]<|!|, {m:stride}>"        "1111 0100 1D00 nnnn dddd 1001 x00a <1111|1101|mmmm>" "memory <|n|n> = d n <||m>" FP_STORE NEON;
    VST2_LANE_32_SPACED VST2_LANE_32_SPACED_UPDATE VST2_LANE_32_SPACED_INDEX
        "vst2.32 {d:spaced2}{x:lane}, [{n}{a:at64}]<|!|, {m:stride}>"     "1111 0100 1D00 nnnn dddd 1001 x10a <1111|1101|mmmm>" "memory <|n|n> = d n <||m>" FP_STORE NEON;
    VST3_LANE_8 VST3_LANE_8_UPDATE VST3_LANE_8_INDEX
        "vst3.8 {d:run3}{x:lane}, [{n}]<|!|, {m:stride}>"                 "1111 0100 1D00 nnnn dddd 0010 xxx0 <1111|1101|mmmm>" "memory <|n|n> = d n <||m>" FP_STORE NEON;
    VST3_LANE_16 VST3_LANE_16_UPDATE VST3_LANE_16_INDEX
        "vst3.16 {d:run3}{x:lane}, [{n}]<|!|, {m:stride}>"                "1111 0100 1D00 nnnn dddd 0110 xx00 <1111|1101|mmmm>" "memory <|n|n> = d n <||m>" FP_STORE NEON;
    VST3_LANE_16_SPACED VST3_LANE_16_SPACED_UPDATE VST3_LANE_16_SPACED_INDEX
        "vst3.16 {d:spaced3}{x:lane}, [{n}]<|!|, {m:stride}>"             "1111 0100 1D00 nnnn dddd 0110 xx10 <1111|1101|mmmm>" "memory <|n|n> = d n <||m>" FP_STORE NEON;
    VST3_LANE_32 VST3_LANE_32_UPDATE VST3_LANE_32_INDEX
        "vst3.32 {d:run3}{x:lane}, [{n}]<|!|, {m:stride}>"                "1111 0100 1D00 nnnn dddd 1010 x000 <1111|1101|mmmm>" "memory <|n|n> = d n <||m>" FP_STORE NEON;
    VST3_LANE_32_SPACED VST3_LANE_32_SPACED_UPDATE VST3_LANE_32_SPACED_INDEX
        "vst3.32 {d:spaced3}{x:lane}, [{n}]<|!|, {m:stride}>"             "1111 0100 1D00 nnnn dddd 1010 x100 <1111|1101|mmmm>" "memory <|n|n> = d n <||m>" FP_STORE NEON;
    VST4_LANE_8 VST4_LANE_8_UPDATE VST4_LANE_8_INDEX
        "vst4.8 {d:run4}{x:lane}, [{n}{a:at32}]<|!|, {m:stride}>"         "1111 0100 1D00 nnnn dddd 0011 xxxa <1111|1101|mmmm>" "memory <|n|n> = d n <||m>" FP_STORE NEON;
    VST4_LANE_16 VST4_LANE_16_UPDATE VST4_LANE_16_INDEX
        "vst4.16 {d:run4}{x:lane}, [{n}{a:at64}]<|!|, {m:stride}>"        "1111 0100 1D00 nnnn dddd 0111 xx0a <1111|1101|mmmm>" "memory <|n|n> = d n <||m>" FP_STORE NEON;
    VST4_LANE_16_SPACED VST4_LANE_16_SPACED_UPDATE VST4_LANE_16_SPACED_INDEX
        "vst4.16 {d:spaced4}{x:lane}, [{n}{a:at64}]<|!|, {m:stride}>"     "1111 0100 1D00 nnnn dddd 0111 xx1a <1111|1101|mmmm>" "memory <|n|n> = d n <||m>" FP_STORE NEON;
    VST4_LANE_32 VST4_LANE_32_UPDATE VST4_LANE_32_INDEX
        "vst4.32 {d:run4}{x:lane}, [{n}{a:up_to128}]<|!|, {m:stride}>"    "1111 0100 1D00 nnnn dddd 1011 x0aa <1111|1101|mmmm>" "memory <|n|n> = d n <||m>" FP_STORE NEON;
    VST4_LANE_32_SPACED VST4_LANE_32_SPACED_UPDATE VST4_LANE_32_SPACED_INDEX
        "vst4.32 {d:spaced4}{x:lane}, [{n}{a:up_to128}]<|!|, {m:stride}>" "1111 0100 1D00 nnnn dddd 1011 x1aa <1111|1101|mmmm>" "memory <|n|n> = d n <||m>" FP_STORE NEON;

    // Loads of one structure into all lanes.
    VLD1_ALL_D VLD1_ALL_D_UPDATE VLD1_ALL_D_INDEX
        "vld1.{z:8-32} {d:run1_all}, [{n}{a:whole}]<|!|, {m:stride}>"    "1111 0100 1D10 nnnn dddd 1100 zz0a <1111|1101|mmmm>" "d <|n|n> = n <||m> memory" FP_LOAD NEON;
    VLD1_ALL_Q VLD1_ALL_Q_UPDATE VLD1_ALL_Q_INDEX
        "vld1.{z:8-32} {d:q_list_all}, [{n}{a:whole}]<|!|, {m:stride}>"  "1111 0100 1D10 nnnn ddd0 1100 zz1a <1111|1101|mmmm>" "d <|n|n> = n <||m> memory" FP_LOAD NEON;
    VLD1_ALL_2 VLD1_ALL_2_UPDATE VLD1_ALL_2_INDEX
        "vld1.{z:8-32} {d:run2_all}, [{n}{a:whole}]<|!|, {m:stride}>"    "1111 0100 1D10 nnnn dddd 1100 zz1a <1111|1101|mmmm>" "d <|n|n> = n <||m> memory" FP_LOAD NEON;
    VLD2_ALL VLD2_ALL_UPDATE VLD2_ALL_INDEX
        "vld2.{z:8-32} {d:run2_all}, [{n}{a:whole}]<|!|, {m:stride}>"    "1111 0100 1D10 nnnn dddd 1101 zz0a <1111|1101|mmmm>" "d <|n|n> = n <||m> memory" FP_LOAD NEON;
    VLD2_ALL_SPACED VLD2_ALL_SPACED_UPDATE VLD2_ALL_SPACED_INDEX
        "vld2.{z:8-32} {d:spaced2_all}, [{n}{a:whole}]<|!|, {m:stride}>" "1111 0100 1D10 nnnn dddd 1101 zz1a <1111|1101|mmmm>" "d <|n|n> = n <||m> memory" FP_LOAD NEON;
    VLD3_ALL VLD3_ALL_UPDATE VLD3_ALL_INDEX
        "vld3.{z:8-32} {d:run3_all}, [{n}]<|!|, {m:stride}>"             "1111 0100 1D10 nnnn dddd 1110 zz00 <1111|1101|mmmm>" "d <|n|n> = n <||m> memory" FP_LOAD NEON;
    VLD3_ALL_SPACED VLD3_ALL_SPACED_UPDATE VLD3_ALL_SPACED_INDEX
        "vld3.{z:8-32} {d:spaced3_all}, [{n}]<|!|, {m:stride}>"          "1111 0100 1D10 nnnn dddd 1110 zz10 <1111|1101|mmmm>" "d <|n|n> = n <||m> memory" FP_LOAD NEON;
    VLD4_ALL VLD4_ALL_UPDATE VLD4_ALL_INDEX
        "vld4.{z:8-16} {d:run4_all}, [{n}{a:whole}]<|!|, {m:stride}>"    "1111 0100 1D10 nnnn dddd 1111 zz0a <1111|1101|mmmm>" "d <|n|n> = n <||m> memory" FP_LOAD NEON;
    VLD4_ALL_SPACED VLD4_ALL_SPACED_UPDATE VLD4_ALL_SPACED_INDEX
        "vld4.{z:8-16} {d:spaced4_all}, [{n}{a:whole}]<|!|, {m:stride}>" "1111 0100 1D10 nnnn dddd 1111 zz1a <1111|1101|mmmm>" "d <|n|n> = n <||m> memory" FP_LOAD NEON;
    VLD4_ALL_32 VLD4_ALL_32_UPDATE VLD4_ALL_32_INDEX
        "vld4.32 {d:run4_all}, [{n}{a:all32}]<|!|, {m:stride}>"          "1111 0100 1D10 nnnn dddd 1111 1a0a <1111|1101|mmmm>" "d <|n|n> = n <||m> memory" FP_LOAD NEON;
    VLD4_ALL_32_SPACED VLD4_ALL_32_SPACED_UPDATE VLD4_ALL_32_SPACED_INDEX
        "vld4.32 {d:spaced4_all}, [{n}{a:all32}]<|!|, {m:stride}>"       "1111 0100 1D10 nnnn dddd 1111 1a1a <1111|1101|mmmm>" "d <|n|n> = n <||m> memory" FP_LOAD NEON;
}
