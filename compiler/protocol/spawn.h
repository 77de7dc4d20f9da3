// Starts a program that is no child of the host.
//
// A child would raise SIGCHLD and turn up in the host's waitpid(-1). A clone with no exit signal does neither, but
// regains the signal when it calls exec. So such a clone starts the program and exits at once, leaving it to init.
#pragma once

#include <sys/types.h>

#include <string>

namespace plumbcl::protocol {

// The program gets `descriptor` as `number`, /dev/null as its standard streams and no other descriptor; default signal
// handling; a process group of its own, out of reach of Ctrl-C; and of the environment only PATH, TMPDIR and PLUMBCL_*.
// Returns its process id, or 0 under valgrind. Throws std::system_error.
pid_t spawnUnnoticed(const std::string& path, int descriptor, int number);

}  // namespace plumbcl::protocol
