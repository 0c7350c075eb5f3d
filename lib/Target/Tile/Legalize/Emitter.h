//===- Emitter.h - Writing IR as formulas -----------------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_TARGET_TILE_LEGALIZE_EMITTER_H
#define TILE_LIB_TARGET_TILE_LEGALIZE_EMITTER_H

#include "tile/Target/Machine.h"
#include "llvm/Analysis/TargetFolder.h"
#include "llvm/IR/IRBuilder.h"
#include <concepts>
#include <optional>
#include <variant>

namespace tile::legalize {

class Emitter;
class Operand;

/// A scalar or vector value whose operators emit instructions.
class IRValue {
public:
  IRValue(Emitter &E, llvm::Value *V) : E(&E), V(V) {}

  operator llvm::Value *() const { return V; }
  explicit operator bool() const = delete;
  llvm::Value *value() const { return V; }
  Emitter &emitter() const { return *E; }

  llvm::Type *type() const { return V->getType(); }
  unsigned width() const { return type()->getScalarSizeInBits(); }
  bool isVector() const { return type()->isVectorTy(); }
  bool isFloat() const { return type()->isFPOrFPVectorTy(); }
  const llvm::fltSemantics &semantics() const {
    return type()->getScalarType()->getFltSemantics();
  }
  /// The value of an integer constant, or of each element of a splat.
  std::optional<int64_t> known() const;

  /// Gives a number this value's type.
  IRValue like(const Operand &Other) const;

  // These keep the shape and change the type of the elements.
  IRValue bitcast(llvm::Type *Element) const;
  IRValue bits() const;
  IRValue asFloat() const;
  IRValue resize(unsigned Bits, bool Signed = false) const;
  /// Converts between f32 and signed i32.
  IRValue toFloat() const;
  IRValue toInt() const;

private:
  Emitter *E;
  llvm::Value *V;
};

using IRValues = llvm::SmallVector<IRValue, 4>;

/// A value, or a number that takes the type of the value it is used with.
class Operand {
public:
  Operand(IRValue Value) : Held(Value) {}
  Operand(std::integral auto Number) : Held(static_cast<int64_t>(Number)) {}
  Operand(std::floating_point auto Number)
      : Held(static_cast<double>(Number)) {}
  Operand(const llvm::APInt &Number) : Held(Number) {}

