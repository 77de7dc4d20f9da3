// The checks of plumbcl doctor, which doctor.cpp lists. Each runs in a process of its own, so it may load libraries and
// change the environment. One that throws, crashes or hangs has found a problem.
#pragma once

#include <CL/cl.h>

#include <string>

namespace plumbcl::tools {

enum class Health { Fine, Impaired, Broken, NotApplicable };

struct Diagnosis {
  Health health;
  std::string finding;
  // What the user can do about it.
  std::string remedy;
};

// What this check, and the libraries that it loaded, have written to standard error. It is not shown otherwise.
std::string errorOutput();

// The first device of this installation's driver, for a check that needs the loader.
cl_device_id ownDevice();

// machine.cpp
Diagnosis checkProcessor();
Diagnosis checkDriver();
Diagnosis checkHelper();
Diagnosis checkCache();

// loaders.cpp
Diagnosis checkLoader();
Diagnosis checkRegistration();
Diagnosis checkConda();

// kernel.cpp
Diagnosis checkSettings();
Diagnosis checkKernel();

// spirv.cpp
Diagnosis checkSpirv();

}  // namespace plumbcl::tools
