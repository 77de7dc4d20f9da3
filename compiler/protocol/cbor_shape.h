// The CBOR library recurses as deeply as its input nests, on whatever stack the host has called us on.
#pragma once

#include <string_view>

namespace plumbcl::protocol {

// Whether the bytes are one complete item that nests no deeper than any message of ours could, with every length given.
bool isShallowCbor(std::string_view bytes);

}  // namespace plumbcl::protocol
