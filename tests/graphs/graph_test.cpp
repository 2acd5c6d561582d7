// sycl_ext_oneapi_graph, on every device.
#include "kernels/kernel_test.hpp"
#include "support/workspace.hpp"

#include <optional>

namespace {

namespace exp = sycl::ext::oneapi::experimental;
using exp::node_type;
using exp::property::graph::assume_buffer_outlives_graph;
using exp::property::graph::updatable;
using exp::property::node::depends_on;
using std::size_t;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
constexpr auto invalid = sycl::errc::invalid;

/// Enough for a batch to be fused and handed to the driver.
constexpr int many_runs = 12;

/// Appends a digit to a number, so that the result shows the order of commands.
auto appending(long* number, int digit) {
  return [=](sycl::handler& group) { group.single_task([=] { *number = *number * 10 + digit; }); };
}

auto adding(int* data, size_t count, int amount) {
  return [=](sycl::handler& group) { group.parallel_for(count, [=](size_t i) { data[i] += amount; }); };
}

class graphs : public device_test {
protected:
  void run(const exp::command_graph<exp::graph_state::executable>& ready, int times = 1) {
    for (int i = 0; i < times; ++i) q.ext_oneapi_graph(ready);
    q.wait_and_throw();
  }

  sycl::queue ordered{q.get_context(), q.get_device(), sycl::property::queue::in_order()};
  exp::command_graph<> graph{q, {assume_buffer_outlives_graph()}};
};

TEST_F(graphs, recorded_commands_run_only_when_submitted_and_then_each_time) {
  long* const number = shared<long>();
  EXPECT_TRUE(q.get_device().has(sycl::aspect::ext_oneapi_graph));
  graph.begin_recording(ordered);
  EXPECT_EQ(ordered.ext_oneapi_get_state(), exp::queue_state::recording);
  EXPECT_EQ(ordered.ext_oneapi_get_graph(), graph);
  ordered.submit(appending(number, 1));
  ordered.submit(appending(number, 2));
  graph.end_recording();
  ordered.wait();
  EXPECT_EQ(*number, 0);
  run(graph.finalize(), 3);
  EXPECT_EQ(*number, 121212);
}

TEST_F(graphs, edges_decide_the_order_whatever_the_order_of_adding) {
  long* const number = shared<long>();
  auto third = graph.add(appending(number, 3));
  auto first = graph.add(appending(number, 1));
  auto second = graph.add(appending(number, 2), {depends_on(first)});
  graph.make_edge(second, third);
  graph.make_edge(second, third);
  const auto last = graph.add(appending(number, 4), {exp::property::node::depends_on_all_leaves()});
  EXPECT_THAT(graph.get_root_nodes(), ElementsAre(first));
  EXPECT_THAT(graph.get_nodes(), ElementsAre(third, first, second, last));
  EXPECT_THAT(third.get_predecessors(), ElementsAre(second));
  EXPECT_THAT(third.get_successors(), ElementsAre(last));
  EXPECT_REFUSED(graph.make_edge(last, first), invalid, "cycle");
  EXPECT_REFUSED(graph.make_edge(last, last), invalid, "cycle");
  run(graph.finalize());
  EXPECT_EQ(*number, 1234);
}

TEST_F(graphs, an_unchecked_cycle_is_refused_when_it_is_finalized) {
  exp::command_graph unchecked(q, {exp::property::graph::no_cycle_check()});
  const auto first = unchecked.add();
  unchecked.make_edge(unchecked.add({depends_on(first)}), first);
  EXPECT_REFUSED(unchecked.finalize(), invalid, "cycle");
}

TEST_F(graphs, copies_fills_reductions_and_host_tasks_keep_their_order_on_every_run) {
  constexpr size_t count = 5000;
  int* const source = sycl::malloc_device<int>(count, q);
  int* const copy = sycl::malloc_device<int>(count, q);
  auto* const sums = shared<long>(2);
  std::vector<int> on_host(count);
  std::vector<long> seen;
  const auto add_up = [&](long* sum, const int* values, const sycl::event& earlier) {
    return q.parallel_for(sycl::range(count), earlier, sycl::reduction(sum, sycl::plus<>()),
                          [=](size_t i, auto& part) { part += values[i]; });
  };
  graph.begin_recording(q);
  const sycl::event filled = q.fill(source, 3, count);
  const sycl::event copied = q.copy(source, copy, count, filled);
  q.copy(copy, on_host.data(), count, copied);
  add_up(sums, source, filled);
  add_up(sums + 1, copy, copied);
  q.ext_oneapi_submit_barrier();
  q.submit([&](sycl::handler& group) {
    group.host_task([&, sums] { seen.push_back(sums[0] + sums[1] + std::exchange(on_host.back(), 0)); });
  });
  graph.end_recording();
  EXPECT_EQ(exp::node::get_node_from_event(copied).get_type(), node_type::memcpy);
  run(graph.finalize(), many_runs);
  EXPECT_EQ(seen, tabulate(many_runs, [](size_t run) -> long { return (run + 1) * 6 * count + 3; }));
  sycl::free(source, q);
  sycl::free(copy, q);
}

TEST_F(graphs, accessors_make_edges_and_see_what_happens_to_their_buffers_between_runs) {
  sycl::buffer<int> from(100);
  sycl::buffer<int> to(100);
  const auto doubled = graph.add([&](sycl::handler& group) {
    group.parallel_for(100, [data = sycl::accessor(from, group)](size_t i) { data[i] *= 2; });
  });
  const auto copied = graph.add([&](sycl::handler& group) {
    group.copy(sycl::accessor(from, group, sycl::read_only), sycl::accessor(to, group, sycl::no_init));
  });
  EXPECT_THAT(copied.get_predecessors(), ElementsAre(doubled));
  const auto ready = graph.finalize();
  for (int value = 1; value <= many_runs; ++value) {
    std::ranges::fill(sycl::host_accessor(from), value);
    q.ext_oneapi_graph(ready);
    ASSERT_EQ(sycl::host_accessor(to)[99], 2 * value);
  }
}

TEST_F(graphs, a_fill_of_part_of_a_buffer_is_whole_on_every_run) {
  sycl::buffer<int, 2> data({3, 4});
  graph.add([&](sycl::handler& group) { group.fill(sycl::accessor(data, group, {3, 2}, {0, 1}), 7); });
  const auto ready = graph.finalize();
  for (int i = 0; i < many_runs; ++i) {
    std::ranges::fill(sycl::host_accessor(data), 0);
    q.ext_oneapi_graph(ready);
    const sycl::host_accessor result(data);
    ASSERT_THAT(std::vector(result.begin(), result.end()), ElementsAre(0, 7, 7, 0, 0, 7, 7, 0, 0, 7, 7, 0));
  }
}

TEST_F(graphs, runs_on_different_queues_follow_each_other_and_their_events) {
  long* const number = shared<long>();
  const auto slow = graph.add([&](sycl::handler& group) { group.host_task([] { usleep(2000); }); });
  graph.add(appending(number, 2), {depends_on(slow)});
  const auto ready = graph.finalize();
  q.ext_oneapi_graph(ready, q.submit(appending(number, 1)));
  exp::execute_graph(ordered, ready);
  ordered.submit(appending(number, 3)).wait();
  EXPECT_EQ(*number, 1223);
}

TEST_F(graphs, a_graph_inside_another_runs_as_one_node) {
  long* const number = shared<long>();
  exp::command_graph inner(q);
  inner.add(appending(number, 3), {depends_on(inner.add(appending(number, 2)))});
  graph.begin_recording(ordered);
  ordered.submit(appending(number, 1));
  const sycl::event nested = ordered.ext_oneapi_graph(inner.finalize());
  ordered.ext_oneapi_graph(exp::command_graph(q).finalize());
  ordered.submit(appending(number, 4));
  graph.end_recording(ordered);
  EXPECT_EQ(exp::node::get_node_from_event(nested).get_type(), node_type::subgraph);
  run(graph.finalize(), 2);
  EXPECT_EQ(*number, 12341234);
}

TEST_F(graphs, depending_on_a_recorded_event_makes_another_queue_record) {
  long* const number = shared<long>();
  graph.begin_recording(ordered);
  const sycl::event first = ordered.submit(appending(number, 1));
  q.submit([&](sycl::handler& group) {
    group.depends_on(first);
    appending(number, 2)(group);
  });
  EXPECT_EQ(q.ext_oneapi_get_state(), exp::queue_state::recording);
  graph.end_recording();
  EXPECT_REFUSED(q.single_task(first, [] {}), invalid, "has ended");
  run(graph.finalize());
  EXPECT_EQ(*number, 12);
}

TEST_F(graphs, the_last_copy_of_a_graph_ends_its_recording) {
  std::optional<exp::command_graph<>> brief(q);
  brief->begin_recording(q);
  const sycl::event kept = q.single_task([] {});
  brief.reset();
  EXPECT_EQ(q.ext_oneapi_get_state(), exp::queue_state::executing);
  EXPECT_THAT(exp::node::get_node_from_event(kept).get_successors(), IsEmpty());
}

TEST_F(graphs, an_update_from_a_twin_changes_only_later_runs) {
  int* const data = shared<int>(4);
  graph.add(adding(data, 2, 1));
  auto ready = graph.finalize({updatable()});
  for (int i = 0; i < many_runs; ++i) q.ext_oneapi_graph(ready);
  exp::command_graph twin(q);
  twin.add(adding(data + 1, 3, 100));
  ready.update(twin);
  run(ready, 2);
  EXPECT_THAT(results(data, 4), ElementsAre(many_runs, many_runs + 200, 200, 200));
  EXPECT_REFUSED(graph.finalize().update(twin), invalid, "updatable");
  twin.add();
  EXPECT_REFUSED(ready.update(twin), invalid, "2 nodes, not 1");
}

TEST_F(graphs, a_new_range_or_command_group_counts_once_its_node_is_updated) {
  int* const data = shared<int>(3);
  exp::dynamic_command_group choices(graph, {adding(data, 0, 1), adding(data, 1, 10)});
  auto node = graph.add(choices);
  auto ready = graph.finalize({updatable()});
  node.update_range(sycl::range(3));
  run(ready);
  EXPECT_THAT(results(data, 3), Each(0));
  ready.update(node);
  run(ready);
  choices.set_active_index(1);
  ready.update(node);
  run(ready);
  EXPECT_THAT(results(data, 3), ElementsAre(11, 1, 1));
  EXPECT_REFUSED(choices.set_active_index(2), invalid, "no index 2");
  EXPECT_REFUSED(node.update_range(sycl::range(1, 1)), invalid, "dimensions");
  EXPECT_REFUSED(ready.update(graph.add()), invalid, "was not in the graph");
}

constexpr sycl::specialization_id<int> factor(1);

TEST_F(graphs, a_node_keeps_its_local_memory_constants_and_stream) {
  int* const result = shared<int>();
  graph.add([&](sycl::handler& group) {
    group.set_specialization_constant<factor>(7);
    const sycl::local_accessor<int> local(2, group);
    const sycl::stream out(100, 100, group);
    group.parallel_for(sycl::nd_range<1>(2, 2), [=](sycl::nd_item<1> item, sycl::kernel_handler kernel) {
      local[item.get_local_id(0)] = kernel.get_specialization_constant<factor>();
      sycl::group_barrier(item.get_group());
      if (item.get_local_id(0) == 0) out << (*result += local[1]) << ' ';
    });
  });
  EXPECT_EQ(graph.get_nodes().size(), 1U);
  testing::internal::CaptureStdout();
  run(graph.finalize(), 3);
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "7 14 21 ");
}

