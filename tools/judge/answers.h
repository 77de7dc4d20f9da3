// Reads the JSON that the driver answers with.
#pragma once

#include <string>
#include <vector>

#include "tools/judge/judgement.h"
#include "tools/judge/signature.h"

namespace plumbcl::judge {

// From clGetKernelArgLayoutPLUMBCL.
Layout parseLayout(const std::string& json);

// From a report on a kernel: the freedoms that it has, of those that -plumbcl-vary applied or of the others.
std::vector<std::string> parseFreedoms(const std::string& json, bool applied);

// From clGetLastWriterPLUMBCL.
struct Write {
  Place place;
  // A scalar's name. Empty if it was a copy.
  std::string type;
  bool is_defined = true;
};

Write parseWrite(const std::string& json);

struct Journal {
  // Those about kernels.
  std::vector<Finding> findings;
  // What the debug device could not check.
  std::vector<std::string> gaps;
};

Journal parseJournal(const std::string& lines);

}  // namespace plumbcl::judge
