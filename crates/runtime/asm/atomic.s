! libatomic's routines, for one core: each masks interrupts while it works. All orders are the same.

	.include "prelude.s"

	.macro	atomic name
	function __atomic_\name
	stc	sr,r0
	mov	r0,r3
	or	#0xf0,r0
	ldc	r0,sr
	.endm

! Unmasks the interrupts, and returns after one more instruction.
	.macro	finish last,operands:vararg
	ldc	r3,sr
	rts
	\last	\operands
	.endm

! The operations, from an old value to a new one in `value`. T carries from word to word.
	.macro	exchange old,value
	.endm

	.macro	fetch_add old,value
	addc	\old,\value
	.endm

	.macro	fetch_sub old,value
	mov	\old,r2
	subc	\value,r2
	mov	r2,\value
	.endm

	.irp	operation,and,or,xor
	.macro	fetch_\operation old,value
	\operation \old,\value
	.endm
	.endr

	.macro	fetch_nand old,value
	and	\old,\value
	not	\value,\value
	.endm

	.macro	update operation,size,move,extend
	atomic	\operation\()_\size
	\move	@r4,r0
	clrt
	\operation r0,r5
	\move	r5,@r4
	finish	\extend r0,r0
	.endm

	.macro	within_a_word size,move,extend
	atomic	load_\size
	\move	@r4,r0
	finish	\extend r0,r0

	atomic	store_\size
	finish	\move r5,@r4

	atomic	compare_exchange_\size
	\move	@r4,r0
	\move	@r5,r1
	cmp/eq	r0,r1
	bt/s	1f
	\move	r0,@r5
	finish	mov #0,r0
1:	\move	r6,@r4
	finish	mov #1,r0

	.irp	operation,exchange,fetch_add,fetch_sub,fetch_and,fetch_or,fetch_xor,fetch_nand
	update	\operation,\size,\move,\extend
	.endr
	.endm

	within_a_word 1,mov.b,extu.b
	within_a_word 2,mov.w,extu.w
	within_a_word 4,mov.l,mov

	atomic	load_8
	mov.l	@r4,r0
	mov.l	@(4,r4),r1
	finish	nop

	atomic	store_8
	mov.l	r5,@r4
	mov.l	r6,@(4,r4)
	finish	nop

	atomic	compare_exchange_8
	mov.l	@r4,r0
	mov.l	@r5,r1
	mov.l	r0,@r5
	xor	r0,r1
	mov.l	@(4,r4),r0
	mov.l	@(4,r5),r2
	mov.l	r0,@(4,r5)
	xor	r0,r2
	or	r2,r1
	tst	r1,r1
	bt	1f
	finish	mov #0,r0
1:	mov.l	r6,@r4
	mov.l	r7,@(4,r4)
	finish	mov #1,r0

	.irp	operation,exchange,fetch_add,fetch_sub,fetch_and,fetch_or,fetch_xor,fetch_nand
	atomic	\operation\()_8
	mov.l	@r4,r0
	mov.l	@(4,r4),r1
	clrt
	.if	BIG_ENDIAN
	\operation r1,r6
	\operation r0,r5
	.else
	\operation r0,r5
	\operation r1,r6
	.endif
	mov.l	r5,@r4
	mov.l	r6,@(4,r4)
	finish	nop
	.endr
