// plumbcl-compiler. The driver starts it without arguments.
#include "compiler/backend/target.h"
#include "compiler/frontend/parse.h"
#include "compiler/helper/developer.h"
#include "compiler/helper/handler.h"
#include "compiler/lower/builtin_index.h"
#include "compiler/protocol/server.h"

int main(int argc, char** argv) {
  using namespace plumbcl;
  // Done once here, these are inherited by every job.
  compiler::initialiseBackend();
  compiler::initialiseParser();
  compiler::BuiltinIndex::get();
  return argc > 1 ? compiler::runForDeveloper(argc, argv) : protocol::serve(compiler::handle);
}
