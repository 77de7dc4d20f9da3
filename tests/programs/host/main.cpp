// An application for tests that need a process of their own:
//
//   program_host wait|twice|leave SOURCE...
//
// For each source it runs `k(global int* out)` on 64 work-items in groups of 16, and prints out[63] and the executor,
// or the error. With `twice` it launches a second time, and with `leave` it only enqueues.

#include <iostream>
#include <span>

#include "tests/support/kernel.h"

using namespace plumbcl::test;

int main(int argc, char** argv) {
  const std::string_view mode = argv[1];
  for (const char* source : std::span(argv + 2, argc - 2)) {
    try {
      const Buffer<cl_int> out(64);
      const Kernel kernel = Program(source).kernel();
      kernel.set(0, out);
      for (int launches = mode == "twice" ? 2 : 1; launches > 0; --launches) {
        OwnedEvent event;
        check(kernel.enqueue({.global = 64, .local = 16}, event.receive()), "enqueueing");
        if (mode == "leave") continue;
        const cl_event handle = event;
        check(clWaitForEvents(1, &handle), "waiting");
        const Report report = lastLaunchReport(kernel.get());
        std::cout << out.read().back() << ' ' << report.executor << (report.fell_back ? " fallback\n" : "\n");
      }
    } catch (const Error& error) {
      std::cout << error.what() << '\n';
    }
  }
}
