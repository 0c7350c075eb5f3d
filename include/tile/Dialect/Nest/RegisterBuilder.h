//===- RegisterBuilder.h - Register operations ------------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A register holds one element in each word, as getRegisterType describes,
// unless it is said to be packed.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_DIALECT_NEST_REGISTERBUILDER_H
#define TILE_DIALECT_NEST_REGISTERBUILDER_H

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Builders.h"
#include "tile/Cost/Costs.h"
#include "tile/Dialect/Nest/Analysis/LoopNest.h"
#include "tile/Layout/AccessPlan.h"
#include "tile/Support/Mark.h"
#include "tile/Target/Machine.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace tile::nest {

class RegisterBuilder : public mlir::ImplicitLocOpBuilder {
public:
  explicit RegisterBuilder(mlir::Block &Entry);

  const Generation &getGeneration() const { return Target.getGeneration(); }
  const Machine &getTarget() const { return Target; }
  Costs getCosts() const { return Costs(Target); }
  bool has(Feature Wanted) const { return Target.has(Wanted); }
  int64_t getMaxPromotedRegisters() const {
    return nest::getMaxPromotedRegisters(getGeneration());
  }

  /// Reports that the source asks for \p What, if the machine lacks \p Needed.
  void noteEmulation(Feature Needed, const llvm::Twine &What);
  void remark(const llvm::Twine &Message);
  bool hasFailed() const { return Failed; }

  //===--------------------------------------------------------------------===//
  // Indices and control flow
  //===--------------------------------------------------------------------===//

  ExprAnalysis &getAnalysis() { return Analysis; }
  IndexVariables &getIndices() { return Analysis.getIndices(); }
  mlir::Value getScalar(int64_t Constant);

  /// Emits a loop, unless \p Count is at most 1.
  void loop(int64_t Count, llvm::function_ref<void(const LinearIndex &)> Body);
  /// The same for a body that updates a value.
  mlir::Value
  loop(int64_t Count, mlir::Value Initial,
       llvm::function_ref<mlir::Value(const LinearIndex &, mlir::Value)> Body);

  //===--------------------------------------------------------------------===//
  // Representations
  //===--------------------------------------------------------------------===//

  mlir::VectorType getWordsType() { return getRegisterType(getI32Type()); }
  mlir::VectorType getFloatsType() { return getRegisterType(getF32Type()); }
  /// Vectors of `index` are held as i32.
  mlir::Type getHeldType(mlir::Type Element);

  /// A mask becomes 0 and -1.
  mlir::Value toWords(mlir::Value Register);
  mlir::Value toFloats(mlir::Value Words);
  mlir::Value toMask(mlir::Value Words);
  mlir::Value fromWords(mlir::Value Words, mlir::Type Element);
  /// These put narrow elements at the high end of their words, and take them
  /// from there.
  mlir::Value toHighBits(mlir::Value Register, mlir::Type Element);
  mlir::Value fromHighBits(mlir::Value Words, mlir::Type Element);
  mlir::Value roundToBF16(mlir::Value Floats);
  mlir::Value scalarToWord(mlir::Value Scalar);
  /// The element in the first lane of the first sublane.
  mlir::Value extractScalar(mlir::Value Register, mlir::Type Scalar);

  /// Whether the machine has instructions for the next two.
  bool canPack(mlir::Type Element) const;
  /// Keeps the bits of each element. Missing strips at the end are padding. Two
  /// strips that \p Interleaves hold the even rows and the odd.
  mlir::Value pack(llvm::ArrayRef<mlir::Value> Strips, mlir::Type Element,
                   bool Interleaves = false);
  /// A run of 8 rows of a packed register.
  mlir::Value unpack(mlir::Value Words, mlir::Type Element, int64_t Strip = 0);
  /// A packed register full of the element that the scalar \p Word holds.
  mlir::Value splatPacked(mlir::Value Word, mlir::Type Element);

  //===--------------------------------------------------------------------===//
  // Operations
  //===--------------------------------------------------------------------===//

  /// Calls llvm.tile.<Name>. \p Result may be null.
  mlir::Value call(llvm::StringRef Name, mlir::Type Result,
                   llvm::ArrayRef<mlir::Value> Arguments);
  /// The calls so far that need the queues of the cross-lane units empty.
  size_t getNumCrossLaneValues() const { return NumCrossLaneValues; }
  mlir::Value callForWords(llvm::StringRef Name,
                           llvm::ArrayRef<mlir::Value> Arguments) {
    return call(Name, getWordsType(), Arguments);
  }

