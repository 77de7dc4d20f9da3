#include "runtime/checker/host_memory.h"

#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>
#include <valgrind/valgrind.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <cstring>
#include <vector>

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

void writeChanges(std::span<std::byte> to, const std::byte* now, const std::byte* before) {
  // At most every other byte starts a run, and one call takes IOV_MAX runs.
  constexpr size_t kPieceBytes = 2 * IOV_MAX;
  std::vector<iovec> runs;
  std::vector<std::byte> changed;
  for (size_t start = 0; start < to.size(); start += kPieceBytes) {
    const size_t end = std::min(start + kPieceBytes, to.size());
    if (std::memcmp(now + start, before + start, end - start) == 0) continue;
    runs.clear();
    changed.clear();
    for (size_t at = start; at < end; ++at) {
      if (now[at] == before[at]) continue;
      if (at == start || now[at - 1] == before[at - 1]) runs.push_back({&to[at], 0});
      ++runs.back().iov_len;
      changed.push_back(now[at]);
    }
    const iovec source{changed.data(), changed.size()};
    if (process_vm_readv(gettid(), runs.data(), runs.size(), &source, 1, 0) == std::ssize(changed)) continue;
    for (const iovec& run : runs) {
      if (copyCarefully(run.iov_base, now + (static_cast<std::byte*>(run.iov_base) - to.data()), run.iov_len) == 0)
        return;
    }
  }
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
