#include "icd/extensions.h"

#include <string>
#include <vector>

namespace plumbcl::icd {

void writeNames(std::span<const protocol::Feature> features, InfoWriter& out) {
  std::string names;
  for (const protocol::Feature& feature : features) names.append(names.empty() ? "" : " ").append(feature.name);
  out.writeString(names);
}

void writeNamesWithVersions(std::span<const protocol::Feature> features, InfoWriter& out) {
  std::vector<cl_name_version> entries;
  for (const protocol::Feature& feature : features) {
    cl_name_version& entry = entries.emplace_back();
    entry.version = CL_MAKE_VERSION(feature.major, feature.minor, feature.patch);
    feature.name.copy(entry.name, sizeof entry.name - 1);
  }
  out.writeArray(entries);
}

}  // namespace plumbcl::icd
