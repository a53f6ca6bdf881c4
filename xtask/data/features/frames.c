/* What depends on the frame: the stack protector, guaranteed tail calls, and return addresses. */
#include "check.h"

unsigned long __stack_chk_guard = 0x12345600;
static int is_overrun_due;

void __stack_chk_fail(void) {
  CHECK(is_overrun_due);
  exit(0);
}

static APART void fill(volatile char *to, int count) {
  while (count--) *to++ = 'x';
}

static APART int guarded(int count) {
  char buffer[16];
  fill(buffer, count);
  return buffer[0];
}

static APART int guarded_variable(int size) {
  char buffer[size];
  fill(buffer, size);
  return buffer[size - 1];
}

/* A million frames would not fit on any stack here. */
struct pair { int a, b; };
static APART int odd(int n, int a, int b, int c, int d, struct pair p);

static APART int even(int n, int a, int b, int c, int d, struct pair p) {
  if (n == 0) return a + 2 * b + 3 * c + 4 * d + 5 * p.a + 6 * p.b;
  __attribute__((musttail)) return odd(n - 1, d, a, b, c, p);
}

static APART int odd(int n, int a, int b, int c, int d, struct pair p) {
  __attribute__((musttail)) return even(n - 1, b, c, d, a, p);
}

static APART void *caller(void) { return HIDDEN(__builtin_return_address(0)); }
static APART char *frame(void) { return HIDDEN(__builtin_frame_address(0)); }

int main(void) {
  char local;
  CHECK(even(HIDDEN(1000000), 1, 2, 3, 4, (struct pair){5, 6}) == 91);
  CHECK((unsigned)((char *)caller() - (char *)main) < 1000);
  CHECK((unsigned)(&local - frame()) < 200);
  CHECK(guarded(HIDDEN(16)) == 'x' && guarded_variable(HIDDEN(33)) == 'x');
  is_overrun_due = 1;
  guarded(HIDDEN(16 + sizeof(long)));
  return 1;
}
