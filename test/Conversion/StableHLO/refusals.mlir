// RUN: tile-opt %s --stablehlo-pipeline --split-input-file --verify-diagnostics

// expected-error @+1 {{Tile has no complex numbers}}
func.func @main(%x: tensor<4xcomplex<f32>>) {
  return
}

// -----

// expected-error @+1 {{Tile has no f64 tensors}}
func.func @main(%x: tensor<4xf64>) {
  return
}

// -----

// expected-error @+1 {{Tile has no quantised types}}
func.func @main(%x: tensor<4x!quant.uniform<i8:f32, 0.5>>) {
  return
}

// -----

// expected-error @+1 {{a dynamic dimension needs a bound}}
func.func @main(%x: tensor<?xf32>) {
  return
}

// -----

// expected-error @+1 {{it is too large}}
func.func @main(%x: tensor<1073741825xi8>) {
  return
}

// -----

// expected-error @+1 {{its rank exceeds 16}}
func.func @main(%x: tensor<1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1xi8>) {
  return
}

// -----

func.func @main(%x: tensor<4xf32>) {
  // expected-error @+1 {{'stablehlo.fft' is not supported: Tile has no FFT}}
  %0 = stablehlo.fft %x, type = RFFT, length = [4] : (tensor<4xf32>) -> tensor<3xcomplex<f32>>
  return
}

// -----

func.func @main(%x: tensor<4x4xf32>) {
  // expected-error @+1 {{'stablehlo.cholesky' is not supported: Tile has no linear solvers}}
  %0 = "stablehlo.cholesky"(%x) : (tensor<4x4xf32>) -> tensor<4x4xf32>
  return
}

// -----

func.func @main(%x: tensor<4xf32>) {
  // expected-error @+1 {{'stablehlo.all_gather' is not supported: collectives are outside the one-core model}}
  %0 = "stablehlo.all_gather"(%x) : (tensor<4xf32>) -> tensor<8xf32>
  return
}

// -----

func.func @main(%x: tensor<4xf32>) {
  // expected-error @+1 {{the custom call 'my_call' is not supported}}
  %0 = stablehlo.custom_call @my_call(%x) : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @main() {
  // expected-error @+1 {{the call of 'main' is recursive}}
  call @main() : () -> ()
  %0 = stablehlo.constant dense<1> : tensor<i32>
  return
}

// -----

func.func @main(%x: tensor<?x4xf32, #stablehlo.bounds<8, ?>>) {
  // expected-error @+1 {{is not supported with these dynamic dimensions}}
  %0 = stablehlo.reshape %x : (tensor<?x4xf32, #stablehlo.bounds<8, ?>>) -> tensor<4x?xf32, #stablehlo.bounds<?, 8>>
  return
}
