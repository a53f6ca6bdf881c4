! The line table and both frame tables.
	.cfi_sections .eh_frame, .debug_frame
	.file	1 "main.c"
	.file	2 "include/header.h"
	.file	3 "main.c"
first:	.cfi_startproc
	.cfi_personality 0, personality
	.cfi_lsda 0x1b, .Lhandlers
	.loc	1 10 3
	.loc	1 11 prologue_end
	mov.l	r14,@-r15
	.cfi_adjust_cfa_offset 4
	.cfi_rel_offset r14, 0
	.loc	2 500 7 is_stmt 0 discriminator 3
	.align	3			! the row waits for its instruction
	sts.l	pr,@-r15
	.cfi_def_cfa_offset 8
	.cfi_offset pr, -8
	.cfi_remember_state
	.loc	3 2 1 basic_block
	mov	r15,r14
	.cfi_def_cfa_register 14
	.cfi_register 17, 1
	.space	600
	.cfi_restore_state
	.cfi_adjust_cfa_offset -4
	.cfi_restore 17
	.cfi_undefined 3
	.cfi_same_value 4
	.cfi_val_offset 5, -12
	.cfi_escape 0x2e, 8, 0x0f, 2, 0x7f, 4
	.loc	1 12 0 is_stmt 1 epilogue_begin view .Lview0
	.loc	1 13 0 view .Lview1
	rts
	.cfi_def_cfa 15, 0
	nop
	.cfi_endproc

	.section .text.second, "ax"
second:	.cfi_startproc simple
	.cfi_signal_frame
	.cfi_return_column 16
	.loc	1 20
	nop
	.cfi_def_cfa 15, 16
	nop
	.cfi_endproc

	.section .rodata
.Lhandlers:
	.uleb128 .Lview0, .Lview1

! Without a unit of its own here, GNU as would make one up.
	.section .debug_info
	.byte	0
