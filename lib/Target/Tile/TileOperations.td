//===- TileOperations.td - Operations that LLVM IR lacks ---*- tablegen -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each is a call to a declared function llvm.tile.<name>. A signature is a
// letter for the result, a colon, and a letter for each argument:
//
//   v <1024 x i32>    i i32    p ptr (VMEM)                k constant i32
//   f <1024 x float>  b i1     h ptr addrspace(1) (HBM)    u constant unit
//   m <1024 x i1>     r float  s ptr addrspace(2) (SMEM)   t ptr to a string
//   - void                     q ptr addrspace(3) (semaphore)
//
// Arguments are in the order of the instruction's operands, with one pointer
// for a base and an offset. Packed data is always <1024 x i32>.
//
//===----------------------------------------------------------------------===//

class Effect {
  string Enumerator = NAME;
}
def Pure : Effect;
// Needs the cross-lane queues to be empty, and leaves them so.
def BorrowsQueues : Effect;
def ChangesUnit : Effect;
def Loads : Effect;
def Stores : Effect;
// May read or write any memory, or stop the program.
def Synchronises : Effect;
// Likewise, and its arguments start with two pairs of a pointer and an offset.
def StartsCopy : Effect;

def EffectEnum : GenericEnum {
  let FilterClass = "Effect";
  let NameField = "Enumerator";
}

class OperationBase<string name, string signature, Effect effect,
                    string description> {
  string Name = name;
  string Signature = signature;
  Effect Effects = effect;
  string Description = description;
  // PHI stands for none: legalisation always expands the operation.
  Instruction Selects = PHI;
  list<TileFeature> Requires = [];
  list<TileFeature> Excludes = [];
  code RequiredSet = FeatureSet<Requires>.Code;
  code ExcludedSet = FeatureSet<Excludes>.Code;
  // The bound on the operation's `k` argument.
  bits<16> ConstantMin = 0;
  bits<16> ConstantMax = 255;
}

// An operation that is an instruction, and means what that does.
class Operation<string name, string signature, TileInstBase inst,
                Effect effect = Pure, string description = "">
    : OperationBase<name, signature, effect, description> {
  let Selects = inst;
  let Requires = inst.Requires;
  let Excludes = inst.Excludes;
}

// An operation that no generation has an instruction for.
class Expanded<string name, string signature, string description>
    : OperationBase<name, signature, Pure, description>;

class Inst<string mnemonic> {
  TileInstBase Record = !cast<TileInstBase>(Upper<mnemonic>.Name);
}

// Vector ALU.
def : Operation<"splat", "v:i", VMOV>;
def : Operation<"splat.f32", "f:r", VMOV>;
def : Operation<"iota", "v:", VIOTA>;
def : Operation<"extract", "i:v", VEXTRACT>;
def : Operation<"mask.rect", "m:iiii", MRECT>;
def : Operation<"mulh", "v:vv", VMULH>;
def : Operation<"mulhu", "v:vv", VMULHU>;
def : Operation<"shl", "v:vv", VSHL>;
def : Operation<"shr", "v:vv", VSHR>;
def : Operation<"sar", "v:vv", VSAR>;
def : Operation<"to.s32", "v:f", VCVT_S32_F32>;
foreach Op = FloatBinary in
  def : Operation<Op.Name # ".bf16", "v:vv",
                  Inst<"v" # Op.Name # ".bf16">.Record>;
def : Operation<"add.i16", "v:vv", VADD_I16>;
def : Operation<"sub.i16", "v:vv", VSUB_I16>;
let ConstantMin = 1, ConstantMax = 23 in
def : Operation<"round.stochastic", "f:fvk", VROUND_STOCHASTIC>;
def : Operation<"prng.seed", "-:v", VPRNG_SEED, ChangesUnit>;
def : Operation<"prng", "v:", VPRNG, ChangesUnit>;

