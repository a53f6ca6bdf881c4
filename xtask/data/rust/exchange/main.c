/* Calls src/lib.rs, which calls back. Each result depends on every argument. */
#include <stdbool.h>
#include <stdio.h>

typedef struct { int a; } Word;
typedef struct { int a, b; } Pair;
typedef struct { unsigned char r, g, b, a; } Colour;
typedef struct { short a, b, c; } Halves;
typedef struct { unsigned char a[8]; } Bytes;
typedef struct { unsigned char a; long long b; float c; } Mixed;
typedef struct { float a; } Float;
typedef struct { double a; } Double;
typedef struct { float x, y; } Point;
typedef struct { float x, y, z; } Vector;
typedef struct { double from, to; } Range;
typedef struct { int a[9]; } Large;

#define BOTH(result, name, ...) result rust_##name(__VA_ARGS__); result c_##name(__VA_ARGS__)

BOTH(signed char, narrow, signed char a, unsigned char b, short c, unsigned short d, bool e,
     signed char f, unsigned short g) {
  return (a + b / 2 + c / 3 + d / 5 + e + f / 7 + g / 11) % 100 - 110;
}
BOTH(long long, wide, int a, long long b, unsigned long long c, int d, long long e) {
  return a + 3 * b + (long long)(c / 5) + 7 * d + 11 * e;
}
BOTH(float, floats, float a, double b, float c, int d, float e, float f, float g, float h, float i,
     float j) {
  return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i + 10 * j;
}
BOTH(double, doubles, double a, double b, double c, double d, double e, int f) {
  return a + 2 * b + 3 * c + 4 * d + 5 * e + f;
}
BOTH(Word, word, Word a, Colour b) { return (Word){a.a + b.r + 2 * b.g + 3 * b.b + 4 * b.a}; }
BOTH(Pair, pair, int a, Pair b, Pair c, int d) { return (Pair){a + b.a * c.b, d + b.b * c.a}; }
BOTH(Halves, halves, Halves a, Bytes b) { return (Halves){a.c + b.a[0], a.b + b.a[4], a.a + b.a[7]}; }
BOTH(Bytes, bytes, Bytes a) { a.a[7] += a.a[0]; return a; }
BOTH(Mixed, mixed, int a, Mixed b, int c) { return (Mixed){b.a + a, b.b * c, b.c / 2}; }
BOTH(Float, float, Float a, Double b, float c) { return (Float){a.a + 2 * b.a + 4 * c}; }
BOTH(Double, double, Double a) { return (Double){a.a * 3}; }
BOTH(Point, point, Point a, float b) { return (Point){a.y * b, a.x}; }
BOTH(Vector, vector, Vector a, Vector b) { return (Vector){a.x + b.z, a.y * b.y, a.z - b.x}; }
BOTH(Range, range, Range a) { return (Range){a.to, a.from - 1}; }
BOTH(Large, large, int a, Large b) { b.a[0] += a * b.a[8]; return b; }

void rust_text(const char *name, void (*each)(const char *, unsigned));

static void show(const char *text, unsigned number) { printf("%s: %u\n", text, number); }

int main(void) {
  /* Rust's output has no buffer either. */
  setvbuf(stdout, NULL, _IONBF, 0);
  Bytes bytes = {{1, 2, 3, 4, 5, 6, 7, 8}};
  printf("%d\n", rust_narrow(-100, 200, -30000, 60000, true, -70, 50000));
  printf("%d\n", rust_wide(1, -0x123456789LL, 0xfedcba9876543210ULL, 4, 0x500000005LL) ==
                     c_wide(1, -0x123456789LL, 0xfedcba9876543210ULL, 4, 0x500000005LL));
  printf("%g\n", rust_floats(0.5f, 1.25, 2.5f, 3, 4.5f, 5.5f, 6.5f, 7.5f, 8.5f, 9.5f));
  printf("%g\n", rust_doubles(0.5, 1.5, 2.5, 3.5, 4.5, 6));
  printf("%d\n", rust_word((Word){1000}, (Colour){1, 20, 100, 250}).a);
  Pair pair = rust_pair(1, (Pair){2, 3}, (Pair){5, 7}, 11);
  printf("%d %d\n", pair.a, pair.b);
  Halves halves = rust_halves((Halves){-1000, 2000, 3000}, bytes);
  printf("%d %d %d %d\n", halves.a, halves.b, halves.c, rust_bytes(bytes).a[7]);
  Mixed mixed = rust_mixed(1, (Mixed){2, 0x100000003LL, 5}, 7);
  printf("%d %g %g\n", mixed.a, (double)mixed.b, mixed.c);
  printf("%g\n", rust_float((Float){0.5f}, (Double){8}, 16).a);
  printf("%g\n", rust_double((Double){1.5}).a);
  Point point = rust_point((Point){1.5f, 2.5f}, 4);
  printf("%g %g\n", point.x, point.y);
  Vector vector = rust_vector((Vector){1, 2, 3}, (Vector){10, 20, 40});
  printf("%g %g %g\n", vector.x, vector.y, vector.z);
  Range range = rust_range((Range){0.25, 9});
  printf("%g %g\n", range.from, range.to);
  Large large = rust_large(100, (Large){{1, 2, 3, 4, 5, 6, 7, 8, 9}});
  printf("%d %d\n", large.a[0], large.a[8]);
  rust_text("name", show);
}
