/* The built-in runtime sets errno only when it reads an integer. */
#ifndef _TOMBOLO_ERRNO_H
#define _TOMBOLO_ERRNO_H

int *__errno(void);
#define errno (*__errno())

#define EINVAL 22
#define EDOM 33
#define ERANGE 34

#endif
