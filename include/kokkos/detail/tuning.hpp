// The tuning interface of Kokkos Tools. It behaves as in any Kokkos without KOKKOS_ENABLE_TUNING: no tool is
// asked, so every variable keeps the value that the program gave it.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <string>

#define KOKKOS_TOOLS_TUNING_STRING_LENGTH 64

// Tools are written in C too, so these are global.

using Kokkos_Tools_Tuning_String = char[KOKKOS_TOOLS_TUNING_STRING_LENGTH];

enum Kokkos_Tools_OptimizationType { Kokkos_Tools_Minimize, Kokkos_Tools_Maximize };
enum Kokkos_Tools_VariableInfo_ValueType { kokkos_value_double, kokkos_value_int64, kokkos_value_string };
enum Kokkos_Tools_VariableInfo_StatisticalCategory {
  kokkos_value_categorical,
  kokkos_value_ordinal,
  kokkos_value_interval,
  kokkos_value_ratio
};
enum Kokkos_Tools_VariableInfo_CandidateValueType {
  kokkos_value_set,
  kokkos_value_range,
  kokkos_value_unbounded
};

namespace Kokkos::Tools::Experimental {

using TuningString = Kokkos_Tools_Tuning_String;
using ValueType = Kokkos_Tools_VariableInfo_ValueType;
using StatisticalCategory = Kokkos_Tools_VariableInfo_StatisticalCategory;
using CandidateValueType = Kokkos_Tools_VariableInfo_CandidateValueType;

union ValueUnion {
  std::int64_t int_value;
  double double_value;
  TuningString string_value;
};

struct ValueSet {
  std::size_t size;
  union {
    std::int64_t* int_value;
    double* double_value;
    TuningString* string_value;
  } values;
};

struct ValueRange {
  ValueUnion lower, upper, step;
  bool openLower, openUpper;
};

union SetOrRange {
  ValueSet set;
  ValueRange range;
};

struct VariableInfo {
  ValueType type;
  StatisticalCategory category;
  CandidateValueType valueQuantity;
  SetOrRange candidates;
  void* toolProvidedInfo;
};

struct VariableValue {
  std::size_t type_id;
  ValueUnion value;
  VariableInfo* metadata;
};

struct OptimizationGoal {
  std::size_t type_id;
  Kokkos_Tools_OptimizationType goal;
};

#define KOKKOS_IMPL_TUNED_NUMBER(T, member)                                                            \
  inline VariableValue make_variable_value(std::size_t id, T value) {                                  \
    VariableValue made{id, {}, nullptr};                                                               \
    made.value.member = value;                                                                         \
    return made;                                                                                       \
  }                                                                                                    \
  inline SetOrRange make_candidate_set(std::size_t size, T* values) {                                  \
    SetOrRange made{{size, {}}};                                                                       \
    made.set.values.member = values;                                                                   \
    return made;                                                                                       \
  }                                                                                                    \
  inline SetOrRange make_candidate_range(T lower, T upper, T step, bool open_lower, bool open_upper) { \
    SetOrRange made{};                                                                                 \
    made.range = {make_variable_value(0, lower).value, make_variable_value(0, upper).value,            \
                  make_variable_value(0, step).value, open_lower, open_upper};                         \
    return made;                                                                                       \
  }
KOKKOS_IMPL_TUNED_NUMBER(std::int64_t, int_value)
KOKKOS_IMPL_TUNED_NUMBER(double, double_value)
#undef KOKKOS_IMPL_TUNED_NUMBER

/// A longer text is cut short.
inline VariableValue make_variable_value(std::size_t id, const std::string& text) {
  VariableValue made{id, {}, nullptr};
  made.value.string_value[text.copy(made.value.string_value, sizeof(TuningString) - 1)] = '\0';
  return made;
}
/// The copies of the texts last as long as the program, as a declared type does.
inline SetOrRange make_candidate_set(std::size_t size, const std::string* texts) {
  SetOrRange made{{size, {}}};
  made.set.values.string_value = new TuningString[size]();
  for (std::size_t i = 0; i < size; ++i)
    texts[i].copy(made.set.values.string_value[i], sizeof(TuningString) - 1);
  return made;
}

inline std::atomic<std::size_t> impl_variables{0};
inline std::atomic<std::size_t> impl_contexts{0};

inline std::size_t get_new_variable_id() { return ++impl_variables; }
inline std::size_t get_new_context_id() { return ++impl_contexts; }
inline std::size_t get_current_context_id() { return impl_contexts; }
inline std::size_t declare_input_type(const std::string&, const VariableInfo&) {
  return get_new_variable_id();
}
inline std::size_t declare_output_type(const std::string&, const VariableInfo&) {
  return get_new_variable_id();
}

inline bool have_tuning_tool() { return false; }
inline void begin_context(std::size_t /*context*/) {}
inline void end_context(std::size_t /*context*/) {}
inline void set_input_values(std::size_t /*context*/, std::size_t /*count*/, VariableValue*) {}
inline void request_output_values(std::size_t /*context*/, std::size_t /*count*/, VariableValue*) {}
inline void declare_optimization_goal(std::size_t /*context*/, const OptimizationGoal&) {}

inline void set_declare_input_type_callback(void (*)(const char*, std::size_t, VariableInfo*)) {}
inline void set_declare_output_type_callback(void (*)(const char*, std::size_t, VariableInfo*)) {}
inline void set_request_output_values_callback(void (*)(std::size_t, std::size_t, const VariableValue*,
                                                        std::size_t, VariableValue*)) {}
inline void set_begin_context_callback(void (*)(std::size_t)) {}
inline void set_end_context_callback(void (*)(std::size_t, VariableValue)) {}
inline void set_declare_optimization_goal_callback(void (*)(std::size_t, OptimizationGoal)) {}

}  // namespace Kokkos::Tools::Experimental
