// The work-item functions for sub-groups. Only a group's last sub-group can be partial.
#include "kernel-lib/sub-group/lanes.h"

HELPER uint subGroupsIn(uint work_items) { return (work_items + laneCount() - 1) / laneCount(); }

BUILTIN uint get_max_sub_group_size(void) { return laneCount(); }
BUILTIN uint get_sub_group_local_id(void) { return thisLane(); }
BUILTIN uint get_sub_group_id(void) { return (uint)localLinearId() / laneCount(); }
BUILTIN uint get_num_sub_groups(void) { return subGroupsIn(localLinearSize()); }

BUILTIN uint get_enqueued_num_sub_groups(void) {
  return subGroupsIn(__plumb_enqueued_local_size(0) * __plumb_enqueued_local_size(1) * __plumb_enqueued_local_size(2));
}

BUILTIN uint get_sub_group_size(void) {
  return __builtin_elementwise_min(laneCount(), (uint)localLinearSize() - get_sub_group_id() * laneCount());
}
