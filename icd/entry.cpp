#include "icd/entry.h"

#include <array>
#include <cstdio>
#include <utility>

#include "runtime/checker/objects.h"
#include "runtime/context.h"

namespace plumbcl::icd::detail {

void noteHandle(Kind kind, const void* handle) {
  if (first_slot) return;
  const Slot* slot = findSlot(kind, handle);
  if (slot && slot->context.load(std::memory_order_relaxed)) first_slot = slot;
}

cl_int reportCurrentFailure(const char* function) noexcept {
  const Failure failure = currentFailure();
  const Slot* stale = takeStale();
  const Slot* slot = std::exchange(first_slot, nullptr);
  const Ref<Context> context = slot ? tryLookup<Context>(slot->context.load(std::memory_order_relaxed)) : nullptr;

  // fooBar implements clFooBar, and svmFoo clSVMFoo.
  const std::string_view name = function;
  std::array<char, 80> api_name;
  if (name.starts_with("svm")) {
    std::snprintf(api_name.data(), api_name.size(), "clSVM%s", function + 3);
  } else {
    std::snprintf(api_name.data(), api_name.size(), "cl%c%s", name.front() - 'a' + 'A', function + 1);
  }
  checkFailedCall(api_name.data(), failure, context.get(), stale);
  reportFailure(context.get(), api_name.data(), failure);
  takeStale();
  return failure.code;
}

}  // namespace plumbcl::icd::detail
