/* Enters handlers as the processor would, with a pattern in every register, and looks at them after. */
#include "check.h"

#ifdef __SH2__
#define ENTER "stc sr,r14\n mov.l r14,@-r15\n mov.l r12,@-r15\n"
#else
#define ENTER "stc sr,r14\n ldc r14,ssr\n ldc r12,spc\n"
#endif

#if defined __SH4_SINGLE__ || defined __SH4__
/* The other precision, which a handler must not count on. */
#define FLIP "sts fpscr,r0\n swap.w r0,r0\n xor #8,r0\n swap.w r0,r0\n lds r0,fpscr\n"
#else
#define FLIP ""
#endif

#ifdef __SH_FPU_ANY__
#define EACH_FLOAT(text) ".irp n,0,1,2,3,4,5,6,7,8,9,10,11\n" text "\n.endr\n"
#define FLOAT_CLOBBERS , "fpul", "fr0", "fr1", "fr2", "fr3", "fr4", "fr5", "fr6", "fr7", "fr8", "fr9", "fr10", "fr11"
#else
#define EACH_FLOAT(text) ""
#define FLOAT_CLOBBERS
#endif

#define EACH_GENERAL(text) ".irp n,0,1,2,3,4,5,6,7,8,9,10,11\n" text "\n.endr\n"

/* Gives how many registers the handler has changed. */
static APART int interrupt(void (*handler)(void)) {
  register void (*target)(void) __asm__("r13") = handler;
  register int changed __asm__("r13");
  __asm__ volatile(
      "mov.l r14,@-r15\n mov.l r12,@-r15\n" FLIP
      EACH_FLOAT("mov #40+\\n,r0\n lds r0,fpul\n fsts fpul,fr\\n")
      "mov #60,r0\n lds r0,macl\n lds r0,mach\n lds r0,pr\n mova 1f,r0\n mov r0,r12\n"
      EACH_GENERAL("mov #20+\\n,r\\n") ENTER
      "jmp @r13\n nop\n .align 2\n"
      "1: mov #0,r13\n"
      EACH_GENERAL("mov #20+\\n,r12\n cmp/eq r12,r\\n\n bt 2f\n add #1,r13\n2:")
      ".irp name,macl,mach,pr\n sts \\name,r0\n cmp/eq #60,r0\n bt 2f\n add #1,r13\n2:\n.endr\n"
      EACH_FLOAT("flds fr\\n,fpul\n sts fpul,r0\n cmp/eq #40+\\n,r0\n bt 2f\n add #1,r13\n2:")
      FLIP "mov.l @r15+,r12\n mov.l @r15+,r14"
      : "=r"(changed) : "0"(target)
      : "r0", "r1", "r2", "r3", "r4", "r5", "r6", "r7", "r8", "r9", "r10", "r11", "macl", "mach", "pr", "memory" FLOAT_CLOBBERS);
  return changed;
}

static volatile int count = 3;
static volatile float level = 1.5f;
static char own_stack[256] __attribute__((aligned(4)));
void *own_stack_top = own_stack + sizeof own_stack;
static char *volatile local_seen;

static APART int busy(int a) { return a * a / count + (int)(level * 2); }

__attribute__((interrupt_handler)) void leaf(void) { count = count * count + 1; }

__attribute__((interrupt_handler)) void calling(void) { count = busy(count); }

__attribute__((interrupt_handler)) void computing(void) { level = level * 2.5f + 1; }

__attribute__((interrupt_handler)) void roomy(void) {
  volatile int room[300];
  room[299] = count;
  count = room[299] + 1;
}

__attribute__((interrupt_handler, sp_switch("own_stack_top"))) void switching(void) {
  char local;
  local_seen = &local;
}

int main(void) {
  CHECK(interrupt(leaf) == 0 && count == 10);
  CHECK(interrupt(calling) == 0 && count == 13);
  CHECK(interrupt(computing) == 0 && level == 4.75f);
  CHECK(interrupt(roomy) == 0 && count == 14);
  CHECK(interrupt(switching) == 0 && local_seen > own_stack && local_seen < own_stack + sizeof own_stack);
  return 0;
}
