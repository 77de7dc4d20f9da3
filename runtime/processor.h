// What the device queries say about the CPU.
#pragma once

#include <cstdint>
#include <string>

namespace plumbcl::runtime {

std::string processorName();
// The PCI vendor ID of its maker, or 0.
uint32_t processorVendorId();
// 0 when unknown.
uint32_t processorMegahertz();

uint32_t vectorBytes();
uint32_t cacheLineBytes();
uint64_t lastLevelCacheBytes();

}  // namespace plumbcl::runtime
