// Temporary folders and other processes, for tests of what happens between runs.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace plumbcl::test {

// Removed with all that is in it.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const std::string& path() const { return path_; }
  // Makes any folders that `name` needs, and returns the file's path.
  std::string write(const std::string& name, std::string_view contents) const;
  // The paths of all regular files below it.
  std::vector<std::string> files() const;

 private:
  std::string path_;
};

std::string contentsOf(const std::string& path);
void overwrite(const std::string& path, std::string_view contents);

struct Finished {
  // The exit status, or 128 plus the signal.
  int status;
  std::string out;
  std::string err;
};

// `variables`, each NAME=VALUE, are added to this process's environment.
Finished runProcess(const std::vector<std::string>& command, const std::vector<std::string>& variables = {});

}  // namespace plumbcl::test
