// Buffers, SVM, and the commands that move their bytes.
#include "tests/support/buffer.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <cstring>
#include <random>
#include <set>

#include "tests/api/helpers.h"

namespace plumbcl::test {
namespace {

using Bytes = std::vector<uint8_t>;
using Triple = std::array<size_t, 3>;

Bytes noise(size_t size) {
  Bytes bytes(size);
  uint32_t state = size;
  for (uint8_t *byte = bytes.data(), *end = byte + size; byte != end; ++byte) *byte = (state = state * 69069 + 1) >> 24;
  return bytes;
}

cl_context context() { return session().context; }
cl_command_queue queue() { return session().queue; }

void* map(cl_mem buffer, cl_map_flags flags, size_t offset, size_t size) {
  return create(clEnqueueMapBuffer, queue(), buffer, CL_TRUE, flags, offset, size, 0, nullptr, nullptr);
}

TEST(Buffers, RefuseBadFlagsSizesAndPointers) {
  char byte = 0;
  const auto refusal = [](cl_mem_flags flags, size_t size, void* pointer) {
    return errorOf(clCreateBuffer, context(), flags, size, pointer);
  };
  EXPECT_EQ(refusal(CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, 1, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(refusal(CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS, 1, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(refusal(CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR, 1, &byte), CL_INVALID_VALUE);
  EXPECT_EQ(refusal(CL_MEM_SVM_ATOMICS, 1, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(refusal(CL_MEM_COPY_HOST_PTR, 1, nullptr), CL_INVALID_HOST_PTR);
  EXPECT_EQ(refusal(0, 1, &byte), CL_INVALID_HOST_PTR);
  EXPECT_EQ(refusal(0, 0, nullptr), CL_INVALID_BUFFER_SIZE);
  EXPECT_EQ(refusal(0, SIZE_MAX, nullptr), CL_INVALID_BUFFER_SIZE);
}

TEST(Buffers, RefuseBadRangesAndForbiddenAccess) {
  const OwnedMemory buffer = newBuffer(context(), 256, CL_MEM_HOST_READ_ONLY);
  Bytes host(256);
  const auto read = [&](cl_command_queue on, size_t offset, size_t size, void* to) {
    return clEnqueueReadBuffer(on, buffer, CL_TRUE, offset, size, to, 0, nullptr, nullptr);
  };
  EXPECT_EQ(read(queue(), 256, 0, host.data()), CL_SUCCESS);
  EXPECT_EQ(read(queue(), SIZE_MAX, 2, host.data()), CL_INVALID_VALUE);
  EXPECT_EQ(read(queue(), 1, 256, host.data()), CL_INVALID_VALUE);
  EXPECT_THAT(lastReason(), testing::HasSubstr("256 bytes at offset 1 end past the buffer, which has 256"));
  EXPECT_EQ(read(queue(), 0, 1, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(read(Session().queue, 0, 1, host.data()), CL_INVALID_CONTEXT);
  EXPECT_EQ(clEnqueueReadBuffer(queue(), buffer, CL_TRUE, 0, 1, host.data(), 1, nullptr, nullptr),
            CL_INVALID_EVENT_WAIT_LIST);
  EXPECT_EQ(clEnqueueWriteBuffer(queue(), buffer, CL_TRUE, 0, 1, host.data(), 0, nullptr, nullptr),
            CL_INVALID_OPERATION);
  EXPECT_EQ(errorOf(clEnqueueMapBuffer, queue(), buffer.get(), CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION, 0, 1, 0,
                    nullptr, nullptr),
            CL_INVALID_OPERATION);
  EXPECT_EQ(clEnqueueFillBuffer(queue(), buffer, "abc", 3, 0, 3, 0, nullptr, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(clEnqueueFillBuffer(queue(), buffer, "ab", 2, 1, 2, 0, nullptr, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(clEnqueueCopyBuffer(queue(), buffer, newSubBuffer(buffer, 128, 128), 120, 0, 9, 0, nullptr, nullptr),
            CL_MEM_COPY_OVERLAP);
}

// The largest size is split among the workers.
TEST(Buffers, CopyAndFillExactlyTheirRange) {
  for (size_t size : {128, 40'064, 1'500'032}) {
    const Bytes source = noise(size);
    const Buffer<uint8_t> from(source, Guard::After);
    const Buffer<uint8_t> to(size + 256);
    Bytes expected(size + 256);
    check(clEnqueueCopyBuffer(queue(), from.get(), to.get(), 1, 3, size - 1, 0, nullptr, nullptr), "copy");
    std::memcpy(&expected[3], &source[1], size - 1);
    ASSERT_TRUE(to.read() == expected) << size;

    for (size_t width : {1, 4, 128}) {
      check(clEnqueueFillBuffer(queue(), to.get(), source.data(), width, width, size - width, 0, nullptr, nullptr),
            "fill");
      for (size_t i = width; i < size; i += width) std::memcpy(&expected[i], source.data(), width);
      ASSERT_TRUE(to.read() == expected) << size << " " << width;
    }
  }
}

TEST(Buffers, ReadIntoTheirOwnHostMemory) {
  Bytes host = noise(2 << 20);
  const Bytes expected(host.begin(), host.end() - 5);
  const OwnedMemory buffer = newBuffer(context(), host.size(), CL_MEM_USE_HOST_PTR, host.data());
  check(clEnqueueReadBuffer(queue(), buffer, CL_TRUE, 0, expected.size(), &host[5], 0, nullptr, nullptr), "read");
  EXPECT_EQ(std::memcmp(&host[5], expected.data(), expected.size()), 0);
}

TEST(Buffers, AreAlignedDisjointAndStaggered) {
  std::vector<OwnedMemory> buffers;
  std::map<uintptr_t, size_t> extents;
  std::set<uintptr_t> large_page_offsets;
  for (size_t size : {1, 1, 129, 16384, 16385, 100'000, 4 << 20, 4 << 20, 4 << 20}) {
    buffers.push_back(newBuffer(context(), size));
    const auto address = reinterpret_cast<uintptr_t>(map(buffers.back(), CL_MAP_READ, 0, size));
    extents[address] = size;
    if (size == 4 << 20) large_page_offsets.insert(address % 4096);
  }
  uintptr_t end = 0;
  for (const auto& [address, size] : extents) {
    EXPECT_TRUE(address % 128 == 0 && address >= end);
    end = address + size;
  }
  EXPECT_EQ(extents.size(), buffers.size());
  EXPECT_EQ(large_page_offsets.size(), 3);
}

TEST(Buffers, MapInPlaceAndCountTheirMappings) {
  Bytes host(600);
  const OwnedMemory buffer = newBuffer(context(), 512, CL_MEM_USE_HOST_PTR, &host[1]);
  const OwnedMemory part = newSubBuffer(buffer, 128, 64);
  void* mapped = map(part, CL_MAP_READ | CL_MAP_WRITE, 2, 8);
  EXPECT_EQ(mapped, &host[131]);
  EXPECT_EQ(info<void*>(clGetMemObjectInfo, part, CL_MEM_HOST_PTR), &host[129]);
  EXPECT_EQ(info<cl_uint>(clGetMemObjectInfo, part, CL_MEM_MAP_COUNT), 1);
  EXPECT_EQ(clEnqueueUnmapMemObject(queue(), buffer, mapped, 0, nullptr, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(clEnqueueUnmapMemObject(queue(), part, mapped, 0, nullptr, nullptr), CL_SUCCESS);
  EXPECT_EQ(clEnqueueUnmapMemObject(queue(), part, mapped, 0, nullptr, nullptr), CL_INVALID_VALUE);
}

TEST(SubBuffers, InheritFlagsAndMayOnlyNarrowThem) {
  const cl_mem_flags flags = CL_MEM_READ_ONLY | CL_MEM_HOST_WRITE_ONLY | CL_MEM_ALLOC_HOST_PTR;
  const OwnedMemory parent = newBuffer(context(), 512, flags);
  EXPECT_EQ(info<cl_mem_flags>(clGetMemObjectInfo, newSubBuffer(parent, 0, 1), CL_MEM_FLAGS), flags);
  EXPECT_EQ(info<size_t>(clGetMemObjectInfo, newSubBuffer(parent, 256, 1, CL_MEM_HOST_NO_ACCESS), CL_MEM_OFFSET), 256);
  const auto refusal = [](cl_mem of, cl_mem_flags given, cl_buffer_region region) {
    return errorOf(clCreateSubBuffer, of, given, CL_BUFFER_CREATE_TYPE_REGION, &region);
  };
  EXPECT_EQ(refusal(parent, CL_MEM_READ_WRITE, {0, 1}), CL_INVALID_VALUE);
  EXPECT_EQ(refusal(parent, CL_MEM_HOST_READ_ONLY, {0, 1}), CL_INVALID_VALUE);
  EXPECT_EQ(refusal(parent, CL_MEM_ALLOC_HOST_PTR, {0, 1}), CL_INVALID_VALUE);
  EXPECT_EQ(refusal(parent, 0, {128, SIZE_MAX}), CL_INVALID_VALUE);
  EXPECT_EQ(refusal(parent, 0, {0, 0}), CL_INVALID_BUFFER_SIZE);
  EXPECT_EQ(refusal(parent, 0, {4, 4}), CL_MISALIGNED_SUB_BUFFER_OFFSET);
  EXPECT_EQ(refusal(newSubBuffer(parent, 0, 8), 0, {0, 1}), CL_INVALID_MEM_OBJECT);
}

// The offsets of a box's bytes in a cube with this side.
std::vector<size_t> offsetsOf(Triple origin, Triple region, size_t side) {
  std::vector<size_t> offsets;
  for (size_t i = 0; i < region[0] * region[1] * region[2]; ++i) {
    const size_t row = i / region[0];
    offsets.push_back(origin[0] + i % region[0] +
                      side * (origin[1] + row % region[1] + side * (origin[2] + row / region[1])));
  }
  return offsets;
}

TEST(Rectangles, CopyWithinABufferExactlyWhenNoByteIsShared) {
  constexpr size_t kSide = 6;
  Bytes model = noise(kSide * kSide * kSide);
  const Buffer<uint8_t> buffer(model, Guard::After);
  for (unsigned seed = 0; seed < 400; ++seed) {
    std::minstd_rand random(seed);
    Triple from, to, region;
    for (size_t axis = 0; axis < 3; ++axis) {
      region[axis] = 1 + random() % kSide;
      for (Triple* origin : {&from, &to}) (*origin)[axis] = random() % (kSide - region[axis] + 1);
    }
    const auto read = offsetsOf(from, region, kSide);
    const auto written = offsetsOf(to, region, kSide);
    const bool shared = std::ranges::find_first_of(read, written) != read.end();
    ASSERT_EQ(clEnqueueCopyBufferRect(queue(), buffer.get(), buffer.get(), from.data(), to.data(), region.data(), kSide,
                                      kSide * kSide, kSide, kSide * kSide, 0, nullptr, nullptr),
              shared ? CL_MEM_COPY_OVERLAP : CL_SUCCESS);
    for (size_t i = 0; !shared && i < read.size(); ++i) model[written[i]] = model[read[i]];
    ASSERT_EQ(buffer.read(), model);
  }
}

TEST(Rectangles, LargeOnesGoInAndComeBack) {
  constexpr size_t kSide = 90;
  const Triple zero{}, origin{1, 2, 3}, region{88, 87, 86};
  const auto offsets = offsetsOf(origin, region, kSide);
  const Bytes packed = noise(offsets.size());
  const Buffer<uint8_t> buffer(kSide * kSide * kSide);
  check(clEnqueueWriteBufferRect(queue(), buffer.get(), CL_FALSE, origin.data(), zero.data(), region.data(), kSide,
                                 kSide * kSide, 0, 0, packed.data(), 0, nullptr, nullptr),
        "write");
  Bytes expected(buffer.size());
  for (size_t i = 0; i < offsets.size(); ++i) expected[offsets[i]] = packed[i];
  EXPECT_TRUE(buffer.read() == expected);

  Bytes back(packed.size());
  const auto read = [&](Triple at, Triple size, size_t row_pitch, size_t slice_pitch) {
    return clEnqueueReadBufferRect(queue(), buffer.get(), CL_TRUE, at.data(), zero.data(), size.data(), row_pitch,
                                   slice_pitch, 0, 0, back.data(), 0, nullptr, nullptr);
  };
  EXPECT_EQ(read(origin, region, kSide, kSide * kSide), CL_SUCCESS);
  EXPECT_TRUE(back == packed);
  EXPECT_EQ(read({0, 0, 5}, region, kSide, kSide * kSide), CL_INVALID_VALUE);
  EXPECT_EQ(read({0, size_t{1} << 63, 0}, {1, 1, 1}, 2, 2), CL_INVALID_VALUE);
  EXPECT_EQ(read(zero, {4, 0, 1}, 0, 0), CL_INVALID_VALUE);
  EXPECT_EQ(read(zero, {4, 2, 1}, 3, 0), CL_INVALID_VALUE);
  EXPECT_EQ(read(zero, {4, 2, 1}, 4, 9), CL_INVALID_VALUE);
}

TEST(Svm, AllocatesAsAskedOrNotAtAll) {
  for (size_t size : {1, 100'000}) {
    void* pointer = clSVMAlloc(context(), CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS, size, 4096);
    EXPECT_TRUE(pointer && reinterpret_cast<uintptr_t>(pointer) % 4096 == 0);
    clSVMFree(context(), pointer);
    clSVMFree(context(), pointer);
    EXPECT_THAT(lastReason(), testing::HasSubstr("not a live SVM allocation"));
  }
  EXPECT_EQ(clSVMAlloc(context(), 0, 4, 24), nullptr);
  EXPECT_EQ(clSVMAlloc(context(), CL_MEM_SVM_ATOMICS, 4, 0), nullptr);
  EXPECT_EQ(clSVMAlloc(context(), 0, SIZE_MAX, 0), nullptr);
}

TEST(Svm, CommandsTakeAnyMemoryAndKnowTheirOwnBounds) {
  auto* svm = static_cast<char*>(clSVMAlloc(context(), 0, 8, 0));
  std::string host(8, '?');
  check(clEnqueueSVMMemFill(queue(), svm, "ab", 2, 8, 0, nullptr, nullptr), "fill");
  check(clEnqueueSVMMemcpy(queue(), CL_TRUE, host.data(), svm + 1, 7, 0, nullptr, nullptr), "copy");
  EXPECT_EQ(host, "bababab?");
  EXPECT_EQ(clEnqueueSVMMemcpy(queue(), CL_TRUE, host.data(), svm + 1, 8, 0, nullptr, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(clEnqueueSVMMemcpy(queue(), CL_TRUE, svm, svm + 1, 2, 0, nullptr, nullptr), CL_MEM_COPY_OVERLAP);
  EXPECT_EQ(clEnqueueSVMMemFill(queue(), svm + 1, "ab", 2, 2, 0, nullptr, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(clEnqueueSVMMap(queue(), CL_TRUE, CL_MAP_READ, svm, 8, 0, nullptr, nullptr), CL_SUCCESS);
  EXPECT_EQ(clEnqueueSVMUnmap(queue(), svm, 0, nullptr, nullptr), CL_SUCCESS);

  const auto usesSvm = [&] {
    return info<cl_bool>(clGetMemObjectInfo, newBuffer(context(), 4, CL_MEM_USE_HOST_PTR, svm),
                         CL_MEM_USES_SVM_POINTER);
  };
  EXPECT_TRUE(usesSvm());
  check(clEnqueueSVMFree(queue(), 1, reinterpret_cast<void**>(&svm), nullptr, nullptr, 0, nullptr, nullptr), "free");
  check(clFinish(queue()), "finish");
  EXPECT_FALSE(usesSvm());
}

TEST(NativeKernels, SeeTheirBuffersAsPointers) {
  const Buffer<int> buffer(1);
  cl_mem handle = buffer.get();
  struct Arguments {
    int value;
    int* out;
  } arguments{42, nullptr};
  const auto store = [](void* given) { *static_cast<Arguments*>(given)->out = static_cast<Arguments*>(given)->value; };
  const auto enqueue = [&](const void* place) {
    return clEnqueueNativeKernel(queue(), store, &arguments, sizeof arguments, 1, &handle, &place, 0, nullptr, nullptr);
  };
  EXPECT_EQ(enqueue(&arguments + 1), CL_INVALID_VALUE);
  EXPECT_EQ(enqueue(&arguments.out), CL_SUCCESS);
  arguments.value = 0;
  EXPECT_EQ(buffer.read()[0], 42);
}

}  // namespace
}  // namespace plumbcl::test
