// spoke-codegen. With no arguments it serves a program: see format/service.hpp.
#include "codegen/core/errors.hpp"
#include "codegen/offline.hpp"
#include "codegen/server.hpp"
#include "format/archive.hpp"
#include "format/link.hpp"

int main(int argc, char** argv) {
  using namespace spoke;
  try {
    return argc == 1 ? codegen::serve() : codegen::compile_offline(argc, argv);
  } catch (const format::malformed& error) {
    codegen::refuse(llvm::Twine("cannot read the input: ") + error.what());
  } catch (const format::undefined_import& error) {
    codegen::refuse(error.what());
  }
}
