// Lists of name and value pairs that end with a zero.
#pragma once

#include <vector>

#include "icd/entry.h"

namespace plumbcl::icd {

// Calls visit(name, value) on each pair, and returns a copy of the list for its query: empty for a null one.
template <typename Word, typename Visit>
std::vector<Word> readProperties(const Word* list, cl_int repeated_code, const Visit& visit) {
  if (!list) return {};
  const Word* pair = list;
  for (; pair[0] != 0; pair += 2) {
    for (const Word* earlier = list; earlier != pair; earlier += 2) {
      require(earlier[0] != pair[0], repeated_code, "a property is given twice");
    }
    visit(pair[0], pair[1]);
  }
  return {list, pair + 1};
}

}  // namespace plumbcl::icd
