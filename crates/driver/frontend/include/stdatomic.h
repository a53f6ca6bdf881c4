/* clang's <stdatomic.h> defers to the C library's, and newlib's uses these types undeclared. */
#include <stddef.h>
#include <stdint.h>
#include_next <stdatomic.h>
