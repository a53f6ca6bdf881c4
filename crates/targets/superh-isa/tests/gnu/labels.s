! Numbered and local labels, and branches at the edges of their reach.
1:	bt	1f
1:	bt	1b
	bf	1f
10:	bra	10b
	nop
1:	mov.l	.Lliteral,r1
	mov.w	0f,r2
	mova	.Lliteral+4,r0
0:	.word	10b-1b
	.align	2
.Lliteral:
	.long	1b, 2f

	bt	2f		! reaches
	.space	256
2:	bt	2f		! does not reach
	.space	258
2:	.space	252
	bf	2b		! reaches
	bf/s	2b		! does not reach
	add	#1,r0
	bt	3f		! is pushed out of reach by the next
	bf	2b
	.space	254
3:	nop
