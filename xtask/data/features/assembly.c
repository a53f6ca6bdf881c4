/* Inline and file-level assembly: constraints, clobbers, modifiers and register variables. */
#include "check.h"

#define TEXT(name) #name
#define EXPANDED(name) TEXT(name)
#define NAME(name) EXPANDED(__USER_LABEL_PREFIX__) #name

__asm__(".text\n.align 2\n.global " NAME(triple) "\n" NAME(triple) ":\n"
        "mov r4,r0\n add r4,r0\n rts\n add r4,r0");
int triple(int);

static int table[4] = {10, 20, 30, 40};

APART void general(int a, int b) {
  int out;
  __asm__("swap.w %1,%0" : "=r"(out) : "r"(a));
  CHECK(out == a << 16);
  __asm__("sub %2,%0" : "=r"(out) : "0"(a), "r"(b));
  CHECK(out == a - b);
  __asm__("add %[step],%[sum]" : [sum] "+r"(out) : [step] "r"(b));
  CHECK(out == a);
  __asm__("mov #0,%0\n add %1,%0\n add %2,%0" : "=&r"(out) : "r"(a), "r"(b));
  CHECK(out == a + b);
  __asm__("or #0x40,%0" : "+z"(out));
  CHECK(out == ((a + b) | 0x40));
  out = a;
  __asm__("add #1,%0\n add %1,%0" : "+&z"(out) : "r"(a));
  CHECK(out == 2 * a + 1);
}

APART void constants(int a) {
  int out = a;
  __asm__("add %1,%0" : "+r"(out) : "n"(-5));
  __asm__("add %1,%0" : "+r"(out) : "I08"(100));
  __asm__("add #%O1,%0" : "+r"(out) : "i"(2));
  __asm__("add %1,%0" : "+r"(out) : "rI08"(1000));
  CHECK(out == a + 1097);
#ifndef __PIC__
  int *address;
  __asm__("mov.l 1f,%0\n bra 2f%#\n .align 2\n1: .long %O1\n2:" : "=r"(address) : "i"(table + 2));
  CHECK(*address == 30);
#endif
}

APART void memory(int *cell) {
  int out, local = 7;
  __asm__("mov.l %1,%0" : "=r"(out) : "m"(table[1]));
  CHECK(out == 20);
  __asm__("mov.l %1,%0" : "=m"(*cell) : "r"(out));
  CHECK(*cell == 20);
  __asm__("mov.l %0,%1\n add #1,%1\n mov.l %1,%0" : "+m"(local), "=&r"(out));
  CHECK(local == 8);
  __asm__ volatile("mov.l %0,@%1" : : "r"(99), "r"(cell) : "memory");
  CHECK(*cell == 99);
}

APART void pairs(unsigned long long a, unsigned long long b) {
  unsigned long long sum = a;
  __asm__("clrt\n addc %R1,%R0\n addc %S1,%S0" : "+&r"(sum) : "r"(b) : "t");
  CHECK(sum == a + b);
}

APART void clobbers(int a, int b) {
  int low, high, product = a * b, is_less = a < b;
  __asm__("dmuls.l %2,%3\n sts macl,%0\n sts mach,%1" : "=r"(low), "=r"(high) : "r"(-a), "r"(b) : "macl", "mach");
  CHECK(low == -product && high == -1);
  __asm__ volatile("sett" : : : "t");
  __asm__ volatile("bsr 1f\n nop\n1:" : : : "pr");
  __asm__ volatile("mov #0,r0\n mov #0,r1\n mov #0,r4\n mov #0,r5\n mov #0,r8\n mov #0,r13\n mov.l %0,@-r15\n mov.l @r15+,r2"
                   : : "r"(a) : "r0", "r1", "r2", "r4", "r5", "r8", "r13");
  CHECK(is_less == (a < b) && product == a * b);
  void *base, *seen;
  __asm__ volatile("stc gbr,%0" : "=r"(base));
  __asm__ volatile("ldc %1,gbr\n stc gbr,%0\n ldc %2,gbr" : "=&r"(seen) : "r"(table), "r"(base) : "gbr");
  CHECK(seen == table);
}

APART void register_variables(int a, int b) {
  register int first __asm__("r4") = b;
  register int second __asm__("r5") = a;
  register int result __asm__("r0");
  __asm__("mov r4,r0\n sub r5,r0" : "=r"(result) : "r"(first), "r"(second));
  CHECK(result == b - a);
}

/* The pool and the branch must both get past more than a literal's reach. */
APART int large(int a) {
  int total = 0x12345678;
  for (int turn = 0; turn < a; turn++) __asm__ volatile(".rept 2200\n add #1,%0\n .endr" : "+r"(total));
  return total ^ 0x0f0f0f0f;
}

static inline __attribute__((always_inline)) int magnitude(int a) {
  __asm__("cmp/pz %0\n bt .Lpositive%=\n neg %0,%0\n.Lpositive%=:" : "+r"(a) : : "t");
  return a;
}

#ifdef __SH_FPU_ANY__
APART void floats(float a, float b) {
  float out = a, kept = a * b;
  int bits;
  __asm__("fneg %0" : "+f"(out));
  CHECK(out == -a);
  __asm__("flds %1,fpul\n sts fpul,%0" : "=r"(bits) : "f"(b) : "fpul");
  CHECK(bits == 0x40400000);
  __asm__("fsts %1,%0" : "=f"(out) : "y"(bits));
  CHECK(out == b);
  __asm__("fmov %1,%0" : "=f"(out) : "w"(a));
  CHECK(out == a);
  register float left __asm__("fr4") = a;
  register float right __asm__("fr9") = b;
  __asm__("fmov fr4,fr2\n fmov fr9,fr4\n fmov fr2,fr9" : "+f"(left), "+f"(right) : : "fr2");
  CHECK(left == b && right == a);
  __asm__ volatile("lds %0,fpul\n .irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13\n fsts fpul,fr\\n\n .endr" : : "r"(0)
                   : "fpul", "fr0", "fr1", "fr2", "fr3", "fr4", "fr5", "fr6", "fr7", "fr8", "fr9", "fr10", "fr11", "fr12", "fr13");
  CHECK(kept == a * b);
}
#endif

int main(void) {
  int cell;
  CHECK(triple(HIDDEN(14)) == 42);
  general(HIDDEN(3), HIDDEN(9));
  constants(HIDDEN(1));
  memory(&cell);
  pairs(HIDDEN(0x1ffffffffull), HIDDEN(0x200000001ull));
  clobbers(HIDDEN(6), HIDDEN(7));
  register_variables(HIDDEN(2), HIDDEN(12));
  CHECK(large(HIDDEN(2)) == ((0x12345678 + 4400) ^ 0x0f0f0f0f));
  CHECK(magnitude(HIDDEN(-4)) + magnitude(HIDDEN(5)) == 9);
#ifdef __SH_FPU_ANY__
  floats(HIDDEN(2.0f), HIDDEN(3.0f));
#endif
  return 0;
}
