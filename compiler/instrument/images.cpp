#include "compiler/instrument/images.h"

#include "compiler/lower/mangling.h"
#include "compiler/lower/modules.h"
#include "kernel-lib/abi/image.h"

using namespace llvm;

namespace plumbcl::compiler {
namespace {

Value* hasBits(IRBuilderBase& builder, Value* sampler, unsigned bits) {
  return builder.CreateIsNotNull(builder.CreateAnd(sampler, bits));
}

// Arrays' layers are rounded and clamped, whatever the sampler.
Value* nearestPixel(IRBuilderBase& builder, Value* at, Value* size, Value* sampler, bool is_layer) {
  if (at->getType()->isFloatTy()) {
    if (!is_layer) {
      at = builder.CreateSelect(hasBits(builder, sampler, kPlumbNormalizedCoordinates),
                                builder.CreateFMul(at, builder.CreateSIToFP(size, at->getType())), at);
    }
    at = builder.CreateUnaryIntrinsic(is_layer ? Intrinsic::roundeven : Intrinsic::floor, at);
    at = builder.CreateIntrinsic(builder.getInt32Ty(), Intrinsic::fptosi_sat, at);
  }
  if (!is_layer) return at;
  at = builder.CreateBinaryIntrinsic(Intrinsic::smin, at, builder.CreateSub(size, builder.getInt32(1)));
  return builder.CreateBinaryIntrinsic(Intrinsic::smax, at, builder.getInt32(0));
}

}  // namespace

std::optional<PixelAccess> checkCoordinates(CallInst& call, const Provenance& provenance, Instrumentation& shared) {
  const StringRef symbol = call.getCalledFunction() != nullptr ? call.getCalledFunction()->getName() : "";
  const StringRef name = unmangledName(symbol);
  const bool writes = name.starts_with("write_image");
  if (!symbol.contains("ocl_image") || (!writes && !name.starts_with("read_image"))) return std::nullopt;
  Value* image = call.getArgOperand(0);
  const unsigned object = provenance.objectOf(*image);
  if (object == kPlumbNullObject) return std::nullopt;
  shared.table.objects[object].usage.include({.reads = !writes, .writes = writes});

  IRBuilder<> builder(&call);
  Value* sampler = symbol.contains("ocl_sampler") ? call.getArgOperand(1) : nullptr;
  const bool is_array = symbol.contains("d_array");
  PixelAccess access{
      .site = shared.addSite(call, {.kind = writes ? protocol::SiteKind::Write : protocol::SiteKind::Read,
                                    .builtin = name.str(),
                                    .is_output = writes}),
      .object = builder.getInt32(object),
      .coordinates = call.getArgOperand(sampler != nullptr ? 2 : 1),
      .axes = (symbol.contains("image3d")   ? 3U
               : symbol.contains("image2d") ? 2U
                                            : 1U) +
              (is_array ? 1 : 0),
      .colour = writes ? call.getArgOperand(2) : nullptr,
      .is_inside = builder.getTrue()};
  access.pixel.fill(builder.getInt32(0));
  for (const unsigned axis : seq(access.axes)) {
    Value* at = access.coordinates;
    if (at->getType()->isVectorTy()) at = builder.CreateExtractElement(at, axis);
    Value* size = loadAbiField(builder, builder.getInt32Ty(), image, offsetof(PlumbImage, size) + axis * sizeof(int));
    if (sampler != nullptr) at = nearestPixel(builder, at, size, sampler, is_array && axis + 1 == access.axes);
    access.pixel[axis] = at;
    access.is_inside = builder.CreateAnd(builder.CreateICmpULT(at, size), access.is_inside);
  }

  Value* is_addressed = sampler != nullptr ? hasBits(builder, sampler, kPlumbAddressMask) : builder.getFalse();
  if (is_addressed == builder.getTrue()) return access;
  insertRarely(builder, builder.CreateNot(builder.CreateOr(access.is_inside, is_addressed)), [&] {
    SmallVector<Value*> arguments{checkedLaunch(builder),
                                  shared.checks_all ? checkedItem(builder) : Constant::getNullValue(builder.getPtrTy()),
                                  access.site, access.object};
    append_range(arguments, access.pixel);
    appendGlobalId(builder, arguments);
    callChecker(builder, PLUMBCL_CHECKER(outside_image), nullptr, arguments);
  });
  return access;
}

}  // namespace plumbcl::compiler
