import os

import lit.formats

config.name = "Tile-Unit"
config.test_format = lit.formats.GoogleTest(".", "Tests")
config.test_source_root = os.path.join(config.tile_binary_dir, "unittests")
config.test_exec_root = config.test_source_root
