! Macros for the other files, which are assembled with these symbols defined:
!
!   UNDERSCORES     1 if a C name's symbol starts with an underscore
!   BIG_ENDIAN      1 or 0
!   FPU             0 for soft float, 1 for both precisions, 2 for single precision and a 32-bit
!                   double, 3 for single precision and a soft double
!   RENESAS         1 if functions follow that convention
!   FPSCR_AT_CALLS  the mode that compiled code expects

! Runs `statement` with the symbol of the C name `name` as its operand.
	.macro	with_symbol statement,name
	.if	UNDERSCORES
	\statement _\name
	.else
	\statement \name
	.endif
	.endm

	.macro	function_label symbol
	.global	\symbol
	.type	\symbol,@function
\symbol:
	.endm

	.macro	variable_label symbol
	.global	\symbol
	.type	\symbol,@object
\symbol:
	.endm

! Starts a function in a section of its own, so that it is linked only if it is used.
	.macro	function name
	.section .text.\name,"ax",@progbits
	.balign	4
	entry	\name
	.endm

! Another way into the present function.
	.macro	entry name
	with_symbol function_label,\name
	.endm

	.macro	address name
	with_symbol .long,\name
	.endm

! Stops the program.
	.macro	trap
	.word	0xfffd
	.endm

! newlib's system call: the arguments are in r5 to r7, and r0 and r1 get the result and errno.
	.macro	system number
	mov	#(\number ^ 128) - 128,r4
	.if	\number > 127
	extu.b	r4,r4
	.endif
	trapa	#34
	.endm