TEST_F(graphs, a_submission_is_timed_from_its_first_command_to_its_last) {
  const auto pause = [](sycl::handler& group) { group.host_task([] { usleep(3000); }); };
  graph.add(pause, {depends_on(graph.add(pause))});
  sycl::queue timed(q.get_context(), q.get_device(), sycl::property::queue::enable_profiling());
  const sycl::event whole =
      timed.ext_oneapi_graph(graph.finalize({exp::property::graph::enable_profiling()}));
  namespace times = sycl::info::event_profiling;
  EXPECT_GE(whole.get_profiling_info<times::command_end>() - whole.get_profiling_info<times::command_start>(),
            5'000'000U);
}

TEST_F(graphs, what_would_need_a_recorded_command_to_have_run_is_refused) {
  sycl::buffer<int> data(1);
  const auto fill = [&](sycl::handler& group) { group.fill(sycl::accessor(data, group), 1); };
  const sycl::event outside = q.single_task([] {});
  graph.begin_recording(q);
  const sycl::event recorded = q.submit(fill);
  EXPECT_REFUSED(q.wait(), invalid, "end_recording");
  EXPECT_REFUSED(recorded.wait(), invalid, "has not run");
  EXPECT_REFUSED(recorded.get_info<sycl::info::event::command_execution_status>(), invalid, "has not run");
  EXPECT_REFUSED(const sycl::host_accessor early(data), invalid, "being recorded");
  EXPECT_REFUSED(q.single_task(outside, [] {}), invalid, "recorded to that graph");
  EXPECT_REFUSED(graph.add(), invalid, "end_recording");
  EXPECT_REFUSED(graph.begin_recording(q), invalid, "already");
  EXPECT_REFUSED(q.parallel_for(sycl::nd_range<1>(3, 2), [](sycl::nd_item<1>) {}), sycl::errc::nd_range,
                 "multiple");
  exp::command_graph other(q);
  EXPECT_REFUSED(other.end_recording(q), invalid, "another graph");
  EXPECT_REFUSED(other.add(fill), invalid, "assume_buffer_outlives_graph");
  graph.end_recording();
  EXPECT_EQ(graph.get_nodes().size(), 1U);
  EXPECT_REFUSED(
      sycl::queue(sycl::context(q.get_device()), q.get_device()).ext_oneapi_graph(graph.finalize()), invalid,
      "context");
}

TEST_F(graphs, a_printed_graph_has_its_edges_and_quotes_its_labels) {
  const spoke::test::workspace here;
  graph.add(
      [](sycl::handler& group) {
        sycl::detail::backdoor::impl(group).set_label(R"(say "hi"\)");
        group.single_task([] {});
      },
      {depends_on(graph.add())});
  graph.print_graph(here.folder() / "graph.DOT");
  EXPECT_THAT(here.read("graph.DOT"), HasSubstr(R"(1 [label="kernel say \"hi\"\\"];)"
                                                "\n  0 -> 1;"));
  EXPECT_REFUSED(graph.print_graph(here.folder() / "graph.png"), invalid, ".dot");
  EXPECT_REFUSED(graph.print_graph(here.folder() / "absent" / "graph.dot"), invalid, "No such file");
}

}  // namespace
