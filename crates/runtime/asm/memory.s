! Copying and filling. Each goes by words where the addresses allow it.

	.include "prelude.s"

! Goes to `bytes` unless there are 8 bytes or more, and r4 and r5 are aligned alike.
	.macro	unless_by_words bytes
	mov	#8,r0
	cmp/hs	r0,r6
	bf/s	\bytes
	mov	r4,r0
	xor	r5,r0
	tst	#3,r0
	bf	\bytes
	.endm

	function memmove
	mov	r4,r0
	sub	r5,r0
	cmp/hs	r6,r0
	bt	.Lforward

	! The target starts inside the source, so the copy goes from the end.
	add	r6,r4
	add	r6,r5
	unless_by_words 3f
1:	mov	r4,r0
	tst	#3,r0
	bt	2f
	add	#-1,r5
	mov.b	@r5,r1
	add	#-1,r6
	bra	1b
	mov.b	r1,@-r4
2:	mov	r6,r7
	shlr2	r7
4:	add	#-4,r5
	mov.l	@r5,r1
	dt	r7
	bf/s	4b
	mov.l	r1,@-r4
	mov	#3,r0
	and	r0,r6
3:	tst	r6,r6
	bt	5f
4:	add	#-1,r5
	mov.b	@r5,r1
	dt	r6
	bf/s	4b
	mov.b	r1,@-r4
5:	rts
	mov	r4,r0

	entry	memcpy
.Lforward:
	mov	r4,r2
	unless_by_words 3f
1:	mov	r4,r0
	tst	#3,r0
	bt	2f
	mov.b	@r5+,r1
	add	#-1,r6
	mov.b	r1,@r4
	bra	1b
	add	#1,r4
2:	mov	r6,r7
	shlr2	r7
4:	mov.l	@r5+,r1
	dt	r7
	mov.l	r1,@r4
	bf/s	4b
	add	#4,r4
	mov	#3,r0
	and	r0,r6
3:	tst	r6,r6
	bt	5f
4:	mov.b	@r5+,r1
	dt	r6
	mov.b	r1,@r4
	bf/s	4b
	add	#1,r4
5:	rts
	mov	r2,r0

! Fills from the end, and so leaves r4 as it was.
	function memset
	mov	#8,r0
	cmp/hs	r0,r6
	bf/s	3f
	add	r6,r4
	extu.b	r5,r5
	swap.b	r5,r0
	or	r0,r5
	swap.w	r5,r0
	or	r0,r5
1:	mov	r4,r0
	tst	#3,r0
	bt	2f
	add	#-1,r6
	bra	1b
	mov.b	r5,@-r4
2:	mov	r6,r7
	shlr2	r7
4:	dt	r7
	bf/s	4b
	mov.l	r5,@-r4
	mov	#3,r0
	and	r0,r6
3:	tst	r6,r6
	bt	5f
4:	dt	r6
	bf/s	4b
	mov.b	r5,@-r4
5:	rts
	mov	r4,r0

! GCC's copies of whole words, to r4 from r5. These change only r0.
	.section .text.__movmemSI,"ax",@progbits
	.balign	2
	.irp	size,64,60,56,52,48,44,40,36,32,28,24,20,16,12,8,4
	entry	__movmemSI\size
	.if	\size == 12
	entry	__movmemSI12_i4
	.endif
	mov.l	@(\size - 4,r5),r0
	mov.l	r0,@(\size - 4,r4)
	.endr
	rts
	nop

! For 16q + r words, r6 is 16q - r. These change r0, r4 to r6 and T.
	function __movmem
	neg	r6,r0
	and	#15,r0
	add	r0,r6
	add	r0,r6
.Lwords:
	mov.l	@r5+,r0
	dt	r6
	mov.l	r0,@r4
	bf/s	.Lwords
	add	#4,r4
	rts
	nop

! SH-4's, for 2 * r6 + 2 words or one more.
	entry	__movmem_i4_even
	add	#1,r6
	bra	.Lwords
	shll	r6

	entry	__movmem_i4_odd
	shll	r6
	bra	.Lwords
	add	#3,r6
