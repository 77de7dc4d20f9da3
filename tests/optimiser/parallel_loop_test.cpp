// A width-1 work-item loop is marked parallel only for accesses that no other work-item can affect.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <sstream>

#include "tests/support/system.h"

namespace plumbcl::test {
namespace {

using testing::AllOf;
using testing::Each;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

const auto kMarked = AllOf(Not(IsEmpty()), Each(HasSubstr("!llvm.access.group")));
const auto kUnmarked = AllOf(Not(IsEmpty()), Each(Not(HasSubstr("!llvm.access.group"))));

class FinalCode {
 public:
  explicit FinalCode(const std::string& body) {
    const TemporaryFolder folder;
    const std::string path = folder.write(
        "k.cl", "kernel void k(global float* out, global int* in) {\nint g = get_global_id(0);\n" + body + "\n}");
    const Finished compiler = runProcess({PLUMBCL_HELPER, path, "k", "--local=64", "--width=1", "--emit=ir"});
    EXPECT_EQ(compiler.status, 0) << compiler.err;
    code_ = compiler.out;
    remarks_ = compiler.err;
  }

  std::vector<std::string> linesWith(const std::string& first, const std::string& second = "") const {
    std::vector<std::string> found;
    std::istringstream lines(code_);
    for (std::string line; std::getline(lines, line);) {
      if (line.find(first) != std::string::npos && line.find(second) != std::string::npos) found.push_back(line);
    }
    return found;
  }

  bool isWhollyParallel() const { return remarks_.find("missed  parallel-loop") == std::string::npos; }

 private:
  std::string code_;
  std::string remarks_;
};

TEST(ParallelLoop, CoversGlobalAndLocalAccesses) {
  const FinalCode code(
      "local float s[64]; s[get_local_id(0)] = in[g]; barrier(CLK_LOCAL_MEM_FENCE); out[g] = s[in[g]];");
  EXPECT_THAT(code.linesWith("llvm.loop.parallel_accesses"), Not(IsEmpty()));
  EXPECT_THAT(code.linesWith("store ", "addrspace(1)"), kMarked);
  EXPECT_THAT(code.linesWith("store ", "addrspace(3)"), kMarked);
  EXPECT_TRUE(code.isWhollyParallel());
}

TEST(ParallelLoop, LeavesOutAtomics) {
  const FinalCode code("out[g] = atomic_inc(&in[g % 3]);");
  EXPECT_THAT(code.linesWith("atomicrmw"), kUnmarked);
  EXPECT_THAT(code.linesWith("store float"), kMarked);
  EXPECT_FALSE(code.isWhollyParallel());
}

TEST(ParallelLoop, LeavesOutLocalAtomicsOnceTheyArePlain) {
  const FinalCode code(
      "local int s[8]; atomic_xchg(&s[g % 8], 0); barrier(CLK_LOCAL_MEM_FENCE); out[g] = atomic_inc(&s[in[g]]);");
  EXPECT_THAT(code.linesWith("store i32", "addrspace(3)"), kUnmarked);
}

TEST(ParallelLoop, LeavesOutVolatileAccesses) {
  const FinalCode code("out[g] = ((volatile global int*)in)[g];");
  EXPECT_THAT(code.linesWith("load volatile"), kUnmarked);
  EXPECT_FALSE(code.isWhollyParallel());
}

TEST(ParallelLoop, LeavesOutCalls) {
  const FinalCode code(R"(printf("%d\n", in[g]);)");
  EXPECT_THAT(code.linesWith("call i32 %"), kUnmarked);
  EXPECT_FALSE(code.isWhollyParallel());
}

const std::string kFillPrivateArray = "short a[200]; for (int i = 0; i < in[0]; ++i) a[in[i]] = g + i;";

TEST(ParallelLoop, LeavesOutAPrivateArrayThatWorkItemsUseInTurn) {
  const FinalCode code(kFillPrivateArray + "out[g] = a[in[g]];");
  EXPECT_THAT(code.linesWith("store i16"), kUnmarked);
  EXPECT_THAT(code.linesWith("load i16"), kUnmarked);
  EXPECT_FALSE(code.isWhollyParallel());
}

TEST(ParallelLoop, CoversAPrivateArrayThatEachWorkItemKeeps) {
  const FinalCode code(kFillPrivateArray + "barrier(CLK_LOCAL_MEM_FENCE); out[g] = a[in[g]];");
  EXPECT_THAT(code.linesWith("store i16"), kMarked);
  EXPECT_TRUE(code.isWhollyParallel());
}

}  // namespace
}  // namespace plumbcl::test
