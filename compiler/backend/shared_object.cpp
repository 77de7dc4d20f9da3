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

// The path of a file in memory, which lasts as long as the process.
std::string fileHolding(StringRef bytes) {
  const int descriptor = memfd_create("link", MFD_CLOEXEC);
  if (descriptor < 0) orRefuse(errorCodeToError(errnoAsErrorCode()));
  raw_fd_ostream(descriptor, /*shouldClose=*/false) << bytes;
  return "/proc/self/fd/" + std::to_string(descriptor);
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

  std::string shared_object;
  std::string errors;
  raw_string_ostream output_stream(shared_object);
  raw_string_ostream error_stream(errors);
  if (!lld::elf::link(arguments, output_stream, error_stream, /*exitEarly=*/false, /*disableOutput=*/false)) {
    throw BuildError(errors);
  }
  return shared_object;
}

}  // namespace plumbcl::compiler
