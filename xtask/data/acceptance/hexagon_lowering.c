/* Counted loops and 64-bit arithmetic, at the edges of each way in which Hexagon's code generator
 * treats them. Each line is a hash of one function's results. The `.out` file is from GCC on x86-64. */
#include <stdint.h>
#include <stdio.h>

#define APART __attribute__((noinline))
#define COUNT(array) (int)(sizeof array / sizeof *array)
#define ROLLED _Pragma("clang loop unroll(disable) vectorize(disable)")

static uint32_t hash;

static void take(uint64_t value) {
  hash = (hash ^ (uint32_t)value) * 16777619u + (hash >> 13);
  hash = (hash ^ (uint32_t)(value >> 32)) * 16777619u + (hash >> 13);
}

static void report(const char *name) {
  printf("%s %x\n", name, (unsigned)hash);
  hash = 0;
}

/* Loops. The body keeps clang from finding a closed form. */

#define BODY(i) x = x * x + (uint32_t)(i)
#define LOOPS(X)                                                                                  \
  X(up, ROLLED for (int i = a; i < b; i++) BODY(i))                                               \
  X(up_inclusive, ROLLED for (int i = a; i <= b; i++) BODY(i))                                    \
  X(up_by_3, ROLLED for (int i = a; i < b; i += 3) BODY(i))                                       \
  X(up_by_4, ROLLED for (int i = a; i < b; i += 4) BODY(i))                                       \
  X(down, ROLLED for (int i = b; i > a; i--) BODY(i))                                             \
  X(down_by_8, ROLLED for (int i = b; i >= a; i -= 8) BODY(i))                                    \
  X(past_bound, int i = a; ROLLED do BODY(i); while (++i < b))                                    \
  X(past_bound_by_2, int i = a; ROLLED do BODY(i); while ((i += 2) < b))                          \
  X(below_bound_by_4, int i = b; ROLLED do BODY(i); while ((i -= 4) > a))                         \
  X(tested_first, int i = a; ROLLED do BODY(i); while (i++ < b))                                  \
  X(across_zero, if (a <= b) ROLLED for (unsigned i = a; i != (unsigned)b; i++) BODY(i))          \
  X(high_unsigned, ROLLED for (unsigned i = a + 0x80000000u; i < b + 0x80000000u; i += 2) BODY(i)) \
  X(narrow, uint8_t i = a; ROLLED do BODY(i); while (++i != (uint8_t)b))                          \
  X(constant, ROLLED for (int i = 0; i < 1023; i++) BODY(a))                                      \
  X(large_constant, ROLLED for (int i = 0; i < 1024; i++) BODY(b))                                \
  X(early_exit, unsigned n = a; ROLLED do { BODY(n); if (++b > 40) break; } while (--n))          \
  X(nested, for (int i = a; i < b; i++) ROLLED for (int j = i; j < b; j++) BODY(i ^ j))           \
  X(one_after_another, ROLLED for (int i = a; i < b; i++) BODY(i);                                \
                       ROLLED for (int i = 0; i < b; i++) BODY(a))                                \
  X(branching, ROLLED for (int i = a; i < b; i++) { if (x & 4) words[x % 64] ^= x; BODY(i); })    \
  X(dividing, ROLLED for (int i = a; i < b; i++) x += (0x123456789abcdefull + x) / 1000003)       \
  X(walk, if (a <= b) ROLLED for (uint32_t *p = words + 64 + a; p != words + 64 + b; p++) *p = BODY(*p)) \
  X(walk_back, uint8_t *p = (uint8_t *)words + 200; unsigned n = b + 64;                          \
               ROLLED do { p--; *p += BODY(*p); } while (--n))

static uint32_t words[128];

#define DEFINE_LOOP(name, ...)                    \
  APART uint32_t loop_##name(int a, int b) {      \
    uint32_t x = 3;                               \
    __VA_ARGS__;                                  \
    return x;                                     \
  }
LOOPS(DEFINE_LOOP)

static void run_loop(const char *name, uint32_t loop(int, int)) {
  static const int ends[] = {-33, -9, -8, -2, -1, 0, 1, 2, 3, 4, 5, 7, 8, 9, 32};
  for (int a = 0; a < COUNT(ends); a++)
    for (int b = 0; b < COUNT(ends); b++) take(loop(ends[a], ends[b]));
  for (int i = 0; i < COUNT(words); i++) take(words[i]);
  report(name);
}

