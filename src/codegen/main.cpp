// spoke-codegen. With no arguments it serves one job from the runtime: see format/job.hpp.
#include "codegen/errors.hpp"
#include "codegen/offline.hpp"
#include "codegen/pipeline.hpp"
#include "format/archive.hpp"
#include "format/link.hpp"

#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/raw_ostream.h>

#include <cstdlib>

namespace spoke::codegen {
namespace {

int serve_job() {
  const auto input = value_or_refuse(llvm::errorOrToExpected(llvm::MemoryBuffer::getSTDIN()), "read the job");
  llvm::outs() << format::seal(compile(format::decode<format::job>(input->getBuffer())));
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
