cmake_minimum_required(VERSION 3.22)
project(llmsim_examples LANGUAGES CXX)

find_package(llmsim 0.1 REQUIRED)

add_executable(frontier frontier.cpp)
target_link_libraries(frontier PRIVATE llmsim::llmsim)

add_executable(train train.cpp)
target_link_libraries(train PRIVATE llmsim::llmsim)

add_executable(attention_variant attention_variant.cpp)
target_link_libraries(attention_variant PRIVATE llmsim::llmsim)
