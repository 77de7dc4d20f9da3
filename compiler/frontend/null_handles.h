// Clang takes `event_t e = 0`, but in `event_t e[2] = {0, 0}` it drops the list without an error and then crashes on
// what is left. This puts null events in place of the zeros and has the list checked again.
#pragma once

#include <memory>

namespace clang {
class ASTConsumer;
}  // namespace clang

namespace plumbcl::compiler {

// It must see each function before the code generator does.
std::unique_ptr<clang::ASTConsumer> nullHandleRepairer();

}  // namespace plumbcl::compiler
