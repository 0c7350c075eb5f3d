// RUN: tile-opt %s --split-input-file --verify-diagnostics

func.func @matmul(%x: vector<8x16xf32>, %sum: vector<8x16xf32>) {
  // expected-error @+1 {{cannot multiply 'vector<8x16xf32>' by 'vector<8x16xf32>'}}
  %y = tpu.matmul %x, %x, %sum : vector<8x16xf32>, vector<8x16xf32>, vector<8x16xf32> -> vector<8x16xf32>
  return
}

// -----

func.func @convolution(%x: vector<1x9x4xf32>, %w: vector<2x4x4xf32>) {
  // expected-error @+1 {{cannot convolve}}
  %y = tpu.conv %x, %w, %x {
    dimension_numbers = #tpu.conv_dimension_numbers<0, 2, [1], 1, 2, [0], 0, 2, [1]>,
    window_strides = array<i64: 1>, padding = array<i64: 0, 0>,
    lhs_dilation = array<i64: 1>, rhs_dilation = array<i64: 1>,
    window_reversal = array<i1: false>
  } : vector<1x9x4xf32>, vector<2x4x4xf32>, vector<1x9x4xf32> -> vector<1x9x4xf32>
  return
}

// -----

func.func @transpose(%x: vector<8x16xf32>) {
  // expected-error @+1 {{cannot use dimension 0}}
  %y = tpu.transpose %x, [0, 0] : vector<8x16xf32> -> vector<8x8xf32>
  return
}

// -----

func.func @concatenate(%x: vector<8x16xf32>) {
  // expected-error @+1 {{its operands give the shape [16, 16]}}
  %y = tpu.concatenate %x, %x in 0 : vector<8x16xf32>, vector<8x16xf32> -> vector<24x16xf32>
  return
}

// -----

func.func @bitcast(%a: memref<3x128xbf16>) {
  // expected-error @+1 {{cannot regroup the rows of}}
  %b = tpu.memref_bitcast %a : memref<3x128xbf16> -> memref<1x128xi32>
  return
}

// -----

func.func @squeeze(%a: memref<2x128xf32>) {
  // expected-error @+1 {{can drop only dimensions of size 1}}
  %b = tpu.memref_squeeze %a : memref<2x128xf32> -> memref<128xf32>
  return
}

// -----

func.func @copy(%a: memref<8xf32>, %b: memref<9xf32>) {
  // expected-error @+1 {{cannot copy 'memref<8xf32>' to 'memref<9xf32>'}}
  tpu.enqueue_dma source(%a : memref<8xf32>) target(%b : memref<9xf32>)
  return
}

// -----

func.func @kernel(%block: memref<8x128xf32>) {
  return
}
func.func @main(%a: memref<8x256xf32>) {
  // expected-error @+1 {{passes 'memref<8x256xf32>' to a kernel that expects}}
  tpu.launch @kernel ins(%a : memref<8x256xf32>)
  return
}

// -----

// expected-error @+1 {{a kernel's index map is missing: @absent}}
func.func @kernel(%block: memref<8xf32>) attributes {window_params = [{transform_indices = @absent}]} {
  return
}
func.func @main(%a: memref<8xf32>) {
  tpu.launch @kernel ins(%a : memref<8xf32>)
  return
}
