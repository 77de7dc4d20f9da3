#include "compiler/frontend/parse.h"

#include <clang/Basic/FileSystemStatCache.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <clang/Options/Options.h>
#include <llvm/Support/BuryPointer.h>

#include "compiler/build_error.h"
#include "compiler/frontend/builtin_declarations.h"
#include "compiler/frontend/clang_arguments.h"
#include "compiler/frontend/normalise.h"
#include "compiler/frontend/null_handles.h"
#include "compiler/frontend/signed_vectors.h"
#include "compiler/frontend/source_files.h"
#include "compiler/frontend/source_texts.h"
#include "compiler/protocol/server.h"

using namespace llvm;

namespace plumbcl::compiler {
namespace {

// Notes each header that Clang looks for in vain. It is told that every folder exists, or it would not look inside.
class HeaderRecorder final : public clang::FileSystemStatCache {
 public:
  explicit HeaderRecorder(Parsed& result) : result_(result) {}

 protected:
  std::error_code getStat(StringRef path, vfs::Status& status, bool is_file, std::unique_ptr<vfs::File>* file,
                          vfs::FileSystem& files) override {
    const std::error_code error = get(path, status, is_file, file, nullptr, files);
    if (!error || isInMemory(path)) return error;
    if (is_file) {
      result_.headers.push_back(protocol::headerMissing(path.str()));
      return error;
    }
    status = {path, vfs::getNextVirtualUniqueID(), {}, 0, 0, 0, sys::fs::file_type::directory_file, sys::fs::all_all};
    return {};
  }

 private:
  Parsed& result_;
};

// Notices the macros that tell the time, and ends a parse that would exhaust the memory or the stack or never end.
class TokenWatcher final : public clang::PPCallbacks {
 public:
  TokenWatcher(clang::CompilerInstance& clang, Parsed& result)
      : preprocessor_(clang.getPreprocessor()), result_(result) {
    preprocessor_.setPreprocessToken(true);
    preprocessor_.setTokenWatcher([this, &clang](const clang::Token& token) {
      count(token);
      builtins_.see(token, clang.getSema());
    });
  }

  void MacroExpands(const clang::Token& name, const clang::MacroDefinition& definition, clang::SourceRange,
                    const clang::MacroArgs*) override {
    count(name);
    if (definition.getMacroInfo()->isBuiltinMacro() &&
        is_contained({"__DATE__", "__TIME__", "__TIMESTAMP__"}, name.getIdentifierInfo()->getName())) {
      result_.repeatable = false;
    }
  }

  void InclusionDirective(clang::SourceLocation hash, const clang::Token& include, StringRef, bool,
                          clang::CharSourceRange, clang::OptionalFileEntryRef, StringRef, StringRef,
                          const clang::Module*, bool, clang::SrcMgr::CharacteristicKind) override {
    const size_t depth = includeDepth(hash);
    if (depth > protocol::jobStackBytes() / kStackBytesPerInclude) {
      giveUp(include, "#include is nested too deeply; PLUMBCL_COMPILE_MEGABYTES raises the limit");
    }
    if (depth == kClangsIncludeLimit / 2) passClangsIncludeLimit();
  }

 private:
  // Headers take no stack, but one setting then raises every limit on nesting. That makes 256 levels at first.
  static constexpr size_t kStackBytesPerInclude = size_t{256} << 10;
  static constexpr size_t kClangsIncludeLimit = 200;

  // Counting the file that `place` is in.
  size_t includeDepth(clang::SourceLocation place) const {
    const clang::SourceManager& sources = preprocessor_.getSourceManager();
    size_t depth = 0;
    for (; place.isValid(); place = sources.getIncludeLoc(sources.getFileID(place))) ++depth;
    return depth;
  }

  // That limit is a constant, which the height of the stack of lexers is tested for being equal to. Empty lexers take
  // the stack past it.
  void passClangsIncludeLimit() {
    for (size_t i = 0; i < kClangsIncludeLimit; ++i) {
      preprocessor_.EnterTokenStream({}, /*DisableMacroExpansion=*/true, /*IsReinject=*/false);
    }
  }

  static uintptr_t stackPosition() { return reinterpret_cast<uintptr_t>(__builtin_frame_address(0)); }

  void count(const clang::Token& token) {
    const uint64_t limit = preprocessor_.getMaxTokens();
    if (++tokens_ > limit && limit != 0) {
      giveUp(token, "macros expand to more than " + Twine(limit) +
                        " tokens; '#pragma clang max_tokens_total N' raises the limit");
    }
    if (stackPosition() < stack_limit_) {
      giveUp(token, "the code is nested too deeply; PLUMBCL_COMPILE_MEGABYTES raises the limit");
    }
  }