  mlir::Value splat(int64_t Word);
  mlir::Value splat(mlir::Value Word);
  mlir::Value splatFloat(float Number);
  mlir::Value getLaneNumbers();
  mlir::Value getSublaneNumbers();
  mlir::Value getLaneMask(mlir::Value First, mlir::Value End);
  mlir::Value getSublaneMask(unsigned Sublanes);
  /// Whether each word of \p Number names a bit that is on in \p Set.
  mlir::Value testBit(unsigned Set, mlir::Value Number);
  /// Has ones in the first \p Rows rows of a packed register.
  mlir::Value getRowBits(int64_t Rows, int64_t Packing);

  mlir::Value compare(mlir::arith::CmpIPredicate Predicate, mlir::Value Left,
                      mlir::Value Right);
  mlir::Value compare(mlir::arith::CmpFPredicate Predicate, mlir::Value Left,
                      mlir::Value Right);
  mlir::Value select(mlir::Value Mask, mlir::Value IfSet, mlir::Value IfClear);
  mlir::Value selectBits(mlir::Value Bits, mlir::Value IfSet,
                         mlir::Value IfClear);
  /// `or` and `and`, where \p Earlier may be null.
  mlir::Value merge(mlir::Value Earlier, mlir::Value Words);
  mlir::Value intersect(mlir::Value Earlier, mlir::Value Mask);
  mlir::Value combine(mlir::vector::CombiningKind Kind, mlir::Value Left,
                      mlir::Value Right);
  /// `Sum + Term * Factor`, also on the machines that lack a multiplier.
  mlir::Value addMultiple(mlir::Value Sum, mlir::Value Term, int64_t Factor);

  /// These move words towards higher numbers.
  mlir::Value rotateLanes(mlir::Value Words, mlir::Value Distance);
  mlir::Value rotateSublanes(mlir::Value Words, int64_t Distance);
  mlir::Value broadcastLane(mlir::Value Words, mlir::Value Lane);

  //===--------------------------------------------------------------------===//
  // Memory
  //===--------------------------------------------------------------------===//

  /// \p Address is that of the access's base. Sublanes left out load as zero.
  mlir::Value load(mlir::Value Address, const RowAccess &Access);
  /// \p Mask may be null.
  mlir::Operation *store(mlir::Value Words, mlir::Value Address,
                         const RowAccess &Access, mlir::Value Mask);
  /// Keeps LLVM from forwarding or hoisting loads across this point. The
  /// scheduler may still move them.
  void keepAccessesApart();
  mlir::Value createStackSlot(int64_t Registers);
  mlir::Value createTable(llvm::ArrayRef<uint32_t> Words);
  /// Creates a nest.scratch for a vector in \p Layout.
  View createScratch(const RegisterLayout &Layout, mlir::Type Element,
                     bool IsPacked, bool IsPromotable);
  /// Creates a nest.table.
  View createScratch(mlir::DenseElementsAttr Elements);

private:
  mlir::Value getConstant(mlir::TypedAttr Constant);

  mlir::Block &Entry;
  const Machine &Target;
  bool Failed = false;
  size_t NumCrossLaneValues = 0;
  ExprAnalysis Analysis;
  llvm::DenseMap<mlir::Attribute, mlir::Value> Constants;
  llvm::DenseMap<mlir::Attribute, mlir::LLVM::GlobalOp> Tables;
  unsigned NextTable = 0;
};

/// Gives what is built during its life another location.
class ScopedLocation {
public:
  ScopedLocation(RegisterBuilder &B, mlir::Location Loc)
      : B(B), Outer(B.getLoc()) {
    B.setLoc(Loc);
  }
  /// The same place in the source, with a mark for reports.
  ScopedLocation(RegisterBuilder &B, Mark Reason);
  ScopedLocation(const ScopedLocation &) = delete;
  ~ScopedLocation() { B.setLoc(Outer); }

private:
  RegisterBuilder &B;
  mlir::Location Outer;
};

} // namespace tile::nest

#endif // TILE_DIALECT_NEST_REGISTERBUILDER_H