  const IRValue *getValue() const { return std::get_if<IRValue>(&Held); }
  llvm::Value *materialize(llvm::Type *Ty) const;

private:
  std::variant<IRValue, int64_t, double, llvm::APInt> Held;
};

/// Uses \p Float in place of \p Int on floats.
IRValue
binary(llvm::Instruction::BinaryOps Int, const Operand &A, const Operand &B,
       llvm::Instruction::BinaryOps Float = llvm::Instruction::BinaryOpsEnd);
IRValue
compare(llvm::CmpInst::Predicate Int, const Operand &A, const Operand &B,
        llvm::CmpInst::Predicate Float = llvm::CmpInst::BAD_FCMP_PREDICATE);

template <typename A, typename B>
concept HasExpr = std::same_as<A, IRValue> || std::same_as<B, IRValue>;

// Comparisons are signed or ordered, but for `!=`, and `>>` shifts zeros in.
#define TILE_EXPR_OPERATOR(Symbol, Emit, Int, ...)                             \
  template <typename A, typename B>                                            \
    requires HasExpr<A, B>                                                     \
  IRValue operator Symbol(const A &X, const B &Y) {                            \
    return Emit(llvm::Int, X, Y __VA_OPT__(, llvm::__VA_ARGS__));              \
  }
TILE_EXPR_OPERATOR(+, binary, Instruction::Add, Instruction::FAdd)
TILE_EXPR_OPERATOR(-, binary, Instruction::Sub, Instruction::FSub)
TILE_EXPR_OPERATOR(*, binary, Instruction::Mul, Instruction::FMul)
TILE_EXPR_OPERATOR(&, binary, Instruction::And)
TILE_EXPR_OPERATOR(|, binary, Instruction::Or)
TILE_EXPR_OPERATOR(^, binary, Instruction::Xor)
TILE_EXPR_OPERATOR(<<, binary, Instruction::Shl)
TILE_EXPR_OPERATOR(>>, binary, Instruction::LShr)
TILE_EXPR_OPERATOR(==, compare, CmpInst::ICMP_EQ, CmpInst::FCMP_OEQ)
TILE_EXPR_OPERATOR(!=, compare, CmpInst::ICMP_NE, CmpInst::FCMP_UNE)
TILE_EXPR_OPERATOR(<, compare, CmpInst::ICMP_SLT, CmpInst::FCMP_OLT)
TILE_EXPR_OPERATOR(<=, compare, CmpInst::ICMP_SLE, CmpInst::FCMP_OLE)
TILE_EXPR_OPERATOR(>, compare, CmpInst::ICMP_SGT, CmpInst::FCMP_OGT)
TILE_EXPR_OPERATOR(>=, compare, CmpInst::ICMP_SGE, CmpInst::FCMP_OGE)
#undef TILE_EXPR_OPERATOR

IRValue operator-(IRValue X);
IRValue operator~(IRValue X);
IRValue sar(IRValue X, const Operand &Amount);
IRValue ult(const Operand &A, const Operand &B);
IRValue choose(IRValue Condition, const Operand &IfSet, const Operand &IfClear);
/// Calls an intrinsic whose operands and result have one type.
IRValue apply(llvm::Intrinsic::ID ID, IRValue X);
IRValue apply(llvm::Intrinsic::ID ID, IRValue X, const Operand &Y);
/// Signed for integers; a NaN wins among floats.
IRValue lesser(IRValue X, const Operand &Y);
IRValue greater(IRValue X, const Operand &Y);
IRValue clamp(IRValue X, const Operand &Low, const Operand &High);
IRValue magnitude(IRValue X);
IRValue leadingZeros(IRValue X);
IRValue isNaN(IRValue X);
/// Whether the sign bit of a float is set.
IRValue isNegative(IRValue X);
/// Negates the float \p X where the float \p Sign has its sign bit set.
IRValue flipSign(IRValue X, IRValue Sign);

/// Whether \p Ty is one of the three vector types that a register holds.
bool isRegisterType(const llvm::Type *Ty);
/// Whether \p Ty is a vector, or an aggregate that holds one.
bool containsVector(const llvm::Type *Ty);
unsigned countElements(const llvm::Type *Vector);
/// The number of fields of a struct, or of elements of an array.
unsigned countMembers(const llvm::Type *Aggregate);

/// An IRBuilder that knows the machine and remembers what it has emitted.
class Emitter : public llvm::IRBuilder<llvm::TargetFolder,
                                       llvm::IRBuilderCallbackInserter> {
public:
  Emitter(llvm::Module &M, const Machine &Target);

  llvm::Module &getModule() const { return M; }
  const llvm::DataLayout &getDataLayout() const { return M.getDataLayout(); }
  const Machine &getMachine() const { return Target; }
  bool has(Feature F) const { return Target.has(F); }
  /// Returns the instructions emitted since the last call.
  std::vector<llvm::Instruction *> takeEmitted() {
    return std::exchange(Emitted, {});
  }

  IRValue operator()(llvm::Value *V) { return {*this, V}; }
  IRValue operand(const llvm::User &U, unsigned N) {
    return {*this, U.getOperand(N)};
  }
  IRValue scalar(int64_t Number) { return {*this, getInt32(Number)}; }
  /// A register with \p Number in every word.
  IRValue words(int64_t Number) { return splat(scalar(Number)); }
  llvm::VectorType *getRegisterType(llvm::Type *Element) const {
    return llvm::FixedVectorType::get(Element, NumWords);
  }

  /// Calls llvm.tile.<Name>.
  IRValue call(const llvm::Twine &Name,
               llvm::ArrayRef<llvm::Value *> Arguments);
  /// Fills a register with an i32, a float or an i1.
  IRValue splat(IRValue Scalar);
  IRValue iota() { return call("iota", {}); }
  IRValue sublaneNumbers() { return iota() >> llvm::Log2_32(NumLanes); }
  IRValue laneNumbers() { return iota() & (NumLanes - 1); }
  /// The mask of sublanes [Top, Bottom) and lanes [Left, Right).
  IRValue rectangle(const Operand &Top, const Operand &Bottom,
                    const Operand &Left, const Operand &Right);
  /// Moves each word up by a scalar distance, wrapping around.
  IRValue rotateLanes(IRValue X, const Operand &Distance);
  IRValue rotateSublanes(IRValue X, const Operand &Distance);
  /// Applies a function of the transcendental unit to a float or a register.
  IRValue transcendental(llvm::StringRef Name, IRValue X);

  /// Emits a loop of \p Count steps, which may be 0, and returns its last
  /// state. A step gets its number and the state, and returns the next state.
  IRValues
  repeat(const Operand &Count, llvm::ArrayRef<IRValue> Initial,
         llvm::function_ref<IRValues(IRValue, llvm::ArrayRef<IRValue>)> Step);

private:
  llvm::Module &M;
  const Machine &Target;
  std::vector<llvm::Instruction *> Emitted;
};

} // namespace tile::legalize

#endif // TILE_LIB_TARGET_TILE_LEGALIZE_EMITTER_H
