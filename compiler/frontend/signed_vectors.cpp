#include "compiler/frontend/signed_vectors.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/AST/Expr.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>

using namespace llvm;

namespace plumbcl::compiler {
namespace {

// Operators can share a place, through a macro or a template. It counts as signed only if they all are.
class Places final : public clang::DynamicRecursiveASTVisitor {
 public:
  explicit Places(clang::ASTContext& source) : sources_(source.getSourceManager()) {
    ShouldVisitTemplateInstantiations = true;
    TraverseAST(source);
  }

  bool isSigned(const DebugLoc& place) const { return place && is_signed_.lookup({place.getLine(), place.getCol()}); }

  bool VisitBinaryOperator(clang::BinaryOperator* operation) override { return add(*operation); }
  bool VisitUnaryOperator(clang::UnaryOperator* operation) override { return add(*operation); }

 private:
  bool add(const clang::Expr& operation) {
    const auto* vector = operation.getType()->getAs<clang::VectorType>();
    if (vector == nullptr || !vector->getElementType()->isIntegerType()) return true;
    // In a macro's argument, the line table may have either.
    const clang::SourceLocation written = operation.getExprLoc();
    for (const clang::SourceLocation location : {sources_.getExpansionLoc(written), sources_.getFileLoc(written)}) {
      const clang::PresumedLoc place = sources_.getPresumedLoc(location);
      if (place.isInvalid()) continue;
      is_signed_.try_emplace({place.getLine(), place.getColumn()}, true).first->second &=
          vector->getElementType()->isSignedIntegerType();
    }
    return true;
  }

  const clang::SourceManager& sources_;
  DenseMap<std::pair<unsigned, unsigned>, bool> is_signed_;
};

// Narrower integers are left alone: as scalars they are promoted, and so never overflow.
bool mayOverflow(const Instruction& instruction) {
  return is_contained({Instruction::Add, Instruction::Sub, Instruction::Mul}, instruction.getOpcode()) &&
         instruction.getType()->isVectorTy() && instruction.getType()->getScalarSizeInBits() >= 32;
}

}  // namespace

void markSignedVectors(clang::ASTContext& source, Module& module) {
  std::optional<Places> places;
  for (Function& function : module) {
    for (Instruction& instruction : make_filter_range(instructions(function), mayOverflow)) {
      if (!places) places.emplace(source);
      if (places->isSigned(instruction.getDebugLoc())) instruction.setHasNoSignedWrap();
    }
  }
}

}  // namespace plumbcl::compiler
