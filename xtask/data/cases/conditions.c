/* Logic on comparisons, and short arms of branches, which a target may do with conditional
   instructions. Each is compared with the same on truth values that the optimiser cannot see. */
#define APART static __attribute__((noinline))

static volatile int truths[3], cell;
static int failures;

APART void expect(int found, int wanted) { failures += found != wanted; }

#define JOIN(name, t, first, second) \
  APART int both_##name(t a, t b, t c) { return (first) & (second); } \
  APART int either_##name(t a, t b, t c, int x, int y) { return (first) | (second) ? x : y; } \
  APART void if_both_##name(t a, t b, t c) { if ((first) && (second)) cell = 1; } \
  APART void if_either_##name(t a, t b, t c) { if ((first) || (second)) cell += 2; else cell += 4; } \
  APART void name(t a, t b, t c) { \
    truths[0] = (first), truths[1] = (second), cell = 0; \
    int count = truths[0] + truths[1]; \
    expect(both_##name(a, b, c), count == 2); \
    expect(either_##name(a, b, c, 7, 9), count ? 7 : 9); \
    if_both_##name(a, b, c), if_either_##name(a, b, c); \
    expect(cell, count == 2 ? 3 : count ? 2 : 4); \
  }
#define CALL(name, t, first, second) name(a, b, c);

#define AFTER(X, name, t, first) \
  X(name##_eq, t, first, b == c) X(name##_ne, t, first, c != -3) X(name##_lt, t, first, b < c) \
  X(name##_le, t, first, b <= c) X(name##_gt, t, first, c > 1) X(name##_ge, t, first, b >= c)
#define PAIRS(X, t) \
  AFTER(X, t##_eq, t, a == b) AFTER(X, t##_ne, t, a != b) AFTER(X, t##_lt, t, a < b) \
  AFTER(X, t##_gt, t, a > b) AFTER(X, t##_ge, t, a >= b)
#define ALL(X) PAIRS(X, int) PAIRS(X, unsigned) PAIRS(X, float)

ALL(JOIN)

APART int three(long long a, long long b, long long c) { return (a > b) & (b != c) & (c > -2); }

int main(void) {
  static const volatile int numbers[] = {-2147483647 - 1, -3, 0, 1, 2147483647};
  for (int n = 0; n < 125; n++) {
    int a = numbers[n % 5], b = numbers[n / 5 % 5], c = numbers[n / 25];
    ALL(CALL)
    truths[0] = a > b, truths[1] = b != c, truths[2] = c > -2;
    expect(three(a, b, c), truths[0] + truths[1] + truths[2] == 3);
  }
  for (int n = 0; n < 27; n++) {
    const volatile float floats[] = {-3, 2, __builtin_nanf("")};
    float a = floats[n % 3], b = floats[n / 3 % 3], c = floats[n / 9];
    PAIRS(CALL, float)
  }
  return failures != 0;
}
