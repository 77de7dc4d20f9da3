#include "tests/support/buffer.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cstring>

namespace plumbcl::test {

RawBuffer::RawBuffer(size_t bytes, const void* contents, Guard guard) : bytes_(bytes) {
  cl_int code = CL_SUCCESS;
  if (guard == Guard::None) {
    const std::vector<char> zeros(contents == nullptr ? bytes : 0);
    void* initial = const_cast<void*>(contents == nullptr ? zeros.data() : contents);
    memory_ = OwnedMemory(clCreateBuffer(session().context, CL_MEM_COPY_HOST_PTR, bytes, initial, &code));
  } else {
    const size_t page = getpagesize();
    const size_t open_bytes = (bytes + page - 1) / page * page;
    const size_t mapped_bytes = open_bytes + 2 * page;
    void* mapping = mmap(nullptr, mapped_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED) throw Error(CL_OUT_OF_HOST_MEMORY, "cannot map a guarded buffer");
    pages_.reset(mapping, [=](void* address) { munmap(address, mapped_bytes); });
    char* open = static_cast<char*>(mapping) + page;
    mprotect(open, open_bytes, PROT_READ | PROT_WRITE);
    char* start = guard == Guard::After ? open + open_bytes - bytes : open;
    if (contents != nullptr) std::memcpy(start, contents, bytes);
    memory_ = OwnedMemory(clCreateBuffer(session().context, CL_MEM_USE_HOST_PTR, bytes, start, &code));
  }
  check(code, "clCreateBuffer");
}

void RawBuffer::readInto(void* destination) const {
  check(clEnqueueReadBuffer(session().queue, memory_, CL_TRUE, 0, bytes_, destination, 0, nullptr, nullptr),
        "clEnqueueReadBuffer");
}

void RawBuffer::writeFrom(const void* source) const {
  check(clEnqueueWriteBuffer(session().queue, memory_, CL_TRUE, 0, bytes_, source, 0, nullptr, nullptr),
        "clEnqueueWriteBuffer");
}

}  // namespace plumbcl::test
