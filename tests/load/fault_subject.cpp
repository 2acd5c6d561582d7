// Small programs that meet a fault. The first argument chooses one.
#include <dlfcn.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <sycl/sycl.hpp>

#include <atomic>
#include <cassert>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <future>
#include <map>
#include <optional>
#include <string>
#include <thread>

namespace {

/// Whether `path` is in the folder that a variable names.
bool is_in(const char* variable, const std::string& path) {
  const char* const folder = std::getenv(variable);
  return folder && path.starts_with(folder);
}

template <typename Function>
Function& next_definition(const char* name) {
  return *reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

}  // namespace

// These stand in for the C library's, because permissions do not stop root, and a test cannot fill a disk.
extern "C" {

int mkostemp(char* name, int flags) {
  if (!is_in("READ_ONLY_FOLDER", name)) return next_definition<decltype(mkostemp)>("mkostemp")(name, flags);
  errno = EROFS;
  return -1;
}

ssize_t pwrite(int descriptor, const void* bytes, size_t count, off_t offset) {
  const std::string path = std::filesystem::read_symlink("/proc/self/fd/" + std::to_string(descriptor));
  if (!is_in("FULL_FOLDER", path)) return syscall(SYS_pwrite64, descriptor, bytes, count, offset);
  if (offset == 0) return syscall(SYS_pwrite64, descriptor, bytes, count / 2, offset);
  errno = ENOSPC;
  return -1;
}
}

class first_kernel;

namespace {

/// Prints what `action` throws.
template <typename Action>
void attempt(Action action) {
  try {
    action();
  } catch (const sycl::exception& error) {
    std::printf("%s: %s\n", error.code().message().c_str(), error.what());
  }
}

sycl::queue ordered_queue() { return sycl::queue(sycl::property::queue::in_order{}); }

/// Three kernels and a host task, which leave 42 if each runs once and in order.
void compute() {
  sycl::queue queue = ordered_queue();
  int* const value = sycl::malloc_shared<int>(1, queue);
  queue.single_task<first_kernel>([=] { *value = 4; });
  queue.single_task([=] { *value *= 5; });
  queue.submit([&](sycl::handler& group) { group.host_task([=] { ++*value; }); });
  queue.parallel_for(1 << 20, [=](sycl::id<1> i) {
    if (i == 12345) *value *= 2;
  });
  queue.wait();
  std::printf("result %d\n", *value);
  sycl::free(value, queue);
}

void compute_twice() {
  attempt(compute);
  attempt(compute);
}

void compute_around_a_command() {
  compute();
  std::fflush(stdout);
  // NOLINTNEXTLINE(bugprone-command-processor): the test chooses it
  if (const char* command = std::getenv("COMMAND"); command && std::system(command) == 0) compute();
}

void out_of_memory() {
  sycl::queue queue;
  for (const std::size_t bytes : {std::size_t{1} << 46, SIZE_MAX / 2, SIZE_MAX}) {
    for (const auto kind : {sycl::usm::alloc::device, sycl::usm::alloc::host}) {
      if (sycl::malloc(bytes, queue, kind)) std::printf("got %zu bytes\n", bytes);
    }
  }
  attempt([&] {
    sycl::buffer<char> huge{sycl::range<1>(std::size_t{1} << 46)};
    queue.submit([&](sycl::handler& group) { group.fill(sycl::accessor(huge, group), 'x'); });
  });
  compute();
}

/// Leaves too little address space for another thread's stack.
void out_of_threads() {
  compute();
  std::size_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  const rlimit limit{pages * getpagesize() + (2 << 20), RLIM_INFINITY};
  setrlimit(RLIMIT_AS, &limit);
  sycl::queue queue;
  std::atomic<int> ran = 0;
  for (int i = 0; i < 50; ++i) {
    queue.submit([&](sycl::handler& group) { group.host_task([&] { usleep(1000), ++ran; }); });
  }
  queue.wait();
  std::printf("ran %d\n", ran.load());
}

void failed_assertion() {
  sycl::queue queue;
  queue.parallel_for(1000, [](sycl::id<1> i) { assert(i != 700); });
  queue.wait_and_throw();
}

void wild_write() {
  sycl::queue queue;
  queue.single_task([address = reinterpret_cast<int*>(4096)] { *address = 1; });
  queue.wait_and_throw();
}

void throw_in_host_task(sycl::queue queue) {
  queue.submit(
      [](sycl::handler& group) { group.host_task([] { throw std::runtime_error("out of cheese"); }); });
  queue.submit([](sycl::handler& group) { group.host_task([] { std::puts("the next one ran"); }); });
  queue.wait_and_throw();
}

void handled_host_task() {
  const auto handler = [](const sycl::exception_list& errors) {
    for (const std::exception_ptr& error : errors) {
      try {
        std::rethrow_exception(error);
      } catch (const std::runtime_error& known) {
        std::printf("handled %s\n", known.what());
      }
    }
  };
  throw_in_host_task(sycl::queue(handler, sycl::property::queue::in_order{}));
}

void unhandled_host_task() { throw_in_host_task(ordered_queue()); }

/// Made before anything in the runtime, and so destroyed after all that could be.
struct last_to_go {
  std::optional<sycl::queue> queue;
  int value = 1;
  std::optional<sycl::buffer<int>> buffer;

