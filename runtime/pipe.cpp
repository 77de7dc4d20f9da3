#include "runtime/pipe.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace plumbcl::runtime {

Pipe::Pipe(Ref<Context> context, cl_mem_flags flags, cl_uint packet_bytes, cl_uint capacity)
    : Memory(std::move(context), flags, {}, size_t{packet_bytes} * capacity, nullptr),
      packet_bytes_(packet_bytes),
      capacity_(capacity),
      turns_(sizeof(uint32_t) * capacity) {
  std::ranges::fill(turns_.bytes(), std::byte{});
}

std::atomic_ref<uint32_t> Pipe::turnOf(uint64_t slot) const {
  return std::atomic_ref(reinterpret_cast<uint32_t*>(turns_.data())[slot]);
}

// A kernel may pass the invalid reservation, or one for another pipe.
bool Pipe::isSound(Reservation reservation) const {
  return reservation.first_slot_plus_one - 1 < capacity_ && reservation.count <= capacity_;
}

bool Pipe::haveTheirTurn(End end, uint64_t position, uint32_t count) const {
  uint64_t slot = position % capacity_;
  uint32_t turn = 2 * (position / capacity_) + end;
  for (uint32_t checked = 0; checked < count; ++checked) {
    if (turnOf(slot).load(std::memory_order_acquire) != turn) return false;
    if (++slot < capacity_) continue;
    slot = 0;
    turn += 2;
  }
  return true;
}

Pipe::Reservation Pipe::reserve(End end, uint32_t count) {
  if (count > capacity_) return {};
  std::atomic<uint64_t>& next = positions_[end].next;
  for (uint64_t position = next.load();;) {
    if (haveTheirTurn(end, position, count)) {
      if (next.compare_exchange_weak(position, position + count)) {
        return {static_cast<uint32_t>(position % capacity_) + 1, count};
      }
    } else if (const uint64_t stale = std::exchange(position, next.load()); stale == position) {
      // Nobody else took those slots, so the pipe really is too full or too empty.
      return {};
    }
  }
}

bool Pipe::transfer(End end, Reservation reservation, uint32_t index, std::span<std::byte> packet) {
  if (!isSound(reservation) || index >= reservation.count) return false;
  const uint64_t slot = (uint64_t{reservation.first_slot_plus_one} - 1 + index) % capacity_;
  if (turnOf(slot).load(std::memory_order_relaxed) % 2 != end) return false;
  std::byte* stored = data() + slot * packet_bytes_;
  const size_t bytes = std::min<size_t>(packet.size(), packet_bytes_);
  std::memcpy(end == kWriter ? stored : packet.data(), end == kWriter ? packet.data() : stored, bytes);
  return true;
}

void Pipe::commit(End end, Reservation reservation) {
  if (!isSound(reservation)) return;
  uint64_t slot = reservation.first_slot_plus_one - 1;
  for (uint32_t done = 0; done < reservation.count; ++done) {
    const std::atomic_ref turn = turnOf(slot);
    if (const uint32_t now = turn.load(std::memory_order_relaxed); now % 2 == end) {
      turn.store(now + 1, std::memory_order_release);
    }
    if (++slot == capacity_) slot = 0;
  }
}

bool Pipe::transferOne(End end, std::span<std::byte> packet) {
  const Reservation reservation = reserve(end, 1);
  const bool done = transfer(end, reservation, 0, packet);
  commit(end, reservation);
  return done;
}

uint64_t Pipe::packetCount() const {
  // In this order, so that the difference cannot be negative.
  const uint64_t read = positions_[kReader].next.load();
  return std::min<uint64_t>(positions_[kWriter].next.load() - read, capacity_);
}

plumb_u64 Pipe::serve(const PlumbLaunch* /*launch*/, plumb_u32 operation, plumb_u64 handle, plumb_u64 reservation,
                      plumb_u32 number, void* packet, plumb_u32 bytes) noexcept {
  Pipe& pipe = *reinterpret_cast<Pipe*>(handle);
  const auto reserved = std::bit_cast<Reservation>(reservation);
  const std::span contents(static_cast<std::byte*>(packet), bytes);
  const auto outcome = [](bool done) -> plumb_u64 { return done ? 0 : kPlumbPipeFailure; };
  switch (static_cast<PlumbPipeOperation>(operation)) {
    case kPlumbPipeRead: return outcome(pipe.transferOne(kReader, contents));
    case kPlumbPipeWrite: return outcome(pipe.transferOne(kWriter, contents));
    case kPlumbPipeReserveRead: return std::bit_cast<plumb_u64>(pipe.reserve(kReader, number));
    case kPlumbPipeReserveWrite: return std::bit_cast<plumb_u64>(pipe.reserve(kWriter, number));
    case kPlumbPipeReadReserved: return outcome(pipe.transfer(kReader, reserved, number, contents));
    case kPlumbPipeWriteReserved: return outcome(pipe.transfer(kWriter, reserved, number, contents));
    case kPlumbPipeCommitRead: pipe.commit(kReader, reserved); break;
    case kPlumbPipeCommitWrite: pipe.commit(kWriter, reserved); break;
    case kPlumbPipeCountPackets: return pipe.packetCount();
    case kPlumbPipeCapacity: return pipe.capacity_;
  }
  return 0;
}

}  // namespace plumbcl::runtime
