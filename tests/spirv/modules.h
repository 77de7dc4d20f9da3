// Makes SPIR-V modules, from assembly with spirv-as and from OpenCL C with Clang, and programs of them.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

#include "tests/support/kernel.h"

namespace plumbcl::test {

// Its tests are skipped on a machine without a translator.
class Spirv : public testing::Test {
 protected:
  void SetUp() override;
};

// Adds the usual capabilities and the memory model to `text`, which goes on from the entry points.
std::string assemble(const std::string& text, const std::string& version = "1.4");
std::string compileToSpirv(const std::string& source, const std::string& option = "-O2");

OwnedProgram createFromSpirv(const std::string& module);
// The Error of a failed build has the log in its message.
void build(cl_program program, const std::string& options = "");
OwnedProgram buildSpirv(const std::string& module, const std::string& options = "");

}  // namespace plumbcl::test
