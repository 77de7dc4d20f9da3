#include "tests/capture/recorded.h"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tools/capture/writer.h"

namespace plumbcl::test {
namespace {

[[noreturn]] void runChild(const std::function<void()>& program, const std::string& path) {
  setenv("OPENCL_LAYERS", LAYER, /*overwrite=*/1);
  setenv(capture::kCaptureVariable, path.c_str(), /*overwrite=*/1);
  const rlimit no_core{};
  setrlimit(RLIMIT_CORE, &no_core);
  // Turns a deadlock into a failure.
  alarm(240);
  try {
    program();
  } catch (const std::exception& error) {
    ADD_FAILURE() << error.what();
  }
  std::fflush(nullptr);
  _exit(testing::Test::HasFailure() ? EXIT_FAILURE : EXIT_SUCCESS);
}

}  // namespace

Recorded::Recorded(const std::function<void()>& program, const capture::Selection& selection, int status) {
  capture::createCapture(path, selection);
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child == 0) runChild(program, path);
  int ending = 0;
  waitpid(child, &ending, 0);
  EXPECT_EQ(WIFSIGNALED(ending) ? 128 + WTERMSIG(ending) : WEXITSTATUS(ending), status);
  reader.emplace(path);
  while (std::optional<capture::Launch> launch = reader->next()) launches.push_back(std::move(*launch));
  EXPECT_EQ(launches.size(), reader->totals().launches_recorded);
}

}  // namespace plumbcl::test
