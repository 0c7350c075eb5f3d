// RUN: tile-opt %s --stablehlo-pipeline --split-input-file --verify-diagnostics

// expected-error @+1 {{Tile has no such element type}}
func.func @main(%x: tensor<4xcomplex<f16>>) {
  return
}

// -----

// expected-error @+1 {{complex and quantised tensors need static shapes}}
func.func @main(%x: tensor<?xcomplex<f32>, #stablehlo.bounds<4>>) {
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
  // expected-error @+1 {{needs last dimensions that match its lengths}}
  %0 = stablehlo.fft %x, type = RFFT, length = [5] : (tensor<4xf32>) -> tensor<3xcomplex<f32>>
  return
}

// -----

func.func @main(%x: tensor<4x5xf32>) {
  // expected-error @+1 {{needs square matrices}}
  %0 = stablehlo.cholesky %x : tensor<4x5xf32>
  return
}

// -----

func.func @main(%x: tensor<4x5xf32>) {
  // expected-error @+1 {{has operands, results or options that do not belong together}}
  %0 = stablehlo.custom_call @Qr(%x) : (tensor<4x5xf32>) -> tensor<4x5xf32>
  return
}

// -----

func.func @main(%x: tensor<4xf32>) {
  // expected-error @+1 {{'stablehlo.await' is not supported: Tile does not know this operation}}
  %0 = stablehlo.await %x from %x : tensor<4xf32>, tensor<4xf32>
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
