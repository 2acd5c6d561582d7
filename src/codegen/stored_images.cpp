#include "codegen/stored_images.hpp"

#include "codegen/core/errors.hpp"
#include "format/image.hpp"

#include <llvm/BinaryFormat/Magic.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>
#include <llvm/Object/ObjectFile.h>

namespace spoke::codegen {

std::string images_in(llvm::MemoryBufferRef file) {
  const std::string reading = "read " + file.getBufferIdentifier().str();
  const llvm::StringRef wanted = format::image_section;
  std::string bytes;
  if (llvm::identify_magic(file.getBuffer()) != llvm::file_magic::bitcode) {
    const auto object = value_or_refuse(llvm::object::ObjectFile::createObjectFile(file), reading);
    for (const llvm::object::SectionRef& section : object->sections()) {
      if (value_or_refuse(section.getName(), reading) == wanted)
        bytes += value_or_refuse(section.getContents(), reading);
    }
    return bytes;
  }
  llvm::LLVMContext context;
  for (llvm::BitcodeModule& part : value_or_refuse(llvm::getBitcodeModuleList(file), reading)) {
    const auto module = value_or_refuse(part.getLazyModule(context, true, false), reading);
    for (const llvm::GlobalVariable& variable : module->globals()) {
      if (variable.getSection() == wanted && variable.hasInitializer())
        bytes += llvm::cast<llvm::ConstantDataArray>(variable.getInitializer())->getRawDataValues();
    }
  }
  return bytes;
}

}  // namespace spoke::codegen
