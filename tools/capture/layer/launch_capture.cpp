#include "tools/capture/layer/launch_capture.h"

#include <pthread.h>

#include "tools/capture/source_scan.h"

namespace plumbcl::capture {
namespace {

Target targetOf(cl_command_queue queue) {
  if (queue == nullptr) return {};
  return {info<cl_context>(next.clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT),
          info<cl_device_id>(next.clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE)};
}

// Numbered, and not captured so far.
Launch beginLaunch(const std::string& kernel, cl_device_id device) {
  static const auto& no_program = *new std::shared_ptr<const Program>(new Program);
  Launch launch{.kernel = kernel,
                .outcome = Launch::Outcome::kNotCaptured,
                .device = device ? describeDevice(device) : std::make_shared<Device>(),
                .program = no_program};
  launch.number = output->writer()->takeNumber();
  return launch;
}

// Null if nothing is known of it.
std::shared_ptr<Build> buildOf(cl_program handle, cl_device_id device) {
  const auto known = objects();
  ProgramObject* program = known->programs.find(handle);
  const std::shared_ptr<const Recipe> recipe = program ? program->recipeFor(device) : nullptr;
  if (!recipe) return nullptr;
  std::shared_ptr<Build>& build = program->builds[device];
  if (!build) build = std::make_shared<Build>(Build{recipe, maySeeGroups(recipe->program)});
  return build;
}

std::shared_ptr<const Program> withMacros(Build& build, Target target) {
  if (build.probed) return build.probed;
  Program program = build.recipe->program;
  for (Unit& unit : program.units) unit.macros = probeMacros(target, unit);
  return build.probed = std::make_shared<const Program>(std::move(program));
}

// Memory that may hold pointers must be read to follow them.
std::vector<Reading> takeCurrentReadings() {
  const auto known = objects();
  std::vector<Reading> readings = std::exchange(known->current, {});
  if (known->has_unseen_writes || !known->allocations.empty()) return {};
  std::erase_if(readings, [](const Reading& reading) { return reading.storage->is_exposed; });
  return readings;
}

// Counts the caller.
bool severalThreadsLaunch() {
  static const pthread_t first = pthread_self();
  static std::atomic<bool> several = false;
  if (pthread_self() != first) several = true;
  return several;
}

}  // namespace

cl_int Request::enqueue(cl_uint num_waits, const cl_event* waits, cl_event* event) const {
  if (is_task) return next.clEnqueueTask(queue, kernel, num_waits, waits, event);
  return next.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, num_waits, waits, event);
}

template <typename Step>
void LaunchCapture::attempt(const Step& step) {
  quietly([&] {
    try {
      if (!output->stopped()) step();
    } catch (const Uncheckable& obstacle) {
      giveUp(obstacle.what());
    }
  });
  if (output->stopped()) footprint_.reset();
}

LaunchCapture::LaunchCapture(const Request& request) {
  attempt([&] {
    identify(request);
    if (selected_) prepare(request);
  });
}

void LaunchCapture::identify(const Request& request) {
  target_ = targetOf(request.queue);
  if (const auto known = objects(); const KernelObject* kernel = known->kernels.find(request.kernel)) kernel_ = *kernel;
  launch_ = beginLaunch(kernel_.name, target_.device);
  selected_ = output->selection().contains(launch_.kernel, launch_.number);

  const auto sizes = [&](const size_t* given) {
    return given ? Sizes(given, given + request.dimensions) : Sizes(request.dimensions);
  };
  launch_.global_offset = sizes(request.offset);
  launch_.global_size = sizes(request.global);
  if (request.local) launch_.local_size = sizes(request.local);
  launch_.vendor_chose_local_size = request.local == nullptr;

  build_ = buildOf(kernel_.program, target_.device);
  if (!build_) return;
  const std::lock_guard lock(objects_mutex);
  if (build_->launches == 0) build_->first_launch = launch_.number;
  launch_.build = build_->first_launch;
  launch_.earlier_launches = build_->launches++;
}

