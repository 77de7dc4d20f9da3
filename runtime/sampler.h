// A sampler. Kernels receive only its bits, so a launch need not keep it alive.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kernel-lib/abi/image.h"
#include "runtime/context.h"

namespace plumbcl::runtime {

struct SamplerState {
  bool normalized = true;
  cl_addressing_mode addressing = CL_ADDRESS_CLAMP;
  cl_filter_mode filter = CL_FILTER_NEAREST;
};

class Sampler final : public ContextObject<cl_sampler, Kind::Sampler> {
 public:
  Sampler(Ref<Context> context, SamplerState state, std::vector<cl_sampler_properties> properties = {})
      : ContextObject(std::move(context)), state_(state), properties_(std::move(properties)) {}

  const SamplerState& state() const { return state_; }
  std::span<const cl_sampler_properties> properties() const { return properties_; }

  uint64_t bits() const {
    return (state_.normalized ? kPlumbNormalizedCoordinates : 0) | addressingBits() |
           (state_.filter == CL_FILTER_LINEAR ? kPlumbFilterLinear : kPlumbFilterNearest);
  }

 private:
  int addressingBits() const {
    switch (state_.addressing) {
      case CL_ADDRESS_CLAMP_TO_EDGE: return kPlumbAddressClampToEdge;
      case CL_ADDRESS_CLAMP: return kPlumbAddressClamp;
      case CL_ADDRESS_REPEAT: return kPlumbAddressRepeat;
      case CL_ADDRESS_MIRRORED_REPEAT: return kPlumbAddressMirroredRepeat;
      default: return kPlumbAddressNone;
    }
  }

  SamplerState state_;
  std::vector<cl_sampler_properties> properties_;
};

}  // namespace plumbcl::runtime
