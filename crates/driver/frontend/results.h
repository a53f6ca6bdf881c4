// Decides whether GCC returns an aggregate in registers, and marks the IR with the answer.
//
// The IR cannot tell by itself: it keeps only one member of a union, and it spells padding like
// an array. So each `sret` parameter, in definitions, declarations and calls, gains
// "tombolo-return"="registers" or "memory" before the optimiser runs.

#pragma once

#include "target.h"

#include "clang/AST/ASTContext.h"
#include "clang/CodeGen/CodeGenABITypes.h"
#include "clang/CodeGen/CodeGenAction.h"
#include "clang/CodeGen/ModuleBuilder.h"
#include "clang/Frontend/CompilerInstance.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Passes/PassBuilder.h"

namespace tombolo {
using namespace clang;

// How GCC holds a value: as if it were one scalar, or as a block of memory.
struct Shape {
  enum Kind {
    Integer,
    // A floating or complex number, or a wrapper around just one.
    OtherScalar,
    // A block for want of alignment alone. What contains it can still be a scalar.
    Misaligned,
    // A block that makes a block of whatever contains it.
    Block,
  } kind;
  // The alignment in bytes that the scalar needs.
  int64_t alignment = 1;

  bool isScalar() const { return kind == Integer || kind == OtherScalar; }
};

class Shapes {
  const ASTContext &context;

  int64_t sizeOf(QualType type) const { return context.getTypeSizeInChars(type).getQuantity(); }

  static Shape integer(int64_t size) {
    bool exists = size == 1 || size == 2 || size == 4 || size == 8;
    return {exists ? Shape::Integer : Shape::Block, std::min<int64_t>(size, 4)};
  }

  Shape ifAligned(Shape shape, QualType type) const {
    bool aligned = context.getTypeAlignInChars(type).getQuantity() >= shape.alignment;
    return shape.isScalar() && !aligned ? Shape{Shape::Misaligned} : shape;
  }

  Shape ofArray(QualType type, QualType elementType) const {
    Shape element = of(elementType);
    if (element.kind == Shape::Block)
      return element;
    if (sizeOf(type) != sizeOf(elementType))
      return ifAligned(integer(sizeOf(type)), type);
    return element.isScalar() ? ifAligned(element, type) : Shape{Shape::Block};
  }

  Shape ofRecord(const RecordDecl &record) const {
    QualType type = context.getRecordType(&record);
    Shape shape = integer(sizeOf(type));
    for (const FieldDecl *field : record.fields()) {
      QualType fieldType = field->getType();
      if (fieldType->isIncompleteArrayType())
        return {Shape::Block};
      if (field->isBitField() || sizeOf(fieldType) == 0)
        continue;
      Shape member = of(fieldType);
      if (member.kind == Shape::Block)
        return member;
      if (!record.isUnion() && member.isScalar() && sizeOf(fieldType) == sizeOf(type))
        shape = member;
    }
    return ifAligned(shape, type);
  }

public:
  explicit Shapes(const ASTContext &context) : context(context) {}

  Shape of(QualType type) const {
    type = type.getAtomicUnqualifiedType();
    if (const RecordDecl *record = type->getAsRecordDecl())
      return ofRecord(*record);
    if (const ArrayType *array = context.getAsArrayType(type))
      return ofArray(type, array->getElementType());
    if (const auto *complex = type->getAs<ComplexType>())
      return {Shape::OtherScalar, integer(sizeOf(complex->getElementType())).alignment};
    return type->isRealFloatingType() ? Shape{Shape::OtherScalar, 4} : integer(sizeOf(type));
  }
};

struct MarkResults : llvm::PassInfoMixin<MarkResults> {
  // The largest scalar is a complex double.
  static constexpr int64_t LargestScalar = 16;

  const ASTContext &context;
  CodeGen::CodeGenModule &generator;
  Traits traits;

  MarkResults(const ASTContext &context, CodeGen::CodeGenModule &generator, Traits traits)
      : context(context), generator(generator), traits(traits) {}

  // The IR types of the structs and unions that come back in registers.
  llvm::DenseSet<llvm::Type *> recordsInRegisters() const {
    llvm::DenseSet<llvm::Type *> found;
    // A copy, because the questions below may add types.
    for (const Type *type : llvm::to_vector(context.getTypes())) {
      if (!isa<RecordType>(type) || type->isIncompleteType())
        continue;
      bool renesasStruct = traits.renesas && !type->isUnionType();
      if (renesasStruct || context.getTypeSizeInChars(type).getQuantity() > LargestScalar)
        continue;
      if (Shapes(context).of(QualType(type, 0)).isScalar())
        found.insert(CodeGen::convertTypeForMemory(generator, QualType(type, 0)));
    }
    return found;
  }

  llvm::PreservedAnalyses run(llvm::Module &module, llvm::ModuleAnalysisManager &) {
    llvm::DenseSet<llvm::Type *> records = recordsInRegisters();
    auto mark = [&](auto &functionOrCall) {
      llvm::Type *result = functionOrCall.getAttributes().getParamStructRetType(0);
      auto *aggregate = dyn_cast_or_null<llvm::StructType>(result);
      if (!aggregate)
        return;
      // Only a complex number has a type without a name.
      bool inRegisters = aggregate->isLiteral() || records.contains(aggregate);
      functionOrCall.addParamAttr(0, llvm::Attribute::get(module.getContext(), "tombolo-return",
                                                          inRegisters ? "registers" : "memory"));
    };
    for (llvm::Function &function : module) {
      mark(function);
      for (llvm::Instruction &instruction : llvm::instructions(function))
        if (auto *call = dyn_cast<llvm::CallBase>(&instruction))
          mark(*call);
    }
    return llvm::PreservedAnalyses::all();
  }
};

// Puts the marking first in the optimiser's pipeline, which runs at every level.
inline void markResults(CompilerInstance &compiler, CodeGenAction &action, Traits traits) {
  CodeGenOptions &options = compiler.getCodeGenOpts();
  options.ClearASTBeforeBackend = false;
  options.PassBuilderCallbacks.push_back([&compiler, &action, traits](llvm::PassBuilder &builder) {
    MarkResults pass(compiler.getASTContext(), action.getCodeGenerator()->CGM(), traits);
    builder.registerPipelineStartEPCallback(
        [pass](llvm::ModulePassManager &passes, llvm::OptimizationLevel) {
          passes.addPass(MarkResults(pass));
        });
  });
}

} // namespace tombolo
