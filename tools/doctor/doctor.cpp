// plumbcl doctor: goes through what a program needs to reach the driver, and says how to fix what is wrong.
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <system_error>
#include <vector>

#include "cache/file.h"
#include "tools/command/commands.h"
#include "tools/doctor/checks.h"

namespace plumbcl::tools {
namespace {

struct Check {
  std::string_view name;
  Diagnosis (*examine)();
  // It is skipped unless these earlier ones found no problem.
  std::vector<std::string_view> needs;
};

const Check kChecks[] = {
    {"processor", checkProcessor},
    {"driver", checkDriver},
    {"helper", checkHelper},
    {"cache", checkCache},
    {"loader", checkLoader, {"driver"}},
    {"registration", checkRegistration, {"loader"}},
    {"conda", checkConda, {"driver"}},
    {"settings", checkSettings, {"loader"}},
    {"kernel", checkKernel, {"processor", "helper", "loader"}},
    {"spir-v", checkSpirv, {"helper", "loader"}},
};

constexpr unsigned kSecondsPerCheck = 120;
// Sets the statuses that stand for a Health apart from those with which a library might call exit.
constexpr int kFirstStatus = 80;

void printRow(std::string_view label, std::string_view name, std::string_view text) {
  for (size_t start = 0, end = 0; start < text.size(); start = end + 1) {
    end = std::min(text.find('\n', start), text.size());
    fmt::print("{:9}{:14}{}\n", label, name, text.substr(start, end - start));
    label = name = "";
  }
  std::fflush(stdout);
}

Health report(const Check& check, const Diagnosis& diagnosis) {
  if (diagnosis.health == Health::NotApplicable) return diagnosis.health;
  constexpr const char* kLabels[] = {"ok", "warning", "PROBLEM"};
  printRow(kLabels[static_cast<int>(diagnosis.health)], check.name, diagnosis.finding);
  printRow("", "  to fix:", diagnosis.remedy);
  return diagnosis.health;
}

Diagnosis examineOrExplain(const Check& check) {
  try {
    return check.examine();
  } catch (const std::exception& error) {
    return {Health::Broken, error.what()};
  }
}

Diagnosis explainDeath(int status) {
  const std::string how = WIFEXITED(status)             ? fmt::format("exited with status {}", WEXITSTATUS(status))
                          : WTERMSIG(status) == SIGALRM ? fmt::format("hung for {} seconds", kSecondsPerCheck)
                                                        : fmt::format("crashed: {}", strsignal(WTERMSIG(status)));
  return {Health::Broken, "the check " + how,
          "A loader starts every driver and layer that it knows, so one that is broken stops all programs.\n"
          "Move the other .icd files out of the vendors folder, and unset OPENCL_LAYERS, to find which."};
}

Health runApart(const Check& check) {
  const pid_t child = fork();
  if (child < 0) throw std::system_error(errno, std::generic_category(), "cannot start a process");
  if (child == 0) {
    alarm(kSecondsPerCheck);
    dup2(memfd_create("stderr", MFD_CLOEXEC), STDERR_FILENO);
    _exit(kFirstStatus + static_cast<int>(report(check, examineOrExplain(check))));
  }
  int status = 0;
  waitpid(child, &status, 0);
  const auto health = static_cast<Health>(WEXITSTATUS(status) - kFirstStatus);
  const bool reported = WIFEXITED(status) && health >= Health::Fine && health <= Health::NotApplicable;
  return reported ? health : report(check, explainDeath(status));
}

}  // namespace

std::string errorOutput() { return cache::readFile("/proc/self/fd/2").value_or(""); }

int doctor() {
  // Whoever started us may have had it ignored, which would lose the checks' statuses.
  std::signal(SIGCHLD, SIG_DFL);
  std::vector<std::string_view> failed;
  for (const Check& check : kChecks) {
    const auto obstacle = std::ranges::find_first_of(check.needs, failed);
    if (obstacle != check.needs.end()) printRow("skipped", check.name, fmt::format("it needs the {}", *obstacle));
    if (obstacle != check.needs.end() || runApart(check) == Health::Broken) failed.push_back(check.name);
  }
  return failed.empty() ? EXIT_SUCCESS : kProblemFound;
}

}  // namespace plumbcl::tools
