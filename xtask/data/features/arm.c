/* What is particular to 32-bit ARM: its inline assembly, atomics of 64 bits, and unwind tables. */
#include <stdint.h>

#include "backtrace.h"

typedef int32_t Two __attribute__((vector_size(8)));
typedef int32_t Four __attribute__((vector_size(16)));

__asm__(".text\n.global answer\n.type answer, %function\nanswer: ldr r0, =0x12345678\n bx lr");
int answer(void);

APART void general(int a, int b) {
  int out, cell;
  __asm__("add %0, %1, %2, lsl %3" : "=r"(out) : "r"(a), "r"(b), "M"(4));
  CHECK(out == a + (b << 4));
  __asm__("subs %0, %0, %1\n rsbmi %0, %0, #0" : "+r"(out) : "Ir"(0x1000) : "cc");
  CHECK(out == 0x1000 - a - (b << 4));
  __asm__("str %1, %0" : "=Q"(cell) : "r"(a));
  CHECK(cell == a);
  __asm__("ldr %0, =0x76543210\n b 1f\n .ltorg\n1:" : "=r"(out));
  CHECK(out == 0x76543210 && answer() == 0x12345678);
  register int call __asm__("r7") = 20, id __asm__("r0");
  __asm__ volatile("svc #0" : "=r"(id) : "r"(call));
  CHECK(id > 0);
}

APART void pairs(uint64_t *cell, uint64_t step) {
  uint64_t value;
  __asm__("ldrd %0, %H0, %1" : "=r"(value) : "Q"(*cell));
  __asm__("adds %Q0, %Q0, %Q1\n adc %R0, %R0, %R1" : "+r"(value) : "r"(step));
  CHECK(value == *cell + step);
}

APART void floats(float single, double twice, Four four) {
  __asm__("vadd.f32 %0, %0, %0" : "+t"(single));
  __asm__("vmul.f64 %P0, %P0, %P0" : "+w"(twice) : : "d8");
  __asm__("vswp %e0, %f0" : "+w"(four));
  __asm__("vmul.i32 %q0, %q0, %P1[0]" : "+w"(four) : "t"((Two){1, 0}));
  CHECK(single == 3 && twice == 6.25 && four[0] == 3 && four[3] == 2);
}

APART void atomics(uint64_t *cell) {
  uint64_t expected = 1;
  __atomic_store_n(cell, 0xffffffff, __ATOMIC_RELEASE);
  CHECK(__atomic_fetch_add(cell, 2, __ATOMIC_SEQ_CST) == 0xffffffff);
  CHECK(!__atomic_compare_exchange_n(cell, &expected, 5, 0, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED));
  CHECK(__atomic_compare_exchange_n(cell, &expected, -5, 0, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED));
  CHECK(expected == 0x100000001 && __atomic_load_n(cell, __ATOMIC_ACQUIRE) == -5);
}

int main(void) {
  uint64_t cell = 0x1ffffffff;
  general(HIDDEN(3), HIDDEN(5));
  pairs(&cell, HIDDEN(2));
  floats(HIDDEN(1.5), HIDDEN(2.5), (Four){1, 2, 3, 4});
  atomics(&cell);
  unwinding();
}
