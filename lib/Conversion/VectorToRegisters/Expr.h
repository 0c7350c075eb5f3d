//===- Expr.h - Vectors computed on demand ----------------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// An Expr stands for an n-D vector without computing it. Whoever needs a window
// of it asks for just that register, and the request travels down to the loads.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_CONVERSION_VECTORTOREGISTERS_EXPR_H
#define TILE_LIB_CONVERSION_VECTORTOREGISTERS_EXPR_H

#include "Buffer.h"
#include "mlir/IR/Location.h"
#include "mlir/IR/Types.h"
#include "mlir/IR/Value.h"
#include "tile/Layout/IndexMap.h"
#include "tile/Layout/Window.h"
#include "tile/Support/Limits.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"
#include <bitset>
#include <functional>
#include <optional>

namespace tile::vreg {

class Body;
class RegisterBuilder;

/// Has room for the dimensions that lowerings add.
using DimSet = std::bitset<2 * limits::VectorRank>;

/// Which windows an expression can give at a fair price. Any rows will do, so
/// only lanes matter.
struct LaneSupport {
  /// Lanes cannot run along these dimensions.
  DimSet Blocked;
  /// Some load has its lanes along these dimensions.
  DimSet Native;
  /// Something is broadcast along these dimensions.
  DimSet Repeated;
  /// Lanes along these dimensions must start at a multiple of their number.
  DimSet NeedsAlignment;
  /// Whether one element can fill its row without the cross-lane unit.
  bool CanReplicate = true;
};

/// A buffer that an expression reads.
struct BufferUse {
  const Buffer *Storage;
  /// Set if each element depends only on the same element of this view.
  const View *Pointwise;
  AxisList Axes;
};

class Expr {
public:
  enum class Kind { Read, Remap, Apply, Iota, Custom };

  virtual ~Expr() = default;

  Kind getKind() const { return TheKind; }
  mlir::Location getLoc() const { return Loc; }
  mlir::Type getElementType() const { return ElementType; }
  llvm::ArrayRef<int64_t> getShape() const { return Sizes; }
  unsigned getRank() const { return Sizes.size(); }
  unsigned getBits() const { return ElementType.getIntOrFloatBitWidth(); }
  int64_t getNumElements() const;
  llvm::ArrayRef<const Expr *> getOperands() const { return Operands; }
  const LaneSupport &getLanes() const { return Lanes; }
  llvm::ArrayRef<BufferUse> getReads() const { return Reads; }
  /// Roughly the instructions for one register, those of operands included.
  unsigned getCost() const { return Cost; }
  unsigned getDepth() const { return Depth; }
  /// Whether it is likely to wait for the cross-lane unit.
  bool crossesLanes() const { return CrossesLanes; }
  /// Whether a packed register is no dearer than one of its strips.
  bool comesPacked() const { return ComesPacked; }

  /// Call these through Body, which remembers their results.
  virtual mlir::Value emit(Body &Code, const Window &Part) const = 0;
  /// Returns null if there is no better way than packing what emit() gives.
  virtual mlir::Value emitPacked(Body &Code, const Window &Part) const {
    return nullptr;
  }
  /// The same for the condition that a mask makes for elements of \p Bits.
  virtual mlir::Value emitCondition(Body &Code, const Window &Part,
                                    unsigned Bits) const {
    return nullptr;
  }

  /// Computes the costly leaves of a window that wait for the cross-lane unit.
  virtual void start(Body &Code, const Window &Part) const;

protected:
  Expr(Kind TheKind, mlir::Location Loc, mlir::Type ElementType,
       llvm::ArrayRef<int64_t> Sizes, llvm::ArrayRef<const Expr *> Operands,
       unsigned OwnCost, bool IsPointwise);

  LaneSupport Lanes;
  llvm::SmallVector<BufferUse, 2> Reads;
  unsigned Cost;
  bool CrossesLanes = false;
  bool ComesPacked = false;

private:
  Kind TheKind;
  mlir::Location Loc;
  mlir::Type ElementType;
  Shape Sizes;
  llvm::SmallVector<const Expr *, 2> Operands;
  unsigned Depth = 0;
};

template <Expr::Kind K> struct ExprOfKind : Expr {
  static bool classof(const Expr *E) { return E->getKind() == K; }

protected:
  template <typename... Args>
  ExprOfKind(Args &&...Arguments) : Expr(K, std::forward<Args>(Arguments)...) {}
};

/// The contents of a view.
class ReadExpr : public ExprOfKind<Expr::Kind::Read> {
public:
  ReadExpr(mlir::Location Loc, const View &Source);

