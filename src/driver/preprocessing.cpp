#include "driver/preprocessing.hpp"

#include "driver/response_files.hpp"
#include "format/device_macros.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/raw_ostream.h>

#include <stdexcept>

namespace spoke::driver {
namespace {

using llvm::StringRef;
using words = std::vector<std::string>;

class temporary_file {
public:
  temporary_file() {
    if (const std::error_code error = llvm::sys::fs::createTemporaryFile("spoke", "", path))
      throw std::system_error(error, "cannot make a temporary file");
    remover_.setFile(path);
  }

  llvm::SmallString<128> path;

private:
  llvm::FileRemover remover_;
};

std::string contents_of(StringRef path) {
  const auto buffer = llvm::MemoryBuffer::getFileOrSTDIN(path);
  if (!buffer) throw std::system_error(buffer.getError(), "cannot read " + path.str());
  return (*buffer)->getBuffer().str();
}

void write(StringRef path, StringRef text) {
  llvm::Error error =
      llvm::writeToOutput(path, [&](llvm::raw_ostream& out) { return out << text, llvm::Error::success(); });
  if (error) throw std::runtime_error("cannot write " + llvm::toString(std::move(error)));
}

/// Removes each use of an option that takes a value, and returns the last value.
std::optional<std::string> take_option(words& command, StringRef option) {
  std::optional<std::string> value;
  for (auto word = command.begin(); word != command.end();) {
    const bool is_apart = *word == option && word + 1 != command.end();
    if (!StringRef(*word).starts_with(option) || word[-1].starts_with("-X")) {
      ++word;
      continue;
    }
    value = is_apart ? word[1] : word->substr(option.size());
    word = command.erase(word, word + (is_apart ? 2 : 1));
  }
  return value;
}

struct both_texts {
  int status = 0;
  std::string host;
  /// Empty if it is the same, or if it has errors, which compiling will show.
  std::string device;
};

both_texts run_twice(const words& command, bool is_quiet) {
  const temporary_file input;
  const temporary_file output;
  if (llvm::is_contained(command, "-")) write(input.path, contents_of("-"));
  const auto run = [&](const words& more, bool shows_errors) {
    words arguments(command.begin() + 1, command.end());
    llvm::append_range(arguments, more);
    const std::string file = as_response_file(arguments);
    write(output.path, "");
    return llvm::sys::ExecuteAndWait(
        command[0], {command[0], file}, std::nullopt,
        {input.path.str(), output.path.str(), shows_errors ? std::nullopt : std::optional<StringRef>("")});
  };
  words macros;
  for (const std::string_view macro : format::device_macros) macros.push_back("-D" + std::string(macro));
  both_texts texts;
  // The host's run is the later, so the files that both write are its own.
  const bool has_device_text = run(macros, false) == 0;
  texts.device = contents_of(output.path);
  texts.status = run({}, !is_quiet);
  texts.host = contents_of(output.path);
  if (!has_device_text || texts.device == texts.host) texts.device.clear();
  return texts;
}

void refuse_if_passes_differ(words command, const std::string& flag) {
  llvm::erase(command, flag);
  take_option(command, "-o");
  command.emplace_back("-E");
  if (!llvm::is_contained(command, "-") && !run_twice(command, true).device.empty()) {
    throw std::runtime_error(
        flag + " would lose the code that is under __SYCL_DEVICE_ONLY__; drop it, or keep the output of -E");
  }
}

}  // namespace

std::optional<int> preprocess_both_passes(const words& command) {
  const auto has = [&](std::initializer_list<StringRef> flags) {
    return llvm::any_of(flags, [&](StringRef flag) { return llvm::is_contained(command, flag); });
  };
  const bool lists_headers = has({"-M", "-MM"});
  if (!lists_headers && !has({"-E"})) {
    for (const std::string& word : command) {
      if (word.starts_with("-save-temps") || word.starts_with("--save-temps") || word == "-no-integrated-cpp")
        refuse_if_passes_differ(command, word);
    }
    return std::nullopt;
  }
  // These give macros, or text whose conditions are still in it.
  if (has({"-dM", "-dD", "-frewrite-includes", "-###"})) return std::nullopt;

  words to_standard_output = command;
  std::string destination = take_option(to_standard_output, "-o").value_or("-");
  if (lists_headers) destination = take_option(to_standard_output, "-MF").value_or(destination);
  const both_texts texts = run_twice(to_standard_output, false);
  if (texts.status != 0) return texts.status;
  write(destination,
        texts.device.empty() || lists_headers
            ? texts.device + texts.host
            : texts.host.substr(0, texts.host.starts_with("# ") ? texts.host.find('\n') + 1 : 0) + "#ifdef " +
                  std::string(format::device_macros[0]) + "\n" + texts.device + "#else\n" + texts.host +
                  "#endif\n");
  return 0;
}

}  // namespace spoke::driver
