// Tasks made of functions, on pools of a chosen size.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "scheduler/pool.h"
#include "scheduler/task.h"

namespace plumbcl::scheduler {

using TaskPointer = std::shared_ptr<Task>;

inline constexpr Ordering kInOrder{.after_earlier = true};
inline constexpr Ordering kUnordered{};

class FunctionTask final : public Task {
 public:
  FunctionTask(std::function<int()> function, Traits traits) : Task(traits), function_(std::move(function)) {}

 private:
  int run() noexcept override { return function_(); }
  void dispose() noexcept override { function_ = nullptr; }

  std::function<int()> function_;
};

inline TaskPointer failing(int outcome) {
  return std::make_shared<FunctionTask>([outcome] { return outcome; }, Task::Traits{});
}

inline TaskPointer doing(std::function<void()> function, Task::Traits traits = {}) {
  return std::make_shared<FunctionTask>([function = std::move(function)] { return function(), 0; }, traits);
}

inline TaskPointer submit(Stream& stream, TaskPointer task, Ordering ordering = kInOrder,
                          const std::vector<TaskPointer>& prerequisites = {}) {
  stream.submit(task, prerequisites, ordering);
  return task;
}

// Pools live for ever, so tests share them.
inline Pool& poolOf(unsigned workers) {
  static std::map<unsigned, Pool*> pools;
  Pool*& pool = pools[workers];
  if (!pool) pool = &Pool::create(std::vector<Cpus>(workers));
  return *pool;
}

inline void runOn(unsigned workers, std::function<void()> function) {
  Stream stream(poolOf(workers));
  submit(stream, doing(std::move(function)))->wait();
}

}  // namespace plumbcl::scheduler
