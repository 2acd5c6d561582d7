// What the headers know of the runtime's graphs.
#pragma once

namespace spoke {

class executable_graph;
class graph;
struct graph_node;
struct node_choices;

/// With the names and values of sycl_ext_oneapi_graph.
enum class node_type {
  empty,
  subgraph,
  kernel,
  memcpy,
  memset,
  memfill,
  prefetch,
  memadvise,
  ext_oneapi_barrier,
  host_task,
  native_command,
  async_malloc,
  async_free,
};

}  // namespace spoke
