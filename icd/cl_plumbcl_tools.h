/* cl_plumbcl_tools: how tools and tests reach what is particular to PlumbCL. docs/programs.md describes the build
 * options and the reports' fields. Get the functions from clGetExtensionFunctionAddressForPlatform. */
#pragma once

#include <CL/cl.h>

#ifdef __cplusplus
extern "C" {
#endif

#define cl_plumbcl_tools 1

/* All the functions return a JSON object as a NUL-terminated string, with clGetKernelInfo's protocol for sizes. */

/* Describes the code that a launch with groups of `local_work_size` would get, and compiles it if need be. Arguments
 * need not be set: it assumes small, separate buffers and no offset. A null `local_work_size` stands for the driver's
 * own choice on a large range. `device` may be null when the program has only one. */
typedef cl_int(CL_API_CALL* clGetKernelReportPLUMBCL_fn)(cl_kernel kernel, cl_device_id device, cl_uint work_dim,
                                                         const size_t* local_work_size, size_t param_value_size,
                                                         void* param_value, size_t* param_value_size_ret);

/* Describes the code of the launch that last started to run, through any handle of this program's kernel. Returns
 * CL_INVALID_OPERATION when there has been none. */
typedef cl_int(CL_API_CALL* clGetLastLaunchReportPLUMBCL_fn)(cl_kernel kernel, size_t param_value_size,
                                                             void* param_value, size_t* param_value_size_ret);

/* Says where the numbers lie in what a pointer argument points to. The JSON object has the `size` of one element, and
 * its `fields`: objects with `name`, `kind` (signed, unsigned or real), `offset`, `size` and `count`. Returns
 * CL_KERNEL_ARG_INFO_NOT_AVAILABLE unless the source was built with -g and the argument points to a complete type. */
typedef cl_int(CL_API_CALL* clGetKernelArgLayoutPLUMBCL_fn)(cl_kernel kernel, cl_uint arg_index,
                                                            size_t param_value_size, void* param_value,
                                                            size_t* param_value_size_ret);

/* Says who last wrote the byte at `offset` of a buffer or image in the launch that last finished on the debug device
 * with the race check on. The JSON object has `kernel`, `file`, `line`, `column`, `atomic` (true for an atomic
 * operation), `type` (of the scalar, such as "float" or "int" whatever the sign, or "" for a copy), `defined` (false if
 * it copied something uninitialised), and `global_id`, `local_id` and `group_id` with three numbers each. Returns
 * CL_INVALID_OPERATION when that launch did not write the byte, or there has been none. */
typedef cl_int(CL_API_CALL* clGetLastWriterPLUMBCL_fn)(cl_mem memory, size_t offset, size_t param_value_size,
                                                       void* param_value, size_t* param_value_size_ret);

#ifdef __cplusplus
}
#endif
