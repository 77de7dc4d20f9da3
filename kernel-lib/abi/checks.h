// What the debug device's kernels and the runtime's checker share. docs/checks.md explains the checks.
//
// Sites and objects are numbered as in the variant's protocol::CheckTable. Every pointer travels with the object that
// it was derived from and its offset in that object.
//
// "Poison" has a bit set for each bit of a value that is uninitialised. An "origin" says where poison came from: the
// object in its low half, and in its high half one more than the site that read it, or zero. Defined values have
// origin zero.
#pragma once

#include "kernel-lib/abi/work_item.h"

enum {
  kPlumbNullObject = 0,
  // Memory that the driver did not allocate.
  kPlumbSystemObject = 1,
  // Stands in for the object of an access that has been reported already.
  kPlumbRefusedObject = 2,
  // A checked kernel's private variable is its bytes, its poison and one origin. Each part starts at a multiple of
  // this.
  kPlumbPrivateGranule = 16,
};

// The values of CLK_LOCAL_MEM_FENCE and CLK_GLOBAL_MEM_FENCE; images count as global memory.
enum { kPlumbLocalFence = 1, kPlumbGlobalFence = 2, kPlumbImageFence = 4 };

struct PlumbPlace {
  plumb_u64 offset;
  // How much of the object the code may access without asking: all of it in a guarded kernel, and in a checked kernel
  // all or nothing, for reading only.
  plumb_u64 extent;
  plumb_u32 object;
};

// A checked kernel is a reference kernel whose only parameter is this.
struct PlumbCheckedItem {
  struct PlumbWorkItem item;
  // What the reference executor would pass for each parameter, in a word each.
  const plumb_u64* arguments;
  // Set before a built-in that the whole group must reach: its site, and the memory that it orders.
  plumb_u32 group_site;
  plumb_u32 group_fences;
  // A hash of how far the loops around it have come.
  plumb_u64 group_iteration;
  // The site, plus one, and the memory for a built-in of the sub-group. The executor clears it.
  plumb_u32 sub_group_site;
  plumb_u32 sub_group_fences;
};

// What PlumbLaunch is part of on the debug device.
struct PlumbCheckedLaunch {
  struct PlumbLaunch launch;
  // By object. Those of arguments have a meaning.
  const struct PlumbPlace* places;

  // Finds the object of a pointer that was loaded from `slot`, or made from an integer. `variables` has, by object, the
  // address of each that the work-item knows.
  void (*locate)(const struct PlumbCheckedLaunch* launch, const plumb_u64* variables, plumb_u64 slot, plumb_u64 address,
                 struct PlumbPlace* place);
  // A pointer that may lie outside its object is being stored at `slot`.
  void (*keep_pointer)(const struct PlumbCheckedLaunch* launch, plumb_u64 slot, plumb_u64 address, plumb_u32 object,
                       plumb_u64 offset);
  // `item` is null in a guarded kernel. The last three are the global id.
  void (*outside_image)(const struct PlumbCheckedLaunch* launch, struct PlumbCheckedItem* item, plumb_u32 site,
                        plumb_u32 object, int x, int y, int z, plumb_u64 id0, plumb_u64 id1, plumb_u64 id2);
  // Only guarded kernels call this.
  void (*out_of_bounds)(const struct PlumbCheckedLaunch* launch, plumb_u32 site, plumb_u32 object, plumb_u64 offset,
                        plumb_u64 bytes, plumb_u64 id0, plumb_u64 id1, plumb_u64 id2);

  // Only checked kernels call the rest. The first four check an access and perform it. `value` has the site's bytes,
  // and then as many of poison; for a store, the origin follows. A load returns the origin.
  plumb_u64 (*load)(struct PlumbCheckedItem* item, plumb_u32 site, plumb_u32 object, plumb_u64 offset,
                    plumb_u8* address, plumb_u8* value);
  void (*store)(struct PlumbCheckedItem* item, plumb_u32 site, plumb_u32 object, plumb_u64 offset, plumb_u8* address,
                const plumb_u8* value);
  // The read is the site after `site`.
  void (*copy)(struct PlumbCheckedItem* item, plumb_u32 site, plumb_u32 to_object, plumb_u64 to_offset, plumb_u8* to,
               plumb_u32 from_object, plumb_u64 from_offset, plumb_u8* from, plumb_u64 bytes);
  void (*fill)(struct PlumbCheckedItem* item, plumb_u32 site, plumb_u32 object, plumb_u64 offset, plumb_u8* address,
               plumb_u32 byte, plumb_u64 bytes);
  // Before an access whose subscript is outside a row or a member. Returns the object to go on with.
  plumb_u32 (*outside_array)(struct PlumbCheckedItem* item, plumb_u32 site, plumb_u32 object, plumb_u64 offset,
                             plumb_u8* address, plumb_u64 bytes, plumb_u64 index, plumb_u64 length);
  // Returns where to perform an atomic operation. `origin` is the operand's before, and the result's after.
  plumb_u8* (*before_atomic)(struct PlumbCheckedItem* item, plumb_u32 site, plumb_u32 object, plumb_u64 offset,
                             plumb_u8* address, plumb_u64* origin);
  void (*after_atomic)(struct PlumbCheckedItem* item, plumb_u32 site, plumb_u8* address);
  void (*fence)(struct PlumbCheckedItem* item, plumb_u32 site, plumb_u32 fences);
  // For a pixel inside the image. A write gives a bit for each poisoned component; a read returns the origin.
  plumb_u64 (*pixel)(struct PlumbCheckedItem* item, plumb_u32 site, plumb_u32 object, int x, int y, int z,
                     plumb_u32 poisoned, plumb_u64 origin);

  // Returns the copy's event.
  plumb_u64 (*start_copy)(struct PlumbCheckedItem* item, plumb_u32 site, plumb_u64 to, plumb_u64 from, plumb_u64 count,
                          plumb_u64 event);
  void (*await_copies)(struct PlumbCheckedItem* item, int count, const plumb_u64* events);

  void (*uninitialised)(struct PlumbCheckedItem* item, plumb_u32 site, plumb_u64 origin);
  // The operands are sign-extended, or the bits of a double.
  void (*fault)(struct PlumbCheckedItem* item, plumb_u32 site, plumb_u64 left, plumb_u64 right);
};
