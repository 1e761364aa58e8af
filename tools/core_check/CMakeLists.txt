cmake_minimum_required(VERSION 3.20...4.0)
project(core_check LANGUAGES CXX)

add_subdirectory(../.. coincide)
add_executable(core_check main.cpp)
target_compile_features(core_check PRIVATE cxx_std_20)
target_compile_options(core_check PRIVATE -ffp-contract=off)
target_include_directories(core_check PRIVATE ../../cpp)
target_link_libraries(core_check PRIVATE core)
