! What surrounds the random sequences. generate.rs gives the layout of a record.

	.macro	set register,value
	mov.l	8f,\register
	bra	9f
	nop
	.balign	4
8:	.long	\value
9:
	.endm

	.macro	call function
	set	r0,\function
	jsr	@r0
	nop
	.endm

! R15 goes up the record while the registers are loaded, and down again to store them.
	.macro	begin record
	set	r15,\record+60
	call	load_special
	lds.l	@r15+,pr
	add	#-100,r15
	add	#-100,r15
	.irp	n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14
	mov.l	@r15+,r\n
	.endr
	.endm

	.macro	end
	.irp	n,14,13,12,11,10,9,8,7,6,5,4,3,2,1,0
	mov.l	r\n,@-r15
	.endr
	sts	pr,r1
	call	store_special
	.endm

	.macro	finish
	set	r15,saved
	mov.l	@r15+,r0
	lds.l	@r15+,pr
	.irp	n,8,9,10,11,12,13,14
	mov.l	@r15+,r\n
	.endr
	.if	SH4
	lds.l	@r15+,fpscr
	.irp	n,12,13,14,15
	fmov	@r15+,fr\n
	.endr
	.endif
	rts
	mov	r0,r15

	.bss
saved:	.space	56
	.data
records:
	.endm

	.global	start, _cases
start:	call	_cases
	set	r5,records
	set	r6,SIZE
	.if	SH4
	mov	#4,r3		! Linux's write and exit
	mov	#2,r4
	trapa	#0x13
	mov	#1,r3
	mov	#0,r4
	trapa	#0x11
	.else
	mov	r6,r7		! newlib's
	mov	r5,r6
	mov	#2,r5
	mov	#4,r4
	trapa	#34
	mov	#1,r4
	mov	#0,r5
	trapa	#34
	.endif

! Leaves R15 at the record's PR.
load_special:
	.if	SH4
	mov	#0,r0
	lds	r0,fpscr
	.rept	2
	.irp	n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15
	fmov	@r15+,fr\n
	.endr
	frchg
	.endr
	mov.l	@(16,r15),r0
	lds	r0,fpul
	mov.l	@(20,r15),r0
	lds	r0,fpscr
	clrs
	.else
	mov	#0,r0
	ldc	r0,sr
	add	#64,r15
	add	#64,r15
	.endif
	mov.l	@(12,r15),r0
	ldc	r0,gbr
	mov.l	@(24,r15),r0
	mov.l	@(28,r15),r1
	div0s	r0,r1
	shlr	r0
	lds.l	@r15+,mach
	rts
	lds.l	@r15+,macl

! Takes the record in R15 and PR in R1. Q and M show in the steps of a division.
store_special:
	movt	r2
	add	#112,r15
	add	#112,r15
	stc	gbr,r3
	mov	#77,r4
	mov	#19,r5
	div1	r5,r4
	div1	r5,r4
	div1	r5,r4
	add	#-4,r15
	mov.l	r4,@-r15
	mov.l	r2,@-r15
	.if	SH4
	sts.l	fpscr,@-r15
	sts.l	fpul,@-r15
	.else
	add	#-8,r15
	.endif
	mov.l	r3,@-r15
	mov.l	r1,@-r15
	sts.l	macl,@-r15
	sts.l	mach,@-r15
	.if	SH4
	mov	#0,r0
	lds	r0,fpscr
	.rept	2
	frchg
	.irp	n,15,14,13,12,11,10,9,8,7,6,5,4,3,2,1,0
	fmov	fr\n,@-r15
	.endr
	.endr
	.endif
	rts
	nop

_cases:	set	r0,saved+56
	.if	SH4
	.irp	n,15,14,13,12
	fmov	fr\n,@-r0
	.endr
	sts.l	fpscr,@-r0
	.else
	add	#-20,r0
	.endif
	.irp	n,14,13,12,11,10,9,8
	mov.l	r\n,@-r0
	.endr
	sts.l	pr,@-r0
	mov.l	r15,@-r0
