//! NEON: operations on vectors. Most come for D and for Q registers.

// The columns: names, syntax, bits, "writes = reads; flags", timing class, feature.
crate::notation::instructions! {
    from super::float::END;

    // Integer arithmetic.
    VADD_D VADD_Q         "vadd.i{z:8-64} {d:v}, {n:v}, {m:v}"          "1111 0010 0Dzz nnnn dddd 1000 N*M0 mmmm" "d = n m; commutes" VECTOR NEON;
    VSUB_D VSUB_Q         "vsub.i{z:8-64} {d:v}, {n:v}, {m:v}"          "1111 0011 0Dzz nnnn dddd 1000 N*M0 mmmm" "d = n m"           VECTOR NEON;
    VQADD_D VQADD_Q       "vqadd.{u:sign}{z:8-64} {d:v}, {n:v}, {m:v}"  "1111 001u 0Dzz nnnn dddd 0000 N*M1 mmmm" "d = n m; commutes" VECTOR NEON;
    VQSUB_D VQSUB_Q       "vqsub.{u:sign}{z:8-64} {d:v}, {n:v}, {m:v}"  "1111 001u 0Dzz nnnn dddd 0010 N*M1 mmmm" "d = n m"           VECTOR NEON;
    VHADD_D VHADD_Q       "vhadd.{u:sign}{z:8-32} {d:v}, {n:v}, {m:v}"  "1111 001u 0Dzz nnnn dddd 0000 N*M0 mmmm" "d = n m; commutes" VECTOR NEON;
    VRHADD_D VRHADD_Q     "vrhadd.{u:sign}{z:8-32} {d:v}, {n:v}, {m:v}" "1111 001u 0Dzz nnnn dddd 0001 N*M0 mmmm" "d = n m; commutes" VECTOR NEON;
    VHSUB_D VHSUB_Q       "vhsub.{u:sign}{z:8-32} {d:v}, {n:v}, {m:v}"  "1111 001u 0Dzz nnnn dddd 0010 N*M0 mmmm" "d = n m"           VECTOR NEON;
    VMAX_D VMAX_Q         "vmax.{u:sign}{z:8-32} {d:v}, {n:v}, {m:v}"   "1111 001u 0Dzz nnnn dddd 0110 N*M0 mmmm" "d = n m; commutes" VECTOR NEON;
    VMIN_D VMIN_Q         "vmin.{u:sign}{z:8-32} {d:v}, {n:v}, {m:v}"   "1111 001u 0Dzz nnnn dddd 0110 N*M1 mmmm" "d = n m; commutes" VECTOR NEON;
    VABD_D VABD_Q         "vabd.{u:sign}{z:8-32} {d:v}, {n:v}, {m:v}"   "1111 001u 0Dzz nnnn dddd 0111 N*M0 mmmm" "d = n m; commutes" VECTOR NEON;
    VABA_D VABA_Q         "vaba.{u:sign}{z:8-32} {d:v}, {n:v}, {m:v}"   "1111 001u 0Dzz nnnn dddd 0111 N*M1 mmmm" "d = d n m"         VECTOR NEON;
    VMUL_D VMUL_Q         "vmul.i{z:8-32} {d:v}, {n:v}, {m:v}"          "1111 0010 0Dzz nnnn dddd 1001 N*M1 mmmm" "d = n m; commutes" VECTOR_MULTIPLY NEON;
    VMUL_P8_D VMUL_P8_Q   "vmul.p8 {d:v}, {n:v}, {m:v}"                 "1111 0011 0D00 nnnn dddd 1001 N*M1 mmmm" "d = n m; commutes" VECTOR_MULTIPLY NEON;
    VMLA_D VMLA_Q         "vmla.i{z:8-32} {d:v}, {n:v}, {m:v}"          "1111 0010 0Dzz nnnn dddd 1001 N*M0 mmmm" "d = d n m"         VECTOR_MULTIPLY NEON;
    VMLS_D VMLS_Q         "vmls.i{z:8-32} {d:v}, {n:v}, {m:v}"          "1111 0011 0Dzz nnnn dddd 1001 N*M0 mmmm" "d = d n m"         VECTOR_MULTIPLY NEON;
    VQDMULH_D VQDMULH_Q   "vqdmulh.s{z:16-32} {d:v}, {n:v}, {m:v}"      "1111 0010 0Dzz nnnn dddd 1011 N*M0 mmmm" "d = n m; commutes" VECTOR_MULTIPLY NEON;
    VQRDMULH_D VQRDMULH_Q "vqrdmulh.s{z:16-32} {d:v}, {n:v}, {m:v}"     "1111 0011 0Dzz nnnn dddd 1011 N*M0 mmmm" "d = n m; commutes" VECTOR_MULTIPLY NEON;
    VPADD                 "vpadd.i{z:8-32} {d:d}, {n:d}, {m:d}"         "1111 0010 0Dzz nnnn dddd 1011 N0M1 mmmm" "d = n m"           VECTOR NEON;
    VPMAX                 "vpmax.{u:sign}{z:8-32} {d:d}, {n:d}, {m:d}"  "1111 001u 0Dzz nnnn dddd 1010 N0M0 mmmm" "d = n m"           VECTOR NEON;
    VPMIN                 "vpmin.{u:sign}{z:8-32} {d:d}, {n:d}, {m:d}"  "1111 001u 0Dzz nnnn dddd 1010 N0M1 mmmm" "d = n m"           VECTOR NEON;

    // Logic. `vbsl` takes the mask in its destination, and `vbit` and `vbif` last.
    VAND_D VAND_Q "vand {d:v}, {n:v}, {m:v}" "1111 0010 0D00 nnnn dddd 0001 N*M1 mmmm" "d = n m; commutes" VECTOR NEON;
    VBIC_D VBIC_Q "vbic {d:v}, {n:v}, {m:v}" "1111 0010 0D01 nnnn dddd 0001 N*M1 mmmm" "d = n m"           VECTOR NEON;
    VORR_D VORR_Q "vorr {d:v}, {n:v}, {m:v}" "1111 0010 0D10 nnnn dddd 0001 N*M1 mmmm" "d = n m; commutes" VECTOR NEON;
    VORN_D VORN_Q "vorn {d:v}, {n:v}, {m:v}" "1111 0010 0D11 nnnn dddd 0001 N*M1 mmmm" "d = n m"           VECTOR NEON;
    VEOR_D VEOR_Q "veor {d:v}, {n:v}, {m:v}" "1111 0011 0D00 nnnn dddd 0001 N*M1 mmmm" "d = n m; commutes" VECTOR NEON;
    VBSL_D VBSL_Q "vbsl {d:v}, {n:v}, {m:v}" "1111 0011 0D01 nnnn dddd 0001 N*M1 mmmm" "d = d n m"         VECTOR NEON;
    VBIT_D VBIT_Q "vbit {d:v}, {n:v}, {m:v}" "1111 0011 0D10 nnnn dddd 0001 N*M1 mmmm" "d = d n m"         VECTOR NEON;
    VBIF_D VBIF_Q "vbif {d:v}, {n:v}, {m:v}" "1111 0011 0D11 nnnn dddd 0001 N*M1 mmmm" "d = d n m"         VECTOR NEON;
    VMOV_D VMOV_Q "vmov {d:v}, {m:v_both}"   "1111 0010 0D10 mmmm dddd 0001 m*m1 mmmm" "d = m; alias"      VECTOR NEON;

    // Shifts by the low byte of each lane of the last operand, to the right if that is negative.
    VSHL_D VSHL_Q     "vshl.{u:sign}{z:8-64} {d:v}, {m:v}, {n:v}"   "1111 001u 0Dzz nnnn dddd 0100 N*M0 mmmm" "d = m n" VECTOR NEON;
    VQSHL_D VQSHL_Q   "vqshl.{u:sign}{z:8-64} {d:v}, {m:v}, {n:v}"  "1111 001u 0Dzz nnnn dddd 0100 N*M1 mmmm" "d = m n" VECTOR NEON;
    VRSHL_D VRSHL_Q   "vrshl.{u:sign}{z:8-64} {d:v}, {m:v}, {n:v}"  "1111 001u 0Dzz nnnn dddd 0101 N*M0 mmmm" "d = m n" VECTOR NEON;
    VQRSHL_D VQRSHL_Q "vqrshl.{u:sign}{z:8-64} {d:v}, {m:v}, {n:v}" "1111 001u 0Dzz nnnn dddd 0101 N*M1 mmmm" "d = m n" VECTOR NEON;

    // Comparisons, which set a lane to all ones where they hold.
    VCEQ_D VCEQ_Q           "vceq.i{z:8-32} {d:v}, {n:v}, {m:v}"        "1111 0011 0Dzz nnnn dddd 1000 N*M1 mmmm" "d = n m; commutes" VECTOR NEON;
    VTST_D VTST_Q           "vtst.{z:8-32} {d:v}, {n:v}, {m:v}"         "1111 0010 0Dzz nnnn dddd 1000 N*M1 mmmm" "d = n m; commutes" VECTOR NEON;
    VCGT_D VCGT_Q           "vcgt.{u:sign}{z:8-32} {d:v}, {n:v}, {m:v}" "1111 001u 0Dzz nnnn dddd 0011 N*M0 mmmm" "d = n m"           VECTOR NEON;
    VCGE_D VCGE_Q           "vcge.{u:sign}{z:8-32} {d:v}, {n:v}, {m:v}" "1111 001u 0Dzz nnnn dddd 0011 N*M1 mmmm" "d = n m"           VECTOR NEON;
    VCEQ_F32_D VCEQ_F32_Q   "vceq.f32 {d:v}, {n:v}, {m:v}"              "1111 0010 0D00 nnnn dddd 1110 N*M0 mmmm" "d = n m; commutes" VECTOR_FLOAT NEON;
    VCGE_F32_D VCGE_F32_Q   "vcge.f32 {d:v}, {n:v}, {m:v}"              "1111 0011 0D00 nnnn dddd 1110 N*M0 mmmm" "d = n m"           VECTOR_FLOAT NEON;
    VCGT_F32_D VCGT_F32_Q   "vcgt.f32 {d:v}, {n:v}, {m:v}"              "1111 0011 0D10 nnnn dddd 1110 N*M0 mmmm" "d = n m"           VECTOR_FLOAT NEON;
    VACGE_F32_D VACGE_F32_Q "vacge.f32 {d:v}, {n:v}, {m:v}"             "1111 0011 0D00 nnnn dddd 1110 N*M1 mmmm" "d = n m"           VECTOR_FLOAT NEON;
    VACGT_F32_D VACGT_F32_Q "vacgt.f32 {d:v}, {n:v}, {m:v}"             "1111 0011 0D10 nnnn dddd 1110 N*M1 mmmm" "d = n m"           VECTOR_FLOAT NEON;
    VCLT_D VCLT_Q           "vclt.{u:sign}{z:8-32} {d:v}, {m:v}, {n:v}" "1111 001u 0Dzz nnnn dddd 0011 N*M0 mmmm" "d = m n; alias"    VECTOR NEON;
    VCLE_D VCLE_Q           "vcle.{u:sign}{z:8-32} {d:v}, {m:v}, {n:v}" "1111 001u 0Dzz nnnn dddd 0011 N*M1 mmmm" "d = m n; alias"    VECTOR NEON;
    VCLE_F32_D VCLE_F32_Q   "vcle.f32 {d:v}, {m:v}, {n:v}"              "1111 0011 0D00 nnnn dddd 1110 N*M0 mmmm" "d = m n; alias"    VECTOR_FLOAT NEON;
    VCLT_F32_D VCLT_F32_Q   "vclt.f32 {d:v}, {m:v}, {n:v}"              "1111 0011 0D10 nnnn dddd 1110 N*M0 mmmm" "d = m n; alias"    VECTOR_FLOAT NEON;
    VACLE_F32_D VACLE_F32_Q "vacle.f32 {d:v}, {m:v}, {n:v}"             "1111 0011 0D00 nnnn dddd 1110 N*M1 mmmm" "d = m n; alias"    VECTOR_FLOAT NEON;
    VACLT_F32_D VACLT_F32_Q "vaclt.f32 {d:v}, {m:v}, {n:v}"             "1111 0011 0D10 nnnn dddd 1110 N*M1 mmmm" "d = m n; alias"    VECTOR_FLOAT NEON;

    // Comparisons with zero.
    VCGT_ZERO_D VCGT_ZERO_Q         "vcgt.s{z:8-32} {d:v}, {m:v}, #0" "1111 0011 1D11 zz01 dddd 0000 0*M0 mmmm" "d = m" VECTOR NEON;
    VCGT_ZERO_F32_D VCGT_ZERO_F32_Q "vcgt.f32 {d:v}, {m:v}, #0"       "1111 0011 1D11 1001 dddd 0100 0*M0 mmmm" "d = m" VECTOR_FLOAT NEON;
    VCGE_ZERO_D VCGE_ZERO_Q         "vcge.s{z:8-32} {d:v}, {m:v}, #0" "1111 0011 1D11 zz01 dddd 0000 1*M0 mmmm" "d = m" VECTOR NEON;
    VCGE_ZERO_F32_D VCGE_ZERO_F32_Q "vcge.f32 {d:v}, {m:v}, #0"       "1111 0011 1D11 1001 dddd 0100 1*M0 mmmm" "d = m" VECTOR_FLOAT NEON;
    VCEQ_ZERO_D VCEQ_ZERO_Q         "vceq.i{z:8-32} {d:v}, {m:v}, #0" "1111 0011 1D11 zz01 dddd 0001 0*M0 mmmm" "d = m" VECTOR NEON;
    VCEQ_ZERO_F32_D VCEQ_ZERO_F32_Q "vceq.f32 {d:v}, {m:v}, #0"       "1111 0011 1D11 1001 dddd 0101 0*M0 mmmm" "d = m" VECTOR_FLOAT NEON;
    VCLE_ZERO_D VCLE_ZERO_Q         "vcle.s{z:8-32} {d:v}, {m:v}, #0" "1111 0011 1D11 zz01 dddd 0001 1*M0 mmmm" "d = m" VECTOR NEON;
    VCLE_ZERO_F32_D VCLE_ZERO_F32_Q "vcle.f32 {d:v}, {m:v}, #0"       "1111 0011 1D11 1001 dddd 0101 1*M0 mmmm" "d = m" VECTOR_FLOAT NEON;
    VCLT_ZERO_D VCLT_ZERO_Q         "vclt.s{z:8-32} {d:v}, {m:v}, #0" "1111 0011 1D11 zz01 dddd 0010 0*M0 mmmm" "d = m" VECTOR NEON;
    VCLT_ZERO_F32_D VCLT_ZERO_F32_Q "vclt.f32 {d:v}, {m:v}, #0"       "1111 0011 1D11 1001 dddd 0110 0*M0 mmmm" "d = m" VECTOR_FLOAT NEON;

    // Floating point, which flushes subnormal numbers to zero and always rounds to nearest.
    VADD_F32_D VADD_F32_Q       "vadd.f32 {d:v}, {n:v}, {m:v}"    "1111 0010 0D00 nnnn dddd 1101 N*M0 mmmm" "d = n m; commutes" VECTOR_FLOAT NEON;
    VSUB_F32_D VSUB_F32_Q       "vsub.f32 {d:v}, {n:v}, {m:v}"    "1111 0010 0D10 nnnn dddd 1101 N*M0 mmmm" "d = n m"           VECTOR_FLOAT NEON;
    VABD_F32_D VABD_F32_Q       "vabd.f32 {d:v}, {n:v}, {m:v}"    "1111 0011 0D10 nnnn dddd 1101 N*M0 mmmm" "d = n m; commutes" VECTOR_FLOAT NEON;
    VMUL_F32_D VMUL_F32_Q       "vmul.f32 {d:v}, {n:v}, {m:v}"    "1111 0011 0D00 nnnn dddd 1101 N*M1 mmmm" "d = n m; commutes" VECTOR_FLOAT NEON;
    VMLA_F32_D VMLA_F32_Q       "vmla.f32 {d:v}, {n:v}, {m:v}"    "1111 0010 0D00 nnnn dddd 1101 N*M1 mmmm" "d = d n m"         VECTOR_FLOAT NEON;
    VMLS_F32_D VMLS_F32_Q       "vmls.f32 {d:v}, {n:v}, {m:v}"    "1111 0010 0D10 nnnn dddd 1101 N*M1 mmmm" "d = d n m"         VECTOR_FLOAT NEON;
    VFMA_F32_D VFMA_F32_Q       "vfma.f32 {d:v}, {n:v}, {m:v}"    "1111 0010 0D00 nnnn dddd 1100 N*M1 mmmm" "d = d n m"         VECTOR_FLOAT NEON_FUSED;
    VFMS_F32_D VFMS_F32_Q       "vfms.f32 {d:v}, {n:v}, {m:v}"    "1111 0010 0D10 nnnn dddd 1100 N*M1 mmmm" "d = d n m"         VECTOR_FLOAT NEON_FUSED;
    VMAX_F32_D VMAX_F32_Q       "vmax.f32 {d:v}, {n:v}, {m:v}"    "1111 0010 0D00 nnnn dddd 1111 N*M0 mmmm" "d = n m; commutes" VECTOR_FLOAT NEON;
    VMIN_F32_D VMIN_F32_Q       "vmin.f32 {d:v}, {n:v}, {m:v}"    "1111 0010 0D10 nnnn dddd 1111 N*M0 mmmm" "d = n m; commutes" VECTOR_FLOAT NEON;
    VRECPS_F32_D VRECPS_F32_Q   "vrecps.f32 {d:v}, {n:v}, {m:v}"  "1111 0010 0D00 nnnn dddd 1111 N*M1 mmmm" "d = n m"           VECTOR_FLOAT NEON;
    VRSQRTS_F32_D VRSQRTS_F32_Q "vrsqrts.f32 {d:v}, {n:v}, {m:v}" "1111 0010 0D10 nnnn dddd 1111 N*M1 mmmm" "d = n m"           VECTOR_FLOAT NEON;
    VPADD_F32                   "vpadd.f32 {d:d}, {n:d}, {m:d}"   "1111 0011 0D00 nnnn dddd 1101 N0M0 mmmm" "d = n m"           VECTOR_FLOAT NEON;
    VPMAX_F32                   "vpmax.f32 {d:d}, {n:d}, {m:d}"   "1111 0011 0D00 nnnn dddd 1111 N0M0 mmmm" "d = n m"           VECTOR_FLOAT NEON;
    VPMIN_F32                   "vpmin.f32 {d:d}, {n:d}, {m:d}"   "1111 0011 0D10 nnnn dddd 1111 N0M0 mmmm" "d = n m"           VECTOR_FLOAT NEON;

    // Operations on one vector.
    VMVN_D VMVN_Q               "vmvn {d:v}, {m:v}"                    "1111 0011 1D11 0000 dddd 0101 1*M0 mmmm" "d = m"   VECTOR NEON;
    VABS_D VABS_Q               "vabs.s{z:8-32} {d:v}, {m:v}"          "1111 0011 1D11 zz01 dddd 0011 0*M0 mmmm" "d = m"   VECTOR NEON;
    VNEG_D VNEG_Q               "vneg.s{z:8-32} {d:v}, {m:v}"          "1111 0011 1D11 zz01 dddd 0011 1*M0 mmmm" "d = m"   VECTOR NEON;
    VQABS_D VQABS_Q             "vqabs.s{z:8-32} {d:v}, {m:v}"         "1111 0011 1D11 zz00 dddd 0111 0*M0 mmmm" "d = m"   VECTOR NEON;
    VQNEG_D VQNEG_Q             "vqneg.s{z:8-32} {d:v}, {m:v}"         "1111 0011 1D11 zz00 dddd 0111 1*M0 mmmm" "d = m"   VECTOR NEON;
    VCLS_D VCLS_Q               "vcls.s{z:8-32} {d:v}, {m:v}"          "1111 0011 1D11 zz00 dddd 0100 0*M0 mmmm" "d = m"   VECTOR NEON;
    VCLZ_D VCLZ_Q               "vclz.i{z:8-32} {d:v}, {m:v}"          "1111 0011 1D11 zz00 dddd 0100 1*M0 mmmm" "d = m"   VECTOR NEON;
    VCNT_D VCNT_Q               "vcnt.8 {d:v}, {m:v}"                  "1111 0011 1D11 0000 dddd 0101 0*M0 mmmm" "d = m"   VECTOR NEON;
    VPADDL_D VPADDL_Q           "vpaddl.{u:sign}{z:8-32} {d:v}, {m:v}" "1111 0011 1D11 zz00 dddd 0010 u*M0 mmmm" "d = m"   VECTOR NEON;
    VPADAL_D VPADAL_Q           "vpadal.{u:sign}{z:8-32} {d:v}, {m:v}" "1111 0011 1D11 zz00 dddd 0110 u*M0 mmmm" "d = d m" VECTOR NEON;
    VABS_F32_D VABS_F32_Q       "vabs.f32 {d:v}, {m:v}"                "1111 0011 1D11 1001 dddd 0111 0*M0 mmmm" "d = m"   VECTOR_FLOAT NEON;
    VNEG_F32_D VNEG_F32_Q       "vneg.f32 {d:v}, {m:v}"                "1111 0011 1D11 1001 dddd 0111 1*M0 mmmm" "d = m"   VECTOR_FLOAT NEON;
    VRECPE_D VRECPE_Q           "vrecpe.u32 {d:v}, {m:v}"              "1111 0011 1D11 1011 dddd 0100 0*M0 mmmm" "d = m"   VECTOR_FLOAT NEON;
    VRSQRTE_D VRSQRTE_Q         "vrsqrte.u32 {d:v}, {m:v}"             "1111 0011 1D11 1011 dddd 0100 1*M0 mmmm" "d = m"   VECTOR_FLOAT NEON;
    VRECPE_F32_D VRECPE_F32_Q   "vrecpe.f32 {d:v}, {m:v}"              "1111 0011 1D11 1011 dddd 0101 0*M0 mmmm" "d = m"   VECTOR_FLOAT NEON;
    VRSQRTE_F32_D VRSQRTE_F32_Q "vrsqrte.f32 {d:v}, {m:v}"             "1111 0011 1D11 1011 dddd 0101 1*M0 mmmm" "d = m"   VECTOR_FLOAT NEON;

    // Conversions.
    VCVT_TO_F32_D VCVT_TO_F32_Q         "vcvt.f32.{u:sign}32 {d:v}, {m:v}"                "1111 0011 1D11 1011 dddd 0110 u*M0 mmmm" "d = m" VECTOR_FLOAT NEON;
    VCVT_FROM_F32_D VCVT_FROM_F32_Q     "vcvt.{u:sign}32.f32 {d:v}, {m:v}"                "1111 0011 1D11 1011 dddd 0111 u*M0 mmmm" "d = m" VECTOR_FLOAT NEON;
    VCVT_FROM_FIXED_D VCVT_FROM_FIXED_Q "vcvt.f32.{u:sign}32 {d:v}, {m:v}, #{i:fraction}" "1111 001u 1D1i iiii dddd 1110 0*M1 mmmm" "d = m" VECTOR_FLOAT NEON;
    VCVT_TO_FIXED_D VCVT_TO_FIXED_Q     "vcvt.{u:sign}32.f32 {d:v}, {m:v}, #{i:fraction}" "1111 001u 1D1i iiii dddd 1111 0*M1 mmmm" "d = m" VECTOR_FLOAT NEON;
    VCVT_TO_F16                         "vcvt.f16.f32 {d:d}, {m:q}"                       "1111 0011 1D11 0110 dddd 0110 00M0 mmmm" "d = m" VECTOR_FLOAT NEON_HALF;
    VCVT_FROM_F16                       "vcvt.f32.f16 {d:q}, {m:d}"                       "1111 0011 1D11 0110 dddd 0111 00M0 mmmm" "d = m" VECTOR_FLOAT NEON_HALF;

    // Widening.
    VMOVL    "vmovl.{u:sign}{z:one_hot} {d:q}, {m:d}"     "1111 001u 1Dzz z000 dddd 1010 00M1 mmmm" "d = m"     VECTOR NEON;
    VADDL    "vaddl.{u:sign}{z:8-32} {d:q}, {n:d}, {m:d}" "1111 001u 1Dzz nnnn dddd 0000 N0M0 mmmm" "d = n m"   VECTOR NEON;
    VADDW    "vaddw.{u:sign}{z:8-32} {d:q}, {n:q}, {m:d}" "1111 001u 1Dzz nnnn dddd 0001 N0M0 mmmm" "d = n m"   VECTOR NEON;
    VSUBL    "vsubl.{u:sign}{z:8-32} {d:q}, {n:d}, {m:d}" "1111 001u 1Dzz nnnn dddd 0010 N0M0 mmmm" "d = n m"   VECTOR NEON;
    VSUBW    "vsubw.{u:sign}{z:8-32} {d:q}, {n:q}, {m:d}" "1111 001u 1Dzz nnnn dddd 0011 N0M0 mmmm" "d = n m"   VECTOR NEON;
    VABDL    "vabdl.{u:sign}{z:8-32} {d:q}, {n:d}, {m:d}" "1111 001u 1Dzz nnnn dddd 0111 N0M0 mmmm" "d = n m"   VECTOR NEON;
    VABAL    "vabal.{u:sign}{z:8-32} {d:q}, {n:d}, {m:d}" "1111 001u 1Dzz nnnn dddd 0101 N0M0 mmmm" "d = d n m" VECTOR NEON;
    VMULL    "vmull.{u:sign}{z:8-32} {d:q}, {n:d}, {m:d}" "1111 001u 1Dzz nnnn dddd 1100 N0M0 mmmm" "d = n m"   VECTOR_MULTIPLY NEON;
    VMLAL    "vmlal.{u:sign}{z:8-32} {d:q}, {n:d}, {m:d}" "1111 001u 1Dzz nnnn dddd 1000 N0M0 mmmm" "d = d n m" VECTOR_MULTIPLY NEON;
    VMLSL    "vmlsl.{u:sign}{z:8-32} {d:q}, {n:d}, {m:d}" "1111 001u 1Dzz nnnn dddd 1010 N0M0 mmmm" "d = d n m" VECTOR_MULTIPLY NEON;
    VQDMULL  "vqdmull.s{z:16-32} {d:q}, {n:d}, {m:d}"     "1111 0010 1Dzz nnnn dddd 1101 N0M0 mmmm" "d = n m"   VECTOR_MULTIPLY NEON;
    VQDMLAL  "vqdmlal.s{z:16-32} {d:q}, {n:d}, {m:d}"     "1111 0010 1Dzz nnnn dddd 1001 N0M0 mmmm" "d = d n m" VECTOR_MULTIPLY NEON;
    VQDMLSL  "vqdmlsl.s{z:16-32} {d:q}, {n:d}, {m:d}"     "1111 0010 1Dzz nnnn dddd 1011 N0M0 mmmm" "d = d n m" VECTOR_MULTIPLY NEON;
    VMULL_P8 "vmull.p8 {d:q}, {n:d}, {m:d}"               "1111 0010 1D00 nnnn dddd 1110 N0M0 mmmm" "d = n m"   VECTOR_MULTIPLY NEON;

    // Narrowing. The size is that of the source.
    VMOVN          "vmovn.i{z:16-64} {d:d}, {m:q}"             "1111 0011 1D11 zz10 dddd 0010 00M0 mmmm" "d = m"   VECTOR NEON;
    VQMOVUN        "vqmovun.s{z:16-64} {d:d}, {m:q}"           "1111 0011 1D11 zz10 dddd 0010 01M0 mmmm" "d = m"   VECTOR NEON;
    VQMOVN         "vqmovn.{u:sign}{z:16-64} {d:d}, {m:q}"     "1111 0011 1D11 zz10 dddd 0010 1uM0 mmmm" "d = m"   VECTOR NEON;
    VADDHN VRADDHN "v<|r>addhn.i{z:16-64} {d:d}, {n:q}, {m:q}" "1111 001* 1Dzz nnnn dddd 0100 N0M0 mmmm" "d = n m" VECTOR NEON;
    VSUBHN VRSUBHN "v<|r>subhn.i{z:16-64} {d:d}, {n:q}, {m:q}" "1111 001* 1Dzz nnnn dddd 0110 N0M0 mmmm" "d = n m" VECTOR NEON;

    // Shifts by a constant, whose count shares the field of the size.
    VSHL_IMM_D VSHL_IMM_Q     "vshl.i{z:top_bit} {d:v}, {m:v}, #{i:left}"                     "1111 0010 1Dzz zzzz dddd 0101 Z*M1 mmmm" "d = m"   VECTOR NEON;
    VSLI_D VSLI_Q             "vsli.{z:top_bit} {d:v}, {m:v}, #{i:left}"                      "1111 0011 1Dzz zzzz dddd 0101 Z*M1 mmmm" "d = d m" VECTOR NEON;
    VQSHL_IMM_D VQSHL_IMM_Q   "vqshl.{u:sign}{z:top_bit} {d:v}, {m:v}, #{i:left}"             "1111 001u 1Dzz zzzz dddd 0111 Z*M1 mmmm" "d = m"   VECTOR NEON;
    VQSHLU_D VQSHLU_Q         "vqshlu.s{z:top_bit} {d:v}, {m:v}, #{i:left}"                   "1111 0011 1Dzz zzzz dddd 0110 Z*M1 mmmm" "d = m"   VECTOR NEON;
    VSHR_D VSHR_Q             "vshr.{u:sign}{z:top_bit} {d:v}, {m:v}, #{i:right}"             "1111 001u 1Dzz zzzz dddd 0000 Z*M1 mmmm" "d = m"   VECTOR NEON;
    VSRA_D VSRA_Q             "vsra.{u:sign}{z:top_bit} {d:v}, {m:v}, #{i:right}"             "1111 001u 1Dzz zzzz dddd 0001 Z*M1 mmmm" "d = d m" VECTOR NEON;
    VRSHR_D VRSHR_Q           "vrshr.{u:sign}{z:top_bit} {d:v}, {m:v}, #{i:right}"            "1111 001u 1Dzz zzzz dddd 0010 Z*M1 mmmm" "d = m"   VECTOR NEON;
    VRSRA_D VRSRA_Q           "vrsra.{u:sign}{z:top_bit} {d:v}, {m:v}, #{i:right}"            "1111 001u 1Dzz zzzz dddd 0011 Z*M1 mmmm" "d = d m" VECTOR NEON;
    VSRI_D VSRI_Q             "vsri.{z:top_bit} {d:v}, {m:v}, #{i:right}"                     "1111 0011 1Dzz zzzz dddd 0100 Z*M1 mmmm" "d = d m" VECTOR NEON;
    VSHRN VRSHRN              "v<|r>shrn.i{z:twice_top_bit} {d:d}, {m:q}, #{i:right}"         "1111 0010 1Dzz zzzz dddd 1000 0*M1 mmmm" "d = m"   VECTOR NEON;
    VQSHRUN VQRSHRUN          "vq<|r>shrun.s{z:twice_top_bit} {d:d}, {m:q}, #{i:right}"       "1111 0011 1Dzz zzzz dddd 1000 0*M1 mmmm" "d = m"   VECTOR NEON;
    VQSHRN VQRSHRN            "vq<|r>shrn.{u:sign}{z:twice_top_bit} {d:d}, {m:q}, #{i:right}" "1111 001u 1Dzz zzzz dddd 1001 0*M1 mmmm" "d = m"   VECTOR NEON;
    VSHLL                     "vshll.{u:sign}{z:top_bit} {d:q}, {m:d}, #{i:left1}"            "1111 001u 1Dzz zzzz dddd 1010 00M1 mmmm" "d = m"   VECTOR NEON;
    VSHLL_8 VSHLL_16 VSHLL_32 "vshll.i<8|16|32> {d:q}, {m:d}, #{i:<8|16|32>}"                     "1111 0011 1D11 **10 dddd 0011 00M0 mmmm" "d = m"   VECTOR NEON;

    // Multiplication by one lane.
    VMUL_LANE_16_D VMUL_LANE_16_Q         "vmul.i16 {d:v}, {n:v}, {m:d8}[{x:count}]"          "1111 001* 1D01 nnnn dddd 1000 N1x0 xmmm" "d = n m"   VECTOR_MULTIPLY NEON;
    VMUL_LANE_32_D VMUL_LANE_32_Q         "vmul.i32 {d:v}, {n:v}, {m:d16}[{x:count}]"         "1111 001* 1D10 nnnn dddd 1000 N1x0 mmmm" "d = n m"   VECTOR_MULTIPLY NEON;
    VMUL_LANE_F32_D VMUL_LANE_F32_Q       "vmul.f32 {d:v}, {n:v}, {m:d16}[{x:count}]"         "1111 001* 1D10 nnnn dddd 1001 N1x0 mmmm" "d = n m"   VECTOR_FLOAT NEON;
    VMLA_LANE_16_D VMLA_LANE_16_Q         "vmla.i16 {d:v}, {n:v}, {m:d8}[{x:count}]"          "1111 001* 1D01 nnnn dddd 0000 N1x0 xmmm" "d = d n m" VECTOR_MULTIPLY NEON;
    VMLA_LANE_32_D VMLA_LANE_32_Q         "vmla.i32 {d:v}, {n:v}, {m:d16}[{x:count}]"         "1111 001* 1D10 nnnn dddd 0000 N1x0 mmmm" "d = d n m" VECTOR_MULTIPLY NEON;
    VMLA_LANE_F32_D VMLA_LANE_F32_Q       "vmla.f32 {d:v}, {n:v}, {m:d16}[{x:count}]"         "1111 001* 1D10 nnnn dddd 0001 N1x0 mmmm" "d = d n m" VECTOR_FLOAT NEON;
    VMLS_LANE_16_D VMLS_LANE_16_Q         "vmls.i16 {d:v}, {n:v}, {m:d8}[{x:count}]"          "1111 001* 1D01 nnnn dddd 0100 N1x0 xmmm" "d = d n m" VECTOR_MULTIPLY NEON;
    VMLS_LANE_32_D VMLS_LANE_32_Q         "vmls.i32 {d:v}, {n:v}, {m:d16}[{x:count}]"         "1111 001* 1D10 nnnn dddd 0100 N1x0 mmmm" "d = d n m" VECTOR_MULTIPLY NEON;
    VMLS_LANE_F32_D VMLS_LANE_F32_Q       "vmls.f32 {d:v}, {n:v}, {m:d16}[{x:count}]"         "1111 001* 1D10 nnnn dddd 0101 N1x0 mmmm" "d = d n m" VECTOR_FLOAT NEON;
    VQDMULH_LANE_16_D VQDMULH_LANE_16_Q   "vqdmulh.s16 {d:v}, {n:v}, {m:d8}[{x:count}]"       "1111 001* 1D01 nnnn dddd 1100 N1x0 xmmm" "d = n m"   VECTOR_MULTIPLY NEON;
    VQDMULH_LANE_32_D VQDMULH_LANE_32_Q   "vqdmulh.s32 {d:v}, {n:v}, {m:d16}[{x:count}]"      "1111 001* 1D10 nnnn dddd 1100 N1x0 mmmm" "d = n m"   VECTOR_MULTIPLY NEON;
    VQRDMULH_LANE_16_D VQRDMULH_LANE_16_Q "vqrdmulh.s16 {d:v}, {n:v}, {m:d8}[{x:count}]"      "1111 001* 1D01 nnnn dddd 1101 N1x0 xmmm" "d = n m"   VECTOR_MULTIPLY NEON;
    VQRDMULH_LANE_32_D VQRDMULH_LANE_32_Q "vqrdmulh.s32 {d:v}, {n:v}, {m:d16}[{x:count}]"     "1111 001* 1D10 nnnn dddd 1101 N1x0 mmmm" "d = n m"   VECTOR_MULTIPLY NEON;
    VMULL_LANE_16                         "vmull.{u:sign}16 {d:q}, {n:d}, {m:d8}[{x:count}]"  "1111 001u 1D01 nnnn dddd 1010 N1x0 xmmm" "d = n m"   VECTOR_MULTIPLY NEON;
    VMULL_LANE_32                         "vmull.{u:sign}32 {d:q}, {n:d}, {m:d16}[{x:count}]" "1111 001u 1D10 nnnn dddd 1010 N1x0 mmmm" "d = n m"   VECTOR_MULTIPLY NEON;
    VMLAL_LANE_16                         "vmlal.{u:sign}16 {d:q}, {n:d}, {m:d8}[{x:count}]"  "1111 001u 1D01 nnnn dddd 0010 N1x0 xmmm" "d = d n m" VECTOR_MULTIPLY NEON;
    VMLAL_LANE_32                         "vmlal.{u:sign}32 {d:q}, {n:d}, {m:d16}[{x:count}]" "1111 001u 1D10 nnnn dddd 0010 N1x0 mmmm" "d = d n m" VECTOR_MULTIPLY NEON;
    VMLSL_LANE_16                         "vmlsl.{u:sign}16 {d:q}, {n:d}, {m:d8}[{x:count}]"  "1111 001u 1D01 nnnn dddd 0110 N1x0 xmmm" "d = d n m" VECTOR_MULTIPLY NEON;
    VMLSL_LANE_32                         "vmlsl.{u:sign}32 {d:q}, {n:d}, {m:d16}[{x:count}]" "1111 001u 1D10 nnnn dddd 0110 N1x0 mmmm" "d = d n m" VECTOR_MULTIPLY NEON;
    VQDMULL_LANE_16                       "vqdmull.s16 {d:q}, {n:d}, {m:d8}[{x:count}]"       "1111 0010 1D01 nnnn dddd 1011 N1x0 xmmm" "d = n m"   VECTOR_MULTIPLY NEON;
    VQDMULL_LANE_32                       "vqdmull.s32 {d:q}, {n:d}, {m:d16}[{x:count}]"      "1111 0010 1D10 nnnn dddd 1011 N1x0 mmmm" "d = n m"   VECTOR_MULTIPLY NEON;
    VQDMLAL_LANE_16                       "vqdmlal.s16 {d:q}, {n:d}, {m:d8}[{x:count}]"       "1111 0010 1D01 nnnn dddd 0011 N1x0 xmmm" "d = d n m" VECTOR_MULTIPLY NEON;
    VQDMLAL_LANE_32                       "vqdmlal.s32 {d:q}, {n:d}, {m:d16}[{x:count}]"      "1111 0010 1D10 nnnn dddd 0011 N1x0 mmmm" "d = d n m" VECTOR_MULTIPLY NEON;
    VQDMLSL_LANE_16                       "vqdmlsl.s16 {d:q}, {n:d}, {m:d8}[{x:count}]"       "1111 0010 1D01 nnnn dddd 0111 N1x0 xmmm" "d = d n m" VECTOR_MULTIPLY NEON;
    VQDMLSL_LANE_32                       "vqdmlsl.s32 {d:q}, {n:d}, {m:d16}[{x:count}]"      "1111 0010 1D10 nnnn dddd 0111 N1x0 mmmm" "d = d n m" VECTOR_MULTIPLY NEON;

    // Constants. The immediate is the value of one lane.
    VMOV_I8_D VMOV_I8_Q   "vmov.i8 {d:v}, #{i:i8}"         "1111 001i 1D00 0iii dddd 1110 0*01 iiii" "d ="   VECTOR NEON;
    VMOV_I16_D VMOV_I16_Q "vmov.i16 {d:v}, #{i:i16}"       "1111 001i 1D00 0iii dddd 10I0 0*01 iiii" "d ="   VECTOR NEON;
    VMOV_I32_D VMOV_I32_Q "vmov.i32 {d:v}, #{i:i32_ones}"  "1111 001i 1D00 0iii dddd IIII 0*01 iiii" "d ="   VECTOR NEON;
    VMOV_I64_D VMOV_I64_Q "vmov.i64 {d:v}, #{i:byte_mask}" "1111 001i 1D00 0iii dddd 1110 0*11 iiii" "d ="   VECTOR NEON;
    VMOV_F32_D VMOV_F32_Q "vmov.f32 {d:v}, #{i:float}"     "1111 001i 1D00 0iii dddd 1111 0*01 iiii" "d ="   VECTOR NEON;
    VMVN_I16_D VMVN_I16_Q "vmvn.i16 {d:v}, #{i:i16}"       "1111 001i 1D00 0iii dddd 10I0 0*11 iiii" "d ="   VECTOR NEON;
    VMVN_I32_D VMVN_I32_Q "vmvn.i32 {d:v}, #{i:i32_ones}"  "1111 001i 1D00 0iii dddd IIII 0*11 iiii" "d ="   VECTOR NEON;
    VORR_I16_D VORR_I16_Q "vorr.i16 {d:v}, #{i:i16}"       "1111 001i 1D00 0iii dddd 10I1 0*01 iiii" "d = d" VECTOR NEON;
    VORR_I32_D VORR_I32_Q "vorr.i32 {d:v}, #{i:i32}"       "1111 001i 1D00 0iii dddd 0II1 0*01 iiii" "d = d" VECTOR NEON;
    VBIC_I16_D VBIC_I16_Q "vbic.i16 {d:v}, #{i:i16}"       "1111 001i 1D00 0iii dddd 10I1 0*11 iiii" "d = d" VECTOR NEON;
    VBIC_I32_D VBIC_I32_Q "vbic.i32 {d:v}, #{i:i32}"       "1111 001i 1D00 0iii dddd 0II1 0*11 iiii" "d = d" VECTOR NEON;

    // Lanes.
    VMOV_TO_LANE_8                "vmov{c}.8 {d:d}[{x:count}], {t}"          "cccc 1110 01x0 dddd tttt 1011 Dxx1 0000" "d = d t"        TRANSFER NEON;
    VMOV_TO_LANE_16               "vmov{c}.16 {d:d}[{x:count}], {t}"         "cccc 1110 00x0 dddd tttt 1011 Dx11 0000" "d = d t"        TRANSFER NEON;
    VMOV_FROM_LANE_8              "vmov{c}.{u:sign}8 {t}, {n:d}[{x:count}]"  "cccc 1110 u1x1 nnnn tttt 1011 Nxx1 0000" "t = n"          TRANSFER NEON;
    VMOV_FROM_LANE_16             "vmov{c}.{u:sign}16 {t}, {n:d}[{x:count}]" "cccc 1110 u0x1 nnnn tttt 1011 Nx11 0000" "t = n"          TRANSFER NEON;
    VMOV_TO_LANE                  "vmov{c} {d:d}[{x:count}], {t}"            "cccc 1110 00x0 dddd tttt 1011 D001 0000" "d = d t; alias" TRANSFER VFP;
    VMOV_FROM_LANE                "vmov{c} {t}, {n:d}[{x:count}]"            "cccc 1110 00x1 nnnn tttt 1011 N001 0000" "t = n; alias"   TRANSFER VFP;
    VDUP_D VDUP_Q                 "vdup{c}.{z:32-8} {d:v}, {t}"              "cccc 1110 1z*0 dddd tttt 1011 D0z1 0000" "d = t"          TRANSFER NEON;
    VDUP_LANE_8_D VDUP_LANE_8_Q   "vdup.8 {d:v}, {m:d}[{x:count}]"           "1111 0011 1D11 xxx1 dddd 1100 0*M0 mmmm" "d = m"          VECTOR NEON;
    VDUP_LANE_16_D VDUP_LANE_16_Q "vdup.16 {d:v}, {m:d}[{x:count}]"          "1111 0011 1D11 xx10 dddd 1100 0*M0 mmmm" "d = m"          VECTOR NEON;
    VDUP_LANE_32_D VDUP_LANE_32_Q "vdup.32 {d:v}, {m:d}[{x:count}]"          "1111 0011 1D11 x100 dddd 1100 0*M0 mmmm" "d = m"          VECTOR NEON;

    // Permutations.
    VREV64_D VREV64_Q           "vrev64.{z:8-32} {d:v}, {m:v}"          "1111 0011 1D11 zz00 dddd 0000 0*M0 mmmm"     "d = m"            VECTOR NEON;
    VREV32_D VREV32_Q           "vrev32.{z:8-16} {d:v}, {m:v}"          "1111 0011 1D11 zz00 dddd 0000 1*M0 mmmm"     "d = m"            VECTOR NEON;
    VREV16_D VREV16_Q           "vrev16.8 {d:v}, {m:v}"                 "1111 0011 1D11 0000 dddd 0001 0*M0 mmmm"     "d = m"            VECTOR NEON;
    VSWP_D VSWP_Q               "vswp {d:v}, {m:v}"                     "1111 0011 1D11 0010 dddd 0000 0*M0 mmmm"     "d m = d m"        VECTOR NEON;
    VTRN_D VTRN_Q               "vtrn.{z:8-32} {d:v}, {m:v}"            "1111 0011 1D11 zz10 dddd 0000 1*M0 mmmm"     "d m = d m"        VECTOR NEON;
    VUZP_D VUZP_Q               "vuzp.{z:8-<16|32>} {d:v}, {m:v}"       "1111 0011 1D11 zz10 dddd 0001 0*M0 mmmm"     "d m = d m"        VECTOR NEON;
    VZIP_D VZIP_Q               "vzip.{z:8-<16|32>} {d:v}, {m:v}"       "1111 0011 1D11 zz10 dddd 0001 1*M0 mmmm"     "d m = d m"        VECTOR NEON;
    VUZP_32_D VZIP_32_D         "v<uzp|zip>.32 {d:d}, {m:d}"            "1111 0011 1D11 1010 dddd 0000 10M0 mmmm"     "d m = d m; alias" VECTOR NEON;
    VEXT_64_Q                   "vext.64 {d:q}, {n:q}, {m:q}, #{i:u}"   "1111 0010 1D11 nnnn dddd i000 N1M0 mmmm"     "d = n m"          VECTOR NEON;
    VEXT_32_D VEXT_32_Q         "vext.32 {d:v}, {n:v}, {m:v}, #{i:u}"   "1111 0010 1D11 nnnn dddd <0|i>i00 N*M0 mmmm" "d = n m"          VECTOR NEON;
    VEXT_16_D VEXT_16_Q         "vext.16 {d:v}, {n:v}, {m:v}, #{i:u}"   "1111 0010 1D11 nnnn dddd <0|i>ii0 N*M0 mmmm" "d = n m"          VECTOR NEON;
    VEXT_8_D VEXT_8_Q           "vext.8 {d:v}, {n:v}, {m:v}, #{i:u}"    "1111 0010 1D11 nnnn dddd <0|i>iii N*M0 mmmm" "d = n m"          VECTOR NEON;
    VTBL_1 VTBL_2 VTBL_3 VTBL_4 "vtbl.8 {d:d}, {n:run<1|2|3|4>}, {m:d}" "1111 0011 1D11 nnnn dddd 10** N0M0 mmmm"     "d = n m"          VECTOR NEON;
    VTBX_1 VTBX_2 VTBX_3 VTBX_4 "vtbx.8 {d:d}, {n:run<1|2|3|4>}, {m:d}" "1111 0011 1D11 nnnn dddd 10** N1M0 mmmm"     "d = d n m"        VECTOR NEON;
    VTBL_Q                      "vtbl.8 {d:d}, {n:q_list}, {m:d}"       "1111 0011 1D11 nnn0 dddd 1001 N0M0 mmmm"     "d = n m; alias"   VECTOR NEON;
}
