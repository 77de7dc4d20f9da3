// Splits build options into words. The specification only promises quotes around paths, so this follows what people
// write for other drivers:
//
//   -I "a b"   -I 'a b'   -I a\ b     the folder `a b`
//   -DX="1 + 2"                       X is 1 + 2
//   -DX=(1 + 2)   -DF(a, b)=a         brackets hold a word together
//   -DS=\"a b\"   -DS='"a b"'         S is the string "a b"
//   -DC='a'                           C is the character 'a'
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace plumbcl::protocol {

// Throws InvalidOptions when a double quote is not closed.
std::vector<std::string> splitWords(std::string_view text);

}  // namespace plumbcl::protocol
