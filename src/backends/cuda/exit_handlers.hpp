#pragma once

namespace spoke::backend::cuda {

/// The driver shuts down in an exit handler that it registers when it is initialised. A static object that
/// is older than that is destroyed later, and could then neither write a buffer back nor run a kernel. So
/// the handlers that `library`, a handle from dlopen, registers from now on run only when Spoke's own library
/// is finalised, which is after everything that uses it.
void postpone_exit_handlers(void* library);

}  // namespace spoke::backend::cuda
