// The ways of running a kernel that every case must pass.
#pragma once

#include <ostream>
#include <string>
#include <vector>

#include "tests/support/kernel.h"

namespace plumbcl::test {

struct Variant {
  std::string name;
  std::string options;
};

inline std::ostream& operator<<(std::ostream& out, const Variant& variant) { return out << variant.name; }

inline std::vector<Variant> everyVariant() {
  std::vector<Variant> variants = {{"reference", kReference},
                                   {"default", ""},
                                   {"generic", kGeneric},
                                   {"sse4", kSse4},
                                   {"mimicAvx512", kMimicAvx512}};
  for (const unsigned width : {1, 4, 8, 16, 32}) variants.push_back({"width" + std::to_string(width), atWidth(width)});
  return variants;
}

}  // namespace plumbcl::test
