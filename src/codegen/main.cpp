// spoke-codegen. With no arguments it serves one job from the runtime: see format/job.hpp.
#include "codegen/core/errors.hpp"
#include "codegen/offline.hpp"
#include "codegen/pipeline.hpp"
#include "codegen/stored_images.hpp"
#include "format/archive.hpp"
#include "format/link.hpp"

#include <llvm/BinaryFormat/Magic.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/raw_ostream.h>

#include <cstdlib>

namespace spoke::codegen {
namespace {

int serve_job() {
  const auto input = value_or_refuse(llvm::errorOrToExpected(llvm::MemoryBuffer::getSTDIN()), "read the job");
  const bool is_object = llvm::identify_magic(input->getBuffer()) == llvm::file_magic::bitcode;
  llvm::outs() << format::seal(is_object ? format::kernel_binary{images_in(*input), {}}
                                         : compile(format::decode<format::job>(input->getBuffer())));
  return EXIT_SUCCESS;
}

}  // namespace
}  // namespace spoke::codegen

int main(int argc, char** argv) {
  using namespace spoke;
  try {
    return argc == 1 ? codegen::serve_job() : codegen::compile_offline(argc, argv);
  } catch (const format::malformed& error) {
    codegen::refuse(llvm::Twine("cannot read the input: ") + error.what());
  } catch (const format::undefined_import& error) {
    codegen::refuse(error.what());
  }
}
