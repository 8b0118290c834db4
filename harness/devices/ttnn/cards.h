// The cards of this host, named so that tt-umd, tt-smi and Slurm all mean the same one.
#pragma once

#include <cstdint>
#include <exception>
#include <string>

namespace sweep {

struct Card {
    // Its PCI address. On a host that does not tell that, tt-umd's number for it. Empty if there is no such card.
    std::string name{};
    // Whether the kernel's driver has it. If not, it may be that of another runtime.
    bool is_listed = false;
    // Why there is no such card: an InputError or a MachineError, for when the worker turns out to want one.
    std::exception_ptr absence{};
};

// The card that --device-id means. Ids count as tt-umd's do: the cards that we may open, in the order of their
// addresses, or those of an inherited TT_VISIBLE_DEVICES.
Card find_card(std::int64_t device_id);

std::size_t count_cards();

// Whether a process holds tt-umd's lock on the card.
bool is_in_use(const Card& card);
bool is_any_card_in_use();

}  // namespace sweep
