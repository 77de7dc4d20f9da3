// A helper that does what the "source" of a request tells it to, however badly that ends.

#include <fcntl.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <thread>

#include "cache/file.h"
#include "compiler/protocol/server.h"

namespace {

using namespace plumbcl::protocol;

Reply say(std::string text) { return {.success = true, .log = std::move(text)}; }

std::string openDescriptors() {
  std::string list;
  for (int number = 0; number < 1024; ++number) {
    if (fcntl(number, F_GETFD) >= 0) list += std::to_string(number) + ' ';
  }
  return list;
}

Reply obey(const Request& request) {
  const std::string& order = std::get<CompileRequest>(request).source;
  if (order == "helper") return say(std::to_string(getppid()));
  if (order == "descriptors") return say(openDescriptors());
  if (order == "folder") return say(plumbcl::cache::workingDirectory());
  if (order == "crash") {
    std::fputs("last words\n", stderr);
    std::raise(SIGSEGV);
  }
  if (order == "killed") std::raise(SIGKILL);
  if (order == "stop") std::raise(SIGSTOP);
  if (order == "exit") std::exit(3);
  if (order == "sleep") std::this_thread::sleep_for(std::chrono::hours(1));
  for (volatile bool spins = order == "spin"; spins;) {
  }
  if (order == "grow") return say(std::string(size_t{1} << 30, 'x'));
  return say(order);
}

}  // namespace

int main() { return serve(obey); }
