# What lets other projects find Spoke, the installed tree, and the packages. Every path in an installation is
# found from the file that needs it, so the tree may be moved. The build tree has the same layout.

include(CMakePackageConfigHelpers)
set(package "${PROJECT_SOURCE_DIR}/cmake/package")
foreach(file IN ITEMS Spoke/SpokeConfig Spoke/add_sycl_to_target Spoke/replace_kokkos Kokkos/KokkosConfig
    Kokkos/KokkosConfigVersion)
  cmake_path(GET file FILENAME name)
  configure_file("${package}/${name}.cmake" "${SPOKE_LIB_DIR}/cmake/${file}.cmake" COPYONLY)
endforeach()
write_basic_package_version_file("${SPOKE_LIB_DIR}/cmake/Spoke/SpokeConfigVersion.cmake" COMPATIBILITY AnyNewerVersion)
configure_file("${package}/spoke.pc.in" "${SPOKE_LIB_DIR}/pkgconfig/spoke.pc" @ONLY)
configure_file("${package}/switch-compiler" "${SPOKE_PRIVATE_DIR}/switch-compiler" COPYONLY)

# The prefix for builds that know only DPC++.
file(GLOB_RECURSE dpcpp_files CONFIGURE_DEPENDS RELATIVE "${package}" "${package}/dpcpp/*.*")
foreach(file IN LISTS dpcpp_files)
  configure_file("${package}/${file}" "${SPOKE_PRIVATE_DIR}/${file}" COPYONLY)
endforeach()
foreach(name IN ITEMS clang++ icpx icx)
  configure_file("${package}/dpcpp/compiler" "${SPOKE_PRIVATE_DIR}/dpcpp/bin/${name}" COPYONLY)
endforeach()

if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

# The component `runtime` is all that a machine needs to run ahead-of-time code.
install(TARGETS spoke LIBRARY DESTINATION lib COMPONENT runtime NAMELINK_COMPONENT Unspecified)
install(TARGETS spoke-kokkos-tool DESTINATION lib/spoke COMPONENT runtime)
install(TARGETS spoke++ spoke_cli DESTINATION bin)
install(TARGETS spoke-link random_kernels spoke-contracts spoke-limits DESTINATION libexec)
install(TARGETS spoke-plugin spoke-codegen DESTINATION lib/spoke)
# NVIDIA's maths library is not ours to pass on; codegen finds it in the machine's own toolkit.
install(DIRECTORY "${SPOKE_PRIVATE_DIR}" DESTINATION lib USE_SOURCE_PERMISSIONS
  REGEX "/spoke/(include|spoke-plugin.so|spoke-kokkos-tool.so|spoke-codegen|libdevice.*)$" EXCLUDE)
# Not in include/: giving Clang /usr/include as a system folder would break the C++ library's own headers.
install(DIRECTORY include DESTINATION lib/spoke)
install(DIRECTORY "${SPOKE_LIB_DIR}/cmake" "${SPOKE_LIB_DIR}/pkgconfig" DESTINATION lib)
install(FILES README.md CHANGELOG.md LICENSE NOTICE DESTINATION share/doc/spoke)
install(DIRECTORY docs examples DESTINATION share/doc/spoke)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_NAME spoke)
set(CPACK_PACKAGE_CONTACT "The Spoke project")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Beyond the libraries that are linked: the compiler that spoke++ runs, the maths that kernels load, and hwloc.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "clang-22, lld-22, libsleef3, libhwloc15")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libomp-22-dev, ocl-icd-libopencl1")
include(CPack)
