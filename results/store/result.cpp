#include "results/store/result.h"

namespace sweep {
namespace {

bool is_digit(char letter) {
    return letter >= '0' && letter <= '9';
}

bool is_in_word(char letter) {
    return is_digit(letter) || letter == '_' || (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z');
}

// Where the number that starts at `at` ends. It takes in hex digits, units, "1,024", "0.5" and "1e-07".
std::size_t end_of_number(std::string_view text, std::size_t at) {
    for (++at; at < text.size(); ++at) {
        const bool digit_follows = at + 1 < text.size() && is_digit(text[at + 1]);
        const bool joins =
            text[at] == '.' || text[at] == ',' || ((text[at] == '-' || text[at] == '+') && text[at - 1] == 'e');
        if (!is_in_word(text[at]) && !(joins && digit_follows)) {
            break;
        }
    }
    return at;
}

}  // namespace

std::string mask_numbers(std::string_view message) {
    message = message.substr(0, message.find('\n'));
    std::string masked;
    for (std::size_t at = 0; at < message.size();) {
        const std::size_t digit = at + (message[at] == '-' && at + 1 < message.size() ? 1 : 0);
        // Digits inside a word (L1, bfloat16) are part of a name.
        if (is_digit(message[digit]) && (at == 0 || !is_in_word(message[at - 1]))) {
            masked += 'N';
            at = end_of_number(message, digit);
        } else {
            masked += message[at++];
        }
    }
    return masked;
}

}  // namespace sweep
