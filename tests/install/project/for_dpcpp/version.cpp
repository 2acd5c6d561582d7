static_assert(__LIBSYCL_MAJOR_VERSION >= 8, "The compiler must stay the one that the project chose.");
