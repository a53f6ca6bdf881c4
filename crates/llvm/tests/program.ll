; Each @check_ function returns true. Together they use nearly all the syntax that is read.
source_filename = "program.c"
target datalayout = "E-m:o-p:32:32-i64:32-f64:32-a:0:32-n32-S32"
target triple = "sh-unknown-none-elf"

%outer = type { i8, %inner, [2 x i64] }
%inner = type <{ i8, i32 }>
$once = comdat any

@record = internal global %outer { i8 1, %inner <{ i8 2, i32 -3 }>, [2 x i64] [i64 4, i64 81985529216486895] }, align 4
@text = private unnamed_addr constant [4 x i8] c"a\22\\\00", align 1
@odd = global { i24, i1, i128, float } { i24 66051, i1 true, i128 18446744073709551617, float 0x7FF4000000000000 }
@pointers = global [2 x ptr] [ptr getelementptr inbounds (%outer, ptr @record, i32 0, i32 2, i32 1), ptr @absent]
@wide = global i64 ptrtoint (ptr @text to i64)
@gap = global i16 trunc (i32 sub (i32 ptrtoint (ptr blockaddress(@check_computed_goto, %two) to i32), i32 ptrtoint (ptr blockaddress(@check_computed_goto, %one) to i32)) to i16)
@absent = extern_weak global i8
@other_name = alias i8, getelementptr (i8, ptr @text, i32 1)
@0 = common global i32 0, align 4

define i1 @check_data() {
  %field = load i32, ptr getelementptr (%outer, ptr @record, i32 0, i32 1, i32 1), align 1
  %a = icmp eq i32 %field, -3
  %pointer = load ptr, ptr @pointers
  %high = load i32, ptr %pointer
  %b = icmp eq i32 %high, 19088743
  %quote = load i8, ptr @other_name
  %c = icmp eq i8 %quote, 34
  %all = load { i24, i1, i128, i32 }, ptr @odd
  %number = extractvalue { i24, i1, i128, i32 } %all, 2
  %d = icmp eq i128 %number, 18446744073709551617
  %nan = extractvalue { i24, i1, i128, i32 } %all, 3
  %e = icmp eq i32 %nan, 2141192192
  %first = load i8, ptr @odd
  %f = icmp eq i8 %first, 1
  %address = load i64, ptr @wide
  %g = icmp eq i64 %address, ptrtoint (ptr @text to i64)
  %h = icmp eq ptr @absent, null
  %result = call i1 (i32, ...) @all(i32 8, i1 %a, i1 %b, i1 %c, i1 %d, i1 %e, i1 %f, i1 %g, i1 %h)
  ret i1 %result
}

define linkonce_odr zeroext i1 @all(i32 %count, ...) #0 comdat($once) align 4 {
entry:
  %list = alloca ptr, align 4
  call void @llvm.va_start.p0(ptr %list)
  br label %loop
exit:
  call void @llvm.va_end.p0(ptr %list)
  ret i1 %still
loop:
  %left = phi i32 [ %count, %entry ], [ %fewer, %loop ]
  %holds = phi i1 [ true, %entry ], [ %still, %loop ]
  %flag = va_arg ptr %list, i1
  %still = and i1 %holds, %flag
  %fewer = add nsw i32 %left, -1
  %done = icmp eq i32 %fewer, 0
  br i1 %done, label %exit, label %loop, !prof !0, !llvm.loop !1
}

define internal fastcc { i32, [2 x i8] } @swap({ i32, [2 x i8] } %0, i1) {
  %3 = extractvalue { i32, [2 x i8] } %0, 1, 0
  insertvalue { i32, [2 x i8] } %0, i8 %3, 1, 1
  %5 = select i1 %1, { i32, [2 x i8] } %4, { i32, [2 x i8] } zeroinitializer
  ret { i32, [2 x i8] } %5
}

define i1 @check_aggregates() {
  br label %early
late:
  %byte = extractvalue [2 x i8] %bytes, 1
  %result = icmp eq i8 %byte, 120
  ret i1 %result
early:
  %given = phi { i32, [2 x i8] } [ { i32 ptrtoint (ptr @0 to i32), [2 x i8] c"xy" }, %0 ]
  %swapped = tail call fastcc { i32, [2 x i8] } @swap({ i32, [2 x i8] } %given, i1 true) #0
  %bytes = extractvalue { i32, [2 x i8] } %swapped, 1
  br label %late
}

