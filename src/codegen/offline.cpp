#include "codegen/offline.hpp"

#include "codegen/core/errors.hpp"
#include "codegen/core/targets.hpp"
#include "codegen/pipeline.hpp"
#include "codegen/stored_images.hpp"
#include "format/link.hpp"

#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/Module.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/SourceMgr.h>

#include <set>

namespace spoke::codegen {
namespace {

namespace cl = llvm::cl;

/// Made on demand, so that a job from the runtime does not pay for it.
struct options {
  options() {
    for (const target_traits& each : all_targets)
      target.getParser().addLiteralOption(each.name, each.kind, each.description);
  }

  cl::OptionCategory category{"Options"};
  cl::cat ours{category};

  cl::opt<std::string> input{cl::Positional, cl::Required, cl::desc("<program, object or .ll file>"), ours};
  cl::opt<format::target_kind> target{"target", cl::Required, cl::desc("What to compile for"), ours};
  cl::list<std::string> steps{"steps", cl::CommaSeparated, ours,
                              cl::desc("Runs only these steps on the first kernel, and prints its IR")};
  cl::opt<std::string> processor{"processor", cl::desc("LLVM's name for it (default: native, or sm_90)"),
                                 ours};
  cl::opt<unsigned> isa_version{"isa-version", cl::init(87), cl::desc("The newest PTX version to use"), ours};
  cl::opt<unsigned> multiprocessors{"multiprocessors", cl::desc("How many the GPU has"), ours};
  cl::opt<std::string> kernel{"kernel", cl::desc("Only kernels whose name or symbol contains this"), ours};
  cl::opt<std::string> output{"o", cl::desc("Writes each kernel's code to <prefix><number>.<ptx, spv or so>"),
                              cl::value_desc("prefix"), ours};
  cl::opt<kernel_kind> kind{
      "kind", cl::init(kernel_kind::range), ours,
      cl::desc("For an .ll file, the kind of each `void(ptr)` function that it exports"),
      cl::values(clEnumValN(kernel_kind::single_task, "single_task", ""),
                 clEnumValN(kernel_kind::range, "range", ""),
                 clEnumValN(kernel_kind::nd_range, "nd_range", ""))};
  cl::opt<unsigned> closure_size{"closure-size", cl::init(256), cl::desc("For an .ll file, in bytes"), ours};

