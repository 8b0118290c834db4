#include "harness/devices/ttnn/cards.h"

#include <fmt/format.h>
#include <linux/futex.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <optional>
#include <vector>

#include "shard_spec/comma_list.h"
#include "shard_spec/error.h"
#include "shard_spec/names.h"

namespace sweep {
namespace {

struct DriverCard {
    std::string name;
    // Its name in /dev/tenstorrent, which follows no order.
    std::string node;
};

std::filesystem::path on_host(const std::string& path) {
    const char* root = std::getenv("SWEEP_HOST_ROOT");
    return (root == nullptr ? "" : root) + path;
}

std::optional<std::size_t> card_number(std::string_view text) {
    std::size_t number = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
    return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

// A container may have renamed the node, but its device number stays.
std::string pci_address(const std::filesystem::path& node) {
    struct stat status {};
    const bool is_device = stat(node.c_str(), &status) == 0 && S_ISCHR(status.st_mode);
    const std::string folder = is_device
                                   ? fmt::format("/sys/dev/char/{}:{}", major(status.st_rdev), minor(status.st_rdev))
                                   : "/sys/class/tenstorrent/tenstorrent!" + node.filename().string();
    std::error_code unknown;
    return std::filesystem::read_symlink(on_host(folder + "/device"), unknown).filename();
}

// Empty if the driver has no card at all. Slurm's ConstrainDevices denies access to those of other jobs.
std::optional<std::vector<DriverCard>> driver_cards() {
    std::optional<std::vector<DriverCard>> cards;
    std::error_code absent;
    for (const auto& entry : std::filesystem::directory_iterator(on_host("/dev/tenstorrent"), absent)) {
        if (const std::string node = entry.path().filename(); card_number(node)) {
            std::vector<DriverCard>& found = cards ? *cards : cards.emplace();
            if (access(entry.path().c_str(), R_OK | W_OK) == 0) {
                found.push_back({pci_address(entry.path()), node});
            }
        }
    }
    if (cards) {
        std::ranges::sort(*cards, {},
                          [](const DriverCard& card) { return std::pair(card.name, card_number(card.node)); });
        for (std::size_t index = 0; DriverCard & card : *cards) {
            card.name = card.name.empty() ? std::to_string(index) : card.name;
            ++index;
        }
    }
    return cards;
}

std::string describe_cards(const std::vector<DriverCard>& cards) {
    if (cards.empty()) {
        return "this process may open none of the cards in /dev/tenstorrent";
    }
    std::vector<std::string> names;
    names.reserve(cards.size());
    for (const DriverCard& card : cards) {
        names.push_back(fmt::format("{} ({})", names.size(), card.name));
    }
    return fmt::format("the cards that this process may open are {}. An id counts cards, not chips, so an n300 has one",
                       fmt::join(names, ", "));
}

// As tt-umd reads TT_VISIBLE_DEVICES: each entry is a card's number, or a part of some cards' addresses.
std::vector<std::string> visible_cards(const char* visible, const std::optional<std::vector<DriverCard>>& cards) {
    std::vector<std::string> names;
    const auto add = [&](const std::string& name) {
        if (std::ranges::count(names, name) == 0) {
            names.push_back(name);
        }
    };
    for (const std::string& entry : split_at_commas(visible)) {
        bool found = !cards;
        for (std::size_t index = 0; cards && index < cards->size(); ++index) {
            const std::string& name = (*cards)[index].name;
            if (card_number(entry) ? card_number(entry) == index : name.find(entry) != std::string::npos) {
                add(name);
                found = true;
            }
        }
        if (!found) {
            throw InputError(
                fmt::format("TT_VISIBLE_DEVICES names {}, which is no card: {}", quote(entry), describe_cards(*cards)));
        }
        if (!cards) {
            add(entry);
        }
    }
    return names;
}

std::string name_of_card(std::size_t id, const std::optional<std::vector<DriverCard>>& cards) {
    if (const char* visible = std::getenv("TT_VISIBLE_DEVICES")) {
        const std::vector<std::string> names = visible_cards(visible, cards);
        if (names.empty()) {
            throw InputError("TT_VISIBLE_DEVICES is empty, which hides every card; unset it, or give --simulator FILE");
        }
        if (id >= names.size()) {
            throw InputError(fmt::format(
                "--device-id counts from 0 within TT_VISIBLE_DEVICES={}, so there is no device {}", visible, id));
        }
        return names[id];
    }
    // A card may have dropped off the bus, and the night can go on with the others.
    if (cards && id >= cards->size()) {
        throw MachineError(
            fmt::format("device {} did not open: there is no such card; {}", id, describe_cards(*cards)));
    }
    return cards ? (*cards)[id].name : std::to_string(id);
}

// The file starts with a robust mutex, whose first word holds its owner's thread until that lets go or dies.
bool is_locked(const DriverCard& card) {
    std::ifstream lock(on_host(fmt::format("/dev/shm/TT_UMD_LOCK.CHIP_IN_USE_{}_PCIe", card.node)), std::ios::binary);
    std::uint32_t word = 0;
    lock.read(reinterpret_cast<char*>(&word), sizeof word);
    return (word & FUTEX_TID_MASK) != 0;
}

}  // namespace

Card find_card(std::int64_t device_id) {
    const std::optional<std::vector<DriverCard>> cards = driver_cards();
    try {
        return {name_of_card(device_id, cards), cards.has_value()};
    } catch (const std::runtime_error&) {
        return {.absence = std::current_exception()};
    }
}

std::size_t count_cards() {
    return driver_cards().value_or(std::vector<DriverCard>{}).size();
}

bool is_in_use(const Card& card) {
    // The node's number may have changed in a reset.
    return std::ranges::any_of(driver_cards().value_or(std::vector<DriverCard>{}),
                               [&](const DriverCard& one) { return one.name == card.name && is_locked(one); });
}

bool is_any_card_in_use() {
    return std::ranges::any_of(driver_cards().value_or(std::vector<DriverCard>{}), is_locked);
}

}  // namespace sweep