// A condition on packed elements is a vector whose elements are all ones or
// zero. It stays in a mask register between a comparison and its users.
foreach Cmp = FloatComparisons in
  def : Operation<"cmp." # Cmp.Name # ".bf16", "v:vv",
                  Inst<"vcmp." # Cmp.Name # ".bf16">.Record, Pure,
                  "All ones in each half where " # Cmp.Meaning # ", else 0.">;
foreach Width = ["b16", "b8"] in {
  defvar Mask = Inst<"vmask." # Width>.Record;
  def : Operation<"select." # Width, "v:vvv", Mask, Pure,
                  "(c, a, b): a in the elements where c is not 0, else b.">;
  def : Operation<"store.masked." # Width, "-:vvpii", Mask, Stores,
                  "As store.masked, for the elements where the second argument "
                  "is not 0.">;
}

// Moves between sublanes.
def : Operation<"rotate.sublanes", "v:vi", VROT>;
def : Operation<"rotate.sublanes.one", "v:v", VROT1>;
def : Operation<"gather.sublanes", "v:vv", VGATHER>;
def : Operation<"gather.sublanes.b16", "v:vv", VGATHER_B16>;
def : Operation<"gather.sublanes.b8", "v:vv", VGATHER_B8>;
def : Operation<"combine.lo", "v:vv", VCOMBINE_LO>;
def : Operation<"combine.hi", "v:vv", VCOMBINE_HI>;

foreach Format = ["c", "i"] in {
  foreach P = Packs in {
    defvar Name = "pack." # Format # "." # P.Name;
    def : Operation<Name, !if(!eq(P.Name, "bf16"), "v:ff", "v:vv"),
                    Inst<"v" # Name>.Record>;
  }
  foreach P = Unpacks in {
    defvar Name = "unpack." # Format # "." # P.Name;
    let ConstantMax = !sub(P.Ratio, 1) in
    def : Operation<Name, !if(!eq(P.Name, "bf16"), "f:vk", "v:vk"),
                    Inst<"v" # Name>.Record>;
  }
}

// Memory.
def : Operation<"load", "v:pii", VLD, Loads>;
def : Operation<"load.shuffled", "v:pii", VLD_SHUFFLE, Loads>;
def : Operation<"store", "-:vpii", VST, Stores>;
def : Operation<"store.masked", "-:vmpii", VST_MASKED, Stores>;
def : Operation<"store.shuffled", "-:vpii", VST_SHUFFLE, Stores>;

defvar DmaPointers = ["p", "h", "s"];
foreach To = !range(DmaSpaces) in
foreach From = !range(DmaSpaces) in {
  defvar Name = !strconcat("dma.", DmaSpaces[To], ".", DmaSpaces[From]);
  def : Operation<Name,
                  !strconcat("-:", DmaPointers[To], "i", DmaPointers[From],
                             "iiq"),
                  Inst<Name>.Record, StartsCopy,
                  "Each address is a pointer and an offset in units of 32 "
                  "bytes.">;
}
def : Operation<"dma.level", "-:iii", DMA_LEVEL, ChangesUnit>;
def : Operation<"sem.wait", "-:qi", SEM_WAIT, Synchronises>;
def : Operation<"sem.signal", "-:qi", SEM_SIGNAL, Synchronises>;
def : Operation<"sem.read", "i:q", SEM_READ, Synchronises>;
def : Operation<"device.id", "i:", DEVICE_ID>;
def : Operation<"core.id", "i:", CORE_ID>;
def : Operation<"sem.barrier", "q:i", SEM_BARRIER>;
def : Operation<"dma.remote", "-:qii", DMA_REMOTE, Synchronises>;
def : Operation<"sem.signal.remote", "-:qiii", SEM_SIGNAL_REMOTE, Synchronises>;

// A string is a constant global array of i8, which takes no memory if it is in
// the section "llvm.metadata".
def : Operation<"check", "-:bt", TRAP_IF, ChangesUnit,
                "Stops with the message unless the condition holds.">;
