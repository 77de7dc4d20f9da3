#include "icd/info.h"

#include <algorithm>
#include <string>

namespace plumbcl::icd {

void* InfoWriter::reserve(size_t size) {
  if (value_ && capacity_ < size) {
    fail(CL_INVALID_VALUE,
         "the answer takes " + std::to_string(size) + " bytes, but param_value_size is " + std::to_string(capacity_));
  }
  if (size_ret_) *size_ret_ = size;
  return value_;
}

void InfoWriter::writeBytes(const void* bytes, size_t size) {
  if (auto* out = static_cast<char*>(reserve(size))) std::copy_n(static_cast<const char*>(bytes), size, out);
}

void InfoWriter::writeString(std::string_view text) {
  if (auto* out = static_cast<char*>(reserve(text.size() + 1))) *std::ranges::copy(text, out).out = '\0';
}

}  // namespace plumbcl::icd
