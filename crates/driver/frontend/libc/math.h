/* The built-in runtime has only the functions whose results are exact or correctly rounded. */
#ifndef _TOMBOLO_MATH_H
#define _TOMBOLO_MATH_H

#define HUGE_VAL __builtin_huge_val()
#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")
#define M_E 2.71828182845904523536
#define M_PI 3.14159265358979323846

#define isfinite(x) __builtin_isfinite(x)
#define isinf(x) __builtin_isinf(x)
#define isnan(x) __builtin_isnan(x)
#define signbit(x) __builtin_signbit(x)

double ceil(double), floor(double), trunc(double), round(double), rint(double), nearbyint(double);
double fabs(double), sqrt(double), fma(double, double, double);
double copysign(double, double), fmax(double, double), fmin(double, double), fmod(double, double);

float ceilf(float), floorf(float), truncf(float), roundf(float), rintf(float), nearbyintf(float);
float fabsf(float), sqrtf(float), fmaf(float, float, float);
float copysignf(float, float), fmaxf(float, float), fminf(float, float), fmodf(float, float);

#endif
