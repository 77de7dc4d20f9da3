// main.c is reproducer.c.in followed by a main() for the launch. The user's text reaches it only in string literals,
// and the files' names are all ours.
#include "tools/capture/extract.h"

#include <fmt/format.h>

#include <filesystem>
#include <fstream>

namespace plumbcl::capture {
namespace {

constexpr std::string_view kHelpers =
#include "reproducer.inc"
    ;

// A question mark could start a trigraph.
std::string literal(std::string_view text, bool binary = false) {
  std::string quoted = "\"";
  for (const char character : text) {
    const bool plain = !binary && character >= ' ' && character <= '~' &&
                       std::string_view("\"\\?").find(character) == std::string_view::npos;
    quoted += plain ? std::string(1, character) : fmt::format("\\{:03o}", static_cast<unsigned char>(character));
  }
  return quoted + '"';
}

std::string sizeArray(const std::vector<uint64_t>& sizes) {
  return sizes.empty() ? "NULL" : fmt::format("(const size_t[]){{{}}}", fmt::join(sizes, ", "));
}

class Reproducer {
 public:
  Reproducer(const Reader& reader, const Launch& launch, std::filesystem::path folder)
      : reader_(reader), launch_(launch), folder_(std::move(folder)) {}

  std::vector<std::string> write(const std::vector<std::string>& expected) {
    code_ = std::string(kHelpers) + "int main(int argc, char** argv) {\n";
    const Device& device = *launch_.device;
    line("own_path = argv[0];");
    line("puts({});",
         literal(fmt::format("recorded on {}, {}, driver {}", device.name, device.version, device.driver_version)));
    line("open_device(argc > 1 ? argv[1] : {}, argc > 1);\n", literal(device.name));
    buildProgram();
    makeMemories();
    for (size_t i = 0; i < launch_.arguments.size(); ++i) setArgument(i, launch_.arguments[i]);
    run();
    compare(expected);
    save("main.c", code_ + "}\n");
    return files_;
  }

 private:
  template <typename... Values>
  void line(fmt::format_string<Values...> format, Values&&... values) {
    code_ += "  " + fmt::format(format, std::forward<Values>(values)...) + "\n";
  }

  // Returns the name as a literal.
  std::string save(const std::string& name, std::string_view bytes) {
    if (!(std::ofstream(folder_ / name, std::ios::binary) << bytes << std::flush)) {
      throw std::system_error(errno, std::generic_category(), "cannot write " + (folder_ / name).string());
    }
    files_.push_back(name);
    return literal(name);
  }

  void createUnit(size_t index, const Unit& unit, const std::string& stem) {
    if (unit.il.empty()) return line("units[{}] = source({});", index, save(stem + ".cl", unit.source));
    line("MAKE(units[{0}], clCreateProgramWithIL, context, load({1}, {2}), {2});", index, save(stem + ".spv", unit.il),
         unit.il.size());
    for (const auto& [id, bytes] : unit.constants) {
      line("CHECK(clSetProgramSpecializationConstant(units[{}], {}, {}, {}));", index, id, bytes.size(),
           literal(bytes, /*binary=*/true));
    }
  }

  void compileUnit(size_t index, const Unit& unit, const std::string& stem) {
    std::vector<std::string> sources, names;
    for (const Header& header : unit.headers) {
      sources.push_back("source(" + save(fmt::format("{}_header{}.h", stem, names.size()), header.text) + ")");
      names.push_back(literal(header.name));
    }
    const std::string headers = names.empty()
                                    ? "0, NULL, NULL"
                                    : fmt::format("{}, (cl_program[]){{{}}}, (const char*[]){{{}}}", names.size(),
                                                  fmt::join(sources, ", "), fmt::join(names, ", "));
    line("built(units[{0}], clCompileProgram(units[{0}], 1, &device, {1}, {2}, NULL, NULL));", index,
         literal(unit.options), headers);
  }

  void buildProgram() {
    const Program& program = *launch_.program;
    const size_t count = program.units.size();
    const bool in_steps = program.linked || !program.units[0].headers.empty();
    line("cl_program units[{}];", count);
    for (size_t i = 0; i < count; ++i) {
      const std::string stem = count == 1 ? "kernel" : fmt::format("kernel{}", i);
      createUnit(i, program.units[i], stem);
      if (in_steps) compileUnit(i, program.units[i], stem);
    }
    if (in_steps) {
      line("cl_program program = clLinkProgram(context, 1, &device, {}, {}, units, NULL, NULL, &status);",
           literal(program.link_options), count);
      line("built(program, status);");
    } else {
      line("cl_program program = units[0];");
      line("built(program, clBuildProgram(program, 1, &device, {}, NULL, NULL));", literal(program.units[0].options));
    }
    line("MAKE(kernel, clCreateKernel, program, {});\n", literal(launch_.kernel));
  }

