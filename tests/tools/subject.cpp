// Small programs for tools to watch. The first argument chooses one. `#line` fixes the places that tests
// name.
#include <sys/wait.h>
#include <unistd.h>

#include <spoke/tools.hpp>
#include <sycl/sycl.hpp>

#include <csignal>
#include <cstdio>
#include <map>
#include <string>
#include <thread>
#include <vector>

class increment;
class total;
class through_buffer;

namespace {

namespace tools = spoke::tools;

constexpr std::size_t count = 1024;
constexpr std::size_t bytes = count * sizeof(int);

sycl::queue ordered_queue() { return sycl::queue(sycl::property::queue::in_order{}); }

sycl::event add_one(sycl::queue& queue, int* data) {
  return queue.parallel_for<increment>(count, [=](sycl::id<1> i) { ++data[i]; });
}

void add_one(sycl::queue& queue, sycl::buffer<int>& data) {
  queue.submit([&](sycl::handler& group) {
    const sycl::accessor access(data, group);
    group.parallel_for<through_buffer>(count, [=](sycl::id<1> i) { ++access[i]; });
  });
}

void usm() {
  sycl::queue queue = ordered_queue();
  std::vector<int> host(count);
  int* const data = sycl::malloc_device<int>(count, queue);
  queue.fill(data, 1, count);
  add_one(queue, data);
#line 100 "usm.cpp"
  add_one(queue, data).wait();
  queue.copy(data, host.data(), count);
  queue.wait();
  queue.wait();
  sycl::free(data, queue);
  std::printf("result %d\n", host.back());
}

void graph() {
  sycl::queue queue = ordered_queue();
  int* const data = sycl::malloc_shared<int>(count, queue);
  sycl::ext::oneapi::experimental::command_graph graph(queue);
  graph.begin_recording(queue);
  add_one(queue, data);
  add_one(queue, data);
  graph.end_recording();
  const auto ready = graph.finalize();
  for (int run = 0; run < 3; ++run) queue.ext_oneapi_graph(ready);
  queue.wait();
}

void reduction() {
  sycl::queue queue = ordered_queue();
  int* const sum = sycl::malloc_shared<int>(1, queue);
  *sum = 0;
  queue.parallel_for<total>(count, sycl::reduction(sum, sycl::plus<>()),
                            [](sycl::id<1>, auto& part) { part += 1; });
  queue.wait();
  std::printf("result %d\n", *sum);
  sycl::free(sum, queue);
}

/// The kernel cannot start until the host accessor is gone, so another thread issues it.
void held_buffer() {
  sycl::queue queue;
  std::vector<int> host(count);
  {
#line 200 "held.cpp"
    sycl::buffer<int> data(host.data(), count);
    const sycl::host_accessor hold(data);
    add_one(queue, data);
    hold[0] = 41;
  }
  std::printf("result %d\n", host[0]);
}

void threads() {
  std::vector<std::jthread> submitters(4);
  for (std::jthread& submitter : submitters) {
    submitter = std::jthread([] {
      sycl::queue queue = ordered_queue();
      int* const data = sycl::malloc_device<int>(count, queue);
      queue.fill(data, 0, count);
      for (int i = 0; i < 50; ++i) add_one(queue, data);
      queue.submit([](sycl::handler& group) { group.host_task([] {}); });
      queue.wait();
      sycl::free(data, queue);
    });
  }
}

/// Does what a programming model does, with labels of its own.
void model() {
  tools::start_options options;
  options.arguments = "from\tthe  flag";
  options.program = "app";
  tools::start(options);
  sycl::queue queue = ordered_queue();
  const std::uint32_t id = tools::id_of(sycl::detail::backdoor::impl(queue));
  std::vector<int> host(count);
  int* const data = (tools::allocation_label("field"), sycl::malloc_device<int>(count, queue));
  tools::push_region("step");
  {
    const tools::copy_scope copy({"SYCLDeviceUSM", "field", data}, {"Host", "mirror", host.data()}, bytes);
    queue.copy(host.data(), data, count);
  }
  {
    const tools::kernel_scope kernel(tools::pattern::parallel_reduce, "two passes", id);
    add_one(queue, data);
    add_one(queue, data);
  }
  {
    const tools::kernel_scope kernel(tools::pattern::parallel_for, "on the host", 1);
  }
  tools::pop_region();
  {
    const tools::fence_scope fence("all done", id);
    queue.wait();
    sycl::free(data, queue);
  }
  tools::finish();
  queue.wait();
}

void labels() {
  for (const char* label : {"say \"hi\" \\ there", "two\nlines\x1b[2J", "\xc3\xa9t\xc3\xa9 \xf0\x9f\x8c\x9e",
                            "bad \xff byte", "</td><script>document.title = 1</script><!--"}) {
    tools::push_region(label);
    tools::pop_region();
  }
  tools::mark(std::string(1'000'000, 'x').c_str());
  const std::uint32_t first = tools::create_section("first");
  const std::uint32_t second = tools::create_section("second");
  tools::start_section(first);
  tools::start_section(second);
  tools::stop_section(first);
  tools::stop_section(second);
  tools::pop_region();
}

void killed() {
  usm();
  tools::push_region("never left");
  std::raise(SIGKILL);
}

void forks() {
  tools::mark("before the fork");
  const pid_t child = fork();
  if (child != 0) waitpid(child, nullptr, 0);
  usm();
  if (child == 0) _exit(0);
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, void (*)()> programs{
      {"usm", usm},         {"reduction", reduction}, {"graph", graph},   {"held_buffer", held_buffer},
      {"threads", threads}, {"model", model},         {"labels", labels}, {"killed", killed},
      {"forks", forks}};
  programs.at(argv[1])();
  return argc > 2 ? std::stoi(argv[2]) : 0;
}
