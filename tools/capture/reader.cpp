#include "tools/capture/reader.h"

#include <algorithm>
#include <cstring>
#include <deque>

#include "tools/capture/records.h"
#include "tools/capture/writer.h"

namespace plumbcl::capture {
namespace {

constexpr size_t kPieceSize = Writer::kPieceSize;

bool lies(ByteRange range, uint64_t size) { return range.offset <= size && range.size <= size - range.offset; }

bool fills(const Contents& contents, uint64_t size) {
  return contents.size == size && contents.pieces.size() == size / kPieceSize + (size % kPieceSize != 0);
}

bool isConsistent(const Memory& memory, bool finished) {
  const auto& [width, height, depth] = memory.image.region;
  return memory.kind <= Memory::Kind::kUsm && fills(memory.before, memory.size) &&
         fills(memory.after, finished ? memory.size : 0) &&
         (memory.kind != Memory::Kind::kImage || width * height * depth * memory.image.pixel_size == memory.size) &&
         std::ranges::all_of(memory.never_written, [&](ByteRange range) { return lies(range, memory.size); });
}

bool isConsistent(const Argument& argument, const std::vector<Memory>& memories) {
  using enum Argument::Kind;
  if (argument.kind == kValue || argument.kind == kLocal || argument.kind == kSampler) return true;
  return argument.kind < kSampler && argument.memory < memories.size() &&
         (argument.kind == kImage) == (memories[argument.memory].kind == Memory::Kind::kImage) &&
         lies({argument.offset, argument.size}, memories[argument.memory].size);
}

bool isConsistent(const Launch& launch) {
  if (launch.outcome == Launch::Outcome::kNotCaptured) return true;
  const size_t dimensions = launch.global_size.size();
  const bool finished = launch.outcome == Launch::Outcome::kFinished;
  return dimensions >= 1 && dimensions <= 3 && launch.global_offset.size() == dimensions &&
         (launch.local_size.empty() || launch.local_size.size() == dimensions) && !launch.program->units.empty() &&
         std::ranges::all_of(launch.memories, [&](const Memory& each) { return isConsistent(each, finished); }) &&
         std::ranges::all_of(launch.arguments, [&](const auto& each) { return isConsistent(each, launch.memories); });
}

// The last few that were decoded.
template <typename Description>
class Descriptions {
 public:
  std::shared_ptr<const Description> get(const Reader& reader, const CaptureFile& file, const Contents& contents) {
    for (const auto& [known, description] : recent_) {
      if (known == contents) return description;
    }
    if (recent_.size() == 16) recent_.pop_back();
    auto description = std::make_shared<const Description>(decodeRecord<Description>(file, reader.read(contents)));
    return recent_.emplace_front(contents, std::move(description)).second;
  }

 private:
  std::deque<std::pair<Contents, std::shared_ptr<const Description>>> recent_;
};

// Only pieces and the records of other processes lie between a launch and its ending.
EndingRecord findEnding(const CaptureFile& file, uint64_t launch) {
  for (uint64_t place = launch; place < file.header().end;) {
    const RecordHead head = file.head(place);
    if (head.kind == RecordKind::kEnding) {
      EndingRecord ending = readRecord<EndingRecord>(file, place);
      if (ending.launch == launch) return ending;
    }
    place += head.span();
  }
  return {.outcome = Launch::Outcome::kUnfinished, .unchecked = "the program ended while it ran"};
}

void apply(EndingRecord ending, Launch& launch) {
  launch.outcome = ending.outcome;
  launch.unchecked = std::move(ending.unchecked);
  ending.after.resize(launch.memories.size());
  for (size_t i = 0; i < launch.memories.size(); ++i) launch.memories[i].after = std::move(ending.after[i]);
}

}  // namespace

struct Reader::State {
  CaptureFile file;
  Totals totals;
  Selection selection;
  uint64_t place = sizeof(FileHeader);
  Descriptions<Device> devices;
  Descriptions<Program> programs;
};

Reader::Reader(const std::string& path) : state_(new State{.file{path, CaptureFile::Mode::kRead}}) {
  const FileHeader& header = state_->file.header();
  state_->totals = {header.processes, header.launches_seen, header.launches_recorded, header.end, header.write_error};
  state_->selection = readRecord<Selection>(state_->file, state_->place);
}

Reader::~Reader() = default;

const Totals& Reader::totals() const { return state_->totals; }

const Selection& Reader::selection() const { return state_->selection; }

std::optional<Launch> Reader::next() {
  const CaptureFile& file = state_->file;
  while (state_->place < file.header().end) {
    const RecordHead head = file.head(state_->place);
    const uint64_t place = std::exchange(state_->place, state_->place + head.span());
    if (head.kind != RecordKind::kLaunch) continue;

    LaunchRecord record = readRecord<LaunchRecord>(file, place);
    Launch& launch = record.launch;
    if (launch.outcome != Launch::Outcome::kNotCaptured) {
      EndingRecord ending = findEnding(file, place);
      if (ending.withdrawn) continue;
      apply(std::move(ending), launch);
    }
    launch.device = state_->devices.get(*this, file, record.device);
    launch.program = state_->programs.get(*this, file, record.program);
    if (!isConsistent(launch)) file.damaged("launch " + std::to_string(launch.number) + " contradicts itself");
    return std::move(launch);
  }
  return std::nullopt;
}

void Reader::read(const Contents& contents, void* to) const {
  const CaptureFile& file = state_->file;
  uint64_t offset = 0;
  for (const uint64_t place : contents.pieces) {
    const RecordHead head = file.head(place);
    if (head.size != std::min(kPieceSize, contents.size - offset)) file.damaged("a piece has the wrong size");
    file.payload(place, head, static_cast<char*>(to) + offset);
    offset += head.size;
  }
}

std::string Reader::read(const Contents& contents) const {
  if (!fills(contents, contents.size)) state_->file.damaged("a piece is missing");
  std::string bytes(contents.size, '\0');
  read(contents, bytes.data());
  return bytes;
}

std::string shortcoming(const Totals& totals) {
  if (totals.write_error != 0) {
    return "the capture is incomplete: recording stopped after " + std::to_string(totals.launches_recorded) +
           " launches: " + std::strerror(totals.write_error);
  }
  if (totals.launches_recorded > 0) return "";
  if (totals.launches_seen > 0) {
    return "no launch was recorded: of the " + std::to_string(totals.launches_seen) +
           " that the program enqueued, none was both selected and run";
  }
  if (totals.processes > 0) return "no launch was recorded: the program used OpenCL, but launched no kernel";
  return "no launch was recorded: the program did not call OpenCL, or its loader ignores layers";
}

}  // namespace plumbcl::capture
