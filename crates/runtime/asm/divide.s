! 32-bit division, with libgcc's rules for registers. A divisor of zero stops the program.

	.include "prelude.s"

! Puts `dividend / divisor` in r0, and leaves through the macro `finish`. It changes r1 and the
! dividend. A step gives one bit, and costs twice as much if the divisor has more than 16.
	.macro	divide dividend,divisor,finish
	extu.w	\divisor,r0
	cmp/eq	\divisor,r0
	bf/s	2f
	swap.w	\divisor,r1
	cmp/hs	r1,\dividend
	bt	1f

	! Both the divisor and the quotient have 16 bits.
	div0u
	.rept	16
	div1	r1,\dividend
	.endr
	rotcl	\dividend
	\finish	extu.w \dividend,r0

	! Only the divisor has. The dividend's halves take turns below the remainder.
1:	tst	r1,r1
	bt/s	3f
	swap.w	\dividend,\dividend
	extu.w	\dividend,r0
	div0u
	.rept	16
	div1	r1,r0
	.endr
	xtrct	r0,\dividend
	xtrct	\dividend,r0
	swap.w	r0,r0
	.rept	16
	div1	r1,r0
	.endr
	xtrct	r0,\dividend
	swap.w	\dividend,r0
	\finish	rotcl r0

3:	trap

	! Only the quotient has.
2:	mov	\dividend,r1
	shlr16	r1
	shll16	\dividend
	div0u
	.rept	16
	rotcl	\dividend
	div1	\divisor,r1
	.endr
	rotcl	\dividend
	\finish	extu.w \dividend,r0
	.endm

	.macro	return_after last,operands:vararg
	rts
	\last	\operands
	.endm

	.macro	return_with_sign last,operands:vararg
	\last	\operands
	div0s	r4,r5
	bf	4f
	neg	r0,r0
4:	rts
	nop
	.endm

	.macro	magnitude from,to
	cmp/pz	\from
	bt/s	4f
	mov	\from,\to
	neg	\from,\to
4:
	.endm

! r4 / r5 to r0. Changes r1, r4 and T.
	function __udivsi3
.Lunsigned:
	divide	r4,r5,return_after

! The same for SH-4's callers. Changes r1, MACH, MACL and T.
	entry	__udivsi3_i4i
	sts.l	pr,@-r15
	bsr	.Lunsigned
	lds	r4,macl
	lds.l	@r15+,pr
	rts
	sts	macl,r4

! r4 / r5 to r0. Changes r1, r2, r3 and T.
	function __sdivsi3
.Lsigned:
	magnitude r4,r2
	magnitude r5,r3
	divide	r2,r3,return_with_sign

	entry	__sdivsi3_i4i
	sts.l	pr,@-r15
	lds	r2,mach
	bsr	.Lsigned
	lds	r3,macl
	lds.l	@r15+,pr
	sts	mach,r2
	rts
	sts	macl,r3

! An ordinary function: r4:r5 / r6, for an upper word that is less than the divisor.
	function __divide_two_words
	div0u
	.rept	32
	rotcl	r5
	div1	r6,r4
	.endr
	rotcl	r5
	rts
	mov	r5,r0
