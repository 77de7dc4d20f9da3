// The loader of the machine code in a reply. What it loads is never run.
#include "runtime/code/shared_object.h"
#include "runtime/error.h"
#include "tests/fuzz/fuzzer.h"

void plumbcl::test::fuzz(std::string_view bytes) {
  try {
    insist(runtime::loadFunction(bytes, "plumb_entry", false) != nullptr, "a load that succeeds has a function");
  } catch (const runtime::Error& error) {
    insist(error.code() == CL_OUT_OF_RESOURCES, "a refusal is CL_OUT_OF_RESOURCES");
  }
}
