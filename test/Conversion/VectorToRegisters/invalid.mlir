// RUN: tile-opt %s --tile-vector-to-registers --split-input-file --verify-diagnostics

func.func @wide(%x: f64) {
  // expected-error @+1 {{'vector<8xf64>' is not supported; elements have at most 32 bits}}
  %v = vector.broadcast %x : f64 to vector<8xf64>
  return
}

// -----

func.func @unknown(%x: f32) {
  %v = vector.broadcast %x : f32 to vector<8xf32>
  // expected-error @+1 {{'vector.outerproduct' op is not supported on 'vector<8xf32>'}}
  %w = vector.outerproduct %v, %v : vector<8xf32>, vector<8xf32>
  return
}

// -----

// expected-error @+1 {{a function cannot take or return vectors}}
func.func @argument(%v: vector<8xf32>) {
  return
}
