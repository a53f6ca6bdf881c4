! Thread-local variables. There is one thread, and it uses their first values in place.

	.include "prelude.s"

	function __set_up_thread
	mov.l	1f,r0
	ldc	r0,gbr
	rts
	nop
	.balign	4
1:	.long	__thread_pointer

! r4 points at the number of a module, of which there is one, and at an offset into its variables.
	function __tls_get_addr
	mov.l	1f,r1
	mov.l	2f,r2
	mov.l	@(4,r4),r3
	stc	gbr,r0
	sub	r2,r1
	add	r3,r0
	rts
	add	r1,r0
	.balign	4
1:	.long	__tdata_start
2:	.long	__thread_pointer
