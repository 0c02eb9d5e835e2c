# Writes the C file behind sim/base/embedded.h: archs, jobs and kernels as byte arrays, and the hash of the model.
set(arrays "")
set(tables "")
set(number 0)
foreach(kind "archs;archs/*.yaml" "jobs;jobs/*.yaml" "kernels;jobs/kernels/*.wfk" "programs;jobs/kernels/*.cu")
  list(GET kind 0 table)
  list(GET kind 1 pattern)
  file(GLOB paths RELATIVE ${ROOT} ${ROOT}/${pattern})
  string(APPEND tables "const Embedded embedded_${table}[] = {\n")
  foreach(path ${paths})
    get_filename_component(name ${path} NAME_WLE)
    file(READ ${ROOT}/${path} hex HEX)
    string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
    string(APPEND arrays "static const unsigned char file${number}[] = {${bytes}0};\n")
    string(APPEND tables "  {\"${name}\", \"${path}\", (const char *)file${number}},\n")
    math(EXPR number "${number} + 1")
  endforeach()
  string(APPEND tables "  {0, 0, 0}};\n")
endforeach()

function(hash_sources result)
  set(sources "")
  foreach(pattern ${ARGN})
    file(GLOB_RECURSE found RELATIVE ${ROOT} ${ROOT}/${pattern})
    list(FILTER found INCLUDE REGEX "\\.(c|h|def)$")
    if(NOT found)
      message(FATAL_ERROR "The ${result} has no source ${pattern}. If it has moved, name its new place in embed.cmake.")
    endif()
    list(APPEND sources ${found})
  endforeach()
  list(FILTER sources EXCLUDE REGEX "^sim/api/(wf_.*|warpfarm\\.h|example\\.c)$") # these only wrap the binding
  set(listing "")
  foreach(path ${sources})
    file(SHA256 ${ROOT}/${path} hash)
    string(APPEND listing "${hash}  ${path}\n")
  endforeach()
  string(SHA256 ${result} "${listing}")
  set(${result} ${${result}} PARENT_SCOPE)
endfunction()

# The model is the code that decides a row. A journal resumes, and rows are reused, only under the same model.
# Trace readers are left out, as the decoder's version is part of a trace's own hash.
set(model_sources
    sim/api/*
    sim/base/bits.h
    sim/base/evaluate.c
    sim/base/expr.*
    sim/base/operations.def
    sim/base/value.*
    sim/engine/*
    sim/kernel/*
    sim/machine/*
    sim/metrics/*
    sim/workload/language/*)
hash_sources(model ${model_sources})

# Captures are cached under this hash, and it is part of a .cu workload's own.
hash_sources(capture driver/capture/* sim/kernel/* sim/machine/occupancy.* sim/workload/decode/* sim/workload/emulator/*
             sim/workload/packed/* sim/workload/sass/*)

file(WRITE ${OUTPUT} "#include \"sim/base/embedded.h\"\n${arrays}${tables}"
                     "const char embedded_version[] = \"${VERSION}\";\n"
                     "const char embedded_model_sha256[] = \"${model}\";\n"
                     "const char embedded_capture_sha256[] = \"${capture}\";\n")
