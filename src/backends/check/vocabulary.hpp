// What reports call things, and what they advise, in the programming model of a kernel.
#pragma once

namespace spoke::backend::check {

struct verdict {
  const char* kind;
  const char* advice;
};

struct vocabulary {
  verdict between_commands;
  verdict between_items;
  verdict between_groups;
  verdict inside_group;
  /// Both sides are the same code, so no barrier can part them.
  verdict inside_group_at_one_place;
  /// The two differ only along axis 0. It has no kind if the model makes nothing of that.
  verdict inside_row;
  const char* on_group_divergence;
  const char* on_sub_group_divergence;
  const char* on_host_pointer;
};

extern const vocabulary sycl_words;
extern const vocabulary kokkos_words;

}  // namespace spoke::backend::check
