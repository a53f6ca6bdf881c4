/* A variable of each kind, for variables.gdb to print. */
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>

enum colour { RED, GREEN = 5, DARK = -2 };
typedef struct point { short x, y; } point;
struct node { int value; struct node *next; struct hidden *opaque; };
struct flags { unsigned ready : 1; int level : 5; unsigned char tag; long long big : 40; };
struct shape { enum colour colour; union { point corner; float radius; }; char name[8]; };

int counter = 7;
static const double ratio = 2.5;
struct node tail = {2, 0, 0}, head = {1, &tail, 0};
int grid[2][3] = {{1, 2, 3}, {4, 5, 6}};
_Thread_local int own = 9;
int (*operation)(int, ...);

static int sum(int count, ...) {
  va_list list;
  int total = 0;
  va_start(list, count);
  while (count--)
    total += va_arg(list, int);
  va_end(list);
  return total; /* stop: sum */
}

static point move(point from, struct shape by, char step, int64_t far, double scale, int last) {
  point to = {from.x + by.corner.x * step, from.y + far * scale + last};
  return to; /* stop: move */
}

static inline __attribute__((always_inline)) int twice(int number) {
  int doubled = 2 * number;
  return doubled; /* stop: twice */
}

static int scopes(int length) {
  static int calls = 40;
  int shadowed = 1, squares[length];
  _Alignas(32) int aligned = 32;
  calls++;
  for (int index = 0; index < length; index++)
    squares[index] = index * index;
  {
    const char *shadowed = "inner";
    counter += shadowed[0]; /* stop: inner */
  }
  return twice(shadowed + squares[2] + aligned); /* stop: outer */
}

int main(void) {
  volatile bool done = false;
  struct flags flags = {1, -3, 'z', -5000000000};
  struct shape square = {GREEN, {{3, 4}}, "square"};
  _Complex float wave = 1.5f;
  operation = sum;
  point moved = move((point){10, 20}, square, 2, -6, ratio, operation(3, 1, 2, 3));
  scopes(4);
  return done + (moved.x != 16) + (own != 9); /* stop: main */
}
