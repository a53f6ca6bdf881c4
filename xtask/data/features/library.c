/* What program.c links with, statically or as a shared library. */
#include "check.h"

__thread int shared_counter = 5;
static __thread long long own_counter;
static __thread char own_text[8] = "library";

int exported[40] = {[30] = 30};
int common_cell __attribute__((common));
static int started;
const char *const names[] = {"zero", "one"};

__attribute__((constructor(200))) static void later(void) { started = started * 10 + 2; }
__attribute__((constructor(101))) static void sooner(void) { started = started * 10 + 1; }

/* The program has its own, which wins. */
__attribute__((weak)) APART int replaced(void) { return 1; }
__attribute__((visibility("hidden"))) APART int secret(int a) { return a / started; }
int original(void) { return 7; }
int other_name(void) __attribute__((alias("original")));
extern int missing(void) __attribute__((weak));
extern int from_program;

int (*address_of_original(void))(void) { return original; }

int step_counters(int by) {
  own_counter += by;
  shared_counter += by;
  return own_counter + own_text[by & 3];
}

int survey(int index) {
  static void *const labels[] = {&&first, &&second};
  CHECK(started == 12 && secret(HIDDEN(120)) == 10);
  CHECK(replaced() == 2 && other_name() == 7 && !missing);
  CHECK(exported[30] == 30 && exported[index] == 0 && names[index][0] == 'o');
  CHECK(from_program == 11 && common_cell == 3);
  goto *labels[index];
first:
  return 0;
second:
  return 1;
}
