//===- Relays.h - Overlap one pipeline with the next ------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_DIALECT_NEST_TRANSFORMS_RELAYS_H
#define TILE_LIB_DIALECT_NEST_TRANSFORMS_RELAYS_H

#include "tile/Dialect/Nest/Analysis/Chain.h"

namespace tile::nest {

struct PlannedPipeline {
  Chain Work;
  PipelineOp Op;
};

/// What each leg weighs if \p Whole is cut into a relay, with \p Count nests in
/// each. Infinite if there is no such relay.
double weighAsRelay(const Chain &Whole, size_t Count, const Machine &Target,
                    double Thrift);

/// Lets each of a group's pipelines take over from the one before it, where
/// that is faster. Those of its \p Nests that lie between them move up.
void formRelays(llvm::ArrayRef<PlannedPipeline> Pipelines,
                llvm::ArrayRef<LoopNest> Nests, const PipelineMachine &Units,
                double Thrift);

} // namespace tile::nest

#endif // TILE_LIB_DIALECT_NEST_TRANSFORMS_RELAYS_H
