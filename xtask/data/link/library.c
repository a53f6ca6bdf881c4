/* Uses the built-in runtime widely. It must print the same with any C library. */
#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static volatile int one = 1;
int shared_count;
extern int absent __attribute__((weak));

static void at_exit(void) { puts("handler"); fflush(stdout); }

static void arithmetic(void) {
    long long wide = 0x123456789abcdefLL * one;
    int count = 13 * one;
    printf("%d %u %d %u\n", -1000000 / count, 4000000000u / count, -100 % count, 1u << count);
    printf("%lld %llu %lld %llx\n", -wide / count, wide % 0x100000007ULL, -wide >> count, wide << count);
    printf("%d %d %d\n", __builtin_clz(count), __builtin_ctzll(wide << 5), __builtin_popcountll(wide));

    volatile float single = count;
    volatile double precise = count;
    printf("%g %g %d %d\n", single * 0.5f + 1, precise / 4 - 1, single < precise, (int)(single * single));
    printf("%lld %g %g\n", (long long)(precise * 65536 * 65536), (double)(wide >> 48), (float)(wide >> 40));
    printf("%g %g %g %g\n", floor(precise / -4), ceil(precise / 4), sqrt(precise + 3), fmod(precise, 5));
}

struct record { int fields[37]; };
static struct record source = {{1, [36] = 2}};
static volatile struct record target;

static int descending(const void *left, const void *right) {
    return *(const int *)right - *(const int *)left;
}

static void memory(void) {
    int count = 9 * one, *numbers = calloc(3, sizeof(int));
    numbers = realloc(numbers, count * sizeof(int));
    for (int index = 3; index < count; index++) numbers[index] = index * 7 % 10;
    qsort(numbers, count, sizeof(int), descending);
    for (int index = 0; index < count; index++) putchar('0' + numbers[index]);
    free(numbers);

    target = source;
    char text[32] = "a b,c";
    strcat(text, &" 0x7fffffffff"[one - 1]);
    for (char *word = strtok(text, " ,"); word; word = strtok(NULL, " ,"))
        printf(" %c%ld", toupper((unsigned char)*word), isdigit((unsigned char)*word) ? strtol(word, NULL, 0) : 0);
    printf(" %d %d %d\n", errno == ERANGE, target.fields[36], &absent == NULL);
}

static jmp_buf resume;

__attribute__((noinline)) static void leave(int value) { longjmp(resume, value); }

int main(int argc, char **argv) {
    atexit(at_exit);
    arithmetic();
    memory();
    if (setjmp(resume) < 3) leave(++shared_count);
    fprintf(stdout, "%d %d %s %d\n", shared_count, argc, argv[1], argv[2] == NULL);
    return 0;
}
