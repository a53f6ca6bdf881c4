! int twice_plus_one(int x) returns 2 * x + 1, by way of Rust's `one`.
	.global	_twice_plus_one
	.balign	4
_twice_plus_one:
	sts.l	pr,@-r15
	mov.l	1f,r0
	jsr	@r0
	mov.l	r4,@-r15
	mov.l	@r15+,r4
	lds.l	@r15+,pr
	add	r4,r0
	rts
	add	r4,r0
	.balign	4
1:	.long	_one
