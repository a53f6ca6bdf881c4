/* A frame of each kind, for frames.gdb to unwind. No call is a tail call. */
#include <stdlib.h>

#define APART __attribute__((noinline))
volatile int sink;

APART void leaf(int number) {
  sink = number; /* stop: leaf */
}

static inline __attribute__((always_inline)) void inlined(int number) {
  leaf(number);
  sink++;
}

APART void large(int number) {
  volatile int words[3000];
  words[number] = number;
  inlined(words[number]);
  sink++;
}

APART void dynamic(int length) {
  volatile char bytes[length];
  bytes[0] = length;
  large(bytes[0]);
  sink++;
}

APART double crowded(int a, int b, int c, int d, int e, double f) {
  if (a == 0)
    return 0;
  dynamic(a);
  return a * sink + b * sink + c * sink + d * sink + e * sink + f;
}

APART int recursive(int depth) {
  sink = depth ? recursive(depth - 1) : crowded(sink + 3, sink, sink, sink, sink, sink);
  return sink;
}

static int compare(const void *a, const void *b) {
  recursive(2);
  return *(const int *)a - *(const int *)b;
}

int main(void) {
  int pair[] = {2, 1};
  qsort(pair, 2, sizeof *pair, compare);
  return pair[0] - 1;
}
