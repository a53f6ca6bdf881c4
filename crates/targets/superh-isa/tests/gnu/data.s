! Data, strings, fills and padding.
	.data
	.byte	1, -1, 255
	.uaword	0x1234
	.ualong	0x12345678
	.uaquad	0x123456789abcdef0
	.2byte	1
	.4byte	2
	.8byte	-3
	.balign	8
	.quad	1
	.int	2
	.short	3
	.hword	4
	.word	5
	.byte
	.ascii	"a\tb\n\\\"", "\0\101\1011\x41\b\f\r"
	.asciz	"one", "two"
	.string	"joined " "strings"
	.space	3
	.skip	2, 0xaa
	.zero	1
	.fill	2, 2, 0x1234
	.fill	1, 3, 0x123456
	.fill	1, 8, 0x1122334455
	.fill	2
	.align	2
	.float	1.5, -0.1, 0f2.5e3
	.double	3.141592653589793, 1e-310
	.uleb128 0, 127, 128, 624485, far-near
	.sleb128 0, 63, 64, -64, -65, near-far
near:	.space	130
far:	.balign	4, 0xee
	.byte	1
	.p2align 4,, 2
	.balign	2
	.balignw 16, 0x1234
	.byte	1, 2, 3, 4
	.p2alignl 4, 0x89abcdef
	.org	.+3, 0x55
	. = . + 1
	.space	512-(.-near), 1
	.org	0x300

	.text
	.byte	1
	.align	3
	nop
	.align	2, 0
	nop
	.p2alignw 4, 0x0008
	rts
