#include "tools/command/late_loader.h"

#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>
#include <string>

#include "tools/command/commands.h"

namespace plumbcl::tools {

void* usualLoader() {
  static void* const loader = dlopen("libOpenCL.so.1", RTLD_LAZY);
  return loader;
}

namespace {

using Function = void (*)();

Function findOr(const char* name, Function substitute) {
  void* const found = usualLoader() ? dlsym(usualLoader(), name) : nullptr;
  return found ? reinterpret_cast<Function>(found) : substitute;
}

// An exception could not pass through the std::call_once in opencl.hpp, since our unwinder is linked statically.
[[noreturn]] void failToCall(const std::string& name) {
  const std::string cause =
      usualLoader() ? "the OpenCL loader is too old to have " + name : "there is no OpenCL loader";
  std::fprintf(stderr, "plumbcl: %s; `plumbcl doctor` says what to do\n", cause.c_str());
  std::exit(kCouldNotWork);
}

}  // namespace

// A jump leaves the arguments where they are, so one form serves every signature.
#define OPENCL_FUNCTION(name)                                                                       \
  extern "C" [[gnu::used]] const Function name##_target = findOr(#name, [] { failToCall(#name); }); \
  extern "C" [[gnu::naked]] void name() { asm("jmp *" #name "_target(%rip)"); }
#include "opencl_functions.inc"

}  // namespace plumbcl::tools
