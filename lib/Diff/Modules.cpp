//===- Modules.cpp - Compare MLIR programs --------------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Functions are paired by their uses, and the operations of two blocks by their
// order, leaving out those that Meanings.h calls transparent.
//
//===----------------------------------------------------------------------===//

#include "Comparisons.h"
#include "Meanings.h"
#include "ModuleSource.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/SymbolTable.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "tile/Dialect/Registration.h"
#include "tile/Dialect/StableHLO/Ops.h"
#include "tile/Dialect/TPU/TPU.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/FormatVariadic.h"
#include <deque>

using namespace mlir;
using llvm::formatv;

namespace tile::diff {

namespace {

using Ops = Both<Operation *>;

class Comparison {
public:
  Comparison(const Both<ModuleSource> &Sources, const Options &Opts)
      : Sources(Sources), Opts(Opts),
        Tables{SymbolTable(Sources[0].getModule()),
               SymbolTable(Sources[1].getModule())} {}

  Outcome run();

private:
  Difference differ(const Twine &Subject, Ops At,
                    Both<std::string> Found) const;
  std::string spell(AffineExpr Expr, unsigned Side) const;

  bool pairSymbols(StringAttr First, StringAttr Second);
  bool isSame(Attribute A, Attribute B);
  Outcome compareEntries(Ops At, Both<DictionaryAttr> Entries,
                         bool AreAnnotations, const Twine &Of);
  Outcome compareAttributes(Ops At);
  Outcome compareTypes(Ops At, Both<TypeRange> Types, StringRef Noun) const;
  Outcome compareIndices(Ops At);
  Outcome compareOperands(Ops At);
  Outcome compareOperation(Ops At);
  Outcome compareTransparentAnnotations(Both<Block *> Blocks);
  Outcome compareBlock(Both<Block *> Blocks);
  Outcome compareRegions(Ops At);
  Outcome comparePending();

