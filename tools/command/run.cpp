// plumbcl run: becomes the given program, with PlumbCL as its only OpenCL platform.
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>

#include "tools/command/commands.h"
#include "tools/command/driver.h"

namespace plumbcl::tools {

int run(char** words) {
  selectOwnDriver();
  execvp(words[0], words);

  // The statuses are those of a shell.
  const int error = errno;
  std::fprintf(stderr, "plumbcl: cannot run %s: %s\n", words[0], std::strerror(error));
  return error == ENOENT ? 127 : 126;
}

}  // namespace plumbcl::tools
