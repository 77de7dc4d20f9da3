// Gives each pointer the object that it was derived from, and its offset there.
//
//   p = c ? a + i : b;  *p      =>      object = c ? A : B;  offset = c ? 4 * i : 0
//
// An access is checked against that object alone, so it is caught however far off it is, and even when it lands in
// another. Arithmetic, casts, phis, selects and simple integer arithmetic are followed here. For a pointer that comes
// from memory the runtime looks the address up, and it remembers the few that were outside their object when stored.
#pragma once

#include "compiler/instrument/access.h"
#include "compiler/instrument/instrumentation.h"

namespace plumbcl::compiler {

// A PlumbPlace as values.
struct Place {
  llvm::Value* object = nullptr;
  llvm::Value* offset = nullptr;
  llvm::Value* extent = nullptr;
};

class Provenance {
 public:
  // Emits the places of the pointers that `code` accesses or stores, and adds their objects to the table. The control
  // flow stays as it is.
  Provenance(llvm::Function& kernel, llvm::ArrayRef<llvm::Instruction*> code, Instrumentation& shared);

  // Null for the driver's own memory, which is not checked.
  const Place* placeOf(llvm::Value* pointer) const;
  // Of an argument or a variable.
  unsigned objectOf(const llvm::Value& root) const { return objects_.lookup(&root); }
  // The private variable that the pointer is certain to be derived from, if any.
  llvm::AllocaInst* variableOf(llvm::Value* pointer) const;
  llvm::ArrayRef<llvm::AllocaInst*> variables() const { return variables_; }

  // Tells the runtime of a pointer that is stored while it is outside its object.
  void keepStoredPointer(llvm::StoreInst& store) const;

  // Call it last, when the table has all its objects.
  void listVariables();

 private:
  void addObjects();
  std::optional<unsigned> classify(llvm::Value& root) const;
  llvm::SmallVector<unsigned, 1> objectsOf(llvm::Value* pointer) const;
  Place trace(llvm::Value* pointer);
  Place traceRoot(llvm::IRBuilderBase& builder, llvm::Value& root);
  Place tracePhi(llvm::PHINode& phi);
  Place lookUp(llvm::IRBuilderBase& builder, llvm::Value& pointer);

  llvm::Function& kernel_;
  Instrumentation& shared_;
  llvm::DenseMap<const llvm::Value*, unsigned> objects_;
  llvm::SmallVector<llvm::AllocaInst*> variables_;
  llvm::DenseMap<llvm::Value*, Place> places_;
  llvm::DenseSet<llvm::Value*> checked_;
  // For PlumbCheckedLaunch::locate; null until a pointer needs it.
  llvm::AllocaInst* addresses_ = nullptr;
  llvm::AllocaInst* located_ = nullptr;
};

// The call of Marker::Uninitialised that the pointer is derived from, if any.
const llvm::Value* uninitialisedSource(const llvm::Value& pointer);

}  // namespace plumbcl::compiler
