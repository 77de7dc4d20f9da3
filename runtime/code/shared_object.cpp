#include "runtime/code/shared_object.h"

#include <dlfcn.h>
#include <elf.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>
#include <valgrind/valgrind.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <vector>

#include "cache/file.h"
#include "runtime/code/compiler.h"
#include "runtime/error.h"

namespace plumbcl::runtime {
namespace {

void expect(bool condition) { require(condition, CL_OUT_OF_RESOURCES, "the kernel's shared object is malformed"); }

class ElfFile {
 public:
  explicit ElfFile(std::string_view bytes) : bytes_(bytes) {
    expect(bytes.starts_with(ELFMAG));
    const Elf64_Ehdr header = table<Elf64_Ehdr>(0, sizeof(Elf64_Ehdr)).front();
    segments_ = table<Elf64_Phdr>(header.e_phoff, header.e_phnum * sizeof(Elf64_Phdr));
    std::erase_if(segments_, [](const Elf64_Phdr& segment) { return segment.p_type != PT_LOAD; });
    sections_ = table<Elf64_Shdr>(header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr));
    expect(!segments_.empty());
  }

  // Those to load, in ascending order of address.
  const std::vector<Elf64_Phdr>& segments() const { return segments_; }

  std::string_view slice(uint64_t offset, uint64_t size) const {
    expect(offset <= bytes_.size() && size <= bytes_.size() - offset);
    return bytes_.substr(offset, size);
  }

  // The entries of all loaded sections of a type.
  template <typename Entry>
  std::vector<Entry> entries(uint32_t type) const {
    std::vector<Entry> all;
    for (const Elf64_Shdr& section : sections_) {
      if (section.sh_type != type || !(section.sh_flags & SHF_ALLOC)) continue;
      const std::vector<Entry> some = table<Entry>(section.sh_offset, section.sh_size);
      all.insert(all.end(), some.begin(), some.end());
    }
    return all;
  }

 private:
  template <typename Entry>
  std::vector<Entry> table(uint64_t offset, uint64_t size) const {
    const std::string_view bytes = slice(offset, size - size % sizeof(Entry));
    std::vector<Entry> entries(bytes.size() / sizeof(Entry));
    std::ranges::copy(bytes, reinterpret_cast<char*>(entries.data()));
    return entries;
  }