void LaunchCapture::prepare(const Request& request) {
  if (!build_ || !target_.device) throw Uncheckable("its program was made by a call that the layer does not know");
  if (!build_->recipe->obstacle.empty()) throw Uncheckable(build_->recipe->obstacle);
  footprint_.emplace(kernel_, launch_);
  if (launch_.vendor_chose_local_size) {
    LocalSize chosen = chosenLocalSize(request.queue, target_, request.kernel, launch_.global_offset,
                                       launch_.global_size, build_->recipe->program, build_->may_see_groups);
    launch_.local_size = std::move(chosen.size);
    imposes_local_size_ = chosen.must_be_imposed;
  }
  launch_.sub_group_size = subGroupSize(target_.device, request.kernel, launch_.local_size);
}

void LaunchCapture::giveUp(const std::string& why) {
  footprint_.reset();
  launch_.unchecked = why;
}

void LaunchCapture::readBefore(cl_command_queue queue) {
  if (!wantsMemory()) return;
  attempt([&] {
    if (queue == nullptr) own_queue_ = target_.ownQueue();
    queue_ = queue ? queue : own_queue_.get();
    footprint_->readBefore(queue_, target_, own_queue_ ? std::vector<Reading>() : takeCurrentReadings());
    // The layer cannot come between another thread and shared memory.
    launch_.overlapped = own_queue_ || (severalThreadsLaunch() && launch_.indirect);
    launch_.program = withMacros(*build_, target_);
    launch_.outcome = Launch::Outcome::kUnfinished;
    place_ = output->writer()->begin(launch_);
  });
}

cl_int LaunchCapture::enqueue(const Request& request, cl_uint num_waits, const cl_event* waits, cl_event* event) {
  if (imposes_local_size_ && wantsMemory()) {
    Request exact = request;
    exact.local = launch_.local_size.data();
    if (exact.enqueue(num_waits, waits, event) == CL_SUCCESS) return CL_SUCCESS;
    attempt([&] { throw Uncheckable("the vendor does not reveal which local size it chooses"); });
    launch_.outcome = Launch::Outcome::kNotCaptured;
  }
  return request.enqueue(num_waits, waits, event);
}

void LaunchCapture::readAfter(cl_event kernel_event) {
  if (!wantsMemory()) return;
  attempt([&] {
    const cl_int waited = next.clWaitForEvents(1, &kernel_event);
    const auto status = info<cl_int>(next.clGetEventInfo, kernel_event, CL_EVENT_COMMAND_EXECUTION_STATUS);
    check(status < 0 ? status : waited, "run it");
    std::vector<Reading> readings = footprint_->readAfter(queue_, target_);
    if (!own_queue_) readings_ = std::move(readings);
    launch_.outcome = Launch::Outcome::kFinished;
  });
}

// A byte that the kernel left as it was may still have been written, with the value that it had.
void LaunchCapture::markWritten() {
  const std::lock_guard lock(objects_mutex);
  for (const std::optional<Setting>& setting : kernel_.settings) {
    if (!setting || !setting->object || setting->argument.access == CL_MEM_READ_ONLY) continue;
    setting->object->storage->markWritten(setting->object->range);
  }
}

void LaunchCapture::conclude() {
  attempt([&] {
    markWritten();
    objects()->current = std::move(readings_);
    if (place_) return output->writer()->end(*place_, launch_);
    launch_.arguments.clear();
    launch_.memories.clear();
    if (selected_) output->writer()->begin(launch_);
  });
  footprint_.reset();
  own_queue_.reset();
}

void LaunchCapture::refused() {
  attempt([&] {
    if (place_) output->writer()->withdraw(*place_);
    output->writer()->returnNumber(launch_.number);
    const std::lock_guard lock(objects_mutex);
    if (build_) --build_->launches;
  });
}

void recordUnseenLaunch(const std::string& name, cl_command_queue queue, const std::string& why) {
  if (output->stopped()) return;
  quietly([&] {
    objects()->has_unseen_writes = true;
    Launch launch = beginLaunch(name, targetOf(queue).device);
    launch.unchecked = why;
    if (output->selection().contains(name, launch.number)) output->writer()->begin(launch);
  });
}

}  // namespace plumbcl::capture
