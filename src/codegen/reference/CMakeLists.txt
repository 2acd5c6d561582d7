target_sources(spoke-codegen PRIVATE reference.cpp work_item.cpp)
