#include "compiler/lower/builtin_index.h"

#include <llvm/Object/Archive.h>

#include <algorithm>

#include "compiler/embedded.h"
#include "compiler/lower/mangling.h"

using namespace llvm;

namespace plumbcl::compiler {

BuiltinIndex::BuiltinIndex() {
  const auto archive = cantFail(object::Archive::create({kBuiltinArchive.bytes(), "built-ins"}));
  for (const object::Archive::Symbol& symbol : archive->symbols()) {
    const StringRef shard = cantFail(cantFail(symbol.getMember()).getBuffer());
    by_name_[unmangledName(symbol.getName())].push_back({symbol.getName(), shard});
  }
}

const BuiltinIndex& BuiltinIndex::get() {
  static const BuiltinIndex index;
  return index;
}

ArrayRef<Builtin> BuiltinIndex::overloads(StringRef name) const {
  const auto found = by_name_.find(name);
  if (found == by_name_.end()) return {};
  return found->second;
}

const Builtin* BuiltinIndex::find(StringRef symbol) const {
  const ArrayRef<Builtin> candidates = overloads(unmangledName(symbol));
  const Builtin* found = std::ranges::find(candidates, symbol, &Builtin::symbol);
  return found == candidates.end() ? nullptr : found;
}

}  // namespace plumbcl::compiler
