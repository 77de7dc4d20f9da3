// The little that must be known of a SPIR-V module without translating it: whether it is whole, and its specialisation
// constants. Any bytes are safe to pass.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace plumbcl::protocol {

// The bits of each constant, by its SpecId. A boolean is true unless they are zero.
using Specialisations = std::map<uint32_t, uint64_t>;

// Whether the bytes start with SPIR-V's header, in either byte order. The other functions need that.
bool isSpirv(std::string_view bytes);

// In bytes, which is 1 for a boolean. Nothing when no constant has this SpecId.
std::optional<size_t> specialisationSize(std::string_view module, uint32_t spec_id);

// The module in this machine's byte order, with these as its constants' default values.
std::string specialise(std::string_view module, const Specialisations& values);

// Why the module is damaged or not meant for this device, as far as its outline shows. Empty when it may be sound.
std::string findSpirvDefect(std::string_view module);

}  // namespace plumbcl::protocol
