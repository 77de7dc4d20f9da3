// How the compiler packs printf's arguments for PlumbLaunch::print.
//
// The arguments after the format come in order, each as a PlumbPrintArgument followed by its elements, padded to a
// multiple of eight bytes. A header of kind kPlumbPrintEnd closes the list. The headers describe what the kernel
// passed, not what the format asks for, so a format that disagrees with its arguments can be detected.
#pragma once

#include "kernel-lib/abi/types.h"

enum PlumbPrintKind {
  kPlumbPrintEnd = 0,
  // Scalars have been promoted to at least int; the elements of vectors have not.
  kPlumbPrintInteger = 1,
  // Half, float or double, by element_bytes. Scalars may have been promoted.
  kPlumbPrintFloat = 2,
  // A pointer to constant memory, where string literals live.
  kPlumbPrintString = 3,
  kPlumbPrintPointer = 4,
};

struct PlumbPrintArgument {
  plumb_u32 kind;
  plumb_u8 element_bytes;
  // 1 for a scalar. A vector of three has three.
  plumb_u8 elements;
  plumb_u8 unused[2];
};
