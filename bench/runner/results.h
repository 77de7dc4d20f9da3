// What a run measures, and how the first driver is compared with the others, its peers.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

namespace plumbcl::bench {

struct Driver {
  std::string name;
  std::string vendors;  // The value of OCL_ICD_VENDORS that selects it.
  bool takes_spirv = false;
  std::vector<std::string> variables;  // More for its environment, each VARIABLE=VALUE.
};

// One figure of one driver. Less is better.
struct Result {
  std::optional<double> value;
  std::string failure;

  void keepLeast(double sample);
  // Withdraws the figure for good.
  void fail(std::string reason);
};

// Of all the cores together. An operation is one lane's multiply-add in single precision.
struct Peaks {
  double operations_per_second = 0;
  double bytes_per_second = 0;
};

// The time that no driver could beat by much, and what sets it.
struct Limit {
  double milliseconds = 0;
  std::string bound;
};

struct Row {
  std::string family;
  std::string name;
  std::string unit;
  std::vector<Result> results;  // In the order of the drivers.
  std::optional<Limit> limit;

  // The best peer's figure over the first driver's, if that one and some peer have a figure.
  std::optional<double> ratio() const;
};

struct Summary {
  size_t compared = 0;  // Rows with a ratio. The next three describe them.
  double geometric_mean = 0;
  double worst = 0;
  std::string worst_name;
  std::vector<std::string> failed;  // Rows in which the first driver failed.
};

Summary summarize(const std::vector<Row>& rows);

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count(); }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace plumbcl::bench
