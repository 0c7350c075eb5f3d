import os
import shlex
import shutil

import lit.formats

# The lit features that each generation has, beyond those of the older ones.
GENERATIONS = {
    "tpu-v2": ["tpu-v2+"],
    "tpu-v3": ["tpu-v3+"],
    "tpu-v4": ["tpu-v4+"],
    "tpu-v5e": ["tpu-v5+", "tpu-v5e+"],
    "tpu-v5p": ["tpu-v5p+"],
    "tpu-v6e": ["tpu-v6+", "tpu-v6e+"],
    "tpu-7x": ["tpu-7x+"],
}

config.name = "Tile"
config.test_format = lit.formats.ShTest()
config.suffixes = [".hlo", ".ll", ".mir", ".mlir", ".py", ".s", ".test"]
config.excludes = ["Inputs", "lit.cfg.py", "lit.site.cfg.py"]
config.test_source_root = os.path.dirname(__file__)
config.test_exec_root = os.path.join(config.tile_binary_dir, "test")

mcpu = lit_config.params.get("mcpu", "tpu-v5e")
if mcpu not in GENERATIONS:
    lit_config.fatal(f"mcpu must be one of {', '.join(GENERATIONS)}")
config.available_features.add(mcpu)
for name, features in GENERATIONS.items():
    config.available_features.update(features)
    if name == mcpu:
        break
if shutil.which("chromium"):
    config.available_features.add("chromium")

tools = [os.path.join(config.tile_binary_dir, "bin"), config.llvm_tools_dir]
config.environment.update(
    PATH=os.pathsep.join([*tools, config.environment["PATH"]]),
    PYTHONPATH=os.path.join(config.test_source_root, "Inputs"),
    PYTHONDONTWRITEBYTECODE="1",
    JAX_PLATFORMS="cpu",
    TPU_SKIP_MDS_QUERY="1",
    TILE_MCPU=mcpu,
)
config.substitutions += [
    ("%bin", shlex.quote(tools[0])),
    ("%build", shlex.quote(config.tile_binary_dir)),
    ("%cmake", shlex.quote(config.cmake)),
    ("%cxx", shlex.quote(config.cxx)),
    ("%llvm_root", shlex.quote(os.path.dirname(config.llvm_tools_dir))),
    ("%mcpu", mcpu),
    ("%python", shlex.quote(lit_config.params.get("python", config.tile_python))),
    ("%root", shlex.quote(config.tile_source_dir)),
]
