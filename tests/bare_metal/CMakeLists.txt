# The sensor example for a Cortex-M4, where the cross compiler is installed.
find_program(LINREG_ARM_COMPILER arm-none-eabi-g++)
find_program(LINREG_ARM_EMULATOR qemu-system-arm)
if(NOT LINREG_ARM_COMPILER)
  return()
endif()

add_test(NAME cortex_m4_build
         COMMAND ${LINREG_ARM_COMPILER} -std=c++20 -Os -DNDEBUG -fno-exceptions -fno-rtti -Wall -Wextra -Wconversion -Wshadow -Werror -Wno-psabi
                 -mcpu=cortex-m4 -mthumb -mfpu=fpv4-sp-d16 -mfloat-abi=hard -ffunction-sections -Wl,--gc-sections,--section-start=.vectors=0,--undefined=vectors
                 --specs=rdimon.specs -I${PROJECT_SOURCE_DIR}/include
                 "-isystem$<JOIN:$<TARGET_PROPERTY:Eigen3::Eigen,INTERFACE_INCLUDE_DIRECTORIES>,;-isystem>"
                 ${PROJECT_SOURCE_DIR}/examples/sensor.cpp ${CMAKE_CURRENT_SOURCE_DIR}/start.cpp -o sensor.elf
         COMMAND_EXPAND_LISTS)
set_tests_properties(cortex_m4_build PROPERTIES FIXTURES_SETUP cortex_m4)
if(LINREG_ARM_EMULATOR)
  add_test(NAME cortex_m4_run COMMAND ${LINREG_ARM_EMULATOR} -M mps2-an386 -nographic -nic none -semihosting -kernel sensor.elf)
  set_tests_properties(cortex_m4_run PROPERTIES FIXTURES_REQUIRED cortex_m4 TIMEOUT 60 PASS_REGULAR_EXPRESSION "are 99500 Pa")
endif()
