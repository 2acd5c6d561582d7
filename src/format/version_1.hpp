// The layout of format version 1, in which a struct was its fields alone and so could not grow. These lists
// say where those fields go today. What they read and write must never change.
#pragma once

#include "format/ahead_of_time.hpp"
#include "format/archive.hpp"

namespace spoke::format {

struct version_1_layout {
  template <typename T>
  static void visit(T& v, auto& each) {
    using record = std::remove_const_t<T>;
    if constexpr (std::is_same_v<record, digest>) {
      each(v.low, v.high);
    } else if constexpr (std::is_same_v<record, local_variable>) {
      each(v.symbol, v.bytes);
    } else if constexpr (std::is_same_v<record, requirements>) {
      each(v.aspects, v.local_variables, v.uses_scratch, v.imports, v.constants, v.device_variables);
    } else if constexpr (std::is_same_v<record, kernel_description>) {
      each(v.symbol, v.name, v.location, v.kind, v.closure_size, v.closure_alignment, v.required_group_size,
           v.group_size_hint, v.required_sub_group_size, v.needs);
    } else if constexpr (std::is_same_v<record, exported_function>) {
      each(v.symbol, v.needs);
    } else if constexpr (std::is_same_v<record, image>) {
      each(v.source, v.kernels, v.exports, v.content, v.bitcode);
    } else if constexpr (std::is_same_v<record, target>) {
      auto& spirv = v.spirv;
      each(v.kind, v.processor, v.isa_version, v.fingerprint);
      each(spirv.minor_version, spirv.sub_group_width, spirv.parameter_bytes, spirv.generic_pointers,
           spirv.ordered_atomics, spirv.system_scope, spirv.float_add, spirv.double_add);
    } else if constexpr (std::is_same_v<record, closure_field>) {
      each(v.offset, v.bytes);
    } else if constexpr (std::is_same_v<record, kernel_facts>) {
      each(v.entry, v.sub_group_width, v.static_local_bytes, v.cpu.context_bytes_per_item, v.has_loops,
           v.useful_values, v.pointers, v.useful_global_size);
      each(v.ptx.block_axes, v.ptx.coarsening, v.ptx.coarse_axis, v.ptx.result_offsets);
      each(v.spirv.axes, v.spirv.flat_groups, v.spirv.closure_follows, v.spirv.has_local_memory,
           v.spirv.posts_messages, v.spirv.text);
      each(v.report, v.check.sites, v.check.local_variables);
    } else if constexpr (std::is_same_v<record, ahead_of_time_kernel>) {
      each(v.identity, v.target, v.default_width, v.small_range, v.sealed);
    } else {
      static_assert(std::is_same_v<record, ahead_of_time_code>, "version 1 had no such record");
      each(v.targets, v.kernels, v.cpu_library);
    }
  }
};

}  // namespace spoke::format
