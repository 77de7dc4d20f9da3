// The commands that move bytes. With one address space a read, a write and a copy are the same thing, whether of
// buffers, images or SVM. Large ones are spread over the device's workers.
#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "runtime/command.h"
#include "runtime/memory.h"

namespace plumbcl::runtime {

// The size of a box of bytes.
struct Extent {
  size_t row_bytes = 0;
  size_t rows = 1;
  size_t slices = 1;

  // Takes a microsecond or so to move.
  bool isSmall() const { return rows * slices <= 64 && row_bytes * rows * slices <= 32768; }
};

// Where a box starts and how it is laid out. A single row needs no pitches.
struct Location {
  std::byte* start = nullptr;
  size_t row_pitch = 0;
  size_t slice_pitch = 0;
  // Keeps the bytes alive; null for the application's own memory.
  Ref<Memory> owner;

  static Location onHost(const void* pointer) { return {static_cast<std::byte*>(const_cast<void*>(pointer))}; }
  static Location in(Ref<Memory> memory, size_t offset) {
    return {.start = memory->data() + offset, .owner = std::move(memory)};
  }

  // Rows are numbered through all the slices.
  std::byte* row(Extent extent, size_t index) const {
    return start + index / extent.rows * slice_pitch + index % extent.rows * row_pitch;
  }
};

// Whether two boxes share a byte. Their pitches are at least as large as what they step over.
bool overlap(const Location& a, const Location& b, Extent extent);

class Copy final : public Command {
 public:
  Copy(cl_command_type type, Location to, Location from, Extent extent)
      : type_(type), to_(std::move(to)), from_(std::move(from)), extent_(extent) {}

  cl_command_type type() const override { return type_; }
  void run() override;
  bool isInstant() const override { return extent_.isSmall(); }
  void describe(Footprint& footprint) const override;

 private:
  cl_command_type type_;
  Location to_;
  Location from_;
  Extent extent_;
};

class Fill final : public Command {
 public:
  static constexpr size_t kMaxPatternBytes = 128;

  // The pattern's size is a power of two that divides a row's.
  Fill(cl_command_type type, Location to, Extent extent, std::span<const std::byte> pattern);

  cl_command_type type() const override { return type_; }
  void run() override;
  bool isInstant() const override { return extent_.isSmall(); }
  void describe(Footprint& footprint) const override;

 private:
  void fill(std::byte* to, size_t size) const;

  cl_command_type type_;
  Location to_;
  Extent extent_;
  // The pattern, repeated.
  std::array<std::byte, kMaxPatternBytes> tile_;
};

// A map or an unmap, of a memory object or of SVM. It has nothing to move. An unmap names only its first byte.
class Mapping final : public Command {
 public:
  Mapping(cl_command_type type, Location region, Extent extent = {1}, cl_map_flags flags = 0)
      : type_(type), region_(std::move(region)), extent_(extent), flags_(flags) {}

  cl_command_type type() const override { return type_; }
  void run() override {}
  bool isInstant() const override { return true; }
  void describe(Footprint& footprint) const override;

 private:
  cl_command_type type_;
  Location region_;
  Extent extent_;
  cl_map_flags flags_;
};

// Migrations have nothing to move either, but their objects must outlive them.
class UseMemory final : public Command {
 public:
  UseMemory(cl_command_type type, std::vector<Ref<Memory>> objects) : type_(type), objects_(std::move(objects)) {}

  cl_command_type type() const override { return type_; }
  void run() override {}
  bool isInstant() const override { return true; }

 private:
  cl_command_type type_;
  std::vector<Ref<Memory>> objects_;
};

}  // namespace plumbcl::runtime
