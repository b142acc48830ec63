# A program built outside cannot load a library that was built for another machine or with sanitizers.
if(UNIX AND NOT CMAKE_CROSSCOMPILING AND NOT WEFT_SANITIZE)
  add_test(NAME package
    COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/package_test.py ${CMAKE_COMMAND} ${PROJECT_BINARY_DIR})
  set_tests_properties(package PROPERTIES LABELS package TIMEOUT 180)
endif()
