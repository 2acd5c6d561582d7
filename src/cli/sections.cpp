#include "cli/sections.hpp"

#include "format/job.hpp"
#include "support/codegen_process.hpp"
#include "support/error.hpp"
#include "support/file.hpp"

#include <fcntl.h>
#include <gelf.h>

#include <memory>
#include <stdexcept>

namespace spoke::cli {
namespace {

using elf_handle = std::unique_ptr<Elf, int (*)(Elf*)>;

void append_sections(Elf& object, std::string_view name, std::string& bytes) {
  // The table of sections comes last in a file, and libelf takes one that is not whole to be empty.
  if (GElf_Ehdr start{};
      gelf_getehdr(&object, &start) && start.e_shoff != 0 && !elf_nextscn(&object, nullptr)) {
    throw std::runtime_error("its end has been cut off; build or copy it again");
  }
  std::size_t names = 0;
  if (elf_getshdrstrndx(&object, &names) != 0) throw std::runtime_error(elf_errmsg(-1));
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(&object, section));) {
    GElf_Shdr header{};
    const char* const found =
        gelf_getshdr(section, &header) ? elf_strptr(&object, names, header.sh_name) : nullptr;
    if (!found || found != name) continue;
    const Elf_Data* const data = elf_rawdata(section, nullptr);
    if (!data || !data->d_buf) throw std::runtime_error(concat("its section ", name, " has been cut off"));
    bytes.append(static_cast<const char*>(data->d_buf), data->d_size);
  }
}

/// What `-flto` writes, or empty for any other file.
std::string_view bitcode_in(Elf& object) {
  std::size_t size = 0;
  const char* const start = elf_rawfile(&object, &size);
  const std::string_view bytes(start, start ? size : 0);
  return bytes.starts_with("BC\xc0\xde") ? bytes : "";
}

/// Only codegen can read bitcode, and images are all that is in it before the link.
std::string read_from_bitcode(std::string_view bitcode, std::string_view name) {
  if (bitcode.empty() || name != format::image_section) return "";
  format::job job;
  job.kernel.name = "an object for LTO";
  job.bitcode = {bitcode};
  return format::unseal(run_codegen(job)).code;
}

std::string read_from(const file& input, std::string_view name) {
  elf_version(EV_CURRENT);
  const elf_handle whole(elf_begin(input.descriptor(), ELF_C_READ, nullptr), elf_end);
  if (whole && !bitcode_in(*whole).empty()) return read_from_bitcode(bitcode_in(*whole), name);
  if (elf_kind(whole.get()) == ELF_K_NONE)
    throw std::runtime_error("it is not a program, library or object file");
  std::string bytes;
  // For a file that is not an archive, the only member is the file itself.
  for (Elf_Cmd next = ELF_C_READ; next != ELF_C_NULL;) {
    const elf_handle member(elf_begin(input.descriptor(), next, whole.get()), elf_end);
    if (elf_kind(member.get()) == ELF_K_ELF) append_sections(*member, name, bytes);
    if (member && elf_kind(member.get()) == ELF_K_NONE) bytes += read_from_bitcode(bitcode_in(*member), name);
    next = elf_next(member.get());
  }
  return bytes;
}

}  // namespace

std::string read_sections(const std::filesystem::path& binary, std::string_view name) {
  try {
    return read_from(file(open(binary.c_str(), O_RDONLY | O_CLOEXEC)), name);
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(concat("cannot read ", binary.string(), ": ", error.what()));
  }
}

}  // namespace spoke::cli
