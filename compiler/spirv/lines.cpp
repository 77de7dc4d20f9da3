// The translator keeps an OpLine only inside the scope of a function that OpenCL.DebugInfo.100 describes. A module
// that has lines and nothing more is given such a description of each function, in the file of its first line.
#include <spirv/unified1/OpenCLDebugInfo100.h>

#include <map>

#include "compiler/protocol/spirv_words.h"
#include "compiler/spirv/passes.h"

namespace plumbcl::compiler {
namespace {

using Instruction = protocol::words::Instruction;
using Words = std::vector<uint32_t>;

constexpr size_t kBoundWord = 3;

// The literal string that ends an instruction.
std::string_view textOf(Instruction instruction, size_t operand) {
  const auto words = instruction.words.subspan(std::min(operand + 1, instruction.words.size()));
  const std::string_view bytes(reinterpret_cast<const char*>(words.data()), words.size_bytes());
  return bytes.substr(0, bytes.find('\0'));
}

struct Survey {
  struct Function {
    uint32_t file = 0;
    uint32_t line = 0;
  };

  void add(Instruction instruction) {
    switch (instruction.opcode()) {
      case spv::OpExtInstImport:
        is_described |= llvm::StringRef(textOf(instruction, 1)).contains_insensitive("debug");
        break;
      case spv::OpEntryPoint: names[instruction.operand(1)] = textOf(instruction, 2); break;
      case spv::OpName: names[instruction.operand(0)] = textOf(instruction, 1); break;
      case spv::OpTypeVoid: void_type = instruction.operand(0); break;
      case spv::OpFunction: current = instruction.operand(1); break;
      case spv::OpFunctionEnd: current = 0; break;
      case spv::OpLine:
        if (current != 0) functions.try_emplace(current, Function{instruction.operand(0), instruction.operand(1)});
        break;
      default: break;
    }
  }

  // Those that have lines, by id.
  std::map<uint32_t, Function> functions;
  std::map<uint32_t, std::string_view> names;
  uint32_t void_type = 0;
  uint32_t current = 0;
  bool is_described = false;
};

// Copies a module, adding each kind of instruction in the section where it belongs.
class Writer {
 public:
  Writer(std::span<const uint32_t> header, Survey& survey) : survey_(survey), words_(header.begin(), header.end()) {}

  void copy(Instruction instruction) {
    const spv::Op opcode = instruction.opcode();
    if (opcode == spv::OpMemoryModel) instruction_set_ = addText(spv::OpExtInstImport, "OpenCL.DebugInfo.100");
    if (opcode == spv::OpString && names_.empty()) addNames();
    if (opcode == spv::OpFunction && scopes_.empty()) describeFunctions();
    if (opcode == spv::OpFunction) scope_ = scopes_[instruction.operand(1)];
    llvm::append_range(words_, instruction.words);
    if (opcode == spv::OpLabel && scope_ != 0) describe(OpenCLDebugInfo100DebugScope, {scope_});
  }

  std::string bytes() const { return {reinterpret_cast<const char*>(words_.data()), words_.size() * sizeof(uint32_t)}; }

 private:
  uint32_t newId() { return words_[kBoundWord]++; }

  void add(spv::Op opcode, const Words& operands) {
    words_.push_back((operands.size() + 1) << spv::WordCountShift | opcode);
    llvm::append_range(words_, operands);
  }

  uint32_t addText(spv::Op opcode, std::string_view text) {
    Words operands(text.size() / sizeof(uint32_t) + 2);
    operands[0] = newId();
    text.copy(reinterpret_cast<char*>(&operands[1]), text.size());
    add(opcode, operands);
    return operands[0];
  }

  uint32_t describe(OpenCLDebugInfo100Instructions what, std::initializer_list<uint32_t> details) {
    const uint32_t id = newId();
    Words operands{survey_.void_type, id, instruction_set_, static_cast<uint32_t>(what)};
    operands.insert(operands.end(), details);
    add(spv::OpExtInst, operands);
    return id;
  }

  void addNames() {
    for (const auto& [id, function] : survey_.functions) names_[id] = addText(spv::OpString, survey_.names[id]);
  }

  void describeFunctions() {
    constexpr uint32_t kVersion = 0x10000;
    constexpr uint32_t kDwarfVersion = 4;
    const uint32_t type = describe(OpenCLDebugInfo100DebugTypeFunction, {0, survey_.void_type});
    uint32_t unit = 0;
    for (const auto& [id, function] : survey_.functions) {
      const uint32_t source = describe(OpenCLDebugInfo100DebugSource, {function.file});
      if (unit == 0) {
        unit = describe(OpenCLDebugInfo100DebugCompilationUnit,
                        {kVersion, kDwarfVersion, source, spv::SourceLanguageOpenCL_C});
      }
      scopes_[id] =
          describe(OpenCLDebugInfo100DebugFunction, {names_[id], type, source, function.line, 0, unit, names_[id],
                                                     OpenCLDebugInfo100FlagIsDefinition, function.line, id});
    }
  }

  Survey& survey_;
  Words words_;
  uint32_t instruction_set_ = 0;
  // By function.
  std::map<uint32_t, uint32_t> names_;
  std::map<uint32_t, uint32_t> scopes_;
  uint32_t scope_ = 0;
};

}  // namespace

std::string addLineScopes(std::string_view bytes) {
  protocol::words::Module module(bytes);
  Survey survey;
  module.forEach([&](Instruction instruction) { survey.add(instruction); });
  if (survey.is_described || survey.functions.empty() || survey.void_type == 0) return std::string(bytes);
  Writer writer(module.header(), survey);
  module.forEach([&](Instruction instruction) { writer.copy(instruction); });
  return writer.bytes();
}

}  // namespace plumbcl::compiler
