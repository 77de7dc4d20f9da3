#include "compiler/protocol/messages.h"

#include <nlohmann/json.hpp>

#include "compiler/protocol/cbor_shape.h"
#include "compiler/protocol/check_table.h"

namespace plumbcl::protocol {
namespace {

using nlohmann::json;

template <typename Record>
void put(json& object, const char* name, const Record& value) {
  object[name] = value;
}

// CBOR's text must be UTF-8, which sources, paths and bitcode are not.
void put(json& object, const char* name, const std::string& bytes) {
  object[name] = json::binary(std::vector<uint8_t>(bytes.begin(), bytes.end()));
}

template <typename Record>
void take(const json& object, const char* name, Record& value) {
  if (const auto field = object.find(name); field != object.end()) field->get_to(value);
}

void take(const json& object, const char* name, std::string& bytes) {
  if (const auto field = object.find(name); field != object.end()) {
    const json::binary_t& binary = field->get_binary();
    bytes.assign(reinterpret_cast<const char*>(binary.data()), binary.size());
  }
}

}  // namespace

#define PLUMBCL_PUT(field) put(object, #field, record.field);
#define PLUMBCL_TAKE(field) take(object, #field, record.field);
#define PLUMBCL_RECORD(Type, ...)                                                                         \
  static void to_json(json& object, const Type& record) { NLOHMANN_JSON_PASTE(PLUMBCL_PUT, __VA_ARGS__) } \
  static void from_json(const json& object, Type& record) { NLOHMANN_JSON_PASTE(PLUMBCL_TAKE, __VA_ARGS__) }

// The names of these four records' fields are stored in program binaries.
PLUMBCL_RECORD(ArgumentInfo, kind, passing, access, name, type_name, is_const, is_restrict, is_volatile, offset, size,
               may_write, layout)
PLUMBCL_RECORD(KernelInfo, name, attributes, arguments, argument_block_bytes, required_local_size, sub_group_size,
               requires_sub_group_size, requires_uniform_groups, local_variable_bytes, private_bytes, has_barrier,
               uses_printf, uses_device_queue, sees_groups, longest_run)
PLUMBCL_RECORD(SourceFile, name, text)
PLUMBCL_RECORD(Program, kind, bitcode, kernels, variable_bytes, variable_alignment, for_debugger, sources,
               inner_kernels, has_constructors, has_destructors, has_debug_info)

PLUMBCL_RECORD(Target, features, tune)
PLUMBCL_RECORD(KnownArgument, index, bits)
PLUMBCL_RECORD(Facts, local_size, no_global_offset, small_range, small_buffers, disjoint_buffers, arguments)
PLUMBCL_RECORD(Tuning, width, disabled, check_shapes, mimic_avx512)
PLUMBCL_RECORD(Freedoms, contraction, division, builtins, relaxed, subnormals, double_subnormals, order)
PLUMBCL_RECORD(VariantSpec, kernel, executor, target, facts, tuning, keep_lines, source_folder, freedoms)
PLUMBCL_RECORD(Remark, pass, applied, line, message)
PLUMBCL_RECORD(Hinge, index, up_to)
PLUMBCL_RECORD(VariantInfo, frame_bytes, frame_bytes_per_item, stack_bytes, width, may_wait, wants_long_groups,
               row_dimension, hinges, remarks, check_table)
PLUMBCL_RECORD(Variant, info, shared_object)

PLUMBCL_RECORD(CodePlace, file, function, line, column)
PLUMBCL_RECORD(CheckSite, kind, chain, builtin, written_type, bytes, alignment, is_output, is_async, acquires, releases,
               reaches_other_groups, is_legacy)
PLUMBCL_RECORD(Usage, reads, writes, updates, updates_within_group, copies, escapes, granule)
PLUMBCL_RECORD(CheckedObject, kind, argument, bytes, name, declared, usage)
PLUMBCL_RECORD(CheckTable, sites, objects, has_barriers, has_sub_group_operations)

PLUMBCL_RECORD(MathOptions, denorms_are_zero, mad_enable, no_signed_zeros, unsafe_math_optimizations, finite_math_only,
               fast_relaxed_math)
PLUMBCL_RECORD(Macro, text, undefine)
PLUMBCL_RECORD(CompileOptions, macros, include_folders, forced_includes, language_version, cxx, device_version, math,
               single_precision_constant, uniform_work_group_size, opt_disable, debug_info, for_debug_device,
               inhibit_warnings, warnings_are_errors, warnings)
PLUMBCL_RECORD(LinkOptions, create_library, enable_link_options, math)

PLUMBCL_RECORD(HeaderUse, path, content_hash)
PLUMBCL_RECORD(EmbeddedHeader, name, source)
PLUMBCL_RECORD(CompileRequest, source, options, headers, working_directory, make_executable, spirv_translator)
PLUMBCL_RECORD(LinkRequest, programs, options)
PLUMBCL_RECORD(GenerateRequest, program, spec)
PLUMBCL_RECORD(Reply, success, log, program, variant, headers, cacheable)

namespace {

// In the order of Request's alternatives.
constexpr std::array kRequestNames{"compile", "link", "generate"};

std::string toBytes(const json& value) {
  std::string bytes;
  json::to_cbor(value, bytes);
  return bytes;
}

template <typename Result, typename Convert>
std::optional<Result> fromBytes(std::string_view bytes, Convert convert) {
  if (!isShallowCbor(bytes)) return std::nullopt;
  try {
    const json value = json::from_cbor(bytes);
    if (!value.is_object()) return std::nullopt;
    return convert(value);
  } catch (const json::exception&) {
    return std::nullopt;
  }
}

}  // namespace

std::string encode(const Request& request) {
  json object;
  std::visit([&](const auto& body) { object[kRequestNames[request.index()]] = body; }, request);
  return toBytes(object);
}

std::string encode(const Reply& reply) { return toBytes(reply); }
std::string encode(const Program& program) { return toBytes(program); }
std::string encode(const CheckTable& table) { return toBytes(table); }
std::string encode(const VariantSpec& spec) { return toBytes(spec); }

std::optional<Request> decodeRequest(std::string_view bytes) {
  return fromBytes<Request>(bytes, [](const json& object) -> Request {
    if (object.contains(kRequestNames[0])) return object[kRequestNames[0]].get<CompileRequest>();
    if (object.contains(kRequestNames[1])) return object[kRequestNames[1]].get<LinkRequest>();
    return object.at(kRequestNames[2]).get<GenerateRequest>();
  });
}

std::optional<Reply> decodeReply(std::string_view bytes) {
  return fromBytes<Reply>(bytes, [](const json& object) { return object.get<Reply>(); });
}

std::optional<CheckTable> decodeCheckTable(std::string_view bytes) {
  return fromBytes<CheckTable>(bytes, [](const json& object) { return object.get<CheckTable>(); });
}

std::optional<Program> decodeProgram(std::string_view bytes) {
  return fromBytes<Program>(bytes, [](const json& object) { return object.get<Program>(); });
}

}  // namespace plumbcl::protocol
