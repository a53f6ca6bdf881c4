@ Spellings that the printer does not use.
	.syntax unified
	.arch armv7-a
	.eabi_attribute Tag_CPU_name, "7-A"
	.fpu neon-vfpv4
	.arm
count	.req r5
start:	ADD	R0, #1
	add	r0, r1
	add	r0, r1, lsl #2
	orr	r0, r1, lsl r2
	add	r0, r1, #-4
	and	r0, r1, #~0xff000000
	mov	r0, #-1
	mov	r0, #0x1234
	cmp	count, #-2
	mov	r0, r1, lsr #32
	movs	r0, r1, ror r2
	mov	r0, r1, rrx
	lsl	r0, #3
	lsl	r0, r1
	neg	a1, v1
	add	ip, fp, #1, #30
	it	eq
	addeq	sl, sb, 4
	ldr	r0, [r1, #-0]
	ldr	r0, [r1, +r2, asl #1]
	ldr	r0, [r1, #later - 4]
	ldrd	r0, [r2, #8]
	ldr	r0, =0xff00
	ldr	r0, =0xffffff00
	ldr	r1, =0x12345678
	ldrne	r2, =0x12345678
	ldr	r3, =elsewhere + 4
	ldrh	r0, 1f
	vldr	d0, 1f
	adr	r0, start
	adr	r0, 1f
	push	{r4}
	pop	{pc}
	push	{r4-r7, lr}
	stmfd	sp!, {r0, r1}
	ldmia	r0, {r1, r2}
	swi	0
	dmb
	dsb	#11
	mrs	r0, cpsr
	msr	cpsr_c, r0
	mcr	p15, 0, r0, cr7, c10
	vpush	{d8-d11}
	vpop	{q4, q5}
	vldm	r0!, {s1-s3}
	vmov	s0, s1
	vmov	q0, q1
	vmov.f32 s0, #-1.5
	vmov.f64 d0, #1.25e+01
	vmov	r0, d1[1]
	vcmp.f32 s0, #0.0
	vadd.u16 q0, q1
	vand.i32 d0, d1, d2
	vshr.s8	d0, #3
	vshll.u8 q0, d1, #8
	vclt.s8	d0, d1, d2
	vzip.32	d0, d1
	vld1.f32 {q1}, [r0, :128]!
	vld1.u8	{d0-d3}, [r0 :64], r2
	vtbl.8	d0, {q1}, d4
	.inst	0xe1a00000, 0xe7f000f0
	bl	s1
	.ltorg
1:	.word	1, 2
	.byte	3
	.balign	4, 1
	bx	lr
	.p2align 4
	ldr	r0, =start
	later = 12
