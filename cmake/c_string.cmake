include_guard()

# Gives a file's bytes as the inside of a C string. A change to the file makes the build configure again.
function(read_as_c_string path result)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  file(READ ${path} hex HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${hex}")
  set(${result} "${bytes}" PARENT_SCOPE)
endfunction()
