#include "compiler/protocol/binary.h"

#include <algorithm>
#include <bit>

#include "cache/sealed.h"
#include "compiler/protocol/messages.h"
#include "kernel-lib/abi/launch.h"

namespace plumbcl::protocol {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kMagic = "PlumbCL\0"sv;
// The version changes only when older releases must refuse the binary; a new field needs no new version.
constexpr std::string_view kMagicAndVersion = "PlumbCL\0\1\0\0\0"sv;

bool isSound(const ArgumentInfo& argument, uint32_t block_bytes) {
  const bool takes_a_word = argument.kind != ArgumentKind::Value;
  return argument.kind <= ArgumentKind::Queue && argument.passing <= Passing::Bytes &&
         argument.access <= ImageAccess::ReadWrite && (!takes_a_word || argument.size == sizeof(uint64_t)) &&
         uint64_t{argument.offset} + argument.size <= block_bytes;
}

bool isSound(const KernelInfo& kernel) {
  return kernel.sub_group_size > 0 && kernel.sub_group_size <= kPlumbItemGranule &&
         std::ranges::all_of(kernel.arguments, [&](const ArgumentInfo& argument) {
           return isSound(argument, kernel.argument_block_bytes);
         });
}

bool isSound(const Program& program) {
  // Only an executable's kernels can be launched.
  if (program.kind != ProgramKind::Executable) return program.kind < ProgramKind::Executable;
  const auto is_sound = [](const KernelInfo& kernel) { return isSound(kernel); };
  return std::has_single_bit(program.variable_alignment) && std::ranges::all_of(program.kernels, is_sound) &&
         std::ranges::all_of(program.inner_kernels, is_sound);
}

}  // namespace

std::string writeBinary(const Program& program) { return cache::seal(kMagicAndVersion, encode(program)); }

Program readBinary(std::string_view bytes) {
  if (!bytes.starts_with(kMagic)) throw InvalidBinary("it is not a PlumbCL program binary");
  if (bytes.size() >= kMagicAndVersion.size() && !bytes.starts_with(kMagicAndVersion)) {
    throw InvalidBinary("its format version is unknown; a later release of PlumbCL may have made it");
  }
  const std::optional<std::string_view> payload = cache::unseal(kMagicAndVersion, bytes);
  if (!payload) throw InvalidBinary("its checksum is wrong: it is truncated, padded or damaged");
  std::optional<Program> program = decodeProgram(*payload);
  if (!program || !isSound(*program)) throw InvalidBinary("its contents are malformed");
  return std::move(*program);
}

}  // namespace plumbcl::protocol
