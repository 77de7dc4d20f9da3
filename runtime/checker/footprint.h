// The bytes that a command uses, as it tells the checks of the host.
#pragma once

#include <string>
#include <vector>

#include "runtime/checker/byte_set.h"
#include "runtime/opencl.h"

namespace plumbcl::runtime {

struct Extent;
struct Location;
class Memory;

class Footprint {
 public:
  enum class Role : uint8_t { Transfer, Launch, Map, Unmap, Free };

  enum Use : uint8_t { kRead, kWrite, kUpdate };

  struct Access {
    ByteSet bytes;
    bool reads = false;
    bool writes = false;
    // Null for a plain pointer.
    cl_mem memory = nullptr;
    // The whole of the memory object or SVM allocation. Empty for the application's own memory.
    std::span<const std::byte> object;
    // Of a kernel.
    std::string argument;
    // The memory object that owns the bytes: `memory`, or the one that it was made from.
    cl_mem root = nullptr;
  };

  Role role = Role::Transfer;
  std::string kernel;
  // A launch's are the most that it could reach through its arguments.
  std::vector<Access> accesses;
  // It may write memory that it does not list.
  bool writes_anywhere = false;

  void add(const Location& location, Extent extent, Use use);
  void add(const Memory& memory, Use use, std::string argument = {});
  // All that the pointer can reach.
  void add(const void* pointer, Use use, std::string argument = {});
};

// The bytes that a command really uses, or the most that it may. Those that it writes need not be among those it reads.
struct Accesses {
  ByteSet reads;
  ByteSet writes;
  // A kernel's atomic updates, which do not conflict with another's.
  ByteSet updates;

  bool changes(uintptr_t address) const { return writes.contains(address) || updates.contains(address); }
};

// All but the padding between an image's rows.
ByteSet bytesOf(const Memory& memory);

// Of the call that enqueues such a command: "clEnqueueReadBuffer".
std::string callName(cl_command_type type);

}  // namespace plumbcl::runtime
