#include "runtime/tools/fence.hpp"

#include "support/listeners.hpp"

#include <string>

namespace spoke {

using namespace tools;

reported_fence::reported_fence(const fence_cause& cause, std::uint32_t id) {
  const runtime_event raised;
  std::string label = open_scopes.wait_label ? open_scopes.wait_label : cause.label;
  if (!open_scopes.wait_label && cause.site.file && open_scopes.fences == 0)
    label += " at " + std::string(cause.site.file) + ':' + std::to_string(cause.site.line);
  handle_ = begin_fence(label.c_str(), id);
}

reported_fence::~reported_fence() {
  const runtime_event raised;
  end_fence(handle_);
}

}  // namespace spoke
