// A temporary folder with the recorder's Python files, to which the program's processes add their journals.
#pragma once

#include <filesystem>

namespace sweep {

class RecorderFolder {
public:
    // Throws MachineError.
    explicit RecorderFolder(bool read_values);
    ~RecorderFolder();
    RecorderFolder(const RecorderFolder&) = delete;
    RecorderFolder& operator=(const RecorderFolder&) = delete;

    const std::filesystem::path& path() const { return path_; }

private:
    std::filesystem::path path_;
};

}  // namespace sweep
