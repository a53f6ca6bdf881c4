@ Each shape of unwind table.
	.arch armv7-a
	.eabi_attribute Tag_CPU_name, "7-A"
	.fpu neon
leaf:	.fnstart
	bx	lr
	.cantunwind
	.fnend
short:	.fnstart
	.save	{r4-r7, lr}
	.pad	#8
	.pad	#0x108
	nop
	.fnend
long:	.fnstart
	.save	{r0, r1, r4, r6, r11, lr}
	.setfp	r11, sp, #16
	.vsave	{d14-d17}
	.pad	#0x1000
	nop
	.fnend
	.section .text.own, "axG", %progbits, own, comdat
	.weak	own
	.balign	4
own:	.fnstart
	.personality routine
	.pad	#0x1000
	.save	{r4}
	.movsp	r4
	nop
	.fnend
numbered:
	.fnstart
	.personalityindex 2
	.save	{r11, lr}
	.setfp	fp, sp
	nop
	.fnend
