/* clang's <stdatomic.h> defers to the C library's, and newlib's uses these types undeclared. */
#include <stddef.h>
#include <stdint.h>
#include_next <stdatomic.h>

/* Under -mtas this is a macro for `tas.b`, which needs no atomic model. */
#ifdef __atomic_test_and_set
#undef atomic_flag_test_and_set
#undef atomic_flag_test_and_set_explicit
#define atomic_flag_test_and_set(flag) __atomic_test_and_set(flag, __ATOMIC_SEQ_CST)
#define atomic_flag_test_and_set_explicit(flag, order) __atomic_test_and_set(flag, order)
#endif
