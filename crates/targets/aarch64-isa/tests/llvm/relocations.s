// Each statement with the relocation that llvm-mc makes of it.

bl far                                      // R_AARCH64_CALL26
b far                                       // R_AARCH64_JUMP26
b.eq far                                    // R_AARCH64_CONDBR19
cbz x0, far                                 // R_AARCH64_CONDBR19
tbnz w0, #3, far                            // R_AARCH64_TSTBR14
adr x0, far                                 // R_AARCH64_ADR_PREL_LO21
ldr x0, far                                 // R_AARCH64_LD_PREL_LO19
prfm pldl1keep, far                         // R_AARCH64_LD_PREL_LO19
adrp x0, far+16                             // R_AARCH64_ADR_PREL_PG_HI21
adrp x0, :pg_hi21_nc:far                    // R_AARCH64_ADR_PREL_PG_HI21_NC
add x0, x0, :lo12:far+16                    // R_AARCH64_ADD_ABS_LO12_NC
add x0, x0, #:lo12:far                      // R_AARCH64_ADD_ABS_LO12_NC

// These are names of registers and conditions only where no label can stand.
adrp x0, s1                                 // R_AARCH64_ADR_PREL_PG_HI21
add x0, x0, :lo12:s1                        // R_AARCH64_ADD_ABS_LO12_NC
bl eq                                       // R_AARCH64_CALL26
adrp x0, :got:far                           // R_AARCH64_ADR_GOT_PAGE
ldr x0, [x0, :got_lo12:far]                 // R_AARCH64_LD64_GOT_LO12_NC
ldr x0, :got:far                            // R_AARCH64_GOT_LD_PREL19
ldr x0, [x0, #:gotpage_lo15:far]            // R_AARCH64_LD64_GOTPAGE_LO15

// Accesses of each size.
ldrb w0, [x1, :lo12:far]                    // R_AARCH64_LDST8_ABS_LO12_NC
strh w0, [x1, :lo12:far]                    // R_AARCH64_LDST16_ABS_LO12_NC
ldrsw x0, [x1, :lo12:far]                   // R_AARCH64_LDST32_ABS_LO12_NC
ldr d0, [x1, :lo12:far]                     // R_AARCH64_LDST64_ABS_LO12_NC
str q0, [x1, :lo12:far]                     // R_AARCH64_LDST128_ABS_LO12_NC
ldrb w0, [x1, :tprel_lo12:tls]              // R_AARCH64_TLSLE_LDST8_TPREL_LO12
strh w0, [x1, :tprel_lo12:tls]              // R_AARCH64_TLSLE_LDST16_TPREL_LO12
ldrsw x0, [x1, :tprel_lo12:tls]             // R_AARCH64_TLSLE_LDST32_TPREL_LO12
ldr d0, [x1, :tprel_lo12:tls]               // R_AARCH64_TLSLE_LDST64_TPREL_LO12
str q0, [x1, :tprel_lo12:tls]               // R_AARCH64_TLSLE_LDST128_TPREL_LO12
ldrb w0, [x1, :tprel_lo12_nc:tls]           // R_AARCH64_TLSLE_LDST8_TPREL_LO12_NC
strh w0, [x1, :tprel_lo12_nc:tls]           // R_AARCH64_TLSLE_LDST16_TPREL_LO12_NC
ldrsw x0, [x1, :tprel_lo12_nc:tls]          // R_AARCH64_TLSLE_LDST32_TPREL_LO12_NC
ldr d0, [x1, :tprel_lo12_nc:tls]            // R_AARCH64_TLSLE_LDST64_TPREL_LO12_NC
str q0, [x1, :tprel_lo12_nc:tls]            // R_AARCH64_TLSLE_LDST128_TPREL_LO12_NC
ldrb w0, [x1, :dtprel_lo12:tls]             // R_AARCH64_TLSLD_LDST8_DTPREL_LO12
strh w0, [x1, :dtprel_lo12:tls]             // R_AARCH64_TLSLD_LDST16_DTPREL_LO12
ldrsw x0, [x1, :dtprel_lo12:tls]            // R_AARCH64_TLSLD_LDST32_DTPREL_LO12
ldr d0, [x1, :dtprel_lo12:tls]              // R_AARCH64_TLSLD_LDST64_DTPREL_LO12
str q0, [x1, :dtprel_lo12:tls]              // R_AARCH64_TLSLD_LDST128_DTPREL_LO12
ldrb w0, [x1, :dtprel_lo12_nc:tls]          // R_AARCH64_TLSLD_LDST8_DTPREL_LO12_NC
strh w0, [x1, :dtprel_lo12_nc:tls]          // R_AARCH64_TLSLD_LDST16_DTPREL_LO12_NC
ldrsw x0, [x1, :dtprel_lo12_nc:tls]         // R_AARCH64_TLSLD_LDST32_DTPREL_LO12_NC
ldr d0, [x1, :dtprel_lo12_nc:tls]           // R_AARCH64_TLSLD_LDST64_DTPREL_LO12_NC
str q0, [x1, :dtprel_lo12_nc:tls]           // R_AARCH64_TLSLD_LDST128_DTPREL_LO12_NC

// Groups of 16 bits.
movz x0, #:abs_g0:far                       // R_AARCH64_MOVW_UABS_G0
movz x0, #:abs_g1:far                       // R_AARCH64_MOVW_UABS_G1
movz x0, #:abs_g2:far                       // R_AARCH64_MOVW_UABS_G2
movz x0, #:abs_g3:far                       // R_AARCH64_MOVW_UABS_G3
movk x0, #:abs_g0_nc:far                    // R_AARCH64_MOVW_UABS_G0_NC
movk x0, #:abs_g1_nc:far                    // R_AARCH64_MOVW_UABS_G1_NC
movk x0, #:abs_g2_nc:far                    // R_AARCH64_MOVW_UABS_G2_NC
movk x0, #:abs_g3:far                       // R_AARCH64_MOVW_UABS_G3
movn x0, #:abs_g0_s:far                     // R_AARCH64_MOVW_SABS_G0
movn x0, #:abs_g1_s:far                     // R_AARCH64_MOVW_SABS_G1
movn x0, #:abs_g2_s:far                     // R_AARCH64_MOVW_SABS_G2
movn x0, #:prel_g0:far                      // R_AARCH64_MOVW_PREL_G0
movn x0, #:prel_g1:far                      // R_AARCH64_MOVW_PREL_G1
movn x0, #:prel_g2:far                      // R_AARCH64_MOVW_PREL_G2
movn x0, #:prel_g3:far                      // R_AARCH64_MOVW_PREL_G3
movk x0, #:prel_g0_nc:far                   // R_AARCH64_MOVW_PREL_G0_NC
movk x0, #:prel_g1_nc:far                   // R_AARCH64_MOVW_PREL_G1_NC
movk x0, #:prel_g2_nc:far                   // R_AARCH64_MOVW_PREL_G2_NC

// Thread-local storage.
movn x0, #:tprel_g0:tls                     // R_AARCH64_TLSLE_MOVW_TPREL_G0
movn x0, #:tprel_g1:tls                     // R_AARCH64_TLSLE_MOVW_TPREL_G1
movn x0, #:tprel_g2:tls                     // R_AARCH64_TLSLE_MOVW_TPREL_G2
movk x0, #:tprel_g0_nc:tls                  // R_AARCH64_TLSLE_MOVW_TPREL_G0_NC
movk x0, #:tprel_g1_nc:tls                  // R_AARCH64_TLSLE_MOVW_TPREL_G1_NC
add x0, x0, :tprel_hi12:tls                 // R_AARCH64_TLSLE_ADD_TPREL_HI12
add x0, x0, #:tprel_hi12:tls, lsl #12       // R_AARCH64_TLSLE_ADD_TPREL_HI12
add x0, x0, :tprel_lo12:tls                 // R_AARCH64_TLSLE_ADD_TPREL_LO12
add x0, x0, :tprel_lo12_nc:tls              // R_AARCH64_TLSLE_ADD_TPREL_LO12_NC
movn x0, #:dtprel_g0:tls                    // R_AARCH64_TLSLD_MOVW_DTPREL_G0
movn x0, #:dtprel_g1:tls                    // R_AARCH64_TLSLD_MOVW_DTPREL_G1
movn x0, #:dtprel_g2:tls                    // R_AARCH64_TLSLD_MOVW_DTPREL_G2
movk x0, #:dtprel_g0_nc:tls                 // R_AARCH64_TLSLD_MOVW_DTPREL_G0_NC
movk x0, #:dtprel_g1_nc:tls                 // R_AARCH64_TLSLD_MOVW_DTPREL_G1_NC
add x0, x0, :dtprel_hi12:tls                // R_AARCH64_TLSLD_ADD_DTPREL_HI12
add x0, x0, #:dtprel_hi12:tls, lsl #12      // R_AARCH64_TLSLD_ADD_DTPREL_HI12
add x0, x0, :dtprel_lo12:tls                // R_AARCH64_TLSLD_ADD_DTPREL_LO12
add x0, x0, :dtprel_lo12_nc:tls             // R_AARCH64_TLSLD_ADD_DTPREL_LO12_NC
adrp x0, :gottprel:tls                      // R_AARCH64_TLSIE_ADR_GOTTPREL_PAGE21
ldr x0, [x0, :gottprel_lo12:tls]            // R_AARCH64_TLSIE_LD64_GOTTPREL_LO12_NC
ldr x0, :gottprel:tls                       // R_AARCH64_TLSIE_LD_GOTTPREL_PREL19
movn x0, #:gottprel_g1:tls                  // R_AARCH64_TLSIE_MOVW_GOTTPREL_G1
movk x0, #:gottprel_g0_nc:tls               // R_AARCH64_TLSIE_MOVW_GOTTPREL_G0_NC
adrp x0, :tlsdesc:tls                       // R_AARCH64_TLSDESC_ADR_PAGE21
ldr x1, [x0, :tlsdesc_lo12:tls]             // R_AARCH64_TLSDESC_LD64_LO12
add x0, x0, :tlsdesc_lo12:tls               // R_AARCH64_TLSDESC_ADD_LO12
.tlsdesccall tls; blr x1                    // R_AARCH64_TLSDESC_CALL

// Data.
.xword far+8                                // R_AARCH64_ABS64
.word far                                   // R_AARCH64_ABS32
.xword far - .                              // R_AARCH64_PREL64
.word far - .                               // R_AARCH64_PREL32
.word far@PLT - .                           // R_AARCH64_PLT32
.word far@GOTPCREL                          // R_AARCH64_GOTPCREL32
.hword far                                  // R_AARCH64_ABS16
.hword far - .                              // R_AARCH64_PREL16
