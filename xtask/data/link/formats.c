/* Uses only the `printf` family, which the built-in runtime has without a code generator. */
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

static volatile int one = 1;

static void through_list(const char *format, ...) {
    char text[200];
    va_list list;
    va_start(list, format);
    vsnprintf(text, sizeof text, format, list);
    va_end(list);
    printf("%s", text);
}

/* More arguments of each kind than there are registers. */
#define MIXED "%g %d %s %llx %c %g %g %g %g %g %g %g %g %.2f %e %d\n", \
    1.5, one, "two", 0x300000004ULL, '5', 6., 7., 8., 9., 10., 11., 12., 13., -0.75, 1024., 16

int main(void) {
    printf(MIXED);
    through_list(MIXED);
    printf("[%-6d|%06x|%+d|% d|%#x|%.3s|%*d|%hd]\n", 1, 2, 3, 4, 5, "sixth", 3, 7, 65544);
    printf("[%8.3f|%-8g|%#g|%G|%.0f]\n", 0.125, 100000., 2., 1048576., 2.75);
    printf("%f %f %f\n", HUGE_VAL, -HUGE_VAL, -0.);
    return 0;
}
