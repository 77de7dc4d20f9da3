#include "tools/capture/encoding.h"

#include <nlohmann/json.hpp>

namespace plumbcl::capture {
namespace {

using nlohmann::json;

// A field that is absent keeps its default, which is how the format grows.
struct Fields {
  template <typename Value>
  static void put(json& object, const char* name, const Value& value) {
    object[name] = value;
  }
  // Sources and names need not be UTF-8, as CBOR's text must.
  static void put(json& object, const char* name, const std::string& value) {
    object[name] = json::binary({value.begin(), value.end()});
  }
  static void put(json& object, const char* name, const std::optional<std::string>& value) {
    if (value) put(object, name, *value);
  }

  template <typename Value>
  static void take(const json& field, Value& value) {
    field.get_to(value);
  }
  static void take(const json& field, std::string& value) {
    value.assign(field.get_binary().begin(), field.get_binary().end());
  }
  static void take(const json& field, std::optional<std::string>& value) { take(field, value.emplace()); }
};

}  // namespace

#define PUT(field) Fields::put(object, #field, record.field);
#define TAKE(field) \
  if (const auto found = object.find(#field); found != object.end()) Fields::take(*found, record.field);
#define STORED(Type, ...)                                                                         \
  static void to_json(json& object, const Type& record) { NLOHMANN_JSON_PASTE(PUT, __VA_ARGS__) } \
  static void from_json(const json& object, Type& record) { NLOHMANN_JSON_PASTE(TAKE, __VA_ARGS__) }

// These names, and the order of each enumeration, are the format.
STORED(Device, name, vendor, platform, version, driver_version, language_version, extensions, features, type,
       half_fp_config, single_fp_config, double_fp_config, address_bits, embedded_profile, lockstep_width)
STORED(Header, name, text)
STORED(Macro, name, value)
STORED(SpecializationConstant, id, bytes)
STORED(Unit, source, il, options, headers, macros, constants)
STORED(Program, units, linked, link_options)
STORED(Contents, size, pieces)
STORED(ByteRange, offset, size)
STORED(ImageLayout, type, channel_order, channel_type, pixel_size, region)
STORED(Memory, kind, size, image, address, never_written, before)
STORED(Sampler, normalized, addressing, filter)
STORED(Argument, kind, bytes, memory, offset, size, access, sampler)
STORED(Launch, number, kernel, outcome, unchecked, build, earlier_launches, global_offset, global_size, local_size,
       vendor_chose_local_size, sub_group_size, arguments, memories, indirect, overlapped)
STORED(LaunchRecord, launch, device, program)
STORED(EndingRecord, launch, withdrawn, outcome, unchecked, after)
STORED(Selection, kernels, numbers)

template <typename Record>
std::string encode(const Record& record) {
  std::string bytes;
  json::to_cbor(json(record), bytes);
  return bytes;
}

template <typename Record>
bool decode(std::string_view bytes, Record& record) {
  try {
    json::from_cbor(bytes).get_to(record);
    return true;
  } catch (const json::exception&) {
    return false;
  }
}

#define INSTANTIATE(Type)                   \
  template std::string encode(const Type&); \
  template bool decode(std::string_view, std::add_lvalue_reference_t<Type>);
NLOHMANN_JSON_PASTE(INSTANTIATE, Device, Program, Selection, LaunchRecord, EndingRecord)

}  // namespace plumbcl::capture
