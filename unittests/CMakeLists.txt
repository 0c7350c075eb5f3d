find_package(GTest REQUIRED)

add_subdirectory(Layout)
add_subdirectory(Target)