define i1 @check_addresses() {
  %array = alloca [3 x %outer]
  %one = freeze i8 1
  %before = freeze i64 -1
  %last = getelementptr inbounds %outer, ptr %array, i32 2
  %place = getelementptr inbounds %outer, ptr %last, i64 %before, i32 2, i8 %one
  %expected = getelementptr i8, ptr %array, i32 40
  %result = icmp eq ptr %place, %expected
  ret i1 %result
}

define i1 @check_unfolded_constant() {
  %number = ptrtoint ptr @text to i32
  %expected = getelementptr [2 x i16], ptr @record, i32 %number, i32 1
  %result = icmp eq ptr %expected, getelementptr ([2 x i16], ptr @record, i32 ptrtoint (ptr @text to i32), i32 1)
  ret i1 %result
}

define i1 @check_switch() {
entry:
  switch i64 4294967296, label %join [
    i64 0, label %join
    i64 4294967296, label %right
  ]
right:
  br label %join
trap:
  call void @llvm.trap()
  br label %join
join:
  %result = phi i1 [ false, %entry ], [ true, %right ], [ false, %entry ], [ undef, %trap ]
  ret i1 %result
}

define i1 @check_computed_goto() {
entry:
  %distance = load i16, ptr @gap
  %to = getelementptr i8, ptr blockaddress(@check_computed_goto, %one), i16 %distance
  indirectbr ptr %to, [label %one, label %two, label %one]
one:
  ret i1 false
two:
  ret i1 true
}

; %true dominates %last only so long as the two jumps stay apart.
define i1 @check_two_computed_gotos() {
entry:
  indirectbr ptr blockaddress(@check_two_computed_gotos, %middle), [label %wrong, label %middle]
middle:
  %true = icmp eq i8 1, 1
  indirectbr ptr blockaddress(@check_two_computed_gotos, %last), [label %wrong, label %last]
wrong:
  %false = phi i1 [ false, %entry ], [ false, %middle ]
  ret i1 %false
last:
  ret i1 %true
}

define i1 @check_barriers() {
entry:
  %place = alloca i32
  call void asm sideeffect "", "~{memory}"()
  %pair = call { i32, ptr } asm "", "=r,=&r,i,1,0"(i32 9, ptr %place, i32 7)
  %seven = extractvalue { i32, ptr } %pair, 0
  %same = extractvalue { i32, ptr } %pair, 1
  call void asm sideeffect " ", "=*imr,0,*m"(ptr elementtype(i32) %same, i32 %seven, ptr elementtype(i32) @0)
  callbr void asm sideeffect "", "!i"() to label %next [label %never]
next:
  %stored = load i32, ptr %place
  %result = icmp eq i32 %stored, 7
  ret i1 %result
never:
  %false = phi i1 [ false, %entry ]
  ret i1 %false
}

define i1 @check_freeze() {
  %poison = add nsw i32 2147483647, 1
  %some = freeze i32 %poison
  %result = icmp eq i32 %some, %some
  ret i1 %result
}

define i1 @check_atomics() {
entry:
  %place = alloca i32
  store atomic i32 5, ptr %place release, align 4
  %five = atomicrmw volatile add ptr %place, i32 2 seq_cst, align 4
  %seven = atomicrmw umax ptr %place, i32 9 monotonic, align 4
  fence syncscope("singlethread") seq_cst
  %pair = cmpxchg weak ptr %place, i32 9, i32 1065353216 release acquire, align 4
  %a = extractvalue { i32, i1 } %pair, 1
  %one = atomicrmw fadd ptr %place, float 1.500000e+00 acq_rel
  br label %exit
exit:
  %old = phi i32 [ %seven, %entry ]
  %b = icmp eq i32 %old, 7
  %sum = load atomic float, ptr %place unordered, align 4
  %c = fcmp fast oeq float %sum, 2.500000e+00
  %result = call i1 (i32, ...) @all(i32 3, i1 %a, i1 %b, i1 %c)
  ret i1 %result
}

define i32 @second_word(i32 %unused, ...) {
  %list = alloca ptr
  %dummy = alloca %outer
  call void @llvm.va_start.p0(ptr %list)
  %copy = call ptr (ptr, ...) @__sh_va_arg(ptr noundef %list, ptr noundef byval(%outer) align 4 %dummy)
  %place = getelementptr i8, ptr %copy, i32 12
  %word = load i32, ptr %place
  ret i32 %word
}

define i1 @check_unnamed_aggregate() {
  %word = call i32 (i32, ...) @second_word(i32 0, ptr byval(%outer) align 4 @record)
  %result = icmp eq i32 %word, 4
  ret i1 %result
}

