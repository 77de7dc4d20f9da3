// Builds a captured program again, so that its source sees what it saw of the vendor.
#pragma once

#include <string>
#include <vector>

#include "tools/capture/model.h"
#include "tools/judge/opencl.h"

namespace plumbcl::judge {

// The file name of a unit's source in reports: program.cl, or for a linked program's program1.cl and so on.
std::string nameOfUnit(const capture::Program& program, size_t index);

class Rebuild {
 public:
  // Compiles the units. Throws std::runtime_error with the compiler's first complaint.
  Rebuild(const Session& session, const capture::Launch& launch);

  // A new executable, which the caller releases.
  cl_program link(const std::string& more_options);

  // Those that the device does not know.
  const std::vector<std::string>& droppedOptions() const { return dropped_; }
  // The source did not compile with them, as when they select inline assembly.
  bool lacksVendorMacros() const { return lacks_macros_; }

 private:
  void compileAll();
  cl_program compile(const capture::Unit& unit, const std::string& name);
  cl_program create(const capture::Unit& unit, const std::string& prefix) const;
  cl_program fromSource(const std::string& text) const;
  std::string usable(const std::string& options) const;
  void dropRefusedOption(cl_program failed, const std::string& options);

  const Session& session_;
  const capture::Program& program_;
  const capture::Device& vendor_;
  std::vector<cl_program> objects_;
  std::vector<std::string> dropped_;
  bool lacks_macros_ = false;
};

}  // namespace plumbcl::judge
