// Votes and ballots.
#include "kernel-lib/sub-group/lanes.h"

BUILTIN int sub_group_any(int predicate) { return __plumb_sub_group_ballot(predicate) != 0; }
BUILTIN int sub_group_all(int predicate) { return __plumb_sub_group_ballot(!predicate) == 0; }
BUILTIN int sub_group_non_uniform_any(int predicate) { return sub_group_any(predicate); }
BUILTIN int sub_group_non_uniform_all(int predicate) { return sub_group_all(predicate); }
BUILTIN int sub_group_elect(void) { return (activeLanes() & lanesBefore()) == 0; }

#define DEFINE_ALL_EQUAL(T)                                                    \
  BUILTIN int sub_group_non_uniform_all_equal(T value) {                       \
    return sub_group_all(value == readLane(value, lowestLane(activeLanes()))); \
  }
EACH_TYPE(DEFINE_ALL_EQUAL)

HELPER uint4 ballotOf(uint lanes) { return (uint4)(lanes, 0, 0, 0); }
HELPER uint lanesOf(uint4 ballot) { return ballot.x & allLanes(); }

BUILTIN uint4 sub_group_ballot(int predicate) { return ballotOf(__plumb_sub_group_ballot(predicate)); }
BUILTIN int sub_group_ballot_bit_extract(uint4 ballot, uint lane) { return ballot.x >> lane & 1; }
BUILTIN int sub_group_inverse_ballot(uint4 ballot) { return sub_group_ballot_bit_extract(ballot, thisLane()); }
BUILTIN uint sub_group_ballot_bit_count(uint4 ballot) { return __builtin_popcount(lanesOf(ballot)); }
BUILTIN uint sub_group_ballot_inclusive_scan(uint4 ballot) { return __builtin_popcount(ballot.x & lanesThrough()); }
BUILTIN uint sub_group_ballot_exclusive_scan(uint4 ballot) { return __builtin_popcount(ballot.x & lanesBefore()); }
BUILTIN uint sub_group_ballot_find_lsb(uint4 ballot) { return lowestLane(lanesOf(ballot)); }
BUILTIN uint sub_group_ballot_find_msb(uint4 ballot) { return highestLane(lanesOf(ballot)); }

BUILTIN uint4 get_sub_group_eq_mask(void) { return ballotOf(1u << thisLane()); }
BUILTIN uint4 get_sub_group_lt_mask(void) { return ballotOf(lanesBefore()); }
BUILTIN uint4 get_sub_group_le_mask(void) { return ballotOf(lanesThrough()); }
BUILTIN uint4 get_sub_group_gt_mask(void) { return ballotOf(allLanes() & ~lanesThrough()); }
BUILTIN uint4 get_sub_group_ge_mask(void) { return ballotOf(allLanes() & ~lanesBefore()); }
