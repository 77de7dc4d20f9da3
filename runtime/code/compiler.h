// The compiler as the rest of the runtime sees it: the cache first, then the helper.
//
// Any thread may call these. Whatever goes wrong comes back as a failed Reply with a log.
#pragma once

#include <optional>

#include "cache/digest.h"
#include "cache/store.h"
#include "compiler/protocol/messages.h"

namespace plumbcl::runtime {

const cache::Store& kernelCache();

// Where the driver and the helper lie, with a slash at the end.
std::string driverFolder();

// Fills in the working directory.
protocol::Reply compileSource(protocol::CompileRequest request);
protocol::Reply linkPrograms(protocol::LinkRequest request);

// Machine code is keyed by the program itself, not its source, so it is found however the program came about.
cache::Digest variantKey(const cache::Digest& program, const protocol::VariantSpec& spec);
std::optional<protocol::Variant> cachedVariant(const cache::Digest& key);
// Asks the helper, and stores the result under `key`.
protocol::Reply generateVariant(const cache::Digest& key, protocol::GenerateRequest request);

}  // namespace plumbcl::runtime
