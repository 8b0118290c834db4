// A set of vector ids that takes at most 32 bytes for each, where std::unordered_set allocates a node for each.
#pragma once

#include <utility>
#include <vector>

#include "sweeps/vector/vector.h"

namespace sweep {

class IdSet {
public:
    // Whether the id is new.
    bool insert(VectorId id) {
        if (id == kFree) {
            return !std::exchange(has_free_id_, true);
        }
        VectorId& slot = slot_for(id);
        if (slot == id) {
            return false;
        }
        slot = id;
        if (++size_ * 4 > slots_.size() * 3) {
            grow();
        }
        return true;
    }

private:
    static constexpr VectorId kFree = 0;

    // Ids are hashes already, and the number of slots is a power of two.
    VectorId& slot_for(VectorId id) {
        std::size_t index = id & (slots_.size() - 1);
        while (slots_[index] != kFree && slots_[index] != id) {
            index = (index + 1) & (slots_.size() - 1);
        }
        return slots_[index];
    }

    void grow() {
        for (const VectorId id : std::exchange(slots_, std::vector<VectorId>(slots_.size() * 2))) {
            slot_for(id) = id;
        }
    }

    std::vector<VectorId> slots_ = std::vector<VectorId>(1024);
    std::size_t size_ = 0;
    bool has_free_id_ = false;
};

}  // namespace sweep
