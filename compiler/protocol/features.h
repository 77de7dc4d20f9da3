// What works, listed once: the front end defines these macros, and the device reports these names.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace plumbcl::protocol {

struct Feature {
  std::string_view name;
  uint32_t major = 1;
  uint32_t minor = 0;
  uint32_t patch = 0;
};

// CL_DEVICE_EXTENSIONS.
inline constexpr auto kExtensions = std::to_array<Feature>({
    {"cl_khr_byte_addressable_store"},
    {"cl_khr_global_int32_base_atomics"},
    {"cl_khr_global_int32_extended_atomics"},
    {"cl_khr_local_int32_base_atomics"},
    {"cl_khr_local_int32_extended_atomics"},
    {"cl_khr_int64_base_atomics"},
    {"cl_khr_int64_extended_atomics"},
    {"cl_khr_fp64"},
    {"cl_khr_3d_image_writes"},
    {"cl_khr_depth_images"},
    {"cl_khr_image2d_from_buffer"},
    {"cl_khr_srgb_image_writes"},
    {"cl_khr_fp16"},
    {"cl_ext_float_atomics"},
    {"cl_khr_subgroup_ballot"},
    {"cl_khr_subgroup_clustered_reduce"},
    {"cl_khr_subgroup_extended_types"},
    {"cl_khr_subgroup_non_uniform_arithmetic"},
    {"cl_khr_subgroup_non_uniform_vote"},
    {"cl_khr_subgroup_rotate"},
    {"cl_khr_subgroup_shuffle"},
    {"cl_khr_subgroup_shuffle_relative"},
    {"cl_khr_extended_bit_ops"},
    {"cl_khr_integer_dot_product", 2},
    {"cl_khr_kernel_clock"},
    {"cl_intel_subgroups"},
    {"cl_intel_required_subgroup_size"},
});

// CL_DEVICE_OPENCL_C_FEATURES.
inline constexpr auto kLanguageFeatures = std::to_array<Feature>({
    {"__opencl_c_int64", 3},
    {"__opencl_c_fp64", 3},
    {"__opencl_c_images", 3},
    {"__opencl_c_read_write_images", 3},
    {"__opencl_c_3d_image_writes", 3},
    {"__opencl_c_generic_address_space", 3},
    {"__opencl_c_program_scope_global_variables", 3},
    {"__opencl_c_atomic_order_acq_rel", 3},
    {"__opencl_c_atomic_order_seq_cst", 3},
    {"__opencl_c_atomic_scope_device", 3},
    {"__opencl_c_atomic_scope_all_devices", 3},
    {"__opencl_c_work_group_collective_functions", 3},
    {"__opencl_c_subgroups", 3},
    {"__opencl_c_pipes", 3},
    {"__opencl_c_device_enqueue", 3},
    {"__opencl_c_integer_dot_product_input_4x8bit", 3},
    {"__opencl_c_integer_dot_product_input_4x8bit_packed", 3},
    {"__opencl_c_kernel_clock_scope_device", 3},
    {"__opencl_c_kernel_clock_scope_work_group", 3},
    {"__opencl_c_kernel_clock_scope_sub_group", 3},
    {"__opencl_c_ext_fp16_global_atomic_load_store", 3},
    {"__opencl_c_ext_fp16_global_atomic_add", 3},
    {"__opencl_c_ext_fp16_global_atomic_min_max", 3},
    {"__opencl_c_ext_fp16_local_atomic_load_store", 3},
    {"__opencl_c_ext_fp16_local_atomic_add", 3},
    {"__opencl_c_ext_fp16_local_atomic_min_max", 3},
    {"__opencl_c_ext_fp32_global_atomic_add", 3},
    {"__opencl_c_ext_fp32_global_atomic_min_max", 3},
    {"__opencl_c_ext_fp32_local_atomic_add", 3},
    {"__opencl_c_ext_fp32_local_atomic_min_max", 3},
    {"__opencl_c_ext_fp64_global_atomic_add", 3},
    {"__opencl_c_ext_fp64_global_atomic_min_max", 3},
    {"__opencl_c_ext_fp64_local_atomic_add", 3},
    {"__opencl_c_ext_fp64_local_atomic_min_max", 3},
});

// CL_DEVICE_SUB_GROUP_SIZES_INTEL: what intel_reqd_sub_group_size accepts.
inline constexpr auto kSubGroupSizes = std::to_array<uint32_t>({8, 16, 32});

// Whether `name` is in kExtensions or kLanguageFeatures.
constexpr bool supports(std::string_view name) {
  for (const Feature& extension : kExtensions) {
    if (extension.name == name) return true;
  }
  for (const Feature& feature : kLanguageFeatures) {
    if (feature.name == name) return true;
  }
  return false;
}

}  // namespace plumbcl::protocol
