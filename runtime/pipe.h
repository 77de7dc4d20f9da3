// A pipe: a ring of packets that any number of work-items may write and read at once, without a lock.
//
// The positions of the next write and the next read only grow. Each slot counts the commits that it has seen, so on lap
// n it may be written when its turn is 2n and read when it is 2n + 1. A reservation moves a position past slots whose
// turn has come, and a commit adds one to each. Packets therefore leave in the order of their reservations.
#pragma once

#include <atomic>
#include <cstdint>

#include "kernel-lib/abi/services.h"
#include "runtime/memory.h"

namespace plumbcl::runtime {

class Pipe final : public Memory {
 public:
  static constexpr cl_uint kMaxPacketBytes = 4096;
  // The least that the device reports. Nothing limits either.
  static constexpr cl_uint kMaxArguments = 64;
  static constexpr cl_uint kMaxActiveReservations = 64;

  // The memory that one takes.
  static uint64_t footprint(uint64_t packet_bytes, uint64_t capacity) {
    return (packet_bytes + sizeof(uint32_t)) * capacity;
  }

  Pipe(Ref<Context> context, cl_mem_flags flags, cl_uint packet_bytes, cl_uint capacity);

  cl_mem_object_type type() const override { return CL_MEM_OBJECT_PIPE; }
  cl_uint packetBytes() const { return packet_bytes_; }
  cl_uint capacity() const { return capacity_; }

  // What a kernel receives.
  uint64_t bits() const { return reinterpret_cast<uint64_t>(this); }

  // PlumbServices::pipe
  static plumb_u64 serve(const PlumbLaunch* launch, plumb_u32 operation, plumb_u64 handle, plumb_u64 reservation,
                         plumb_u32 number, void* packet, plumb_u32 bytes) noexcept;

 private:
  // The parity of a slot's turn while that end owns it.
  enum End : uint32_t { kWriter = 0, kReader = 1 };

  // A reserve_id_t. All zeros is the invalid one.
  struct Reservation {
    uint32_t first_slot_plus_one = 0;
    uint32_t count = 0;
  };

  // The ends are used by different kernels, and so often by different cores.
  struct alignas(64) Position {
    std::atomic<uint64_t> next{0};
  };

  std::atomic_ref<uint32_t> turnOf(uint64_t slot) const;
  bool isSound(Reservation reservation) const;
  bool haveTheirTurn(End end, uint64_t position, uint32_t count) const;

  Reservation reserve(End end, uint32_t count);
  bool transfer(End end, Reservation reservation, uint32_t index, std::span<std::byte> packet);
  void commit(End end, Reservation reservation);
  bool transferOne(End end, std::span<std::byte> packet);
  uint64_t packetCount() const;

  const cl_uint packet_bytes_;
  const cl_uint capacity_;
  Storage turns_;
  Position positions_[2];
};

}  // namespace plumbcl::runtime
