#include "compiler/protocol/binary.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "compiler/protocol/messages.h"

namespace plumbcl::protocol {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

Program sample() {
  const ArgumentInfo argument{.kind = ArgumentKind::Global, .name = "out", .size = 8, .may_write = false};
  const KernelInfo kernel{.name = "k", .arguments = {argument}, .argument_block_bytes = 8, .sub_group_size = 8};
  return {.bitcode = std::string("BC\xc0\xde\0\1", 6), .kernels = {kernel}, .variable_bytes = 12};
}

TEST(Binary, HoldsAProgram) {
  const Program program = readBinary(writeBinary(sample()));
  EXPECT_EQ(program.bitcode, sample().bitcode);
  EXPECT_EQ(program.variable_bytes, 12u);
  EXPECT_EQ(program.kernels.at(0).arguments.at(0).name, "out");
  EXPECT_FALSE(program.kernels.at(0).arguments.at(0).may_write);
}

TEST(Binary, IsRefusedAfterAnyDamage) {
  const std::string sound = writeBinary(sample());
  for (size_t i = 0; i < sound.size(); ++i) {
    EXPECT_THROW(readBinary(sound.substr(0, i)), InvalidBinary) << "cut at " << i;
    std::string flipped = sound;
    flipped[i] ^= 1;
    EXPECT_THROW(readBinary(flipped), InvalidBinary) << "flipped at " << i;
  }
}

TEST(Binary, SaysWhyItIsRefused) {
  std::string later = writeBinary(sample());
  later[8] = 2;
  EXPECT_THAT([&] { readBinary(later); }, ThrowsMessage<InvalidBinary>(HasSubstr("later release")));
  EXPECT_THAT([] { readBinary("\177ELF"); }, ThrowsMessage<InvalidBinary>(HasSubstr("not a PlumbCL")));

  Program unsound = sample();
  unsound.kernels[0].arguments[0].offset = 4;
  EXPECT_THAT([&] { readBinary(writeBinary(unsound)); }, ThrowsMessage<InvalidBinary>(HasSubstr("malformed")));
}

TEST(Messages, IgnoreUnknownFieldsAndDefaultMissingOnes) {
  // {"kind": 1, "later": true}
  const Program program = decodeProgram("\xa2\x64kind\x01\x65later\xf5").value();
  EXPECT_EQ(program.kind, ProgramKind::Library);
  EXPECT_EQ(program.variable_bytes, 0u);
}

TEST(Messages, AreNothingWhenNestedWithoutEnd) {
  // Arrays of one, arrays and byte strings of no given length, and tags.
  for (const char opener : {'\x81', '\x9f', '\x5f', '\xc6'}) {
    EXPECT_FALSE(decodeProgram("\xa1\x65later" + std::string(1'000'000, opener) + '\x01'));
  }
  EXPECT_TRUE(decodeProgram("\xa1\x65later" + std::string(20, '\x81') + '\x01'));
}

TEST(Messages, AreNothingWhenCutShort) {
  const std::string reply = encode(Reply{.success = true, .program = sample()});
  ASSERT_TRUE(decodeReply(reply));
  for (size_t size = 0; size < reply.size(); ++size) EXPECT_FALSE(decodeReply(reply.substr(0, size))) << size;
}

}  // namespace
}  // namespace plumbcl::protocol
