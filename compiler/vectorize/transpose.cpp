#include "compiler/vectorize/transpose.h"

#include <llvm/Analysis/VectorUtils.h>

using namespace llvm;

namespace plumbcl::compiler {
namespace {

// Shuffles are cheapest within blocks of this size.
constexpr unsigned kBlockBits = 128;

// How many components to move at once. With one, they go element by element.
unsigned tileSize(const Type* element, unsigned remaining, unsigned width) {
  const unsigned bits = element->getScalarSizeInBits();
  if (bits != 32 && bits != 64) return 1;
  const unsigned size = kBlockBits / bits;
  return remaining >= 2 && width >= size ? size : 1;
}

// Transposes the square that n vectors make in each block of n elements, by log n rounds of interleaving.
Values transposeBlocks(LaneBuilder& builder, Values vectors) {
  const unsigned size = vectors.size();
  const auto zip = [&](Value* a, Value* b, unsigned from) {
    SmallVector<int> picks;
    for (unsigned lane = 0; lane < builder.width; ++lane) {
      picks.push_back(lane / size * size + from + lane % size / 2 + lane % 2 * builder.width);
    }
    return builder.CreateShuffleVector(a, b, picks);
  };
  for (unsigned round = 1; round < size; round *= 2) {
    Values zipped;
    for (unsigned index = 0; index < size / 2; ++index) {
      zipped.push_back(zip(vectors[index], vectors[index + size / 2], 0));
      zipped.push_back(zip(vectors[index], vectors[index + size / 2], size / 2));
    }
    vectors = zipped;
  }
  return vectors;
}

}  // namespace

bool transposesWell(Type* row) {
  return row->isVectorTy() && row->getScalarSizeInBits() >= 32 && row->getPrimitiveSizeInBits() > kBlockBits / 2 &&
         componentTypes(row).size() > 2;
}

Values loadRows(LaneBuilder& builder, ArrayRef<Value*> addresses, Type* row, Align alignment) {
  Type* element = row->getScalarType();
  const unsigned count = componentTypes(row).size();
  Values components;
  while (components.size() < count) {
    const unsigned first = components.size();
    const unsigned size = tileSize(element, count - first, builder.width);
    const unsigned used = std::min(size, count - first);
    const auto loadFor = [&](unsigned lane, Type* type) {
      return builder.CreateAlignedLoad(type, builder.CreateConstGEP1_64(element, addresses[lane], first), alignment);
    };
    if (size == 1) {
      Value* vector = PoisonValue::get(builder.wide(element));
      for (unsigned lane = 0; lane < builder.width; ++lane)
        vector = builder.CreateInsertElement(vector, loadFor(lane, element), lane);
      components.push_back(vector);
      continue;
    }
    Values tiles;
    for (unsigned start = 0; start < size; ++start) {
      SmallVector<Value*> blocks;
      for (unsigned lane = start; lane < builder.width; lane += size) {
        Value* block = loadFor(lane, FixedVectorType::get(element, used));
        blocks.push_back(builder.CreateShuffleVector(block, createSequentialMask(0, used, size - used)));
      }
      tiles.push_back(blocks.size() == 1 ? blocks.front() : concatenateVectors(builder, blocks));
    }
    append_range(components, ArrayRef(transposeBlocks(builder, tiles)).take_front(used));
  }
  return components;
}

void storeRows(LaneBuilder& builder, ArrayRef<Value*> addresses, ArrayRef<Value*> components, Align alignment) {
  Type* element = components.front()->getType()->getScalarType();
  struct Tile {
    unsigned first;
    unsigned used;
    Values vectors;
  };
  SmallVector<Tile> tiles;
  for (unsigned first = 0; first < components.size(); first += tiles.back().used) {
    const unsigned size = tileSize(element, components.size() - first, builder.width);
    Values vectors(components.drop_front(first).take_front(size));
    const unsigned used = vectors.size();
    vectors.resize(size, PoisonValue::get(vectors.front()->getType()));
    tiles.push_back({first, used, transposeBlocks(builder, vectors)});
  }
  // Lane by lane, so that the last one wins where rows coincide.
  for (unsigned lane = 0; lane < builder.width; ++lane) {
    for (const Tile& tile : tiles) {
      const unsigned size = tile.vectors.size();
      Value* vector = tile.vectors[lane % size];
      Value* part = size == 1
                        ? builder.CreateExtractElement(vector, lane)
                        : builder.CreateShuffleVector(vector, createSequentialMask(lane / size * size, tile.used, 0));
      builder.CreateAlignedStore(part, builder.CreateConstGEP1_64(element, addresses[lane], tile.first), alignment);
    }
  }
}

}  // namespace plumbcl::compiler
