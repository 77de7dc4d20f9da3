// Shared virtual memory and Intel's unified shared memory: where each allocation lies.
#include "tools/capture/layer/hooks.h"
#include "tools/capture/layer/objects.h"

namespace plumbcl::capture {
namespace {

void note(Memory::Kind kind, cl_context context, void* pointer, size_t size, bool has_atomics) {
  if (pointer == nullptr) return;
  // Through it a kernel can wait for the host.
  if (has_atomics) turnstile.hold();
  quietly([&] {
    const auto address = reinterpret_cast<uintptr_t>(pointer);
    const std::shared_ptr<Allocation> allocation(new Allocation{kind, context, {address, size}, has_atomics});
    objects()->allocations[address] = allocation;
  });
}

std::shared_ptr<Allocation> forget(void* pointer) {
  const auto entry = objects()->allocations.extract(reinterpret_cast<uintptr_t>(pointer));
  if (!entry) return nullptr;
  if (entry.mapped()->has_atomics) turnstile.release();
  return entry.mapped();
}

// False if no launch needs it any more, and the caller is to free it now.
template <typename Free>
bool postpone(void* pointer, const Free& free) {
  const std::shared_ptr<Allocation> allocation = forget(pointer);
  if (allocation.use_count() <= 1) return false;
  quietly([&] { allocation->postponed_free = free; });
  return true;
}

void* allocateSvm(cl_context context, cl_svm_mem_flags flags, size_t size, cl_uint alignment) {
  void* pointer = next.clSVMAlloc(context, flags, size, alignment);
  note(Memory::Kind::kSvm, context, pointer, size, (flags & CL_MEM_SVM_ATOMICS) != 0);
  return pointer;
}

void freeSvm(cl_context context, void* pointer) {
  const auto free = [=] { next.clSVMFree(context, pointer); };
  if (!postpone(pointer, free)) free();
}

cl_int enqueueSvmFree(cl_command_queue queue, cl_uint count, void** pointers,
                      void(CL_CALLBACK* function)(cl_command_queue, cl_uint, void**, void*), void* data,
                      cl_uint num_waits, const cl_event* waits, cl_event* event) {
  // The program's own function may wait for anything, and calls clSVMFree if it does free them.
  if (function != nullptr) turnstile.hold();
  for (cl_uint i = 0; function == nullptr && pointers != nullptr && i < count; ++i) forget(pointers[i]);
  return next.clEnqueueSVMFree(queue, count, pointers, function, data, num_waits, waits, event);
}

}  // namespace

void noteAllocationOfUsm(cl_context context, void* pointer, size_t size) {
  note(Memory::Kind::kUsm, context, pointer, size, /*has_atomics=*/false);
}

cl_int freeUsm(clMemFreeINTEL_fn vendor, cl_context context, void* pointer) {
  const auto free = [=] { return vendor(context, pointer); };
  return postpone(pointer, free) ? CL_SUCCESS : free();
}

void hookAllocations(cl_icd_dispatch& table) {
  table.clSVMAlloc = allocateSvm;
  table.clSVMFree = freeSvm;
  table.clEnqueueSVMFree = enqueueSvmFree;
  table.clEnqueueSVMMemcpy = kPasses<&cl_icd_dispatch::clEnqueueSVMMemcpy>;
  table.clEnqueueSVMMemFill = kPasses<&cl_icd_dispatch::clEnqueueSVMMemFill>;
  table.clEnqueueSVMUnmap = kPasses<&cl_icd_dispatch::clEnqueueSVMUnmap>;
}

}  // namespace plumbcl::capture
