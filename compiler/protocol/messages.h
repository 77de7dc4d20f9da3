// What the driver asks of the helper, and what comes back.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "compiler/protocol/header_use.h"
#include "compiler/protocol/options.h"
#include "compiler/protocol/program.h"
#include "compiler/protocol/variant.h"

namespace plumbcl::protocol {

// One of clCompileProgram's input headers. They are searched before any folder, and the first of a name wins.
struct EmbeddedHeader {
  std::string name;
  std::string source;
};

struct CompileRequest {
  // The application's bytes as they came, byte-order mark and trailing NUL included.
  std::string source;
  CompileOptions options;
  std::vector<EmbeddedHeader> headers;
  // The application's. serve() makes it the job's too, so that relative paths need no care.
  std::string working_directory;
  // Go on to an executable, as clBuildProgram does; otherwise stop at an object.
  bool make_executable = true;
  // When this names llvm-spirv, `source` is a SPIR-V module in this machine's byte order, already specialised.
  std::string spirv_translator;
};

struct LinkRequest {
  std::vector<Program> programs;
  LinkOptions options;
};

struct GenerateRequest {
  Program program;
  VariantSpec spec;
};

using Request = std::variant<CompileRequest, LinkRequest, GenerateRequest>;

struct Reply {
  bool success = false;
  // Empty after a clean build.
  std::string log;
  // Answers CompileRequest and LinkRequest.
  Program program;
  // Answers GenerateRequest.
  Variant variant;
  // Every path that a CompileRequest read or tried in vain.
  std::vector<HeaderUse> headers;
  // False when the same request and files could give another result, as with __TIME__.
  bool cacheable = true;
};

inline Reply failure(std::string log) { return {.log = std::move(log)}; }
// One that is due to the machine's state, so that asking again may succeed.
inline Reply passingFailure(std::string log) { return {.log = std::move(log), .cacheable = false}; }

// CBOR with named fields. A reader ignores fields that it does not know and gives missing ones their defaults, so
// fields may be added to stored programs. Decoding yields nothing when the bytes are malformed.
std::string encode(const Request& request);
std::string encode(const Reply& reply);
std::string encode(const Program& program);
std::string encode(const VariantSpec& spec);
std::optional<Request> decodeRequest(std::string_view bytes);
std::optional<Reply> decodeReply(std::string_view bytes);
std::optional<Program> decodeProgram(std::string_view bytes);

}  // namespace plumbcl::protocol
