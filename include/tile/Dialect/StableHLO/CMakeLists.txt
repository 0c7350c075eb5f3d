set(LLVM_TARGET_DEFINITIONS Attributes.td)
mlir_tablegen(Dialect.h.inc -gen-dialect-decls -dialect=stablehlo)
mlir_tablegen(Dialect.cpp.inc -gen-dialect-defs -dialect=stablehlo)
mlir_tablegen(Enums.h.inc -gen-enum-decls)
mlir_tablegen(Enums.cpp.inc -gen-enum-defs)
mlir_tablegen(Attributes.h.inc -gen-attrdef-decls -attrdefs-dialect=stablehlo)
mlir_tablegen(Attributes.cpp.inc -gen-attrdef-defs -attrdefs-dialect=stablehlo)

set(LLVM_TARGET_DEFINITIONS Base.td)
mlir_tablegen(Interfaces.h.inc -gen-op-interface-decls)
mlir_tablegen(Interfaces.cpp.inc -gen-op-interface-defs)

foreach(group Algorithm Collective Dynamic Elementwise Movement Structured
    Program Chlo Sdy)
  set(LLVM_TARGET_DEFINITIONS ${group}Ops.td)
  mlir_tablegen(${group}Ops.h.inc -gen-op-decls)
  mlir_tablegen(${group}Ops.cpp.inc -gen-op-defs)
endforeach()

foreach(dialect Chlo Sdy)
  string(TOLOWER ${dialect} name)
  set(LLVM_TARGET_DEFINITIONS ${dialect}Ops.td)
  mlir_tablegen(${dialect}Dialect.h.inc -gen-dialect-decls -dialect=${name})
  mlir_tablegen(${dialect}Dialect.cpp.inc -gen-dialect-defs -dialect=${name})
endforeach()

set(LLVM_TARGET_DEFINITIONS ChloOps.td)
mlir_tablegen(ChloAttributes.h.inc -gen-attrdef-decls -attrdefs-dialect=chlo)
mlir_tablegen(ChloAttributes.cpp.inc -gen-attrdef-defs -attrdefs-dialect=chlo)

add_public_tablegen_target(TileStableHLOIncGen)
