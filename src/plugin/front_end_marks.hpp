// What the plugin's front end and its pass agree on. Only the IR passes between them, because with
// -save-temps they run in different processes.
#pragma once

#include <string_view>

namespace spoke::plugin {

/// Starts the annotation of a kernel's entry function. An encoded format::kernel_description follows.
inline constexpr std::string_view kernel_annotation = "spoke.kernel:";

/// Starts the annotation of a variable that exists only to carry it. The device pass's bitcode follows, in
/// which a kernel's entry has the name that its description gives as `symbol`.
inline constexpr std::string_view device_pass_annotation = "spoke.device_pass:";

/// What SYCL_EXTERNAL puts on a function.
inline constexpr std::string_view external_annotation = "spoke.external";

/// What KOKKOS_FUNCTION puts on one. It differs in that a definition which no device can run is not exported.
inline constexpr std::string_view optional_annotation = "spoke.optional";

/// The flags of a compile unit whose source locations exist only for the plugin's own messages.
inline constexpr std::string_view borrowed_locations = "spoke.locations";

/// Code in these is not the user's: it wraps the user's function, or is called by it.
inline constexpr std::string_view library_namespaces[] = {"std", "__gnu_cxx", "sycl", "spoke", "Kokkos"};

}  // namespace spoke::plugin
