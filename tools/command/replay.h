// plumbcl replay and plumbcl compare. Each returns the exit status, or throws when it cannot do its job.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tools/judge/tolerance.h"

namespace plumbcl::tools {

struct ReplayRequest {
  // For compare, where to keep the capture, or empty.
  std::string file;
  std::vector<std::string> kernels;
  std::vector<std::string> launches;
  std::string device = "debug";
  judge::Tolerance tolerance;
  double timeout_seconds = 60;
  std::string json_file;
  std::string html_file;
  // The launch to extract, or 0.
  uint64_t extract = 0;
  std::string extract_folder;
};

int replay(const ReplayRequest& request);

// The words end with a null.
int compare(const ReplayRequest& request, char** words);

}  // namespace plumbcl::tools
