! `setjmp` and `longjmp`. A `jmp_buf` holds PR, r8 to r15 and fr12 to fr15, in 52 bytes.

	.include "prelude.s"

	function setjmp
	entry	_setjmp
	add	#52,r4
	.if	FPU
	.irp	n,15,14,13,12
	fmov	fr\n,@-r4
	.endr
	.else
	add	#-16,r4
	.endif
	.irp	n,15,14,13,12,11,10,9,8
	mov.l	r\n,@-r4
	.endr
	sts.l	pr,@-r4
	rts
	mov	#0,r0

	function longjmp
	entry	_longjmp
	lds.l	@r4+,pr
	.irp	n,8,9,10,11,12,13,14,15
	mov.l	@r4+,r\n
	.endr
	.if	FPU
	.irp	n,12,13,14,15
	fmov	@r4+,fr\n
	.endr
	.endif
	! A value of 0 comes back as 1.
	tst	r5,r5
	movt	r0
	rts
	or	r5,r0
