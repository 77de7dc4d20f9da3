#include "tools/capture/writer.h"

#include <cstdio>
#include <deque>
#include <optional>
#include <unordered_map>

#include "tools/capture/file.h"
#include "tools/capture/records.h"

namespace plumbcl::capture {
namespace {

// Where the pieces that were met last are stored. It forgets the rest, so that a long run takes no more memory.
class PieceIndex {
 public:
  std::optional<uint64_t> find(const cache::Digest& digest) {
    if (const auto found = recent_.find(digest); found != recent_.end()) return found->second;
    const auto found = older_.find(digest);
    if (found == older_.end()) return std::nullopt;
    const uint64_t place = found->second;
    add(digest, place);
    return place;
  }

  void add(const cache::Digest& digest, uint64_t place) {
    if (recent_.size() == kGeneration) older_ = std::exchange(recent_, {});
    recent_.emplace(digest, place);
  }

 private:
  static constexpr size_t kGeneration = 1 << 16;

  struct Hash {
    size_t operator()(const cache::Digest& digest) const { return std::bit_cast<std::array<size_t, 2>>(digest)[0]; }
  };

  std::unordered_map<cache::Digest, uint64_t, Hash> recent_, older_;
};

}  // namespace

void createCapture(const std::string& path, const Selection& selection) {
  CaptureFile file(path, CaptureFile::Mode::kCreate);
  appendRecord(file, RecordKind::kSelection, selection);
  file.commit();
}

struct Writer::State {
  // The file is open only while it is written, since a program may close descriptors that it does not know.
  CaptureFile open() const { return {path, CaptureFile::Mode::kAppend}; }

  // Takes in the pieces that other processes have added.
  void catchUp(const CaptureFile& file) {
    while (indexed < file.header().end) {
      const RecordHead head = file.head(indexed);
      if (head.kind == RecordKind::kPiece) index.add(head.digest, indexed);
      indexed += head.span();
    }
  }

  // Spares encoding a long source for every launch.
  template <typename Description>
  Contents store(Writer& writer, const std::shared_ptr<const Description>& description) {
    for (const auto& [known, contents] : descriptions) {
      if (known == description) return contents;
    }
    Contents contents;
    writer.append(contents, encode(*description));
    if (descriptions.size() == 16) descriptions.pop_back();
    descriptions.emplace_front(description, contents);
    return contents;
  }

  std::string path;
  Selection selection;
  PieceIndex index;
  uint64_t indexed = sizeof(FileHeader);
  std::deque<std::pair<std::shared_ptr<const void>, Contents>> descriptions;
};

Writer::Writer(const std::string& path) : state_(new State{.path = path}) {
  CaptureFile file = state_->open();
  state_->selection = readRecord<Selection>(file, sizeof(FileHeader));
  ++file.header().processes;
  file.commit();
}

Writer::~Writer() = default;

const Selection& Writer::selection() const { return state_->selection; }

uint64_t Writer::takeNumber() {
  CaptureFile file = state_->open();
  const uint64_t number = ++file.header().launches_seen;
  file.commit();
  return number;
}

void Writer::returnNumber(uint64_t number) {
  CaptureFile file = state_->open();
  if (file.header().launches_seen == number) --file.header().launches_seen;
  file.commit();
}

void Writer::append(Contents& contents, std::string_view bytes) {
  std::optional<CaptureFile> file;
  for (size_t offset = 0; offset < bytes.size(); offset += kPieceSize) {
    const std::string_view piece = bytes.substr(offset, kPieceSize);
    const cache::Digest digest = digestOf(piece);
    std::optional<uint64_t> place = state_->index.find(digest);
    if (!place && !file) {
      state_->catchUp(file.emplace(state_->open()));
      place = state_->index.find(digest);
    }
    if (!place) {
      place = file->append(RecordKind::kPiece, piece, digest);
      state_->index.add(digest, *place);
    }
    contents.pieces.push_back(*place);
  }
  contents.size += bytes.size();
  if (!file) return;
  file->commit();
  state_->indexed = file->header().end;
}

uint64_t Writer::begin(const Launch& launch) {
  const LaunchRecord record{launch, state_->store(*this, launch.device), state_->store(*this, launch.program)};
  CaptureFile file = state_->open();
  const uint64_t place = appendRecord(file, RecordKind::kLaunch, record);
  ++file.header().launches_recorded;
  file.commit();
  return place;
}

void Writer::end(uint64_t place, const Launch& launch) {
  EndingRecord ending{.launch = place, .outcome = launch.outcome, .unchecked = launch.unchecked};
  if (launch.outcome == Launch::Outcome::kFinished) {
    for (const Memory& memory : launch.memories) ending.after.push_back(memory.after);
  }
  CaptureFile file = state_->open();
  appendRecord(file, RecordKind::kEnding, ending);
  file.commit();
}

void Writer::withdraw(uint64_t place) {
  CaptureFile file = state_->open();
  appendRecord(file, RecordKind::kEnding, EndingRecord{.launch = place, .withdrawn = true});
  --file.header().launches_recorded;
  file.commit();
}

void Writer::noteFailure(int error) {
  try {
    CaptureFile file = state_->open();
    file.header().write_error = error;
    file.commit();
  } catch (const std::exception& failure) {
    std::fprintf(stderr, "plumbcl: recording has stopped: %s\n", failure.what());
  }
}

}  // namespace plumbcl::capture
