// Spoke's environment variables. An empty one counts as unset, and spaces around a value count for nothing.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

namespace spoke::environment {

std::optional<std::string_view> text(const char* name);

/// In lower case and with no spaces, for a value that is made of names.
std::optional<std::string> words(const char* name);

/// Unlike std::filesystem::temp_directory_path, it does not throw if the folder is missing, so that the
/// caller can name it.
inline std::string_view temporary_root() { return text("TMPDIR").value_or("/tmp"); }

/// Throws errc::invalid unless the value is a whole number from 1 to `most`.
std::optional<std::uint64_t> number(const char* name, std::uint64_t most);

/// One of `choices`, the first if the variable is unset. Where one is `off` or `never`, any word for no
/// stands for it, and any word for yes for `yes`. Throws errc::invalid for any other value.
std::string_view choice(const char* name, std::initializer_list<std::string_view> choices,
                        std::string_view yes = {});

inline bool is_on(const char* name) { return choice(name, {"off", "on"}, "on") == "on"; }

/// Warns of each variable that seems to be meant for Spoke, but is none that it reads.
void warn_of_unknown_names();

}  // namespace spoke::environment
