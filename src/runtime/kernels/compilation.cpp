#include "runtime/kernels/compilation.hpp"

#include "format/archive.hpp"
#include "runtime/kernels/images.hpp"
#include "support/codegen_process.hpp"
#include "support/environment.hpp"
#include "support/installation.hpp"

#include <fstream>

namespace spoke {
namespace {

/// A kernel's name has its line in it, which an edit further up the file changes.
void rename_entry(format::kernel_binary& ptx, const std::string& kernel_name) {
  const std::string old = std::exchange(ptx.facts.entry, format::ptx_entry_name(kernel_name));
  std::string renamed;
  std::size_t done = 0;
  for (std::size_t at = 0; (at = ptx.code.find(old, done)) != std::string::npos; done = at + old.size())
    renamed.append(ptx.code, done, at - done).append(ptx.facts.entry);
  ptx.code = renamed.append(ptx.code, done);
}

}  // namespace

const format::digest& codegen_identity() {
  static const format::digest identity = [] {
    std::string line;
    std::getline(std::ifstream(private_folder() / "codegen.id"), line);
    return format::digest::of(line);
  }();
  return identity;
}

std::uint32_t stack_kb() {
  // A CUDA thread has at most 512 KiB of its own.
  static const std::uint32_t chosen =
      environment::number("SPOKE_STACK_KB", 480).value_or(format::default_stack_kb);
  return chosen;
}

format::digest key_of(const format::linked_kernel& kernel, const format::target& target,
                      const format::variant& promises) {
  return format::digest::of(
      format::encode(codegen_identity(), target, promises, kernel.identity(), kernel.bindings));
}

std::optional<format::kernel_binary> find_compiled(const format::linked_kernel& kernel,
                                                   const format::target& target,
                                                   const format::variant& promises) {
  return kernel_cache::of_process().find(key_of(kernel, target, promises));
}

compilation::compilation(const format::linked_kernel& kernel, const format::target& target,
                         const format::variant& promises)
    : key_(key_of(kernel, target, promises)), job_(lasting_job(kernel, target, promises)) {}

format::kernel_binary compilation::run(bool is_background) const {
  return kernel_cache::of_process().find_or_add(key_, [&] { return reuse_or_compile(is_background); });
}

std::string compilation::reuse_or_compile(bool is_background) const {
  const kernel_cache& cache = kernel_cache::of_process();
  codegen_job started(job_, is_background);
  const auto content_key = [&](bool with_name) {
    return format::digest::of(
        format::encode(codegen_identity(), started.content(), with_name ? job_.kernel.name : ""));
  };
  for (const bool with_name : {false, true}) {
    std::optional<format::kernel_binary> earlier = cache.find_by_content(content_key(with_name));
    if (!earlier) continue;
    if (job_.target.kind == format::target_kind::ptx && !job_.variant.is_work_model)
      rename_entry(*earlier, job_.kernel.name);
    return format::seal(*earlier);
  }
  std::string sealed = started.finish();
  cache.add_by_content(content_key(format::unseal(sealed).facts.mentions_name), sealed);
  return sealed;
}

}  // namespace spoke
