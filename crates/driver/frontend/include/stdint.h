/* clang's freestanding <stdint.h> makes the fast types as narrow as they may be. GCC's are wider,
   and the difference would show in the layout of structs. */
#if __STDC_HOSTED__
#include_next <stdint.h>
#elif !defined __TOMBOLO_STDINT_H
#define __TOMBOLO_STDINT_H

#define int_fast8_t __clang_int_fast8_t
#define uint_fast8_t __clang_uint_fast8_t
#define int_fast16_t __clang_int_fast16_t
#define uint_fast16_t __clang_uint_fast16_t
#include_next <stdint.h>
#undef int_fast8_t
#undef uint_fast8_t
#undef int_fast16_t
#undef uint_fast16_t

typedef __INT_FAST8_TYPE__ int_fast8_t;
typedef __UINT_FAST8_TYPE__ uint_fast8_t;
typedef __INT_FAST16_TYPE__ int_fast16_t;
typedef __UINT_FAST16_TYPE__ uint_fast16_t;

#undef INT_FAST8_MIN
#undef INT_FAST8_MAX
#undef UINT_FAST8_MAX
#undef INT_FAST16_MIN
#undef INT_FAST16_MAX
#undef UINT_FAST16_MAX
#define INT_FAST8_MIN (-__INT_FAST8_MAX__ - 1)
#define INT_FAST8_MAX __INT_FAST8_MAX__
#define UINT_FAST8_MAX __UINT_FAST8_MAX__
#define INT_FAST16_MIN (-__INT_FAST16_MAX__ - 1)
#define INT_FAST16_MAX __INT_FAST16_MAX__
#define UINT_FAST16_MAX __UINT_FAST16_MAX__
#endif
