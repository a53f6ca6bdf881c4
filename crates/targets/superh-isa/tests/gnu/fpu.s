! The forms that share their bits with another, and so never come out of the decoder.
	fmov.s	@r1+,fr3
	fmov.s	fr3,@(r0,r2)
	fmov.d	@r1,dr4
	fmov.d	dr4,@-r15
	fmov	dr2,dr4
	fmov	dr2,xd4
	fmov	xd2,dr4
	fmov	xd2,xd14
	.irp	pair, dr6, xd10
	fmov	@r1,\pair
	fmov	@r1+,\pair
	fmov	@(r0,r1),\pair
	fmov	\pair,@r2
	fmov	\pair,@-r2
	fmov	\pair,@(r0,r2)
	.endr
	.irp	operation, fadd, fsub, fmul, fdiv, fcmp/eq, fcmp/gt
	\operation dr2,dr12
	.endr
	.irp	operation, fabs, fneg, fsqrt
	\operation dr14
	.endr
	float	fpul,dr2
	ftrc	dr2,fpul
