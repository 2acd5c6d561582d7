#include "selftest/random/comparison.hpp"

#include "runtime/devices/device.hpp"
#include "selftest/random/dice.hpp"
#include "selftest/random/runner.hpp"
#include "support/error.hpp"

#include <cstdlib>

namespace spoke::random {
namespace {

class comparison {
public:
  comparison(const test_case& subject, const std::string& processor)
      : own(default_device().driver().target()), subject_(subject) {
    if (!processor.empty()) own.processor = processor;
  }

  outcome run(const format::target& target, const format::variant& variant, bool coarse = false) {
    plan planned = subject_.planned;
    planned.variant = variant;
    setenv("SPOKE_CUDA_COARSEN", coarse ? "always" : "never", 1);
    const bool on_host =
        target.kind == format::target_kind::cpu || target.kind == format::target_kind::reference;
    outcome result = on_host ? run_on_host(planned, subject_.bitcode, target)
                             : run_on_device(planned, subject_.bitcode, default_device(), target);
    found.was_vectorised |= result.report.find("work-items wide") != std::string::npos;
    found.was_coarsened |=
        (coarse && result.is_coarse_if_asked) || result.report.find("rows at once") != std::string::npos;
    return result;
  }

  /// On a GPU, with both entries.
  void expect(const outcome& expected, const char* title, const format::target& target,
              const format::variant& variant) {
    for (const bool coarse : {false, true}) {
      const outcome actual = run(target, variant, coarse);
      const std::string difference = describe_difference(subject_.planned, expected, actual);
      if (!difference.empty())
        found.difference += concat(title, coarse ? ", coarse: " : ": ", difference, '\n', actual.report);
      if (!actual.is_coarse_if_asked) return;
    }
  }

  format::target own;
  verdict found;

private:
  const test_case& subject_;
};

/// One of those that --spoke-targets names, and whose code the device runs.
format::target older_target(dice d, const format::target& own) {
  std::vector<format::target> older;
  for (const char* processor : {"x86-64", "x86-64-v3", "x86-64-v4", "armv8-a", "sm_60", "sm_80"}) {
    const bool is_gpu = processor[0] == 's';
    const format::target other{
        is_gpu ? format::target_kind::ptx : format::target_kind::cpu, processor, is_gpu ? 74U : 0U, {}};
    if (default_device().driver().runs_code_for(other)) older.push_back(other);
  }
  return older.empty() ? own : d.pick_from(older);
}

}  // namespace

verdict compare_with_reference(const test_case& subject, const std::string& processor) {
  comparison runs(subject, processor);
  const format::variant& variant = subject.planned.variant;
  runs.expect(runs.run({format::target_kind::reference, "native", 0, {}}, variant), "optimised", runs.own,
              variant);
  return runs.found;
}

verdict compare_variants(const test_case& subject, const std::string& processor) {
  comparison runs(subject, processor);
  const format::variant& chosen = subject.planned.variant;
  const outcome generic = runs.run(runs.own, {});
  if (generic.is_coarse_if_asked) runs.expect(generic, "generic", runs.own, {});
  // A SPIR-V kernel with maths offers nothing to specialise for.
  if (!generic.offers_variants) return runs.found;
  format::variant full = all_promises(subject.planned);
  runs.expect(generic, "specialised", runs.own, chosen == format::variant() ? full : chosen);

  const format::target older = older_target(dice(subject.bitcode.size()), runs.own);
  format::variant finished;
  finished.small_range = true;
  full.arithmetic = older.processor;
  runs.expect(runs.run(older, finished), "specialised after ahead-of-time code", runs.own, full);
  return runs.found;
}

}  // namespace spoke::random
