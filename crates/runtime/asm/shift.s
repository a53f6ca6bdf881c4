! Shifts for processors without `shad` and `shld`. Each changes only its result and T.

	.include "prelude.s"

! Jumps to the entry for the count in r0, modulo 32, with r4 in r0. An entry has 16 or 32 bytes.
	.macro	dispatch entry_size
	and	#31,r0
	shll2	r0
	shll2	r0
	.if	\entry_size == 32
	add	r0,r0
	.endif
	braf	r0
	mov	r4,r0
	.endm

	.macro	shift_logically by_1,by_2,by_8,by_16
	dispatch 16
1:
	.set	count,0
	.rept	32
	.org	1b + 16 * count
	.rept	count / 16
	\by_16	r0
	.endr
	.rept	count / 8 % 2
	\by_8	r0
	.endr
	.rept	count / 2 % 4
	\by_2	r0
	.endr
	rts
	.if	count % 2
	\by_1	r0
	.else
	nop
	.endif
	.set	count,count + 1
	.endr
	.endm

	.macro	shift_arithmetically register,bits
	.set	rest,\bits
	.if	rest >= 24
	shlr16	\register
	shlr8	\register
	exts.b	\register,\register
	.set	rest,rest - 24
	.elseif	rest >= 16
	shlr16	\register
	exts.w	\register,\register
	.set	rest,rest - 16
	.endif
	.if	rest
	.rept	rest - 1
	shar	\register
	.endr
	rts
	shar	\register
	.else
	rts
	nop
	.endif
	.endm

! r4 by r5 to r0, and r4 by r0 to r0.
	function __ashlsi3
	mov	r5,r0
	entry	__ashlsi3_r0
	shift_logically shll,shll2,shll8,shll16

	function __lshrsi3
	mov	r5,r0
	entry	__lshrsi3_r0
	shift_logically shlr,shlr2,shlr8,shlr16

	function __ashrsi3
	mov	r5,r0
	dispatch 32
1:
	.set	count,0
	.rept	32
	.org	1b + 32 * count
	shift_arithmetically r0,count
	.set	count,count + 1
	.endr

! r4 by a constant, to r4.
	.irp	bits,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31,32
	function __ashiftrt_r4_\bits
	shift_arithmetically r4,\bits
	.endr
