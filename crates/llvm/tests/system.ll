; What only a target can run. It is read as system.tir.
module asm ".globl _start"
module asm "_start: nop"

@general = thread_local global [2 x i32] zeroinitializer
@exec = external dso_local thread_local(localexec) global i32
@stack = internal global ptr null
@text = private constant [18 x i8] c"interrupt_handler\00", section "llvm.metadata"
@llvm.global.annotations = appending global [1 x { ptr, ptr, ptr, i32, ptr }] [{ ptr, ptr, ptr, i32, ptr } { ptr @annotated, ptr @text, ptr @text, i32 1, ptr null }], section "llvm.metadata"

define ptr @threads() {
  %own = call ptr @llvm.threadlocal.address.p0(ptr @exec)
  store i32 1, ptr getelementptr (i32, ptr @general, i32 1)
  %base = call ptr @llvm.thread.pointer()
  call void @llvm.prefetch.p0(ptr %own, i32 1, i32 2, i32 1)
  ret ptr %base
}

define void @annotated() { ret void }
define void @handler() "interrupt_handler" "trap_exit"="11" #0 { ret void }
define void @bare() naked { unreachable }

define cc1000 i32 @hitachi(ptr %next, i32 %x) {
  %result = musttail call cc1000 i32 %next(ptr %next, i32 %x)
  ret i32 %result
}

define void @guarded() sspstrong {
  %characters = alloca { i32, [9 x i8] }
  %words = alloca [2 x i32]
  %word = alloca i32
  ret void
}

define i32 @assembly(i32 %x, ptr %p) {
  %pair = call { i32, i32 } asm sideeffect "a $0 ${1:R} $$% L${:uid} $(b$|c$)", "=&r,={r0},0,r@3I08,~{t},~{memory}"(i32 %x, i32 3)
  call void asm "d $0", "=*m,*m"(ptr elementtype(i32) %p, ptr elementtype(i32) %p)
  call void asm "e $0", "=*imr,0"(ptr elementtype({ i8, i8 }) %p, i16 7)
  call void asm "f $0 $1", "n|r,r|^Uv"(i32 %x, i32 %x)
  call void asm sideeffect "", "~{r8}"()
  %hidden = call ptr asm "", "=r,0"(i32 %x)
  %second = extractvalue { i32, i32 } %pair, 1
  ret i32 %second
}

define i64 @registers(ptr %p) {
  %sp = call i32 @llvm.read_register.i32(metadata !0)
  call void @llvm.write_register.i32(metadata !0, i32 %sp)
  %count = call i32 @llvm.aarch64.cls(i32 %sp)
  %old = call i64 @llvm.aarch64.ldxr.p0(ptr elementtype(i8) %p)
  ret i64 %old
}

%union.either = type { float }
declare void @takes(...)
declare void @fills(ptr sret([8 x i8]) align 1)
define void @aggregates(ptr %p) {
  call void (...) @takes(ptr byval({ [1 x double] }) %p, ptr byval(%union.either) %p)
  call void (...) @takes(ptr byval({ float }) "tombolo-scalar"="none" %p, ptr byval([8 x i8]) "tombolo-scalar"="complex-float" %p)
  call void @fills(ptr sret([8 x i8]) align 4 %p)
  ret void
}

define [2 x float] @arrays([2 x i32] %pair) {
  %result = tail call [2 x float] ([2 x i32], ...) @takes([2 x i32] %pair, i32 5)
  ret [2 x float] %result
}

define float @fused(float %a, float %b) {
  %once = fmul contract float %a, %b
  %sum = fadd fast float %b, %once
  %twice = fmul contract float %sum, %sum
  %both = fadd contract float %twice, %twice
  %strict = fmul float %both, %a
  %last = fadd contract float %strict, %a
  ret float %last
}

declare ptr @llvm.threadlocal.address.p0(ptr)
declare ptr @llvm.thread.pointer()
declare void @llvm.prefetch.p0(ptr, i32, i32, i32)
declare i32 @llvm.read_register.i32(metadata)
declare void @llvm.write_register.i32(metadata, i32)
declare i32 @llvm.aarch64.cls(i32) nounwind memory(none)
declare i64 @llvm.aarch64.ldxr.p0(ptr) nounwind

attributes #0 = { "sp_switch"="stack" "nosave_low_regs" }
!0 = !{!"r15"}
!1 = !{i32 8, !"PIC Level", i32 2}
