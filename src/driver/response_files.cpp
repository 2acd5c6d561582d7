#include "driver/response_files.hpp"

#include <llvm/Support/Allocator.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/Program.h>

#include <sys/mman.h>

#include <stdexcept>
#include <system_error>

namespace spoke::driver {

std::vector<std::string> expand_response_files(const std::vector<std::string>& given) {
  llvm::SmallVector<const char*> words;
  for (const std::string& word : given) words.push_back(word.c_str());
  llvm::BumpPtrAllocator memory;
  if (llvm::Error error =
          llvm::cl::ExpansionContext(memory, llvm::cl::TokenizeGNUCommandLine).expandResponseFiles(words))
    throw std::runtime_error(llvm::toString(std::move(error)));
  return {words.begin(), words.end()};
}

std::string as_response_file(const std::vector<std::string>& arguments) {
  const int descriptor = memfd_create("arguments", 0);
  if (descriptor < 0) throw std::system_error(errno, std::generic_category(), "cannot make a response file");
  llvm::raw_fd_ostream file(descriptor, /*shouldClose=*/false);
  for (const std::string& word : arguments) {
    llvm::sys::printArg(file, word, /*Quote=*/true);
    file << '\n';
  }
  return "@/proc/self/fd/" + std::to_string(descriptor);
}

}  // namespace spoke::driver