  cl::opt<bool> small_range{"small-range", cl::desc("Promises fewer than 2^31 work-items"), ours};
  cl::list<unsigned> local_size{"local-size", cl::CommaSeparated, cl::desc("Promises it, by axis"), ours};
  cl::list<unsigned> global_size{"global-size", cl::CommaSeparated, cl::desc("Promises it, by axis"), ours};
  cl::list<std::uint64_t> values{"values", cl::CommaSeparated, ours,
                                 cl::desc("Promises integers in the closure: offset,bytes,value,...")};
  cl::opt<bool> distinct{"distinct", ours,
                         cl::desc("Promises that the closure's pointers reach different arrays")};
};

std::string images_of_binary(const options& given) {
  return images_in(*value_or_refuse(llvm::errorOrToExpected(llvm::MemoryBuffer::getFile(given.input)),
                                    "read " + given.input));
}

std::string image_of_ir(const options& given) {
  llvm::LLVMContext context;
  llvm::SMDiagnostic problem;
  const auto module = llvm::parseIRFile(given.input, problem, context);
  if (!module) {
    refuse(llvm::formatv("{0}:{1}: {2}", given.input.getValue(), problem.getLineNo(), problem.getMessage()));
  }

  format::image unit;
  const auto* entry_type =
      llvm::FunctionType::get(llvm::Type::getVoidTy(context), llvm::PointerType::get(context, 0), false);
  for (const llvm::Function& function : *module) {
    if (function.isDeclaration() || !function.hasExternalLinkage()) continue;
    if (function.getFunctionType() != entry_type) continue;
    format::kernel_description& kernel = unit.kernels.emplace_back();
    kernel.symbol = kernel.name = function.getName();
    kernel.kind = given.kind;
    kernel.closure_size = given.closure_size;
    kernel.closure_alignment = alignof(void*);
  }
  std::string bitcode;
  llvm::raw_string_ostream stream(bitcode);
  llvm::WriteBitcodeToFile(*module, stream);
  unit.bitcode = bitcode;
  return format::encode_image(unit);
}

template <typename Size>
std::array<Size, 3> by_axis(const cl::list<unsigned>& given) {
  if (given.empty()) return {};
  if (given.size() > 3) refuse("--" + given.ArgStr + " takes at most three sizes");
  std::array<Size, 3> sizes{1, 1, 1};
  llvm::copy(given, sizes.begin());
  return sizes;
}

format::job job_for(const options& given, const format::kernel_description& kernel, const format::image& unit,
                    const std::vector<format::image>& units) {
  format::job job;
  job.target.kind = given.target;
  job.target.processor = traits_of(given.target).usual_processor;
  if (!given.processor.empty()) job.target.processor = given.processor;
  job.target.isa_version = given.isa_version;
  job.target.multiprocessors = given.multiprocessors;

  job.variant.small_range = given.small_range;
  job.variant.global_size = by_axis<std::uint64_t>(given.global_size);
  if (kernel.kind == kernel_kind::nd_range) job.variant.local_size = by_axis<std::uint32_t>(given.local_size);
  if (given.values.size() % 3 != 0) refuse("--values takes triples of offset, bytes and value");
  for (std::size_t i = 0; i < given.values.size(); i += 3) {
    job.variant.values.push_back(
        {{static_cast<std::uint32_t>(given.values[i]), static_cast<std::uint32_t>(given.values[i + 1])},
         given.values[i + 2]});
  }

  return format::link(kernel, unit, units).job_for(job.target, job.variant);
}

format::kernel_binary compile_as_asked(const options& given, format::job job) {
  if (given.distinct) {
    for (const format::closure_field& pointer : compile(job).facts.pointers) {
      const std::uint32_t array = job.variant.pointers.size() + 1;
      job.variant.pointers.push_back({pointer.offset, 64, array});
    }
  }
  return compile(job, given.steps);
}

void describe(std::size_t number, const format::kernel_description& kernel,
              const format::kernel_facts& facts) {
  llvm::outs() << number << ": " << kernel.name << '\n';
  const auto list = [](llvm::StringRef title, const std::vector<format::closure_field>& fields) {
    if (fields.empty()) return;
    llvm::outs() << "  " << title << " at offsets:";
    for (const format::closure_field& field : fields) llvm::outs() << ' ' << field.offset;
    llvm::outs() << '\n';
  };
  list("pointers", facts.pointers);
  list("useful values", facts.useful_values);
  if (facts.useful_global_size) llvm::outs() << "  the global size is useful\n";
  if (facts.has_loops) llvm::outs() << "  has loops\n";
  for (const llvm::StringRef line : llvm::split(facts.report, '\n')) {
    if (!line.empty()) llvm::outs() << "  " << line << '\n';
  }
}

void write_code(const options& given, std::size_t number, const std::string& code) {
  const target_traits& traits = traits_of(given.target);
  if (traits.emits_only_once && (number > 1 || given.distinct))
    refuse("-o writes SPIR-V for one kernel, without --distinct; choose it with --kernel");
  const std::string path = given.output + std::to_string(number) + traits.file_extension.str();
  llvm::Error error = llvm::writeToOutput(path, [&](llvm::raw_ostream& file) {
    file << code;
    return llvm::Error::success();
  });
  if (error) refuse("cannot write " + llvm::toString(std::move(error)));
}

}  // namespace

int compile_offline(int argc, char** argv) {
  options given;
  cl::HideUnrelatedOptions(given.category);
  cl::SetVersionPrinter([](llvm::raw_ostream& out) { out << "spoke-codegen " SPOKE_VERSION "\n"; });
  cl::ParseCommandLineOptions(argc, argv, "Compiles a program's kernels without running it.\n");
  // LLD parses a command line of its own, which resets every option that is still registered.
  given.input.removeArgument();
  for (cl::Option* option : llvm::to_vector(llvm::make_second_range(cl::getRegisteredOptions()))) {
    if (llvm::is_contained(option->Categories, &given.category)) option->removeArgument();
  }

  const std::string bytes = given.input.ends_with(".ll") ? image_of_ir(given) : images_of_binary(given);
  const std::vector<format::image> units = format::decode_images(bytes);

  std::set<std::string> done;
  for (const format::image& unit : units) {
    for (const format::kernel_description& kernel : unit.kernels) {
      if (!llvm::StringRef(kernel.name + ' ' + kernel.symbol).contains(given.kernel)) continue;
      if (!done.insert(kernel.symbol).second) continue;
      const format::kernel_binary binary = compile_as_asked(given, job_for(given, kernel, unit, units));
      describe(done.size(), kernel, binary.facts);
      if (!given.output.empty()) write_code(given, done.size(), binary.code);
    }
  }
  if (done.empty()) {
    refuse(given.input + " has no kernel" + (given.kernel.empty() ? "s" : " named like " + given.kernel));
  }
  return EXIT_SUCCESS;
}

}  // namespace spoke::codegen
