# The entry point and the system calls of the small C library, for RISC-V Linux.
	.globl _start, exit, write
_start:	lw a0, 0(sp)
	addi a1, sp, 4
	call main
exit:	li a7, 94
	ecall
write:	li a7, 64
	ecall
	ret
