target_sources(spoke-codegen PRIVATE accesses.cpp check.cpp source.cpp)
