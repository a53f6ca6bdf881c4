! The `printf` family. The simulator does the work at `trapa #35`, and takes the arguments from where
! the caller has put them. R0 says which function it is, and R1 how arguments are passed.

	.include "prelude.s"

	.set	STANDARD_OUTPUT,0
	.set	STREAM,1
	.set	BUFFER,2
	.set	BOUNDED_BUFFER,3
	.set	WITH_LIST,4

	.macro	formatter name,kind
	function \name
	mov	#\kind,r0
	mov	#FPU + 4 * RENESAS,r1
	trapa	#35
	rts
	nop
	.endm

	formatter printf,STANDARD_OUTPUT
	formatter fprintf,STREAM
	formatter sprintf,BUFFER
	formatter snprintf,BOUNDED_BUFFER
	formatter vprintf,STANDARD_OUTPUT+WITH_LIST
	formatter vfprintf,STREAM+WITH_LIST
	formatter vsprintf,BUFFER+WITH_LIST
	formatter vsnprintf,BOUNDED_BUFFER+WITH_LIST
