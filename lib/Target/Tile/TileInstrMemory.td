//===- TileInstrMemory.td - Memory and DMA -----------------*- tablegen -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Encodings 384 to 511. Addresses count bytes, except that DMA counts HBM in
// units of 32 bytes, so that one register reaches all of it.
//
//===----------------------------------------------------------------------===//

class ScalarLoad<int encoding, string mnemonic, string what>
    : TileInst<encoding, mnemonic, (outs SR:$d),
               (ins Base:$base, Offset:$offset), WriteScalarLoad,
               "d = the " # what # " at an aligned SMEM address."> {
  let mayLoad = true;
}

class ScalarStore<int encoding, string mnemonic, string what>
    : TileInst<encoding, mnemonic, (outs),
               (ins Src:$a, Base:$base, Offset:$offset), WriteScalarStore,
               "Stores " # what # " at an aligned SMEM address."> {
  let mayStore = true;
}

let Family = "Scalar memory" in {
  def SLD : ScalarLoad<384, "sld", "word">;
  def SLD_S16 : ScalarLoad<385, "sld.s16", "signed 16 bits">;
  def SLD_U16 : ScalarLoad<386, "sld.u16", "unsigned 16 bits">;
  def SLD_S8 : ScalarLoad<387, "sld.s8", "signed byte">;
  def SLD_U8 : ScalarLoad<388, "sld.u8", "unsigned byte">;
  def SST : ScalarStore<389, "sst", "a">;
  def SST_B16 : ScalarStore<390, "sst.b16", "the low 16 bits of a">;
  def SST_B8 : ScalarStore<391, "sst.b8", "the low byte of a">;
}

defvar Rows = (ins Base:$base, RowOffset:$offset, Stride:$stride,
                   Sublanes:$sublanes);
defvar PickedRows = (ins Base:$base, RowOffset:$offset, Src:$pattern,
                         Sublanes:$sublanes);

let Family = "Vector memory" in {
  let mayLoad = true in {
    def VLD : TileInst<400, "vld", (outs VR:$d), Rows, WriteVectorLoad,
        "Sublane s of d = the VMEM row at base + offset + 512 * s * stride, "
        "which must be a multiple of 512. A disabled sublane reads nothing and "
        "is zero. Two different rows of one access must not share a bank: row "
        "r is in bank r mod the number of banks.">;
    let Requires = [FeatureShuffledLoad] in
    def VLD_SHUFFLE : TileInst<401, "vld.shuffle", (outs VR:$d), PickedRows,
        WriteVectorLoad,
        "As vld, but bits 4s to 4s + 3 of the pattern give sublane s its row.">;
  }

  let mayStore = true in {
    def VST : TileInst<402, "vst", (outs), !con((ins VR:$a), Rows),
        WriteVectorStore,
        "Stores the enabled sublanes of a at the rows that vld would read. "
        "Where several meet in one row, the highest wins.">;
    def VST_MASKED : TileInst<403, "vst.masked", (outs),
        !con((ins VR:$a, MR:$m), Rows), WriteVectorStore,
        "As vst, for the bytes where m is set. A sublane in which none is set "
        "touches no memory.">;
    let Requires = [FeatureShuffledStore] in
    def VST_SHUFFLE : TileInst<404, "vst.shuffle", (outs),
        !con((ins VR:$a), PickedRows), WriteVectorStore,
        "As vst, at the rows that vld.shuffle would read.">;
  }
}

defvar DmaSpaces = ["vmem", "hbm", "smem"];

let Family = "DMA and semaphores", hasSideEffects = true in {
  foreach To = !range(DmaSpaces) in
  foreach From = !range(DmaSpaces) in {
    defvar Mnemonic = !strconcat("dma.", DmaSpaces[To], ".", DmaSpaces[From]);
    let mayLoad = true, mayStore = true in
    def Upper<Mnemonic>.Name : TileInst<!add(416, !mul(3, To), From), Mnemonic,
        (outs), (ins Src:$to, Src:$from, Src:$length, Src:$semaphore), WriteDma,
        "Starts a copy to " # !toupper(DmaSpaces[To]) # " from " #
        !toupper(DmaSpaces[From]) # " of `length` units of 32 bytes for each "
        "run of the pending levels, and clears them. At its end it adds the "
        "total of units, which may be 0, to the semaphore.">;
  }

  def DMA_LEVEL : TileInst<425, "dma.level", (outs),
      (ins Src:$count, Src:$to_stride, Src:$from_stride), WriteScalar,
      "Adds an outer stride level to the next DMA: it repeats `count` times, "
      "at signed strides in units of 32 bytes. A DMA's addresses, strides and "
      "length must respect the generation's granules.">;

  let mayLoad = true, mayStore = true in {
    def SEM_WAIT : TileInst<432, "sem.wait", (outs),
        (ins Src:$semaphore, Src:$n), WriteMisc,
        "Stalls until the semaphore is at least n, then subtracts n. A "
        "semaphore is a word of its own memory, and starts at 0.">;
    def SEM_SIGNAL : TileInst<433, "sem.signal", (outs),
        (ins Src:$semaphore, Src:$n), WriteMisc, "Adds n to the semaphore.">;
    def SEM_READ : TileInst<434, "sem.read", (outs SR:$d), (ins Src:$semaphore),
                            WriteSemaphoreRead, "d = the semaphore.">;
  }
}

let Family = "Slices" in {
  def DEVICE_ID : TileInst<440, "device.id", (outs SR:$d), (ins), WriteScalar,
      "d = the number of this device among those that run the program.">;
  def CORE_ID : TileInst<441, "core.id", (outs SR:$d), (ins), WriteScalar,
                         "d = the number of this core in its device.">;
  def SEM_BARRIER : TileInst<442, "sem.barrier", (outs SR:$d), (ins Src:$n),
      WriteScalar,
      "d = the address of barrier semaphore n, of 64. They belong to no "
      "buffer, so a peer may signal one at any time.">;

  let hasSideEffects = true, mayLoad = true, mayStore = true in {
    def DMA_REMOTE : TileInst<443, "dma.remote", (outs),
        (ins Src:$sent, Src:$device, Src:$core), WriteScalar,
        "Gives the next DMA the target and the semaphore of that core. It "
        "adds its units to this core's semaphore `sent` once the source is "
        "free.">;
    def SEM_SIGNAL_REMOTE : TileInst<444, "sem.signal.remote", (outs),
        (ins Src:$semaphore, Src:$n, Src:$device, Src:$core), WriteMisc,
        "Adds n to the semaphore of that core, as the signal arrives.">;
  }
}
