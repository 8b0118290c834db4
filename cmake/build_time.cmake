# What keeps a build short.
option(SWEEP_UNITY "Compile the sources of each folder together; turn it off to rebuild one file at a time" ON)

find_program(CCACHE ccache)
if(CCACHE AND NOT DEFINED CMAKE_CXX_COMPILER_LAUNCHER)
    set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
endif()

# Parsing the libraries' headers and instantiating their templates is most of the work, and a folder then does it once.
# So names in unnamed namespaces must differ within a folder.
function(compile_by_folder target)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ${SWEEP_UNITY} UNITY_BUILD_MODE GROUP)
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
            set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
        endif()
    endforeach()
endfunction()
