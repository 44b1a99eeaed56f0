"""Installs a peer's Python from conda-forge when a comparison first needs it."""

import os
import subprocess
import sys
from functools import cache
from pathlib import Path

BENCHMARKS = Path(__file__).resolve().parent.parent

_FOLDER = Path(os.environ.get("BATCHMILL_PEERS", BENCHMARKS / "target" / "peers"))
_PACKAGES = {
    "dgl": "dgl=2.3.0 pytorch=2.3.1=cpu* torchdata=0.7.1 numpy<2 tensorflow=*=cpu* scipy pandas "
    "pydantic pyyaml",
    "pyg": "pytorch_geometric=2.7.0 pyg-lib=0.4.0 pytorch-cpu=2.7.1 safetensors "
    "python-confluent-kafka",
    "numpy": "numpy=2.4",
    "arrow": "pyarrow numpy",
}


@cache
def python_of(environment: str) -> str:
    folder, packages = _FOLDER / environment, "python=3.11 " + _PACKAGES[environment]
    installed = folder / "packages.txt"
    if not installed.exists() or installed.read_text() != packages:
        print(f"Installing {packages} from conda-forge, with micromamba", file=sys.stderr)
        action = "install" if (folder / "conda-meta").exists() else "create"
        options = "--quiet", "--yes", "--prefix", str(folder), "--channel", "conda-forge"
        command = "micromamba", action, *options, *packages.split()
        subprocess.run(command, check=True, stdout=sys.stderr)
        installed.write_text(packages)
    return str(folder / "bin" / "python")
