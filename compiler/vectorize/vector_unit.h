// What the vectorizer needs to know about the processor. backend/ supplies the values.
#pragma once

namespace plumbcl::compiler {

struct VectorUnit {
  unsigned bits = 128;
  unsigned registers = 16;
  // The narrowest element that can be loaded or stored under a mask; none can when this is above 64.
  unsigned masked_element_bits = 128;
  // Masks have registers of their own, and a masked store costs no more than a plain one.
  bool has_mask_registers = false;
  bool has_gather = false;
  bool has_scatter = false;
  // Of the widest instruction that permutes lanes at run time.
  unsigned permute_bits = 128;

  // Of 32 bits each.
  unsigned lanes() const { return bits / 32; }
};

}  // namespace plumbcl::compiler