def : Operation<"watch", "-:t", WATCH, ChangesUnit>;
def : Operation<"watch.set", "-:ii", WATCH_SET, ChangesUnit>;
def : Operation<"watch.get", "i:t", WATCH_GET, ChangesUnit>;
def : Operation<"host.send", "-:i", HOST_SEND, Synchronises>;
def : Operation<"host.receive", "-:i", HOST_RECEIVE, Synchronises>;
def : Operation<"print", "-:t", PRINT, ChangesUnit>;
def : Operation<"print.s32", "-:i", PRINT_S32, ChangesUnit>;
def : Operation<"print.u32", "-:i", PRINT_U32, ChangesUnit>;
def : Operation<"print.f32", "-:r", PRINT_F32, ChangesUnit>;

// The transcendental unit: llvm.tile.eup.rcp.f32 and so on return the result.
foreach Name = ["rcp", "rsqrt", "exp2", "log2", "tanh"] in
  def : Operation<"eup." # Name # ".f32", "f:f",
                  Inst<"eup." # Name # ".f32.value">.Record>;
foreach Name = ["exp2", "log2", "tanh"] in
  def : Operation<"eup." # Name # ".bf16", "v:v",
                  Inst<"eup." # Name # ".bf16.value">.Record>;

// The cross-lane unit: llvm.tile.xlu.<name> returns the result, and
// llvm.tile.xlu.push.<name> queues it on a unit.
multiclass CrossLane<string name, string result, string arguments> {
  def : Operation<"xlu." # name, result # ":" # arguments,
                  Inst<"xlu." # name # ".value">.Record, BorrowsQueues>;
  def : Operation<"xlu.push." # name, "-:u" # arguments,
                  Inst<"xlu." # name>.Record, ChangesUnit>;
}
defm : CrossLane<"rotate", "v", "vi">;
defm : CrossLane<"rotate.strided", "v", "vii">;
defm : CrossLane<"broadcast", "v", "vi">;
defm : CrossLane<"gather", "v", "vv">;
defm : CrossLane<"gather.b16", "v", "vv">;
foreach Name = ["add", "max", "min"] in {
  defm : CrossLane<Name # ".f32", "f", "f">;
  defm : CrossLane<Name # ".bf16", "v", "v">;
}
defm : CrossLane<"argmax.f32", "v", "f">;
defm : CrossLane<"argmin.f32", "v", "f">;
multiclass Transpose<string name, int registers> {
  def : Operation<name, "-:uv", Inst<name>.Record, ChangesUnit>;
  let ConstantMin = 1, ConstantMax = registers in
  def : Operation<name # ".end", "-:uvk", Inst<name # ".end">.Record,
                  ChangesUnit>;
}
defm : Transpose<"xlu.transpose", 16>;
defm : Transpose<"xlu.transpose.b16", 8>;
defm : Transpose<"xlu.transpose.b8", 4>;
def : Operation<"xlu.pop", "v:u", XLU_POP, ChangesUnit>;

// The matrix unit takes and returns words, whatever their type.
def : Operation<"mxu.pop", "v:u", MXU_POP, ChangesUnit>;
let ConstantMax = 1 in
def : Operation<"mxu.read", "v:uik", MXU_READ, ChangesUnit>;
def : Operation<"mxu.latch", "-:u", MXU_LATCH, ChangesUnit>;
def : Operation<"mxu.prepare", "-:uv", MXU_PREPARE, ChangesUnit>;
foreach T = MatrixTypes in {
  foreach Kind = ["weights", "weights.t", "push", "add"] in {
    defvar Name = "mxu." # Kind # "." # T.Name;
    def : Operation<Name, !if(!eq(Kind, "add"), "-:uvi", "-:uv"),
                    Inst<Name>.Record, ChangesUnit>;
  }
}

include "Legalize/ExpandedOperations.td"

def OperationTable : GenericTable {
  let FilterClass = "OperationBase";
  let CppTypeName = "OperationInfo";
  let Fields = ["Name", "Signature", "Effects", "Selects", "RequiredSet",
                "ExcludedSet", "ConstantMin", "ConstantMax"];
  string TypeOf_Effects = "EffectEnum";
  string TypeOf_RequiredSet = "code";
  string TypeOf_ExcludedSet = "code";
}
