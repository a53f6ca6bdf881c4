@ Each relocation, with its addend in its field.
	.arch armv7-a
	.eabi_attribute Tag_CPU_name, "7-A"
	.fpu vfpv3-d16
	.globl	public
	.type	public, %function
public:	b	public
	b	private
	bl	private
	blne	elsewhere
	bl	elsewhere(PLT)
	blx	elsewhere
	beq	elsewhere + 8
	movw	r0, #:lower16:datum + 0x1234
	movt	r0, #:upper16:datum - 4
	movw	r0, :lower16:(elsewhere - (private + 8))
	movt	r0, :upper16:(elsewhere - (private + 8))
	movw	r0, #:lower16:(end - public)
	movt	r0, #:upper16:0x12345678
private:
	add	r0, pc, r0
	.long	datum + 4, elsewhere - .
	.long	_GLOBAL_OFFSET_TABLE_ - (private + 8)
	.long	datum(GOT), datum(GOTOFF)
1:	.long	elsewhere(GOT_PREL) - ((private + 8) - 1b)
	.long	own(TLSGD) + (. - private - 8), own(TLSLDM), own(TLSLDO), own(GOTTPOFF), own(TPOFF)
	.long	public(target1), elsewhere(target2), elsewhere(prel31)
	.short	elsewhere
	.byte	elsewhere, 0
end:
	.data
	.long	0
datum:	.long	private
	.section .tbss, "awT", %nobits
own:	.zero	4
