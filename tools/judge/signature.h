// A kernel's parameters, as the driver describes them.
#pragma once

#include <string>
#include <vector>

#include "tools/judge/number.h"

namespace plumbcl::judge {

// `count` numbers, one after another.
struct Field {
  // Such as ".position.x". Empty for a scalar element.
  std::string name;
  NumberType type;
  uint64_t offset = 0;
  uint64_t count = 1;
};

// Bytes that no field covers are padding.
struct Layout {
  uint64_t size = 0;
  std::vector<Field> fields;
};

struct Parameter {
  std::string name;
  std::string type_name;
  // A pointer to global or constant memory, an image or a pipe.
  bool is_memory = false;
  bool is_const = false;
  // Of what it points to. Its size is 0 when that is not known.
  Layout layout;
};

struct Signature {
  std::vector<Parameter> parameters;
  bool has_program_variables = false;
  // Ways in which the program was not built as the vendor built it.
  std::vector<std::string> dropped_options;
  bool lacks_vendor_macros = false;
};

}  // namespace plumbcl::judge
