# Puts the style and the scripts of a report into the program, as the C strings page_css, profile_css and page_js.
include(${CMAKE_CURRENT_LIST_DIR}/c_string.cmake)

function(embed_web_files identifier)
  set(escaped "")
  foreach(name ${ARGN})
    set(path ${PROJECT_SOURCE_DIR}/analysis/report/web/${name})
    read_as_c_string(${path} bytes)
    string(APPEND escaped "${bytes}")
  endforeach()
  set(strings "${strings}const char ${identifier}[] = \"${escaped}\";\n" PARENT_SCOPE)
endfunction()

set(strings "")
embed_web_files(page_css page.css)
embed_web_files(profile_css profile.css)
embed_web_files(page_js designs.js scales.js scatter.js parallel.js table.js page.js)
file(CONFIGURE OUTPUT report_files.c CONTENT "#include \"analysis/report/page.h\"\n@strings@" @ONLY)
target_sources(driver PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/report_files.c)
