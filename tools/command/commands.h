// The subcommands. Each returns the exit status, or throws when it cannot do its job.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace plumbcl::tools {

inline constexpr int kProblemFound = 1;
inline constexpr int kCouldNotWork = 2;

// The words end with a null. Returns only if the program cannot be started.
int run(char** words);

// What is empty is left to the environment.
struct CheckRequest {
  std::vector<std::string> checks;
  std::vector<std::string> kernels;
  std::vector<std::string> suppressions;
  std::string report;
  unsigned gpus = 0;
};

int check(const CheckRequest& request, char** words);

struct BuildRequest {
  std::string file;
  std::string options;
  std::vector<std::string> macros;
  std::vector<std::string> include_folders;
  // Empty leaves it to the driver.
  std::vector<size_t> local_size;
  // Empty stands for all.
  std::vector<std::string> kernels;
  std::string binary_file;
  bool verbose = false;
};

int build(const BuildRequest& request);

struct RecordRequest {
  std::string file;
  std::vector<std::string> kernels;
  std::vector<std::string> launches;
};

// Returns the program's status.
int record(const RecordRequest& request, char** words);

// The folder that the driver would use in this environment, or empty.
std::string cacheFolder();
int showCache();
int clearCache();

int doctor();

}  // namespace plumbcl::tools
