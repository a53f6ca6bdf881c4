! Comments, separators, letter case and the spellings of operands.
# A comment at the start of a line, with an ' in it
	/* A block comment
	   over two lines */ nop
first:	MOV.L	@R15+, R0	! a comment; with a separator in it
	Mov	# 1 , r2 ; add /* within */ #-1,r2 ;; nop
	mov.l	@( 8 , sp ) , r1
	mov.l	@(2*(1+1),r1),r2
	mov.w	@((1+2)*2,GBR),R0
a: b:	c :	cmp/eq	#'a',r0
	cmp/eq	#';',r0
	bt/s	first
	muls	r1,r2
	BF.S	first
	mulu	r1,r2
	mov	#255,r1
	mov	#0xffffff80,r1
	and	#-1,r0
	and	#~0x80,r0
	trapa	#0x22
t:	bra	t		! `t`, `m`, `s` and `q` are not registers
	nop
	bsr	r0_and_more
	nop
r0_and_more:
"a quoted name":
	bra	"a quoted name"
	nop
	.balign	4
	mov.l	@(8,pc),r1
	mov.l	@(6,pc),r1
	mov.w	@(4,pc),r1
	mova	@(6,pc),r0
	.ASCII	"! ; # // /* are text here */"