/* Pairs. */

#define S(x) ((int64_t)(x))
#define LOW_S(x) ((int64_t)(int32_t)(x))
#define LOW_U(x) ((uint64_t)(uint32_t)(x))
#define ROTATE(x, n) ((x) << (n) | (x) >> (64 - (n)))
#define SHIFTS(n)                                                                                 \
  ((a + (b << n)) ^ (a - (b >> n)) * 3 ^ (a | (uint64_t)(S(b) >> n)) * 5 ^ (a & ROTATE(b, n)) * 7 ^ \
   (uint32_t)((a + b) >> n) ^ ((a - b) & ((1ull << n) - 1)) * 9)
#define OPERATIONS(X)                                                                             \
  X(sums, (a + b) ^ (a - b) << 1 ^ -a << 2 ^ ~b << 3 ^ (a + 0x1234567800000000) ^ (b - 129))      \
  X(product, a * b)                                                                               \
  X(signed_product, a + LOW_S(a) * LOW_S(b) - LOW_S(b) * -19)                                     \
  X(unsigned_product, b - LOW_U(a) * LOW_U(b) + LOW_U(a) * 0xffffffff)                            \
  X(mixed_product, a + LOW_S(a) * LOW_U(b) + LOW_S(b) * 0x80000000ull + LOW_U(b) * -3)            \
  X(high_products, (a >> 32) * (b >> 32) + (S(a) >> 32) * (S(b) >> 33) + (a >> 31) * LOW_U(b))    \
  X(masked_products, (a & 0x7fffffff) * LOW_S(b) + (a & 0x80000001) * LOW_S(b) * 3)               \
  X(shifts_1, SHIFTS(1)) X(shifts_31, SHIFTS(31)) X(shifts_32, SHIFTS(32))                        \
  X(shifts_33, SHIFTS(33)) X(shifts_63, SHIFTS(63))                                               \
  X(variable_shifts, a << (b & 63) ^ a >> (b >> 1 & 63) ^ (uint64_t)(S(a) >> (b >> 2 & 63)))      \
  X(comparisons, (a == b) | (a != b + 1) << 1 | (a < b) << 2 | (a >= b - 1) << 3 |                \
                     (S(a) < S(b)) << 4 | (S(a) <= S(b ^ 1)) << 5 | (S(a + b) < 0) << 6)          \
  X(extremes, (a < b ? a : b) ^ (a > b ? a : b) << 1 ^ (uint64_t)(S(a) < S(b) ? a : b) << 2 ^     \
                  (uint64_t)(S(a) > S(b) ? a : b) << 3 ^ (S(a) < 0 ? -a : a) << 4)                \
  X(choice, a > 0x100000000 ? b + 1 : b & 1 ? 0x123456789 : a)                                    \
  X(counts, __builtin_clzll(a | 1) + 65 * __builtin_ctzll(b | 1ull << 63) +                       \
                4225 * __builtin_popcountll(a ^ b))                                               \
  X(swapped, __builtin_bswap64(a + b) + (a << 32 | b >> 32))

#define DEFINE_OPERATION(name, value) \
  APART uint64_t pair_##name(uint64_t a, uint64_t b) { return value; }
OPERATIONS(DEFINE_OPERATION)

static void run_operation(const char *name, uint64_t operation(uint64_t, uint64_t)) {
  static const uint64_t values[] = {0, 1, 63, 0x7fffffff, 0x80000000, 0xffffffff, 0x100000000,
                                    0x7fffffffffffffff, 0x8000000000000000, 0xffffffff00000000,
                                    0xffffffff80000000, 0x9e3779b97f4a7c15, -1ull};
  for (int a = 0; a < COUNT(values); a++)
    for (int b = 0; b < COUNT(values); b++) take(operation(values[a], values[b]));
  report(name);
}

int main(void) {
#define RUN_LOOP(name, ...) run_loop(#name, loop_##name);
#define RUN_OPERATION(name, value) run_operation(#name, pair_##name);
  LOOPS(RUN_LOOP)
  OPERATIONS(RUN_OPERATION)
  return 0;
}
