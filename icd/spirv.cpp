#include "icd/spirv.h"

#include <spirv/unified1/spirv.hpp>

#include <vector>

#include "icd/extensions.h"
#include "runtime/spirv/translator.h"

namespace plumbcl::icd {
namespace {

using protocol::Feature;
using namespace spv;

// cl_khr_spirv_queries and OpenCL 3.1, which Debian 12's headers lack.
constexpr cl_device_info kSpirvInstructionSets = 0x12B9;
constexpr cl_device_info kSpirvExtensions = 0x12BA;
constexpr cl_device_info kSpirvCapabilities = 0x12BB;

constexpr auto kVersions =
    std::to_array<Feature>({{"SPIR-V", 1, 0}, {"SPIR-V", 1, 1}, {"SPIR-V", 1, 2}, {"SPIR-V", 1, 3}, {"SPIR-V", 1, 4}});
constexpr const char* kVersionNames = "SPIR-V_1.0 SPIR-V_1.1 SPIR-V_1.2 SPIR-V_1.3 SPIR-V_1.4";

constexpr auto kOpenClExtensions = std::to_array<Feature>({
    {"cl_khr_expect_assume"},
    {"cl_khr_il_program"},
    {"cl_khr_spirv_linkonce_odr"},
    {"cl_khr_spirv_no_integer_wrap_decoration"},
    {"cl_khr_spirv_queries"},
});

constexpr std::array kInstructionSets{"OpenCL.std", "OpenCL.DebugInfo.100"};

// What modules may use when the device has an extension or a feature of OpenCL C, or always if that is empty.
struct Offer {
  std::string_view feature;
  std::initializer_list<const char*> extensions;
  std::initializer_list<Capability> capabilities;
};

const Offer kOffers[] = {
    {"",
     {"SPV_KHR_expect_assume", "SPV_KHR_linkonce_odr", "SPV_KHR_no_integer_wrap_decoration"},
     {CapabilityAddresses, CapabilityExpectAssumeKHR, CapabilityFloat16Buffer, CapabilityInt8, CapabilityInt16,
      CapabilityInt64, CapabilityKernel, CapabilityLinkage, CapabilityVector16}},
    {"__opencl_c_images",
     {},
     {CapabilityImage1D, CapabilityImageBasic, CapabilityImageBuffer, CapabilityLiteralSampler, CapabilitySampled1D,
      CapabilitySampledBuffer}},
    {"__opencl_c_read_write_images", {}, {CapabilityImageReadWrite}},
    {"__opencl_c_generic_address_space", {}, {CapabilityGenericPointer}},
    {"__opencl_c_work_group_collective_functions",
     {"SPV_KHR_uniform_group_instructions"},
     {CapabilityGroups, CapabilityGroupUniformArithmeticKHR}},
    {"__opencl_c_subgroups", {}, {CapabilitySubgroupDispatch}},
    {"__opencl_c_pipes", {}, {CapabilityPipes}},
    {"__opencl_c_device_enqueue", {}, {CapabilityDeviceEnqueue}},
    {"cl_khr_fp16", {}, {CapabilityFloat16}},
    {"cl_khr_fp64", {}, {CapabilityFloat64}},
    {"cl_khr_int64_base_atomics", {}, {CapabilityInt64Atomics}},
    {"cl_khr_extended_bit_ops", {"SPV_KHR_bit_instructions"}, {CapabilityBitInstructions}},
    {"cl_khr_integer_dot_product",
     {"SPV_KHR_integer_dot_product"},
     {CapabilityDotProduct, CapabilityDotProductInput4x8Bit, CapabilityDotProductInput4x8BitPacked}},
    {"cl_khr_kernel_clock", {"SPV_KHR_shader_clock"}, {CapabilityShaderClockKHR}},
    {"cl_khr_subgroup_ballot", {}, {CapabilityGroupNonUniformBallot}},
    {"cl_khr_subgroup_clustered_reduce", {}, {CapabilityGroupNonUniformClustered}},
    {"cl_khr_subgroup_non_uniform_arithmetic", {}, {CapabilityGroupNonUniformArithmetic}},
    {"cl_khr_subgroup_non_uniform_vote", {}, {CapabilityGroupNonUniform, CapabilityGroupNonUniformVote}},
    {"cl_khr_subgroup_rotate", {"SPV_KHR_subgroup_rotate"}, {CapabilityGroupNonUniformRotateKHR}},
    {"cl_khr_subgroup_shuffle", {}, {CapabilityGroupNonUniformShuffle}},
    {"cl_khr_subgroup_shuffle_relative", {}, {CapabilityGroupNonUniformShuffleRelative}},
    {"cl_ext_float_atomics",
     {"SPV_EXT_shader_atomic_float_add", "SPV_EXT_shader_atomic_float16_add", "SPV_EXT_shader_atomic_float_min_max"},
     {CapabilityAtomicFloat16AddEXT, CapabilityAtomicFloat32AddEXT, CapabilityAtomicFloat64AddEXT,
      CapabilityAtomicFloat16MinMaxEXT, CapabilityAtomicFloat32MinMaxEXT, CapabilityAtomicFloat64MinMaxEXT}},
    {"cl_intel_subgroups",
     {"SPV_INTEL_subgroups"},
     {CapabilitySubgroupShuffleINTEL, CapabilitySubgroupBufferBlockIOINTEL}},
};

template <typename Item>
std::vector<Item> offered(std::initializer_list<Item> Offer::* list) {
  std::vector<Item> items;
  for (const Offer& offer : kOffers) {
    if (offer.feature.empty() || protocol::supports(offer.feature)) items.insert(items.end(), offer.*list);
  }
  return items;
}

bool queryContents(cl_device_info name, InfoWriter& out) {
  static_assert(sizeof(Capability) == sizeof(cl_uint));
  switch (name) {
    case kSpirvInstructionSets: out.writeArray(kInstructionSets); return true;
    case kSpirvExtensions: out.writeArray(offered(&Offer::extensions)); return true;
    case kSpirvCapabilities: out.writeArray(offered(&Offer::capabilities)); return true;
    default: return false;
  }
}

std::span<const Feature> givenSpirv(std::span<const Feature> features) {
  return features.first(runtime::hasSpirv() ? features.size() : 0);
}

}  // namespace

std::span<const Feature> spirvExtensions() { return givenSpirv(kOpenClExtensions); }

bool querySpirv(cl_device_info name, InfoWriter& out) {
  switch (name) {
    case CL_DEVICE_IL_VERSION: out.writeString(runtime::hasSpirv() ? kVersionNames : ""); return true;
    case CL_DEVICE_ILS_WITH_VERSION: writeNamesWithVersions(givenSpirv(kVersions), out); return true;
    default: return runtime::hasSpirv() && queryContents(name, out);
  }
}

}  // namespace plumbcl::icd
