// The functions that an application wants called when an object dies.
#pragma once

#include <atomic>
#include <memory>

#include "runtime/callback.h"
#include "runtime/opencl.h"

namespace plumbcl::runtime {

template <typename Handle>
class DestructorCallbacks {
 public:
  using Function = void(CL_CALLBACK*)(Handle, void*);

  void add(Function function, void* user_data) {
    auto* node = new Node{function, user_data, newest_.load()};
    while (!newest_.compare_exchange_weak(node->older, node)) {
    }
  }

  bool empty() const { return newest_.load() == nullptr; }

  // Newest first, as the specification requires. The owner's destructor calls this.
  void call(const Context& context, Handle handle) {
    for (std::unique_ptr<Node> node(newest_.load()); node; node.reset(node->older)) {
      callApplication(&context, "a destructor callback", [&] { node->function(handle, node->user_data); });
    }
  }

 private:
  struct Node {
    Function function;
    void* user_data;
    Node* older;
  };

  std::atomic<Node*> newest_{nullptr};
};

}  // namespace plumbcl::runtime
