// Defines what compiler/embedded.h declares. The build gives the paths.

.macro embed name, path
  .section .rodata
  .balign 64
1:
  .incbin "\path"
2:
  .byte 0
  .section .data.rel.ro, "aw"
  .balign 8
  .globl \name
\name:
  .quad 1b, 2b - 1b
.endm

embed kBuiltinArchive, BUILTIN_ARCHIVE
embed kMemoryRoutines, MEMORY_ROUTINES
embed kArithmeticRoutines, ARITHMETIC_ROUTINES
embed kBaseHeader, BASE_HEADER

.section .note.GNU-stack, "", @progbits
