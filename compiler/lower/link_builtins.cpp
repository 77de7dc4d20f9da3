// Brings in the built-ins that a module calls. It first finds all that is needed, reading only those functions'
// bodies, so that each shard is opened and linked once.
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Linker/IRMover.h>

#include "compiler/build_error.h"
#include "compiler/lower/builtin_index.h"
#include "compiler/lower/modules.h"
#include "compiler/lower/overloads.h"
#include "compiler/lower/passes.h"

using namespace llvm;

namespace plumbcl::compiler {
namespace {

class Importer {
 public:
  explicit Importer(Module& module) : module_(module) {}

  // `symbol` belongs to the module or to a shard.
  void require(const GlobalValue& symbol) {
    const GlobalValue* present = module_.getNamedValue(symbol.getName());
    if ((present != nullptr && !present->isDeclaration()) || !required_.insert(symbol.getName()).second) return;
    if (const Builtin* builtin = BuiltinIndex::get().find(symbol.getName())) {
      Shard& shard = open(*builtin);
      GlobalValue* definition = shard.module->getNamedValue(builtin->symbol);
      shard.wanted.push_back(definition);
      for (const GlobalValue* referenced : referencesOf(*definition)) require(*referenced);
    } else if (const auto* function = dyn_cast<Function>(&symbol)) {
      synthesise(*function);
    }
  }

  void link() {
    if (shards_.empty()) return;
    IRMover mover(module_);
    for (auto& [bitcode, shard] : shards_) {
      orRefuse(mover.move(std::move(shard.module), shard.wanted, nullptr, /*IsPerformingImport=*/false));
    }
  }

 private:
  struct Shard {
    std::unique_ptr<Module> module;
    std::vector<GlobalValue*> wanted;
  };

  // The reference lasts until another shard is opened.
  Shard& open(const Builtin& builtin) {
    Shard& shard = shards_[builtin.shard.data()];
    if (shard.module == nullptr) {
      shard.module = orRefuse(getLazyBitcodeModule({builtin.shard, "built-ins"}, module_.getContext()));
      shard.module->setTargetTriple(module_.getTargetTriple());
      shard.module->setDataLayout(module_.getDataLayout());
    }
    return shard;
  }

  void synthesise(const Function& missing) {
    const Builtin* builtin = findSubstitute(missing);
    if (builtin == nullptr) return;
    const Function& substitute = *open(*builtin).module->getFunction(builtin->symbol);
    require(substitute);
    Function& adapter = declare(missing);
    adapter.setAttributes({});
    defineThrough(adapter, &declare(substitute));
  }

  Function& declare(const Function& function) {
    return *cast<Function>(module_.getOrInsertFunction(function.getName(), function.getFunctionType()).getCallee());
  }

  Module& module_;
  MapVector<const char*, Shard> shards_;
  StringSet<> required_;
};

}  // namespace

void linkBuiltins(Module& module) {
  Importer importer(module);
  for (Function* function : SmallVector<Function*>(make_pointer_range(module))) {
    if (function->isDeclaration() && !function->isIntrinsic()) importer.require(*function);
  }
  importer.link();
}

}  // namespace plumbcl::compiler
