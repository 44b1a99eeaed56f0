"""The examples for public data sets, on small made-up ones. Their feeds share a job, for speed."""

import json
import random
import subprocess
from pathlib import Path
from string import Template

import export_cora
import links_with_features
import node_classes
import pytest
import recommender
import torch
import trust
import yaml
from broker import LAUNCHER
from torch_geometric.data import Data


def write_papers(folder: Path) -> None:
    """A paper's words give its class away, and it cites papers of that class."""
    draw, nodes = random.Random(0), torch.arange(140)
    links = [(node, draw.randrange(node % 7, 140, 7)) for node in range(140) for _ in range(4)]
    masks = {f"{name}_mask": nodes % 3 == n for n, name in enumerate(["train", "val", "test"])}
    papers = Data(torch.eye(7)[nodes % 7], torch.tensor(links).T, y=nodes % 7, **masks)
    export_cora.write(papers, folder)


def write_ratings(file: Path) -> None:
    """Every ten days of summer 2013 have their own two hits."""
    draw = random.Random(0)
    with file.open("w") as lines:
        for row in range(4000):
            day = row / 40
            movie = day // 10 * 2 + draw.randrange(2) if draw.random() < 0.9 else draw.randrange(20)
            print(f"{row}::{movie:.0f}::7::{1_368_600_000 + day * 86400:.0f}", file=lines)


def write_trades(file: Path) -> None:
    """Every fifth member is rated badly."""
    draw = random.Random(0)
    with file.open("w") as lines:
        for row in range(600):
            src, dst = draw.sample(range(30), 2)
            print(f"{src},{dst},{1 if dst % 5 else -5},{1_350_000_000 + row * 50_000}", file=lines)


@pytest.mark.filterwarnings("ignore:.*scatter")
def test_the_examples_learn(kafka, tmp_path):
    write_papers(tmp_path)
    write_ratings(tmp_path / "ratings.dat")
    write_trades(tmp_path / "trades.csv")
    trust.publish(tmp_path / "trades.csv", kafka)
    inputs = {node_classes: "", links_with_features: "", recommender: "ratings.dat", trust: ""}
    feeds = {}
    for example, name in inputs.items():
        text = Template(Path(example.__file__).with_suffix(".yaml").read_text()).substitute(
            INPUT=tmp_path / name, OUTPUT=tmp_path / example.__name__, BROKER="unused"
        )
        # The base loader leaves dates as text.
        feeds |= yaml.load(text, yaml.BaseLoader)["feeds"]
    feeds["ratings"]["batch-size"] = 64
    (tmp_path / "job.yaml").write_text(json.dumps({"kafka": kafka, "feeds": feeds}))
    subprocess.run([LAUNCHER, "run", tmp_path / "job.yaml"], check=True, timeout=300)

    assert node_classes.report(tmp_path / "node_classes") > 0.9
    assert links_with_features.report(tmp_path / "links_with_features") > 0.8
    ranks = recommender.report(tmp_path / "recommender")
    assert min(ranks["model"], ranks["last week's popularity"]) > ranks["popularity"]
    assert trust.report(kafka)["features as of each trade"] > 0.9
