#include "backends/check/tally.hpp"

#include "format/archive.hpp"
#include "support/environment.hpp"

#include <fstream>
#include <sstream>

namespace spoke::backend::check {

void add_to_tally(const tally_entry& entry) {
  const auto path = environment::text(tally_variable);
  if (!path) return;
  // Unbuffered, so that the entry is one write, and those of several processes do not mix.
  std::ofstream out;
  out.rdbuf()->pubsetbuf(nullptr, 0);
  out.open(std::string(*path), std::ios::app | std::ios::binary);
  out << format::encode(entry);
}

std::vector<tally_entry> read_tally(const std::string& path) {
  std::ostringstream contents;
  contents << std::ifstream(path, std::ios::binary).rdbuf();
  std::vector<tally_entry> entries;
  for (format::reader in(contents.view()); !in.rest().empty();) in(entries.emplace_back());
  return entries;
}

}  // namespace spoke::backend::check
