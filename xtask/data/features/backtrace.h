/* Counts frames with the unwinder, through frames of several shapes. */
#include <unwind.h>

#include "check.h"

static _Unwind_Reason_Code count_frame(struct _Unwind_Context *context, void *count) {
  ++*(int *)count;
  return _URC_NO_REASON;
}

APART int frames_above(void) {
  int count = 0;
  _Unwind_Backtrace(count_frame, &count);
  return HIDDEN(count);
}

APART int with_doubles(double kept, ...) {
  volatile char large[5000];
  large[0] = frames_above();
  return large[0] + kept;
}

APART int with_variable_size(int size) {
  volatile char buffer[size];
  buffer[0] = with_doubles(0);
  return buffer[0];
}

APART void unwinding(void) {
  int here = frames_above();
  CHECK(here >= 2 && with_variable_size(HIDDEN(40)) == here + 2);
}
