! Start-up, exit and the system calls. The loader has put the variables in place and cleared the rest.

	.include "prelude.s"

	.set	EXIT,1
	.set	READ,3
	.set	WRITE,4
	.set	ARGUMENT_COUNT,172
	.set	ARGUMENT_LENGTH,173
	.set	COPY_ARGUMENT,174

! Calls the functions whose addresses lie from the literal `first` up to the literal after it.
	.macro	call_forward first
	mov.l	\first,r8
	mov.l	\first+4,r9
8:	cmp/hs	r9,r8
	bt	9f
	mov.l	@r8+,r0
	jsr	@r0
	nop
	bra	8b
	nop
9:
	.endm

	.macro	call_backward first
	mov.l	\first,r8
	mov.l	\first+4,r9
8:	cmp/hs	r9,r8
	bt	9f
	add	#-4,r9
	mov.l	@r9,r0
	jsr	@r0
	nop
	bra	8b
	nop
9:
	.endm

	.section .text.start,"ax",@progbits
	.balign	4
	.if	UNDERSCORES
	function_label start
	.else
	function_label _start
	.endif
	.if	FPU
	mov.l	.Lfpscr,r0
	lds	r0,fpscr
	.endif
	mov.l	.Lthread,r0
	ldc	r0,gbr

	! r10 is argc and r11 argv, which is built on the stack from its end, with its strings below.
	system	ARGUMENT_COUNT
	mov	r0,r10
	mov	#0,r1
	mov.l	r1,@-r15
	mov.l	r1,@-r15		! The environment is empty.
	mov	r15,r11
	mov	r15,r12
	add	#4,r12
	mov	r10,r5
	shll2	r0
	sub	r0,r15
1:	cmp/pl	r5
	bf	2f
	add	#-1,r5
	system	ARGUMENT_LENGTH
	or	#3,r0
	add	#1,r0
	sub	r0,r15
	mov	r15,r6
	system	COPY_ARGUMENT
	bra	1b
	mov.l	r15,@-r11

2:	call_forward .Lpreinit_array
	call_forward .Linit_array
	call_backward .Lctors
	mov.l	.Lmain,r0
	mov	r10,r4
	mov	r11,r5
	jsr	@r0
	mov	r12,r6
	mov.l	.Lexit,r1
	jsr	@r1
	mov	r0,r4
	trap

	.balign	4
.Lfpscr:	.long	FPSCR_AT_CALLS
.Lthread:	.long	__thread_pointer
.Lpreinit_array: .long	__preinit_array_start, __preinit_array_end
.Linit_array:	.long	__init_array_start, __init_array_end
.Lctors:	.long	__ctors, __ctors_end
.Lmain:		address	main
.Lexit:		address	exit

	function exit
	mov.l	.Lhandlers,r0
	tst	r0,r0
	bt/s	1f
	mov	r4,r10
	jsr	@r0
	nop
1:	call_forward .Ldtors
	call_backward .Lfini_array
	mov.l	.Lexit_now,r0
	jmp	@r0
	mov	r10,r4

	.balign	4
! Defined only in a program that uses `atexit`.
	with_symbol .weak,__run_exit_handlers
.Lhandlers:	address	__run_exit_handlers
.Ldtors:	.long	__dtors, __dtors_end
.Lfini_array:	.long	__fini_array_start, __fini_array_end
.Lexit_now:	address	_exit

	function _exit
	entry	_Exit
	mov	r4,r5
	system	EXIT
	trap

	function abort
	entry	__stack_chk_fail
	mov.w	1f,r5
	extu.w	r5,r5
	system	EXIT
	trap
1:	.word	0xdead			! newlib's status for a signal.

	.macro	transfer name,number
	function \name
	mov	r6,r7
	mov	r5,r6
	mov	r4,r5
	system	\number
	rts
	nop
	.endm

	transfer read,READ
	transfer write,WRITE
