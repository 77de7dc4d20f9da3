// Samplers.
#include "runtime/sampler.h"

#include "icd/dispatch.h"
#include "icd/info.h"
#include "icd/properties.h"

namespace plumbcl::icd {
namespace {

void setProperty(SamplerState& state, cl_sampler_properties name, cl_sampler_properties value) {
  switch (name) {
    case CL_SAMPLER_NORMALIZED_COORDS:
      require(value == CL_TRUE || value == CL_FALSE, CL_INVALID_VALUE, "normalized_coords is not CL_TRUE or CL_FALSE");
      state.normalized = value;
      break;
    case CL_SAMPLER_ADDRESSING_MODE:
      require(value >= CL_ADDRESS_NONE && value <= CL_ADDRESS_MIRRORED_REPEAT, CL_INVALID_VALUE,
              "unknown addressing mode");
      state.addressing = value;
      break;
    case CL_SAMPLER_FILTER_MODE:
      require(value == CL_FILTER_NEAREST || value == CL_FILTER_LINEAR, CL_INVALID_VALUE, "unknown filter mode");
      state.filter = value;
      break;
    default: fail(CL_INVALID_VALUE, "unknown sampler property");
  }
}

cl_sampler createSamplerWithProperties(cl_context context_handle, const cl_sampler_properties* list,
                                       cl_int* errcode_ret) {
  return entry(errcode_ret, [&] {
    const Ref<Context> context = lookup<Context>(context_handle);
    SamplerState state;
    auto properties =
        readProperties(list, CL_INVALID_VALUE, [&](auto name, auto value) { setProperty(state, name, value); });
    return publish(make<Sampler>(context, state, std::move(properties)));
  });
}

cl_sampler createSampler(cl_context context_handle, cl_bool normalized, cl_addressing_mode addressing,
                         cl_filter_mode filter, cl_int* errcode_ret) {
  return entry(errcode_ret, [&] {
    const Ref<Context> context = lookup<Context>(context_handle);
    SamplerState state;
    setProperty(state, CL_SAMPLER_NORMALIZED_COORDS, normalized);
    setProperty(state, CL_SAMPLER_ADDRESSING_MODE, addressing);
    setProperty(state, CL_SAMPLER_FILTER_MODE, filter);
    return publish(make<Sampler>(context, state));
  });
}

cl_int retainSampler(cl_sampler sampler) {
  return entry([&] { lookup<Sampler>(sampler)->retainForApplication(); });
}

cl_int releaseSampler(cl_sampler sampler) {
  return entry([&] { lookup<Sampler>(sampler)->releaseForApplication(); });
}

void query(const Sampler& sampler, cl_sampler_info name, InfoWriter& out) {
  switch (name) {
    case CL_SAMPLER_REFERENCE_COUNT: return out.write<cl_uint>(sampler.referenceCount());
    case CL_SAMPLER_CONTEXT: return out.write<cl_context>(sampler.context().handle());
    case CL_SAMPLER_NORMALIZED_COORDS: return out.write<cl_bool>(sampler.state().normalized);
    case CL_SAMPLER_ADDRESSING_MODE: return out.write<cl_addressing_mode>(sampler.state().addressing);
    case CL_SAMPLER_FILTER_MODE: return out.write<cl_filter_mode>(sampler.state().filter);
    case CL_SAMPLER_PROPERTIES: return out.writeArray(sampler.properties());
    default: fail(CL_INVALID_VALUE, "unknown sampler query");
  }
}

cl_int getSamplerInfo(cl_sampler sampler, cl_sampler_info name, size_t size, void* value, size_t* size_ret) {
  return infoEntry<Sampler>(query, sampler, name, {size, value, size_ret});
}

const EntryPoints kEntryPoints([](cl_icd_dispatch& table) {
  table.clCreateSampler = createSampler;
  table.clCreateSamplerWithProperties = createSamplerWithProperties;
  table.clRetainSampler = retainSampler;
  table.clReleaseSampler = releaseSampler;
  table.clGetSamplerInfo = getSamplerInfo;
});

}  // namespace
}  // namespace plumbcl::icd
