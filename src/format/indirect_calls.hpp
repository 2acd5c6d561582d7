// How images describe calls through pointers. Symbols carry all of it, so it is part of the stored format.
//
// In device code a function's address is a number, the same in every unit and kernel. For each function whose
// address it takes, a unit exports `spoke.callee.TYPE.SLOT.NUMBER`, which calls it. A call through a pointer
// imports `spoke.call.TYPE.SLOT` and passes the pointer last; codegen defines that as a choice among callees.
//
// TYPE stands for the function's type. SLOT is its place in a virtual table, or `any_slot`.
#pragma once

#include <string_view>
#include <utility>

namespace spoke::format {

inline constexpr std::string_view call_prefix = "spoke.call.";
inline constexpr std::string_view callee_prefix = "spoke.callee.";
inline constexpr std::string_view any_slot = "any";

/// Before a virtual table's symbol, it names a function that returns the table, or null if no unit has it.
inline constexpr std::string_view table_prefix = "spoke.table.";

/// Whether the two symbols are a call and one of the callees that it may reach.
inline bool may_reach(std::string_view call, std::string_view callee) {
  if (!call.starts_with(call_prefix) || !callee.starts_with(callee_prefix)) return false;
  const auto type_and_slot = [](std::string_view rest) {
    const std::string_view after_type = rest.substr(rest.find('.') + 1);
    return std::pair(rest.substr(0, rest.find('.')), after_type.substr(0, after_type.find('.')));
  };
  const auto [type, slot] = type_and_slot(call.substr(call_prefix.size()));
  const auto [callee_type, callee_slot] = type_and_slot(callee.substr(callee_prefix.size()));
  return type == callee_type && (slot == callee_slot || slot == any_slot || callee_slot == any_slot);
}

}  // namespace spoke::format
