// Writes into the IR, before the optimiser runs, what the back end must know and LLVM has no
// words for. docs/llvm.md lists the marks.

#pragma once

#include "attributes.h"
#include "shapes.h"
#include "target.h"

#include "clang/AST/GlobalDecl.h"
#include "clang/CodeGen/CodeGenABITypes.h"
#include "clang/CodeGen/CodeGenAction.h"
#include "clang/CodeGen/ModuleBuilder.h"
#include "clang/Frontend/CompilerInstance.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

namespace tombolo {
using namespace clang;

// Marks each aggregate parameter and result, in definitions, declarations and calls.
class SignatureMarks {
  // The largest scalar is a complex double.
  static constexpr int64_t LargestScalar = 16;
  // A number that LLVM gives no meaning, so that it keeps such calls apart from all others.
  static constexpr llvm::CallingConv::ID RenesasConvention = 1000;

  struct Aggregate {
    Shape shape = {Shape::Block};
    bool isStruct = false;
  };

  llvm::DenseMap<llvm::Type *, Aggregate> records;
  Traits traits;

  Aggregate describe(llvm::StructType *type) const {
    if (!type->isLiteral())
      return records.lookup(type);
    // Only a complex number has a type without a name.
    llvm::Type *part = type->getElementType(0);
    StringRef floating = part->isDoubleTy() ? "complex-double" : "none";
    return {{Shape::OtherScalar, 4, part->isFloatTy() ? "complex-float" : floating}};
  }

public:
  SignatureMarks(const ASTContext &context, CodeGen::CodeGenModule &generator, Traits traits)
      : traits(traits) {
    // A copy, because the questions below may add types.
    for (const Type *type : llvm::to_vector(context.getTypes())) {
      if (!isa<RecordType>(type) || type->isIncompleteType() ||
          context.getTypeSizeInChars(type).getQuantity() > LargestScalar)
        continue;
      QualType record(type, 0);
      records[CodeGen::convertTypeForMemory(generator, record)] = {Shapes(context).of(record),
                                                                   !type->isUnionType()};
    }
  }

  template <class FunctionOrCall> void mark(FunctionOrCall &site) const {
    if (site.getCallingConv() == llvm::CallingConv::Win64)
      site.setCallingConv(RenesasConvention);
    bool renesas = traits.renesas || site.getCallingConv() == RenesasConvention;

    for (unsigned index = 0; index < site.arg_size(); index++) {
      llvm::Type *result = site.getAttributes().getParamStructRetType(index);
      llvm::Type *type = result ? result : site.getAttributes().getParamByValType(index);
      if (!isa_and_nonnull<llvm::StructType>(type))
        continue;
      auto add = [&](StringRef key, StringRef value) {
        site.addParamAttr(index, llvm::Attribute::get(type->getContext(), key, value));
      };
      Aggregate aggregate = describe(cast<llvm::StructType>(type));
      // Renesas's convention never takes a struct for the scalar in it.
      Shape shape = renesas && aggregate.isStruct ? Shape{Shape::Block} : aggregate.shape;
      add("tombolo-scalar", shape.floating);
      if (result)
        add("tombolo-return", shape.isScalar() ? "registers" : "memory");
    }
  }
};

// Turns the attributes of interrupt handlers into the IR's.
inline void markHandlers(llvm::Module &module, CodeGenerator &generator,
                         DiagnosticsEngine &diagnostics) {
  auto definition = [&](const HandlerAttribute &attribute) -> llvm::Function * {
    const FunctionDecl *source = attribute.function->getDefinition();
    llvm::Function *function = source ? module.getFunction(generator.GetMangledName(source)) : nullptr;
    return function && !function->isDeclaration() ? function : nullptr;
  };
  for (const HandlerAttribute &attribute : handlerAttributes) {
    llvm::Function *function = definition(attribute);
    if (function && StringRef(attribute.name).ends_with("_handler")) {
      function->addFnAttr("interrupt_handler");
      function->removeFnAttr(llvm::Attribute::AlwaysInline);
      function->addFnAttr(llvm::Attribute::NoInline);
    }
  }
  for (const HandlerAttribute &attribute : handlerAttributes) {
    llvm::Function *function = definition(attribute);
    if (!function)
      continue;
    if (!function->hasFnAttribute("interrupt_handler")) {
      const char warning[] = "the '%0' attribute applies only to an interrupt handler";
      diagnostics.Report(attribute.place,
                         diagnostics.getCustomDiagID(DiagnosticsEngine::Warning, warning))
          << attribute.name;
      continue;
    }
    function->addFnAttr(attribute.name, attribute.value);
    if (attribute.name == "sp_switch") {
      // The optimiser does not see this use of the variable.
      llvm::Type *pointer = llvm::PointerType::getUnqual(module.getContext());
      auto *variable = cast<llvm::GlobalValue>(module.getOrInsertGlobal(attribute.value, pointer));
      llvm::appendToCompilerUsed(module, variable);
    }
  }
}

inline void mark(CompilerInstance &compiler, CodeGenerator &generator, Traits traits) {
  llvm::Module &module = *generator.GetModule();
  SignatureMarks signatures(compiler.getASTContext(), generator.CGM(), traits);
  for (llvm::Function &function : module) {
    signatures.mark(function);
    for (llvm::Instruction &instruction : llvm::instructions(function))
      if (auto *call = dyn_cast<llvm::CallBase>(&instruction))
        signatures.mark(*call);
  }
  markHandlers(module, generator, compiler.getDiagnostics());
}

// Marks the module while the optimiser is being set up. That happens even if no pass is to run.
inline void addMarks(CompilerInstance &compiler, CodeGenAction &action, Traits traits) {
  CodeGenOptions &options = compiler.getCodeGenOpts();
  options.ClearASTBeforeBackend = false;
  options.PassBuilderCallbacks.push_back([&compiler, &action, traits](llvm::PassBuilder &) {
    mark(compiler, *action.getCodeGenerator(), traits);
  });
}

} // namespace tombolo
