// A program after the front end: portable bitcode, and all that the API can ask about it.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace plumbcl::protocol {

// The numbers in this file are stored in program binaries.

enum class ArgumentKind : uint8_t {
  Value = 0,
  Global = 1,
  Constant = 2,
  Local = 3,
  Image = 4,
  Sampler = 5,
  Pipe = 6,
  Queue = 7
};
// Of pipes too.
enum class ImageAccess : uint8_t { None = 0, ReadOnly = 1, WriteOnly = 2, ReadWrite = 3 };

// How the reference executor passes an argument. Vectors, halves and structs go by the address of their bytes.
enum class Passing : uint8_t {
  Int8 = 0,
  Int16 = 1,
  Int32 = 2,
  Int64 = 3,
  Float = 4,
  Double = 5,
  Pointer = 6,
  Bytes = 7
};

struct ArgumentInfo {
  ArgumentKind kind = ArgumentKind::Value;
  Passing passing = Passing::Pointer;
  ImageAccess access = ImageAccess::None;
  std::string name;
  std::string type_name;
  bool is_const = false;
  bool is_restrict = false;
  bool is_volatile = false;
  // The argument's slot in the argument block. Pointers, images (the address of a descriptor), samplers (their bits),
  // pipes, queues and local arguments (an offset) take eight bytes.
  uint32_t offset = 0;
  uint32_t size = 0;
  // False only when the kernel provably never writes through this pointer.
  bool may_write = true;
  // Of what it points to, as clGetKernelArgLayoutPLUMBCL gives it. Empty unless the program was built with -g.
  std::string layout;
};

struct KernelInfo {
  std::string name;
  std::string attributes;
  std::vector<ArgumentInfo> arguments;
  uint32_t argument_block_bytes = 0;
  // Zeros when the kernel does not say.
  std::array<uint32_t, 3> required_local_size{};
  uint32_t sub_group_size = 0;
  bool requires_sub_group_size = false;
  bool requires_uniform_groups = true;
  uint64_t local_variable_bytes = 0;
  uint64_t private_bytes = 0;
  bool has_barrier = false;
  bool uses_printf = false;
  // It enqueues blocks, asks about them, or uses a queue or an event on the device.
  bool uses_device_queue = false;
  // False when results cannot depend on how work-items are grouped: no local or group id or size, local memory,
  // barrier or sub-group function is reachable.
  bool sees_groups = true;
  // Roughly the most instructions that a work-item can run. The largest value when it has a loop or prints.
  uint32_t longest_run = UINT32_MAX;
};

enum class ProgramKind : uint8_t { Object = 0, Library = 1, Executable = 2 };

// A text that a program was compiled from, under the name that its debug information has.
struct SourceFile {
  std::string name;
  std::string text;
};

struct Program {
  ProgramKind kind = ProgramKind::Executable;
  std::string bitcode;
  std::vector<KernelInfo> kernels;
  // When not zero, kInitialiserKernel runs once on that many zeroed bytes before any other kernel.
  uint64_t variable_bytes = 0;
  // The most that any of the variables asks for.
  uint64_t variable_alignment = 1;
  // Built with -g -cl-opt-disable, which asks for the reference executor.
  bool for_debugger = false;
  // Kernels that only the driver launches: the blocks that kernels enqueue, which know them by their place here, and
  // then kFinaliserKernel if there are destructors.
  std::vector<KernelInfo> inner_kernels;
  // Of program-scope variables. kInitialiserKernel runs the constructors.
  bool has_constructors = false;
  bool has_destructors = false;
  // Built with -g, which makes enqueue_kernel say why it failed.
  bool has_debug_info = false;
  // For reports and debuggers. Empty unless it was built for the debug device or with -g.
  std::vector<SourceFile> sources;
};

// Not listed in Program::kernels. It has no arguments.
inline constexpr const char* kInitialiserKernel = "__plumb_initialise";
inline constexpr const char* kFinaliserKernel = "__plumb_finalise";

}  // namespace plumbcl::protocol