  // What all of its arguments agree on.
  const char* accessTo(size_t memory) const {
    uint64_t access = 0;
    for (const Argument& argument : launch_.arguments) access |= argument.memory == memory ? argument.access : 0;
    return access == 1 << 1 ? "CL_MEM_WRITE_ONLY" : access == 1 << 2 ? "CL_MEM_READ_ONLY" : "CL_MEM_READ_WRITE";
  }

  void makeMemories() {
    const size_t count = launch_.memories.size();
    line("memory_count = {};", count);
    line("memories = allocate(memory_count * sizeof(Memory));");
    for (size_t i = 0; i < count; ++i) {
      const Memory& memory = launch_.memories[i];
      const ImageLayout& image = memory.image;
      if (memory.kind == Memory::Kind::kBuffer) {
        line("memories[{}] = buffer({}, {});", i, memory.size, accessTo(i));
      } else if (memory.kind == Memory::Kind::kImage) {
        line("memories[{}] = image({}, {}, {:#x}, (cl_image_format){{{:#x}, {:#x}}}, {});", i, memory.size, accessTo(i),
             image.type, image.channel_order, image.channel_type, fmt::join(image.region, ", "));
      } else {
        line("memories[{}] = shared({}, {:#x}u);", i, memory.size, memory.address);
      }
    }
    for (size_t i = 0; i < count; ++i) {
      line("fill(memories[{}], {});", i, save(fmt::format("input{}.bin", i), reader_.read(launch_.memories[i].before)));
    }
    code_ += "\n";
  }

  void setArgument(size_t index, const Argument& argument) {
    switch (argument.kind) {
      case Argument::Kind::kValue:
        return line("set_value({}, {}, {});", index, literal(argument.bytes, /*binary=*/true), argument.bytes.size());
      case Argument::Kind::kLocal: return line("CHECK(clSetKernelArg(kernel, {}, {}, NULL));", index, argument.size);
      case Argument::Kind::kPointer:
        return line("CHECK(clSetKernelArgSVMPointer(kernel, {}, memories[{}].svm + {}));", index, argument.memory,
                    argument.offset);
      case Argument::Kind::kSampler:
        return line("set_sampler({}, {:d}, {:#x}, {:#x});", index, argument.sampler.normalized,
                    argument.sampler.addressing, argument.sampler.filter);
      case Argument::Kind::kBuffer:
      case Argument::Kind::kImage:
        if (argument.size == launch_.memories[argument.memory].size) {
          return line("set_object({}, memories[{}].object);", index, argument.memory);
        }
        return line("set_sub_buffer({}, memories[{}].object, {}, {});", index, argument.memory, argument.offset,
                    argument.size);
    }
  }

  void run() {
    if (launch_.indirect) line("declare_shared_memory();");
    if (launch_.vendor_chose_local_size) line("/* The program left the local size to the driver. */");
    line("const size_t* offset = {};", sizeArray(launch_.global_offset));
    line("const size_t* global = {};", sizeArray(launch_.global_size));
    line("const size_t* local = {};", sizeArray(launch_.local_size));
    line("CHECK(clEnqueueNDRangeKernel(queue, kernel, {}, offset, global, local, 0, NULL, NULL));",
         launch_.global_size.size());
    line("CHECK(clFinish(queue));\n");
  }

  // A launch that the vendor did not finish may have nothing to compare with. Finishing is then the test.
  void compare(const std::vector<std::string>& expected) {
    const bool known = !expected.empty() || launch_.outcome == Launch::Outcome::kFinished;
    line("int wrong = 0;");
    for (size_t i = 0; known && i < launch_.memories.size(); ++i) {
      const std::string name = fmt::format("expected{}.bin", i);
      line("wrong |= differs(memories[{}], {});", i,
           expected.empty() ? save(name, reader_.read(launch_.memories[i].after)) : save(name, expected.at(i)));
    }
    line("if (!wrong) puts({});", literal(known ? "every byte is as expected" : "the launch finished"));
    line("return wrong;");
  }

  const Reader& reader_;
  const Launch& launch_;
  std::filesystem::path folder_;
  std::string code_;
  std::vector<std::string> files_;
};

}  // namespace

std::vector<std::string> extract(const Reader& reader, const Launch& launch, const std::vector<std::string>& expected,
                                 const std::string& folder) {
  if (launch.outcome == Launch::Outcome::kNotCaptured) {
    throw std::runtime_error(fmt::format("launch {} was not captured: {}", launch.number, launch.unchecked));
  }
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) throw std::system_error(error, "cannot make the folder " + folder);
  return Reproducer(reader, launch, folder).write(expected);
}

}  // namespace plumbcl::capture
