/* Threads, thread-local variables, signals, the floating-point environment and long functions. */
#include <complex.h>
#include <fenv.h>
#include <math.h>
#include <pthread.h>
#include <regex.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int total;
static _Thread_local volatile int own = 5;
static sigjmp_buf back;

static void *count(void *unused) {
  for (own = 0; own < 1000; own++) {
    pthread_mutex_lock(&lock);
    total++;
    pthread_mutex_unlock(&lock);
  }
  return unused;
}

static void leave(int number) { siglongjmp(back, number); }

int main(void) {
  /* One at a time, since QEMU's threads do not always keep to gUSA. */
  for (int round = 0; round < 2; round++) {
    pthread_t thread;
    if (pthread_create(&thread, NULL, count, NULL) || pthread_join(thread, NULL))
      return 1;
  }
  signal(SIGUSR1, leave);
  int caught = sigsetjmp(back, 1);
  if (!caught)
    raise(SIGUSR1);

  regex_t pattern;
  regmatch_t match[2];
  char text[8];
  int number;
  if (regcomp(&pattern, "x([a-c]-?)+$", REG_EXTENDED) || regexec(&pattern, "..xa-b-c", 2, match, 0) ||
      sscanf("3 a-b-c", "%d %7s", &number, text) != 2 || match[1].rm_so != 7 ||
      fegetround() != FE_TONEAREST)
    return 2;
  volatile double one = strtod("1", NULL);
  double complex root = -conj(csqrt(-4 * one));
  printf("total %d, own %d, signal %d, %.17g %f (%g%+gi) %d %s\n", total, own, caught,
         nextafter(one, 2), sin(one), creal(root), cimag(root), number, text);
}