  const View &getView() const { return Source; }
  mlir::Value emit(Body &Code, const Window &Part) const override;
  mlir::Value emitPacked(Body &Code, const Window &Part) const override;

private:
  View Source;
};

/// The elements of the operand, moved.
class RemapExpr : public ExprOfKind<Expr::Kind::Remap> {
public:
  RemapExpr(mlir::Location Loc, const Expr *Operand, const IndexMap &Map);

  const Expr *getOperand() const { return getOperands().front(); }
  const IndexMap &getMap() const { return Map; }
  bool isReshape() const;
  void start(Body &Code, const Window &Part) const override;
  mlir::Value emit(Body &Code, const Window &Part) const override;
  mlir::Value emitPacked(Body &Code, const Window &Part) const override;
  mlir::Value emitCondition(Body &Code, const Window &Part,
                            unsigned Bits) const override;

private:
  IndexMap Map;
};

/// An operation on the corresponding elements of its operands.
struct ElementFunction {
  using Callback = std::function<mlir::Value(RegisterBuilder &,
                                             llvm::ArrayRef<mlir::Value>)>;
  /// May be null if the function prefers packed registers.
  Callback OnRegisters = nullptr;
  unsigned Cost = 1;
  /// Optional: the same on packed registers, whose elements all have one width.
  /// A mask among them is a condition: all ones in an element, or else zero.
  Callback OnPacked = nullptr;
  /// Optional, for a change of width: makes a packed register from those of the
  /// only operand that have the same rows, top rows first.
  Callback Repack = nullptr;
  /// Whether even a single strip is best computed packed.
  bool PrefersPacked = false;
  /// Whether each result equals its operand, as a number with a sign.
  bool KeepsValue = false;
};

/// An element function applied to operands of one shape. Without operands, all
/// elements are equal.
class ApplyExpr : public ExprOfKind<Expr::Kind::Apply> {
public:
  ApplyExpr(mlir::Location Loc, mlir::Type ElementType,
            llvm::ArrayRef<int64_t> Sizes,
            llvm::ArrayRef<const Expr *> Operands, ElementFunction Function);

  const ElementFunction &getFunction() const { return Function; }
  mlir::Value emit(Body &Code, const Window &Part) const override;
  mlir::Value emitPacked(Body &Code, const Window &Part) const override;
  mlir::Value emitCondition(Body &Code, const Window &Part,
                            unsigned Bits) const override;

private:
  mlir::Value applyPacked(Body &Code, const Window &Part, unsigned Bits) const;

  ElementFunction Function;
};

/// The 32-bit dot product of each element's position with some steps.
class IotaExpr : public ExprOfKind<Expr::Kind::Iota> {
public:
  IotaExpr(mlir::Location Loc, llvm::ArrayRef<int64_t> Sizes,
           llvm::ArrayRef<int64_t> Steps);

  mlir::Value emit(Body &Code, const Window &Part) const override;

private:
  Shape Steps;
};

/// Anything else. Unless it is written to a buffer at once, in the layout that
/// it is made for, it must give any rows, each with one element in all lanes.
class CustomExpr : public ExprOfKind<Expr::Kind::Custom> {
public:
  using Callback = std::function<mlir::Value(Body &, const Window &)>;

  /// Along the dimensions in \p Kept, an element depends only on the operands'
  /// elements with the same index.
  CustomExpr(mlir::Location Loc, mlir::Type ElementType,
             llvm::ArrayRef<int64_t> Sizes,
             llvm::ArrayRef<const Expr *> Operands, unsigned Cost,
             Callback Emit, const DimSet &Kept = {},
             bool UsesCrossLaneUnit = false, Callback EmitPacked = nullptr);

  mlir::Value emit(Body &Code, const Window &Part) const override {
    return Emit(Code, Part);
  }
  mlir::Value emitPacked(Body &Code, const Window &Part) const override {
    return EmitPacked ? EmitPacked(Code, Part) : nullptr;
  }
  void start(Body &Code, const Window &Part) const override;

private:
  Callback Emit, EmitPacked;
};

} // namespace tile::vreg

#endif // TILE_LIB_CONVERSION_VECTORTOREGISTERS_EXPR_H
