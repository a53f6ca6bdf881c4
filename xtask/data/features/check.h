/* A failed check ends the program with its line number, less any multiple of 255. */
#include <stdlib.h>

#define CHECK(condition) ((condition) ? (void)0 : exit((__LINE__ - 1) % 255 + 1))
#define APART __attribute__((noinline))

/* The same value, which the optimiser can no longer see. */
#define HIDDEN(value) ({ volatile __typeof__(value) hidden = (value); hidden; })
