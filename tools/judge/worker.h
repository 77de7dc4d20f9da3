// Runs one captured launch on one device, in a process of its own. The command itself never starts a driver.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tools/judge/answers.h"
#include "tools/judge/child.h"
#include "tools/judge/opencl.h"
#include "tools/judge/subject.h"

namespace plumbcl::judge {

// The largest that PlumbCL has.
inline constexpr uint32_t kMaxSubGroupSize = 32;

// Worker::lastWrites, for whoever is not to mind failures.
using AskWriters = std::function<std::vector<std::optional<Write>>(uint32_t, std::span<const uint64_t>)>;

// Questions throw NoAnswer.
class Worker {
 public:
  Worker(const Subject& subject, DeviceChoice device);
  ~Worker();

  // Builds the program.
  Signature signature(Seconds limit);

  // Compiles the kernel, and does not run it.
  bool seesSubGroups(Seconds limit);

  struct Run {
    // Which of those that were asked for the kernel has.
    std::vector<std::string> freedoms;
    uint32_t sub_group_size = 0;
  };

  // `options` are those of cl_plumbcl_tools.
  Run run(const std::string& options, Seconds limit);
  Results results() const { return results_; }
  Snapshot snapshot() const;

  // These two are for the debug device. The journal survives a run that failed.
  Journal journal() const;
  // For each of these bytes, unless the kernel left it alone.
  std::vector<std::optional<Write>> lastWrites(uint32_t memory, std::span<const uint64_t> offsets, Seconds limit);

 private:
  class Inside;
  Message answer(const Message& question);

  const Subject& subject_;
  DeviceChoice device_;
  // Shared with the child.
  std::span<char> shared_;
  std::vector<std::span<char>> results_;
  cache::Descriptor journal_;
  // Null but in the child.
  std::unique_ptr<Inside> inside_;
  Child child_{[this](const Message& question) { return answer(question); }};
};

// The device's whole name. Throws NoAnswer if there is none.
std::string nameOfDevice(const DeviceChoice& device, Seconds limit);

}  // namespace plumbcl::judge
