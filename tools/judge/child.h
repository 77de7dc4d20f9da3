// A forked process that answers questions, and whose crash or endless loop harms nobody.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

#include "cache/file.h"

namespace plumbcl::judge {

using Message = std::vector<std::string>;
using Seconds = std::chrono::duration<double>;

// A question got no answer. The text says why, without a capital or a full stop.
class NoAnswer : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class Child {
 public:
  // `answer` runs in the child, which starts at the first question and again after it has died. What it throws comes
  // back as NoAnswer. The child's output is discarded.
  explicit Child(std::function<Message(const Message&)> answer) : answer_(std::move(answer)) {}
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() { stop(); }

  Message ask(const Message& question, Seconds limit);

 private:
  void start();
  [[noreturn]] void serve(int socket) const;
  // Returns its status.
  int stop();

  std::function<Message(const Message&)> answer_;
  pid_t process_ = 0;
  cache::Descriptor socket_;
};

}  // namespace plumbcl::judge
