/* Just enough C library to run test programs under qemu-hexagon. Compile with -ffreestanding.
 *
 *   F="--target=hexagon-unknown-linux-musl -mcpu=hexagonv67 -fno-pic -G0 -O2 -nostdlibinc -isystem include"
 *   clang-19 $F -ffreestanding -c start.s libc.c && clang-19 $F -c program.c
 *   ld.lld-19 start.o libc.o program.o -o program && qemu-hexagon ./program */
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void abort(void) { exit(134); }

void *memcpy(void *to, const void *from, size_t n) {
  for (size_t i = 0; i < n; i++) ((char *)to)[i] = ((const char *)from)[i];
  return to;
}
void *memmove(void *to, const void *from, size_t n) {
  if ((uintptr_t)to - (uintptr_t)from >= n) return memcpy(to, from, n);
  while (n--) ((char *)to)[n] = ((const char *)from)[n];
  return to;
}
void *memset(void *to, int byte, size_t n) {
  while (n--) ((char *)to)[n] = byte;
  return to;
}
int memcmp(const void *left, const void *right, size_t n) {
  for (const unsigned char *a = left, *b = right; n--; a++, b++)
    if (*a != *b) return *a - *b;
  return 0;
}
int bcmp(const void *a, const void *b, size_t n) { return memcmp(a, b, n); }
size_t strlen(const char *s) {
  size_t n = 0;
  while (s[n]) n++;
  return n;
}
int strcmp(const char *a, const char *b) { return memcmp(a, b, strlen(a) + 1); }

/* Memory is never reused, so fresh blocks are already zero. */
void *malloc(size_t n) {
  static _Alignas(8) char heap[256 << 20];
  static size_t used;
  if (n > sizeof heap - used) return NULL;
  char *block = heap + used;
  used += (n + 7) & -8;
  return block;
}
void *calloc(size_t count, size_t size) { return (uint64_t)count * size >> 32 ? NULL : malloc(count * size); }
void free(void *block) {}

int putchar(int c) { return write(1, &(char){c}, 1) == 1 ? (unsigned char)c : EOF; }
int puts(const char *s) { return printf("%s\n", s); }
/* %d %u %x %X %s %c %%, with an optional 0 flag, width, and l, ll or z. */
int printf(const char *format, ...) {
  va_list args;
  va_start(args, format);
  int total = 0;
  for (const char *f = format; *f; f++) {
    char digits[24], *end = digits + sizeof digits, *text = end, pad = ' ';
    int width = 0, longs = 0, minus = 0;
    if (*f != '%' || *++f == '%') *--text = *f;
    else {
      if (*f == '0') pad = '0';
      while (*f >= '0' && *f <= '9') width = width * 10 + *f++ - '0';
      while (*f == 'l' || *f == 'z') longs += *f++ == 'l';
      if (*f == 's') text = va_arg(args, char *), end = text + strlen(text);
      else if (*f == 'c') *--text = va_arg(args, int);
      else if (*f == 'd' || *f == 'u' || *f == 'x' || *f == 'X') {
        uint64_t v = longs > 1 ? va_arg(args, uint64_t) : *f == 'd' ? (uint64_t)va_arg(args, int) : va_arg(args, unsigned);
        unsigned base = *f == 'x' || *f == 'X' ? 16 : 10;
        if (*f == 'd' && (int64_t)v < 0) minus = 1, v = -v;
        do *--text = (*f == 'X' ? "0123456789ABCDEF" : "0123456789abcdef")[v % base]; while (v /= base);
      } else abort();
    }
    if (minus && pad == '0') putchar('-'), total++, width--;
    else if (minus) *--text = '-';
    for (; width > end - text; width--) putchar(pad), total++;
    total += write(1, text, end - text);
  }
  va_end(args);
  return total;
}

/* The helpers that compiled code calls. Hexagon has no divide instruction. */
#ifdef __hexagon__
#define HELPER(name) __hexagon_##name
#else
#define HELPER(name) __##name
#endif
#define DIVISION(mode, U, S)                                                               \
  U HELPER(udiv##mode##3)(U a, U b) {                                                      \
    U q = 0;                                                                               \
    for (int bit = 8 * sizeof a; bit--;)                                                   \
      if (a >> bit >= b) a -= b << bit, q |= (U)1 << bit;                                  \
    return q;                                                                              \
  }                                                                                        \
  S HELPER(div##mode##3)(S a, S b) {                                                       \
    U q = HELPER(udiv##mode##3)(a < 0 ? -(U)a : a, b < 0 ? -(U)b : b);                     \
    return (a ^ b) < 0 ? -q : q;                                                           \
  }                                                                                        \
  U HELPER(umod##mode##3)(U a, U b) { return a - HELPER(udiv##mode##3)(a, b) * b; }        \
  S HELPER(mod##mode##3)(S a, S b) { return a - (U)HELPER(div##mode##3)(a, b) * b; }
DIVISION(si, uint32_t, int32_t)
DIVISION(di, uint64_t, int64_t)

#ifdef __hexagon__
typedef union { double value; uint64_t bits; } Double;
static const uint64_t ONE = 1ull << 52, INF = 0x7ffull << 52, SIGN = 1ull << 63;
/* Turns a finite nonzero magnitude into its 53-bit significand and returns its exponent. */
static int unpack(uint64_t *m) {
  int exponent = *m >> 52, shift = exponent ? 0 : __builtin_clzll(*m) - 11;
  *m = (*m << shift & (ONE - 1)) | ONE;
  return exponent ? exponent : 1 - shift;
}
/* IEEE division, rounded to nearest even. */
double __hexagon_divdf3(double x, double y) {
  uint64_t a = (Double){x}.bits, b = (Double){y}.bits, sign = (a ^ b) & SIGN, q = 0;
  a &= ~SIGN, b &= ~SIGN;
  if (a > INF || b > INF || (a == b && (!a || a == INF))) return __builtin_nan("");
  if (!a || b == INF) return (Double){.bits = sign}.value;
  if (!b || a == INF) return (Double){.bits = sign | INF}.value;
  int exponent = unpack(&a) - unpack(&b) + 1023;
  if (a < b) a <<= 1, exponent--;
  if (exponent > 2046) return (Double){.bits = sign | INF}.value;
  for (int bits = exponent > 0 ? 54 : 53 + exponent; bits > 0; bits--, a <<= 1)
    if (q <<= 1, a >= b) a -= b, q++;
  q = (q >> 1) + (q & 1 && (a || q & 2));
  return (Double){.bits = sign | (q + (exponent > 0 ? (exponent - 1) * ONE : 0))}.value;
}
float __hexagon_divsf3(float x, float y) { return __hexagon_divdf3(x, y); }
void *__hexagon_memcpy_likely_aligned_min32bytes_mult8bytes(void *to, const void *from, size_t n) {
  return memcpy(to, from, n);
}
#else
/* One place at a time, since any other shift of 64 bits would call these again. */
#define SHIFT(name, T, op)                     \
  T name(T value, int count) {                 \
    for (volatile int left = count; left--;)   \
      value = value op 1;                      \
    return value;                              \
  }
SHIFT(__ashldi3, uint64_t, <<)
SHIFT(__lshrdi3, uint64_t, >>)
SHIFT(__ashrdi3, int64_t, >>)
int __ctzsi2(uint32_t value) {
  volatile int count = 0;
  while (count < 32 && !(value >> count & 1)) count++;
  return count;
}
int __clzsi2(uint32_t value) {
  volatile int count = 0;
  while (count < 32 && !(value << count >> 31)) count++;
  return count;
}
#endif
