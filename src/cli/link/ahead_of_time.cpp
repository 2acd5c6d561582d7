#include "cli/link/ahead_of_time.hpp"

#include "driver/targets/targets.hpp"
#include "format/ahead_of_time.hpp"
#include "format/archive.hpp"
#include "format/link.hpp"
#include "support/codegen_process.hpp"
#include "support/error.hpp"
#include "support/file.hpp"
#include "support/installation.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>

namespace spoke::cli {
namespace {

struct task {
  format::job job;
  format::ahead_of_time_kernel entry;
  std::string sealed = {};
};

void add_tasks(const format::linked_kernel& kernel, const std::string& target, std::vector<task>& tasks) {
  const format::kernel_description& description = kernel.description;
  const bool width_matters =
      description.kind == kernel_kind::nd_range && description.required_sub_group_size == 0;
  for (const driver::device_kind& kind : driver::kinds_of(target)) {
    for (const bool small_range : {true, false}) {
      task& added = tasks.emplace_back(
          kernel.job_for(kind.target, {}),
          format::ahead_of_time_kernel{
              kernel.identity(), kind.target, width_matters ? kind.default_width : 0, small_range, {}});
      added.job.variant.small_range = small_range;
      if (width_matters && kind.target.kind == format::target_kind::cpu) {
        added.job.kernel.required_sub_group_size = kind.default_width;
      }
    }
    if (!width_matters) break;
  }
}

std::vector<task> plan(const std::vector<format::image>& units, const std::vector<std::string>& targets) {
  std::vector<task> tasks;
  for (const format::image& unit : units) {
    for (const format::kernel_description& kernel : unit.kernels) {
      try {
        const format::linked_kernel linked = format::link(kernel, unit, units);
        for (const std::string& target : targets) add_tasks(linked, target, tasks);
      } catch (const format::undefined_import&) {
        warn(concat("kernel '", kernel.name,
                    "' will be compiled when it runs, because it calls a function in "
                    "another shared library; link that function's code statically to compile it now"));
      }
    }
  }
  return tasks;
}

/// A target may lack what one kernel needs, and a program may never run that kernel there.
void run(task& work) {
  try {
    work.sealed = run_codegen(work.job);
  } catch (const sycl::exception& error) {
    if (!has_codegen()) throw;
    const format::target& target = work.job.target;
    if (work.entry.small_range) {
      warn(concat("leaving out code for ", target.processor, ". ", error.what()));
    }
  }
}

void run_all(std::vector<task>& tasks) {
  std::atomic<std::size_t> next{0};
  std::vector<std::future<void>> workers(std::max(std::thread::hardware_concurrency(), 1U));
  for (std::future<void>& worker : workers) {
    worker = std::async(std::launch::async, [&] {
      for (std::size_t i = next++; i < tasks.size(); i = next++) run(tasks[i]);
    });
  }
  for (std::future<void>& worker : workers) worker.get();
}

/// The file that codegen has just linked the kernels against.
std::string read_vector_maths_library() {
  void* const handle = dlopen(format::vector_maths_library, RTLD_LAZY);
  const link_map* loaded = nullptr;
  if (!handle || dlinfo(handle, RTLD_DI_LINKMAP, static_cast<void*>(&loaded)) != 0)
    throw std::runtime_error(dlerror());
  return file(open(loaded->l_name, O_RDONLY | O_CLOEXEC)).read_all();
}

}  // namespace

std::string compile_ahead_of_time(std::string_view images, const std::vector<std::string>& targets) {
  const std::vector<format::image> units = format::decode_images(images);
  std::vector<task> tasks = plan(units, targets);
  run_all(tasks);
  for (const std::string& target : targets) {
    const auto is_made = [&](const task& one) {
      return one.job.target.processor == target && !one.sealed.empty();
    };
    if (!tasks.empty() && std::ranges::none_of(tasks, is_made)) {
      throw std::runtime_error("no kernel could be compiled for " + target +
                               "; mend what is reported above, or take it out of --spoke-targets");
    }
  }

  format::ahead_of_time_code code{targets, {}, {}};
  std::string library;
  for (task& done : tasks) {
    if (done.sealed.empty()) continue;
    done.entry.sealed = done.sealed;
    if (done.entry.target.kind == format::target_kind::ptx)
      done.entry.target.isa_version = format::ptx_version_in(done.sealed);
    code.kernels.push_back(done.entry);
    if (library.empty() && done.sealed.find(format::vector_maths_library) != std::string::npos) {
      library = read_vector_maths_library();
    }
  }
  code.cpu_library = library;
  return format::encode_ahead_of_time_code(code);
}

}  // namespace spoke::cli
