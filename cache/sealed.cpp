#include "cache/sealed.h"

#include "cache/digest.h"

namespace plumbcl::cache {

std::string seal(std::string_view label, std::string_view payload) {
  return std::string(label).append(digest(payload).view()).append(payload);
}

std::optional<std::string_view> unseal(std::string_view label, std::string_view bytes) {
  const size_t header_bytes = label.size() + sizeof(Digest);
  if (bytes.size() < header_bytes || !bytes.starts_with(label)) return std::nullopt;
  const std::string_view payload = bytes.substr(header_bytes);
  if (bytes.substr(label.size(), sizeof(Digest)) != digest(payload).view()) return std::nullopt;
  return payload;
}

}  // namespace plumbcl::cache
