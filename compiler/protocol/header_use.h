// What a compilation saw of the file system, so that a cached result can be checked against it.
#pragma once

#include <string>
#include <string_view>

namespace plumbcl::protocol {

struct HeaderUse {
  // As the compiler tried it. A relative path is checked from the working directory of the time.
  std::string path;
  // Empty when there was no such file.
  std::string content_hash;
};

HeaderUse headerRead(std::string path, std::string_view contents);
HeaderUse headerMissing(std::string path);

// Whether the file still has those contents, or is still missing.
bool isCurrent(const HeaderUse& use);

}  // namespace plumbcl::protocol