  const Both<ModuleSource> &Sources;
  const Options &Opts;
  Both<SymbolTable> Tables;
  Renaming<StringAttr> Symbols;
  Renaming<Block *> Labels;
  /// Definitions that have been paired, but not compared.
  std::deque<Ops> Pending;
  std::optional<Meanings> Values;
};

} // namespace

static StringRef getName(Operation *Op) { return Op->getName().getStringRef(); }

template <typename T> static std::string print(const T &Thing) {
  return Thing ? formatv("{0}", Thing).str() : "none";
}

Difference Comparison::differ(const Twine &Subject, Ops At,
                              Both<std::string> Found) const {
  return {Subject.str(),
          {{{Sources[0].getPlace(At[0]), Found[0]},
            {Sources[1].getPlace(At[1]), Found[1]}}}};
}

std::string Comparison::spell(AffineExpr Expr, unsigned Side) const {
  return Values->spell(
      Expr, [&](Both<Value> V) { return Sources[Side].getName(V[Side]); });
}

//===----------------------------------------------------------------------===//
// Attributes and types
//===----------------------------------------------------------------------===//

bool Comparison::pairSymbols(StringAttr First, StringAttr Second) {
  Ops Definitions = {Tables[0].lookup(First), Tables[1].lookup(Second)};
  // The name is all that there is to a function from elsewhere.
  for (Operation *Definition : Definitions)
    if (auto Function = dyn_cast_if_present<FunctionOpInterface>(Definition);
        Function && Function.isExternal() && First != Second)
      return false;
  bool IsNew = !Symbols.isPaired(0, First);
  if (!Symbols.pair(First, Second))
    return false;
  if (IsNew && Definitions[0] && Definitions[1])
    Pending.push_back(Definitions);
  return !Definitions[0] == !Definitions[1];
}

bool Comparison::isSame(Attribute A, Attribute B) {
  if (!A || !B || A.getTypeID() != B.getTypeID())
    return A == B;
  if (auto Symbol = dyn_cast<SymbolRefAttr>(A))
    return pairSymbols(Symbol.getRootReference(),
                       cast<SymbolRefAttr>(B).getRootReference()) &&
           llvm::equal(Symbol.getNestedReferences(),
                       cast<SymbolRefAttr>(B).getNestedReferences(),
                       [&](Attribute X, Attribute Y) { return isSame(X, Y); });
  if (auto List = dyn_cast<ArrayAttr>(A))
    return llvm::equal(List, cast<ArrayAttr>(B),
                       [&](Attribute X, Attribute Y) { return isSame(X, Y); });
  if (auto Entries = dyn_cast<DictionaryAttr>(A))
    return llvm::equal(Entries, cast<DictionaryAttr>(B),
                       [&](NamedAttribute X, NamedAttribute Y) {
                         return X.getName() == Y.getName() &&
                                isSame(X.getValue(), Y.getValue());
                       });
  // Distinct attributes of two files are never equal, but they print alike.
  return A == B || isa<LocationAttr>(A) || print(A) == print(B);
}

Outcome Comparison::compareEntries(Ops At, Both<DictionaryAttr> Entries,
                                   bool AreAnnotations, const Twine &Of) {
  bool MayGain = AreAnnotations && Opts.FirstIsReference;
  llvm::SmallSetVector<StringAttr, 8> Keys;
  for (DictionaryAttr Side : ArrayRef(Entries).take_front(MayGain ? 1 : 2))
    for (NamedAttribute Entry :
         Side ? Side.getValue() : ArrayRef<NamedAttribute>())
      Keys.insert(Entry.getName());
  for (StringAttr Key : Keys) {
    auto Get = [&](DictionaryAttr Side) {
      return Side ? Side.get(Key) : Attribute();
    };
    if (Attribute A = Get(Entries[0]), B = Get(Entries[1]); !isSame(A, B))
      return differ(
          Twine(AreAnnotations ? "the annotation " : "the attribute ") +
              Key.getValue() + " of " + Of,
          At, {print(A), print(B)});
  }
  return std::nullopt;
}

/// The attributes that are part of what an operation means, but for those that
/// are compared in other ways.
static DictionaryAttr getInherentAttributes(Operation *Op) {
  NamedAttrList Entries(
      dyn_cast_if_present<DictionaryAttr>(Op->getPropertiesAsAttribute()));
  for (NamedAttribute Entry : Op->getRawDictionaryAttrs())
    if (llvm::is_contained(Op->getName().getAttributeNames(), Entry.getName()))
      Entries.push_back(Entry);
  for (StringRef Key : {"sym_name", "arg_attrs", "res_attrs"})
    Entries.erase(Key);
  if (isa<tpu::VectorLoadOp, tpu::VectorStoreOp>(Op))
    Entries.erase("strides");
  return Entries.getDictionary(Op->getContext());
}

static DictionaryAttr getAnnotations(Operation *Op) {
  return DictionaryAttr::get(Op->getContext(),
                             llvm::to_vector(Op->getDiscardableAttrs()));
}

Outcome Comparison::compareAttributes(Ops At) {
  StringRef Name = getName(At[0]);
  if (Outcome D = compareEntries(
          At, {getInherentAttributes(At[0]), getInherentAttributes(At[1])},
          /*AreAnnotations=*/false, Name))
    return D;
  for (auto [Key, Noun] :
       {std::pair("arg_attrs", "argument "), {"res_attrs", "result "}}) {
    Both<ArrayAttr> Lists = {At[0]->getAttrOfType<ArrayAttr>(Key),
                             At[1]->getAttrOfType<ArrayAttr>(Key)};
    auto Count = [](ArrayAttr List) { return List ? List.size() : 0; };
    for (size_t Number :
         llvm::seq(std::max(Count(Lists[0]), Count(Lists[1])))) {
      auto Get = [&](ArrayAttr List) {
        return Number < Count(List) ? dyn_cast<DictionaryAttr>(List[Number])
                                    : DictionaryAttr();
      };
      if (Outcome D = compareEntries(At, {Get(Lists[0]), Get(Lists[1])},
                                     /*AreAnnotations=*/true,
                                     Noun + Twine(Number) + " of " + Name))
        return D;
    }
  }
  return compareEntries(At, {getAnnotations(At[0]), getAnnotations(At[1])},
                        /*AreAnnotations=*/true, Name);
}

Outcome Comparison::compareTypes(Ops At, Both<TypeRange> Types,
                                 StringRef Noun) const {
  if (Types[0].size() != Types[1].size())
    return differ(
        "the " + Noun + " count of " + getName(At[0]), At,
        {std::to_string(Types[0].size()), std::to_string(Types[1].size())});
  for (auto [Number, A, B] : llvm::enumerate(Types[0], Types[1])) {
    if (A == B)
      continue;
    auto X = dyn_cast<ShapedType>(A), Y = dyn_cast<ShapedType>(B);
    bool InShape =
        X && Y && X.hasRank() && Y.hasRank() && X.getShape() != Y.getShape();
    return differ(formatv("the {0} of {1} {2} of {3}",
                          InShape ? "shape" : "type", Noun, Number,
                          getName(At[0])),
                  At, {print(A), print(B)});
  }
  return std::nullopt;
}

//===----------------------------------------------------------------------===//
// Operands
//===----------------------------------------------------------------------===//

/// The indices that an operation accesses in each dimension, if it is an
/// access.
static SmallVector<IndexAccess> getIndices(Operation *Op, Meanings &Values) {
  SmallVector<IndexAccess> Indices;
  auto Number = [&](int64_t N) {
    return getAffineConstantExpr(N, Op->getContext());
  };
  auto Add = [&](ValueRange Starts, Value Data, ArrayRef<int32_t> Strides = {},
                 ValueRange DynamicSizes = {}) {
    auto Shaped = dyn_cast<ShapedType>(Data.getType());
    SmallVector<int64_t> Sizes(Starts.size(), 1);
    if (Shaped && Shaped.hasRank())
      llvm::append_range(Sizes, Shaped.getShape());
    auto NextDynamic = DynamicSizes.begin();
    for (auto [Dim, Start, Size] :
         llvm::enumerate(Starts, ArrayRef(Sizes).take_back(Starts.size()))) {
      bool IsGiven =
          ShapedType::isDynamic(Size) && NextDynamic != DynamicSizes.end();
      Indices.push_back({Values.get(Start),
                         IsGiven ? Values.get(*NextDynamic++)
                                 : Number(std::max<int64_t>(Size, -1)),
                         Dim < Strides.size() ? Strides[Dim] : 1});
    }
  };
  llvm::TypeSwitch<Operation *>(Op)
      .Case<memref::LoadOp, vector::LoadOp>(
          [&](auto Load) { Add(Load.getIndices(), Load.getResult()); })
      .Case<memref::StoreOp, vector::StoreOp>(
          [&](auto Store) { Add(Store.getIndices(), Store.getValueToStore()); })
      .Case<tpu::VectorLoadOp, tpu::StridedLoadOp>([&](auto Load) {
        Add(Load.getIndices(), Load.getResult(), Load.getStrides());
      })
      .Case<tpu::VectorStoreOp, tpu::StridedStoreOp>([&](auto Store) {
        Add(Store.getIndices(), Store.getValueToStore(), Store.getStrides());
      })
      .Case([&](tpu::MemRefSliceOp Slice) {
        Add(Slice.getOffsets(), Slice.getResult(), {}, Slice.getDynamicSizes());
      })
      .Case([&](stablehlo::DynamicSliceOp Slice) {
        Add(Slice.getStartIndices(), Slice->getResult(0));
      })
      .Case([&](stablehlo::DynamicUpdateSliceOp Update) {
        Add(Update.getStartIndices(), Update.getUpdate());
      })
      .Case([&](stablehlo::SliceOp Slice) {
        for (auto [Start, Limit, Stride] :
             llvm::zip(Slice.getStartIndices(), Slice.getLimitIndices(),
                       Slice.getStrides()))
          Indices.push_back({Number(Start), Number(Limit - Start), Stride});
      });
  return Indices;
}

Outcome Comparison::compareIndices(Ops At) {
  SmallVector<IndexAccess> First = getIndices(At[0], *Values),
                           Second = getIndices(At[1], *Values);
  auto Stride = [&](const IndexAccess &Index) {
    return getAffineConstantExpr(Index.Stride, At[0]->getContext());
  };
  for (size_t Dim : llvm::seq(std::min(First.size(), Second.size()))) {
    const IndexAccess &A = First[Dim], &B = Second[Dim];
    for (auto [Part, X, Y] : {std::tuple("start", A.Start, B.Start),
                              {"size", A.Size, B.Size},
                              {"stride", Stride(A), Stride(B)}})
      if (!Values->isSame(X, Y))
        return differ(
            formatv("the {0} of index {1} of {2}", Part, Dim, getName(At[0])),
            At, {spell(X, 0), spell(Y, 1)});
  }
  return std::nullopt;
}

Outcome Comparison::compareOperands(Ops At) {
  if (Outcome D = compareTypes(
          At, {At[0]->getOperandTypes(), At[1]->getOperandTypes()}, "operand"))
    return D;
  for (auto [Number, A, B] :
       llvm::enumerate(At[0]->getOperands(), At[1]->getOperands()))
    if (AffineExpr X = Values->get(A), Y = Values->get(B);
        !Values->isSame(X, Y))
      return differ(formatv("operand {0} of {1}", Number, getName(At[0])), At,
                    {spell(X, 0), spell(Y, 1)});

  auto Describe = [](Operation *Op) {
    auto Numbers = llvm::map_range(Op->getSuccessors(), [](Block *To) {
      return std::distance(To->getParent()->begin(), To->getIterator());
    });
    return formatv("to blocks {0}",
                   llvm::make_range(Numbers.begin(), Numbers.end()))
        .str();
  };
  if (!llvm::equal(At[0]->getSuccessors(), At[1]->getSuccessors(),
                   [&](Block *A, Block *B) { return Labels.pair(A, B); }))
    return differ("the targets of " + getName(At[0]), At,
                  {Describe(At[0]), Describe(At[1])});
  return std::nullopt;
}

//===----------------------------------------------------------------------===//
// Structure
//===----------------------------------------------------------------------===//

Outcome Comparison::compareOperation(Ops At) {
  if (At[0]->getName() != At[1]->getName())
    return differ("an operation", At,
                  {getName(At[0]).str(), getName(At[1]).str()});
  if (auto First = dyn_cast<FunctionOpInterface>(At[0])) {
    auto Second = cast<FunctionOpInterface>(At[1]);
    if (Outcome D = compareTypes(
            At, {First.getArgumentTypes(), Second.getArgumentTypes()},
            "argument"))
      return D;
    if (Outcome D = compareTypes(
            At, {First.getResultTypes(), Second.getResultTypes()}, "result"))
      return D;
  }
  if (isa<SymbolOpInterface>(At[0]) && !isa<ModuleOp>(At[0])) {
    StringAttr A = SymbolTable::getSymbolName(At[0]),
               B = SymbolTable::getSymbolName(At[1]);
    if (!Symbols.pair(A, B))
      return differ("the uses of a symbol", At, {print(A), print(B)});
  }
  Outcome D = compareIndices(At);
  if (!D)
    D = compareTypes(At, {At[0]->getResultTypes(), At[1]->getResultTypes()},
                     "result");
  if (!D)
    D = compareOperands(At);
  if (!D)
    D = compareAttributes(At);
  return D ? D : compareRegions(At);
}

/// A transparent operation's annotations must be on one with the same value.
Outcome Comparison::compareTransparentAnnotations(Both<Block *> Blocks) {
  Both<DenseMap<AffineExpr, SmallVector<Operation *, 1>>> ByValue;
  Both<SmallVector<Operation *>> Annotated;
  for (unsigned Side : {0, 1})
    for (Operation &Op : *Blocks[Side])
      if (!Op.getDiscardableAttrs().empty() && isTransparent(&Op)) {
        Annotated[Side].push_back(&Op);
        ByValue[Side][Values->get(Op.getResult(0))].push_back(&Op);
      }

  for (unsigned Side : llvm::seq(Opts.FirstIsReference ? 1 : 2))
    for (Operation *Op : Annotated[Side]) {
      Ops At = {Blocks[0]->getParentOp(), Blocks[1]->getParentOp()};
      Both<DictionaryAttr> Entries;
      At[Side] = Op;
      Entries[Side] = getAnnotations(Op);
      Outcome D =
          compareEntries(At, Entries, /*AreAnnotations=*/true, getName(Op));
      for (Operation *Other :
           ByValue[1 - Side][Values->get(Op->getResult(0))]) {
        At[1 - Side] = Other;
        Entries[1 - Side] = getAnnotations(Other);
        if (D)
          D = compareEntries(At, Entries, /*AreAnnotations=*/true, getName(Op));
      }
      if (D)
        return D;
    }
  return std::nullopt;
}

Outcome Comparison::compareBlock(Both<Block *> Blocks) {
  Ops Parents = {Blocks[0]->getParentOp(), Blocks[1]->getParentOp()};
  if (Outcome D = compareTypes(
          Parents,
          {Blocks[0]->getArgumentTypes(), Blocks[1]->getArgumentTypes()},
          "block argument"))
    return D;
  Both<SmallVector<Operation *>> Lists;
  for (auto [List, Part] : llvm::zip(Lists, Blocks))
    List = llvm::filter_to_vector(llvm::make_pointer_range(*Part),
                                  std::not_fn(isTransparent));

  for (size_t Number : llvm::seq(std::max(Lists[0].size(), Lists[1].size()))) {
    Ops At = Parents;
    Both<std::string> Found;
    for (unsigned Side : {0, 1})
      if (Number < Lists[Side].size())
        At[Side] = Lists[Side][Number];
    if (Lists[0].size() != Lists[1].size() &&
        (At[0]->getName() != At[1]->getName() || At[0] == Parents[0] ||
         At[1] == Parents[1])) {
      for (unsigned Side : {0, 1})
        Found[Side] =
            formatv("{0} in the block, with {1} here", Lists[Side].size(),
                    At[Side] == Parents[Side] ? "no more" : getName(At[Side]));
      return differ("the operation count", At, Found);
    }
    if (Outcome D = compareOperation(At))
      return D;
  }
  return compareTransparentAnnotations(Blocks);
}

Outcome Comparison::compareRegions(Ops At) {
  auto CountBlocks = [](Operation *Op) {
    auto Counts = llvm::map_range(
        Op->getRegions(), [](Region &Body) { return Body.getBlocks().size(); });
    return formatv("{0}", llvm::make_range(Counts.begin(), Counts.end())).str();
  };
  if (std::string A = CountBlocks(At[0]), B = CountBlocks(At[1]); A != B)
    return differ("the block count of " + getName(At[0]), At, {A, B});
  for (auto [First, Second] :
       llvm::zip(At[0]->getRegions(), At[1]->getRegions())) {
    for (auto [A, B] : llvm::zip(First, Second))
      Labels.pair(&A, &B);
    for (auto [A, B] : llvm::zip(First, Second))
      if (Outcome D = compareBlock({&A, &B}))
        return D;
  }
  return std::nullopt;
}

Outcome Comparison::comparePending() {
  for (; !Pending.empty(); Pending.pop_front()) {
    Values.emplace(Pending.front());
    if (Outcome D = compareOperation(Pending.front()))
      return D;
  }
  return std::nullopt;
}

/// The definitions of a module, with those that nothing in it uses first.
static SmallVector<Operation *> listDefinitions(ModuleOp Module) {
  SymbolTableCollection Tables;
  SymbolUserMap Users(Tables, Module);
  SmallVector<Operation *> Definitions;
  for (bool IsUnused : {true, false})
    for (Operation &Op : *Module.getBody())
      if (Users.useEmpty(&Op) == IsUnused)
        Definitions.push_back(&Op);
  return Definitions;
}

Outcome Comparison::run() {
  Both<ModuleOp> Modules = {Sources[0].getModule(), Sources[1].getModule()};
  Ops Tops = {Modules[0], Modules[1]};
  bool HasOnlySymbols = llvm::all_of(Modules, [](ModuleOp Module) {
    return llvm::all_of(*Module.getBody(), [](Operation &Op) {
      return isa<SymbolOpInterface>(Op) && !isa<ModuleOp>(Op);
    });
  });
  if (!HasOnlySymbols) {
    Values.emplace(Tops);
    return compareOperation(Tops);
  }

  Both<SmallVector<Operation *>> Lists = {listDefinitions(Modules[0]),
                                          listDefinitions(Modules[1])};
  Both<ArrayRef<Operation *>> Rest = {Lists[0], Lists[1]};
  while (true) {
    if (Outcome D = comparePending())
      return D;
    for (unsigned Side : {0, 1})
      Rest[Side] = Rest[Side].drop_while([&](Operation *Op) {
        return Symbols.isPaired(Side, SymbolTable::getSymbolName(Op));
      });
    if (Rest[0].empty() || Rest[1].empty())
      break;
    Ops At = {Rest[0].front(), Rest[1].front()};
    StringAttr A = SymbolTable::getSymbolName(At[0]),
               B = SymbolTable::getSymbolName(At[1]);
    if (!pairSymbols(A, B))
      return differ("the name of an external function", At,
                    {print(A), print(B)});
  }
  if (Lists[0].size() != Lists[1].size())
    return differ("the operation count",
                  {Rest[0].empty() ? Tops[0] : Rest[0].front(),
                   Rest[1].empty() ? Tops[1] : Rest[1].front()},
                  {formatv("{0} in the module", Lists[0].size()),
                   formatv("{0} in the module", Lists[1].size())});
  return compareAttributes(Tops);
}

llvm::Expected<Outcome> compareModules(Both<llvm::MemoryBufferRef> Files,
                                       const Options &Opts) {
  DialectRegistry Registry;
  registerDialects(Registry);
  MLIRContext Context(Registry, MLIRContext::Threading::DISABLED);
  Context.printOpOnDiagnostic(false);
  Both<ModuleSource> Sources;
  for (auto [Into, File] : llvm::zip(Sources, Files))
    if (llvm::Error Failure = Into.read(File, Context))
      return Failure;
  return Comparison(Sources, Opts).run();
}

} // namespace tile::diff
