#include "runtime/checker/host_memory.h"

#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>
#include <valgrind/valgrind.h>

#include <cerrno>
#include <cstring>

#include "runtime/checker/checks.h"
#include "runtime/checker/sink.h"

namespace plumbcl::runtime {
namespace {

bool isMapped(const void* address, size_t size) {
  const uintptr_t lead = reinterpret_cast<uintptr_t>(address) % getpagesize();
  return msync(const_cast<char*>(static_cast<const char*>(address)) - lead, lead + size, MS_ASYNC) == 0;
}

}  // namespace

size_t copyCarefully(void* to, const void* from, size_t size) {
  size_t done = 0;
  while (done < size) {
    const iovec local{static_cast<char*>(to) + done, size - done};
    const iovec remote{const_cast<char*>(static_cast<const char*>(from)) + done, size - done};
    // A thread's id, since the process's names nothing once its first thread has left.
    const ssize_t count = process_vm_readv(gettid(), &local, 1, &remote, 1, 0);
    if (count < 0 && (errno == ENOSYS || errno == EPERM) && isMapped(to, size) && isMapped(from, size)) {
      // Some sandboxes forbid the call.
      std::memcpy(to, from, size);
      return size;
    }
    if (count <= 0) break;
    done += count;
  }
  return done;
}

bool isReadable(const void* address) {
  char byte = 0;
  return copyCarefully(&byte, address, 1) == 1;
}

bool guardsTransfers() {
  // Memcheck must see the copy, to follow which bytes are defined.
  return hasPassed(Milestone::Context) && enabledChecks().has(FindingKind::HostPointer) && !RUNNING_ON_VALGRIND;
}

void copyOrThrow(std::byte* to, const std::byte* from, size_t size) {
  if (const size_t done = copyCarefully(to, from, size); done < size) throw HostFault(to + done, from + done);
}

}  // namespace plumbcl::runtime
