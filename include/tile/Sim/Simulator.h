//===- Simulator.h - Runs a Tile program ------------------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// The message of each error is ready to print: it starts with the file, and
/// where known the line and column, that it is about.
///
//===----------------------------------------------------------------------===//

#ifndef TILE_SIM_SIMULATOR_H
#define TILE_SIM_SIMULATOR_H

#include "tile/Sim/HostArray.h"
#include "tile/Sim/Profile.h"
#include "tile/Sim/Statistics.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBufferRef.h"
#include "llvm/Support/raw_ostream.h"
#include <cstdint>
#include <functional>
#include <memory>
#include <string>

namespace tile {

/// The host instructions that the simulator uses. Results do not depend on it.
enum class HostISA : uint8_t { Portable, AVX2, AVX512 };

HostISA getBestHostISA();

struct SimulatorOptions {
  /// The function to run; by default, the only externally visible one.
  std::string Entry;
  uint64_t MaxCycles = 1'000'000'000;
  /// It is lowered to what the host has.
  HostISA ISA = HostISA::AVX512;
  /// Receives what the program prints.
  llvm::raw_ostream *Output = &llvm::outs();
  /// Receives each warning, the first time that it arises.
  llvm::raw_ostream *Warnings = &llvm::errs();
  /// Whether to collect what Simulator::getProfile returns.
  bool Profile = false;
  /// Computes only what decides timing, and gives no results. Arguments that
  /// decide nothing may be absent, or left off the end.
  bool TimingOnly = false;
  /// Called many times a second with the cycles so far and the source line, as
  /// "FILE:LINE:COLUMN". If it returns false, the run ends with an error.
  std::function<bool(uint64_t Cycles, llvm::StringRef Place)> Poll = nullptr;
  /// Takes the row-major array that a device sends on a channel, or fills
  /// the one that it receives. Without this, a transfer is a fault.
  std::function<llvm::Error(unsigned Device, uint64_t Channel, bool ToHost,
                            llvm::MutableArrayRef<uint8_t> Data)>
      Transfer = nullptr;
  /// Such as "2x4". By default, the most compact that has enough devices.
  std::string Topology = {};
  /// Which of its devices run the program, in order. By default, the first.
  std::vector<unsigned> Positions = {};
};

/// One run of a program: load, setArguments, run, then read the results.
class Simulator {
public:
  /// \p Program is assembly or an object, and must outlive the simulator.
  static llvm::Expected<Simulator> load(llvm::MemoryBufferRef Program,
                                        const SimulatorOptions &Options);
  Simulator(Simulator &&);
  ~Simulator();

  /// Copies the arrays into simulated memory. Arguments and results list those
  /// of each device in turn, but one list of arguments can serve all.
  llvm::Error setArguments(llvm::ArrayRef<HostArray> Arguments);
  /// Asks for \p Count results: on each device, all or none
  /// of a program's results, or any number of a function's array arguments.
  llvm::Error setResultCount(size_t Count);

  const ProgramInfo &getInfo() const;
  const Generation &getGeneration() const;

  /// Call this once.
  llvm::Expected<Statistics> run();
  /// After a run with SimulatorOptions::Profile that succeeded.
  const Profile &getProfile() const;

  llvm::Expected<HostType> getResultType(size_t Index);
  /// \p Data has the size that getResultType gives.
  void readResult(size_t Index, llvm::MutableArrayRef<uint8_t> Data);
  /// Writes a result as a .npy file.
  llvm::Error writeResult(size_t Index, llvm::raw_ostream &OS);

private:
  struct State;
  explicit Simulator(std::unique_ptr<State> Self);

  std::unique_ptr<State> Self;
};

} // namespace tile

#endif // TILE_SIM_SIMULATOR_H
