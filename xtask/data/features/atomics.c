/* Every atomic operation at every width and place in a word, and on Linux from two threads at once. */
#include "check.h"

#define ORDER __ATOMIC_SEQ_CST

#define TRY(type) \
  static APART void try_##type(void) { \
    static type cells[4] __attribute__((aligned(4))); \
    for (int at = 0; at < 4; at++) { \
      type *cell = HIDDEN(cells + at), expected = 5; \
      cells[0] = cells[1] = cells[2] = cells[3] = (type)-3; \
      CHECK(__atomic_fetch_add(cell, 5, ORDER) == (type)-3 && *cell == 2); \
      CHECK(__atomic_sub_fetch(cell, 3, ORDER) == (type)-1); \
      CHECK(__atomic_fetch_and(cell, 0x5c, ORDER) == (type)-1); \
      CHECK(__atomic_fetch_or(cell, 0x03, ORDER) == 0x5c); \
      CHECK(__atomic_fetch_xor(cell, 0x11, ORDER) == 0x5f); \
      CHECK(__atomic_fetch_nand(cell, 0x0f, ORDER) == 0x4e); \
      CHECK(__atomic_exchange_n(cell, (type)-100, ORDER) == (type)~0x0e); \
      CHECK(!__atomic_compare_exchange_n(cell, &expected, 1, 0, ORDER, ORDER)); \
      CHECK(expected == (type)-100 && *cell == expected); \
      CHECK(__atomic_compare_exchange_n(cell, &expected, 7, 0, ORDER, ORDER)); \
      CHECK(__atomic_fetch_max(cell, 9, ORDER) == 7 && __atomic_load_n(cell, ORDER) == 9); \
      for (int other = 0; other < 4; other++) CHECK(other == at || cells[other] == (type)-3); \
    } \
  }

typedef signed char s8;
typedef unsigned char u8;
typedef unsigned short u16;
TRY(s8) TRY(u8) TRY(short) TRY(u16) TRY(int)

#ifdef __linux__
#include <pthread.h>

enum { TURNS = 20000 };
static struct { int word; u16 half; u8 byte; } counts;

static void *count(void *unused) {
  for (int turn = 0; turn < TURNS; turn++) {
    __atomic_fetch_add(&counts.word, 1, ORDER);
    __atomic_fetch_add(&counts.half, 1, ORDER);
    u8 seen = counts.byte;
    while (!__atomic_compare_exchange_n(&counts.byte, &seen, seen + 1, 1, ORDER, ORDER)) {}
  }
  return unused;
}

static void race(void) {
  pthread_t other;
  CHECK(pthread_create(&other, 0, count, 0) == 0);
  count(0);
  pthread_join(other, 0);
  CHECK(counts.word == 2 * TURNS && counts.half == 2 * TURNS && counts.byte == (u8)(2 * TURNS));
}
#endif

int main(void) {
#ifdef __SH_ATOMIC_MODEL_SOFT_TCB__
  static int control_block[4];
  __asm__ volatile("ldc %0,gbr" : : "r"(control_block) : "gbr", "memory");
#endif
  try_s8(), try_u8(), try_short(), try_u16(), try_int();
  __atomic_thread_fence(ORDER);
#ifdef __linux__
  race();
#endif
  return 0;
}
