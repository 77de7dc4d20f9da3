// fuzz_seeds NAME FOLDER: writes a fuzzer's first inputs. Most are what the real compiler makes of a small kernel.
#include <fstream>
#include <stdexcept>

#include "cache/digest.h"
#include "cache/sealed.h"
#include "compiler/protocol/binary.h"
#include "compiler/protocol/client.h"
#include "runtime/code/target.h"

using namespace plumbcl;
using namespace plumbcl::protocol;

namespace {

constexpr const char* kSource = R"(
  #if __has_include("absent.h")
  #endif
  constant char* constant words[] = {"one", "two"};
  kernel void k(global int* out, local float* shared, float2 value) { out[get_global_id(0)] = *words[*out]; })";

Reply ask(const Request& request) {
  HelperProcess helper(HELPER);
  const Channel channel = helper.openChannel({.milliseconds = 60'000, .megabytes = 4096});
  Reply reply = decodeReply(protocol::exchange(channel, encode(request)).value()).value();
  if (!reply.success) throw std::runtime_error(reply.log);
  return reply;
}

std::vector<std::string> seedsFor(std::string_view fuzzer) {
  if (fuzzer == "options") {
    return {R"(-DA -D B=1 -DC="1 + 2" -DF(a, b)={a, b} -DS=\"a b\" -DL='\n' -UA -I 'a b' -Ia\ b -include x.h)",
            "-cl-std=CL3.0 -cl-fast-relaxed-math -cl-mad-enable -w -Werror -Wall -g -O2 -cl-nv-verbose",
            "-create-library -enable-link-options -plumbcl-width=8 -plumbcl-isa=avx2 -plumbcl-disable=a,b"};
  }
  if (fuzzer == "cache_entry") return {cache::seal(cache::Digest{}.view(), "payload")};

  Reply compiled = ask(CompileRequest{.source = kSource});
  Reply generated =
      ask(GenerateRequest{compiled.program, {.kernel = "k", .target = runtime::hostTarget(InstructionSet::Sse4)}});
  if (fuzzer == "shared_object") return {generated.variant.shared_object};
  // These fuzzers pass over the code, so mutations would be wasted on it.
  compiled.program.bitcode.resize(4);
  generated.variant.shared_object.resize(4);
  if (fuzzer == "binary") return {writeBinary(compiled.program)};
  return {encode(compiled), encode(generated), encode(failure("error")), std::string("\2\0\0\0\0\0\0\0ab", 10)};
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  for (const std::string& seed : seedsFor(argv[1])) {
    std::ofstream(argv[2] + ('/' + cache::digest(seed).hex()), std::ios::binary) << seed;
  }
}
