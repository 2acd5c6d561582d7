// `spoke cache`.
#pragma once

namespace spoke::cli {

void show_cache();
/// Removes the entries, and no other file in the folder.
void clear_cache();

}  // namespace spoke::cli
