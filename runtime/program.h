// A program object, and the state of its build for each of its devices.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "compiler/protocol/messages.h"
#include "compiler/protocol/spirv.h"
#include "runtime/context.h"
#include "runtime/executable.h"

namespace plumbcl::runtime {

using Devices = std::vector<Ref<Device>>;

struct Build {
  Ref<Device> device;
  cl_build_status status = CL_BUILD_NONE;
  std::string options;
  std::string log;
  // Null when the binary type is CL_PROGRAM_BINARY_TYPE_NONE.
  std::shared_ptr<const protocol::Program> binary;
  // Null until kernels can be created.
  std::shared_ptr<Executable> executable;
};

class Program final : public ContextObject<cl_program, Kind::Program> {
 public:
  enum class Origin : uint8_t { Source, Il, Binary, Link };

  Program(Ref<Context> context, Origin origin, std::vector<Build> builds, std::string text = {});

  Origin origin() const { return origin_; }
  // As the application gave them. Each is empty for a program of another origin.
  std::string_view source() const { return origin_ == Origin::Source ? text_ : std::string_view(""); }
  std::string_view il() const { return origin_ == Origin::Il ? text_ : std::string_view(""); }
  const Devices& devices() const { return devices_; }

  // These are copies, since another thread may be building. A sub-device has its parent's build; any other device
  // fails with CL_INVALID_DEVICE.
  std::vector<Build> builds() const;
  Build buildFor(const Device& device) const;

  // For later builds of a program of Origin::Il.
  void specialise(uint32_t spec_id, uint64_t bits);

  // These return false when the compiler refuses, with the reason in the log, and fail for anything else.
  bool build(const Devices& devices, const std::string& options);
  bool compile(const Devices& devices, const std::string& options, std::vector<protocol::EmbeddedHeader> headers);
  // Gives a new program of Origin::Link its contents.
  bool link(std::span<const Ref<Program>> inputs, const std::string& options);

  // Keeps the program from being rebuilt for as long as it lives. Each kernel has one.
  class Attachment {
   public:
    // Fails with CL_INVALID_PROGRAM_EXECUTABLE.
    explicit Attachment(Ref<Program> program);
    Attachment(const Attachment& other) : Attachment(other.program_) {}
    Attachment& operator=(const Attachment&) = delete;
    ~Attachment();

    Program& program() const { return *program_; }
    // They do not change while it is attached.
    std::span<const Build> builds() const { return program_->builds_; }

   private:
    Ref<Program> program_;
  };

 private:
  // Makes the reply for a device, given the binary that it has so far.
  using Step = std::function<protocol::Reply(const Build& before)>;

  bool isCompilable() const { return origin_ == Origin::Source || origin_ == Origin::Il; }
  protocol::Reply compileText(protocol::CompileRequest request) const;
  size_t indexOf(const Device& device) const;
  void requireRebuildable() const;
  protocol::Options parse(const Devices& devices, const std::string& options, protocol::Stage stage, cl_int code);
  bool run(const Devices& devices, const std::string& options, const protocol::RunOptions& run_options,
           const Step& step);

  const Origin origin_;
  const std::string text_;
  Devices devices_;

  // Guarded by builds_mutex.
  std::vector<Build> builds_;
  protocol::Specialisations specialisations_;
  size_t attachments_ = 0;
};

}  // namespace plumbcl::runtime
