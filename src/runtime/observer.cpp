#include "runtime/observer.hpp"

namespace spoke {

constinit std::atomic<observer*> active_observer{nullptr};

}  // namespace spoke
