// What recording costs, as a table on standard output.
#pragma once

#include <functional>
#include <string>

#include "bench/runner/measure.h"

namespace plumbcl::bench {

class RecordingTable {
 public:
  explicit RecordingTable(const Method& method);

  void add(const std::string& name, const std::function<RecordingTimes()>& measure);

  // Prints the totals. False if a kernel failed, or there was none.
  bool finish() const;

 private:
  // What recording adds to some runs, and the time to copy their bytes.
  struct Cost {
    double added = 0;
    double copy = 0;

    void add(double runs, double added_to_each, double copy_for_each);
  };

  Method method_;
  Cost first_, later_, whole_;
  bool failed_ = false;
};

}  // namespace plumbcl::bench
