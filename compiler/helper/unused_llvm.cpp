// lld's link-time optimiser, which never runs here, refers to every LLVM target and to Polly. Empty definitions keep
// them out of the executable, and their static constructors out of its start.
#include <llvm/Plugins/PassPlugin.h>

#define OMIT(target, part) \
  extern "C" void LLVMInitialize##target##part() {}
#define OMIT_TARGET(target) \
  OMIT(target, TargetInfo)  \
  OMIT(target, Target)      \
  OMIT(target, TargetMC)    \
  OMIT(target, AsmPrinter)  \
  OMIT(target, AsmParser)

OMIT(X86, AsmParser)
OMIT_TARGET(AArch64)
OMIT_TARGET(AMDGPU)
OMIT_TARGET(ARM)
OMIT_TARGET(AVR)
OMIT_TARGET(BPF)
OMIT_TARGET(Hexagon)
OMIT_TARGET(Lanai)
OMIT_TARGET(LoongArch)
OMIT_TARGET(M68k)
OMIT_TARGET(MSP430)
OMIT_TARGET(Mips)
OMIT_TARGET(NVPTX)
OMIT_TARGET(PowerPC)
OMIT_TARGET(RISCV)
OMIT_TARGET(SPIRV)
OMIT_TARGET(Sparc)
OMIT_TARGET(SystemZ)
OMIT_TARGET(VE)
OMIT_TARGET(WebAssembly)
OMIT_TARGET(XCore)
OMIT_TARGET(Xtensa)

llvm::PassPluginLibraryInfo getPollyPluginInfo() { return {}; }
