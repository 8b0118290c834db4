// From evidence to a status and a blame, with no device.
#include "harness/trial/verdict.h"

#include <gtest/gtest.h>

#include "harness/devices/one_tile.h"
#include "kernels/ops/catalogue.h"

namespace sweep {
namespace {

struct VerdictRow {
    std::string name;
    std::function<void(Evidence&)> change;
    Status status;
    std::optional<Blame> blame{};
    std::optional<Step> missing{};
};

Flaw looking(std::string pattern, std::int64_t wrong = 5) {
    return {"some are wrong", Damage{std::move(pattern), "", {}, {}, {}}, wrong};
}

Reading ended(Ending ending, std::string words = "last words") {
    return {{.ending = ending, .stage = Stage::kOp, .message = std::move(words)}};
}

const Reading kSound{.account = {.ending = Ending::kAnswered}, .has_values = true};
const Comparand kSame{Ending::kAnswered, true};
const Comparand kOther{Ending::kAnswered, true, "", looking("scattered", 1)};
const Comparand kDead{Ending::kDied, false, "it died"};

// A sharded call of tanh that came back within its tolerance, and equals the shared twin.
Evidence sound_evidence() {
    const Vector vector = on_one_core(one_tile(find_op("tanh")));
    return {.job = {vector, Work::kOp, standard_for(vector, {})}, .own = kSound, .shared_twin = kSame};
}

void add_sound_controls(Evidence& evidence) {
    evidence.twin_control = evidence.twin_control.value_or(kSound);
    evidence.transfers = evidence.transfers.value_or(std::vector{kSound});
    evidence.identity = evidence.identity.value_or(kSound);
}

void make_inaccurate(Reading& reading) {
    reading.strays = true;
    reading.inaccuracy = looking("all");
}

void drop_reference(Evidence& evidence) {
    static const UnaryOp kUnknown{.name = "unknown"};
    evidence.job.vector.op = &kUnknown;
}

void check_rows(const std::vector<VerdictRow>& rows, bool with_controls) {
    for (const VerdictRow& row : rows) {
        Evidence evidence = sound_evidence();
        row.change(evidence);
        if (with_controls) {
            add_sound_controls(evidence);
        }
        const Verdict verdict = verdict_of(evidence);
        EXPECT_EQ(name_of(verdict.status), name_of(row.status)) << row.name;
        EXPECT_EQ(verdict.blame, row.blame) << row.name;
        EXPECT_EQ(missing_from(evidence), row.missing) << row.name;
        EXPECT_EQ(verdict.not_run_cause.has_value(), row.status == Status::kNotRun) << row.name;
    }
}

TEST(Verdict, AsksForEachCallThatItLacksAndIsNoPassMeanwhile) {
    using E = Evidence&;
    constexpr Status kNone = Status::kNotRun;
    check_rows({{"nothing yet", [](E e) { e.own.reset(); }, kNone, {}, Step::kOwnCall},
                {"no twin yet", [](E e) { e.shared_twin.reset(); }, kNone, {}, Step::kSharedTwin},
                {"the shared twin died", [](E e) { e.shared_twin = kDead; }, kNone, {}, Step::kTwin},
                {"the shared twin differs", [](E e) { e.shared_twin = kOther; }, kNone, {}, Step::kTwin},
                {"the twin died once", [](E e) { e.twins = {*(e.shared_twin = kDead)}; }, kNone, {}, Step::kTwin},
                {"the input differs", [](E e) { e.own->input_change = looking("all"); }, kNone, {}, Step::kRoundTrip},
                {"a check failed", [](E e) { e.own->account.failed_check = "no guards"; }, kNone, {}, Step::kOwnCall},
                {"bad_alloc once", [](E e) { e.own = ended(Ending::kBadAlloc); }, kNone, {}, Step::kOwnCall},
                {"a stop", [](E e) { e.own = ended(Ending::kSimulatorStop); }, kNone, {}, Step::kPlainTile},
                {"special values stray",
                 [](E e) {
                     e.job.vector.stimulus = {Stimulus::Kind::kExhaustive};
                     make_inaccurate(*e.own);
                 },
                 kNone,
                 {},
                 Step::kTraits},
                {"a crash", [](E e) { e.own = ended(Ending::kDied); }, Status::kCrash, {}, Step::kTwinControl},
                {"wrong values", [](E e) { make_inaccurate(*e.own); }, Status::kFail, {}, Step::kTransfers}},
               false);
}

TEST(Verdict, OfAnOutput) {
    using E = Evidence&;
    const auto twins = [](const Comparand& shared, const std::vector<Comparand>& own) {
        return [=](E e) {
            e.shared_twin = shared;
            e.twins = own;
        };
    };
    const auto input_changed = [](const Comparand& round_trip, bool in_twin_too) {
        return [=](E e) {
            e.own->input_change = looking("all");
            e.round_trip = round_trip;
            e.twin_control = in_twin_too ? *e.own : kSound;
        };
    };
    check_rows(
        {{"all is well", [](E) {}, Status::kPass},
         {"the exact reference needs no twin",
          [](E e) {
              e.own->is_exact = true;
              e.shared_twin.reset();
          },
          Status::kPass},
         {"a wrong bit", twins(kOther, {kOther}), Status::kFail, Blame::kPlacement},
         {"a wrong bit, at the second attempt", twins(kDead, {kDead, kOther}), Status::kFail, Blame::kPlacement},
         {"a wrong bit, by the shared twin alone", twins(kOther, {kDead, kDead}), Status::kFail, Blame::kPlacement},
         {"an answer that depends on the shape", twins(kOther, {kSame}), Status::kPass},
         {"right, at the second attempt", twins(kDead, {kDead, kSame}), Status::kPass},
         {"no twin can be had", twins(kDead, {kDead, kDead}), Status::kNotRun},
         {"the twin is refused", twins(kDead, {{Ending::kRefused}}), Status::kNotRun},
         {"as wrong as its twin", [](E e) { make_inaccurate(*e.own); }, Status::kFail, Blame::kOp},
         {"as wrong as identity",
          [](E e) {
              make_inaccurate(*e.own);
              e.identity = e.own;
          },
          Status::kFail, Blame::kPlatform},
         {"it overwrites its input", input_changed(kOther, true), Status::kFail, Blame::kOp},
         {"it overwrites a sharded input", input_changed(kOther, false), Status::kFail, Blame::kPlacement},
         {"the round trip cannot be had", input_changed(kDead, true), Status::kFail, Blame::kOp},
         {"a transfer changes the input alike", input_changed(kSame, false), Status::kPass},
         {"a stray write", [](E e) { e.own->account.trespass = "a guard"; }, Status::kFail, Blame::kPlacement},
         {"another config", [](E e) { e.own->account.mismatch = "DRAM"; }, Status::kFail, Blame::kPlacement},
         {"no values, and no reason", [](E e) { e.own->has_values = false; }, Status::kFail, Blame::kPlacement},
         {"a check failed twice",
          [](E e) {
              e.own->account.failed_check = "no guards";
              e.earlier_ending = Ending::kAnswered;
          },
          Status::kNotRun}},
        true);
}

TEST(Verdict, OfAnOpWithNoReference) {
    using E = Evidence&;
    const auto calls = [](const Comparand& shared, const Comparand& own, const std::optional<Comparand>& again,
                          const std::optional<Comparand>& shuffled) {
        return [=](E e) {
            drop_reference(e);
            e.shared_twin = shared;
            e.twins = {own};
            e.twin_again = again;
            e.shuffled_twin = shuffled;
        };
    };
    check_rows(
        {{"it equals its twin", drop_reference, Status::kPass},
         {"a plain vector needs a twin too",
          [](E e) {
              drop_reference(e);
              e.job.vector.memory = {};
              e.shared_twin.reset();
          },
          Status::kNotRun,
          {},
          Step::kSharedTwin},
         {"it writes nothing",
          [](E e) {
              drop_reference(e);
              e.own->unwritten = looking("unwritten");
          },
          Status::kFail, Blame::kOp},
         {"only the sharded call differs", calls(kOther, kOther, kSame, {}), Status::kFail, Blame::kPlacement},
         {"no two calls agree", calls(kOther, kOther, kOther, {}), Status::kFail, Blame::kOp},
         {"a value's answer depends on the shape", calls(kOther, kSame, kSame, kSame), Status::kFail, Blame::kOp},
         {"an answer depends on its place", calls(kOther, kSame, kSame, kOther), Status::kPass},
         {"that cannot be told", calls(kOther, kSame, kSame, kDead), Status::kFail, Blame::kOp}},
        true);
}

TEST(Verdict, OfACallThatGaveNoOutput) {
    using E = Evidence&;
    const auto ends = [](Ending own, Ending twin, std::optional<Ending> earlier = {}) {
        return [=](E e) {
            e.own = ended(own);
            e.earlier_ending = earlier;
            e.twin_control = twin == Ending::kAnswered ? kSound : ended(twin);
        };
    };
    const auto stops = [](Ending plain, bool ran_before) {
        return [=](E e) {
            e.own = ended(Ending::kSimulatorStop);
            e.plain_tile = {one_tile(find_op("tanh")), plain, "words", ran_before};
            e.twin_control = plain == Ending::kAnswered ? kSound : ended(plain);
        };
    };
    using enum Ending;
    check_rows({{"refused when sharded", ends(kRefused, kAnswered), Status::kError, Blame::kPlacement},
                {"refused always", ends(kRefused, kRefused), Status::kError, Blame::kOp},
                {"full", ends(kDeviceFull, kAnswered), Status::kOutOfMemory, Blame::kPlacement},
                {"a crash", ends(kDied, kDied), Status::kCrash, Blame::kOp},
                {"a hang", ends(kHung, kDied), Status::kTimeout, Blame::kPlacement},
                {"the harness failed", ends(kLost, kAnswered), Status::kNotRun},
                {"bad_alloc each time", ends(kBadAlloc, kBadAlloc, kBadAlloc), Status::kError, Blame::kOp},
                {"bad_alloc on a huge tensor",
                 [&](E e) {
                     ends(kBadAlloc, kBadAlloc, kBadAlloc)(e);
                     e.job.vector.shape = {{8192, 8192}};
                 },
                 Status::kNotRun},
                {"a stop when sharded", stops(kAnswered, false), Status::kCrash, Blame::kPlacement},
                {"a limit of the simulator", stops(kSimulatorStop, false), Status::kNotRun},
                {"a stop on what ran last night", stops(kSimulatorStop, true), Status::kCrash, Blame::kOp},
                {"the plain tile cannot be had", stops(kLost, false), Status::kNotRun}},
               true);
}

}  // namespace
}  // namespace sweep