define i1 @check_dynamic_stack() {
  %saved = call ptr @llvm.stacksave.p0()
  %count = add i8 100, 100
  %array = alloca i16, i8 %count, align 8
  call void @llvm.memset.p0.i64(ptr align 8 %array, i8 1, i64 400, i1 false)
    #dbg_value(ptr %array, !1, !DIExpression(DW_OP_deref), !1)
  call void @llvm.assume(i1 true) [ "align"(ptr %array, i32 8) ]
  %last = getelementptr i16, ptr %array, i32 199
  %ones = load i16, ptr %last, align 2, !range !{i16 0, i16 300}
  call void @llvm.stackrestore.p0(ptr %saved)
  %result = icmp eq i16 %ones, 257
  ret i1 %result
}

declare void @llvm.va_start.p0(ptr)
declare void @llvm.va_end.p0(ptr)
declare void @llvm.trap() cold noreturn
declare ptr @__sh_va_arg(ptr, ...)
declare ptr @llvm.stacksave.p0()
declare void @llvm.stackrestore.p0(ptr)
declare void @llvm.memset.p0.i64(ptr nocapture writeonly, i8, i64, i1 immarg)
declare void @llvm.assume(i1 noundef)

attributes #0 = { nounwind optsize memory(argmem: read) "frame-pointer"="none" }

!0 = !{!"branch_weights", !"expected", i32 1, i32 -294967296}
!1 = distinct !{!1}

@lanes = global { <3 x i16>, <2 x ptr>, <4 x i3> } { <3 x i16> <i16 1, i16 poison, i16 3>, <2 x ptr> splat (ptr @text), <4 x i3> <i3 1, i3 2, i3 3, i3 -1> }

define i1 @check_vector_data() {
  %third = load i16, ptr getelementptr (i8, ptr @lanes, i32 4)
  %a = icmp eq i16 %third, 3
  %pointers = load <2 x ptr>, ptr getelementptr (i8, ptr @lanes, i32 8)
  %same = icmp eq <2 x ptr> %pointers, <ptr @text, ptr null>
  %mask = bitcast <2 x i1> %same to i2
  %b = icmp eq i2 %mask, -2
  %odd = load <4 x i3>, ptr getelementptr (i8, ptr @lanes, i32 16)
  %equal = icmp eq <4 x i3> %odd, <i3 1, i3 2, i3 3, i3 -1>
  %c = call i1 @llvm.vector.reduce.and.v4i1(<4 x i1> %equal)
  %last = extractelement <2 x i32> bitcast (i64 5 to <2 x i32>), i8 0
  %d = icmp eq i32 %last, 0
  %result = call i1 (i32, ...) @all(i32 4, i1 %a, i1 %b, i1 %c, i1 %d)
  ret i1 %result
}

define i1 @check_vector_operations() {
  %one = insertelement <2 x float> zeroinitializer, float 300.0, i32 1
  %three = shufflevector <2 x float> %one, <2 x float> splat (float -2.5), <3 x i32> <i32 1, i32 3, i32 0>
  %bytes = call <3 x i8> @llvm.fptosi.sat.v3i8.v3f32(<3 x float> %three)
  %sum = call i8 @llvm.vector.reduce.add.v3i8(<3 x i8> %bytes)
  %a = icmp eq i8 %sum, 125
  %negative = fcmp olt <3 x float> %three, zeroinitializer
  %chosen = select <3 x i1> %negative, <3 x float> splat (float 1.0), <3 x float> %three
  %total = call float @llvm.vector.reduce.fadd.v3f32(float 0.5, <3 x float> %chosen)
  %b = fcmp oeq float %total, 301.5
  %least = call float @llvm.vector.reduce.fminimum.v3f32(<3 x float> %three)
  %c = fcmp oeq float %least, -2.5
  %places = getelementptr %outer, ptr @record, i32 0, <2 x i32> splat (i32 2), <2 x i8> <i8 1, i8 0>
  %halves = getelementptr i32, <2 x ptr> %places, i32 1
  %place = extractelement <2 x ptr> %halves, i32 1
  %four = load i32, ptr %place
  %d = icmp eq i32 %four, 4
  %result = call i1 (i32, ...) @all(i32 4, i1 %a, i1 %b, i1 %c, i1 %d)
  ret i1 %result
}

declare i1 @llvm.vector.reduce.and.v4i1(<4 x i1>)
declare i8 @llvm.vector.reduce.add.v3i8(<3 x i8>)
declare float @llvm.vector.reduce.fadd.v3f32(float, <3 x float>)
declare float @llvm.vector.reduce.fminimum.v3f32(<3 x float>)
declare <3 x i8> @llvm.fptosi.sat.v3i8.v3f32(<3 x float>)