  std::string_view bytes_;
  std::vector<Elf64_Phdr> segments_;
  std::vector<Elf64_Shdr> sections_;
};

// A constant may ask for more alignment than a page has.
std::shared_ptr<char> mapAligned(uint64_t size, uint64_t alignment) {
  constexpr uint64_t kMostBytes = uint64_t{1} << 40;
  expect(size <= kMostBytes && alignment <= kMostBytes && std::has_single_bit(alignment));
  const uint64_t mapped = size + (alignment > static_cast<uint64_t>(getpagesize()) ? alignment : 0);
  void* pages = mmap(nullptr, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  require(pages != MAP_FAILED, CL_OUT_OF_RESOURCES, "there is no memory for the kernel's code");
  char* start = static_cast<char*>(pages) + -reinterpret_cast<uintptr_t>(pages) % alignment;
  return {start, [pages, mapped](char*) { munmap(pages, mapped); }};
}

class PrivateImage {
 public:
  explicit PrivateImage(std::string_view bytes) : file_(bytes), symbols_(file_.entries<Elf64_Sym>(SHT_DYNSYM)) {
    size_ = file_.segments().back().p_vaddr + file_.segments().back().p_memsz;
    pages_ = mapAligned(size_, std::ranges::max(file_.segments(), {}, &Elf64_Phdr::p_align).p_align);

    for (const Elf64_Phdr& segment : file_.segments()) {
      std::ranges::copy(file_.slice(segment.p_offset, segment.p_filesz), at(segment.p_vaddr, segment.p_filesz));
    }
    for (const Elf64_Rela& relocation : file_.entries<Elf64_Rela>(SHT_RELA)) relocate(relocation);
    for (const Elf64_Phdr& segment : file_.segments()) protect(segment);
  }

  std::shared_ptr<void> function(std::string_view name) const {
    std::vector<char> names = file_.entries<char>(SHT_STRTAB);
    names.push_back('\0');
    for (const Elf64_Sym& symbol : symbols_) {
      if (symbol.st_name < names.size() && name == &names[symbol.st_name]) return {pages_, address(symbol)};
    }
    fail(CL_OUT_OF_RESOURCES, "the kernel's shared object has no entry point");
  }

 private:
  char* at(uint64_t offset, uint64_t size) const {
    expect(offset <= size_ && size <= size_ - offset);
    return pages_.get() + offset;
  }

  char* address(const Elf64_Sym& symbol) const {
    expect(symbol.st_shndx != SHN_UNDEF);
    return at(symbol.st_value, 0);
  }

  void relocate(const Elf64_Rela& relocation) const {
    const uint32_t type = ELF64_R_TYPE(relocation.r_info);
    const char* base = pages_.get();
    if (type != R_X86_64_RELATIVE) {
      expect(type == R_X86_64_64 || type == R_X86_64_GLOB_DAT || type == R_X86_64_JUMP_SLOT);
      expect(ELF64_R_SYM(relocation.r_info) < symbols_.size());
      base = address(symbols_[ELF64_R_SYM(relocation.r_info)]);
    }
    const uint64_t value = reinterpret_cast<uint64_t>(base) + relocation.r_addend;
    std::memcpy(at(relocation.r_offset, sizeof value), &value, sizeof value);
  }

  void protect(const Elf64_Phdr& segment) const {
    const uint64_t lead = segment.p_vaddr % getpagesize();
    const uint64_t size = lead + segment.p_memsz;
    const int access = PROT_READ | (segment.p_flags & PF_W ? PROT_WRITE : 0) | (segment.p_flags & PF_X ? PROT_EXEC : 0);
    if (mprotect(at(segment.p_vaddr - lead, size), size, access) != 0) {
      fail(CL_OUT_OF_RESOURCES, std::string("cannot make the kernel's code executable: ") + std::strerror(errno));
    }
  }

  ElfFile file_;
  std::vector<Elf64_Sym> symbols_;
  uint64_t size_ = 0;
  std::shared_ptr<char> pages_;
};

bool isTraced() {
  const cache::Descriptor file(open("/proc/self/status", O_RDONLY | O_CLOEXEC));
  char text[1024] = {};
  return read(file.get(), text, sizeof text - 1) > 0 && std::strstr(text, "TracerPid:\t") != nullptr &&
         std::strstr(text, "TracerPid:\t0\n") == nullptr;
}

// perf sets it for the programs that it starts. Read at load: on a thread of ours, that could race with setenv.
const bool started_by_perf = std::getenv("PERF_BUILDID_DIR") != nullptr;

bool isObserved() {
  static const bool observed = RUNNING_ON_VALGRIND || started_by_perf || isTraced();
  return observed;
}

std::shared_ptr<void> loadThroughFile(std::string_view shared_object, const char* name) {
  const std::optional<std::string> path = kernelCache().expose(shared_object, ".so");
  void* handle = path ? dlopen(path->c_str(), RTLD_NOW | RTLD_LOCAL) : nullptr;
  if (handle == nullptr) return nullptr;
  return {std::shared_ptr<void>(handle, dlclose), dlsym(handle, name)};
}

}  // namespace

protocol::VariantSpec withToolSupport(protocol::VariantSpec spec, const protocol::Program& program) {
  spec.keep_lines = isObserved();
  if (!spec.keep_lines && !program.for_debugger) return spec;
  // The others came from files that the tool can find.
  std::map<std::string, std::string_view> texts;
  for (const auto& [name, text] : program.sources) {
    if (name.find('/') == std::string::npos) texts.emplace(name, text);
  }
  if (!texts.empty()) spec.source_folder = kernelCache().exposeFolder(texts).value_or("");
  return spec;
}

std::shared_ptr<void> loadFunction(std::string_view shared_object, const char* name, bool for_debugger) {
  if (for_debugger || isObserved()) {
    if (std::shared_ptr<void> function = loadThroughFile(shared_object, name)) return function;
  }
  return PrivateImage(shared_object).function(name);
}

}  // namespace plumbcl::runtime
