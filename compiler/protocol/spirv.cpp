#include "compiler/protocol/spirv.h"

#include <spirv/unified1/spirv.hpp>

#include <set>
#include <utility>

#include "compiler/protocol/spirv_words.h"

namespace plumbcl::protocol {
namespace {

using namespace words;

// Calls visit(spec_id, bytes, instruction). Decorations and types come before the constants that they describe.
template <typename Visit>
void forEachConstant(Module& module, const Visit& visit) {
  std::map<uint32_t, uint32_t> spec_ids;
  std::map<uint32_t, size_t> type_bytes;
  module.forEach([&](Instruction instruction) {
    switch (instruction.opcode()) {
      case spv::OpDecorate:
        if (instruction.operand(1) == spv::DecorationSpecId) spec_ids[instruction.operand(0)] = instruction.operand(2);
        break;
      case spv::OpTypeBool: type_bytes[instruction.operand(0)] = 1; break;
      case spv::OpTypeInt:
      case spv::OpTypeFloat: type_bytes[instruction.operand(0)] = instruction.operand(1) / 8; break;
      case spv::OpSpecConstantTrue:
      case spv::OpSpecConstantFalse:
      case spv::OpSpecConstant: {
        const auto spec_id = spec_ids.find(instruction.operand(1));
        const size_t bytes = type_bytes[instruction.operand(0)];
        if (spec_id != spec_ids.end() && bytes <= sizeof(uint64_t)) visit(spec_id->second, bytes, instruction);
        break;
      }
      default: break;
    }
  });
}

void setDefault(Instruction constant, uint64_t bits) {
  if (constant.opcode() == spv::OpSpecConstant) {
    for (uint32_t& word : constant.words.subspan(3)) word = std::exchange(bits, bits >> 32);
  } else {
    constant.words[0] &= ~spv::OpCodeMask;
    constant.words[0] |= bits != 0 ? spv::OpSpecConstantTrue : spv::OpSpecConstantFalse;
  }
}

// What a module says of itself, and whether all that it announces follows.
class Outline {
 public:
  void add(Instruction instruction) {
    switch (instruction.opcode()) {
      case spv::OpMemoryModel:
        addressing_ = instruction.operand(0);
        memory_model_ = instruction.operand(1);
        break;
      case spv::OpEntryPoint: missing_.insert(instruction.operand(1)); break;
      case spv::OpFunctionCall:
        if (!functions_.contains(instruction.operand(2))) missing_.insert(instruction.operand(2));
        break;
      case spv::OpFunction:
        functions_.insert(instruction.operand(1));
        missing_.erase(instruction.operand(1));
        in_function_ = true;
        break;
      case spv::OpFunctionEnd: in_function_ = false; break;
      default: break;
    }
  }

  std::string defect() const {
    if (!memory_model_) return "is incomplete: it has no OpMemoryModel";
    if (memory_model_ != spv::MemoryModelOpenCL) return "is not for OpenCL: its memory model is a shader's";
    if (addressing_ != spv::AddressingModelPhysical64) return "is not for 64-bit addresses; build it for spirv64";
    if (in_function_) return "is incomplete: it ends inside a function";
    if (!missing_.empty()) return "is incomplete: it lacks function %" + std::to_string(*missing_.begin());
    return "";
  }

 private:
  uint32_t addressing_ = 0;
  std::optional<uint32_t> memory_model_;
  std::set<uint32_t> functions_;
  std::set<uint32_t> missing_;
  bool in_function_ = false;
};

}  // namespace

bool isSpirv(std::string_view bytes) {
  if (bytes.size() < kHeaderWords * kWordBytes) return false;
  uint32_t magic = 0;
  std::memcpy(&magic, bytes.data(), sizeof magic);
  return magic == spv::MagicNumber || magic == __builtin_bswap32(spv::MagicNumber);
}

std::optional<size_t> specialisationSize(std::string_view bytes, uint32_t spec_id) {
  Module module(bytes);
  std::optional<size_t> size;
  forEachConstant(module, [&](uint32_t id, size_t constant_bytes, Instruction) {
    if (id == spec_id) size = constant_bytes;
  });
  return size;
}

std::string specialise(std::string_view bytes, const Specialisations& values) {
  Module module(bytes);
  forEachConstant(module, [&](uint32_t id, size_t, Instruction constant) {
    if (const auto value = values.find(id); value != values.end()) setDefault(constant, value->second);
  });
  // Part of a word stays, for findSpirvDefect() to see.
  return std::string(module.bytes()).append(bytes.substr(module.bytes().size()));
}

std::string findSpirvDefect(std::string_view bytes) {
  Module module(bytes);
  if (module.version() >> 16 != 1) return "is not of SPIR-V 1.x";
  Outline outline;
  const size_t sound_bytes = module.forEach([&](Instruction instruction) { outline.add(instruction); });
  if (sound_bytes != bytes.size()) {
    return "is damaged: the instruction at byte " + std::to_string(sound_bytes) + " is empty or cut off";
  }
  return outline.defect();
}

}  // namespace plumbcl::protocol
