#include "runtime/reference/kernel_call.h"

#include <cstring>

namespace plumbcl::runtime {
namespace {

using protocol::ArgumentKind;
using protocol::Passing;

ffi_type* ffiType(Passing passing) {
  switch (passing) {
    case Passing::Int8: return &ffi_type_uint8;
    case Passing::Int16: return &ffi_type_uint16;
    case Passing::Int32: return &ffi_type_uint32;
    case Passing::Int64: return &ffi_type_uint64;
    case Passing::Float: return &ffi_type_float;
    case Passing::Double: return &ffi_type_double;
    case Passing::Pointer:
    case Passing::Bytes: break;
  }
  return &ffi_type_pointer;
}

}  // namespace

KernelCall::KernelCall(const Execution& execution, ScratchLayout& layout)
    : execution_(execution), words_(execution.arguments.size() + 1) {
  for (size_t index = 0; index < execution.arguments.size(); ++index) {
    const protocol::ArgumentInfo& parameter = execution.kernel.arguments[index];
    const uint64_t given = execution.arguments[index].word;
    types_.push_back(ffiType(parameter.passing));
    if (parameter.kind != ArgumentKind::Value) {
      words_[index] = parameter.kind == ArgumentKind::Local ? layout.add(given) : given;
    } else if (parameter.passing == Passing::Bytes) {
      AlignedBytes* copy = aggregates_.emplace_back(parameter.size / sizeof(AlignedBytes) + 1).data();
      std::memcpy(copy, reinterpret_cast<const void*>(given), parameter.size);
      words_[index] = reinterpret_cast<uint64_t>(copy);
    } else {
      std::memcpy(&words_[index], reinterpret_cast<const void*>(given), std::min<size_t>(parameter.size, 8));
    }
  }
  types_.push_back(&ffi_type_pointer);
  for (uint64_t& word : words_) addresses_.push_back(&word);
  require(ffi_prep_cif(&signature_, FFI_DEFAULT_ABI, types_.size(), &ffi_type_void, types_.data()) == FFI_OK,
          CL_OUT_OF_RESOURCES, "libffi refuses the kernel's signature");
}

void KernelCall::placeLocalArguments(std::byte* memory) {
  for (size_t index = 0; index < execution_.arguments.size(); ++index) {
    if (execution_.kernel.arguments[index].kind == ArgumentKind::Local) {
      words_[index] += reinterpret_cast<uint64_t>(memory);
    }
  }
}

// libffi has read the words before the kernel starts, so the next work-item may overwrite the last.
void KernelCall::operator()(PlumbWorkItem& item) {
  words_.back() = reinterpret_cast<uint64_t>(&item);
  ffi_call(&signature_, FFI_FN(execution_.code.function.get()), nullptr, addresses_.data());
}

}  // namespace plumbcl::runtime
