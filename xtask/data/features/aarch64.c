/* What is particular to AArch64: its inline assembly, runs of registers, and unwind tables. */
#include <arm_neon.h>

#include "backtrace.h"

__asm__(".text\n.global answer\n.type answer, %function\nanswer: ldr x0, =0x123456789\n ret");
long answer(void);

APART void general(long a, int b) {
  long out, cell;
  __asm__("add %0, %1, %w2, sxtw %3" : "=r"(out) : "r"(a), "r"(b), "I"(4));
  CHECK(out == a + b * 16);
  __asm__("tst %0, %1\n cneg %0, %0, ne" : "+r"(out) : "L"(0xff00ff00ff00ff00) : "cc");
  CHECK(out == -a - b * 16);
  __asm__("str %x1, %0" : "=Q"(cell) : "rZ"(0L));
  CHECK(cell == 0 && answer() == 0x123456789);
  register long call __asm__("x8") = 172, id __asm__("x0");
  __asm__ volatile("svc #0" : "=r"(id) : "r"(call) : "x19");
  CHECK(id > 0);
}

APART void floats(float single, double twice, int16x8_t eight) {
  __asm__("fadd %s0, %s0, %s0" : "+w"(single));
  __asm__("fmul %d0, %d0, %d0" : "+x"(twice) : : "d8");
  /* Only the first 16 registers have lanes for this, and most of them are taken. */
  __asm__("mul %0.8h, %0.8h, %1.h[2]"
          : "+w"(eight)
          : "x"(eight + 1)
          : "v0", "v1", "v2", "v3", "v4", "v5", "v6", "v7");
  CHECK(single == 3 && twice == 6.25 && eight[0] == 4 && eight[7] == 32);
}

APART void store_swapped(int *to, int32x4_t a, int32x4_t b, int32x4_t c, int32x4_t d) {
  vst4q_s32(to, ((int32x4x4_t){b, a, d, c}));
}

APART int32x4x3_t load_rotated(const int *from) {
  int32x4x3_t run = vld3q_s32(from);
  return (int32x4x3_t){run.val[1], run.val[2], run.val[0]};
}

#define TEN(step) step(0) step(1) step(2) step(3) step(4) step(5) step(6) step(7) step(8) step(9)

/* Forty vectors are alive at once, and over a call. */
APART void crowded(const uint8_t *bytes, uint8x16_t indices) {
#define LOAD(n) uint8x16x4_t table##n = vld1q_u8_x4(bytes + n);
#define LOOK_UP(n) CHECK(vqtbl4q_u8(table##n, indices)[n] == bytes[n + indices[n]]);
  TEN(LOAD) answer(); TEN(LOOK_UP)
}

APART void runs(void) {
  int words[16];
  uint8_t bytes[80];
  int32x4_t steps = HIDDEN(((int32x4_t){0, 4, 8, 12}));
  store_swapped(words, steps + 1, steps, steps + 3, steps + 2);
  for (int at = 0; at < 16; at++) CHECK(words[at] == at);
  int32x4x3_t three = load_rotated(words);
  CHECK(three.val[0][1] == 4 && three.val[1][2] == 8 && three.val[2][3] == 9);
  three = vld3q_lane_s32(words + 13, three, 1);
  CHECK(three.val[0][1] == 13 && three.val[1][2] == 8 && three.val[2][1] == 15);
  for (int at = 0; at < 80; at++) bytes[at] = 3 * at;
  crowded(bytes, HIDDEN(((uint8x16_t){63, 0, 17, 33, 48, 5, 20, 40, 60, 1})));
}

int main(void) {
  general(HIDDEN(3), HIDDEN(-5));
  floats(HIDDEN(1.5), HIDDEN(2.5), HIDDEN(((int16x8_t){1, 2, 3, 4, 5, 6, 7, 8})));
  runs();
  unwinding();
}
