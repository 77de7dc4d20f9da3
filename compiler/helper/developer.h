// The helper as a command, for those who work on the compiler:
//
//   plumbcl-compiler FILE.cl KERNEL [--local X,Y,Z] [--width N] [--emit ir|asm] [--options "..."] [LLVM's options]
#pragma once

namespace plumbcl::compiler {

// Runs both stages in this process, for this CPU and with every fact true. Returns main()'s status.
int runForDeveloper(int argc, char** argv);

}  // namespace plumbcl::compiler
