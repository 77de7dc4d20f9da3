// A SPIR-V module as a list of instructions, for the code that reads or edits one without translating it.
#pragma once

#include <spirv/unified1/spirv.hpp>

#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>
#include <vector>

namespace plumbcl::protocol::words {

inline constexpr size_t kHeaderWords = 5;
inline constexpr size_t kWordBytes = sizeof(uint32_t);

struct Instruction {
  std::span<uint32_t> words;

  spv::Op opcode() const { return static_cast<spv::Op>(words[0] & spv::OpCodeMask); }
  // Zero, which is no id, when the instruction is too short.
  uint32_t operand(size_t index) const { return index + 1 < words.size() ? words[index + 1] : 0; }
};

// Of bytes for which isSpirv() holds, in this machine's byte order.
class Module {
 public:
  explicit Module(std::string_view bytes) : words_(bytes.size() / kWordBytes) {
    std::memcpy(words_.data(), bytes.data(), words_.size() * kWordBytes);
    if (words_[0] != spv::MagicNumber) {
      for (uint32_t& word : words_) word = __builtin_bswap32(word);
    }
  }

  uint32_t version() const { return words_[1]; }
  std::span<const uint32_t> header() const { return std::span(words_).first(kHeaderWords); }
  std::string_view bytes() const { return {reinterpret_cast<const char*>(words_.data()), words_.size() * kWordBytes}; }

  // Stops at an instruction that is empty or cut off. Returns the number of bytes before that.
  template <typename Visit>
  size_t forEach(const Visit& visit) {
    size_t next = kHeaderWords;
    while (next < words_.size()) {
      const size_t count = words_[next] >> spv::WordCountShift;
      if (count == 0 || count > words_.size() - next) break;
      visit(Instruction{std::span(words_).subspan(next, count)});
      next += count;
    }
    return next * kWordBytes;
  }

 private:
  std::vector<uint32_t> words_;
};

}  // namespace plumbcl::protocol::words
