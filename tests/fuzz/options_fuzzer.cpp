// Any text is accepted or refused as build options, and any path survives being quoted.
#include "compiler/protocol/options.h"
#include "tests/fuzz/fuzzer.h"

using namespace plumbcl::protocol;

void plumbcl::test::fuzz(std::string_view bytes) {
  for (const Stage stage : {Stage::Compile, Stage::Link}) {
    try {
      Options options;
      parseOptions(bytes, stage, options);
    } catch (const InvalidOptions& error) {
      insist(*error.what() != '\0', "a refusal has a reason");
    }
  }

  std::string quoted = "-I \"";
  for (const char c : bytes) quoted += c == '"' || c == '\\' ? std::string{'\\', c} : std::string{c};
  Options options;
  parseOptions(quoted + '"', Stage::Compile, options);
  insist(options.compile.include_folders == std::vector{std::string(bytes)}, "a quoted path is taken as it is");
}
