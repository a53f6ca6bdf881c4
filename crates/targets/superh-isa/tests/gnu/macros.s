! Macros, repeats and conditionals.
	.macro	push register
	mov.l	\register,@-r15
	.endm
	.macro	values first, second=2, third
	.byte	\first, \second, \third+0, 0
	.endm
	.macro	rest first:req, others:vararg
	.word	\others, \first
	.endm
	.macro	load size, name
\name\()_\@:
	mov.\size @r1,r2
	.endm
	.macro	countdown n
	.if	\n == 0
	.exitm
	.endif
	.word	\n
	countdown "(\n-1)"
	.endm
	.macro	define name, value
	.macro	\name
	.word	\value
	.endm
	.endm

	push	r8
label:	PUSH	r9; push r10
	values	1
	values	1,,3
	values	1 2 3
	values	1 + 1, 2
	values	third=7, first=5
	rest	1, 2, 3
	load	w, here
	load	l, here
	countdown 3
	define	seven, 7
	seven
	.purgem	seven
	define	seven, 8
	seven

	.set	i, 0
	.rept	3
	.rept	2
1:	.word	i
	.endr
	.set	i, i+1
	.endr
	.rept	0
	not an instruction
	.endr
	.irp	register, r1, r2
	.irpc	n, 12
	add	#\n,\register
	.endr
	.endr

	.if	0
	.if	1
	.word	1
	.else
	.word	2
	.endif
	.elseif	i == 3
	.word	3
	.elseif	1
	.word	4
	.else
	.word	5
	.endif
	.ifdef	label; .word 6; .endif
	.ifndef	nowhere; .word 7; .endif
	.ifc	a,a; .word 8; .endif
	.ifnc	a , b; .word 9; .endif
	.ifeqs	"a","a"; .word 10; .endif
	.ifb; .word 11; .endif
	.ifnb	x; .word 12; .endif
	.ifeq	0; .word 13; .endif
	.ifgt	0; .word 14; .endif
	.ifle	0; .word 15; .endif
	.if	. - label > 4; .word 16; .endif
	.end
	not an instruction
