! <ctype.h>, on a table in the form that newlib's macros read: one byte for each character from -1 on.

	.include "prelude.s"

	.set	UPPER,1
	.set	LOWER,2
	.set	DIGIT,4
	.set	SPACE,8
	.set	PUNCTUATION,16
	.set	CONTROL,32
	.set	HEXADECIMAL,64
	.set	BLANK,128

	.section .rodata._ctype_,"a",@progbits
	with_symbol variable_label,_ctype_
	.byte	0
.Lclasses:
	.fill	9,1,CONTROL
	.fill	5,1,CONTROL|SPACE	! From the tab to the carriage return.
	.fill	18,1,CONTROL
	.byte	SPACE|BLANK
	.fill	15,1,PUNCTUATION
	.fill	10,1,DIGIT
	.fill	7,1,PUNCTUATION
	.fill	6,1,UPPER|HEXADECIMAL
	.fill	20,1,UPPER
	.fill	6,1,PUNCTUATION
	.fill	6,1,LOWER|HEXADECIMAL
	.fill	20,1,LOWER
	.fill	4,1,PUNCTUATION
	.byte	CONTROL
	.fill	128,1,0

	.macro	class name,mask
	function \name
	mov.l	1f,r0
	mov.b	@(r0,r4),r0
	rts
	and	#\mask,r0
1:	.long	.Lclasses
	.endm

	class	isupper,UPPER
	class	islower,LOWER
	class	isalpha,UPPER|LOWER
	class	isdigit,DIGIT
	class	isalnum,UPPER|LOWER|DIGIT
	class	isxdigit,HEXADECIMAL|DIGIT
	class	isspace,SPACE
	class	ispunct,PUNCTUATION
	class	iscntrl,CONTROL
	class	isgraph,UPPER|LOWER|DIGIT|PUNCTUATION
	class	isprint,UPPER|LOWER|DIGIT|PUNCTUATION|BLANK

! Adds `step` to the 26 letters from `first` on.
	.macro	change_case name,first,step
	function \name
	mov	r4,r0
	add	#-\first,r4
	mov	#26,r1
	cmp/hs	r1,r4
	bt	1f
	add	#\step,r0
1:	rts
	nop
	.endm

	change_case toupper,97,-32
	change_case tolower,65,32
