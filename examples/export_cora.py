"""Downloads Cora with its public split through PyG, and writes it as three plain files.

The papers are from McCallum et al., and the split from Yang, Cohen and Salakhutdinov.
"""

import argparse
import gzip
import json
from pathlib import Path

from torch_geometric.datasets import Planetoid


def write(data, folder: Path) -> None:
    links = sorted((src, dst) for src, dst in data.edge_index.T.tolist() if src < dst)
    (folder / "cora-links.csv").write_text("src,dst\n" + "".join(f"{a},{b}\n" for a, b in links))
    with gzip.open(folder / "cora-words.jsonl.gz", "wt") as file:
        for node, words in enumerate(data.x.int().tolist()):
            print(json.dumps({"node": node, "features": words}), file=file)
    with (folder / "cora-classes.csv").open("w") as file:
        print("node,label,split", file=file)
        for split in ["train", "val", "test"]:
            for node in data[f"{split}_mask"].nonzero().ravel().tolist():
                print(f"{node},{data.y[node]},{split}", file=file)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    write(Planetoid(str(folder), "Cora")[0], folder)
