# embed_files(TARGET FUNCTION FILE...) builds text files into TARGET, so that the program runs from anywhere.
# The target declares `const std::map<std::string_view, std::string_view>& sweep::FUNCTION();`, from each file's name
# to its text.
function(embed_files target function)
    set(entries "")
    foreach(path IN LISTS ARGN)
        file(READ ${path} text)
        get_filename_component(name ${path} NAME)
        string(APPEND entries "{\"${name}\", R\"sweep_file(${text})sweep_file\"},\n")
    endforeach()
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
    set(source ${PROJECT_BINARY_DIR}/embedded/${function}.cpp)
    file(CONFIGURE OUTPUT ${source} @ONLY CONTENT [[
#include <map>
#include <string_view>
namespace sweep {
const std::map<std::string_view, std::string_view>& @function@() {
    static const std::map<std::string_view, std::string_view> files{@entries@};
    return files;
}
}
]])
    target_sources(${target} PRIVATE ${source})
endfunction()
