! Symbols' attributes, and which relocation each kind of reference gets.
	.file	"symbols.c"
	.global	exported, hidden, declared
	.weak	weak, missing
	.global	weak
	.hidden	hidden
	.protected exported
	.type	exported, @function
	.type	hidden, "object"
	.type	local %function
local:	bsr	weak
	nop
exported:
	bt	hidden
hidden:	nop
weak:	nop
	.size	exported, .-exported
	.size	hidden, 2
	.align	2
	.long	local, local+2, exported+2, weak, missing, outside-4, weak-local
	.long	outside-., elsewhere-local, outside@PCREL, local@PCREL
	.long	outside@PLT, local@PLT, outside@PLT-(local+2-.), outside@plt+(.-local)
	.long	outside@GOT, local@GOT, outside@GOTPLT, outside@GOTOFF+4, local@GOTOFF+2
	.long	_GLOBAL_OFFSET_TABLE_, _GLOBAL_OFFSET_TABLE_+(.-local)
	.long	thread@TPOFF+4, thread@DTPOFF, foreign@TLSGD, foreign@TLSLDM, foreign@GOTTPOFF
	.long	.Lstring, .Lstring+1, .Lstring-., .Lstring@GOTOFF
	.long	alias, exported_alias, alias_of_outside, reference, shared, private
	.word	outside
	.byte	outside, 0

	alias = exported+2
	.global	exported_alias, number
	.set	exported_alias, local+2
	alias_of_outside = outside+8
	.weakref reference, optional
	number = 0x1234
	.long	number
	.comm	shared, 40
	.comm	small, 3
	.comm	aligned, 3, 32
	.local	private
	.comm	private, 9, 4
	.lcomm	also_private, 12

	.bss
	.zero	3
	.section .text.other, "ax"
	nop
elsewhere:
	.section .rodata.str1.1, "aMS", @progbits, 1
	.string	"first"
.Lstring:
	.string	"second"
	.section .tbss, "awT", @nobits
thread:	.zero	8
