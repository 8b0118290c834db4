// What stops the program. `main` alone turns these into exit statuses.
#pragma once

#include <stdexcept>

namespace sweep {

// The user must act: bad usage, or a bad file.
class InputError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

// The machine must be seen to: a lost device, a full disk.
class MachineError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

}  // namespace sweep
