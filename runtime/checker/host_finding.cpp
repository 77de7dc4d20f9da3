#include "runtime/checker/host_finding.h"

#include "runtime/checker/checks.h"

namespace plumbcl::runtime {

std::vector<FindingNote> locate(const std::vector<HostNote>& notes) {
  std::vector<FindingNote> located;
  for (const auto& [message, site] : notes) {
    if (CallChain chain = chainOf(site); !chain.empty()) located.push_back({message, std::move(chain)});
  }
  return located;
}

void report(const HostFinding& found) noexcept {
  try {
    if (!enabledChecks().has(found.finding.kind)) return;
    Finding finding = found.finding;
    finding.where = chainOf(found.site);
    finding.notes = locate(found.notes);
    report(finding);
  } catch (const std::exception&) {
    report(found.finding);
  }
}

std::string bytesText(uint64_t count) { return std::to_string(count) + (count == 1 ? " byte" : " bytes"); }

}  // namespace plumbcl::runtime
