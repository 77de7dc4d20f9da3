#include "compiler/protocol/header_use.h"

#include "cache/digest.h"
#include "cache/file.h"

namespace plumbcl::protocol {

HeaderUse headerRead(std::string path, std::string_view contents) {
  return {std::move(path), cache::digest(contents).hex()};
}

HeaderUse headerMissing(std::string path) { return {std::move(path), {}}; }

bool isCurrent(const HeaderUse& use) {
  const std::optional<std::string> contents = cache::readFile(use.path);
  return use.content_hash == (contents ? cache::digest(*contents).hex() : "");
}

}  // namespace plumbcl::protocol
