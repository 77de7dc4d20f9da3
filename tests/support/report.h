// What cl_plumbcl_tools says about a kernel's machine code.
#pragma once

#include <CL/cl.h>

#include <array>
#include <iosfwd>
#include <string>
#include <string_view>
#include <vector>

namespace plumbcl::test {

struct Remark {
  std::string pass;
  bool applied = false;
  unsigned line = 0;
  std::string message;
};

struct Report {
  // "optimised" or "reference".
  std::string executor;
  unsigned width = 0;
  bool fell_back = false;
  std::string fallback_reason;
  // What the code relies on: the size of every group, or zeros; and other facts, by name.
  std::array<size_t, 3> local_size{};
  std::vector<std::string> assumes;
  std::vector<Remark> remarks;

  // Whether `pass` did something anywhere in the kernel.
  bool applied(std::string_view pass) const;
  // The messages of all its remarks, a line each.
  std::string messages(std::string_view pass) const;
};

std::ostream& operator<<(std::ostream& out, const Report& report);

// An empty `local_size` leaves it to the driver.
Report kernelReport(cl_kernel kernel, const std::vector<size_t>& local_size);
Report lastLaunchReport(cl_kernel kernel);

}  // namespace plumbcl::test
