find_package(GTest REQUIRED)

add_subdirectory(Cost)
add_subdirectory(Dialect)
add_subdirectory(Layout)
add_subdirectory(Sim)
add_subdirectory(Support)
add_subdirectory(Target)