  // Clang cannot be stopped in the middle of an expansion. What a dying job has written becomes its log.
  [[noreturn]] void giveUp(const clang::Token& token, const Twine& reason) const {
    const clang::PresumedLoc place = preprocessor_.getSourceManager().getPresumedLoc(token.getLocation());
    if (place.isValid()) errs() << sys::path::filename(place.getFilename()) << ':' << place.getLine() << ": ";
    errs() << "error: " << reason << '\n';
    std::_Exit(1);
  }

  clang::Preprocessor& preprocessor_;
  Parsed& result_;
  BuiltinDeclarations builtins_;
  uint64_t tokens_ = 0;
  // Half of the stack, since later steps recurse over the same tree.
  uintptr_t stack_limit_ = stackPosition() - protocol::jobStackBytes() / 2;
};

class EmitModule final : public clang::ASTFrontendAction {
 public:
  EmitModule(LLVMContext& context, Parsed& result) : context_(context), result_(result) {}

 protected:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& clang, StringRef) override {
    clang.getPreprocessor().addPPCallbacks(std::make_unique<TokenWatcher>(clang, result_));
    std::unique_ptr<clang::CodeGenerator> generator = clang::CreateLLVMCodeGen(clang, "program", context_);
    generator_ = generator.get();
    std::vector<std::unique_ptr<clang::ASTConsumer>> steps;
    steps.push_back(nullHandleRepairer());
    steps.push_back(std::move(generator));
    return std::make_unique<clang::MultiplexConsumer>(std::move(steps));
  }

  void EndSourceFileAction() override {
    if (getCompilerInstance().getDiagnostics().hasErrorOccurred()) return;
    result_.module = generator_->ReleaseModule();
    if (result_.module != nullptr) markSignedVectors(getCompilerInstance().getASTContext(), *result_.module);
  }

 private:
  LLVMContext& context_;
  Parsed& result_;
  clang::CodeGenerator* generator_ = nullptr;
};

std::shared_ptr<clang::CompilerInvocation> invocationFor(const protocol::CompileOptions& options) {
  const std::vector<std::string> arguments = clangArguments(options);
  std::string complaints;
  raw_string_ostream stream(complaints);
  clang::DiagnosticOptions style;
  clang::DiagnosticsEngine diagnostics(clang::DiagnosticIDs::create(), style,
                                       new clang::TextDiagnosticPrinter(stream, style));
  auto invocation = std::make_shared<clang::CompilerInvocation>();
  const auto pointers = map_to_vector(arguments, [](const std::string& argument) { return argument.c_str(); });
  if (!clang::CompilerInvocation::CreateFromArgs(*invocation, pointers, diagnostics)) throw BuildError(complaints);

  clang::PreprocessorOptions& preprocessor = invocation->getPreprocessorOpts();
  for (const protocol::Macro& macro : options.macros) preprocessor.Macros.emplace_back(macro.text, macro.undefine);
  append_range(preprocessor.Includes, options.forced_includes);
  const auto search = [&](StringRef folder) {
    invocation->getHeaderSearchOpts().AddPath(folder, clang::frontend::Angled, /*IsFramework=*/false,
                                              /*IgnoreSysRoot=*/true);
  };
  search(StringRef(kSourceFolder).rtrim('/'));
  for_each(options.include_folders, search);
  search(".");
  return invocation;
}

}  // namespace

void initialiseParser() { invocationFor({}); }

Parsed parse(const protocol::CompileRequest& request, LLVMContext& context) {
  Parsed result;
  std::string log;
  raw_string_ostream stream(log);
  auto clang = std::make_unique<clang::CompilerInstance>(invocationFor(request.options));
  clang->setVirtualFileSystem(sourceFiles(request, result.headers));
  clang->createDiagnostics(new clang::TextDiagnosticPrinter(stream, clang->getDiagnosticOpts()));
  // This is where "1 error generated" goes.
  clang->setVerboseOutputStream(nulls());
  clang->createFileManager();
  clang->getFileManager().setStatCache(std::make_unique<HeaderRecorder>(result));
  EmitModule action(context, result);
  clang->ExecuteAction(action);
  if (result.module != nullptr && (request.options.for_debug_device || request.options.debug_info)) {
    result.sources = textsRead(clang->getSourceManager());
  }
  BuryPointer(std::move(clang));

  SmallVector<StringRef> pieces;
  StringRef(log).split(pieces, kSourceFolder);
  result.log = join(pieces, "");
  if (result.module != nullptr) normalise(*result.module);
  return result;
}

}  // namespace plumbcl::compiler
