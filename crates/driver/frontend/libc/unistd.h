/* The system calls of the built-in runtime. */
#ifndef _TOMBOLO_UNISTD_H
#define _TOMBOLO_UNISTD_H

#include <stddef.h>

typedef int ssize_t;

#define STDIN_FILENO 0
#define STDOUT_FILENO 1
#define STDERR_FILENO 2

ssize_t read(int, void *, size_t);
ssize_t write(int, const void *, size_t);
void _exit(int) __attribute__((__noreturn__));

#endif
