// How entry points reach the loader. Each file of this folder ends by naming its own:
//
//   const EntryPoints kEntryPoints([](cl_icd_dispatch& table) {
//     table.clCreateSampler = createSampler;
//   });
//
// A slot that no file fills refuses the call, in unsupported.cpp.
#pragma once

#include <string_view>

#include "runtime/opencl.h"
// After runtime/opencl.h, which configures it.
#include <CL/cl_icd.h>

#include "runtime/handle.h"

namespace plumbcl::icd {

struct EntryPoints {
  explicit EntryPoints(void (*fill)(cl_icd_dispatch& table)) { fill(runtime::dispatchTable()); }
};

void refuseUnfilledSlots(cl_icd_dispatch& table);

// A function that clGetExtensionFunctionAddress finds. Define these at namespace scope.
class ExtensionFunction {
 public:
  template <typename Function>
  ExtensionFunction(std::string_view name, Function* function)
      : name_(name), address_(reinterpret_cast<void*>(function)), next_(first_) {
    first_ = this;
  }

  // Null if there is none.
  static void* find(std::string_view name) {
    for (const ExtensionFunction* function = first_; function; function = function->next_) {
      if (function->name_ == name) return function->address_;
    }
    return nullptr;
  }

 private:
  static inline const ExtensionFunction* first_ = nullptr;

  std::string_view name_;
  void* address_;
  const ExtensionFunction* next_;
};

}  // namespace plumbcl::icd
