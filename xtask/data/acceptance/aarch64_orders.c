/* A function for each atomic operation, width and memory order, whose listing is compared with clang's. */
#define RELAXED(make, ...) make(RELAXED, __VA_ARGS__)
#define READING(make, ...) RELAXED(make, __VA_ARGS__) make(ACQUIRE, __VA_ARGS__) make(SEQ_CST, __VA_ARGS__)
#define WRITING(make, ...) RELAXED(make, __VA_ARGS__) make(RELEASE, __VA_ARGS__) make(SEQ_CST, __VA_ARGS__)
#define ALL(make, ...) READING(make, __VA_ARGS__) make(RELEASE, __VA_ARGS__) make(ACQ_REL, __VA_ARGS__)

#define LOAD(order, t) t load_##t##_##order(t *p) { return __atomic_load_n(p, __ATOMIC_##order); }
#define STORE(order, t) void store_##t##_##order(t *p, t x) { __atomic_store_n(p, x, __ATOMIC_##order); }
#define UPDATE(order, t, f) t f##_##t##_##order(t *p, t x) { return __atomic_##f(p, x, __ATOMIC_##order); }
#define SWAP(order, t, failure) t swap_##t##_##order##_##failure(t *p, t old, t x) { \
    __atomic_compare_exchange_n(p, &old, x, 0, __ATOMIC_##order, __ATOMIC_##failure); return old; }
#define FENCE(order, f) void f##_##order(void) { __atomic_##f(__ATOMIC_##order); }

#define WIDTH(t) READING(LOAD, t) WRITING(STORE, t) ALL(SWAP, t, RELAXED) ALL(SWAP, t, ACQUIRE) \
  ALL(UPDATE, t, exchange_n) ALL(UPDATE, t, fetch_add) ALL(UPDATE, t, fetch_sub) ALL(UPDATE, t, fetch_and) \
  ALL(UPDATE, t, fetch_or) ALL(UPDATE, t, fetch_xor)

WIDTH(char) WIDTH(short) WIDTH(int) WIDTH(long)
ALL(FENCE, thread_fence) ALL(FENCE, signal_fence)

int main(void) {
  long cell = 5;
  return fetch_add_long_RELEASE(&cell, 2) != 5 || load_long_ACQUIRE(&cell) != 7;
}
