// Reads the JSON that the driver answers with.
#pragma once

#include <string>
#include <vector>

#include "tools/judge/judgement.h"
#include "tools/judge/signature.h"

namespace plumbcl::judge {

// From clGetKernelArgLayoutPLUMBCL.
Layout parseLayout(const std::string& json);

// From clGetLastLaunchReportPLUMBCL: which of those that -plumbcl-vary named the kernel has.
std::vector<std::string> parseFreedoms(const std::string& json);

// From clGetLastWriterPLUMBCL.
Place parsePlace(const std::string& json);

struct Journal {
  // Those about kernels.
  std::vector<Finding> findings;
  // What the debug device could not check.
  std::vector<std::string> gaps;
};

Journal parseJournal(const std::string& lines);

}  // namespace plumbcl::judge
