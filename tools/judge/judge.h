// Gives a captured launch its verdict. docs/comparing.md explains the method.
#pragma once

#include <deque>
#include <string>

#include "tools/capture/reader.h"
#include "tools/judge/child.h"
#include "tools/judge/judgement.h"
#include "tools/judge/subject.h"
#include "tools/judge/tolerance.h"

namespace plumbcl::judge {

struct Settings {
  // PlumbCL's device for the reference run: "debug" also looks for bugs, and "cpu" does not.
  std::string reference = "debug";
  // Unless it is empty, the launch runs on the device that is named like this, which then stands as the vendor.
  std::string other_device;
  Tolerance tolerance;
  // For each run, and for each series of trials.
  Seconds limit{60};
};

// What goes wrong in running the launch makes it unchecked; only a damaged capture throws. If the launch could be
// compared, `expected` receives the vendor's results with ours in place of those that are unexplained.
Judgement judge(const capture::Reader& reader, const capture::Launch& launch, const Settings& settings,
                Snapshot* expected = nullptr);

// Programs repeat launches to time them. One that is like a recent one in every byte gets that one's judgement.
class Precedents {
 public:
  Judgement judge(const capture::Reader& reader, capture::Launch launch, const Settings& settings);

 private:
  std::deque<std::pair<capture::Launch, Judgement>> recent_;
};

}  // namespace plumbcl::judge
