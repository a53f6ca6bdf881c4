/* What only a front end that knows SuperH can take. GCC accepts all of it too. */
#include <float.h>
#include <limits.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

#define IS(a, b) _Static_assert(__builtin_types_compatible_p(a, b), #a " is " #b)
IS(wchar_t, long);
IS(int_fast16_t, int);
IS(__typeof__(INT32_C(1)), int32_t);
IS(__typeof__(UINT32_MAX), uint32_t);
_Static_assert(INT_FAST16_MAX == INT_MAX && CHAR_MIN < 0 && FLT_EVAL_METHOD == 0, "limits");

struct holds_atomic { char c; _Atomic long long x; };
_Static_assert(sizeof(struct holds_atomic) == 12, "an atomic gains no alignment");
_Static_assert(__alignof__(double) == 4 && __alignof__(long long) == 4, "alignment");
_Static_assert(sizeof(long double) == 8, "long double");

struct mixed_fields { char a : 3; int b : 4; };
#ifdef __HITACHI__
_Static_assert(sizeof(struct mixed_fields) == 8, "a new type starts a new unit");
#else
_Static_assert(sizeof(struct mixed_fields) == 4, "bit-fields share a unit");
#endif
struct renesas_fields { char a : 3; int b : 4; } __attribute__((renesas));
_Static_assert(sizeof(struct renesas_fields) == 8, "the attribute chooses the layout");
_Static_assert(__alignof__(int __attribute__((vector_size(16)))) == 16, "vectors");
#if defined __SH_FPU_ANY__ && !defined __HITACHI__
_Static_assert(sizeof(va_list) == 20, "va_list");
#else
_Static_assert(sizeof(va_list) == 4, "va_list");
#endif

int common_constraints(int a, int *p) {
  int t;
  __asm__("mov.l %[m],%0; add %3,%0; add %0,%1" : "=&r"(t), "+r"(a) : [m] "m"(*p), "n"(4));
  __asm__("swap.b %1,%0" : "=r"(t) : "0"(t));
  __asm__("and #15,%0" : "+z"(t));
  return t + a;
}

int rare_constraints(long long x) {
  int r;
  __asm__("mov %R1,%0; add %S1,%0; add %2,%0" : "=&r"(r) : "r"(x), "I08"(3));
  __asm__ volatile("bra 1f%#\n1: bt%. 1b" : : "u"(r));
  __asm__ goto("bt %l0" :::: out);
  return r;
out:
  return 0;
}

void clobbers(void) {
  __asm__ volatile("" ::: "t", "pr", "macl", "mach", "gbr", "cc", "memory", "r0", "r8", "r13");
}

long system_call(long number, long argument) {
  register long r3 __asm__("r3") = number, r4 __asm__("r4") = argument, r0 __asm__("r0");
  __asm__ volatile("trapa #31" : "=r"(r0) : "r"(r3), "r"(r4) : "memory");
  return r0;
}

#ifdef __SH_FPU_ANY__
float floats(float a, float b) {
  register float x __asm__("fr4") = a, w __asm__("fr7") = b;
  __asm__("fadd %1,%0" : "+f"(w) : "f"(x) : "fpul", "fr0", "fr15");
  __builtin_sh_set_fpscr(__builtin_sh_get_fpscr() | 1);
  return w;
}
#endif

volatile int ticks;
__attribute__((interrupt_handler)) void handler(void) { ticks++; }
static void declared_handler(void) __attribute__((__interrupt_handler__));
static void declared_handler(void) { ticks--; }
void (*vector)(void) = declared_handler;

void *swap_thread_pointer(void *next) {
  void *old = __builtin_thread_pointer();
  __builtin_set_thread_pointer(next);
  return old;
}

struct three { char c[3]; };
int unnamed(int n, ...) {
  va_list list;
  va_start(list, n);
  n += va_arg(list, struct three).c[2] + __real__ va_arg(list, _Complex float);
  return n + va_arg(list, struct { int a; int b; }).b + va_arg(list, long long);
}
