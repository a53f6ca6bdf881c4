/* Linkage and thread-local variables, across the border to library.c. */
#include "check.h"

extern __thread int shared_counter;
__thread int own_counter = 100;
static __thread double own_zero;

extern int exported[];
int common_cell __attribute__((common));
int from_program = 11;
int replaced(void) { return 2; }
int original(void), survey(int), step_counters(int), (*address_of_original(void))(void);

static void *use_counters(void *unused) {
  CHECK(shared_counter == 5 && own_counter == 100 && own_zero == 0);
  CHECK(step_counters(1) == 1 + 'i' && step_counters(2) == 3 + 'b');
  CHECK(shared_counter == 8);
  own_zero = ++*HIDDEN(&own_counter);
  CHECK(own_counter == 101 && own_zero == 101);
  return unused;
}

#ifdef __linux__
#include <pthread.h>
#endif

int main(void) {
  common_cell = 3;
  CHECK(survey(HIDDEN(1)) == 1 && exported[30] == 30);
  CHECK(address_of_original() == original);
  use_counters(0);
#ifdef __linux__
  pthread_t other;
  CHECK(pthread_create(&other, 0, use_counters, 0) == 0);
  pthread_join(other, 0);
  CHECK(shared_counter == 8 && own_counter == 101);
#endif
  return 0;
}
