// Other ways to write an instruction, each with the word that llvm-mc makes of it.

// Letter case, spaces and the optional `#`.
ADD X0, X1, #1                              // 91000420
add x0,x1,1                                 // 91000420
LDR W0 , [ SP , 8 ]                         // b9400be0
add fp, lr, #(3 * 4 + 1)                    // 910037dd
mov w0, 'a'                                 // 52800c20
LD1 {V0.4S}, [X0]                           // 4c407800
B.EQ #8                                     // 54000040
bne #-8                                     // 54ffffc1
b.cs #4                                     // 54000022
csel x0, x1, x2, cc                         // 9a823020

// Parts that may be left out, or written out.
add x0, x1, x2, lsl #0                      // 8b020020
add x0, x1, #1, lsl #0                      // 91000420
add x0, x1, w2, uxtw #0                     // 8b224020
add sp, sp, x2                              // 8b2263ff
add x0, sp, x2, lsl #3                      // 8b226fe0
sub wsp, w1, w2, uxtw #1                    // 4b22443f
cmp sp, x1                                  // eb2163ff
ldr x0, [x1, #0]                            // f9400020
ldr x0, [x1, x2, lsl #0]                    // f8626820
ldrb w0, [x1, x2, lsl #0]                   // 38627820
ldrb w0, [x1, w2, sxtw]                     // 3862c820
ldr q0, [x1, w2, uxtw #4]                   // 3ce25820
ldxr w0, [x1, #0]                           // 885f7c20
movz x0, #1, lsl #0                         // d2800020
ret x30                                     // d65f03c0
isb sy                                      // d5033fdf
clrex #15                                   // d5033f5f
dcps1                                       // d4a00001
irg x0, x1, xzr                             // 9adf1020
tbz x0, #3, #8                              // 36180040

// The instructions that aliases stand for.
orr x0, xzr, x1                             // aa0103e0
subs xzr, x0, x1                            // eb01001f
madd w0, w1, w2, wzr                        // 1b027c20
csinc w0, wzr, wzr, ne                      // 1a9f17e0
ubfm x0, x1, #61, #60                       // d37df020
sbfm w0, w1, #0, #7                         // 13001c20
bfm x0, x1, #4, #2                          // b3440820
extr w0, w1, w1, #5                         // 13811420
lslv x0, x1, x2                             // 9ac22020
rorv w0, w1, w2                             // 1ac22c20
uxtw x0, w1                                 // d3407c20
rev64 x0, x1                                // dac00c20
cmpp x0, x1                                 // bac1001f
ldadd w0, wzr, [x1]                         // b820003f
hint #34                                    // d503245f
hint #25                                    // d503233f
sys #3, c7, c4, #1, x0                      // d50b7420
dsb #11                                     // d5033b9f
prfm #0, [x0]                               // f9800000
mrs x0, S3_3_C13_C0_2                       // d53bd040
msr s3_3_c4_c2_0, x0                        // d51b4200
mrs x0, cntvct_el0                          // d53be040
msr daifset, #3                             // d50343df
msr spsel, x0                               // d5184200
not v0.16b, v1.16b                          // 6e205820
ins v0.s[1], w2                             // 4e0c1c40
ins v0.b[15], v1.b[3]                       // 6e1f1c20
umov x0, v1.d[1]                            // 4e183c20
dup s0, v1.s[3]                             // 5e1c0420
sxtl v0.8h, v1.8b                           // 0f08a420
uxtl2 v0.2d, v1.4s                          // 6f20a420
mov v0.4s, v1.4s                            // 4ea11c20
mov v0.2s, v1.2s                            // 0ea11c20

// Constants.
mov x0, #0                                  // d2800000
mov x0, #-1                                 // 92800000
mov w0, #0xffffffff                         // 12800000
mov w0, #0xffff0000                         // 52bfffe0
mov w0, #-65537                             // 12a00020
mov x0, #0xffff0000ffffffff                 // 92dfffe0
mov x0, #0x5555555555555555                 // b200f3e0
mov sp, #0x10                               // b27c03ff
and w0, w1, #-16                            // 121c6c20
and sp, x0, #~15                            // 927cec1f
bic x0, x1, #1                              // 927ff820
bics w0, w1, #0xff                          // 72185c20
orn w0, w1, #3                              // 321e7420
eon x0, x1, #3                              // d27ef420
add x0, x1, #-8                             // d1002020
subs w0, w1, #-1                            // 31000420
cmp x0, #-4096                              // b140041f
sub sp, sp, #0x10000                        // d14043ff
add x0, x1, #-1, lsl #12                    // d1400420
movz x0, #:abs_g1:0x12345678                // d2a24680
movk x0, #:abs_g0_nc:0x12345678             // f28acf00
fmov s0, #1.0                               // 1e2e1000
fmov d0, 1.0e+0                             // 1e6e1000
fmov d0, #-1.25e-1                          // 1e781000
fmov h0, #31                                // 1ee7f000
fmov v0.2d, #0.5                            // 6f03f400
fmov s0, #0.0                               // 1e2703e0
fmov d0, #0.0                               // 9e6703e0
fcmp d0, #0.0                               // 1e602008
fcmeq v0.4s, v1.4s, #0                      // 4ea0d820
movi d0, #0000000000000000                  // 2f00e400
movi v0.2d, #0xff00ff00ff00ff00             // 6f05e540

// Offsets that cannot be scaled.
ldr x0, [x1, #-8]                           // f85f8020
strh w0, [x1, #1]                           // 78001020
ldrsw x0, [x1, #2]                          // b8802020
str q0, [x1, #8]                            // 3c808020

// Compares that are turned round.
cmle v0.4s, v1.4s, v2.4s                    // 4ea13c40
cmlo d0, d1, d2                             // 7ee13440
fcmlt v0.2d, v1.2d, v2.2d                   // 6ee1e440
facle s0, s1, s2                            // 7e21ec40

// Lists.
ld4 {v0.16b-v3.16b}, [x0], #64              // 4cdf0000
st2 {v31.4s, v0.4s}, [x0], x1               // 4c81881f
ld3 {v30.s - v0.s}[1], [x0]                 // 0d40b01e
tbl v0.8b, {v1.16b - v2.16b}, v3.8b         // 0e032020
casp x30, xzr, x2, x3, [sp]                 // 483e7fe2
.inst 0xd503201f                            // d503201f
