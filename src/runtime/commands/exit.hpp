// Finishes the work that is still queued when the program exits, and reports the errors that nobody
// collected.
#pragma once

namespace spoke {

class timeline;

// Every timeline calls these, when it has been made and before it goes. Any thread may call.
void finish_at_exit(timeline& line);
void leave_rest_to_device(timeline& line);

}  // namespace spoke
