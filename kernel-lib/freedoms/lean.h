// Which way a result moves, and how much of the way to its limit. The launch's seed chooses the habit of the device
// that is imitated. An operation stays a function of its operands, as on a real one.
#pragma once

#include "kernel-lib/support/builtin.h"

// From kFirstRandomSeed on, seeds take turns: a direction for each place in the source, a direction for each value, and
// any distance for each value. Sums of many results need the habits that always err the same way.
enum { kFusedSeed, kUnfusedSeed, kUpSeed, kDownSeed, kOutwardSeed, kInwardSeed, kFirstRandomSeed };

// The compiler passes the launch's seed, and a number for the place in the source.
#define CHOICE uint seed, uint site

HELPER uint scramble(uint x) {
  x = (x ^ x >> 16) * 0x85ebca6bu;
  x = (x ^ x >> 13) * 0xc2b2ae35u;
  return x ^ x >> 16;
}

HELPER uint wordOf(float x) { return AS(uint, x); }
HELPER uint wordOf(double x) { return (uint)(AS(ulong, x) ^ AS(ulong, x) >> 32); }

HELPER uint noise(uint word, CHOICE) {
  return scramble(scramble(seed * 0x9e3779b9u + scramble(site)) ^ (seed % 3 == 0 ? 0 : word));
}

// From -1 to 1.
HELPER float lean(uint word, bool negative, CHOICE) {
  const float any = (int)noise(word, seed, site) * 0x1p-31f;
  const float random = seed % 3 == 2 ? any : any < 0 ? -1.0f : 1.0f;
  const float steady = (seed % 2 == 0) != (seed >= kOutwardSeed && negative) ? 1.0f : -1.0f;
  return seed >= kFirstRandomSeed ? random : seed >= kUpSeed ? steady : 0.0f;
}
