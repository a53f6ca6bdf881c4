; Debug metadata in the forms that clang and rustc write. It is described as program.txt.
@own = thread_local global i32 0, !dbg !10
@calls = internal global i8 0, !dbg !11

define void @outer(ptr byval([8 x i8]) %pair, i32 %length) !dbg !20 {
  %count = alloca i32
  %aligned = alloca i32, align 16
  %pointer = alloca ptr
    #dbg_declare(ptr %pair, !30, !DIExpression(), !40)
    #dbg_declare(ptr %count, !31, !DIExpression(), !40)
  store i32 %length, ptr %count, !dbg !40
  call void @llvm.dbg.declare(metadata ptr %aligned, metadata !32, metadata !DIExpression()), !dbg !41
  store i32 1, ptr %aligned, !dbg !41
    #dbg_declare(ptr %pointer, !33, !DIExpression(DW_OP_deref), !42)
  store i32 2, ptr %aligned, !dbg !42
  store i32 3, ptr %aligned, !dbg !DILocation(line: 0, scope: !20)
  store i32 4, ptr %aligned, !dbg !40
  store i32 5, ptr %aligned, !dbg !41
  ret void, !dbg !40
}

define void @inner() !dbg !21 {
  %flags = alloca i32
    #dbg_assign(i1 undef, !33, !DIExpression(), !DIAssignID(), ptr %flags, !DIExpression(), !44)
    #dbg_value(i32 1, !34, !DIExpression(), !44)
  ret void, !dbg !44
}

define void @undescribed() { ret void }
declare void @llvm.dbg.declare(metadata, metadata, metadata)

!llvm.dbg.cu = !{!0}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, producer: "test", enums: !{!52}, globals: !{!10, !11, !12})
!1 = !DIFile(filename: "program.c", directory: "/source")
!2 = !DIFile(filename: "part.h", directory: "/include")

!10 = !DIGlobalVariableExpression(var: !DIGlobalVariable(name: "own", scope: !DINamespace(name: "space", scope: null), type: !53, isLocal: false), expr: !DIExpression())
!11 = !DIGlobalVariableExpression(var: !DIGlobalVariable(name: "calls", scope: !21, type: !51, isLocal: true), expr: !DIExpression())
!12 = !DIGlobalVariableExpression(var: !DIGlobalVariable(name: "one", type: !DIBasicType(name: "float", size: 32, encoding: DW_ATE_float)), expr: !DIExpression(DW_OP_constu, 1065353216, DW_OP_stack_value))

!20 = distinct !DISubprogram(name: "outer", scope: !1, file: !1, line: 3, type: !DISubroutineType(types: !{null, !54, null}), flags: DIFlagPrototyped, spFlags: DISPFlagDefinition)
!21 = distinct !DISubprogram(name: "inner", file: !2, line: 20, type: !DISubroutineType(types: !{!50}), spFlags: DISPFlagLocalToUnit | DISPFlagDefinition | DISPFlagOptimized, retainedNodes: !{!34})
!22 = distinct !DILexicalBlock(scope: !20, file: !1, line: 5)
!23 = distinct !DILexicalBlock(scope: !22, file: !1, line: 6)

!30 = !DILocalVariable(name: "pair", arg: 1, scope: !20, type: !54)
!31 = !DILocalVariable(name: "count", scope: !20, type: !50, flags: DIFlagArtificial)
!32 = !DILocalVariable(name: "aligned", scope: !22, file: !1, line: 5, type: !55)
!33 = !DILocalVariable(name: "flags", scope: !21, type: !50)
!34 = !DILocalVariable(name: "gone", arg: 1, scope: !21, type: !50)

!40 = !DILocation(line: 4, column: 2, scope: !20)
!41 = !DILocation(line: 30, scope: !DILexicalBlockFile(scope: !23, file: !2, discriminator: 0))
!42 = !DILocation(line: 21, scope: !21, inlinedAt: !43)
!43 = distinct !DILocation(line: 7, column: 9, scope: !23)
!44 = !DILocation(line: 21, scope: !21)

!50 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!51 = !DIBasicType(name: "u8", size: 8, encoding: DW_ATE_unsigned)
!52 = !DICompositeType(tag: DW_TAG_enumeration_type, name: "sign", baseType: !50, size: 32, elements: !{!DIEnumerator(name: "MINUS", value: -1)})
!53 = !DICompositeType(tag: DW_TAG_structure_type, name: "Option", size: 8, elements: !{!56}, templateParams: !{!DITemplateTypeParameter(name: "T", type: !51)})
!54 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "list", size: 64, elements: !{!58, !59})
!55 = !DICompositeType(tag: DW_TAG_array_type, baseType: !50, elements: !{!DISubrange(count: !31), !DISubrange(count: 3), !DISubrange(count: -1)})
!56 = !DICompositeType(tag: DW_TAG_variant_part, scope: !53, elements: !{!57, !DIDerivedType(tag: DW_TAG_member, name: "Some", baseType: !51)}, discriminator: !DIDerivedType(tag: DW_TAG_member, baseType: !51))
!57 = !DIDerivedType(tag: DW_TAG_member, name: "None", scope: !56, baseType: !51, extraData: i8 -2)
!58 = !DIDerivedType(tag: DW_TAG_member, name: "bits", scope: !54, baseType: !50, size: 3, offset: 2, flags: DIFlagBitField, extraData: i64 0)
!59 = !DIDerivedType(tag: DW_TAG_member, name: "next", scope: !54, baseType: !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !54, size: 32), size: 32, offset: 32)
