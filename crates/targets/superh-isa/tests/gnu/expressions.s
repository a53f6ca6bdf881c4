! Numbers, operators and their precedence, and values that are known only later.
	.data
	.long	10, 0x1F, 0XaB, 017, 0b101, 0, 'a', '\n', 'z
	.long	1+2*3, 1|2+1, 1+1<<2, 6&3^1, 7-2-1, 7/2, -7/2, -7%2, ~5, -(-3), +4
	.long	1<2, 2<1, 1==1, 1<>1, 2>=2, 3<=2, 1&&2, 0||0, 1+1==2, 1||0&&0
	.long	-8>>60, 1<<31, 0xffffffff+0
	.word	~0x8000, -1
	.balign	4
start:	.long	end-start, (end-start)/4, (end-start)*(end-middle), -(start-end), end>start
middle:	.long	.-start, .-start, later, twice, chain
	count = 1
	.long	count
	.set	count, count+1
	.long	count
	.equ	chain, later+1
	.equiv	twice, 2*later
end:
	later = end-start
	.text
	mov	#later,r0
	mov.l	@(end-middle,r1),r2
	and	#~(end-start),r0
