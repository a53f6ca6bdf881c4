//! VFP: floating point on single values.

// The columns: names, syntax, bits, "writes = reads; flags", timing class, feature.
crate::notation::instructions! {
    from super::control::END;

    // Arithmetic. The multiplications that accumulate round twice, and the fused ones once.
    VADD_F32 VADD_F64   "vadd{c}.f<32|64> {d:f}, {n:f}, {m:f}"  "cccc 1110 0D11 nnnn dddd 101* N0M0 mmmm" "d = n m; commutes" FP_ADD VFP;
    VSUB_F32 VSUB_F64   "vsub{c}.f<32|64> {d:f}, {n:f}, {m:f}"  "cccc 1110 0D11 nnnn dddd 101* N1M0 mmmm" "d = n m"           FP_ADD VFP;
    VMUL_F32 VMUL_F64   "vmul{c}.f<32|64> {d:f}, {n:f}, {m:f}"  "cccc 1110 0D10 nnnn dddd 101* N0M0 mmmm" "d = n m; commutes" FP_MULTIPLY VFP;
    VNMUL_F32 VNMUL_F64 "vnmul{c}.f<32|64> {d:f}, {n:f}, {m:f}" "cccc 1110 0D10 nnnn dddd 101* N1M0 mmmm" "d = n m; commutes" FP_MULTIPLY VFP;
    VDIV_F32 VDIV_F64   "vdiv{c}.f<32|64> {d:f}, {n:f}, {m:f}"  "cccc 1110 1D00 nnnn dddd 101* N0M0 mmmm" "d = n m"           FP_DIVIDE VFP;
    VMLA_F32 VMLA_F64   "vmla{c}.f<32|64> {d:f}, {n:f}, {m:f}"  "cccc 1110 0D00 nnnn dddd 101* N0M0 mmmm" "d = d n m"         FP_MULTIPLY VFP;
    VMLS_F32 VMLS_F64   "vmls{c}.f<32|64> {d:f}, {n:f}, {m:f}"  "cccc 1110 0D00 nnnn dddd 101* N1M0 mmmm" "d = d n m"         FP_MULTIPLY VFP;
    VNMLS_F32 VNMLS_F64 "vnmls{c}.f<32|64> {d:f}, {n:f}, {m:f}" "cccc 1110 0D01 nnnn dddd 101* N0M0 mmmm" "d = d n m"         FP_MULTIPLY VFP;
    VNMLA_F32 VNMLA_F64 "vnmla{c}.f<32|64> {d:f}, {n:f}, {m:f}" "cccc 1110 0D01 nnnn dddd 101* N1M0 mmmm" "d = d n m"         FP_MULTIPLY VFP;
    VFMA_F32 VFMA_F64   "vfma{c}.f<32|64> {d:f}, {n:f}, {m:f}"  "cccc 1110 1D10 nnnn dddd 101* N0M0 mmmm" "d = d n m"         FP_MULTIPLY FUSED;
    VFMS_F32 VFMS_F64   "vfms{c}.f<32|64> {d:f}, {n:f}, {m:f}"  "cccc 1110 1D10 nnnn dddd 101* N1M0 mmmm" "d = d n m"         FP_MULTIPLY FUSED;
    VFNMS_F32 VFNMS_F64 "vfnms{c}.f<32|64> {d:f}, {n:f}, {m:f}" "cccc 1110 1D01 nnnn dddd 101* N0M0 mmmm" "d = d n m"         FP_MULTIPLY FUSED;
    VFNMA_F32 VFNMA_F64 "vfnma{c}.f<32|64> {d:f}, {n:f}, {m:f}" "cccc 1110 1D01 nnnn dddd 101* N1M0 mmmm" "d = d n m"         FP_MULTIPLY FUSED;
    VABS_F32 VABS_F64   "vabs{c}.f<32|64> {d:f}, {m:f}"         "cccc 1110 1D11 0000 dddd 101* 11M0 mmmm" "d = m"             FP_MOVE VFP;
    VNEG_F32 VNEG_F64   "vneg{c}.f<32|64> {d:f}, {m:f}"         "cccc 1110 1D11 0001 dddd 101* 01M0 mmmm" "d = m"             FP_MOVE VFP;
    VSQRT_F32 VSQRT_F64 "vsqrt{c}.f<32|64> {d:f}, {m:f}"        "cccc 1110 1D11 0001 dddd 101* 11M0 mmmm" "d = m"             FP_DIVIDE VFP;

    // Comparisons, whose result `VMRS_FLAGS` brings to the flags.
    VCMP_F32 VCMP_F64             "vcmp{c}.f<32|64> {d:f}, {m:f}"  "cccc 1110 1D11 0100 dddd 101* 01M0 mmmm" "FP_NZCV = d m"      FP_ADD VFP;
    VCMPE_F32 VCMPE_F64           "vcmpe{c}.f<32|64> {d:f}, {m:f}" "cccc 1110 1D11 0100 dddd 101* 11M0 mmmm" "FP_NZCV = d m"      FP_ADD VFP;
    VCMP_ZERO_F32 VCMP_ZERO_F64   "vcmp{c}.f<32|64> {d:f}, #0"     "cccc 1110 1D11 0101 dddd 101* 0100 0000" "FP_NZCV = d"        FP_ADD VFP;
    VCMPE_ZERO_F32 VCMPE_ZERO_F64 "vcmpe{c}.f<32|64> {d:f}, #0"    "cccc 1110 1D11 0101 dddd 101* 1100 0000" "FP_NZCV = d"        FP_ADD VFP;
    VMRS_FLAGS                    "vmrs{c} APSR_nzcv, fpscr"       "cccc 1110 1111 0001 1111 1010 0001 0000" "NZCV = FP_NZCV"     TRANSFER VFP;
    VMRS                          "vmrs{c} {t}, {r:readable}"      "cccc 1110 1111 rrrr tttt 1010 0001 0000" "t = FPSCR; effects" SYSTEM VFP;
    VMSR                          "vmsr{c} {r:writable}, {t}"      "cccc 1110 1110 rrrr tttt 1010 0001 0000" "FPSCR = t; effects" SYSTEM VFP;

    // Conversions, named by their result and then their source. `vcvt` to an integer truncates.
    VCVT_F64_F32                "vcvt{c}.f64.f32 {d:d}, {m:s}"       "cccc 1110 1D11 0111 dddd 1010 11M0 mmmm" "d = m"   FP_ADD VFP;
    VCVT_F32_F64                "vcvt{c}.f32.f64 {d:s}, {m:d}"       "cccc 1110 1D11 0111 dddd 1011 11M0 mmmm" "d = m"   FP_ADD VFP;
    VCVT_F32_U32 VCVT_F64_U32   "vcvt{c}.f<32|64>.u32 {d:f}, {m:s}"  "cccc 1110 1D11 1000 dddd 101* 01M0 mmmm" "d = m"   FP_ADD VFP;
    VCVT_F32_S32 VCVT_F64_S32   "vcvt{c}.f<32|64>.s32 {d:f}, {m:s}"  "cccc 1110 1D11 1000 dddd 101* 11M0 mmmm" "d = m"   FP_ADD VFP;
    VCVT_U32_F32 VCVT_U32_F64   "vcvt{c}.u32.f<32|64> {d:s}, {m:f}"  "cccc 1110 1D11 1100 dddd 101* 11M0 mmmm" "d = m"   FP_ADD VFP;
    VCVT_S32_F32 VCVT_S32_F64   "vcvt{c}.s32.f<32|64> {d:s}, {m:f}"  "cccc 1110 1D11 1101 dddd 101* 11M0 mmmm" "d = m"   FP_ADD VFP;
    VCVTR_U32_F32 VCVTR_U32_F64 "vcvtr{c}.u32.f<32|64> {d:s}, {m:f}" "cccc 1110 1D11 1100 dddd 101* 01M0 mmmm" "d = m"   FP_ADD VFP;
    VCVTR_S32_F32 VCVTR_S32_F64 "vcvtr{c}.s32.f<32|64> {d:s}, {m:f}" "cccc 1110 1D11 1101 dddd 101* 01M0 mmmm" "d = m"   FP_ADD VFP;
    VCVTB_F32_F16 VCVTT_F32_F16 "vcvt<b|t>{c}.f32.f16 {d:s}, {m:s}"  "cccc 1110 1D11 0010 dddd 1010 *1M0 mmmm" "d = m"   FP_ADD HALF;
    VCVTB_F16_F32 VCVTT_F16_F32 "vcvt<b|t>{c}.f16.f32 {d:s}, {m:s}"  "cccc 1110 1D11 0011 dddd 1010 *1M0 mmmm" "d = d m" FP_ADD HALF;

    // Conversions in place, from and to fixed point.
    VCVT_F32_FIXED16 VCVT_F64_FIXED16 "vcvt{c}.f<32|64>.{u:sign}16 {d:f_twice}, #{i:point16}" "cccc 1110 1D11 101u dddd 101* 01i0 IIII" "d = d" FP_ADD VFP;
    VCVT_F32_FIXED32 VCVT_F64_FIXED32 "vcvt{c}.f<32|64>.{u:sign}32 {d:f_twice}, #{i:point32}" "cccc 1110 1D11 101u dddd 101* 11i0 IIII" "d = d" FP_ADD VFP;
    VCVT_FIXED16_F32 VCVT_FIXED16_F64 "vcvt{c}.{u:sign}16.f<32|64> {d:f_twice}, #{i:point16}" "cccc 1110 1D11 111u dddd 101* 01i0 IIII" "d = d" FP_ADD VFP;
    VCVT_FIXED32_F32 VCVT_FIXED32_F64 "vcvt{c}.{u:sign}32.f<32|64> {d:f_twice}, #{i:point32}" "cccc 1110 1D11 111u dddd 101* 11i0 IIII" "d = d" FP_ADD VFP;

    // Moves.
    VMOV_F32 VMOV_F64         "vmov{c}.f<32|64> {d:f}, {m:f}"      "cccc 1110 1D11 0000 dddd 101* 01M0 mmmm" "d = m"        FP_MOVE VFP;
    VMOV_S                    "vmov{c} {d:s}, {m:s}"               "cccc 1110 1D11 0000 dddd 1010 01M0 mmmm" "d = m; alias" FP_MOVE VFP;
    VMOV_IMM_F32 VMOV_IMM_F64 "vmov{c}.f<32|64> {d:f}, #{i:float}" "cccc 1110 1D11 iiii dddd 101* 0000 iiii" "d ="          FP_MOVE VFP;
    VMOV_TO_S                 "vmov{c} {n:s}, {t}"                 "cccc 1110 0000 nnnn tttt 1010 N001 0000" "n = t"        TRANSFER VFP;
    VMOV_FROM_S               "vmov{c} {t}, {n:s}"                 "cccc 1110 0001 nnnn tttt 1010 N001 0000" "t = n"        TRANSFER VFP;
    VMOV_TO_D                 "vmov{c} {m:d}, {t}, {u}"            "cccc 1100 0100 uuuu tttt 1011 00M1 mmmm" "m = t u"      TRANSFER VFP;
    VMOV_FROM_D               "vmov{c} {t}, {u}, {m:d}"            "cccc 1100 0101 uuuu tttt 1011 00M1 mmmm" "t u = m"      TRANSFER VFP;
    VMOV_TO_SS                "vmov{c} {m:ss}, {t}, {u}"           "cccc 1100 0100 uuuu tttt 1010 00M1 mmmm" "m = t u"      TRANSFER VFP;
    VMOV_FROM_SS              "vmov{c} {t}, {u}, {m:ss}"           "cccc 1100 0101 uuuu tttt 1010 00M1 mmmm" "t u = m"      TRANSFER VFP;
    VMOV_TO_LANE_32           "vmov{c}.32 {d:d}[{x:count}], {t}"   "cccc 1110 00x0 dddd tttt 1011 D001 0000" "d = d t"      TRANSFER VFP;
    VMOV_FROM_LANE_32         "vmov{c}.32 {t}, {n:d}[{x:count}]"   "cccc 1110 00x1 nnnn tttt 1011 N001 0000" "t = n"        TRANSFER VFP;

    // Loads and stores.
    VLDR_S VLDR_D                 "vldr{c} {d:f}, [{n:any}{o:words}]" "cccc 1101 OD01 nnnn dddd 101* oooo oooo" "d = n memory"         FP_LOAD VFP;
    VSTR_S VSTR_D                 "vstr{c} {d:f}, [{n:any}{o:words}]" "cccc 1101 OD00 nnnn dddd 101* oooo oooo" "memory = d n"         FP_STORE VFP;
    VLDR_LITERAL_S VLDR_LITERAL_D "vldr{c} {d:f}, {l:pool}"           "cccc 1101 LD01 1111 dddd 101* llll llll" "d = pc memory; alias" FP_LOAD VFP;

    // Several registers at once.
    VPUSH_S VPUSH_D                 "vpush{c} {l:<singles|doubles>}"           "cccc 1101 0l10 1101 llll 101* llll llll" "memory SP = l SP"    STORE_MANY VFP;
    VPOP_S VPOP_D                   "vpop{c} {l:<singles|doubles>}"            "cccc 1100 1l11 1101 llll 101* llll llll" "l SP = SP memory"    LOAD_MANY VFP;
    VLDM_S VLDM_D                   "vldmia{c} {n:any}, {l:<singles|doubles>}" "cccc 1100 1l01 nnnn llll 101* llll llll" "l = n memory"        LOAD_MANY VFP;
    VSTM_S VSTM_D                   "vstmia{c} {n:any}, {l:<singles|doubles>}" "cccc 1100 1l00 nnnn llll 101* llll llll" "memory = n l"        STORE_MANY VFP;
    VLDM_UPDATE_S VLDM_UPDATE_D     "vldmia{c} {n}!, {l:<singles|doubles>}"    "cccc 1100 1l11 nnnn llll 101* llll llll" "l n = n memory"      LOAD_MANY VFP;
    VSTM_UPDATE_S VSTM_UPDATE_D     "vstmia{c} {n}!, {l:<singles|doubles>}"    "cccc 1100 1l10 nnnn llll 101* llll llll" "memory n = n l"      STORE_MANY VFP;
    VLDMDB_UPDATE_S VLDMDB_UPDATE_D "vldmdb{c} {n}!, {l:<singles|doubles>}"    "cccc 1101 0l11 nnnn llll 101* llll llll" "l n = n memory"      LOAD_MANY VFP;
    VSTMDB_UPDATE_S VSTMDB_UPDATE_D "vstmdb{c} {n}!, {l:<singles|doubles>}"    "cccc 1101 0l10 nnnn llll 101* llll llll" "memory n = n l"      STORE_MANY VFP;
    VLDM_Q                          "vldmia{c} {n}, {d:q_list}"                "cccc 1100 1D01 nnnn ddd0 1011 0000 0100" "d = n memory; alias" LOAD_MANY VFP;
    VSTM_Q                          "vstmia{c} {n}, {d:q_list}"                "cccc 1100 1D00 nnnn ddd0 1011 0000 0100" "memory = n d; alias" STORE_MANY VFP;
}
