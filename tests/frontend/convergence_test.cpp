// Which work-items of a sub-group are together in divergent code. `active` gives them as a bit each.
#include "tests/frontend/evaluate.h"

namespace plumbcl::test {
namespace {

using testing::Each;
using testing::ElementsAre;

std::vector<int> inGroupOfFour(const std::string& body) {
  const std::string source =
      "int active(void) { return sub_group_ballot(1).x; }\n" + kernelWith("int id = get_local_id(0);\n" + body);
  return evaluate(source, 4, kOpenCl3, {.global = 4, .local = 4});
}

TEST(Convergence, TwoCallsOfOneFunctionAreTwoPlaces) {
  EXPECT_THAT(inGroupOfFour("if (id < in[1]) out[id] = active(); else out[id] = 16 * active();"),
              ElementsAre(0x1, 0xe0, 0xe0, 0xe0));
}

TEST(Convergence, BranchesMeetAgain) {
  EXPECT_THAT(inGroupOfFour("if (id & in[1]) out[id] = active(); out[id] = 16 * out[id] + active();"),
              ElementsAre(0x0f, 0xaf, 0x0f, 0xaf));
}

TEST(Convergence, NobodyRunsAheadIntoTheNextIteration) {
  EXPECT_THAT(inGroupOfFour(R"(
    int i = 0;
    while (i < in[2]) {
      if (i++ != id % 2) continue;
      out[id] = active();
    })"),
              ElementsAre(0x5, 0xa, 0x5, 0xa));
}

TEST(Convergence, ThoseWhoLeaveALoopWaitForTheRest) {
  EXPECT_THAT(inGroupOfFour(R"(
    for (int outer = 0; outer < in[2]; ++outer) {
      for (int i = 0; i < id; ++i) active();
      out[id] = 16 * out[id] + active();
    })"),
              Each(0xff));
}

TEST(Convergence, ADeclarationInALoopDoesNotChangeWhoIsTogether) {
  const auto leaving = [](const std::string& declaration) {
    return inGroupOfFour("for (int i = 0; i < in[9]; ++i) {" + declaration +
                         "if (i == id) { out[id] = active(); break; } }");
  };
  EXPECT_EQ(leaving("int unused = i;"), leaving(""));
}

TEST(Convergence, ThoseWhoReturnedAreAbsent) {
  EXPECT_THAT(inGroupOfFour("if (id == in[2]) return; out[id] = active();"), ElementsAre(0xb, 0xb, 0, 0xb));
}

}  // namespace
}  // namespace plumbcl::test
