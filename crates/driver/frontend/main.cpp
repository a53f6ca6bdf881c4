// clang 19 as a C front end for SuperH. It writes LLVM IR or preprocessed text, and never
// generates code.
//
//     tombolo-clang [--sh-TRAIT...] CLANG-FLAGS...
//
// This is a program rather than a plugin, because a plugin starts after the predefined macros
// and built-in types are made, and not at all under -E. `tombolo cc` builds and runs it, and
// passes as flags whatever can be said with a flag.

#include "attributes.h"
#include "layout.h"
#include "marks.h"
#include "target.h"

#include "clang/CodeGen/CodeGenAction.h"
#include "clang/Driver/Compilation.h"
#include "clang/Driver/Driver.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/FrontendTool/Utils.h"
#include "llvm/Support/CommandLine.h"

using namespace clang;
using namespace tombolo;

namespace {

// clang's driver must be given a triple that it knows. SuperH takes its place before any source
// is read.
const char *const StandInTriple = "sparc-unknown-none-elf";

// Runs one of clang's actions with SuperH as the target.
class OnSuperH : public WrapperFrontendAction {
  Traits traits;

public:
  OnSuperH(std::unique_ptr<FrontendAction> action, Traits traits)
      : WrapperFrontendAction(std::move(action)), traits(traits) {}

  bool BeginInvocation(CompilerInstance &compiler) override {
    compiler.setTarget(new SuperH(compiler.getTarget(), traits));
    compiler.getTarget().adjust(compiler.getDiagnostics(), compiler.getLangOpts());
    return WrapperFrontendAction::BeginInvocation(compiler);
  }

  // Any earlier, clang would expect the external source to bring the built-in functions.
  void ExecuteAction() override {
    if (getCompilerInstance().hasASTContext())
      getCompilerInstance().getASTContext().setExternalSource(new RenesasLayouts);
    WrapperFrontendAction::ExecuteAction();
  }

  bool BeginSourceFileAction(CompilerInstance &compiler) override {
    // Under -E, pragmas are to be copied out as they stand.
    if (!usesPreprocessorOnly())
      extend(compiler.getPreprocessor());
    return WrapperFrontendAction::BeginSourceFileAction(compiler);
  }
};

std::unique_ptr<FrontendAction> createAction(CompilerInstance &compiler, Traits traits) {
  if (compiler.getFrontendOpts().ProgramAction != frontend::EmitLLVM)
    return CreateFrontendAction(compiler);
  auto action = std::make_unique<EmitLLVMAction>();
  addMarks(compiler, *action, traits);
  return action;
}

// Hands each `-mllvm OPTION` to the optimiser.
void setOptimiserOptions(const std::vector<std::string> &options) {
  std::vector<const char *> words = {"tombolo cc -mllvm"};
  for (const std::string &option : options)
    words.push_back(option.c_str());
  llvm::cl::ParseCommandLineOptions(words.size(), words.data());
}

bool run(const driver::Command &job, Traits traits, DiagnosticsEngine &diagnostics) {
  CompilerInstance compiler;
  auto arguments = ArrayRef(job.getArguments()).drop_front(); // The first is -cc1.
  if (!CompilerInvocation::CreateFromArgs(compiler.getInvocation(), arguments, diagnostics))
    return false;
  compiler.createDiagnostics();
  setOptimiserOptions(compiler.getFrontendOpts().LLVMArgs);
  auto inner = createAction(compiler, traits);
  if (!inner)
    return false;
  OnSuperH action(std::move(inner), traits);
  return compiler.ExecuteAction(action);
}

} // namespace

int main(int count, char **words) {
  Traits traits;
  std::string ownHeaders = "-isystem" + driver::Driver::GetResourcesPath(CLANG_PATH) + "/include";
  std::vector<const char *> arguments = {CLANG_PATH};
  for (StringRef word : ArrayRef(words + 1, count - 1)) {
    if (word == "--sh-clang-headers")
      arguments.push_back(ownHeaders.c_str());
    else if (!traits.set(word))
      arguments.push_back(word.data());
  }

  auto diagnostics = CompilerInstance::createDiagnostics(CreateAndPopulateDiagOpts(arguments).release());
  driver::Driver driver(CLANG_PATH, StandInTriple, *diagnostics);
  std::unique_ptr<driver::Compilation> compilation(driver.BuildCompilation(arguments));
  if (!compilation || diagnostics->hasErrorOccurred())
    return 1;
  for (const driver::Command &job : compilation->getJobs())
    if (!run(job, traits, *diagnostics))
      return 1;
}
