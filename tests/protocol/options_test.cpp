#include "compiler/protocol/options.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

namespace plumbcl::protocol {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Options parse(std::string_view text, Stage stage = Stage::Compile) {
  Options options;
  parseOptions(text, stage, options);
  return options;
}

std::vector<std::string> macros(std::string_view text) {
  std::vector<std::string> all;
  for (const Macro& macro : parse(text).compile.macros) all.push_back((macro.undefine ? "!" : "") + macro.text);
  return all;
}

std::string refusal(std::string_view text, Stage stage = Stage::Compile) {
  try {
    parse(text, stage);
  } catch (const InvalidOptions& error) {
    return error.what();
  }
  return "accepted";
}

TEST(Options, TakeEveryFormOfMacro) {
  EXPECT_THAT(macros("-DA -D B -DC=1 -D D=2 -DE= -UA -U B"), ElementsAre("A", "B", "C=1", "D=2", "E=", "!A", "!B"));
  EXPECT_THAT(macros(R"(-DA="1 + 2" -D "B=unsigned int" "-DC=a b" -DD='x y' -D'E=1 2')"),
              ElementsAre("A=1 + 2", "B=unsigned int", "C=a b", "D=x y", "E=1 2"));
  EXPECT_THAT(macros("-DF(a, b)=((a) * (b)) -D G=(1 << 4) -DH={1, 2} -DI=-1"),
              ElementsAre("F(a, b)=((a) * (b))", "G=(1 << 4)", "H={1, 2}", "I=-1"));
  EXPECT_THAT(macros(R"(-DS=\"a b\n\" -DT='"c d"' -DU="\"e\"" -DV=\"it's\" -DW)"),
              ElementsAre(R"(S="a b\n")", R"(T="c d")", R"(U="e")", R"(V="it's")", "W"));
  EXPECT_THAT(macros(R"(-DA='a' -DB=' ' -DC='\n' -DD='\'' -DE='"' -DF='(')"),
              ElementsAre("A='a'", "B=' '", R"(C='\n')", R"(D='\'')", R"(E='"')", "F='('"));
  EXPECT_THAT(macros(R"(-D "A=\"" -D "B=(" -D "C=\"}")"), ElementsAre("A=\"", "B=(", "C=\"}"));
  EXPECT_THAT(macros("\t-DA=1\r\n-DB=2\n"), ElementsAre("A=1", "B=2"));
}

TEST(Options, TakePathsAsPeopleQuoteThem) {
  EXPECT_THAT(parse(R"(-Ia -I b -I"c d" -I "e f" -I 'g h' -I'i j' -I k\ l -I o'neil -I d'arcy -I "x (86) y" -I "")")
                  .compile.include_folders,
              ElementsAre("a", "b", "c d", "e f", "g h", "i j", "k l", "o'neil", "d'arcy", "x (86) y", ""));
  EXPECT_THAT(parse("-include \"a b.h\"").compile.forced_includes, ElementsAre("a b.h"));
}

TEST(Options, AreSplitInLinearTime) {
  const std::string spaces(2'000'000, ' ');
  EXPECT_THAT(macros("-DA=(" + spaces + ")"), ElementsAre("A=(" + spaces + ")"));
}

TEST(Options, SpellOutWhatTheyImply) {
  const MathOptions fast = parse("-cl-fast-relaxed-math").compile.math;
  EXPECT_TRUE(fast.finite_math_only && fast.unsafe_math_optimizations && fast.no_signed_zeros && fast.mad_enable);
  const MathOptions unsafe = parse("-cl-unsafe-math-optimizations", Stage::Link).link.math;
  EXPECT_TRUE(unsafe.no_signed_zeros && unsafe.mad_enable);
  EXPECT_FALSE(unsafe.finite_math_only || unsafe.fast_relaxed_math);
}

TEST(Options, ChooseTheLanguage) {
  EXPECT_EQ(parse("").compile.language_version, 120u);
  EXPECT_EQ(parse("-cl-std=CL1.1 -cl-std=CL3.0").compile.language_version, 300u);
  EXPECT_THAT(refusal("-cl-std=CL2.5"), HasSubstr("CL3.0"));
}

TEST(Options, PassOverOtherVendorsTuning) {
  EXPECT_EQ(refusal("-cl-nv-verbose -cl-nv-maxrregcount=32 -cl-intel-256-GRF-per-thread -fno-bin-source -O3"),
            "accepted");
}

TEST(Options, SayHowToRun) {
  const RunOptions run = parse("-plumbcl-width=8 -plumbcl-disable=a,b -plumbcl-disable=c -plumbcl-isa=sse4").run;
  EXPECT_EQ(run.tuning.width, 8u);
  EXPECT_THAT(run.tuning.disabled, ElementsAre("a", "b", "c"));
  EXPECT_EQ(run.instruction_set, InstructionSet::Sse4);
}

TEST(Options, AreRefusedWithTheCause) {
  EXPECT_THAT(refusal("-cl-fast-math"), HasSubstr("'-cl-fast-math' is unknown"));
  EXPECT_THAT(refusal("-I /my folder"), HasSubstr("quote"));
  EXPECT_THAT(refusal("-I \"open"), HasSubstr("not closed"));
  EXPECT_THAT(refusal("-D"), HasSubstr("needs a value"));
  EXPECT_THAT(refusal("-D -w"), HasSubstr("name"));
  EXPECT_THAT(refusal("-plumbcl-width=3"), HasSubstr("power of two"));
  EXPECT_THAT(refusal("-create-library"), HasSubstr("clLinkProgram"));
  EXPECT_THAT(refusal("-DA", Stage::Link), HasSubstr("for compiling"));
  EXPECT_THAT(refusal("-enable-link-options", Stage::Link), HasSubstr("-create-library"));
}

TEST(Options, AreAcceptedOrRefusedWhateverTheText) {
  constexpr std::string_view kPieces[] = {"-D", "-I", " ", "\"", "'", "\\", "(", ")", "=", "a"};
  std::minstd_rand random(1);  // NOLINT(bugprone-random-generator-seed)
  int accepted = 0;
  for (int round = 0; round < 5000; ++round) {
    std::string text = "-D";
    for (unsigned count = random() % 10; count > 0; --count) text += kPieces[random() % std::size(kPieces)];
    if (refusal(text) == "accepted") ++accepted;
  }
  EXPECT_GT(accepted, 500);
}

}  // namespace
}  // namespace plumbcl::protocol
