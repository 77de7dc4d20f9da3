// Contexts.
#include "icd/context.h"

#include <algorithm>

#include "icd/dispatch.h"
#include "icd/info.h"
#include "icd/platform.h"
#include "icd/properties.h"

namespace plumbcl::icd {

Ref<Device> lookupDeviceOf(const Context& context, cl_device_id handle) {
  Ref<Device> device = lookup<Device>(handle);
  require(context.has(*device), CL_INVALID_DEVICE, "the device is not one of the context's");
  return device;
}

namespace {

using ErrorFunction = decltype(ErrorCallback::function);

std::vector<cl_context_properties> contextProperties(const cl_context_properties* list) {
  return readProperties(list, CL_INVALID_PROPERTY, [](cl_context_properties name, cl_context_properties value) {
    if (name == CL_CONTEXT_PLATFORM) {
      lookup<Platform>(reinterpret_cast<cl_platform_id>(value));
    } else {
      require(name == CL_CONTEXT_INTEROP_USER_SYNC, CL_INVALID_PROPERTY, "unknown or unsupported context property");
      require(value == CL_TRUE || value == CL_FALSE, CL_INVALID_PROPERTY, "the property's value is not a cl_bool");
    }
  });
}

ErrorCallback errorCallback(ErrorFunction function, void* user_data) {
  require(function || !user_data, CL_INVALID_VALUE, "there is user_data but no pfn_notify");
  return {function, user_data};
}

cl_context createContext(const cl_context_properties* property_list, cl_uint count, const cl_device_id* handles,
                         ErrorFunction notify, void* user_data, cl_int* errcode_ret) {
  return entry(errcode_ret, [&] {
    auto properties = contextProperties(property_list);
    require(handles && count > 0, CL_INVALID_VALUE, "the list of devices is empty");
    std::vector<Ref<Device>> devices;
    for (cl_device_id handle : std::span(handles, count)) {
      Ref<Device> device = lookup<Device>(handle);
      if (std::ranges::find(devices, device) == devices.end()) devices.push_back(std::move(device));
    }
    return publish(make<Context>(std::move(devices), std::move(properties), errorCallback(notify, user_data)));
  });
}

cl_context createContextFromType(const cl_context_properties* property_list, cl_device_type type, ErrorFunction notify,
                                 void* user_data, cl_int* errcode_ret) {
  return entry(errcode_ret, [&] {
    auto properties = contextProperties(property_list);
    const ErrorCallback on_error = errorCallback(notify, user_data);
    const auto devices = devicesOfType(Platform::instance(), type);
    return publish(make<Context>(std::vector(devices.begin(), devices.end()), std::move(properties), on_error));
  });
}

cl_int retainContext(cl_context context) {
  return entry([&] { lookup<Context>(context)->retainForApplication(); });
}

cl_int releaseContext(cl_context context) {
  return entry([&] { lookup<Context>(context)->releaseForApplication(); });
}

void query(const Context& context, cl_context_info name, InfoWriter& out) {
  switch (name) {
    case CL_CONTEXT_REFERENCE_COUNT: return out.write<cl_uint>(context.referenceCount());
    case CL_CONTEXT_NUM_DEVICES: return out.write<cl_uint>(context.devices().size());
    case CL_CONTEXT_DEVICES: return out.writeHandles(context.devices());
    case CL_CONTEXT_PROPERTIES: return out.writeArray(context.properties());
    default: fail(CL_INVALID_VALUE, "unknown context query");
  }
}

cl_int getContextInfo(cl_context context, cl_context_info name, size_t size, void* value, size_t* size_ret) {
  return infoEntry<Context>(query, context, name, {size, value, size_ret});
}

cl_int setContextDestructorCallback(cl_context handle, DestructorCallbacks<cl_context>::Function notify,
                                    void* user_data) {
  return entry([&] {
    const Ref<Context> context = lookup<Context>(handle);
    require(notify != nullptr, CL_INVALID_VALUE, "pfn_notify is null");
    context->destructorCallbacks().add(notify, user_data);
  });
}

const EntryPoints kEntryPoints([](cl_icd_dispatch& table) {
  table.clCreateContext = createContext;
  table.clCreateContextFromType = createContextFromType;
  table.clRetainContext = retainContext;
  table.clReleaseContext = releaseContext;
  table.clGetContextInfo = getContextInfo;
  table.clSetContextDestructorCallback = setContextDestructorCallback;
});

}  // namespace
}  // namespace plumbcl::icd