  void add_one() {
    queue->submit([&](sycl::handler& group) {
      const sycl::accessor access(*buffer, group);
      group.single_task([=] { ++access[0]; });
    });
  }

  ~last_to_go() {
    if (!queue) return;
    attempt([&] {
      add_one();
      buffer.reset();
      std::printf("written back %d\n", value);
      compute();
    });
  }
} statics;

void static_objects() {
  statics.queue.emplace();
  statics.buffer.emplace(&statics.value, 1);
  statics.add_one();
}

/// Its destructor prints, so it shows whether a host task ran before it.
struct witness {
  bool is_armed = false;
  ~witness() {
    if (is_armed) std::puts("static destructor");
  }
};

void print_late(sycl::queue& queue, const char* text) {
  queue.submit([=](sycl::handler& group) {
    group.host_task([=] {
      std::this_thread::sleep_for(std::chrono::milliseconds(50));
      std::puts(text);
    });
  });
}

void exit_while_busy() {
  sycl::queue queue = ordered_queue();
  static witness younger_than_the_queue{true};
  int* const data = sycl::malloc_device<int>(1 << 20, queue);
  for (int i = 0; i < 200; ++i) queue.parallel_for(1 << 20, [=](sycl::id<1> item) { data[item] = i; });
  print_late(queue, "task");
  queue.single_task([=] { std::printf("kernel %d\n", *data); });
}

void exit_from_another_thread() {
  sycl::queue queue;
  print_late(queue, "task");
  queue.submit([](sycl::handler& group) { group.host_task([] { std::exit(3); }); }).wait();
}

void exit_with_an_error() {
  sycl::queue queue;
  queue.submit(
      [](sycl::handler& group) { group.host_task([] { throw std::runtime_error("out of cheese"); }); });
  std::exit(0);
}

void exit_holding_a_buffer() {
  sycl::queue queue = ordered_queue();
  sycl::buffer<int> data(1);
  const sycl::host_accessor held(data);
  const sycl::event never =
      queue.submit([&](sycl::handler& group) { group.fill(sycl::accessor(data, group), 1); });
  print_late(queue, "never");
  sycl::queue().submit([=](sycl::handler& group) { group.host_task([=] { never.wait(); }); });
  std::exit(0);
}

void exit_from_a_sleeping_task() {
  sycl::queue queue = ordered_queue();
  queue.submit([](sycl::handler& group) { group.host_task([] { pause(); }); });
  queue.single_task([] {});
}

void exit_from_a_spinning_kernel() {
  sycl::queue queue;
  int* const flag = sycl::malloc_host<int>(1, queue);
  *flag = 0;
  queue.single_task([=] {
    while (sycl::atomic_ref<int, sycl::memory_order::relaxed, sycl::memory_scope::system>(*flag).load() ==
           0) {
    }
  });
}

struct queues_when_destroyed {
  std::optional<sycl::queue> queue;
  ~queues_when_destroyed() {
    if (queue) print_late(*queue, "task");
  }
} late;

void queue_from_a_static_destructor() { late.queue.emplace(); }

/// The library is closed before its kernel has started, and then opened again.
void closed_library() {
  sycl::queue queue = ordered_queue();
  int* const value = sycl::malloc_shared<int>(1, queue);
  *value = 1;
  for (int round = 0; round < 3; ++round) {
    std::promise<void> closed;
    queue.submit([&](sycl::handler& group) {
      group.host_task([done = closed.get_future().share()] { done.wait(); });
    });
    const char* const path = std::getenv("LIBRARY");
    void* const library = dlopen(path, RTLD_NOW);
    reinterpret_cast<void (*)(sycl::queue&, int*)>(dlsym(library, "submit_doubling"))(queue, value);
    dlclose(library);
    if (dlopen(path, RTLD_NOW | RTLD_NOLOAD)) std::puts("still loaded");
    closed.set_value();
    queue.wait();
  }
  std::printf("doubled to %d\n", *value);
  sycl::free(value, queue);
}

void fork_then_compute() {
  const pid_t child = fork();
  attempt(compute);
  if (child == 0) std::exit(0);
  int status = 0;
  waitpid(child, &status, 0);
  std::printf("child %d\n", status);
}

void compute_then_fork() {
  compute();
  fork_then_compute();
}

}  // namespace

int main(int, char** argv) {
  const std::map<std::string, void (*)()> programs{
      {"compute", compute},
      {"compute_twice", compute_twice},
      {"compute_around_a_command", compute_around_a_command},
      {"out_of_memory", out_of_memory},
      {"out_of_threads", out_of_threads},
      {"failed_assertion", failed_assertion},
      {"wild_write", wild_write},
      {"handled_host_task", handled_host_task},
      {"unhandled_host_task", unhandled_host_task},
      {"static_objects", static_objects},
      {"exit_while_busy", exit_while_busy},
      {"exit_from_another_thread", exit_from_another_thread},
      {"exit_with_an_error", exit_with_an_error},
      {"exit_holding_a_buffer", exit_holding_a_buffer},
      {"exit_from_a_sleeping_task", exit_from_a_sleeping_task},
      {"exit_from_a_spinning_kernel", exit_from_a_spinning_kernel},
      {"queue_from_a_static_destructor", queue_from_a_static_destructor},

      {"closed_library", closed_library},
      {"fork_then_compute", fork_then_compute},
      {"compute_then_fork", compute_then_fork}};
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  attempt(programs.at(argv[1]));
}
