# Lets cpack put everything that is installed into one archive.
set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_FILE_NAME ashlar-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
include(CPack)
