/* Jumps out of calls in the built-in runtime. */
#ifndef _TOMBOLO_SETJMP_H
#define _TOMBOLO_SETJMP_H

/* As large as the largest C library's. */
typedef int jmp_buf[48];

int setjmp(jmp_buf) __attribute__((__returns_twice__));
void longjmp(jmp_buf, int) __attribute__((__noreturn__));

#endif
