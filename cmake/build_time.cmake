# What keeps a build short.
set(unity folder)
if(DEFINED ENV{SWEEP_UNITY})
    set(unity $ENV{SWEEP_UNITY})
endif()
set(SWEEP_UNITY ${unity} CACHE STRING "What is compiled as one unit: each library, each folder, or with OFF each file")

find_program(CCACHE ccache)
if(CCACHE AND NOT DEFINED CMAKE_CXX_COMPILER_LAUNCHER)
    set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
endif()

# Parsing the libraries' headers and instantiating their templates is most of the work, and a unit then does it once.
# So names in unnamed namespaces must differ within a library.
function(compile_in_units target)
    if(SWEEP_UNITY)
        set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
    endif()
    # GCC takes a source that another includes for a header.
    target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
    get_target_property(sources ${target} SOURCES)
    foreach(source IN LISTS sources)
        # Highway compiles a file once for each SIMD path, by including it again.
        file(STRINGS ${source} includes_itself REGEX "hwy/foreach_target.h")
        if(NOT includes_itself)
            file(RELATIVE_PATH path ${PROJECT_SOURCE_DIR} ${source})
            get_filename_component(folder ${path} DIRECTORY)
            string(MAKE_C_IDENTIFIER ${folder} group)
            if(SWEEP_UNITY STREQUAL library)
                set(group ${target})
            endif()
            set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
        endif()
    endforeach()
endfunction()
