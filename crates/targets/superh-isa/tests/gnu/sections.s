! Sections, their attributes by name, subsections and the section stack.
	.text	2
	.byte	3, 3
	.text	1
	.byte	2, 2
	.subsection 0
	.byte	1, 1
	.section .rodata.table
	.byte	4
	.pushsection .data.pushed
	.byte	5
	.section .noflags
	.byte	6
	.previous
	.byte	7
	.popsection
	.byte	8
	.section "with space", "aw", %progbits
	.byte	9
	.section .init
	nop
	.section .init_array.00100
	.long	0
	.section .tdata
	.long	1
	.section .bss.big
	.space	0x100000
	.long	0
	.section .rodata.cst8, "aM", @progbits, 8
	.long	1
	.section .text.inline, "axG", @progbits, inline, comdat
	.weak	inline
inline:	.long	outside
	.section .kept, "aR"
	.section .note.GNU-stack, "", @progbits
	.section .rodata.table
	.byte	10
	.ident	"one"
	.ident	"two"
