#include "compiler/backend/shared_object.h"

#include <lld/Common/Driver.h>
#include <llvm/Object/ObjectFile.h>
#include <sys/mman.h>
#include <unistd.h>

#include <vector>

#include "compiler/build_error.h"
#include "compiler/embedded.h"

LLD_HAS_DRIVER(elf)

using namespace llvm;

namespace plumbcl::compiler {
namespace {

// It lasts as long as the process.
int memoryFile() {
  const int descriptor = memfd_create("link", MFD_CLOEXEC);
  if (descriptor < 0) orRefuse(errorCodeToError(errnoAsErrorCode()));
  return descriptor;
}

std::string pathOf(int descriptor) { return "/proc/self/fd/" + std::to_string(descriptor); }

std::string fileHolding(StringRef bytes) {
  const int descriptor = memoryFile();
  raw_fd_ostream(descriptor, /*shouldClose=*/false) << bytes;
  return pathOf(descriptor);
}

// Given a path, lld would want to make a temporary file beside it. So it writes to standard output, which we borrow.
std::string runLinker(ArrayRef<const char*> arguments) {
  const int output = memoryFile();
  outs().flush();
  const int standard_output = dup(STDOUT_FILENO);
  dup2(output, STDOUT_FILENO);
  std::string errors;
  raw_string_ostream error_stream(errors);
  const bool linked = lld::elf::link(arguments, nulls(), error_stream, /*exitEarly=*/false, /*disableOutput=*/false);
  outs().flush();
  dup2(standard_output, STDOUT_FILENO);
  close(standard_output);
  if (!linked) throw BuildError(errors);
  return orRefuse(errorOrToExpected(MemoryBuffer::getFile(pathOf(output))))->getBuffer().str();
}

bool callsOut(StringRef object) {
  const auto file = orRefuse(object::ObjectFile::createObjectFile({object, "kernel"}));
  return any_of(file->symbols(), [](const object::SymbolRef& symbol) {
    return (orRefuse(symbol.getFlags()) & object::SymbolRef::SF_Undefined) != 0;
  });
}

}  // namespace

std::string linkSharedObject(StringRef object) {
  std::vector<std::string> inputs{fileHolding(object)};
  if (callsOut(object)) {
    inputs.push_back(fileHolding(kMemoryRoutines.bytes()));
    inputs.push_back(fileHolding(kArithmeticRoutines.bytes()));
  }
  // One writable segment, as valgrind 3.19 needs to find symbols.
  std::vector<const char*> arguments{"ld.lld",         "-shared",          "-zdefs",         "-znorelro", "--threads=1",
                                     "--no-rosegment", "--hash-style=gnu", "--eh-frame-hdr", "-o",        "-"};
  for (const std::string& input : inputs) arguments.push_back(input.c_str());
  return runLinker(arguments);
}

}  // namespace plumbcl::compiler
