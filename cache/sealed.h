// Bytes that can tell whether they have been damaged: a label, a checksum, and the payload.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace plumbcl::cache {

std::string seal(std::string_view label, std::string_view payload);

// The payload, within `bytes`. Nothing if the label is another or the checksum is wrong.
std::optional<std::string_view> unseal(std::string_view label, std::string_view bytes);

}  // namespace plumbcl::cache
